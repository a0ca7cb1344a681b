import random

import numpy as np
import opt_einsum
import pytest
from hypothesis import given, strategies as st

from cupcap import (
    Box,
    Cap,
    Cup,
    CupcapError,
    Diagram,
    Functor,
    Id,
    Spider,
    Sum,
    Ty,
    Word,
    compile,
    evaluate,
    evaluate_all,
    normalize,
)
from cupcap.backends.contraction import batching, grouping
from tests.oracle import SIZES, assert_close, dense_value, diagrams_with_values, n, s, tensors_of

f = Box("f", n, n)
rng = np.random.default_rng(0)


def sentence(subject, verb, obj):
    return Word(subject, n) @ Word(verb, n.r @ s @ n.l) @ Word(obj, n) >> Cup(n, n.r) @ s @ Cup(n.l, n)


def grid(side):
    parts = []
    for x in range(side):
        for y in range(side):
            ins = [("across", x, y)] * (x > 0) + [("down", x, y)] * (y > 0)
            outs = [("across", x + 1, y)] * (x < side - 1) + [("down", x, y + 1)] * (y < side - 1)
            parts.append((Box(f"{len(ins)}{len(outs)}", n ** len(ins), n ** len(outs)), ins, outs))
    return Diagram.wired(Ty(), [], parts, [])


def random_tensors(diagram, size):
    return {box: rng.normal(size=(size,) * len(box.dom @ box.cod)) for box in diagram.boxes}


@given(diagrams_with_values(sums=2, depth=20))
def test_evaluation_agrees_with_the_dense_layers(case):
    diagram, value = case
    tensors = tensors_of(diagram)
    assert_close(evaluate(diagram, tensors, SIZES), value)
    assert_close(compile(normalize(diagram), SIZES)(tensors), value)


@given(st.lists(diagrams_with_values(sums=1, depth=7), min_size=1, max_size=3), st.integers(0, 99), st.booleans())
def test_a_batch_agrees_with_its_diagrams(cases, seed, cramped):
    pick = random.Random(seed)
    rename = Functor(ar=lambda box: Box(pick.choice("fg"), box.dom, box.cod))
    batch = [rename(pick.choice(cases)[0]) for _ in range(12)]
    batch += [batch[0] + batch[0], Sum([], n, n)] * (seed % 2)
    with pytest.MonkeyPatch.context() as patch:
        if cramped:
            patch.setattr(batching, "_NUMPY", batching._Tuning(call=4, chunk=300))
            patch.setattr(grouping, "_WAITING", 30)
        results = evaluate_all(batch, tensors_of(*batch), SIZES)
    for diagram, result in zip(batch, results, strict=True):
        assert_close(result, dense_value(diagram))


def test_results_are_stacked_only_when_their_shapes_agree():
    tensors = {"x": np.ones(2), "y": np.ones(3), "f": np.eye(2)}
    assert evaluate_all([Word("x", n), Word("x", n) >> f], tensors).shape == (2, 2)
    assert [r.shape for r in evaluate_all([Word("x", n), f], tensors)] == [(2,), (2, 2)]
    assert [r.shape for r in evaluate_all([Word("x", n), Word("y", n)], tensors)] == [(2,), (3,)]
    assert len(evaluate_all([], tensors)) == 0


def test_the_printed_einsum_and_path_give_the_value():
    diagram = sentence("otters", "chase", "fish")
    tensors, plan = random_tensors(diagram, 4), compile(diagram, 4)
    assert plan.einsum == "a,abc,c->b"
    assert_close(opt_einsum.contract(plan.einsum, *map(tensors.get, plan.boxes), optimize=plan.path), plan(tensors))
    assert plan.flops == 2 * (4**3 + 4**2)
    assert all(name in str(plan) for name in ("einsum", "path", "flops", "peak memory"))


def test_loops_are_worth_the_size_of_their_wire():
    for loop in (Spider(n, 0, 0), Spider(n, 0, 1) >> Spider(n, 1, 0), Cap(n, n.l) >> Cup(n, n.l)):
        assert evaluate(loop, {}, 5) == evaluate(normalize(loop), {}, 5) == 5
    assert_close(evaluate(Spider(n, 1, 3) >> Spider(n, 3, 1), {}, 4), np.eye(4))


def test_more_wires_than_einsum_has_letters():
    phrase = Word("noun", n)
    for _ in range(80):
        phrase = Word("adjective", n @ n.l) @ phrase >> n @ Cup(n.l, n)
    assert evaluate(phrase, {"adjective": [[1, 1], [0, 1]], "noun": [0, 1]}).tolist() == [80, 1]
    wide = Spider(n, 0, 1).dagger().dagger()
    assert (
        evaluate(
            Box("a", Ty(), n**60) @ wide >> Box("b", n**61, Ty()),
            {"a": np.ones((1,) * 60), "b": np.full((1,) * 61, 3.0)},
        )
        == 3
    )


