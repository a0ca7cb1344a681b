"""Converting diagrams to and from lambeq."""

import json
import re
from typing import Any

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
)
from cupcap.backends.interop.peers import (
    from_layers,
    joint,
    peer_layers,
    read_type,
    read_wire,
    rotated,
    stated,
    wire_name,
)
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box, Cap, Cup, Frame, Generator, PlainSpider, Scalar, Spider, Sum, Swap, Word
from cupcap.diagrams.parameters import Parameter, is_symbolic
from cupcap.diagrams.traversal import once
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError, import_extra

# A box there has only a name, so that is where its role goes, and which factor it is.
_WITH_ROLE = re.compile(r"(.*)⟨([^⟨⟩]*)⟩", re.DOTALL)
_FACTOR = re.compile(r"(.*)⟨factor (\[[^⟨⟩]*\])⟩", re.DOTALL)
_MISSING = {
    "sum": "sums. Convert each of the sum's .terms by itself",
    "scalar": "scalars. Leave the factor out",
    "spider": "spiders with a colour or a phase. Put a Box in the place of each",
}
_UNKEPT = {"digest": "origin in data", "params": "parameters", "data": "data", "conjugate": "conjugation"}


def to_lambeq(diagram: Diagram) -> Any:
    """Return the same diagram in `lambeq.backend.grammar`, ready for its rewriters and ansätze, or a circuit.

    A box's role joins its name, as in `open⟨verb⟩`, so that each role gets parameters of its own.

    >>> _ = __import__("pytest").importorskip("lambeq")
    >>> to_lambeq(Word("owls", Ty("n"))).boxes[0].name
    'owls'
    """
    require_diagrams("to_lambeq", diagram)
    if not is_circuit(diagram):
        return _ToLambeq().diagram(diagram)
    return (_ToLambeqChannel if has_thick_wires(diagram) else _ToLambeqCircuit)().diagram(one_gate_each(diagram))


def from_lambeq(diagram: Any) -> Diagram:
    """Return a lambeq diagram or box as one of ours.

    >>> grammar = __import__("pytest").importorskip("lambeq.backend.grammar")
    >>> from_lambeq(grammar.Word("owls", grammar.Ty("n"))) == Word("owls", Ty("n"))
    True
    """
    reader = _FromLambeq()
    if not isinstance(diagram, reader.peer.Diagram | reader.peer.Box):
        raise DiagramError(f"from_lambeq needs a lambeq diagram, but it was given a {type(diagram).__name__}.")
    return reader.diagram(diagram)


def _grammar() -> Any:
    return import_extra("lambeq.backend.grammar", "lambeq")


class _ToLambeq:
    def __init__(self) -> None:
        self.peer, self.node, self.type = _grammar(), once(self.convert), once(self.convert_type)

    def convert_type(self, ty: Ty) -> Any:
        wires = [self.peer.Ty(wire_name(wire), z=wire.z) for wire in ty]
        return self.peer.Ty().tensor(*wires) if wires else self.peer.Ty()

    def diagram(self, diagram: Diagram) -> Any:
        dom, cod = self.type(diagram.dom), self.type(diagram.cod)
        return self.peer.Diagram(dom, cod, [self.peer.Layer(*parts) for parts in peer_layers(diagram, dom, self.node)])

    def convert(self, node: Generator) -> Any:
        peer, dom, cod = self.peer, self.type(node.dom), self.type(node.cod)
        match node:
            case Box(is_dagger=True):
                return self.node(node.dagger()).dagger()
            case Box(kind="box"):
                return peer.Word(_name(node), cod) if isinstance(node, Word) else peer.Box(_name(node), dom, cod)
            case Frame(kind="frame"):
                return peer.Frame(_name(node), dom, cod, components=[*map(self.diagram, node.inside)])
            case PlainSpider():
                return peer.Spider((dom @ cod)[0], node.n_in, node.n_out)
            case Cup():
                return peer.Cup(*dom, is_reversed=dom[0].z > dom[1].z)
            case Cap():
                return peer.Cap(*cod, is_reversed=cod[0].z < cod[1].z)
            case Swap():
                return peer.Swap(*dom)
        missing = _MISSING.get(node.kind, f'nodes of kind "{node.kind}". Put a Box in the place of each')
        raise DiagramError(f"lambeq has no {missing}, or use to_discopy.")


class _ToLambeqCircuit(_ToLambeq):
    def __init__(self) -> None:
        super().__init__()
        self.peer = import_extra("lambeq.backend.quantum", "lambeq")

    def convert_type(self, ty: Ty) -> Any:
        return self.peer.qubit ** len(ty)

    def convert(self, node: Generator) -> Any:
        match node:
            case Sum():
                return super().convert(node)
            case Swap():
                return self.peer.SWAP
            case Scalar():
                return self.peer.Scalar(evaluate(node @ Scalar(1.0)).item())
        gate = named_gate(node, self.peer, _phase)
        if gate is None:
            return self.peer.Box(node.label, self.type(node.dom), self.type(node.cod), evaluate(node, dims=2))
        return gate


