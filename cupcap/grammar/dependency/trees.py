"""Dependency trees, as every reader and parser hands them over."""

from typing import NamedTuple

from cupcap.errors import CupcapError, ParseError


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


def check_tree(tree: object) -> Tree:
    """Return a tree if it has whole columns, and every token's heads lead to a root. Refuse anything else."""
    if not isinstance(tree, Tree):
        # `read_conllu` gives a malformed sentence's error in place of its tree.
        raise tree if isinstance(tree, CupcapError) else ParseError(f"Expected a Tree, not a {type(tree).__name__}.")
    heads = tree.heads
    lengths = [len(column) for column in (tree.forms, tree.lemmas, tree.tags, heads, tree.relations, tree.spans)]
    if min(lengths) != max(lengths):
        raise ParseError(f"A tree needs columns of one length, but they have {lengths} entries.")
    if heads and not -1 <= min(heads) <= max(heads) < len(heads):
        stray = next(token for token, head in enumerate(heads) if not -1 <= head < len(heads))
        raise ParseError(f'The head of "{tree.forms[stray]}" is not one of the {len(heads)} words of its sentence.')
    # Each round doubles how far up the tree every token has climbed. The last entry is where -1 finds itself.
    above = [*heads, -1]
    for _ in range(len(heads).bit_length()):
        if max(above := [above[head] for head in above]) < 0:
            return tree
    if heads:
        raise ParseError(f'"{tree.forms[max(above)]}" is its own ancestor: its heads go round in a circle.')
    return tree
