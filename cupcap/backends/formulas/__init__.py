"""Linear algebra as expressions: what they are, how a wiring reduces to one, and how they print."""
