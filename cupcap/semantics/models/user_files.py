"""A model's data from a user's own files: word vectors, and subject, verb and object triples."""

from array import array
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from os import PathLike
from typing import Any

import numpy as np

from cupcap.diagrams.generators import Box
from cupcap.errors import FileError
from cupcap.io.files import StrPath
from cupcap.io.tables import Row, is_grouped, is_number, number, plain, read_table
from cupcap.semantics.maps import CENTRING, direction
from cupcap.semantics.models.vector_files import Vectors, read_vectors
from cupcap.semantics.sources import Array, Triples, spellings

_COLUMNS = {
    "subject": ["subj", "sbj", "nsubj", "subjects", "s", "head", "entity"],
    "verb": ["predicate", "verbs", "v", "relation"],
    "object": ["obj", "dobj", "direct object", "objects", "o", "tail", "value"],
    "count": ["counts", "frequency", "freq", "occurrences", "weight", "n"],
}
_ROW_NUMBERS = ("", "id", "index", "row", "rank", "unnamed0")
_ABSENT = frozenset(["", "-", "_", "None"])
_SAMPLED, _COMMON = 1000, 20_000


def read_triples(path: StrPath, ragged: bool = False) -> Iterator[tuple[str, str, str, float]]:
    """Yield each row's subject, verb, object and count, which is 1 if the file has none. An absent noun is "".

    Without a header the columns are in that order, though counts may come first. If it is `ragged`, a row may stop
    after its verb.

    >>> from pathlib import Path
    >>> _ = Path("triples.csv").write_text("Verb,Object,Subject\\nchase,cats,dogs\\nbark,,dogs\\n")
    >>> list(read_triples("triples.csv"))
    [('dogs', 'chase', 'cats', 1.0), ('dogs', 'bark', '', 1.0)]
    """
    table = read_table(path, _COLUMNS, 3 if ragged else 0)
    if (first := next(table.rows, None)) is None:
        raise FileError(f"{path} has a header, but no triples.")
    columns = table.columns or _unnamed_columns(path, first)
    if absent := [name for name in ("subject", "verb", "object") if name not in columns]:
        raise FileError(f'The header of {path} has no column "{absent[0]}". Name them subject, verb, object and count.')
    subject_at, verb_at, object_at, count_at = (columns.get(name, -1) for name in _COLUMNS)
    for heading, name, cell in zip(table.header, table.names, first[1], strict=False):
        if count_at < 0 and not name and is_number(cell) and plain(heading) not in _ROW_NUMBERS:
            raise FileError(f'{path}: the column "{heading}" may be a count. Name it "count", or else remove it.')
    pointed: list[Row] = []
    has_whole = has_fraction = False
    for line, cells in chain([first], table.rows):
        try:
            count = 1.0 if count_at < 0 else number(cells[count_at])
        except ValueError as error:
            raise FileError.at(path, line, f"in the column of counts, {error}.") from None
        if count_at < 0 or cells[count_at].isdecimal():
            has_whole = True
        elif not is_grouped(cells[count_at]):
            has_fraction = True
        elif not pointed:
            pointed.append((line, cells))
        subject, verb, noun = cells[subject_at], cells[verb_at], cells[object_at]
        if count < 0 or not verb:
            raise FileError.at(path, line, "a count cannot be negative." if verb else "the verb is missing.")
        yield "" if subject in _ABSENT else subject, verb, "" if noun in _ABSENT else noun, count
    if pointed and has_whole and not has_fraction:
        raise FileError.at(
            path,
            pointed[0][0],
            f'the point in "{pointed[0][1][count_at]}" could mark decimals or '
            "thousands, since the other counts are whole. Write it without, or with one more decimal.",
        )


def _unnamed_columns(path: StrPath, first: Row) -> dict[str, int]:
    line, cells = first
    if len(cells) not in (3, 4):
        raise FileError.at(
            path,
            line,
            f"a triple is a subject, a verb, an object and perhaps a count, but there are "
            f"{len(cells)} cells. Add a header that names those columns.",
        )
    if "verb" in map(plain, cells):
        raise FileError.at(path, line, "this may be a header. Name the columns subject, verb, object and count.")
    counts_first = len(cells) == 4 and is_number(cells[0]) and not is_number(cells[3])
    return dict(zip(_COLUMNS, [1, 2, 3, 0] if counts_first else range(len(cells)), strict=False))


class _Rows(dict[str, int]):
    """The row of each noun's vector in any of its spellings, or -1."""

    def __init__(self, exact: dict[str, int]) -> None:
        self._exact = exact

    def __missing__(self, noun: str) -> int:
        exact = self._exact
        row = self[noun] = exact[noun] if noun in exact else next((exact[w] for w in spellings(noun) if w in exact), -1)
        return row


class UserFiles:
    """The `Meanings` of `Model.from_files` and `Model.from_vectors`. It guesses nothing."""

    def __init__(self, vectors: StrPath | Vectors, triples: StrPath | None, subwords: Any = None) -> None:
        for path in (vectors,) if triples is None else (vectors, triples):
            if not isinstance(path, str | PathLike | Vectors):
                advice = " For vectors in memory, use Model.from_vectors." if path is vectors else ""
                raise FileError(f"The vectors and the triples are paths of files, not a {type(path).__name__}.{advice}")
        self.words, self.vectors = vectors if isinstance(vectors, Vectors) else read_vectors(vectors)
        self._subwords = subwords
        self.size: int = self.vectors.shape[1]
        self.verbs: dict[str, array[float]] = {}
        rows = _Rows(self.words)
        for subject, verb, noun, count in () if triples is None else read_triples(triples):
            if count:
                if (verb := verb.lower()) not in self.verbs:
                    self.verbs[verb] = array("d")
                self.verbs[verb].extend((rows[subject], rows[noun], count))
        if rows and max(rows.values()) < 0:
            some = ", ".join(f'"{noun}"' for noun in islice(filter(None, rows), 3))
            where = "" if isinstance(vectors, Vectors) else f" in {vectors}"
            raise FileError(
                f"No subject or object in {triples} has a vector{where}. They include {some}. "
                "Check that the files are not swapped, and that they spell their words alike."
            )

    @cached_property
    def centre(self) -> Array | None:
        """What the words' directions have in common, if there are enough to tell. Files list common words first."""
        if len(self.vectors) < _SAMPLED:
            return None
        rows = np.linspace(0, min(len(self.vectors), _COMMON) - 1, _SAMPLED).astype(np.intp)
        centre: Array = CENTRING * direction(self.vectors[rows]).mean(axis=0)
        return centre

    def vector(self, word: str, pos: str | None = None) -> Array | None:
        """Return a word's vector."""
        if (row := self.words.get(word)) is not None:
            return np.asarray(self.vectors[row])
        is_unlisted = self._subwords is not None and not any(map(self.words.__contains__, spellings(word)))
        return np.asarray(self._subwords[word.encode(errors="replace").decode()]) if is_unlisted else None

    def triples(self, verb: str, pos: str | None = None) -> Triples | None:
        """Return a verb's triples, in whatever letter case the file has it."""
        if (verb := verb.lower()) not in self.verbs:
            return None
        subjects, objects, counts = np.array(self.verbs[verb]).reshape(-1, 3).T
        return Triples(self.vectors, subjects.astype(np.intp), objects.astype(np.intp), counts)

    def guess(self, box: Box) -> None:
        """Offer no stand-in."""