def test_number_types_are_kept():
    product = Box("a", n, n) >> Box("b", n, n)
    tensors = {"a": [[0, 1], [1, 0]], "b": [[0.2, 0.4], [0.6, 0.8]]}
    assert_close(evaluate(product, tensors), np.array([[0.6, 0.8], [0.2, 0.4]]))
    assert_close(evaluate(1j * product, tensors), 1j * np.array([[0.6, 0.8], [0.2, 0.4]]))
    single = {"f": np.eye(2, dtype=np.float32)}
    assert evaluate(0.5 * f @ Spider(n, 0, 0) @ n, single).dtype == np.float32
    assert evaluate(1j * f, single).dtype == np.complex64


@pytest.mark.parametrize("power", [3, 36, 50, 700])
def test_integers_never_wrap_round(power):
    chain = Word("x", n)
    for _ in range(power):
        chain >>= f
    tensors = {"x": np.array([1, -1], np.int8), "f": 3 * np.eye(2, dtype=np.int8)}
    assert evaluate(chain, tensors).tolist() == [3**power, -(3**power)]
    assert evaluate_all([chain] * 6, tensors)[5].tolist() == [3**power, -(3**power)]


def test_no_result_aliases_an_input():
    matrix = np.eye(2)
    for diagram in (f, f.dagger(), Sum([f]), Spider(n, 1, 2) >> f @ n >> Spider(n, 2, 1) >> Spider(n, 1, 0)):
        assert not np.shares_memory(evaluate(diagram, {"f": matrix}), matrix)
        assert not np.shares_memory(evaluate_all([diagram], {"f": matrix}), matrix)


def test_a_product_of_sums_stays_factored():
    matrix = Word("verb", n @ n.l)
    copy_subject = Cap(n.r, n) @ matrix >> n.r @ Spider(n, 2, 1) @ n.l
    verb = copy_subject + 2 * copy_subject
    clause, tensors = Word("x", n), {"x": rng.normal(size=200), "verb": rng.normal(size=(200, 200)) / 50}
    expected = tensors["x"]
    for _ in range(30):
        clause = Word("x", n) @ verb @ clause >> Cup(n, n.r) @ n @ Cup(n.l, n)
        expected = 3 * tensors["x"] * (tensors["verb"] @ expected)
    plan = compile(clause, 200)
    assert plan.flops < 30 * 5 * 200**2
    assert len(plan.einsum.splitlines()) == 61
    np.testing.assert_allclose(plan(tensors), expected)


def test_a_bracket_is_computed_once():
    state = Word("x", n)
    for _ in range(40):
        shared = Sum([state])
        state = shared @ shared >> Spider(n, 2, 1)
    assert evaluate(state, {"x": [1.0, -1.0, 0.5]}).tolist() == [1, 1, 0]


def test_a_spider_is_never_a_dense_array():
    diagram = Word("s", n) @ (Word("o", n) >> f) >> Spider(n, 2, 1)
    assert compile(diagram, 2000).peak_bytes <= 3 * 2000 * 8


def test_a_large_grid_is_refused_with_what_it_needs():
    diagram = grid(8)
    tensors = {box: np.broadcast_to(1.0, (30,) * len(box.dom @ box.cod)) for box in diagram.boxes}
    with pytest.raises(CupcapError, match=r"needs .*B of memory and .* flops"):
        evaluate(diagram, tensors)
    with pytest.raises(CupcapError, match="axes"):
        evaluate(Id(n**40), {}, 2)


def test_a_memory_cap_splits_the_work():
    pytest.importorskip("cotengra")
    diagram = grid(5)
    tensors, whole = random_tensors(diagram, 4), compile(diagram, 4)
    split = compile(diagram, 4, memory=whole.peak_bytes // 3)
    assert split.peak_bytes <= whole.peak_bytes // 3
    assert_close(split(tensors), whole(tensors))
    with pytest.raises(CupcapError, match="flops"):
        compile(diagram, 4, memory=whole.peak_bytes // 3, max_flops=1000)(tensors)


@pytest.mark.parametrize("shape", [(4, 4), (4, 4, 2), (4, 1, 4)])
def test_a_misshapen_tensor_is_named(shape):
    tensors = {"otters": np.ones(4), "fish": np.ones(4), "chase": np.ones(shape)}
    with pytest.raises(CupcapError) as error:
        evaluate(sentence("otters", "chase", "fish"), tensors, {"n": 4, "s": 2})
    assert all(part in str(error.value) for part in ('"chase"', "n.r @ s @ n.l", "(4, 2, 4)", str(shape)))


@pytest.mark.parametrize(
    ("tensors", "message"),
    [
        ({}, '"x".*"f"'),
        ({"x": [1.0], "f": np.eye(2)}, r'"f".*\(1, 1\).*comes from "x"'),
        ({"x": [1, np.nan], "f": np.eye(2)}, '"x" holds NaN'),
        ({"x": ["a", "b"], "f": np.eye(2)}, '"x" must hold numbers'),
        ({"x": [1, 2], "f": [[1], [1, 2]]}, '"f" has rows of different lengths'),
    ],
)
def test_bad_tensors_are_named(tensors, message):
    with pytest.raises(CupcapError, match=message):
        evaluate(Word("x", n) >> f, tensors)
    with pytest.raises(CupcapError, match=message):
        evaluate_all([Word("x", n) >> f] * 6, tensors)


def test_a_wire_of_unknown_size_is_named():
    with pytest.raises(CupcapError, match="size of s"):
        evaluate(f @ s, {"f": np.eye(2)})
