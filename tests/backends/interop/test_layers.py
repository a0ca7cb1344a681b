"""Cutting diagrams into layers, which needs no peer to check."""

import pytest
from hypothesis import given, settings

from cupcap import Box, Id, Spider, Sum, Ty, Word, normalize, parse
from cupcap.backends.interop.layers import layers
from cupcap.errors import LimitError
from tests.oracle import assert_close, dense_value, diagrams, diagrams_with_values

n, s = Ty("n"), Ty("s")


def stacked(diagram):
    whole = Id(diagram.dom)
    for offset, node in layers(diagram):
        whole >>= whole.cod[:offset] @ node @ whole.cod[offset + len(node.dom) :]
    return whole


def is_mixed(node):
    return node.kind == "spider" and len({*node.dom, *node.cod}) != 1


@settings(max_examples=150)
@given(diagrams(sums=1, depth=20))
def test_a_diagram_built_in_layers_keeps_its_graph(diagram):
    if not any(map(is_mixed, diagram.net.nodes)):
        assert stacked(diagram) == diagram


@given(diagrams_with_values(depth=10))
def test_a_normal_form_keeps_its_value(case):
    diagram, value = case
    result = stacked(normalize(diagram))
    assert not any(map(is_mixed, result.net.nodes))
    assert_close(dense_value(result), value)


def test_a_loop_is_bent_round():
    looped = normalize(Box("f", n @ s, n @ s).trace())
    assert [node.kind for _, node in layers(looped)] == ["cap", "box", "cup"]


def test_the_normal_form_of_a_sentence_stays_a_row_of_words_without_swaps():
    lexicon = {"kids": "n", "play": "n.r s", "daily": "s.r n.r.r n.r s"}
    sentence = parse("kids play daily", lexicon)
    assert [node.kind for _, node in layers(normalize(sentence @ sentence))] == ["box"] * 6 + ["cup"] * 6


def test_brackets_that_double_at_each_level_are_refused():
    phrase = Word("owls", n)
    for _ in range(60):
        phrase = Sum([phrase @ phrase >> Spider(n, 2, 1)])
    with pytest.raises(LimitError, match="too large to convert"):
        layers(phrase)
