"""Readers of the files and objects that other tools make."""
