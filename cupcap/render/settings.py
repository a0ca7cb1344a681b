"""The options of a drawing, checked once."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from math import inf
from numbers import Real
from typing import Any

from cupcap.errors import DiagramError
from cupcap.render.metrics import Metrics
from cupcap.render.themes import PADDING, THEMES, Theme

PAGE_WIDTH = 680
"""Where a strip wraps, in points, unless told otherwise."""

_NARROWEST = 10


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
    dpi: float = 200

    @staticmethod
    def of(given: Mapping[str, Any]) -> Options:
        """Check the options that a caller gave. `None` stands for the default."""
        known = [option.name for option in fields(Options)]
        if unknown := [name for name in given if name not in known]:
            raise DiagramError(f"A drawing has no option {unknown[0]}. The options are ax, {', '.join(known)}.")
        options = Options(**{name: value for name, value in given.items() if value is not None})
        for name, least, most in ("width", _NARROWEST, inf), ("dpi", _NARROWEST, 10_000):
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
        return options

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
