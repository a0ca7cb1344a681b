"""The formula beneath a picture: broken into lines where a reader would break it, and set with its scripts."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cupcap.backends.formulas.formula import formula
from cupcap.backends.formulas.latex import escape
from cupcap.diagrams.diagram import Diagram
from cupcap.render.arranging import text_line
from cupcap.render.metrics import Metrics
from cupcap.render.naming import plain
from cupcap.render.picture import Picture, Runs, collage

_QUOTED = r'"(?:\\.|[^"\\])*"'
_SCRIPTS = re.compile(rf'{_QUOTED}|(?P<raised>[⁽⁾ˡᵐʳᵀ⁰¹²³⁴-⁹†]+)|\{{(?P<lowered>(?:{_QUOTED}|[^"}}])*)\}}')
_BREAKS = re.compile(rf"{_QUOTED}|(?P<open>[(⟨\[{{])|(?P<close>[)⟩\]}}])|(?P<sign>(?<= )[+−⊙⊗×])")
_TEX_BREAKS = re.compile(
    r"(?P<open>[(\[{]|\\langle)|(?P<close>[)\]}]|\\rangle)|(?P<sign>(?<= )(?:[+-]|\\odot|\\otimes|\\times))|\\."
)


class _Piece(NamedTuple):
    """A stretch of a formula. A line may break before it, and rather does so the lower its `depth`."""

    text: str
    tex: str
    depth: int


def formulas(diagrams: Sequence[Diagram], signs: Sequence[str], metrics: Metrics, width: float) -> Picture:
    """Return the diagrams' formulas joined by their signs. One that equals the last as it stands is not repeated."""
    pieces: list[_Piece] = []
    last = None
    for diagram, sign in zip(diagrams, ["", *signs], strict=True):
        if (text := formula(diagram)) != last or sign != "=":
            first, *rest = _pieces(text, formula(diagram, latex=True))
            if pieces:
                first = _Piece(f" {sign} {first.text}", rf"\mathrel{{\text{{{escape(sign)}}}}} {first.tex}", -1)
            pieces += first, *rest
        last = text
    lines = [_line(line, metrics) for line in _wrapped(pieces, metrics, width)]
    widest, pitch = max(line.width for line in lines), metrics.line + metrics.dot
    placed = [(line, (widest - line.width) // 2, at * pitch) for at, line in enumerate(lines)]
    return collage(widest, len(lines) * pitch - metrics.dot, placed)


def _pieces(text: str, tex: str) -> list[_Piece]:
    """Cut both spellings of a formula before each operator. If they do not agree, TeX gets the text as it stands."""
    (texts, depths), (texs, tex_depths) = _cut(text, _BREAKS), _cut(tex, _TEX_BREAKS)
    if depths != tex_depths:
        texs = [rf"\text{{{escape(piece)}}}" for piece in texts]
    return list(map(_Piece, texts, texs, depths))


def _cut(text: str, breaks: re.Pattern[str]) -> tuple[list[str], list[int]]:
    starts, depths, depth, braces = [0], [0], 0, 0
    for found in breaks.finditer(text):
        step = (found.lastgroup == "open") - (found.lastgroup == "close")
        if found[0] in "{}":
            braces += step
        elif not braces:
            depth += step
            if found.lastgroup == "sign":
                starts.append(found.start())
                depths.append(2 * depth + (found[0] not in "+−-"))
    return [text[start:stop] for start, stop in pairwise([*starts, len(text)])], depths


def _wrapped(pieces: Sequence[_Piece], metrics: Metrics, width: float) -> Iterator[Sequence[_Piece]]:
    """Fill each line, and then go back to its best break. A third of it at least stays."""
    start, used = 0, [0]
    for at, piece in enumerate(pieces):
        used.append(used[-1] + metrics.width(_runs(piece.text), "formula"))
        while at > start and used[-1] - used[start] > width:
            breaks = [stop for stop in range(at, start, -1) if stop == at or used[stop] - used[start] > width / 3]
            stop = min(breaks, key=lambda stop: pieces[stop].depth)
            yield pieces[start:stop]
            start = stop
    yield pieces[start:]


def _line(pieces: Sequence[_Piece], metrics: Metrics) -> Picture:
    text, tex = "".join(piece.text for piece in pieces), "".join(piece.tex for piece in pieces)
    # The empty group gives an operator at the start of a line its spaces.
    return text_line("formula", _runs(text.strip()), metrics, "{}" * (tex[0] in "+-") + tex.strip())


def _runs(text: str) -> Runs:
    """Raise factors' sides and transposes, and lower roles, as the labels of boxes do."""
    runs: Runs = ()
    start = 0
    for found in _SCRIPTS.finditer(text):
        if style := found.lastgroup:
            script = unicodedata.normalize("NFKC", found[0]) if style == "raised" else found[style].replace('"', "")
            runs += plain(text[start : found.start()]) + plain(script, style)
            start = found.end()
    return runs + plain(text[start:])
