"""What a model folder knows about words: their vectors, triples and phrases."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from cupcap.diagrams.generators import Box
from cupcap.io.files import StrPath
from cupcap.semantics.composing.holistic import Phrase
from cupcap.semantics.models.folder import Folder
from cupcap.semantics.models.quantised import Floats, VectorTable, unit
from cupcap.semantics.regression import Examples, Factors, learn
from cupcap.semantics.sources import Array, Triples, WordTensors

BUILT_IN = Path(__file__).parents[1] / "english"

ANY, NOT_VERB, VERB = READINGS = range(3)
"""A lemma has a vector for all its uses and, where they differ, for its uses as a verb and for the others."""

FEW = 4
"""A word with fewer phrases than this has no learnt tensor of its own."""

Places = NDArray[np.intp]


class Uses(NamedTuple):
    """A word's phrases or triples, the most frequent first. Arguments are places among the lemmas, or -1."""

    rows: slice
    left: Places
    right: Places
    counts: Places


class Listing:
    """Counted pairs of arguments, grouped under sorted keys."""

    def __init__(self, folder: Folder, name: str) -> None:
        self.keys, self._starts = (folder[f"{name}.{part}"].astype(np.intp) for part in ("keys", "starts"))
        self.sizes = np.diff(self._starts)
        self._folder, self._name = folder, name

    def get(self, key: int) -> Uses | None:
        """Return what is listed under a key."""
        if (at := self.keys.searchsorted(key)) == len(self.keys) or self.keys[at] != key:
            return None
        rows = slice(*self._starts[at : at + 2].tolist())
        left, right = self._folder[f"{self._name}.arguments"][rows].T.astype(np.intp) - 1
        return Uses(rows, left, right, self._folder[f"{self._name}.counts"][rows].astype(np.intp))


