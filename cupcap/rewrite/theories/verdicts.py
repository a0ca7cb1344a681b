"""Following each theorem's steps, in the order of the file, and searching for those that are missing."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import CupcapError, NoProof, ProofError
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.proofs.justification import options, outcomes
from cupcap.rewrite.proofs.proof import Proof
from cupcap.rewrite.rules.rule import Rule
from cupcap.rewrite.rules.syntax import blamed, suggestion
from cupcap.rewrite.theories.claims import NO_REASON, Axiom, ChainLink, Citation, Reason, Theorem
from cupcap.rewrite.theories.simp import Simplifier

MAX_CHOICES = 100
"""How many of the ways to fill a run of holes are followed up."""

Status = Literal["proved", "found", "wrong", "open", "not found", "exhausted"]
SearchProgress = Callable[[str, int], object]
"""Is told the name of a theorem, and how many diagrams the search for its proof has seen."""


class WrittenStep(NamedTuple):
    """A link of a chain. Its term is the file's own text where there is one."""

    term: Diagram | str
    reason: Reason = NO_REASON
    one_way: bool = False


@dataclass(frozen=True)
class Verdict:
    """What became of one theorem.

    >>> from cupcap import Theory
    >>> (verdict,) = Theory.parse("box f: n -> n\\nidle: f = n\\ntheorem twice: f >> f = n by idle").check()
    >>> verdict.name, verdict.holds, verdict.status, verdict.line, verdict.options
    ('twice', False, 'wrong', 3, ('f',))
    """

    name: str
    status: Status
    """`proved` by its own steps, or `found` by search; a step is `wrong`, or missing and so `open`; or the search has
    `not found` the missing steps, perhaps after it has `exhausted` all that the rules can reach."""
    line: int
    """That of the step that is wrong or missing, or else of the theorem."""
    reason: str = ""
    """Why it does not hold."""
    options: tuple[str, ...] = ()
    """What the rule of that step could have given."""
    proof: Proof | None = field(default=None, repr=False)
    chain: tuple[WrittenStep, ...] = field(default=(), repr=False)

    @property
    def holds(self) -> bool:
        """Whether the theorem has a proof, and so is a rule from here on."""
        return self.proof is not None

    def __str__(self) -> str:
        if self.proof is not None:
            steps = sum(step.equation is not None for step in self.proof)
            return f"{self.name}: {self.status}, in {steps:,} step{'s' * (steps != 1)}"
        options = "".join(f"\n    {option}" for option in self.options)
        return f"{self.name}: {self.status}, at line {self.line}. {self.reason}{options}"


class _Stuck(Exception):
    def __init__(self, status: Status, reason: str, options: Iterable[Diagram] = ()) -> None:
        self.status, self.reason, self.options = status, reason, options


class _GoalSide(NamedTuple):
    """How far one side of the goal has been rewritten. The chain starts with the side itself."""

    proof: Proof
    chain: tuple[WrittenStep, ...]

    def along(self, proof: Proof, link: ChainLink, lemmas: Iterable[Rule] = ()) -> _GoalSide:
        """Go on by steps that the file does not spell out."""
        chain = [written._replace(one_way=link.one_way) for written in chain_of(proof, lemmas)]
        if link.term is not None:
            chain[-1:] = [(chain or [WrittenStep("", link.reason, link.one_way)])[-1]._replace(term=link.text)]
        return _GoalSide(self.proof + proof, (*self.chain, *chain))


_Goal = tuple[_GoalSide, _GoalSide]


def chain_of(proof: Proof, lemmas: Iterable[Rule] = ()) -> list[WrittenStep]:
    """List a proof's uses of rules as links. The built-in laws need no mention."""
    return [
        WrittenStep(
            step.diagram, Reason("simp" if step.equation in lemmas else "rule", (Citation(step.rule, step.backwards),))
        )
        for step in proof
        if step.equation is not None
    ]


