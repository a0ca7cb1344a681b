"""Sparse tables of whole counts, and their sums."""

import numpy as np
from scipy.sparse import csr_array

from cupcap.semantics.building.shards import Integers


def tabulate(rows: Integers, columns: Integers, shape: tuple[int, int]) -> csr_array:
    """Count the pairs of a row and a column, leaving out those with a negative column. The arrays broadcast."""
    wide: Integers = rows.astype(np.int32 if shape[0] * shape[1] < 2**31 else np.int64)
    keys = (wide * shape[1] + columns)[columns >= 0]
    # A sort is several times faster than SciPy's own way to sum duplicates.
    keys.sort()
    starts = np.flatnonzero(np.concatenate([[len(keys) > 0], keys[1:] != keys[:-1]]))
    counts: Integers = np.diff(starts, append=len(keys))
    keys = keys[starts]
    index = np.int32 if shape[1] < 2**31 else np.int64
    pointers = np.searchsorted(keys, np.arange(shape[0] + 1, dtype=keys.dtype) * shape[1]).astype(index)
    table: csr_array = csr_array((counts.astype(np.uint32), (keys % max(shape[1], 1)).astype(index), pointers), shape)
    table.has_canonical_format = True
    return table


class Tally:
    """A running sum of tables. Tables of like size are added first, so that the work stays near linear.

    Past `limit` entries the rarest are forgotten, so that memory does not grow with the corpus.
    """

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._parts: list[csr_array] = []

    def add(self, table: csr_array) -> None:
        """Add a table."""
        while self._parts and self._parts[-1].nnz <= 2 * table.nnz:
            table = self._parts.pop() + table
        if table.nnz > self._limit:
            table.data[table.data <= np.partition(table.data, -self._limit // 2)[-self._limit // 2]] = 0
            table.eliminate_zeros()
        # A copy frees the room that SciPy set aside for entries that turned out to coincide.
        self._parts.append(table.copy())

    def total(self) -> csr_array:
        """Return the sum, and start again."""
        table = self._parts.pop()
        while self._parts:
            table = self._parts.pop() + table
        return table
