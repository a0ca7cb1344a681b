"""Running many different programs at once.

Real sentences seldom share a program, but they share steps. Each step is put off for as long as it can be, and those
of one kind that fall due together run as one. Their results lie in a bank, from which later steps take rows.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers
from cupcap.backends.contraction.batching import (
    Column,
    Index,
    apply_step,
    by_slice,
    column_numbers,
    gathered,
    rows_of,
    serial,
    stacked,
    starts_of,
    tuning_for,
)
from cupcap.backends.contraction.lanes import Slices
from cupcap.backends.contraction.programs import Lanes, Program, Step

_NONE = -1
_LACKING = _NONE, _NONE, _NONE
_KIND, _SIZE, _DEPTH, _OPERANDS = range(4)
# Tensors of fewer entries than this are gathered sooner than they are multiplied group by group.
_SMALL = 4096
_HUGE = 1 << 40


class Leaves(NamedTuple):
    """Where each leaf's tensor is: the number of a table, whose arrays have one shape, and a row of that table."""

    tables: Index
    rows: Index


class _Tape(NamedTuple):
    """A program in numbers. The depth of a register is how many steps follow on the longest way to the result."""

    steps: Index
    leaf_depths: Index
    entries: int


class _Round(NamedTuple):
    """One step for many rows, and the bank of each operand."""

    step: Step
    rows: int
    banks: list[int]


class JobSteps(NamedTuple):
    """The steps of many jobs. Values are numbered with the leaves first, and then the steps."""

    programs: Sequence[Program]
    leaves: Leaves
    results: Index
    """The value of each job."""
    sources: Index
    """Each step's program, and its place there."""
    kinds: Index
    sizes: Index
    depths: Index
    operands: Index

    def steps(self, chosen: Index) -> list[Step]:
        """List some of the steps."""
        return [self.programs[program].steps[at] for program, at in self.sources[chosen].tolist()]

    def only(self, is_kept: Any, wanted: Index) -> tuple[JobSteps, Index]:
        """Keep some steps, which need none of the others. Return them with the new numbers of some values."""
        first = len(self.leaves.rows)
        numbers = np.concatenate([np.arange(first), first - 1 + np.cumsum(is_kept), [_NONE]])
        sources, kinds, sizes, depths, operands = (column[is_kept] for column in self[3:])
        kept = JobSteps(self.programs, self.leaves, self.results[:0], sources, kinds, sizes, depths, numbers[operands])
        return kept, numbers[wanted]


