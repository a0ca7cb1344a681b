"""Approximating an array by a sum of a few tensor products of vectors.

Factors are matrices, one for each axis, with a row for each term of the sum. TensorLy's `parafac` is not used: it
stops on singular steps, and from the same starts it takes half as long again.
"""

from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

MAX_SWEEPS = 500
RANDOM_STARTS = 3
# A sweep that takes less than this share off the squared error is the last.
_PROGRESS = 1e-7
_EXACT = 1e-14
# No more starts are tried once two end at the same squared error, or one ends this near to the least conceivable.
_AGREEMENT = 1e-5
_NEAR_FLOOR = 1.02
# From this size up, Lanczos iteration finds a few singular vectors faster than LAPACK finds them all.
_LANCZOS_SIZE = 128
# After so many steps, power iteration gives up if one leaves more than this share of the error.
_SETTLING, _SLOWEST = 8, 0.9


def approximate(array: Array, rank: int) -> list[Array]:
    """Return the factors: the best ones for a matrix, and above that the best that several starts lead to."""
    if not array.any():
        return [np.zeros((rank, size), array.dtype) for size in array.shape]
    if array.ndim == 2:
        left = _leading(array, rank)
        return _balance([left, left.conj() @ array])
    spaces = [_principal(_unfold(array, axis), rank) for axis in range(array.ndim)]
    # No factors can do better than the best matrix of this rank does across any one cut.
    floor = 1 - min(captured for _, captured in spaces) / np.vdot(array, array).real
    best: list[Array] = []
    least = np.inf
    for start in _starts(array, [rows for rows, _ in spaces]):
        factors, error = _alternate(array, start)
        confirmed = abs(error - least) < _AGREEMENT * error
        if error < least:
            best, least = factors, error
        if confirmed or least < _NEAR_FLOOR * floor + _EXACT:
            break
    return _balance(best)


def multiply_out(factors: list[Array]) -> Array:
    """Return the array that the factors stand for."""
    product: Array = _products(factors[:-1]).T @ factors[-1]
    return product.reshape([factor.shape[1] for factor in factors])


def _products(factors: list[Array]) -> Array:
    """The tensor product of the factors, flattened, for each term."""
    return reduce(lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(len(a), -1), factors)


def _unfold(array: Array, axis: int) -> Array:
    return np.moveaxis(array, axis, 0).reshape(array.shape[axis], -1)


def _leading(matrix: Array, rank: int) -> Array:
    """The first left singular vectors as rows, and zeros where the matrix has too few."""
    if min(matrix.shape) >= max(_LANCZOS_SIZE, 16 * rank) and matrix.any():
        if rank == 1 and (vector := _dominant(matrix)) is not None:
            return vector[np.newaxis]
        from scipy.sparse.linalg import svds

        start = _generic(min(matrix.shape))
        vectors = np.asarray(svds(matrix, rank, v0=start.astype(matrix.dtype))[0])[:, ::-1]
    else:
        vectors = np.linalg.svd(matrix, full_matrices=False)[0][:, :rank]
    return _rows(vectors, rank)


def _dominant(matrix: Array) -> Array | None:
    """The first left singular vector by power iteration, unless the second is so close that this is slow."""
    vector, moved = _generic(len(matrix)).astype(matrix.dtype), np.inf
    with np.errstate(all="ignore"):
        for step in count():
            image = matrix @ (vector.conj() @ matrix).conj()
            image /= np.sqrt(np.vdot(image, image).real)
            before, moved, vector = moved, float(np.linalg.norm(image - vector)), image
            if moved < 4 * np.finfo(matrix.dtype).eps:
                unit: Array = vector / np.linalg.norm(vector)
                return unit
            if step > _SETTLING and not moved < _SLOWEST * before:
                break
    return None


@lru_cache(maxsize=8)
def _generic(size: int) -> Array:
    return np.random.default_rng(0).normal(size=size)


def _principal(matrix: Array, rank: int) -> tuple[Array, float]:
    """What `_leading` gives, faster and less exactly if the matrix is wide, and the squared length along them."""
    if len(matrix) > len(matrix.T):
        rows = _leading(matrix, rank)
        return rows, float(np.linalg.norm(rows.conj() @ matrix) ** 2)
    values, vectors = np.linalg.eigh(matrix @ matrix.conj().T)
    return _rows(vectors[:, ::-1][:, :rank], rank), float(values[-rank:].sum())


