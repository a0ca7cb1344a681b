"""The default composition: a sum of small terms, one for each word and one for each verb with each argument."""

from functools import lru_cache

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Sum, Word
from cupcap.diagrams.structure import Cup, Spider
from cupcap.errors import DiagramError
from cupcap.grammar.frames import guess_pos
from cupcap.grammar.reading import Reading, read
from cupcap.grammar.wirings import DETERMINERS
from cupcap.semantics.verbs import n

WORD, VERB, MARK = "weighted", "weighted verb", "mark"
SLOTS = {"subject": "subject slot", "object": "object slot"}
DEFAULT_ROLES = (WORD, VERB, MARK, *SLOTS.values())

MARKS = {"subject": Word("SUBJ", n, MARK), "object": Word("OBJ", n, MARK)}
NOT = Box("NOT", n, n, MARK)

_SILENT_TAGS = frozenset({"PUNCT", "AUX"})
_KEPT = 1 << 15

_Name = tuple[str, str, str | None]
"""A word's name, lemma and part of speech."""


def default(sentence: Diagram) -> Diagram:
    """Add up the words, with subjects and objects marked, and count each argument again as far as it fits its verb.

    >>> from cupcap import parse
    >>> len(default(parse("owls hoot", {"owls": "n", "hoot": "n.r @ s"})).terms)
    3
    """
    reading = words, links, verbs, _ = read(sentence)
    if not words:
        raise DiagramError("This composition is made of a sentence's words, but there are none.")
    names = [(word.name, word.lemma, word.pos) for word in words]
    acting = {at for at in verbs if (words[at].pos or guess_pos(words[at])) != "AUX"}
    arguments = [link for link in links if link[1] in MARKS and link[0] in acting]
    marks = {at: relation for _, relation, at in reversed(arguments)}
    negated, negations = _scope(reading)
    heard = [at for at, name in enumerate(names) if not (_is_silent(name) or at in negations)] or range(len(words))
    terms = [_word(names[at], at in acting, marks.get(at), at in negated) for at in heard]
    terms += [
        _fit(names[verb], relation, names[at], at in negated)
        for verb, relation, at in arguments
        if words[at].pos in (None, "NOUN", "PROPN")
    ]
    return Sum(terms) if len(terms) > 1 else terms[0]


def _is_silent(name: _Name) -> bool:
    return name[2] in _SILENT_TAGS or name[1].lower() in DETERMINERS


def _scope(reading: Reading) -> tuple[set[int], set[int]]:
    """Return the words that are negated an odd number of times, and the negations.

    A negation of a verb, or of one of its arguments, covers the verb and all that hangs from it.
    """
    negations = {at: head for head, relation, at in reading.links if relation == "negation"}
    negated: set[int] = set()
    if negations:
        below: dict[int, list[int]] = {}
        for head, _, at in reading.links:
            below.setdefault(head, []).append(at)
        verbs = set(reading.verbs)
        verb_of = {at: head for head, _, at in reading.links if head in verbs and at not in verbs}
        for head, relation, _ in reading.links:
            if relation == "negation":
                covered, pending = set(), [verb_of.get(head, head)]
                while pending:
                    if (at := pending.pop()) not in covered:
                        covered.add(at)
                        pending += below.get(at, ())
                negated ^= covered
    return negated, set(negations)


@lru_cache(_KEPT)
def _word(name: _Name, is_verb: bool, mark: str | None, negated: bool) -> Diagram:
    term: Diagram = _box(name, VERB if is_verb else WORD)
    if mark is not None:
        term = term @ MARKS[mark] >> Spider(n, 2, 1)
    return term >> NOT if negated else term


@lru_cache(_KEPT)
def _fit(verb: _Name, relation: str, noun: _Name, negated: bool) -> Diagram:
    slot = Word(verb[0], n.l, SLOTS[relation], *verb[1:])
    return (slot @ _box(noun, WORD) >> Cup(n.l, n)) @ _word(noun, False, relation, negated)


def _box(name: _Name, role: str) -> Word:
    return Word(name[0], n, role, *name[1:])
