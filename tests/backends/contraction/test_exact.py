"""Fractions and SymPy expressions, as entries, scalars and parameters."""

import json
from fractions import Fraction

import numpy as np
import pytest

from cupcap import (
    Box,
    CupcapError,
    Diagram,
    Scalar,
    Spider,
    Ty,
    Word,
    canonical,
    double,
    equivalent,
    evaluate,
    evaluate_all,
    formula,
    normalize,
)

n = Ty("n")
x, f = Word("x", n), Box("f", n, n)
third = Fraction(1, 3)


@pytest.fixture
def sympy():
    return pytest.importorskip("sympy")


def test_fractions_stay_exact_until_they_meet_a_float():
    tensors = {"x": [third, 1], "f": [[1, 2], [3, 4]]}
    assert evaluate(x >> f, tensors).tolist() == [Fraction(10, 3), Fraction(14, 3)]
    assert evaluate(third * f + f / Fraction(7), tensors)[0, 0] == Fraction(10, 21)
    assert evaluate_all([k * third * x for k in range(6)], tensors)[5].tolist() == [Fraction(5, 9), Fraction(5, 3)]
    assert evaluate(Word("w", n, data=[third, third]) >> Spider(n, 1, 0)).item() == Fraction(2, 3)
    assert evaluate(third * x >> f, tensors | {"f": np.eye(2, dtype=np.float32)}).dtype == np.float32


def test_fractions_take_the_library_of_the_tensors():
    torch = pytest.importorskip("torch")
    value = evaluate(third * Word("w", n, data=[third, 1]) >> f, {"f": 9 * torch.eye(2)})
    assert value.tolist() == pytest.approx([1, 3])


def test_a_function_gets_exact_parameters_if_it_can_use_them():
    coin = Word("coin", n, params=[third])
    assert evaluate(coin, {"coin": lambda p: [p, 1 - p]}).tolist() == [third, 2 * third]
    for function in (lambda t: [np.cos(t), 0]), (lambda t: t * np.ones(2)):
        assert evaluate(coin, {"coin": function}).dtype == float


def test_a_value_in_symbols(sympy):
    a, b, t = sympy.symbols("a b t", real=True)
    tensors = {"x": sympy.Matrix([a, b]), "f": sympy.Matrix([[1, 2], [sympy.I, sympy.sqrt(2)]])}
    assert evaluate(x >> f, tensors).tolist() == [a + sympy.I * b, 2 * a + sympy.sqrt(2) * b]
    assert evaluate(x >> f.dagger(), tensors)[1] == -sympy.I * a + sympy.sqrt(2) * b
    assert evaluate(t * x >> f, tensors | {"f": np.eye(2, dtype=bool)}).tolist() == [a * t, b * t]
    assert evaluate(x >> f, tensors | {"x": [0.5, 1]}).dtype == complex
    assert evaluate(double(x), tensors).tolist() == [[a**2, a * b], [a * b, b**2]]
    turned = evaluate(Word("turn", n, params=[t]), {"turn": lambda angle: [sympy.cos(angle), sympy.sin(angle)]})
    assert turned.tolist() == [sympy.cos(t), sympy.sin(t)]
    with pytest.raises(CupcapError, match='"f" holds I, but the tropical'):
        evaluate(x >> f, tensors, semiring="tropical")


def test_symbolic_scalars(sympy):
    p = sympy.Symbol("p")
    diagram = p * (third * x) + (1 - p) * (x >> f)
    assert diagram.free_symbols == {p}
    assert Diagram.from_json(diagram.to_json()) == diagram == eval(repr(diagram), {**vars(sympy), **globals()})
    assert json.loads((third * x).to_json())["version"] == 2
    assert evaluate(diagram.subs({"p": 1}), {"x": [1, 2], "f": [[1, 0], [0, 1]]}).tolist() == [third, 2 * third]
    assert normalize(p * (third * x)) == p / 3 * x
    assert (p * x).dagger() == sympy.conjugate(p) * x.dagger()
    assert equivalent(p * x + (1 - p) * x, x) and not equivalent(p * x + x, 2 * x)
    assert canonical(p * ((p + 1) * x)) == canonical((p**2 + p) * x) != canonical(p * x)
    assert formula(third * x - p * x + (1 - p) * x) == "(1/3) x − p x + (1 - p) x"
    assert formula(third * x, latex=True).startswith(r"(\tfrac{1}{3})")


def test_a_product_of_scalars_keeps_its_value_in_every_semiring():
    diagram = 2 * (3 * x) >> 5 * f
    tensors = {"x": [0], "f": [[0]]}
    for normal in normalize(diagram), normalize(diagram, fuse=False), Diagram.from_json(normalize(diagram).to_json()):
        assert normal == Scalar(30) @ x >> f
        assert evaluate(normal.dagger(), tensors, semiring="tropical").tolist() == [10]
