"""Tables of vectors in a model folder: plain, or with one byte standing for several numbers."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Arrays = dict[str, NDArray[Any]]

_CODES = 256
_SAMPLE = 60_000
_ROUNDS = 25


class VectorTable:
    """The rows of a stored table, as new arrays of float32."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], name: str) -> None:
        self._rows = arrays[name]
        self._coding = None
        self.width: int = self._rows.shape[1]
        if f"{name}.book" in arrays:
            self._coding = arrays[f"{name}.book"], arrays[f"{name}.spreads"], arrays[f"{name}.scales"]
            self.width = len(self._coding[1])

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: int | slice | NDArray[np.integer[Any]]) -> Floats:
        if self._coding is None:
            return np.array(self._rows[rows])
        book, spreads, scales = self._coding
        vectors = _decoded(self._rows[rows], book, spreads)
        vectors *= scales[rows, np.newaxis]
        return vectors

    def holding(self, rows: NDArray[np.integer[Any]]) -> Floats:
        """Return the table's own array, in which at least these rows are decoded. Leave it unchanged."""
        if self._coding is None:
            return self._rows
        vectors, is_decoded = self._kept
        if len(new := rows[~is_decoded[rows]]):
            new = np.array([*set(new.tolist())])
            vectors[new], is_decoded[new] = self[new], True
        return vectors

    @cached_property
    def _kept(self) -> tuple[Floats, NDArray[np.bool_]]:
        return np.zeros((len(self), self.width), np.float32), np.zeros(len(self), bool)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_kept"}


def unit(vectors: Floats) -> Floats:
    """Scale each row to length 1, unless it is zero."""
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-20)
    return scaled


def encode(name: str, vectors: Floats, group: int | None) -> Arrays:
    """Return the arrays that store a table, with a byte for each `group` numbers if that is given.

    This is product quantisation with one book for all the groups. Each row keeps its length.
    """
    if group is None or vectors.size < _CODES * group:
        return {name: vectors}
    directions = unit(vectors)
    spreads = np.sqrt(np.mean(directions**2, axis=0)).clip(min=1e-20)
    points = np.pad(directions / spreads, [(0, 0), (0, -vectors.shape[1] % group)]).reshape(-1, group)
    book = _cluster(points)
    codes = _nearest(points, book).reshape(len(vectors), -1)
    scales = np.linalg.norm(vectors, axis=1) / np.linalg.norm(_decoded(codes, book, spreads), axis=1).clip(min=1e-20)
    return {name: codes, f"{name}.book": book, f"{name}.spreads": spreads, f"{name}.scales": scales}


def _decoded(codes: NDArray[np.uint8], book: Floats, spreads: Floats) -> Floats:
    numbers = book.take(codes, axis=0).reshape(*codes.shape[:-1], codes.shape[-1] * book.shape[1])
    return numbers[..., : len(spreads)] * spreads


def _cluster(points: Floats) -> Floats:
    """Lloyd's k-means on a sample. The start is spread out, since the best centres lie wider than the points."""
    sample = points[np.random.default_rng(0).choice(len(points), min(len(points), _SAMPLE), replace=False)]
    book = sample[:_CODES] * np.float32(1.3)
    for _ in range(_ROUNDS):
        codes = _nearest(sample, book)
        sizes = np.bincount(codes, minlength=_CODES)
        sums = np.stack([np.bincount(codes, column, _CODES) for column in sample.T], axis=1)
        book[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, np.newaxis]
    return book


def _nearest(points: Floats, book: Floats) -> NDArray[np.uint8]:
    # The nearest centre c has the greatest ⟨p|c⟩ - ⟨c|c⟩/2.
    halves = (book**2).sum(axis=1) / 2
    batches = np.split(points, range(512, len(points), 512))
    return np.concatenate([(batch @ book.T - halves).argmax(axis=1).astype(np.uint8) for batch in batches])
