"""From words to types to diagrams."""
