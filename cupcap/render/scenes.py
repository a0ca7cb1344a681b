"""What is drawn: panels, one for each diagram of an equation or a derivation, and the strip that they make."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.traversal import once
from cupcap.errors import LimitError
from cupcap.render.arranging import Tile, captioned, row_of, sign
from cupcap.render.layout.figure import FigureOptions, figure
from cupcap.render.metrics import Metrics
from cupcap.render.naming import Labeller
from cupcap.render.picture import Picture, collage
from cupcap.render.settings import Options

if TYPE_CHECKING:
    from cupcap.rewrite.derivation import Derivation

MAX_PARTS = 100_000
"""The most nodes and wires in one picture. Each term of a sum and each step of a derivation counts."""


class Panel(NamedTuple):
    """A diagram's picture, and how the next panel follows from it."""

    picture: Picture
    diagram: Diagram | None = None
    sign: str = "="
    rule: str = ""
    step: str = ""


class Scene(NamedTuple):
    """Something to draw, which can be laid out for a page or for a terminal."""

    panels: Callable[[Options, Metrics], list[Panel]]
    title: str
    steady: bool = False
    """Whether the panels share an origin, so that what is in all of them stays in place."""


def refuse_large(parts: int) -> None:
    """Refuse a picture with too many nodes and wires."""
    if parts > MAX_PARTS:
        raise LimitError(f"This picture has more nodes and wires than the limit of {MAX_PARTS:,}. Draw a part of it.")


def _checked(diagrams: Iterable[Diagram]) -> list[Diagram]:
    """List diagrams, unless they are too large to draw together."""

    @once
    def parts(diagram: Diagram) -> int:
        net = diagram.net
        refuse_large(count := 1 + len(net.nodes) + len(net.sources) + len(net.outputs))
        for node in net.nodes:
            for inside in node.inside:
                refuse_large(count := count + parts(inside))
        return count

    listed, total = [], 0
    for diagram in diagrams:
        refuse_large(total := total + parts(diagram))
        listed.append(diagram)
    return listed


def _figure_options(diagrams: Iterable[Diagram], options: Options, metrics: Metrics) -> FigureOptions:
    names = Labeller(_checked(diagrams), options.labels, options.math, options.types, metrics.square)
    return FigureOptions(metrics, names, options.types, options.shade, options.room(metrics))


def equation(diagrams: Sequence[Diagram], signs: Sequence[str] = (), notes: Sequence[str] = ()) -> Scene:
    """Return the scene of diagrams side by side."""

    def panels(options: Options, metrics: Metrics) -> list[Panel]:
        look = _figure_options(diagrams, options, metrics)
        pictures = (figure(diagram, look).picture for diagram in diagrams)
        return list(map(Panel, pictures, diagrams, [*signs, ""], [*notes, ""], [*notes, ""]))

    return Scene(panels, "Equation" if signs else "Diagram")


def derivation(steps: Derivation) -> Scene:
    """Return the scene of a derivation. Each panel keeps the nodes that its step did not touch where they were."""

    def panels(options: Options, metrics: Metrics) -> list[Panel]:
        look = _figure_options(chain([steps.start], (step.diagram for step in steps)), options, metrics)
        made: list[Panel] = []
        diagram, before = steps.start, None
        for step in steps:
            drawn = figure(diagram, look, before, step.nested_changes)
            made.append(Panel(drawn.picture, diagram, "=", step.rule, str(step)))
            before = drawn.through({new: old for new, old in step.kept.items() if old not in step.nested_changes})
            diagram = step.diagram
        return [*made, Panel(figure(diagram, look, before).picture, diagram)]

    return Scene(panels, "Derivation", steady=True)


def strip(scene: Scene, options: Options, metrics: Metrics) -> Picture:
    """Set the panels in lines, joined by their signs, and perhaps with their formulas beneath."""
    panels, names, width = scene.panels(options, metrics), Labeller((), {}, options.math), options.room(metrics)
    tiles: list[Tile] = []
    for panel in panels:
        tiles += Tile(panel.picture), sign(names.text(panel.sign), metrics, names.text(panel.rule))
    picture = row_of(tiles[:-1], metrics, width, level_tops=scene.steady) if panels[1:] else panels[0].picture
    shown = panels[-1:] if scene.steady else panels
    if options.formula and (diagrams := [panel.diagram for panel in shown if panel.diagram is not None]):
        from cupcap.render.captions import formulas

        signs = [panel.sign for panel in shown[:-1]]
        picture = captioned(picture, formulas(diagrams, signs, metrics, max(width, picture.width)), metrics)
    return picture


def slides(panels: Sequence[Panel], scene: Scene) -> list[Picture]:
    """Return the panels' pictures, all of one size."""
    width, height = max(panel.picture.width for panel in panels), max(panel.picture.height for panel in panels)
    return [
        collage(width, height, [(picture.stretched(height, 0), 0 if scene.steady else (width - picture.width) // 2, 0)])
        for picture, *_ in panels
    ]
