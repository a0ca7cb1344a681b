"""Building a verb model's clauses out of linked phrases, and making each clause a phrase in its turn.

A clause's row `VECTOR` is the verb model's equation, over those rows of its arguments. Its row `ONE` is about as
large as that vector is long. A link multiplies what it adds by this, so a word is not lost beside a clause.

>>> from cupcap import COMPOSITIONS
>>> [box.name for box in bare_clause(COMPOSITIONS["kronecker"], Word("hunt", n), 2, has_subject=True).boxes]
['noun', 'hunt', 'hunt', 'noun']
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Sum, Word
from cupcap.diagrams.hypergraph import connect
from cupcap.diagrams.sentences import join_words
from cupcap.diagrams.traversal import postorder, substitute
from cupcap.diagrams.types import UNIT
from cupcap.errors import DiagramError
from cupcap.grammar.joining import Piece, wire_up
from cupcap.grammar.wirings import restyled
from cupcap.rewrite.normal_form import normal_form
from cupcap.semantics.composing.default import ANY, READ, k, link
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.composing.verbs import n, s

NOUN_TERM = "noun term"
"""The role of a noun's term, whose vector is the one that the verbs' matrices are made of."""
MARKS = "verb marks"
"""The role of a verb's term without its vector, whose place the clause's value takes."""
LENGTHS = {role: f"{role or 'word'} length" for role in (None, "verb", "separable", "subjects", "objects")}
"""For the role of each tensor of a verb, that of the vector of equal entries which is as long as it."""
SCALING = "scaling"
FLAT, ROOT = Word("FLAT", n, SCALING), Word("ROOT", n, SCALING)
"""Vectors of equal entries. The first has length 1, and the second turns a flat vector's entries into lengths."""
SCALE = Box("SCALE", k, UNIT, SCALING)
"""Takes a phrase's row `ONE` off its wire, as `READ` takes its vector."""

WAITING, WAITING_WITHOUT_SUBJECT = "waiting verb", "waiting verb without subject"
"""The roles of verbs with an axis and a bond for each noun, subject first, and then their clause's bond and axes."""

_ARGUMENT = "argument"


def bare_clause(verb_model: Composition, verb: Word, count: int, has_subject: bool) -> Diagram:
    """Return what a verb model makes of a bare clause, whose nouns have their numbers as parameters."""
    labels = ["subject"] * has_subject + ["object"] + ["recipient"] * count
    ty = n.r**has_subject @ s @ n.l ** (count - has_subject)
    nouns = [Word("noun", n, _ARGUMENT, params=(number,)) for number in range(count)]
    words = [*nouns[:has_subject], restyled(verb, ty, " ".join(labels[:count])), *nouns[has_subject:]]
    end = count + has_subject + 1
    cups = [(0, 1)] * has_subject + [(end - 1 - at, end + at) for at in range(count - has_subject)]
    return normal_form(verb_model.unmarked(join_words(words, cups)))


@dataclass(frozen=True)
class _PhraseRows:
    """The rows `VECTOR` and `ONE` of a phrase."""

    vector: Diagram
    scale: Diagram


@dataclass(frozen=True)
class _ClauseRows(_PhraseRows):
    """A clause has the marks of its verb, so that a link can tell "from London" from "to London"."""

    marks: Word

    def as_piece(self, labels: Sequence[Hashable]) -> Piece:
        """Put a clause's rows on a bond, given the labels of that and of its axes. An axis with none is summed over."""
        ty, axes = k @ self.vector.cod, range(1, 1 + len(self.vector.cod))
        terms = [(self.vector, axes), (READ, [0])], [(self.scale, axes), (self.marks, [0, 1])]
        kept = min(len(ty), len(labels))
        return Sum([wire_up(ty[:kept], range(kept), pieces) for pieces in terms]), labels[:kept]


_Placed = tuple[_ClauseRows, Sequence[Hashable]]
"""A clause, with the labels of its bond and its axes."""


