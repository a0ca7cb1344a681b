"""A sentence: its readings, its words' types and wirings, its formula and vector, and its likeness to another."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

import cupcap
from cupcap.errors import CupcapError, TensorError
from cupcap.semantics.comparing.contributions import Contributions
from cupcap.semantics.compositions import COMPOSITIONS
from cupcap.semantics.embedding.precision import cosines, no_cosine
from cupcap.workbench.jobs.easel import Easel
from cupcap.workbench.jobs.job import Download, picture_file, script_file
from cupcap.workbench.jobs.meaning import Meaning, Request
from cupcap.workbench.materials import Materials
from cupcap.workbench.work import Action, Actions, SentenceChoices, View, Work

MAX_PLOTTED = 600


class SentenceJob:
    """The tab for a sentence."""

    def __init__(self, materials: Materials) -> None:
        self._materials, self._easel = materials, Easel()
        self._meaning = lru_cache(maxsize=32)(lambda request: Meaning(request, materials))
        self._inset = lru_cache(maxsize=32)(lambda wiring: Easel().show(wiring))
        self.actions: Actions = {
            "type": _type,
            "type second": lambda work, action: setattr(work.sentence, "second", action.text),
            "reading": self._choose_reading,
            "composition": _choose_composition,
            "pin": self._pin,
            "open": lambda work, action: _toggle(work.sentence.opened, action.name),
            "open all": self._open_all,
            "separate": self._separate,
        }

    def meaning(self, choices: SentenceChoices, links: bool = True) -> Meaning:
        """Return the first sentence at each stage. Without `links`, a verb model has the papers' wiring throughout."""
        return self._meaning(Request.of(choices)._replace(links=links))

    def _second(self, choices: SentenceChoices) -> Meaning:
        return self.meaning(replace(choices, text=choices.second, reading=0))

    def _choose_reading(self, work: Work, action: Action) -> None:
        work.sentence.reading = action.number
        self.meaning(work.sentence)

    def _pin(self, work: Work, action: Action) -> None:
        choices = work.sentence
        choices.reading = 0
        choices.pins.pop(action.name, None)
        if action.text.strip():
            choices.pins[action.name] = action.text.strip()
            self.meaning(choices)

    def _open_all(self, work: Work, action: Action) -> None:
        work.sentence.opened = [word.name for word in self.meaning(work.sentence).words] if action.number else []

    def _separate(self, work: Work, action: Action) -> None:
        choices = work.sentence
        if action.name not in choices.separated and action.name not in self.meaning(choices).separable:
            raise CupcapError(f'Under this composition, "{action.name}" has no tensor with two legs to separate.')
        _toggle(choices.separated, action.name)

    def view(self, work: Work) -> View:
        """Describe the picture and all that stands beside it."""
        choices = work.sentence
        view: View = {"compositions": [*COMPOSITIONS], "exports": ["picture", "python"]}
        if choices.text.strip():
            for part in self._picture, self._words, self._formula, self._vector, self._comparison:
                try:
                    view |= part(self.meaning(choices), choices)
                except CupcapError as error:
                    view["comparison_error" if part == self._comparison else "error"] = str(error)
                    break
        return view

    def _picture(self, meaning: Meaning, choices: SentenceChoices) -> View:
        triples = [[part for part in triple if part] for triple in cupcap.triples(meaning.parsed)]
        return {"picture": self._easel.show(meaning.shown(choices.opened)), "triples": triples}

    def _words(self, meaning: Meaning, choices: SentenceChoices) -> View:
        words = [
            {
                "name": word.name,
                "type": str(word.cod),
                "pinned": word.name in choices.pins,
                "opened": word.name in choices.opened,
                "separated": word.name in meaning.separated,
                "separable": word.name in meaning.separable,
            }
            for word in meaning.words
        ]
        insets = [{"name": name, "picture": self._inset(image)} for name, image in meaning.insets(choices.opened)]
        return {"words": words, "insets": insets}

    def _formula(self, meaning: Meaning, _: SentenceChoices) -> View:
        view: View = {"formula": cupcap.formula(meaning.normal), "einsum": meaning.plan.einsum}
        view["operands"] = [box.name for box in meaning.plan.boxes]
        if meaning.separated:
            view["influence"] = cupcap.influence(meaning.normal)._asdict()
        return view

    def _vector(self, meaning: Meaning, choices: SentenceChoices) -> View:
        if not choices.composition:
            return {}
        vector = meaning.vector.ravel()
        return {"vector": vector[:MAX_PLOTTED].tolist(), "size": vector.size, "guessed": meaning.guessed}

    def _comparison(self, first: Meaning, choices: SentenceChoices) -> View:
        if not choices.second.strip():
            return {}
        second = self._second(choices)
        if not choices.composition:
            return {"inner": cupcap.formula(cupcap.inner(first.normal, second.normal), real=True)}
        if first.vector.shape != second.vector.shape:
            raise TensorError(f"The two have shapes {first.vector.shape} and {second.vector.shape}, and so no cosine.")
        (cosine,) = cosines(*(np.array([side.vector.ravel()], float) for side in (first, second)))
        if np.isnan(cosine):
            raise no_cosine()
        table = Contributions.between(first.shares, second.shares)
        shares = {
            "composition": first.sharing,
            "cosine": table.cosine,
            "rows": [*zip(table.rows, table.values.sum(axis=1).tolist(), strict=True)],
            "columns": [*zip(table.columns, table.values.sum(axis=0).tolist(), strict=True)],
            "values": table.values.tolist(),
        }
        return {"cosine": float(cosine), "shares": shares}

    def export(self, work: Work, what: str, suffix: str) -> Download:
        """Give the picture, or Python for it and for the numbers."""
        choices = work.sentence
        meaning = self.meaning(choices)
        if what != "python":
            return picture_file("sentence", suffix, cupcap.draw, meaning.shown(choices.opened))
        results = [*meaning.drawing_code(choices.opened), "print(cupcap.formula(cupcap.normalize(diagram)))"]
        results += ["print(vector)"] if choices.composition else []
        comparison: list[str] = []
        if choices.second.strip():
            comparison = self._second(choices).code("other_")
            if choices.composition:
                comparison += [
                    "cosine = (vector * other_vector).sum() / ((vector**2).sum() * (other_vector**2).sum()) ** 0.5",
                    "print(cosine)",
                    f"print(model.contributions(sentence, other_sentence, {meaning.sharing!r}))",
                ]
            else:
                comparison += ["print(cupcap.formula(cupcap.inner(diagram, other_diagram), real=True))"]
        return script_file("sentence", meaning.setup_code(), meaning.code(), results, comparison)


def _type(work: Work, action: Action) -> None:
    work.sentence.text, work.sentence.reading = action.text, 0


def _choose_composition(work: Work, action: Action) -> None:
    if action.name and action.name not in COMPOSITIONS:
        raise CupcapError(f"Choose a composition from: {', '.join(COMPOSITIONS)}.")
    work.sentence.composition = action.name


def _toggle(names: list[str], name: str) -> None:
    if name in names:
        names.remove(name)
    else:
        names.append(name)