class Schedule:
    """Some work in rounds, and the values of its steps that are `wanted`."""

    def __init__(self, work: JobSteps, wanted: Index) -> None:
        leaves, operands = work.leaves, work.operands
        first_bank = int(leaves.tables.max(initial=0)) + 1
        _, sizes = np.unique(work.sizes, return_inverse=True)
        due = work.depths.max() - work.depths
        own = first_bank + due * (sizes.max() + 1) + sizes
        # The last entry of each of these is for an operand that a step does not have.
        banks = np.concatenate([leaves.tables, own, [_NONE]])
        keys = np.stack([*banks[operands].T, work.kinds, own])
        order = np.argsort(column_numbers(keys[::-1]), stable=True)
        keys, places = keys[:, order], np.empty_like(order)
        places[order] = np.arange(len(order)) - np.searchsorted(keys[-1], keys[-1])
        rows = np.concatenate([leaves.rows, places, [_NONE]])

        self._rounds: dict[int, list[_Round]] = defaultdict(list)
        self._reads: dict[int, list[Index]] = defaultdict(list)
        cuts = np.flatnonzero(np.diff(keys, prepend=_NONE - 1).any(axis=0))
        read = np.ascontiguousarray(rows[operands[order]].T)
        spans = pairwise([*cuts.tolist(), len(order)])
        for (start, stop), key, step in zip(spans, keys[:, cuts].T.tolist(), work.steps(order[cuts]), strict=True):
            self._rounds[key[-1]].append(_Round(step, stop - start, key[: len(step.operands)]))
            for operand in range(len(step.operands)):
                self._reads[key[operand]].append(read[operand, start:stop])
        ends = banks[wanted]
        self._wanted = [(bank, np.flatnonzero(ends == bank)) for bank in sorted({*ends.tolist()})]
        for bank, places in self._wanted:
            self._reads[bank].append(rows[wanted[places]])
        self._count = len(wanted)
        self._indices: dict[Hashable, Array] = {}

    def run(self, numbers: Numbers, tables: Sequence[Any]) -> Array:
        """Return a flat row for each wanted value, if they have one size. The tables are as those of a `Column`."""
        return numbers.gather(self.pieces(numbers, tables), self._count)

    def pieces(self, numbers: Numbers, tables: Sequence[Any]) -> list[tuple[Index, Array]]:
        """List places among the wanted values, with their flat rows."""
        waiting = {bank: self._dealt(bank, tables[bank], numbers) for bank in self._reads if bank not in self._rounds}
        slices = Slices(numbers) if numbers.are_plain else None
        for bank, rounds in self._rounds.items():
            taken = [[waiting[source].popleft() for source in banks] for _, _, banks in rounds]
            table = self._filled(rounds, taken, slices) if slices else _joined(rounds, taken, numbers)
            waiting[bank] = self._dealt(bank, table, numbers)
        return [
            (places, rows_of(waiting[bank].popleft(), numbers).reshape(-1, self._rounds[bank][0].step.size))
            for bank, places in self._wanted
        ]

    def _filled(self, rounds: list[_Round], operands: list[list[Array | Column]], slices: Slices) -> Array:
        """Run the rounds of one bank, where lanes can go by slices and be written straight to it."""
        numbers, starts = slices.numbers, starts_of([each.rows for each in rounds]).tolist()
        if not any(isinstance(each.step, Lanes) for each in rounds):
            return _joined(rounds, operands, numbers)
        bank = np.empty((starts[-1], rounds[0].step.size), numbers.dtype)
        for (step, _, banks), own, (start, stop) in zip(rounds, operands, pairwise(starts), strict=True):
            if isinstance(step, Lanes) and banks[-1] in self._rounds:
                # Hosts that were worked out row by row have no slices in common.
                own[-1] = rows_of(own[-1], numbers)
            if not isinstance(step, Lanes) or by_slice(step, slices, own, bank[start:stop]) is None:
                bank[start:stop] = apply_step(step, numbers, *own).reshape(-1, step.size)
        return bank

    def _dealt(self, bank: int, table: Any, numbers: Numbers) -> deque[Array | Column]:
        """Deal a bank out to the rounds that read it. Large leaves stay where they are."""
        if not (reads := self._reads.get(bank)):
            return deque()
        if bank not in self._rounds and not hasattr(table, "shape"):
            if np.prod(np.shape(table[int(reads[0][0])])) >= tuning_for(numbers).call:
                return deque([Column(table, index) for index in reads])
            table, index = stacked(Column(table, np.concatenate(reads)), numbers)
            reads = np.split(index, starts_of([*map(len, reads)])[1:-1])
        elif hasattr(table, "index_select") and (bank in self._rounds or table.numel() < _SMALL * len(table)):
            # Each read would cost a gradient as large as the bank, so there is one for them all.
            if (key := (bank, table.device)) not in self._indices:
                self._indices[key] = _kept_index(np.concatenate(reads), table.device)
            return deque(numbers.cast(table).index_select(0, self._indices[key]).split([*map(len, reads)]))
        columns = [Column(table, index) for index in reads]
        is_gathered = bank in self._rounds and not numbers.are_plain
        return deque([rows_of(column, numbers) for column in columns] if is_gathered else columns)


