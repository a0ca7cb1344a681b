"""TikZ that TikZiT can edit: named nodes, edges between them, and a file of styles.

TikZiT reads only `\\node`, `\\draw (a) to (b)` and one bounding box. A curve is two angles and a looseness.
"""

from __future__ import annotations

from math import atan2, degrees, dist

from cupcap.render.metrics import FONT_SIZES
from cupcap.render.painters.tikz import (
    font_source,
    label_source,
    label_styles,
    refuse_huge,
    shape_styles,
    styles,
    type_styles,
    wire_styles,
)
from cupcap.render.picture import ROUND, DrawnShape, Label, Picture, Point, Wire
from cupcap.render.themes import BACKDROPS, FILLED, PADDING, Palette, layers, symbols

# TikZiT's figures are drawn in half centimetres.
_UNIT = 72.27 / 2.54 / 2
# At looseness 1, TikZ puts a curve's controls this part of its chord from its ends.
_REACH = 0.3915
# The styles are in one name space with a paper's own.
_PREFIX = "cupcap "
_FOR_EDGES = {"wire", "link", "symbol", "edge", "axis", "changing", "state", "effect", "outline", "polygon", *BACKDROPS}


def tikzit(picture: Picture, palette: Palette) -> str:
    """Return one `tikzpicture`. A spider or a box is a node with its name, and wires hang on to their spiders."""
    refuse_huge(picture)
    graph, types = _Graph(picture), type_styles(palette)
    behind, in_front = layers(picture)
    for shape in behind:
        graph.polygon(shape, shape_styles(shape, types))
    labels = list(picture.labels)
    centred = {(round((label.left + label.right) / 2), round(label.y)): label for label in labels}
    polygons = [shape for shape in in_front if shape.corners or shape.kind == "outline"]
    for shape in (shape for shape in in_front if not shape.corners and shape.kind != "outline"):
        # A symbol is made of edges, which lie beneath nodes.
        if shape.symbol():
            polygons.append(shape)
            continue
        label = centred.pop((round(shape.centre[0]), round(shape.centre[1])), None)
        graph.shape(shape, shape_styles(shape, types), label)
        if label:
            labels.remove(label)
    for wire in picture.wires:
        graph.wire(wire, wire_styles(wire, types))
    for shape in polygons:
        graph.polygon(shape, shape_styles(shape, types))
    for wire in symbols(picture):
        graph.wire(wire, wire_styles(wire, types))
    for label in labels:
        x = label.left if label.kind == "type" else (label.left + label.right) / 2
        graph.node((x, label.y), _styled(label_styles(label)) + _font(label), label_source(label))
    corners = (-PADDING, picture.height + PADDING), (picture.width + PADDING, -PADDING)
    return "\n".join(
        [
            # The figure has its size whether `\input` or `\tikzfig` reads it.
            r"\begin{tikzpicture}[reset cm, scale=0.5, baseline=-0.58ex, line cap=round, line join=round]",
            "\t\\path [use as bounding box] {} rectangle {};".format(*map(graph.point, corners)),
            "\t\\begin{pgfonlayer}{nodelayer}",
            *(f"\t\t{line}" for line in graph.nodes),
            "\t\\end{pgfonlayer}",
            "\t\\begin{pgfonlayer}{edgelayer}",
            *(f"\t\t{line}" for line in graph.edges),
            "\t\\end{pgfonlayer}",
            "\\end{tikzpicture}\n",
        ]
    )


def style_file(picture: Picture, palette: Palette) -> str:
    """Return the `.tikzstyles` file. It has every style of the theme, so one file serves all the figures of a paper."""
    nodes, edges = [], []
    for name, options in styles(picture._replace(labels=[]), palette):
        if name.split()[-1] in _FOR_EDGES:
            # TikZiT knows an edge's style by its arrow.
            edges.append(rf"\tikzstyle{{{_PREFIX}{name}}}=[-, {options}]")
        elif options:
            is_round = name in ROUND or name.endswith(" spider")
            shape = f"shape={'circle' if is_round else 'rectangle'}, " * (is_round or name in FILLED)
            nodes.append(rf"\tikzstyle{{{_PREFIX}{name}}}=[{shape}inner sep=0pt, {options}]")
    heading = "% Load this in TikZiT, and \\input it after \\usepackage{tikzit}."
    return "\n".join([heading, "", "% Node styles", *nodes, "", "% Edge styles", *edges, ""])


