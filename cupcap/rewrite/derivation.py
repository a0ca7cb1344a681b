"""The steps from a diagram to its normal form.

A derivation keeps only its moves. A step's diagram is made when it is asked for, by playing them again.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from threading import RLock
from typing import Any, NamedTuple, overload

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.drawable import Drawable
from cupcap.diagrams.traversal import once
from cupcap.errors import DiagramError
from cupcap.io.collector import uncollected
from cupcap.rewrite.rules.occurrences import Match, Rewrite
from cupcap.rewrite.rules.rule import Rule, require_rules
from cupcap.rewrite.stepwise.editable import Contents, EditableGraph
from cupcap.rewrite.stepwise.laws import Move, find_twists, possible_moves
from cupcap.rewrite.stepwise.places import describe
from cupcap.rewrite.stepwise.readback import read_back
from cupcap.rewrite.strategy import simplify

Changes = Mapping[int, Mapping[int, "Changes"]]
"""Nodes by index. A sum or a frame that is changed within has the changes of those insides, by their index."""


class Use(NamedTuple):
    """The evidence for a step: each of its diagrams is the context, with a side of the rule in its hole."""

    rule: Rule
    context: Diagram
    values: tuple[tuple[Any, Any], ...] = ()
    """The values of the rule's variables."""
    counts: tuple[tuple[str, int], ...] = ()
    """How often its repeated parts are written out."""

    def reverse(self) -> Use:
        """Return the evidence for the step back."""
        return self._replace(rule=self.rule.reverse())


class _Snapshot(NamedTuple):
    """The diagram after some moves, the position in its net of each node by number, and what the next move changes."""

    diagram: Diagram
    positions: dict[int, int]
    changes: Changes


