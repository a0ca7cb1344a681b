"""Converters to and from other libraries."""
