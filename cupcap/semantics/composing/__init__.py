"""The parts that compositions are made of: verb models, modifiers, clauses and baselines."""
