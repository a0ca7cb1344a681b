"""Whether two wirings are the same but for the order of their boxes.

Ports fix most of a matching, and a walk follows them. Spiders leave choices. Colour refinement narrows those, what
is still open falls into connected parts, and only inside a part is there any search.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache

from cupcap.errors import LimitError
from cupcap.rewrite.equality.monomials import Monomial

MAX_SEARCH = 3_000_000
MAX_GUESSES = 150

_Colours = dict[int, int]


class Budget:
    """The work that one comparison may still do, counted in boxes and wires visited."""

    def __init__(self) -> None:
        self.left = MAX_SEARCH

    def spend(self, work: int) -> None:
        """Count some work, and stop at the limit."""
        self.left -= work
        if self.left < 0:
            raise LimitError(
                f"Comparing these diagrams is past the limit of {MAX_SEARCH:,} steps of search. They have many equal"
                " boxes on spiders, or sums that are factored in different ways. Compare their parts, or their values."
            )


class _Graph:
    """A vertex for each class and box of some monomials. An edge's mark says which leg of which kind of box it is."""

    def __init__(self, *monomials: Monomial) -> None:
        self.near: list[list[int]] = []
        self.marks: list[tuple[int, ...]] = []
        self.kinds: list[Hashable] = []
        self.sides = [self._add(monomial) for monomial in monomials]

    def _add(self, monomial: Monomial) -> range:
        first = len(self.near)
        near: list[list[int]] = [[] for _ in monomial.types]
        found: list[list[int]] = [[] for _ in near]
        base = first + len(near)
        # Visiting the legs in order of label and leg leaves each class's edges sorted by their marks.
        groups: defaultdict[int, list[int]] = defaultdict(list)
        for box, label in enumerate(monomial.labels):
            groups[label].append(box)
        legs = monomial.legs
        for label, boxes in sorted(groups.items()):
            for leg in range(len(legs[boxes[0]])):
                mark = label << 32 | leg
                for box in boxes:
                    near[joined := legs[box][leg]].append(base + box)
                    found[joined].append(mark)
        marks = [*map(tuple, found)]
        kinds: list[Hashable] = [*zip(monomial.types, marks, strict=True)]
        places: defaultdict[int, list[int]] = defaultdict(list)
        for position, joined in enumerate(monomial.boundary):
            places[joined].append(position)
        for joined, positions in places.items():
            kinds[joined] = kinds[joined], *positions
        self.near += near
        self.near += [[first + joined for joined in classes] for classes in legs]
        self.marks += marks
        self.marks += [_box_marks(len(classes)) for classes in legs]
        self.kinds += kinds
        self.kinds += [(label, len(set(classes))) for label, classes in zip(monomial.labels, legs, strict=True)]
        return range(first, len(self.near))


@lru_cache(maxsize=1 << 8)
def _box_marks(legs: int) -> tuple[int, ...]:
    return tuple(range(legs))


@lru_cache(maxsize=1 << 12)
def _forced(marks: tuple[int, ...]) -> list[int]:
    """List the edges that a mark singles out."""
    counts = Counter(marks)
    return [edge for edge, mark in enumerate(marks) if counts[mark] == 1]


def invariant(monomial: Monomial) -> int:
    """Return a number that isomorphic monomials share, and others seldom do."""
    graph = _Graph(monomial)
    colours = [*map(hash, graph.kinds)]
    counts = Counter(colours)
    order = sorted((vertex for vertex, colour in enumerate(colours) if counts[colour] == 1), key=colours.__getitem__)
    seen = set(order)
    for rank, vertex in enumerate(order):
        colours[vertex] = hash((colours[vertex], rank))
        for edge in _forced(graph.marks[vertex]):
            if (other := graph.near[vertex][edge]) not in seen:
                seen.add(other)
                order.append(other)
    for _ in range(1 if len(order) == len(colours) else 4):
        colours = [
            hash((colour, *sorted(zip(marks, map(colours.__getitem__, near), strict=True))))
            for colour, marks, near in zip(colours, graph.marks, graph.near, strict=True)
        ]
    return hash(tuple(sorted(colours)))


def isomorphic(one: Monomial, other: Monomial, budget: Budget) -> bool:
    """Decide whether the boxes can be paired so that their labels, their classes and the boundary all agree."""
    if one == other:
        return True
    if len(one.types) != len(other.types) or sorted(one.labels) != sorted(other.labels):
        return False
    graph = _Graph(one, other)
    numbers: dict[Hashable, int] = {}
    colours = dict(enumerate([numbers.setdefault(kind, len(numbers)) for kind in graph.kinds]))
    search = _Search(graph, budget)
    cells = search.cells(colours)
    if cells is None:
        return False
    budget.left += 4 * len(colours)
    return search.extends(colours, [(min(cell), max(cell)) for cell in cells.values() if len(cell) == 2], 0)


