"""Word vectors that are already in memory: a mapping, or gensim's `KeyedVectors`."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np

from cupcap.errors import TensorError
from cupcap.semantics.models.vector_files import Vectors


def table_of(given: Any) -> Vectors:
    """Return the vectors as one table. That of gensim is used where it is.

    >>> table_of({"owls": [1, 0], "mice": [0, 2]}).table.tolist()
    [[1.0, 0.0], [0.0, 2.0]]
    """
    given = getattr(given, "wv", given)
    if hasattr(given, "key_to_index") and hasattr(given, "vectors"):
        words, table = dict(given.key_to_index), np.asarray(given.vectors)
    elif isinstance(given, Mapping):
        words, table = {word: row for row, word in enumerate(given)}, _stacked(given)
    else:
        advice = " To read a file, use Model.from_files." if isinstance(given, str | PathLike) else ""
        raise TensorError(
            f"The vectors are a mapping from words, or gensim's KeyedVectors, not a {type(given).__name__}.{advice}"
        )
    if not (words and table.size):
        raise TensorError("There are no vectors here. Give at least one word, with at least one number.")
    if odd := [word for word in words if not isinstance(word, str)]:
        raise TensorError(f"Each vector goes under a word, but one is under {odd[0]!r}.")
    # Finding the least and the greatest takes no memory, where a table may fill most of it.
    is_finite = np.isfinite(table.min(axis=1)) & np.isfinite(table.max(axis=1))
    if not is_finite.all() and (bad := [word for word, row in words.items() if not is_finite[row]]):
        raise TensorError(f'The vector of "{bad[0]}" holds NaN or infinity.')
    return Vectors(words, table)


def subwords_of(given: Any) -> Any:
    """Return gensim's fastText vectors, which make one for any word from its letters, or `None` for any others."""
    given = getattr(given, "wv", given)
    return given if getattr(given, "bucket", 0) else None


def _stacked(vectors: Mapping[Any, Any]) -> Any:
    rows: list[Any] = []
    for word, vector in vectors.items():
        try:
            row = np.asarray(vector.tolist() if hasattr(vector, "detach") else vector)
        except ValueError:
            row = np.array(None)
        if row.ndim != 1 or row.dtype.kind not in "fiub":
            raise TensorError(f'The vector of "{word}" must be one row of real numbers.')
        if rows and len(row) != len(rows[0]):
            first = next(iter(vectors))
            raise TensorError(
                f'The vector of "{word}" has {len(row)} numbers, but that of "{first}" has {len(rows[0])}.'
            )
        rows.append(row)
    return np.array(rows, np.result_type(np.float32, *{row.dtype for row in rows}))
