"""Compositions, models, and how they are built and trained."""
