"""A canonical order for the vertices of a coloured graph, by refinement and individualisation.

Neighbours split the colours. A vertex with a colour of its own has its place, what is left falls into connected
parts, and only inside a part is there any search. That skips a vertex if its refinement is worse than the best so
far, or if a symmetry sends it to one that was tried.
"""

from collections import Counter
from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from cupcap.errors import LimitError

MAX_SEARCH = 3_000_000
MAX_GUESSES = 150

Edges = dict[int, list[tuple[int, int]]]
"""For each vertex, the mark and the far end of each of its edges. The mark at one end must fix that at the other."""
_Colours = dict[int, int]
_Cells = list[set[int]]
_Trace = list[tuple[Any, ...]]

_TRIED = -1


class Budget:
    """The work that one comparison may still do, counted in boxes and wires visited."""

    def __init__(self) -> None:
        self.left, self.guesses = MAX_SEARCH, 0

    def spend(self, work: int) -> None:
        """Count some work, and stop at the limit."""
        self.left -= work
        if self.left < 0:
            raise LimitError(
                f"Comparing these diagrams is past the limit of {MAX_SEARCH:,} steps of search. They have many equal"
                " boxes on spiders, or sums that are factored in different ways. Compare their parts, or their values."
            )


def order_vertices(kinds: dict[int, Any], edges: Edges, budget: Budget, thorough: bool = True) -> list[int]:
    """List the vertices so that isomorphic graphs read alike. Vertices of different kinds are never exchanged.

    Unless `thorough`, the first of every choice is taken, and then isomorphic graphs only tend to read alike.

    >>> path = {0: [(0, 1)], 1: [(0, 0), (0, 2)], 2: [(0, 1)]}
    >>> order_vertices({0: "end", 1: "middle", 2: "end"}, path, Budget())[0]
    1
    """
    budget.left += 24 * len(kinds)
    search = _Refinement(edges, budget)
    colours, cells = _partition(kinds)
    search.refine(colours, cells, [*range(len(cells))], None)
    return search.settle(colours, 0, thorough)


def _partition(kinds: dict[int, Any]) -> tuple[_Colours, _Cells]:
    """Number the kinds in order, and list the vertices of each."""
    numbers = {kind: number for number, kind in enumerate(sorted(set(kinds.values())))}
    colours = {vertex: numbers[kind] for vertex, kind in kinds.items()}
    cells: _Cells = [set() for _ in numbers]
    for vertex, colour in colours.items():
        cells[colour].add(vertex)
    return colours, cells


