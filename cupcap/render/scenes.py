"""What is drawn: frames, one for each diagram of an equation or a derivation, and the strip that they make."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Sum
from cupcap.errors import LimitError
from cupcap.render.layout.figure import Look, figure
from cupcap.render.metrics import Metrics
from cupcap.render.naming import Names, plain
from cupcap.render.options import Options
from cupcap.render.picture import Picture, Runs, collage
from cupcap.render.rows import Tile, captioned, row_of, sign, text_line

if TYPE_CHECKING:
    from cupcap.rewrite.derivation import Derivation

MAX_PARTS = 100_000
"""The most nodes and wires in one picture. Each term of a sum and each step of a derivation counts."""

_RAISED = re.compile("([⁽⁾ˡᵐʳᵀ⁰¹²³⁴-⁹†]+)")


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


def _look(diagrams: Iterable[Diagram], options: Options, metrics: Metrics) -> Look:
    parts, boxes = 0, []
    for diagram in diagrams:
        refuse_large(parts := parts + _parts(diagram, {}))
        boxes += diagram.boxes
    return Look(metrics, Names(boxes, options.labels, options.math), options.types, options.shade)


def equation(diagrams: Sequence[Diagram], signs: Sequence[str] = (), notes: Sequence[str] = ()) -> Scene:
    """Return the scene of diagrams side by side."""

    def frames(options: Options, metrics: Metrics) -> list[Frame]:
        look = _look(diagrams, options, metrics)
        after = zip([*signs, ""], [*notes, ""], strict=True)
        return [
            Frame(figure(d, look).picture, d, sign, note, note) for d, (sign, note) in zip(diagrams, after, strict=True)
        ]

    return Scene(frames, "Equation" if signs else "Diagram")


def derivation(steps: Derivation) -> Scene:
    """Return the scene of a derivation. Each frame keeps the nodes that its step did not touch where they were."""

    def frames(options: Options, metrics: Metrics) -> list[Frame]:
        refuse_large(len(steps) * _parts(steps.start, {}) // 2)
        look = _look((steps[at - 1].diagram if at else steps.start for at in range(len(steps) + 1)), options, metrics)
        made, diagram, kept = [], steps.start, {}
        for step in steps:
            picture, spots = figure(diagram, look, kept, step.changes)
            made.append(Frame(picture, diagram, "=", step.rule, str(step)))
            kept = {new: spots[old] for new, old in step.kept.items() if old in spots and old not in step.changes}
            diagram = step.diagram
        return [*made, Frame(figure(diagram, look, kept).picture, diagram)]

    return Scene(frames, "Derivation", steady=True)


def formula_of(frame: Frame, latex: bool = False) -> str:
    """Return the linear algebra of a frame's diagram."""
    from cupcap.backends.formula import formula

    return "" if frame.diagram is None else formula(frame.diagram, latex=latex)


def strip(frames: Sequence[Frame], scene: Scene, options: Options, metrics: Metrics, width: float) -> Picture:
    """Set frames in lines, joined by their signs, and perhaps with their formulas beneath."""
    names = Names((), {}, options.math)
    tiles = [
        tile for frame in frames for tile in (Tile(frame.picture), sign(frame.sign, metrics, names.text(frame.rule)))
    ]
    picture = row_of(tiles[:-1], metrics, width, level_tops=scene.steady) if frames[1:] else frames[0].picture
    if not options.formula or frames[0].diagram is None:
        return picture
    shown = frames[-1:] if scene.steady else frames
    text, tex = (
        "".join(f"{formula_of(frame, latex)} {_sign(frame, latex)} " for frame in shown[:-1])
        + formula_of(shown[-1], latex)
        for latex in (False, True)
    )
    room = max(width, picture.width) * len(text) / max(metrics.width(_formula_runs(text), "formula"), 1)
    lines = (
        textwrap.wrap(text, int(0.95 * room), break_long_words=False, break_on_hyphens=False)
        if room < len(text)
        else [text]
    )
    for line in lines:
        picture = captioned(
            picture, text_line("formula", _formula_runs(line), metrics, "" if lines[1:] else tex), metrics
        )
    return picture


def _sign(frame: Frame, latex: bool) -> str:
    from cupcap.backends.latex import escape

    return rf"\mathrel{{\mbox{{{escape(frame.sign)}}}}}" if latex else frame.sign


def _formula_runs(text: str) -> Runs:
    pieces = _RAISED.split(text)
    return tuple(
        run
        for at, piece in enumerate(pieces)
        for run in (plain(unicodedata.normalize("NFKC", piece), "raised") if at % 2 else plain(piece))
    )


def slides(frames: Sequence[Frame], scene: Scene) -> list[Picture]:
    """Return the frames' pictures, all of one size."""
    width, height = (max(frame.picture[side] for frame in frames) for side in (0, 1))
    return [
        collage(width, height, [(picture, 0 if scene.steady else (width - picture.width) // 2, 0)])
        for picture, *_ in frames
    ]
