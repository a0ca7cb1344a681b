"""Sums over a verb's triples, whose nouns are rows of a table of vectors."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_BLOCK = 64


def weighted_sum(vectors: Array, nouns: Array, counts: Array) -> Array:
    """Return the sum of count · noun."""
    distinct, places = np.unique(nouns, return_inverse=True)
    total: Array = np.bincount(places, counts) @ vectors[distinct]
    return total


def outer_sum(vectors: Array, subjects: Array, objects: Array, counts: Array) -> Array:
    """Return the sum of count · subject ⊗ object, in float32 if its numbers are well within that range."""
    with np.errstate(all="ignore"):
        matrix = _outer_sum_in(np.float32, vectors, subjects, objects, counts)
        fits = 1e-30 < np.vdot(matrix, matrix) < np.inf or 1e-20 < max(matrix.max(), -matrix.min()) < np.inf
    return matrix if fits else _outer_sum_in(np.float64, vectors, subjects, objects, counts)


def _outer_sum_in(dtype: Any, vectors: Array, subjects: Array, objects: Array, counts: Array) -> Array:
    """Go by whichever slot has fewer nouns."""
    if np.count_nonzero(np.diff(np.sort(subjects))) <= np.count_nonzero(np.diff(np.sort(objects))):
        left, right = _with_partners(vectors, subjects, objects, counts, dtype)
    else:
        right, left = _with_partners(vectors, objects, subjects, counts, dtype)
    matrix: Array = left.T @ right
    return matrix


def _with_partners(vectors: Array, nouns: Array, partners: Array, counts: Array, dtype: Any) -> tuple[Array, Array]:
    """Return nouns' vectors and the sums of their partners', which have far fewer outer products than the triples.

    The sums are made a block of triples at a time, so a noun may come more than once.
    """
    order = np.argsort(nouns)
    nouns, partners, counts = nouns[order], partners[order], counts[order]
    within = np.arange(len(order)) % _BLOCK
    starts_sum = within == 0
    starts_sum[1:] |= nouns[1:] != nouns[:-1]
    sum_of = np.cumsum(starts_sum) - 1
    weights = np.zeros((sum_of[-1] + 1, _BLOCK), dtype)
    weights[sum_of, within] = counts
    sums = np.empty((len(weights), vectors.shape[1]), dtype)
    for block, (first, stop) in enumerate(pairwise([*sum_of[::_BLOCK].tolist(), len(sums)])):
        own = vectors.take(partners[block * _BLOCK : (block + 1) * _BLOCK], 0)
        np.matmul(weights[first:stop, : len(own)], own, out=sums[first:stop])
    return vectors.take(nouns[starts_sum], 0), sums
