"""Ordering many networks at once, with array operations.

A node is absorbed by a host that has all the labels that it has left, and a label is summed once one node holds it.
That eats a tree from its leaves. On a cycle, two neighbours go into a new node, which has the labels of both.
Here two vectors go into a matrix, and that into the node that reads label 1.

>>> legs, flags = np.array([[0, -1], [1, -1], [0, 1], [1, -1]]).T, np.zeros(4, bool)
>>> forest = Absorption(legs, sizes=np.array([5, 5]), stays=np.array([False, False, False, True]), waits=flags)
>>> forest.hosts.tolist(), forest.labels[:, 2].tolist()
([2, 2, 3, -1], [-1, 1])
"""

import numpy as np
from numpy.typing import NDArray

from cupcap.backends.contraction.batching import Index

NONE = -1
MOST_LEGS = 10
"""The most that a node may have."""

# Two nodes are joined only if the result is at most this many times as large as the larger.
_MOST_GROWTH = 64
_ROUNDING, _GOLDEN = 1e-9, (5**0.5 - 1) / 2

Flags = NDArray[np.bool_]


def roots_of(parents: Index) -> Index:
    """Return the root of each node's tree, in a forest whose roots are their own parents."""
    while ((above := parents[parents]) != parents).any():
        parents = above
    return parents


def united(count: int, these: Index, those: Index) -> Index:
    """Join each of `these` to its partner in `those`, and return the least number that each is then joined to.

    >>> united(5, np.array([4, 1]), np.array([1, 3])).tolist()
    [0, 1, 2, 1, 1]
    """
    roots: Index = np.arange(count)
    while (differ := these != those).any():
        these, those = these[differ], those[differ]
        np.minimum.at(roots, np.maximum(these, those), np.minimum(these, those))
        roots = roots_of(roots)
        these, those = roots[these], roots[those]
    return roots


