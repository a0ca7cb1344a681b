"""Panels set in lines that keep to a width, and those lines set on pages or on slides."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cupcap.render.folding import folded, parted
from cupcap.render.lineup import Tile, indent_of, lines_of, stacked
from cupcap.render.metrics import Metrics
from cupcap.render.picture import Picture, collage
from cupcap.render.scenes import Panel, Scene
from cupcap.render.settings import Options


class Strip(NamedTuple):
    """Lines of one width. A line has several rows if it is folded, or has a formula beneath it."""

    lines: list[list[Picture]]
    metrics: Metrics
    is_fitted: bool
    """Whether a size was asked for. If not, one diagram is never cut."""

    def whole(self) -> Picture:
        """Return all the lines as one picture."""
        return stacked([self._joined(rows) for rows in self.lines], self.gap)

    def pieces(self, height: float) -> list[Picture]:
        """Return each line whole if it is no taller than `height`. Otherwise its rows are apart, to fill the pages."""
        pieces = []
        for rows in self.lines:
            if sum(row.height + self.metrics.line for row in rows) - self.metrics.line <= height:
                pieces.append(self._joined(rows))
            else:
                pieces += [part for row in rows for part in self._parted(row, height)]
        return pieces

    def _parted(self, row: Picture, height: float) -> list[Picture]:
        if row.height <= height or not self.is_fitted:
            return [row]
        # Only a page with no room for a shape and its tags needs to shrink.
        parts = parted(row, height, self.metrics)
        return [part.shrunk(height / part.height) if part.height > height else part for part in parts]

    def pages(self, height: float) -> list[Picture]:
        """Return as many pieces on each page as fit."""
        return [stacked(pieces, self.gap) for pieces in _packed(self.pieces(height), height, self.gap)]

    @property
    def gap(self) -> int:
        """The room between lines, which is more than that between the rows of one."""
        return self.metrics.line * (1 + (not self.metrics.square and any(rows[1:] for rows in self.lines[:-1])))

    def _joined(self, rows: Sequence[Picture]) -> Picture:
        return stacked(rows, self.metrics.line)


def _packed(pictures: Sequence[Picture], height: float, gap: float) -> list[list[Picture]]:
    groups: list[list[Picture]] = []
    used = 0.0
    for picture in pictures:
        if not groups or used + picture.height > height:
            groups.append([])
            used = 0
        groups[-1].append(picture)
        used += picture.height + gap
    return groups


def strip(scene: Scene, options: Options, metrics: Metrics) -> Strip:
    """Set the panels in lines, joined by their signs, and perhaps with their formulas beneath."""
    panels, width = scene.panels(options, metrics), options.room(metrics)
    metrics = panels[0].metrics
    signs = [Tile(panel.sign, True) for panel in panels if panel.sign]
    indent = indent_of(signs, metrics)
    tiles: list[Tile] = []
    for at, panel in enumerate(panels):
        first, *rest = _rows(panel, options, width, indent)
        tiles += Tile(first, more=rest), *signs[at : at + 1]
    lines = lines_of(tiles, metrics, width) if signs else [[tiles[0].picture, *tiles[0].more]]
    widest = max(row.width for rows in lines for row in rows)
    beneath = _formulas(panels[-1:] if scene.steady else panels, max(width, widest)) if options.formula else []
    whole = max([widest, *(caption.width for caption in beneath)])
    if whole > widest or lines[1:] or lines[0][1:] or beneath:
        lines = [[_placed(row, whole, (whole - widest) // 2) for row in rows] for rows in lines]
    if beneath:
        pitch = metrics.dot
        centred = [_placed(caption, whole, (whole - caption.width) // 2) for caption in beneath]
        lines[-1] += [stacked(part, pitch) for part in _packed(centred, options.page_height / 2, pitch)]
    if whole > width and options.width and not metrics.square:
        # Only a plot comes to this, or a line that is too narrow for one shape or formula.
        lines = [[row.shrunk(width / whole)._replace(width=width) for row in rows] for rows in lines]
    return Strip(lines, metrics, bool(options.width or options.height))


def _placed(picture: Picture, width: float, left: float) -> Picture:
    return collage(width, picture.height, [(picture, left, 0)]) if left else picture._replace(width=width)


def _rows(panel: Panel, options: Options, width: float, indent: float = 0) -> list[Picture]:
    """A plot is never folded, and text is cut up by its painter."""
    picture, metrics = panel.picture, panel.metrics
    if not panel.stage or not options.width or metrics.square:
        return [picture]
    if not panel.is_too_tall(options):
        return folded(picture, width, metrics, indent) if picture.width > width - indent else [picture]
    rows: list[Picture] = []
    gap, is_open = metrics.line, False
    for column in parted(picture, options.page_height, metrics, narrows=True):
        room = width - indent * (len(rows) <= is_open)
        if is_open and (left := rows[-1].width + gap) + column.width <= room:
            height = max(rows[-1].height, column.height)
            rows[-1] = collage(left + column.width, height, [(rows[-1], 0, 0), (column, left, 0)])
            continue
        numbers = {label.text for row in rows for label in row.labels if label.kind == "tag" and label.text.isdigit()}
        first = indent * (not rows)
        is_open = column.width <= width - first
        rows += [column] if is_open else folded(column, width, metrics, first, len(numbers) + 1)
    return rows


def _formulas(panels: Sequence[Panel], width: float) -> list[Picture]:
    from cupcap.render.captions import formulas

    stages = [panel.stage for panel in panels if panel.stage]
    signs = [stage.sign for stage in stages[:-1]]
    return formulas([stage.diagram for stage in stages], signs, panels[0].metrics, width) if stages else []


def slides(panels: Sequence[Panel], scene: Scene, options: Options) -> list[Picture]:
    """Return the panels' pictures, all of one size."""
    metrics = panels[0].metrics
    room = options.room(metrics)
    pictures = [stacked(_rows(panel, options, room), metrics.line) for panel in panels]
    width, height = max(picture.width for picture in pictures), max(picture.height for picture in pictures)
    placed = [
        (
            picture.stretched(height, (height - picture.height) * (metrics.direction == "up")),
            0 if scene.steady else (width - picture.width) // 2,
            0,
        )
        for picture in pictures
    ]
    pictures = [collage(width, height, [part]) for part in placed]
    return [picture.shrunk(room / width) for picture in pictures] if options.width and width > room else pictures
