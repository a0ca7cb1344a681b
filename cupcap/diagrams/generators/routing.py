"""The generators that only route wires: cups, caps and swaps.

Each is a node on single wires. Given compound types, its constructor returns the diagram of several such nodes.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from cupcap.diagrams.diagram import MAX_NODES, Diagram
from cupcap.diagrams.generators.protocol import Generator
from cupcap.diagrams.net import Net
from cupcap.diagrams.printing import Speller
from cupcap.diagrams.types import UNIT, Ty, require_types
from cupcap.errors import DiagramError, LimitError


class Routing(Generator):
    """A node that its class makes in `__new__`. Equal ones are usually the same object."""

    if not TYPE_CHECKING:
        # __new__ does all the work, and object's initialiser costs next to nothing.
        __init__ = object.__init__

    @classmethod
    def from_attributes(cls, dom: Ty, cod: Ty, **attributes: Any) -> Diagram:
        if len(legs := dom or cod) != 2:
            raise DiagramError(f"A {cls.kind} cannot have the type {dom} → {cod}.")
        return cls(*legs.wires)

    def retyped(self, functor: Callable[[Any], Any]) -> Diagram:
        return type(self)(*map(functor, self._dom or self._cod))

    def reflected(self, dagger: Callable[[Diagram], Diagram]) -> Diagram:
        return self.dagger()

    def conjugated(self, conjugate: Callable[[Diagram], Diagram]) -> Diagram:
        return self

    def spell(self, speller: Speller) -> str:
        return speller.call(type(self).__name__, *map(speller.show, self._dom or self._cod))


class Cup(Routing):
    """The map ε, which joins two adjoint wires, in either order. Compound types nest.

    >>> n, s = Ty("n"), Ty("s")
    >>> Cup(n @ s, s.r @ n.r) == n @ Cup(s, s.r) @ n.r >> Cup(n, n.r)
    True
    """

    kind = outline = "cup"
    wires_as = "joined"

    def __new__(cls, a: Ty, b: Ty) -> Cup:
        require_types("Cup", a, b)
        return _bend("Cup", a, b)  # type: ignore[return-value]

    def dagger(self) -> Diagram:
        return Cap(*self._dom)


class Cap(Routing):
    """The map η, which starts two adjoint wires, in either order. Compound types nest.

    >>> n = Ty("n")
    >>> Cap(n.r, n) == Cup(n.r, n).dagger()
    True
    """

    kind = outline = "cap"
    wires_as = "joined"

    def __new__(cls, a: Ty, b: Ty) -> Cap:
        require_types("Cap", a, b)
        return _bend("Cap", a, b)  # type: ignore[return-value]

    def dagger(self) -> Diagram:
        return Cup(*self._cod)


class Swap(Routing):
    """A crossing, from `a @ b` to `b @ a`.

    >>> print(Swap(Ty("n"), Ty("s")).cod)
    s @ n
    """

    kind = outline = "swap"
    wires_as = "crossed"

    def __new__(cls, a: Ty, b: Ty) -> Swap:
        require_types("Swap", a, b)
        return _node(Swap, a @ b, b @ a) if len(a) == len(b) == 1 else _swaps(a, b)  # type: ignore[return-value]

    def dagger(self) -> Diagram:
        return Swap(*self._cod)


def are_adjoint(a: Ty, b: Ty) -> bool:
    """Whether a cup or a cap can join two types."""
    return a.r == b or a.l == b


@lru_cache(maxsize=1 << 12)
def _node(cls: type[Routing], dom: Ty, cod: Ty) -> Generator:
    node = object.__new__(cls)
    node._shape(dom, cod, (cls.kind, (dom, cod)))
    return node


@lru_cache(maxsize=1 << 12)
def _bend(name: str, a: Ty, b: Ty) -> Diagram:
    if not are_adjoint(a, b):
        raise DiagramError(f"{name}({a}, {b}) needs adjoint types: beside {a} goes {a.r} or {a.l}.")
    width = len(a)
    pairs = [left @ right for left, right in zip(a, b[::-1], strict=True)]
    if name == "Cup":
        sources = [wire for left in range(width) for wire in (left, 2 * width - 1 - left)]
        return Diagram.from_net(Net(a @ b, UNIT, [_node(Cup, pair, UNIT) for pair in pairs], sources, []))
    outputs = [*range(0, 2 * width, 2), *range(2 * width - 1, 0, -2)]
    return Diagram.from_net(Net(UNIT, a @ b, [_node(Cap, UNIT, pair) for pair in pairs], [], outputs))


def _swaps(a: Ty, b: Ty) -> Diagram:
    if len(a) * len(b) > MAX_NODES:
        raise LimitError(f"Swapping {len(a):,} wires with {len(b):,} is past the limit of {MAX_NODES:,} crossings.")
    nodes: list[Generator] = []
    sources: list[int] = []
    row = list(range(fresh := len(a) + len(b)))
    for i in reversed(range(len(a))):
        for at, right in enumerate(b, i):
            nodes.append(Swap(a[i], right))
            sources += row[at : at + 2]
            row[at : at + 2] = range(fresh, fresh := fresh + 2)
    return Diagram.from_net(Net(a @ b, b @ a, nodes, sources, row))
