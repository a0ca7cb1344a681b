"""Painters: each turns a picture into one kind of output."""