class _Refinement:
    """Each method takes the colours of just the vertices in play."""

    def __init__(self, edges: Edges, budget: Budget) -> None:
        self.edges, self.budget = edges, budget
        # Vertices with their images under the symmetries found. One found below a guess also holds above it.
        self.images: list[tuple[int, int]] = []

    def refine(self, colours: _Colours, cells: _Cells, pending: list[int], best: _Trace | None) -> _Trace | None:
        """Split cells in place until neighbours tell no more. Return the splits, or None once they are past `best`.

        The largest piece of a cell keeps its colour and is not visited again, so this takes n log n.
        """
        trace: _Trace = []
        for splitter in pending:
            if len(cells) == len(colours):
                break
            for colour, groups in self._neighbours(colours, cells, splitter):
                cell, marks = cells[colour], sorted(groups)
                pieces = [groups[key] for key in marks]
                sizes = [*map(len, pieces)]
                if sizes[0] == len(cell):
                    continue
                trace.append((splitter, colour, sizes, marks))
                if best is not None and trace[-1:] != (rival := best[len(trace) - 1 : len(trace)]):
                    if trace[-1:] > rival:
                        return None
                    best = None
                if len(cell) - sum(sizes) < max(sizes):
                    pieces[sizes.index(max(sizes))] = cell.difference(*pieces)
                for piece in filter(None, pieces):
                    cell -= piece
                    fresh = len(cells)
                    for vertex in piece:
                        colours[vertex] = fresh
                    pending.append(fresh)
                    cells.append(piece)
        return trace

    def _neighbours(self, colours: _Colours, cells: _Cells, splitter: int) -> list[tuple[int, dict[Any, set[int]]]]:
        """Group a cell's neighbours by their colour, and then by the marks of the edges that they have to it."""
        found: dict[int, list[int]] = {}
        for vertex in cells[splitter]:
            for mark, other in self.edges[vertex]:
                if other in found:
                    found[other].append(mark)
                elif other in colours and len(cells[colours[other]]) > 1:
                    found[other] = [mark]
        groups: dict[int, dict[Any, set[int]]] = {}
        for other, marks in found.items():
            marks.sort()
            colour, key = colours[other], tuple(marks)
            if colour not in groups:
                groups[colour] = {key: {other}}
            elif key in groups[colour]:
                groups[colour][key].add(other)
            else:
                groups[colour][key] = {other}
        return sorted(groups.items())

    def settle(self, colours: _Colours, depth: int, thorough: bool) -> list[int]:
        """Order vertices whose colours are refined."""
        counts = Counter(colours.values())
        order = sorted([vertex for vertex, colour in colours.items() if counts[colour] == 1], key=colours.__getitem__)
        parts: list[tuple[Any, list[int]]] = []
        for part in self._parts({vertex: colour for vertex, colour in colours.items() if counts[colour] > 1}):
            shades = sorted(part.values())
            if len(set(shades)) == len(shades):
                # Refined colours say who a vertex's neighbours are, so here they say everything.
                parts.append(((shades, ()), sorted(part, key=part.__getitem__)))
                continue
            self.budget.spend(len(part) + (self.budget.left if depth > 2 * MAX_GUESSES else 0))
            if len(part) == len(colours):
                return self._guess(part, depth + 1, thorough)
            inside = self.settle(part, depth + 1, thorough)
            parts.append(((shades, self._code(part, inside)), inside))
        parts.sort(key=itemgetter(0))
        return order + [vertex for _, part in parts for vertex in part]

    def _parts(self, colours: _Colours) -> Iterator[_Colours]:
        """Use up some vertices, and yield their connected parts."""
        while colours:
            start, colour = colours.popitem()
            part, queue = {start: colour}, [start]
            for vertex in queue:
                for _, other in self.edges[vertex]:
                    if other in colours:
                        part[other] = colours.pop(other)
                        queue.append(other)
            yield part

    def _code(self, colours: _Colours, order: list[int]) -> tuple[Any, ...]:
        """Describe vertices in some order, completely."""
        places = {vertex: place for place, vertex in enumerate(order)}
        rows = [[(mark, places[other]) for mark, other in self.edges[vertex] if other in places] for vertex in order]
        return tuple([(colours[vertex], *sorted(row)) for vertex, row in zip(order, rows, strict=True)])

    def _guess(self, kinds: _Colours, depth: int, thorough: bool) -> list[int]:
        """Single out each vertex of the smallest cell in turn, and return the order with the least trace and code."""
        self.budget.guesses += 1
        colours, cells = _partition(kinds)
        choices = min(cells, key=len)
        orbits = _Orbits(choices, len(self.images))
        best: _Trace | None = None
        seen: dict[Any, list[int]] = {}
        for vertex in choices:
            if not orbits.is_new(vertex, self.images):
                continue
            refined, pieces = colours | {vertex: len(cells)}, [*map(set, cells), {vertex}]
            pieces[colours[vertex]].remove(vertex)
            trace = self.refine(refined, pieces, [len(cells)], best)
            self.budget.spend(len(colours) // 16 + len(pieces))
            if trace is None:
                continue
            if not thorough:
                return self.settle(refined, depth, thorough=False)
            if trace != best:
                best, seen = trace, {}
            # One quick descent is usually enough to show a symmetry.
            for careful in (False, True) if seen else (True,):
                order = self.settle(refined, depth, careful)
                self.budget.spend(len(order))
                code = self._code(colours, order)
                if code in seen:
                    self.images += [pair for pair in zip(order, seen[code], strict=True) if pair[0] != pair[1]]
                    break
                if careful:
                    seen[code] = order
        return seen[min(seen)]


class _Orbits:
    """Which vertices of a cell the symmetries found so far send to one that was tried."""

    def __init__(self, cell: set[int], known: int) -> None:
        self.parent, self.known = {vertex: vertex for vertex in (*cell, _TRIED)}, known

    def is_new(self, vertex: int, images: list[tuple[int, int]]) -> bool:
        """Whether a vertex is worth trying. From now on it counts as tried."""
        for one, other in images[self.known :]:
            if one in self.parent:
                self._join(one, other)
        self.known = len(images)
        return self._join(vertex, _TRIED)

    def _join(self, one: int, other: int) -> bool:
        one, other = self._root(one), self._root(other)
        self.parent[one] = other
        return one != other

    def _root(self, vertex: int) -> int:
        while (up := self.parent[vertex]) != vertex:
            self.parent[vertex] = vertex = self.parent[up]
        return vertex
