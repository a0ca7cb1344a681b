"""How a model turns many sentences into rows, with no plan of its own for any sentence."""
