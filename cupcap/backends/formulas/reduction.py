"""Reducing a network of tensors to one expression, by ×, ⊙ and their kin as far as they go, and then by indices."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from operator import itemgetter

from cupcap.backends.formulas.expressions import (
    Expression,
    constant,
    diag,
    dot,
    hadamard,
    indexed,
    tensor,
    trace,
    transpose,
)
from cupcap.diagrams.types import Ty

# No array has more axes than this, and taking them off one by one would cost their square.
_MOST_AXES = 64

Placed = tuple[int, Expression]
"""An expression, after its place in reading order."""


@dataclass
class OpenSum:
    """A sum that reads better with its neighbours inside each term. It waits here while vectors arrive at its legs."""

    close: Callable[[dict[int, Placed]], Expression]
    waiting: list[int]
    arrived: dict[int, Placed] = field(default_factory=dict)


Factor = tuple[Expression | OpenSum, tuple[int, ...], int]
"""A tensor, the class of each of its axes, and its place."""


class Reduction:
    """Tensors that share classes. Vectors gather on their class; every other tensor has a number."""

    def __init__(self, factors: Sequence[Factor], outputs: Sequence[int], types: Sequence[Ty]) -> None:
        self.outputs, self.open, self.types = outputs, set(outputs), types
        self.scalars: list[Expression] = []
        self.vectors: dict[int, list[Placed]] = {}
        self.tensors: dict[int, tuple[Expression, tuple[int, ...], int]] = {}
        self.sums: dict[int, tuple[OpenSum, tuple[int, ...], int]] = {}
        self.holders: defaultdict[int, dict[int, None]] = defaultdict(dict)
        self.twins: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        self.numbers = count()
        self.added: list[int] = []
        for factor in factors:
            self.add(*factor)

    def add(self, value: Expression | OpenSum, legs: tuple[int, ...], place: int) -> None:
        if len(legs) < 2:
            value = value.close(value.arrived) if isinstance(value, OpenSum) else value
            if legs:
                self.vectors.setdefault(legs[0], []).append((place, value))
            else:
                self.scalars.append(value)
        else:
            number = next(self.numbers)
            for joined in legs:
                self.holders[joined][number] = None
            if isinstance(value, OpenSum):
                self.sums[number] = value, legs, place
            else:
                self.tensors[number] = value, legs, place
                self.twins[self.twin_key(legs)].append(number)
        self.added += reversed(legs)

    @staticmethod
    def twin_key(legs: tuple[int, ...]) -> tuple[int, ...]:
        return legs[::-1] if len(legs) == 2 and legs[0] > legs[1] else legs

    def release(self, number: int, legs: tuple[int, ...]) -> None:
        for joined in legs:
            self.holders[joined].pop(number, None)

    def take(self, number: int) -> tuple[Expression, tuple[int, ...], int]:
        found = self.tensors.pop(number)
        self.release(number, found[1])
        return found

    def vector(self, joined: int, place: int = 0) -> Placed:
        """Remove a class's vectors, and return their ⊙, which is all ones if there are none."""
        if joined not in self.vectors:
            return place, constant("ones", self.types[joined])
        found = sorted(self.vectors.pop(joined), key=itemgetter(0))
        return found[0][0], hadamard([x for _, x in found])

    def reduce(self) -> None:
        """Apply the rules until none fits, each only when those before it are stuck."""
        if any(len(legs) > _MOST_AXES for _, legs, _ in (*self.tensors.values(), *self.sums.values())):
            self.close_sums()
            return
        rules = self.absorb_last, self.absorb_first, self.close_sums, self.multiply, self.merge, self.multiply_through
        # Each rule has its own place in the list of classes that something has changed at.
        read, added = [0] * len(rules), self.added
        rule = 0
        while rule < len(rules) and (self.tensors or self.sums):
            if read[rule] == len(added):
                rule += 1
                continue
            known = len(added)
            rules[rule](added[read[rule]])
            read[rule] += 1
            if len(added) > known:
                rule = 0

    def sole_holder(self, joined: int) -> int | None:
        holders = self.holders[joined]
        return next(iter(holders)) if len(holders) == 1 and joined not in self.open else None

    def absorb_last(self, joined: int) -> None:
        """M × v, or a vector into a sum's terms."""
        if (number := self.sole_holder(joined)) is None:
            return
        if number in self.sums:
            waiting, legs, place = self.sums[number]
            if legs.count(joined) == 1:
                self.release(number, self.sums.pop(number)[1])
                axis = legs.index(joined)
                waiting.arrived[waiting.waiting.pop(axis)] = self.vector(joined, place)
                self.add(waiting, legs[:axis] + legs[axis + 1 :], place)
        elif (legs := self.tensors[number][1]).index(joined) == len(legs) - 1:
            value, _, place = self.take(number)
            self.add(dot(value, self.vector(joined)[1]), legs[:-1], place)

    def absorb_first(self, joined: int) -> None:
        """vᵀ × M."""
        if (number := self.sole_holder(joined)) is not None and number in self.tensors:
            value, legs, place = self.tensors[number]
            if legs[0] == joined and legs.count(joined) == 1:
                self.take(number)
                self.add(dot(self.vector(joined)[1], value), legs[1:], place)

    def close_sums(self, _: int = 0) -> None:
        """Stop waiting for vectors."""
        while self.sums:
            number, (waiting, legs, place) = self.sums.popitem()
            self.release(number, legs)
            self.add(waiting.close(waiting.arrived), legs, place)

    def multiply(self, joined: int) -> None:
        """A × B."""
        if joined not in self.vectors:
            self.multiply_through(joined)

    def multiply_through(self, joined: int) -> None:
        """A × diag(v) × B, or A × B if the class has no vector."""
        if len(self.holders[joined]) != 2 or joined in self.open:
            return
        pair = sorted(self.holders[joined], key=lambda number: self.tensors[number][1][-1] != joined)
        (a, left, first), (b, right, second) = (self.tensors[number] for number in pair)
        if len(left) == 2 and left[0] == joined:
            a, left = transpose(a), left[::-1]
        if len(right) == 2 and right[1] == joined:
            b, right = transpose(b), right[::-1]
        legs = left[:-1] + right[1:]
        # Larger products, and those that would need an index anyway, read better in index notation.
        small = min(len(left), len(right)) == 2 or len(legs) == 4
        if joined not in legs and small and (len(legs) == 2 or len(set(legs)) == len(legs)):
            for number in pair:
                self.take(number)
            if joined in self.vectors:
                a = dot(a, diag(self.vector(joined)[1]))
            self.add(dot(a, b), legs, min(first, second))

    def merge(self, _: int) -> None:
        """A ⊙ B, and the diagonal or the trace of a matrix whose two axes meet."""
        while self.twins:
            key, numbers = self.twins.popitem()
            numbers = [number for number in numbers if number in self.tensors]
            looped = len(key) == 2 and key[0] == key[1]
            if len(numbers) < 2 - looped:
                continue
            found = sorted(map(self.take, numbers), key=itemgetter(2))
            legs, place = found[0][1:]
            value = hadamard([x if row == legs else transpose(x) for x, row, _ in found])
            if not looped:
                self.add(value, legs, place)
            elif key[0] in self.open or key[0] in self.vectors or self.holders[key[0]]:
                self.add(diag(value), legs[:1], place)
            else:
                self.add(trace(value), (), place)
            return

    def expression(self, pair: Callable[[Expression, Expression], Expression]) -> Expression:
        """Write what is left of a connected network. `pair` writes the cup of two vectors."""
        outputs = tuple(self.outputs)
        if self.scalars:
            return self.scalars[0]
        if not self.tensors and len(outputs) <= 2:
            return self.one_class(pair)
        if len(self.tensors) == 1 and len(self.open) == len(outputs):
            ((value, legs, _),) = self.tensors.values()
            if self.twin_key(legs) == self.twin_key(outputs):
                value = value if legs == outputs else transpose(value)
                if not self.vectors:
                    return value
                # Eq 15.
                return Expression("hadamard", len(legs), [tensor([self.vector(leg)[1] for leg in outputs]), value])
        return self.in_indices()

    def one_class(self, pair: Callable[[Expression, Expression], Expression]) -> Expression:
        (joined,) = self.open or self.vectors
        if len(self.outputs) == 2:
            return diag(self.vector(joined)[1]) if self.vectors else constant("id", self.types[joined])
        if self.outputs:
            return self.vector(joined)[1]
        self.vectors[joined].sort(key=itemgetter(0))
        _, last = self.vectors[joined].pop()
        if not self.vectors[joined]:
            del self.vectors[joined]
        return pair(self.vector(joined)[1], last)

    def in_indices(self) -> Expression:
        """Write what is left in index notation."""
        placed = [(x, (joined,), place) for joined, found in self.vectors.items() for place, x in found]
        factors = [(x, ()) for x in self.scalars] + [
            (x, legs) for x, legs, _ in sorted([*self.tensors.values(), *placed], key=itemgetter(2))
        ]
        outputs: list[int] = []
        seen: set[int] = set()
        for joined in self.outputs:
            # An index cannot label two axes of the result, so a second one is new, and tied to the first.
            outputs.append(-len(outputs) if joined in seen else joined)
            if joined in seen:
                factors.append((constant("id", self.types[joined]), (joined, outputs[-1])))
            seen.add(joined)
        used = {joined for _, legs in factors for joined in legs}
        factors += [(constant("ones", self.types[joined]), (joined,)) for joined in outputs if joined not in used]
        return indexed(factors, outputs)
