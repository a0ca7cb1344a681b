"""Running a `Lanes` step on NumPy's floats, by those slices of its hosts that are not zero.

A tensor that adds phrases has few such slices, and many of them are all ones.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cupcap.backends.contraction.arrays import Array, Numbers
from cupcap.backends.contraction.programs import Lanes

_Index = NDArray[np.integer[Any]]
_Term = tuple[list[int], _Index | int]
"""A slice of each guest, and the number of the host's slice, for each row unless all share it."""

_ZEROS, _ONES = range(2)
# A dozen arrays of this many entries stay in the cache.
_CACHED = 1 << 14


class Slices:
    """The hosts that a run has met, each as the numbers of its slices. Equal slices have one number."""

    def __init__(self, numbers: Numbers) -> None:
        self.numbers = numbers
        self._known: dict[int, dict[bytes, int]] = {}
        self._values: dict[int, Array] = {}
        # Each table is kept, so that no other can take its identity.
        self._hosts: dict[tuple[int, int], tuple[Any, dict[int, _Index]]] = {}

    def contract(self, step: Lanes, operands: Sequence[tuple[Any, _Index]], result: Array | None) -> Array:
        """Return a row for each of the operands' rows, in `result` if that is given. Guests' tables are arrays."""
        *guests, (table, index) = operands
        *shape, width = step.shape
        result = np.empty((len(index), step.size), self.numbers.dtype) if result is None else result
        targets, terms = result.reshape(len(index), -1, width), self._terms(step, table, index)
        values, cast = self._values[width], self.numbers.cast
        targets[:, [target for target in range(targets.shape[1]) if target not in terms]] = 0
        picks = [sorted({own[at] for listed in terms.values() for own, _ in listed}) for at in range(len(guests))]
        stacks = [stack.reshape(-1, width) for stack, _ in guests]
        places = [
            np.add.outer(np.array(own, np.intp), rows * shape[axis])
            for (_, rows), axis, own in zip(guests, step.axes, picks, strict=True)
        ]
        shared = {at: _shortened(values[at]) for own in terms.values() for _, at in own if isinstance(at, int)}
        height = max(1, _CACHED // width)
        for rows in (slice(start, start + height) for start in range(0, len(index), height)):
            parts = [
                dict(zip(own, cast(stack.take(every[:, rows], 0)), strict=True))
                for own, stack, every in zip(picks, stacks, places, strict=True)
            ]
            for target, listed in terms.items():
                total = None
                for own, scales in listed:
                    factors = [part[pick] for part, pick in zip(parts, own, strict=True)]
                    if not isinstance(scales, int):
                        product = values.take(scales[rows], 0)
                    elif scales == _ONES and len(factors) > 1:
                        product = factors.pop() * factors.pop()
                    else:
                        product = factors.pop() * shared[scales]
                    for factor in factors:
                        product *= factor
                    total = product if total is None else np.add(total, product, total)
                targets[rows, target] = total
        return result

    def _terms(self, step: Lanes, table: Any, index: _Index) -> dict[int, list[_Term]]:
        """List the terms of each slice of the result that has any."""
        *shape, width = step.shape
        used, rows = np.unique(index, return_inverse=True)
        hosts = self._sliced(table, used.tolist(), width)
        is_shared, places = (hosts == hosts[0]).all(axis=0), np.flatnonzero(hosts.any(axis=0))
        terms = defaultdict[int, list[_Term]](list)
        for place, own in zip(places.tolist(), np.transpose(np.unravel_index(places, shape)).tolist(), strict=True):
            target = 0
            for axis, size in enumerate(shape):
                target = target if axis in step.axes else target * size + own[axis]
            scales = int(hosts[0, place]) if is_shared[place] else hosts[:, place][rows]
            terms[target].append(([own[axis] for axis in step.axes], scales))
        return terms

    def _sliced(self, table: Any, rows: list[int], width: int) -> _Index:
        """Return the numbers of the slices of some of a table's rows."""
        numbers, (_, hosts) = self.numbers, self._hosts.setdefault((id(table), width), (table, {}))
        if new := [row for row in rows if row not in hosts]:
            known = self._known.setdefault(width, {numbers.filled(width, at).tobytes(): at for at in (_ZEROS, _ONES)})
            for row in new:
                host = numbers.cast(table[row]).reshape(-1, width)
                hosts[row], places = np.zeros(len(host), np.intp), np.flatnonzero((host != 0).any(axis=1))
                hosts[row][places] = [known.setdefault(own.tobytes(), len(known)) for own in host[places]]
            self._values[width] = np.frombuffer(b"".join(known), numbers.dtype).reshape(-1, width)
        return np.array([*map(hosts.__getitem__, rows)])


def _shortened(scales: Array) -> Array:
    """NumPy multiplies by one number faster than by a row of them."""
    return scales[0] if (scales == scales[0]).all() else scales
