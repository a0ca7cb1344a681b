"""Unfusing: the ways to share out a spider's spare legs among the open wires of a pattern's."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice, permutations, product
from typing import NamedTuple

# How many of a large spider's legs are looked at, beyond those needed, to share them out from left to right.
_IN_VIEW = 32


class Share(NamedTuple):
    """What some open wires take, by their positions. The other open wires of that spider have the rest together."""

    taken: tuple[tuple[int, tuple[int, ...]], ...]
    """Each taker, with the ports at the far ends of its legs."""
    phased: int | None = None
    """The taker that has what is left of the phase."""


class Spare(NamedTuple):
    """A spider of the diagram, as the open wires that lie on it see it."""

    groups: list[list[int]]
    """The positions of the open wires of each of the pattern's spiders that lie on it."""
    inputs: set[int]
    """Those of the positions at which the flow comes in."""
    needs_rest: bool
    """Whether a leg must be left when all but one of each group have had theirs."""
    has_phase: bool


def first_share(spare: Spare, legs: Iterable[int]) -> Share:
    """Give one leg to each open wire but the last, in its own direction if possible. This looks at few legs."""
    takers = [position for group in spare.groups for position in group[:-1]]
    seen = sorted(islice(legs, len(takers) + _IN_VIEW), reverse=True)
    starts, ends = [port for port in seen if not port % 2], [port for port in seen if port % 2]
    sides = [(starts, ends) if position in spare.inputs else (ends, starts) for position in takers]
    return Share(
        tuple([(position, ((near or far).pop(),)) for position, (near, far) in zip(takers, sides, strict=True)])
    )


def every_share(spare: Spare, legs: list[int], thorough: bool) -> Iterator[Share]:
    """Yield every share. Unless `thorough`, legs that fit the open wires exactly keep their directions."""
    for keepers in product(*spare.groups) if len(spare.groups) > 1 else [spare.groups[0][-1:]]:
        takers = [position for group in spare.groups for position in group if position not in keepers]
        for parts in _straight(spare, takers, legs, thorough) or _parts(legs, len(takers), spare.needs_rest):
            for phased in [None, *takers] if spare.has_phase else [None]:
                yield Share(tuple(zip(takers, parts, strict=True)), phased)


def _straight(spare: Spare, takers: list[int], legs: list[int], thorough: bool) -> Iterator[list[tuple[int]]] | None:
    starts, ends = [port for port in legs if not port % 2], [port for port in legs if port % 2]
    if thorough or (len(spare.groups), len(legs), len(starts)) != (1, len(takers) + 1, len(spare.inputs)):
        return None

    def dealt(above: Iterator[int], below: Iterator[int]) -> list[tuple[int]]:
        return [(next(above if position in spare.inputs else below),) for position in takers]

    return (dealt(iter(above), iter(below)) for above in permutations(starts) for below in permutations(ends))


def _parts(legs: Sequence[int], count: int, needs_rest: bool) -> Iterator[tuple[tuple[int, ...], ...]]:
    """Yield each way to choose `count` sets of legs, in order, that are not empty and do not overlap."""
    if not count:
        yield ()
        return
    for size in range(1, len(legs) - count + 2 - needs_rest):
        for part in combinations(legs, size):
            for others in _parts([leg for leg in legs if leg not in part], count - 1, needs_rest):
                yield part, *others
