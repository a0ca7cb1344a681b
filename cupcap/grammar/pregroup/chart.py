"""A complete chart parser for pregroups: from the types that words may have to every reduction.

The words' types are laid out in a row of positions, a leg at each. An ambiguous word forks into one branch for each
of its types. Sets of positions are the bits of an integer. The chart holds, for each position, the positions from
which some path to it contracts to nothing. It is exact, so the searches below never meet a dead end.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import LimitError
from cupcap.grammar.pregroup.order import Order

MAX_LEGS = 50_000
MAX_AMBIGUOUS_WORDS = 2_000

Choices = tuple[tuple[Ty, ...], ...]
"""For each word, the types that it may have."""
Link = tuple[int, int]


class Linkage(NamedTuple):
    """A type for each word, and the pairs of legs that contract. The other legs give the target."""

    types: tuple[Ty, ...]
    links: list[Link]


def reductions(choices: Choices, target: Ty, order: Order, loops: bool = True) -> Iterator[Linkage]:
    """Yield each reduction to the target once. Those that cup a word to itself come last, or without `loops` never.

    Words take their earlier types first, the leftmost word having the most say. Within one choice of types, readings
    that branch to the right come first, so a modifier takes the nearest phrase before it.

    >>> n = Ty("n")
    >>> [reduction.links for reduction in reductions(((n @ n.l,), (n.l, n)), n, Order())]
    [[(1, 2)]]
    """
    chart = _Chart(choices, target, order, loops=False)
    yield from chart.reductions()
    if loops and chart.could_loop():
        yield from filter(_has_loop, _Chart(choices, target, order, loops=True).reductions())


def _has_loop(reduction: Linkage) -> bool:
    owners = [word for word, ty in enumerate(reduction.types) for _ in ty]
    return any(owners[left] == owners[right] for left, right in reduction.links)


def leftover(choices: Choices, order: Order) -> list[tuple[int, Ty]]:
    """Return the fewest legs that any reduction leaves, each with the number of its word."""
    chart = _Chart(choices, UNIT, order, loops=True)
    # From the positions in levels[k], the rest of the sentence contracts to k legs and no fewer.
    levels = [seen := chart.into[-1]]
    while not seen & 1:
        levels.append(chart.reaching(levels[-1] >> 1 & chart.legs) & ~seen)
        seen |= levels[-1]
    at, left = 0, []
    for level in reversed(levels[:-1]):
        leg = next(leg for leg in _members(level >> 1 & chart.legs) if chart.into[leg] >> at & 1)
        left.append(chart.owners[leg])
        at = leg + 1
    return left


class _Chart:
    def __init__(self, choices: Choices, target: Ty, order: Order, loops: bool) -> None:
        size = sum(len(ty) for types in (*choices, (target,)) for ty in types)
        if size > MAX_LEGS:
            raise LimitError(f"The types of this sentence have {size:,} legs, past the limit of {MAX_LEGS:,}.")
        if (count := sum(len(types) > 1 for types in choices)) > MAX_AMBIGUOUS_WORDS:
            raise LimitError(f"{count:,} words of several types are past the limit of {MAX_AMBIGUOUS_WORDS:,}.")
        self.choices, self.target, self.order, self.loops = choices, target, order, loops
        self.owners: dict[int, tuple[int, Ty]] = {}
        self.starts: list[list[int]] = []
        self.forks: dict[int, list[int]] = {}
        """The positions that lead to a position without passing a leg."""
        # The legs that give the target are those that contract with its adjoint, set after the last word.
        self.end = self._lay_out((*choices, (target.r,)))
        self.last = self.end - len(target)
        places: dict[Ty, int] = {}
        for position, (_, wire) in self.owners.items():
            places[wire] = places.get(wire, 0) | 1 << position
        self.legs = sum(places.values())
        self.openers, self.closers = dict.fromkeys(places, 0), dict.fromkeys(places, 0)
        for left, right in order.contractions(set(places)):
            self.openers[right] |= places[left] & (1 << self.last) - 1
            self.closers[left] |= places[right]
        self.into = [1]
        self.recent: dict[Ty, tuple[int, int]] = {}
        for position in range(1, self.end + 1):
            reach = 1 << position
            for before in self.forks.get(position, ()):
                reach |= self.into[before]
            if position - 1 in self.owners:
                reach |= self.reaching(self._partners(position - 1, self.into), self.owners[position - 1][1])
            self.into.append(reach)

    def _lay_out(self, choices: Choices) -> int:
        position = 0
        for word, types in enumerate(choices):
            fork, ends = position, []
            self.starts.append([])
            for ty in types:
                if len(types) > 1:
                    self.forks[position := position + 1] = [fork]
                self.starts[-1].append(position)
                self.owners.update((at, (word, wire)) for at, wire in enumerate(ty.wires, position))
                ends.append(position := position + len(ty))
            if len(types) > 1:
                self.forks[position := position + 1] = ends
        return position

    def _partners(self, leg: int, into: Sequence[int]) -> int:
        """The earlier legs that contract with this one, once everything between them has."""
        word, wire = self.owners[leg]
        partners = into[leg] >> 1 & self.openers[wire]
        return partners if self.loops else partners & (1 << self.starts[word][0]) - 1

    def could_loop(self) -> bool:
        """Whether two neighbouring legs of some word contract."""
        return any(
            self.closers[wire] >> leg & 2 and self.owners[leg + 1][0] == word
            for leg, (word, wire) in self.owners.items()
        )

    def reductions(self) -> Iterator[Linkage]:
        for types in self.typings() if self.into[-1] & 1 else ():
            row = _Chart(tuple(zip(types)), self.target, self.order, self.loops) if self.forks else self
            for links in row.linkings():
                yield Linkage(types, links)

    def reaching(self, positions: int, wire: Ty = UNIT) -> int:
        """The positions from which a path that contracts to nothing leads to one of these.

        Legs of one type tend to ask about the same set or a larger one, so the last answer for `wire` is a start.
        """
        known, reach = self.recent.get(wire, (0, 0))
        if known & positions != known:
            known = reach = 0
        for position in _latest(positions ^ known, self.into):
            reach |= self.into[position]
        if positions:
            self.recent[wire] = positions, reach
        return reach

    def typings(self) -> Iterator[tuple[Ty, ...]]:
        """Yield each choice of types that reduces, fixing the words from left to right."""
        if not self.forks:
            yield tuple([types[0] for types in self.choices])
            return
        # The chart of the types fixed so far, and the positions at which the sentence could go on after them.
        into, onward = [0] * (self.end + 1), [0] * (self.end + 1)
        chosen: list[Ty] = []
        pending = [(0, 0, 0, self.into[-1])]
        while pending:
            word, option, reach, rest = pending.pop()
            if option + 1 < len(self.choices[word]):
                pending.append((word, option + 1, reach, rest))
            chosen[word:] = [self.choices[word][option]]
            at = self.starts[word][option]
            into[at], onward[at] = reach | 1 << at, rest
            allowed = -1 if self.loops else -1 << self.starts[word + 1][0]
            for wire in chosen[-1].wires:
                reach, rest = 2 << at, self.reaching(onward[at] >> 1 & self.closers[wire] & allowed, wire)
                for opener in _latest(self._partners(at, into), into):
                    reach, rest = reach | into[opener], rest | onward[opener]
                at += 1
                into[at], onward[at] = reach, rest
            if rest >> at & 1:
                if word + 1 == len(self.choices):
                    yield tuple(chosen)
                else:
                    pending.append((word + 1, 0, into[at], rest))

    def linkings(self) -> Iterator[list[Link]]:
        """Yield each way to contract a row without forks, linking the legs from right to left."""
        links: list[Link] = []
        # A choice is a stretch to contract, the partners left for its last leg, the stretches that wait, as a linked
        # list, and the number of links made so far.
        pending: list[tuple[int, int, int, Any, int]] = [(0, self.end, -1, None, 0)]
        while pending:
            start, stop, untried, waiting, made = pending.pop()
            del links[made:]
            while start < stop or waiting:
                if start == stop:
                    start, stop, waiting = waiting
                    continue
                partners = (self._partners(stop - 1, self.into) & untried) >> start << start
                # A leg that asks for a phrase tries the leftmost head first. One that gives tries the nearest taker.
                asks = self.owners[stop - 1][1].z % 2 == 1
                for opener in _members(partners, asks):
                    partners ^= 1 << opener
                    if self.into[opener] >> start & 1:
                        break
                else:
                    break
                if partners:
                    pending.append((start, stop, partners, waiting, len(links)))
                if stop <= self.last:
                    links.append((opener, stop - 1))
                start, stop, untried, waiting = opener + 1, stop - 1, -1, (start, opener, waiting)
            else:
                yield links[::-1]


def _members(positions: int, rightwards: bool = False) -> Iterator[int]:
    """Yield a set's positions, by default from right to left."""
    while positions:
        yield (member := (positions & -positions if rightwards else positions).bit_length() - 1)
        positions ^= 1 << member


def _latest(positions: int, into: Sequence[int]) -> Iterator[int]:
    """Yield a set's positions, but none that leads to one already yielded, since it would add nothing."""
    while positions:
        yield (last := positions.bit_length() - 1)
        positions ^= positions & into[last]
