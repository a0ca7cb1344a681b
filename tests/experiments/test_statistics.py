import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy.stats import mannwhitneyu, spearmanr

from cupcap import CupcapError
from cupcap.experiments.statistics import (
    MAX_RESAMPLES,
    Bootstrap,
    area_under_curve,
    average_precision,
    best_threshold,
    estimate,
    mean,
    spearman,
)

small = st.integers(0, 4)


@given(st.lists(st.tuples(small, small, small), min_size=1, max_size=25), st.lists(small, min_size=5, max_size=5))
def test_weights_stand_for_repeating_a_units_points(points, weights):
    x, y, units = np.array(points).T
    repeated = np.repeat([x, y], np.array(weights)[units], axis=1)
    with np.errstate(invalid="ignore"):
        (found,) = spearman(x * 1.0, y, units)(np.array(weights, float)[:, np.newaxis])
    if all(len(set(values)) > 1 for values in repeated):
        assert found == pytest.approx(spearmanr(*repeated).statistic, abs=1e-12)
    else:
        assert np.isnan(found)


def test_the_interval_of_a_mean_is_the_textbooks_and_is_seeded():
    values = np.random.default_rng(1).normal(size=900)
    found = estimate(Bootstrap(2000).draws(mean(values), 900))
    margin = 1.96 * values.std() / 30
    assert found == pytest.approx((values.mean(), values.mean() - margin, values.mean() + margin), abs=margin / 8)
    assert found == estimate(Bootstrap(2000).draws(mean(values), 900))
    assert found != estimate(Bootstrap(2000, seed=1).draws(mean(values), 900))


@pytest.mark.parametrize("options", [{"resamples": -1}, {"resamples": MAX_RESAMPLES + 1}, {"seed": "x"}])
def test_a_bad_bootstrap_is_refused(options):
    with pytest.raises(CupcapError):
        Bootstrap(**options)


@given(st.lists(st.tuples(small, st.booleans()), max_size=12))
def test_the_measures_of_a_ranking_match_their_definitions(items):
    scores, labels = map(np.array, zip(*items, (1, True), (2, False), strict=True))
    precisions = [labels[scores >= score].mean() for score in scores[labels]]
    assert average_precision(scores, labels) == pytest.approx(np.mean(precisions))
    wins = mannwhitneyu(scores[labels], scores[~labels], method="asymptotic").statistic
    assert area_under_curve(scores, labels) == pytest.approx(wins / labels.sum() / (~labels).sum())
    right = [((scores >= threshold) == labels).sum() for threshold in (best_threshold(scores, labels), *range(6))]
    assert right[0] == max(right)
