"""How a model turns many sentences into rows, with one plan for all those of one shape."""
