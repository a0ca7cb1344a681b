"""TikZ with named styles: a picture to include, or a document of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import starmap

from cupcap.backends.formulas.latex import escape
from cupcap.errors import LimitError
from cupcap.render.metrics import FONT_SIZES
from cupcap.render.painters.tex import foreign, source
from cupcap.render.picture import CORNERS, DrawnShape, Label, Picture, Point, Wire
from cupcap.render.themes import BACKDROPS, DASHES, FILLED, GLOW, PADDING, SPIDER_FILLS, Palette, Pen, layers

MAX_TEX_POINTS = 16_000

_OPTIONS = re.compile(r"^  \\\w+\[(.*?)\]", re.MULTILINE)


def tikz(picture: Picture, palette: Palette) -> str:
    """Return a `tikzpicture` to `\\input`. Styles in the document's own `cupcap` key win over the ones here."""
    if max(picture.width, picture.height) > MAX_TEX_POINTS:
        raise LimitError(
            f"This picture is {picture.width:,.0f} × {picture.height:,.0f} points, and TeX's limit is "
            f"{MAX_TEX_POINTS:,} a side. Draw an .svg or a .pdf file."
        )
    types = {
        name: f"type {name}" if re.fullmatch("[A-Za-z0-9]+", name) else f"type-{at}"
        for at, name in enumerate(palette.types)
    }
    body = "".join(
        f"  % {heading}\n" + "".join(f"  {line}\n" for line in lines)
        for heading, lines in _layers(picture, types).items()
        if lines
    )
    used = {name for options in set(_OPTIONS.findall(body)) for name in options.split(", ")}
    characters = foreign(body)
    return "\n".join(
        [
            *[f"% Needs LuaLaTeX, and a font that has {characters}"] * bool(characters),
            rf"% Needs \usepackage{{{'amsmath, ' * any(label.tex for label in picture.labels)}tikz}}.",
            r"% To restyle every picture: \tikzset{cupcap/.style={wire/.append style=thick}}",
            r"\begin{tikzpicture}[x=1pt, y=-1pt, line cap=round, line join=round, inner sep=0pt,",
            *(f"    {name}/.style={{{style}}}," for name, style in _styles(palette, types) if name in used),
            "    cupcap/.try]",
            body + "\\end{tikzpicture}\n",
        ]
    )


def _layers(picture: Picture, types: dict[str, str]) -> dict[str, list[str]]:
    """Return the commands from the back to the front, under headings."""
    corners = (-PADDING, -PADDING), (picture.width + PADDING, picture.height + PADDING)
    behind, shapes = layers(picture)
    return {
        "Points, from the top left corner": [r"\path[paper] {} rectangle {};".format(*map(_point, corners))],
        "Sums and frames": [_shape(shape, _shape_styles(shape, types)) for shape in behind],
        "What is about to change": [
            *(_shape(shape, "changing, fill") for shape in shapes if shape.changing),
            *(_wire(wire, types) for wire in picture.wires if wire.tone == "changing"),
        ],
        "Wires": [_wire(wire, types) for wire in picture.wires if wire.tone != "changing"],
        "Shapes": [_shape(shape, _shape_styles(shape, types)) for shape in shapes],
        "Names": [_label(label) for label in picture.labels if label.kind != "type"],
        "Types": [_label(label) for label in picture.labels if label.kind == "type"],
    }


