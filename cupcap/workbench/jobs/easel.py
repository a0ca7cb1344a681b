"""Drawing one diagram after another, so that what stays keeps its name in the SVG and the page can move it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.traversal import nested
from cupcap.errors import LimitError
from cupcap.render.layout.engine import LayoutEngine
from cupcap.render.layout.figure import Figure
from cupcap.render.layout.placing import FigureOptions
from cupcap.render.metrics import POINTS
from cupcap.render.naming import Labeller
from cupcap.render.painters.svg import svg
from cupcap.render.settings import PAGE_WIDTH
from cupcap.render.styles import read_styles
from cupcap.render.themes import THEMES, Palette, Theme
from cupcap.rewrite.derivation import Step

MAX_NODES = 1_000
_MAX_READY = 8

# The page's style sheet gives these their values, so that it can turn dark without a new picture.
_THEME = Theme._make(
    [
        *(f"var(--{name})" for name in Theme._fields[:-1]),
        tuple(f"var(--wire-{at})" for at in range(len(THEMES["colour"].wires))),
    ]
)


class _Painting(NamedTuple):
    diagram: Diagram
    step: Step | None
    styles: Mapping[str, Any]
    figure: Figure
    svg: str


class Easel:
    """One place on the page. What it drew last decides only the names, and never the layout."""

    def __init__(self) -> None:
        self._shown: _Painting | None = None
        self._ready: list[_Painting] = []
        """Those whose names agree with the one on show: itself, the one before it, and any that were prepared."""

    def show(self, diagram: Diagram, step: Step | None = None, styles: Mapping[str, Any] | None = None) -> str:
        """Return a diagram's SVG. `step` is the one that led to it."""
        painting = self._painting(diagram, step, styles or {})
        if painting is not self._shown:
            self._ready = [self._shown, painting] if self._shown else [painting]
            self._shown = painting
        return painting.svg

    def prepare(self, diagram: Diagram, step: Step | None, styles: Mapping[str, Any]) -> str:
        """Return what `show` would, and keep it for then."""
        return self._painting(diagram, step, styles).svg

    def _painting(self, diagram: Diagram, step: Step | None, styles: Mapping[str, Any]) -> _Painting:
        for painting in self._ready:
            if painting.diagram is diagram and painting.styles == styles:
                return painting
        if (size := sum(1 for _ in nested(diagram)) + len(diagram.dom)) > MAX_NODES:
            raise LimitError(f"The workbench has a limit of {MAX_NODES:,} nodes, and this diagram has {size:,}.")
        names = Labeller([diagram], {}, False, True, POINTS.square, read_styles(styles))
        look = FigureOptions(POINTS, names, True, None, PAGE_WIDTH, False, {}, hurried=bool(diagram.net.origins))
        before = self._shown.figure if self._shown else None
        figure = LayoutEngine(look).figure(diagram, None, before, self._kept(diagram, step))
        painting = _Painting(diagram, step, styles, figure, svg(figure.picture, Palette(_THEME, figure.picture)))
        self._ready = [*self._ready[:2], *self._ready[2:][-_MAX_READY:], painting]
        return painting

    def _kept(self, diagram: Diagram, step: Step | None) -> dict[int, int]:
        """Follow a step, or its undoing. Otherwise the layout pairs the nodes that are equal."""
        shown = self._shown
        if shown and step and step.before is shown.diagram:
            return step.kept
        if shown and shown.step and shown.step.before is diagram:
            return {old: new for new, old in shown.step.kept.items()}
        return {}

    def place_of(self, step: Step) -> dict[str, list[Any]]:
        """Say what to light up for a step from the diagram on show: nodes by their numbers, and wires by name."""
        assert self._shown is not None
        wires = set(step.wires)
        courses = self._shown.figure.identities.courses if wires else {}
        return {"nodes": [*step.changes], "wires": [name for name, course in courses.items() if wires & {*course}]}