@dataclass
class Referee:
    """Goes through a theory once, and keeps the rules that hold so far. Given `seconds`, it searches too."""

    statements: list[Axiom]
    spell: Callable[[Diagram], str]
    seconds: float | None = None
    progress: SearchProgress | None = None
    accepted: list[Axiom] = field(default_factory=list)
    _named: dict[str, list[Axiom]] = field(default_factory=dict)
    _failed: dict[str, Theorem] = field(default_factory=dict)
    _one_way: set[str] = field(default_factory=set)

    def verdicts(self) -> Iterator[tuple[Theorem, Verdict]]:
        """Judge each theorem, the imported ones included."""
        for statement in self.statements:
            if not isinstance(statement, Theorem):
                self._accept(statement)
                continue
            with blamed(statement.file, statement.line):
                verdict = _Attempt(self, statement).verdict()
            if statement.is_converse:
                self._one_way -= {statement.name} if verdict.holds else set()
            elif verdict.proof is None:
                self._failed[statement.name] = statement
            else:
                has_hole = statement.texts[1] == "?"
                self._accept(replace(statement, rhs=verdict.proof.result) if has_hole else statement)
            yield statement, verdict

    def _accept(self, statement: Axiom) -> None:
        self.accepted.append(statement)
        self._named.setdefault(statement.name, []).append(statement)
        self._one_way.update([statement.name] if statement.one_way else [])

    def equations(self) -> list[Rule]:
        """List the rules so far that hold both ways."""
        return [statement.rule for statement in self.accepted if statement.name not in self._one_way]

    def is_one_way(self, name: str) -> bool:
        """Whether a rule is one of Chyp's inequalities, and its converse is not proved."""
        return name in self._one_way

    def cite(self, citation: Citation, one_way: bool = True) -> list[Rule]:
        """Return the rules of a name, for a step that may hold only `one_way`."""
        name, backwards = citation
        if name in self._failed:
            failed = self._failed[name]
            where = f" in {failed.file}" if failed.is_imported else ""
            raise _Stuck("wrong", f'The theorem "{name}"{where} is not proved, so it is no rule.')
        if name not in self._named:
            if any(statement.name == name for statement in self.statements):
                raise _Stuck("wrong", f'"{name}" is a rule only after the place where it is stated and proved.')
            raise _Stuck("wrong", f'There is no rule named "{name}".{suggestion(name, self._named)}')
        if name in self._one_way and (backwards or not one_way):
            raise _Stuck("wrong", f'"{name}" holds only from left to right, and only in a step with <= on the left.')
        return [statement.rule.reverse() if backwards else statement.rule for statement in self._named[name]]


