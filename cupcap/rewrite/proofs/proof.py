"""Proofs: chains of equations that can be checked, joined, reversed, saved and used as rules."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.traversal import nested
from cupcap.errors import ProofError
from cupcap.rewrite.derivation import Derivation, Step
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.proofs.checker import division, fault
from cupcap.rewrite.proofs.justification import find_use, options
from cupcap.rewrite.proofs.stated_step import LAWS, StatedStep
from cupcap.rewrite.rules.repetition import refuse_each
from cupcap.rewrite.rules.rule import Rule, is_junction, require_rules, stated

# How many diagrams an error spells out, and in how many characters each.
_QUOTED, _WIDTH = 3, 200


class Proof(Derivation):
    """A derivation whose steps use rules either way. `prove` finds one, or give it steps from `next_steps` or `derive`.

    >>> from cupcap import Box, Ty
    >>> f, g = (Box(name, Ty("n"), Ty("n")) for name in "fg")
    >>> square = Rule("square", f >> f, g)
    >>> proof = Proof(g >> f).then(f >> f >> f, by=square.reverse()).then(f >> g, by=square)
    >>> proof.check()
    True
    >>> print(proof.reverse().as_rule("commute"))
    commute: f >> g = g >> f
    """

    def _rejoined(self, step: Step) -> Step:
        if not equivalent(self.result, step.before):
            raise ProofError(
                f"Step {len(self) + 1} ({step.rule}) begins at {_quote(step.before)}, but the steps before it end at"
                f" {_quote(self.result)}.",
                len(self) + 1,
            )
        return StatedStep(self.result, step.diagram, step.use or step.rule, step.backwards)

    @property
    def rules(self) -> list[Rule]:
        """The rules that the proof rests on, as they were written."""
        used = [step.equation for step in self if step.equation]
        return [*dict.fromkeys([rule.reverse() if rule.backwards else rule for rule in used])]

    def then(self, after: Diagram, by: Rule | None = None) -> Proof:
        """Return the proof with one more step: one use of a rule from left to right, or else the laws alone."""
        require_diagrams("Proof.then", after)
        before, number = self.result, len(self) + 1
        if (before.dom, before.cod) != (after.dom, after.cod):
            raise ProofError(
                f"Step {number} changes the type from {before.dom} → {before.cod} to {after.dom} → {after.cod}.", number
            )
        use = None
        if by is not None:
            (by,) = require_rules("Proof.then", [by], True)
            if not (use := find_use(before, after, by)):
                raise _wrong(number, before, by)
        if problem := fault(before, after, use):
            raise ProofError(f"Step {number} does not follow: {problem}.", number)
        return self._extended([StatedStep(before, after, use or LAWS[0])])

    def check(self, rules: Iterable[Rule] | None = None) -> bool:
        """Verify every step and return `True`, or raise a `ProofError`. Given `rules`, allow no others."""
        allowed = None if rules is None else require_rules("Proof.check", rules, True)
        before = self.start
        for number, step in enumerate(self, 1):
            use, after = step.use, step.diagram
            if problem := fault(before, after, use):
                choices = options(before, use.rule) if use else []
                raise ProofError(f'Step {number} does not follow by "{step.rule}": {problem}.', number, choices)
            if use and allowed is not None and not any(_covers(rule, use.rule) for rule in allowed):
                raise ProofError(f"Step {number} uses a rule that was not given: {_quote(use.rule)}", number)
            before = after
        if found := division(self):
            raise ProofError(f"Step {found[0]} {found[1]}.", found[0])
        return True

    def reverse(self) -> Proof:
        """Return the proof from its result back to its start."""
        steps = []
        for step in self:
            use = step.use
            steps.append(StatedStep(step.diagram, step.before, use.reverse() if use else step.rule, not step.backwards))
        return Proof(self.result, reversed(steps))

    def __add__(self, other: Derivation) -> Proof:
        """Join two proofs, of which the second starts where the first ends, up to the laws."""
        if not isinstance(other, Derivation):
            return NotImplemented
        if not other and self.result != other.start:
            return self.then(other.start)
        return self._extended(other)

    def _extended(self, steps: Iterable[Step]) -> Proof:
        longer = copy(self)
        longer._steps = [*self._steps]
        for step in steps:
            longer._add(step)
        return longer

    def as_rule(self, name: str, convex: bool | None = None) -> Rule:
        """Check the proof, and return what it proves. By default that is convex if it rests on convex rules."""
        refuse_each(self.start, self.result)
        self.check()
        if convex is None:
            has_junctions = any(map(is_junction, [*nested(self.start), *nested(self.result)]))
            convex = any(rule.convex for rule in self.rules) and not has_junctions
        return stated(name, self.start, self.result, convex)

    def to_json(self) -> str:
        """Write the proof as versioned JSON, with the rules that it uses."""
        from cupcap.rewrite.proofs.proof_json import to_json

        return to_json(self)

    @staticmethod
    def from_json(text: str | bytes) -> Proof:
        """Read what `to_json` wrote. Call `check` before you rely on it."""
        from cupcap.rewrite.proofs.proof_json import from_json

        return Proof(*from_json(text))

    def __eq__(self, other: object) -> bool:
        """Proofs are equal if they go through equal diagrams by the same rules."""
        if not isinstance(other, Proof):
            return super().__eq__(other)
        ours, theirs = ([(s.rule, s.equation, s.backwards, s.diagram) for s in proof] for proof in (self, other))
        return self.start == other.start and ours == theirs

    def __str__(self) -> str:
        by = [f"= {step.diagram}  by {step.rule}{', backwards' if step.backwards else ''}" for step in self]
        return "\n".join([f"  {self.start}", *by])


def _covers(given: Rule, used: Rule) -> bool:
    sides = given.lhs, given.rhs
    return (used.convex or not given.convex) and sides in ((used.lhs, used.rhs), (used.rhs, used.lhs))


def _wrong(number: int, before: Diagram, rule: Rule) -> ProofError:
    found = options(before, rule)
    listing = "; or ".join(map(_quote, found[:_QUOTED])) + ("; or others" if found[_QUOTED:] else "")
    which = f"could give: {listing}" if found else f"matches nowhere in {_quote(before)}"
    way = " backwards" if rule.backwards else ""
    return ProofError(f'Step {number} does not follow by "{rule.name}"{way}, which {which}', number, found)


def _quote(thing: object) -> str:
    text = str(thing)
    return text if len(text) <= _WIDTH else f"{text[:_WIDTH]}…"
