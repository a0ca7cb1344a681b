"""Diagrams and their composition."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from itertools import islice
from numbers import Number
from typing import TYPE_CHECKING, Any, ClassVar

from cupcap.diagrams.drawable import Drawable
from cupcap.diagrams.graph_keys import graph_key
from cupcap.diagrams.net import Net, Origin
from cupcap.diagrams.types import UNIT, Ty, concat, peer_of, require_types
from cupcap.diagrams.wiring import Wiring, read_wiring
from cupcap.errors import DiagramError, LimitError
from cupcap.io.collector import uncollected

if TYPE_CHECKING:
    import networkx as nx

    from cupcap.diagrams.assembly import Part
    from cupcap.diagrams.generators import Box

MAX_NODES = 10_000_000

_new = object.__new__


class Diagram(Drawable):
    """An immutable string diagram, built with `>>`, `@`, `+` and `*`. Two are `==` when they have the same graph.

    >>> from cupcap import Box, Ty
    >>> n = Ty("n")
    >>> f, g = Box("f", n, n), Box("g", n, n)
    >>> f @ n >> n @ g == f @ g
    True
    """

    _dom: Ty
    _cod: Ty
    _size = 1
    _net: Net | None = None
    _wiring: Wiring | None = None
    _graph: nx.MultiDiGraph[Any] | None = None
    _key: Hashable = None
    _hash: int | None = None
    backend_form: Any = None
    """Where the backends keep their reading of the diagram."""
    # So that NumPy leaves `np.float64(2) * diagram` to us.
    __array_ufunc__ = None

    def __init__(self) -> None:
        raise DiagramError("Build a diagram from Box, Word, Id, Cup, Cap, Swap and Spider, with >> and @.")

    @property
    def dom(self) -> Ty:
        """The type of the inputs, at the top."""
        return self._dom

    @property
    def cod(self) -> Ty:
        """The type of the outputs, at the bottom."""
        return self._cod

    @property
    def net(self) -> Net:
        """The nodes and wires, as plain lists."""
        if self._net is None:
            self._net = _flatten(self)
        return self._net

    @property
    def wiring(self) -> Wiring:
        """What is left after yanking and fusing: the boxes, and which of their legs are joined."""
        if self._wiring is None:
            self._wiring = read_wiring(self.net)
        return self._wiring

    @property
    def graph(self) -> nx.MultiDiGraph[Any]:
        """The frozen networkx graph, with a node for each generator and each open wire."""
        if self._graph is None:
            from cupcap.diagrams.storage.networkx_graph import to_graph

            self._graph = to_graph(self.net)
        return self._graph

    @property
    def boxes(self) -> list[Box]:
        """The named boxes and words in order, those inside sums included. A shared sum counts once."""
        return _named_boxes(self, set())

    @staticmethod
    def from_net(net: Net) -> Diagram:
        """Wrap a net that is known to be sound. `Diagram.wired` is the same with checks."""
        if (node := net.sole_node()) is not None:
            return node
        diagram = _new(Diagram)
        diagram._dom, diagram._cod, diagram._net, diagram._size = net.dom, net.cod, net, len(net.nodes) or 1
        return diagram

    @staticmethod
    def wired(dom: Ty, inputs: Iterable[Hashable], parts: Iterable[Part], outputs: Iterable[Hashable]) -> Diagram:
        """Join diagrams along named wires, which may cross or loop. A part is `(diagram, inputs, outputs)`.

        >>> from cupcap import Box, Ty
        >>> n = Ty("n")
        >>> f, g = Box("f", n, n), Box("g", n, n)
        >>> Diagram.wired(n, "a", [(f, "a", "b"), (g, "b", "c")], "c") == f >> g
        True
        """
        from cupcap.diagrams.assembly import assemble

        return assemble(dom, inputs, parts, outputs)

    @staticmethod
    def from_graph(graph: nx.MultiDiGraph[Any]) -> Diagram:
        """Build a diagram from a graph in the form of `.graph`."""
        from cupcap.diagrams.storage.networkx_graph import from_graph

        return from_graph(graph)

    @staticmethod
    def from_json(text: str | bytes) -> Diagram:
        """Read what `to_json` wrote."""
        from cupcap.diagrams.storage.json_format import from_json

        return from_json(text)

    def to_json(self) -> str:
        """Write the diagram as versioned JSON."""
        from cupcap.diagrams.storage.json_format import to_json

        return to_json(self)

    def dagger(self) -> Diagram:
        """Reflect the diagram upside down, which conjugates and transposes its value."""
        from cupcap.diagrams.bending import dagger

        return dagger(self, {})

    def transpose(self, left: bool = False) -> Diagram:
        """Rotate `a -> b` into `b.r -> a.r` with cups and caps, or into `b.l -> a.l` if `left`."""
        from cupcap.diagrams.bending import transpose

        return transpose(self, left)

    def trace(self, n: int = 1, left: bool = False) -> Diagram:
        """Feed the last `n` outputs back to the last `n` inputs, or the first `n` if `left`."""
        from cupcap.diagrams.bending import trace

        return trace(self, n, left)

    def __rshift__(self, other: Diagram | Ty) -> Diagram:
        if not isinstance(other, Diagram):
            return self >> Id(other) if isinstance(other, Ty) else NotImplemented
        if self._cod is not other._dom and self._cod != other._dom:
            from cupcap.diagrams.text.printing import mismatch

            raise DiagramError(mismatch(self, other))
        both = _new(_Then)
        both._dom, both._cod, both._size = self._dom, other._cod, self._size + other._size
        both._first, both._second = self, other
        return both

    def __rrshift__(self, other: Ty) -> Diagram:
        return Id(other) >> self if isinstance(other, Ty) else NotImplemented

    def __matmul__(self, other: Diagram | Ty) -> Diagram:
        if not isinstance(other, Diagram):
            return self @ Id(other) if isinstance(other, Ty) else NotImplemented
        both = _new(_Beside)
        both._dom, both._cod = concat(self._dom, other._dom), concat(self._cod, other._cod)
        both._size, both._first, both._second = self._size + other._size, self, other
        return both

    def __rmatmul__(self, other: Ty) -> Diagram:
        return Id(other) @ self if isinstance(other, Ty) else NotImplemented

    def __add__(self, other: Diagram) -> Diagram:
        from cupcap.diagrams.generators import Sum

        return Sum.merge(self, other) if isinstance(other, Diagram) else NotImplemented

    def __radd__(self, other: int) -> Diagram:
        """Let the built-in `sum` start from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __mul__(self, factor: complex) -> Diagram:
        from cupcap.diagrams.generators import Scalar

        return Scalar(factor) @ self if isinstance(factor, Number) else NotImplemented

    __rmul__ = __mul__

    def __truediv__(self, divisor: complex) -> Diagram:
        if not isinstance(divisor, Number):
            return NotImplemented
        if not divisor:
            raise DiagramError("A diagram cannot be divided by zero.")
        return 1 / divisor * self

    def __neg__(self) -> Diagram:
        return -1 * self

    def __sub__(self, other: Diagram) -> Diagram:
        return self + -other if isinstance(other, Diagram) else NotImplemented

    @property
    def key(self) -> Hashable:
        """A plain value that is equal for equal diagrams, and only for those."""
        if self._key is None:
            self._key = graph_key(self.net)
        return self._key

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(self.key)
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Diagram):
            return NotImplemented
        if self.key is not other.key:
            if hash(self) != hash(other) or self._key != other._key:
                return False
            # Sharing the key means that a subdiagram which sums repeat is compared once.
            other._key = self._key
        return True

    def __repr__(self) -> str:
        from cupcap.diagrams.text.printing import spell

        return spell(self, repr)

    def __str__(self) -> str:
        from cupcap.diagrams.text.printing import spell

        return spell(self, str)

    def __reduce__(self) -> tuple[Any, ...]:
        return Diagram.from_json, (self.to_json(),)


