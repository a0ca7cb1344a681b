"""Finding each node's tensor: one that is given, its data, its own, or what a function makes of its insides."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from cupcap.backends.contraction.arrays import Array, adapted, is_traced, library_of
from cupcap.backends.contraction.semirings.elements import as_elements
from cupcap.backends.contraction.semirings.semiring import NUMBERS, Semiring, semiring_inside
from cupcap.backends.contraction.skeletons import FilledSkeleton, form_of
from cupcap.backends.contraction.tensors import Sizes, Tensors, as_array, label, upright
from cupcap.backends.definitions import has_own_tensor
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Scalar, Word
from cupcap.diagrams.parameters import Parameter, is_exact, numeric, parameter, symbols_of
from cupcap.errors import DiagramError, TensorError
from cupcap.rewrite.separation.factors import type_text

Contract = Callable[[list[Diagram], "Lookup"], Iterable[Array]]
"""A way to find the values of some insides of frames."""

_MOST_NAMED = 12
_FOREIGN = ("PyTorch", "JAX")


def form_in(semiring: Semiring, diagram: Diagram) -> FilledSkeleton:
    """Split a diagram for a semiring. Only among numbers can its scalars be multiplied beforehand."""
    return form_of(diagram, semiring is not NUMBERS)


def plain_arrays(leaves: Sequence[Generator], tensors: Tensors | None) -> list[Array] | None:
    """Return the leaves' arrays if all are plain boxes that are given one. That is quicker than a `Lookup`."""
    if type(tensors) is not dict:
        return None
    arrays = []
    for leaf in leaves:
        if not (type(leaf) is Word or type(leaf) is Box) or leaf.params or leaf.undaggered is not leaf:
            return None
        array = tensors.get(leaf)
        if array is None:
            array = tensors.get(leaf.name)
        if array is None or callable(array):
            return None
        arrays.append(as_array(leaf, array))
    return arrays


