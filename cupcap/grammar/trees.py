"""Dependency trees, as every reader and parser hands them over."""

from typing import NamedTuple


class Tree(NamedTuple):
    """One sentence in Universal Dependencies, a column for each field and an entry for each token."""

    forms: list[str]
    lemmas: list[str]
    tags: list[str]
    """Universal parts of speech, such as `NOUN`."""
    heads: list[int]
    """The index of each token's head, counted from 0. A root has -1."""
    relations: list[str]
    """Relations with their subtypes, such as `nsubj:pass` and `acl:relcl`."""
    spans: list[tuple[int, int]]
    """Where each token starts and ends in the text, in characters."""
