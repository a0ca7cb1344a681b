"""Simplifying a diagram as far as it goes."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter
from typing import TYPE_CHECKING

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import ColouredSpider
from cupcap.diagrams.traversal import nested
from cupcap.rewrite.normal_form import normal_form

if TYPE_CHECKING:
    from cupcap.rewrite.rules.rule import Rule

_depth = attrgetter("depth")


def normalize(
    diagram: Diagram, rules: Iterable[Rule] | None = None, *, fuse: bool = True, max_steps: int | None = None
) -> Diagram:
    """Yank every snake, fuse every spider and remove every swap, keeping all scalars, inside sums and frames too.

    `rules` are applied until none matches, at most `max_steps` times in all. With `fuse=False` spiders stay apart.

    >>> from cupcap import Cap, Cup, Ty
    >>> n = Ty("n")
    >>> print(normalize(n @ Cap(n.r, n) >> Cup(n, n.r) @ n))
    Id(n)
    """
    require_diagrams("normalize", diagram)
    if fuse and not rules and not _has_colours_anywhere(diagram):
        return normal_form(diagram)
    # Only these calls pay for loading the stepwise rewriter.
    from cupcap.rewrite.rules.rule import require_rules
    from cupcap.rewrite.stepwise.readback import read_back
    from cupcap.rewrite.strategy import simplify

    top, _ = simplify(diagram, require_rules("normalize", rules, fuse), fuse, max_steps)
    return read_back(top)


def _has_colours_anywhere(diagram: Diagram) -> bool:
    kept = diagram.wiring.boxes
    return ColouredSpider in map(type, nested(diagram) if any(map(_depth, kept)) else kept)
