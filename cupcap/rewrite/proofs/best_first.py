"""Best-first search from both ends of an equation, in any space of diagrams."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import count, groupby, islice
from math import log2
from time import monotonic
from typing import Any, NamedTuple, Protocol

from cupcap.diagrams.diagram import Diagram
from cupcap.rewrite.derivation import Use

# A rule with many matches gives this many diagrams at once, and then waits: the longer, the more it has given.
BATCH = 16
BATCH_COST = 0.5
# What a move that waits holds, for each box.
_WAITING_BYTES = 1200
_REPORT_EVERY = 0.1


class SearchProgress(NamedTuple):
    """How far a search has come.

    >>> SearchProgress(diagrams=1200, seconds=0.1).diagrams
    1200
    """

    diagrams: int
    seconds: float


class Spent(Exception):
    """The time or the memory has run out."""


class Allowance:
    """The time and the memory that are left. Whatever may take long ticks."""

    def __init__(self, seconds: float, megabytes: float, progress: Callable[[SearchProgress], object] | None) -> None:
        self.started = self._reported = monotonic()
        self.deadline, self.bytes, self._progress = self.started + seconds, megabytes * 1e6, progress
        self.diagrams = 0

    def tick(self, size: int = 0) -> None:
        """Use up some bytes, and report progress or stop if it is time to."""
        self.bytes -= size
        now = monotonic()
        if self._progress and now >= self._reported:
            self._reported = now + _REPORT_EVERY
            self._progress(SearchProgress(self.diagrams, now - self.started))
        if now > self.deadline or self.bytes < 0:
            raise Spent


class Link(NamedTuple):
    """A step of a proof, without the diagram before it."""

    use: Use
    diagram: Diagram


class Edge(NamedTuple):
    """A move from one state to another. A proof goes along it, or against it if it was found from the far end."""

    source: Hashable
    move: int
    target: Hashable
    is_against: bool


class SearchSpace(Protocol):
    """Diagrams as states, which are equal for equal diagrams, and rules as numbered moves."""

    ends: tuple[Hashable, Hashable]
    is_complete: bool
    """Whether the moves so far have left out no use of a rule."""
    costs: list[float]
    """For each move, about how many boxes it adds."""
    forward: list[int]
    """The moves that use a rule the way that it was written."""

    def size(self, state: Any) -> float:
        """Say about how many boxes a state has."""

    def successors(self, state: Any, moves: Sequence[int]) -> Iterator[tuple[int, Hashable]]:
        """Yield the states that some moves lead to, each after its move."""

    def precedes(self, new: Any, old: Any) -> bool:
        """Whether the state that was made last comes before another, in an order in which small ones come first."""

    def weigh(self, state: Any) -> int:
        """Keep a new state, and say how many bytes that takes."""

    def explain(self, path: list[Edge]) -> list[Link]:
        """Return the steps along a path from one end to the other."""


class Search:
    """Two trees of states, which grow until they meet or one has all that there are."""

    def __init__(self, space: SearchSpace, allowance: Allowance, step_cost: float) -> None:
        """A diagram that is smaller by `step_cost` boxes is explored though it lies one step further off."""
        self.space, self.allowance, self.step_cost = space, allowance, step_cost
        self.trees: list[dict[Hashable, tuple[Hashable, int] | None]] = [{end: None} for end in space.ends]
        self.queues: list[list[Any]] = [[], []]
        self.meeting = space.ends[0] if space.ends[0] in self.trees[1] else None
        self._order = count()
        by_cost = groupby(sorted(range(len(space.costs)), key=space.costs.__getitem__), space.costs.__getitem__)
        # Each level's moves are played together, when the diagrams that they would give are the smallest to be had.
        self._levels = [(cost, [*moves]) for cost, moves in by_cost]

    def run(self) -> Iterator[bool]:
        """Search, and pause after each piece of work."""
        for side, end in enumerate(self.space.ends):
            self._enqueue(side, end, 0)
        walks = deque([walk(side) for walk in (self._simplify, self._descend) for side in (0, 1)])
        turns = [0, 0]
        while self.meeting is None and (all(self.queues) or (any(self.queues) and not self.space.is_complete)):
            side = min((side for side in (0, 1) if self.queues[side]), key=turns.__getitem__)
            made = 1 + self._advance(side)
            turns[side] += made
            # The walks have as many turns as the trees, for as long as they last.
            if walks and self.meeting is None:
                walk = walks.popleft()
                if len([*islice(walk, made)]) == made:
                    walks.append(walk)
            yield True

    def _simplify(self, side: int) -> Iterator[None]:
        """Follow the rules as they were written, since that is often enough, however long the way."""
        space, state = self.space, self.space.ends[side]
        largest, passed = 2 * space.size(state) + 8, set[Hashable]()
        while self.meeting is None and state not in passed and len(passed) < largest**2 / 8:
            passed.add(state)
            room = largest - space.size(state)
            for move, found in islice(space.successors(state, [m for m in space.forward if space.costs[m] <= room]), 1):
                self._visit(side, state, move, found, len(passed) * self.step_cost)
                state = found
            yield

    def _descend(self, side: int) -> Iterator[None]:
        """Go to any state that comes earlier, while there is one. This sorts what commutes."""
        space, state = self.space, self.space.ends[side]
        moves = [move for cost, level in self._levels if cost <= 0 for move in level]
        for depth in count(1):
            for move, found in space.successors(state, moves):
                if space.precedes(found, state):
                    self._visit(side, state, move, found, depth * self.step_cost)
                    state = found
                    break
                yield
            else:
                return

    def _enqueue(self, side: int, state: Hashable, cost: float, level: int = 0) -> None:
        if level < len(self._levels):
            priority = self.space.size(state) + self._levels[level][0] + cost
            heappush(self.queues[side], (priority, next(self._order), state, cost, level, None, 0))

    def _advance(self, side: int) -> int:
        """Play one level's moves at one state, for one batch of their matches. Return how many there were."""
        priority, _, state, cost, level, successors, batches = heappop(self.queues[side])
        if successors is None:
            successors = self.space.successors(state, self._levels[level][1])
            self._enqueue(side, state, cost, level + 1)
        held = int(_WAITING_BYTES * (10 + self.space.size(state)))
        self.allowance.tick(-held if batches else 0)
        made, further = 0, cost + self.step_cost + BATCH_COST * log2(1 + batches)
        for move, found in islice(successors, BATCH):
            made += 1
            self._visit(side, state, move, found, further)
            if self.meeting is not None:
                return made
        if made == BATCH:
            self.allowance.tick(held)
            priority += BATCH_COST * log2((2 + batches) / (1 + batches))
            heappush(self.queues[side], (priority, next(self._order), state, cost, level, successors, batches + 1))
        return made

    def _visit(self, side: int, source: Hashable, move: int, state: Hashable, cost: float) -> None:
        tree = self.trees[side]
        if state in tree:
            self.allowance.tick()
            return
        tree[state] = source, move
        self.allowance.diagrams += 1
        self.allowance.tick(self.space.weigh(state))
        if state in self.trees[1 - side]:
            self.meeting = state
        self._enqueue(side, state, cost)

    def path(self) -> list[Edge]:
        """List the edges from the first end, through the meeting, to the second."""
        halves: list[list[Edge]] = [[], []]
        for side, (tree, edges) in enumerate(zip(self.trees, halves, strict=True)):
            state = self.meeting
            while parent := tree[state]:
                edges.append(Edge(*parent, state, bool(side)))
                state = parent[0]
        return halves[0][::-1] + halves[1]
