"""One theorem to prove by hand: the rules that come before it, its two sides, and its proof as text."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from cupcap.errors import CupcapError, DiagramError, ProofError
from cupcap.rewrite.derivation import Step
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.proofs.proof import Proof
from cupcap.rewrite.rules.rule import Rule
from cupcap.rewrite.theories.claims import Theorem
from cupcap.rewrite.theories.theory import Theory
from cupcap.rewrite.theories.verdicts import Verdict, WrittenStep, chain_of
from cupcap.workbench.jobs.walk import Position, Walk
from cupcap.workbench.work import Turn


class Goal:
    """Its turns are kept as terms and names of rules, so that they outlast edits to the theory."""

    def __init__(self, theory: Theory, theorem: Theorem, verdicts: list[Verdict]) -> None:
        self.theory, self.theorem, self._verdicts = theory, theorem, verdicts
        self.verdict = verdicts[theory.theorems.index(theorem)]
        if theorem.ends_in_hole:
            raise DiagramError(f'The theorem "{theorem.title}" has no right side. Write one in place of its "?".')
        proved, statements = {rule.name: rule for rule in theory.rules}, theory.statements
        earlier = statements[: statements.index(theorem)]
        self._one_way = {each.name for each in earlier if each.one_way}
        self._one_way -= {each.name[1:] for each in verdicts if each.holds and each.line < theorem.line}
        self.rules = [
            proved[each.name] if isinstance(each, Theorem) else each.rule
            for each in earlier
            if each.name in proved and not (isinstance(each, Theorem) and each.is_converse)
        ]
        self.equations = [rule for rule in self.rules if rule.name not in self._one_way]
        backwards = [rule.reverse() for rule in self.equations]
        # An inequality only leads on from the left side of another.
        left = Position(theorem.lhs, [*(self.rules if theorem.one_way else self.equations), *backwards])
        right = Position(theorem.rhs, [*self.equations, *backwards])
        self.walk = Walk(f"{theory.name}: {theorem.title}", [left, right], self._play)

    def turn(self, step: Step, side: int) -> tuple[Turn, Step]:
        """Record a step."""
        term = self.theory.write(step.diagram)
        return Turn("rule" if step.equation else "law", step.rule, 0, term, step.backwards, 1 if side else 0), step

    def named(self, turn: Turn) -> Iterator[Rule]:
        """Yield the rules that a turn may have used. Several may share a name."""
        rules = self.walk.starts[turn.side].rules
        return (rule for rule in rules if (rule.name, rule.backwards) == (turn.rule, turn.backwards))

    def _play(self, walk: Walk, turn: Turn) -> Step:
        start, term = Proof(walk.here(turn.side).diagram), self.theory.term(turn.term)
        if turn.how == "law":
            return start.then(term)[0]
        for rule in self.named(turn):
            with suppress(ProofError):
                return start.then(term, rule)[0]
        raise ProofError("No rule of this name gives this term.")

    @property
    def is_met(self) -> bool:
        """Whether the two sides have come to the same diagram."""
        return equivalent(self.walk.here(0).diagram, self.walk.here(1).diagram)

    def halves(self) -> tuple[Proof, Proof]:
        """Return the steps from the left side, and those that lead to the right side."""
        left, right = (Proof(self.walk.starts[side].diagram, self.walk.steps(side)) for side in (0, 1))
        vars(left)["styles"] = self.theory.styles
        return left, right.reverse()

    def proof(self) -> Proof:
        """Join the halves."""
        if not self.is_met:
            raise CupcapError("The two sides have not met yet, so there is no proof.")
        left, right = self.halves()
        return left + right

    def completed(self) -> str:
        """Return the theory's text with this proof in its place."""
        proof, (lhs, rhs) = self.proof(), self.theorem.texts
        links = [link._replace(one_way=link.reason.cited[0].name in self._one_way) for link in chain_of(proof)]
        *links, last = links or [WrittenStep(rhs)]
        found = Verdict(
            self.verdict.name, "found", 0, proof=proof, chain=(WrittenStep(lhs), *links, last._replace(term=rhs))
        )
        return self.theory.completed([found if each is self.verdict else each for each in self._verdicts])

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each rule as an equation in the theory's own syntax, where it can be written in that."""
        spelt = {}
        for rule in self.rules:
            with suppress(CupcapError):
                spelt[rule.name] = f"{self.theory.write(rule.lhs)} = {self.theory.write(rule.rhs)}"
        return spelt
