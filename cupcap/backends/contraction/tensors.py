"""Finding each box's tensor, and checking it against the sizes of the wires."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from cupcap.backends.contraction.arrays import Array, library_of
from cupcap.backends.contraction.skeletons import Leaf
from cupcap.diagrams.generators import Box, Scalar
from cupcap.diagrams.types import Ty, require_types
from cupcap.errors import TensorError
from cupcap.rewrite.separation.factors import type_text

Tensors = Mapping[Any, Any]
"""An array for each box, or for each name. Its axes are the box's inputs and then its outputs."""
Dims = int | Mapping[Any, int] | None
"""One size for every wire, or a size for each basic type or its name."""

_MOST_NAMED = 12


def label(leaf: Leaf) -> str:
    """Name a box in an error."""
    if isinstance(leaf, Scalar):
        return "a scalar"
    return f'"{leaf.name}"' + (f" ({leaf.role})" if leaf.role else "")


def look_up(leaves: Sequence[Leaf], tensors: Tensors) -> list[Array]:
    """Return each leaf's array or number. A dagger reads its box's own array, conjugated."""
    if not hasattr(tensors, "get"):
        raise TensorError(f"The tensors must map boxes or their names to arrays, but are a {type(tensors).__name__}.")
    arrays: list[Array] = []
    missing = []
    for leaf in leaves:
        if isinstance(leaf, Scalar):
            arrays.append(leaf.value)
            continue
        box = leaf.undaggered
        if (array := tensors.get(box)) is None and (array := tensors.get(box.name)) is None:
            missing.append(f"{label(box)} of type {type_text(box)}")
            continue
        if type(array) is not np.ndarray or array.dtype.kind not in "fciub":
            array = _as_array(box, array)
        arrays.append(array if box is leaf else _conjugate(array))
    if missing := list(dict.fromkeys(missing)):
        more = f", and {len(missing) - _MOST_NAMED:,} more" if len(missing) > _MOST_NAMED else ""
        raise TensorError(f"There is no tensor for {', '.join(missing[:_MOST_NAMED])}{more}.")
    return arrays


def _conjugate(array: Array) -> Array:
    return np.asarray(array.conj()) if type(array) is np.ndarray else array.conj()


def _as_array(box: Box, value: object) -> Array:
    if library_of(value) not in ("NumPy", None):
        return value
    if isinstance(value, np.ndarray) and np.any(getattr(value, "mask", False)):
        raise TensorError(f"The tensor of {label(box)} has masked entries. Fill them first.")
    try:
        array = np.asarray(value)
    except ValueError:
        raise TensorError(f"The tensor of {label(box)} has rows of different lengths.") from None
    if array.dtype.kind not in "fciub" and not all(type(entry) is int for entry in array.flat):
        raise TensorError(f"The tensor of {label(box)} must hold numbers, but it holds {array.dtype}.")
    return array


def require_finite(leaves: Sequence[Leaf], arrays: Sequence[Array], result: Array) -> None:
    """If a NumPy result has a NaN or an infinity that came from a tensor, name that tensor."""
    if type(result) is np.ndarray and result.dtype.kind in "fc" and not np.isfinite(result).all():
        for leaf, array in zip(leaves, arrays, strict=True):
            if isinstance(leaf, Box) and array.dtype.kind in "fc" and not np.isfinite(array).all():
                raise TensorError(f"The tensor of {label(leaf)} holds NaN or infinity.")


class Sizes:
    """The size of each basic type, as `dims` gives it or as tensors show it."""

    def __init__(self, dims: Dims) -> None:
        self.known: dict[str, int] = {}
        self.shown_by: dict[str, Box] = {}
        self.default: int | None = None
        if isinstance(dims, Mapping):
            require_types("dims", *(key for key in dims if not isinstance(key, str)))
            self.known = {key.name if isinstance(key, Ty) else key: _size(size) for key, size in dims.items()}
        elif dims is not None:
            self.default = _size(dims)

    def fit(self, leaves: Sequence[Leaf], arrays: Sequence[Array]) -> None:
        """Learn sizes from tensors, and refuse one that disagrees."""
        before = self.known.copy()
        if not all(map(self._fits, leaves, arrays)):
            # Go again from the smallest tensors, which are the least likely to be mistaken.
            self.known, self.shown_by = before, {}
            boxes = [(leaf, array) for leaf, array in zip(leaves, arrays, strict=True) if isinstance(leaf, Box)]
            for box, array in sorted(boxes, key=lambda pair: pair[0].n_in + pair[0].n_out):
                before = self.known.copy()
                if not self._fits(box, array):
                    self.known = before
                    raise TensorError(self._misfit(box.undaggered, tuple(array.shape)))

    def _fits(self, leaf: Leaf, array: Array) -> bool:
        if isinstance(leaf, Scalar):
            return True
        wires, known = _axes(leaf), self.known
        if len(wires) != len(array.shape):
            return False
        for wire, size in zip(wires, array.shape, strict=True):
            if (name := wire.name) not in known:
                known[name] = self.default or size
                if self.default is None:
                    self.shown_by[name] = leaf
            if known[name] != size or not size:
                return False
        return True

    def _misfit(self, box: Box, shape: tuple[int, ...]) -> str:
        names = [wire.name for wire in _axes(box)]
        needed = ", ".join(str(self.known.get(name, self.default or name)) for name in names) + "," * (len(names) == 1)
        if 0 in shape:
            return f"The tensor of {label(box)} is empty, with shape {shape}. A wire has a size of at least 1."
        text = f"{label(box)} has type {type_text(box)}, so its tensor needs shape ({needed}), but it has {shape}."
        if len(shape) == 2 and len(names) == 3 and not box.dom:
            return (
                text
                + ' To use a matrix for a transitive verb, expand the diagram first: expand(diagram, "copy-subject").'
            )
        sources = [
            f" The size of {name} comes from {label(self.shown_by[name])}."
            for name in dict.fromkeys(names)
            if name in self.known and name in self.shown_by
        ]
        return text + "".join(sources)

    def of(self, types: Iterable[Ty]) -> tuple[int, ...]:
        """Return the size of each wire."""
        sizes = []
        for ty in types:
            if (size := self.known.get(ty.name, self.default)) is None:
                raise TensorError(
                    f"Nothing fixes the size of {ty.name}. Give it in dims, as in dims={{{ty.name!r}: 4}}."
                )
            sizes.append(size)
        return tuple(sizes)

    def shape(self, leaf: Leaf) -> tuple[int, ...]:
        """Return the shape that a leaf's array needs."""
        return () if isinstance(leaf, Scalar) else self.of(_axes(leaf))


def _axes(box: Box) -> tuple[Ty, ...]:
    box = box.undaggered
    return box.dom.wires + box.cod.wires if box.n_in else box.cod.wires


def _size(size: object) -> int:
    if not isinstance(size, Integral) or int(size) < 1:
        raise TensorError(
            f'dims is a size of at least 1, or a mapping such as {{"n": 300, "s": 2}}, but it has {size!r}.'
        )
    return int(size)