class _ToLambeqChannel(_ToLambeqCircuit):
    def convert_type(self, ty: Ty) -> Any:
        return self.peer.Ty().tensor(
            self.peer.Ty(), *[self.peer.qubit if wire.is_doubled else self.peer.bit for wire in ty]
        )

    def convert(self, node: Generator) -> Any:
        dom, cod = self.type(node.dom), self.type(node.cod)
        if isinstance(node, Sum) or (isinstance(node, Swap) and has_thick_wires(node)):
            return super().convert(node)
        if has_thick_wires(node):
            return named_channel(node, self.peer, _ToLambeqCircuit().convert)
        return self.peer.Box(node.label, dom, cod, evaluate(node, dims=2), is_mixed=True)


def _phase(phase: Parameter) -> Any:
    """The only expression that lambeq has is a multiple of a symbol."""
    if not is_symbolic(phase) or not phase.free_symbols:
        return phase if isinstance(phase, int) else float(phase)
    scale, symbol = phase.as_coeff_Mul()
    if not symbol.is_Symbol:
        raise DiagramError(
            f"lambeq has no phase such as {phase}. Give its symbols values with subs, or use to_discopy."
        )
    return import_extra("lambeq", "lambeq").Symbol(symbol.name, scale=float(scale))


def _read_type(ty: Any) -> Ty:
    """A circuit's wires have labels, where their names say only that their size is 2."""
    return Ty.join([Ty(wire.label) for wire in ty]) if hasattr(ty, "label") else read_type(ty)


class _FromLambeq:
    def __init__(self) -> None:
        self.peer, self.box = _grammar(), once(self.convert)

    def diagram(self, diagram: Any) -> Diagram:
        convert, dom = self.box, _read_type(diagram.dom)
        if is_mixed(diagram):
            convert, dom = self.channel, mixed_type(dom)
        return from_layers(dom, ((len(layer.left), convert(layer.box)) for layer in diagram.to_diagram().layers))

    def channel(self, box: Any) -> Diagram:
        return read_mixed(box, mixed_type(_read_type(box.dom)), mixed_type(_read_type(box.cod)), self.box)

    def convert(self, box: Any) -> Diagram:
        peer, dom, cod = self.peer, _read_type(box.dom), _read_type(box.cod)
        if isinstance(box, peer.Cup | peer.Cap):
            return joint(dom, cod)
        if isinstance(box, peer.Swap):
            return Swap(*dom)
        if isinstance(box, peer.Spider):
            return Spider(read_type(box.type), len(dom), len(cod))
        if is_gate(box) and (gate := read_gate(box, self.box)) is not None:
            return gate
        if isinstance(box, peer.Daggered | peer.DaggeredFrame):
            return self.box(box.dagger()).dagger()
        if box.z:
            # A half turn in lambeq is a mirror image, which is the transpose of the dagger.
            upright = self.box(box.unwind())
            return rotated(upright.dagger() if box.z % 2 else upright, dom, cod, box.z)
        attributes = _attributes(box.name)
        if isinstance(box, peer.Frame):
            return Frame.from_attributes(dom, cod, inside=[*map(self.diagram, box.components)], **attributes)
        if isinstance(box, peer.Word):
            attributes["lemma"] = None
        if vars(box).get("data") is not None:
            if box.free_symbols:
                raise DiagramError(f'The tensor of "{box.name}" is a symbol. Convert the diagram before its ansatz.')
            attributes["data"] = box.array
        return Box.from_attributes(dom, cod, **attributes)


def _name(box: Box) -> str:
    """Spell all that tells a box from others, or refuse it."""
    attributes = stated(box)
    for key, noun in _UNKEPT.items():
        if key in attributes:
            raise DiagramError(f'lambeq\'s grammar has no place for the {noun} of "{box.label}". Use to_discopy.')
    name = box.name if box.role is None else f"{box.name}⟨{box.role}⟩"
    if box.sides:
        whole = box.whole and [[[wire_name(wire), wire.z] for wire in ty] for ty in box.whole]
        name += f"⟨factor {json.dumps([box.sides, whole])}⟩"
    attributes.pop("inside", None)
    if _attributes(name) != attributes:
        raise DiagramError(
            f'"{name}" would come back from lambeq as another box. Take ⟨ and ⟩ out of its name or role.'
        )
    return name


def _attributes(name: str) -> dict[str, Any]:
    """Undo `_name`."""
    attributes: dict[str, Any] = {}
    if factor := _FACTOR.fullmatch(name):
        try:
            sides, whole = json.loads(factor[2])
            attributes["sides"] = tuple(sides)
            if whole:
                attributes["whole"] = tuple(Ty.join([read_wire(*wire) for wire in ty]) for ty in whole)
        except (TypeError, ValueError):
            raise DiagramError(f'"{name}" is marked as a factor, but does not say which.') from None
        name = factor[1]
    if with_role := _WITH_ROLE.fullmatch(name):
        name, attributes["role"] = with_role.groups()
    return {"name": name, **attributes}
