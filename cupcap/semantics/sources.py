"""Where a model's tensors come from: its data, and a source for each role that a box may have."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, compress
from typing import Any, NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from cupcap.diagrams.generators import Box, Word
from cupcap.diagrams.types import Ty
from cupcap.errors import TensorError
from cupcap.semantics import maps
from cupcap.semantics.composing import default, linked_clauses
from cupcap.semantics.composing.holistic import Phrase, holistic_role
from cupcap.semantics.composing.learnt import CUBE_RANK, METHODS, SIDES, learnt_role
from cupcap.semantics.numerals import numerals
from cupcap.semantics.regression import Factors, rank_1
from cupcap.semantics.triple_sums import outer_sum, weighted_sum

Array = NDArray[Any]


class Triples(NamedTuple):
    """One verb's triples. Subjects and objects are rows of `vectors`, or -1 where absent or without a vector."""

    vectors: Array
    subjects: Array
    objects: Array
    counts: Array


class WordTensors(NamedTuple):
    """A tensor for each of some words, stacked. Those that are not `found` may be anything, of any shape."""

    tensors: Array
    found: NDArray[np.bool_]


class Meanings(Protocol):
    """The data behind a model."""

    @property
    def size(self) -> int:
        """The size of the space."""

    def vector(self, word: str, pos: str | None) -> Array | None:
        """Return a word's vector, if it has one in exactly this spelling."""

    def triples(self, verb: str, pos: str | None) -> Triples | None:
        """Return a verb's triples, if it has any."""

    def guess(self, box: Box) -> Array | None:
        """Return a stand-in for a tensor that its source lacks, or `None` to make that an error."""


class CorpusMeanings(Meanings, Protocol):
    """What a model that was built from a corpus knows besides."""

    def holistic(self, kind: Phrase | None, words: Sequence[str], pos: str | None) -> Array | None:
        """Return a phrase's own vector."""

    def factors(self, method: str, kind: Phrase, word: str, pos: str | None) -> Factors | None:
        """Return the factors of the tensor that a word's phrases of one kind teach."""

    def word_vectors(self, words: Sequence[str], pos: str | None) -> WordTensors:
        """Return the `vector` of each word, or zeros."""

    def terms(self, words: Sequence[str], pos: str | None, is_verb: bool) -> WordTensors:
        """Return each word's term in the default composition, or zeros."""

    def slots(self, verbs: Sequence[str], pos: str | None, side: int) -> WordTensors:
        """Return what each verb expects as its subject (0) or its object (1), or zeros."""


Read = Callable[[Any, str, Box], Array | None]
"""Gives a box's tensor from a model's `Meanings` and one spelling of its word, or `None`."""


class Source(NamedTuple):
    """How to read the tensors of one role, and what to say of the words that have none.

    `read(meanings, word, box)` returns an array, or `None` to be asked again with the word in another spelling.

    >>> from cupcap import SOURCES, Model, Ty, Word
    >>> SOURCES["letters"] = Source(lambda meanings, word, box: [len(word)] * meanings.size, "no letters")
    >>> Model.load().embed(Word("owls", Ty("n"), role="letters"))[:2].tolist()
    [4.0, 4.0]
    >>> del SOURCES["letters"]
    """

    read: Read
    lack: str


@dataclass(frozen=True)
class BatchRead:
    """A `Read` that is written for many words at once, whose boxes differ only in their names and lemmas."""

    read_all: Callable[[Any, Sequence[str], Box], WordTensors]
    """It is given any one of the boxes."""
    last_resort: Callable[[Any, Box], Array | None] | None = None
    """It is asked when every spelling has failed."""

    def __call__(self, meanings: Any, word: str, box: Box) -> Array | None:
        tensors, found = self.read_all(meanings, [word], box)
        if found[0]:
            return np.asarray(tensors[0])
        is_last = word == spellings(lemma_of(box), box.stem)[-1]
        return self.last_resort(meanings, box) if self.last_resort and is_last else None

    def lacks(self, meanings: Any, boxes: Sequence[Box]) -> list[bool]:
        """Say for each of some boxes, whose lemmas have failed, whether `find` gives nothing."""
        others = [spellings(lemma_of(box), box.stem)[1:] for box in boxes]
        words = [*chain.from_iterable(others)]
        found = set(compress(words, self.read_all(meanings, words, boxes[0]).found) if words else ())
        return [
            found.isdisjoint(own) and (self.last_resort is None or self.last_resort(meanings, box) is None)
            for box, own in zip(boxes, others, strict=True)
        ]


