"""Verb tensors from a built model, beside dense algebra."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cupcap import CupcapError, Model, evaluate, parse
from cupcap.backends.low_rank import approximate
from cupcap.semantics import regression
from cupcap.semantics.building import skipgram
from cupcap.semantics.composing.holistic import Phrase

NOUNS = ["dog", "dogs", "cat", "cats", "hen", "pie", "cook", "glorp"]
LEXICON = dict.fromkeys(NOUNS, "n") | {"wild": "n @ n.l", "the": "n @ n.l", "snarfy": "n @ n.l"}
LEXICON |= {verb: ["n.r @ s @ n.l", "s @ n.l", "n.r @ s"] for verb in ("chase", "bake", "frob", "kitchen")}
PHRASES = {
    Phrase.VERB_OBJECT: ("chase", "chase cats"),
    Phrase.ADJECTIVE_NOUN: ("wild", "wild cats"),
    Phrase.SUBJECT_VERB: ("chase", "dogs chase"),
}


@pytest.fixture(scope="module")
def model(store):
    return Model(store)


def close(found, expected):
    assert_allclose(found, expected, atol=2e-4 * abs(expected).max())


def ridge(inputs, outputs, penalty):
    """The least squares solution, from the normal equations."""
    return np.linalg.solve(inputs.T @ inputs + penalty * np.eye(inputs.shape[1]), inputs.T @ outputs)


def test_equations_13_and_14(model, store, treebank):
    rows = [(n, store.vector(s), store.vector(o)) for (s, verb, o), n in treebank.triples.items() if verb == "chase"]
    pair = np.outer(store.vector("dog"), store.vector("cat"))
    close(model.embed("dogs chase cats", "relational", LEXICON), pair * sum(n * np.outer(s, o) for n, s, o in rows))
    separable = np.outer(sum(n * s for n, s, _ in rows), sum(n * o for n, _, o in rows))
    close(model.embed("dogs chase cats", "separable", LEXICON), pair * separable)


@pytest.mark.parametrize("kind", PHRASES)
def test_a_matrix_minimises_equation_19(model, store, kind):
    word, phrase = PHRASES[kind]
    data = store.examples(kind, word, None, "holistic")
    matrix = ridge(data.left, data.results, regression.RIDGE).T
    noun = store.vector("dog" if kind is Phrase.SUBJECT_VERB else "cat")
    close(model.embed(phrase, "regression", LEXICON), matrix @ noun)
    left, values, right = np.linalg.svd(matrix)
    close(model.embed(phrase, "regression-rank-1", LEXICON), values[0] * (right[0] @ noun) * left[:, 0])


def test_a_cube_is_regressed_in_two_steps(model, store):
    data = store.examples(Phrase.SUBJECT_VERB_OBJECT, "chase", None, "holistic")
    groups = [data.objects == object for object in np.unique(data.objects)]
    matrices = [ridge(data.left[rows], data.results[rows], regression.RIDGE).ravel() for rows in groups]
    cube = ridge(np.array([data.right[rows][0] for rows in groups]), np.array(matrices), regression.RIDGE)
    cube, dog, cat = cube.reshape(16, 16, 16).transpose(1, 2, 0), store.vector("dog"), store.vector("cat")
    close(model.embed("dogs chase cats", "regression", LEXICON), np.einsum("i,ijk,k", dog, cube, cat))
    (left,), (middle,), (right,) = approximate(cube, 1)
    found = model.embed("dogs chase cats", "regression-rank-1", LEXICON)
    assert_allclose(found, (dog @ left) * (cat @ right) * middle, atol=5e-3)


def test_the_skipgram_gradient_is_that_of_its_objective():
    rng = np.random.default_rng(0)
    y, true, false = rng.normal(size=(2, 3)), rng.normal(size=(2, skipgram.POSITIVES, 3)), rng.normal(size=(9, 3))
    k = skipgram.NEGATIVES

    def objective(y):
        pull = -np.logaddexp(0, np.log(k) - np.einsum("pcd,pd->pc", true, y)).mean(axis=1)
        return (pull - k * np.logaddexp(0, y @ false.T - np.log(k)).mean(axis=1)).sum()

    numeric = [(objective(y + step) - objective(y - step)) / 2e-5 for step in 1e-5 * np.eye(6).reshape(6, 2, 3)]
    assert_allclose(skipgram.gradient(y, true, false).ravel(), numeric, atol=1e-5)


@pytest.mark.parametrize("composition", ["regression", "skipgram"])
def test_learnt_tensors_predict_their_own_phrases(model, composition):
    for phrases in (["chase cats", "bake pie"], ["dogs chase cats", "cook bake pie"]):
        scores = model.embed(phrases, composition, LEXICON) @ model.embed(phrases, "holistic", LEXICON).T
        assert scores.argmax(axis=1).tolist() == [0, 1]
        assert (scores.diagonal() > 0).all()
        assert not model.guessed(phrases, composition, LEXICON)


def test_a_cube_stays_factored(model, store):
    expanded = model.expand(parse("dogs chase cats", LEXICON), "skipgram")
    tensors = model.tensors(expanded)
    assert max(array.ndim for array in tensors.values()) == 2
    left, middle, right = store.factors("skipgram", Phrase.SUBJECT_VERB_OBJECT, "chase")
    close(evaluate(expanded, tensors), ((left @ store.vector("dog")) * (right @ store.vector("cat"))) @ middle)


def test_holistic_looks_the_phrase_up(model, store):
    close(
        model.embed("dogs chase the cats", "holistic", LEXICON),
        store.holistic(Phrase.SUBJECT_VERB_OBJECT, ["dog", "chase", "cat"]),
    )
    close(model.embed("wild cats", "holistic", LEXICON), store.holistic(Phrase.ADJECTIVE_NOUN, ["wild", "cat"]))
    close(model.embed("the cat", "holistic", LEXICON), store.vector("cat"))
    unseen = ["bake cat", "dogs chase wild cats"]
    assert model.guessed(["chase cat", *unseen], "holistic", LEXICON) == unseen
    assert model.similarity("bake cat", "bake cat", "holistic", LEXICON) == pytest.approx(1)


@pytest.mark.parametrize(
    "composition", ["copy-subject", "rank-1", "separable", "regression", "regression-rank-1", "skipgram"]
)
def test_rare_and_unknown_words_back_off(model, composition):
    sentences = ["dogs frob cats", "dogs kitchen cats", "snarfy glorp chase", "frob glorp"]
    assert all(row.any() and np.isfinite(row).all() for row in model.embed_each(sentences, composition, LEXICON))
    assert set(model.guessed(sentences, composition, LEXICON)) == {"frob", "kitchen", "snarfy", "glorp"}


def test_a_model_from_files_says_that_it_has_none(tmp_path):
    (tmp_path / "v.txt").write_text("wild 1 2\ncats 2 1\n")
    with pytest.raises(CupcapError, match=r'cupcap build.*"wild"'):
        Model.from_files(tmp_path / "v.txt").embed("wild cats", "regression", LEXICON)
