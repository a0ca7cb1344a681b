"""Diagrams from texts that spaCy has parsed. spaCy itself is never imported."""

from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import ParseError
from cupcap.grammar.dependency.schemes import to_universal
from cupcap.grammar.dependency.tree_diagrams import from_tree
from cupcap.grammar.dependency.trees import Tree, check_tree


def from_spacy(doc: Any) -> Diagram:
    """Return the diagram of a parsed `Doc` or `Span`, with its sentences side by side.

    The labels may be those of Universal Dependencies, or the ClearNLP labels of spaCy's English pipelines.
    `parse(doc)` does the same.
    """
    return from_tree(spacy_tree(doc))


def is_spacy(text: object) -> bool:
    """Whether something is a `Doc` or a `Span`."""
    return hasattr(type(text), "sents")


def spacy_tree(doc: Any) -> Tree:
    """Return a `Doc` or `Span` as one tree in Universal Dependencies, with a root for each sentence."""
    if not is_spacy(doc):
        raise ParseError(f"Expected a spaCy Doc or Span, not a {type(doc).__name__}.")
    tokens = [token for token in doc if not token.is_space]
    labels = [token.dep_ for token in tokens]
    if not all(labels):
        raise ParseError("This Doc has no dependency parse. Use a spaCy pipeline with a parser, or pass its text.")
    places = {token.i: place for place, token in enumerate(tokens)}
    tree = Tree(
        [token.text for token in tokens],
        ["not" if token.lower_ in ("n't", "n’t") else token.lemma_ or token.text for token in tokens],
        [token.pos_ or token.tag_ for token in tokens],
        [next((places[above.i] for above in token.ancestors if above.i in places), -1) for token in tokens],
        labels,
        [(token.idx, token.idx + len(token)) for token in tokens],
    )
    return to_universal(check_tree(tree))
