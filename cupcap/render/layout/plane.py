"""What has been laid down so far: what is left of what, and what is above what.

Each state starts a fragment, which floats until it is put into a gap of another. A fragment has a row of open strands.
The order from left to right is kept as nested lists, so that anything can be slipped in beside anything else.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from cupcap.errors import LimitError
from cupcap.render.layout.sketch import BOTTOM, TOP, Vertex

MAX_CROSSINGS = 100_000

_NEAREST = 8

_Entry = tuple[str, int]
"""A `strand`, or the `left` side, the `dot` or the `right` side of a vertex."""


class _Room(NamedTuple):
    """Room for a fragment: its place in the order, and the vertex above it. `~v` is whatever is above state `v`."""

    items: list[Any]
    ceiling: int


class _Lane(NamedTuple):
    """The space between two strands, with room at either side of the vertices that have ended in it."""

    left: _Room
    right: _Room
    ended: list[int]


@dataclass(slots=True, eq=False)
class Fragment:
    """A part of the picture. It has a gap at each side of each strand of its row."""

    root: int
    first: int
    """The earliest of the vertices that start it."""
    items: list[Any]
    row: list[int]
    gaps: list[_Lane]
    caps: list[int] | None
    """The caps and spiders that start it, unless anything else does."""


class Nesting(NamedTuple):
    """One fragment put into a gap of another, at the right or the left of whatever has ended there."""

    host: Fragment
    guest: Fragment
    gap: int
    rightwards: bool


def _gap(ceiling: int) -> _Lane:
    return _Lane(_Room([], ceiling), _Room([], ceiling), [])


def _room(gap: _Lane) -> list[Any]:
    return [gap.left.items, gap.right.items]


class Plane:
    """The fragments. `main` hangs from the top of the picture, and the rest are `floating`."""

    def __init__(self, vertices: Sequence[Vertex], has_words: bool) -> None:
        self.vertices, self._has_words = vertices, has_words
        self.owner: dict[int, Fragment] = {}
        self.floating: dict[int, Fragment] = {}
        self.crossed: dict[int, list[int]] = {}
        """The strands that the legs of each vertex pass across."""
        self._crossings = 0
        self._cells: dict[int, list[Any]] = {}
        self._ceilings: dict[int, int] = {}
        self._over: list[tuple[int, int]] = []
        self.start(TOP)
        self.main = self.floating.pop(TOP)

    def start(self, index: int) -> None:
        """Make a fragment of a vertex without inputs."""
        fragment = self.floating[index] = Fragment(index, index, [], self.vertices[index].outs[:], [], None)
        if self.vertices[index].junction:
            fragment.caps = [index]
        left, right = _gap(~index), _gap(~index)
        body, gaps = self._outputs(index, fragment)
        fragment.items = [_room(left), ("left", index), body, ("right", index), _room(right)]
        fragment.gaps = [left, *gaps, right] if fragment.row else [_Lane(left.left, right.right, [index])]

    def nest(self, host: Fragment, guest: Fragment, at: int, rightwards: bool) -> None:
        """Carry out a `Nesting`, but at the other side if that spares a triangle from stretching over the guest."""
        gap, gaps = host.gaps[at], guest.gaps[:]
        if self._is_triangle(gap.left.ceiling) != self._is_triangle(gap.right.ceiling):
            rightwards = self._is_triangle(gap.left.ceiling)
        slot = gap.right if rightwards else gap.left
        slot.items.append(guest.items)
        self._ceilings[guest.root] = slot.ceiling
        self._over.append((slot.ceiling, guest.root))
        if guest.caps and guest.row and any(self.vertices[end].kind == "effect" for near in gaps for end in near.ended):
            # Reflected words hang beneath the cups that have ended here, as a bra does beneath its ket.
            nearest = gap.ended[-_NEAREST:] + gap.ended[:_NEAREST]
            self._over += [(end, cap) for end in nearest if self.vertices[end].junction for cap in guest.caps]
        elif self._open_wires(guest) == 1 and not self._has_words and self.vertices[guest.root].lid is None:
            # A wire that starts where another has ended goes on in its column, as a unit does after a counit.
            last = gap.ended[-1:] if rightwards else gap.ended[:1]
            self._over += [(end, guest.root) for end in last if len(self.vertices[end].ins) == 1]
        host.first = min(host.first, guest.first)
        host.caps = host.caps + guest.caps if host.caps and guest.caps else None
        if rightwards:
            gaps[0] = _Lane(gap.left, gaps[0].right, gap.ended + gaps[0].ended)
        else:
            gaps[-1] = _Lane(gaps[-1].left, gap.right, gaps[-1].ended + gap.ended)
        host.row[at:at], host.gaps[at : at + 1] = guest.row, gaps
        self.owner.update(dict.fromkeys(guest.row, host))
        del self.floating[guest.root]

    def _open_wires(self, fragment: Fragment) -> int:
        outputs = self.vertices[BOTTOM].ins
        return len(fragment.row) or (len(outputs) if outputs and self.owner.get(outputs[0]) is fragment else 0)

    def splits_triangle(self, nesting: Nesting) -> bool:
        """Whether a nesting would put its guest between two legs of a triangle."""
        gap = nesting.host.gaps[nesting.gap]
        return self._is_triangle(gap.left.ceiling) and self._is_triangle(gap.right.ceiling)

    def _is_triangle(self, ceiling: int) -> bool:
        return ceiling > TOP and self.vertices[ceiling].kind == "state"

    def replace(self, index: int, fragment: Fragment, first: int, last: int) -> None:
        """Put a vertex's outputs in the place of its inputs, which lie in this stretch of the row."""
        vertex, row, gaps = self.vertices[index], fragment.row, fragment.gaps
        self._over += [(ended, index) for gap in gaps[first + 1 : last + 1] for ended in gap.ended]
        leftmost, rightmost = self._cells[row[first]], self._cells[row[last]]
        body, inner = self._outputs(index, fragment)
        if crossed := self._cross(index, row[first : last + 1], vertex.ins):
            new, inner = self._among(index, crossed, body, inner)
        else:
            new = vertex.outs
            leftmost.append(body)
        leftmost.insert(0, ("left", index))
        rightmost.append(("right", index))
        row[first : last + 1] = new
        if new:
            gaps[first + 1 : last + 1] = inner
        else:
            left, right = gaps[first], gaps[last + 1]
            gaps[first : last + 2] = [_Lane(left.left, right.right, [*left.ended, index, *right.ended])]

    def spread(self, index: int, fragment: Fragment, places: Sequence[int], arches: Sequence[int]) -> None:
        """Start a vertex's outputs so that they take these places in the row, beneath some that are already spread.

        Its legs cross what is between.
        """
        outs = self.vertices[index].outs
        self._over += [(arch, index) for arch in arches]
        for leg, (strand, at) in enumerate(zip(outs, places, strict=True)):
            gap, before, after = fragment.gaps[at], _Room([], index), _gap(index)
            marks = {0: ("left", index), len(outs) // 2: ("dot", index)}
            gap.right.items.extend((before.items, marks.get(leg, []), self._cell(strand, fragment)))
            gap.right.items.extend(([("right", index)] * (leg == len(outs) - 1), _room(after)))
            self._over.append((gap.right.ceiling, index))
            fragment.gaps[at : at + 1] = gap._replace(right=before), after
            fragment.row.insert(at, strand)
        self._over += [(ended, index) for gap in fragment.gaps[places[0] + 1 : places[-1] + 1] for ended in gap.ended]
        self._cross(index, fragment.row[places[0] : places[-1]], outs)

    def with_jogs(self, vertices: Sequence[Vertex], jogs: Sequence[tuple[int, int]]) -> Plane:
        """Return a copy with more jogs, which cross nothing. Each is paired with the vertex that it is just above.

        Those above one vertex come from left to right, and each passes under the last.
        """
        plane, ceilings = copy(self), dict[int, list[int]]()
        ends = {strand: index for index, vertex in enumerate(self.vertices) for strand in vertex.ins}
        passed = ((index, vertex.outs + self.crossed.get(index, [])) for index, vertex in enumerate(self.vertices))
        for upper, lower in self._over + [(index, ends[strand]) for index, strands in passed for strand in strands]:
            ceilings.setdefault(lower, []).append(upper)
        plane.vertices, plane._over = vertices, self._over[:]
        more: dict[_Entry, list[_Entry]] = {}
        for jog, lower in jogs:
            plane._over += [(upper, jog) for upper in ceilings.get(lower, ())]
            ceilings[lower] = [jog]
            (above,), (below,) = vertices[jog].ins, vertices[jog].outs
            more["strand", above] = [("left", jog), ("strand", above), ("strand", below), ("right", jog)]
        plane.main = replace(self.main, items=[more.get(entry, entry) for entry in self.order()])
        return plane

    def order(self) -> Iterator[_Entry]:
        """Yield the main fragment's items, so that any two at one height come from left to right."""
        pending: list[Any] = [self.main.items]
        while pending:
            if type(item := pending.pop()) is list:
                pending += item[::-1]
            else:
                yield item

    def over(self) -> list[tuple[int, int]]:
        """List pairs of vertices, the first of which must be above the second although no strand joins them."""
        self._over = [(upper if upper >= 0 else self._resolve(upper), lower) for upper, lower in self._over]
        return [(upper, lower) for upper, lower in self._over if upper != lower]

    def _resolve(self, ceiling: int) -> int:
        states = []
        while ceiling < 0:
            states.append(~ceiling)
            ceiling = self._ceilings.get(~ceiling, TOP)
        self._ceilings.update(dict.fromkeys(states, ceiling))
        return ceiling

    def _cell(self, strand: int, fragment: Fragment) -> list[Any]:
        self.owner[strand], self._cells[strand] = fragment, [("strand", strand)]
        return self._cells[strand]

    def _outputs(self, index: int, fragment: Fragment) -> tuple[list[Any], list[_Lane]]:
        """Start a vertex's outputs. Return their items, and the gaps between them."""
        items: list[Any] = [("dot", index)]
        gaps: list[_Lane] = []
        for leg, strand in enumerate(self.vertices[index].outs):
            if leg:
                gaps.append(_gap(index))
                items += _room(gaps[-1])
            items.append(self._cell(strand, fragment))
        return items, gaps

    def _cross(self, index: int, stretch: list[int], legs: list[int]) -> list[int]:
        own = set(legs)
        if crossed := [strand for strand in stretch if strand not in own]:
            self.crossed[index] = crossed
            self._crossings += len(crossed)
            if self._crossings > MAX_CROSSINGS:
                raise LimitError(f"This picture has more crossings than the limit of {MAX_CROSSINGS:,}.")
        return crossed

    def _among(
        self, index: int, crossed: list[int], body: list[Any], inner: list[_Lane]
    ) -> tuple[list[int], list[_Lane]]:
        """Return the strands and the gaps below a vertex whose outputs leave among the strands that it crosses."""
        outs, exit = self.vertices[index].outs, min(self.vertices[index].exit, len(crossed))
        cells = [self._cells[strand] for strand in crossed]
        gaps = [_gap(index) for _ in crossed]
        for strand, cell, gap in zip(crossed, cells, gaps, strict=True):
            cell[:] = self._cell(strand, self.owner[strand]), _room(gap)
        if outs:
            gaps[exit:exit] = *inner, (gap := _gap(index))
            body.append(_room(gap))
        cells[max(exit - 1, 0)].insert(2 if exit else 0, body)
        return crossed[:exit] + outs + crossed[exit:], gaps[:-1]
