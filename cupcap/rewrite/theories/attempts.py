"""Following one theorem's steps, and searching for those that are missing."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import NoProof, ProofError
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.proofs.checker import division
from cupcap.rewrite.proofs.justification import options, outcomes
from cupcap.rewrite.proofs.proof import Proof
from cupcap.rewrite.rules.rule import Rule
from cupcap.rewrite.theories.claims import NO_REASON, ChainLink, Citation, Theorem
from cupcap.rewrite.theories.rulebook import Rulebook
from cupcap.rewrite.theories.simp import MAX_SIMP_STEPS, Simplifier
from cupcap.rewrite.theories.verdicts import Stuck, Verdict, WrittenStep, chain_of

MAX_CHOICES = 100
"""How many of the ways to fill a run of holes are followed up."""

Watcher = Callable[[str, int], object]
"""Is told the name of a theorem, and how many diagrams the search for its proof has seen."""


class _GoalSide(NamedTuple):
    """How far one side of the goal has been rewritten. The chain starts with the side itself."""

    proof: Proof
    chain: tuple[WrittenStep, ...]

    @property
    def term(self) -> Diagram:
        return self.proof.result

    def by_link(self, longer: Proof, link: ChainLink) -> _GoalSide:
        """Go on by a step that stays as it is written."""
        term = longer.result if link.term is None else link.text
        return _GoalSide(longer, (*self.chain, WrittenStep(term, link.reason, link.one_way)))

    def by_steps(self, more: Proof, one_way: bool, lemmas: Iterable[Rule] = ()) -> _GoalSide:
        """Go on by steps that the file does not spell out."""
        chain = [written._replace(one_way=one_way) for written in chain_of(more, lemmas)]
        return _GoalSide(self.proof + more, (*self.chain, *chain))

    def written_as(self, term: Diagram | str) -> _GoalSide:
        """End the chain with an equivalent term, in place of its last one unless that is the file's own."""
        *before, last = self.chain
        ending = [last, WrittenStep(term)] if isinstance(last.term, str) else [last._replace(term=term)]
        return self._replace(chain=(*before, *ending))


_Goal = tuple[_GoalSide, _GoalSide]


