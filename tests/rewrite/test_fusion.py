import random
from fractions import Fraction
from functools import reduce
from operator import rshift

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Cap, Cup, Id, Spider, Swap, Ty, canonical, derive, equivalent, next_steps, normalize
from tests.oracle import assert_close, dense_value, n, s
from tests.rewrite.networks import spider_networks
from tests.strategies import open_diagrams


def x(n_in, n_out, phase=0):
    return Spider(s, n_in, n_out, "X", phase)


def z(n_in, n_out, phase=0):
    return Spider(s, n_in, n_out, "Z", phase)


@pytest.mark.parametrize(
    ("diagram", "normal"),
    [
        (z(1, 2, 0.25) >> z(1, 1, 0.5) @ s, z(1, 2, 0.75)),
        (z(1, 1, 0.1) >> z(1, 1, 0.2), z(1, 1, 0.3)),
        (z(1, 2, 1.5) >> z(2, 1, 0.5), Id(s)),
        (z(1, 1, 0.5).transpose(), Spider(s.r, 1, 1, "Z", 0.5)),
        (z(0, 1, 1) >> z(1, 0), z(0, 0, 1)),
        (x(1, 2, 0.25) >> x(1, 2, 1) @ s, x(1, 3, 1.25)),
        (x(1, 3, Fraction(1, 3)) >> x(3, 1), x(1, 1, Fraction(1, 3))),
        (x(2, 2, 0.5).trace(), x(1, 1, 0.5)),
        (x(0, 1) >> x(1, 0), z(0, 0)),
        (x(0, 0), z(0, 0)),
        (x(0, 2) @ s >> s @ x(2, 0), Id(s)),
        (z(1, 1, 1) >> x(1, 1, 0.5) >> z(1, 1, 0.1) >> z(1, 1, -0.1) >> x(1, 1, -0.5) >> z(1, 1, 1), Id(s)),
        (x(0, 1, 1) >> Spider.between(s, s.r.r) >> Spider(s.r.r, 1, 0, "X"), x(0, 0, 1)),
    ],
    ids=str,
)
def test_spiders_of_one_colour_fuse(diagram, normal):
    assert normalize(diagram) == derive(diagram).result == normal
    assert canonical(diagram) == canonical(normal)
    assert_close(dense_value(diagram), dense_value(normal))


@pytest.mark.parametrize(
    "diagram",
    [
        x(1, 1, 1) >> z(1, 1, 1) >> x(1, 1, 1),
        x(0, 1, 1) @ Spider(s.r, 0, 1, "X", 1) >> Cup(s, s.r),
        Cap(s, s.r) >> Spider.between(s @ s.r, Ty(), "X"),
        x(2, 0),
        Spider(n, 1, 2, "red") >> Spider(n, 2, 1, "red").conjugate(),
        Spider(n, 1, 2, "red") >> Spider(n, 2, 1, "X"),
    ],
    ids=str,
)
def test_what_holds_only_at_some_sizes_is_no_law(diagram):
    assert normalize(diagram) == diagram
    assert next_steps(diagram) == []


def test_inputs_commute_and_so_do_outputs():
    assert equivalent(Swap(s, s) >> x(2, 2, 1), x(2, 2, 1) >> Swap(s, s))
    assert not equivalent(x(2, 0), z(2, 0))
    assert not equivalent(x(1, 2), z(0, 2) @ s >> s @ x(2, 1))


def test_the_steps_name_the_colour():
    steps = derive(x(1, 2, 1) >> x(2, 1, 1))
    assert str(steps).splitlines() == [
        "1. fuse: two X spiders, between input 1 and output 1",
        "2. unit: the X spider, between input 1 and output 1",
    ]


def test_symbolic_phases_add():
    a, b = pytest.importorskip("sympy").symbols("a b")
    assert normalize(x(1, 1, a + 1) >> x(1, 1, b + 1.5)) == x(1, 1, a + b + 0.5)
    assert normalize(z(1, 1, a) >> z(1, 1, 2 - a)) == Id(s)
    assert equivalent(z(1, 1, a) >> z(1, 1, b), z(1, 1, b) >> z(1, 1, a))


def test_spiders_fuse_across_the_edge_of_a_sum():
    assert equivalent(x(1, 1, 1) >> (x(1, 1, 1) + z(1, 1, 1)), Id(s) + (x(1, 1, 1) >> z(1, 1, 1)))
    turns = reduce(rshift, [Id(s) + z(1, 1, 1)] * 8)
    assert equivalent(turns, 128 * (Id(s) + z(1, 1, 1)))
    assert not equivalent(turns, 128 * (Id(s) + x(1, 1, 1)))


@settings(max_examples=150)
@given(spider_networks() | open_diagrams(sums=True, depth=5))
def test_the_normal_form_keeps_the_value_and_the_key_and_has_no_step_left(diagram):
    normal = normalize(diagram)
    assert_close(dense_value(normal), dense_value(diagram))
    assert canonical(normal) == canonical(diagram)
    assert equivalent(normal, diagram)
    assert derive(diagram).result == normal
    assert next_steps(normal) == []


@settings(max_examples=60)
@given(spider_networks() | open_diagrams(depth=4), st.integers(0, 99))
def test_steps_in_any_order_keep_the_value_and_end_alike(diagram, seed):
    rng, value, key = random.Random(seed), dense_value(diagram), canonical(diagram)
    size = len(normalize(diagram).net.nodes)
    while choices := next_steps(diagram):
        step = rng.choice(choices)
        diagram = step.diagram
        assert step.place and step.changes
        assert_close(dense_value(diagram), value)
        assert canonical(diagram) == key
    assert len(diagram.net.nodes) == size


def test_a_long_cascade():
    turns = [z(1, 1, 0.25), x(1, 1, 0.25)] * 1000
    diagram = reduce(rshift, turns + [turn.dagger() for turn in reversed(turns)])
    assert normalize(diagram) == Id(s)
    assert canonical(diagram) == canonical(Id(s))