def _colour(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    if red == green == blue:
        return {0: "black", 255: "white"}.get(red, f"black!{round(100 - red / 2.55)}")
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"


def _pen(pen: Pen) -> str:
    stroke = pen.stroke and f"draw={_colour(pen.stroke)}, line width={pen.width:g}pt"
    dashes = pen.dashed and f"dash pattern=on {DASHES[0]:g}pt off {DASHES[1]:g}pt"
    return _options(stroke, pen.fill and f"fill={_colour(pen.fill)}", dashes or None)


def _styles(palette: Palette, types: dict[str, str]) -> Iterator[tuple[str, str]]:
    theme = palette.theme
    yield "paper", "" if theme.paper == "#ffffff" else f"fill={_colour(theme.paper)}"
    yield "wire", _pen(palette.wire(Wire([])))
    for kind in ("state", "effect", "box", "scalar", "sum", "frame", "hole", "outline", "loop", "spider", "bar"):
        rounded = kind in CORNERS and f"rounded corners={CORNERS[kind]:g}pt"
        yield kind, _options(_pen(palette.shape(DrawnShape(kind, 0, 0, 0, 0))), rounded or None)
    for colour in *SPIDER_FILLS, "other":
        yield f"{colour} spider", _pen(palette.shape(DrawnShape("spider", 0, 0, 0, 0, colour=colour)))
    for name, style in types.items():
        yield style, f"color={_colour(palette.types[name])}"
    yield "closed", f"color={_colour(theme.faint)}"
    yield "hollow", f"fill={_colour(theme.paper)}"
    yield "carrier", f"fill={_colour(theme.carrier)}"
    yield "faded", f"draw={_colour(theme.faint)}"
    yield "lit", f"fill={_colour(theme.glow)}"
    yield "axis", _pen(palette.wire(Wire([], tone="axis")))
    yield "changing", f"color={_colour(theme.glow)}, draw, line width={GLOW:g}pt"
    for kind, size in FONT_SIZES.items():
        font = {7: r"\scriptsize", 8: r"\footnotesize", 10: r"\normalsize", 14: r"\Large"}[int(size)]
        ink = _colour(palette.label(Label(kind, (), 0, 0, 0)))
        yield f"{kind} label", f"anchor={'mid west' if kind == 'type' else 'mid'}, font={font}, text={ink}"
    yield "closed label", f"text={_colour(theme.faint)}"
    yield "reversed label", "text=white"


def _options(*options: str | None) -> str:
    return ", ".join(filter(None, options))


def _point(point: Point) -> str:
    return f"({point[0]:.1f},{point[1]:.1f})".replace(".0", "")


def _offset(start: Point, end: Point) -> str:
    return _point((end[0] - start[0], end[1] - start[1]))


def _curve(start: Point, a: Point, b: Point, end: Point) -> str:
    """Controls are given from their ends, so that a curve keeps its directions when someone moves an end."""
    if (a, b) == (start, end):
        return f" -- {_point(end)}"
    return f" .. controls +{_offset(start, a)} and +{_offset(end, b)} .. {_point(end)}"


def _wire(wire: Wire, types: dict[str, str]) -> str:
    steps = "".join(starmap(_curve, wire.curves()))
    return rf"\draw[{_options('wire', types.get(wire.type), wire.tone)}] {_point(wire.points[0])}{steps};"


def _shape_styles(shape: DrawnShape, types: dict[str, str]) -> str:
    faded = "faded" if shape.tone == "closed" else None
    if shape.colour:
        return _options(f"{shape.colour if shape.colour in SPIDER_FILLS else 'other'} spider", faded)
    if shape.kind in BACKDROPS:
        return _options(shape.kind, faded, "lit" if shape.changing else None)
    tones = {"closed": "closed, hollow", "carrier": "carrier"} if shape.kind in FILLED else {"closed": "closed"}
    return _options(shape.kind, types.get(shape.type), tones.get(shape.tone))


def _shape(shape: DrawnShape, options: str) -> str:
    kind, left, top, right, bottom = shape[:5]
    if corners := shape.triangle():
        path = (
            " -- +".join([_point(corners[0]), *(_offset(corners[0], corner) for corner in corners[1:])]) + " -- cycle"
        )
    elif kind == "spider" and right - left == bottom - top:
        path = f"{_point(((left + right) / 2, (top + bottom) / 2))} circle[radius={(right - left) / 2:g}pt]"
    else:
        if kind == "spider":
            options += f", rounded corners={shape.radius:g}pt"
        path = f"{_point((left, top))} rectangle +{_offset((left, top), (right, bottom))}"
    return rf"\path[{options}] {path};" + (f" % {escape(shape.name)}" if shape.name else "")


def _label(label: Label) -> str:
    text = f"${label.tex}$" if label.tex else "".join(map(source, label.runs))
    x = label.left if label.kind == "type" else (label.left + label.right) / 2
    options = _options(f"{label.kind} label", f"{label.tone} label" if label.tone in ("closed", "reversed") else None)
    return rf"\node[{options}] at {_point((x, label.y))} {{{text}}};"