class Absorption:
    """Each node's host, or `NONE`, and the labels that it had left when it went there.

    `legs` has a column of distinct labels for each node, with `NONE` in unused places. A node that `stays` keeps all
    its labels, and is never a guest. One that `waits` is a guest only when no other can be.
    """

    def __init__(self, legs: Index, sizes: Index, stays: Flags, waits: Flags) -> None:
        count = legs.shape[1]
        self.labels, self.hosts = legs.copy(), np.full(count, NONE)
        self.joints = legs[:, :0]
        """The legs of the new nodes, which follow the given ones."""
        self.founders = np.arange(count)
        """For each node, itself or else a given node that went into it."""
        # The last entry of each array over labels is for `NONE`.
        self._logs = np.append(np.log2(sizes), 0)
        self._holders, self._widest = np.zeros((2, len(self._logs)), np.intp)
        # The sum of the numbers of a label's holders tells either of two from the other.
        self._sums = np.zeros(len(self._logs), np.intp)
        # A guest has a lower rank than its host, so none is its own. Each new node takes two, so there are fewer.
        self._ranks, self._room = np.empty(count, np.intp), 2 * count
        self._stays, self._live = stays, np.arange(count)
        self._count(legs, self._live, 1)
        self._prune(self._live)
        while self._sweep(stays | waits):
            pass
        while self._sweep(self._stays) or self._join():
            pass

    def _sweep(self, is_fixed: Flags) -> bool:
        """Try every node, and then just the hosts, for as long as any moves. Say whether one did."""
        has_labels = self._ranks[self._live] >= self._room
        nodes = self._live = self._live[(self.hosts[self._live] == NONE) & has_labels]
        labels = self.labels.take(nodes, 1)
        self._widest[labels] = 0
        for row in labels:
            np.maximum.at(self._widest, row, self._ranks[nodes])
        rounds = 0
        while len(nodes := self._round(nodes[~is_fixed[nodes]])):
            rounds += 1
        return rounds > 0

    def _round(self, nodes: Index) -> Index:
        """Move those nodes that fit the widest holder of their rarest label, and return their hosts."""
        labels = self.labels.take(nodes, 1)
        is_absent = labels == NONE
        self._holders[NONE] = self._room
        rarest = (self._holders[labels] << 32 | labels + 1).min(axis=0) & (1 << 32) - 1
        rarest -= 1
        hosts = np.where(self._holders[rarest] == 2, self._sums[rarest] - nodes, self._widest[rarest] % self._room)
        fits = (self._ranks[nodes] < self._ranks[hosts]) & (self.hosts[hosts] == NONE) & (rarest != NONE)
        fits &= ((labels[:, np.newaxis] == self.labels.take(hosts, 1)).any(axis=1) | is_absent).all(axis=0)
        guests, hosts = nodes[fits], hosts[fits]
        # A host waits for the next round, by when it may have fewer labels.
        ranked = np.sort(hosts)
        is_free = ranked.take(ranked.searchsorted(guests), mode="clip") != guests if len(guests) else fits[:0]
        return self._move(guests[is_free], hosts[is_free])

    def _join(self) -> bool:
        """Join those neighbours that give the least, each node with one at most. Say whether there were any.

        Dearer joins are put off, since most are not needed once the cycles beside them are gone.
        """
        nodes = self._live[~self._stays[self._live]]
        labels = self.labels.take(nodes, 1)
        places, columns = np.nonzero((self._holders[labels] == 2) & (labels != NONE))
        these = nodes[columns]
        those = self._sums[labels[places, columns]] - these
        is_pair = (these < those) & ~self._stays[those]
        these, those = these[is_pair], those[is_pair]
        ours, theirs = self.labels.take(these, 1), self.labels.take(those, 1)
        is_shared = (theirs[:, np.newaxis] == ours).any(axis=1)
        union = np.concatenate([ours, np.where(is_shared, NONE, theirs)])
        logs, summed = self._logs[union], (self._logs[theirs] * (is_shared & (self._holders[theirs] == 2))).sum(axis=0)
        most = np.maximum(self._logs[ours].sum(axis=0), self._logs[theirs].sum(axis=0)) + np.log2(_MOST_GROWTH)
        if not (is_allowed := (logs.sum(axis=0) - summed <= most) & ((union != NONE).sum(axis=0) <= MOST_LEGS)).any():
            return False
        # The widest label that many hold is in the result sooner or later, so it counts for nothing.
        costs = logs.sum(axis=0) - (logs * (self._holders[union] > 2)).max(axis=0) - summed
        cheapest = np.flatnonzero(is_allowed & (costs < costs[is_allowed].min() + _ROUNDING))
        # Each node picks one of its pairs. In a scrambled order, a good share of a path's pairs are picked twice.
        cheapest = cheapest[np.argsort(cheapest * _GOLDEN % 1)]
        is_picked = np.zeros(2 * len(cheapest), bool)
        is_picked[np.unique(np.stack([these, those], axis=1)[cheapest], return_index=True)[1]] = True
        chosen = cheapest[is_picked.reshape(-1, 2).all(axis=1)]
        joints = self._add(union[:, chosen], self.founders[these[chosen]])
        self._move(np.concatenate([these[chosen], those[chosen]]), np.tile(joints, 2))
        return True

    def _add(self, legs: Index, founders: Index) -> Index:
        """Add nodes, and return their numbers. The widest axis of each comes last, where lanes want it."""
        order = np.argsort(np.where(legs == NONE, np.inf, self._logs[legs]), axis=0, stable=True)
        legs = np.take_along_axis(legs, order, 0)[: (legs != NONE).sum(axis=0).max()]
        nodes = len(self.hosts) + np.arange(len(founders))
        self.labels, self.joints = side_by_side(self.labels, legs), side_by_side(self.joints, legs)
        self.hosts, self.founders = np.append(self.hosts, np.full(len(nodes), NONE)), np.append(self.founders, founders)
        self._stays, self._ranks = np.append(self._stays, nodes < 0), np.append(self._ranks, nodes)
        self._live = np.append(self._live, nodes)
        self._count(legs, nodes, 1)
        return nodes

    def _move(self, guests: Index, hosts: Index) -> Index:
        self.hosts[guests] = hosts
        self._count(self.labels.take(guests, 1), guests, -1)
        hosts = np.sort(hosts)
        self._prune(hosts := np.concatenate([hosts[:1], hosts[1:][hosts[1:] != hosts[:-1]]]))
        return hosts

    def _count(self, labels: Index, nodes: Index, sign: int) -> None:
        np.add.at(self._holders, labels.ravel(), sign)
        np.add.at(self._sums, labels.ravel(), np.tile(sign * nodes, len(labels)))

    def _prune(self, nodes: Index) -> None:
        labels, stays = self.labels.take(nodes, 1), self._stays[nodes]
        np.copyto(labels, NONE, where=(self._holders[labels] == 1) & ~stays)
        self.labels[:, nodes] = labels
        self._ranks[nodes] = (2 * (labels != NONE).sum(axis=0) + stays) * self._room + nodes


def side_by_side(left: Index, right: Index) -> Index:
    """Join two tables of labels, and fill up the columns of the shorter."""
    both = np.full((max(len(left), len(right)), left.shape[1] + right.shape[1]), NONE)
    both[: len(left), : left.shape[1]], both[: len(right), left.shape[1] :] = left, right
    return both
