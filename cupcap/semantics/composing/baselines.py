"""Compositions that ignore the grammar: bags of words, and words read from left to right."""

from functools import lru_cache

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Sum, Word
from cupcap.diagrams.sentences import join_words
from cupcap.diagrams.types import UNIT
from cupcap.errors import DiagramError
from cupcap.grammar.joining import wire_up
from cupcap.grammar.roles.heads import head_leg, is_clause
from cupcap.grammar.roles.valency import is_verb
from cupcap.grammar.wirings import is_alternative, restyled
from cupcap.semantics.composing.expanded import marked
from cupcap.semantics.composing.plain_boxes import linear
from cupcap.semantics.composing.verbs import n, s


def _words(sentence: Diagram | str) -> list[Word]:
    if isinstance(sentence, str):
        words = [Word(token, n) for token in sentence.split()]
    else:
        words = [box for box in sentence.boxes if isinstance(box, Word)]
        words = [word for word in words if word.pos != "PUNCT"] or words
    if not words:
        raise DiagramError("This composition is made of a sentence's words, but there are none.")
    return words


@lru_cache(maxsize=1 << 15)
def _vector(name: str, lemma: str, pos: str | None, composition: str) -> Word:
    """A term that is one object in many sums is evaluated once for them all."""
    return Word(name, n, None, lemma, pos).noting(composition)


def _vectors(words: list[Word], composition: str) -> list[Word]:
    return [_vector(word.name, word.lemma, word.pos, composition) for word in words]


def _sum(vectors: list[Word]) -> Diagram:
    return Sum(vectors) if len(vectors) > 1 else vectors[0]


@linear
def additive(sentence: Diagram | str) -> Diagram:
    """The sum of the words' vectors. Like the readers below, it takes a diagram or plain text.

    >>> print(additive("owls hunt mice"))
    owls + hunt + mice
    """
    return _sum(_vectors(_words(sentence), "additive"))


@linear
def spiders(sentence: Diagram | str) -> Diagram:
    """The ⊙ product of the words' vectors.

    >>> print(spiders("owls hunt mice"))
    owls @ hunt @ mice >> Spider(n, 3, 1)
    """
    return wire_up(n, [0], [(vector, [0]) for vector in _vectors(_words(sentence), "multiplicative")])


@linear
def cups(sentence: Diagram | str) -> Diagram:
    """A start vector times a matrix for each word.

    >>> print(cups("owls hoot"))
    START @ owls @ hoot >> Cup(s, s.r) @ Cup(s, s.r) @ s
    """
    words = [Word("START", s, "start"), *(restyled(word, s.r @ s, "sequence") for word in _words(sentence))]
    return marked(join_words(words, [(leg, leg + 1) for leg in range(0, 2 * len(words) - 2, 2)]), "cups")


@linear
def stairs(sentence: Diagram | str) -> Diagram:
    """The words' vectors, folded from the left by one box.

    >>> print(stairs("owls hoot"))
    owls @ hoot >> STAIR
    """
    words, stair = _words(sentence), Box("STAIR", s @ s, s, "stair")
    parts = [(restyled(word, s), (), [2 * place]) for place, word in enumerate(words)]
    steps = [(stair, [max(2 * place - 1, 0), 2 * place + 2], [2 * place + 1]) for place in range(len(words) - 1)]
    return marked(Diagram.wired(UNIT, (), [*parts, *steps], [max(2 * len(words) - 3, 0)]), "stairs")


@linear
def verb_only(sentence: Diagram) -> Diagram:
    """The main verb's vector. Coordinated verbs are added, and an auxiliary stands in where there is no other verb.

    The vectors of *or* and *nor* are added too, since they would otherwise mean *and*.
    """
    words = _words(sentence)
    verbs = _main_verbs(sentence) or [word for word in words if is_verb(word)]
    verbs = verbs or [word for word in words if word.pos in ("VERB", "AUX")]
    if not verbs:
        text = " ".join(word.name for word in words[:12]) + " …" * (len(words) > 12)
        raise DiagramError(f'"verb-only" needs a verb, but "{text}" has none. Use "additive" for such phrases.')
    return _sum(_vectors([*verbs, *filter(is_alternative, words)], "verb-only"))


def _main_verbs(sentence: Diagram) -> list[Word]:
    """Follow the clauses' wires up from the outputs, through modifiers and coordinators, as far as a verb."""
    wiring = sentence.wiring
    givers: dict[int, list[tuple[int, Box | Sum, tuple[int, ...]]]] = {}
    for place, (box, legs) in enumerate(zip(wiring.boxes, wiring.shape.legs, strict=True)):
        if box.n_out:
            givers.setdefault(legs[box.n_in + head_leg(box.cod)], []).append((place, box, legs))
    verbs: dict[int, Word] = {}
    pending = list(wiring.shape.outputs)
    for joined in pending:
        for place, box, legs in givers.pop(joined, ()):
            if isinstance(box, Word) and is_verb(box):
                verbs[place] = box
            else:
                pending += [leg for leg in legs if is_clause(wiring.shape.types[leg])]
    return [verbs[place] for place in sorted(verbs)]