class _Attempt:
    """One theorem's steps. A step that leaves its term open may lead several ways, so there is a list of goals."""

    def __init__(self, referee: Referee, theorem: Theorem) -> None:
        self.referee, self.theorem = referee, theorem
        self.seconds = None if theorem.is_imported else referee.seconds
        self.started, self.has_filled, self.line = time.monotonic(), False, theorem.line

    def verdict(self) -> Verdict:
        theorem = self.theorem
        name = "-" * theorem.is_converse + theorem.name
        try:
            left, right = self._finish(self._follow())
        except _Stuck as stuck:
            options = dict.fromkeys(map(self._spelt, stuck.options))
            return Verdict(name, stuck.status, self.line, stuck.reason, tuple(options))
        # Read upwards, the right side's chain gives each term the reason that led away from it.
        back = [
            WrittenStep(above.term, _flipped(below.reason))
            for above, below in zip(right.chain[-2::-1], right.chain[:0:-1], strict=True)
        ]
        proof = left.proof + right.proof.reverse() if back else left.proof
        return Verdict(
            name, "found" if self.has_filled else "proved", theorem.line, proof=proof, chain=(*left.chain, *back)
        )

    def _spelt(self, diagram: Diagram) -> str:
        try:
            return self.referee.spell(diagram)
        except CupcapError:
            return str(diagram)

    def _follow(self) -> list[_Goal]:
        theorem = self.theorem
        if theorem.is_converse:
            (rule,) = self.referee.cite(Citation(theorem.name))[:1]
            if not (equivalent(rule.rhs, theorem.lhs) and equivalent(rule.lhs, theorem.rhs)):
                raise _Stuck("wrong", f'The converse of "{theorem.name}" leads from its right side to its left.')
        left, right = (
            _GoalSide(Proof(side), (WrittenStep(text),))
            for side, text in zip((theorem.lhs, theorem.rhs), theorem.texts, strict=True)
        )
        goals, is_after_gap = [(left, right)], False
        for link in theorem.links:
            self.line = link.line
            if link.one_way and (link.side == "right" or not theorem.one_way):
                raise _Stuck("wrong", "A step with <= belongs on the left side of a theorem with <=.")
            if link.term is None and link.side != "goal":
                self._fill(goals[0][link.side == "right"].proof.result, link)
                if not link.reason.cited and link.reason.tactic != "simp":
                    is_after_gap = True
                    continue
            if is_after_gap:
                if link.term is None:
                    continue
                link, is_after_gap = link._replace(reason=NO_REASON), False
            goals = self._step(goals, link)
        if theorem.texts[1] == "?" and is_after_gap:
            raise _Stuck("open", "This theorem has no right side. Write one, or the rule that leads to it.")
        return goals

    def _fill(self, before: Diagram, link: ChainLink) -> None:
        """Refuse a hole, unless missing steps are to be filled in."""
        if self.seconds is None:
            rules = self._rules(link) if link.reason.tactic == "rule" else []
            choices = [after for rule in rules for after in options(before, rule)]
            advice = " The rule could give:" if choices else ""
            raise _Stuck("open", f"This step has a hole, which cupcap prove fills in.{advice}", choices)
        self.has_filled = True

    def _step(self, goals: list[_Goal], link: ChainLink) -> list[_Goal]:
        """Take a step from each goal from which it can be taken. Only if there is none is it wrong, or searched for."""
        found: list[_Goal] = []
        failures: list[_Stuck] = []
        for goal in goals:
            try:
                found += islice(self._outcomes(goal, link), MAX_CHOICES - len(found))
            except _Stuck as stuck:
                failures.append(stuck)
            if found and (link.term is not None or len(found) == MAX_CHOICES):
                break
        if found:
            return found
        if link.term is None or link.reason != NO_REASON:
            raise failures[0]
        side = goals[0][link.side == "right"]
        return [_with(goals[0], link, side.along(self._search(side.proof.result, link.term), link))]

    def _rules(self, link: ChainLink) -> list[Rule]:
        one_way = link.one_way or (link.side == "goal" and self.theorem.one_way)
        return [rule for citation in link.reason.cited for rule in self.referee.cite(citation, one_way)]

    def _outcomes(self, goal: _Goal, link: ChainLink) -> Iterator[_Goal]:
        side, rules = goal[link.side == "right"], self._rules(link)
        before, written = side.proof.result, WrittenStep(link.text, link.reason, link.one_way)
        if link.reason.tactic == "simp":
            yield self._simp(goal, link, rules)
        elif link.term is not None:
            yield _with(goal, link, _GoalSide(_then(side.proof, link, rules), (*side.chain, written)))
        elif not rules:
            _then(side.proof, link._replace(term=goal[1].proof.result), [])
            yield goal
        else:
            steps = ((after, rule) for rule in rules for _, after in outcomes(before, rule))
            link = link._replace(one_way=link.one_way or self.theorem.one_way)
            if not (ways := [Proof(before).then(after, rule) for after, rule in islice(steps, MAX_CHOICES)]):
                raise _Stuck("wrong", f'"{_cited(link)}" matches nowhere in the term before.')
            yield from (_with(goal, link, side.along(way, link)) for way in ways)

    def _simp(self, goal: _Goal, link: ChainLink, rules: list[Rule]) -> _Goal:
        usable = self.referee.equations() if link.reason.unfolds else rules
        definitions = [rule for rule in usable if rule.name.endswith("_def")]
        simplifier = Simplifier([rule for rule in rules if not rule.name.endswith("_def")], definitions)
        side, is_one_way = goal[link.side == "right"], any(self.referee.is_one_way(rule.name) for rule in rules)
        if link.side == "goal":
            there, back = simplifier.join(goal[0].proof.result, goal[1].proof.result, is_one_way)
            forward = link._replace(one_way=is_one_way)
            return goal[0].along(there, forward, simplifier.lemmas), goal[1].along(back, link, simplifier.lemmas)
        if link.term is None:
            simplest = simplifier.simplify(side.proof.result)
            written = WrittenStep(simplest.result, link.reason, link.one_way)
            return _with(goal, link, _GoalSide(side.proof + simplest, (*side.chain, written)))
        there, back = simplifier.join(side.proof.result, link.term, is_one_way)
        if not equivalent(there.result, back.result):
            reason = "These rules do not lead the two terms to the same one. They simplify to:"
            raise _Stuck("wrong", reason, [there.result, back.result])
        written = WrittenStep(link.text, link.reason, link.one_way)
        return _with(goal, link, _GoalSide(side.proof + there + back.reverse(), (*side.chain, written)))

    def _finish(self, goals: list[_Goal]) -> _Goal:
        """Make the two sides meet. In a chain they already do."""
        if self.theorem.is_chain:
            return goals[0][0], goals[0][1]._replace(chain=goals[0][1].chain[:1])
        self.line = self.theorem.links[-1].line if self.theorem.links else self.theorem.line
        for left, right in goals:
            if equivalent(left.proof.result, right.proof.result):
                kept = left.chain if isinstance(left.chain[-1].term, str) else left.chain[:-1]
                meeting = (*left.chain, WrittenStep(""))[len(kept)]._replace(term=right.chain[-1].term)
                return _GoalSide(left.proof.then(right.proof.result), (*kept, meeting)), right
        left, right = goals[0]
        if self.theorem.links and self.seconds is None:
            raise _Stuck(
                "open", "This proof ends before its two sides meet. They are:", [left.proof.result, right.proof.result]
            )
        left = left.along(self._search(left.proof.result, right.proof.result), ChainLink(self.line, NO_REASON))
        return self._finish([(left, right)])

    def _search(self, start: Diagram, end: Diagram) -> Proof:
        if self.seconds is None:
            raise _Stuck("open", 'Steps are missing here: name the rule after "by", or let cupcap prove look for them.')
        from cupcap.rewrite.proofs.proving import prove

        name, progress, rules = self.theorem.name, self.referee.progress, self.referee.equations()
        left = self.seconds - (time.monotonic() - self.started) if self.has_filled else self.seconds
        try:
            proof = prove(
                start, end, rules, max(left, 1e-3), progress=progress and (lambda now: progress(name, now.diagrams))
            )
        except NoProof as failure:
            if len(rules) < len(self.referee.accepted):
                raise _Stuck("not found", "No proof was found. The search uses no rule with <=.") from None
            raise _Stuck("exhausted" if failure.exhaustive else "not found", str(failure)) from None
        self.has_filled = True
        return proof


def _then(proof: Proof, link: ChainLink, rules: list[Rule]) -> Proof:
    """Take a step to the link's term by any of the rules that have its name, or by the laws if there is none."""
    assert link.term is not None
    options: list[Diagram] = []
    ways: list[Rule | None] = [*rules] or [None]
    for rule in ways:
        try:
            return proof.then(link.term, rule)
        except ProofError as error:
            options += error.options
    if not rules:
        raise _Stuck("wrong", "These terms are not the same diagram, so the step needs a rule.")
    if not options:
        raise _Stuck("wrong", f'"{_cited(link)}" matches nowhere in the term before.')
    raise _Stuck("wrong", f'"{_cited(link)}" does not give this term. It could give:', options)


def _with(goal: _Goal, link: ChainLink, side: _GoalSide) -> _Goal:
    return (goal[0], side) if link.side == "right" else (side, goal[1])


def _cited(link: ChainLink) -> str:
    name, backwards = link.reason.cited[0]
    return "-" * backwards + name


def _flipped(reason: Reason) -> Reason:
    if reason.tactic != "rule":
        return reason
    return reason._replace(cited=tuple(Citation(name, not backwards) for name, backwards in reason.cited))