class Lookup:
    """The tensors of some leaves, and of those inside their frames. Equal nodes are looked up or worked out once.

    Making one refuses what is missing. `fit` then learns the sizes of the wires, which `arrays` needs.
    """

    def __init__(
        self,
        leaves: Sequence[Generator],
        tensors: Tensors | None,
        sizes: Sizes,
        contract: Contract,
        semiring: Semiring = NUMBERS,
    ) -> None:
        if not (tensors is None or hasattr(tensors, "get")):
            kind = type(tensors).__name__
            raise TensorError(f"The tensors must map boxes or their names to arrays, but are a {kind}.")
        self.sizes, self._contract, self.semiring = sizes, contract, semiring
        self._tensors = {} if tensors is None else tensors
        self._arrays: dict[Hashable, Array] = {}
        self._given: list[Generator] = []
        self._data: set[Hashable] = set()
        self._functions: dict[Hashable, Callable[..., Any]] = {}
        self._by_name: dict[str, Generator] = {}
        self._frames: list[Generator] = []
        self._insides: dict[Diagram, Array] = {}
        self._elements: dict[Hashable, Array] = {}
        # For each frame whose insides are in another semiring, their own lookup.
        self._others: dict[Hashable, Lookup] = {}
        # One array of each library and number type among those that the caller chose.
        self._samples: dict[tuple[type, Any], Array] = {}
        self._search(list(leaves))

    def _search(self, pending: list[Generator]) -> None:
        seen, missing = set(), []
        for leaf in pending:
            node = leaf.undaggered if isinstance(leaf, Box) else leaf
            if type(node) is Scalar or (key := node.key) in seen:
                continue
            seen.add(key)
            if not self._find(node, key):
                missing.append(_described(node))
            elif node.depth and key not in self._arrays:
                self._frames.append(node)
                pending += self._enter(node)
        if missing:
            raise _lacking(missing)

    def _enter(self, frame: Generator) -> list[Generator]:
        """Return the new leaves inside a frame that are this lookup's to find."""
        semiring = semiring_inside(frame, self.semiring)
        if semiring is not self.semiring:
            leaves = [leaf for inside in frame.inside for leaf in form_in(semiring, inside).leaves]
            self._others[frame.key] = Lookup(leaves, self._tensors, self.sizes, self._contract, semiring)
            return []
        new = [inside for inside in dict.fromkeys(frame.inside) if inside not in self._insides]
        self._insides.update(dict.fromkeys(new))
        return [leaf for inside in new for leaf in form_in(semiring, inside).leaves]

    def _find(self, node: Generator, key: Hashable) -> bool:
        """Note where a node's tensor comes from, and say whether it has one."""
        box = node if isinstance(node, Box) else None
        name = node.label if box is None else box.name
        found = by_name = None
        self.semiring.require_meaning(node)
        if box is not None or not has_own_tensor(node):
            found = self._tensors.get(node)
            if found is None:
                found = by_name = self._tensors.get(name)
        if found is None:
            if box is None or box.data is None:
                _require_values(node)
                return has_own_tensor(node)
            self._data.add(key)
            found = box.data
        elif callable(found):
            if node.depth:
                self._functions[key] = found
                return True
            found = _call(node, found, ())
        elif by_name is not None and (self._by_name.setdefault(name, node) is not node or node.depth):
            _require_one_meaning(self._by_name[name], node, name)
        elif by_name is not None and _params(node):
            _require_values(node)
        self._keep(node, key, found)
        self._given.append(node)
        return True

    def _keep(self, node: Generator, key: Hashable, found: object) -> None:
        array = self._arrays[key] = as_array(node, found, self.semiring.dtype == object)
        if key not in self._data and array.dtype != object:
            self._samples[type(array), array.dtype] = array

    def fit(self) -> None:
        """Check the tensors against the sizes of the wires, and apply the frames' functions, from the inside out."""
        self._check_given()
        self._apply_all()

    def _check_given(self) -> None:
        self._check(self._given, [*self._arrays.values()])
        for other in self._others.values():
            other._check_given()

    def _apply_all(self) -> None:
        if self._frames:
            depth = attrgetter("depth")
            for _, frames in groupby(sorted(self._frames, key=depth), depth):
                self._apply(list(frames))

    def _check(self, nodes: list[Generator], arrays: list[Array]) -> None:
        self.sizes.fit(nodes, arrays)
        for node, array in zip(nodes, arrays, strict=True):
            if isinstance(node, Box) and (type(array) is np.ndarray or not is_traced(array)):
                node.check(array)

    def _apply(self, frames: list[Generator]) -> None:
        """Work out frames' tensors, with all their new insides contracted together."""
        frames = [frame for frame in frames if frame.key not in self._arrays]
        insides = dict.fromkeys(inside for frame in frames if frame.key not in self._others for inside in frame.inside)
        if new := [inside for inside in insides if self._insides[inside] is None]:
            self._insides.update(zip(new, self._contract(new, self), strict=True))
        for frame in frames:
            if other := self._others.get(frame.key):
                other._apply_all()
            values = self._contract([*frame.inside], other) if other else map(self._insides.get, frame.inside)
            arrays = [*map(self._beside_others, values)]
            if frame.key in self._functions:
                self._keep(frame, frame.key, _call(frame, self._functions[frame.key], arrays))
            else:
                self._arrays[frame.key] = self._own(frame, arrays)
        self._check(frames, [self._arrays[frame.key] for frame in frames])

    def _own(self, node: Generator, inside: Sequence[Array] = ()) -> Array:
        """A node's own tensor, which takes the precision of the given ones, as a scalar does."""
        found = node.tensor(self.sizes.shape(node), *inside)
        if found is None:
            raise _lacking([_described(node)])
        array = as_array(node, found, self.semiring.dtype == object)
        self.sizes.fit([node], [array])
        return adapted(array, [*self._samples.values()]) if type(array) is np.ndarray else array

    def _beside_others(self, array: Array) -> Array:
        """Bring an array that owes nothing to the given tensors into their library."""
        samples = [*self._samples.values()]
        is_foreign = library_of(array) in ("NumPy", None) and any(library_of(x) in _FOREIGN for x in samples)
        return adapted(np.asarray(array), samples) if is_foreign else array

    def arrays(self, leaves: Iterable[Generator]) -> list[Array]:
        """Return each leaf's array or number. A dagger or a conjugate reads its box's own array, conjugated."""
        return [*map(self._array if self.semiring is NUMBERS else self._element_array, leaves)]

    def _element_array(self, leaf: Generator) -> Array:
        if leaf.key not in self._elements:
            name = "A scalar" if isinstance(leaf, Scalar) else f"The tensor of {label(leaf)}"
            self._elements[leaf.key] = as_elements(self.semiring, self._array(upright(leaf)), name)
        return self._elements[leaf.key]

    def _array(self, leaf: Generator) -> Array:
        if isinstance(leaf, Scalar):
            return leaf.value
        node = upright(leaf)
        if node.key not in self._arrays:
            if node.depth:
                # A frame that a definition brings in does not count towards the depth of those around it.
                self._apply([node])
            else:
                self._arrays[node.key] = self._own(node)
        array = self._arrays[node.key]
        if node.key in self._data:
            array = self._beside_others(array)
        return _conjugate(array) if isinstance(leaf, Box) and leaf.conjugates else array


