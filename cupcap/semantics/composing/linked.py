"""The papers' verb models for each clause, with the default composition's links for every other word.

A phrase's wire is `n @ k3`, as under the default. A verb's tensor gains a leg of type `k3`, on one spider with those of
its arguments, so that its row `VECTOR` follows the papers' equation and its row `ONE` stays constant.

>>> [box.role for box in Linked((0,))(Word("hunt", Ty.parse("n.r @ s @ n.l"))).boxes]
['linked verb']
"""

from collections.abc import Hashable
from dataclasses import dataclass

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Sum, Word
from cupcap.diagrams.types import Ty
from cupcap.grammar.joining import wire_up
from cupcap.grammar.roles.word_classes import has_lemma
from cupcap.semantics.composing.default import EVEN, WordFactors, k
from cupcap.semantics.composing.verbs import n

PLAIN_TERM = "plain term"
"""The role of a term in the space of the verbs' matrices."""
ROLES = {"linked verb": "verb", "linked subjects": "subjects", "linked objects": "objects"}
"""The roles of verbs' tensors, with those of their rows `VECTOR`."""


def strands(ty: Ty) -> Ty:
    """Return what becomes of a type. No verb looks at a head."""
    return Ty.join((n @ k).adjoint(wire.z) for wire in ty)


@dataclass(frozen=True)
class Linked:
    """The wiring of every word, where a transitive verb adds the clauses that copy these axes: 0, 1 or both."""

    copied: tuple[int, ...]

    def __call__(self, word: Word) -> Diagram | None:
        return _LinkedFactors(word, self.copied).diagram()


class _LinkedFactors(WordFactors):
    terms = PLAIN_TERM, PLAIN_TERM
    gap = EVEN

    def __init__(self, word: Word, copied: tuple[int, ...]) -> None:
        super().__init__(word, strands)
        self.copied = copied

    def _phrase(self, arguments: list[int], lemma: str | None) -> int:
        labels = self.legs.labels
        core = [leg for label in ("subject", "object") for leg in arguments if labels[leg] == label][:2]
        if self.pos != "VERB" or has_lemma(self.word, ("be",), any_case=False) or not self.legs.is_verb or not core:
            return super()._phrase(arguments, lemma)
        bond = core[0]
        if len(core) == 1:
            self.pieces.append((self._own(k @ n, f"linked {labels[bond]}s"), [bond, "axis"]))
        else:
            self.labels[core[1]][1] = bond
            axes: list[Hashable] = [("axis", leg) for leg in core]
            matrix = self._own(k @ n @ n.l, "linked verb")
            for leg, axis in zip(core, axes, strict=True):
                self.labels[leg][0] = "axis" if self.copied == (core.index(leg),) else axis
            if len(self.copied) == 1:
                self.pieces.append((matrix, [bond, *(self.labels[leg][0] for leg in core)]))
            else:
                ty, piece = matrix.cod @ n, (matrix, ["bond", 0, 1])
                copies = Sum([wire_up(ty, ["bond", 0, 1, axis], [piece]) for axis in self.copied])
                self.pieces.append((copies, [bond, *axes, "axis"]))
        return self._with_arguments(bond, [leg for leg in arguments if leg not in core])
