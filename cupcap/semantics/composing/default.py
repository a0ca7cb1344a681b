"""The default composition: a functor under which a sentence is the sum of its words, and of an area for each link.

A wire becomes `n @ k4`. In each coordinate of `n` it carries four numbers: 1, its phrase's vector, and two marks.
Thanks to the 1, adding one phrase to another is a bilinear map, called a link. A word's tensor is its own term and a
link for each input, on one spider. A noun's wire has a third strand, to show its head to a verb.

>>> [(box.name, box.role) for box in wiring(Word("hunt", Ty.parse("s @ n.l"))).boxes]
[('hunt', 'verb term'), ('hunt', 'object slot'), ('OBJECT', 'link')]
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cache, reduce
from itertools import count
from operator import matmul
from typing import TypeVar

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Generator, Spider, Word
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import DiagramError
from cupcap.grammar.joining import Piece, wire_up
from cupcap.grammar.pregroup.order import is_coercion
from cupcap.grammar.roles.heads import conjunct, is_clause, is_modifier
from cupcap.grammar.roles.valency import guess_pos, valency
from cupcap.grammar.roles.word_classes import AUXILIARIES, DETERMINERS, for_copying, has_lemma, is_among, is_negation
from cupcap.grammar.wirings import is_alternative
from cupcap.semantics.composing.verbs import n
from cupcap.semantics.numerals import PHRASES

ROWS = 4
k = Ty.bond(ROWS)
ONE, VECTOR, P, Q = range(ROWS)
"""What a wire carries along `k`. The last two are its marks."""

TERM, VERB_TERM, HEAD, FIXED = "term", "verb term", "head", "fixed"
LINK, PREPOSITION = "link", "preposition link"
SLOTS = {"subject": "subject slot", "object": "object slot"}

GAP = Word("GAP", k @ n, FIXED)
"""A phrase of no words."""
EVEN = Word("EVEN", k @ n, FIXED)
"""A phrase whose vector has equal entries, for a gap that is multiplied."""
NOT = Word("NOT", k @ n, FIXED)
"""The term of every negation."""
ANY = Word("ANY", n, FIXED)
"""A head that fits every verb as well as a typical argument does."""
SHARE = Box("SHARE", k, k @ k, FIXED)
"""Gives half of a phrase to each of two conjuncts."""
READ = Box("READ", k, UNIT, FIXED)
"""Takes a phrase's vector off its wire."""

MODALS = frozenset({"can", "could", "may", "might", "must", "ought", "shall", "should", "will", "would"})
_NEGATIVE = frozenset({"neither", "nor", "without"})
_NEGATED = {"nobody": "one", "no-one": "one", "none": "one", "nothing": "thing", "nowhere": "place"}
_PLAIN_JOINS = frozenset({"and", "&", ",", ";", "whether"})
_LATE_ARGUMENTS = {"subject": 1, "recipient": 2}

_Part = TypeVar("_Part")

_STRANDS = Functor(lambda basic: n @ k if is_clause(basic) else n @ k @ n)


def strands(ty: Ty) -> Ty:
    """Return what becomes of a type."""
    return _STRANDS(ty)


@cache
def link(name: str) -> Box:
    """Return the box that takes a host and a dependent, and gives the host with the dependent added."""
    return Box(name.upper(), k @ k, k @ n, LINK)


def wiring(word: Word) -> Diagram | None:
    """Return a word's tensor, as a state of type `strands(word.cod)`."""
    return WordFactors(word, strands).diagram()


def coercion(node: Generator, strands: Callable[[Ty], Ty]) -> Diagram | None:
    """A coercion hands its phrase on, and drops or supplies a head if only one of its types has one."""
    if not is_coercion(node):
        return None
    ins, outs = (_in_order(ty, [*strands(ty)]) for ty in (node.dom, node.cod))
    parts: list[Diagram] = [*map(Spider.between, ins, outs)]
    parts += [Spider.between(wire, UNIT) for wire in ins[len(outs) :]]
    parts += [ANY >> Spider.between(n, wire) for wire in outs[len(ins) :]]
    return reduce(matmul, _in_order(node.dom, parts))


def read_out(wired: Diagram) -> Diagram:
    """Add up the phrases on a wired sentence's outputs, and take their vector. An argument that it lacks is a gap."""
    if wired.dom:
        raise DiagramError("The default composition needs a whole sentence or phrase, but the diagram has inputs.")
    wires = wired.cod.wires
    labels: list[Hashable] = [*range(len(wires))]
    pieces: list[Piece] = [(wired, labels)]
    total: Hashable = None
    for leg, wire in enumerate(wires):
        if not wire.rank:
            continue
        labels[leg + 1 if wire.z % 2 else leg - 1] = "axis"
        if wire.z % 2:
            pieces.append((GAP, [leg, "axis"]))
            if leg and labels[leg - 1] != "axis" and wires[leg - 1].z % 2:
                pieces.append((ANY, [leg - 1]))
        elif total is None:
            total = leg
        else:
            pieces.append((link("conjunct"), [total, leg, ("sum", leg), "axis"]))
            total = "sum", leg
    if total is None:
        raise DiagramError("The default composition needs a sentence or a phrase, but the diagram gives none.")
    return wire_up(n, ["axis"], [*pieces, (READ, [total])])