def _styled(names: str) -> str:
    """TikZiT shows the one style that is given as `style`, and keeps any others as they are."""
    return "style=" + ", ".join(_PREFIX + name for name in names.split(", "))


def _font(label: Label) -> str:
    return "" if label.size == FONT_SIZES[label.kind] else f", font={{{font_source(label.size)}}}"


class _Graph:
    def __init__(self, picture: Picture) -> None:
        self.middle = picture.height / 2
        self.nodes: list[str] = []
        self.edges: list[str] = []
        self.names: dict[Point, int] = {}

    def point(self, at: Point) -> str:
        return f"({at[0] / _UNIT:.3f}, {(self.middle - at[1]) / _UNIT:.3f})"

    def node(self, at: Point, options: str, text: str = "") -> int:
        self.nodes.append(rf"\node [{options}] ({len(self.nodes)}) at {self.point(at)} {{{text}}};")
        return len(self.nodes) - 1

    def anchor(self, at: Point) -> str:
        if at not in self.names:
            self.names[at] = self.node(at, "style=none")
        return f"({self.names[at]}.center)"

    def shape(self, shape: DrawnShape, names: str, label: Label | None) -> None:
        width, height = shape.right - shape.left, shape.bottom - shape.top
        options = f"{_styled(names)}, minimum width={width:g}pt, minimum height={height:g}pt"
        if shape.kind in ROUND and width != height:
            options += f", shape=rectangle, rounded corners={shape.radius:g}pt"
        text = ""
        if label:
            ink = {"reversed": ", text=white", "filled": ", text=black"}.get(label.tone, "")
            options += f", font={{{font_source(label.size)}}}{ink}"
            # The name takes no room, so that the node keeps the size that its wires expect.
            text = rf"\makebox[0pt]{{{label_source(label)}}}" if shape.kind in ROUND else label_source(label)
        self.names[shape.centre] = self.node(shape.centre, options, text)

    def polygon(self, shape: DrawnShape, names: str) -> None:
        """Corners are rounded by curves, since TikZ leaves a spike where it closes a rounded path of `to`s."""
        steps = [
            f" to {'' if (a, b) == (start, end) else f'[{_bend(start, a, b, end)}] '}{self.anchor(end)}"
            for start, a, b, end in Wire(shape.points).curves()
            if start != end
        ]
        steps[-1] = steps[-1].removesuffix(self.anchor(shape.points[0])) + "cycle"
        self.edges.append(rf"\draw [{_styled(names)}, sharp corners] {self.anchor(shape.points[0])}{''.join(steps)};")

    def wire(self, wire: Wire, names: str) -> None:
        for start, a, b, end in (curve for curve in wire.curves() if curve[0] != curve[3]):
            bend = "" if (a, b) == (start, end) else f", {_bend(start, a, b, end)}"
            self.edges.append(rf"\draw [{_styled(names)}{bend}] {self.anchor(start)} to {self.anchor(end)};")


def _bend(start: Point, a: Point, b: Point, end: Point) -> str:
    def angle(origin: Point, control: Point) -> int:
        return round(degrees(atan2(origin[1] - control[1], control[0] - origin[0])))

    # One looseness serves both ends, and the shorter reach keeps a flat curve from bulging past them.
    looseness = min(dist(start, a), dist(end, b)) * 1.15 / (_REACH * dist(start, end))
    return f"in={angle(end, b)}, out={angle(start, a)}, looseness={looseness:.2f}"
