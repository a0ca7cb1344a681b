"""The steps from a diagram to its normal form.

A derivation keeps only its moves. A step's diagram is made when it is asked for, by playing them again.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from threading import RLock
from typing import Any, NamedTuple, overload

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.drawable import Drawable
from cupcap.diagrams.traversal import once
from cupcap.io.collector import uncollected
from cupcap.rewrite.rules.rule import Rule, require_rules
from cupcap.rewrite.stepwise.editable import Contents, EditableGraph, EditableNode
from cupcap.rewrite.stepwise.laws import Move, find_twists, possible_moves, tidy
from cupcap.rewrite.stepwise.places import describe
from cupcap.rewrite.stepwise.readback import read_back
from cupcap.rewrite.strategy import simplify

Changes = Mapping[int, Mapping[int, "Changes"]]
"""Nodes by index. A sum or a frame that is changed within has the changes of those insides, by their index."""


class _Snapshot(NamedTuple):
    """The diagram after some moves, the position in its net of each node by number, and what the next move changes."""

    diagram: Diagram
    positions: dict[int, int]
    changes: Changes


class _Replay:
    """Plays moves forward on one copy of a diagram, and starts again to go back."""

    def __init__(self, start: Diagram, moves: Sequence[Move]) -> None:
        self.start, self.moves = start, moves
        self._top: EditableGraph | None = None
        self._played = 0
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

    @cached_property
    def places(self) -> list[str]:
        graphs, places = EditableGraph(self.start, []).graphs, []
        for move in self.moves:
            places.append(_place(graphs, move))
            move.play(graphs)
        return places


def _place(graphs: list[EditableGraph], move: Move) -> str:
    graph = graphs[move.graph]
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


class Step:
    """One use of one law or rule. Its `str` gives the rule and the place."""

    __slots__ = ("_index", "_place", "_replay")

    def __init__(self, replay: _Replay, index: int, place: str | None = None) -> None:
        self._replay, self._index, self._place = replay, index, place

    @property
    def rule(self) -> str:
        """The law: yank, fuse, unit, swap, loop or scalars. Or the name of a user's rule."""
        return self._replay.moves[self._index].rule

    @property
    def place(self) -> str:
        """Where the step happens, in words."""
        return self._place or self._replay.places[self._index]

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
        return self._replay.snapshot(self._index).changes

    @property
    def kept(self) -> dict[int, int]:
        """For each node of `diagram.net` that was there before, changed or not, its index in `before.net`."""
        old, new = (self._replay.snapshot(self._index + after).positions for after in (0, 1))
        return {position: old[number] for number, position in new.items() if number in old}

    def __str__(self) -> str:
        return f"{self.rule}: {self.place}"

    def __repr__(self) -> str:
        return f"<Step {self}>"


class Derivation(Sequence[Step], Drawable):
    """The steps from `start` to `result`. Its `str` lists them."""

    def __init__(self, start: Diagram, moves: Sequence[Move]) -> None:
        self._replay = _Replay(start, moves)
        self._steps = [Step(self._replay, index) for index in range(len(moves))]

    @property
    def start(self) -> Diagram:
        """The diagram before the first step."""
        return self._replay.start

    @property
    def result(self) -> Diagram:
        """The diagram after the last step, which is `start` if there are none."""
        return self._replay.snapshot(len(self)).diagram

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
        return f"<Derivation of {len(self):,} step{'s' * (len(self) != 1)}>"


def derive(
    diagram: Diagram, rules: Iterable[Rule] | None = None, *, fuse: bool = True, max_steps: int | None = None
) -> Derivation:
    """Return the steps to `normalize(diagram)`, one law or rule each. The arguments are those of `normalize`.

    >>> from cupcap import Cap, Cup, Ty, Word
    >>> n = Ty("n")
    >>> print(derive(Word("owls", n) @ Cap(n.r, n) >> Cup(n, n.r) @ n))
    1. yank: the cap and the cup, between "owls" and output 1
    """
    require_diagrams("derive", diagram)
    return Derivation(diagram, simplify(diagram, require_rules("derive", rules, fuse), fuse, max_steps)[1])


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
        for match in rule.matches(diagram):
            move = match.move._replace(act=partial(_tidy_and_play, match.move), nodes=match.nodes)
            steps.append(Step(_Replay(diagram, [move]), 0, str(match)))
    return steps


def _tidy_and_play(move: Move, graph: EditableGraph, *nodes: EditableNode) -> None:
    tidy(graph, [])
    move.play(graph.graphs)