def pos_of(box: Box) -> str | None:
    """Return the part of speech of a box that is a word."""
    return box.pos if isinstance(box, Word) else None


def lemma_of(box: Box) -> str:
    """Return a word's lemma, or another box's name. A factor has that of its whole."""
    return box.lemma if isinstance(box, Word) else box.stem


def _word_vectors(meanings: Any, words: Sequence[str], pos: str | None) -> WordTensors:
    if hasattr(meanings, "word_vectors"):
        return WordTensors(*meanings.word_vectors(words, pos))
    vectors, zero = [meanings.vector(word, pos) for word in words], np.zeros(size := meanings.size, np.float32)
    for word, vector in zip(words, vectors, strict=True):
        if vector is not None and np.shape(vector) != (size,):
            raise TensorError(f'"{word}" needs a vector of size {size}, but it has {np.shape(vector)}.')
    found = np.array([vector is not None for vector in vectors])
    return WordTensors(np.array([zero if vector is None else vector for vector in vectors]), found)


def _vectors(meanings: Meanings, words: Sequence[str], box: Box) -> WordTensors:
    if box.n_in + box.n_out != 1 or box.sides:
        return WordTensors(np.zeros(len(words)), np.zeros(len(words), bool))
    return _word_vectors(meanings, words, pos_of(box))


def _usable(meanings: Meanings, verb: str, box: Box, *slots: str) -> Triples | None:
    """Return those of a verb's triples that have a vector in each of these slots, if any do."""
    if (triples := meanings.triples(verb, pos_of(box))) is None:
        return None
    kept = np.logical_and.reduce([getattr(triples, slot) >= 0 for slot in slots])
    return Triples(triples.vectors, *(np.asarray(column)[kept] for column in triples[1:])) if kept.any() else None


def _slot_sum(triples: Triples | None, slot: str) -> Array | None:
    return None if triples is None else weighted_sum(triples.vectors, getattr(triples, slot), triples.counts)


def verb_matrix(meanings: Meanings, verb: str, box: Box) -> Array | None:
    """Eq 13: the sum of count · subject ⊗ object."""
    triples = _usable(meanings, verb, box, "subjects", "objects")
    return None if triples is None else outer_sum(*triples)


def _separable(meanings: Meanings, verb: str, box: Box) -> Array | None:
    """A factor of Eq 14: the sum of count · subject, or of count · object, over the triples of Eq 13."""
    slot = "subjects" if box.sides == ("l",) else "objects"
    return _slot_sum(_usable(meanings, verb, box, "subjects", "objects"), slot)


def _one_argument(slot: str, meanings: Meanings, verb: str, box: Box) -> Array | None:
    """Eq 13 for a verb of one argument."""
    return _slot_sum(_usable(meanings, verb, box, slot), slot)


def rank_1_of(read: Read) -> Read:
    """Extend a source of matrices to the boxes `word^(l)` and `word^(r)`, the factors of the rank-1 approximation."""
    known: WeakKeyDictionary[Any, dict[tuple[str, str | None], list[Array]]] = WeakKeyDictionary()

    def read_factor(meanings: Meanings, word: str, box: Box) -> Array | None:
        if not box.sides:
            return read(meanings, word, box)
        from cupcap.backends.low_rank import approximate

        if box.sides not in (("l",), ("r",)) or box.n_in + box.n_out > 1:
            return None
        factors = known.setdefault(meanings, {})
        if (key := (word, pos_of(box))) not in factors:
            if (matrix := read(meanings, word, Word(box.stem, Ty.parse("n @ n.l"), box.role, pos=key[1]))) is None:
                return None
            factors[key] = [factor[0] for factor in approximate(matrix, 1)]
        return factors[key][box.sides == ("r",)]

    return read_factor


def _holistic(kind: Phrase | None, meanings: CorpusMeanings, phrase: str, box: Box) -> Array | None:
    return meanings.holistic(kind, phrase.split() or [phrase], pos_of(box))


