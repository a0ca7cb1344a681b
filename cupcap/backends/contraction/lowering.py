"""Writing contractions of labelled arrays as a program's steps."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from math import prod

from cupcap.backends.contraction.ordering import ContractionOrder
from cupcap.backends.contraction.programs import (
    Add,
    Arrange,
    Constant,
    LaneProduct,
    Lanes,
    Loop,
    Product,
    Program,
    Side,
    Step,
)
from cupcap.backends.contraction.skeletons import Labels

Operand = tuple[int, Labels]
"""A register, and a label for each of its axes."""

# Lanes pay where there are this many at least, with a contraction of this size at most in each.
_FEWEST_LANES, _MOST_IN_LANE = 32, 64


class ProgramWriter:
    """A program's steps so far, and the size of each label."""

    def __init__(self, leaves: int, sizes: list[int], has_lanes: bool = False) -> None:
        self.leaves, self.sizes, self.has_lanes = leaves, sizes, has_lanes
        self.steps: list[Step] = []

    def size(self, labels: Collection[int]) -> int:
        """How many entries an array with these labels has."""
        return prod([self.sizes[label] for label in labels])

    def emit(self, step: Step) -> int:
        """Add a step, and return the register of its result."""
        self.steps.append(step)
        return self.leaves + len(self.steps) - 1

    def filled(self, labels: Labels, value: int) -> Operand:
        """Return an array that has one value everywhere."""
        size = self.size(labels)
        return self.emit(Constant((), size, 0, 0, size, value)), labels

    def identity(self, a: int, b: int) -> Operand:
        """Return the identity matrix between two labels."""
        return self.emit(Constant((), self.sizes[a] ** 2, 0, 0, self.sizes[a], None)), (a, b)

    def add(self, a: Operand, b: Operand) -> Operand:
        """Add two arrays whose axes are in the same order."""
        size = self.size(a[1])
        return self.emit(Add((a[0], b[0]), size, size)), a[1]

    def arrange(self, operand: Operand, labels: Labels) -> Operand:
        """Leave an array with just these labels, in this order."""
        register, before = operand
        if before == labels:
            return operand
        wide = [label for label in before if self.sizes[label] > 1]
        axes = {label: axis for axis, label in enumerate(dict.fromkeys(wide), 1)}
        after = [axes[label] for label in labels if label in axes]
        flops = self.size(axes) if len(after) < len(axes) else 0
        shape = (-1, *[self.sizes[label] for label in wide])
        step = Arrange((register,), self.size(labels), flops, 0, shape, [0, *map(axes.__getitem__, wide)], [0, *after])
        return self.emit(step), labels

    def product(self, a: Operand, b: Operand, summed: Labels, wanted: Labels = ()) -> Operand:
        """Multiply two arrays along the labels that they share, and sum over some of those.

        With nothing to sum, any order of axes is free, and the `wanted` labels come out in theirs.
        """
        if self.has_lanes and len(summed) == 1 and (found := self._lanes(a, b, *summed) or self._lanes(b, a, *summed)):
            return found
        if self.has_lanes and summed and (found := self._lane_product(a, b, summed)):
            return found
        (first, these), (second, those) = a, b
        both = these + those
        flip, labels, recipe = _product(
            both, len(these), tuple(map(self.sizes.__getitem__, both)), summed, () if summed else wanted
        )
        return self.emit(Product((second, first) if flip else (first, second), *recipe)), labels

    def _lanes(self, guest: Operand, host: Operand, summed: int) -> Operand | None:
        """Contract lane by lane, if the operands suit that."""
        labels = host[1]
        if guest[1] != (summed, labels[-1]) or self.sizes[labels[-1]] < _FEWEST_LANES:
            return None
        if self.size(labels[:-1]) > _MOST_IN_LANE or self.sizes[summed] > _MOST_IN_LANE**0.5:
            return None
        shape, whole = tuple([self.sizes[label] for label in labels]), self.size(labels)
        step = Lanes((guest[0], host[0]), whole // self.sizes[summed], 2 * whole, whole, shape, (labels.index(summed),))
        return self.emit(step), tuple([label for label in labels if label != summed])

    def _lane_product(self, a: Operand, b: Operand, summed: Labels) -> Operand | None:
        """Multiply small matrices lane by lane, where the lanes are all that is shared and not summed."""
        (first, these), (second, those) = a, b
        if those[-1] != these[-1] or these[-1] in summed or self.sizes[these[-1]] < _FEWEST_LANES:
            return None
        lanes = [label for label in these if label in those and label not in summed]
        if max(self.size(these), self.size(those)) > _MOST_IN_LANE * self.size(lanes):
            return None
        inner = [label for label in these if label in summed]
        rows, columns = [x for x in these if x not in those], [x for x in those if x not in these]
        left, left_copy = _side(these, [rows, inner, lanes], self.sizes)
        right, right_copy = _side(those, [inner, columns, lanes], self.sizes)
        size = self.size(labels := (*rows, *columns, *lanes))
        terms = size * self.size(inner)
        return self.emit(
            LaneProduct((first, second), size, 2 * terms, terms + left_copy + right_copy, left, right)
        ), labels

    def finished(self) -> list[Step]:
        """Return the steps, with those in which one host takes several guests lane by lane made one."""
        if Lanes not in map(type, self.steps):
            return self.steps
        uses = Counter(operand for step in self.steps for operand in step.operands)
        steps = dict(enumerate(self.steps, self.leaves))
        for register, step in enumerate(self.steps, self.leaves):
            if not isinstance(step, Lanes) or uses[host := step.operands[-1]] > 1:
                continue
            if isinstance(before := steps.get(host), Lanes) and len(before.axes) == 1:
                axes = before.axes[0], step.axes[0] + (step.axes[0] >= before.axes[0])
                operands = before.operands[0], step.operands[0], before.operands[1]
                flops, scratch = before.flops + step.flops, before.scratch + before.size
                steps[register] = Lanes(operands, step.size, flops, scratch, before.shape, axes)
                del steps[host]
        moved = {old: new for new, old in enumerate(steps, self.leaves)}
        return [step._replace(operands=tuple([moved.get(x, x) for x in step.operands])) for step in steps.values()]  # type: ignore[arg-type]

    def loop(self, operands: list[Operand], output: Labels, sliced: list[int], path: list[Sequence[int]]) -> Operand:
        """Contract along a path for each value of the `sliced` labels, and add up the results."""
        inner = ProgramWriter(len(operands), self.sizes)
        parts = [(at, tuple(x for x in labels if x not in sliced)) for at, (_, labels) in enumerate(operands)]
        leaf_sizes = [self.size(labels) for _, labels in parts]
        order = ContractionOrder([labels for _, labels in parts], output, self.sizes)
        order.follow(path)
        for a, b, summed in order.joins:
            parts[b] = inner.product(parts[a], parts[b], summed)
        inner.arrange(parts[b], output)
        body = Program(leaf_sizes, inner.steps, size := (self.size(output),), [])
        axes = [[label for label in labels if self.sizes[label] > 1] for _, labels in operands]
        step = Loop(
            tuple(register for register, _ in operands),
            size[0],
            self.size(sliced) * (body.flops + size[0]),
            body.peak + sum(leaf_sizes) + size[0],
            tuple(self.sizes[label] for label in sliced),
            [(-1, *(self.sizes[label] for label in labels)) for labels in axes],
            [[None, *(sliced.index(label) if label in sliced else None for label in labels)] for labels in axes],
            body,
        )
        return self.emit(step), output


_Recipe = tuple[bool, Labels, tuple[int, int, int, int, Side, Side]]
"""Whether the operands change places, the labels of the result, and the rest of a `Product`."""


@lru_cache(maxsize=1 << 14)
def _product(both: Labels, split: int, sizes: Labels, summed: Labels, wanted: Labels) -> _Recipe:
    """Name labels by where they first occur, so that products of one pattern share a recipe."""
    pattern, inner, order = (tuple([both.index(x) for x in labels if x in both]) for labels in (both, summed, wanted))
    flip, places, rest = _recipe(pattern, split, sizes, inner, order)
    return flip, tuple([both[place] for place in places]), rest


@lru_cache(maxsize=1 << 12)
def _recipe(both: Labels, split: int, sizes: Labels, summed: Labels, wanted: Labels) -> _Recipe:
    flip = prod(sizes[:split]) > prod(sizes[split:])
    small, large = (both[split:], both[:split]) if flip else (both[:split], both[split:])
    # The shared labels keep the order that they have in the larger array, which is then seldom copied.
    inner = [label for label in large if label in summed]
    rows = [label for label in small if label not in large]
    depth = prod([sizes[label] for label in inner])
    if depth > 1:
        stack = [label for label in large if label in small and label not in summed]
        columns = [label for label in large if label not in small]
        labels, views = [*stack, *rows, *columns], [[stack, rows, inner], [stack, inner, columns]]
    else:
        preferred = iter(wanted)
        labels = [next(preferred) if label in wanted else label for label in (*rows, *large) if label not in summed]
        views = [[[label] * (label in side) for label in labels if sizes[label] > 1] for side in (small, large)]
    (left, left_copy), (right, right_copy) = _side(small, views[0], sizes), _side(large, views[1], sizes)
    size = prod([sizes[label] for label in labels])
    return flip, tuple(labels), (size, size * depth * (2 if inner else 1), left_copy + right_copy, depth, left, right)


def _side(labels: Labels, groups: list[list[int]], sizes: Sequence[int]) -> tuple[Side, int]:
    """Return how to merge an array's axes into groups, and how many entries that copies."""
    wide = [label for label in labels if sizes[label] > 1]
    places = [[wide.index(label) + 1 for label in group if sizes[label] > 1] for group in groups]
    axes = (0, *[axis for group in places for axis in group])
    merged = [prod([sizes[label] for label in group]) for group in groups]
    adjacent = all(group == list(range(group[0], group[0] + len(group))) for group in places if group)
    shape = (-1, *[sizes[label] for label in wide])
    return Side(shape, () if list(axes) == sorted(axes) else axes, (-1, *merged)), 0 if adjacent else prod(merged)
