"""The inner wirings of function words.

A wiring is a function from a word to a diagram of the word's type, or to `None` if it does not apply. None of those
here takes away a word that brings something of its own, such as parameters or data.
"""

from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from typing import Literal

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Sum, Word
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError
from cupcap.grammar.joining import wire_up
from cupcap.grammar.roles.heads import conjunct, head_leg, is_clause, is_modifier
from cupcap.grammar.roles.valency import OWN, is_verb, valency
from cupcap.grammar.roles.word_classes import (
    AUXILIARIES,
    CONNECTORS,
    COORDINATORS,
    DETERMINERS,
    DISJUNCTIONS,
    JOINT_DENIALS,
    for_copying,
    is_among,
    is_negation,
)

WordWiring = Callable[[Word], Diagram | None]

_ALTERNATIVES = DISJUNCTIONS | JOINT_DENIALS
_NAMED = _ALTERNATIVES | DETERMINERS | AUXILIARIES | CONNECTORS | COORDINATORS | {"by"}


def determiner(word: Word) -> Diagram | None:
    """An article is a cap, which hands its noun on.

    >>> print(determiner(Word("the", Ty.parse("n @ n.l"))))
    Cap(n, n.l)
    """
    return _plain_wires(word) if word.pos in (None, "DET") and _among(word, DETERMINERS) else None


def agent_marker(word: Word) -> Diagram | None:
    """The *by* of a passive is a cap, so that a passive means what its active does.

    >>> print(agent_marker(Word("by", Ty.parse("n @ n.l"), pos="ADP")))
    Cap(n, n.l)
    """
    return _plain_wires(word) if word.pos == "ADP" and word.lemma == "by" and word.cod[0].z == 0 else None


def auxiliary(word: Word) -> Diagram | None:
    """An auxiliary is nested caps, which hand the subject to the verb and the clause back.

    >>> n, s = Ty("n"), Ty("s")
    >>> from cupcap import Cap
    >>> auxiliary(Word("do", n.r @ s @ s.l @ n)) == Cap(n.r @ s, s.l @ n)
    True
    """
    named = word.pos in (None, "PART") and _among(word, AUXILIARIES) and _gives_clause(word)
    return _plain_wires(word) if named or word.pos == "AUX" else None


def connector(word: Word) -> Diagram | None:
    """A word that only introduces a clause is a cap.

    >>> print(connector(Word("whether", Ty.parse("s @ s.l"))))
    Cap(s, s.l)
    """
    return _plain_wires(word) if _among(word, CONNECTORS) and _gives_clause(word) else None


def is_coordinator(word: Word) -> bool:
    """Whether a word is called a coordinator, and joins phrases of its own type."""
    is_named = word.pos == "CCONJ" or _among(word, COORDINATORS)
    return is_named and is_bare(word) and (bool(conjunct(word.cod)) or _modified(word) > 1)


def coordinator(word: Word, shares_arguments: bool = False) -> Diagram | None:
    """A coordinator of any type `x.r @ x @ x.l` is a spider for each wire of `x`: the conjuncts are multiplied.

    *Or* is instead a sum, each term of which hands one conjunct on and discards the other, and *nor* is its negative.
    If it `shares_arguments`, only the conjuncts' results are in the sum, and their other wires stay on spiders.

    >>> from cupcap import evaluate
    >>> joint = Ty.parse("n.r @ n @ n.l")
    >>> print(coordinator(Word("and", joint)))
    Spider.between(Ty(), n.r @ n @ n.l)
    >>> evaluate(coordinator(Word("or", joint)), dims=3)[0, :, 2].tolist()
    [1.0, 0.0, 1.0]
    """
    if not is_coordinator(word):
        return None
    width = len(conjunct(word.cod))
    nested = [*reversed(range(width)), *range(width), *reversed(range(width))]
    labels: Sequence[Hashable] = nested or _groups_by_type(word)
    if not is_alternative(word):
        return wire_up(word.cod, labels)
    head = valency(word).head
    # Two adverbs that shared their clause would be multiplied, as by "and".
    sorts = word.cod.base.wires if is_modifier(conjunct(word.cod)) else labels
    legs = [leg for leg in range(word.n_out) if sorts[leg] == sorts[head] or not shares_arguments]
    if width:
        result = range(width, 2 * width)
        kept = [{*result, *range(width)}, {*result, *range(2 * width, 3 * width)}]
    else:
        conjuncts = valency(word).own_inputs
        kept = [{*legs} - {*conjuncts} | {leg} for leg in conjuncts]
    ty = Ty.join(word.cod[leg] for leg in legs)
    terms = [wire_up(ty, [(labels[leg], leg in term or -1 - leg) for leg in legs]) for term in kept]
    outer = [("summed", leg) if leg in legs else label for leg, label in enumerate(labels)]
    either = wire_up(word.cod, outer, [(Sum(terms), [outer[leg] for leg in legs])])
    return -1 * either if is_among(word, JOINT_DENIALS) else either


