"""From counts to vectors: weighting by mutual information, and reduction by SVD."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from cupcap.semantics.building.recipes import Recipe
from cupcap.semantics.building.shards import Integers
from cupcap.semantics.models.quantised import Floats, unit

LINK_CONTEXTS = 100_000
"""How many of the most frequent dependency contexts are used."""

EXACT_CONTEXTS = 4_000
"""Up to this many contexts, the SVD is exact."""

_ROWS_AT_ONCE = 4096
_SPARE_DIMENSIONS = 60
_POWER_STEPS = 3


class ContextKind(NamedTuple):
    """One kind of context: the columns in use, and the logarithm of each one's smoothed probability."""

    columns: Integers
    log_chances: Floats

    @classmethod
    def of(cls, counts: csr_array, smoothing: float, limit: int | None = None) -> "ContextKind":
        """Use every column of a table of counts, or only the most frequent."""
        totals = np.asarray(counts.sum(axis=0, dtype=np.float64))
        columns = np.arange(len(totals))
        if limit is not None:
            columns = np.flatnonzero(totals)
            columns = np.sort(columns[np.argsort(-totals[columns], kind="stable")[:limit]])
        weights = np.maximum(totals[columns], 1) ** smoothing
        return cls(columns, np.log(weights / weights.sum()).astype(np.float32))

    def weigh(self, counts: csr_array, recipe: Recipe) -> csr_array:
        """Turn counts into weights."""
        table = (counts if len(self.columns) == counts.shape[1] else counts[:, self.columns]).astype(np.float32)
        if recipe.weighting != "counts":
            information = np.log(table.data / np.repeat(table.sum(axis=1), np.diff(table.indptr)))
            information -= self.log_chances[table.indices]
            information *= table.data / (table.data + np.float32(recipe.discount))
            table.data = information * table.data if recipe.weighting == "lmi" else information.clip(min=0)
            table.eliminate_zeros()
        return _unit_rows(table) if recipe.normalise else table


@dataclass(frozen=True)
class Space:
    """The map from contexts to vectors. It is fitted to the words, and serves the phrases too."""

    recipe: Recipe
    blocks: Sequence[ContextKind]
    basis: Floats | None = None
    """A row for each context, and a column for each dimension."""

    def weigh(self, counts: Sequence[csr_array]) -> csr_array:
        """Weigh each kind of context, and put them side by side."""
        parts = [block.weigh(table, self.recipe) for block, table in zip(self.blocks, counts, strict=True)]
        table = csr_array(hstack(parts, format="csr"))
        return _unit_rows(table) if self.recipe.normalise else table

    def vectors(self, weights: csr_array) -> Floats:
        """Return a vector for each row of weights."""
        if self.basis is None:
            return weights.toarray()
        vectors: Floats = weights @ self.basis
        return unit(vectors) if self.recipe.centre else vectors

    def reduced(self, weights: csr_array, importance: Floats) -> "Space":
        """Return the space with the basis that best fits the rows, each scaled by its importance."""
        # Subtracting the mean itself would make all rare words alike, since little of them lies along the basis.
        mean = unit(importance**2 @ weights) if self.recipe.centre else None
        values, basis = truncated_svd(weights, importance, mean, self.recipe.dimensions)
        basis *= values ** np.float32(self.recipe.power - 1)
        return Space(self.recipe, self.blocks, basis)


def _unit_rows(table: csr_array) -> csr_array:
    table.data /= np.repeat(np.sqrt(table.power(2).sum(axis=1)), np.diff(table.indptr))
    return table


def truncated_svd(table: csr_array, scales: Floats, without: Floats | None, size: int) -> tuple[Floats, Floats]:
    """Return the top singular values and right singular vectors of the scaled rows, apart from one direction.

    Directions of no weight are left out.
    """
    exact = table.shape[1] <= EXACT_CONTEXTS
    values, right = _exact_svd(table, scales, without) if exact else _randomised_svd(table, scales, without, size)
    return values[:size], np.ascontiguousarray(right[:, :size])


def _exact_svd(table: csr_array, scales: Floats, without: Floats | None) -> tuple[Floats, Floats]:
    gram = np.zeros((table.shape[1],) * 2)
    for start in range(0, table.shape[0], _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        dense = scales[rows, np.newaxis] * table[rows].toarray()
        if without is not None:
            dense -= np.outer(dense @ without, without)
        gram += dense.T @ dense
    return _spectrum(gram)


def _randomised_svd(table: csr_array, scales: Floats, without: Floats | None, size: int) -> tuple[Floats, Floats]:
    """Subspace iteration (Halko, Martinsson and Tropp 2011), for a few more than `size` directions."""

    def forward(right: Floats) -> Floats:
        product: Floats = scales[:, np.newaxis] * (table @ right)
        return product

    def backward(left: Floats) -> Floats:
        product: Floats = table.T @ (scales[:, np.newaxis] * left)
        if without is not None:
            product -= np.outer(without, without @ product)
        return product

    width = min(size + _SPARE_DIMENSIONS, table.shape[0])
    right = backward(np.random.default_rng(0).standard_normal((table.shape[0], width), np.float32))
    for _ in range(_POWER_STEPS):
        right = backward(_orthogonal(forward(_orthogonal(right)[1]))[1])
    return _orthogonal(right)


def _orthogonal(tall: Floats) -> tuple[Floats, Floats]:
    """Return a tall matrix's singular values and left singular vectors, from its small Gram matrix."""
    values, rotation = _spectrum(tall.T @ tall)
    return values, tall @ (rotation / values)


def _spectrum(gram: NDArray[np.floating[Any]]) -> tuple[Floats, Floats]:
    """Return the singular values of some weight, largest first, and their right singular vectors."""
    squares, rotation = np.linalg.eigh(gram.astype(np.float64))
    kept = np.flatnonzero(squares > 1e-6 * squares.max(initial=0))[::-1]
    return np.sqrt(squares[kept]).astype(np.float32), rotation[:, kept].astype(np.float32)
