"""A step that is given by its diagrams and its evidence, as those of a search or a file are."""

from __future__ import annotations

from functools import cached_property
from itertools import islice

from cupcap.diagrams.diagram import Diagram
from cupcap.rewrite.derivation import Changes, Step, Use, step_at
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.proofs.justification import outcomes
from cupcap.rewrite.rules.rule import Rule

LAWS = ("laws", "swap", "yank", "loop", "fuse", "unit", "scalars")
"""What a step without a rule may be called. The first stands for any number of the others."""

# A step is only highlighted in a picture, or placed in words, if it is among this many matches.
_IN_VIEW = 500


class StatedStep(Step):
    """One use of a rule, or of the laws. It is not checked until its proof is."""

    def __init__(self, before: Diagram, diagram: Diagram, reason: Use | str, backwards: bool = False) -> None:
        self._before, self._diagram, self._reason, self._backwards = before, diagram, reason, backwards

    @property
    def rule(self) -> str:
        return self._reason if isinstance(self._reason, str) else self._reason.rule.name

    @property
    def use(self) -> Use | None:
        return None if isinstance(self._reason, str) else self._reason

    @property
    def equation(self) -> Rule | None:
        return self.use.rule if self.use else None

    @property
    def backwards(self) -> bool:
        return self.use.rule.backwards if self.use else self._backwards

    @property
    def before(self) -> Diagram:
        return self._before

    @property
    def diagram(self) -> Diagram:
        return self._diagram

    @property
    def place(self) -> str:
        return self._located.place if self._located else "in the whole diagram"

    @property
    def nested_changes(self) -> Changes:
        return self._located.nested_changes if self._located else {}

    @property
    def wires(self) -> tuple[int, ...]:
        return self._located.wires if self._located else ()

    @property
    def kept(self) -> dict[int, int]:
        return {}

    @cached_property
    def _located(self) -> Step | None:
        """The same step, as one of `next_steps`."""
        found = islice(outcomes(self._before, self.use.rule), _IN_VIEW) if self.use else ()
        return next((step_at(match) for match, diagram in found if equivalent(diagram, self._diagram)), None)
