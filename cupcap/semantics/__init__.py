"""Compositions, spaces, tensors, models and experiments."""
