"""Proofs: finding them, checking them and saving them."""