def _in_order(wire: Ty, parts: list[_Part]) -> list[_Part]:
    """An odd adjoint reverses the strands."""
    return parts[::-1] if wire.z % 2 else parts


class WordFactors:
    """A word's boxes, and a label for each strand of each of its legs: the axis, the phrase's bond, and any head."""

    terms = TERM, VERB_TERM
    """The roles of the term of any other word, and of a verb's."""
    gap = GAP

    def __init__(self, word: Word, strands: Callable[[Ty], Ty]) -> None:
        self.type = strands(word.cod)
        self.word, self.legs, self.pos = word, valency(word), word.pos or guess_pos(word)
        self.pieces: list[Piece] = []
        self.labels: list[list[Hashable]] = [
            ["axis", leg, ("head", leg)][: len(strands(wire))] for leg, wire in enumerate(word.cod)
        ]
        self._bonds = count(word.n_out)

    def diagram(self) -> Diagram | None:
        """Wire the word, unless it has a role and so is already some tensor."""
        word, legs = self.word, self.legs
        if word.role is not None and not word.arguments:
            return None
        if "conjunct" in legs.labels and conjunct(word.cod) and not legs.labels[legs.head]:
            self._coordinate()
        else:
            self._combine()
        labels = [label for wire, own in zip(word.cod, self.labels, strict=True) for label in _in_order(wire, own)]
        return wire_up(self.type, labels, self.pieces)

    def _coordinate(self) -> None:
        """Add the conjuncts. They share their arguments, and modifiers act one after the other."""
        legs = self.legs
        flow = {leg: sources for leg, sources in enumerate(legs.flow) if sources}
        first, second = flow.pop(legs.head)
        head: int | Word = ANY
        takers: dict[int, list[int]] = {}
        for leg, (source, *other) in flow.items():
            if not other:
                takers.setdefault(source, []).append(leg)
        if self._chains(conjunct(self.word.cod)):
            for source, (to_first, to_second) in takers.items():
                from_first, from_second = legs.flow[result := self.word.n_out - 1 - source]
                self._pass(source, to_second)
                self._pass(from_second, to_first)
                if result != legs.head:
                    self._pass(from_first, result)
            bond = head = first
        else:
            for leg, (source, *other) in flow.items():
                if other:
                    self._rejoin(leg, source, *other)
            for source, both in takers.items():
                self._share(source, *both)
            # Between less than whole sentences, "nor" lies under a "neither" or a "not".
            if is_among(self.word, _NEGATIVE) and self.word.n_out == 3 and is_clause(self.word.cod[legs.head]):
                second = self._negated(second)
            bond = self._joined(link("conjunct"), first, second)
        if self.pos != "PUNCT" and not is_among(self.word, _PLAIN_JOINS):
            bond = self._joined(link("operator"), bond, self._state(self._own(k @ n, self.terms[0])))
        self._give(legs.head, bond, head)

    def _chains(self, conjunct: Ty) -> bool:
        return len(conjunct) == 2 and is_modifier(conjunct)

    def _rejoin(self, leg: int, first: int, second: int) -> None:
        """Add up what two conjuncts hand on beside their results, on an axis of its own."""
        self.labels[leg][0] = self.labels[first][0] = self.labels[second][0] = axis = "axis", leg
        self.pieces.append((link("conjunct"), [first, second, bond := next(self._bonds), axis]))
        self._give(leg, bond)

    def _share(self, source: int, first: int, second: int) -> None:
        self.pieces.append((SHARE, [source, first, second]))
        for leg in first, second:
            self._give(leg, leg)

    def _combine(self) -> None:
        """Add the word's arguments to its term, and then all that to its host."""
        word, legs, host = self.word, self.legs, self.legs.host
        arguments = self._fill_gaps()
        negates = is_negation(word) or is_among(word, _NEGATIVE)
        if (negates or self._is_silent()) and len(arguments) + (host is not None) == 1 and not legs.is_verb:
            only = arguments[0] if host is None else host
            self._give(legs.head, self._negated(only) if negates else only, only)
            return
        if host is not None and [legs.labels[leg] for leg in arguments] == ["subject"] and has_lemma(word, ("by",)):
            self._give(legs.head, self._joined(link("subject"), host, arguments[0]), host)
            return
        # An article may be what attaches its phrase, as in "Palm, a company".
        if len(arguments) == 1 and (self._is_relative_pronoun() or (is_among(word, DETERMINERS) and not negates)):
            bond = arguments[0]
        else:
            lemma = _NEGATED[word.lemma.lower()] if word.pos != "PROPN" and has_lemma(word, _NEGATED) else None
            bond = self._phrase(arguments, lemma)
            if negates or lemma:
                bond = self._negated(bond)
        if host is not None:
            self._give(legs.head, self._joined(link(self._attachment(arguments)), host, bond), host)
        elif word.pos in (None, "NOUN") and word.n_out == 1 and not has_lemma(word, _NEGATED):
            self._give(legs.head, bond, self._own(n, HEAD))
        else:
            self._give(legs.head, bond)

    def _phrase(self, arguments: list[int], lemma: str | None) -> int:
        is_phrase = self.pos == "NUM" and has_lemma(self.word, PHRASES)
        first, last = PHRASES[self.word.lemma.lower()] if is_phrase else (None, lemma)
        bond = self._state(self._own(k @ n, self.terms[self.pos == "VERB"], last))
        if first:
            bond = self._joined(link("adjective"), bond, self._state(self._own(k @ n, TERM, first)))
        return self._with_arguments(bond, arguments)

    def _with_arguments(self, bond: int, arguments: list[int]) -> int:
        """Link the arguments in one order, whatever the words' order is: a passive's "by" and a "to" come last."""
        for leg in sorted(arguments, key=lambda leg: _LATE_ARGUMENTS.get(self.legs.labels[leg], 0)):
            bond = self._joined(self._argument(leg), bond, leg)
        return bond

    def _fill_gaps(self) -> list[int]:
        """Give each spare output an input or a gap, and return the inputs that are left as arguments.

        A phrase cannot be copied. So a relative pronoun keeps its noun, and "wants" its subject, and both leave a gap.
        """
        legs = self.legs
        left = dict.fromkeys(leg for leg in legs.inputs if leg not in (legs.host, legs.head))
        for leg, sources in enumerate(legs.flow):
            if leg == legs.head or legs.labels[leg]:
                continue
            if sources and sources[0] in left and (legs.labels[sources[0]] == "host" or self.pos != "VERB"):
                del left[sources[0]]
                self._pass(sources[0], leg)
            else:
                self._leave_gap(leg)
        return [*left]

    def _own(self, ty: Ty, role: str, lemma: str | None = None) -> Word:
        word = for_copying(self.word)
        return Word(word.name, ty, role, lemma or word.lemma, word.pos, word.span)

    def _state(self, box: Word) -> int:
        self.pieces.append((box, [bond := next(self._bonds), "axis"]))
        return bond

    def _joined(self, box: Box, host: int, dependent: int) -> int:
        self.pieces.append((box, [host, dependent, bond := next(self._bonds), "axis"]))
        return bond

    def _negated(self, bond: int) -> int:
        excludes = has_lemma(self.word, ("not",)) and not is_clause(self.word.cod[self.legs.head])
        return self._joined(link("exclusion" if excludes else "negation"), bond, self._state(NOT))

    def _give(self, leg: int, bond: int, head: int | Word = ANY) -> None:
        """Put a phrase on an output, with the head of one of the inputs, or with a head of its own."""
        labels = self.labels[leg]
        labels[1] = bond
        if len(labels) == 2:
            return
        if isinstance(head, int) and len(self.labels[head]) > 2:
            labels[2] = "head", head
        else:
            self.pieces.append((head if isinstance(head, Word) else ANY, labels[2:]))

    def _pass(self, source: int, leg: int) -> None:
        """Hand an input on by plain wires."""
        self.labels[leg][0] = self.labels[source][0] = "axis", source
        self._give(leg, source, source)

    def _leave_gap(self, leg: int) -> None:
        self.labels[leg][0] = "axis", leg
        self.pieces.append((self.gap, [leg, self.labels[leg][0]]))
        self._give(leg, leg)

    def _is_silent(self) -> bool:
        word = self.word
        if is_alternative(word):
            return False
        if self.pos in ("PUNCT", "CCONJ") or is_among(word, DETERMINERS):
            return True
        if self.pos == "AUX" or (word.pos in (None, "PART") and is_among(word, AUXILIARIES)):
            return not is_among(word, MODALS)
        return has_lemma(word, ("by", "that")) and word.pos in (None, "ADP", "SCONJ")

    def _is_relative_pronoun(self) -> bool:
        word, legs = self.word, self.legs
        on_noun = legs.host is not None and not is_clause(word.cod[legs.head])
        return on_noun and "clause" in legs.labels and word.pos in (None, "PRON") and word.n_out > 3

    def _argument(self, leg: int) -> Box:
        """Return the link that takes an argument. A verb first scales its object, or else its subject, by its fit."""
        label = self.legs.labels[leg]
        if self.legs.host is not None and not self.legs.is_verb:
            return Box(self.word.lemma.lower(), k @ k, k @ n, PREPOSITION)
        is_nearest = label == "object" or (label == "subject" and "object" not in self.legs.labels)
        if self.pos == "VERB" and is_nearest and len(self.labels[leg]) > 2:
            self.pieces.append((self._own(k @ n, SLOTS[label]), self.labels[leg][1:]))
        return link("predicate" if self.pos == "AUX" and label != "subject" else label)

    def _attachment(self, arguments: Sequence[int]) -> str:
        """Name the link that adds a modifier to its host."""
        if self._is_relative_pronoun():
            return "relative"
        if self.legs.is_verb or arguments:
            return "adjunct"
        if is_clause(self.word.cod[self.legs.head]):
            return "operator" if is_among(self.word, MODALS) or is_alternative(self.word) else "adverb"
        return "compound" if self.pos in ("NOUN", "PROPN") else "adjective"
