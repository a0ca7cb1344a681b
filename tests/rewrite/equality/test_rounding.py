"""A small term is never lost beside a large one, and rounding is never taken for a term."""

import pytest
from hypothesis import given, strategies as st

from cupcap import Box, Sum, equivalent
from tests.oracle import n

f, g = Box("f", n, n), Box("g", n, n)


@pytest.mark.parametrize("large", [1e13, 1e13 + 0.5, 1e17, 1e300, 1e20j])
@pytest.mark.parametrize("small", [1, 0.1, 1e-30, 2j])
def test_a_large_term_that_cancels_leaves_the_small_one(large, small):
    a, b = large * f, small * f
    for x in a + b - a, Sum([a + b]) - a, (large * (f + g) + b) - large * g - a:
        assert equivalent(x, b) and equivalent(x >> (f + g), b >> (f + g))
        assert not equivalent(x, 0 * f) and not equivalent(x, 1.0000001 * b)
    assert not equivalent(a + b, a)


@given(st.lists(st.floats(0.01, 100), min_size=2, max_size=8))
def test_rounding_is_not_a_term(numbers):
    assert equivalent(Sum([number * f for number in numbers]), sum(numbers) * f)
    assert equivalent(Sum([number / 3 * f for number in numbers]) + g, (sum(numbers) * f + 3 * g) / 3)


def test_rounding_does_not_build_up_along_a_product():
    parts, whole = f, f
    for _ in range(100):
        parts, whole = parts >> (0.1 * f + 0.2 * f), whole >> 0.3 * f
    assert equivalent(parts, whole)
