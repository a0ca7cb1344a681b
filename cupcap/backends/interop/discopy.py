"""Converting diagrams to and from DisCoPy."""

from collections.abc import Iterator
from numbers import Complex
from typing import Any

from cupcap.backends.interop.peers import from_layers, joint, peer_layers, read_type, rotated
from cupcap.diagrams.diagram import Diagram, Generator, require_diagrams
from cupcap.diagrams.generators import Box, Scalar, Spider, Sum, Swap, Word
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError, import_extra


def to_discopy(diagram: Diagram) -> Any:
    """Return the same diagram in `discopy.grammar.pregroup`.

    A box's role becomes `data={"role": role}`. A scalar becomes a box without wires whose `data` is its value.

    >>> _ = __import__("pytest").importorskip("discopy")
    >>> to_discopy(Word("owls", Ty("n"))).boxes[0].name
    'owls'
    """
    require_diagrams("to_discopy", diagram)
    return _ToDiscopy().diagram(diagram)


def from_discopy(diagram: Any) -> Diagram:
    """Return a DisCoPy diagram as one of ours. Boxes keep their names and types, and leave their arrays behind.

    >>> pregroup = __import__("pytest").importorskip("discopy.grammar.pregroup")
    >>> from_discopy(pregroup.Word("owls", pregroup.Ty("n"))) == Word("owls", Ty("n"))
    True
    """
    if not isinstance(diagram, _module("monoidal").Diagram):
        raise DiagramError(f"from_discopy needs a DisCoPy diagram, but it was given a {type(diagram).__name__}.")
    return _FromDiscopy().diagram(diagram)


def _module(name: str) -> Any:
    return import_extra(f"discopy.{name}", "discopy")


class _ToDiscopy:
    def __init__(self) -> None:
        self.peer, self.wire = _module("grammar.pregroup"), _module("rigid").Ob
        self.sums: dict[int, Any] = {}

    def type(self, ty: Ty) -> Any:
        return self.peer.Ty(*[self.wire(wire.name, wire.z) for wire in ty])

    def diagram(self, diagram: Diagram) -> Any:
        dom, cod, layer = self.type(diagram.dom), self.type(diagram.cod), self.peer.Diagram.layer_factory
        inside = list(peer_layers(diagram, dom, self.node))
        if len(inside) == 1 and not (inside[0][0] or inside[0][2]):
            return inside[0][1]
        return self.peer.Diagram(tuple([layer(*parts) for parts in inside]), dom, cod)

    def node(self, node: Generator) -> Any:
        peer, dom, cod = self.peer, self.type(node.dom), self.type(node.cod)
        match node:
            case Box(is_dagger=True):
                return self.node(node.dagger()).dagger()
            case Box():
                data = None if node.role is None else {"role": node.role}
                return (peer.Word if isinstance(node, Word) else peer.Box)(node.name, dom=dom, cod=cod, data=data)
            case Scalar():
                return peer.Box(str(node.value), dom, cod, data=node.value)
            case Spider():
                return peer.Spider(node.n_in, node.n_out, (dom or cod)[:1])
            case Sum():
                if id(node) not in self.sums:
                    self.sums[id(node)] = peer.Diagram.sum_factory(tuple(map(self.diagram, node.terms)), dom, cod)
                return self.sums[id(node)]
        legs = dom or cod
        return {"cup": peer.Cup, "cap": peer.Cap, "swap": peer.Swap}[node.kind](legs[:1], legs[1:])


class _FromDiscopy:
    def __init__(self) -> None:
        self.peer, self.word = import_extra("discopy", "discopy"), _module("grammar.thue").Word
        self.sums: dict[int, Diagram] = {}

    def type(self, ty: Any) -> Ty:
        if any(isinstance(wire, self.peer.closed.Exp) for wire in ty.inside):
            raise DiagramError(f"{ty} is no pregroup type. Call the diagram's to_pregroup() first.")
        return read_type(ty.inside)

    def diagram(self, diagram: Any) -> Diagram:
        return from_layers(self.type(diagram.dom), self.pieces(diagram))

    def pieces(self, diagram: Any) -> Iterator[tuple[int, Diagram]]:
        for layer in diagram.inside:
            # A layer is types and boxes in turn, with several boxes after foliation.
            offset, parts = 0, layer.boxes_or_types
            for left, box in zip(parts[::2], parts[1::2], strict=False):
                yield offset + len(left), self.box(box)
                offset += len(left) + len(box.cod)

    def box(self, box: Any) -> Diagram:
        peer, dom, cod = self.peer, self.type(box.dom), self.type(box.cod)
        if isinstance(box, peer.rigid.Cup | peer.rigid.Cap):
            return joint(dom, cod)
        if isinstance(box, peer.symmetric.Swap):
            return Swap(dom[:1], dom[1:])
        if isinstance(box, peer.frobenius.Spider) and not box.phase:
            return Spider(self.type(box.typ), len(dom), len(cod))
        if isinstance(box, peer.markov.Copy | peer.markov.Merge):
            return Spider.between(dom, cod)
        if isinstance(box, peer.cat.Sum):
            if id(box) not in self.sums:
                self.sums[id(box)] = Sum(map(self.diagram, box.terms), dom, cod)
            return self.sums[id(box)]
        if isinstance(box, peer.traced.Trace):
            return self.diagram(box.arg).trace(left=box.left)
        if isinstance(box, peer.cat.Bubble | peer.frobenius.Spider | peer.braided.Braid):
            raise DiagramError(f"cupcap has no bubbles, braids or phases, so it cannot convert {box}. Make it a Box.")
        if z := getattr(box, "z", 0):
            return rotated(self.box(_unwound(box)), dom, cod, z)
        if box.is_dagger:
            return self.box(box.dagger()).dagger()
        if not (dom or cod) and isinstance(box.data, Complex) and box.name == str(box.data):
            return Scalar(box.data)  # type: ignore[arg-type]
        role = box.data.get("role") if isinstance(box.data, dict) else None
        return Word(box.name, cod, role) if isinstance(box, self.word) and not dom else Box(box.name, dom, cod, role)


def _unwound(box: Any) -> Any:
    for _ in range(abs(z := box.z)):
        box = box.l if z > 0 else box.r
    return box
