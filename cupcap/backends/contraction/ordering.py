"""The order in which to contract a network.

Sentences are nearly trees, and a tree is best eaten from its leaves, which takes linear time to plan.
More than three operands that are left go to opt_einsum, and to cotengra if it is installed and that order is costly.
"""

from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from importlib.util import find_spec
from math import prod
from typing import Any

from cupcap.errors import import_extra

Join = tuple[int, int, tuple[int, ...]]
"""Two operands, and the labels that are summed when they meet. The result takes the second one's number."""

# opt_einsum's search is quadratic in a spider's legs, so more operands than this are thinned out first.
_CROWD = 64
# Each search for nested operands reads them all.
_MOST_NESTED = 256
# The output counts as this many holders of its labels, so that they are never summed.
_OUTPUT = 3
# cotengra takes about a second, which pays past this many multiplications, in networks up to this size.
_COSTLY, _MOST_FOR_COTENGRA = 10**10, 400
_PATHS_OF_THREE = [(0, 1), (2, 3)], [(0, 2), (1, 3)], [(1, 2), (0, 3)]


class ContractionOrder:
    """A contraction order under construction."""

    def __init__(self, operands: Iterable[Iterable[int]], output: Iterable[int], sizes: Sequence[int]) -> None:
        self.live = dict(enumerate(map(frozenset, operands)))
        self.output, self.sizes = frozenset(output), sizes
        self.joins: list[Join] = []
        # For each label: how many operands hold it, and their numbers XORed, which tells either of two from the other.
        self.holders = holders = dict.fromkeys(self.output, _OUTPUT)
        self.mixed = mixed = dict.fromkeys(self.output, 0)
        for operand, labels in self.live.items():
            for label in labels:
                if label in holders:
                    holders[label] += 1
                    mixed[label] ^= operand
                else:
                    holders[label], mixed[label] = 1, operand

    def prune(self) -> None:
        """Drop the labels that only one operand holds, and the output does not need."""
        for label, count in self.holders.items():
            if count == 1:
                self.live[self.mixed[label]] -= {label}

    def join(self, a: int, b: int) -> None:
        """Contract one operand into another."""
        these, those, holders, mixed = self.live.pop(a), self.live[b], self.holders, self.mixed
        summed: tuple[int, ...] = ()
        for label in these:
            if label not in those:
                mixed[label] ^= a ^ b
            elif holders[label] == 2:
                summed += (label,)
            else:
                mixed[label] ^= a
                holders[label] -= 1
        self.live[b] = (these | those).difference(summed)
        self.joins.append((a, b, summed))

    def size(self, labels: Iterable[int]) -> int:
        """How many entries an array with these labels has."""
        return prod([self.sizes[label] for label in labels])

    def simplify(self) -> None:
        """Make the joins that cannot be mistakes, and in a crowded network also those that make nothing larger."""
        self._absorb(thin=False)
        while 2 < len(self.live) <= _MOST_NESTED and self._nest():
            self._absorb(thin=False)
        if len(self.live) > _CROWD:
            self._absorb(thin=True)

    def _absorb(self, thin: bool) -> None:
        """Absorb each guest, which has no label that its host lacks, if that sums a label. Failing that, merge twins.

        Hosts that began small go first, so that a large one has all its guests waiting, and can shed the widest first.
        """
        live, holders, mixed = self.live, self.holders, self.mixed
        waiting: list[tuple[int, int, int, int]] = []
        unmatched: list[int] = []
        twins: dict[frozenset[int], int] = {}
        ranks = {operand: len(labels) for operand, labels in live.items()}

        def consider(a: int) -> None:
            these = live[a]
            unmatched.append(a)
            for label in these:
                if holders[label] == 2:
                    those = live[b := mixed[label] ^ a]
                    if these <= those or (thin and self._shrinks(these, those)):
                        heappush(waiting, (ranks[b], -len(these), a, b))
                        return
                    if those <= these:
                        heappush(waiting, (ranks[a], -len(those), b, a))

        for operand in live:
            consider(operand)
        may_nest = len(live) <= _MOST_NESTED
        while waiting or unmatched:
            if may_nest and waiting and waiting[0][0] > 3:
                may_nest = False
                for operand in self._nest():
                    consider(operand)
            if waiting:
                _, _, a, b = heappop(waiting)
                if not (a in live and b in live and (live[a] <= live[b] or self._shrinks(live[a], live[b]))):
                    continue
            elif (b := unmatched.pop()) not in live:
                continue
            elif (a := twins.get(live[b], b)) == b or live.get(a) != live[b]:
                twins[live[b]] = b
                continue
            self.join(a, b)
            consider(b)

    def _nest(self) -> list[int]:
        """Where each of a label's three holders has all the labels of the one before, merge the first two.

        Return those that are merged into.
        """
        live, before = self.live, len(self.joins)
        trios: dict[int, list[int]] = {}
        for operand in sorted(live, key=lambda operand: len(live[operand])):
            for label in live[operand]:
                if self.holders[label] == 3 and label not in self.output:
                    trios.setdefault(label, []).append(operand)
        for a, b, c in trios.values():
            if a in live and b in live and c in live and live[a] < live[b] <= live[c]:
                self.join(a, b)
        return [merged for _, merged, _ in self.joins[before:] if merged in live]

    def _shrinks(self, these: frozenset[int], those: frozenset[int]) -> bool:
        kept = these ^ those | {label for label in these & those if self.holders[label] > 2}
        return self.size(kept) <= max(self.size(these), self.size(those))

    def filter(self) -> None:
        """Absorb every guest, even if that sums nothing. It can only thin out a sparse host."""
        hosts: dict[int | None, list[int]] = {}
        for guest in sorted(self.live, key=lambda operand: -len(self.live[operand])):
            labels = self.live[guest]
            candidates = hosts.get(min(labels, key=self.holders.__getitem__, default=None), ())
            host = next((other for other in reversed(candidates) if labels <= self.live[other]), None)
            if host is not None:
                self.join(guest, host)
                continue
            for label in (*labels, None):
                hosts.setdefault(label, []).append(guest)

    def finish(self) -> None:
        """Order all that is left."""
        if len(self.live) == 2:
            self.join(*self.live)
        elif len(self.live) == 3:
            self.follow(min(_PATHS_OF_THREE, key=self._cost))
        elif len(self.live) > 3:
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
                self.join(operands[other], result)
            operands.append(result)
        return cost

    def _cost(self, path: Iterable[Sequence[int]]) -> int:
        return ContractionOrder(self.live.values(), self.output, self.sizes).follow(path)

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
