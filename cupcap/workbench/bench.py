"""The one call behind the page and the widget: from some work and an action, to new work and what to show of it."""

from __future__ import annotations

from base64 import b64encode
from contextlib import suppress
from copy import deepcopy
from dataclasses import asdict
from threading import RLock
from time import sleep
from typing import TYPE_CHECKING, Any, cast

from cupcap.errors import CupcapError
from cupcap.io.collector import uncollected
from cupcap.workbench.examples import EXAMPLES
from cupcap.workbench.materials import Materials
from cupcap.workbench.work import (
    Action,
    SentenceChoices,
    View,
    Work,
    digest,
    other_names,
    read_record,
    read_work,
    require_limits,
)

if TYPE_CHECKING:
    from cupcap.rewrite.derivation import Derivation
    from cupcap.workbench.jobs.job import Job, SteppingJob


class Bench:
    """It keeps only caches and running searches, so any bench can go on with any page's work.

    >>> reply = Bench(Materials()).answer({"work": {"job": "sentence"}, "action": {"do": "type", "text": "owls hoot"}})
    >>> reply["work"]["sentence"]["text"], reply["view"]["formula"]
    ('owls hoot', 'owls ⊙ hoot')
    """

    def __init__(self, materials: Materials) -> None:
        self.materials = materials
        self._jobs: dict[str, Job] = {}
        self._lock = RLock()

    def job(self, name: str) -> Job:
        """Return a job. They are loaded late, so that the first screen does not wait for the library."""
        with self._lock:
            if not self._jobs:
                from cupcap.workbench.jobs.proof_job import ProofJob
                from cupcap.workbench.jobs.rewrite_job import RewriteJob
                from cupcap.workbench.jobs.sentence_job import SentenceJob

                sentence, proof = SentenceJob(self.materials), ProofJob(self.materials)
                rewrite = RewriteJob(self.materials, sentence, proof.theories)
                self._jobs = {"sentence": sentence, "rewrite": rewrite, "proof": proof}
            return self._jobs[name]

    def _stepping_job(self, work: Work) -> SteppingJob:
        return cast("SteppingJob", self.job("proof" if work.job == "proof" else "rewrite"))

    def derivation(self, work: Work) -> Derivation:
        """Return the steps of the proof, if that is the job on show, or else those of the rewriting."""
        with self._lock:
            return self._stepping_job(work).derivation(work)

    def warm_up(self) -> None:
        """Load what the first clicks will need, while the user is still reading."""
        spare = Bench(self.materials)
        for number in range(len(EXAMPLES)):
            with self._lock:
                spare.answer({"action": {"do": "example", "number": number}})
            # A lock is not handed to whoever waits for it, unless its owner pauses.
            sleep(0.002)

    @uncollected  # A full collection takes as long as several keystrokes.
    def answer(self, request: object) -> dict[str, Any]:
        """Act, and describe the outcome. An action that fails changes nothing, and its error is the `notice`."""
        if not isinstance(request, dict):
            raise CupcapError("A request has the fields work and action.")
        work, action = read_work(request.get("work")), read_record(Action, request.get("action", {}), "action")
        if action.do == "preview":
            return self._preview(work, action)
        reply: dict[str, Any] = {"notice": "", "refused": False}
        renamed = self._set_old_drafts_aside(work)
        try:
            reply |= self._act(changed := deepcopy(work), action)
            require_limits(changed)
            work = changed
        except CupcapError as error:
            reply |= {"notice": str(error), "refused": True}
        view = self._view(work)
        return reply | {"work": asdict(work), "view": view, "notice": " ".join([*renamed, reply["notice"]]).strip()}

    def _preview(self, work: Work, action: Action) -> dict[str, Any]:
        """It changes nothing. What goes wrong is told only if the step is taken."""
        with self._lock, suppress(CupcapError):
            return {"preview": self._stepping_job(work).preview(work, action)}
        return {"preview": {}}

    def _set_old_drafts_aside(self, work: Work) -> list[str]:
        """A draft must not hide a file that has changed since, or another of the same name."""
        given, notices = self.materials.theories, []
        for name in given.keys() & work.drafts.keys():
            if work.bases.get(name) != digest(given[name]) and (draft := work.drafts.pop(name)) != given[name]:
                other = next(each for each in other_names(name) if each not in given and each not in work.drafts)
                work.drafts[other] = draft
                notices.append(f"{name} is not the file that you edited here before. Your text is now {other}.")
        return notices

    def _act(self, work: Work, action: Action) -> dict[str, Any]:
        if action.do == "start":
            self._start(work)
        elif action.do == "job":
            work.job = read_work({"job": action.name}).job
        elif action.do == "example":
            _load_example(work, action.number)
        elif action.do != "show":
            with self._lock:
                return self._act_in_job(work, action)
        return {}

    def _act_in_job(self, work: Work, action: Action) -> dict[str, Any]:
        job = None if work.job == "examples" else self.job(work.job)
        if job and action.do == "export":
            name, content, note = job.export(work, action.name, action.text)
            return {"file": {"name": name, "base64": b64encode(content).decode()}, "notice": note}
        if not job or action.do not in job.actions:
            raise CupcapError(f'There is no action "{action.do[:50]}" here.')
        return {"notice": job.actions[action.do](work, action) or ""}

    def _start(self, work: Work) -> None:
        """Turn to the first of the files that were given."""
        if self.materials.diagrams:
            work.job, work.diagram = "rewrite", next(iter(self.materials.diagrams))
            work.rules = next(iter(self.materials.theories), work.rules)
        elif self.materials.theories:
            work.job, work.theory = "proof", next(iter(self.materials.theories))

    def _view(self, work: Work) -> View:
        if work.job == "examples":
            cards = [
                {"job": each.job, "title": each.title, "shown": each.shown, "about": each.about} for each in EXAMPLES
            ]
            return {"examples": cards}
        with self._lock:
            return self.job(work.job).view(work)


def _load_example(work: Work, number: int) -> None:
    if number >= len(EXAMPLES):
        raise CupcapError(f"There are only {len(EXAMPLES)} examples.")
    work.job, choices = EXAMPLES[number].job, deepcopy(EXAMPLES[number].choices)
    if work.job == "proof":
        work.theory, work.theorem = choices["theory"], choices["theorem"]
    else:
        work.sentence, work.diagram = SentenceChoices(**choices), ""
