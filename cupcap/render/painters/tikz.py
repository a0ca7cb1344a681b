"""TikZ with named styles: a picture to include, or a document of its own."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator

from cupcap.backends.latex import escape
from cupcap.errors import LimitError
from cupcap.render.metrics import FONT_SIZES
from cupcap.render.picture import CORNERS, Label, Picture, Point, Run, Shape, Wire
from cupcap.render.themes import DASHES, GLOW, PADDING, UNFILLED, Palette, Pen

MAX_TEX_POINTS = 16_000

_RUNS = {"italic": r"\textit{%s}", "raised": r"\textsuperscript{\itshape %s}", "lowered": r"\textsubscript{%s}"}
# Any character but those that pdfLaTeX sets with no package: accented letters, quotation marks and dashes.
_FOREIGN = re.compile("[^\n -~¡-ª¬-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĴ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-ž–—‘’“”†…€]")
_DOCUMENT = r"""%s\documentclass[tikz]{standalone}
\usepackage{amsmath}
%s\begin{document}
%s\end{document}
"""
_FONTS = r"""\usepackage{iftex}\RequireLuaTeX
\usepackage{fontspec}
%% What the main font lacks comes from the first fallback that has it. A character that none has is an error.
\tracinglostchars=3
\def\fallbacks{}
\newcommand\fallback[1]{\IfFontExistsTF{#1}{\edef\fallbacks{\fallbacks'#1:mode=harf;',}}{}}
%s
\directlua{luaotfload.add_fallback('others', {\fallbacks})}
\setmainfont{Latin Modern Roman}[Ligatures=TeXOff, RawFeature={fallback=others}]
"""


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
    corners = (-PADDING, -PADDING), (picture.width + PADDING, picture.height + PADDING)
    shapes = [shape for shape in picture.shapes if shape.kind != "swap"]
    body = [
        r"\path[paper] {} rectangle {};".format(*map(_point, corners)),
        *(_shape(shape, "changing, fill") for shape in shapes if shape.changing),
        *(_wire(wire, types) for wire in picture.wires),
        *(_shape(shape, _shape_styles(shape, types)) for shape in shapes),
        *map(_label, picture.labels),
    ]
    used = {
        name
        for options in re.findall(r"^\\\w+\[(.*?)\]", "\n".join(body), re.MULTILINE)
        for name in options.split(", ")
    }
    styles = [f"{name}/.style={{{style}}}," for name, style in _styles(palette, types) if name in used]
    foreign = "".join(sorted(set(_FOREIGN.findall("".join(body)))))
    return "\n".join(
        [
            *[f"% Needs LuaLaTeX, and a font that has {foreign}"] * bool(foreign),
            rf"% Needs \usepackage{{{'amsmath, ' * any(label.tex for label in picture.labels)}tikz}}.",
            r"% To restyle every picture: \tikzset{cupcap/.style={wire/.append style=thick}}",
            r"\begin{tikzpicture}[x=1pt, y=-1pt, line cap=round, line join=round, inner sep=0pt,",
            *(f"    {style}" for style in styles),
            "    cupcap/.try]",
            *(f"  {line}" for line in body),
            "\\end{tikzpicture}\n",
        ]
    )


def tex(picture: Picture, palette: Palette) -> str:
    """Return a document that holds the picture alone."""
    body = tikz(picture, palette)
    if not (foreign := _FOREIGN.findall(body)):
        return _DOCUMENT % ("", "", body)
    wide = any(unicodedata.east_asian_width(character) in "WF" for character in foreign)
    fonts = ["DejaVu Serif", "DejaVu Sans", *["Noto Serif CJK SC", "Noto Sans CJK SC"] * wide]
    preamble = _FONTS % "\n".join(rf"\fallback{{{font}}}" for font in fonts)
    if any(unicodedata.bidirectional(character) in ("R", "AL") for character in foreign):
        preamble += "\\usepackage[english, bidi=basic, layout=graphics]{babel}\n"
    return _DOCUMENT % ("% !TEX program = lualatex\n", preamble, body)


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
    for kind in ("state", "effect", "box", "scalar", "sum", "outline", "loop", "spider", "bar"):
        rounded = kind in CORNERS and kind != "spider" and f"rounded corners={CORNERS[kind]:g}pt"
        yield kind, _options(_pen(palette.shape(Shape(kind, 0, 0, 0, 0))), rounded or None)
    for name, style in types.items():
        yield style, f"color={_colour(palette.types[name])}"
    yield "closed", f"color={_colour(theme.faint)}"
    yield "hollow", f"fill={_colour(theme.paper)}"
    yield "carrier", f"fill={_colour(theme.carrier)}"
    yield "axis", _pen(palette.wire(Wire([], tone="axis")))
    yield "changing", f"color={_colour(theme.glow)}, draw, line width={GLOW:g}pt"
    for kind, size in FONT_SIZES.items():
        font = {7: r"\scriptsize", 8: r"\footnotesize", 10: r"\normalsize", 14: r"\Large"}[int(size)]
        ink = _colour(palette.label(Label(kind, (), 0, 0, 0)))
        yield f"{kind} label", f"anchor={'mid west' if kind == 'type' else 'mid'}, font={font}, text={ink}"
    yield "closed label", f"text={_colour(theme.faint)}"


def _options(*options: str | None) -> str:
    return ", ".join(filter(None, options))


def _point(point: Point) -> str:
    return f"({round(point[0], 1):g},{round(point[1], 1):g})"


def _wire(wire: Wire, types: dict[str, str]) -> str:
    steps = "".join(
        f" -- {_point(end)}" if (a, b) == (start, end) else f" .. controls {_point(a)} and {_point(b)} .. {_point(end)}"
        for start, a, b, end in wire.curves()
    )
    return rf"\draw[{_options('wire', types.get(wire.type), wire.tone)}] {_point(wire.points[0])}{steps};"


def _shape_styles(shape: Shape, types: dict[str, str]) -> str:
    tones = {"closed": "closed, hollow", "carrier": "carrier"} if shape.kind not in UNFILLED else {"closed": "closed"}
    return _options(shape.kind, types.get(shape.type), tones.get(shape.tone))


def _shape(shape: Shape, options: str) -> str:
    kind, left, top, right, bottom = shape[:5]
    if corners := shape.triangle():
        path = " -- ".join([*map(_point, corners), "cycle"])
    elif kind == "spider":
        path = f"{_point(((left + right) / 2, (top + bottom) / 2))} circle[radius={(right - left) / 2:g}pt]"
    else:
        path = f"{_point((left, top))} rectangle {_point((right, bottom))}"
    return rf"\path[{options}] {path};"


def _run(run: Run) -> str:
    return f"${run.text}$" if run.style == "math" else _RUNS.get(run.style, "%s") % escape(run.text)


def _label(label: Label) -> str:
    text = f"${label.tex}$" if label.tex else "".join(map(_run, label.runs))
    x = label.left if label.kind == "type" else (label.left + label.right) / 2
    options = _options(f"{label.kind} label", "closed label" if label.tone == "closed" else None)
    return rf"\node[{options}] at {_point((x, label.y))} {{{text}}};"
