"""What is drawn: panels, one for each diagram of an equation or a derivation, at the largest size that fits."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.traversal import once
from cupcap.errors import LimitError
from cupcap.render.layout.engine import LayoutEngine
from cupcap.render.layout.figure import Figure
from cupcap.render.layout.outlines import has_words
from cupcap.render.layout.placing import FigureOptions
from cupcap.render.lineup import sign
from cupcap.render.metrics import TIGHTER, Metrics
from cupcap.render.naming import Labeller
from cupcap.render.picture import Picture
from cupcap.render.settings import Options
from cupcap.render.stages.choosing import Stage
from cupcap.render.stages.qubit_lines import on_lines
from cupcap.render.styles import read_styles

MAX_PARTS = 100_000
"""The most nodes and wires in one picture. Each term of a sum and each frame of a derivation counts."""

# At the smallest size a name may take this share of a line, or so many points, before it is broken.
_NAME_SHARE, _SHORT_NAME = 0.6, 60


class Panel(NamedTuple):
    """A picture and its metrics. If it is a diagram's, it has that stage, and the sign that leads to the next."""

    picture: Picture
    metrics: Metrics
    stage: Stage | None = None
    sign: Picture | None = None

    def is_too_tall(self, options: Options) -> bool:
        """Whether it is a sentence whose words stand one under another, and are too many for a page."""
        is_column = self.metrics.sideways and self.stage is not None and has_words(self.stage.diagram.net)
        return is_column and self.picture.height > options.page_height


class Scene(NamedTuple):
    """Something to draw, which can be laid out for a page or for a terminal."""

    panels: Callable[[Options, Metrics], list[Panel]]
    title: str
    steady: bool = False
    """Whether each panel is a step from the last, so that they share an origin and the identities of their nodes."""


def refuse_large(parts: int) -> None:
    """Refuse a picture with too many nodes and wires."""
    if parts > MAX_PARTS:
        raise LimitError(f"This picture has more nodes and wires than the limit of {MAX_PARTS:,}. Draw a part of it.")


def _check(diagrams: Iterable[Diagram]) -> None:
    @once
    def parts(diagram: Diagram) -> int:
        net = diagram.net
        refuse_large(count := 1 + len(net.nodes) + len(net.sources) + len(net.outputs))
        for node in net.nodes:
            for inside in node.inside:
                refuse_large(count := count + parts(inside))
        return count

    total = 0
    for diagram in diagrams:
        refuse_large(total := total + parts(diagram))


def equation(
    diagrams: Sequence[Diagram], signs: Sequence[str] = (), notes: Sequence[str] = (), styles: Any = None
) -> Scene:
    """Return the scene of diagrams side by side."""
    stages = list(map(Stage, diagrams, [*signs, ""], [*notes, ""], [*notes, ""]))
    return staged(lambda _: stages, "Equation" if signs else "Diagram", styles, steady=False)


def staged(
    stages_of: Callable[[Options], list[Stage]], title: str, styles: Mapping[Any, Any] | None, steady: bool = True
) -> Scene:
    """Return the scene of some stages. The `styles` are those that the thing brings with it."""

    def panels(options: Options, metrics: Metrics) -> list[Panel]:
        stages = stages_of(options)
        if options.sentence is not None:
            stages = [Stage(options.sentence, "↦", "expand", "expand"), *stages]
        _check(stage.diagram for stage in stages)
        shown = stages if steady else [stage._replace(diagram=on_lines(stage.diagram)) for stage in stages]
        diagrams = [stage.diagram for stage in shown]
        looks = read_styles({**(styles or {}), **options.styles})
        names = Labeller(diagrams, options.labels, options.math, options.types, metrics.square, looks)
        room, arrangements = options.room(metrics), dict[Hashable, Any]()

        def attempt(metrics: Metrics, longest_name: float | None = None) -> tuple[list[Panel], bool]:
            """Lay every stage out, and say whether each fits on a line with its sign."""
            signs = [sign(names.text(each.sign), metrics, names.text(each.note)).picture for each in stages[:-1]]
            width = room - max((each.width + metrics.margin for each in signs), default=0) * (not options.is_playing)
            look = FigureOptions(metrics, names, options.types, options.shade, width, options.is_playing, arrangements)
            engine = LayoutEngine(look._replace(longest_name=longest_name))
            pictures = map(metrics.turned, _pictures(shown, engine, steady, options.highlight))
            made = list(map(Panel, pictures, repeat(metrics), stages, [*signs, None]))
            return made, all(panel.picture.width <= width and not panel.is_too_tall(options) for panel in made)

        made, fits = attempt(metrics)
        if fits or not options.width or metrics.square:
            return made
        *others, tightest = (each._replace(direction=metrics.direction) for each in TIGHTER)
        made, fits = attempt(tightest, max(room * _NAME_SHARE, _SHORT_NAME))
        return next((panels for panels, fits in map(attempt, others) if fits), made) if fits else made

    return Scene(panels, title, steady)


def _pictures(stages: Sequence[Stage], engine: LayoutEngine, steady: bool, highlight: bool) -> Iterable[Picture]:
    before: Figure | None = None
    kept: Mapping[int, int] = {}
    for stage in stages:
        drawn = engine.figure(stage.diagram, stage.changes if highlight else None, before, kept)
        yield drawn.picture
        before, kept = drawn if steady and stage.sign == "=" else None, stage.kept
