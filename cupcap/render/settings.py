"""The options of a drawing, checked once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from math import inf
from numbers import Real
from typing import Any

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.errors import DiagramError
from cupcap.render.metrics import CELLS, POINTS, SIDEWAYS_CELLS, Metrics
from cupcap.render.styles import read_styles
from cupcap.render.themes import PADDING, THEMES, Theme

PAGE_WIDTH = 680
"""Where a strip wraps, in points, unless told otherwise."""

_NARROWEST = 10
_CHOICES = {"direction": ("down", "up", "right"), "dialect": ("plain", "tikzit")}


@dataclass(frozen=True)
class Options:
    """What `draw` takes beside the thing and the path."""

    theme: str | Theme = "print"
    labels: Mapping[Any, str] = field(default_factory=dict)
    math: bool = False
    types: bool = True
    shade: bool | None = None
    formula: bool = False
    width: float | None = None
    height: float | None = None
    dpi: float = 200
    direction: str = "down"
    styles: Mapping[Any, Mapping[str, Any]] = field(default_factory=dict)
    steps: str | slice | Sequence[int] | None = None
    highlight: bool = True
    sentence: Diagram | None = None
    dialect: str = "plain"
    is_playing: bool = False
    """Whether frames are shown one at a time. The format says so, and not the caller."""

    @staticmethod
    def of(given: Mapping[str, Any]) -> Options:
        """Check the options that a caller gave. `None` stands for the default."""
        known = [option.name for option in fields(Options) if option.name != "is_playing"]
        if unknown := [name for name in given if name not in known]:
            raise DiagramError(f"A drawing has no option {unknown[0]}. The options are ax, {', '.join(known)}.")
        options = Options(**{name: value for name, value in given.items() if value is not None})
        for name, least, most in ("width", _NARROWEST, inf), ("height", _NARROWEST, inf), ("dpi", _NARROWEST, 10_000):
            if (value := given.get(name)) is not None and not (
                isinstance(value, Real) and least <= float(value) <= most
            ):
                raise DiagramError(
                    f"{name} is a number from {least} {'up' if most == inf else f'to {most}'}, not {value!r}."
                )
        if not isinstance(options.labels, Mapping) or not all(
            isinstance(text, str) for text in options.labels.values()
        ):
            raise DiagramError('labels maps boxes or their names to text, as in labels={"f": "first"}.')
        for name, choices in _CHOICES.items():
            if getattr(options, name) not in choices:
                raise DiagramError(f"{name} is one of {', '.join(choices)}, not {given[name]!r}.")
        steps = options.steps
        if steps not in (None, "grouped", "all") and (
            isinstance(steps, str) or not isinstance(steps, slice | Sequence)
        ):
            raise DiagramError(f'steps is "grouped", "all", a slice or a list of numbers, not {steps!r}.')
        if options.sentence is not None:
            require_diagrams("The option sentence", options.sentence)
        read_styles(options.styles)
        return options

    def metrics(self, terminal: bool = False) -> Metrics:
        """Return the sizes to try first."""
        cells = SIDEWAYS_CELLS if self.direction == "right" else CELLS
        return (cells if terminal else POINTS)._replace(direction=self.direction)

    @property
    def page_height(self) -> float:
        """The height that a page may fill. Unless it is given, it suits a text of the `width`."""
        return (self.height or max(1.5 * (self.width or PAGE_WIDTH), 500)) - 2 * PADDING

    def room(self, metrics: Metrics) -> float:
        """Return the width that a picture may fill before it wraps."""
        return self.width or inf if metrics.square else (self.width or PAGE_WIDTH) - 2 * PADDING

    @property
    def colours(self) -> Theme:
        """The theme itself, if it was given by name."""
        if isinstance(self.theme, Theme):
            return self.theme
        if (name := str(self.theme).replace("color", "colour")) not in THEMES:
            raise DiagramError(f"There is no theme {self.theme!r}. The themes are {', '.join(THEMES)}.")
        return THEMES[name]
