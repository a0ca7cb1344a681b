"""The rows that are nearest to a query's, from a stream of any length."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from cupcap.errors import CupcapError, TensorError
from cupcap.semantics.embedding.precision import cosines
from cupcap.semantics.sources import Array

_ENTRIES_AT_ONCE = 1 << 20


class _SentenceAndCosine(NamedTuple):
    sentence: Any
    cosine: float


class Hit(_SentenceAndCosine):
    """A sentence that a search found, and its cosine with the query. Its `row` among those searched counts from 0.

    >>> from cupcap import Model
    >>> (hit,) = Model.load().search("a hound", ["the piano", "a dog"], k=1)
    >>> hit.sentence, hit.row
    ('a dog', 1)
    """

    row: int

    def of(self, sentence: Any) -> "Hit":
        """Return this hit with its sentence in another form."""
        hit = Hit(sentence, self.cosine)
        hit.row = self.row
        return hit


class Nearest:
    """The `k` nearest so far. Of equals the earlier comes first, and a row of zeros or NaN is near to nothing."""

    def __init__(self, query: Array, k: int) -> None:
        if not isinstance(k, int | np.integer) or k < 1:
            raise CupcapError(f"k is how many sentences to find, at least 1, not {k!r}.")
        if not query.any():
            raise TensorError("The query's vector is zero, so no sentence is near to it.")
        self.hits: list[Hit] = []
        self._query, self._k, self._height = query, k, max(1, _ENTRIES_AT_ONCE // query.size)
        self.count, self.best = 0, query
        """How many rows have been searched, and that of the first hit."""

    def add_array(self, rows: Array) -> None:
        """Take in the rows of an array, each of which stands for its sentence by its number."""
        for start in range(0, len(rows), self._height):
            self._add(range(self.count, self.count + self._height), rows[start : start + self._height])

    def add_each(self, found: Iterable[tuple[Any, Array | None]]) -> None:
        """Take in sentences, each with its row if it has one."""
        stream: Iterator[tuple[Any, Array | None]] = iter(found)
        blank = np.zeros_like(self._query)
        while block := [*islice(stream, self._height)]:
            rows = [blank if row is None else row for _, row in block]
            for shape in {row.shape for row in rows}:
                self._require_shape(shape)
            self._add([sentence for sentence, _ in block], np.array(rows))

    def _require_shape(self, shape: tuple[int, ...]) -> None:
        if shape not in (self._query.shape, (self._query.size,)):
            raise TensorError(
                f"The query's row has shape {self._query.shape}, but one to be searched has {shape}. "
                "Use one model for both, and one composition that gives vectors."
            )

    def _add(self, sentences: Any, rows: Array) -> None:
        self._require_shape(rows.shape[1:])
        rows = np.asarray(rows, np.result_type(rows, np.float32)).reshape(len(rows), -1)
        scores = cosines(np.broadcast_to(self._query.ravel(), rows.shape), rows)
        best = np.argsort(-scores, kind="stable")[: self._k]
        if scores[best[0]] > (self.hits[0].cosine if self.hits else -np.inf):
            self.best = rows[best[0]]
        for at in best[~np.isnan(scores[best])].tolist():
            self.hits.append(hit := Hit(sentences[at], float(scores[at])))
            hit.row = self.count + at
        self.hits = sorted(self.hits, key=lambda hit: -hit.cosine)[: self._k]
        self.count += len(rows)


def with_rows(sentences: Iterable[Any], rows: Iterable[Array | CupcapError]) -> Iterator[tuple[Any, Array | None]]:
    """Pair sentences with their rows, and raise the error of any that has none, unless it is blank."""
    for number, (sentence, row) in enumerate(zip(sentences, rows, strict=True), 1):
        if not isinstance(row, CupcapError):
            yield sentence, row
        elif isinstance(sentence, str) and not sentence.strip():
            yield sentence, None
        else:
            raise (TensorError if isinstance(row, TensorError) else type(row))(f"Sentence {number}: {row}")
