import subprocess
import sys

import numpy as np
import pytest

from cupcap import Box, Spider, Sum, Ty, Word, compile, evaluate, evaluate_all
from cupcap.errors import LimitError, TensorError
from tests.backends.contraction.test_evaluate import grid, random_tensors
from tests.oracle import assert_close, n

f, x = Box("f", n, n), Word("x", n)


def test_whole_numbers_of_any_type_stay_exact():
    assert evaluate(x >> f, {"x": np.array([2**63 + 1], np.uint64), "f": [[-1]]}).tolist() == [-(2**63) - 1]
    scaled = [Word(name, Ty()) @ x for name in "abab"]
    assert evaluate_all(scaled, {"a": 2**40, "b": 2**41, "x": [2**40]}).tolist() == [[2**80], [2**81]] * 2


def test_long_integers_beside_floats_give_floats():
    for result in evaluate(x >> f, {"x": [10**30, 1], "f": np.eye(2) / 2}), evaluate(x / 2, {"x": [10**30, 1]}):
        assert result.dtype == np.float64 and result.tolist() == [5e29, 0.5]


def test_integers_of_exponential_length_are_refused():
    state = x
    for _ in range(40):
        shared = Sum([state])
        state = shared @ shared >> Spider(n, 2, 1)
    assert evaluate(state, {"x": [-1, 0]}).tolist() == [1, 0]
    with pytest.raises(LimitError, match="as floats"):
        evaluate(state, {"x": [3]})


@pytest.mark.parametrize("dtype", [bool, np.int8])
def test_narrow_pytorch_integers_are_widened(dtype):
    torch = pytest.importorskip("torch")
    ones = torch.from_numpy(np.ones(300, dtype))
    assert evaluate(x + x >> x.dagger(), {"x": ones}) == 600


def test_masked_and_empty_tensors_are_named():
    for tensor, message in (np.ma.array([1, 2], mask=[0, 1]), '"x" has masked'), ([], '"x" is empty'):
        with pytest.raises(TensorError, match=message):
            evaluate(x, {"x": tensor})


def test_a_memory_cap_holds_for_complex_tensors():
    pytest.importorskip("cotengra")
    diagram = grid(4)
    tensors = {box: 1j * array for box, array in random_tensors(diagram, 4).items()}
    whole = compile(diagram, 4, memory=float("inf"))
    assert_close(compile(diagram, 4, memory=np.int64(whole.peak_bytes))(tensors), whole(tensors))


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_a_limit_on_the_address_space_is_seen_before_allocating():
    script = """
import resource, psutil
from cupcap import Id, Ty, evaluate
limit = psutil.Process().memory_info().vms + 200_000_000
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
evaluate(Id(Ty("n")), {}, 10_000)
"""
    assert "needs 800 MB" in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr


@pytest.mark.parametrize("dtype, small", [(np.float64, 1e-120), (np.float32, 1e-20), (complex, 1e-120j)])
def test_a_value_that_vanishes_is_refused(dtype, small):
    tensors = {"x": np.full(3, small, dtype), "f": np.full((3, 3), small, dtype), "y": np.ones(3, dtype)}
    y = Word("y", n)
    for vanishing in x >> f >> f, x @ x @ x >> Spider(n, 3, 1), x >> f >> x.dagger(), 1e-300 * x:
        for run in (
            evaluate,
            lambda d, given: evaluate_all([y, d, y], given),
            lambda d, given: evaluate_all([d] * 9, given),
        ):
            with pytest.raises(LimitError, match="underflows"):
                run(vanishing, tensors)
    assert evaluate_all([y + (x >> f >> f), y - y, 0 * (x >> f >> f)], tensors).tolist() == [[1] * 3, [0] * 3, [0] * 3]


def test_scalars_that_vanish_are_refused():
    with pytest.raises(LimitError, match="a float cannot hold"):
        evaluate(1e-200 * (1e-200 * x), {"x": [1.0]})
    with pytest.raises(LimitError, match="underflows float32"):
        evaluate(1e-60 * x, {"x": np.ones(2, np.float32)})


def converter(library):
    if library == "sparse":
        return pytest.importorskip("scipy.sparse").coo_array
    if library == "bfloat16":
        return lambda array: pytest.importorskip("torch").asarray(array).bfloat16()
    return pytest.importorskip(library).asarray


@pytest.mark.parametrize("library", ["numpy", "sparse", "torch", "bfloat16", "jax.numpy"])
def test_every_library_tells_a_vanished_value_from_a_true_zero(library):
    arrays = {"x": [1e-20, -1e-20], "f": [[1e-20, 0], [0, 1e-20]], "y": [1, 0], "z": [0, 1], "u": [1, 1]}
    tensors = {name: converter(library)(np.array(array, np.float32)) for name, array in arrays.items()}
    y, z, u = (Word(name, n) for name in "yzu")
    for run in evaluate, lambda d, given: evaluate_all([y >> f, *[d] * 9], given)[1]:
        for vanishing in x >> f >> f, x >> f >> f >> y.dagger():
            with pytest.raises(LimitError, match="underflows"):
                run(vanishing, tensors)
        for zero in y @ z >> Spider(n, 2, 1), x >> u.dagger(), y - y:
            assert run(zero, tensors).sum() == 0


def test_pytorch_can_map_and_differentiate_a_value_of_zeros():
    torch = pytest.importorskip("torch")

    def value(vector):
        return evaluate(x >> f, {"x": vector, "f": torch.eye(2)})

    assert not torch.vmap(value)(torch.zeros(3, 2)).any()
    assert torch.equal(torch.func.jacrev(value)(torch.zeros(2)), torch.eye(2))
