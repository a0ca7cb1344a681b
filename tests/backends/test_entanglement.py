from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Box, Word, evaluate, inner
from cupcap.backends.entanglement import factorize, schmidt, separate_tensors
from cupcap.backends.low_rank import approximate, multiply_out
from cupcap.errors import CupcapError, LimitError, TensorError
from cupcap.rewrite.separation.factors import MAX_RANK
from tests.oracle import SIZES, assert_close, diagrams_with_values, n, s, tensor_of, tensors_of


def draw(seed, shape, complex_=False):
    rng = np.random.default_rng(seed)
    return rng.normal(size=shape) + (1j * rng.normal(size=shape) if complex_ else 0)


def rebuilt(arrays, rank):
    return sum(reduce(np.multiply.outer, term) for term in ([arrays] if rank == 1 else zip(*arrays, strict=True)))


def cosine(a, b):
    return np.vdot(a, b).real / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("complex_", [False, True])
@pytest.mark.parametrize(("shape", "rank"), [((5, 7), 1), ((7, 3), 2), ((2, 9), 1), ((3, 4), 6), ((140, 130), 2)])
def test_a_matrix_gets_its_best_approximation(shape, rank, complex_):
    matrix = draw(0, shape, complex_)
    u, values, v = np.linalg.svd(matrix, full_matrices=False)
    best = u[:, :rank] * values[:rank] @ v[:rank]
    found = factorize(matrix, rank=rank)
    assert_close(rebuilt(found.arrays, rank), best)
    assert found.residual == pytest.approx(np.linalg.norm(values[rank:]) / np.linalg.norm(values))
    assert found.cosine == pytest.approx(cosine(matrix, best))


@pytest.mark.parametrize("complex_", [False, True])
@pytest.mark.parametrize(("shape", "rank"), [((4, 3, 5), 1), ((6, 4, 5), 3), ((8, 2, 8), 5), ((3, 4, 2, 4), 3)])
def test_a_cube_of_rank_k_is_recovered(shape, rank, complex_):
    terms = [[draw((term, axis), size, complex_) for axis, size in enumerate(shape)] for term in range(rank)]
    cube = sum(reduce(np.multiply.outer, term) for term in terms)
    found = factorize(cube, rank=rank)
    assert_close(rebuilt(found.arrays, rank), cube)
    assert found.residual < 1e-9


@pytest.mark.parametrize("complex_", [False, True])
def test_the_residual_of_a_cube_is_the_true_one(complex_):
    cube = draw(1, (4, 3, 4), complex_)
    residuals = []
    for rank in 1, 2, 3:
        found = factorize(cube, rank=rank)
        near = rebuilt(found.arrays, rank)
        assert found.residual == pytest.approx(np.linalg.norm(cube - near) / np.linalg.norm(cube))
        assert found.cosine == pytest.approx(cosine(cube, near))
        residuals.append(found.residual)
    assert residuals == sorted(residuals, reverse=True)
    assert residuals[0] >= factorize(cube, cut=1).residual


def test_the_w_state_has_its_known_nearest_product_state():
    w = np.zeros((2, 2, 2))
    w[0, 0, 1] = w[0, 1, 0] = w[1, 0, 0] = 1
    assert factorize(w).cosine == pytest.approx(2 / 3, abs=1e-5)
    assert schmidt(w).entropy == pytest.approx(np.log2(3) - 2 / 3)


def test_a_cut_may_take_legs_that_are_not_neighbours():
    outer, middle = draw(0, (2, 4)), draw(1, 3)
    cube = np.einsum("ik,j->ijk", outer, middle)
    left, right = factorize(cube, cut=[1]).arrays
    assert_close(np.einsum("ik,j->ijk", left, right), cube)
    assert [schmidt(cube, cut).rank for cut in (1, [1], 2)] == [2, 1, 2]


def test_factors_of_counts_are_not_negative():
    assert all((array >= 0).all() for shape in [(5, 6), (4, 3, 4)] for array in factorize(abs(draw(0, shape))).arrays)


@pytest.mark.parametrize(("given", "kept"), [("f", "f"), ("F", "F"), ("i", "d"), ("?", "d"), ("e", "d")])
def test_precision_is_kept(given, kept):
    assert {array.dtype.char for array in factorize(np.eye(3, dtype=given)).arrays} == {kept}
    assert schmidt(np.ones((30, 30), given)).rank == 1


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_scale_does_not_matter(scale):
    cube = draw(0, (3, 3, 3))
    assert factorize(cube * scale).residual == pytest.approx(factorize(cube).residual)
    assert schmidt(cube * scale)[1:] == pytest.approx(schmidt(cube)[1:])


