"""Converting diagrams to and from DisCoPy."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from numbers import Complex, Number
from typing import Any

import numpy as np

from cupcap.backends.circuits.zx import HADAMARD
from cupcap.backends.contraction.evaluate import evaluate
from cupcap.backends.interop.peer_circuits import (
    has_thick_wires,
    is_circuit,
    is_gate,
    is_mixed,
    mixed_type,
    named_channel,
    named_gate,
    one_gate_each,
    read_gate,
    read_mixed,
    scalar,
)
from cupcap.backends.interop.peers import (
    from_layers,
    joint,
    peer_layers,
    read_type,
    rotated,
    stated,
    wire_name,
)
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box, Cap, Cup, Frame, Generator, PlainSpider, Scalar, Spider, Sum, Swap, Word
from cupcap.diagrams.generators.quantum import Gate, qubit
from cupcap.diagrams.kinds import class_of
from cupcap.diagrams.parameters import is_symbolic
from cupcap.diagrams.traversal import nested, once
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError, import_extra


def to_discopy(diagram: Diagram) -> Any:
    """Return the same diagram in `discopy.grammar.pregroup`, or as a circuit or a ZX diagram if it is one.

    What DisCoPy has no place for goes into a box's `data`, as in `{"role": role}`, and comes back from there. A scalar
    becomes a box without wires whose `data` is its value.

    >>> _ = __import__("pytest").importorskip("discopy")
    >>> to_discopy(Word("owls", Ty("n"))).boxes[0].name
    'owls'
    """
    require_diagrams("to_discopy", diagram)
    if not is_circuit(diagram):
        return _ToDiscopy().diagram(diagram)
    if has_thick_wires(diagram):
        return _ToChannel().diagram(one_gate_each(diagram))
    has_gates = any(box.undaggered != HADAMARD and box.dom @ box.cod for box in diagram.boxes)
    has_spiders = any(isinstance(node, Spider) for node in nested(diagram))
    return (_ToZx if has_spiders and not has_gates else _ToCircuit)().diagram(diagram)


def from_discopy(diagram: Any) -> Diagram:
    """Return a DisCoPy diagram as one of ours. A box's `data` becomes our `data`, or a parameter if it is a number.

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
        self.factory, self.node = self.peer.Diagram, once(self.convert)

    def type(self, ty: Ty) -> Any:
        return self.peer.Ty(*[self.wire(wire_name(wire), wire.z) for wire in ty])

    def diagram(self, diagram: Diagram) -> Any:
        dom, cod, layer = self.type(diagram.dom), self.type(diagram.cod), self.factory.layer_factory
        inside = list(peer_layers(diagram, dom, self.node))
        if len(inside) == 1 and not (inside[0][0] or inside[0][2]):
            return inside[0][1]
        return self.factory(tuple([layer(*parts) for parts in inside]), dom, cod)

    def convert(self, node: Generator) -> Any:
        peer, dom, cod = self.peer, self.type(node.dom), self.type(node.cod)
        match node:
            case Box(is_dagger=True):
                return self.node(node.dagger()).dagger()
            case Scalar():
                return peer.Box(str(node.value), dom, cod, data=node.value)
            case PlainSpider():
                return peer.Spider(node.n_in, node.n_out, (dom or cod)[:1])
            case Sum():
                return peer.Diagram.sum_factory(tuple(map(self.diagram, node.terms)), dom, cod)
            case Cup() | Cap() | Swap():
                legs = dom or cod
                return {"cup": peer.Cup, "cap": peer.Cap, "swap": peer.Swap}[node.kind](legs[:1], legs[1:])
        # The name shows parameters and conjugation, so that a functor that goes by name cannot miss them.
        name = node.label + "*" if isinstance(node, Box) and node.is_conjugate else node.label
        data = {key: self.attribute(value) for key, value in stated(node).items()}
        if node.kind != "box":
            data["kind"] = node.kind
        elif data["name"] == name:
            del data["name"]
        return (peer.Word if isinstance(node, Word) else peer.Box)(name, dom=dom, cod=cod, data=data or None)

    def attribute(self, value: Any) -> Any:
        """Make a value one that DisCoPy can compare."""
        if isinstance(value, tuple):
            return tuple(map(self.attribute, value))
        if isinstance(value, Diagram):
            return self.diagram(value)
        if isinstance(value, Ty):
            return self.type(value)
        return value.tolist() if isinstance(value, np.ndarray) else value


