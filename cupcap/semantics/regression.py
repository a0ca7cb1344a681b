"""A word's learnt tensor, as factors.

By regression or by skip-gram, it is a sum over the word's phrases of argument ⊗ result (⊗ argument). So its factors
are a matrix for each leg, with a row for each phrase.
"""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cupcap.semantics.composing.holistic import Phrase

Array = NDArray[Any]

RIDGE = 3.0
"""The penalty on a tensor's squared size, in units of an argument's mean squared length."""

_SWEEPS = 30

Factors = list[Array]
"""A matrix for each leg of a word's type, from left to right."""


class Examples(NamedTuple):
    """Phrases to learn from, a row each. A phrase of two words has the same argument `left` and `right`."""

    left: Array
    right: Array
    results: Array
    objects: Array
    """Equal numbers mark the phrases that share their `right` argument."""
    table: str
    """Where the results are from: `holistic` or `skipgram`."""


def learn(kind: Phrase, data: Examples) -> Factors:
    """Return a tensor's factors. Holistic vectors are regressed on, and skip-gram's rows are a factor already."""
    return regress(kind, data) if data.table == "holistic" else _arrange(kind, data.left, data.results, data.right)


def regress(kind: Phrase, data: Examples) -> Factors:
    """Minimise Eq 19 with a ridge, in closed form.

    A cube takes two steps: for each object, a matrix from subjects to sentences; then a map from objects to those.
    """
    if kind is not Phrase.SUBJECT_VERB_OBJECT:
        return _arrange(kind, _dual(data.left), data.results, data.right)
    _, firsts, groups = np.unique(data.objects, return_index=True, return_inverse=True)
    subjects = _dual(data.left, groups[:, np.newaxis] == groups)
    return _arrange(kind, subjects, data.results, _dual(data.right[firsts])[groups])


def _arrange(kind: Phrase, left: Array, results: Array, right: Array) -> Factors:
    """Put the factors in the order of the word's legs."""
    if kind is Phrase.SUBJECT_VERB_OBJECT:
        return [left, results, right]
    return [left, results] if kind is Phrase.SUBJECT_VERB else [results, left]


def _dual(arguments: Array, together: Array | bool = True) -> Array:
    """Return the rows that pick each argument out from the others that it is fitted `together` with."""
    gram = (arguments @ arguments.T).astype(np.float64) * together
    ridge = RIDGE * gram.diagonal().mean() or 1
    return (np.linalg.inv(gram + ridge * np.eye(len(gram))) @ arguments).astype(np.float32)


def rank_1(whole: Factors) -> list[Array]:
    """Return a vector for each leg, whose tensor product is nearest to the tensor, by power iteration."""
    rows = [factor.astype(np.float64) for factor in whole]
    if len(rows) == 2:
        from cupcap.backends.low_rank import approximate

        return [factor[0] for factor in approximate(rows[0].T @ rows[1], 1)]
    heaviest = reduce(np.multiply, [np.linalg.norm(factor, axis=1) for factor in rows]).argmax()
    vectors, size = [factor[heaviest] for factor in rows], 0.0
    for leg in list(range(len(rows))) * _SWEEPS:
        weights = reduce(np.multiply, [rows[other] @ vectors[other] for other in range(len(rows)) if other != leg])
        size = float(np.linalg.norm(vector := weights @ rows[leg]))
        vectors[leg] = vector / (size or 1)
    return [vector * size ** (1 / len(rows)) for vector in vectors]