def is_alternative(word: Word) -> bool:
    """Whether a word is *or* or *nor*, which no composition may take for *and*."""
    return _among(word, _ALTERNATIVES)


def negation(word: Word) -> Diagram | None:
    """Negation is a box on the wire that it modifies, with the subject passed through.

    >>> [(box.name, str(box.dom), str(box.cod)) for box in negation(Word("not", Ty.parse("n.r @ s @ s.l @ n"))).boxes]
    [('not', 's', 's')]
    """
    if not (word.n_out > 1 and is_negation(word) and _modified(word) == 1):
        return None
    legs = valency(word)
    labels: list[Hashable] = [*_groups_by_type(word)]
    labels[legs.own_inputs[0]], labels[legs.head], wire = "negated", "result", word.cod[legs.head].base
    return wire_up(word.cod, labels, [(Box(word.lemma, wire, wire, role="negation"), ["negated", "result"])])


def relative_pronoun(word: Word) -> Diagram | None:
    """A subject or object relative pronoun copies its noun into the clause's gap, and discards the clause's wire.

    >>> print(relative_pronoun(Word("who", Ty.parse("n.r @ n @ s.l @ n"))).wiring.shape.outputs)
    (0, 0, 1, 0)
    """
    return wire_up(word.cod, word.cod.base.wires) if relative_kind(word.cod) == "plain" and is_bare(word) else None


def possessive_pronoun(word: Word) -> Diagram | None:
    """*Whose* copies the owned noun into the gap. A box takes the outcome to its owners, to meet the head noun.

    >>> [box.role for box in possessive_pronoun(Word("whose", Ty.parse("n.r @ n @ s.l @ n @ n.l"))).boxes]
    ['possession']
    """
    if relative_kind(word.cod) != "possessive" or not is_bare(word):
        return None
    noun = word.cod[1]
    labels = ["owner", "owner", *("owned" if wire.base is noun else "clause" for wire in word.cod[2:])]
    return wire_up(word.cod, labels, [(Box(word.name, noun, noun, role="possession"), ["owned", "owner"])])


def modifier(word: Word) -> Diagram | None:
    """An adverb or a preposition keeps a tensor for what it modifies, and passes the subject through by a cap.

    >>> [str(box.cod) for box in modifier(Word("in", Ty.parse("s.r @ n.r.r @ n.r @ s @ n.l"))).boxes]
    ['s.r @ s @ n.l']
    """
    if not word.cod or is_verb(word):
        return None
    labels = valency(word).groups
    own = [leg for leg, label in enumerate(labels) if label == OWN]
    if len(own) == len(labels) or _has_tensor(word):
        return None
    tensor = restyled(word, Ty.join(word.cod[leg] for leg in own), word.role)
    return wire_up(word.cod, [leg if label == OWN else label for leg, label in enumerate(labels)], [(tensor, own)])


FUNCTION_WORDS: tuple[WordWiring, ...] = (determiner, agent_marker, auxiliary, connector, coordinator, relative_pronoun)
"""The wirings that need no tensor."""
WITH_TENSORS: tuple[WordWiring, ...] = (negation, possessive_pronoun, modifier)


