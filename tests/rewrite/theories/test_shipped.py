"""Each shipped rule is tested in a model that satisfies no more than it must, with tensors made here."""

from itertools import permutations

import numpy as np
import pytest

from cupcap import Theory, evaluate


def group_algebra(elements, product):
    size, place = len(elements), {element: at for at, element in enumerate(elements)}
    multiply = np.zeros((size,) * 3)
    for a in elements:
        for b in elements:
            multiply[place[a], place[b], place[product(a, b)]] = 1
    copy = np.einsum("ij,ik->ijk", np.eye(size), np.eye(size))
    unit, discard = np.eye(size)[0], np.ones(size)
    return {"multiply": multiply, "unit": unit, "copy": copy, "discard": discard, "antipode": multiply[:, :, 0]}


def matrix_algebra():
    multiply = np.einsum("bc,ae,df->abcdef", *[np.eye(2)] * 3).reshape(4, 4, 4)
    copy = np.einsum("ijk->kij", multiply)
    unit = np.eye(2).ravel()
    pair, copair = multiply @ unit, np.tensordot(unit, copy, 1)
    return {"multiply": multiply, "unit": unit, "copy": copy, "discard": unit, "pair": pair, "copair": copair}


SYMMETRIES = group_algebra(list(permutations(range(3))), lambda a, b: tuple(a[at] for at in b))
MODELS = {
    "monoid": matrix_algebra(),
    "comonoid": matrix_algebra(),
    "commutative_monoid": group_algebra([0, 1, 2], lambda a, b: (a + b) % 3),
    "frobenius": matrix_algebra(),
    "bialgebra": SYMMETRIES,
    "hopf": SYMMETRIES,
    "phase_free_zx": {},
    "zx": {},
}


@pytest.mark.parametrize("name", MODELS)
def test_every_rule_holds_in_a_model_and_every_theorem_checks(name):
    if name == "zx":
        pytest.importorskip("sympy")
    theory, tensors = Theory.load(name), MODELS[name]
    assert len(theory.rules) == len(theory.statements) >= 3
    assert [rule.name for rule in theory.rules if not rule.holds(tensors, None if tensors else 2)] == []


def test_no_shipped_theory_lacks_a_model():
    with pytest.raises(Exception, match=", ".join(sorted(MODELS))):
        Theory.parse("import something")


def test_the_models_tell_the_theories_apart():
    assert not all(rule.holds(SYMMETRIES) for rule in Theory.load("commutative_monoid").rules)
    assert not all(rule.holds(matrix_algebra()) for rule in Theory.load("bialgebra").rules)


def test_the_gates_have_their_matrices():
    theory = Theory.load("phase_free_zx")
    for name, matrix in ("CNOT", np.eye(4)[[0, 1, 3, 2]]), ("CZ", np.diag([1, 1, 1, -1])):
        assert np.allclose(evaluate(theory.term(name), dims=2).reshape(4, 4), matrix)
