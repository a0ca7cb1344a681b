"""Draw the handout's figures and set it with pdfLaTeX: `python docs/gallery/handout.py [FOLDER]`."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from examples import CHANNEL, CIRCUIT, FARMER, GATES, NEWS, TRAPEZIA, hopf_proof, zx_proof

from cupcap import Cap, Cup, Id, Spider, Ty, derive, draw, draw_equation, expand, parse

HERE = Path(__file__).parent
WIDTH = 345
"""The text of a plain `article`, in points."""


def figures(folder: Path) -> None:
    """Write a `.tikz` file for each figure."""
    n, farmer, news = Ty("n"), parse(FARMER), parse(NEWS)
    said = expand(parse("He said on Tuesday that it rained."))
    drawings = {
        "snake": draw(n @ Cap(n.r, n) >> Cup(n, n.r) @ n, types=False),
        "wire": draw(Id(n), types=False),
        "fusion": draw(derive(Spider(n, 2, 1) @ n >> Spider(n, 2, 1)), types=False, highlight=False),
        "farmer": draw(derive(expand(farmer)), width=WIDTH, sentence=farmer, formula=True),
        "said": draw(derive(said), width=WIDTH, highlight=False),
        "news": draw(news, width=WIDTH, height=100),
        "hopf": draw(hopf_proof(), width=WIDTH, types=False, direction="up"),
        "zx": draw(zx_proof(), width=WIDTH, types=False, direction="right", highlight=False),
        "circuit": draw(CIRCUIT, width=WIDTH, styles=GATES, direction="right"),
        "trapezia": draw_equation(TRAPEZIA, signs="", styles={"f": {"shape": "trapezium"}}, direction="up"),
        "channel": draw(CHANNEL, direction="up"),
    }
    for name, drawing in drawings.items():
        drawing.save(folder / f"{name}.tikz")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        figures(Path(name))
        shutil.copy(HERE / "handout.tex", name)
        # With no date in it, the file changes only when a figure does.
        undated = {**os.environ, "SOURCE_DATE_EPOCH": "0"}
        done = subprocess.run(["pdflatex", "-halt-on-error", "handout"], cwd=name, capture_output=True, env=undated)
        if done.returncode or b"Overfull" in done.stdout:
            sys.exit(done.stdout.decode(errors="replace")[-3000:])
        shutil.copy(Path(name, "handout.pdf"), sys.argv[1] if sys.argv[1:] else HERE)
