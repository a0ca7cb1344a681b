"""TikZ with named styles: a picture to include, or a document of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import starmap

from cupcap.backends.formulas.latex import escape
from cupcap.errors import LimitError
from cupcap.render.metrics import FONT_SIZES
from cupcap.render.painters.tex import foreign, source
from cupcap.render.picture import CORNERS, ROUND, DrawnShape, Label, Picture, Point, Wire
from cupcap.render.themes import BACKDROPS, DASHES, FILLED, FILLS, PADDING, SPIDER_FILLS, Palette, Pen, layers, symbols

MAX_TEX_POINTS = 16_000

_OPTIONS = re.compile(r"^  \\\w+\[(.*?)\]", re.MULTILINE)


# Pieces are paragraphs, so that a page can break between them. In a box or in mathematics they are stacked instead.
_OPENING = r"\noindent\ifnum\ifmmode1\else\ifinner1\else0\fi\fi=1 \vbox\bgroup\hsize=%gpt\else\bgroup\fi%%"
_FONTS: dict[float, str] = {
    7: r"\scriptsize",
    8: r"\footnotesize",
    9: r"\small",
    10: r"\normalsize",
    11: r"\large",
    12: r"\large",
}
_FONTS |= {13: r"\Large", 14: r"\Large"}


def to_input(pieces: Sequence[Picture], palette: Palette, gap: float) -> str:
    """Return a file to `\\input`, which has a `tikzpicture` for each piece."""
    between = f"\\par\\vskip{max(gap - 2 * PADDING, 0):g}pt\\noindent\n"
    body = between.join(f"{tikz(piece, palette)}%\n" for piece in pieces)
    if pieces[1:]:
        body = f"{_OPENING % (pieces[0].width + 2 * PADDING)}\n\\noindent\n{body}\\par\\egroup%\n"
    else:
        body = f"\\noindent\n{body}"
    characters, has_formula = foreign(body), any(label.tex for piece in pieces for label in piece.labels)
    notes = [
        *[f"% Needs LuaLaTeX, and a font that has {characters}"] * bool(characters),
        rf"% Needs \usepackage{{{'amsmath, ' * has_formula}tikz}}.",
        r"% To restyle every picture: \tikzset{cupcap/.style={wire/.append style=thick}}",
    ]
    return "\n".join([*notes, body])


def tikz(picture: Picture, palette: Palette) -> str:
    """Return a `tikzpicture` whose middle is level with a minus sign. Styles in the document's `cupcap` key win."""
    refuse_huge(picture)
    types = type_styles(palette)
    body = "".join(
        f"  % {heading}\n" + "".join(f"  {line}\n" for line in lines)
        for heading, lines in _layers(picture, types).items()
        if lines
    )
    used = {name for options in set(_OPTIONS.findall(body)) for name in options.split(", ")}
    return "\n".join(
        [
            r"\begin{tikzpicture}[x=1pt, y=-1pt, line cap=round, line join=round, inner sep=0pt,",
            "    baseline={([yshift=-0.58ex]current bounding box.center)},",
            *(f"    {name}/.style={{{style}}}," for name, style in styles(picture, palette) if name in used),
            "    cupcap/.try]",
            body + r"\end{tikzpicture}",
        ]
    )


def refuse_huge(picture: Picture) -> None:
    """Refuse a picture that TeX cannot measure."""
    if max(picture.width, picture.height) > MAX_TEX_POINTS:
        raise LimitError(
            f"This picture is {picture.width:,.0f} × {picture.height:,.0f} points, and TeX's limit is "
            f"{MAX_TEX_POINTS:,} a side. Give it a width, or draw an .svg or a .pdf file."
        )


def type_styles(palette: Palette) -> dict[str, str]:
    """Name the style of each type that has a colour."""
    return {
        name: f"type {name}" if re.fullmatch("[A-Za-z0-9]+", name) else f"type-{at}"
        for at, name in enumerate(palette.types)
    }


def _layers(picture: Picture, types: dict[str, str]) -> dict[str, list[str]]:
    """Return the commands from the back to the front, under headings."""
    corners = (-PADDING, -PADDING), (picture.width + PADDING, picture.height + PADDING)
    behind, shapes = layers(picture)
    return {
        "Points, from the top left corner": [
            r"\path[paper, use as bounding box] {} rectangle {};".format(*map(_point, corners))
        ],
        "Sums and frames": [_shape(shape, shape_styles(shape, types)) for shape in behind],
        "What is about to change": [
            *(_shape(shape, "changing, fill") for shape in shapes if shape.changing),
            *(_wire(wire, types) for wire in picture.wires if wire.tone == "changing"),
        ],
        "Wires": [_wire(wire, types) for wire in picture.wires if wire.tone != "changing"],
        "Shapes": [_shape(shape, shape_styles(shape, types)) for shape in shapes],
        "Symbols": [_wire(wire, types) for wire in symbols(picture)],
        "Names": [_label(label) for label in picture.labels if label.kind != "type"],
        "Types": [_label(label) for label in picture.labels if label.kind == "type"],
    }


def colour_source(colour: str) -> str:
    """Spell a colour as xcolor and TikZiT both read it."""
    red, green, blue = bytes.fromhex(colour[1:])
    if red == green == blue:
        return {0: "black", 255: "white"}.get(red, f"black!{round(100 - red / 2.55)}")
    return f"{{rgb,255: red,{red}; green,{green}; blue,{blue}}}"


def _pen(pen: Pen) -> str:
    stroke = pen.stroke and f"draw={colour_source(pen.stroke)}, line width={pen.width:g}pt"
    dashes = pen.dashed and f"dash pattern=on {DASHES[0]:g}pt off {DASHES[1]:g}pt"
    return _options(stroke, pen.fill and f"fill={colour_source(pen.fill)}", dashes or None)


