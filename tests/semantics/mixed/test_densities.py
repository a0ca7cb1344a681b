"""Density matrices of words and sentences, their entropy, and hyponymy."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numpy.testing import assert_allclose

from cupcap import CupcapError, Model, Ty, Word, density, double, entailment, entropy, evaluate, hyponymy

VECTORS = {
    "dogs": [1, 0, 0, 0],
    "cats": [3, 4, 0, 0],
    "owls": [0, 0, 2, 0],
    "cars": [0, 0, 0, 1],
    "pets": [1, 1, 0, 0],
    "animals": [1, 1, 1, 0],
    "run": [1, 1, 1, 1],
    "chase": [0, 1, 0, 0],
    "no": [1, 2, 3, 4],
}
LEXICON = dict.fromkeys(VECTORS, "n") | {"run": "n.r @ s", "chase": "n.r @ s @ n.l", "no": "n @ n.l"}


@pytest.fixture
def model(tmp_path):
    (tmp_path / "vectors.txt").write_text("".join(f"{word} {' '.join(map(str, v))}\n" for word, v in VECTORS.items()))
    (tmp_path / "triples.tsv").write_text("dogs\tchase\tcars\t9\nowls\tchase\t\t1\n")
    return Model.from_files(tmp_path / "vectors.txt", tmp_path / "triples.tsv")


def pure(vector):
    return np.outer(vector, np.conj(vector)) / np.vdot(vector, vector).real


def random_vectors(seed, count):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(count, 6)) + 1j * rng.normal(size=(count, 6))


@given(st.integers(0, 2**32), st.integers(2, 5))
def test_each_kind_lies_below_its_mixture_and_not_above(seed, count):
    kinds = [*map(pure, random_vectors(seed, count))]
    mixture = np.mean(kinds, axis=0)
    assert hyponymy(kinds[0], mixture) == pytest.approx(1, abs=1e-3) and hyponymy(mixture, kinds[0]) < 0.95
    assert hyponymy(mixture, mixture) == hyponymy(mixture, mixture + kinds[1]) == 1
    assert entropy(kinds[0]) == pytest.approx(0, abs=1e-9) and 0 < entropy(mixture) <= np.log2(count)
    turn = np.linalg.qr(random_vectors(seed + 1, 6))[0]
    turned = [turn @ matrix @ turn.conj().T for matrix in (mixture, kinds[0])]
    assert hyponymy(*turned) == pytest.approx(hyponymy(mixture, kinds[0]), abs=1e-6)


def test_known_values():
    assert hyponymy(np.diag([1, 0]), np.diag([0, 1])) == 0
    assert hyponymy(pure([1, 0]), pure([3, 4])) == pytest.approx(1 - 0.8)
    assert hyponymy(np.diag([0.9, 0.1]), np.eye(2) / 2) > hyponymy(np.eye(2) / 2, np.diag([0.9, 0.1]))
    assert entropy(np.eye(8)) == pytest.approx(3)
    pair = evaluate(double(Word("pair", Ty("n", "s"))), {"pair": np.arange(6).reshape(2, 3)})
    assert entropy(pair) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([1, 0], "np.outer"),
        ([[1, 1], [0, 1]], "Hermitian"),
        ([[1, 0], [0, -1]], "negative eigenvalue"),
        ([[0, 0], [0, 0]], "is zero"),
        ([[np.nan, 0], [0, 1]], "NaN"),
        ("dog", "density"),
        (np.eye(3), "one size"),
    ],
)
def test_what_is_no_density_matrix_is_refused(matrix, message):
    with pytest.raises(CupcapError, match=message):
        hyponymy(matrix, np.eye(2))


def test_a_word_from_its_kinds_or_its_uses(model):
    dogs, cats, owls, pets = (pure(VECTORS[word]) for word in ("dogs", "cats", "owls", "pets"))
    assert_allclose(density("dogs", model), dogs)
    assert_allclose(density("strays", model, kinds=["dogs", "cats"]), (dogs + cats) / 2)
    nested = {"animals": ["pets", "owls"], "pets": ["dogs", "cats"]}
    assert_allclose(density("Animals", model, kinds=nested), (dogs + cats + owls + pets) / 4)
    recorded = 0.75 * pure([0.5**0.5, 1, 0, 0.5**0.5]) + 0.25 * pure([0, 1, 1, 0])
    assert_allclose(density("chase", model), recorded, atol=1e-7)
    used = density("dogs", model, uses=["dogs run", "owls"], lexicon=LEXICON)
    assert_allclose(used, (pure([3, 1, 1, 1]) + pure([1, 0, 1, 0])) / 2)


def test_a_sentence_is_the_double_of_its_composition(model):
    text, kinds = "pets chase cars", {"pets": ["dogs", "owls"]}
    pets, cars = density("pets", model, kinds=kinds), density("cars", model)
    words = (pets + density("chase", model) + cars) / 3
    assert_allclose(density(text, model, kinds=kinds, lexicon=LEXICON), words)
    plain = density(text, model, "copy-subject", lexicon=LEXICON)
    assert_allclose(plain, pure(model.embed(text, "copy-subject", LEXICON)), atol=1e-7)


def test_a_context_settles_the_sense():
    model = Model.load()
    bank, by_river, with_money = (density("bank", model, context=context) for context in (None, "river", "money"))
    assert max(entropy(by_river), entropy(with_money)) < entropy(bank)
    shore, loan = (pure(model.embed(word, "additive")) for word in ("shore", "loan"))
    assert np.vdot(shore, by_river) > np.vdot(shore, with_money)
    assert np.vdot(loan, by_river) < np.vdot(loan, with_money)


def test_an_unrelated_context_settles_nothing(model):
    either = {"pets": ["dogs", "owls"]}
    assert entropy(density("pets", model, kinds=either, context="cars")) == pytest.approx(1)
    assert entropy(density("pets", model, kinds=either, context="owls")) < 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kinds": []}, "one text or more"),
        ({"kinds": ["glorp"]}, "glorp"),
        ({"kinds": ["dogs"], "uses": ["dogs"]}, "one of"),
    ],
)
def test_bad_requests(model, options, message):
    with pytest.raises(CupcapError, match=message):
        density("pets", model, **options)


def test_entailment_follows_kinds_and_turns_round_under_negation(model):
    def degree(premise, hypothesis):
        return entailment(premise, hypothesis, model, lexicon=LEXICON, kinds={"pets": ["dogs", "cats"]})["hyponymy"]

    assert degree("dogs run", "pets run") == degree("no pets run", "no dogs run") == 1
    assert degree("pets run", "dogs run") == degree("no dogs run", "no pets run") < 0.6
    assert degree("dogs run", "no dogs run") == 0
