"""Jobs for a schedule, from many networks of mixed shapes, with no plan for any shape.

Each node has one job, which contracts it with the nodes that it absorbs. Networks seldom recur, but such jobs do,
and each kind is planned once.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

import numpy as np

from cupcap.backends.contraction.batching import Index, column_numbers, groups, numbered, spans, starts_of
from cupcap.backends.contraction.compiler import program_for
from cupcap.backends.contraction.forests import MOST_LEGS, NONE, Absorption, Flags, roots_of, side_by_side
from cupcap.backends.contraction.programs import Program, Shape
from cupcap.backends.contraction.schedule import Leaves, Schedule, entries_of, unrolled
from cupcap.backends.contraction.skeletons import Labels, Skeleton, shared_skeleton
from cupcap.backends.contraction.tensors import Sizes
from cupcap.diagrams.hypergraph import Hypergraph, unite
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError

# A schedule refuses nothing, where the plan of a whole network states its cost.
_MOST_ENTRIES = 1 << 25


def leaf(types: Sequence[Ty]) -> Skeleton:
    """Return the skeleton of a node that is one tensor, with an axis for each leg in turn."""
    legs = tuple(range(len(types)))
    return shared_skeleton((Hypergraph(tuple(types), legs, (legs,), (0,)),), 1)


def reader(types: Sequence[Ty]) -> Skeleton:
    """Return the skeleton of a node whose value is that of all that hangs on its legs."""
    return shared_skeleton((Hypergraph(tuple(types), tuple(range(len(types))), (), ()),), 0)


class Networks(NamedTuple):
    """The nodes of many networks."""

    results: Index
    """The reader that gives each network's result."""
    owners: Index
    """Each node's network."""
    skeletons: list[Skeleton]
    kinds: Index
    """Each node's place among `skeletons`."""
    legs: Index
    """A column of labels for each node, filled up with `NONE`. No two networks share a label."""
    inputs: Index
    """Each node's leaves in turn: the number of a tensor, or `~i` for the value of node `i`, which is a reader."""
    is_reader: Flags
    waits: Flags
    """Which nodes are best absorbed last."""


