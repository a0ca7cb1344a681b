"""A word's learnt tensor, as factors.

By regression or by skip-gram, it is a sum over the word's phrases of argument ⊗ result (⊗ argument). So its factors
are a matrix for each leg, with a row for each phrase.
"""

from functools import lru_cache, reduce

import numpy as np

from cupcap.diagrams.generators import Box
from cupcap.rewrite.separation.factors import split_name
from cupcap.semantics.composing.holistic import Phrase
from cupcap.semantics.composing.learnt import CUBE_RANK, LEARNT_ROLES, SIDES
from cupcap.semantics.models.word_data import Examples, Store
from cupcap.semantics.sources import Array, pos_of

RIDGE = 3.0
"""The penalty on a tensor's squared size, in units of an argument's mean squared length."""

_SWEEPS = 30

Factors = list[Array]
"""A matrix for each leg of a word's type, from left to right."""


@lru_cache(maxsize=8)
def factors(store: Store, method: str, kind: Phrase, word: str, pos: str | None = None) -> Factors | None:
    """Return the factors of a word's tensor for one kind of phrase, or `None` if the corpus gave too few phrases.

    >>> from cupcap.semantics.models.word_data import open_store
    >>> results, objects = factors(open_store(), "regression", Phrase.VERB_OBJECT, "play")
    >>> (results.T @ objects).shape
    (300, 300)
    """
    if (data := store.examples(kind, word, pos, "holistic" if method == "regression" else method)) is None:
        return None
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


def read_learnt(store: Store, word: str, box: Box) -> Array | None:
    """Return a word's matrix, or one factor of its cube or of its rank-1 approximation."""
    method, kind = LEARNT_ROLES[box.role or ""]
    if (found := factors(store, method, kind, word, pos_of(box))) is None:
        return None
    if (side := split_name(box.name)[1]) not in tuple(SIDES[len(found)]):
        return found[0].T @ found[1] if len(found) == 2 else None
    leg = SIDES[len(found)].index(side)
    if box.n_out == 1:
        return rank_1(found)[leg]
    return np.pad(found[leg], [(0, CUBE_RANK - len(found[leg])), (0, 0)])
