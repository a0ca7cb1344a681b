"""The kinds of phrase that a corpus gives vectors to, and the composition that looks a phrase up whole."""

from enum import IntEnum

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.errors import DiagramError
from cupcap.grammar.reading import read
from cupcap.grammar.wirings import FUNCTION_WORDS, first_wiring, is_alternative, restyled
from cupcap.semantics.composing.blanks import spaced
from cupcap.semantics.composing.plain_boxes import linear
from cupcap.semantics.composing.verbs import n


class Phrase(IntEnum):
    """The kinds of phrase that have holistic vectors. A compound's first noun counts as an adjective."""

    VERB_OBJECT = 0
    SUBJECT_VERB = 1
    ADJECTIVE_NOUN = 2
    SUBJECT_VERB_OBJECT = 3

    @property
    def label(self) -> str:
        """The name, as in `verb-object`."""
        return self.name.lower().replace("_", "-")

    @property
    def pos(self) -> str:
        """The part of speech of the word that takes the arguments."""
        return "ADJ" if self is Phrase.ADJECTIVE_NOUN else "VERB"

    @property
    def functor(self) -> int:
        """The place of that word in the phrase."""
        return int(self.name.startswith("SUBJECT"))


def holistic_role(kind: Phrase | None) -> str:
    """Return the role of a phrase's own vector. A phrase of no kind has none in a corpus, and can only be guessed."""
    return "holistic" if kind is None else f"holistic {kind.label}"


_KINDS = {
    ("object",): Phrase.VERB_OBJECT,
    ("subject",): Phrase.SUBJECT_VERB,
    ("modifier",): Phrase.ADJECTIVE_NOUN,
    ("object", "subject"): Phrase.SUBJECT_VERB_OBJECT,
}


@linear
def holistic(sentence: Diagram) -> Diagram:
    """The whole phrase as one word, without its articles and auxiliaries.

    >>> from cupcap import parse
    >>> holistic(parse("play the flute", {"play": "s @ n.l", "the": "n @ n.l", "flute": "n"}))
    Word('play flute', Ty('n'), role='holistic verb-object')
    """
    words, links, _, _ = read(sentence)
    is_kept = [is_alternative(word) or first_wiring(FUNCTION_WORDS, word) is None for word in words]
    kept = [at for at in range(len(words)) if is_kept[at]] or range(len(words))
    if not kept:
        raise DiagramError("This composition is made of a sentence's words, but there are none.")
    if len(kept) == 1:
        return restyled(words[kept[0]], n)
    inner = sorted((relation, head, at) for head, relation, at in links if head in kept and at in kept)
    kind = _KINDS.get(tuple(relation for relation, _, _ in inner))
    if kind is None or len(inner) != len(kept) - 1 or inner[0][1] != inner[-1][1]:
        order, kind = list(kept), None
    else:
        before = [at for relation, _, at in inner if relation != "object"]
        order = [*before, inner[0][1], *(at for relation, _, at in inner if relation == "object")]
    name, lemma = spaced(words[at].name for at in order), spaced(words[at].lemma for at in order)
    return Word(name, n, holistic_role(kind), lemma, words[order[0]].pos and "X")
