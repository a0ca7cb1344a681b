"""Hypergraphs: boxes whose legs are joined in classes. Wirings, products of boxes and tensor networks are all this."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

from cupcap.diagrams.types import Ty


class Hypergraph(NamedTuple):
    """Which legs are joined. Joined legs form a class, and a class that nothing meets is a closed loop."""

    types: tuple[Ty, ...]
    """The basic type of each class."""
    boundary: tuple[int, ...]
    """The class of each input and then of each output."""
    legs: tuple[tuple[int, ...], ...]
    """For each box, the class of each of its inputs and then of each of its outputs."""
    labels: tuple[Any, ...] = ()
    """What stands for each box, or nothing where only the shape matters."""
    n_in: int = 0
    """How much of the boundary is inputs."""

    @property
    def inputs(self) -> tuple[int, ...]:
        """The class of each input."""
        return self.boundary[: self.n_in]

    @property
    def outputs(self) -> tuple[int, ...]:
        """The class of each output."""
        return self.boundary[self.n_in :]

    @property
    def size(self) -> int:
        """How many classes and boxes there are."""
        return len(self.types) + len(self.legs)

    def loops(self) -> list[int]:
        """Return the classes that nothing meets."""
        return sorted(set(range(len(self.types))).difference(self.boundary, chain.from_iterable(self.legs)))


def unite(parent: list[int], these: Sequence[int], those: Sequence[int]) -> list[int]:
    """Join each of `these` to its partner in `those`, and return everything's root."""
    for a, b in zip(these, those, strict=True):
        while (up := parent[a]) != a:
            parent[a] = a = parent[up]
        while (up := parent[b]) != b:
            parent[b] = b = parent[up]
        if a < b:
            parent[b] = a
        else:
            parent[a] = b
    # A parent always comes before its child, so one pass in order reaches the roots.
    for child, up in enumerate(parent):
        parent[child] = parent[up]
    return parent


def connect(rows: Sequence[Sequence[int]]) -> list[list[int]]:
    """Group the rows that share a class, directly or through others. Groups and their rows come in order.

    >>> connect([(0, 1), (2,), (), (1, 3)])
    [[0, 3], [1], [2]]
    """
    members: dict[int, list[int]] = {}
    for number, row in enumerate(rows):
        for joined in row:
            members.setdefault(joined, []).append(number)
    groups: list[list[int]] = []
    seen = [False] * len(rows)
    for start in range(len(rows)):
        if not seen[start]:
            seen[start] = True
            group = [start]
            for number in group:
                for joined in rows[number]:
                    for other in members.pop(joined, ()):
                        if not seen[other]:
                            seen[other] = True
                            group.append(other)
            groups.append(sorted(group))
    return groups
