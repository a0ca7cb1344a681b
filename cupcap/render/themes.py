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
FILLED = frozenset({"box", "state", "effect", "scalar", "meter"})
"""The shapes whose fill shows their tone."""
BACKDROPS = frozenset({"sum", "frame", "hole"})
"""The shapes that lie behind the wires, because they hold diagrams."""
UNEDGED = frozenset({"swap", "ket", "ground", "cross"})
"""The shapes of which only the wires, the name or the symbol is seen."""
THICK = 2.4
"""How many times wider a thick line is."""

_GREEN, _RED, _GREY = "#ccf5cc", "#f29393", "#bdbdbd"
FILLS = {
    "green": _GREEN,
    "red": _RED,
    "grey": _GREY,
    "gray": _GREY,
    "white": "#ffffff",
    "black": "#000000",
    "blue": "#a3c9f7",
    "yellow": "#fff27a",
    "orange": "#fbbf77",
    "purple": "#cfaaf0",
}
"""The same in every theme. The red is much darker than the green, so that the two differ without colour too."""
SPIDER_FILLS = {"Z": _GREEN, "X": _RED, **FILLS}
OTHER_FILL = "#e6e1d3"
"""The fill of a spider whose colour is none of those, and so is written on it."""


class Theme(NamedTuple):
    """Colours as `#rrggbb`. With `wires`, each basic type has its own."""

    paper: str
    ink: str
    soft: str
    faint: str
    fill: str
    carrier: str
    glow: str
    frame: str
    wires: tuple[str, ...] = ()


THEMES = {
    "print": Theme("#ffffff", "#000000", "#4d4d4d", "#8c8c8c", "#ffffff", "#a6a6a6", "#ffe08a", "#e8e8e8"),
    # Okabe and Ito's colours, which readers with any common kind of colour blindness tell apart.
    "colour": Theme(
        *("#ffffff", "#1a1a1a", "#4d4d4d", "#a0a0a0", "#f3f1ea", "#f0c75e", "#fbeca0", "#dfe9f2"),
        wires=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"),
    ),
    "dark": Theme(
        *("#16181d", "#ececec", "#b8bcc4", "#6f747e", "#2a2e37", "#b98f2c", "#665720", "#2c3a4d"),
        wires=("#56b4e9", "#e69f00", "#2fc79b", "#e08fbf", "#f0e442", "#f07f45"),
    ),
}


class Pen(NamedTuple):
    """How one thing is painted. An empty colour is none."""

    stroke: str
    width: float
    fill: str = ""
    dashed: bool = False
    cap: str = "round"


def layers(picture: Picture) -> tuple[list[DrawnShape], list[DrawnShape]]:
    """Return the shapes to paint behind the wires, and those in front."""
    behind = [shape for shape in picture.shapes if shape.kind in BACKDROPS]
    return behind, [shape for shape in picture.shapes if shape.kind not in BACKDROPS and shape.kind not in UNEDGED]


def symbols(picture: Picture) -> list[Wire]:
    """Return the strokes that lie over the shapes."""
    marked = (shape for shape in picture.shapes if shape.kind in ("target", "cross", "meter", "ground"))
    return [Wire(path, tone="symbol") for shape in marked for path in shape.symbol()]


def tone_on(fill: str) -> str:
    """Return the tone of a label that can be read on a fill."""
    red, green, blue = bytes.fromhex(fill[1:])
    return "reversed" if 0.3 * red + 0.59 * green + 0.11 * blue < 120 else "filled"


class Palette:
    """A theme applied to some pictures. Nouns and sentences always have the first two colours."""

    def __init__(self, theme: Theme, *pictures: Picture, weight: float = 1) -> None:
        self.theme, self.weight, self._line = theme, weight, round(0.9 * weight, 2)
        self._pens: dict[tuple[str, str, str], Pen] = {}
        names = {thing.type for picture in pictures for things in (picture.wires, picture.shapes) for thing in things}
        names.discard("")
        standard = ["n", "s"] if names & {"n", "s"} else []
        ranks = {name: at for at, name in enumerate(standard + sorted(names - {*standard})) if name in names}
        self.types = {name: theme.wires[at % len(theme.wires)] for name, at in ranks.items()} if theme.wires else {}

    def strokes(self, picture: Picture) -> Iterator[tuple[Wire | DrawnShape, Pen]]:
        """Yield a picture's wires and shapes with their pens, from the back to the front."""
        behind, in_front = layers(picture)
        yield from ((shape, self.shape(shape)) for shape in behind)
        glow = self.wire(Wire([], tone="changing"))._replace(fill=self.theme.glow)
        yield from ((shape, glow) for shape in in_front if shape.changing)
        for wire in picture.wires:
            yield wire, self.wire(wire)
            if wire.line == "double":
                yield Wire(wire.points), Pen(self.theme.paper, self.gap, cap="butt")
        yield from ((shape, self.shape(shape)) for shape in in_front)
        yield from ((wire, self.wire(wire)) for wire in symbols(picture))

    @property
    def gap(self) -> float:
        """The room between the two lines of a double wire."""
        return round(1.5 * self._line, 2)

    def wire(self, wire: Wire) -> Pen:
        """Return the pen for a wire."""
        if (key := (wire.type, wire.tone, wire.line)) not in self._pens:
            self._pens[key] = self._pen(wire)
        return self._pens[key]

    def _pen(self, wire: Wire) -> Pen:
        theme = self.theme
        if wire.tone == "changing":
            return Pen(theme.glow, round(GLOW * self.weight**2, 1))
        if wire.tone in ("axis", "outline"):
            return Pen(theme.faint, 0.5, dashed=wire.tone == "outline")
        ink = theme.faint if wire.tone == "closed" else self.types.get(wire.type, theme.ink)
        width = self._line + 0.2 * bool(self.types and not wire.tone)
        widths = {"thick": THICK * self._line, "double": 2 * self._line + self.gap}
        cap = "butt" if wire.line == "double" else "round"
        return Pen(ink, round(widths.get(wire.line, width), 2), "", wire.line == "dashed", cap)

    def shape(self, shape: DrawnShape) -> Pen:
        """Return the pen for a shape."""
        theme, kind = self.theme, shape.kind
        ink = theme.faint if shape.tone == "closed" else self.types.get(shape.type, theme.ink)
        width = round(self._line * (2 if shape.line == "thick" else 1), 2)
        if kind in FILLED:
            fill = {"carrier": theme.carrier, "closed": theme.paper}.get(shape.tone, theme.fill)
            return Pen(ink, width, shape.fill or fill)
        if shape.colour:
            return Pen(ink, width, shape.fill or SPIDER_FILLS.get(shape.colour, OTHER_FILL))
        if kind in ("anticontrol", "target"):
            return Pen(ink, width, theme.paper)
        if kind in BACKDROPS:
            fill = shape.fill or {"frame": theme.frame, "hole": theme.paper}.get(kind, "")
            fill = theme.glow if shape.changing else fill
            return Pen(theme.faint, 0.6, fill) if kind == "hole" else Pen(ink, width, fill)
        if kind == "outline":
            return Pen(theme.faint, 0.6, dashed=True)
        return Pen(ink, width) if kind == "loop" else Pen("", 0, ink)

    def label(self, label: Label) -> str:
        """Return the colour of a label."""
        if label.kind == "phase" or label.tone in ("filled", "reversed"):
            return "#ffffff" if label.tone == "reversed" else "#000000"
        if label.tone == "closed":
            return self.theme.faint
        return self.theme.soft if label.kind in ("type", "note", "tag") else self.theme.ink
