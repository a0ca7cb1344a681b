"""Groups of sentences that have no shape in common, and run as the jobs that contract their networks."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from cupcap.backends.contraction.arrays import Numbers
from cupcap.backends.contraction.batching import grouped
from cupcap.backends.contraction.jobs import Jobs
from cupcap.backends.contraction.stages import TwoStages
from cupcap.diagrams.generators import Box
from cupcap.semantics.embedding.precision import in_range, watched
from cupcap.semantics.embedding.tensor_cache import TensorCache
from cupcap.semantics.sources import Array

_SCHEDULED = 1 << 26
# An array of this many entries takes longer to make than its steps take to start.
_LARGE = 1 << 13


class MixedGroup(NamedTuple):
    """Sentences of mixed shapes, as the jobs that contract them."""

    rows: Array
    shape: tuple[int, ...]
    cache: TensorCache
    jobs: Jobs

    def pick(self, which: Any) -> "MixedGroup":
        """Keep some of the sentences."""
        return self._replace(rows=self.rows[which], jobs=self.jobs.pick(which))

    def run(self) -> Array:
        """Return a row for each sentence."""
        schedules = [*self.jobs.schedules(self.cache.leaves, _SCHEDULED)]

        def run(dtype: Any) -> Array:
            numbers = Numbers(np, np.dtype(dtype))
            rows = np.concatenate([schedule.run(numbers, self.cache.tables) for schedule in schedules])
            return rows.reshape(-1, *self.shape)

        return in_range(run)

    def guessed(self) -> Iterator[Box]:
        """Yield the boxes whose tensors are guesses."""
        return iter(self.cache.guesses(self.jobs.inputs.tolist()))


class _Staging:
    """A group's stages, and what the first has given in each precision, or `None` where a number left its range."""

    def __init__(self, group: MixedGroup, large: int) -> None:
        self.group, self.stages = group, TwoStages(group.jobs, group.cache.leaves, large)
        self._early: dict[Any, dict[int, Array] | None] = {}

    def early(self, dtype: Any) -> dict[int, Array] | None:
        if dtype not in self._early:
            tables = self.group.cache.tables
            values, strayed = watched(lambda own: self.stages.early(Numbers(np, np.dtype(own)), tables), dtype)
            self._early[dtype] = None if strayed else values
        return self._early[dtype]


class StagedGroup(NamedTuple):
    """Sentences at some places in a group that makes matrices. All that is small is worked out once, for that group."""

    rows: Array
    shape: tuple[int, ...]
    staging: _Staging
    places: Array

    def pick(self, which: Any) -> "StagedGroup":
        """Keep some of the sentences."""
        return self._replace(rows=self.rows[which], places=self.places[which])

    def run(self) -> Array:
        """Return a row for each sentence."""
        staging = self.staging
        if (first := staging.early(np.float32)) is None and staging.early(np.float64) is None:
            # Only a run of its own tells which sentence is at fault.
            return staging.group.pick(self.places).run()

        def run(dtype: Any) -> Array:
            early = staging.early(dtype) or first or staging.early(np.float64) or {}
            rows = staging.stages.late(Numbers(np, np.dtype(dtype)), staging.group.cache.tables, early, self.places)
            shaped: Array = rows.reshape(-1, *self.shape)
            return shaped

        return in_range(run)

    def guessed(self) -> Iterator[Box]:
        """Yield the boxes whose tensors are guesses."""
        return self.staging.group.pick(self.places).guessed()


def mixed_groups(rows: Array, cache: TensorCache, jobs: Jobs) -> Iterator[MixedGroup | StagedGroup]:
    """Group the sentences that have these numbers and jobs, by shape, and by whether they make matrices."""
    large = max(cache.meanings.size**2, _LARGE)
    alike = grouped(zip(jobs.shapes(), (jobs.largest() >= large).tolist(), strict=True))
    for (shape, is_large), which in alike.items():
        group = MixedGroup(rows[which], shape, cache, jobs.pick(which) if len(alike) > 1 else jobs)
        if not is_large:
            yield group
            continue
        for some, own in group.jobs.parts(_SCHEDULED, large):
            part = group._replace(rows=group.rows[some], jobs=own)
            yield StagedGroup(part.rows, shape, _Staging(part, large), np.arange(len(part.rows)))
