"""Proving: a theory's text with its errors, and one theorem whose sides are rewritten until they meet."""

import re
from functools import lru_cache
from itertools import chain
from pathlib import PurePath

import cupcap
from cupcap.errors import CupcapError
from cupcap.rewrite.proofs.proof import Proof
from cupcap.rewrite.theories.presentation import is_chyp
from cupcap.rewrite.theories.theory import Theory
from cupcap.workbench.jobs.background import BackgroundSearch
from cupcap.workbench.jobs.easel import Easel
from cupcap.workbench.jobs.goal import Goal
from cupcap.workbench.jobs.job import Download, picture_file, script_file
from cupcap.workbench.jobs.theory_texts import TheoryTexts
from cupcap.workbench.jobs.walk import history_actions
from cupcap.workbench.materials import Materials
from cupcap.workbench.work import Action, Actions, Trail, View, Work, other_names

_STARTS = {
    ".rules": "box f, g: a -> a\n\nsquare: f >> f = g\n\ntheorem commute: f >> g = g >> f\n",
    ".chyp": "gen f : 1 -> 1\ngen g : 1 -> 1\n\nrule square : f ; f = g\n\nrewrite commute : f ; g = g ; f\n",
}
# A search that ends this soon is answered at once.
_PATIENCE = 0.03


