"""Doubling against ψψ†, and discarding and measuring against traces and diagonals."""

import numpy as np
import pytest
from hypothesis import given, settings

import cupcap
from cupcap import (
    Box,
    Cap,
    CupcapError,
    Diagram,
    Discard,
    Frame,
    Functor,
    Id,
    Measure,
    Spider,
    Swap,
    Ty,
    Word,
    compile,
    derive,
    double,
    equivalent,
    evaluate,
    evaluate_all,
    formula,
    normalize,
)
from tests.oracle import SIZES, assert_close, dense_value, diagrams, n, s, tensor_of
from tests.reprs import read_back
from tests.strategies import all_tensors, open_diagrams

a, b, pair = Word("a", n), Word("b", n), Word("pair", n @ s)


def beside_its_conjugate(value, n_in):
    """The inputs' kets and bras, and then the outputs'."""
    kets, bras = [*range(value.ndim)], [*range(value.ndim, 2 * value.ndim)]
    return np.multiply.outer(value, value.conj()).transpose(kets[:n_in] + bras[:n_in] + kets[n_in:] + bras[n_in:])


@settings(max_examples=60)
@given(diagrams(sums=2, depth=8) | open_diagrams(sums=True, depth=5))
def test_a_double_is_the_value_beside_its_conjugate(diagram):
    if len(diagram.dom @ diagram.cod) > 5:
        return
    thick, tensors = double(diagram), all_tensors(diagram)
    expected = beside_its_conjugate(np.asarray(dense_value(diagram)), len(diagram.dom))
    stored = Diagram.from_json(thick.to_json())
    assert stored == thick == read_back(thick)
    for form in thick, normalize(stored), thick.dagger().conjugate().dagger().conjugate():
        assert_close(evaluate(form, tensors, SIZES), expected)
    assert_close(evaluate_all([thick @ Id() for _ in range(4)], tensors, SIZES)[3], expected)
    assert equivalent(thick, double(normalize(diagram))) or diagram.wiring.scalar != 1
    assert formula(thick)


def test_discarding_is_the_partial_trace_and_measuring_the_diagonal():
    psi = tensor_of(pair)
    tensors, state = {"pair": psi}, double(pair)
    assert_close(evaluate(state >> double(n) @ Discard(s), tensors), psi @ psi.conj().T)
    assert_close(evaluate(state >> Discard(n) @ double(s), tensors), psi.T @ psi.conj())
    assert_close(evaluate(state >> Discard(n @ s), tensors), (abs(psi) ** 2).sum())
    assert_close(evaluate(state >> Measure(n @ s), tensors), abs(psi) ** 2)
    half = state >> Measure(n) @ double(s)
    assert_close(evaluate(half, tensors), np.einsum("ij,ik->ijk", psi, psi.conj()))
    assert_close(evaluate(half >> Swap(n, double(s)), tensors), np.einsum("ij,ik->jik", psi, psi.conj()))
    assert_close(evaluate(Discard(s).dagger(), dims=3), np.eye(3))
    assert Discard(double(n)) == Discard(n) and Discard(Ty()) == Id()


def test_a_doubled_spider_keeps_the_coherence_that_a_classical_one_loses():
    plus = {"a": [1, 1]}
    quantum = double(a >> Spider(n, 1, 2))
    classical = double(a) >> Measure(n) >> Spider(n, 1, 2) >> Measure(n @ n).dagger()
    assert evaluate(quantum, plus).reshape(4, 4)[0].tolist() == [1, 0, 0, 1]
    assert evaluate(classical, plus).reshape(4, 4)[0].tolist() == [1, 0, 0, 0]
    assert evaluate(double(Spider(n, 0, 0)), dims=3) == 9


def test_a_sum_of_doubles_is_a_mixture():
    tensors = {"a": [1, 0], "b": [0, 1]}
    assert evaluate(0.5 * double(a) + 0.5 * double(b), tensors).tolist() == [[0.5, 0], [0, 0.5]]
    assert evaluate(double(a + 2j * b), tensors).tolist() == [[1, -2j], [2j, 4]]
    assert evaluate(double(2j * a), tensors).tolist() == [[4, 0], [0, 0]]
    assert evaluate(double(3 * a), tensors, semiring="tropical").tolist() == [[8, 7], [7, 6]]


def test_a_box_on_thick_wires_is_any_density_matrix_or_channel():
    rho, channel, f = Word("rho", double(n)), Box("channel", double(n), double(s) @ n), Box("f", n, s)
    rng = np.random.default_rng(0)
    r, c, m = (rng.normal(size=shape) + 1j * rng.normal(size=shape) for shape in [(2, 2), (2, 2, 3, 2, 3), (2, 3)])
    tensors = {rho: r, "channel": c, "f": m, "square": lambda inside: inside @ inside}
    assert_close(evaluate(rho >> double(f), tensors), m.T @ r @ m.conj())
    assert_close(evaluate(rho >> channel, tensors), np.tensordot(r, c))
    assert_close(evaluate(channel.dagger(), tensors), c.conj().transpose(2, 3, 4, 0, 1))
    assert_close(evaluate(Frame("square", Ty(), double(n), rho) >> rho.dagger(), tensors), np.vdot(r, r @ r))
    with pytest.raises(CupcapError, match=r'"rho" has type double\(n\).*\(2, 2\)'):
        evaluate(rho, {"rho": [1, 0]}, 2)


def test_the_planner_never_builds_a_doubled_tensor():
    cube = Word("cube", n @ s @ n)
    plan = compile(double(cube) >> Discard(n) @ double(s) @ Discard(n), 100)
    assert plan.shape == (100, 100) and plan.peak_bytes < 20 * 100**3


def test_functors_symbols_and_rewriting_go_through_doubles():
    wide = Functor({n: n @ s})
    assert wide(double(a) >> Discard(n)) == double(wide(a)) >> Discard(n @ s)
    assert Functor(ar={"a": 2 * b})(double(a)) == double(2 * b)
    assert double(pair).boxes == [pair]
    snake = double(a @ Cap(n.r, n)) >> cupcap.Cup(double(n), double(n).r) @ Discard(n)
    assert normalize(snake) == derive(snake).result == double(a) >> Discard(n)
    for node in Discard(n.r).dagger(), Measure(n), Measure(n.l).dagger():
        assert Diagram.from_json(node.to_json()) == node == eval(repr(node))


def test_nothing_is_doubled_twice():
    with pytest.raises(CupcapError, match="doubled already"):
        double(double(a))


def test_formulas():
    assert formula(double(a)) == "a ⊗ a*"
    assert formula(Word("rho", double(n)) >> Discard(n)) == "tr(rho)"
