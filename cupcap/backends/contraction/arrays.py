"""The array library, number type and device on which a plan runs, and their arithmetic."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from cupcap.diagrams.parameters import is_exact, numeric, symbols_of
from cupcap.errors import LimitError, TensorError

Array = Any
"""A NumPy, SciPy, PyTorch or JAX array."""

_ONLY_NUMPY = frozenset([np.ndarray])
_ONE_FLOAT = [{np.dtype(np.float64)}, {np.dtype(np.float32)}]
_OBJECT = np.dtype(object)
_LIBRARIES = {
    "NumPy": ("numpy", "ndarray"),
    "PyTorch": ("torch", "Tensor"),
    "JAX": ("jax", "Array"),
    "SciPy": ("scipy.sparse", "sparray"),
}


@dataclass(slots=True)
class Numbers:
    """How to make and combine the arrays of one run. `xp` is a namespace of the array API standard.

    Steps add and multiply only through these methods, which a semiring replaces.
    """

    xp: Any
    dtype: Any
    device: Any = None

    add = staticmethod(operator.add)
    multiply = staticmethod(operator.mul)
    matmul = staticmethod(operator.matmul)

    def total(self, array: Array, axes: tuple[int, ...]) -> Array:
        """Add up an array along some axes."""
        return array.sum(axes)

    def einsum(self, array: Array, before: list[int], after: list[int]) -> Array:
        """Take diagonals, sum and transpose within one array."""
        return self.xp.einsum(array, before, after)

    def filled(self, width: int, value: int) -> Array:
        """Return a vector of zeros or of ones."""
        return self.xp.full((width,), value, dtype=self.dtype, device=self.device)

    def identity(self, width: int) -> Array:
        """Return an identity matrix."""
        return self.xp.eye(width, dtype=self.dtype, device=self.device)

    def workspace(self, flops: int) -> int:
        """The bytes that so many flops need beside their operands and results."""
        return 0

    @property
    def itemsize(self) -> int:
        """The bytes of one entry."""
        return getattr(self.dtype, "itemsize", 8)

    @property
    def are_plain(self) -> bool:
        """Whether these are NumPy's real floats, under the usual sum and product."""
        return type(self) is Numbers and self.xp is np and self.dtype.kind == "f"

    def cast(self, array: Array) -> Array:
        """Bring an array, a list or a number to this run's type."""
        if not hasattr(array, "dtype"):
            if is_exact(array) and self.dtype != object:
                _refuse_symbols([array := numeric(array)])
            return self.xp.asarray(array, dtype=self.dtype, device=self.device)
        if self.xp is not np and library_of(array) == "JAX":
            array = _contractible(array)
        if array.dtype == self.dtype:
            return array
        # SymPy does no arithmetic with True and False.
        return self.xp.astype(
            array.view(np.int8) if array.dtype == bool and self.dtype == object else array, self.dtype
        )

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


@dataclass(slots=True)
class _Magnitudes(Numbers):
    """Floats with their signs left out, which bound a result."""

    saw_negative: bool = False

    def cast(self, array: Array) -> Array:
        floats = Numbers.cast(self, array)
        if (hasattr(array, "dtype") and array.dtype == bool) or floats.min(initial=0) >= 0:
            return floats
        self.saw_negative = True
        return np.asarray(abs(floats))


def numbers_for(arrays: Sequence[Array], name: Callable[[int], str]) -> Numbers:
    """Find what the arrays and Python numbers have in common. `name` says what the one at an index is called.

    Fractions and SymPy's numbers stay exact unless there are floats too. Symbols always stay.
    """
    if not arrays:
        return Numbers(np, np.dtype(np.float64))
    if _ONLY_NUMPY.issuperset(map(type, arrays)) and (dtypes := {array.dtype for array in arrays}) in _ONE_FLOAT:
        return Numbers(np, dtypes.pop())
    tensors = [array for array in arrays if hasattr(array, "dtype")]
    loose = [array for array in arrays if not hasattr(array, "dtype")]
    # Python numbers take the precision of the arrays, so only their kinds count.
    if all(isinstance(array, (np.ndarray, np.generic)) or is_sparse(array) for array in tensors):
        dtypes = {array.dtype for array in tensors}
        if _OBJECT in dtypes:
            dtypes.remove(_OBJECT)
            loose += [entry for array in tensors if array.dtype == _OBJECT for entry in array.flat]
        scalars = {_kind(number) for number in loose}
        if not (any(dtype.kind in "fc" for dtype in dtypes) or any(isinstance(x, float | complex) for x in loose)):
            return Numbers(np, np.dtype(np.int64) if scalars <= {int} else _OBJECT)
        if symbols_of(loose):
            return Numbers(np, _OBJECT)
        return Numbers(np, np.result_type(*dtypes, *[kind(1) for kind in scalars]))

    _refuse_symbols(loose)
    scalars = {_kind(number) for number in loose}
    places = [(library_of(array), _device_of(array)) for array in tensors]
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

        # JAX moves new arrays to where they are used, which may be several devices.
        device = None
    else:
        import array_api_compat.torch as xp  # type: ignore[no-redef, unused-ignore]
    dtype = reduce(xp.promote_types, [array.dtype for array in tensors])
    if complex in scalars:
        dtype = xp.promote_types(dtype, xp.complex64)
    elif float in scalars and "float" not in str(dtype):
        dtype = xp.promote_types(dtype, xp.float32)
    elif "int" in str(dtype) or "bool" in str(dtype):
        # Narrow integers would soon wrap round, and booleans add as "or".
        dtype = xp.asarray(0).dtype
    return Numbers(xp, dtype, device)


