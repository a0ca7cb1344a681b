"""The sources of the tensors that only a model folder has."""

from collections.abc import Callable

import numpy as np

from cupcap.diagrams.generators import Box
from cupcap.semantics.composing import default
from cupcap.semantics.composing.holistic import HOLISTIC_ROLES
from cupcap.semantics.composing.learnt import LEARNT_ROLES
from cupcap.semantics.models.regression import read_learnt
from cupcap.semantics.models.word_data import NOT_VERB, VERB, Store
from cupcap.semantics.sources import Array, pos_of

MARKING = 0.8
"""How far a subject's mark moves each coordinate one way, and an object's the other."""

NEGATED_EVERY = 8
"""Negation reflects one in this many coordinates."""


def _holistic(store: Store, phrase: str, box: Box) -> Array | None:
    return store.holistic(HOLISTIC_ROLES[box.role or ""], phrase.split() or [phrase], pos_of(box))


def _weighted(store: Store, word: str, box: Box) -> Array | None:
    return store.weighted(word, pos_of(box), VERB if box.role == default.VERB else NOT_VERB)


def _slot(store: Store, verb: str, box: Box) -> Array:
    return store.slot(verb, pos_of(box), list(default.SLOTS.values()).index(box.role or ""))


def _mark(store: Store, name: str, box: Box) -> Array | None:
    axes = np.arange(store.size)
    if box == default.NOT:
        return np.where(axes % NEGATED_EVERY == min(NEGATED_EVERY // 2, store.size - 1), -1.0, 1.0)
    # The Thue-Morse signs share the first coordinates, which are the heaviest, evenly.
    signs = (-1.0) ** np.bitwise_count(axes) * (1 if box == default.MARKS["subject"] else -1)
    return (1 + MARKING * signs) / np.hypot(1, MARKING) if box in default.MARKS.values() else None


READERS: dict[str, Callable[[Store, str, Box], Array | None]] = {
    **dict.fromkeys(HOLISTIC_ROLES, _holistic),
    **dict.fromkeys(LEARNT_ROLES, read_learnt),
    **dict.fromkeys((default.WORD, default.VERB), _weighted),
    **dict.fromkeys(default.SLOTS.values(), _slot),
    default.MARK: _mark,
}
