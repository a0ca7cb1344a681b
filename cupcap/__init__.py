"""String diagrams for compositional semantics."""
