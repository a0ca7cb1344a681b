"""Verb models: the tensor that a verb has, and how spiders inflate it to the verb's type."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Sum, Word
from cupcap.diagrams.structure import Spider
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError
from cupcap.grammar.valency import is_clause, is_verb, valency, wire_up
from cupcap.grammar.wirings import restyled
from cupcap.rewrite.factors import separated

n, s = Ty("n"), Ty("s")
one_space = Functor(lambda _: n)
"""Eq 7: every basic type goes to the space of nouns."""

CLAUSE = "clause"
"""The role of a verb that waits for its clause's construction. It has a leg for each argument, then its results."""


class Frame(NamedTuple):
    """A verb in use. Its tensor has an axis for each argument, with the subject first."""

    word: Word
    axes: tuple[int | None, ...]
    """For each leg of the word, the axis that it meets. The result's leg has `None`."""
    has_subject: bool
    object: int
    """The axis of the direct object, or of the only argument."""

    @property
    def arity(self) -> int:
        """The number of axes."""
        return len(set(self.axes)) - 1

    def wire(self, tensor: Diagram, results: Sequence[int]) -> Diagram:
        """Join a tensor's first legs to the arguments. The clause's wire has a strand for each of `results`."""
        ty = one_space(self.word.cod)
        legs = [(wire, label) for wire, axis in zip(ty, self.axes, strict=True) for label in _or(axis, results)]
        labels: list[Hashable] = [label for _, label in legs]
        return wire_up(Ty.join(wire for wire, _ in legs), labels, [(tensor, range(len(tensor.cod)))])

    @property
    def is_clause(self) -> bool:
        """Whether the verb gives a clause, and not a noun phrase as a participle does."""
        return is_clause(self.word.cod[self.axes.index(None)])


def _or(axis: int | None, results: Sequence[int]) -> Sequence[int]:
    return results if axis is None else [axis]


def frame(word: Word, cubes: bool = True) -> Frame:
    """Assign a verb's legs to axes. Without `cubes`, its objects are merged on one axis, so that a matrix will do."""
    legs = valency(word.cod)
    first, *objects = legs.taken
    axis_of = {first: 0} | {leg: axis if cubes else 1 for axis, leg in enumerate(sorted(objects), 1)}
    axes = [None if leg == legs.head else axis_of.get(legs.passed.get(leg, leg), 0) for leg in range(len(word.cod))]
    return Frame(word, tuple(axes), bool(objects) or first < legs.head, axis_of[legs.taken[-1]])


Tensor = Callable[[Frame], Diagram]
"""Gives a verb's tensor, as a state of type `n @ n.l @ ...` with a leg for each axis."""
Inflation = Callable[[Frame, Diagram], Diagram]
"""Gives a verb's wiring round its tensor."""


def entangled(verb: Frame) -> Word:
    """Eq 13: one tensor for all the arguments. A verb of one argument has a vector, of its subjects or its objects."""
    role = "verb" if verb.arity > 1 else "subjects" if verb.has_subject else "objects"
    return restyled(verb.word, n @ n.l ** (verb.arity - 1), role)


def rank_1(verb: Frame) -> Diagram:
    """The factors of the tensor's best separable approximation."""
    return separated(entangled(verb))


def separable(verb: Frame) -> Diagram:
    """Eq 14: the sum of the subjects beside the sum of the objects."""
    whole = entangled(verb)
    return separated(restyled(whole, whole.cod, "separable")) if verb.arity > 1 else whole


def kronecker(verb: Frame) -> Diagram:
    """The verb's own vector, once for each argument."""
    axes = range(verb.arity)
    return wire_up(n @ n.l ** (verb.arity - 1), axes, [(restyled(verb.word, n), [axis]) for axis in axes])


def discard_result(word: Word) -> Diagram:
    """The reverse view: a verb's matrix as its cube, with the sentence leg discarded by ι.

    >>> print(discard_result(Word("play", n.r @ s @ n.l)))
    play >> n.r @ Spider(s, 1, 0) @ n.l
    """
    if not is_verb(word):
        raise DiagramError(f'"{word.name}" has type {word.cod}, which is not the type of a verb.')
    ty, head = word.cod, valency(word.cod).head
    return word >> ty[:head] @ Spider(ty[head], 1, 0) @ ty[head + 1 :]


def relational(verb: Frame, tensor: Diagram) -> Diagram:
    """Eq 15: copy every argument, so that the clause means (subj ⊗ obj) ⊙ verb."""
    return verb.wire(tensor, range(verb.arity if verb.is_clause else 1))


def copy_subject(verb: Frame, tensor: Diagram) -> Diagram:
    """Eq 16: the clause means subj ⊙ (verb × obj)."""
    return verb.wire(tensor, [0])


def copy_object(verb: Frame, tensor: Diagram) -> Diagram:
    """Eq 17: the clause means obj ⊙ (verbᵀ × subj)."""
    return verb.wire(tensor, [verb.object if verb.is_clause else 0])


def copy_each(verb: Frame, tensor: Diagram) -> Diagram:
    """Frobenius additive: the sum of the clauses that copy one argument each."""
    terms = [verb.wire(tensor, [axis]) for axis in range(verb.arity if verb.is_clause else 1)]
    return Sum(terms) if len(terms) > 1 else terms[0]


def deferred(wide: bool = False) -> Inflation:
    """Leave the verb to a clause's construction, with one result or, if `wide`, one for each argument."""

    def inflate(verb: Frame, tensor: Diagram) -> Diagram:
        if verb.arity == 1:
            return copy_subject(verb, tensor)
        results = range(verb.arity, verb.arity + (verb.arity if wide and verb.is_clause else 1))
        return verb.wire(restyled(verb.word, tensor.cod @ n ** len(results), CLAUSE), results)

    return inflate


@dataclass(frozen=True)
class Verbs:
    """The wiring of every verb, by any inflation of any tensor.

    >>> print(Verbs(copy_subject, kronecker)(Word("play", n.r @ s @ n.l)).boxes)
    [Word('play', Ty('n')), Word('play', Ty('n'))]
    """

    inflation: Inflation
    tensor: Tensor = entangled
    cubes: bool = True

    def __call__(self, word: Word) -> Diagram | None:
        if not is_verb(word):
            return None
        verb = frame(word, self.cubes)
        return self.inflation(verb, self.tensor(verb))
