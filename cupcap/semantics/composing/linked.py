"""A verb model of the papers for each clause, with the default composition's links for every other word.

A phrase's wire is as under the default, but has no head. A verb waits for its arguments to be linked up. Its clause is
then whatever the verb model makes of their vectors, and is a phrase in its turn.

>>> from cupcap import COMPOSITIONS, formula, parse
>>> formula(linked(COMPOSITIONS["copy-subject"])(parse("the owls hunt mice")))
'owls ⊙ (hunt × mice)'
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, lru_cache

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.types import Ty
from cupcap.grammar.roles.heads import is_clause, is_modifier
from cupcap.grammar.roles.word_classes import has_lemma
from cupcap.semantics.composing.default import EVEN, WordFactors, k
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.composing.linked_clauses import (
    NOUN_TERM,
    WAITING,
    WAITING_WITHOUT_SUBJECT,
    LinkedClauses,
    bare_clause,
)
from cupcap.semantics.composing.verbs import frame, n

_NOUN_LABELS = ("subject", "object", "recipient")


@cache
def linked(verb_model: Composition) -> Composition:
    """Return the composition that keeps a verb model's equation for each clause, and links the other words."""
    is_wide = len(bare_clause(verb_model, Word("verb", n), 2, has_subject=True).cod) > 1
    strands = _wide_strands if is_wide else _strands
    return Composition((_LinkedWiring(strands),), LinkedClauses(verb_model), _never, verb_model.name, strands)


def _never(word: Word) -> bool:
    return False


@lru_cache(maxsize=1 << 12)
def _strands(ty: Ty) -> Ty:
    return Ty.join((n @ k).adjoint(wire.z) for wire in ty)


@lru_cache(maxsize=1 << 12)
def _wide_strands(ty: Ty) -> Ty:
    """Where a clause is a matrix, its object's axis takes the place that a noun's head has under the default."""
    return Ty.join((n @ k @ n if is_clause(wire) else n @ k).adjoint(wire.z) for wire in ty)


@dataclass(frozen=True)
class _LinkedWiring:
    strands: Callable[[Ty], Ty]

    def __call__(self, word: Word) -> Diagram | None:
        return _LinkedFactors(word, self.strands).diagram()


class _LinkedFactors(WordFactors):
    gap = EVEN

    def __init__(self, word: Word, strands: Callable[[Ty], Ty]) -> None:
        super().__init__(word, strands)
        if word.n_out == 1:
            self.terms = NOUN_TERM, NOUN_TERM

    def _chains(self, conjunct: Ty) -> bool:
        """Modifiers of any type act one after the other, so that no gap is added to the subject that they pass."""
        return is_modifier(conjunct)

    def _share(self, source: int, first: int, second: int) -> None:
        """A clause multiplies its arguments, and so cannot take half of one."""
        self._pass(source, first)
        self._leave_gap(second)

    def _coordinate(self) -> None:
        super()._coordinate()
        own = self.labels[self.legs.head]
        for leg in self.legs.flow[self.legs.head]:
            if own[2:] == [("head", self.legs.head)]:
                self.labels[leg][2:] = own[2:]

    def _is_verb(self) -> bool:
        return self.pos == "VERB" and self.legs.is_verb and not has_lemma(self.word, ("be",), any_case=False)

    def _phrase(self, arguments: list[int], lemma: str | None) -> int:
        legs = self.legs
        nouns = [leg for leg in arguments if legs.labels[leg] in _NOUN_LABELS]
        if not (nouns and self._is_verb()):
            return super()._phrase(arguments, lemma)
        verb = frame(self.word, cubes=False)
        nouns.sort(key=lambda leg: verb.axes[leg] or 0)
        role = WAITING if verb.has_subject and verb.axes[nouns[0]] == 0 else WAITING_WITHOUT_SUBJECT
        labels: list[Hashable] = []
        for leg in nouns:
            self.labels[leg][0] = "axis", leg
            labels += self.labels[leg][:2]
        bond, axes = next(self._bonds), ["axis", *self.labels[legs.head][2:]]
        self.pieces.append((self._own((n @ k) ** len(nouns) @ k @ n ** len(axes), role), [*labels, bond, *axes]))
        return self._with_arguments(bond, [leg for leg in arguments if leg not in nouns])
