"""Reading tensors as arrays of a semiring's elements."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers, is_sparse, is_traced, numbers_for, with_entries
from cupcap.backends.contraction.semirings.semiring import LOG, NUMBERS, Semiring, boxed
from cupcap.backends.contraction.semirings.tiles import TILE, SemiringNumbers
from cupcap.diagrams.parameters import is_symbolic, symbols_of
from cupcap.errors import TensorError

# Other libraries take longer to start an operation, and often run on a device with a larger cache.
_FOREIGN_TILE = 1 << 22


def numbers_in(
    semiring: Semiring, arrays: Sequence[Array], name: Callable[[int], str], memory: int | None = None
) -> Numbers:
    """Find the library and the number type of a run. `name` says what the array at an index is called."""
    if semiring is NUMBERS:
        return numbers_for(arrays, name)
    if semiring.dtype == object:
        numbers = Numbers(np, semiring.dtype)
    else:
        # Fractions have no logarithms, but need no float to stand beside an infinity.
        numbers = numbers_for([*arrays, 1.0] if semiring is LOG else arrays, name)
        if numbers.dtype != object:
            numbers = numbers_for([*arrays, semiring.zero, semiring.one], name)
    if semiring.range and numbers.dtype == object and any(symbols_of(_objects(array)) for array in arrays):
        from cupcap.backends.contraction.semirings.symbolic import in_symbols

        semiring = in_symbols(semiring)
    xp, dtype = numbers.xp, numbers.dtype
    if xp is not np and not (hasattr(xp, semiring.add.__name__) and hasattr(xp, semiring.multiply.__name__)):
        raise TensorError(f"The {semiring.name} semiring works on NumPy arrays, and {name(0)} is not one.")
    if semiring.dtype is not None:
        dtype = semiring.dtype if xp is np else getattr(xp, semiring.dtype.name)
    tile = TILE if xp is np else _FOREIGN_TILE
    return SemiringNumbers(xp, dtype, numbers.device, semiring, min(tile, memory // 256 + 1) if memory else tile)


def _objects(array: Array) -> Iterable[Any]:
    return [array] if not hasattr(array, "dtype") else array.flat if array.dtype == object else ()


def as_elements(semiring: Semiring, array: Array, name: str) -> Array:
    """Refuse a tensor or a scalar that a semiring lacks. Booleans stand for its zero and its one."""
    if is_sparse(array):
        return with_entries(array, as_elements(semiring, array.data, name))
    if not hasattr(array, "dtype"):
        _require_range(semiring, np.asarray(array), name)
    elif "bool" not in str(array.dtype):
        _require_range(semiring, _distinct(array), name)
    elif (semiring.zero, semiring.one) != (0, 1):
        numbers = numbers_in(semiring, [array], lambda _: name)
        assert isinstance(numbers, SemiringNumbers)
        elements = numbers.xp.where(_distinct(array), numbers.element(1), numbers.element(0))
        return numbers.xp.broadcast_to(elements, array.shape)
    return boxed(array) if semiring.dtype == object and not hasattr(array, "dtype") else array


def _distinct(array: Array) -> Array:
    """Leave out what a broadcast array only repeats, which may be far more than memory holds."""
    if type(array) is not np.ndarray or 0 not in array.strides:
        return array
    return array[tuple(slice(None if stride else 1) for stride in array.strides)]


def _require_range(semiring: Semiring, array: Array, name: str) -> None:
    if is_traced(array) or 0 in array.shape or (semiring.range is None and array.dtype == object):
        return
    if array.dtype == object:
        ends = [entry for entry in array.flat if not symbols_of([entry])]
    else:
        ends = [array.min().item(), array.max().item()] if "complex" not in str(array.dtype) else [1j]
    for end in ends:
        if end != end:
            raise TensorError(f"{name} holds NaN.")
        if semiring.range and (isinstance(end, complex) or _is_unordered(end) or not semiring.range.holds(end)):
            shown = "complex numbers" if isinstance(end, complex) else end
            raise TensorError(f"{name} holds {shown}, but the {semiring.name} semiring has {semiring.range.text}.")


def _is_unordered(entry: object) -> bool:
    return is_symbolic(entry) and not entry.is_comparable  # type: ignore[attr-defined]
