"""Rewriting by hand: a sentence's wiring or a given diagram, by the laws and by any theory's rules."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Literal, get_args

import cupcap
from cupcap.diagrams.diagram import Diagram
from cupcap.errors import CupcapError
from cupcap.rewrite.derivation import Derivation, Step, derive
from cupcap.rewrite.theories.theory import Theory
from cupcap.semantics.compositions import COMPOSITIONS
from cupcap.workbench.jobs.easel import Easel
from cupcap.workbench.jobs.job import Download, picture_file, script_file
from cupcap.workbench.jobs.sentence_job import SentenceJob
from cupcap.workbench.jobs.theory_texts import TheoryTexts
from cupcap.workbench.jobs.walk import Position, Walk, history_actions
from cupcap.workbench.materials import Materials
from cupcap.workbench.work import Action, Actions, Turn, View, Work, digest

_Run = Literal["yank", "fuse", "finish"]


class RewriteJob:
    """The tab for rewriting."""

    def __init__(self, materials: Materials, sentences: SentenceJob, theories: TheoryTexts) -> None:
        self._materials, self._sentences, self._theories, self._easel = materials, sentences, theories, Easel()
        self._sources = {name: repr((name, str(diagram))) for name, diagram in materials.diagrams.items()}
        self._walks = lru_cache(maxsize=8)(self._new_walk)
        self.actions: Actions = {
            **{name: sentences.actions[name] for name in ("type", "composition")},
            **history_actions(self._walk),
            "diagram": lambda work, action: setattr(work, "diagram", action.name),
            "rules": lambda work, action: setattr(work, "rules", action.name),
            "take": self._take,
            **{how: partial(self._run, how) for how in get_args(_Run)},
        }

    def _given(self, work: Work) -> Diagram | None:
        return self._materials.diagrams.get(work.diagram)

    def _theory(self, work: Work) -> Theory | None:
        return self._theories.parsed(work, work.rules) if work.rules in self._theories.names(work) else None

    def _walk(self, work: Work) -> Walk:
        if (start := self._given(work)) is None:
            meaning = self._sentences.meaning(work.sentence, links=False)
            start, source = meaning.diagram, repr(tuple(meaning.request))
        else:
            source = self._sources[work.diagram]
        return self._walks(source, start, self._theory(work)).follow(work)

    def _new_walk(self, source: str, start: Diagram, theory: Theory | None) -> Walk:
        key = digest(repr((source, theory.name if theory else "")))
        return Walk(key, [Position(start, [*self._materials.rules, *(theory.rules if theory else ())])], _play)

    def _take(self, work: Work, action: Action) -> None:
        walk = self._walk(work)
        step = walk.here().offer(action)
        walk.go_on(work, [(Turn("step", step.rule, action.number), step)])

    def _run(self, how: _Run, work: Work, _: Action) -> str:
        walk = self._walk(work)
        steps = _run_from(walk.here(), how)
        walk.go_on(work, [(Turn(how, step.rule, number), step) for number, step in enumerate(steps)])
        return "" if steps else "This is a normal form." if how == "finish" else f"There is nothing to {how}."

    def preview(self, work: Work, action: Action) -> View:
        """Describe where a step would lead."""
        theory = self._theory(work)
        return self._walk(work).here().preview(action, self._easel, theory.styles if theory else {})

    def derivation(self, work: Work) -> Derivation:
        """Return the steps taken so far."""
        walk, theory = self._walk(work), self._theory(work)
        derivation = Derivation(walk.starts[0].diagram, walk.steps())
        vars(derivation)["styles"] = theory.styles if theory else {}
        return derivation

    def view(self, work: Work) -> View:
        """Describe the picture, the steps on offer and those taken."""
        view: View = {
            "compositions": [*COMPOSITIONS],
            "diagrams": [*self._materials.diagrams],
            "theories": self._theories.names(work),
            "exports": ["picture", "derivation", "python"],
        }
        if self._given(work) is not None or work.sentence.text.strip():
            try:
                walk, theory = self._walk(work), self._theory(work)
                view |= walk.view() | {"sides": [walk.here().view(self._easel, theory.styles if theory else {})]}
                view["formula"] = cupcap.formula(walk.here().diagram)
            except CupcapError as error:
                view["error"] = str(error)
        return view

    def export(self, work: Work, what: str, suffix: str) -> Download:
        """Give the diagram as it stands, the derivation, or Python that takes the same steps."""
        derivation = self.derivation(work)
        if what == "picture":
            return picture_file("diagram", suffix, cupcap.draw, derivation.result, styles=vars(derivation)["styles"])
        if what != "python":
            return picture_file("derivation", suffix, cupcap.draw, derivation, steps="all")
        walk = self._walk(work)
        steps = ["start, steps = diagram, []", *_step_code(walk)]
        end = ["derivation = cupcap.Derivation(start, steps)", "print(derivation)"]
        end += ["derivation.draw('derivation.svg', theme='colour', steps='all')"]
        return script_file("derivation", self._start_code(work), self._rule_code(work), steps, end)

    def _start_code(self, work: Work) -> list[str]:
        if (given := self._given(work)) is not None:
            return [f"diagram = cupcap.Diagram.from_json({given.to_json()!r})"]
        meaning = self._sentences.meaning(work.sentence, links=False)
        return [*meaning.setup_code(), *meaning.code(evaluates=False)]

    def _rule_code(self, work: Work) -> list[str]:
        lines = ["rules = []"]
        for rule in self._materials.rules:
            lhs, rhs = (f"cupcap.Diagram.from_json({side.to_json()!r})" for side in (rule.lhs, rule.rhs))
            lines += [f"rules += [cupcap.Rule({rule.name!r}, {lhs}, {rhs}, {rule.convex}, {rule.backwards})]"]
        return lines + ([*self._theories.code(work, work.rules), "rules += theory.rules"] if self._theory(work) else [])


def _run_from(position: Position, how: str) -> Sequence[Step]:
    if how not in position.runs:
        rules = position.rules if how == "finish" else None
        position.runs[how] = derive(position.diagram, rules, fuse=how != "yank", yank=how != "fuse")
    return position.runs[how]


def _play(walk: Walk, turn: Turn) -> Step:
    """A turn of a run is counted from where that run began."""
    if turn.side or (turn.how != "step" and turn.number > walk.at):
        raise CupcapError("This turn belongs to no run.")
    steps = walk.here().offers if turn.how == "step" else _run_from(walk.here(0, walk.at - turn.number), turn.how)
    if turn.number >= len(steps) or steps[turn.number].rule != turn.rule:
        raise CupcapError("This step is not on offer.")
    return steps[turn.number]


def _step_code(walk: Walk) -> Iterator[str]:
    """Write the moves. Each starts at a turn that follows no other."""
    starts = [at for at, turn in enumerate(walk.turns[: walk.at]) if not turn.follows]
    for start, end in zip(starts, [*starts[1:], walk.at], strict=False):
        turn, position = walk.turns[start], walk.here(0, start)
        if turn.how == "step":
            offers = position.offers[: turn.number]
            number = sum(step.rule == turn.rule for step in offers)
            yield f"steps += [[s for s in cupcap.next_steps(diagram, rules) if s.rule == {turn.rule!r}][{number}]]"
        else:
            option = {"yank": "fuse=False", "fuse": "yank=False"}.get(turn.how, "rules")
            yield f"steps += cupcap.derive(diagram, {option})[:{end - start}]"
        yield "diagram = steps[-1].diagram"
