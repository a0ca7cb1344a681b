"""Running networks that make arrays too large to hold for them all.

The small steps of them all share one schedule. Each network's large steps are left until its result is asked for, and
then run on their own, so that they stay in the processor's cache.
"""

from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers
from cupcap.backends.contraction.batching import Index, starts_of
from cupcap.backends.contraction.jobs import Jobs
from cupcap.backends.contraction.schedule import Leaves, Schedule, unrolled


class TwoStages:
    """The jobs of networks whose results have one shape. A step is late if it is `large` or last, or needs such."""

    def __init__(self, jobs: Jobs, leaves: Leaves, large: int) -> None:
        work, first = unrolled(jobs.programs, jobs.kinds, jobs.inputs, leaves), len(leaves.rows)
        self._size = prod(jobs.shapes()[0])
        # This has an entry for each value, and last one for an operand that a step does not have.
        is_late = np.concatenate([np.zeros(first, bool), work.sizes >= large, [False]])
        is_late[work.results[jobs.results]] = True
        while (later := is_late[work.operands].any(axis=1) & ~is_late[first:-1]).any():
            is_late[first:-1] |= later
        late = np.flatnonzero(is_late[first:-1])
        owners = work.results[jobs.starts[1:] - 1].searchsorted(first + late)
        late = late[np.lexsort([-work.depths[late], owners])]
        operands = work.operands[late]
        self._early = np.flatnonzero(np.bincount(operands[(operands >= first) & ~is_late[operands]]))
        self._schedule = Schedule(*work.only(~is_late[first:-1], self._early)) if len(self._early) else None
        self._leaves, self._starts = leaves, starts_of(np.bincount(owners)).tolist()
        self._steps = [*zip((first + late).tolist(), work.steps(late), operands.tolist(), strict=True)]

    def early(self, numbers: Numbers, tables: Sequence[Any]) -> dict[int, Array]:
        """Run the steps that are not late, and return the values that the others read."""
        values: dict[int, Array] = {}
        for places, rows in self._schedule.pieces(numbers, tables) if self._schedule else ():
            values.update(zip(self._early[places].tolist(), rows, strict=True))
        return values

    def late(self, numbers: Numbers, tables: Sequence[Any], early: dict[int, Array], networks: Index) -> Array:
        """Return a flat row for each of some networks."""
        results, (homes, rows) = np.empty((len(networks), self._size), numbers.dtype), self._leaves
        for result, network in zip(results, networks.tolist(), strict=True):
            values: dict[int, Array] = {}
            for value, step, operands in self._steps[self._starts[network] : self._starts[network + 1]]:
                given = [
                    tables[homes[at]][rows[at]] if at < len(rows) else early[at] if at in early else values[at]
                    for at in operands[: len(step.operands)]
                ]
                values[value] = step.run(numbers, *map(numbers.cast, given))
            result.reshape(values[value].shape)[...] = values[value]
        return results
