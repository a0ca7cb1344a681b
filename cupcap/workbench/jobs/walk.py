"""A trail played on its diagrams, with undo and redo. Rewriting and proving both go by it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import CupcapError, LimitError
from cupcap.rewrite.derivation import Step, next_steps, step_at
from cupcap.rewrite.rules.occurrences import tidy_copy
from cupcap.rewrite.rules.rule import Rule
from cupcap.workbench.jobs.easel import Easel
from cupcap.workbench.work import Action, Actions, Trail, Turn, View, Work

MAX_OFFERS = 200
"""The most places that are listed for one rule, used one way."""
_SHARED_OFFERS = 10_000
"""Many rules share this many places out among them."""


class Position:
    """A diagram on the way, and the steps that lead on from it."""

    def __init__(self, source: Diagram | Step, rules: Sequence[Rule]) -> None:
        self._source, self.rules = source, rules
        self.step = source if isinstance(source, Step) else None
        self.runs: dict[str, Sequence[Step]] = {}
        """Runs of steps from here, such as all the yanks."""
        self._next: Position | None = None
        self._is_partial = False

    @cached_property
    def diagram(self) -> Diagram:
        """The diagram itself."""
        return self._source.diagram if isinstance(self._source, Step) else self._source

    @cached_property
    def offers(self) -> list[Step]:
        """The steps by the laws, and then by each rule."""
        steps = next_steps(self.diagram)
        if not self.rules:
            return steps
        top, most = tidy_copy(self.diagram), min(MAX_OFFERS, _SHARED_OFFERS // len(self.rules) + 1)
        for rule in self.rules:
            try:
                matches = rule.search(self.diagram, top)
                steps += map(step_at, islice(matches, most))
                self._is_partial |= next(matches, None) is not None
            except LimitError:
                self._is_partial = True
        return steps

    def offer(self, action: Action) -> Step:
        """Return the offer of an action's number. If it gives a rule and a place too, they must be that offer's.

        A page may have been drawn by a server that has since stopped, which listed them in another order.
        """
        step = self.offers[action.number] if action.number < len(self.offers) else None
        if step is None or (action.name and (action.name, action.text) != (step.rule, step.place)):
            raise CupcapError("That step does not apply here.")
        return step

    def after(self, step: Step) -> Position:
        """Return where a step leads."""
        if self._next is None or self._next.step is not step:
            self._next = Position(step, self.rules)
        return self._next

    def preview(self, action: Action, easel: Easel, styles: View) -> View:
        """Describe where an offer leads, and keep all that was worked out for when it is taken."""
        there = self.after(self.offer(action))
        return {"picture": easel.prepare(there.diagram, there.step, styles), "offers": len(there.offers)}

    def view(self, easel: Easel, styles: View) -> View:
        """Describe the picture, and each offer with its place in it."""
        picture = easel.show(self.diagram, self.step, styles)
        offers = [
            {"rule": step.rule, "backwards": step.backwards, "law": step.equation is None, "place": step.place}
            | easel.place_of(step)
            for step in self.offers
        ]
        return {"picture": picture, "offers": offers, "is_partial": self._is_partial}


class Walk:
    """The positions along a trail, from the start of each side. It plays only the turns that are new to it."""

    def __init__(self, key: str, starts: Sequence[Position], play: Callable[[Walk, Turn], Step]) -> None:
        self.key, self.starts, self._play = key, starts, play
        self.turns: list[Turn] = []
        self.positions: list[Position] = []
        self.at = 0
        self.problem = ""

    def follow(self, work: Work) -> Walk:
        """Play the work's trail, as far as it still applies."""
        trail = work.trails.get(self.key, Trail())
        pairs = enumerate(zip(self.turns, trail.turns, strict=False))
        self._cut(next((at for at, (ours, theirs) in pairs if ours != theirs), len(trail.turns)))
        self.problem = ""
        for turn in trail.turns[len(self.turns) :]:
            self.at = len(self.turns)
            try:
                self._append(turn, self._play(self, turn))
            except CupcapError:
                self.problem = f'Step {self.at + 1}, by "{turn.rule}", no longer applies. It is kept until you go on.'
                break
        self.at = min(trail.at, len(self.turns))
        return self

    def here(self, side: int = 0, at: int | None = None) -> Position:
        """Return where a side has come to, now or after `at` turns."""
        earlier = reversed(range(self.at if at is None else at))
        return next((self.positions[each] for each in earlier if self.turns[each].side == side), self.starts[side])

    def steps(self, side: int = 0) -> list[Step]:
        """List the steps that a side has taken."""
        taken = zip(self.turns[: self.at], self.positions, strict=False)
        return [position.step for turn, position in taken if turn.side == side and position.step]

    def go_on(self, work: Work, more: Iterable[tuple[Turn, Step]]) -> None:
        """Take some steps as one move, in place of any that were undone."""
        if listed := list(more):
            self._cut(self.at)
            for number, (turn, step) in enumerate(listed):
                self._append(replace(turn, follows=number > 0), step)
            self.at = len(self.turns)
            work.trails[self.key] = Trail([*self.turns], self.at)

    def _cut(self, count: int) -> None:
        del self.turns[count:], self.positions[count:]

    def _append(self, turn: Turn, step: Step) -> None:
        self.positions.append(self.here(turn.side, len(self.turns)).after(step))
        self.turns.append(turn)

    def view(self) -> View:
        """Describe the history."""
        turns = [{"rule": turn.rule, "backwards": turn.backwards, "side": turn.side} for turn in self.turns]
        return {"history": turns, "at": self.at, "problem": self.problem}


def history_actions(walk_of: Callable[[Work], Walk]) -> Actions:
    """Return undo, redo, and going to any point of the history."""

    def move(work: Work, action: Action) -> None:
        walk = walk_of(work)
        stops = [at for at, turn in enumerate(walk.turns) if not turn.follows] + [len(walk.turns)]
        if trail := work.trails.get(walk.key):
            trail.at = {
                "undo": max((stop for stop in stops if stop < walk.at), default=0),
                "redo": min((stop for stop in stops if stop > walk.at), default=walk.at),
                "go to": min(action.number, len(walk.turns)),
            }[action.do]

    return dict.fromkeys(("undo", "redo", "go to"), move)
