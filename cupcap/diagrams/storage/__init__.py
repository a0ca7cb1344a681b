"""Diagrams as plain data: attributes, JSON and networkx graphs."""
