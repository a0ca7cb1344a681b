"""Plots: a contraction plan as a tree, and a Schmidt spectrum as bars."""

from __future__ import annotations

from dataclasses import replace
from math import floor, log10
from typing import TYPE_CHECKING

from cupcap.backends.contraction.limits import amount, memory_text
from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Spider
from cupcap.diagrams.types import UNIT, Ty
from cupcap.render.lineup import captioned, text_line
from cupcap.render.metrics import CELLS, POINTS, Metrics
from cupcap.render.picture import DrawnShape, Picture, Wire, line
from cupcap.render.runs import plain
from cupcap.render.scenes import Panel, Scene, equation, refuse_large
from cupcap.render.settings import Options
from cupcap.render.strips import strip

if TYPE_CHECKING:
    from cupcap.backends.contraction.plan import Plan
    from cupcap.backends.entanglement import Spectrum

_BARS_IN_TEXT = 12
_WIDTH, _HEIGHT = 240, 120


def plan_tree(plan: Plan) -> Scene:
    """Return the scene of a plan: tensors at the top, each step with its flops, each wire with its count of numbers."""
    steps = plan.steps
    refuse_large(2 * len(steps))
    types = [Ty(amount(step.size)) for step in steps]
    uses: list[list[tuple[int, int]]] = [[] for _ in steps]
    for at, step in enumerate(steps):
        for leg, operand in enumerate(step.operands):
            uses[operand].append((at, leg))
    parts: list[Part] = []
    for at, step in enumerate(steps):
        name = f"{step.label}: {amount(step.flops)} flops" if step.flops else step.label
        box = Box(name, Ty.join(types[operand] for operand in step.operands), types[at])
        ins = [(at, leg) for leg in range(len(step.operands))]
        outs = uses[at] = uses[at] or [(at, -1)]
        parts.append((box >> Spider(types[at], 1, len(outs)) if outs[1:] else box, ins, outs))
    tree = equation([Diagram.wired(UNIT, (), parts, [use for found in uses for use in found if use[1] < 0])])
    total = f"{amount(plan.flops)} flops, {memory_text(plan.peak_bytes)} at most"

    def panels(options: Options, metrics: Metrics) -> list[Panel]:
        lines = strip(tree, replace(options, formula=False), metrics)
        picture, metrics = lines.whole(), lines.metrics
        # Sizes are not types, so they get no colours.
        picture = picture._replace(wires=[wire._replace(type="") for wire in picture.wires])
        caption = text_line("note", plain(f"{total}; a wire shows how many numbers it carries"), metrics)
        return [Panel(captioned(picture, caption, metrics), metrics)]

    return Scene(panels, "Contraction plan")


def spectrum_bars(spectrum: Spectrum) -> Scene:
    """Return the scene of a tensor's singular values, largest first, with what they say about separating it."""
    values = [float(value) for value in spectrum.values]
    refuse_large(len(values))
    summary = f"rank {spectrum.rank}, entropy {spectrum.entropy:.2f} bits, cosine with rank 1: {spectrum.cosine:.3f}"

    def panels(options: Options, metrics: Metrics) -> list[Panel]:
        metrics = CELLS if metrics.square else POINTS
        bars = _rows(values, metrics) if metrics.square else _columns(values, metrics)
        caption = text_line("type" if metrics.square else "note", plain(summary), metrics)
        return [Panel(captioned(bars, caption, metrics), metrics)]

    return Scene(panels, "Schmidt spectrum")


def _ticks(most: float, least_step: float = 0) -> list[float]:
    """Return up to six round numbers from 0 to `most`."""
    unit = 10.0 ** floor(log10(most / 5))
    step = max(next(unit * times for times in (1, 2, 5, 10) if most / (unit * times) <= 5), least_step)
    return [step * at for at in range(int(most / step + 1e-9) + 1)]


def _columns(values: list[float], metrics: Metrics) -> Picture:
    most = max(values, default=0) or 1
    marks = [(tick, plain(f"{tick:.3g}")) for tick in _ticks(most)]
    left, top = max(metrics.width(runs, "note") for _, runs in marks) + metrics.clearance, metrics.line + metrics.step
    base, pitch = top + _HEIGHT, _WIDTH / max(len(values), 8)
    picture = Picture(left + _WIDTH + metrics.pitch, base + metrics.line, [], [], [])
    picture.labels.append(metrics.label("name", plain("Schmidt coefficients"), left + _WIDTH // 2, metrics.line // 2))
    for tick, runs in marks:
        y = base - _HEIGHT * tick / most
        picture.wires.append(Wire(line((left, y), (left + _WIDTH, y)), tone="axis"))
        picture.labels.append(
            metrics.label("note", runs, left - metrics.clearance - metrics.width(runs, "note") // 2, y)
        )
    gap = 0.12 * pitch * (pitch > 3)
    for at, value in enumerate(values):
        sides = left + at * pitch + gap, left + (at + 1) * pitch - gap
        picture.shapes.append(DrawnShape("bar", sides[0], base - _HEIGHT * value / most, sides[1], base, type="n"))
    for number in sorted({1, *map(int, _ticks(len(values) or 1, 1)[1:])}):
        x = left + (number - 0.5) * pitch
        picture.labels.append(metrics.label("note", plain(str(number)), x, base + metrics.line // 2))
    return picture


def _rows(values: list[float], metrics: Metrics) -> Picture:
    shown, most, longest = values[:_BARS_IN_TEXT], max(values, default=0) or 1, 40
    picture = Picture(longest + 16, len(shown) + (len(values) > len(shown)), [], [], [])
    for y, value in enumerate(shown):
        picture.labels.append(metrics.label("note", plain(f"{y + 1:2} {value:10.4g}"), 6, y))
        picture.shapes.append(DrawnShape("bar", 15, y, 15 + round(longest * value / most), y))
    if len(values) > len(shown):
        picture.labels.append(metrics.label("note", plain(f"and {len(values) - len(shown):,} more"), 8, len(shown)))
    return picture
