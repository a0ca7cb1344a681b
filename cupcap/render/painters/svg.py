"""SVG, with text that can be selected and searched."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from html import escape

from cupcap.render.metrics import BASELINE, FONT, RISE, run_size, run_width
from cupcap.render.picture import DrawnShape, Label, Picture, Point, Runs, Wire
from cupcap.render.themes import DASHES, PADDING, Palette, Pen


def svg(picture: Picture, palette: Palette) -> str:
    """Return an SVG element whose unit is the point."""
    width, height = picture.width + 2 * PADDING, picture.height + 2 * PADDING
    bounds = f'x="{-PADDING}" y="{-PADDING}" width="{width:g}" height="{height:g}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:g}pt" height="{height:g}pt" '
        f'viewBox="{-PADDING} {-PADDING} {width:g} {height:g}" role="img" style="max-width:100%;height:auto">',
        f'<rect {bounds} fill="{palette.theme.paper}"/>',
        '<g fill="none" stroke-linecap="round" stroke-linejoin="round">',
        *(_wire(each, pen) if isinstance(each, Wire) else _shape(each, pen) for each, pen in palette.strokes(picture)),
        f'</g>\n<g font-family="{FONT},Georgia,serif" xml:space="preserve">',
        *(element for label in picture.labels for element in _label(label, palette.label(label))),
        "</g>\n</svg>\n",
    ]
    return "\n".join(lines)


@lru_cache(maxsize=1 << 12)
def _number(value: float) -> str:
    return f"{round(value, 2) + 0:.10g}"


@lru_cache(maxsize=1 << 12)
def _point(point: Point) -> str:
    return f"{_number(point[0])} {_number(point[1])}"


@lru_cache(maxsize=256)
def _paint(pen: Pen) -> str:
    stroke = f' stroke="{pen.stroke}" stroke-width="{pen.width:g}"' if pen.stroke else ""
    dashes = f' stroke-dasharray="{DASHES[0]:g} {DASHES[1]:g}"' if pen.dashed else ""
    cap = "" if pen.cap == "round" else f' stroke-linecap="{pen.cap}"'
    return stroke + dashes + cap + (f' fill="{pen.fill}"' if pen.fill else "")


def _wire(wire: Wire, pen: Pen) -> str:
    curves = (
        f"L{_point(end)}" if (a, b) == (start, end) else f"C{_point(a)} {_point(b)} {_point(end)}"
        for start, a, b, end in wire.curves()
    )
    joined = f' data-class="{wire.joined}"' if wire.joined >= 0 else ""
    joined += _identity("wire", wire.identity, wire.nodes)
    return f'<path d="M{_point(wire.points[0])}{"".join(curves)}"{_paint(pen)}{joined}/>'


@lru_cache(maxsize=1 << 10)
def _identity(kind: str, identity: str, nodes: tuple[int, ...] = ()) -> str:
    """The numbers of nodes are those in the whole diagram's net, so what is inside a sum or a frame has none."""
    numbers = f' data-nodes="{" ".join(map(str, nodes))}"' if nodes and "/" not in identity else ""
    return f' data-{kind}="{identity}"{numbers}' if identity else ""


def _shape(shape: DrawnShape, pen: Pen) -> str:
    look = _paint(pen) + _identity("node", shape.identity, (shape.node,))
    if corners := shape.polygon():
        return f'<path class="{shape.kind}" d="M{"L".join(map(_point, corners))}Z"{look}/>'
    kind, left, top, right, bottom = shape[:5]
    bounds = f'x="{_number(left)}" y="{_number(top)}" width="{_number(right - left)}" height="{_number(bottom - top)}"'
    return f'<rect class="{kind}" {bounds} rx="{shape.radius:g}"{look}/>'


def _label(label: Label, colour: str) -> Iterator[str]:
    size = label.size
    y = label.y + BASELINE * size
    if "math" in [run.style for run in label.runs]:
        yield from _with_mathematics(label, colour, y)
        return
    x = label.left if label.kind == "type" else (label.left + label.right) / 2
    anchor = "" if label.kind == "type" else ' text-anchor="middle"'
    place = f'x="{_number(x)}" y="{_number(y)}"{anchor}'
    look = f'font-size="{size:.3g}" fill="{colour}"{_identity("node", label.identity)}'
    yield f"<text {place} {look}>{_spans(label.runs, size)}</text>"


@lru_cache(maxsize=1 << 10)
def _spans(runs: Runs, size: float) -> str:
    spans, level = [], 0.0
    for text, style in runs:
        rise = RISE.get(style, 0) * size
        shift = f' dy="{_number(level - rise)}"' if rise != level else ""
        slant = ' font-style="italic"' if style in ("italic", "raised") else ""
        smaller = f' font-size="{_number(run_size(style, size))}"' if rise else ""
        look, level = shift + slant + smaller, rise
        spans.append(f"<tspan{look}>{escape(text, False)}</tspan>" if look else escape(text, False))
    return "".join(spans)


def _with_mathematics(label: Label, colour: str, y: float) -> Iterator[str]:
    """Set each run by itself. Mathematics is drawn as outlines, with its source as its title."""
    from cupcap.render.mathematics import typeset

    x, size = label.left, label.size
    for run in label.runs:
        width = run_width(*run, size)
        if run.style == "math":
            steps = "".join(
                op + " ".join(_point((a * size, -b * size)) for a, b in at) for op, at in typeset(run.text).steps
            )
            title = f"<title>{escape(run.text, False)}</title>"
            yield f'<path transform="translate({_point((x, y))})" d="{steps}" fill="{colour}">{title}</path>'
        else:
            yield from _label(label._replace(runs=(run,), left=x, right=x + width), colour)
        x += width
