"""Working in float32 without overflow or underflow going unseen."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from cupcap.backends.contraction.tensors import RangeError
from cupcap.errors import TensorError
from cupcap.semantics.embedding.tensor_cache import narrowed
from cupcap.semantics.sources import Array

_Result = TypeVar("_Result")


def in_range(run: Callable[[Any], Array], outer: bool = False) -> Array:
    """Call `run(dtype)` for float32, or for float64 if a number left its range. Rows that need float64 keep it.

    `outer` says that the result's matrices are only multiplied entry by entry, so that their edges show any fault.
    """
    rows, strayed = watched(run, np.float32)
    if rows is not None and not strayed:
        # BLAS's other threads keep their faults to themselves.
        shown = np.concatenate([rows[:, 0], rows[:, :, 0]], 1) if outer and rows.ndim == 3 else rows
        with np.errstate(all="ignore"):
            squares = np.vecdot(flat := shown.reshape(len(rows), -1), flat)
        strayed = not (squares.min() > 0 and (squares.max() < np.inf or np.isfinite(flat).all()))
    if rows is None or strayed:
        rows, strayed = watched(run, np.float64)
        if rows is None or not _fit(rows, 1e-290 if strayed else 0):
            raise RangeError(
                "Composing this sentence takes numbers beyond the range of float64. Split it, scale the vectors, "
                'or use a composition that multiplies less, such as "additive".'
            )
    return narrowed(rows, len(rows))


def _fit(rows: Array, least: float) -> bool:
    peaks = np.abs(rows).reshape(len(rows), -1).max(axis=1)
    return bool(((peaks >= least) & (peaks < np.inf)).all())


def watched(run: Callable[[Any], _Result], dtype: Any) -> tuple[_Result | None, bool]:
    """Return `run(dtype)`, and whether a number left its range meanwhile."""
    faults: list[str] = []
    with np.errstate(all="call", call=lambda fault, _: faults.append(fault)):
        try:
            rows = run(dtype)
        except RangeError:
            return None, True
    return rows, bool(faults)


def cosines(a: Array, b: Array) -> Array:
    """Return the cosine of each pair of rows, or NaN where one is zero."""
    a, b = a.reshape(len(a), -1), b.reshape(len(b), -1)
    with np.errstate(all="ignore"):
        products = np.array([np.vecdot(a, b), np.vecdot(a, a), np.vecdot(b, b)], np.float64)
        for row in np.flatnonzero(~((products[1:] > 1e-25) & (products[1:] < np.inf)).all(axis=0)):
            x, y = (side[row].astype(np.float64) / (np.abs(side[row]).max() or 1) for side in (a, b))
            products[:, row] = x @ y, x @ x, y @ y
    return normalised(*products)


def no_cosine(where: str = "") -> TensorError:
    """Return the error for a pair in which a vector is zero."""
    return TensorError(
        f"{where}One of the two vectors is zero, so they have no cosine. If its words have no feature in common, "
        'use a composition that adds, such as "additive".'
    )


def normalised(product: Array, first: Array, second: Array) -> Array:
    """Return ⟨a|b⟩ / (|a| |b|) from ⟨a|b⟩, ⟨a|a⟩ and ⟨b|b⟩, or NaN where a length is 0."""
    lengths = np.sqrt(np.maximum(first, 0), dtype=np.float64) * np.sqrt(np.maximum(second, 0), dtype=np.float64)
    cosine: Array = np.divide(product, lengths, out=np.full(len(lengths), np.nan), where=lengths > 0)
    return cosine.clip(-1, 1)
