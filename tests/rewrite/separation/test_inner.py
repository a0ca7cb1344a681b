from math import prod

import numpy as np
import pytest
from hypothesis import given

from cupcap import Box, Spider, Sum, Word, inner, separate
from cupcap.errors import DiagramError, LimitError
from cupcap.rewrite.separation.inner import comparisons
from tests.oracle import assert_close, dense_value, diagrams_with_values, n, s, tensor_of

a, b, c, d = (Word(name, n) for name in "abcd")


@given(diagrams_with_values(sums=1, depth=8))
def test_inner_conjugates_its_first_argument(case):
    diagram, value = case
    other = Box("other", diagram.dom, diagram.cod)
    assert_close(dense_value(inner(diagram, other)), np.vdot(value, tensor_of(other)))
    assert_close(dense_value(inner(other, diagram)), np.vdot(tensor_of(other), value))


@given(diagrams_with_values(sums=2, depth=8))
def test_the_parts_make_up_the_whole(case):
    diagram, value = case
    other = Box("other", diagram.dom, diagram.cod)
    terms = comparisons(diagram, other + 2j * Box("third", diagram.dom, diagram.cod))
    assert not any(isinstance(node, Sum) for term in terms for part in term for node in part.net.nodes)
    expected = np.vdot(value, tensor_of(other) + 2j * tensor_of(Box("third", diagram.dom, diagram.cod)))
    assert_close(sum(prod(map(dense_value, term)) for term in terms), expected)


def test_adjoints_need_not_agree():
    for f, g in (Word("f", n @ n.l), Word("g", n @ n)), (Box("f", n.r, s), Box("g", n, s.l)):
        assert_close(dense_value(inner(f, g)), np.vdot(tensor_of(f), tensor_of(g)))


def test_words_of_the_two_sides_stay_apart():
    for second in Word("f", n @ n.l), Word("f", n @ n):
        net = inner(separate(Word("f", n @ n.l)), separate(second)).net
        assert len({origin for origin in net.origins if origin}) == 2


def test_terms_come_in_the_order_of_the_arguments():
    assert comparisons(a + b, c + d) == [[inner(x, y)] for x in (a, b) for y in (c, d)]


def test_a_tower_of_brackets_is_refused_before_it_is_opened():
    tower = a
    for _ in range(60):
        tower = Sum([tower @ tower >> Spider(n, 2, 1)])
    with pytest.raises(LimitError, match="1,000,000 nodes"):
        comparisons(tower, a)


def test_different_spaces():
    for compare in inner, comparisons:
        with pytest.raises(DiagramError, match="types n and n @ n"):
            compare(a, a @ b)
        with pytest.raises(DiagramError, match="Parse the text first"):
            compare("kids play", a)


def test_a_product_of_sums_is_compared_whole_but_not_split():
    many = a
    for _ in range(30):
        many = many @ (b + c) >> Spider(n, 2, 1)
    assert len(inner(many, many).net.nodes) == 122
    for other in many, Sum([], many.dom, many.cod):
        with pytest.raises(LimitError, match="10,000 terms"):
            comparisons(many, other)
