from collections import Counter

from hypothesis import given

from cupcap import Box, Cap, Cup, Id, Scalar, Spider, Sum, Swap, Ty, Word, normalize
from tests.oracle import assert_close, dense_value, diagrams, diagrams_with_values, n, s

f, g = Box("f", n, n), Box("g", n, n)


@given(diagrams_with_values(sums=2))
def test_normalizing_keeps_the_value(case):
    diagram, value = case
    assert_close(dense_value(normalize(diagram)), value)


@given(diagrams(sums=1))
def test_the_normal_form_keeps_the_boxes_and_has_nothing_left_to_fuse(diagram):
    normal = normalize(diagram)
    kinds = dict(normal.graph.nodes(data="kind"))
    assert normal.boxes == diagram.boxes
    assert normalize(normal) == normal
    assert "swap" not in kinds.values()
    assert not any({kinds[a], kinds[b]} <= {"cup", "cap", "spider"} for a, b in normal.graph.edges())


def test_a_snake_beside_two_sentences():
    owls, frogs = (Word(a, n) @ Word(b, n.r @ s) >> Cup(n, n.r) @ s for a, b in [("owls", "hoot"), ("frogs", "croak")])
    normal = normalize(owls @ (n @ Cap(n.r, n) >> Cup(n, n.r) @ n) @ frogs)
    assert normal == owls @ n @ frogs
    assert [box.name for box in normal.boxes] == ["owls", "hoot", "frogs", "croak"]


def test_a_box_slides_through_swaps():
    assert normalize(Swap(n, s) @ n >> s @ n @ f >> Swap(s, n) @ n) == n @ s @ f


def test_parallel_wires_and_self_loops_are_worth_one():
    assert normalize(Spider(n, 1, 3) >> Spider(n, 3, 1)) == Id(n)
    assert normalize(Spider(n, 1, 3) >> n @ Spider(n, 2, 0)) == Id(n)


def test_closed_loops_are_kept():
    loop = Spider(n, 0, 0)
    assert normalize(Spider(n, 0, 1) >> Spider(n, 1, 0)) == normalize(Id(n.r).trace()) == normalize(loop) == loop
    assert normalize(loop @ loop) == loop @ loop


def test_fusion_adds_no_crossing():
    assert normalize(Spider(n, 1, 2) >> Spider(n, 1, 2) @ f) == Spider(n, 1, 3) >> n @ n @ f
    assert normalize(f @ n @ g >> n @ Spider(n, 2, 1) >> Spider(n, 2, 1)) == f @ n @ g >> Spider(n, 3, 1)


def test_two_ends_that_no_cup_fits_become_a_spider():
    assert normalize(n @ Cap(n.r, n.r.r) >> Cup(n, n.r) @ n.r.r) == Spider.between(n, n.r.r)


def test_a_trace_becomes_a_cycle():
    assert Counter(kind for _, kind in normalize(f.trace()).graph.nodes(data="kind")) == {"box": 1}


def test_scalars_multiply():
    assert normalize(2 * f >> 3j * g) == Scalar(6j) @ (f >> g)
    assert normalize(2 * (0.5 * f)) == f


def test_long_chains_and_wide_rows():
    chain, row = Id(n), Id(Ty())
    for _ in range(5000):
        chain, row = chain >> Spider(n, 1, 2) >> Spider(n, 2, 1), row @ Word("w", n)
    assert normalize(chain) == Id(n)
    assert normalize(row) == row


def test_shared_brackets_are_normalised_once():
    def tower():
        state = Word("x", n)
        for _ in range(60):
            shared = Sum([state])
            state = shared @ shared >> Spider(n, 2, 1) >> Spider(n, 1, 1)
        return state

    assert normalize(tower()) == normalize(tower()) != tower()