class _ToCircuit(_ToDiscopy):
    def __init__(self) -> None:
        super().__init__()
        self.peer, self.factory = _module("quantum.gates"), _module("quantum.circuit").Circuit

    def type(self, ty: Ty) -> Any:
        return self.peer.qubit ** len(ty)

    def convert(self, node: Generator) -> Any:
        peer, dom, cod = self.peer, self.type(node.dom), self.type(node.cod)
        match node:
            case Sum():
                return self.factory.sum_factory(tuple(map(self.diagram, node.terms)), dom, cod)
            case Swap():
                return peer.SWAP
            case Scalar():
                return peer.scalar(node.value)
        gate = self.gate(node)
        if gate is None:
            return peer.QuantumGate(node.label, dom, cod, evaluate(node, dims=2).ravel())
        return gate

    def gate(self, node: Generator) -> Any:
        # DisCoPy 1.2 evaluates a controlled gate's dagger as if it were none.
        if isinstance(node, Gate) and node.controls and node.is_dagger:
            return None
        return named_gate(node, self.peer, lambda phase: phase)


class _ToDoubledGate(_ToCircuit):
    def gate(self, node: Generator) -> Any:
        # In a mixed circuit it does so with every gate's dagger.
        return None if isinstance(node, Gate) and node.is_dagger else super().gate(node)


class _ToChannel(_ToCircuit):
    def type(self, ty: Ty) -> Any:
        return (self.peer.qubit**0).tensor(*[self.peer.qubit if wire.is_doubled else self.peer.bit for wire in ty])

    def convert(self, node: Generator) -> Any:
        dom, cod = self.type(node.dom), self.type(node.cod)
        match node:
            case Sum():
                return super().convert(node)
            case Swap():
                return _module("quantum.circuit").Swap(dom[:1], dom[1:])
            case Scalar():
                return self.peer.scalar(node.value, is_mixed=True)
        if has_thick_wires(node):
            return named_channel(node, self.peer, _ToDoubledGate().convert)
        return self.peer.ClassicalGate(node.label, dom, cod, evaluate(node, dims=2).ravel())


class _ToZx(_ToCircuit):
    def __init__(self) -> None:
        super().__init__()
        self.peer = _module("quantum.zx")
        self.factory = self.peer.Diagram

    def type(self, ty: Ty) -> Any:
        return self.peer.PRO(len(ty))

    def gate(self, node: Generator) -> Any:
        if isinstance(node, Box):
            return self.peer.H if node.n_in else self.peer.scalar(evaluate(node).item())
        colour, phase = (node.family[1], node.phase) if isinstance(node, Spider) else ("Z", 0)
        return getattr(self.peer, colour)(node.n_in, node.n_out, phase * Fraction(1, 2) if phase else 0)


