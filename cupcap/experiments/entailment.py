"""The 2019 paper's third task: directed entailment, by the inclusion of vectors and by hyponymy."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from cupcap.backends.contraction.tensors import RangeError
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box
from cupcap.errors import TensorError
from cupcap.experiments.ratings import read_entailments
from cupcap.experiments.reports import Report, ReportTable
from cupcap.experiments.scoring import Scorer
from cupcap.experiments.statistics import Bootstrap, area_under_curve, best_threshold, estimate, mean
from cupcap.experiments.stimuli import Analysis, diagrams_of, require_pinned, text_of
from cupcap.grammar.parsing import Words, parse
from cupcap.io.files import StrPath
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.semantics.compositions import Choice
from cupcap.semantics.embedding.tensor_cache import LackError
from cupcap.semantics.mixed.densities import Densities, Kinds
from cupcap.semantics.mixed.inference import sentence_hyponymy
from cupcap.semantics.models.guesses import spelling_vector
from cupcap.semantics.models.model import Model, Sentence
from cupcap.semantics.models.word_data import WordData
from cupcap.semantics.sources import Array

SKEW = 0.99
"""The share of the hypothesis in the mixture that a premise's divergence is taken from (Lee 1999)."""
MEASURES = ("inclusion", "clarke", "divergence")
COMPOSITIONS = ("multiplicative", "additive")
"""A product comes first, since there a modifier narrows the features, as it narrows the meaning. A sum widens them."""

# A degree that is 1 but for rounding must meet a threshold of 1.
_DECIMALS = 6

_HEADINGS = {"composition": "Composition", "measure": "Measure", "threshold": "Threshold", "accuracy": "Accuracy"}


class VanishedError(TensorError):
    """A sentence whose vector has no features to compare."""


def degrees(premise: Array, hypothesis: Array) -> Array:
    """Return how far one non-negative vector entails another, from 0 to 1, by each of `MEASURES`. Zero gives NaN.

    >>> butterfly, vampire = np.array([0, 1, 3]), np.array([15, 9, 8])
    >>> degrees(butterfly, vampire).round(2).tolist(), degrees(vampire, butterfly).round(2).tolist()
    ([1.0, 1.0, 0.56], [0.53, 0.12, 0.34])
    """
    if min(premise.min(), hypothesis.min()) < 0:
        raise TensorError(
            "Entailment needs vectors with no negative numbers. Use such vectors, or a model from "
            '"cupcap build", with a composition such as "additive" or "multiplicative".'
        )
    if not (premise.any() and hypothesis.any()):
        return np.full(len(MEASURES), np.nan)
    has = premise > 0
    own, other = premise[has] / premise.sum(), hypothesis[has] / hypothesis.sum()
    own = own.clip(min=np.finfo(float).tiny)
    divergence = own @ np.log(own / (SKEW * other + (1 - SKEW) * own))
    clarke = np.minimum(premise, hypothesis).sum() / premise.sum()
    return np.array([1 - own @ (other == 0), clarke, 1 / (1 + divergence)]).round(_DECIMALS).clip(0, 1)


def overlap(premise: str, hypothesis: str) -> float:
    """Return the share of the hypothesis's distinct words that the premise has.

    >>> overlap("An old owl hoots.", "an owl sings")
    0.666...
    """
    have, need = (set(re.findall(r"\w+", text.casefold())) for text in (premise, hypothesis))
    return len(have & need) / (len(need) or 1)


class _Features:
    """A reduced model's words as non-negative weights of its context words."""

    default = COMPOSITIONS[0]

    def __init__(self, store: WordData) -> None:
        self.vector, self.size = store.features, len(store.contexts)

    def triples(self, verb: str, pos: str | None) -> None:
        """Verb matrices over so many contexts would be too large."""

    def guess(self, box: Box) -> Array | None:
        return spelling_vector(box.stem, self.size, signed=False) if box.role is None else None


def _non_negative(model: Model) -> Model:
    """Links give negative entries, so a verb model keeps the papers' wiring."""
    store = model.meanings
    if isinstance(store, WordData) and "features" in store.folder:
        return Model(_Features(store))
    return model.without_links()


def _explained(error: Exception, model: Model) -> Exception:
    if isinstance(error, LackError) and isinstance(model.meanings, _Features):
        return TensorError(
            "A reduced model has non-negative vectors only for words, so use additive, multiplicative or verb-only. "
            'For verb matrices, make a model with "cupcap build --recipe named".'
        )
    return error


def entailment(
    premise: Sentence,
    hypothesis: Sentence,
    model: Model | None = None,
    composition: Choice | None = None,
    *,
    lexicon: Words | None = None,
    pin: Words | None = None,
    on_guess: Callable[[str], object] | None = None,
    kinds: Kinds | None = None,
) -> dict[str, float]:
    """Return how far a premise entails a hypothesis, from 0 to 1, by each measure.

    - `inclusion`: the share of the premise's weight that lies on features of the hypothesis (Weeds and Weir 2003).
    - `clarke`: the share that the hypothesis's weights cover (Clarke 2009).
    - `divergence`: 1 / (1 + the skew divergence of the premise from the hypothesis).
    - `hyponymy`: how far each word of the hypothesis has one of the premise below it, minding negation. It takes no
      composition. `kinds`, such as `{"pet": ["dog", "cat"]}`, makes those words mixtures of their kinds.

    The composition is by default `multiplicative`, or `additive` where a sentence's words share no feature, so that
    their product vanishes. Under a composition that you name, such a sentence entails itself, and all else is an error.

    >>> from pathlib import Path
    >>> _ = Path("vectors.txt").write_text("vampire 15 9 8\\nbutterfly 0 1 3\\n")
    >>> entailment("butterfly", "vampire", Model.from_files("vectors.txt"))["inclusion"]
    1.0
    """
    densities = Densities(model, kinds, lexicon, pin)
    model = _non_negative(densities.model)
    a, b = (text if isinstance(text, Diagram) else parse(text, lexicon, pin=pin) for text in (premise, hypothesis))
    for choice in COMPOSITIONS if composition is None else [composition]:
        if not np.isnan(found := _pair_degrees(a, b, model, choice, on_guess)).any():
            densities.expect([a, b])
            return dict(zip(MEASURES, found.tolist(), strict=True)) | {"hyponymy": sentence_hyponymy(densities, a, b)}
    raise VanishedError(
        "One sentence's vector vanishes, as when its words share no feature, so it has no degree of entailment."
    )