def styles(picture: Picture, palette: Palette) -> Iterator[tuple[str, str]]:
    """Yield the name and the options of every style that a picture may use."""
    theme, types = palette.theme, type_styles(palette)
    yield "paper", "" if theme.paper == "#ffffff" else f"fill={colour_source(theme.paper)}"
    yield "wire", _pen(palette.wire(Wire([])))
    yield "thick wire", f"line width={palette.wire(Wire([], line='thick')).width:g}pt"
    yield "dashed wire", _pen(Pen("", 0, dashed=True))
    yield "double wire", f"double={colour_source(theme.paper)}, double distance={palette.gap:g}pt, line cap=butt"
    for tone in "link", "symbol", "edge":
        yield tone, _pen(palette.wire(Wire([], tone=tone)))
    for kind in "state", "effect", "spider", "control", "anticontrol", "target", "bar", *CORNERS:
        rounded = kind in CORNERS and f"rounded corners={CORNERS[kind]:g}pt"
        yield kind, _options(_pen(palette.shape(DrawnShape(kind, 0, 0, 0, 0))), rounded or None)
    yield "polygon", "sharp corners"
    yield "heavy", f"line width={palette.shape(DrawnShape('box', 0, 0, 0, 0, line='thick')).width:g}pt"
    for fill in dict.fromkeys([*FILLS.values(), *sorted({shape.fill for shape in picture.shapes} - {""})]):
        yield _fill_style(fill), f"fill={colour_source(fill)}"
    for colour in *SPIDER_FILLS, "other":
        yield f"{colour} spider", _pen(palette.shape(DrawnShape("spider", 0, 0, 0, 0, colour=colour)))
    for name, style in types.items():
        yield style, f"color={colour_source(palette.types[name])}"
    yield "closed", f"color={colour_source(theme.faint)}"
    yield "hollow", f"fill={colour_source(theme.paper)}"
    yield "carrier", f"fill={colour_source(theme.carrier)}"
    yield "faded", f"draw={colour_source(theme.faint)}"
    yield "lit", f"fill={colour_source(theme.glow)}"
    yield "axis", _pen(palette.wire(Wire([], tone="axis")))
    yield (
        "changing",
        f"color={colour_source(theme.glow)}, draw, line width={palette.wire(Wire([], tone='changing')).width:g}pt",
    )
    for kind, size in (FONT_SIZES | {label.kind: label.size for label in picture.labels}).items():
        ink = colour_source(palette.label(Label(kind, (), 0, 0, 0)))
        yield f"{kind} label", f"anchor={'mid west' if kind == 'type' else 'mid'}, font={font_source(size)}, text={ink}"
    yield "closed label", f"text={colour_source(theme.faint)}"
    yield "reversed label", "text=white"
    yield "filled label", "text=black"


def font_source(size: float) -> str:
    """Return the command for type of a size. The standard ones follow the document's."""
    return _FONTS.get(size) or rf"\fontsize{{{size:.2f}}}{{{size:.2f}}}\selectfont"


def _fill_style(fill: str) -> str:
    return f"{next((name for name in FILLS if FILLS[name] == fill), fill[1:])} fill"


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
    return rf"\draw[{wire_styles(wire, types)}] {_point(wire.points[0])}{steps};"


def wire_styles(wire: Wire, types: dict[str, str]) -> str:
    """List the styles of a wire."""
    return _options("wire", types.get(wire.type), wire.tone, wire.line and f"{wire.line} wire")


def shape_styles(shape: DrawnShape, types: dict[str, str]) -> str:
    """List the styles of a shape."""
    is_polygon = shape.kind == "box" and shape.corners
    more = "polygon" if is_polygon else "", shape.fill and _fill_style(shape.fill), shape.line and "heavy"
    return _options(_kind_styles(shape, types), *more, "lit" if shape.changing and shape.kind in BACKDROPS else "")


def label_styles(label: Label) -> str:
    """List the styles of a label."""
    return _options(f"{label.kind} label", f"{label.tone} label" if label.tone not in ("", "carrier") else "")


def label_source(label: Label) -> str:
    """Return the LaTeX of a label."""
    return f"${label.tex}$" if label.tex else "".join(map(source, label.runs))


def _kind_styles(shape: DrawnShape, types: dict[str, str]) -> str:
    faded = "faded" if shape.tone == "closed" else None
    if shape.colour:
        return _options(f"{shape.colour if shape.colour in SPIDER_FILLS else 'other'} spider", faded)
    if shape.kind in BACKDROPS:
        return _options(shape.kind, faded)
    tones = {"closed": "closed, hollow", "carrier": "carrier"} if shape.kind in FILLED else {"closed": "closed"}
    return _options(shape.kind, types.get(shape.type), tones.get(shape.tone))


def _shape(shape: DrawnShape, options: str) -> str:
    kind, left, top, right, bottom = shape[:5]
    if corners := shape.polygon():
        path = (
            " -- +".join([_point(corners[0]), *(_offset(corners[0], corner) for corner in corners[1:])]) + " -- cycle"
        )
    elif kind in ROUND and right - left == bottom - top:
        path = f"{_point(((left + right) / 2, (top + bottom) / 2))} circle[radius={(right - left) / 2:g}pt]"
    else:
        if kind == "spider":
            options += f", rounded corners={shape.radius:g}pt"
        path = f"{_point((left, top))} rectangle +{_offset((left, top), (right, bottom))}"
    return rf"\path[{options}] {path};" + (f" % {escape(shape.name)}" if shape.name else "")


def _label(label: Label) -> str:
    x = label.left if label.kind == "type" else (label.left + label.right) / 2
    return rf"\node[{label_styles(label)}] at {_point((x, label.y))} {{{label_source(label)}}};"