def _refuse_symbols(numbers: Iterable[Any]) -> None:
    if names := sorted(map(str, symbols_of(numbers))):
        raise TensorError(f"These tensors cannot be multiplied by the symbol {names[0]}. Give it a value with subs.")


def _kind(number: Any) -> type:
    """The least of int, float and complex that can stand for a number."""
    if isinstance(number, int):
        return int
    return complex if isinstance(number, complex) or getattr(number, "is_real", True) is not True else float


def adapted(array: Array, samples: Sequence[Array]) -> Array:
    """Give a NumPy array the library, device and precision of some others, as if its entries were Python's numbers."""
    kind = {"c": 1j, "f": 1.0}.get(array.dtype.kind, 1)
    try:
        numbers = numbers_for([*samples, *(array.flat if array.dtype == _OBJECT else [kind])], str)
    except TensorError:
        # The contraction that mixes them will name two.
        return array
    if not samples or (numbers.xp is np and (array.dtype.kind not in "fc" or numbers.dtype == _OBJECT)):
        return array
    if array.dtype == _OBJECT:
        array = np.array([*map(numeric, array.flat)]).reshape(array.shape)
    return numbers.xp.asarray(array.copy(), dtype=numbers.dtype, device=numbers.device)


def is_sparse(array: object) -> bool:
    """Whether this is one of SciPy's sparse arrays or matrices."""
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(array)


def any_sparse(arrays: Sequence[Array]) -> bool:
    """Whether there is a sparse array among some."""
    return not _ONLY_NUMPY.issuperset(map(type, arrays)) and any(map(is_sparse, arrays))


def with_entries(array: Array, entries: Array) -> Array:
    """Return a sparse array with other entries at the same places."""
    changed = copy(array)
    changed.data = entries
    return changed


def _device_of(array: Array) -> object:
    """Say where an array has to stay. One that JAX is tracing, or was never told where to put, can go anywhere."""
    if library_of(array) != "JAX":
        return getattr(array, "device", None)
    return None if is_traced(array) or not array.committed else ", ".join(sorted(map(str, array.devices())))


def _contractible(array: Array) -> Array:
    """Gather a JAX array whose type says how it is sharded, since JAX will not sum over such an axis unasked."""
    jax = sys.modules["jax"]
    sharding = jax.typeof(array).sharding if hasattr(jax.sharding, "reshard") else None
    if sharding is None or not any(sharding.spec):
        return array
    whole = (sharding if is_traced(array) else array.sharding).update(spec=jax.sharding.PartitionSpec())
    return jax.sharding.reshard(array, whole)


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


def _refuse_wrapping(run: Callable[[Numbers], list[Array]], numbers: Numbers) -> None:
    """Try a run of PyTorch's or JAX's integers in floats, unless it is being compiled and so has no entries yet."""
    xp = numbers.xp
    if str(numbers.device) == "meta" or ("torch" in sys.modules and sys.modules["torch"].compiler.is_compiling()):
        return
    for result in run(Numbers(xp, xp.float32, numbers.device)):
        if not is_traced(result) and not float(xp.max(xp.abs(result))) < 0.999 * xp.iinfo(numbers.dtype).max:
            raise TensorError(f"The value is too large for {numbers.dtype}. Give floats, or NumPy's exact integers.")


def compute(run: Callable[[Numbers], list[Array]], numbers: Numbers, check: Callable[[], None]) -> list[Array]:
    """Do some work. NumPy's integers are kept exact: where they would wrap round, they become Python's.

    Those are slow, so `check` may first refuse.
    """
    try:
        if numbers.xp is np and numbers.dtype.kind == "O":
            check()
        if numbers.xp is not np and type(numbers) is Numbers and "int" in str(numbers.dtype):
            _refuse_wrapping(run, numbers)
        if numbers.xp is not np or numbers.dtype.kind != "i" or type(numbers) is not Numbers:
            return run(numbers)
        magnitudes = _Magnitudes(np, np.dtype(np.float64))
        try:
            with np.errstate(all="ignore"):
                results = run(magnitudes)
                bound = np.max([result.max() for result in results])
        except OverflowError:
            bound = np.inf
        if bound < 2**53:
            if magnitudes.saw_negative:
                results.clear()
                results = run(Numbers(np, magnitudes.dtype))
            return [result.astype(np.int64) for result in results]
        results = []
        if bound < 2**62:
            return run(numbers)
        check()
        exact = run(Numbers(np, np.dtype(object)))
        return [result.astype(np.int64) if abs(result).max() < 2**63 else result for result in exact]
    except MemoryError as error:
        raise LimitError(f"The contraction ran out of memory. {error}") from None
    except OverflowError:
        raise TensorError(f"A number here is too large for tensors of type {numbers.dtype}.") from None