class Generator(Diagram):
    """A diagram of one node."""

    kind: ClassVar[str]
    n_in: int
    n_out: int

    def _shape(self, dom: Ty, cod: Ty, key: Hashable) -> None:
        self._dom, self._cod, self.n_in, self.n_out, self._key = dom, cod, dom._width, cod._width, key


class Id(Diagram):
    """Plain wires of the given type.

    >>> from cupcap import Ty
    >>> Id(Ty("n")) @ Id(Ty("s")) == Id(Ty("n") @ Ty("s"))
    True
    """

    def __init__(self, type: Ty = UNIT) -> None:
        if not isinstance(type, Ty):
            require_types("Id", type)
        self._dom = self._cod = type


class Composite(Diagram):
    """Two diagrams and the way they are put together, recorded until the net is needed."""

    _first: Diagram
    _second: Diagram
    operator: ClassVar[str]


class _Then(Composite):
    operator = ">>"


class _Beside(Composite):
    operator = "@"


def require_diagrams(owner: str, *diagrams: object) -> None:
    """Refuse anything that is not a diagram, in the name of whatever was given it."""
    for cls in set(map(type, diagrams)):
        if not issubclass(cls, Diagram):
            advice = " Parse the text first." if cls is str else " Its wires are Id(type)." if cls is Ty else ""
            if peer := peer_of(cls):
                advice = f" That is from {peer}: convert it with from_{peer}."
            raise DiagramError(f"{owner} needs a diagram, but it was given a {cls.__name__}.{advice}")


