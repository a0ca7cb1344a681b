"""The papers' experiments: agreement with ratings, entanglement, paraphrase, disambiguation and entailment."""
