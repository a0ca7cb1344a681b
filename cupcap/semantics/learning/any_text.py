"""A row for every text, however long or odd, and whatever words the model lacks."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box
from cupcap.errors import CupcapError, FileError
from cupcap.grammar.parsing import column_of
from cupcap.semantics.compositions import Choice
from cupcap.semantics.embedding.tensor_cache import LackError, narrowed
from cupcap.semantics.models.guesses import spelling_vector
from cupcap.semantics.models.model import Model
from cupcap.semantics.sources import SOURCES, Array, Meanings, Triples, lemma_of

_WORDS_AT_ONCE, _MOST_LETTERS = 40, 100
# No other wording of a text would get round these.
_OF_THE_MODEL = FileError, LackError


def texts_of(given: Any) -> list[Any]:
    """List the texts or diagrams of a list, a stream, a series or a table of one column."""
    if isinstance(given, str | bytes | Diagram) or not isinstance(given, Iterable):
        raise ValueError(f"Expected a list of texts, but got one {type(given).__name__}.")
    try:
        texts = [str(text) if isinstance(text, str) else text for text in column_of(given)]
    except CupcapError as error:
        raise ValueError(str(error)) from None
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str | Diagram):
            raise ValueError(f'Expected texts, but item {number} is {text!r}. Give "" for one that is missing.')
    return texts


def guessing(model: Model) -> Model:
    """Return a model like this one that lacks no word."""
    if hasattr(model.meanings, "factors") or hasattr(model.meanings, "expect"):
        return model
    lenient = Model(_Guessing(model.meanings))
    lenient.workers, lenient.scheduler = model.workers, model.scheduler
    return lenient


def rows_of(model: Model, texts: Sequence[Any], sentences: Iterable[Any], composition: Choice | None) -> Array:
    """Embed texts, or what parsing made of them. One that fails is the sum of its stretches of words, if it has any."""
    rows = np.zeros((len(texts), model.size), np.float32)
    for at, row in enumerate(model.embed_each(sentences, composition)):
        if isinstance(row, _OF_THE_MODEL) or (isinstance(row, CupcapError) and not isinstance(texts[at], str)):
            raise row
        for part in _in_stretches(model, texts[at], composition) if isinstance(row, CupcapError) else [row]:
            if part.shape != rows.shape[1:]:
                raise ValueError(f"Text {at + 1} gives shape {part.shape}. Use a composition that gives vectors.")
            # A product of many words can be too large or too small for these rows, where only its direction counts.
            rows[at] += part if narrowed(part).dtype == rows.dtype else part / np.abs(part).max()
    return rows


def _in_stretches(model: Model, text: str, composition: Choice | None, length: int = _WORDS_AT_ONCE) -> Iterator[Array]:
    """Yield the rows of a text's stretches of so many words, and those of the single words of any that fails too."""
    words = [word[:_MOST_LETTERS] for word in text.split()]
    stretches = [" ".join(words[at : at + length]) for at in range(0, len(words), length)]
    for stretch, row in zip(stretches, model.embed_each(stretches, composition), strict=True):
        if isinstance(row, _OF_THE_MODEL):
            raise row
        if not isinstance(row, CupcapError):
            yield row
        elif length > 1:
            yield from _in_stretches(model, stretch, composition, 1)


class _Guessing:
    """A user's vectors. A word that they lack gets one from its spelling, and a verb is its own subject and object."""

    def __init__(self, own: Meanings, guesses: bool = False) -> None:
        self._own, self._guesses, self.size = own, guesses, own.size
        self.centre = None if guesses else getattr(own, "centre", None)

    def vector(self, word: str, pos: str | None) -> Array | None:
        vector = self._own.vector(word, pos)
        return spelling_vector(word, self.size) if vector is None and self._guesses else vector

    def triples(self, verb: str, pos: str | None) -> Triples | None:
        if not self._guesses:
            return self._own.triples(verb, pos)
        return Triples(np.array([self.vector(verb, pos)]), np.zeros(1, int), np.zeros(1, int), np.ones(1))

    def guess(self, box: Box) -> Array | None:
        if (own := self._own.guess(box)) is not None or (source := SOURCES.get(box.role)) is None:
            return own
        return source.read(_Guessing(self._own, guesses=True), lemma_of(box), box)
