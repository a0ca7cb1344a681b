"""From a skeleton and the sizes of its wires to a program.

A sum is ordered as if it were one dense array, but it is not built as one. The operands that it meets are noted, and
then each term is contracted with as many of them as is cheapest. So a product of sums costs the sum of their terms.
"""

from __future__ import annotations

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from cupcap.backends.contraction.limits import check_result
from cupcap.backends.contraction.lowering import Operand, ProgramWriter
from cupcap.backends.contraction.ordering import ContractionOrder
from cupcap.backends.contraction.programs import Add, Contraction, LaneProduct, Lanes, Product, Program
from cupcap.backends.contraction.skeletons import MOST_LEAVES_CACHED, Labels, Skeleton


def program_for(
    skeleton: Skeleton, sizes: tuple[int, ...], memory: int | None = None, is_sparse: bool = False
) -> Program:
    """Plan a skeleton whose types have these sizes. If it needs more than `memory` entries, split the work."""
    return (_cached if skeleton.leaves <= MOST_LEAVES_CACHED else _plan)(skeleton, sizes, memory, is_sparse)


def _plan(skeleton: Skeleton, sizes: tuple[int, ...], memory: int | None, is_sparse: bool) -> Program:
    program = _Planner(skeleton, sizes, None, is_sparse).program()
    if memory is not None:
        # A product holds its two operands, their copies and its result, beside whatever else waits.
        for share in (4, 16, 64):
            if program.peak > memory:
                program = _Planner(skeleton, sizes, max(memory // share, 1)).program()
    return program


_cached = lru_cache(maxsize=1 << 12)(_plan)


class _Waiting(NamedTuple):
    """A sum that is not yet computed, and the operands that it has met, each with the labels summed there."""

    terms: tuple[int, ...]
    legs: Labels
    met: list[tuple[Operand, Labels]]
    stages: list[Labels]
    """Its labels at first, and after each meeting."""


class _Planner:
    def __init__(
        self, skeleton: Skeleton, sizes: tuple[int, ...], largest: int | None, is_sparse: bool = False
    ) -> None:
        self.networks, self.largest, self.is_sparse = skeleton.networks, largest, is_sparse
        self.size_of = dict(zip(skeleton.types, sizes, strict=True))
        self.writer = ProgramWriter(skeleton.leaves, [], not is_sparse)
        self.leaf_sizes = [1] * skeleton.leaves
        self.lines: list[Contraction] = []
        self.brackets: dict[tuple[Labels, Labels], int] = {}
        self.uses = Counter(part for network in self.networks for part in network.labels if isinstance(part, tuple))

    def program(self) -> Program:
        root, writer = self.networks[-1], self.writer
        writer.sizes += [self.size_of[ty] for ty in root.types]
        shape = tuple([writer.sizes[label] for label in root.boundary])
        check_result(shape)
        labels = range(len(root.types))
        result = self.contract(self.operands(-1, labels), root.boundary, labels)
        if not any(isinstance(step, Product | Lanes | LaneProduct | Add) for step in writer.steps) and self.leaf_sizes:
            # Otherwise the result could be a view of the user's array.
            writer.product(result, writer.filled((), 1), ())
        return Program(self.leaf_sizes, writer.finished(), shape, self.lines)

    def label(self, size: int) -> int:
        self.writer.sizes.append(size)
        return len(self.writer.sizes) - 1

    def operands(self, network: int, names: list[int] | range) -> list[Operand | _Waiting]:
        """List a network's parts, with the labels that `names` gives its classes."""
        operands: list[Operand | _Waiting] = []
        for part, legs in zip(self.networks[network].labels, self.networks[network].legs, strict=True):
            labels = tuple(map(names.__getitem__, legs))
            if isinstance(part, int):
                self.leaf_sizes[part] = self.writer.size(labels)
                operands.append((part, labels))
            else:
                operands.append(_Waiting(part, labels, [], []))
        return operands

    def contract(self, operands: list[Operand | _Waiting], output: Labels, labels: set[int] | range) -> Operand:
        """Contract operands into an array with the axes `output`, summing over all the other `labels`."""
        writer = self.writer
        output = self.complete(operands, output, labels)
        listed = [operand[1] for operand in operands]
        order = ContractionOrder(listed, output, writer.sizes)
        order.prune()
        for at, (operand, needed) in enumerate(zip(operands, order.live.values(), strict=True)):
            if isinstance(operand, _Waiting):
                operand.stages.append(tuple(sorted(needed, key=operand.legs.index)))
            elif len(needed) < len(operand[1]):
                operands[at] = writer.arrange(operand, tuple(sorted(needed, key=operand[1].index)))
        order.simplify()
        if self.is_sparse:
            order.filter()
        done = self.follow(order, operands, output, 0)
        if self.largest is not None and len(order.live) > 2:
            core = [self.settle(operands[at]) for at in order.live]
            sliced, path = order.slices(self.largest)
            result = writer.loop(core, output, sliced, path)
            order.follow(path)
        else:
            order.finish()
            self.follow(order, operands, output, done)
            result = writer.arrange(self.settle(operands[next(iter(order.live))], output), output)
        self.lines.append(Contraction(listed, output, order.joins))
        return result

    def complete(self, operands: list[Operand | _Waiting], output: Labels, labels: set[int] | range) -> Labels:
        """Add the constants that let einsum repeat an output, pass a wire through and close a loop."""
        writer = self.writer
        held = {label for operand in operands for label in operand[1]}
        distinct: list[int] = []
        for label in output:
            if label in distinct:
                held.add(label)
                operands.append(writer.identity(label, label := self.label(writer.sizes[label])))
            distinct.append(label)
        operands += [writer.filled((label,), 1) for label in labels if label not in held]
        if not operands:
            operands.append(writer.filled((), 1))
        return tuple(distinct)

    def follow(self, order: ContractionOrder, operands: list[Operand | _Waiting], output: Labels, start: int) -> int:
        """Carry out the order's joins from `start` on, and return how many are done."""
        for first, second, summed in order.joins[start:]:
            a, b = operands[first], operands[second]
            if not (isinstance(a, _Waiting) or isinstance(b, _Waiting)):
                operands[second] = self.writer.product(a, b, summed, output)
                continue
            # Of two sums, the larger waits on.
            waiting, other = sorted((a, b), key=self.pending_size, reverse=True)
            assert isinstance(waiting, _Waiting)
            waiting.met.append((other := self.settle(other), summed))
            waiting.stages.append(tuple({*waiting.stages[-1], *other[1]}.difference(summed)))
            operands[second] = waiting
        return len(order.joins)

    def pending_size(self, operand: Operand | _Waiting) -> int:
        return self.writer.size(operand.stages[-1]) if isinstance(operand, _Waiting) else 0

    def settle(self, operand: Operand | _Waiting, wanted: Labels = ()) -> Operand:
        """Compute a sum that was waiting, with the `wanted` labels in their order if that is free."""
        if not isinstance(operand, _Waiting):
            return operand
        terms, legs, met, stages = operand
        if stage := self.cheapest_stage(operand):
            result = self.total(operand, stage)
        else:
            pattern = terms, (*map(legs.index, legs), *map(legs.index, stages[0]))
            if pattern not in self.brackets or not terms:
                self.brackets[pattern] = self.total(operand, 0)[0]
            result = self.brackets[pattern], stages[0]
        for other, summed in met[stage:]:
            result = self.writer.product(result, other, summed, wanted)
        return result

    def cheapest_stage(self, waiting: _Waiting) -> int:
        """Say how many of the operands that a sum has met should go into each of its terms."""
        terms, _, met, stages = waiting
        nested = any(isinstance(part, tuple) for term in terms for part in self.networks[term].labels)
        if nested and self.uses[terms] > 1:
            # Planning its inside anew at each use would cost 2^depth.
            return 0
        size = self.writer.size
        costs, inside, saved = [len(terms) * size(stages[0])], 0, 0
        for ((_, labels), summed), after in zip(met, stages[1:], strict=True):
            inside += size(labels)
            saved += size(after) * size(summed)
            costs.append(len(terms) * (inside + size(after)) - saved)
        # Only a stage that makes the terms smaller than any before it can pay for being done once for each.
        best = 0
        for stage, labels in enumerate(stages):
            if size(labels) < size(stages[best]) and costs[stage] < costs[best]:
                best = stage
        return best

    def total(self, waiting: _Waiting, stage: int) -> Operand:
        """Add up a sum's terms, each contracted with the first operands that the sum has met."""
        output, others = waiting.stages[stage], [operand for operand, _ in waiting.met[:stage]]
        result = None
        for term in waiting.terms:
            network = self.networks[term]
            names, same = self.glue(network.boundary, waiting.legs, [self.size_of[ty] for ty in network.types])
            operands = self.operands(term, names)
            operands += [(register, tuple([same.get(x, x) for x in labels])) for register, labels in others]
            value = self.contract(operands, tuple([same.get(x, x) for x in output]), set(names))[0], output
            result = self.writer.add(result, value) if result else value
        return result or self.writer.filled(output, 0)

    def glue(self, boundary: Labels, legs: Labels, sizes: list[int]) -> tuple[list[int], dict[int, int]]:
        """Label a term's classes, and say which of the sum's labels the term joins, each by the one that stays."""
        same = {label: label for label in legs}
        outer: dict[int, int] = {}
        for inner, label in zip(boundary, legs, strict=True):
            stays, goes = same[outer.setdefault(inner, label)], same[label]
            same = {old: stays if new == goes else new for old, new in same.items()}
        return [same[outer[inner]] if inner in outer else self.label(size) for inner, size in enumerate(sizes)], same