def _rows(columns: Array, count: int) -> Array:
    rows = np.zeros((count, len(columns)), columns.dtype)
    rows[: columns.shape[1]] = columns.T
    return rows


def _starts(array: Array, leading: list[Array]) -> Iterator[list[Array]]:
    rng, rank = np.random.default_rng(0), len(leading[0])
    if 1 < rank <= sorted(array.shape)[-2]:
        yield _pencil(array, leading, rng)
    if rank <= min(array.shape):
        yield leading
    for _ in range(RANDOM_STARTS):
        draws = [rng.normal(size=(2, rank, size)) for size in array.shape]
        yield [real + 1j * imaginary if np.iscomplexobj(array) else real for real, imaginary in draws]


def _pencil(array: Array, leading: list[Array], rng: np.random.Generator) -> list[Array]:
    """Jennrich's start, which is exact when the array has this rank: two of its slices share their eigenvectors."""
    *_, second, first = map(int, np.argsort(array.shape, kind="stable"))
    slices = np.moveaxis(array, (first, second), (0, 1)).reshape(array.shape[first], array.shape[second], -1)
    mixed = np.moveaxis(slices @ rng.normal(size=(slices.shape[2], 2)), 2, 0)
    a, b = leading[first].conj() @ mixed @ leading[second].conj().T
    values, vectors = np.linalg.eig(a @ np.linalg.pinv(b))
    if not np.iscomplexobj(array):
        vectors = np.where(values.imag < 0, vectors.imag, vectors.real)
    known = vectors.T @ leading[first]
    terms = (np.linalg.pinv(known.T) @ _unfold(array, first)).reshape(-1, *np.delete(array.shape, first))
    factors = [
        np.concatenate([_principal(_unfold(term, axis), 1)[0] for term in terms]) for axis in range(array.ndim - 1)
    ]
    return [*factors[:first], known, *factors[first:]]


def _alternate(array: Array, start: list[Array]) -> tuple[list[Array], float]:
    """Solve for each factor in turn by least squares. Return them with their squared relative error."""
    factors, total, error = list(start), np.vdot(array, array).real, np.inf
    grams = [factor.conj() @ factor.T for factor in factors]
    rank, last = len(factors[0]), array.ndim - 1
    for _ in range(MAX_SWEEPS):
        # The last factor changes last, so all the others can share one pass over the array.
        partial = (factors[last].conj() @ array.reshape(-1, array.shape[last]).T).reshape(rank, *array.shape[:last])
        for axis, size in enumerate(array.shape):
            others = _products([factor for at, factor in enumerate(factors[:last]) if at != axis]).conj()
            if axis == last:
                target = others @ array.reshape(-1, size)
            else:
                target = (np.moveaxis(partial, axis + 1, 1).reshape(rank, size, -1) @ others[:, :, None])[:, :, 0]
            gram = reduce(np.multiply, grams[:axis] + grams[axis + 1 :])
            factors[axis] = np.linalg.lstsq(gram, target)[0]
            grams[axis] = factors[axis].conj() @ factors[axis].T
        before, error = error, 1 - float(np.vdot(factors[last], target).real / total)
        if error < _EXACT or before - error < _PROGRESS * error:
            break
    return factors, error


def _balance(factors: list[Array]) -> list[Array]:
    """Put the heaviest term first, share each weight evenly, and leave each term's sign to its last factor."""
    lengths = np.array([np.linalg.norm(factor, axis=1) for factor in factors])
    weights = lengths.prod(axis=0)
    scales = weights ** (1 / len(factors)) / np.where(lengths, lengths, 1)
    peaks = [factor[np.arange(len(factor)), abs(factor).argmax(axis=1)] for factor in factors[:-1]]
    phases = np.where(peaks, np.sign(peaks), 1)
    scales = scales * np.vstack([phases.conj(), phases.prod(axis=0)])
    order = np.argsort(-weights, kind="stable")
    return [(factor * scale[:, None])[order] for factor, scale in zip(factors, scales, strict=True)]
