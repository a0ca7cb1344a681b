"""The default composition: a sum of small terms, one for each word and one for each verb with each argument."""

from functools import cache, lru_cache, reduce
from operator import matmul

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Cup, Spider, Sum, Word
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError
from cupcap.grammar.reading import Reading, read
from cupcap.grammar.roles.word_classes import AUXILIARIES, DETERMINERS
from cupcap.semantics.composing.plain_boxes import linear
from cupcap.semantics.composing.verbs import n

WORD, VERB, MARK = "weighted", "weighted verb", "mark"
SLOTS = {"subject": "subject slot", "object": "object slot"}

MARKS = {"subject": Word("SUBJ", n, MARK), "object": Word("OBJ", n, MARK)}
NOT = Word("NOT", n, MARK)

UNFITTED, FITTED = 0.4, 0.75
"""A verb's argument weighs `UNFITTED + FITTED * fit`, where a typical argument's fit is 1."""

EXPECTED = 0.15
"""The weight of what a verb expects in a slot, when the phrase stands for the thing that fills it."""

_NOUN_TAGS = frozenset({None, "NOUN", "PROPN"})
_KEPT = 1 << 15

_Name = tuple[str, str, str | None]
"""A word's name, lemma and part of speech."""


@linear
def default(sentence: Diagram) -> Diagram:
    """Add up the words, with subjects and objects marked, and weighted by how well they fit their verbs.

    >>> from cupcap import formula, parse
    >>> formula(default(parse("old owls", {"old": "n @ n.l", "owls": "n"})))
    'old + owls'
    """
    reading = words, links, verbs, roots = read(sentence)
    if not words:
        raise DiagramError("This composition is made of a sentence's words, but there are none.")
    names = [(word.name, word.lemma, word.pos) for word in words]
    acting, described = set(verbs), set(roots)
    arguments = [link for link in links if link[1] in MARKS and link[0] in acting and names[link[2]][2] != "ADJ"]
    marks = {at: relation for _, relation, at in reversed(arguments) if at not in described}
    marks = {at: marks[head] for head, relation, at in links if relation == "modifier" and head in marks} | marks
    negated, negations = _scope(reading)

    fits, fitted = [], set()
    for verb, relation, at in arguments:
        if names[verb][2] == "AUX":
            continue
        if at in described:
            fits.append(_expectation(names[verb], relation, verb in negated))
        elif names[at][2] in _NOUN_TAGS:
            fits.append(_fit(names[verb], relation, names[at], at in negated))
            fitted.add(at)
    heard = [at for at, word in enumerate(words) if not (at in negations or _is_silent(word, at in acting))]
    terms = [
        _word(names[at], at in acting, marks.get(at), at in negated, at in fitted) for at in heard or range(len(words))
    ]
    return Sum(terms + fits) if fits or len(terms) > 1 else terms[0]


def _is_silent(word: Word, is_verb: bool) -> bool:
    """Whether a word is an article, an auxiliary or punctuation. A lexicon's words are told by name and type."""
    if (pos := word.pos) is not None:
        return pos == "AUX" or pos == "PUNCT" or (pos == "DET" and word.lemma.lower() in DETERMINERS)
    name = word.name.lower()
    return word.n_out > 1 and (name in DETERMINERS or (name in AUXILIARIES and not is_verb))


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
def _word(name: _Name, is_verb: bool, mark: str | None, negated: bool, fitted: bool) -> Diagram:
    word = _box(name, n, VERB if is_verb else WORD)
    return _filled(_marked(UNFITTED if fitted else 1, mark, negated), word) if mark or negated else word


@lru_cache(_KEPT)
def _fit(verb: _Name, relation: str, noun: _Name, negated: bool) -> Diagram:
    word = _box(noun, n, WORD)
    return _filled(_fitting(relation, negated), _box(verb, n.l, SLOTS[relation]), word, word)


def _expectation(verb: _Name, relation: str, negated: bool) -> Diagram:
    return _filled(_marked(EXPECTED, None, negated), _box(verb, n, SLOTS[relation]))


@lru_cache(_KEPT)
def _box(name: _Name, ty: Ty, role: str) -> Word:
    return Word(name[0], ty, role, name[1], name[2])


@cache
def _marked(weight: float, mark: str | None, negated: bool) -> Diagram:
    """A word on a spider with its marks."""
    factors: list[Diagram] = [Word("word", n), *([MARKS[mark]] if mark else []), *([NOT] if negated else [])]
    term = reduce(matmul, factors) >> Spider(n, len(factors), 1) if len(factors) > 1 else factors[0]
    return term if weight == 1 else weight * term


@cache
def _fitting(relation: str, negated: bool) -> Diagram:
    """A marked argument, beside the number that says how well it fits its verb's slot."""
    return (Word("slot", n.l) @ Word("word", n) >> Cup(n.l, n)) @ _marked(FITTED, relation, negated)


def _filled(pattern: Diagram, *words: Word) -> Diagram:
    """Put words in the place of a pattern's first boxes. Sharing its wiring saves most of the cost of a new term."""
    nodes = list(pattern.net.nodes)
    for node, word in zip(pattern.wiring.nodes, words, strict=False):
        nodes[node] = word
    return pattern.with_nodes(nodes)
