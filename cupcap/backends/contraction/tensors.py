"""Checking tensors: that they hold numbers, and that they fit the sizes of the wires."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache
from numbers import Integral
from typing import Any

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers, is_sparse, library_of
from cupcap.backends.definitions import strands
from cupcap.diagrams.generators import Box, Generator, Scalar
from cupcap.diagrams.generators.quantum import qubit
from cupcap.diagrams.parameters import is_exact
from cupcap.diagrams.types import Ty, require_types
from cupcap.errors import LimitError, TensorError
from cupcap.rewrite.separation.factors import type_text

Tensors = Mapping[Any, Any]
"""An array, or a function that gives one, for each box or name. Its axes are the box's inputs and then its outputs."""
Dims = int | Mapping[Any, int] | None
"""One size for every wire, or a size for each basic type or its name."""


class RangeError(LimitError):
    """A value that its number type cannot hold."""


def label(leaf: Generator) -> str:
    """Name a node in an error."""
    if isinstance(leaf, Scalar):
        return "a scalar"
    return f'"{leaf.label}"' + (f" ({leaf.qualifier})" if isinstance(leaf, Box) and leaf.qualifier else "")


def upright(leaf: Generator) -> Generator:
    """Return the node whose tensor a leaf reads."""
    return leaf.undaggered if isinstance(leaf, Box) else leaf


def as_array(box: Generator, value: Any, takes_objects: bool = False) -> Array:
    """Return a node's tensor as an array of numbers, fractions or SymPy expressions, or refuse it."""
    if type(value) is np.ndarray and value.dtype.kind in "fciub":
        return value
    if (is_sparse(value) or getattr(value, "is_Matrix", False)) and len(_axes(box)) == 1 and 1 in value.shape:
        # SciPy and SymPy write a vector as a row or a column.
        value = _canonical(value).tocoo().reshape(-1) if is_sparse(value) else list(value)
    if is_sparse(value):
        return _canonical(value)
    if library_of(value) not in ("NumPy", None):
        return value
    if isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
        raise TensorError(f"The tensor of {label(box)} has masked entries. Fill them first.")
    try:
        array = np.asarray(value, object if takes_objects else None)
    except ValueError:
        raise TensorError(f"The tensor of {label(box)} has rows of different lengths.") from None
    if array.dtype.kind in "fciub" or takes_objects or all(type(entry) is int for entry in array.flat):
        return array
    entries = [entry.item() if isinstance(entry, np.generic) else entry for entry in array.flat]
    if array.dtype.kind != "O" or not all(isinstance(x, int | float | complex) or is_exact(x) for x in entries):
        raise TensorError(f"The tensor of {label(box)} must hold numbers, but it holds {array.dtype}.")
    return np.array(entries, object if any(map(is_exact, entries)) else None).reshape(array.shape)


def _canonical(array: Array) -> Array:
    """Return a sparse array that lists its entries in `data`, and holds no place twice."""
    from scipy import sparse

    if array.ndim != 2 or array.format == "coo":
        array = sparse.coo_array(array) if not isinstance(array, sparse.coo_array) else array
    elif not isinstance(array, sparse.csr_array | sparse.csc_array):
        array = sparse.csr_array(array)
    if array.has_canonical_format:
        return array
    if array.ndim == 1 or array.shape[0] > 16 * array.nnz:
        array = array.copy()
        array.sum_duplicates()
        return array
    # Compressing sorts in linear time, where there are not far more rows than entries.
    matrix = (array if array.ndim == 2 else array.reshape(array.shape[0], -1)).tocsr(copy=True)
    matrix.sum_duplicates()
    return matrix if array.ndim == 2 else matrix.tocoo().reshape(array.shape)


def require_finite(leaves: Sequence[Generator], arrays: Sequence[Array], result: Array) -> None:
    """Refuse a NumPy or SciPy result that has a NaN or an infinity, and name the tensor that it came from, if any."""
    if type(result) is not np.ndarray and not is_sparse(result):
        return
    if not _is_finite(result):
        for leaf, array in zip(leaves, arrays, strict=True):
            if not isinstance(leaf, Scalar) and not _is_finite(array):
                raise TensorError(f"The tensor of {label(leaf)} holds NaN or infinity.")
        raise RangeError(f"The value overflows {result.dtype}. Scale the tensors down, or give them a wider type.")


def unwarned(numbers: Numbers) -> AbstractContextManager[object]:
    """Silence NumPy's warnings of overflow and NaN, for work whose result goes to `require_finite`."""
    return np.errstate(over="ignore", invalid="ignore") if numbers.xp is np else nullcontext()


