"""Converting diagrams to and from lambeq."""

import re
from functools import partial
from typing import Any

from cupcap.backends.interop.peers import from_layers, joint, peer_layers, read_type, rotated
from cupcap.diagrams.diagram import Diagram, Generator, require_diagrams
from cupcap.diagrams.generators import Box, Cap, Cup, Spider, Swap, Word
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError, import_extra

_WITH_ROLE = re.compile(r"(.*)⟨([^⟨⟩]*)⟩", re.DOTALL)
_MISSING = {"sum": "sums. Convert each of the sum's .terms by itself", "scalar": "scalars. Leave the factor out"}


def to_lambeq(diagram: Diagram) -> Any:
    """Return the same diagram in `lambeq.backend.grammar`, ready for its rewriters and ansätze.

    A box's role joins its name, as in `open⟨verb⟩`, so that each role gets parameters of its own.

    >>> _ = __import__("pytest").importorskip("lambeq")
    >>> to_lambeq(Word("owls", Ty("n"))).boxes[0].name
    'owls'
    """
    require_diagrams("to_lambeq", diagram)
    peer = _grammar()
    dom, cod = _type(peer, diagram.dom), _type(peer, diagram.cod)
    return peer.Diagram(dom, cod, [peer.Layer(*parts) for parts in peer_layers(diagram, dom, partial(_write, peer))])


def from_lambeq(diagram: Any) -> Diagram:
    """Return a lambeq diagram or box as one of ours.

    >>> grammar = __import__("pytest").importorskip("lambeq.backend.grammar")
    >>> from_lambeq(grammar.Word("owls", grammar.Ty("n"))) == Word("owls", Ty("n"))
    True
    """
    peer = _grammar()
    if not isinstance(diagram, peer.Diagram | peer.Box):
        raise DiagramError(f"from_lambeq needs a lambeq diagram, but it was given a {type(diagram).__name__}.")
    pieces = ((len(layer.left), _read(peer, layer.box)) for layer in diagram.to_diagram().layers)
    return from_layers(read_type(diagram.dom), pieces)


def _grammar() -> Any:
    return import_extra("lambeq.backend.grammar", "lambeq")


def _type(peer: Any, ty: Ty) -> Any:
    return peer.Ty().tensor(*[peer.Ty(wire.name, z=wire.z) for wire in ty]) if ty else peer.Ty()


def _write(peer: Any, node: Generator) -> Any:
    dom, cod = _type(peer, node.dom), _type(peer, node.cod)
    match node:
        case Box(is_dagger=True):
            return _write(peer, node.dagger()).dagger()
        case Box():
            name = node.name if node.role is None else f"{node.name}⟨{node.role}⟩"
            return peer.Word(name, cod) if isinstance(node, Word) else peer.Box(name, dom, cod)
        case Spider():
            return peer.Spider((dom @ cod)[0], node.n_in, node.n_out)
        case Cup():
            return peer.Cup(*dom, is_reversed=dom[0].z > dom[1].z)
        case Cap():
            return peer.Cap(*cod, is_reversed=cod[0].z < cod[1].z)
        case Swap():
            return peer.Swap(*dom)
    raise DiagramError(f"lambeq has no {_MISSING[node.kind]}, or use to_discopy.")


def _read(peer: Any, box: Any) -> Diagram:
    dom, cod = read_type(box.dom), read_type(box.cod)
    if isinstance(box, peer.Cup | peer.Cap):
        return joint(dom, cod)
    if isinstance(box, peer.Swap):
        return Swap(*dom)
    if isinstance(box, peer.Spider):
        return Spider(read_type(box.type), len(dom), len(cod))
    if isinstance(box, peer.Frame):
        raise DiagramError(f'cupcap has no frames, so it cannot convert "{box.name}". Replace the frame first.')
    if isinstance(box, peer.Daggered):
        return _read(peer, box.box).dagger()
    if box.z:
        # A half turn in lambeq is a mirror image, which is the transpose of the dagger.
        upright = _read(peer, box.unwind())
        return rotated(upright.dagger() if box.z % 2 else upright, dom, cod, box.z)
    name, role = match.groups() if (match := _WITH_ROLE.fullmatch(box.name)) else (box.name, None)
    return Word(name, cod, role) if isinstance(box, peer.Word) else Box(name, dom, cod, role)
