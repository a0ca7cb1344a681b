"""Check the pictures of real sentences: `python -m benchmarks.figures en_ewt-dev.conllu [COUNT [COMPOSITION [WAY]]]`.

The sentences have 4 to 25 words, and are taken evenly from the treebank. Each is drawn parsed, expanded and normalised,
and as a derivation at 345 points that runs some way. Every fifth is also drawn step by step. The derivations of the
longest are then set in a plain `article`, if pdfLaTeX is there.
"""

import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from cupcap import Derivation, Diagram, derive, expand, normalize, parse
from cupcap.render.picture import Picture
from tests.render.geometry import ambiguities, detours

WIDTH, TYPESET = 345, 30


def sentences(treebank: Path, count: int) -> list[str]:
    lines = treebank.read_text(encoding="utf-8").splitlines()
    texts = dict.fromkeys(line.removeprefix("# text = ") for line in lines if line.startswith("# text = "))
    fitting = [text for text in texts if 4 <= len(text.split()) <= 25]
    return [fitting[at * len(fitting) // count] for at in range(count)]


def pictures(parsed: Diagram, steps: Derivation, each_step: bool, way: str) -> Iterator[tuple[str, Picture]]:
    yield "parsed", parsed.draw().picture()
    yield "expanded", steps.start.draw().picture()
    yield "normalised", normalize(steps.start).draw().picture()
    yield "grouped", steps.draw(width=WIDTH, sentence=parsed, direction=way).picture()
    if each_step:
        yield from (("step", slide) for slide in steps.draw()._slides()[1])


def overfull_boxes(derivations: list[Derivation], way: str) -> int:
    with tempfile.TemporaryDirectory() as name:
        for at, steps in enumerate(derivations):
            steps.draw(Path(name, f"{at}.tikz"), width=WIDTH, direction=way)
        body = "\n\n".join(rf"\input{{{at}.tikz}}" for at in range(len(derivations)))
        source = rf"\documentclass{{article}}\usepackage{{tikz}}\begin{{document}}{body}\end{{document}}"
        Path(name, "paper.tex").write_text(source)
        done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], cwd=name, capture_output=True, check=True)
    return done.stdout.count(b"Overfull")


def main(treebank: str, count: str = "500", composition: str = "copy-subject", way: str = "down") -> None:
    found: dict[str, Counter[str]] = {}
    derivations = {}
    for at, text in enumerate(sentences(Path(treebank), int(count))):
        steps = derivations[text] = derive(expand(parsed := parse(text), composition))
        for kind, picture in pictures(parsed, steps, at % 5 == 0, way):
            # A fold cuts wires, so that their ends no longer say where they are going.
            is_folded = any(label.kind == "tag" for label in picture.labels)
            is_turned = kind == "grouped" and way != "down"
            flaws = {flaw for flaw, _ in ambiguities(picture) + ([] if is_folded or is_turned else detours(picture))}
            if kind == "grouped":
                flaws |= {"too wide"} if picture.width > WIDTH - 8 else set()
                flaws |= {"under 7 points"} if min(label.size for label in picture.labels) < 7 else set()
                signs = sum(label.kind == "sign" and label.text != "+" for label in picture.labels)
                flaws |= {"over 4 frames"} if signs > 3 else set()
            found.setdefault(kind, Counter()).update(["pictures", *flaws])
            if flaws:
                print(kind, sorted(flaws), text, file=sys.stderr)
    for kind, counts in found.items():
        print(f"{kind}: {', '.join(f'{number:,} {what}' for what, number in counts.items())}", flush=True)
    if shutil.which("pdflatex"):
        longest = sorted(filter(str.isascii, derivations), key=len)[-TYPESET:]
        overfull = overfull_boxes([derivations[text] for text in longest], way)
        print(f"{overfull} overfull boxes in {len(longest)} derivations")


if __name__ == "__main__":
    main(*sys.argv[1:])
