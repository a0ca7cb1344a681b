"""The estimators keep scikit-learn's conventions, and take any text."""

import pickle

import numpy as np
import pytest

import cupcap
from cupcap import Model

pytest.importorskip("sklearn")

from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.utils import estimator_checks

ODD = [
    "",
    " \n",
    "!!!",
    "glorps frumble",
    "dogs " * 3000,
    "x" * 5000,
    "猫が寝る 🐈",
    "a\0b \ud800",
    "Dogs bark. Cats hiss.",
]
NOUNS = ["teacher", "doctor", "farmer", "pilot", "dog", "horse", "judge", "goat"]


def relatives(nouns, verb):
    pairs = [(a, b) for a in nouns for b in nouns if a != b]
    texts = [f"the {a} that {verb} the {b}" for a, b in pairs] + [f"the {a} that the {b} {verb}" for a, b in pairs]
    return texts, ["subject"] * len(pairs) + ["object"] * len(pairs)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["Embedder", "Classifier"])
def test_scikit_learns_checks(name):
    """`check_estimator` skips estimators of text, so those of its checks that need no numbers are named here."""
    estimator = getattr(cupcap, name)()
    estimator_checks.check_estimator(estimator)
    for check in [
        "estimator_cloneable",
        "estimator_repr",
        "valid_tag_types",
        "mixin_order",
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "get_params_invariance",
        "set_params",
        "do_not_raise_errors_in_init_or_set_params",
    ]:
        getattr(estimator_checks, f"check_{check}")(name, estimator)


def test_an_embedder_gives_the_rows_of_embed():
    texts, model = ["owls hunt mice", "the old mill"], Model.load()
    for given in (texts, iter(texts), np.array(texts), np.array(texts)[:, None]):
        np.testing.assert_allclose(cupcap.Embedder(model).transform(given), model.embed(texts), atol=1e-6)
    for bad in ("owls hoot", ["owls", None], [np.nan], np.array([texts])):
        with pytest.raises(ValueError, match="Expected"):
            cupcap.Embedder(model).transform(bad)


@pytest.mark.parametrize("model", [None, Model.from_vectors({"dog": [1, 0, 2, 1], "cat": [0, 1, 1, 2]})])
def test_any_text_is_taken(model):
    rows = cupcap.Embedder(model).fit_transform(ODD)
    assert np.isfinite(rows).all() and not rows[0].any() and rows[3].any() and rows[4].any()
    classifier = cupcap.Classifier(model).fit([*ODD[:4], "the dog", "a cat"], [0, 0, 0, 0, 1, 1])
    np.testing.assert_allclose(classifier.predict_proba(ODD).sum(axis=1), 1)
    assert len(classifier.predict([])) == 0


def test_a_classifier_does_as_well_as_regression_on_unseen_words():
    (texts, labels), unseen = relatives(NOUNS[:4], "followed"), relatives(NOUNS[4:], "kicked")
    model = Model.load()
    baseline = LogisticRegression().fit(model.embed(texts), labels).score(model.embed(unseen[0]), unseen[1])
    classifier = cupcap.Classifier(model).fit(texts, labels)
    assert pickle.loads(pickle.dumps(classifier)).score(*unseen) >= max(baseline, 0.9)
    with pytest.raises(NotFittedError):
        clone(classifier).predict(texts)


def test_a_row_does_not_depend_on_its_neighbours():
    embedder = cupcap.Embedder(composition="multiplicative")
    alone, (beside, _) = embedder.transform(["kids play games"]), embedder.transform(["kids play games", "dogs " * 150])
    np.testing.assert_allclose(beside, alone[0], 1e-4)


def test_vectors_that_are_centred_give_the_rows_of_embed():
    words = ["owl", "hunt", "mouse", *(f"word{number}" for number in range(1000))]
    model = Model.from_vectors(dict(zip(words, np.random.default_rng(0).random((len(words), 8)), strict=True)))
    texts = ["owls hunt mice"]
    np.testing.assert_allclose(cupcap.Embedder(model).fit_transform(texts), model.embed(texts), atol=1e-6)


def test_a_composition_that_the_model_cannot_give_is_refused():
    with pytest.raises(cupcap.errors.TensorError, match="cupcap build"):
        cupcap.Embedder(Model.from_vectors({"dog": [1, 2, 3, 4]}), "regression").transform(["dogs chase cats"])
