"""Pictures.

The peers draw a diagram that is already built, through matplotlib, to a file.
"""

import random
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np

from benchmarks.harness import Job, Row, measure
from cupcap import (
    Box,
    Diagram,
    Id,
    Ty,
    compile,
    derive,
    draw,
    draw_equation,
    draw_separation,
    draw_spectrum,
    expand,
    parse,
    text_picture,
    to_discopy,
    to_lambeq,
)

SENTENCE = "The old farmer who owns the orchard sells ripe apples"
n = Ty("n")


def bricks(boxes: int) -> Diagram:
    """Boxes on neighbouring pairs of twenty wires, at random."""
    rng, wall = random.Random(0), Id(n**20)
    for at in range(boxes):
        left = rng.randrange(19)
        wall >>= n**left @ Box(f"f{at}", n @ n, n @ n) @ n ** (18 - left)
    return wall


def saved(drawing: Any, suffix: str) -> Job:
    return lambda: drawing.export(suffix)


def peer_draws(diagram: Any, folder: Path, suffix: str) -> Job:
    return lambda: diagram.draw(path=str(folder / f"peer{suffix}"), show=False)


def rows(data: Path) -> Iterator[Row]:
    matplotlib.use("agg")
    sentence = parse(SENTENCE)
    expanded = expand(sentence)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lambeqs, discopys = to_lambeq(sentence), to_discopy(sentence)
        for suffix, target in (".svg", 10), (".png", 2), (".pdf", 2):
            yield measure(
                f"Parse 10 words of English and draw them as {suffix}",
                lambda suffix=suffix: parse(SENTENCE).draw(folder / f"ours{suffix}"),
                ("lambeq, drawing only", peer_draws(lambeqs, folder, suffix)),
                target,
            )
        yield measure(
            "Draw them as .svg", saved(draw(sentence), ".svg"), ("DisCoPy", peer_draws(discopys, folder, ".svg"))
        )
        yield measure(
            "Draw them as .tikz",
            saved(draw(sentence), ".tikz"),
            ("lambeq", lambda: lambeqs.draw(to_tikz=True, path=str(folder / "peer.tikz"))),
        )
        yield measure("Draw them as text", lambda: text_picture(sentence, 200), ("lambeq", lambeqs.render_as_str))
        yield measure(
            "100 boxes as .svg",
            saved(draw(bricks(100)), ".svg"),
            ("lambeq", peer_draws(to_lambeq(bricks(100)), folder, ".svg")),
            tenfold=saved(draw(bricks(1000)), ".svg"),
        )
    yield measure("1,000 boxes as .svg", saved(draw(bricks(1000)), ".svg"), tenfold=saved(draw(bricks(10_000)), ".svg"))
    yield measure("The sentence, expanded, in a notebook", lambda: expanded._repr_svg_())
    steps = derive(expanded)
    for suffix in ".svg", ".html", ".gif":
        yield measure(f"Its derivation of {len(steps)} steps as {suffix}", saved(draw(steps, dpi=100), suffix))
    yield measure("The same at 345 points, as .tikz", saved(draw(steps, width=345), ".tikz"))
    by_default = derive(expand(sentence, "default"))
    yield measure("The same by the default composition", saved(draw(by_default, width=345), ".tikz"))
    yield measure("Its equation with its normal form", saved(draw_equation([expanded, steps.result]), ".svg"))
    yield measure("Its separation, with formulas", lambda: draw_separation(sentence).export(".svg"))
    yield measure("Its plan", saved(draw(compile(expanded, 300)), ".svg"))
    matrix = np.random.default_rng(0).random((300, 300))
    yield measure(
        "The spectrum of a 300 × 300 matrix",
        lambda: draw_spectrum(matrix).export(".svg"),
        ("NumPy's SVD alone", lambda: np.linalg.svd(matrix, compute_uv=False)),
    )
