"""Sentences as quantum circuits: the ansätze, and what they make of words."""
