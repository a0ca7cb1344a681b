import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings

from cupcap import Box, CupcapError, Spider, Word, compile, evaluate, evaluate_all
from cupcap.backends.contraction import batching
from tests.oracle import SIZES, assert_close, diagrams_with_values, n, tensors_of

CLAUSE = 2 * Word("s", n) @ (Word("o", n) >> Box("v", n, n)) >> Spider(n, 2, 2)
DATA = {"s": [1.0, 2.0], "o": [3.0, 4.0], "v": [[1.0, 0.0], [1.0, 1.0]]}
VALUE, GRADIENT = [[14, 0], [0, 16]], [14, 8]


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def jax():
    return pytest.importorskip("jax")


@settings(max_examples=40)
@given(case=diagrams_with_values(sums=1))
def test_pytorch_agrees_with_the_dense_layers(torch, case):
    diagram, value = case
    tensors = {box: torch.as_tensor(array) for box, array in tensors_of(diagram).items()}
    for result in (evaluate(diagram, tensors, SIZES), evaluate_all([diagram] * 6, tensors, SIZES)[5]):
        assert_close(np.array(result.tolist()), value)


@pytest.mark.parametrize("tuning", [batching._OTHER, batching._Tuning(call=2, chunk=40)])
def test_gradients_flow_through_a_pytorch_batch(torch, monkeypatch, tuning):
    monkeypatch.setattr(batching, "_OTHER", tuning)
    tensors = {name: torch.tensor(value, requires_grad=True) for name, value in (DATA | {"w": DATA["v"]}).items()}
    other = 2 * Word("s", n) @ (Word("o", n) >> Box("w", n, n)) >> Spider(n, 2, 2)
    results = evaluate_all([CLAUSE, other] * 4 + [CLAUSE + other], tensors)
    results.sum().backward()
    assert results[:8].tolist() == [VALUE] * 8
    assert (tensors["s"].grad / 10).tolist() == GRADIENT


def test_torch_compile_captures_a_whole_plan(torch):
    compiled = torch.compile(compile(CLAUSE, 2), backend="eager", fullgraph=True)
    assert compiled({name: torch.tensor(value) for name, value in DATA.items()}).tolist() == VALUE


def test_results_stay_on_their_device(torch):
    tensors = {name: torch.tensor(value, device="meta") for name, value in DATA.items()}
    assert evaluate(CLAUSE, tensors).device == evaluate_all([CLAUSE] * 6, tensors).device == torch.device("meta")


def test_mixed_libraries_and_devices_name_two_words(torch):
    tensors = {name: torch.tensor(value) for name, value in DATA.items()}
    with pytest.raises(CupcapError, match=r'"s" is a PyTorch array on cpu, but "v" is a NumPy array'):
        evaluate(CLAUSE, tensors | {"v": np.eye(2)})
    with pytest.raises(CupcapError, match=r'"s" is .* on cpu, but "o" is .* on meta'):
        evaluate_all([CLAUSE], tensors | {"o": torch.ones(2, device="meta")})


def test_jax_jits_and_differentiates(jax):
    tensors, plan = {name: jax.numpy.array(value) for name, value in DATA.items()}, compile(CLAUSE, 2)
    assert jax.jit(plan)(tensors).tolist() == VALUE
    assert jax.grad(lambda vector: plan(tensors | {"s": vector}).sum())(tensors["s"]).tolist() == GRADIENT
    assert jax.jit(lambda given: evaluate_all([CLAUSE] * 6, given))(tensors).tolist() == [VALUE] * 6


def test_jax_jits_a_dictionary_whose_keys_are_boxes_and_names(jax):
    keys = {"s": Word("s", n), "o": "o", "v": Box("v", n, n)}
    assert jax.jit(compile(CLAUSE, 2))({keys[name]: jax.numpy.array(DATA[name]) for name in DATA}).tolist() == VALUE


SHARDED = """
import jax, numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from cupcap import compile, evaluate, evaluate_all
from tests.backends.contraction.test_libraries import CLAUSE, DATA, VALUE

for mesh in Mesh(np.array(jax.devices()), ["a"]), jax.make_mesh((2,), ("a",)):
    tensors = {name: jax.numpy.array(value) for name, value in DATA.items()}
    tensors |= {name: jax.device_put(tensors[name], NamedSharding(mesh, PartitionSpec("a"))) for name in "ov"}
    for value in evaluate(CLAUSE, tensors), evaluate_all([CLAUSE] * 6, tensors), jax.jit(compile(CLAUSE, 2))(tensors):
        assert (np.asarray(value) == VALUE).all()
"""


def test_jax_arrays_may_be_sharded(jax):
    flags = {"XLA_FLAGS": "--xla_force_host_platform_device_count=2", "JAX_PLATFORMS": "cpu"}
    subprocess.run([sys.executable, "-c", SHARDED], env=os.environ | flags, cwd=Path(__file__).parents[3], check=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("size", "message"), [(np.inf, '"o" holds NaN or infinity'), (1e308, "overflows float64")])
def test_no_infinity_is_returned_or_warned_of(size, message):
    for run in evaluate, lambda diagram, tensors: evaluate_all([diagram] * 6, tensors):
        with pytest.raises(CupcapError, match=message):
            run(CLAUSE, DATA | {"o": [size, size]})


@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_integers_do_not_wrap_round(library):
    array, cube = pytest.importorskip(library).asarray, Word("s", n) @ Word("s", n) @ Word("s", n) >> Spider(n, 3, 1)
    assert evaluate(cube, {"s": array([2, -3])}).tolist() == [8, -27]
    with pytest.raises(CupcapError, match="too large"):
        evaluate(cube, {"s": array([2**30, 1])})
