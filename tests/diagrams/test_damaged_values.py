"""Parameters and data that are refused, whether typed or stored."""

import json
from functools import reduce

import numpy as np
import pytest

from cupcap import Box, CupcapError, Diagram, DiagramError, LimitError, Spider, Ty

n = Ty("n")
X, NINE, HUGE = ["Symbol", "x", {}], ["Rational", 9, 1], ["Rational", 10**10, 1]


def stored(**fields):
    document = json.loads(Box("f", n, n, params=[1]).to_json())
    document["nodes"][0].update(fields)
    return json.dumps(document)


@pytest.mark.parametrize(
    "tree",
    [
        ["Mul", X, ["Pow", NINE, ["Pow", NINE, NINE]]],
        ["Pow", ["Mul", NINE, X], HUGE],
        ["exp", ["Add", X, ["Mul", HUGE, ["log", NINE]]]],
        ["exp", ["exp", ["exp", ["exp", 9.0]]]],
        reduce(lambda tree, _: ["Pow", tree, NINE], range(12), X),
        reduce(lambda tree, _: ["Mul", 0.5, ["Add", "pi", tree]], range(40), "E"),
        ["Min", 1.0, "I"],
        ["Mod", 1.0, 0.0],
        ["Pow", ["Rational", 0, 1], ["Rational", -1, 1]],
    ],
)
def test_an_expression_without_a_workable_value_is_refused(tree):
    pytest.importorskip("sympy")
    with pytest.raises(CupcapError, match="JSON"):
        Diagram.from_json(stored(params=[{"expression": tree}]))


def test_an_expression_is_written_only_if_it_can_be_read():
    sympy = pytest.importorskip("sympy")
    x = sympy.Symbol("x")
    box = Box("f", n, n, params=[x**1000, 2**x, sympy.exp(-5000 * x), sympy.sqrt(2 + sympy.sqrt(2)) / 2])
    assert Diagram.from_json(box.to_json()) == box
    with pytest.raises(LimitError, match="powers"):
        Box("f", n, n, params=[x**1001]).to_json()


@pytest.mark.parametrize("shape", [["a", 10**10], [10**12, 0], [-1, 0]])
def test_a_stored_shape_is_of_positive_sizes(shape):
    with pytest.raises(CupcapError, match="damaged"):
        Diagram.from_json(stored(data={"array": ["float64", shape, []]}))


@pytest.mark.parametrize("params", [{1: 2}, {1, 2}, b"ab", "", np.array(2.0)])
def test_parameters_are_a_list(params):
    with pytest.raises(DiagramError, match="parameter"):
        Box("f", n, n, params=params)


def test_data_has_entries():
    with pytest.raises(DiagramError, match="no entries"):
        Box("f", n, n, data=np.zeros((2, 0)))


@pytest.mark.parametrize("fields", [{"digest": "ab"}, {"whole": [{"type": []}, {"type": [["n", 0]]}]}])
def test_only_a_factor_has_a_whole_or_a_digest(fields):
    with pytest.raises(CupcapError, match='no "sides"'):
        Diagram.from_json(stored(**fields))


def test_a_stored_type_must_be_that_of_the_wires():
    document = json.loads(Spider(n, 1, 2).to_json())
    assert Diagram.from_json(json.dumps(document | {"cod": [["n", 0]] * 2})) == Spider(n, 1, 2)
    with pytest.raises(CupcapError, match='"cod" is not n @ n'):
        Diagram.from_json(json.dumps(document | {"cod": [["n", 0]]}))
    with pytest.raises(CupcapError, match='no field "scalar"'):
        Diagram.from_json(json.dumps(document | {"scalar": 2}))
    document["nodes"][0]["type"] = [["s", 0]]
    with pytest.raises(CupcapError, match="type s cannot have legs of type n"):
        Diagram.from_json(json.dumps(document))
