"""Verb models: the tensor that a verb has, and how spiders inflate it to the verb's type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Spider, Sum, Word
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError
from cupcap.grammar.joining import wire_up
from cupcap.grammar.roles.heads import is_clause
from cupcap.grammar.roles.valency import is_verb, valency
from cupcap.grammar.wirings import restyled
from cupcap.rewrite.separation.factors import separated

n, s = Ty("n"), Ty("s")
one_space = Functor(lambda basic: basic if basic.rank else n)
"""Eq 7: every basic type goes to the space of nouns, except the bonds that join a tensor's factors."""

DEFERRED = {f"deferred {role}": role for role in ("verb", "subjects", "objects")}
"""The roles of verbs that wait for their clauses' construction, with those of their tensors.

Such a verb has a leg for each argument, then its results.
"""


class Verb(NamedTuple):
    """A verb in use. Its tensor has an axis for each argument, with the subject first."""

    word: Word
    axes: tuple[int | None, ...]
    """For each leg of the word, the axis that it meets. The result's leg has `None`."""
    has_subject: bool
    object: int
    """The axis of the direct object, or of the only argument."""
    host: int | None
    """The axis of the noun that the verb modifies, if it is a participle and gives no clause."""

    @property
    def arity(self) -> int:
        """The number of axes."""
        return len(set(self.axes)) - 1

    def copies(self, *axes: int) -> Sequence[int]:
        """Return the axes to copy to the result: these, except that a participle gives back its noun."""
        return axes if self.host is None else [self.host]

    def wire(self, tensor: Diagram, results: Sequence[int]) -> Diagram:
        """Join a tensor's first legs to the arguments. The clause's wire has a strand for each of `results`."""
        legs = [
            (wire, label)
            for wire, axis in zip(one_space(self.word.cod), self.axes, strict=True)
            for label in (results if axis is None else [axis])
        ]
        ty = Ty.join(wire for wire, _ in legs)
        return wire_up(ty, [label for _, label in legs], [(tensor, range(len(tensor.cod)))])


def frame(word: Word, cubes: bool = True) -> Verb:
    """Assign a verb's legs to axes. Without `cubes`, its objects are merged on one axis, so that a matrix will do."""
    legs = valency(word)
    inputs, subject = legs.inputs, legs.find("subject", "host-subject", "host")
    if subject is None and len(inputs) > 1 and not (word.pos or word.arguments):
        # A lexicon may put verbs first, so the phrase that comes next gets an axis of its own.
        subject = inputs[-1]
    objects = [leg for leg in inputs if leg != subject]
    if subject is None:
        axis_of = dict.fromkeys(objects, 0)
    else:
        axis_of = {subject: 0} | {leg: axis if cubes else 1 for axis, leg in enumerate(objects, 1)}
    axis_of |= {leg: axis_of[sources[0]] for leg, sources in enumerate(legs.flow) if sources}
    axes = tuple(None if leg == legs.head else axis_of.get(leg, 0) for leg in range(word.n_out))
    direct = legs.find("object", "host-object")
    if direct is None:
        direct = next((leg for leg in objects if leg > legs.head), (objects or inputs)[0])
    host = None
    if not is_clause(word.cod[legs.head]):
        host = min(inputs, key=lambda leg: (leg != legs.host, abs(leg - legs.head + 0.5)))
    return Verb(word, axes, subject is not None, axis_of[direct], None if host is None else axis_of[host])


Tensor = Callable[[Verb], Diagram]
"""Gives a verb's tensor, as a state of type `n @ n.l @ ...` with a leg for each axis."""
Inflation = Callable[[Verb, Diagram], Diagram]
"""Gives a verb's wiring round its tensor."""


def entangled(verb: Verb) -> Word:
    """Eq 13: one tensor for all the arguments. A verb of one argument has a vector, of its subjects or its objects."""
    role = "verb" if verb.arity > 1 else "subjects" if verb.has_subject else "objects"
    return restyled(verb.word, n @ n.l ** (verb.arity - 1), role)


def rank_1(verb: Verb) -> Diagram:
    """The factors of the tensor's best separable approximation."""
    return separated(entangled(verb))


def separable(verb: Verb) -> Diagram:
    """Eq 14: the sum of the subjects beside the sum of the objects."""
    whole = entangled(verb)
    return separated(restyled(whole, whole.cod, "separable")) if verb.arity > 1 else whole


def kronecker(verb: Verb) -> Diagram:
    """The verb's own vector, once for each argument.

    >>> Verbs(copy_object, kronecker)(Word("play", n.r @ s @ n.l)).boxes
    [Word('play', Ty('n')), Word('play', Ty('n'))]
    """
    axes = range(verb.arity)
    return wire_up(n @ n.l ** (verb.arity - 1), axes, [(restyled(verb.word, n), [axis]) for axis in axes])


def discard_result(word: Word) -> Diagram:
    """The reverse view: a verb's matrix as its cube, with the sentence leg discarded by ι.

    >>> print(discard_result(Word("play", n.r @ s @ n.l)))
    play >> n.r @ Spider(s, 1, 0) @ n.l
    """
    if not is_verb(word):
        raise DiagramError(f'"{word.name}" has type {word.cod}, which is not the type of a verb.')
    ty, head = word.cod, valency(word).head
    return word >> ty[:head] @ Spider(ty[head], 1, 0) @ ty[head + 1 :]


def relational(verb: Verb, tensor: Diagram) -> Diagram:
    """Eq 15: copy every argument, so that the clause means (subj ⊗ obj) ⊙ verb."""
    return verb.wire(tensor, verb.copies(*range(verb.arity)))


def copy_subject(verb: Verb, tensor: Diagram) -> Diagram:
    """Eq 16: the clause means subj ⊙ (verb × obj).

    >>> Verbs(copy_subject)(Word("play", n.r @ s @ n.l)).wiring.shape.outputs
    (0, 0, 1)
    """
    return verb.wire(tensor, verb.copies(0))


def copy_object(verb: Verb, tensor: Diagram) -> Diagram:
    """Eq 17: the clause means obj ⊙ (verbᵀ × subj).

    >>> Verbs(copy_object)(Word("play", n.r @ s @ n.l)).wiring.shape.outputs
    (0, 1, 1)
    """
    return verb.wire(tensor, verb.copies(verb.object))


def copy_each(verb: Verb, tensor: Diagram) -> Diagram:
    """Frobenius additive: the sum of the clauses that copy one argument each."""
    terms = [verb.wire(tensor, [axis]) for axis in verb.copies(*range(verb.arity))]
    return Sum(terms) if len(terms) > 1 else terms[0]


def deferred(wide: bool = False) -> Inflation:
    """Leave the verb to a clause's construction, with one result or, if `wide`, one for each argument."""

    def inflate(verb: Verb, tensor: Diagram) -> Diagram:
        results = range(verb.arity, verb.arity + (verb.arity if wide and verb.host is None else 1))
        role = f"deferred {entangled(verb).role}"
        return verb.wire(restyled(verb.word, tensor.cod @ n ** len(results), role), results)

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
