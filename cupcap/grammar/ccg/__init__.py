"""Derivations in combinatory categorial grammar: their categories, their files and their diagrams."""
