"""Types and diagrams as text."""