class _Search:
    """Each method takes the colours of just the vertices in play. Those of the first monomial are below `middle`."""

    def __init__(self, graph: _Graph, budget: Budget) -> None:
        self.near, self.marks, self.middle, self.budget = graph.near, graph.marks, graph.sides[1].start, budget

    def extends(self, colours: _Colours, pairs: list[tuple[int, int]], guesses: int) -> bool:
        """Whether some isomorphism that keeps the colours has these pairs in it."""
        partner = self._walk(colours, pairs)
        if partner is None or len(partner) == len(colours):
            return partner is not None
        self.budget.spend(len(colours) + (self.budget.left if guesses > MAX_GUESSES else 0))
        paired = {vertex: ~min(vertex, other) for vertex, other in partner.items()}
        refined = self._refine(colours | paired)
        if refined is None:
            return False
        # Isomorphism is an equivalence, so a part may take any partner that fits it, and never has to give it back.
        for ours, theirs in self._parts(refined):
            if len(ours) != len(theirs):
                return False
            for part in ours:
                for at in reversed(range(len(theirs))):
                    if self._fits(part, theirs[at], guesses + 1):
                        del theirs[at]
                        break
                else:
                    return False
        return True

    def _fits(self, ours: _Colours, theirs: _Colours, guesses: int) -> bool:
        counts = Counter(ours.values())
        vertex = min(ours, key=lambda vertex: counts[ours[vertex]])
        both = ours | theirs
        self.budget.spend(len(ours))
        for other, colour in theirs.items():
            if colour == ours[vertex] and self.extends(both, [(vertex, other)], guesses):
                return True
        return False

    def _walk(self, colours: _Colours, pairs: list[tuple[int, int]]) -> dict[int, int] | None:
        """Pair off whatever the ports force, both ways round, or return None at a clash."""
        near, marks = self.near, self.marks
        partner = dict(pairs) | {other: one for one, other in pairs}
        for one, other in pairs:
            ours, theirs = near[one], near[other]
            for edge in _forced(marks[one]):
                this, that = ours[edge], theirs[edge]
                if partner.get(this) == that or (this not in colours and that not in colours):
                    continue
                if this in partner or that in partner or colours.get(this) != colours.get(that):
                    self.budget.spend(len(pairs))
                    return None
                partner[this], partner[that] = that, this
                pairs.append((this, that))
        return partner

    def cells(self, colours: _Colours) -> dict[int, set[int]] | None:
        """Group the vertices by colour, or return None if the two sides have different numbers of some colour."""
        cells: defaultdict[int, set[int]] = defaultdict(set)
        for vertex, colour in colours.items():
            cells[colour].add(vertex)
        return cells if all(map(self._is_balanced, cells.values())) else None

    def _is_balanced(self, vertices: set[int] | list[int]) -> bool:
        return 2 * sum(map(self.middle.__gt__, vertices)) == len(vertices)

    def _refine(self, colours: _Colours) -> _Colours | None:
        """Split colours until neighbours tell no more, and return those of the vertices that still have a choice.

        The largest piece of a cell keeps its colour and is not visited again, so this takes n log n.
        """
        if (grouped := self.cells(colours)) is None:
            return None
        cells = [*grouped.values()]
        colours = {vertex: colour for colour, cell in enumerate(cells) for vertex in cell}
        pending = [*range(len(cells))]
        while pending:
            for colour, pieces in self._pieces(colours, cells[pending.pop()]).items():
                cell = cells[colour]
                if not all(map(self._is_balanced, pieces)):
                    return None
                pieces.sort(key=len)
                if len(cell) - sum(map(len, pieces)) < len(pieces[-1]):
                    pieces[-1] = [*cell.difference(*pieces)]
                for piece in filter(None, pieces):
                    cell.difference_update(piece)
                    colours.update(dict.fromkeys(piece, len(cells)))
                    pending.append(len(cells))
                    cells.append(set(piece))
        return {vertex: colour for vertex, colour in colours.items() if len(cells[colour]) > 2}

    def _pieces(self, colours: _Colours, cell: Iterable[int]) -> dict[int, list[list[int]]]:
        """Group a cell's neighbours by their colour, and then by the edges that they have to it."""
        edges: defaultdict[int, list[int]] = defaultdict(list)
        for vertex in cell:
            for mark, other in zip(self.marks[vertex], self.near[vertex], strict=True):
                if other in colours:
                    edges[other].append(mark)
        groups: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        for other, marks in edges.items():
            groups[colours[other], *sorted(marks)].append(other)
        pieces: defaultdict[int, list[list[int]]] = defaultdict(list)
        for key, group in groups.items():
            pieces[key[0]].append(group)
        return pieces

    def _parts(self, colours: _Colours) -> Iterator[tuple[list[_Colours], list[_Colours]]]:
        """Yield the connected parts of each side, grouped by the colours in them."""
        groups: defaultdict[tuple[int, ...], tuple[list[_Colours], list[_Colours]]] = defaultdict(lambda: ([], []))
        while colours:
            start, colour = colours.popitem()
            part, queue = {start: colour}, [start]
            for vertex in queue:
                for other in self.near[vertex]:
                    if other in colours:
                        part[other] = colours.pop(other)
                        queue.append(other)
            groups[tuple(sorted(part.values()))][start >= self.middle].append(part)
        return iter(groups.values())
