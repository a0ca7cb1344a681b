"""How well each composition agrees with people: Tables 2 to 4 of the 2014 paper, for any file of ratings."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cupcap.errors import CupcapError
from cupcap.experiments.rated_tasks import BAGS, Ordering, Ranking, Scored
from cupcap.experiments.ratings import Ratings, read_ratings
from cupcap.experiments.reports import Report, ReportTable
from cupcap.experiments.scoring import Nearness, Scorer, given_or_built_in
from cupcap.experiments.statistics import Bootstrap, estimate
from cupcap.experiments.stimuli import require_pinned
from cupcap.grammar.parsing import Words
from cupcap.io.files import StrPath
from cupcap.semantics.compositions import COMPOSITIONS, Choice, configure
from cupcap.semantics.models.model import Model
from cupcap.semantics.sources import Array

_FROBENIUS = ("copy-subject", "copy-object", "frobenius-additive")
_LEARNT = ("regression", "regression-rank-1")
ROWS = {
    "subject-verb-object": (
        *("verb-only", *BAGS, "relational", "rank-1", "separable", *_FROBENIUS),
        *("frobenius-multiplicative", "frobenius-tensored", "default"),
    ),
    **dict.fromkeys(("verb-object", "subject-verb"), ("verb-only", "holistic", *BAGS, *_LEARNT, "default")),
    **dict.fromkeys(("adjective-noun", "compound-noun"), ("holistic", *BAGS, *_LEARNT, "default")),
    "relative-clause": (*BAGS, *_FROBENIUS, "default"),
    "sentence": (*BAGS, "default"),
}
"""The compositions that each kind of phrase is scored with, unless others are asked for."""

PEOPLE = "human agreement"

_HEADINGS = {
    "composition": "Composition",
    "cosine": "Cosine",
    "euclidean": "Euclidean",
    "scored": "Scored",
    "guessed": "Guessed",
}
_MOST_OF_AN_ERROR = 200

Compositions = str | Sequence[str] | Mapping[str, Choice]
_Task = Ordering | Ranking


class _Result(NamedTuple):
    scored: Scored
    draws: dict[tuple[str, str], Array]
    error: CupcapError | None


def experiment(
    ratings: StrPath | Iterable[StrPath],
    model: Model | None = None,
    compositions: Compositions | None = None,
    *,
    lexicon: Words | None = None,
    pin: Words | None = None,
    against: str | None = None,
    resamples: int = 1000,
    seed: int = 0,
    progress: Callable[[int, int], object] | None = None,
) -> Report:
    """Score compositions against files of people's ratings, with tables for each kind of phrase in each file.

    `compositions` are names, or `"all"`, or a mapping from labels to compositions of your own. By default they are the
    2014 paper's rows and the model's own. With `against`, each figure is the lead over that composition.

    >>> from pathlib import Path
    >>> _ = Path("vectors.txt").write_text("owls 1 0\\nhawks 2 1\\nspoons 0 1\\n")
    >>> _ = Path("pairs.csv").write_text("owls,hawks,6\\nhawks,spoons,2\\nowls,spoons,1\\n")
    >>> report = experiment("pairs.csv", Model.from_files("vectors.txt"), "additive")
    >>> [(row["composition"], row["cosine"], row["scored"]) for row in report.records()]
    [('additive', 1.0, 3)]
    """
    bootstrap, chosen = Bootstrap(resamples, seed), _chosen(compositions)
    base: dict[str, Choice] = {} if against is None else {against: against}
    for choice in (base | chosen).values():
        configure(choice, "vectors", cubes=False)
    paths = [ratings] if isinstance(ratings, str | PathLike) or not isinstance(ratings, Iterable) else list(ratings)
    if not all(isinstance(path, str | PathLike) for path in paths):
        raise CupcapError("experiment takes the path of a file of ratings, or a list of paths.")
    model, done, tables = given_or_built_in(model), 0, list[ReportTable]()
    sets = [(Path(path).name, found) for path in paths for found in read_ratings(path)]
    rated = [found for _, found in sets if isinstance(found, Ratings)]
    require_pinned(pin, (item for found in rated for pair in found.pairs for item in pair))
    tasks = [
        (name, Ordering(found, lexicon, pin) if isinstance(found, Ratings) else Ranking(found)) for name, found in sets
    ]
    plans = [{**base, **(chosen or {name: name for name in ROWS[task.kind]})} for _, task in tasks]
    for (name, task), choices in zip(tasks, plans, strict=True):
        results = {}
        for label, choice in choices.items():
            scorer = Scorer(model, choice)
            results[label] = _resampled(task, task.score(scorer), bootstrap)._replace(error=scorer.error)
            if progress:
                progress(done := done + 1, sum(map(len, plans)))
        if against is None and (people := task.people()):
            results[PEOPLE] = _resampled(task, people, bootstrap)
        tables += _tables(task, {"file": name, "kind": task.kind}, results, against)
        tables[-1].notes.extend(_notes(task, results, bootstrap))
    return Report(tables)


def _chosen(compositions: Compositions | None) -> dict[str, Choice]:
    if compositions is None or isinstance(compositions, Mapping):
        return dict(compositions or {})
    names = [compositions] if isinstance(compositions, str) else compositions
    if not (isinstance(names, Sequence) and all(isinstance(name, str) for name in names)):
        raise CupcapError('Give compositions by name, or in a mapping such as {"mine": composition}.')
    # Only training makes the tensors that these two readers need.
    every = [name for name in COMPOSITIONS if name not in ("cups", "stairs")]
    return {name: name for given in names for name in (every if given == "all" else [given])}


def _resampled(task: _Task, scored: Scored, bootstrap: Bootstrap) -> _Result:
    figures = scored.figures
    draws = bootstrap.draws(lambda weights: np.array([figure(weights) for figure in figures.values()]), task.units)
    return _Result(scored, dict(zip(figures, draws, strict=True)), None)


def _tables(
    task: _Task, source: dict[str, str], results: dict[str, _Result], against: str | None
) -> Iterator[ReportTable]:
    base, lead = ({}, {}) if against is None else (results[against].draws, {"against": against})
    for statistic in task.statistics:
        rows: list[dict[str, Any]] = []
        for label, (scored, draws, error) in results.items():
            keys = [(statistic, measure) for measure in Nearness._fields if (statistic, measure) in draws]
            if keys and label != against:
                figures = {key[1]: estimate(draws[key] - base.get(key, 0)) for key in keys}
                coverage = {"total": task.items, "scored": int(scored.covered.sum()), "guessed": scored.guessed}
                row = {**source, "statistic": statistic, "composition": label, **lead, **figures, **coverage}
                rows.append(row | {"error": error and str(error)})
        title = f"{source['file']}, {source['kind']}: {statistic}" + f", less that of {against}" * bool(against)
        yield ReportTable(title, _HEADINGS, rows)


def _notes(task: _Task, results: dict[str, _Result], bootstrap: Bootstrap) -> Iterator[str]:
    yield f"{task.summary} {task.note}".strip()
    if bootstrap.resamples:
        yield (
            f"Brackets hold 95% intervals, from {bootstrap.resamples:,} resamples of the {task.unit} with seed "
            f"{bootstrap.seed}."
        )
    yield f"Distances are negated, so more is better. Guessed {task.item} are scored with a stand-in for some tensor."
    if PEOPLE in results:
        yield "Human agreement is ρ between each rating and the mean of its pair's other ratings."
    gaps: dict[tuple[int, str], list[str]] = {}
    for label, (scored, _, error) in results.items():
        if error:
            gaps.setdefault((task.items - int(scored.covered.sum()), str(error)), []).append(label)
    for (left, reason), labels in gaps.items():
        shortened = reason[:_MOST_OF_AN_ERROR] + "…" * (len(reason) > _MOST_OF_AN_ERROR)
        yield f"{', '.join(labels)}: {left:,} of {task.items:,} left out. The first cause: {shortened}"
