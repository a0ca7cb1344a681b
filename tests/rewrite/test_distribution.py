from functools import reduce
from operator import rshift

import numpy as np
import pytest
from hypothesis import given, settings

from cupcap import Box, Rule, Spider, Sum, Word, distribute, equivalent, normalize
from cupcap.errors import LimitError
from cupcap.rewrite.equality import equivalence
from tests.oracle import assert_close, dense_value, diagrams_with_values, n

f, g, h, k = (Box(name, n, n) for name in "fghk")


@settings(max_examples=30)
@given(diagrams_with_values(sums=2, depth=8))
def test_distributing_and_regrouping_keep_the_value(case):
    diagram, value = case
    spread = distribute(diagram)
    assert_close(dense_value(spread), value)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(equivalence, "_FEW_TERMS", 0)
        patch.setattr("cupcap.rewrite.equality.witness.is_surely_nonzero", lambda *_: False)
        assert equivalent(diagram, spread)
        assert equivalent(diagram, 2 * spread) == np.allclose(value, 0)


def test_a_rule_matches_where_the_edge_of_a_sum_was():
    diagram = distribute(f >> Sum([g + k]))
    assert normalize(diagram, rules=[Rule("compose", f >> g, h)]) == h + (f >> k)
    with pytest.raises(LimitError, match="10,000 terms"):
        distribute(reduce(rshift, [f + g] * 30))


@pytest.mark.parametrize(
    "factor",
    [
        (f + g) >> (h + k),
        (f + g) >> (f + g),
        (f + g) >> h >> (h + 2 * k),
        (f + 3 * g) @ (h - k),
        (f >> (g + h)) + k,
        Word("x", n) @ (f + g) >> Spider(n, 2, 1),
        h.trace() @ Spider(n, 0, 0) @ (f + g),
    ],
    ids=str,
)
def test_thirty_factors_meet_their_multiplied_out_forms(factor):
    ours, theirs = (reduce(rshift, [part] * 30) for part in (factor, distribute(factor)))
    assert equivalent(ours, theirs)
    assert not equivalent(ours, theirs >> factor)