def _pair_degrees(
    a: Diagram, b: Diagram, model: Model, composition: Choice, on_guess: Callable[[str], object] | None
) -> Array:
    try:
        found = degrees(*model.embed([a, b], composition, on_guess=on_guess).reshape(2, -1).astype(np.float64))
    except LackError as error:
        raise _explained(error, model) from None
    except RangeError:
        found = np.full(len(MEASURES), np.nan)
    if np.isnan(found).any() and equivalent(model.expand(a, composition), model.expand(b, composition), by="lemma"):
        found[:] = 1
    return found


def entailment_experiment(
    train: StrPath,
    test: StrPath,
    model: Model | None = None,
    compositions: str | Sequence[str] = COMPOSITIONS,
    *,
    lexicon: Words | None = None,
    pin: Words | None = None,
    resamples: int = 1000,
    seed: int = 0,
    kinds: Kinds | None = None,
) -> Report:
    """Fit each measure's threshold on one file of labelled pairs, and score it on another, beside word overlap.

    >>> from pathlib import Path
    >>> _ = Path("pairs.csv").write_text("old owls hoot,owls hoot,yes\\nowls hoot,frogs croak,no\\n")
    >>> entailment_experiment("pairs.csv", "pairs.csv").records()[-2]["measure"]
    'word overlap'
    """
    bootstrap, fitted, tested = Bootstrap(resamples, seed), read_entailments(train), read_entailments(test)
    pairs, labels = [pair for pair, _ in fitted + tested], np.array([label for _, label in fitted + tested])
    densities = Densities(model, kinds, lexicon, pin)
    require_pinned(pin, (item for pair, _ in fitted + tested for item in pair))
    diagrams = diagrams_of((item for pair in pairs for item in pair), lexicon, pin)
    parsed = [(diagrams[a], diagrams[b]) for a, b in pairs]
    scores = _all_degrees(parsed, _non_negative(densities.model), compositions)
    densities.expect(diagram for diagram in diagrams.values() if isinstance(diagram, Diagram))
    scores["", "hyponymy"] = np.array([_hyponymy(densities, *pair) for pair in parsed])
    scores["", "word overlap"] = np.array([overlap(text_of(a), text_of(b)) for a, b in pairs])
    scores["", "commoner answer"] = np.zeros(len(pairs))
    rows = [
        {"composition": composition, "measure": name, **_judged(values, labels, len(fitted), bootstrap)}
        for (composition, name), values in scores.items()
    ]
    note = (
        f"A pair counts as an entailment from the threshold up, which is fitted on the {len(fitted):,} pairs of "
        f"{Path(train).name}. Of the {len(tested):,} here, {labels[len(fitted) :].sum():,} are entailments. A pair "
        "that cannot be scored, as when a product has no features left, has degree 0. AUC is the area under the ROC "
        "curve."
    )
    headings = _HEADINGS | {"f1": "F1", "auc": "AUC", "scored": "Scored"}
    return Report([ReportTable(f"{Path(test).name}: entailment", headings, rows, [note])])


def _all_degrees(
    pairs: list[tuple[Analysis, Analysis]], model: Model, compositions: str | Sequence[str]
) -> dict[tuple[str, str], Array]:
    scores: dict[tuple[str, str], Array] = {}
    for composition in [compositions] if isinstance(compositions, str) else compositions:
        scorer = Scorer(model, composition)
        found = scorer.pairs(pairs, degrees, len(MEASURES))
        if scorer.error and np.isnan(found).all():
            raise _explained(scorer.error, model)
        found[[isinstance(a, Diagram) and a is b for a, b in pairs]] = 1
        scores |= {(composition, name): values for name, values in zip(MEASURES, found.T, strict=True)}
    return scores


def _hyponymy(densities: Densities, premise: Analysis, hypothesis: Analysis) -> float:
    if isinstance(premise, Diagram) and isinstance(hypothesis, Diagram):
        with suppress(LackError):
            return sentence_hyponymy(densities, premise, hypothesis)
    return np.nan


def _judged(values: Array, labels: Array, fitted: int, bootstrap: Bootstrap) -> dict[str, Any]:
    scored, values = int(np.count_nonzero(~np.isnan(values[fitted:]))), np.nan_to_num(values)
    threshold = best_threshold(values[:fitted], labels[:fitted])
    values, labels = values[fitted:], labels[fitted:]
    answers = values >= threshold
    return {
        "threshold": threshold,
        "accuracy": estimate(bootstrap.draws(mean((answers == labels) * 1.0), len(labels))),
        "f1": float(2 * (answers & labels).sum() / (answers.sum() + labels.sum() or 1)),
        "auc": area_under_curve(values, labels),
        "scored": scored,
    }