def goes_by_name(word: Word) -> bool:
    """Whether one of `FUNCTION_WORDS` may know a word by its name, and not only by its type."""
    return is_among(word, _NAMED)


def unknown_words(vocabulary: Container[str], name: str = "<UNK>") -> WordWiring:
    """Return a wiring that gives every word outside a vocabulary one name, so that they share a tensor for each type.

    >>> print(unknown_words({"owls"})(Word("snarfs", Ty("n"))))
    <UNK>
    """

    def renamed(word: Word) -> Diagram | None:
        if word.stem in vocabulary or _has_tensor(word):
            return None
        return word.replace(name=name, role=None, lemma=None, pos=None, span=None)

    return renamed


def rewire(diagram: Diagram, wirings: Iterable[WordWiring] = FUNCTION_WORDS + WITH_TENSORS) -> Diagram:
    """Replace each word by the first wiring that applies to it. Verbs, and the types of all wires, stay as they are.

    >>> from cupcap import normalize, parse
    >>> print(normalize(rewire(parse("the owls", {"the": "n @ n.l", "owls": "n"}))))
    owls
    """
    require_diagrams("rewire", diagram)
    rules = tuple(wirings)
    return Functor(ar=lambda box: first_wiring(rules, box) if isinstance(box, Word) else None)(diagram)


def first_wiring(wirings: Iterable[WordWiring], word: Word) -> Diagram | None:
    """Return the diagram from the first wiring that applies to a word."""
    for wiring in wirings if word.cod else ():
        if (image := wiring(word)) is not None:
            return image
    return None


def restyled(word: Word, ty: Ty, role: str | None = None) -> Word:
    """Return another tensor of the same word, which keeps its parameters, lemma, part of speech and place."""
    if is_bare(word) and not word.is_conjugate:
        word = for_copying(word)
        return Word(word.name, ty, role, word.lemma, word.pos, word.span)
    if _has_tensor(word) and [wire.z for wire in ty] != [wire.z for wire in word.cod]:
        raise DiagramError(
            f'"{word.name}" brings its own tensor, of type {word.cod}, but this wiring needs one of type {ty}. '
            "Give the word no data, or evaluate the diagram as it is."
        )
    return word.replace(cod=ty, role=role)


def is_bare(word: Word) -> bool:
    """Whether a word is no more than a name and a type, so that nothing is lost if wires take its place."""
    return word.kind == "box" and word.data is None and not word.params and not word.sides


def _has_tensor(word: Word) -> bool:
    return word.kind != "box" or word.data is not None


def _among(word: Word, names: frozenset[str]) -> bool:
    # Every function word has a result and an argument, and most words are nouns.
    return word.n_out > 1 and is_among(word, names)


def _gives_clause(word: Word) -> bool:
    return is_clause(word.cod[head_leg(word.cod)])


def _modified(word: Word) -> int:
    """Count a word's arguments if they are all of its head's basic type and it is bare, and otherwise return 0."""
    if not is_bare(word):
        return 0
    legs, bases = valency(word), word.cod.base.wires
    arguments = legs.own_inputs
    return len(arguments) if all(bases[leg] is bases[legs.head] for leg in arguments) else 0


def _groups_by_type(word: Word) -> list[tuple[int, Ty]]:
    return list(zip(valency(word).groups, word.cod.base.wires, strict=True))


def _plain_wires(word: Word) -> Diagram | None:
    return wire_up(word.cod, _groups_by_type(word)) if _modified(word) == 1 else None


def relative_kind(ty: Ty) -> Literal["plain", "possessive"] | None:
    """Say which kind of relative pronoun has a type, if any does. Either kind may leave a subject's or object's gap."""
    if len(ty) not in (4, 5) or is_clause(n := ty[1]) or n.z or ty[0] is not n.r or ty[4:] not in (ty[:0], n.l):
        return None
    clause = ty[2] if ty[3] is n else ty[3] if ty[2] is n.l.l else n
    if not (is_clause(clause) and clause.z == -1):
        return None
    return "plain" if len(ty) == 4 else "possessive"