def _described(node: Generator) -> str:
    return f"{label(node)} of type {type_text(node)}"


def _lacking(described: list[str]) -> TensorError:
    names = list(dict.fromkeys(described))
    more = f", and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return TensorError(f"There is no tensor for {', '.join(names[:_MOST_NAMED])}{more}.")


def _params(node: Generator) -> tuple[Parameter, ...]:
    return node.params if isinstance(node, Box) else tuple(node.parameters())


def _require_one_meaning(first: Generator, node: Generator, name: str) -> None:
    """Refuse an array under a name if it would hide a node's insides, or a difference in parameters."""
    if node.depth:
        raise TensorError(f"{label(node)} holds diagrams, so its name needs a function of their arrays.")
    if _params(first) != _params(node):
        raise TensorError(
            f'{label(first)} and {label(node)} differ in their parameters, but "{name}" has one array. '
            "Give a function of the parameters under that name, or an array under each box."
        )


def _require_values(node: Generator) -> None:
    if names := sorted(map(str, symbols_of(_params(node)))):
        raise TensorError(
            f"{label(node)} has no value until {' and '.join(names)} {'has' if len(names) == 1 else 'have'} one. "
            f"Evaluate diagram.subs({{{names[0]!r}: ...}}) instead."
        )


def _call(node: Generator, function: Callable[..., Any], inside: Sequence[Array]) -> Any:
    """Call a node's function. It gets exact parameters if it can make an exact array of them, and otherwise floats."""
    params = _params(node)
    if any(map(is_exact, params)):
        with suppress(TypeError, AttributeError, DiagramError):
            found = function(*params, *inside)
            if symbols_of(params) or _is_exact_array(found):
                return found
        _require_values(node)
    try:
        return function(*map(numeric, params), *inside)
    except TypeError as error:
        given = f"{len(params)} parameter{'s' * (len(params) != 1)}"
        if node.depth:
            given += f" and {len(inside)} array{'s' * (len(inside) != 1)}"
        raise TensorError(f"The function of {label(node)} was called with {given}, and failed: {error}") from error


def _is_exact_array(found: object) -> bool:
    if library_of(found) not in ("NumPy", None):
        return False
    return all(not isinstance(parameter(x, "An entry"), float | complex) for x in np.asarray(found, object).flat)


def _conjugate(array: Array) -> Array:
    if library_of(array) in _FOREIGN:
        return array.conj()
    if array.dtype.kind not in "cO":
        return array
    return np.asarray(array.conj()) if type(array) is np.ndarray else array.conj()
