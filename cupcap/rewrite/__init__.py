"""Yanking, spider fusion and the rest of the symbolic calculus."""
