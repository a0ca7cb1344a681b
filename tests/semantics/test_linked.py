"""With a built model, a verb model keeps its equation for each clause and links the other words."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cupcap import Diagram, Model, TensorError, Ty, Word, evaluate, expand, formula, normalize, parse
from cupcap.semantics.compositions import VERB_MODELS

NAMES = [each.name for each in VERB_MODELS]
BARE = [
    "dogs chase cats",
    "The dogs are chasing a cat.",
    "cats are chased by dogs",
    "he chases them",
    "owls hoot",
    "mice are hunted",
    "kids give dogs bones",
    "the owls",
]
LINKED = [
    "happy kids do not play games in parks",
    "farmers who own orchards sell apples",
    "the games that kids play end",
    "a man sings and plays a guitar",
    "the man that has cats",
    "dogs chase cats in parks and in gardens",
    "a skunk is looking here and there",
    "they cause damage in and of themselves",
    "kids want to play games",
    "there is no man riding a horse",
    "she thinks that dogs chase cats",
    "Owls hoot. Dogs chase cats.",
    "glorps snarf old blickets quickly",
]


@pytest.fixture(scope="module")
def model():
    return Model.load()


def close(found, expected):
    assert found.shape == expected.shape
    assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


def equation(model, name, s, o):
    """The papers' equations for "chase", written out."""

    def tensors(composition):
        found = model.tensors(model.expand(parse("dogs chase cats"), composition))
        return [array for box, array in found.items() if box.stem == "chase"]

    (v,), (word,), (left, right) = tensors("copy-subject"), tensors("kronecker"), tensors("separable")
    u, values, w = np.linalg.svd(v)
    first, second = s * (v @ o), o * (s @ v)
    return {
        "copy-subject": first,
        "copy-object": second,
        "frobenius-additive": first + second,
        "frobenius-multiplicative": first * second,
        "frobenius-tensored": np.outer(first, second),
        "frobenius-separated": s * left + right * o,
        "relational": np.outer(s, o) * v,
        "rank-1": np.outer(s * u[:, 0], o * w[0]) * values[0],
        "separable": np.outer(s * left, o * right),
        "kronecker": np.outer(s * word, o * word),
    }[name]


@pytest.mark.parametrize("name", NAMES)
def test_a_clause_is_its_equation_over_linked_arguments(model, name):
    s, o = model.embed(["wild dogs", "a farmer's old cats"], name)
    close(model.embed("wild dogs chase a farmer's old cats", name), equation(model, name, s, o))
    assert model.similarity("wild dogs", "dogs", name) > 0.6


@pytest.mark.parametrize("name", NAMES)
def test_a_bare_clause_has_the_papers_diagram_and_value(model, name):
    plain = model.without_links()
    for text, row in zip(BARE, model.embed_each(BARE, name), strict=True):
        assert model.expand(parse(text), name) == plain.expand(parse(text), name)
        close(row, plain.embed(text, name))


@pytest.mark.parametrize("name", NAMES)
def test_a_batch_gives_the_value_of_each_sentences_diagram(model, name):
    for text, row in zip(LINKED, model.embed_each(LINKED, name), strict=True):
        expanded = model.expand(parse(text), name)
        assert "READ" in [box.name for box in expanded.boxes]
        close(row, evaluate(expanded, model.tensors(expanded), model.size))
        close(row, model.embed(Diagram.from_json(normalize(expanded).to_json())))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("clause", ["men eat bread", "owls hoot", "dogs that chase cats eat bones"])
def test_a_word_on_a_clause_is_added_and_neither_drowns_the_other(model, name, clause):
    assert 0.1 < model.similarity(clause, f"{clause} in forests", name) < 0.99


def test_a_modal_adds_the_same_to_any_clause(model):
    a, b, c, d = model.embed(["owls hoot", "owls can hoot", "dogs bark", "dogs can bark"], "copy-subject")
    close(*(row / np.linalg.norm(row) for row in (b - a, d - c)))


def test_a_matrix_is_as_wide_as_its_main_clauses(model):
    texts = ["men who sell apples sleep", "owls hoot and dogs chase cats", "old owls hunt mice at night"]
    assert [row.ndim for row in model.embed_each(texts, "relational")] == [1, 2, 2]


def test_many_sentences_of_one_shape_are_as_each_alone(model):
    for text in "dogs chase cats", "old dogs chase cats in parks":
        close(model.embed([text] * 60, "frobenius-additive")[-1], model.embed(text, "frobenius-additive"))


def test_a_sum_of_sentences_is_the_sum_of_their_rows(model):
    a, b = parse("old owls hoot"), parse("dogs chase cats in parks")
    close(model.embed(a + 2 * b, "copy-subject"), [1, 2] @ model.embed([a, b], "copy-subject"))


def test_what_is_more_than_words_keeps_the_papers_wiring(model):
    n, data = Ty("n"), np.arange(model.size, dtype=float)
    sentence = parse("old owls hoot")
    own = sentence.with_nodes([Word("owls", n, data=data) if w == Word("owls", n) else w for w in sentence.net.nodes])
    for diagram in own, Word("chase", Ty.parse("n.r @ s @ n.l")):
        close(model.embed(diagram, "copy-subject"), model.without_links().embed(diagram, "copy-subject"))


def test_the_papers_wiring_is_still_to_be_had(model, tmp_path):
    sentence, plain = parse("old owls hunt mice"), model.without_links()
    assert formula(plain.expand(sentence, "copy-subject")) == "old ⊙ owls ⊙ (hunt × mice)"
    assert model.links and not pickle.loads(pickle.dumps(plain)).links
    close(model.embed(expand(sentence, "copy-subject")), plain.embed(sentence, "copy-subject"))
    assert not Model.from_vectors({"owl": [1, 2]}).links


def test_words_have_shares_only_where_no_clause_multiplies_them(model):
    table = model.contributions("old owls", "young hawks", "copy-subject")
    assert table.rows == ["old", "owls"]
    assert table.cosine == pytest.approx(model.similarity("old owls", "young hawks", "copy-subject"), abs=1e-5)
    with pytest.raises(TensorError, match="multiplies words"):
        model.contributions("old owls hunt mice", "young hawks catch rats", "copy-subject")


def test_nouns_of_any_length_are_linked_alike(model):
    class Longer(type(model.meanings)):
        def vectors(self, places, reading):
            return 30 * super().vectors(places, reading)

    pair, longer = ("owls hunt mice", "old owls hunt mice in forests"), Model(Longer.open())
    assert longer.similarity(*pair, "copy-subject") == pytest.approx(model.similarity(*pair, "copy-subject"), abs=1e-3)


@pytest.mark.parametrize("name", NAMES)
def test_what_is_linked_to_a_clause_keeps_its_role(model, name):
    assert model.similarity("men fly from London to Paris", "men fly from Paris to London", name) < 0.95
    assert model.similarity("if owls hoot, dogs bark", "if dogs bark, owls hoot", name) < 0.95
