"""What is drawn: frames, one for each diagram of an equation or a derivation, and the strip that they make."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain
from typing import TYPE_CHECKING, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Sum
from cupcap.errors import LimitError
from cupcap.render.arranging import Tile, captioned, row_of, sign
from cupcap.render.layout.figure import Look, figure
from cupcap.render.metrics import Metrics
from cupcap.render.naming import Names
from cupcap.render.options import Options
from cupcap.render.picture import Picture, collage

if TYPE_CHECKING:
    from cupcap.rewrite.derivation import Derivation

MAX_PARTS = 100_000
"""The most nodes and wires in one picture. Each term of a sum and each step of a derivation counts."""


class Frame(NamedTuple):
    """A diagram's picture, and how the next frame follows from it."""

    picture: Picture
    diagram: Diagram | None = None
    sign: str = "="
    rule: str = ""
    step: str = ""


class Scene(NamedTuple):
    """Something to draw, which can be laid out for a page or for a terminal."""

    frames: Callable[[Options, Metrics], list[Frame]]
    title: str
    steady: bool = False
    """Whether the frames share an origin, so that what is in all of them stays in place."""


def refuse_large(parts: int) -> None:
    """Refuse a picture with too many nodes and wires."""
    if parts > MAX_PARTS:
        raise LimitError(f"This picture has more nodes and wires than the limit of {MAX_PARTS:,}. Draw a part of it.")


def _parts(diagram: Diagram, sums: dict[int, int]) -> int:
    net = diagram.net
    refuse_large(parts := 1 + len(net.nodes) + len(net.sources) + len(net.outputs))
    for node in net.nodes:
        if isinstance(node, Sum):
            if id(node) not in sums:
                refuse_large(len(node.terms))
                sums[id(node)] = sum(_parts(term, sums) for term in node.terms)
            refuse_large(parts := parts + sums[id(node)])
    return parts


def _check_size(diagrams: Iterable[Diagram]) -> None:
    for parts in accumulate(_parts(diagram, {}) for diagram in diagrams):
        refuse_large(parts)


def _look(diagram: Diagram, options: Options, metrics: Metrics) -> Look:
    names = Names(diagram.boxes, options.labels, options.math)
    return Look(metrics, names, options.types, options.shade, options.room(metrics))


def equation(diagrams: Sequence[Diagram], signs: Sequence[str] = (), notes: Sequence[str] = ()) -> Scene:
    """Return the scene of diagrams side by side."""

    def frames(options: Options, metrics: Metrics) -> list[Frame]:
        _check_size(diagrams)
        pictures = (figure(diagram, _look(diagram, options, metrics)).picture for diagram in diagrams)
        return list(map(Frame, pictures, diagrams, [*signs, ""], [*notes, ""], [*notes, ""]))

    return Scene(frames, "Equation" if signs else "Diagram")


def derivation(steps: Derivation) -> Scene:
    """Return the scene of a derivation. Each frame keeps the nodes that its step did not touch where they were."""

    def frames(options: Options, metrics: Metrics) -> list[Frame]:
        _check_size(chain([steps.start], (step.diagram for step in steps)))
        made: list[Frame] = []
        diagram, before = steps.start, None
        for step in steps:
            drawn = figure(diagram, _look(diagram, options, metrics), before, step.changes)
            made.append(Frame(drawn.picture, diagram, "=", step.rule, str(step)))
            before = drawn.through({new: old for new, old in step.kept.items() if old not in step.changes})
            diagram = step.diagram
        return [*made, Frame(figure(diagram, _look(diagram, options, metrics), before).picture, diagram)]

    return Scene(frames, "Derivation", steady=True)


def strip(scene: Scene, options: Options, metrics: Metrics) -> Picture:
    """Set the frames in lines, joined by their signs, and perhaps with their formulas beneath."""
    frames, names, width = scene.frames(options, metrics), Names((), {}, options.math), options.room(metrics)
    tiles: list[Tile] = []
    for frame in frames:
        tiles += Tile(frame.picture), sign(names.text(frame.sign), metrics, names.text(frame.rule))
    picture = row_of(tiles[:-1], metrics, width, level_tops=scene.steady) if frames[1:] else frames[0].picture
    shown = frames[-1:] if scene.steady else frames
    if options.formula and (diagrams := [frame.diagram for frame in shown if frame.diagram is not None]):
        from cupcap.render.captions import formulas

        signs = [frame.sign for frame in shown[:-1]]
        picture = captioned(picture, formulas(diagrams, signs, metrics, max(width, picture.width)), metrics)
    return picture


def slides(frames: Sequence[Frame], scene: Scene) -> list[Picture]:
    """Return the frames' pictures, all of one size."""
    width, height = max(frame.picture.width for frame in frames), max(frame.picture.height for frame in frames)
    return [
        collage(width, height, [(picture.stretched(height, 0), 0 if scene.steady else (width - picture.width) // 2, 0)])
        for picture, *_ in frames
    ]
