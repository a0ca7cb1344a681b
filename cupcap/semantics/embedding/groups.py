"""Sentences that run together: those that share a template, or any whose results have one shape."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from cupcap.backends.contraction.batching import Column, groups
from cupcap.backends.contraction.evaluate import evaluate_all
from cupcap.backends.contraction.plan import Plan, compile
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box
from cupcap.errors import CupcapError
from cupcap.semantics.embedding.binding import Binding
from cupcap.semantics.embedding.mixed_shapes import MixedGroup, StagedGroup
from cupcap.semantics.embedding.precision import in_range
from cupcap.semantics.embedding.templates import Template
from cupcap.semantics.embedding.tensor_cache import TensorCache, is_vector, narrowed
from cupcap.semantics.sources import Array

HELD = 1 << 22
"""How many entries of results are held at a time, beside those that the caller asked for."""


class TemplateGroup(NamedTuple):
    """Sentences of one template. `numbers` has a row for each of its boxes, and a column for each sentence."""

    rows: Array
    shape: tuple[int, ...]
    cache: TensorCache
    template: Template
    numbers: Array

    def pick(self, which: Any) -> "TemplateGroup":
        """Keep some of the sentences."""
        return self._replace(rows=self.rows[which], numbers=self.numbers[:, which])

    def run(self) -> Array:
        """Return a row for each sentence."""
        template = self.template
        if template.is_one_vector:
            table, index = self.cache.column(self.numbers[0])
            return narrowed(table[index], len(self.rows))
        if template.plan is None:
            template.plan = plan_for(template.diagram, self.cache, self.numbers)
        return run_plan(template.plan, self.cache, self.numbers)

    def guessed(self) -> Iterator[Box]:
        """Yield the boxes whose tensors are guesses."""
        return iter(self.cache.guesses(dict.fromkeys(self.numbers.ravel().tolist())))


class DiagramGroup(NamedTuple):
    """Sentences that were each expanded in full, with the tensors of them all."""

    rows: Array
    shape: tuple[int, ...]
    cache: TensorCache
    diagrams: list[Diagram]
    binding: Binding

    def pick(self, which: Any) -> "DiagramGroup":
        """Keep some of the sentences."""
        kept = np.arange(len(self.rows))[which].tolist()
        return self._replace(rows=self.rows[which], diagrams=[self.diagrams[at] for at in kept])

    def run(self) -> Array:
        """Return a row for each sentence."""
        dims = self.cache.dims

        def run(dtype: Any) -> Array:
            tensors: Any = self.binding.tensors
            if dtype is not np.float32:
                tensors = _Converted(tensors, lambda array: array.astype(dtype))
            return np.asarray(evaluate_all(self.diagrams, tensors, dims))

        return in_range(run)

    def guessed(self) -> Iterator[Box]:
        """Yield the boxes whose tensors are guesses."""
        return iter(self.binding.guessed)


class FinishedGroup(NamedTuple):
    """Sentences that a worker has run."""

    rows: Array
    shape: tuple[int, ...]
    values: Array

    def pick(self, which: Any) -> "FinishedGroup":
        """Keep some of the sentences."""
        return self._replace(rows=self.rows[which], values=self.values[which])

    def run(self) -> Array:
        """Return a row for each sentence."""
        return self.values

    def guessed(self) -> Iterator[Box]:
        """Yield nothing, since the worker has listed the guesses of the whole chunk."""
        return iter(())


Group = TemplateGroup | MixedGroup | StagedGroup | DiagramGroup | FinishedGroup


class _Converted:
    """A table or a mapping whose arrays are converted as they are read. An array that is still in use is shared."""

    def __init__(self, table: Any, convert: Callable[[Array], Array]) -> None:
        self.table, self.convert, self._held = table, convert, WeakValueDictionary[Any, Array]()

    def get(self, key: Any) -> Array | None:
        return self[key] if key in self.table else None

    def __getitem__(self, key: Any) -> Array:
        if (array := self._held.get(key)) is None:
            array = self._held[key] = np.asarray(self.convert(self.table[key]))
        return array


def plan_for(diagram: Diagram, cache: TensorCache, numbers: Array) -> Plan:
    """Compile a diagram, for the sizes of the tensors in the first column of `numbers`."""
    dims = cache.dims
    for box, number in zip(diagram.boxes, numbers[:, 0].tolist(), strict=True):
        if not is_vector(box):
            own = box.undaggered
            dims = {wire.name: size for wire, size in zip(own.dom @ own.cod, cache[number].shape, strict=False)} | dims
    return compile(diagram, dims)


def _converted(columns: list[Column], cache: TensorCache, dtype: Any, power: int) -> list[Column]:
    def convert(array: Array) -> Array:
        entries: Array = array.astype(np.result_type(array, dtype), copy=False) ** power
        return entries

    def of_column(column: Column) -> Column:
        if column.table is cache:
            return Column(large, column.index)
        used, index = np.unique(column.index, return_inverse=True)
        return Column(convert(column.table[used]), index)

    large = _Converted(cache, convert)
    return columns if dtype is np.float32 and power == 1 else [*map(of_column, columns)]


def run_plan(plan: Plan, cache: TensorCache, numbers: Array, power: int = 1) -> Array:
    """Run a plan on the cache's tensors, or a power of their entries, given a row of their numbers for each box."""
    columns = [*map(cache.column, numbers)]

    def run(dtype: Any) -> Array:
        rows: Array = plan.batch(_converted(columns, cache, dtype, power))
        return rows

    size = cache.meanings.size
    return in_range(run, len(plan.shape) == 2 and all(s.size <= size or s.flops <= s.size for s in plan.steps))


def split(group: Group, keys: Array) -> list[tuple[int, Group]]:
    """Part a group's sentences by a number for each."""
    parts = groups(keys)
    return [(key, group if len(parts) == 1 else group.pick(which)) for key, which in parts]


def results(batch: Sequence[Group], errors: dict[int, CupcapError]) -> Iterator[tuple[Array, Array]]:
    """Yield the numbers of some sentences with their rows. A sentence that cannot be run is added to `errors`."""
    pending = list(reversed(batch))
    while pending:
        group = pending.pop()
        try:
            yield group.rows, group.run()
        except CupcapError as error:
            if half := len(group.rows) // 2:
                pending += group.pick(slice(half, None)), group.pick(slice(half))
            else:
                errors[int(group.rows[0])] = error