class ProofJob:
    """The tab for proofs. One search runs at a time."""

    def __init__(self, materials: Materials) -> None:
        self.theories, self._easels = TheoryTexts(materials), (Easel(), Easel())
        self._verdicts = lru_cache(maxsize=8)(Theory.check)
        self._goals = lru_cache(maxsize=8)(lambda theory, theorem: Goal(theory, theorem, self._verdicts(theory)))
        self._search: BackgroundSearch | None = None
        self.actions: Actions = {
            **history_actions(lambda work: self._goal(work).walk),
            "theory": lambda work, action: setattr(work, "theory", action.name),
            "theorem": lambda work, action: setattr(work, "theorem", action.name),
            "type theory": lambda work, action: self.theories.write(work, action.name, action.text),
            "new theory": lambda work, action: self._add(work, f"theory{action.name}", _STARTS.get(action.name, "")),
            "open theory": lambda work, action: self._add(work, action.name, action.text),
            "revert": self._revert,
            "take": self._take,
            "replay": self._replay,
            "adopt": lambda work, _: self.theories.write(work, self._name(work), self._goal(work).completed()),
            "search": self._start_search,
            "poll": self._poll,
            "cancel": self._cancel,
        }

    def _name(self, work: Work) -> str:
        names = self.theories.names(work)
        return work.theory if work.theory in names else names[0]

    def _goal(self, work: Work) -> Goal:
        theory = self.theories.parsed(work, self._name(work))
        if not (theorems := theory.theorems):
            example = "rewrite name : left = right" if is_chyp(theory.name) else "theorem name: left = right"
            raise CupcapError(f'This theory has no theorem yet. Add a line like "{example}".')
        goal: Goal = self._goals(theory, next((each for each in theorems if each.title == work.theorem), theorems[0]))
        goal.walk.follow(work)
        return goal

    def _add(self, work: Work, name: str, text: str) -> None:
        """Take another name, if the theory would replace a user's own."""
        names, taken = chain([name], other_names(name)), {*work.drafts, *self.theories.given}
        work.theory = next(each for each in names if each not in taken or self.theories.text(work, each) == text)
        self.theories.write(work, work.theory, text)

    def _revert(self, work: Work, _: Action) -> None:
        work.drafts.pop(self._name(work), None)

    def _take(self, work: Work, action: Action) -> None:
        goal = self._goal(work)
        goal.walk.go_on(work, [goal.turn(goal.walk.here(action.side).offer(action), action.side)])

    def _replay(self, work: Work, _: Action) -> None:
        """Put the proof that the file gives into the history."""
        goal = self._goal(work)
        if goal.verdict.proof is None:
            raise CupcapError("The file has no proof of this theorem.")
        steps = [step for step in goal.verdict.proof if step.equation]
        if any(step.equation not in goal.walk.starts[0].rules for step in steps):
            raise CupcapError("This proof simplifies with lemmas of its own, so it cannot be taken step by step.")
        work.trails.get(goal.walk.key, Trail()).at = 0
        goal.walk.follow(work).go_on(work, [goal.turn(step, 0) for step in steps])

    def _start_search(self, work: Work, action: Action) -> str:
        goal = self._goal(work)
        self._cancel(work, action)
        self._search = BackgroundSearch(goal.walk.here(0).diagram, goal.walk.here(1).diagram, goal.equations)
        work.search = self._search.name
        self._search.thread.join(_PATIENCE)
        return self._poll(work, action)

    def _poll(self, work: Work, _: Action) -> str:
        goal = self._goal(work)
        if (search := self._running(work, goal)) is None or search.thread.is_alive():
            return ""
        work.search = ""
        if not isinstance(search.outcome, Proof):
            return search.outcome
        goal.walk.go_on(work, [goal.turn(step, 0) for step in search.outcome])
        return ""

    def _cancel(self, work: Work, _: Action) -> None:
        if self._search:
            self._search.cancel()
        self._search, work.search = None, ""

    def _running(self, work: Work, goal: Goal | None) -> BackgroundSearch | None:
        """Return the work's search. It is cancelled once the sides are no longer those that it set out from."""
        search = self._search
        if search and search.name == work.search:
            if goal and all(goal.walk.here(side).diagram is search.ends[side] for side in (0, 1)):
                return search
            search.cancel()
        work.search = ""
        return None

    def preview(self, work: Work, action: Action) -> View:
        """Describe where a step would lead."""
        goal = self._goal(work)
        return goal.walk.here(action.side).preview(action, self._easels[action.side], goal.theory.styles)

    def derivation(self, work: Work) -> Proof:
        """Return the proof, or until the sides meet, the steps from the left side."""
        goal = self._goal(work)
        return goal.proof() if goal.is_met else goal.halves()[0]

    def view(self, work: Work) -> View:
        """Describe the theory, what is wrong on which line, and the theorem as it stands."""
        name = self._name(work)
        view: View = {
            "theories": self.theories.names(work),
            "theory": name,
            "text": self.theories.text(work, name),
            "draft": "" if name not in work.drafts else "own" if self.theories.original(name) is None else "edited",
            "marks": [],
            "exports": ["theory"],
        }
        try:
            verdicts = self._verdicts(self.theories.parsed(work, name))
            view["theorems"] = [{"name": each.name, "status": each.status} for each in verdicts]
            view["marks"] = [
                {"line": each.line, "status": each.status, "text": "\n  ".join([each.reason, *each.options])}
                for each in verdicts
            ]
            view |= self._goal_view(work, self._goal(work))
        except CupcapError as error:
            self._running(work, None)
            view["error"] = str(error)
            if error.file == name and error.line:
                text = re.sub(r"^.*?, line \d+: ", "", str(error), count=1)
                view["marks"].append({"line": error.line, "status": "error", "text": text})
        return view

    def _goal_view(self, work: Work, goal: Goal) -> View:
        walk, search = goal.walk, self._running(work, goal)
        # These come first, since they refuse what is too large.
        sides = [walk.here(side).view(self._easels[side], goal.theory.styles) for side in (0, 1)]
        is_met = goal.is_met
        return walk.view() | {
            "theorem": goal.theorem.title,
            "one_way": goal.theorem.one_way,
            "holds": goal.verdict.holds,
            "sides": sides,
            "spellings": goal.spellings,
            "met": is_met,
            "search": search and {"diagrams": search.diagrams, "seconds": search.seconds},
            "exports": ["picture", "derivation", *(["proof"] if is_met else []), "theory", "python"],
        }

    def export(self, work: Work, what: str, suffix: str) -> Download:
        """Give the two sides, the steps, the theory as it is typed or with the proof, or Python for the proof."""
        name = self._name(work)
        if what == "theory":
            return Download(PurePath(name).name, self.theories.text(work, name).encode())
        goal = self._goal(work)
        if what == "proof":
            return self._proof_file(work, goal)
        if what == "python":
            return script_file("proof", self.theories.code(work, name), _proof_code(goal))
        styles, steps = goal.theory.styles, [step for half in goal.halves() for step in half]
        if what == "picture" or not steps:
            sides, note = [goal.walk.here(side).diagram for side in (0, 1)], "" if goal.is_met else "?"
            return picture_file("sides", suffix, cupcap.draw_equation, sides, notes=note, styles=styles)
        return picture_file("proof", suffix, cupcap.draw, goal.proof() if goal.is_met else steps, styles=styles)

    def _proof_file(self, work: Work, goal: Goal) -> Download:
        """Turn the theorems that are still unproved into comments, so that the whole file checks."""
        name = goal.theory.name
        theory = self.theories.parsed(work, name, goal.completed())
        text, verdicts = theory.text, theory.check()
        unproved = [theorem for theorem, verdict in zip(theory.theorems, verdicts, strict=True) if not verdict.holds]
        for theorem in reversed(unproved):
            if theorem.title == goal.theorem.title:
                raise CupcapError(f"This proof does not check once written: {verdicts[theory.theorems.index(theorem)]}")
            comment = "\n".join(f"# {line}" for line in text[theorem.span].split("\n"))
            text = f"{text[: theorem.span.start]}{comment}\n{text[theorem.span.stop :].removeprefix(chr(10))}"
        notes = (
            [f"Unproved, and so left as comments: {', '.join(each.title for each in unproved)}."] if unproved else []
        )
        if imports := self.theories.own_imports(work, name):
            notes += [f"Keep the file beside its imports: {', '.join(imports)}."]
        path = PurePath(name)
        return Download(f"{path.stem}-proved{path.suffix}", text.encode(), " ".join(notes))


def _proof_code(goal: Goal) -> list[str]:
    walk, names = goal.walk, ("left", "right")
    lines = [
        f"theorem = next(each for each in theory.theorems if each.title == {goal.theorem.title!r})",
        "left, right = cupcap.Proof(theorem.lhs), cupcap.Proof(theorem.rhs)",
        "rules = {}",
        "for rule in theory.rules:",
        "    rules.setdefault(rule.name, []).append(rule)",
    ]
    for turn, position in zip(walk.turns[: walk.at], walk.positions, strict=False):
        side, by = names[turn.side], ""
        if position.step and (used := position.step.equation):
            by = f", by=rules[{turn.rule!r}][{[*goal.named(turn)].index(used)}]{'.reverse()' if turn.backwards else ''}"
        lines += [f"{side} = {side}.then(theory.term({turn.term!r}){by})"]
    if not goal.is_met:
        return [*lines, "print(left, right, sep='\\n\\n')"]
    end = ["proof = left + right.reverse()", "print(proof, proof.check(), sep='\\n')"]
    return [*lines, *end, "proof.draw('proof.svg', theme='colour', styles=theory.styles)"]
