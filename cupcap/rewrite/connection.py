"""Which boxes a wiring connects."""

from collections.abc import Sequence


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
