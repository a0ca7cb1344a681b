"""What the converters for DisCoPy and lambeq share: both store a diagram as a list of layers."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from cupcap.backends.interop.layers import Layer, layers
from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Measure, Swap
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import DiagramError
from cupcap.rewrite.normal_form import junction

# A peer's wire has only a name, so that is where a bond is marked.
_BOND = re.compile(r"k([1-9][0-9]*)⟨bond⟩")


def peer_layers(diagram: Diagram, row: Any, convert: Callable[[Generator], Any]) -> Iterator[tuple[Any, Any, Any]]:
    """Yield each layer's left type, box and right type in a peer's classes, given the inputs' type in them."""
    for offset, node in (part for layer in layers(diagram) for part in _evaluable(*layer)):
        left, box, right = row[:offset], convert(node), row[offset + node.n_in :]
        yield left, box, right
        row = left @ box.cod @ right


def _evaluable(offset: int, node: Generator) -> list[Layer]:
    """Neither peer can evaluate a swap of a bit and a qubit, so the bit crosses as a qubit."""
    if not isinstance(node, Swap) or node.dom[0].is_doubled == node.dom[1].is_doubled:
        return [(offset, node)]
    at = int(node.dom[0].is_doubled)
    measure: Any = Measure(node.dom[at])
    return [(offset + at, measure.dagger()), (offset, Swap(*node.dom.doubled)), (offset + 1 - at, measure)]


def wire_name(wire: Ty) -> str:
    """Name a wire for a peer."""
    if wire.is_doubled:
        raise DiagramError(
            f"The wire {wire} is doubled, and theirs cannot be. Convert the diagram before you double it."
        )
    if _BOND.fullmatch(wire.name):
        raise DiagramError(f"The type {wire.name} would come back as a bond. Give it another name.")
    return f"{wire.name}⟨bond⟩" if wire.rank else wire.name


@lru_cache(maxsize=1 << 10, typed=True)
def read_wire(name: str, z: int) -> Ty:
    """Undo `wire_name`, and take the adjoints."""
    bond = _BOND.fullmatch(name)
    return (Ty.bond(int(bond[1])) if bond else Ty(name)).adjoint(z)


def read_type(wires: Iterable[Any]) -> Ty:
    """Convert a peer's wires. Those of a category without adjoints have no `z`."""
    return Ty.join([read_wire(str(getattr(wire, "name", wire)), getattr(wire, "z", 0)) for wire in wires])


def stated(node: Generator) -> dict[str, Any]:
    """Return the attributes of a node that are not at their defaults. Notes are none of them."""
    notes = ("lemma", "pos", "span", "expanded_by", "recast") if isinstance(node, Box) else ()
    return {
        name: value
        for name, value in node.attributes().items()
        if name not in notes and (hasattr(value, "shape") or value != node.defaults.get(name))
    }


def from_layers(dom: Ty, pieces: Iterable[tuple[int, Diagram]]) -> Diagram:
    """Stack diagrams, each with a given number of wires to its left."""
    row = list(range(fresh := len(dom)))
    parts: list[Part] = []
    for offset, piece in pieces:
        taken = slice(offset, offset + len(piece.dom))
        parts.append((piece, row[taken], outs := range(fresh, fresh := fresh + len(piece.cod))))
        row[taken] = outs
    return Diagram.wired(dom, range(len(dom)), parts, row)


def joint(dom: Ty, cod: Ty) -> Diagram:
    """Return a cup or a cap, or a spider where a peer's wires are their own adjoints."""
    return junction((dom @ cod)[0].base, dom, cod)


def rotated(box: Diagram, dom: Ty, cod: Ty, half_turns: int) -> Diagram:
    """Bend a box's legs round until it has the type `dom → cod`. An odd number of half turns transposes it."""
    ins, outs = [("in", leg) for leg in range(len(dom))], [("out", leg) for leg in range(len(cod))]
    above, below = range(len(box.dom)), range(len(box.dom), len(box.dom) + len(box.cod))
    parts: list[Part] = [(box, above, below)]
    for leg, wire in zip(above, box.dom, strict=True):
        if half_turns % 2:
            parts.append((joint(UNIT, cod[~leg] @ wire), (), [outs[~leg], leg]))
        else:
            parts.append((joint(dom[leg], wire), [ins[leg]], [leg]))
    for leg, wire in enumerate(box.cod):
        if half_turns % 2:
            parts.append((joint(wire @ dom[~leg], UNIT), [below[leg], ins[~leg]], ()))
        else:
            parts.append((joint(wire, cod[leg]), [below[leg]], [outs[leg]]))
    return Diagram.wired(dom, ins, parts, outs)
