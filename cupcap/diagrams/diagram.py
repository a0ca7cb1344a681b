"""Diagrams and their composition."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from numbers import Number
from operator import is_
from typing import TYPE_CHECKING, Any, ClassVar

from cupcap.diagrams import bending
from cupcap.diagrams.assembly import MISSHAPEN_PART, Part, assemble
from cupcap.diagrams.drawable import Drawable
from cupcap.diagrams.graph_keys import graph_key
from cupcap.diagrams.kinds import KINDS
from cupcap.diagrams.net import Net, Origin
from cupcap.diagrams.parameters import Parameter, Values, checked_values, is_symbolic, symbols_of
from cupcap.diagrams.printing import Speller, Text, mismatch
from cupcap.diagrams.traversal import nested, substitute
from cupcap.diagrams.types import UNIT, Ty, concat, peer_of, require_types
from cupcap.diagrams.wiring import Wiring, read_wiring
from cupcap.errors import DiagramError, LimitError
from cupcap.io.collector import uncollected

if TYPE_CHECKING:
    import networkx as nx

    from cupcap.diagrams.generators import Box, Generator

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
        """The boxes, words and frames in order, with those inside sums and frames. A shared sum counts once."""
        box: type[Box] = KINDS["box"]
        return [node for node in nested(self) if isinstance(node, box)]

    @property
    def free_symbols(self) -> set[Any]:
        """The SymPy symbols in scalars, parameters, phases and data, which `subs` can give values."""
        return symbols_of(value for node in nested(self) for value in node.parameters())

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
        parts = list(parts)
        try:
            require_diagrams("Diagram.wired", *[part[0] for part in parts])
        except (TypeError, IndexError):
            raise DiagramError(MISSHAPEN_PART) from None
        return Diagram.from_net(assemble(dom, inputs, parts, outputs))

    def with_nodes(self, images: Sequence[Diagram]) -> Diagram:
        """Put a diagram of the same type in the place of each node of the net, inside the same word."""
        net = self.net
        if all(map(is_, images, net.nodes)):
            return self
        is_wired_alike = True
        for node, image in zip(net.nodes, images, strict=True):
            if image is not node:
                if image._dom != node._dom or image._cod != node._cod:
                    raise DiagramError(
                        f"{node} has type {node.dom} → {node.cod}, and cannot give way to {image.dom} → {image.cod}."
                    )
                is_wired_alike = is_wired_alike and node.wires_as == "kept" == getattr(image, "wires_as", None)
        nodes: list[Any] = [image for image in images if hasattr(image, "wires_as")]
        if len(nodes) < len(images):
            parts = [(images[at], ins, outs, net.origin(at)) for at, (_, ins, outs) in enumerate(net.legs())]
            return Diagram.wired(net.dom, range(len(net.dom)), parts, net.outputs)
        diagram = Diagram.from_net(Net(net.dom, net.cod, nodes, net.sources, net.outputs, net.origins))
        if is_wired_alike and self._wiring is not None:
            shape, _, scalar, places, classes = self._wiring
            boxes: Any = tuple([nodes[place] for place in places])
            diagram._wiring = Wiring(shape, boxes, scalar, places, classes)
        return diagram

    @staticmethod
    def from_graph(graph: nx.MultiDiGraph[Any]) -> Diagram:
        """Build a diagram from a graph in the form of `.graph`."""
        from cupcap.diagrams.storage.networkx_graph import from_graph

        return from_graph(graph, Diagram.wired)

    @staticmethod
    def from_json(text: str | bytes) -> Diagram:
        """Read what `to_json` wrote."""
        from cupcap.diagrams.storage.json_format import from_json

        return from_json(text, Diagram.wired)

    def to_json(self) -> str:
        """Write the diagram as versioned JSON."""
        from cupcap.diagrams.storage.json_format import to_json

        return to_json(self)

    def dagger(self) -> Diagram:
        """Reflect the diagram upside down, which conjugates and transposes its value."""
        return bending.dagger(self)

    def conjugate(self) -> Diagram:
        """Conjugate every entry of the diagram's value. Its type stays as it is.

        >>> from cupcap import Box, Ty
        >>> f = Box("f", Ty("n"), Ty("n"))
        >>> print((f >> f.dagger()).conjugate())
        f* >> f*†
        """
        return bending.conjugate(self)

    def subs(self, values: Values) -> Diagram:
        """Give values to SymPy symbols, or to their names, in all scalars, parameters, phases and data at once."""
        checked = checked_values(values)
        return substitute(self, lambda node: node.with_values(checked) if symbols_of(node.parameters()) else None)

    def transpose(self, left: bool = False) -> Diagram:
        """Rotate `a -> b` into `b.r -> a.r` with cups and caps, or into `b.l -> a.l` if `left`."""
        return bending.transpose(self, left)

    def trace(self, n: int = 1, left: bool = False) -> Diagram:
        """Feed the last `n` outputs back to the last `n` inputs, or the first `n` if `left`."""
        return bending.trace(self, n, left)

    def __rshift__(self, other: Diagram | Ty) -> Diagram:
        if not isinstance(other, Diagram):
            return self >> Id(other) if isinstance(other, Ty) else NotImplemented
        if self._cod is not other._dom and self._cod != other._dom:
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
        merge: Callable[[Diagram, Diagram], Diagram] = KINDS["sum"].merge
        return merge(self, other) if isinstance(other, Diagram) else NotImplemented

    def __radd__(self, other: int) -> Diagram:
        """Let the built-in `sum` start from 0."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    def __mul__(self, factor: Parameter) -> Diagram:
        scalar: Callable[[Parameter], Diagram] = KINDS["scalar"]
        return scalar(factor) @ self if isinstance(factor, Number) or is_symbolic(factor) else NotImplemented

    __rmul__ = __mul__

    def __truediv__(self, divisor: Parameter) -> Diagram:
        if not (isinstance(divisor, Number) or is_symbolic(divisor)):
            return NotImplemented
        if not divisor:
            raise DiagramError("A diagram cannot be divided by zero.")
        return self.__mul__(1 / divisor)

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

    def written(self, speller: Speller, is_operand: bool = False) -> Text:
        """Hand the speller the form in which this diagram is kept."""
        return speller.net(self.net)

    def __repr__(self) -> str:
        return Speller(repr).whole(self)

    def __str__(self) -> str:
        return Speller(str).whole(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Diagram.from_json, (self.to_json(),)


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

    def written(self, speller: Speller, is_operand: bool = False) -> Text:
        return speller.wires(self._dom, is_operand)


class Composite(Diagram):
    """Two diagrams and the way they are put together, recorded until the net is needed."""

    _first: Diagram
    _second: Diagram
    operator: ClassVar[str]

    def written(self, speller: Speller, is_operand: bool = False) -> Text:
        return speller.composite(self, self._size, self.operator, self._first, self._second)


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