class _Replay:
    """Plays moves forward on one copy of a diagram, and starts again to go back."""

    def __init__(self, start: Diagram, moves: Sequence[Move], finished: EditableGraph | None = None) -> None:
        self.start, self.moves = start, moves
        self._top, self._played = finished, len(moves)
        self._recent: dict[int, _Snapshot] = {}
        self._lock = RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Replay, (self.start, self.moves)

    @uncollected  # It plays the moves again, as `simplify` did.
    def snapshot(self, played: int) -> _Snapshot:
        with self._lock:
            if played not in self._recent:
                top = self._play_to(played)
                nodes = top.living()
                positions = {node.number: position for position, node in enumerate(nodes)}
                changed = _changed(top, self.moves[played]) if played < len(self.moves) else {}
                diagram = read_back(top, nodes) if played else self.start
                self._recent = dict([*self._recent.items()][-2:])
                self._recent[played] = _Snapshot(diagram, positions, changed)
            return self._recent[played]

    def _play_to(self, played: int) -> EditableGraph:
        # Taken away meanwhile, so that an interrupt cannot leave a half-played move behind.
        top, self._top = self._top, None
        if top is None or played < self._played:
            top, self._played = EditableGraph(self.start, []), 0
        for move in self.moves[self._played : played]:
            move.play(top.graphs)
        self._top, self._played = top, played
        return top

    def use(self, index: int) -> Use | None:
        """Play a rule's move with a hole for its right side, on a copy of its own."""
        move = self.moves[index]
        if not isinstance(rewrite := move.act, Rewrite):
            return None
        moves = [*self.moves[:index], move._replace(act=replace(rewrite, opens=True))]
        context = read_back(_Replay(self.start, moves)._play_to(index + 1))
        return Use(rewrite.case.rule, context, rewrite.case.settled(rewrite.found.values), rewrite.case.counts)

    def changes(self, index: int) -> Changes:
        """Before any move, a node's number is its position, so a diagram that holds no others need not be copied."""
        if index or any(node.depth for node in self.start.net.nodes):
            return self.snapshot(index).changes
        return {number: {} for number in sorted(self.moves[0].nodes) if number < len(self.start.net.nodes)}

    def wires(self, index: int) -> tuple[int, ...]:
        rewrite = self.moves[index].act
        if index or not isinstance(rewrite, Rewrite) or any(node.depth for node in self.start.net.nodes):
            return ()
        ports = (rewrite.found.classes[bare] for bare in rewrite.case.pattern.bare)
        return tuple([port // 2 for port in ports if port >= 0])

    @cached_property
    def places(self) -> list[str]:
        graphs, places = EditableGraph(self.start, []).graphs, []
        for move in self.moves:
            places.append(_place(graphs, move))
            move.play(graphs)
        return places


def _place(graphs: list[EditableGraph], move: Move) -> str:
    graph = graphs[move.graph]
    if isinstance(move.act, Rewrite):
        return move.act.place(graph)
    return describe(graph, [graph.nodes[number] for number in move.nodes])


def _changed(top: EditableGraph, move: Move) -> Changes:
    """Find the nodes that a move changes, and the sums and frames that lead to them."""

    @once
    def within(contents: Contents) -> Mapping[int, Changes]:
        return {at: found for at, inner in enumerate(contents.graphs) if (found := among(inner))}

    def among(graph: EditableGraph) -> Changes:
        nodes = list(enumerate(graph.living()))
        if graph.number == move.graph:
            numbers = set(move.nodes)
            return {at: {} for at, node in nodes if node.number in numbers}
        return {at: found for at, node in nodes if node.contents and (found := within(node.contents))}

    return among(top)


class Step(Drawable):
    """One use of one law or rule. Its `str` gives the rule and the place."""

    __slots__ = ("_index", "_place", "_replay")

    def __init__(self, replay: _Replay, index: int, place: str | Match | None = None) -> None:
        self._replay, self._index, self._place = replay, index, place

    @property
    def rule(self) -> str:
        """The law: yank, fuse, unit, swap, loop or scalars. Or the name of a user's rule."""
        return self._replay.moves[self._index].rule

    @property
    def equation(self) -> Rule | None:
        """The user's rule, the way round that it is used. A law has none."""
        act = self._replay.moves[self._index].act
        return act.case.rule if isinstance(act, Rewrite) else None

    @property
    def backwards(self) -> bool:
        """Whether the rule or the law is used from right to left."""
        return self.equation is not None and self.equation.backwards

    @property
    def use(self) -> Use | None:
        """The evidence that a proof's checker needs. A law needs none."""
        return self._replay.use(self._index)

    @property
    def place(self) -> str:
        """Where the step happens, in words."""
        return str(self._place or self._replay.places[self._index])

    @property
    def before(self) -> Diagram:
        """The diagram before the step."""
        return self._replay.snapshot(self._index).diagram

    @property
    def diagram(self) -> Diagram:
        """The diagram after the step."""
        return self._replay.snapshot(self._index + 1).diagram

    @property
    def changes(self) -> tuple[int, ...]:
        """The nodes about to change, as indices into `before.net.nodes`. One inside a sum or a frame marks that."""
        return tuple(self.nested_changes)

    @property
    def nested_changes(self) -> Changes:
        """`changes`, followed into sums and frames: `{0: {1: {2: {}}}}` is node 2 of inside 1 of node 0."""
        return self._replay.changes(self._index)

    @property
    def wires(self) -> tuple[int, ...]:
        """For one of `next_steps`, the plain wires of `before.net` that its rule cuts into, outside sums and frames."""
        return self._replay.wires(self._index)

    @property
    def kept(self) -> dict[int, int]:
        """For each node of `diagram.net` that was there before, changed or not, its index in `before.net`."""
        old, new = (self._replay.snapshot(self._index + after).positions for after in (0, 1))
        return {position: old[number] for number, position in new.items() if number in old}

    def __str__(self) -> str:
        return f"{self.rule}{', backwards' if self.backwards else ''}: {self.place}"

    def __repr__(self) -> str:
        return f"<Step {self}>"


class Derivation(Sequence[Step], Drawable):
    """The steps from `start` to `result`, each of which begins where the last ended. Its `str` lists them."""

    def __init__(self, start: Diagram, steps: Iterable[Step] = ()) -> None:
        require_diagrams(type(self).__name__, start)
        self._start = start
        self._steps: list[Step] = []
        for step in steps:
            self._add(step)

    def _add(self, step: Step) -> None:
        if not isinstance(step, Step):
            raise DiagramError(f"A step comes from next_steps or derive, but this is a {type(step).__name__}.")
        before, result = step.before, self.result
        self._steps.append(step if before is result or before == result else self._rejoined(step))

    def _rejoined(self, step: Step) -> Step:
        """Deal with a step that does not begin at the very diagram where the last one ended."""
        raise DiagramError(
            f"Step {len(self) + 1} ({step.rule}) does not begin where the steps before it end. Choose each from the"
            " next_steps of the last one's diagram."
        )

    @property
    def start(self) -> Diagram:
        """The diagram before the first step."""
        return self._start

    @property
    def result(self) -> Diagram:
        """The diagram after the last step, which is `start` if there are none."""
        return self._steps[-1].diagram if self._steps else self._start

    def __len__(self) -> int:
        return len(self._steps)

    @overload
    def __getitem__(self, index: int) -> Step: ...

    @overload
    def __getitem__(self, index: slice) -> list[Step]: ...

    def __getitem__(self, index: int | slice) -> Step | list[Step]:
        return self._steps[index]

    def __eq__(self, other: object) -> bool:
        """Compare as a list of steps does, so that a normal form's derivation is `== []`."""
        return self._steps == [*other] if isinstance(other, Derivation | list | tuple) else NotImplemented

    def __str__(self) -> str:
        return (
            "\n".join(f"{number}. {step}" for number, step in enumerate(self, 1)) or "No steps: this is a normal form."
        )

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} step{'s' * (len(self) != 1)}>"


def derive(
    diagram: Diagram,
    rules: Iterable[Rule] | None = None,
    *,
    fuse: bool = True,
    yank: bool = True,
    max_steps: int | None = None,
) -> Derivation:
    """Return the steps to `normalize(diagram)`, one law or rule each. The arguments are those of `normalize`.

    With `yank=False`, it only fuses spiders and removes those that are plain wires.

    >>> from cupcap import Cap, Cup, Ty, Word
    >>> n = Ty("n")
    >>> print(derive(Word("owls", n) @ Cap(n.r, n) >> Cup(n, n.r) @ n))
    1. yank: the cap and the cup, between "owls" and output 1
    """
    require_diagrams("derive", diagram)
    listed = require_rules("derive", rules, fuse)
    if not yank and (listed or not fuse):
        raise DiagramError("With yank=False, derive only fuses, so it takes neither rules nor fuse=False.")
    top, moves = simplify(diagram, listed, fuse, max_steps) if yank else _fused(diagram)
    replay = _Replay(diagram, moves, top)
    derivation = Derivation(diagram)
    derivation._steps = [Step(replay, index) for index in range(len(replay.moves))]
    return derivation


def _fused(diagram: Diagram) -> tuple[EditableGraph, list[Move]]:
    top, moves = EditableGraph(diagram, []), list[Move]()
    for graph in top.graphs:
        swept = -1
        while swept < len(moves):
            swept = len(moves)
            for move in possible_moves(graph, fuse=True):
                if move.rule in ("fuse", "unit"):
                    moves.append(move)
                    move.play(top.graphs)
    return top, moves


@uncollected  # It saves a seventh of the time at 1,000 steps.
def next_steps(diagram: Diagram, rules: Iterable[Rule] | None = None, *, fuse: bool = True) -> list[Step]:
    """List every step that could come first. To take one by hand, go on from its `.diagram`.

    A rule is matched up to yanking and fusion, so its step does those as well.

    >>> from cupcap import Spider, Ty
    >>> n = Ty("n")
    >>> [step.rule for step in next_steps(Spider(n, 2, 1) >> Spider(n, 1, 1))]
    ['fuse', 'unit']
    """
    require_diagrams("next_steps", diagram)
    graphs = EditableGraph(diagram, []).graphs
    moves: dict[object, Move] = {}
    for graph in graphs:
        for move in (*possible_moves(graph, fuse), *find_twists(graph, fuse)):
            moves.setdefault((move.rule, move.graph, frozenset(move.nodes)), move)
    steps = [Step(_Replay(diagram, [move]), 0, _place(graphs, move)) for move in moves.values()]
    for rule in require_rules("next_steps", rules, fuse):
        steps += map(step_at, rule.matches(diagram))
    return steps


def step_at(match: Match) -> Step:
    """Return the step that yanks and fuses a diagram, and rewrites it at a match."""
    move = match.move
    assert isinstance(move.act, Rewrite)
    # A closed loop that tidying makes out of swaps is no node of the diagram as it was given.
    nodes = tuple([number for number in move.nodes if number < match.given])
    return Step(_Replay(match.diagram, [move._replace(act=replace(move.act, tidies=True), nodes=nodes)]), 0, match)