def _learnt(method: str, kind: Phrase, meanings: CorpusMeanings, word: str, box: Box) -> Array | None:
    """A word's matrix, or one factor of its cube or of its rank-1 approximation."""
    if (factors := meanings.factors(method, kind, word, pos_of(box))) is None:
        return None
    if not box.sides:
        return factors[0].T @ factors[1] if len(factors) == 2 else None
    sides: list[tuple[str, ...]] = [(side,) for side in SIDES[len(factors)]]
    if box.sides not in sides:
        return None
    leg = sides.index(box.sides)
    if box.n_out == 1:
        return rank_1(factors)[leg]
    return np.pad(factors[leg], [(0, CUBE_RANK - len(factors[leg])), (0, 0)])


def _terms(is_verb: bool, meanings: Any, words: Sequence[str], box: Box) -> WordTensors:
    """Words' own parts of the default composition. Vectors that come with no weights are weighed by word class."""
    pos = pos_of(box)

    def read(spelt: list[str]) -> WordTensors:
        if hasattr(meanings, "terms"):
            vectors, found = meanings.terms(spelt, pos, is_verb)
        else:
            vectors, found = _word_vectors(meanings, spelt, pos)
            vectors = maps.weighed(vectors, spelt, pos, getattr(meanings, "centre", None))
        return WordTensors(maps.audible(vectors, spelt, pos), found)

    choices = [*map(numerals, words)]
    vectors, found = read([own[0] for own in choices])
    if again := [at for at in np.flatnonzero(~found).tolist() if choices[at][1:]]:
        vectors[again], found[again] = read([choices[at][1] for at in again])
    return WordTensors(maps.term(vectors) if found.any() else vectors, found)


def _unlisted_term(is_verb: bool, meanings: Any, box: Box) -> Array | None:
    """Many files leave out function words, whose meaning is mostly grammar, and know a verb only by its triples."""
    lemma, pos = lemma_of(box).lower(), pos_of(box)
    if maps.is_function_word(lemma, pos):
        vectors = maps.weighed(maps.signs(lemma, 0.5, meanings.size)[np.newaxis], [lemma], pos)
        return maps.term(maps.audible(vectors, [lemma], pos)[0])
    for verb in (lemma, box.stem) if is_verb else ():
        sums = [_one_argument(slot, meanings, verb, box) for slot in ("subjects", "objects")]
        if found := [total for total in sums if total is not None]:
            return maps.term(maps.weighed(np.sum(found, axis=0, keepdims=True), [lemma], pos)[0])
    return None


def _noun_terms(meanings: Meanings, words: Sequence[str], box: Box) -> WordTensors:
    vectors, found = _word_vectors(meanings, words, pos_of(box))
    return WordTensors(maps.noun_terms(vectors) if found.any() else vectors, found)


def _verb_marks(meanings: Meanings, verbs: Sequence[str], box: Box) -> WordTensors:
    terms, found = _terms(True, meanings, verbs, box)
    if found.any():
        terms[:, default.VECTOR] = 0
    return WordTensors(terms, found)


class _MeasuringRead:
    """A source of verbs' tensors that keeps their lengths, so that none is worked out again just to be measured."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self._lengths: WeakKeyDictionary[Any, dict[Hashable, float]] = WeakKeyDictionary()

    def __call__(self, meanings: Meanings, verb: str, box: Box) -> Array | None:
        if (tensor := self._read(meanings, verb, box)) is not None:
            self._lengths.setdefault(meanings, {})[verb, pos_of(box), box.sides] = maps.flat_length(tensor)
        return tensor

    def length(self, meanings: Meanings, verb: str, box: Box) -> float | None:
        if (key := (verb, pos_of(box), box.sides)) not in self._lengths.get(meanings, ()):
            self(meanings, verb, box)
        return self._lengths.get(meanings, {}).get(key)


def _flattened(role: str | None, meanings: Meanings, verb: str, box: Box) -> Array | None:
    """The vector of equal entries that stands for a verb's tensor."""
    read = SOURCES[role].read
    length = (read if isinstance(read, _MeasuringRead) else _MeasuringRead(read)).length(meanings, verb, box)
    return None if length is None else np.full(meanings.size, length / meanings.size**0.5)


def _heads(meanings: Any, words: Sequence[str], box: Box) -> WordTensors:
    vectors, lengths = np.zeros((len(words), meanings.size), np.float32), np.ones(1, np.float32)
    if hasattr(meanings, "slots"):
        vectors = meanings.word_vectors(words, pos_of(box)).tensors
        lengths = maps.lengths(meanings.terms(words, pos_of(box), False).tensors)
    return WordTensors(maps.heads(vectors, lengths), np.ones(len(words), bool))


