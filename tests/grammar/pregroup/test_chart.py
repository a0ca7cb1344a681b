"""The chart parser, against a search of every choice of types and every planar linking."""

import random
from bisect import bisect
from itertools import accumulate, islice, pairwise, product
from math import comb

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Ty
from cupcap.errors import LimitError
from cupcap.grammar.pregroup.chart import MAX_AMBIGUOUS_WORDS, MAX_LEGS, leftover, reductions
from cupcap.grammar.pregroup.order import Order

n, s = Ty("n"), Ty("s")
BELOW = {("a", "a"), ("b", "b"), ("a", "b")}


def fits(wire, z, name, below):
    return wire.z == z and ((name, wire.name) if z % 2 else (wire.name, name)) in below


def contractions(legs, below, at=0, stack=(), links=()):
    """Every way to link legs without crossings or covered outputs, with the legs that stay."""
    if at == len(legs):
        yield stack, frozenset(links)
        return
    yield from contractions(legs, below, at + 1, (*stack, at), links)
    if stack and fits(legs[stack[-1]], legs[at].z - 1, legs[at].name, below):
        yield from contractions(legs, below, at + 1, stack[:-1], (*links, (stack[-1], at)))


def cups_a_word_to_itself(types, links):
    ends = list(accumulate(map(len, types)))
    return any(bisect(ends, left) == bisect(ends, right) for left, right in links)


@st.composite
def sentences(draw):
    """Types that reduce to a target, cut into words, among decoys."""
    rng = random.Random(draw(st.integers(0, 2**32)))

    def wire():
        return Ty(rng.choice("aab")).adjoint(rng.choice([-1, 0, 0, 1]))

    target = [wire() for _ in range(rng.randint(0, 2))]
    legs = list(target)
    for _ in range(rng.randint(1, 5)):
        at, new = rng.randint(0, len(legs)), wire()
        legs[at:at] = [new, new.r]
    cuts = [0, *sorted(rng.randint(0, len(legs)) for _ in range(rng.randint(0, 4))), len(legs)]
    choices = []
    for start, stop in pairwise(cuts):
        types = [Ty.join(wire() for _ in range(rng.randint(0, 2))) for _ in range(rng.randint(0, 2))]
        types.insert(rng.randint(0, len(types)), Ty.join(legs[start:stop]))
        choices.append(tuple(dict.fromkeys(types[rng.random() < 0.1 and len(types) > 1 :])))
    return tuple(choices), Ty.join(target), rng.random() < 0.5


@settings(max_examples=400)
@given(sentences())
def test_it_finds_each_reduction_once_and_in_the_lexicons_order(case):
    choices, target, ordered = case
    below, order = (BELOW, Order([("a", "b")])) if ordered else (BELOW - {("a", "b")}, Order())
    expected, fewest = [], 99
    for types in product(*choices):
        legs = Ty.join(types).wires
        for rest, links in contractions(legs, below):
            fewest = min(fewest, len(rest))
            if len(rest) == len(target) and all(
                fits(legs[leg], wire.z, wire.name, below) for leg, wire in zip(rest, target, strict=True)
            ):
                expected.append((types, links))
    expected.sort(key=lambda reading: cups_a_word_to_itself(*reading))
    found = [(types, frozenset(links)) for types, links in reductions(choices, target, order)]
    assert set(found) == set(expected)
    assert [types for types, _ in found] == [types for types, _ in expected]
    assert found == sorted(found, key=lambda reading: cups_a_word_to_itself(*reading))
    assert len(leftover(choices, order)) == fewest


@pytest.mark.parametrize("count", range(7))
def test_a_chain_of_conjunctions_has_a_catalan_number_of_readings(count):
    choices = ((n,), *[(n.r @ n @ n.l,), (n,)] * count)
    assert len(list(reductions(choices, n, Order()))) == comb(2 * count, count) // (count + 1)


def test_the_first_readings_come_without_the_astronomically_many_others():
    preposition = (n.r @ n @ n.l, s.r @ n.r.r @ n.r @ s @ n.l)
    choices = ((n,), (n.r @ s @ n.l, n), (n,), *[preposition, (n.r @ s, n)] * 200)
    first = list(islice(reductions(choices, s, Order()), 20))
    assert len({tuple(reduction.links) for reduction in first}) == 20


def test_too_many_legs_or_choices_are_refused():
    with pytest.raises(LimitError, match="legs"):
        next(reductions(((n ** (MAX_LEGS + 1),),), n, Order()))
    with pytest.raises(LimitError, match="several types"):
        next(reductions(((n, s),) * (MAX_AMBIGUOUS_WORDS + 1), n, Order()))
