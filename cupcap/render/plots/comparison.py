"""A plot that compares many tensors: a line for each, with its rank-1 cosine, its entropy and its spectrum."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cupcap.errors import LimitError
from cupcap.render.metrics import Metrics
from cupcap.render.picture import DrawnShape, Picture, Wire, line
from cupcap.render.runs import plain
from cupcap.render.scenes import Panel, Scene

MAX_LINES = 300

_BARS = 30


class Line(NamedTuple):
    """A tensor's labels, and its Schmidt coefficients at length 1. The first of those is the cosine with rank 1."""

    labels: Sequence[str]
    values: Sequence[float]
    entropy: float


def spectra_chart(lines: Sequence[Line]) -> Scene:
    """Return the scene of spectra on one scale, from 0 to 1."""
    if len(lines) > MAX_LINES:
        raise LimitError(f"A plot may have {MAX_LINES} tensors, not {len(lines):,}. Plot their means, or fewer words.")
    return Scene(lambda _, metrics: [Panel(_Plot(lines, metrics).picture, metrics)], "Entanglement")


class _Plot:
    """Lays the columns out from left to right. A terminal's cells are too coarse for the spectra."""

    def __init__(self, lines: Sequence[Line], metrics: Metrics) -> None:
        self.lines, self.metrics, self.x = lines, metrics, 0.0
        self.pitch = 1 if metrics.square else 2 * metrics.line
        self.middles = [metrics.line + self.pitch // 2 + at * self.pitch for at in range(len(lines))]
        self.bottom = metrics.line + len(lines) * self.pitch
        self.picture = Picture(0, self.bottom + metrics.line * (not metrics.square), [], [], [])
        for labels in zip(*(each.labels for each in lines), strict=True):
            self._column("", labels)
        cosines = [each.values[0] if each.values else 1 for each in lines]
        self._cosines(cosines)
        self._column("", [f"{cosine:.3f}" for cosine in cosines])
        self._column("Entropy", [f"{each.entropy:.2f}" for each in lines])
        if not metrics.square:
            self._spectra()
        self.picture = self.picture._replace(width=self.x)

    def _write(self, text: str, left: float, y: float, kind: str = "note") -> float:
        width = self.metrics.width(runs := plain(text), kind)
        self.picture.labels.append(self.metrics.label(kind, runs, left + width // 2, y))
        return width

    def _column(self, heading: str, texts: Sequence[str]) -> None:
        widths = [self._write(heading, self.x, self.metrics.line // 2)] if heading else []
        widths += [self._write(text, self.x, y, "name") for text, y in zip(texts, self.middles, strict=True)]
        self.x += max(widths) + (2 if self.metrics.square else self.metrics.line)

    def _cosines(self, cosines: Sequence[float]) -> None:
        metrics, left = self.metrics, self.x
        width, half = (30, 0) if metrics.square else (120, metrics.line // 3)
        self._write("Cosine with rank 1", left, metrics.line // 2)
        for cosine, y in zip(cosines, self.middles, strict=True):
            self.picture.shapes.append(
                DrawnShape("bar", left, y - half, left + round(width * cosine), y + half, type="n")
            )
        for tick in () if metrics.square else (0, 0.5, 1):
            x = left + width * tick
            self.picture.wires.append(Wire(line((x, metrics.line), (x, self.bottom)), tone="axis"))
            self.picture.labels.append(metrics.label("note", plain(f"{tick:g}"), x, self.bottom + metrics.line // 2))
        self.x += width + (2 if metrics.square else metrics.line // 2)

    def _spectra(self) -> None:
        left, step, height = self.x, 4, self.pitch - 4
        heading = self._write(f"First {_BARS} Schmidt coefficients", left, self.metrics.line // 2)
        for each, y in zip(self.lines, self.middles, strict=True):
            base = y + height / 2
            self.picture.wires.append(Wire(line((left, base), (left + step * _BARS, base)), tone="axis"))
            for at, value in enumerate(each.values[:_BARS]):
                x = left + at * step
                self.picture.shapes.append(DrawnShape("bar", x, base - height * value, x + step - 1, base, type="s"))
        self.x += max(heading, step * _BARS)
