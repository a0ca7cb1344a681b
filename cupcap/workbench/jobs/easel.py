"""Drawing one diagram after another, so that what stays keeps its name in the SVG and the page can move it."""

from collections.abc import Mapping
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.traversal import nested
from cupcap.errors import LimitError
from cupcap.render.layout.draughtsman import Draughtsman
from cupcap.render.layout.figure import Figure, FigureOptions
from cupcap.render.metrics import POINTS
from cupcap.render.naming import Labeller
from cupcap.render.painters.svg import svg
from cupcap.render.settings import PAGE_WIDTH
from cupcap.render.styles import read_styles
from cupcap.render.themes import THEMES, Palette, Theme
from cupcap.rewrite.derivation import Step

MAX_NODES = 1_000

# The page's style sheet gives these their values, so that it can turn dark without a new picture.
_THEME = Theme._make(
    [
        *(f"var(--{name})" for name in Theme._fields[:-1]),
        tuple(f"var(--wire-{at})" for at in range(len(THEMES["colour"].wires))),
    ]
)


class Easel:
    """One place on the page. What it drew last decides only the names, and never the layout."""

    def __init__(self) -> None:
        self._figure: Figure | None = None
        self._shown: tuple[Diagram, Mapping[str, Any]] | None = None
        self._step: Step | None = None
        self._svg = ""

    def show(self, diagram: Diagram, step: Step | None = None, styles: Mapping[str, Any] | None = None) -> str:
        """Return a diagram's SVG. `step` is the one that led to it."""
        styles = styles or {}
        if self._shown is None or diagram is not self._shown[0] or styles != self._shown[1]:
            if (size := sum(1 for _ in nested(diagram)) + len(diagram.dom)) > MAX_NODES:
                raise LimitError(f"The workbench has a limit of {MAX_NODES:,} nodes, and this diagram has {size:,}.")
            names = Labeller([diagram], {}, False, True, POINTS.square, read_styles(styles))
            look = FigureOptions(POINTS, names, True, None, PAGE_WIDTH, False, {}, hurried=bool(diagram.net.origins))
            self._figure = Draughtsman(look).figure(diagram, None, self._figure, self._kept(diagram, step))
            self._svg = svg(self._figure.picture, Palette(_THEME, self._figure.picture))
            self._shown, self._step = (diagram, styles), step
        return self._svg

    def _kept(self, diagram: Diagram, step: Step | None) -> dict[int, int]:
        """Follow a step, or its undoing. Otherwise the layout pairs the nodes that are equal."""
        if self._shown and step and step.before is self._shown[0]:
            return step.kept
        if self._step and self._step.before is diagram:
            return {old: new for new, old in self._step.kept.items()}
        return {}

    def place_of(self, step: Step) -> dict[str, list[Any]]:
        """Say what to light up for a step from the diagram on show: nodes by their numbers, and wires by name."""
        assert self._figure is not None
        wires = set(step.wires)
        courses = self._figure.identities.courses if wires else {}
        return {"nodes": [*step.changes], "wires": [name for name, course in courses.items() if wires & {*course}]}
