"""How large things are: in points on a page, or in cells of a terminal."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from importlib.util import find_spec
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

from cupcap.backends.formulas.formula_tokens import LOWERED, RAISED
from cupcap.render.picture import Label, Picture, Point, Run, Runs

FONT = "DejaVu Serif"
"""Labels are measured in matplotlib's own serif, which is wider than whatever may stand in for it."""
FONT_SIZES = {"name": 10.0, "type": 8.0, "phase": 8.0, "note": 7.0, "tag": 7.0, "sign": 14.0, "formula": 10.0}
SMALLEST_TYPE = 7
SCRIPT = 0.72
"""The size of raised and lowered text, beside the rest."""
RISE = {"raised": 0.38, "lowered": -0.2}
BASELINE = 0.32
"""How far the baseline is below the middle of a line, in ems."""

_WORDS = re.compile(r"\w+\W*|\W+")


class Metrics(NamedTuple):
    """The sizes that a layout works with, all whole numbers."""

    smaller: int
    """By how many points the type is smaller than usual."""
    pitch: int
    """The least distance between two wires."""
    margin: int
    """How far a box reaches past its legs and its name."""
    clearance: int
    """The room that each of two neighbours leaves beside itself."""
    indent: int
    """How far a type stands from its wire."""
    line: int
    """The height of a line of text."""
    box: int
    """Half the height of a box."""
    triangle: int
    bend: int
    """The height in which a leg turns sideways."""
    nest: int
    """The height between nested cups."""
    step: int
    """The least height between two things."""
    dot: int
    disc: int
    """The radius of a spider that has a colour and nothing written on it."""
    square: bool
    """Whether wires turn at right angles, as they do in a terminal."""
    direction: str = "down"
    """Which way the wires will run. A layout always runs down, and leaves room for labels as they will lie."""

    @property
    def sideways(self) -> bool:
        """Whether labels will lie along the wires."""
        return self.direction == "right"

    @property
    def wall(self) -> int:
        """The room at each side of the wall of an outline."""
        return self.pitch // 2 if self.square else self.pitch // 2 - 3

    def size(self, kind: str) -> float:
        """Return the font size of a kind of label."""
        return max(FONT_SIZES[kind] - self.smaller, SMALLEST_TYPE)

    def width(self, runs: Runs, kind: str) -> int:
        """Return how long a label is."""
        return cells(spell(runs)) if self.square else _points(runs, self.size(kind))

    @lru_cache(maxsize=1 << 12)  # noqa: B019 (there are only a few metrics)
    def extent(self, runs: Runs, kind: str) -> tuple[int, int]:
        """Return the room that a label takes across the wires, and along them."""
        if not runs:
            return 0, 0
        width = self.width(runs, kind)
        height = min(self.line, int(self.size(kind)) + 4) if kind != "name" else self.line
        return (height, width) if self.sideways else (width, height)

    def broken(self, runs: Runs, kind: str, width: float) -> list[Runs]:
        """Break a label into lines no longer than `width`: after a word and its punctuation, or else anywhere."""
        size, lines, used = self.size(kind), [list[Run]()], 0.0
        for run in runs:
            for word in [run.text] if run.style == "math" else _WORDS.findall(run.text):
                is_whole = run.style == "math" or run_width(word, run.style, size) <= width / 2
                for piece in [word] if is_whole else word:
                    length = run_width(piece, run.style, size)
                    if used and used + length > width:
                        lines.append([])
                        used = 0
                    if lines[-1] and lines[-1][-1].style == run.style != "math":
                        piece = lines[-1].pop().text + piece
                    lines[-1].append(Run(piece, run.style))
                    used += length
        return [*map(tuple, lines)]

    def label(self, kind: str, runs: Runs, x: float, y: float, tone: str = "", tex: str = "") -> Label:
        """Return a label centred on a point."""
        size = self.size(kind)
        width = cells(spell(runs)) if self.square else _points(runs, size)
        return Label(kind, runs, x - width // 2, x - width // 2 + width, y, tone, tex, size)

    def turned(self, picture: Picture) -> Picture:
        """Reflect a layout so that it runs in the direction that is wanted, or reflect it back."""
        if self.direction == "down":
            return picture

        def place(point: Point) -> Point:
            return (point[1], point[0]) if self.sideways else (point[0], picture.height - self.square - point[1])

        if self.sideways:
            return picture.mapped(picture.height, picture.width, place)
        inputs, outputs = (frozenset(map(place, ends)) for ends in (picture.outputs, picture.inputs))
        return picture.mapped(picture.width, picture.height, place)._replace(inputs=inputs, outputs=outputs)


def spell(runs: Runs) -> str:
    """Write runs as plain Unicode."""
    return "".join(_script(text, style) if style in RISE else text for text, style in runs)


def _script(text: str, style: str) -> str:
    if style == "raised":
        return text.translate(RAISED)
    return text.translate(LOWERED) if text.isascii() and text.isdigit() else f"[{text}]"


def cells(text: str) -> int:
    """Return how many columns of a terminal a text takes."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def font_folder() -> Path:
    """Return where matplotlib keeps its fonts, without importing it."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"


@cache
def _face(name: str) -> Any:
    from PIL import ImageFont

    return ImageFont.truetype(str(font_folder() / name), 1000, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=1 << 14)
def _advance(character: str) -> float:
    """A character's width in ems. One that DejaVu lacks is given a whole em, to be safe in any other font."""
    if unicodedata.combining(character):
        return 0
    for face in map(_face, ("DejaVuSerif.ttf", "DejaVuSans.ttf")):
        if (advance := face.getlength(character)) != face.getlength("\uffff") or ord(character) <= 0x52F:
            return float(advance) / 1000
    return 1.05


def run_size(style: str, size: float) -> float:
    """Return the font size of a run in a label of some size."""
    return size * (SCRIPT if style in RISE else 1)


def run_width(text: str, style: str, size: float) -> float:
    """Return the width of a run in points."""
    if style == "math":
        from cupcap.render.mathematics import typeset

        return typeset(text).width * size
    return sum(map(_advance, text)) * run_size(style, size)


@lru_cache(maxsize=1 << 12)
def _points(runs: Runs, size: float) -> int:
    return 2 * ceil(sum(run_width(text, style, size) for text, style in runs) / 2)


POINTS = Metrics(0, 18, 9, 4, 3, 14, 10, 16, 14, 9, 7, 3, 5, False)
TIGHTER = (
    Metrics(0, 14, 6, 3, 2, 14, 10, 14, 12, 8, 6, 3, 5, False),
    Metrics(1, 12, 5, 3, 2, 12, 9, 13, 11, 8, 6, 3, 5, False),
    Metrics(2, 12, 5, 2, 2, 11, 8, 12, 10, 7, 5, 2, 4, False),
    Metrics(3, 10, 4, 2, 2, 10, 7, 10, 9, 7, 5, 2, 4, False),
)
"""What is tried in turn when a picture is too wide: less room, and then type of 9, 8 and 7 points."""
CELLS = Metrics(0, 4, 2, 1, 1, 1, 1, 0, 0, 1, 1, 0, 0, True)
SIDEWAYS_CELLS = Metrics(0, 2, 1, 1, 1, 1, 1, 0, 0, 2, 2, 0, 0, True, "right")
