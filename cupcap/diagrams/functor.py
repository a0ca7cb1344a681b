"""Functors: replacing wires by types and boxes by diagrams."""

from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Any, overload

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box, Generator, Word
from cupcap.diagrams.net import Origin
from cupcap.diagrams.traversal import once
from cupcap.diagrams.types import Ty, require_types
from cupcap.errors import DiagramError


class Functor:
    """A map of basic types to types and of boxes to diagrams, which keeps cups, caps, swaps, spiders, sums and frames.

    `ob` and `ar` are functions, or mappings whose keys may also be names. A type that `ob` leaves out stays. So does
    a box that `ar` leaves out or sends to `None`, with its new types. The nodes that replace a word record that word.
    Only a mapping can replace a frame or a coloured spider whole. A function is asked about the boxes in a frame.

    >>> n, s = Ty("n"), Ty("s")
    >>> print(Functor({s: n @ n})(Word("sleep", n.r @ s)).cod)
    n.r @ n @ n
    """

    def __init__(
        self,
        ob: Mapping[Any, Ty] | Callable[[Ty], Ty] | None = None,
        ar: Mapping[Any, Diagram] | Callable[[Box], Diagram | None] | None = None,
    ) -> None:
        self._ob, self._ar = _lookup(ob), _lookup(ar)
        self._asks_boxes_only = callable(ar)
        self._types: dict[Ty, Ty] = {}

    @overload
    def __call__(self, source: Ty) -> Ty: ...

    @overload
    def __call__(self, source: Diagram) -> Diagram: ...

    def __call__(self, source: Ty | Diagram) -> Ty | Diagram:
        if isinstance(source, Ty):
            return self._type(source)
        require_diagrams("A functor", source)

        @once
        def image(item: Any) -> Any:
            return self._type(item) if isinstance(item, Ty) else self._diagram(item, of_node)

        of_node: Callable[[Generator], Diagram] = once(lambda node: self._node(node, image))
        return self._diagram(source, of_node)

    def _type(self, ty: Ty) -> Ty:
        if ty not in self._types:
            if len(ty) != 1:
                self._types[ty] = Ty.join(map(self._type, ty))
            elif ty.is_doubled:
                self._types[ty] = self._type(ty.undoubled).doubled
            elif (image := self._ob(ty.base)) is None:
                self._types[ty] = ty
            else:
                require_types(f"The functor's image of {ty.base}", image)
                self._types[ty] = image.adjoint(ty.z)
        return self._types[ty]

    def _diagram(self, diagram: Diagram, of_node: Callable[[Generator], Diagram]) -> Diagram:
        net = diagram.net
        offsets = list(accumulate((len(self._type(ty)) for ty in net.types()), initial=0))

        def strands(wires: Any) -> list[int]:
            return [strand for wire in wires for strand in range(offsets[wire], offsets[wire + 1])]

        parts: list[Part] = []
        places: dict[Origin | int, int] = {}
        for index, (node, ins, outs) in enumerate(net.legs()):
            image, origin = of_node(node), net.origin(index)
            if origin:
                origin = Origin(origin.word, places.setdefault(origin, len(places)))
            elif isinstance(node, Word):
                place = places.setdefault(index, len(places))
                origin = None if isinstance(image, Box) else Origin(node.name, place)
            parts.append((image, strands(ins), strands(outs), origin))
        return Diagram.wired(self._type(net.dom), strands(range(len(net.dom))), parts, strands(net.outputs))

    def _node(self, node: Generator, functor: Callable[[Any], Any]) -> Diagram:
        if isinstance(node, Box) and node.undaggered is not node:
            plain = self._node(node.undaggered, functor)
            plain = plain.conjugate() if node.is_conjugate else plain
            return plain.dagger() if node.is_dagger else plain
        if self._asks_boxes_only:
            is_asked = isinstance(node, Box) and not node.depth
        else:
            is_asked = isinstance(node, Box) or (node.wires_as == "kept" and not node.depth)
        image: Diagram | None = self._ar(node) if is_asked else None
        if image is None:
            return node.retyped(functor)
        dom, cod = self._type(node.dom), self._type(node.cod)
        require_diagrams(f'The functor\'s image of "{node.label}"', image)
        if (image.dom, image.cod) != (dom, cod):
            raise DiagramError(
                f'"{node.label}" must go to a diagram of type {dom} → {cod}, but it goes to {image.dom} → {image.cod}.'
            )
        return image


def _lookup(table: Mapping[Any, Any] | Callable[[Any], Any] | None) -> Callable[[Any], Any]:
    if callable(table):
        return table
    images = {} if table is None else table
    if not isinstance(images, Mapping):
        raise DiagramError(f"A functor is given by mappings or functions, not by a {type(images).__name__}.")
    for key in images:
        is_derived = isinstance(key, Ty) and (len(key) != 1 or key.z or key.is_doubled)
        if is_derived or (isinstance(key, Box) and key.undaggered is not key):
            raise DiagramError(f"A functor's image of {key} follows from those of basic types and boxes. Map those.")
    return lambda key: images.get(key, images.get(getattr(key, "name", None)))
