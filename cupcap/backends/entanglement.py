"""How entangled a tensor is, and the factors that a separated diagram needs."""

from collections import ChainMap, Counter
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cupcap.backends.contraction.plan import arrays_for
from cupcap.backends.contraction.tensors import Sizes, Tensors, label
from cupcap.backends.low_rank import Array, approximate, multiply_out
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box
from cupcap.errors import DiagramError, TensorError
from cupcap.rewrite.separation.factors import Cut, bond_type, box_groups, factor_boxes, leg_groups
from cupcap.rewrite.separation.separate import Names, separate, sources


class Spectrum(NamedTuple):
    """A tensor's Schmidt decomposition across one cut."""

    values: Array
    """The singular values, largest first."""
    entropy: float
    """In bits, of the squared values scaled to add up to 1. It is 0 for a separable tensor."""
    cosine: float
    """Between the tensor and its best rank-1 approximation across the cut."""
    rank: int
    """How many values stand above rounding error."""


class Factors(NamedTuple):
    """The tensors of a box's factors, and how near they come to the box's own."""

    arrays: tuple[Array, ...]
    residual: float
    """The length of the error, as a share of the tensor's length."""
    cosine: float


class Separation(NamedTuple):
    """A separated diagram, all the tensors that it needs, and the residual of each box that was split."""

    diagram: Diagram
    tensors: Tensors
    residuals: dict[Box, float]


def schmidt(tensor: ArrayLike, cut: Cut = 1) -> Spectrum:
    """Measure the entanglement between the two sides of a cut, by default between the first axis and the rest.

    >>> spectrum = schmidt([[1, 0], [0, 1]])
    >>> spectrum.entropy, round(spectrum.cosine, 3), spectrum.rank
    (1.0, 0.707, 2)
    """
    array = _numbers(tensor, "The tensor")
    groups = leg_groups(cut, array.ndim, f"a tensor of shape {array.shape}")
    if len(groups) != 2:
        raise DiagramError(f"A Schmidt spectrum needs a cut with two sides, such as 1, but {cut!r} has {len(groups)}.")
    matrix = _grouped(array, groups)
    values = np.linalg.svd(matrix if len(matrix) >= len(matrix.T) else matrix.T, compute_uv=False)
    return spectrum_of(values, np.sqrt(sum(matrix.shape)) * np.finfo(array.dtype).eps * 2)


def spectrum_of(values: Array, noise: float) -> Spectrum:
    """Summarise singular values, largest first. Those below `noise` times the first are rounding error."""
    if not values[0]:
        return Spectrum(values, 0.0, 1.0, 0)
    relative = values.astype(float) / values[0]
    rank = np.count_nonzero(relative > noise)
    shares = relative[:rank] ** 2 / np.sum(relative[:rank] ** 2)
    return Spectrum(values, float(shares @ np.log2(1 / shares)), float(np.sqrt(shares[0])), int(rank))


def factorize(tensor: ArrayLike, cut: Cut = None, rank: int = 1) -> Factors:
    """Find a tensor's factors. Above rank 1, each array's first axis runs over the terms, heaviest first.

    Two factors are the best possible. More come from alternating least squares, which may miss the best.

    >>> found = factorize([[4, 0], [0, 3]])
    >>> [array.tolist() for array in found.arrays], found.residual, found.cosine
    ([[2.0, 0.0], [2.0, 0.0]], 0.6, 0.8)
    """
    array = _numbers(tensor, "The tensor")
    return _factorize(array, leg_groups(cut, array.ndim, f"a tensor of shape {array.shape}"), rank)


def separate_tensors(
    diagram: Diagram, tensors: Tensors | None = None, names: Names = None, cut: Cut = None, rank: int = 1
) -> Separation:
    """Do what `separate` does, and add each factor's tensor to the others, under its box and under its name.

    >>> from cupcap import Ty, Word
    >>> happy = Word("happy", Ty.parse("n @ n.l"))
    >>> separation = separate_tensors(happy, {"happy": [[4, 0], [0, 3]]})
    >>> separation.tensors["happy^(l)"].tolist(), separation.residuals[happy]
    ([2.0, 0.0], 0.6)
    """
    separated = separate(diagram, names, cut, rank)
    chosen = {box: source for box, source in sources(diagram, names).items() if len(box_groups(box, cut)) > 1}
    arrays = arrays_for(list(chosen), tensors, Sizes(None))
    found: dict[Any, Array] = {}
    residuals: dict[Box, float] = {}
    for (box, source), array in zip(chosen.items(), arrays, strict=True):
        factors = _factorize(_numbers(array, f"The tensor of {label(box)}"), box_groups(box, cut), rank)
        parts = factor_boxes(source, cut, rank)
        if parts[0] in found:
            raise DiagramError(f"Two boxes called {label(box)} would have the same factors. Give them different roles.")
        found.update(zip(parts, factors.arrays, strict=True))
        residuals[box] = factors.residual
    uses = Counter(box.name for box in found)
    found.update({box.name: array for box, array in found.items() if uses[box.name] == 1})
    given: Any = {} if tensors is None else tensors
    return Separation(separated, ChainMap(found, given), residuals)


def _numbers(tensor: ArrayLike, owner: str) -> Array:
    try:
        array = np.asarray(tensor)
    except (ValueError, TypeError, RuntimeError) as error:
        raise TensorError(f"{owner} cannot be read as a NumPy array: {error}") from None
    if array.dtype.kind not in "biufc" or not array.size:
        raise TensorError(f"{owner} needs to hold numbers, but it has dtype {array.dtype} and shape {array.shape}.")
    if not np.isfinite(array).all():
        raise TensorError(f"{owner} holds NaN or infinity, so it has no factors.")
    if array.dtype.char in "fdFD":
        return array
    return array.astype(complex if array.dtype.kind == "c" else float)


def _grouped(array: Array, groups: list[list[int]]) -> Array:
    """Give each group of axes a single axis."""
    moved = array.transpose([axis for group in groups for axis in group])
    return moved.reshape([prod(array.shape[axis] for axis in group) for group in groups])


def _factorize(array: Array, groups: list[list[int]], rank: int) -> Factors:
    if not isinstance(rank, int | np.integer) or rank < 1:
        raise DiagramError(f"A rank is a whole number from 1 up, not {rank!r}.")
    bond_type(rank)
    if len(groups) == 1:
        return Factors((array.copy(),), 0.0, 1.0)
    # In double precision and near 1, so that squares neither overflow nor vanish.
    scale = np.float64(abs(array).max() or 1)
    scaled = np.ascontiguousarray(_grouped(array, groups) / scale)
    factors = approximate(scaled, int(rank))
    error = multiply_out(factors)
    error -= scaled
    residual = float(np.linalg.norm(error) / (np.linalg.norm(scaled) or 1))
    arrays = [
        (factor * scale ** (1 / len(groups))).astype(array.dtype).reshape(rank, *(array.shape[axis] for axis in group))
        for factor, group in zip(factors, groups, strict=True)
    ]
    # A least-squares fit is at right angles to its error.
    return Factors(tuple(a[0] if rank == 1 else a for a in arrays), residual, max(0.0, 1 - residual**2) ** 0.5)
