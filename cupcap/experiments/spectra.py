"""The Schmidt spectra of a word's tensors, from their factors where those are smaller."""

from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from cupcap.backends.entanglement import Spectrum, spectrum_of
from cupcap.diagrams.generators import Word
from cupcap.semantics.composing.holistic import Phrase
from cupcap.semantics.composing.learnt import METHODS
from cupcap.semantics.composing.verbs import n
from cupcap.semantics.models.word_data import WordData
from cupcap.semantics.sources import Array, Meanings, verb_matrix

# The vectors are float32.
_NOISE = 6e-6


class Measured(NamedTuple):
    """One tensor of a word, and how many distinct triples or phrases it is made from."""

    tensor: str
    examples: int
    spectrum: Spectrum


def factored(left: Array, *rights: Array) -> Spectrum:
    """Return the spectrum of Σ left[k] ⊗ rights[0][k] ⊗ …, across the cut after the first leg, without making it.

    >>> round(factored(np.eye(2), np.eye(2), np.eye(2)).entropy, 6)
    1.0
    """
    left = left.astype(np.float64)
    gram = reduce(np.multiply, [rows @ rows.T for rows in (right.astype(np.float64) for right in rights)])
    # Only the lengths of the left rows and the angles between them matter.
    core = np.asarray(np.linalg.qr(left.T, mode="r")) if len(left) < len(left.T) else left.T
    return _of_squares(np.linalg.eigvalsh(core @ gram @ core.T))


def _of_matrix(matrix: Array) -> Spectrum:
    return _of_squares(np.linalg.eigvalsh(matrix @ matrix.T if len(matrix) < len(matrix.T) else matrix.T @ matrix))


def _of_squares(squares: Array) -> Spectrum:
    return spectrum_of(np.sqrt(np.sort(squares, axis=None)[::-1].clip(min=0)), _NOISE)


class _VerbTriples:
    """A verb's triples with both arguments, and its matrix by Eq 13."""

    def __init__(self, meanings: Meanings, verb: str, pos: str | None) -> None:
        self._meanings, self._word = meanings, Word(verb, n @ n.l, "verb", pos=pos)
        self.examples = 0
        if (triples := meanings.triples(verb, pos)) is not None:
            whole = (triples.subjects >= 0) & (triples.objects >= 0)
            self._vectors, self._counts = triples.vectors, triples.counts[whole]
            self._nouns = triples.subjects[whole], triples.objects[whole]
            self.examples = len(np.unique(self._nouns[0] * len(self._vectors) + self._nouns[1]))

    @cached_property
    def matrix(self) -> Array:
        return np.asarray(verb_matrix(self._meanings, self._word.name, self._word), np.float64)

    def eq13(self) -> Iterator[tuple[str, Spectrum]]:
        subjects, objects = self._nouns
        if len(subjects) < self._meanings.size * 2 // 3:
            yield "Eq 13", factored(self._counts[:, np.newaxis] * self._vectors[subjects], self._vectors[objects])
        else:
            yield "Eq 13", _of_matrix(self.matrix)

    def arguments(self) -> Iterator[tuple[str, Spectrum]]:
        """The matrix with a row for each use's subject, or object, has rank 1 when they are all parallel."""
        for name, nouns in zip(("subjects", "objects"), self._nouns, strict=True):
            distinct, places = np.unique(nouns, return_inverse=True)
            yield name, _of_matrix(np.sqrt(np.bincount(places, self._counts))[:, np.newaxis] * self._vectors[distinct])

    def inflated(self) -> Iterator[tuple[str, Spectrum]]:
        """Cut between the sentence and the arguments. Spiders make that cut's rows orthogonal: no SVD is needed."""
        squares = self.matrix**2
        yield "Eq 13, copy-subject", _of_squares(squares.sum(axis=1))
        yield "Eq 13, copy-object", _of_squares(squares.sum(axis=0))
        yield "Eq 13, relational", _of_squares(squares)


def _learnt(store: WordData, method: str, word: str, pos: str | None, least: int) -> Iterator[Measured]:
    for kind in Phrase:
        found = store.factors(method, kind, word, pos and kind.pos)
        if found is not None and len(found[0]) >= least:
            # A cube is cut between its sentence leg and its arguments.
            legs = found if len(found) == 2 else [found[1], found[0], found[2]]
            yield Measured(f"{method}, {kind.label}", len(found[0]), factored(*legs))


_OF_TRIPLES: dict[str, Callable[[_VerbTriples], Iterator[tuple[str, Spectrum]]]] = {
    "eq13": _VerbTriples.eq13,
    "inflated": _VerbTriples.inflated,
    "arguments": _VerbTriples.arguments,
}
TENSORS = (*_OF_TRIPLES, *METHODS)
LABELS = (
    *("Eq 13", "Eq 13, copy-subject", "Eq 13, copy-object", "Eq 13, relational", "subjects", "objects"),
    *(f"{method}, {kind.label}" for method in METHODS for kind in Phrase),
)
"""What `measure` may give, in its order."""


def measure(meanings: Meanings, word: str, pos: str | None, tensors: list[str], least: int) -> Iterator[Measured]:
    """Measure those of a word's tensors that are made from at least `least` examples. With `pos`, it is a lemma."""
    if _OF_TRIPLES.keys() & tensors and (verb := _VerbTriples(meanings, word, pos)).examples >= max(least, 1):
        for name in filter(_OF_TRIPLES.__contains__, tensors):
            yield from (Measured(label, verb.examples, spectrum) for label, spectrum in _OF_TRIPLES[name](verb))
    if isinstance(meanings, WordData):
        for method in filter(METHODS.__contains__, tensors):
            yield from _learnt(meanings, method, word, pos, least)