def _joined(rounds: list[_Round], operands: list[list[Array | Column]], numbers: Numbers) -> Array:
    """Run the rounds of one bank, and put their rows one after the other."""
    parts = []
    for (step, rows, _), own in zip(rounds, operands, strict=True):
        part = apply_step(step, numbers, *own).reshape(-1, step.size)
        parts.append(part if len(part) == rows else numbers.xp.broadcast_to(part, (rows, step.size)))
    return numbers.xp.concat(parts) if len(parts) > 1 else parts[0]


def _kept_index(index: Index, device: Any) -> Array:
    """One that was made in inference mode could not serve a later step of training."""
    import torch

    with torch.inference_mode(False):
        return torch.as_tensor(index, device=device)


def unrolled(programs: Sequence[Program], jobs: Index, inputs: Index, leaves: Leaves) -> JobSteps:
    """List the steps of some jobs. A job is one of `programs`, of which none has a loop, on its own inputs.

    `inputs` lists those of each job in turn: the number of a leaf, or `~j` for the result of the job `j`.
    """
    tapes, first = [*map(_tape, programs)], len(leaves.rows)
    tape_starts = starts_of([len(tape.steps) for tape in tapes])
    leaf_starts = starts_of([len(tape.leaf_depths) for tape in tapes])
    lengths, widths = np.diff(tape_starts)[jobs], np.diff(leaf_starts)[jobs]
    firsts, input_starts = starts_of(lengths), starts_of(widths)
    owners = np.repeat(np.arange(len(jobs)), lengths)
    within = np.arange(len(owners)) - firsts[owners]
    steps = np.concatenate([tape.steps for tape in tapes])[tape_starts[jobs[owners]] + within]
    results, values = first + firsts[1:] - 1, np.append(inputs, _NONE)

    if len(links := np.flatnonzero(inputs < 0)):
        takers, givers = np.searchsorted(input_starts, links, side="right") - 1, ~inputs[links]
        depths = np.concatenate([tape.leaf_depths for tape in tapes])
        waits = depths[leaf_starts[jobs[takers]] + links - input_starts[takers]]
        delays = np.zeros(len(jobs), np.intp)
        while (late := delays[takers] + waits > delays[givers]).any():
            np.maximum.at(delays, givers[late], delays[takers[late]] + waits[late])
        steps[:, _DEPTH] += delays[owners]
        values[links] = results[givers]

    local, width = steps[:, _OPERANDS:], widths[owners, None]
    given = values[np.where((local >= 0) & (local < width), input_starts[owners, None] + local, _NONE)]
    operands = np.where(local < width, given, first + firsts[owners, None] + local - width)
    sources = np.stack([jobs[owners], within], axis=1)
    return JobSteps(programs, leaves, results, sources, steps[:, _KIND], steps[:, _SIZE], steps[:, _DEPTH], operands)


_tapes: WeakKeyDictionary[Program, _Tape] = WeakKeyDictionary()


def entries_of(program: Program) -> int:
    """About how many entries a job holds in a schedule."""
    return _tape(program).entries


def _tape(program: Program) -> _Tape:
    if (tape := _tapes.get(program)) is None:
        first = len(program.leaf_sizes)
        depths = [0] * (first + len(program.steps))
        rows = []
        for register in reversed(range(first, len(depths))):
            step, depth = program.steps[register - first], depths[register]
            for operand in step.operands:
                depths[operand] = max(depths[operand], depth + 1)
            fields: list[Any] = [tuple(field) if type(field) is list else field for field in step[1:]]
            kind = serial((type(step).__name__, *fields))
            rows.append([kind, step.size, depth, *(*step.operands, *_LACKING)[: len(_LACKING)]])
        entries = min(sum([step.size for step in program.steps]) + gathered(program, _SMALL), _HUGE)
        steps = np.array(rows[::-1] if entries < _HUGE else [], np.intp)
        tape = _tapes[program] = _Tape(steps, np.array(depths[:first], np.intp), entries)
    return tape
