"""What is drawn: frames, one for each diagram of an equation or a derivation, and the strip that they make."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain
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


def formula_of(frame: Frame, latex: bool = False) -> str:
    """Return the linear algebra of a frame's diagram."""
    from cupcap.backends.formula import formula

    return "" if frame.diagram is None else formula(frame.diagram, latex=latex)


def strip(scene: Scene, options: Options, metrics: Metrics) -> Picture:
    """Set the frames in lines, joined by their signs, and perhaps with their formulas beneath."""
    frames, names, width = scene.frames(options, metrics), Names((), {}, options.math), options.room(metrics)
    tiles: list[Tile] = []
    for frame in frames:
        tiles += Tile(frame.picture), sign(names.text(frame.sign), metrics, names.text(frame.rule))
    picture = row_of(tiles[:-1], metrics, width, level_tops=scene.steady) if frames[1:] else frames[0].picture
    if options.formula and frames[0].diagram is not None:
        for line in _formula_lines(frames[-1:] if scene.steady else frames, metrics, max(width, picture.width)):
            picture = captioned(picture, line, metrics)
    return picture


def _formula_lines(frames: Sequence[Frame], metrics: Metrics, width: float) -> list[Picture]:
    """Join the frames' formulas by their signs. TeX sets the result as mathematics if it fits on one line."""
    from cupcap.backends.latex import escape

    *before, last = frames
    text = "".join(f"{formula_of(frame)} {frame.sign} " for frame in before) + formula_of(last)
    if (share := width / max(metrics.width(_formula_runs(text), "formula"), 1)) < 1:
        lines = textwrap.wrap(
            text, max(int(0.95 * share * len(text)), 1), break_long_words=False, break_on_hyphens=False
        )
        return [text_line("formula", _formula_runs(line), metrics) for line in lines]
    tex = "".join(rf"{formula_of(frame, True)} \mathrel{{\text{{{escape(frame.sign)}}}}} " for frame in before)
    return [text_line("formula", _formula_runs(text), metrics, tex + formula_of(last, True))]


def _formula_runs(text: str) -> Runs:
    pieces = _RAISED.split(text)
    return tuple(
        run
        for at, piece in enumerate(pieces)
        for run in (plain(unicodedata.normalize("NFKC", piece), "raised") if at % 2 else plain(piece))
    )


def slides(frames: Sequence[Frame], scene: Scene) -> list[Picture]:
    """Return the frames' pictures, all of one size."""
    width, height = max(frame.picture.width for frame in frames), max(frame.picture.height for frame in frames)
    return [
        collage(width, height, [(picture.stretched(height, 0), 0 if scene.steady else (width - picture.width) // 2, 0)])
        for picture, *_ in frames
    ]