class Jobs(NamedTuple):
    """The jobs of many networks in turn, with their programs and inputs as `unrolled` takes them."""

    starts: Index
    programs: list[Program]
    kinds: Index
    inputs: Index
    results: Index
    """Which job gives each network's result."""

    def pick(self, which: Any) -> Jobs:
        """Keep some of the networks."""
        chosen = np.arange(len(self.results))[which]
        jobs, places = spans(self.starts, chosen), np.empty_like(self.kinds)
        places[jobs] = np.arange(len(jobs))
        inputs = self.inputs[spans(starts_of(_widths(self.programs)[self.kinds]), jobs)]
        inputs[inputs < 0] = ~places[~inputs[inputs < 0]]
        starts = starts_of(np.diff(self.starts)[chosen])
        return Jobs(starts, self.programs, self.kinds[jobs], inputs, places[self.results[chosen]])

    def shapes(self) -> list[Shape]:
        """List the shape of each network's result."""
        return [self.programs[kind].shape for kind in self.kinds[self.results].tolist()]

    def largest(self) -> Index:
        """Say how many entries each network's largest step gives."""
        sizes = np.array([max(step.size for step in program.steps) for program in self.programs])
        return np.maximum.reduceat(sizes[self.kinds], self.starts[:-1])

    def parts(self, room: int, large: float = inf) -> Iterator[tuple[Any, Jobs]]:
        """Yield runs of networks with their jobs, whose steps hold about `room` entries, not counting `large` ones."""
        sizes = np.array([sum(step.size for step in program.steps if step.size < large) for program in self.programs])
        parts = groups(np.cumsum(sizes[self.kinds])[self.starts[1:] - 1] // room)
        return ((which, self.pick(which) if len(parts) > 1 else self) for _, which in parts)

    def schedules(self, leaves: Leaves, room: int) -> Iterator[Schedule]:
        """Yield schedules of the networks in turn, each of which holds about `room` entries."""
        for _, part in self.parts(room):
            work = unrolled(part.programs, part.kinds, part.inputs, leaves)
            yield Schedule(work, work.results[part.results])


def _widths(programs: Sequence[Program]) -> Index:
    return np.array([len(program.leaf_sizes) for program in programs], np.intp)


def jobs_of(networks: Networks, size: int) -> tuple[Jobs, Flags]:
    """Return the jobs of those networks that need no plan of their own, and which those are.

    Every wire has this size, but for bonds.
    """
    networks, hosts, labels = _ordered(_with_readers_shared(networks), size)
    results, owners, skeletons, kinds, legs, inputs, is_reader, _ = networks
    input_starts = starts_of(np.array([skeleton.leaves for skeleton in skeletons])[kinds])
    reads = np.flatnonzero(inputs < 0)
    left = np.flatnonzero((hosts == NONE) & ~is_reader)
    # What has no label is a number, which may go with any part.
    hosts[left] = results[owners[left]]
    is_good = np.ones(len(results), bool)
    is_good[owners[left[(labels[:, left] != NONE).any(axis=0)]]] = False
    if len(reads):
        takers = input_starts.searchsorted(reads, side="right") - 1
        is_good[owners[_entangled(labels, hosts, takers, ~inputs[reads])]] = False

    guests, codes = _guests(np.flatnonzero(~is_reader & is_good[owners]), hosts, legs, labels)
    guest_counts = np.bincount(hosts[guests], minlength=len(kinds))
    guest_starts, firsts = starts_of(guest_counts), _places(legs, legs)
    own, kept = _codes(firsts), _codes(np.where(is_reader | (labels != NONE), firsts, NONE))
    is_leaf = np.array([skeleton is leaf(skeleton.networks[-1].types) for skeleton in skeletons])[kinds]
    is_job = np.where(is_reader, own > 0, ~is_leaf | (guest_counts > 0) | (kept != own))
    # A reader of one guest has that guest's value, unless a result would then be a leaf.
    lone = np.flatnonzero(is_reader & (guest_counts == 1))
    only = guests[guest_starts[lone]]
    is_same = (codes[guest_starts[lone]] == kept[lone]) & (is_job[only] | (lone != results[owners[lone]]))
    is_job[lone[is_same]] = False

    table = np.zeros((3 + guest_counts.max(), len(kinds)), np.intp)
    table[:3] = kinds, own, kept
    table[3 + np.arange(len(guests)) - guest_starts[hosts[guests]], hosts[guests]] = codes + 1
    jobs = np.flatnonzero(is_job & is_good[owners])
    jobs = jobs[np.argsort(owners[jobs], stable=True)]
    programs, patterns = _programs(table.take(jobs, 1), skeletons, size)
    is_good[owners[jobs[patterns == NONE]]] = False
    jobs, patterns = jobs[is_good[owners[jobs]]], patterns[is_good[owners[jobs]]]

    values = np.append(inputs, 0)[input_starts[:-1]]
    values[jobs] = ~np.arange(len(jobs))
    values[lone[is_same]] = values[only[is_same]]
    given = np.concatenate([inputs, values[guests]])
    given[reads] = values[~inputs[reads]]
    # Each job takes its own leaves, and then its guests.
    bounds = np.concatenate([input_starts, len(inputs) + guest_starts])
    given = given[spans(bounds, np.stack([jobs, jobs + len(input_starts)], axis=1).ravel())]
    starts = starts_of(np.bincount(owners[jobs], minlength=len(results))[is_good])
    return Jobs(starts, programs, patterns, given, ~values[results[is_good]]), is_good


def _with_readers_shared(networks: Networks) -> Networks:
    """Of the readers that have the same labels, leave all but one with no legs and no use."""
    if not len(read := ~networks.inputs[networks.inputs < 0]):
        return networks
    legs, inputs = networks.legs.copy(), networks.inputs.copy()
    _, samples, alike = np.unique(column_numbers(legs[:, read]), return_index=True, return_inverse=True)
    kept = read[samples][alike]
    legs[:, read[read != kept]], inputs[inputs < 0] = NONE, ~kept
    return networks._replace(legs=legs, inputs=inputs)


def _ordered(networks: Networks, size: int) -> tuple[Networks, Index, Index]:
    """Return the networks with the nodes that their cycles need, each node's host, and the labels that it keeps."""
    _, owners, skeletons, kinds, legs, _, is_reader, waits = networks
    roots = [skeleton.networks[-1] for skeleton in skeletons]
    types, places = numbered([root.types[joined] for root in roots for joined in root.boundary])
    # The last of these is for `NONE`.
    type_of = np.zeros(legs.max() + 2, np.intp)
    first_legs = starts_of([len(root.boundary) for root in roots])[kinds]
    for place, row in enumerate(legs):
        type_of[row] = places.take(first_legs + place, mode="clip")
    is_first = _places(legs, legs) == np.arange(len(legs))[:, np.newaxis]
    sizes = np.array(Sizes(size).of(types))[type_of[:-1]]
    forest = Absorption(np.where(is_first, legs, NONE), sizes, is_reader, waits)
    if count := forest.joints.shape[1]:
        type_of[NONE] = NONE
        shapes, own = numbered(map(tuple, type_of[forest.joints].T.tolist()))
        networks = networks._replace(
            owners=owners[forest.founders],
            skeletons=skeletons + [reader([types[at] for at in shape if at != NONE]) for shape in shapes],
            kinds=np.append(kinds, len(skeletons) + own),
            legs=side_by_side(legs, forest.joints),
            is_reader=np.append(is_reader, np.zeros(count, bool)),
        )
    return networks, forest.hosts, forest.labels


def _places(labels: Index, legs: Index) -> Index:
    """Say where each label first is in the same column of `legs`, which has them all."""
    labels, legs, after = labels.astype(np.int32), legs.astype(np.int32), np.zeros(labels.shape, np.int8)
    for row, count in zip(legs, range(len(legs), 0, -1), strict=True):
        np.maximum(after, (labels == row) * np.int8(count), out=after)
    places: Index = (len(legs) + 1 - after) * (labels != NONE) - 1
    return places


def _codes(places: Index) -> Index:
    """Write the places in each column as the digits of one number."""
    codes = np.zeros(places.shape[1], np.intp)
    for row in places:
        codes = codes * (1 + MOST_LEGS * (row != NONE)) + (row + 1)
    return codes


def _decoded(code: int) -> Labels:
    return (*_decoded(code // (MOST_LEGS + 1)), code % (MOST_LEGS + 1) - 1) if code else ()


def _entangled(labels: Index, hosts: Index, takers: Index, read: Index) -> Index:
    """List some nodes of each network in which two readers share a label, or one's value is needed to make itself."""
    readers = np.flatnonzero(hosts == NONE)
    held = labels[:, readers]
    is_shared = (np.bincount(held.ravel() + 1)[held + 1] > 1) & (held != NONE)
    needy = roots_of(np.where(hosts == NONE, np.arange(len(hosts)), hosts))[takers]
    while not (is_waiting := np.bincount(needy, minlength=len(hosts))[read] > 0).all():
        needy, read = needy[is_waiting], read[is_waiting]
    return np.concatenate([readers[is_shared.any(axis=0)], needy])


def _guests(guests: Index, hosts: Index, legs: Index, labels: Index) -> tuple[Index, Index]:
    """Sort guests by host, and give the code of their labels' places in that host.

    Guests of one host that have the same labels take each other in first, or a spider of each size would be planned.
    """
    places = _places(labels.take(guests, 1), legs.take(hosts[guests], 1))
    keys = (hosts[guests] << (len(legs) + 1)) + np.bitwise_or.reduce(1 << (places + np.intp(1)), axis=0) // 2
    order = np.argsort(keys)
    guests, keys, codes = guests[order], keys[order], _codes(places)[order]
    firsts = np.maximum.accumulate(np.arange(len(keys)) * (np.diff(keys, prepend=NONE) != 0))
    later = np.flatnonzero(ranks := np.arange(len(keys)) - firsts)
    # In this tree a node has no more children than the logarithm of its size.
    hosts[guests[later]] = twins = guests[firsts[later] + (ranks & (ranks - 1))[later]]
    codes[later] = _codes(_places(labels.take(guests[later], 1), legs.take(twins, 1)))
    order = np.argsort(column_numbers([hosts[guests], codes]), kind="stable")
    return guests[order], codes[order]


def _programs(table: Index, skeletons: list[Skeleton], size: int) -> tuple[list[Program], Index]:
    """Return the distinct programs of some jobs, and each job's place among them, or `NONE` if it has none."""
    _, samples, patterns = np.unique(column_numbers(table), return_index=True, return_inverse=True)
    made = [
        _program(skeletons[kind], size, own, kept, *[code - 1 for code in codes if code])
        for kind, own, kept, *codes in table[:, samples].T.tolist()
    ]
    exists = np.array([program is not None for program in made], bool)
    return [*filter(None, made)], np.where(exists, np.cumsum(exists) - 1, NONE)[patterns]


@lru_cache(maxsize=1 << 12)
def _program(skeleton: Skeleton, size: int, own: int, kept: int, *guests: int) -> Program | None:
    """Plan a node with its guests.

    The codes give the first leg that has each leg's label, the legs to keep, and those that each guest meets.
    """
    *inner, root = skeleton.networks
    roots = unite([*range(len(root.types))], root.boundary, [root.boundary[at] for at in _decoded(own)])
    numbers = {joined: number for number, joined in enumerate(dict.fromkeys(roots))}

    def renumbered(classes: Sequence[int]) -> Labels:
        return tuple([numbers[roots[joined]] for joined in classes])

    boundary, *others = [renumbered([root.boundary[at] for at in _decoded(code)]) for code in (kept, *guests)]
    leaves = range(skeleton.leaves, skeleton.leaves + len(guests))
    types, legs = tuple([root.types[joined] for joined in numbers]), (*map(renumbered, root.legs), *others)
    whole = shared_skeleton((*inner, Hypergraph(types, boundary, legs, (*root.labels, *leaves))), leaves.stop)
    try:
        program = program_for(whole, Sizes(size).of(whole.types))
    except CupcapError:
        return None
    return program if entries_of(program) <= _MOST_ENTRIES else None
