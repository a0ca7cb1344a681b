"""The step `by simp(…)`: both sides are rewritten, from left to right, until they meet."""

from collections import deque

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import LimitError
from cupcap.rewrite.derivation import derive
from cupcap.rewrite.equality.canonical import canonical
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.proofs.justification import outcomes
from cupcap.rewrite.proofs.proof import Proof
from cupcap.rewrite.rules.rule import Rule

MAX_SIMP_STEPS = 1_000
MAX_SIMP_NODES = 10_000
"""How many nodes, in all, the diagrams may have that other orders of rewriting give."""


class Simplifier:
    """Unfolds the definitions, in the diagrams and in the rules alike, and then uses the rules."""

    def __init__(self, rules: list[Rule], definitions: list[Rule]) -> None:
        self.definitions = definitions
        self.rules: list[Rule] = []
        self.lemmas: list[Rule] = []
        """Those of the rules that differ from the given ones, by unfolding."""
        self._folded: list[tuple[Rule, list[Rule]]] = []
        """A rule with an `Each` has no lemma, so its left side's definitions are folded up again to use it."""
        for rule in rules:
            left, right = _reduced(rule.lhs, definitions), _reduced(rule.rhs, definitions)
            if not any(step.equation for step in (*left, *right)):
                self.rules.append(rule)
            elif rule.repeats:
                self._folded.append((rule, [definition.reverse() for definition in left.rules]))
            elif not equivalent(left.result, right.result):
                lemma = left.reverse().then(rule.rhs, rule) + right
                self.lemmas.append(
                    lemma.reverse().as_rule(rule.name).reverse() if rule.backwards else lemma.as_rule(rule.name)
                )
                self.rules.append(self.lemmas[-1])

    def simplify(self, diagram: Diagram) -> Proof:
        """Rewrite until nothing matches. Rules that never end are left unused."""
        proof = plain = self._unfolded_and_reduced(diagram)
        while len(proof) <= len(plain) + MAX_SIMP_STEPS:
            if not (more := self._by_folding(proof.result)):
                return proof
            proof += more + self._unfolded_and_reduced(more.result)
        return plain

    def _by_folding(self, diagram: Diagram) -> Proof | None:
        for rule, folds in self._folded:
            folded = _reduced(diagram, folds)
            if (used := _reduced(folded.result, [rule])).rules:
                return folded + used
        return None

    def _unfolded_and_reduced(self, diagram: Diagram) -> Proof:
        unfolded = _reduced(diagram, self.definitions)
        return unfolded + _reduced(unfolded.result, self.rules)

    def join(self, left: Diagram, right: Diagram, is_one_way: bool) -> tuple[Proof, Proof]:
        """Rewrite two diagrams to the same one, or failing that simplify them. One-way rules leave the right alone."""
        simple = self.simplify(left), (_reduced(right, self.definitions) if is_one_way else self.simplify(right))
        if equivalent(simple[0].result, simple[1].result):
            return simple
        # Where rules overlap or never end, the order matters, and any order will do.
        starts = [_reduced(side, self.definitions) for side in (left, right)]
        seen = [
            {canonical(start.result): start, canonical(end.result): end}
            for start, end in zip(starts, simple, strict=True)
        ]
        queue = deque((side, starts[side]) for side in range(1 if is_one_way else 2))
        nodes, rules = 0, [*self.rules, *[rule for rule, _ in self._folded]]
        while queue and nodes < MAX_SIMP_NODES and seen[0].keys().isdisjoint(seen[1]):
            side, proof = queue.popleft()
            ways = ((found.diagram, each) for each in rules for found in outcomes(proof.result, each))
            for after, rule in ways:
                nodes += 1 + len(after.net.nodes)
                if nodes >= MAX_SIMP_NODES:
                    break
                if (key := canonical(after)) not in seen[side]:
                    seen[side][key] = proof.then(after, rule)
                    queue.append((side, seen[side][key]))
        for key in seen[0].keys() & seen[1].keys():
            return seen[0][key], seen[1][key]
        return simple


def _reduced(diagram: Diagram, rules: list[Rule]) -> Proof:
    try:
        return Proof(diagram, derive(diagram, rules, max_steps=MAX_SIMP_STEPS) if rules else ())
    except LimitError:
        return Proof(diagram)