def _slots(side: int, meanings: Any, verbs: Sequence[str], box: Box) -> WordTensors:
    expected, found = np.zeros((len(verbs), meanings.size), np.float32), np.zeros(len(verbs), bool)
    if hasattr(meanings, "slots"):
        expected, found = meanings.slots(verbs, pos_of(box), side)
    return WordTensors(maps.slots(expected, found, side), np.ones(len(verbs), bool))


def _constant(make: Callable[[str, int], Array | None], meanings: Meanings, name: str, box: Box) -> Array | None:
    return make(name, meanings.size)


def _built(role: str, read: Read) -> tuple[str, Source]:
    """Return an entry for a role whose tensors only `CorpusMeanings` have."""
    lack = f'no "{role}" tensor (only "cupcap build" makes them, from phrases that it has parsed)'
    return role, Source(lambda meanings, *rest: read(meanings, *rest) if hasattr(meanings, "factors") else None, lack)


SOURCES: dict[str | None, Source] = {
    None: Source(BatchRead(_vectors), "no vector"),
    "verb": Source(_MeasuringRead(rank_1_of(verb_matrix)), "no triples whose subject and object have vectors"),
    "separable": Source(_MeasuringRead(_separable), "no triples whose subject and object have vectors"),
    "subjects": Source(_MeasuringRead(partial(_one_argument, "subjects")), "no triples whose subject has a vector"),
    "objects": Source(_MeasuringRead(partial(_one_argument, "objects")), "no triples whose object has a vector"),
    **dict(_built(holistic_role(kind), partial(_holistic, kind)) for kind in (None, *Phrase)),
    **dict(_built(learnt_role(how, kind), partial(_learnt, how, kind)) for how in METHODS for kind in Phrase),
    default.TERM: Source(BatchRead(partial(_terms, False), partial(_unlisted_term, False)), "no vector"),
    default.VERB_TERM: Source(BatchRead(partial(_terms, True), partial(_unlisted_term, True)), "no vector"),
    linked_clauses.MARKS: Source(BatchRead(_verb_marks), "no vector"),
    linked_clauses.NOUN_TERM: Source(BatchRead(_noun_terms), "no vector"),
    **{
        own: Source(partial(_flattened, role), "no triples with vectors")
        for role, own in linked_clauses.LENGTHS.items()
    },
    linked_clauses.SCALING: Source(partial(_constant, maps.scaling), "no fixed tensor"),
    default.HEAD: Source(BatchRead(_heads), "no vector"),
    **{role: Source(BatchRead(partial(_slots, side)), "no slot") for side, role in enumerate(default.SLOTS.values())},
    default.LINK: Source(partial(_constant, maps.link), "no link"),
    default.PREPOSITION: Source(partial(_constant, maps.preposition), "no link"),
    default.FIXED: Source(partial(_constant, maps.fixed), "no fixed tensor"),
}
"""The source of each role. Add an entry, and your wirings can use boxes of that role in every model."""

BUILT_IN_SOURCES = dict(SOURCES)
"""The table as any other process has it."""


def find(meanings: Meanings, box: Box) -> tuple[str, Array] | None:
    """Return the first spelling of a box's word for which its source has a tensor, and that tensor."""
    if (source := SOURCES.get(box.role)) is None:
        return None
    # Nearly every word is found by its lemma, and listing the other spellings takes longer than that.
    lemma = lemma_of(box)
    if (array := source.read(meanings, lemma, box)) is not None:
        return lemma, array
    for word in spellings(lemma, box.stem)[1:]:
        if (array := source.read(meanings, word, box)) is not None:
            return word, array
    return None


def spellings(*words: str) -> list[str]:
    """List the ways to look a word up: as given, then in lower case, capitalised, and in upper case.

    >>> spellings("new York")
    ['new York', 'new_York', 'new york', 'new_york', 'New York', 'New_York', 'NEW YORK', 'NEW_YORK']
    """
    cased = [case(word) for case in (str, str.lower, str.title, str.upper) for word in words]
    return list(dict.fromkeys(form for word in cased for form in (word, word.replace(" ", "_").replace("’", "'"))))
