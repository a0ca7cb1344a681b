"""The experiments, beside the scripts that a researcher would write with NumPy and SciPy."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from benchmarks.harness import Row, measure, seconds
from cupcap import Model, disambiguate, entailment, entailment_experiment, entanglement, experiment, paraphrase
from cupcap.experiments.statistics import Bootstrap, spearman


def rows(data: Path) -> Iterator[Row]:
    ratings = data / "ratings"
    tables = [ratings / f"{name}.txt" for name in ("GS2011", "KS2014", "ML2010")]
    yield measure("experiment: Tables 2 to 4 with 1,000 resamples, model opened afresh", lambda: experiment(tables))
    yield measure("experiment: RELPRON", lambda: experiment(ratings / "RELPRON-dev.txt"))
    with tempfile.TemporaryDirectory() as folder:
        lines = (ratings / "SICK-train.txt").read_text().splitlines(keepends=True)
        (small := Path(folder, "small.txt")).write_text("".join(lines[:451]))
        yield measure(
            "experiment: 450 pairs of SICK",
            lambda: experiment(small),
            tenfold=lambda: experiment(ratings / "SICK-train.txt"),
        )
        yield measure("entailment_experiment: 900 pairs of SICK", lambda: entailment_experiment(small, small))
    yield _bootstrap()
    yield from _entanglement(model := Model.load())
    pairs = [("programme faces difficulty", "project hits problem"), ("man shut doors", "gentleman closed eyes")]
    yield measure("paraphrase: two pairs", lambda: paraphrase(pairs, model))
    yield measure("disambiguate: two senses", lambda: disambiguate("man drew sword", "drew", ["pull", "sketch"], model))
    yield measure("entailment: one pair", lambda: entailment("an old dog runs", "an animal moves", model))


def _bootstrap() -> Row:
    rng = np.random.default_rng(0)
    cosines, ratings = rng.random(2000), rng.integers(1, 8, (2000, 12))

    def ours(pairs: int = 200) -> np.ndarray:
        units = np.repeat(np.arange(pairs), 12)
        return Bootstrap().draws(spearman(cosines[units], ratings[:pairs].ravel(), units), pairs)

    def loop() -> list[float]:
        resamples = np.random.default_rng(0).integers(200, size=(1000, 200))
        return [spearmanr(np.repeat(cosines[drawn], 12), ratings[drawn].ravel()).statistic for drawn in resamples]

    np.testing.assert_allclose(ours()[1:], loop(), atol=1e-12)
    work = "Spearman's ρ on 1,000 resamples of 200 pairs with 2,400 ratings"
    return measure(work, ours, ("scipy.stats.spearmanr in a loop", loop), tenfold=lambda: ours(2000))


def _entanglement(model: Model) -> Iterator[Row]:
    verbs = [row["word"] for row in entanglement(None, model, "eq13", mean=False).records()]
    sample = verbs[:: len(verbs) // 100]

    def dense() -> list[float]:
        cosines = []
        for verb in sample:
            vectors, subjects, objects, counts = model.meanings.triples(verb, None)
            whole = (subjects >= 0) & (objects >= 0)
            values = np.linalg.svd((vectors[subjects[whole]].T * counts[whole]) @ vectors[objects[whole]], False, False)
            cosines.append(values[0] / np.linalg.norm(values))
        return cosines

    ours = [row["cosine"] for row in entanglement(sample, model, "eq13").records()]
    np.testing.assert_allclose(ours, dense(), atol=1e-5)
    work = f"entanglement: Eq 13 for {len(sample)} verbs of all frequencies"
    yield measure(work, lambda: entanglement(sample, model, "eq13"), ("NumPy's SVD of each matrix", dense))
    yield measure("entanglement: every tensor of one verb", lambda: entanglement("play", model))
    yield Row("entanglement: every tensor of the built-in model", seconds(lambda: entanglement(None, model)))