def _is_finite(array: Array) -> bool:
    entries = array if isinstance(array, np.ndarray) else array.data
    return array.dtype.kind not in "fc" or int(np.count_nonzero(np.isfinite(entries))) == entries.size


class Sizes:
    """The size of each basic type, as `dims` gives it or as tensors show it.

    A bond knows its own, so the names in `known` are those of the other types, which have one each.
    """

    def __init__(self, dims: Dims) -> None:
        self.known: dict[str, int] = {}
        self.shown_by: dict[str, Generator] = {}
        self.default: int | None = None
        if isinstance(dims, Mapping):
            require_types("dims", *(key for key in dims if not isinstance(key, str)))
            for key, size in dims.items():
                if isinstance(key, str) or not key.rank:
                    self.known[key if isinstance(key, str) else key.name] = _size(size)
                elif size != key.rank:
                    raise TensorError(f"The bond {key} has size {key.rank}, but dims gives it {size!r}.")
        elif dims is not None:
            self.default = _size(dims)

    def fit(self, leaves: Sequence[Generator], arrays: Sequence[Array]) -> None:
        """Learn sizes from the tensors of `upright` nodes, and refuse one that disagrees."""
        before = self.known.copy()
        if not all(map(self._fits, leaves, arrays)):
            # Go again from the smallest tensors, which are the least likely to be mistaken.
            self.known, self.shown_by = before, {}
            boxes = [(leaf, array) for leaf, array in zip(leaves, arrays, strict=True) if not isinstance(leaf, Scalar)]
            for box, array in sorted(boxes, key=lambda pair: pair[0].n_in + pair[0].n_out):
                before = self.known.copy()
                if not self._fits(box, array):
                    self.known = before
                    raise TensorError(self._misfit(box, tuple(array.shape)))

    def _fits(self, leaf: Generator, array: Array) -> bool:
        if isinstance(leaf, Scalar):
            return True
        axes, known, shape = _axes(leaf), self.known, array.shape
        if len(axes) != len(shape):
            return False
        for name, size in zip(axes, shape, strict=True):
            if isinstance(name, int):
                if name != size:
                    return False
                continue
            if name not in known:
                known[name] = self.default or size
                if self.default is None:
                    self.shown_by[name] = leaf
            if known[name] != size or not size:
                return False
        return True

    def _misfit(self, box: Generator, shape: tuple[int, ...]) -> str:
        axes = _axes(box)
        sizes = [axis if isinstance(axis, int) else self.known.get(axis, self.default or axis) for axis in axes]
        needed = ", ".join(map(str, sizes)) + ("," if len(sizes) == 1 else "")
        if 0 in shape:
            return f"The tensor of {label(box)} is empty, with shape {shape}. A wire has a size of at least 1."
        text = f"{label(box)} has type {type_text(box)}, so its tensor needs shape ({needed}), but it has {shape}."
        if len(shape) == 2 and len(axes) == 3 and not box.dom:
            return (
                text
                + ' To use a matrix for a transitive verb, expand the diagram first: expand(diagram, "copy-subject").'
            )
        sources = [
            f" The size of {name} comes from {label(self.shown_by[name])}."
            for name in dict.fromkeys(axes)
            if isinstance(name, str) and name in self.known and name in self.shown_by
        ]
        return text + "".join(sources)

    def of(self, types: Iterable[Ty]) -> tuple[int, ...]:
        """Return the size of each wire."""
        return tuple([self._size_of(ty.rank or ty.name) for ty in types])

    def shape(self, leaf: Generator) -> tuple[int, ...]:
        """Return the shape that a leaf's array needs."""
        return tuple(map(self._size_of, _axes(upright(leaf))))

    def _size_of(self, axis: str | int) -> int:
        size = axis if isinstance(axis, int) else self.known.get(axis, self.default)
        if size is None and axis == qubit.name:
            return 2
        if size is None:
            raise TensorError(f"Nothing fixes the size of {axis}. Give it in dims, as in dims={{{axis!r}: 4}}.")
        return size


def _axes(box: Generator) -> tuple[str | int, ...]:
    """For each axis, the size of a bond or the name of any other basic type."""
    return _axes_of(box.dom) + _axes_of(box.cod)


@lru_cache(maxsize=1 << 12)
def _axes_of(ty: Ty) -> tuple[str | int, ...]:
    return tuple([wire.rank or wire.name for wire in strands(ty)])


def _size(size: object) -> int:
    if not isinstance(size, Integral) or int(size) < 1:
        raise TensorError(
            f'dims is a size of at least 1, or a mapping such as {{"n": 300, "s": 2}}, but it has {size!r}.'
        )
    return int(size)
