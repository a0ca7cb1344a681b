"""The formula beneath a picture: broken into lines where a reader would break it, and set with its scripts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cupcap.backends.formulas.formula import formula_tokens
from cupcap.backends.formulas.formula_tokens import LOWERED, Token, latex_of
from cupcap.backends.formulas.latex import escape
from cupcap.diagrams.diagram import Diagram
from cupcap.render.lineup import text_line
from cupcap.render.metrics import Metrics
from cupcap.render.picture import Picture, Runs
from cupcap.render.runs import plain, with_greek

# Between brackets of one depth, a line breaks most readily before the first of these.
_BREAKS = ("clause", "sign", "operator")
_SCRIPTS = ("raised", "lowered")


class _Stretch(NamedTuple):
    """Tokens that stay on one line. A line may break before them, and rather does so the lower the `cost`."""

    tokens: list[Token]
    cost: int


def formulas(diagrams: Sequence[Diagram], signs: Sequence[str], metrics: Metrics, width: float) -> list[Picture]:
    """Return the lines of the diagrams' formulas, joined by their signs. One that equals the last is not repeated."""
    stretches: list[_Stretch] = []
    last = None
    for diagram, sign in zip(diagrams, ["", *signs], strict=True):
        tokens = [*map(_as_labelled, formula_tokens(diagram))]
        if tokens != last or sign != "=":
            relation = [Token("mark", f" {sign} ", rf" \mathrel{{\text{{{escape(sign)}}}}} ")] if stretches else []
            stretches += _stretches(relation + tokens)
        last = tokens
    return [_line(line, metrics) for line in _wrapped(stretches, metrics, width)]


def _as_labelled(token: Token) -> Token:
    """Spell a parameter, or the number that tells a box from its namesakes, as the picture does."""
    if token.kind == "number":
        return token._replace(text=with_greek(token.text))
    if token.kind == "lowered" and token.script.startswith("#") and (number := token.script[1:]).isdigit():
        return Token("lowered", number.translate(LOWERED), f"_{{{number}}}", number)
    return token


def _stretches(tokens: Sequence[Token]) -> list[_Stretch]:
    """Cut a formula before each operator."""
    stretches, depth = [_Stretch([], -1)], 0
    for token in tokens:
        if token.kind in _BREAKS:
            stretches.append(_Stretch([], len(_BREAKS) * depth + _BREAKS.index(token.kind)))
        depth += (token.kind == "open") - (token.kind == "close")
        stretches[-1].tokens.append(token)
    return stretches


def _wrapped(stretches: Sequence[_Stretch], metrics: Metrics, width: float) -> Iterator[Sequence[_Stretch]]:
    """Fill each line, and then go back to its best break. A third of it at least stays."""
    start, used = 0, [0]
    for at, stretch in enumerate(stretches):
        used.append(used[-1] + metrics.width(_runs(stretch.tokens), "formula"))
        while at > start and used[-1] - used[start] > width:
            breaks = [stop for stop in range(at, start, -1) if stop == at or used[stop] - used[start] > width / 3]
            stop = min(breaks, key=lambda stop: stretches[stop].cost)
            yield stretches[start:stop]
            start = stop
    yield stretches[start:]


def _line(stretches: Sequence[_Stretch], metrics: Metrics) -> Picture:
    first, *rest = [token for stretch in stretches for token in stretch.tokens]
    # The empty group gives a sign at the start of a line its spaces.
    tex = "{}" + first.tex.lstrip() if first.kind == "sign" else first.tex.lstrip()
    tokens = [first._replace(text=first.text.lstrip(), tex=tex), *rest]
    return text_line("formula", _runs(tokens), metrics, latex_of(tokens))


def _runs(tokens: Sequence[Token]) -> Runs:
    """Raise factors' sides and transposes, and lower roles and indices, as the labels of boxes do."""
    runs: Runs = ()
    for style, alike in groupby(tokens, lambda token: token.kind if token.kind in _SCRIPTS else "plain"):
        runs += plain("".join(token.script or token.text for token in alike), style)
    return runs