def _named_boxes(diagram: Diagram, seen: set[int]) -> list[Box]:
    """List a diagram's boxes, entering each sum whose `id` is not in `seen`."""
    boxes: list[Box] = []
    node: Any
    for node in diagram.net.nodes:
        if node.kind == "box":
            boxes.append(node)
        elif node.kind == "sum" and id(node) not in seen:
            seen.add(id(node))
            for term in node.terms:
                boxes += _named_boxes(term, seen)
    return boxes


@uncollected
def _flatten(diagram: Diagram) -> Net:
    """Sweep an expression once. Each piece draws its inputs from a stream of wires, and adds its outputs to a row."""
    if diagram._size > MAX_NODES:
        raise LimitError(f"A diagram of {diagram._size:,} parts is past the limit of {MAX_NODES:,}.")
    nodes: list[Generator] = []
    sources: list[int] = []
    outputs: list[int] = []
    origins: dict[int, Origin] = {}
    fresh, place = len(diagram._dom), 0
    pending: list[tuple[Any, Iterator[int], list[int]]] = [(diagram, iter(range(fresh)), outputs)]
    while pending:
        piece, stream, row = pending.pop()
        while True:
            if (cls := type(piece)) is _Then:
                middle: list[int] = []
                pending.append((piece._second, iter(middle), row))
                row = middle
            elif cls is _Beside:
                pending.append((piece._second, stream, row))
            else:
                break
            piece = piece._first
        if cls is Id:
            row += islice(stream, piece._dom._width)
        elif cls is not Diagram:
            nodes.append(piece)
            if piece.n_in:
                sources += islice(stream, piece.n_in)
            row += range(fresh, fresh := fresh + piece.n_out)
        else:
            net: Net = piece._net
            inner = len(net.sources) + len(net.outputs) - len(net.dom)
            wires = [*islice(stream, len(net.dom)), *range(fresh, fresh := fresh + inner)]
            if found := {index: origin for index, origin in enumerate(net.origins, len(nodes)) if origin}:
                origins.update((index, Origin(word, place + at)) for index, (word, at) in found.items())
                place += max(origin.place for origin in found.values()) + 1
            nodes += net.nodes
            sources += [wires[wire] for wire in net.sources]
            row += [wires[wire] for wire in net.outputs]
    owners = [origins.get(index) for index in range(len(nodes))] if origins else ()
    return Net(diagram._dom, diagram._cod, nodes, sources, outputs, owners)