@dataclass(frozen=True)
class LinkedClauses:
    """The construction that builds each clause from the innermost out, and takes the sentence's value off its wire.

    It reads one row of words. `linear` extends it to their sums and multiples.
    """

    verb_model: Composition

    def __call__(self, wired: Diagram) -> Diagram:
        """The phrases on a text's outputs are added up."""
        wires, outputs = wired.cod.wires, wired.wiring.shape.outputs
        if not wires or any(wire.z % 2 for wire in wires):
            raise DiagramError("Links need a whole sentence or phrase.")
        clauses, pieces = self._built(wired)
        bonds = [at for at, wire in enumerate(wires) if wire.rank]
        merged: dict[Hashable, Hashable] = dict.fromkeys(outputs, "second")
        merged |= {outputs[at - 1]: "first" for at in bonds} | {outputs[at]: outputs[at] for at in bonds}
        if len(bonds) == 1 and (phrase := _alone(clauses, pieces)):
            return phrase.vector
        pieces += [clause.as_piece(labels) for clause, labels in clauses]
        pieces = [(piece, [merged.get(label, label) for label in labels]) for piece, labels in pieces]
        total: Hashable = outputs[bonds[0]]
        for at in bonds[1:]:
            pieces.append((link("conjunct"), [total, outputs[at], total := ("sum", at), "first"]))
        axes = ["first", "second"] if any("second" in labels for _, labels in pieces) else ["first"]
        return wire_up(n ** len(axes), axes, [*pieces, (READ, [total])])

    def arguments(self, node: Generator) -> list[range]:
        """List the legs of each argument of a waiting verb. Any other node has none."""
        return [range(leg, leg + 2) for leg in range(0, node.n_out - 3, 2)] if is_waiting(node) else []

    def within(self, wired: Diagram) -> Diagram:
        """Build the clauses of one phrase of a sentence, and leave its outputs, less a second axis that it lacks."""
        clauses, pieces = self._built(wired)
        pieces += [clause.as_piece(labels) for clause, labels in clauses]
        outputs, held = wired.wiring.shape.outputs, {label for _, labels in pieces for label in labels}
        count = len(outputs) - (outputs[-1] not in held)
        return wire_up(wired.cod[:count], outputs[:count], pieces)

    def is_filler(self, node: Generator) -> bool:
        """Whether this is `ANY`, on a second axis that a clause may lack. A template has a blank for its name."""
        return isinstance(node, Word) and (node.role, node.cod) == (ANY.role, ANY.cod)

    def _built(self, wired: Diagram) -> tuple[list[_Placed], list[Piece]]:
        """Return the outermost clauses and the other pieces beside them. Links copy no phrase, so these form a tree."""
        shape, boxes = wired.wiring.shape, wired.wiring.boxes
        if wired.dom or any(box.depth for box in boxes):
            raise DiagramError("Links need a row of words.")
        # The first row is the outside, and then comes one for each box, and one for each argument.
        rows = [shape.outputs]
        rows += [legs[2 * len(self.arguments(box)) :] for box, legs in zip(boxes, shape.legs, strict=True)]
        arguments: dict[int, list[int]] = {}
        for at, (box, legs) in enumerate(zip(boxes, shape.legs, strict=True)):
            for own in self.arguments(box):
                arguments.setdefault(at, []).append(len(rows))
                rows.append(legs[own.start : own.stop])
        members: dict[int, list[int]] = {}
        for group in connect(rows):
            inside = [row - 1 for row in group if 0 < row <= len(boxes) and not self.is_filler(boxes[row - 1])]
            ends = [row for row in group if not 0 < row <= len(boxes)]
            if len(ends) > 1 or (inside and not ends):
                raise DiagramError("Links need each phrase to be used once.")
            members |= dict.fromkeys(ends, inside)

        built: dict[int, _ClauseRows] = {}

        def contents(end: int) -> tuple[list[_Placed], list[Piece]]:
            clauses = [(built[at], rows[at + 1]) for at in members[end] if at in arguments]
            return [*clauses], [(boxes[at], rows[at + 1]) for at in members[end] if at not in arguments]

        def inner(verb: int) -> list[int]:
            return [at for end in arguments[verb] for at in members[end] if at in arguments]

        for at in postorder([*arguments], inner):
            built[at] = self._clause(boxes[at], [_argument(*contents(end), rows[end]) for end in arguments[at]])
        return contents(0)

    def _clause(self, verb: Generator, arguments: list[_PhraseRows]) -> _ClauseRows:
        """A word that is added to a clause is multiplied by its scale, so that neither drowns the other.

        That is the length which the clause would have, if each of its tensors had equal entries and its own length.
        """
        assert isinstance(verb, Word)
        equation = bare_clause(self.verb_model, verb, len(arguments), verb.role == WAITING)

        def given(node: Generator) -> Diagram | None:
            return arguments[int(node.params[0])].vector if isinstance(node, Word) and node.role == _ARGUMENT else None

        def flat(node: Generator) -> Diagram | None:
            if not isinstance(node, Word):
                return None
            if node.role == _ARGUMENT:
                return wire_up(n, [0], [(FLAT, [0]), (arguments[int(node.params[0])].scale, [0])])
            legs, length = range(node.n_out), node.replace(cod=n, role=LENGTHS[node.role])
            return wire_up(node.cod, legs, [(FLAT if leg else length, [leg]) for leg in legs])

        axes = range(len(equation.cod))
        scale = wire_up(equation.cod, axes, [(substitute(equation, flat), axes), (ROOT, [0])])
        return _ClauseRows(substitute(equation, given), scale, restyled(verb, k @ n, MARKS))


def is_waiting(node: Generator) -> bool:
    """Whether a node is a verb that waits for its arguments."""
    return isinstance(node, Word) and node.role in (WAITING, WAITING_WITHOUT_SUBJECT)


def _alone(clauses: list[_Placed], pieces: list[Piece]) -> _PhraseRows | None:
    """Return a noun or a clause to which nothing is linked, and which therefore needs no bond."""
    match clauses, pieces:
        case [(clause, _)], []:
            return clause
        case [], [(Word() as noun, _)] if noun.role == NOUN_TERM:
            return _PhraseRows(restyled(noun, n), noun >> SCALE @ n)
    return None


def _argument(clauses: list[_Placed], pieces: list[Piece], wire: Sequence[int]) -> _PhraseRows:
    """Read the phrase on an axis and a bond. It is bracketed, so that it is computed once however often it is used."""
    if not clauses and (noun := _alone(clauses, pieces)):
        return noun
    axis, bond = wire
    phrase = Sum([wire_up(k @ n, [bond, axis], [*pieces, *(clause.as_piece(labels) for clause, labels in clauses)])])
    return _PhraseRows(phrase >> READ @ n, phrase >> SCALE @ n)
