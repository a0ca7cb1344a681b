"""A short way to write trees in tests."""

from itertools import accumulate

from cupcap.grammar.dependency.trees import Tree


def tree(written):
    """Read words of the form `form/tag/head/relation`, with heads counted from 1. Lemmas are the forms."""
    forms, tags, heads, relations = map(list, zip(*(word.split("/") for word in written.split()), strict=True))
    ends = accumulate(len(form) + 1 for form in forms)
    spans = [(end - 1 - len(form), end - 1) for form, end in zip(forms, ends, strict=True)]
    return Tree(forms, forms, tags, [int(head) - 1 for head in heads], relations, spans)
