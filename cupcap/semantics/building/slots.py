"""What each verb expects of its subject and its object."""

import numpy as np
from scipy.sparse import csr_array

from cupcap.semantics.building.phrases import Cells
from cupcap.semantics.building.shards import Integers
from cupcap.semantics.tables import Arrays, Floats, encode, unit

MIN_USES = 20
"""A slot that was filled less often than this expects nothing."""

_RIDGE = 0.3


def fit_slots(subjects: Cells, objects: Cells, nouns: Floats, group: int | None) -> Arrays:
    """Return the verbs that have expectations, and two rows for each: its subject's slot, and its object's."""
    verbs = np.flatnonzero(np.maximum(*(_uses(pairs, len(nouns)) for pairs in (subjects, objects))) >= MIN_USES)
    if not len(verbs):
        return {}
    directions = unit(nouns)
    slots = np.stack([_slots(pairs, verbs, directions) for pairs in (subjects, objects)], axis=1)
    return {"slots.verbs": verbs} | encode("slots", slots.reshape(-1, nouns.shape[1]), group)


def _uses(pairs: Cells, size: int) -> Floats:
    return np.bincount(pairs.keys, pairs.counts, size).astype(np.float32)


def _slots(pairs: Cells, verbs: Integers, nouns: Floats) -> Floats:
    """Regress √(P(noun | verb) / P(noun)) on the nouns' vectors, and scale so that a verb's own arguments average 1."""
    size = len(nouns)
    counts = csr_array((pairs.counts.astype(np.float32), (pairs.keys, pairs.left)), (size, size))[verbs]
    # Nouns weigh in the regression as the square root of their smoothed frequency, which cancels that in the target.
    weights = np.bincount(pairs.left, pairs.counts, size).astype(np.float32) ** np.float32(0.75 / 2)
    gram = (nouns.T * weights) @ nouns
    ridge = _RIDGE * gram.diagonal().mean() or 1
    slots = np.linalg.solve(gram + ridge * np.eye(len(gram), dtype=np.float32), (counts.sqrt() @ nouns).T).T
    uses, fits = _uses(pairs, size)[verbs], np.vecdot(slots, counts @ nouns)
    scaled: Floats = slots * np.where(uses >= MIN_USES, uses / fits.clip(min=1e-20), 0)[:, np.newaxis]
    return scaled
