"""What each verb expects of its subject and its object."""

import numpy as np
from scipy.sparse import csr_array

from cupcap.semantics.building.phrase_selection import PairCounts
from cupcap.semantics.building.shards import Integers
from cupcap.semantics.models.quantised import Arrays, Floats, encode, unit

MIN_USES = 20
"""A slot that was filled less often than this expects nothing."""

_RIDGE = 0.02
_SMOOTHING = 0.75
_HALF_LIFT = 2


def fit_slots(subjects: PairCounts, objects: PairCounts, nouns: Floats, group: int | None) -> Arrays:
    """Return the verbs that have expectations, and two rows for each: its subject's slot, and its object's."""
    verbs = np.flatnonzero(np.maximum(*(_uses(pairs, len(nouns)) for pairs in (subjects, objects))) >= MIN_USES)
    if not len(verbs):
        return {}
    directions = unit(nouns)
    slots = np.stack([_slots(pairs, verbs, directions) for pairs in (subjects, objects)], axis=1)
    return {"slots.verbs": verbs} | encode("slots", slots.reshape(-1, nouns.shape[1]), group)


def _uses(pairs: PairCounts, size: int) -> Floats:
    return np.bincount(pairs.keys, pairs.counts, size).astype(np.float32)


def _slots(pairs: PairCounts, verbs: Integers, nouns: Floats) -> Floats:
    """Regress each verb's liking for the nouns on their vectors, and scale so that its own arguments average 1.

    Liking is the lift P(noun | verb) / P(noun), squashed to lie below 1. A noun weighs as much as it occurs.
    """
    size = len(nouns)
    counts = csr_array((pairs.counts.astype(np.float32), (pairs.keys, pairs.left)), (size, size))[verbs]
    uses, weights = _uses(pairs, size)[verbs], np.bincount(pairs.left, pairs.counts, size).astype(np.float32)
    chances = weights[counts.indices] ** _SMOOTHING / (weights**_SMOOTHING).sum()
    lifts = counts.data / np.repeat(uses, np.diff(counts.indptr)) / chances
    liking = csr_array(
        (weights[counts.indices] * lifts / (lifts + _HALF_LIFT), counts.indices, counts.indptr), counts.shape
    )
    gram = (nouns.T * weights) @ nouns
    ridge = _RIDGE * gram.diagonal().mean() or 1
    slots = np.linalg.solve(gram + ridge * np.eye(len(gram), dtype=np.float32), (liking @ nouns).T).T
    fits = np.vecdot(slots, counts @ nouns)
    scaled: Floats = slots * np.where(uses >= MIN_USES, uses / fits.clip(min=1e-20), 0)[:, np.newaxis]
    return scaled
