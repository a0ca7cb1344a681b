"""The order in which to contract a network.

Sentences are nearly trees, and a tree is best eaten from its leaves, which takes linear time to plan.
Whatever that leaves goes to opt_einsum, and to cotengra if it is installed and opt_einsum's order is costly.
"""

from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from math import prod
from typing import Any

from cupcap.errors import import_extra

Join = tuple[int, int, frozenset[int]]
"""Two operands, and the labels that are summed when they meet. The result is the next operand."""

# opt_einsum's search is quadratic in a spider's legs, so more operands than this are thinned out first.
_CROWD = 64
# cotengra takes about a second, which pays past this many multiplications, in networks up to this size.
_COSTLY, _MOST_FOR_COTENGRA = 10**10, 400


class Order:
    """A contraction order under construction."""

    def __init__(self, operands: Iterable[Iterable[int]], output: Iterable[int], sizes: Sequence[int]) -> None:
        self.live = dict(enumerate(map(frozenset, operands)))
        self.output, self.sizes = frozenset(output), sizes
        self.joins: list[Join] = []
        self.count = len(self.live)
        self.holders: dict[int, set[int]] = {}
        for operand, labels in self.live.items():
            for label in labels:
                self.holders.setdefault(label, set()).add(operand)

    def prune(self, operand: int) -> frozenset[int]:
        """Drop the labels that nothing else needs from an operand, and return the rest."""
        labels = self.live[operand]
        for label in labels:
            if len(self.holders[label]) == 1 and label not in self.output:
                self.live[operand] -= {label}
                del self.holders[label]
        return self.live[operand]

    def join(self, a: int, b: int) -> int:
        """Contract two operands, and return the number of the result."""
        labels, result, summed = self.live.pop(a) | self.live.pop(b), self.count, []
        for label in labels:
            holders = self.holders[label]
            holders.discard(a)
            holders.discard(b)
            if holders or label in self.output:
                holders.add(result)
            else:
                summed.append(label)
        self.live[result] = labels.difference(summed)
        self.joins.append((a, b, frozenset(summed)))
        self.count += 1
        return result

    def size(self, labels: Iterable[int]) -> int:
        """How many entries an array with these labels has."""
        return prod([self.sizes[label] for label in labels])

    def simplify(self) -> None:
        """Make the joins that cannot be mistakes, and in a crowded network also those that make nothing larger."""
        self._absorb(thin=False)
        if len(self.live) > _CROWD:
            self._absorb(thin=True)

    def _absorb(self, thin: bool) -> None:
        live, holders, output = self.live, self.holders, self.output
        labels = sorted(holders, key=self.sizes.__getitem__)
        unmatched = list(live)
        twins: dict[frozenset[int], int] = {}
        while labels or unmatched:
            if labels:
                label = labels.pop()
                if len(holders[label]) != 2 or label in output:
                    continue
                a, b = holders[label]
                these, those = live[a], live[b]
                if not (these <= those or those <= these or (thin and self._shrinks(these, those))):
                    continue
            else:
                if (b := unmatched.pop()) not in live:
                    continue
                if (a := twins.get(live[b], -1)) not in live:
                    twins[live[b]] = b
                    continue
            unmatched.append(result := self.join(a, b))
            labels += live[result]

    def _shrinks(self, these: frozenset[int], those: frozenset[int]) -> bool:
        kept = these ^ those | {label for label in these & those if len(self.holders[label]) > 2}
        return self.size(kept) <= max(self.size(these), self.size(those))

    def finish(self) -> None:
        """Order all that is left."""
        if len(self.live) == 2:
            self.join(*self.live)
        elif len(self.live) > 2:
            from opt_einsum import paths

            inputs, sizes = list(self.live.values()), {label: self.sizes[label] for label in self.holders}
            if len(inputs) > _CROWD:
                path = paths.ssa_greedy_optimize(inputs, self.output, sizes)
            else:
                path = paths.linear_to_ssa(paths.auto(inputs, self.output, sizes))
            if len(inputs) <= _MOST_FOR_COTENGRA and self._cost(path) > _COSTLY and find_spec("cotengra"):
                path = min(path, self._tree().get_ssa_path(), key=self._cost)
            self.follow(path)

    def follow(self, path: Iterable[Sequence[int]]) -> int:
        """Make the joins of a path in which live operands and then results are numbered in turn. Return their cost."""
        operands, cost = list(self.live), 0
        for first, *others in path:
            result = operands[first]
            for other in others:
                cost += self.size(self.live[result] | self.live[operands[other]])
                result = self.join(result, operands[other])
            operands.append(result)
        return cost

    def _cost(self, path: Iterable[Sequence[int]]) -> int:
        return Order(self.live.values(), self.output, self.sizes).follow(path)

    def _tree(self) -> Any:
        search = import_extra("cotengra", "cotengra").RandomGreedyOptimizer(max_repeats=32, seed=0, parallel=False)
        sizes = {label: self.sizes[label] for label in self.holders}
        tree = search.search([sorted(labels) for labels in self.live.values()], sorted(self.output), sizes)
        return tree.subtree_reconfigure(subtree_size=6, maxiter=100, seed=0)

    def slices(self, largest: int) -> tuple[list[int], list[Sequence[int]]]:
        """Choose labels to loop over, so that no result passes `largest` entries, and the path inside the loop."""
        tree = self._tree()
        try:
            tree = tree.slice(target_size=max(largest, self.size(self.output)), allow_outer=False, seed=0)
        except RuntimeError:
            # No choice of labels is enough, and the plan will be refused for its memory.
            return [], tree.get_ssa_path()
        return list(tree.sliced_inds), tree.get_ssa_path()
