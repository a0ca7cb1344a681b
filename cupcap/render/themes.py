"""Colours and line widths, which every painter takes from here."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cupcap.render.picture import DrawnShape, Label, Picture, Wire

PADDING = 4
"""The margin round a picture, in points."""
GLOW = 7.0
"""The width of the highlight on what is about to change."""
DASHES = (3.0, 2.0)
UNFILLED = frozenset({"outline", "sum", "loop", "spider", "bar"})
"""The shapes that are all ink, or only an edge."""


class Theme(NamedTuple):
    """Colours as `#rrggbb`. With `wires`, each basic type has its own."""

    paper: str
    ink: str
    soft: str
    faint: str
    fill: str
    carrier: str
    glow: str
    wires: tuple[str, ...] = ()


THEMES = {
    "print": Theme("#ffffff", "#000000", "#4d4d4d", "#8c8c8c", "#ffffff", "#a6a6a6", "#ffe08a"),
    # Okabe and Ito's colours, which readers with any common kind of colour blindness tell apart.
    "colour": Theme(
        *("#ffffff", "#1a1a1a", "#4d4d4d", "#a0a0a0", "#f3f1ea", "#f0c75e", "#fbeca0"),
        wires=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    ),
    "dark": Theme(
        *("#16181d", "#ececec", "#b8bcc4", "#6f747e", "#2a2e37", "#b98f2c", "#665720"),
        wires=("#56b4e9", "#e69f00", "#2fc79b", "#e08fbf", "#f0e442", "#f07f45"),
    ),
}


class Pen(NamedTuple):
    """How one thing is painted. An empty colour is none."""

    stroke: str
    width: float
    fill: str = ""
    dashed: bool = False


class Palette:
    """A theme applied to some pictures. Nouns and sentences always have the first two colours."""

    def __init__(self, theme: Theme, *pictures: Picture) -> None:
        self.theme = theme
        names = {thing.type for picture in pictures for things in (picture.wires, picture.shapes) for thing in things}
        names.discard("")
        standard = ["n", "s"] if names & {"n", "s"} else []
        ranks = {name: at for at, name in enumerate(standard + sorted(names - {*standard})) if name in names}
        self.types = {name: theme.wires[at % len(theme.wires)] for name, at in ranks.items()} if theme.wires else {}

    def strokes(self, picture: Picture) -> Iterator[tuple[Wire | DrawnShape, Pen]]:
        """Yield a picture's wires and shapes with their pens, from the back to the front."""
        shapes = [shape for shape in picture.shapes if shape.kind != "swap"]
        yield from ((shape, Pen(self.theme.glow, GLOW, self.theme.glow)) for shape in shapes if shape.changing)
        yield from ((wire, self.wire(wire)) for wire in picture.wires)
        yield from ((shape, self.shape(shape)) for shape in shapes)

    def wire(self, wire: Wire) -> Pen:
        """Return the pen for a wire."""
        if wire.tone == "changing":
            return Pen(self.theme.glow, GLOW)
        if wire.tone:
            return Pen(self.theme.faint, 0.5 if wire.tone == "axis" else 0.9)
        return Pen(self.types.get(wire.type, self.theme.ink), 1.1 if self.types else 0.9)

    def shape(self, shape: DrawnShape) -> Pen:
        """Return the pen for a shape."""
        theme = self.theme
        ink = theme.faint if shape.tone == "closed" else self.types.get(shape.type, theme.ink)
        if shape.kind == "outline":
            return Pen(theme.faint, 0.6, dashed=True)
        if shape.kind in UNFILLED:
            return Pen("", 0, ink) if shape.kind in ("spider", "bar") else Pen(ink, 0.9)
        return Pen(ink, 0.9, {"carrier": theme.carrier, "closed": theme.paper}.get(shape.tone, theme.fill))

    def label(self, label: Label) -> str:
        """Return the colour of a label."""
        if label.tone == "closed":
            return self.theme.faint
        return self.theme.soft if label.kind in ("type", "note") else self.theme.ink
