"""Separability: splitting words into factors, and what that leaves connected."""
