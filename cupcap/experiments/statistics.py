"""Rank statistics, with bootstrap intervals.

A resample is a weight for each unit (a pair, or a term): how often it was drawn. So nothing is sorted twice, and
models that are scored with one seed meet the same resamples, which makes their differences paired.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cupcap.errors import CupcapError, LimitError
from cupcap.experiments.reports import Estimate

Array = NDArray[Any]

MAX_RESAMPLES = 100_000
CONFIDENCE = 0.95

_WEIGHTS_AT_ONCE = 1 << 18


def estimate(draws: Array) -> Estimate:
    """Summarise a statistic of the data itself, followed by that of each resample."""
    if not np.isfinite(draws[0]):
        return Estimate(None)
    if not len(defined := draws[1:][np.isfinite(draws[1:])]):
        return Estimate(float(draws[0]))
    return Estimate(float(draws[0]), *np.quantile(defined, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist())


class Bootstrap:
    """Seeded resamples of some units, with replacement."""

    def __init__(self, resamples: int = 1000, seed: int = 0) -> None:
        for name, value in ("The number of resamples", resamples), ("The seed", seed):
            if not isinstance(value, int | np.integer) or value < 0:
                raise CupcapError(f"{name} is a whole number from 0 up, not {value!r}.")
        if resamples > MAX_RESAMPLES:
            raise LimitError(f"{resamples:,} resamples are past the limit of {MAX_RESAMPLES:,}.")
        self.resamples, self.seed = resamples, seed

    def draws(self, statistic: Callable[[Array], Array], units: int) -> Array:
        """Apply a statistic to weights with a column for each resample. The first result is for the data itself."""
        rng, step = np.random.default_rng(self.seed), max(1, _WEIGHTS_AT_ONCE // units)
        with np.errstate(invalid="ignore", divide="ignore"):
            found = [statistic(np.ones((units, 1)))]
            for start in range(0, self.resamples, step):
                count = min(step, self.resamples - start)
                drawn = rng.integers(units, size=(count, units)) * count + np.arange(count)[:, np.newaxis]
                weights = np.bincount(drawn.ravel(), minlength=units * count).reshape(units, count)
                found.append(statistic(weights.astype(float)))
        return np.concatenate(found, axis=-1)


def spearman(x: Array, y: Array, units: Array) -> Callable[[Array], Array]:
    """Return Spearman's ρ as a function of the units' weights. Point i is in `units[i]`, and is left out if x is NaN.

    >>> rho = spearman(np.array([1, 2, 3]), np.array([10, 30, 20]), np.arange(3))
    >>> rho(np.ones((3, 1))).tolist()
    [0.5]
    """
    known = ~np.isnan(x)
    levels = [np.unique(values[known], return_inverse=True)[1] for values in (x, y)]
    (first, second, unit), counts = np.unique([*levels, units[known]], axis=1, return_counts=True)

    def rho(weights: Array) -> Array:
        if not len(counts):
            return np.full(weights.shape[1], np.nan)
        a, a_squares = _ranks(first, unit, counts, weights)
        b, b_squares = _ranks(second, unit, counts, weights)
        products = np.einsum("i,ir,ir,ir->r", counts.astype(float), weights[unit], a, b)
        return np.asarray(products / np.sqrt(a_squares * b_squares))

    return rho


def _ranks(levels: Array, units: Array, counts: Array, weights: Array) -> tuple[Array, Array]:
    """Return each point's rank less the mean rank, where ties share theirs, and the weighted sum of the squares."""
    from scipy.sparse import csr_array

    masses = csr_array((counts, (levels, units)), (levels.max() + 1, len(weights))) @ weights
    ranks = masses.cumsum(axis=0)
    ranks -= (masses + ranks[-1]) / 2
    return ranks[levels], np.einsum("lr,lr,lr->r", masses, ranks, ranks)


def mean(values: Array) -> Callable[[Array], Array]:
    """Return the mean of a value for each unit, apart from NaN, as a function of the units' weights."""
    known = ~np.isnan(values)
    return lambda weights: values[known] @ weights[known] / weights[known].sum(axis=0)


def average_precision(scores: Array, relevant: Array) -> float:
    """Return the mean precision at each relevant item's score. Items that tie count as retrieved together.

    >>> average_precision(np.array([3, 2, 1, 0]), np.array([True, False, False, True]))
    0.75
    """
    if not len(found := np.sort(scores[relevant])):
        return np.nan
    retrieved = len(scores) - np.sort(scores).searchsorted(found)
    return float(np.mean((len(found) - found.searchsorted(found)) / retrieved))


def area_under_curve(scores: Array, labels: Array) -> float | None:
    """Return the chance that a true item scores above a false one, with a tie as a half."""
    true, false = scores[labels], np.sort(scores[~labels])
    if not (len(true) and len(false)):
        return None
    return float(np.mean(false.searchsorted(true, "left") + false.searchsorted(true, "right")) / (2 * len(false)))


def best_threshold(scores: Array, labels: Array) -> float:
    """Return the score from which to answer yes that gives the best accuracy, or infinity if it is best never to.

    >>> best_threshold(np.array([1.0, 2.0, 3.0]), np.array([False, True, True]))
    2.0
    """
    levels, places = np.unique(scores, return_inverse=True)
    gains = np.bincount(places, np.where(labels, 1, -1))[::-1].cumsum()
    return float(levels[::-1][gains.argmax()]) if gains.max() > 0 else np.inf