class WordData:
    """A model folder, open. Nothing is read before it is needed.

    >>> words = WordData.open()
    >>> words.size, words.lemmas[words.place("mice")]
    (300, 'mouse')
    """

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._tables: dict[str, VectorTable] = {}

    @classmethod
    def open(cls, path: StrPath | None = None) -> Self:
        """Open a model folder, or the built-in English one."""
        return cls(Folder(BUILT_IN if path is None else path))

    @property
    def description(self) -> dict[str, Any]:
        """The folder's `model.json`, with the recipe and the corpus."""
        return self.folder.description

    @cached_property
    def size(self) -> int:
        """The size of the space."""
        return len(self.folder["mean"])

    @cached_property
    def lemmas(self) -> list[str]:
        """The words that have vectors, the most frequent first."""
        return self.folder.lines("lemmas")

    @cached_property
    def contexts(self) -> list[str]:
        """The names of the coordinates of `features`, and of an unreduced space."""
        return [self.lemmas[place] for place in self.folder["contexts"].tolist()]

    @cached_property
    def phrase_list(self) -> Listing:
        """The phrases. A key is the kind times the number of lemmas, plus the place of the verb or adjective."""
        return Listing(self.folder, "phrases")

    @cached_property
    def triple_list(self) -> Listing:
        """The triples, under the places of their verbs."""
        return Listing(self.folder, "triples")

    def table(self, name: str) -> VectorTable:
        """Return one of the folder's tables of vectors."""
        if name not in self._tables:
            self._tables[name] = VectorTable(self.folder, name)
        return self._tables[name]

    def place(self, word: str, pos: str | None = None, reading: int | None = None) -> int | None:
        """Find a word among the lemmas. One without a part of speech has not been lemmatised, so may be inflected."""
        word = word.lower()
        own = self._places.get(word)
        if (pos is not None and own is not None) or (at := self._forms.get(word)) is None:
            return own
        return int(self.folder["forms.lemmas"][at, reading_of(pos) if reading is None else reading])

    def vectors(self, places: int | Places, reading: int) -> Floats:
        """Return the vectors of the lemmas at some places."""
        return self.table("vectors")[self.folder["readings"][reading, places]]

    def vector(self, word: str, pos: str | None = None) -> Floats | None:
        """Return a word's vector: that of its uses as a verb, as anything else, or without `pos` of them all."""
        return None if (place := self.place(word, pos)) is None else self.vectors(place, reading_of(pos))

    def word_vectors(self, words: Sequence[str], pos: str | None) -> WordTensors:
        """Return the `vector` of each word, or zeros."""
        return _rows([self.place(word, pos) for word in words], lambda at: self.vectors(at, reading_of(pos)))

    def features(self, word: str, pos: str | None = None) -> Floats | None:
        """Return a word's non-negative weight for each of `contexts`. A reduced space estimates them."""
        if (vector := self.vector(word, pos)) is None:
            return None
        if "features" in self.folder:
            vector = self._feature_map @ (vector - self.folder["mean"]) + self.folder["features.means"]
        return vector.clip(min=0)

    def triples(self, verb: str, pos: str | None = None) -> Triples | None:
        """Return a verb's triples, and its commonest uses with one argument."""
        place = self.place(verb, pos, VERB)
        return None if place is None or (uses := self.triple_list.get(place)) is None else self.as_triples(uses)

    def as_triples(self, uses: Uses) -> Triples:
        """Give a verb's arguments their vectors."""
        places = np.array([uses.left, uses.right])
        rows = self.folder["readings"][NOT_VERB].take(places).astype(np.intp)
        subjects, objects = np.where(places < 0, -1, rows)
        return Triples(self.table("vectors").holding(rows), subjects, objects, uses.counts)

    def phrases(self, kind: Phrase, word: str, pos: str | None = None) -> Uses | None:
        """Return the phrases of one kind in which a word is the verb or the adjective."""
        place = self.place(word, pos, reading_of(kind.pos))
        return None if place is None else self.phrase_list.get(kind * len(self.lemmas) + place)

    def holistic(self, kind: Phrase | None, words: Sequence[str], pos: str | None = None) -> Floats | None:
        """Return the vector of a phrase's own contexts. Its words come in the order in which the kind names them."""
        if kind is None or len(words) != kind.label.count("-") + 1:
            return None
        nouns = [self.place(word, pos, NOT_VERB) for at, word in enumerate(words) if at != kind.functor]
        if None in nouns or (uses := self.phrases(kind, words[kind.functor], pos)) is None:
            return None
        found = np.flatnonzero((uses.left == nouns[0]) & (uses.right == nouns[-1]))
        return self.table("holistic")[uses.rows.start + int(found[0])] if len(found) else None

    def examples(self, kind: Phrase, word: str, pos: str | None, table: str) -> Examples | None:
        """Return a word's phrases with their rows of a table, if it has enough to learn a tensor from."""
        uses = self.phrases(kind, word, pos)
        return self.gather(uses, table) if uses and len(uses.counts) >= FEW and table in self.folder else None

    def factors(self, method: str, kind: Phrase, word: str, pos: str | None = None) -> Factors | None:
        """Return the factors of a word's tensor for one kind of phrase, or `None` if the corpus gave too few phrases.

        >>> results, objects = WordData.open().factors("regression", Phrase.VERB_OBJECT, "play")
        >>> (results.T @ objects).shape
        (300, 300)
        """
        return _factors(self, "holistic" if method == "regression" else method, kind, word, pos)

    def gather(self, uses: Uses, table: str) -> Examples:
        """Give phrases their arguments' vectors, and their own rows of a table."""
        left, right = self.vectors(uses.left, NOT_VERB), self.vectors(uses.right, NOT_VERB)
        return Examples(left, right, self.table(table)[uses.rows], uses.right, table)

    def terms(self, words: Sequence[str], pos: str | None, is_verb: bool) -> WordTensors:
        """Return each word's term: as it was distilled, or else its direction times its weight. Or return zeros."""
        if "terms" in self.folder:
            return _rows([self.term_row(word, pos, is_verb) for word in words], self.table("terms").__getitem__)
        reading, weights = VERB if is_verb else NOT_VERB, self.folder["weights"]
        places = [self.place(word, pos, reading) for word in words]
        return _rows(places, lambda at: unit(self.vectors(at, reading)) * weights[at, np.newaxis])

    def weight(self, word: str, pos: str | None) -> float:
        """Return a weight that falls with a word's frequency."""
        return 1 if (place := self.place(word, pos)) is None else float(self.folder["weights"][place])

    def term_row(self, word: str, pos: str | None, is_verb: bool) -> int | None:
        """Find a word among the distilled terms. A verb has a row of its own."""
        if (place := self.place(word, pos, VERB if is_verb else NOT_VERB)) is None:
            return self.extra_rows.get(word.lower())
        return self.verb_rows.get(place, place) if is_verb else place

    @cached_property
    def extra_rows(self) -> dict[str, int]:
        """The rows of the words that have a term and no vector."""
        extras = self.folder.lines("terms.words") if "terms" in self.folder else []
        return {word: row for row, word in enumerate(extras, len(self.lemmas))}

    @cached_property
    def verb_rows(self) -> dict[int, int]:
        """The rows of the verbs' terms, by their places. They come last."""
        verbs = self.triple_list.keys.tolist()
        return {place: row for row, place in enumerate(verbs, len(self.lemmas) + len(self.extra_rows))}

    def slots(self, verbs: Sequence[str], pos: str | None, side: int) -> WordTensors:
        """Return vectors whose products with a noun's say how well it fits as each verb's subject (0) or object (1)."""
        rows = [self._slot_rows.get(self.place(verb, pos, VERB)) for verb in verbs]
        if not self._slot_rows:
            return WordTensors(np.zeros((len(verbs), self.size), np.float32), np.zeros(len(verbs), bool))
        return _rows(rows, lambda at: self.table("slots")[2 * at + side])

    def guess(self, box: Box) -> Array | None:
        """Offer no stand-in, since the folder holds none."""
        return None

    @cached_property
    def _slot_rows(self) -> dict[int | None, int]:
        verbs = self.folder["slots.verbs"].tolist() if "slots" in self.folder else []
        return dict(zip(verbs, range(len(verbs)), strict=True))

    @cached_property
    def _places(self) -> dict[str, int]:
        return dict(zip(self.lemmas, range(len(self.lemmas)), strict=True))

    @cached_property
    def _forms(self) -> dict[str, int]:
        forms = self.folder.lines("forms")
        return dict(zip(forms, range(len(forms)), strict=True))

    @cached_property
    def _feature_map(self) -> Floats:
        return self.table("features")[:]


def _rows(places: Sequence[int | None], read: Callable[[Places], Floats]) -> WordTensors:
    """Read the vectors at some places. One that is `None` gives zeros."""
    found = np.array([place is not None for place in places], bool)
    vectors = read(np.array([place for place in places if place is not None], np.intp))
    if len(vectors) < len(found):
        vectors, given = np.zeros((len(found), vectors.shape[1]), np.float32), vectors
        vectors[found] = given
    return WordTensors(vectors, found)


# A cube's three factors are asked for one after another.
@lru_cache(maxsize=8)
def _factors(words: WordData, table: str, kind: Phrase, word: str, pos: str | None) -> Factors | None:
    examples = words.examples(kind, word, pos, table)
    return None if examples is None else learn(kind, examples)


def reading_of(pos: str | None) -> int:
    """Return the reading that a part of speech selects."""
    return ANY if pos is None else VERB if pos == "VERB" else NOT_VERB