def test_zero_is_separable():
    assert factorize(np.zeros((2, 2, 2)), rank=2)[1:] == (0, 1)
    assert schmidt(np.zeros((2, 3)))[1:] == (0, 1, 0)


@given(st.integers(0, 99), st.booleans())
def test_the_spectrum_is_that_of_the_reduced_density_matrix(seed, complex_):
    cube = draw(seed, (3, 2, 4), complex_)
    density = np.einsum("ijk,ilk->jl", cube, cube.conj())
    weights = np.linalg.eigvalsh(density)[::-1]
    shares, spectrum = weights / weights.sum(), schmidt(cube, [1])
    assert_close(spectrum.values**2, weights)
    assert spectrum.entropy == pytest.approx(-shares @ np.log2(shares))
    assert spectrum.cosine == pytest.approx(factorize(cube, [1]).cosine)


@settings(max_examples=40)
@given(diagrams_with_values(sums=2))
def test_at_full_rank_a_separated_diagram_keeps_its_value(case):
    diagram, value = case
    tensors = tensors_of(diagram)
    split, needed, residuals = separate_tensors(diagram, tensors, cut=1, rank=3)
    assert_close(evaluate(split, needed, SIZES), value)
    assert set(residuals) == {box for box, array in tensors.items() if array.ndim > 1}
    assert max(residuals.values(), default=0) < 1e-9


def test_a_box_and_its_dagger_share_their_factors():
    f = Box("f", n, s)
    split, tensors, residuals = separate_tensors(inner(f, f), {"f": tensor_of(f)})
    assert_close(evaluate(split, tensors), schmidt(tensor_of(f)).values[0] ** 2)
    assert list(residuals) == [f]


def test_namesakes_get_their_own_factors():
    boxes = [Word("open", n @ n.l, role="verb"), Word("open", n @ n.l), Word("open", n @ n.l @ s, role="verb")]
    given = {box: reduce(np.multiply.outer, [draw(at, SIZES[w.name]) for w in box.cod]) for at, box in enumerate(boxes)}
    diagram = boxes[0] @ boxes[1] @ boxes[2]
    split, tensors, _ = separate_tensors(diagram, given, "open")
    assert_close(evaluate(split, tensors), evaluate(diagram, given))
    assert "open^(l)" not in tensors
    assert len(given) == 3


@pytest.mark.parametrize("tensor", [[[1, np.nan]], [[1], [1, 2]], [["a"]], np.zeros((0, 2)), None])
def test_tensors_that_are_none(tensor):
    for function in schmidt, factorize:
        with pytest.raises(TensorError, match="The tensor"):
            function(tensor)


def test_errors_name_the_word():
    play = Word("play", n.r @ s @ n.l)
    for tensors in {}, {"play": np.ones((2, 2))}, {"play": np.full((2, 3, 2), np.inf)}:
        with pytest.raises(TensorError, match='"play"'):
            separate_tensors(play, tensors)
    with pytest.raises(CupcapError, match="two sides"):
        schmidt(np.ones((2, 2, 2)), None)
    with pytest.raises(CupcapError, match="has 1 leg"):
        schmidt([1, 2])
    with pytest.raises(LimitError):
        factorize(np.eye(2), rank=MAX_RANK + 1)


@pytest.mark.parametrize("second", [0, 0.3, 0.9, 0.999])
@pytest.mark.parametrize(("dtype", "scale"), [(float, 1), (complex, 1), (np.float32, 1e-11), (np.float32, 1e12)])
def test_a_large_matrix_at_rank_1_whether_or_not_one_term_dominates(second, dtype, scale):
    real, imaginary = np.random.default_rng(0).normal(size=(2, 2, 150, 2))
    left, right = np.linalg.qr(real + 1j * imaginary if dtype is complex else real)[0]
    matrix = (scale * (left * [1, second]) @ right.T).astype(dtype)
    found = multiply_out(approximate(matrix, 1))
    np.testing.assert_allclose(found / scale, np.outer(left[:, 0], right[:, 0]), atol=1e-4)
