"""Where each kind of node gets its tensor."""

import gc
import weakref
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from cupcap import (
    Box,
    CupcapError,
    Frame,
    Id,
    Spider,
    Ty,
    Word,
    compile,
    evaluate,
    evaluate_all,
    separate,
    separate_tensors,
)
from cupcap.diagrams.generators import Generator
from tests.oracle import SIZES, assert_close, dense_value, n, s
from tests.strategies import all_tensors, open_diagrams

x, f = Word("x", n), Box("f", n, n)


def turn(*params):
    return Box("turn", n, n, params=params)


def square(inside):
    return Frame("square", inside.dom, inside.cod, inside)


@given(open_diagrams(nesting=2, sums=True))
def test_every_generator_agrees_with_the_dense_layers(diagram):
    tensors, value = all_tensors(diagram), dense_value(diagram)
    assert_close(evaluate(diagram, tensors, SIZES), value)
    assert_close(compile(diagram, SIZES)(tensors), value)


@settings(max_examples=30)
@given(st.lists(open_diagrams(nesting=2, sums=True, depth=5), min_size=1, max_size=3))
def test_a_batch_of_every_generator(diagrams):
    results = evaluate_all(diagrams * 5, all_tensors(*diagrams), SIZES)
    for diagram, result in zip(diagrams, results[-len(diagrams) :], strict=True):
        assert_close(result, dense_value(diagram))


class Count(Box):
    kind = "test count"

    def tensor(self, shape, *inside):
        return np.arange(*shape)


def test_the_box_comes_before_its_name_its_data_and_its_own_tensor():
    box = Count("c", Ty(), n, data=[5, 6])
    assert evaluate(box, {box: [1, 2], "c": [3, 4]}).tolist() == [1, 2]
    assert evaluate(box, {"c": [3, 4]}).tolist() == [3, 4]
    assert evaluate(box).tolist() == [5, 6]
    assert evaluate(Count("c", Ty(), n) >> f, {"f": np.eye(3)}).tolist() == [0, 1, 2]
    assert evaluate(Word("half", n, data=[Fraction(1, 2), 1])).tolist() == [0.5, 1]


def test_a_generator_that_is_no_box_goes_by_its_label():
    class Blob(Generator):
        kind = "test blob"

    assert evaluate(x >> Blob(n, s), {"x": [1, 2], "test blob": [[1], [1]]}).tolist() == [3]
    with pytest.raises(CupcapError, match='no tensor for "test blob"'):
        evaluate(Blob(n, s), dims=2)


def test_a_function_is_called_once_for_each_distinct_box():
    calls = []

    def rotation(angle):
        calls.append(angle)
        return [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]

    diagram = turn(0.25) >> turn(1) >> turn(1) >> turn(1).dagger()
    assert_close(evaluate(diagram, {"turn": rotation}), np.array(rotation(1.25)))
    assert calls == [0.25, 1, 1.25]


@pytest.mark.parametrize(
    ("diagram", "tensors", "message"),
    [
        (turn(1) >> turn(2), {"turn": np.eye(2)}, r'"turn\(1\)" and "turn\(2\)" differ'),
        (turn() >> square(turn(2)), {"turn": np.eye(2), "square": abs}, "differ in their parameters"),
        (turn(1, 2), {"turn": lambda angle: np.eye(2)}, "called with 2 parameters"),
        (square(f), {"f": np.eye(2), "square": np.eye(2)}, "needs a function"),
        (square(f), {"square": abs}, 'no tensor for "f"'),
        (square(f), {"f": np.eye(2)}, 'no tensor for "square"'),
        (square(f), {"f": np.eye(2), "square": np.diag}, r'"square".*needs shape \(2, 2\)'),
        (Spider(n, 1, 2, "red"), {}, 'no tensor for "red basis"'),
        (Spider(n, 1, 2, "red"), {"red basis": [[1, 1], [0, 1]]}, "orthonormal"),
        (Word("w", n, data=[[1]]), {}, "needs shape"),
    ],
)
def test_what_has_no_one_value_is_refused(diagram, tensors, message):
    with pytest.raises(CupcapError, match=message):
        evaluate(diagram, tensors)
    with pytest.raises(CupcapError, match=message):
        evaluate_all([diagram] * 5, tensors)


def test_one_array_cannot_serve_a_batch_of_different_parameters():
    with pytest.raises(CupcapError, match="differ in their parameters"):
        evaluate_all([turn(1), turn(2)], {"turn": np.eye(2)})


def test_a_free_symbol_is_named():
    theta = pytest.importorskip("sympy").Symbol("theta")
    tensors = {"turn": lambda angle: np.cos(angle) * np.eye(2), "square": abs}
    for diagram in square(turn(2 * theta)), Spider(n, 1, 1, "X", theta):
        with pytest.raises(CupcapError, match=r"theta.*subs"):
            evaluate(diagram, tensors, 2)
        assert np.isfinite(evaluate(diagram.subs({theta: Fraction(1, 3)}), tensors, 2)).all()


