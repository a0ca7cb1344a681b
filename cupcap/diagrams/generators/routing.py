"""The generators that only route wires: cups, caps, swaps and spiders.

Each is a node on single wires. Given compound types, its constructor returns the diagram of several such nodes.
"""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

from cupcap.diagrams.diagram import MAX_NODES, Diagram, Generator
from cupcap.diagrams.net import Net
from cupcap.diagrams.types import UNIT, Ty, require_types
from cupcap.errors import DiagramError, LimitError


class Routing(Generator):
    """A node without a tensor of its own. Equal ones are usually the same object."""

    if not TYPE_CHECKING:
        # __new__ does all the work, and object's initialiser costs next to nothing.
        __init__ = object.__init__


class Cup(Routing):
    """The map ε, which joins two adjoint wires, in either order. Compound types nest.

    >>> n, s = Ty("n"), Ty("s")
    >>> Cup(n @ s, s.r @ n.r) == n @ Cup(s, s.r) @ n.r >> Cup(n, n.r)
    True
    """

    kind = "cup"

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

    kind = "cap"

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

    kind = "swap"

    def __new__(cls, a: Ty, b: Ty) -> Swap:
        require_types("Swap", a, b)
        return _node("swap", a @ b, b @ a) if len(a) == len(b) == 1 else _swaps(a, b)  # type: ignore[return-value]

    def dagger(self) -> Diagram:
        return Swap(*self._cod)


class Spider(Routing):
    """A Frobenius spider, which makes all its legs carry one index. It covers Δ (1, 2), ι (1, 0), μ (2, 1), ζ (0, 1).

    >>> print(Spider(Ty("n"), 2, 1).dom)
    n @ n
    """

    kind = "spider"
    _type: Ty

    def __new__(cls, type: Ty, n_in: int, n_out: int) -> Spider:
        try:
            return _spider(type, n_in, n_out)  # type: ignore[return-value]
        except TypeError:
            require_types("Spider", type)
            raise DiagramError(f"A spider has whole numbers of legs, not {n_in!r} and {n_out!r}.") from None

    @staticmethod
    def between(dom: Ty, cod: Ty) -> Generator:
        """Return the spider whose legs are any adjoints of one basic type.

        >>> n = Ty("n")
        >>> print(Spider.between(Ty(), n.r @ n @ n.l))
        Spider.between(Ty(), n.r @ n @ n.l)
        """
        require_types("Spider.between", dom, cod)
        return _between(dom, cod)

    @property
    def type(self) -> Ty:
        """The basic type of the legs."""
        return self._type

    def dagger(self) -> Diagram:
        return _node("spider", self._cod, self._dom, self._type)


def are_adjoint(a: Ty, b: Ty) -> bool:
    """Whether a cup or a cap can join two types."""
    return a.r == b or a.l == b


def spiders(type: Ty, ins: list[int], outs: list[int]) -> Diagram:
    """Return a spider on a compound type, with a leg `type.adjoint(z)` for each `z` in `ins` and `outs`."""
    width = len(type)

    def bundle(zs: list[int], strand: int) -> list[int]:
        # An odd adjoint reverses the wires.
        return [leg * width + (width - 1 - strand if z % 2 else strand) for leg, z in enumerate(zs)]

    dom, cod = (Ty.join(type.adjoint(z) for z in zs) for zs in (ins, outs))
    nodes: list[Generator] = []
    sources: list[int] = []
    outputs = [0] * len(cod)
    for strand, wire in enumerate(type):
        entering, leaving = bundle(ins, strand), bundle(outs, strand)
        legs = Ty.join(dom[at] for at in entering), Ty.join(cod[at] for at in leaving)
        nodes.append(_node("spider", *legs, wire.base))
        sources += entering
        for leg, at in enumerate(leaving):
            outputs[at] = len(dom) + strand * len(outs) + leg
    return Diagram.from_net(Net(dom, cod, nodes, sources, outputs))


@lru_cache(maxsize=1 << 12)
def _node(kind: str, dom: Ty, cod: Ty, base: Ty | None = None) -> Generator:
    node: Routing = object.__new__({"cup": Cup, "cap": Cap, "swap": Swap, "spider": Spider}[kind])
    node._shape(dom, cod, (kind, (dom, cod, base)))
    if isinstance(node, Spider) and base is not None:
        node._type = base
    return node


@lru_cache(maxsize=1 << 12, typed=True)
def _spider(type: Ty, n_in: int, n_out: int) -> Diagram:
    require_types("Spider", type)
    if n_in < 0 or n_out < 0:
        raise DiagramError(f"A spider cannot have {min(n_in, n_out)} legs.")
    dom, cod = type ** len(range(n_in)), type ** len(range(n_out))
    return _node("spider", dom, cod, type.base) if len(type) == 1 else spiders(type, [0] * n_in, [0] * n_out)


@lru_cache(maxsize=1 << 12)
def _between(dom: Ty, cod: Ty) -> Generator:
    bases = {wire.base for wire in {*dom, *cod}}
    if len(bases) != 1:
        raise DiagramError(f"A spider's legs are adjoints of one basic type, but it was given {dom} → {cod}.")
    return _node("spider", dom, cod, bases.pop())


@lru_cache(maxsize=1 << 12)
def _bend(name: str, a: Ty, b: Ty) -> Diagram:
    if not are_adjoint(a, b):
        raise DiagramError(f"{name}({a}, {b}) needs adjoint types: beside {a} goes {a.r} or {a.l}.")
    width = len(a)
    pairs = [left @ right for left, right in zip(a, b[::-1], strict=True)]
    if name == "Cup":
        sources = [wire for left in range(width) for wire in (left, 2 * width - 1 - left)]
        return Diagram.from_net(Net(a @ b, UNIT, [_node("cup", pair, UNIT) for pair in pairs], sources, []))
    outputs = [*range(0, 2 * width, 2), *range(2 * width - 1, 0, -2)]
    return Diagram.from_net(Net(UNIT, a @ b, [_node("cap", UNIT, pair) for pair in pairs], [], outputs))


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
