"""The rules that hold at some point of a theory's file, and why another name is none of them."""

from collections.abc import Sequence
from dataclasses import replace

from cupcap.rewrite.rules.rule import Rule
from cupcap.rewrite.rules.syntax import suggestion
from cupcap.rewrite.theories.claims import Axiom, Citation, Theorem
from cupcap.rewrite.theories.verdicts import Stuck, Verdict


class Rulebook:
    """It is told of each statement in turn. A theorem that fails is never a rule."""

    def __init__(self, statements: Sequence[Axiom]) -> None:
        self.rules: list[Rule] = []
        self.one_way: set[str] = set()
        """The names of Chyp's inequalities whose converses are not proved."""
        self._stated = {statement.name for statement in statements}
        self._named: dict[str, list[Rule]] = {}
        self._failed: dict[str, Theorem] = {}

    def assume(self, statement: Axiom) -> None:
        """Add a rule."""
        self.rules.append(statement.rule)
        self._named.setdefault(statement.name, []).append(statement.rule)
        if statement.one_way:
            self.one_way.add(statement.name)

    def conclude(self, theorem: Theorem, verdict: Verdict) -> None:
        """Add a theorem if it holds."""
        if theorem.is_converse:
            if verdict.holds:
                self.one_way.discard(theorem.name)
        elif verdict.proof is None:
            self._failed[theorem.name] = theorem
        else:
            self.assume(replace(theorem, rhs=verdict.proof.result) if theorem.ends_in_hole else theorem)

    def equations(self) -> list[Rule]:
        """List the rules that hold both ways."""
        return [rule for rule in self.rules if rule.name not in self.one_way]

    def cite(self, citation: Citation, one_way: bool) -> list[Rule]:
        """Return the rules of a name, for a step that need hold only `one_way`, or for one that must hold both."""
        name, backwards = citation
        if name in self._failed:
            where = f" in {self._failed[name].file}" if self._failed[name].is_imported else ""
            raise Stuck("wrong", f'The theorem "{name}"{where} is not proved, so it is no rule.')
        if name not in self._named:
            if name in self._stated:
                raise Stuck("wrong", f'"{name}" is a rule only after the place where it is stated and proved.')
            raise Stuck("wrong", f'There is no rule named "{name}".{suggestion(name, self._named)}')
        if name in self.one_way and (backwards or not one_way):
            raise Stuck("wrong", f'"{name}" holds only from left to right, and only in a step with <= on the left.')
        return [rule.reverse() if backwards else rule for rule in self._named[name]]
