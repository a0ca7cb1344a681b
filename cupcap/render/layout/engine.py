"""Laying out a diagram and those within it, in keeping with the figure of the step before."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Generator
from cupcap.diagrams.net import Net
from cupcap.diagrams.traversal import once
from cupcap.render.forms import pure
from cupcap.render.layout.constraints import SOLID, Spot
from cupcap.render.layout.figure import Figure, figure_of
from cupcap.render.layout.identities import Identities, matched, within
from cupcap.render.layout.insides import holes_of_frame, terms_of_sum
from cupcap.render.layout.outlines import vertex_kinds
from cupcap.render.layout.placing import FigureOptions, PlacedNet
from cupcap.render.layout.untangling import arrange
from cupcap.render.lineup import sign
from cupcap.render.picture import Picture
from cupcap.render.runs import plain

if TYPE_CHECKING:
    from cupcap.rewrite.derivation import Changes

# If more than one in this many nodes cannot stay where they were, none need.
_MOST_DISPLACED = 4


class _Interior(NamedTuple):
    picture: Picture
    figures: list[Figure]


class LayoutEngine:
    """Lays diagrams out, and each sum or frame that recurs in them only once."""

    def __init__(self, look: FigureOptions) -> None:
        self.look, self._shared_interior = look, once(self._interior)

    def figure(
        self,
        diagram: Diagram,
        changes: Changes | None = None,
        before: Figure | None = None,
        kept: Mapping[int, int] | None = None,
    ) -> Figure:
        """Lay out a diagram, with the nodes in `changes` marked. `kept` gives the numbers that nodes had `before`."""
        look, net, changes = self.look, diagram.net, changes or {}
        kept = (kept or matched(before.identities.net, net)) if before else {}
        identities = Identities(net, before and before.identities, kept)
        interiors = {}
        for at, node in enumerate(map(pure, net.nodes)):
            if node.depth:
                earlier = before.insides.get(kept.get(at, -1), ()) if before else ()
                is_new = not changes.get(at) and not earlier
                interiors[at] = (
                    self._shared_interior(node) if is_new else self._interior(node, changes.get(at), earlier)
                )
        insides = {at: interior.figures for at, interior in interiors.items()}
        if interiors and net.sole_node() is not None and net.nodes[0].outline == "sum":
            return Figure(interiors[0].picture, identities, {}, insides)
        if not net.nodes and not diagram.dom:
            return Figure(look.metrics.turned(sign(plain("1"), look.metrics).picture), identities)
        changing = {at for at, inner in changes.items() if not inner}
        kinds = vertex_kinds(net, look.names, changing if len(changing) == 1 else ())
        spots = before.spots if before and look.holds else {}
        held = {new: spots[old] for new, old in kept.items() if old in spots and kinds[new] in SOLID}
        # A step seldom undoes a crossing, so there is little use in searching every slide for fewer.
        enough = max(before.crossings - kinds.count("swap"), 0) if before and look.holds else 0
        pictures = {at: within(identities.nodes[at], interior.picture) for at, interior in interiors.items()}

        def placed(jogs: list[int], held: Mapping[int, Spot]) -> PlacedNet:
            if (key := (id(diagram), kinds, *jogs)) not in look.arrangements:
                look.arrangements[key] = arrange(net, kinds, jogs, enough, look.hurried)
            layout = PlacedNet(diagram, look, pictures, held, look.arrangements[key])
            if far := layout.far_inputs():
                look.arrangements[key] = look.arrangements[key].with_jogs(far)
                return PlacedNet(diagram, look, pictures, held, look.arrangements[key])
            return layout

        needed, possible = _misaligned(net, kinds, held) if held else ([], [])
        layout = placed(needed, held)
        if layout.displaced and possible:
            layout = min(layout, placed(needed + possible, held), key=lambda each: each.displaced)
        if layout.displaced > len(held) // _MOST_DISPLACED:
            # Nodes that are held can only be pushed further out, so after many steps the picture would sprawl.
            layout = min(layout, placed([], {}), key=lambda each: each.width)
        return figure_of(layout, changing, identities)._replace(insides=insides)

    def _interior(
        self, node: Generator, changes: Mapping[int, Changes] | None = None, before: Sequence[Figure] = ()
    ) -> _Interior:
        """Return what is drawn within a sum or a frame. `changes` and `before` have something for each inside."""
        metrics, earlier = self.look.metrics, dict(enumerate(before))
        figures = [self.figure(part, (changes or {}).get(at), earlier.get(at)) for at, part in enumerate(node.inside)]
        insides = [within(str(at), drawn.picture) for at, drawn in enumerate(figures)]
        width = self.look.width - 2 * (metrics.margin + metrics.clearance)
        if node.outline == "sum":
            return _Interior(terms_of_sum(insides, metrics, width), figures)
        # The picture of a sum has no open wires, whatever its type.
        ends = [
            (part.dom, part.cod, len(drawn.inputs), len(drawn.outputs))
            for part, drawn in zip(node.inside, insides, strict=True)
        ]
        through = ends == [(node.dom, node.cod, node.n_in, node.n_out)] and not getattr(node, "is_dagger", False)
        return _Interior(holes_of_frame(self.look.names.node(node).runs, insides, metrics, through, width), figures)


def _misaligned(net: Net, kinds: Sequence[str], kept: Mapping[int, Spot]) -> tuple[list[int], list[int]]:
    """List the wires that must bend if the solid nodes at both of their ends are to stay where they were.

    List also those that may have to: they reach such a node from a spider, which has its other legs to suit.
    """
    spiders: list[int] = []
    starts: dict[int, int] = {}
    ends: dict[int, int] = {}
    for index, (_, ins, outs) in enumerate(net.legs()):
        if index in kept:
            ends.update(zip(ins, kept[index].ins, strict=False))
            starts.update(zip(outs, kept[index].outs, strict=False))
        elif kinds[index] == "spider":
            spiders += outs
    return [wire for wire, x in starts.items() if ends.get(wire, x) != x], [wire for wire in spiders if wire in ends]
