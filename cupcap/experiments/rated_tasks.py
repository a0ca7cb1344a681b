"""The two tasks that ratings set a model: to order pairs as people did, and to rank clauses for a term."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cupcap.experiments.ratings import Descriptions, Ratings
from cupcap.experiments.scoring import Scorer, cross_nearness, pair_nearness
from cupcap.experiments.statistics import average_precision, mean, spearman
from cupcap.experiments.stimuli import Tagged, diagram_of, diagrams_of, kind_of, text_of
from cupcap.grammar.parsing import Words
from cupcap.semantics.sources import Array

BAGS = ("additive", "multiplicative")
SINGLE, MEANS, MAP = "Spearman's ρ over single ratings", "Spearman's ρ over pair means", "Mean average precision"

# Means that differ only by rounding are ties.
_DECIMALS = 10


class Scored(NamedTuple):
    """How one composition did."""

    figures: dict[tuple[str, str], Callable[[Array], Array]]
    """For each statistic and measure of nearness, a function of the units' weights."""
    covered: Array
    guessed: int | None


class Ordering:
    """Order pairs as people did. The units that are resampled are the pairs."""

    unit, item, note = "pairs", "pairs", ""

    def __init__(self, ratings: Ratings, lexicon: Words | None, pin: Words | None) -> None:
        diagrams = diagrams_of((item for pair in ratings.pairs for item in pair), lexicon, pin)
        self._pairs = [(diagrams[a], diagrams[b]) for a, b in ratings.pairs]
        self.units = self.items = len(self._pairs)
        kinds = Counter(map(kind_of, diagrams.values())) if ratings.kind == "sentence" else Counter([ratings.kind])
        self.kind = next((kind for kind, count in kinds.items() if 2 * count > kinds.total()), "sentence")
        self._ratings = np.concatenate([*ratings.pairs.values()])
        self._pair_of = np.repeat(np.arange(self.units), [*map(len, ratings.pairs.values())])
        self._counts, self._sums = np.bincount(self._pair_of), np.bincount(self._pair_of, self._ratings)
        self.statistics = [SINGLE, MEANS] if len(self._ratings) > self.units else [SINGLE]
        a, b = map(text_of, next(iter(ratings.pairs)))
        self.summary = f'Pairs: {self.units:,}, such as "{a}" and "{b}". Ratings: {len(self._ratings):,}.'

    def score(self, scorer: Scorer) -> Scored:
        """Correlate each measure with the ratings."""
        near, figures = pair_nearness(scorer, self._pairs), {}
        for measure, values in near._asdict().items():
            figures[SINGLE, measure] = spearman(values[self._pair_of], self._ratings, self._pair_of)
            if MEANS in self.statistics:
                means = (self._sums / self._counts).round(_DECIMALS)
                figures[MEANS, measure] = spearman(values, means, np.arange(self.units))
        covered = ~np.isnan(near.cosine)
        return Scored(figures, covered, scorer.count_guessed([self._pairs[at] for at in np.flatnonzero(covered)]))

    def people(self) -> Scored | None:
        """Score, as if it were a model, the mean of a pair's other ratings, if most pairs have others."""
        if (covered := self._counts > 1).mean() <= 0.5:
            return None
        others = np.where(covered, self._counts - 1, np.nan)[self._pair_of]
        means = ((self._sums[self._pair_of] - self._ratings) / others).round(_DECIMALS)
        return Scored({(SINGLE, "cosine"): spearman(means, self._ratings, self._pair_of)}, covered, None)


class Ranking:
    """Rank all the clauses for each term. The units that are resampled are the terms."""

    unit, item, note = "terms", "clauses", "Additive and multiplicative leave the pronoun out."
    kind = "relative-clause"

    def __init__(self, descriptions: Descriptions) -> None:
        places = {term: at for at, term in enumerate(dict.fromkeys(descriptions.terms))}
        self._terms, self._clauses = [*map(diagram_of, places)], descriptions.clauses
        self._term_of = np.array([places[term] for term in descriptions.terms])
        self.units, self.items, self.statistics = len(places), len(self._clauses), [MAP]
        term, clause = text_of(descriptions.terms[0]), text_of(self._clauses[0])
        self.summary = f'Terms: {self.units:,}, such as "{term}". Clauses: {self.items:,}, such as "{clause}".'

    def score(self, scorer: Scorer) -> Scored:
        """Average each term's precision over the clauses that the model can embed."""
        clauses = [diagram_of(_content(words) if scorer.composition in BAGS else words) for words in self._clauses]
        near = cross_nearness(list(scorer.rows(self._terms)), list(scorer.rows(clauses)))
        covered = ~np.isnan(near.cosine[self._term_of, np.arange(self.items)])
        term_of, figures = self._term_of[covered], {}
        for measure, values in near._asdict().items():
            precisions = [average_precision(row, term_of == term) for term, row in enumerate(values[:, covered])]
            figures[MAP, measure] = mean(np.array(precisions))
        pairs = [(self._terms[self._term_of[at]], clauses[at]) for at in np.flatnonzero(covered)]
        return Scored(figures, covered, scorer.count_guessed(pairs))

    def people(self) -> None:
        """There is one judgement of each clause, so no agreement to measure."""


def _content(clause: Tagged) -> Tagged:
    return clause[:1] + clause[2:]
