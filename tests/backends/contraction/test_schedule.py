"""Diagrams of mixed shapes have the same values together as apart."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Box, Spider, Word, evaluate, evaluate_all
from cupcap.backends.contraction import batching
from tests.oracle import SIZES, assert_close, dense_value, diagrams_with_values, n, tensors_of


def chains(count):
    diagrams = [Word("x", n)]
    for at in range(count - 1):
        diagrams.append(diagrams[-1] >> Box("fg"[at % 2], n, n))
    return diagrams


@settings(max_examples=20)
@given(st.lists(diagrams_with_values(sums=1, depth=7), min_size=4, max_size=6), st.booleans())
def test_mixed_shapes_agree_with_the_dense_layers(cases, cramped):
    # Closing each diagram gives all the results one shape, and so one schedule.
    closed = [Box("in", n, d.dom) >> d >> Box("out", d.cod, n) for d, _ in cases] * 2
    with pytest.MonkeyPatch.context() as patch:
        if cramped:
            patch.setattr(batching, "_NUMPY", batching._Tuning(call=200, chunk=40))
        results = evaluate_all(closed, tensors_of(*closed), SIZES)
    for diagram, result in zip(closed, results, strict=True):
        assert_close(result, dense_value(diagram))


@pytest.mark.parametrize(("size", "semiring"), [(2, None), (2, "tropical"), (2, "boolean"), (100, None)])
def test_a_schedule_serves_large_tensors_and_semirings(size, semiring):
    rng, diagrams = np.random.default_rng(0), chains(6)
    tensors = {"x": rng.random(size), "f": rng.random((size, size)), "g": rng.random((size, size))}
    expected = [evaluate(diagram, tensors, semiring=semiring) for diagram in diagrams]
    np.testing.assert_allclose(evaluate_all(diagrams, tensors, semiring=semiring), expected)


def test_gradients_flow_through_a_schedule():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    tensors = {"x": torch.rand(2), "f": torch.rand(2, 2), "g": torch.rand(2, 2)}
    weights = [tensor.requires_grad_() for tensor in tensors.values()]
    together = torch.autograd.grad(evaluate_all(chains(6), tensors).sum(), weights)
    apart = torch.autograd.grad(sum(evaluate(diagram, tensors).sum() for diagram in chains(6)), weights)
    assert all(map(torch.allclose, together, apart))


def test_diagonals_of_large_tensors_in_a_batch():
    rng = np.random.default_rng(0)
    tensors = {name: rng.normal(size=(100, 100)) for name in "abc"}
    names = "abcabbca"
    rows = evaluate_all([Word(name, n @ n) >> Spider(n, 2, 1) for name in names * 9], tensors)
    np.testing.assert_allclose(rows, [tensors[name].diagonal() for name in names * 9])
