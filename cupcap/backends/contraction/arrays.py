"""The array library, number type and device on which a plan runs."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from cupcap.errors import LimitError, TensorError

Array = Any
"""A NumPy, PyTorch or JAX array."""

_LIBRARIES = {"NumPy": ("numpy", "ndarray"), "PyTorch": ("torch", "Tensor"), "JAX": ("jax", "Array")}


class Numbers(NamedTuple):
    """How to make arrays for one run. `xp` is a namespace of the array API standard."""

    xp: Any
    dtype: Any
    device: Any = None
    magnitudes: bool = False
    """Whether to take every entry's absolute value, in order to bound a result."""

    @property
    def itemsize(self) -> int:
        """The bytes of one entry."""
        return getattr(self.dtype, "itemsize", 8)

    def cast(self, array: Array) -> Array:
        """Bring an array, a list or a number to this run's type."""
        if not hasattr(array, "dtype"):
            array = self.xp.asarray(array, dtype=self.dtype, device=self.device)
        elif array.dtype != self.dtype:
            array = self.xp.astype(array, self.dtype)
        return np.asarray(abs(array)) if self.magnitudes else array

    def gather(self, pieces: Iterable[tuple[Any, Array]], count: int) -> Array:
        """Merge pieces into one array of `count` rows. A piece is a slice or list of rows, and their values."""
        if self.xp is not np:
            every = np.arange(count)
            placed = [(every[part], array) for part, array in pieces]
            arrays = [self.xp.broadcast_to(array, (len(rows), *array.shape[1:])) for rows, array in placed]
            order = np.argsort(np.concatenate([rows for rows, _ in placed]))
            return self.xp.concat(arrays) if (order == every).all() else self.xp.concat(arrays)[order]
        whole = None
        for part, array in pieces:
            if whole is None and len(array) == count and isinstance(part, slice):
                return array
            if whole is None:
                whole = np.empty((count, *array.shape[1:]), self.dtype)
            whole[part] = array
        return whole


def numbers_for(arrays: Sequence[Array], name: Callable[[int], str]) -> Numbers:
    """Find what the arrays and Python numbers have in common. `name` says what the one at an index is called."""
    if not arrays:
        return Numbers(np, np.dtype(np.float64))
    tensors = [array for array in arrays if hasattr(array, "dtype")]
    # Python numbers take the precision of the arrays, so only their kinds count.
    scalars = [type(array)(1) for array in arrays if not hasattr(array, "dtype")]
    if all(isinstance(array, (np.ndarray, np.generic)) for array in tensors):
        # An array of objects holds Python's integers.
        dtypes = {array.dtype for array in tensors}
        if all(dtype.kind in "biuO" for dtype in dtypes) and all(isinstance(scalar, int) for scalar in scalars):
            return Numbers(np, np.dtype(np.int64))
        return Numbers(np, np.result_type(*[np.int64 if dtype.kind == "O" else dtype for dtype in dtypes], *scalars))

    # An array that JAX is tracing has no device yet.
    places = [(library_of(array), getattr(array, "device", None)) for array in tensors]
    first = next((at for at, place in enumerate(places) if place[1] is not None), 0)
    library, device = places[first]
    for other, place in enumerate(places):
        if place != (library, device) and place != (library, None):
            names = [name(at) for at, array in enumerate(arrays) if hasattr(array, "dtype")]
            raise TensorError(
                f"{names[first]} is {_describe(library, device)}, but {names[other]} is {_describe(*place)}. "
                "Give every tensor in one array library, on one device."
            )
    if library == "JAX":
        import jax.numpy as xp
    else:
        import array_api_compat.torch as xp  # type: ignore[no-redef, unused-ignore]
    dtype = reduce(xp.promote_types, [array.dtype for array in tensors])
    if any(isinstance(scalar, complex) for scalar in scalars):
        dtype = xp.promote_types(dtype, xp.complex64)
    elif any(isinstance(scalar, float) for scalar in scalars) and "float" not in str(dtype):
        dtype = xp.promote_types(dtype, xp.float32)
    elif "int" in str(dtype) or "bool" in str(dtype):
        # Narrow integers would soon wrap round, and booleans add as "or".
        dtype = xp.asarray(0).dtype
    return Numbers(xp, dtype, device)


def adapted(array: Array, samples: Sequence[Array]) -> Array:
    """Give a NumPy array the library, device and precision of some others, as if its entries were Python's numbers."""
    if len({(library_of(sample), getattr(sample, "device", None)) for sample in samples if not is_traced(sample)}) > 1:
        # The contraction that mixes them will name two.
        return array
    xp, dtype, device, _ = numbers_for([*samples, {"c": 1j, "f": 1.0}.get(array.dtype.kind, 1)], str)
    if not samples or (xp is np and array.dtype.kind not in "fc"):
        return array
    return xp.asarray(array.copy(), dtype=dtype, device=device)


def is_traced(array: object) -> bool:
    """Whether JAX is compiling with an array, whose entries are then unknown."""
    return "jax" in sys.modules and isinstance(array, sys.modules["jax"].core.Tracer)


def library_of(array: object) -> str | None:
    """Name the library of an array, without importing any."""
    for name, (module, cls) in _LIBRARIES.items():
        if module in sys.modules and isinstance(array, getattr(sys.modules[module], cls)):
            return name
    return None


def _describe(library: str | None, device: object) -> str:
    return f"a {library} array" + ("" if device is None else f" on {device}")


def compute(run: Callable[[Numbers], list[Array]], numbers: Numbers, check: Callable[[], None]) -> list[Array]:
    """Do some work. NumPy's integers are kept exact: where they would wrap round, they become Python's.

    Those are slow, so `check` may first refuse.
    """
    try:
        if numbers.xp is not np or numbers.dtype.kind != "i":
            return run(numbers)
        floats = Numbers(np, np.dtype(np.float64))
        try:
            with np.errstate(all="ignore"):
                bound = np.max([result.max() for result in run(floats._replace(magnitudes=True))])
        except OverflowError:
            bound = np.inf
        if bound < 2**53:
            return [result.astype(np.int64) for result in run(floats)]
        if bound < 2**62:
            return run(numbers)
        check()
        exact = run(Numbers(np, np.dtype(object)))
        return [result.astype(np.int64) if np.max(abs(result)) < 2**63 else result for result in exact]
    except MemoryError as error:
        raise LimitError(f"The contraction ran out of memory. {error}") from None
    except OverflowError:
        raise TensorError(f"A number here is too large for tensors of type {numbers.dtype}.") from None
