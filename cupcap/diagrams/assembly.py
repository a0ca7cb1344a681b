"""Building a diagram from parts joined along named wires."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeAlias

from cupcap.diagrams.kinds import KINDS
from cupcap.diagrams.net import Net, Origin
from cupcap.diagrams.types import Ty, require_types
from cupcap.errors import DiagramError

if TYPE_CHECKING:
    from cupcap.diagrams.diagram import Diagram
    from cupcap.diagrams.generators import Generator

WireNames = Sequence[Hashable]
Part: TypeAlias = "tuple[Diagram, WireNames, WireNames] | tuple[Diagram, WireNames, WireNames, Origin | None]"
"""A diagram, the names of the wires that enter and leave it, and perhaps the word that its nodes are inside."""

MISSHAPEN_PART = 'A part is a diagram and two lists of wire names, as in (f, ["a"], ["b"]).'


def assemble(dom: Ty, inputs: Iterable[Hashable], parts: list[Part], outputs: Iterable[Hashable]) -> Net:
    """Join the parts. Each name starts once and ends once, at legs of the same type."""
    require_types("Diagram.wired", dom)
    inputs, outputs = list(inputs), list(outputs)
    try:
        cod = _check(dom, inputs, parts, outputs)
    except (TypeError, IndexError, ValueError):
        raise DiagramError(MISSHAPEN_PART) from None
    return assemble_sound(dom, cod, inputs, parts, outputs)


def assemble_sound(dom: Ty, cod: Ty, inputs: WireNames, parts: list[Part], outputs: WireNames) -> Net:
    """Do the same for parts that are known to fit."""
    # A wire is a number once the node that starts it is known. Until then it is a name, wrapped in a tuple.
    known: dict[Hashable, int | tuple[Hashable]] = {name: wire for wire, name in enumerate(inputs)}
    nodes: list[Generator] = []
    origins: list[Origin | None] = []
    sources: list[int | tuple[Hashable]] = []
    passing: list[tuple[Hashable, Ty]] = []
    fresh = len(dom)
    for diagram, ins, outs, *inside in parts:
        net, origin = diagram.net, inside[0] if inside else None
        inner = len(net.sources) + len(net.outputs) - len(ins)
        wires: list[int | tuple[Hashable]] = [*zip(ins), *range(fresh, fresh := fresh + inner)]
        nodes += net.nodes
        origins += net.origins if net.origins and origin is None else [origin] * len(net.nodes)
        sources += map(wires.__getitem__, net.sources)
        for name, wire in zip(outs, net.outputs, strict=True):
            known[name] = wires[wire]
            if wire < len(ins):
                passing.append((name, net.dom[wire]))

    def follow(wire: int | tuple[Hashable]) -> int:
        while isinstance(wire, tuple):
            wire = known.pop(wire[0])
        return wire

    ends = [*map(follow, sources)], [follow((name,)) for name in outputs]
    # What is left went only through plain wires, back to where it began.
    for name, ty in passing:
        if name in known:
            nodes.append(KINDS["spider"](ty, 0, 0))
            origins.append(None)
            while isinstance(onward := known.pop(name, None), tuple):
                name = onward[0]
    return Net(dom, cod, nodes, *ends, origins if any(origins) else ())


def _check(dom: Ty, inputs: WireNames, parts: list[Part], outputs: WireNames) -> Ty:
    """Check that the wires join up, and return the type of the outputs."""
    loose: dict[Hashable, Ty] = {}
    for owner, names, ty in [("the top", inputs, dom), *((part[0], part[2], part[0].cod) for part in parts)]:
        for name, wire in _paired(owner, names, ty):
            if name in loose:
                raise DiagramError(f"Wire {name!r} starts twice.")
            loose[name] = wire

    def end(name: Hashable) -> Ty:
        if name not in loose:
            raise DiagramError(f"Wire {name!r} ends twice, or starts nowhere.")
        return loose.pop(name)

    for diagram, ins, *_ in parts:
        for name, wanted in _paired(diagram, ins, diagram.dom):
            if (found := end(name)) is not wanted:
                raise DiagramError(
                    f"Wire {name!r} has type {found}, but it enters {diagram} at a leg of type {wanted}."
                )
    cod = Ty.join([end(name) for name in outputs])
    if loose:
        raise DiagramError(f"Wire {next(iter(loose))!r} ends nowhere.")
    return cod


def _paired(owner: object, names: WireNames, ty: Ty) -> Iterable[tuple[Hashable, Ty]]:
    if len(names) != len(wires := ty.wires):
        raise DiagramError(f"The legs {ty} of {owner} need {len(ty)} wires, but they have {len(names)}.")
    return zip(names, wires, strict=True) if wires else ()