class Attempt:
    """An attempt at one theorem. It searches only if it is given `seconds`.

    A step that leaves its term open may lead several ways, so there is a list of goals, of which one must close.
    """

    def __init__(
        self, theorem: Theorem, book: Rulebook, seconds: float | None = None, progress: Watcher | None = None
    ) -> None:
        self.theorem, self.book, self.seconds, self.progress = theorem, book, seconds, progress
        self.has_filled, self.line = False, theorem.line

    def verdict(self, spell: Callable[[Diagram], str]) -> Verdict:
        """Judge the theorem. `spell` writes what a rule could have given."""
        try:
            left, right = self._close(self._follow())
            proof = left.proof + right.proof.reverse() if right.proof else left.proof
            self._vouch(proof)
        except Stuck as stuck:
            choices = tuple(dict.fromkeys(map(spell, stuck.options)))
            return Verdict(self.theorem.title, stuck.status, self.line, stuck.reason, choices)
        # Read upwards, the right side's chain gives each term the reason that led away from it.
        back = [WrittenStep(above.term, below.reason.flipped()) for below, above in pairwise(right.chain[::-1])]
        return Verdict(
            self.theorem.title,
            "found" if self.has_filled else "proved",
            self.theorem.line,
            proof=proof,
            chain=(*left.chain, *back),
        )

    def _vouch(self, proof: Proof) -> None:
        """Check what only the whole proof shows, and the steps of `simp`, which the checker alone has not yet seen."""
        self.line = self.theorem.line
        if found := division(proof):
            raise Stuck("wrong", f'The step by "{proof[found[0] - 1].rule}" {found[1]}.')
        if any(link.reason.tactic == "simp" for link in self.theorem.links):
            proof.check()

    def _follow(self) -> list[_Goal]:
        theorem = self.theorem
        if theorem.is_converse:
            rule = self.book.cite(Citation(theorem.name), one_way=True)[0]
            if theorem.ends_in_hole or not (equivalent(rule.rhs, theorem.lhs) and equivalent(rule.lhs, theorem.rhs)):
                raise Stuck("wrong", f'The converse of "{theorem.name}" leads from its right side to its left.')
        sides = zip((theorem.lhs, theorem.rhs), theorem.texts, strict=True)
        left, right = (_GoalSide(Proof(side), (WrittenStep(text),)) for side, text in sides)
        goals, is_lost = [(left, right)], False
        for link in theorem.links:
            self.line = link.line
            if link.one_way and (link.side == "right" or not theorem.one_way):
                raise Stuck("wrong", "A step with <= belongs on the left side of a theorem with <=.")
            if link.term is None and link.side != "goal":
                self._allow_hole(goals[0][link.side == "right"].term, link)
                is_lost = is_lost or link.reason == NO_REASON
            if not is_lost:
                goals = self._step(goals, link)
            elif link.term is not None:
                # After a hole without a rule there is no term to go on from, so the search leads to the next one.
                goals, is_lost = self._step(goals, link._replace(reason=NO_REASON)), False
        if is_lost and theorem.ends_in_hole:
            raise Stuck("open", "This theorem has no right side. Write one, or the rule that leads to it.")
        return goals

    def _allow_hole(self, before: Diagram, link: ChainLink) -> None:
        if self.seconds is None:
            rules = self._rules(link) if link.reason.tactic == "rule" else []
            choices = [after for rule in rules for after in options(before, rule)]
            advice = " The rule could give:" if choices else ""
            raise Stuck("open", f"This step has a hole, which cupcap prove fills in.{advice}", choices)
        self.has_filled = True

    def _rules(self, link: ChainLink) -> list[Rule]:
        one_way = link.one_way or (link.side == "goal" and self.theorem.one_way)
        return [rule for citation in link.reason.cited for rule in self.book.cite(citation, one_way)]

    def _step(self, goals: list[_Goal], link: ChainLink) -> list[_Goal]:
        """Take a step from each goal from which it can be taken. If there is none, it is wrong or missing."""
        found: list[_Goal] = []
        failures: list[Stuck] = []
        for goal in goals:
            try:
                found += islice(self._outcomes(goal, link), MAX_CHOICES - len(found))
            except Stuck as stuck:
                failures.append(stuck)
            if found and (link.term is not None or len(found) == MAX_CHOICES):
                break
        if found:
            return found
        if link.term is None or link.reason != NO_REASON:
            raise failures[0]
        side = goals[0][link.side == "right"]
        side = side.by_steps(self._search(side.term, link.term), link.one_way)
        return [_with(goals[0], link, side.written_as(link.text))]

    def _outcomes(self, goal: _Goal, link: ChainLink) -> Iterator[_Goal]:
        side, rules = goal[link.side == "right"], self._rules(link)
        if link.reason.tactic == "simp":
            yield self._simp(goal, link, rules)
        elif link.term is not None:
            yield _with(goal, link, side.by_link(_then(side.proof, link.term, rules), link))
        elif not rules:
            yield goal
        else:
            one_way = link.one_way or rules[0].name in self.book.one_way
            afters = ((after, rule) for rule in rules for _, after in outcomes(side.term, rule))
            if not (ways := [Proof(side.term).then(after, rule) for after, rule in islice(afters, MAX_CHOICES)]):
                raise _wrong(rules[0], [])
            yield from (_with(goal, link, side.by_steps(way, one_way)) for way in ways)

    def _simp(self, goal: _Goal, link: ChainLink, rules: list[Rule]) -> _Goal:
        usable = self.book.equations() if link.reason.unfolds else rules
        unfolding = {rule.name for rule in usable if rule.name.endswith("_def")} - self.book.one_way
        definitions = [rule for rule in usable if rule.name in unfolding]
        simplifier = Simplifier([rule for rule in rules if rule.name not in unfolding], definitions)
        side, one_way = goal[link.side == "right"], any(rule.name in self.book.one_way for rule in rules)
        if link.side == "goal":
            there, back = simplifier.join(goal[0].term, goal[1].term, one_way)
            return goal[0].by_steps(there, one_way, simplifier.lemmas), goal[1].by_steps(back, False, simplifier.lemmas)
        if link.term is None:
            return _with(goal, link, side.by_link(side.proof + simplifier.simplify(side.term), link))
        there, back = simplifier.join(side.term, link.term, one_way)
        if not equivalent(there.result, back.result):
            reason = f"Within {MAX_SIMP_STEPS:,} rewrites, these rules do not make the two terms meet. They end as:"
            raise Stuck("wrong", reason, [there.result, back.result])
        return _with(goal, link, side.by_link(side.proof + there + back.reverse(), link))

    def _close(self, goals: list[_Goal]) -> _Goal:
        """Make the two sides meet. In a chain they already do."""
        if self.theorem.is_chain:
            return goals[0]
        left, right = next((goal for goal in goals if equivalent(goal[0].term, goal[1].term)), goals[0])
        if not equivalent(left.term, right.term):
            if self.theorem.links and self.seconds is None:
                raise Stuck("open", "This proof ends before its two sides meet. They are:", [left.term, right.term])
            left = left.by_steps(self._search(left.term, right.term), self.theorem.one_way)
        left = left._replace(proof=left.proof + Proof(right.term))
        is_written_alike = isinstance(last := right.chain[-1].term, str) and last == left.chain[-1].term
        return left if is_written_alike else left.written_as(last), right

    def _search(self, start: Diagram, end: Diagram) -> Proof:
        if self.seconds is None:
            raise Stuck("open", 'Steps are missing here. Name the rule after "by", or let cupcap prove look for them.')
        from cupcap.rewrite.proofs.proving import prove

        name, progress, rules, started = self.theorem.name, self.progress, self.book.equations(), time.monotonic()
        try:
            proof = prove(
                start, end, rules, self.seconds, progress=progress and (lambda at: progress(name, at.diagrams))
            )
        except NoProof as failure:
            if self.book.one_way:
                raise Stuck(
                    "not found", "No proof was found by the equations. The search uses no rule with <=."
                ) from None
            raise Stuck("exhausted" if failure.exhaustive else "not found", str(failure)) from None
        self.has_filled, self.seconds = True, max(self.seconds - (time.monotonic() - started), 1e-3)
        return proof


def _then(proof: Proof, term: Diagram, rules: list[Rule]) -> Proof:
    """Take a step by any of the rules that have one name, or by the laws if there is none."""
    choices: list[Diagram] = []
    ways: list[Rule | None] = [*rules] or [None]
    for rule in ways:
        try:
            return proof.then(term, rule)
        except ProofError as error:
            choices += error.options
    if not rules:
        raise Stuck("wrong", "These terms are not the same diagram, so the step needs a rule.")
    raise _wrong(rules[0], choices)


def _wrong(rule: Rule, choices: list[Diagram]) -> Stuck:
    fault = "does not give this term. It could give:" if choices else "matches nowhere in the term before."
    return Stuck("wrong", f'"{"-" * rule.backwards}{rule.name}" {fault}', choices)


def _with(goal: _Goal, link: ChainLink, side: _GoalSide) -> _Goal:
    return (goal[0], side) if link.side == "right" else (side, goal[1])