def test_spiders_of_a_thousand_legs_are_never_dense():
    diagram = Spider(s, 1, 1000, "X", 0.5) >> Spider(s, 1000, 1, "X", 0.25)
    assert compile(diagram, SIZES).peak_bytes < 100_000
    assert_close(evaluate(diagram, dims=SIZES), dense_value(Spider(s, 1, 1, "X", 0.75)))


def test_own_tensors_keep_the_precision_of_the_others():
    single = {"x": np.ones(2, np.float32)}
    assert evaluate(x >> Spider(n, 1, 2, "X", 1), single).dtype == np.float32
    assert evaluate(x >> Spider(n, 1, 2, "X", 0.5), single).dtype == np.complex64


def test_a_shared_inside_is_computed_once():
    calls = []

    def mean(a, b):
        calls.append(a is b)
        return (a + b) / 2

    tower = x
    for _ in range(90):
        tower = Frame("mean", Ty(), n, tower, tower) >> f
    tensors = {"x": [1.0, 2.0], "f": [[0, 1], [1, 0]], "mean": mean}
    plan = compile(tower, 2)
    for result in evaluate(tower, tensors), plan(tensors), evaluate_all([tower] * 5, tensors)[4]:
        assert result.tolist() == [1, 2]
    assert calls == [True] * 270
    assert 90 * 8 <= plan.flops < 100 * 8


def test_sizes_cross_the_edge_of_a_frame():
    tensors = {"x": [1, 2, 3], "square": np.square, "wide": lambda inside: np.ones(4)}
    assert evaluate(x >> square(2 * Id(n)), tensors).tolist() == [4, 8, 12]
    assert evaluate(Frame("wide", Ty(), s, x) >> Spider(s, 1, 0), tensors) == 4


def test_the_limits_of_a_plan_hold_inside_frames():
    plan = compile(Frame("trace", Ty(), Ty(), f >> f), 10, max_flops=100)
    with pytest.raises(CupcapError, match="flops"):
        plan({"f": np.eye(10), "trace": np.trace})


FRAMED = square(x >> Box("d", n, n, data=[[1, 0], [0, 2]])) >> Spider(n, 1, 1, "X", 1) >> square(Id(n))


def test_gradients_flow_through_frames_in_pytorch():
    torch = pytest.importorskip("torch")
    for run in compile(FRAMED, 2), lambda tensors: evaluate_all([FRAMED] * 5, tensors)[4]:
        vector = torch.tensor([1.0, 3.0], requires_grad=True)
        result = run({"x": vector, "square": torch.square})
        result.sum().backward()
        assert result.dtype == torch.float32
        assert result.tolist() == pytest.approx([36, 1], rel=1e-5)
        assert vector.grad.tolist() == pytest.approx([2, 24], rel=1e-5)


def test_gradients_flow_through_frames_in_jax():
    jax = pytest.importorskip("jax")
    plan = compile(FRAMED >> Spider(n, 1, 1, "red"), 2)

    def total(vector, basis):
        return plan({"x": vector, "square": jax.numpy.square, "red basis": basis}).sum()

    gradient = jax.jit(jax.grad(total))(jax.numpy.array([1.0, 3.0]), jax.numpy.eye(2))
    assert gradient.tolist() == pytest.approx([2, 24], rel=1e-5)


def test_a_bond_knows_its_size_and_is_no_type_of_that_name():
    split = separate(f, rank=2) @ Word("w", Ty("k2"))
    tensors = {"f^(l)": np.ones((2, 3)), "f^(r)": np.ones((2, 3)), "w": np.ones(5)}
    assert evaluate(split, tensors).shape == compile(split, {"n": 3, "k2": 5}).shape == (3, 3, 5)
    assert evaluate(Spider(Ty.bond(3), 0, 0), dims=7) == 3
    with pytest.raises(CupcapError, match=r"needs shape \(2, 3\)"):
        evaluate(separate(f, rank=2), {"f^(l)": np.ones((3, 3)), "f^(r)": np.ones((3, 3))}, 3)


def test_a_box_is_separated_by_its_data():
    box = Box("d", n, n, data=[[1, 2], [2, 4]])
    diagram, tensors, _ = separate_tensors(box)
    assert_close(evaluate(diagram, tensors), box.data)


def test_evaluation_keeps_no_diagram_alive():
    diagrams = [Word("lone", n), Word("lone", n) >> f, x + x]
    evaluate_all(diagrams, {"lone": [1], "x": [1], "f": [[1]]})
    references = [*map(weakref.ref, diagrams)]
    del diagrams
    gc.collect()
    assert [reference() for reference in references] == [None] * 3