class _FromDiscopy:
    def __init__(self) -> None:
        self.peer, self.word = import_extra("discopy", "discopy"), _module("grammar.thue").Word
        self.box, self.zx = once(self.convert), _module("quantum.zx")
        self.is_zx = False

    def type(self, ty: Any) -> Ty:
        if any(isinstance(wire, self.peer.closed.Exp) for wire in ty.inside):
            raise DiagramError(f"{ty} is no pregroup type. Call the diagram's to_pregroup() first.")
        return qubit ** len(ty) if self.is_zx else read_type(ty.inside)

    def diagram(self, diagram: Any) -> Diagram:
        if is_mixed(diagram):
            return self.channel(diagram)
        self.is_zx = self.is_zx or isinstance(diagram, self.zx.Diagram)
        return from_layers(self.type(diagram.dom), self.pieces(diagram, self.box))

    def channel(self, circuit: Any) -> Diagram:
        dom, cod = mixed_type(self.type(circuit.dom)), mixed_type(self.type(circuit.cod))
        if isinstance(circuit, self.peer.cat.Sum):
            return Sum(map(self.channel, circuit.terms), dom, cod)
        if isinstance(circuit, self.peer.cat.Box):
            return read_mixed(circuit, dom, cod, self.box)
        return from_layers(dom, self.pieces(circuit, self.channel))

    def pieces(self, diagram: Any, convert: Callable[[Any], Diagram]) -> Iterator[tuple[int, Diagram]]:
        for layer in diagram.inside:
            # A layer is types and boxes in turn, with several boxes after foliation.
            offset, parts = 0, layer.boxes_or_types
            for left, box in zip(parts[::2], parts[1::2], strict=False):
                yield offset + len(left), convert(box)
                offset += len(left) + len(box.cod)

    def convert(self, box: Any) -> Diagram:
        peer, dom, cod = self.peer, self.type(box.dom), self.type(box.cod)
        if isinstance(box, peer.rigid.Cup | peer.rigid.Cap):
            return joint(dom, cod)
        if isinstance(box, peer.symmetric.Swap):
            return Swap(dom[:1], dom[1:])
        if isinstance(box, self.zx.Spider):
            return Spider(qubit, len(dom), len(cod), type(box).__name__, 2 * (box.phase or 0))
        if isinstance(box, self.zx.Scalar):
            return scalar(box.data)
        if self.is_zx and box == self.zx.H:
            return HADAMARD
        if is_gate(box) and (gate := read_gate(box, self.box)) is not None:
            return gate
        if isinstance(box, peer.frobenius.Spider) and not box.phase:
            return Spider(self.type(box.typ), len(dom), len(cod))
        if isinstance(box, peer.markov.Copy | peer.markov.Merge):
            return Spider.between(dom, cod)
        if isinstance(box, peer.cat.Sum):
            return Sum(map(self.diagram, box.terms), dom, cod)
        if isinstance(box, peer.traced.Trace):
            return self.diagram(box.arg).trace(left=box.left)
        if isinstance(box, peer.cat.Bubble) and not hasattr(box, "func"):
            return Frame(box.name or box.drawing_name or box.method, dom, cod, *map(self.diagram, box.args))
        if isinstance(box, peer.cat.Bubble | peer.frobenius.Spider | peer.braided.Braid):
            raise DiagramError(
                f"cupcap cannot convert {box}: DisCoPy's braids, phases and bubbles with a function have no like here. "
                "Make it a Box."
            )
        if z := getattr(box, "z", 0):
            return rotated(self.box(_unwound(box)), dom, cod, z)
        if box.is_dagger:
            return self.box(box.dagger()).dagger()
        is_number = isinstance(box.data, Complex) or is_symbolic(box.data)
        if not (dom or cod) and is_number and box.name == str(box.data):
            return Scalar(box.data)
        attributes = {"name": box.name, **self.attributes(box)}
        cls = class_of(attributes.pop("kind", "box"))
        if "name" not in cls.defaults:
            del attributes["name"]
        if unknown := [key for key in attributes if key not in cls.defaults]:
            raise DiagramError(
                f'cupcap has no place for {unknown[0]!r} in the data of "{box.name}". Take it out first.'
            )
        if cls is Box and isinstance(box, self.word) and not dom:
            attributes["lemma"] = None
        node: Diagram = cls.from_attributes(dom, cod, **attributes)
        return node

    def attributes(self, box: Any) -> dict[str, Any]:
        """Read a box's `data`."""
        data, legs = box.data, len(box.dom) + len(box.cod)
        if is_gate(box) and box.array is not None:
            return {"data": box.array if box.array.imag.any() else box.array.real}
        if data is None:
            return {}
        if isinstance(data, dict):
            return {key: self.attribute(value) for key, value in data.items()}
        if isinstance(box, self.peer.tensor.Box):
            return {"data": box.array}
        if legs and (isinstance(data, Number) or is_symbolic(data)):
            return {"params": [data]}
        array = Box(box.name, Ty(), Ty(), data=data).data
        if array.ndim != legs:
            raise DiagramError(f'The data of "{box.name}" needs an axis for each of {legs} legs, not {array.ndim}.')
        return {"data": array}

    def attribute(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(self.attribute, value))
        if isinstance(value, self.peer.monoidal.Diagram):
            return self.diagram(value)
        return self.type(value) if isinstance(value, self.peer.monoidal.Ty) else value


def _unwound(box: Any) -> Any:
    for _ in range(abs(z := box.z)):
        box = box.l if z > 0 else box.r
    return box
