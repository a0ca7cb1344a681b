"""The pieces of a printed report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from textwrap import indent
from typing import TYPE_CHECKING

from cupcap.cli.console import INDENT
from cupcap.diagrams.diagram import Diagram
from cupcap.grammar.pregroup.reduction_steps import reduction_steps
from cupcap.rewrite.separation.factors import type_text

if TYPE_CHECKING:
    from cupcap.grammar.pregroup.lexicon import Lexicon
    from cupcap.rewrite.derivation import Derivation


def section(title: str, body: object) -> str:
    """Put a title over an indented body. An empty body gives nothing."""
    return f"{title}\n{indent(str(body), INDENT)}" if body else ""


def report(*sections: str) -> str:
    """Join the sections that have something to say."""
    return "\n\n".join(filter(None, sections))


def columns(rows: Iterable[Sequence[str]]) -> str:
    """Line up the second column of some rows."""
    from rich.cells import cell_len

    rows = list(rows)
    width = max((cell_len(first) for first, _ in rows), default=0)
    return "\n".join(f"{first}{' ' * (width - cell_len(first))}  {second}" for first, second in rows)


def step_records(derivation: Derivation) -> list[dict[str, str]]:
    """List the steps for programs."""
    return [{"rule": step.rule, "place": step.place} for step in derivation]


def grammar(diagram: Diagram, lexicon: Lexicon | None) -> str:
    """Give each word's type, and the reduction."""
    types = [(box.name, type_text(box)) for box in diagram.boxes]
    return report(section("Types", columns(types)), section("Reduction", "\n".join(reduction_steps(diagram, lexicon))))
