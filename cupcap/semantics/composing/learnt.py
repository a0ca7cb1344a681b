"""The wiring of verbs and adjectives as tensors learnt from phrases, by regression or by tensor skip-gram."""

from dataclasses import dataclass

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.grammar.joining import wire_up
from cupcap.grammar.roles.valency import is_verb
from cupcap.grammar.roles.word_classes import NEGATIONS
from cupcap.grammar.wirings import restyled
from cupcap.rewrite.separation.factors import bond_type
from cupcap.semantics.composing.holistic import Phrase
from cupcap.semantics.composing.verbs import frame, n

METHODS = ("regression", "skipgram")

CUBE_RANK = 128
"""The size of the wire that joins a cube's three factors, and so the most phrases that it is learnt from."""

SIDES = {2: "lr", 3: "lmr"}

_ADJECTIVE_TAGS = (None, "ADJ", "NOUN", "PROPN", "VERB")


def learnt_role(method: str, kind: Phrase) -> str:
    """Return the role of the tensor that one of `METHODS` learns from one kind of phrase."""
    return f"{method} {kind.label}"


@dataclass(frozen=True)
class Learnt:
    """A matrix for a word of one argument, and three factors for a cube. `separate` takes the rank-1 approximation.

    >>> [box.name for box in Learnt("regression")(Word("play", n.r @ n @ n.l, pos="VERB")).boxes]
    ['play^(l)', 'play^(m)', 'play^(r)']
    """

    method: str
    separate: bool = False

    def __call__(self, word: Word) -> Diagram | None:
        if word.cod is n @ n.l and word.pos in _ADJECTIVE_TAGS and word.lemma not in NEGATIONS:
            return self._tensor(word, Phrase.ADJECTIVE_NOUN, [0, 1])
        if not is_verb(word):
            return None
        verb = frame(word, cubes=False)
        if verb.arity > 1:
            tensor = self._tensor(word, Phrase.SUBJECT_VERB_OBJECT, [0, 2, 1])
        elif verb.has_subject:
            tensor = self._tensor(word, Phrase.SUBJECT_VERB, [0, 1])
        else:
            tensor = self._tensor(word, Phrase.VERB_OBJECT, [1, 0])
        return verb.wire(tensor, [verb.arity])

    def _tensor(self, word: Word, kind: Phrase, places: list[int]) -> Diagram:
        """Return a word's tensor, with each of its legs moved to one of `places`."""
        role, ty = learnt_role(self.method, kind), n @ n.l ** (len(places) - 1)
        if len(places) == 2 and not self.separate:
            return wire_up(ty, range(2), [(restyled(word, n @ n.l, role), places)])
        bond = bond_type(1 if self.separate else CUBE_RANK)
        plain = Word(word.name, bond @ n, role, word.lemma, word.pos, word.span)
        boxes = [plain.replace(sides=[side]) for side in SIDES[len(places)]]
        pieces = [(box, ["bond"] * len(bond) + [place]) for box, place in zip(boxes, places, strict=True)]
        return wire_up(ty, range(len(places)), pieces)
