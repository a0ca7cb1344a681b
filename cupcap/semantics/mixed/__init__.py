"""Words and sentences as density matrices: ambiguity, context and hyponymy."""
