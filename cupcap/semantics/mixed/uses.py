"""The company that a word keeps in a model's triples and phrases."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cupcap.semantics.models.quantised import unit
from cupcap.semantics.models.word_data import ANY, WordData
from cupcap.semantics.sources import Array, Meanings

MOST_USES = 200
"""A word's density matrix is made of so many of its commonest uses."""


def recorded_uses(meanings: Meanings, word: str, pos: str | None) -> tuple[Array, Array]:
    """Return for each use the sum of the other words' directions, and its count.

    A corpus has uses of nouns and adjectives as well as of verbs. Other data has only its verbs' triples.
    """
    vectors_at: Callable[[Array], Array]
    if isinstance(meanings, WordData):
        others, counts = _in_corpus(meanings, meanings.place(word, pos))
        vectors_at = partial(meanings.vectors, reading=ANY)
    elif triples := meanings.triples(word, pos):
        others, counts = np.stack([triples.subjects, triples.objects], axis=1), triples.counts
        vectors_at = triples.vectors.__getitem__
    else:
        return np.zeros((0, meanings.size)), np.zeros(0)
    commonest = np.argsort(-counts, kind="stable")[:MOST_USES]
    others = others[commonest]
    directions = unit(vectors_at(others.clip(min=0).ravel())).reshape(*others.shape, meanings.size)
    return (directions * (others >= 0)[..., None]).sum(axis=1), counts[commonest]


def _in_corpus(words: WordData, place: int | None) -> tuple[Array, Array]:
    """List the triples and phrases that have a lemma in any place, each as the places of its other words or -1."""
    others, counts = [], []
    for name, listing in ("triples", words.triple_list), ("phrases", words.phrase_list):
        heads = np.repeat(listing.keys % len(words.lemmas), listing.sizes)
        left, right = words.folder[f"{name}.arguments"].T.astype(np.intp) - 1
        rows = np.flatnonzero((heads == place) | (left == place) | (right == place))
        # A phrase of two words lists its noun twice.
        found = np.stack([heads[rows], left[rows], np.where(left[rows] == right[rows], -1, right[rows])], axis=1)
        others.append(np.where(found == place, -1, found))
        counts.append(words.folder[f"{name}.counts"][rows].astype(np.intp))
    return np.concatenate(others), np.concatenate(counts)
