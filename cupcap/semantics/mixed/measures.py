"""What a density matrix says: how ambiguous it is, and how far it lies below another."""

from math import isqrt
from typing import Any

import numpy as np

from cupcap.errors import TensorError
from cupcap.semantics.sources import Array

# What float32's rounding may leave of a negative eigenvalue or an asymmetry, as a share of the whole.
_ROUNDING = 1e-5


def entropy(density: Any) -> float:
    """Return a density matrix's von Neumann entropy in bits: 0 if it is pure, and 1 for two even senses.

    >>> entropy([[1, 1], [1, 1]]), entropy([[1, 0], [0, 1]])
    (0.0, 1.0)
    """
    _, weights = _checked(density, "entropy")
    shares = weights[weights > len(weights) * np.finfo(float).eps * weights[-1]]
    shares /= shares.sum()
    return float(shares @ np.log2(1 / shares))


def hyponymy(a: Any, b: Any) -> float:
    """Return how far one density matrix lies below another: 1 if b − a is positive, and 0 if they are orthogonal.

    It is 1 − ‖E‖ / ‖a‖, where E is the negative part of b − a (Lewis 2019). A broad word spreads its trace thinly, so
    b is first scaled up, if need be, until its eigenvalues that are not 0 have the mean of a's. Each of an even
    mixture's independent kinds then lies wholly below it.

    >>> dog, pet = np.diag([1, 0, 0]), np.diag([0.5, 0.5, 0])
    >>> hyponymy(dog, pet), round(hyponymy(pet, dog), 2)
    (1.0, 0.29)
    """
    (a, own), (b, other) = _checked(a, "hyponymy"), _checked(b, "hyponymy")
    if a.shape != b.shape:
        raise TensorError(f"hyponymy compares matrices of one size, but they have {len(a)} and {len(b)} rows.")
    mean, other_mean = (weights[weights > _ROUNDING * weights[-1]].mean() for weights in (own, other))
    lacking = np.linalg.eigvalsh(b / min(mean, other_mean) - a / mean).clip(max=0)
    return max(round(1 - float(np.linalg.norm(lacking) / np.linalg.norm(own / mean)), 10), 0.0)


def _checked(density: Any, owner: str) -> tuple[Array, Array]:
    """Return a density matrix and its eigenvalues, the least first. The value of several thick wires is one too."""
    try:
        array = np.asarray(density.numpy(force=True) if hasattr(density, "detach") else density, complex)
    except (TypeError, ValueError):
        advice = " Get a word's from density(word)." if isinstance(density, str) else ""
        raise TensorError(f"{owner} needs a matrix of numbers, not this {type(density).__name__}.{advice}") from None
    half = array.ndim // 2
    if not (half and array.size and array.shape[:half] == array.shape[half:]):
        advice = " For a vector v, give np.outer(v, v.conj())." if array.ndim == 1 else ""
        raise TensorError(f"{owner} needs a square matrix, but this has shape {array.shape}.{advice}")
    matrix = (array if array.imag.any() else array.real).reshape(isqrt(array.size), -1)
    if not 0 < (scale := abs(matrix).max()) < np.inf:
        raise TensorError(f"{owner} needs a density matrix, but this one is zero, or holds NaN or infinity.")
    weights = np.linalg.eigvalsh(matrix)
    if abs(matrix - matrix.conj().T).max() > _ROUNDING * scale or weights[0] < -_ROUNDING * weights[-1]:
        raise TensorError(f"{owner} needs a density matrix, which is Hermitian and has no negative eigenvalue.")
    return matrix, weights
