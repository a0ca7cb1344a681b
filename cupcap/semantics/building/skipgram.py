"""Tensor skip-gram with negative sampling (Maillard and Clark 2015), for matrices and cubes.

Nouns and contexts keep their vectors. A word's tensor is trained so that, applied to a phrase's arguments, it scores
the phrase's contexts above random ones. Every gradient is a sum over phrases of argument ⊗ error (⊗ argument), so the
tensor is one too, and only that middle factor is trained: a row for each phrase.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import block_diag, coo_array, csr_array
from scipy.special import expit

from cupcap.semantics.building.phrase_selection import PairCounts
from cupcap.semantics.composing.holistic import Phrase
from cupcap.semantics.models.quantised import Floats

EPOCHS = 12
POSITIVES = 16
"""How many of each phrase's contexts are drawn in an epoch."""
NEGATIVES = 5
"""How many random contexts weigh against each true one."""

_BATCH = 512
_NOISE = 128
_RATE = 0.5
_DECAY = 0.1


def train(
    phrases: PairCounts,
    size: int,
    nouns: Floats,
    met: csr_array,
    contexts: Floats,
    chances: Floats,
    on_epoch: Callable[[int], None],
) -> Floats:
    """Return the middle factors. `met` counts each phrase's contexts, and `chances` is how the noise is drawn."""
    rng = np.random.default_rng(0)
    gram = _gram(phrases, size, nouns)
    # No eigenvalue of the Gram matrix is above its largest row sum, so steps of this size cannot overshoot.
    steps = (_RATE / abs(gram).sum(axis=1).clip(min=1e-20))[:, np.newaxis].astype(np.float32)
    # With contexts of unit variance a coordinate, a step means the same in every space.
    contexts = contexts - chances @ contexts
    contexts /= np.sqrt(chances @ (contexts**2).mean(axis=1)) or 1
    running, noise = np.cumsum(met.data, dtype=np.int64), np.cumsum(chances, dtype=np.float64)
    bounds = np.append(0, running)[met.indptr]
    middle = np.zeros((met.shape[0], contexts.shape[1]), np.float32)
    for epoch in range(EPOCHS):
        predictions = gram @ middle
        for start in range(0, len(middle), _BATCH):
            rows = slice(start, start + _BATCH)
            draws = rng.integers(bounds[:-1][rows], bounds[1:][rows], (POSITIVES, len(middle[rows]))).T
            true = contexts[met.indices[np.searchsorted(running, draws, "right")]]
            false = contexts[np.searchsorted(noise, rng.uniform(0, noise[-1], _NOISE))]
            uphill = gradient(predictions[rows], true, false) - _DECAY * middle[rows]
            middle[rows] += steps[rows] * (1 - epoch / EPOCHS) * uphill
        on_epoch(epoch + 1)
    length = np.linalg.norm(gram @ middle, axis=1).mean() / np.linalg.norm(nouns[phrases.left], axis=1).mean()
    return middle / np.float32(length or 1)


def gradient(predictions: Floats, true: Floats, false: Floats) -> Floats:
    """Differentiate log σ(⟨true|y⟩ - log k) + k log σ(log k - ⟨false|y⟩), so that scores tend to mutual information."""
    shift = np.float32(np.log(NEGATIVES))
    pull = expit(shift - true @ predictions[:, :, np.newaxis]).transpose(0, 2, 1) @ true
    push = expit(predictions @ false.T - shift) @ false
    slope: Floats = pull[:, 0] / true.shape[1] - push * (NEGATIVES / len(false))
    return slope


def _gram(phrases: PairCounts, size: int, nouns: Floats) -> csr_array:
    """Return the inner products between the arguments of each word's phrases."""
    blocks = []
    for rows in np.split(np.arange(len(phrases.keys)), np.flatnonzero(np.diff(phrases.keys)) + 1):
        left, right = nouns[phrases.left[rows]], nouns[phrases.right[rows]]
        is_cube = phrases.keys[rows[0]] // size == Phrase.SUBJECT_VERB_OBJECT
        blocks.append(coo_array((left @ left.T) * (right @ right.T if is_cube else 1)))
    return csr_array(block_diag(blocks, "csr"))
