"""Ordering many networks at once, with array operations, where each can be eaten from its leaves.

A node is absorbed by a host that has all the labels that it has left. A label is summed once one node holds it.
Here two vectors go into a matrix, and that into the node that reads label 1.

>>> legs = np.array([[0, -1], [1, -1], [0, 1], [1, -1]]).T
>>> hosts, kept = absorbed(legs, stays=np.array([False, False, False, True]), waits=np.zeros(4, bool))
>>> hosts.tolist(), kept[:, 2].tolist()
([2, 2, 3, -1], [-1, 1])
"""

import numpy as np
from numpy.typing import NDArray

from cupcap.backends.contraction.batching import Index

NONE = -1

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


def absorbed(legs: Index, stays: Flags, waits: Flags) -> tuple[Index, Index]:
    """Return each node's host, or `NONE`, and the labels that it had left when it went there.

    `legs` has a column of distinct labels for each node, and `NONE` in unused places. A node that `stays` keeps all its
    labels, and is never a guest. One that `waits` is a guest only when no other can be.
    """
    forest = _Forest(legs, stays)
    for is_fixed in stays | waits, stays:
        while forest.sweep(is_fixed):
            pass
    return forest.hosts, forest.labels


class _Forest:
    """The last entry of each array over labels is for `NONE`."""

    def __init__(self, legs: Index, stays: Flags) -> None:
        self.labels, self._stays = legs.copy(), stays
        count = legs.shape[1]
        self.hosts = np.full(count, NONE)
        self._live = np.arange(count)
        self._holders = np.zeros(legs.max() + 2, np.intp)
        # The sum of the numbers of a label's holders tells either of two from the other.
        self._sums, self._widest = np.zeros_like(self._holders), np.zeros_like(self._holders)
        self._count(legs, self._live, 1)
        # A guest has a lower rank than its host, so none is its own.
        self._ranks = np.empty(count, np.intp)
        self._prune(self._live)

    def sweep(self, is_fixed: Flags) -> bool:
        """Try every node, and then just the hosts, for as long as any moves. Say whether one did."""
        nodes = self._live = self._live[self.hosts[self._live] == NONE]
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
        rarest = np.where(labels == NONE, len(self.hosts) + 1, self._holders[labels])
        rarest = (rarest * len(self._holders) + labels % len(self._holders)).min(axis=0) % len(self._holders)
        hosts = np.where(self._holders[rarest] == 2, self._sums[rarest] - nodes, self._widest[rarest])
        hosts %= len(self.hosts)
        theirs = self.labels.take(hosts, 1)
        fits = (self._ranks[nodes] < self._ranks[hosts]) & (self.hosts[hosts] == NONE) & (labels != NONE).any(axis=0)
        for row in labels:
            fits &= (theirs == row).any(axis=0) | (row == NONE)
        guests, hosts = nodes[fits], hosts[fits]
        # A host waits for the next round, by when it may have fewer labels.
        is_free = ~np.isin(guests, hosts, kind="table")
        guests, hosts = guests[is_free], hosts[is_free]
        self.hosts[guests] = hosts
        self._count(self.labels.take(guests, 1), guests, -1)
        self._prune(hosts := np.unique(hosts))
        return hosts

    def _count(self, labels: Index, nodes: Index, sign: int) -> None:
        for row in labels:
            np.add.at(self._holders, row, sign)
            np.add.at(self._sums, row, sign * nodes)

    def _prune(self, nodes: Index) -> None:
        labels, stays = self.labels.take(nodes, 1), self._stays[nodes]
        labels[(self._holders[labels] == 1) & ~stays] = NONE
        self.labels[:, nodes] = labels
        self._ranks[nodes] = (2 * (labels != NONE).sum(axis=0) + stays) * len(self.hosts) + nodes
