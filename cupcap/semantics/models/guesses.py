"""Stand-ins for what a corpus did not give: a vector from a word's spelling, and tensors from the nearest words."""

from collections.abc import Sequence
from functools import cached_property, partial
from hashlib import shake_128

import numpy as np

from cupcap.diagrams.generators import Box
from cupcap.semantics.composing.holistic import Phrase
from cupcap.semantics.models.language import is_foreign
from cupcap.semantics.models.misspellings import likely_words
from cupcap.semantics.models.quantised import Floats, unit
from cupcap.semantics.models.word_data import ANY, FEW, VERB, Places, Uses, WordData, reading_of
from cupcap.semantics.regression import Examples
from cupcap.semantics.sources import SOURCES, Array, Triples, WordTensors, lemma_of

NEIGHBOURS = 3
"""How many verbs lend their triples to one that has none."""

_LENT = 50
_SPARSENESS = 16


def spelling_vector(word: str, size: int, signed: bool = True) -> Floats:
    """Return a unit vector that depends only on a word's letters, and is nearly orthogonal to any other word's.

    >>> a, b = spelling_vector("glorp", 300), spelling_vector("glorb", 300)
    >>> bool(abs(a @ b) < 0.2), bool((a == spelling_vector("Glorp", 300)).all())
    (True, True)
    """
    digest = shake_128(word.lower().encode(errors="surrogatepass")).digest(size)
    noise = np.frombuffer(digest, np.uint8).astype(np.float32)
    return unit(noise - np.float32(127.5) if signed else (noise <= max(256 // _SPARSENESS, noise.min())) * (noise + 1))


class GuessingData(WordData):
    """A model folder that guesses a lacking tensor, by giving its source an answer for every word."""

    @cached_property
    def is_foreign(self) -> bool:
        """Whether its words are not English."""
        return is_foreign(self)

    def guess(self, box: Box) -> Array | None:
        source = SOURCES.get(box.role)
        return source and source.read(self.stand_ins, lemma_of(box), box)

    @cached_property
    def stand_ins(self) -> WordData:
        """The data that guesses are read from."""
        stand_ins = _StandIns(self.folder)
        stand_ins.lemmas, stand_ins._places, stand_ins._forms = self.lemmas, self._places, self._forms
        stand_ins._tables, stand_ins.extra_rows, stand_ins.verb_rows = self._tables, self.extra_rows, self.verb_rows
        return stand_ins


class _StandIns(WordData):
    """A folder's data, with an answer for every word."""

    def vector(self, word: str, pos: str | None = None) -> Floats:
        if (vector := super().vector(word, pos)) is not None:
            return vector
        return self._length * spelling_vector(word, self.size, "features" in self.folder)

    def word_vectors(self, words: Sequence[str], pos: str | None) -> WordTensors:
        return WordTensors(np.array([self.vector(word, pos) for word in words]), np.ones(len(words), bool))

    def terms(self, words: Sequence[str], pos: str | None, is_verb: bool) -> WordTensors:
        """Mix the term of what each word may be meant for with a vector of its own spelling."""
        own = np.array([spelling_vector(word, self.size) for word in words])
        row = partial(self.term_row, pos=None, is_verb=is_verb)
        likely = [likely_words(word.lower(), row, pos == "PROPN", self._listed.intersection) for word in words]
        owners = [at for at, (meant, _) in enumerate(likely) for _ in meant]
        terms, found = super().terms([each for meant, _ in likely for each in meant], None, is_verb)
        totals, mixed = np.zeros_like(own), np.array(owners, np.intp)[found]
        np.add.at(totals, owners, terms)
        totals, trust = totals[mixed], np.array([trust for _, trust in likely], np.float32)[mixed, np.newaxis]
        own[mixed] = trust * totals + np.sqrt((1 - trust**2) * np.vecdot(totals, totals)[:, np.newaxis]) * own[mixed]
        return WordTensors(own, np.ones(len(words), bool))

    def triples(self, verb: str, pos: str | None = None) -> Triples:
        """Borrow the nearest verbs' triples. A verb with no vector of its own is its own subject and object."""
        vector = self.vector(verb, "VERB")
        known = self.place(verb, pos, VERB) is not None
        lenders = self._nearest(vector, self._transitive, VERB)[:NEIGHBOURS] if known else []
        if not (lent := [uses for lender in lenders if (uses := self.triple_list.get(lender))]):
            return Triples(vector[np.newaxis], np.zeros(1, int), np.zeros(1, int), np.ones(1))
        left, right, counts = (np.concatenate([uses[field] for uses in lent]) for field in (1, 2, 3))
        shares = np.concatenate([np.full(len(uses.counts), FEW / uses.counts.sum()) for uses in lent])
        return self.as_triples(Uses(slice(0), left, right, counts))._replace(counts=counts * shares)

    def holistic(self, kind: Phrase | None, words: Sequence[str], pos: str | None = None) -> Floats:
        """Stand the mean of a phrase's words in for it."""
        tags = {} if kind is None else dict.fromkeys(range(len(words)), "NOUN") | {kind.functor: kind.pos}
        total = np.sum([self.vector(word, tags.get(at)) for at, word in enumerate(words)], axis=0)
        return self._length * unit(total)

    def examples(self, kind: Phrase, word: str, pos: str | None, table: str) -> Examples | None:
        """Pool a word's few phrases with the nearest word's, whose vectors move by the difference between the two."""
        own, reading = self.phrases(kind, word, pos), reading_of(kind.pos)
        vector, listing = self.vector(word, kind.pos), self.phrase_list
        kinds, places = np.divmod(listing.keys, len(self.lemmas))
        enough = min(FEW, listing.sizes[kinds == kind].max(initial=0))
        parts = [self.gather(own, "holistic")] if own else []
        for lender in self._nearest(vector, places[(kinds == kind) & (listing.sizes >= enough)], reading)[:1]:
            if (uses := self.phrases(kind, self.lemmas[lender], kind.pos)) and not (own and uses.rows == own.rows):
                lent = self.gather(uses, "holistic")
                parts.append(lent._replace(results=lent.results + (vector - self.vectors(lender, reading)) / 2))
        if not parts:
            return None
        left, right, results, objects = (np.concatenate([part[field] for part in parts])[:_LENT] for field in range(4))
        return Examples(left, right, results, objects, "holistic")

    def _nearest(self, vector: Floats, places: Places, reading: int) -> list[int]:
        key = reading, places.tobytes()
        if key not in self._directions:
            self._directions[key] = unit(self.vectors(places, reading))
        nearest: list[int] = places[np.argsort(-(self._directions[key] @ vector))[:NEIGHBOURS]].tolist()
        return nearest

    @cached_property
    def _listed(self) -> set[str]:
        return set(self._places).union(self._forms, self.extra_rows)

    @cached_property
    def _directions(self) -> dict[tuple[int, bytes], Floats]:
        return {}

    @cached_property
    def _length(self) -> np.float32:
        """How long a typical word's vector is."""
        places = np.linspace(0, len(self.lemmas) - 1, 15).astype(np.intp)
        return np.float32(np.linalg.norm(self.vectors(places, ANY), axis=1).mean() or 1)

    @cached_property
    def _transitive(self) -> Places:
        """The verbs that have a few triples with both arguments."""
        listing = self.triple_list
        whole = np.minimum(*self.folder["triples.arguments"].T) > 0
        counts = np.bincount(np.repeat(np.arange(len(listing.keys)), listing.sizes), whole, len(listing.keys))
        return listing.keys[counts >= max(1, min(FEW, counts.max(initial=0)))]
