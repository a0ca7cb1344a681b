"""Sentences that are run from their words' networks have the values of their whole expansions."""

from itertools import product

import numpy as np
import pytest

from cupcap import (
    Box,
    Cap,
    Composition,
    Cup,
    Diagram,
    Model,
    Spider,
    TensorError,
    Ty,
    Word,
    compile,
    evaluate,
    evaluate_all,
    parse_all,
)
from cupcap.semantics.composing.default import k
from cupcap.semantics.embedding import running
from cupcap.semantics.embedding.templates import Templates
from cupcap.semantics.embedding.tensor_cache import TensorCache
from cupcap.semantics.models.guesses import GuessingData
from cupcap.semantics.sources import WordTensors

TEXTS = [
    "The old baker is not slicing the bread with a blunt knife",
    "Nobody who keeps bees and sells honey wants to live in the city",
    "Which book did the teacher's daughter say that she had read?",
    "If it rains, the children will stay inside and paint",
    "The cake that the twins baked was eaten by their dog. It slept.",
    "She gave him two red apples and a pear",
    "What will the menu say about you, and what will the price be?",
    "the day we met",
    "otters",
]


@pytest.mark.parametrize(
    "composition",
    ["default", "copy-subject", "copy-object", "frobenius-additive", "frobenius-multiplicative", "frobenius-separated"],
)
@pytest.mark.parametrize("links", [True, False])
def test_networks_give_the_value_of_the_expansion(composition, links):
    model = Model.load() if links else Model.load().without_links()
    check(model, model.embed(TEXTS, composition), parse_all(TEXTS), composition)


MATRICES = ["relational", "rank-1", "separable", "kronecker", "frobenius-tensored"]
CLAUSES = [
    *TEXTS,
    "Owls hunt mice and foxes chase rabbits",
    "Owls hunt mice and foxes sleep",
    "She said that owls hunt mice and foxes chase rabbits",
    "He waived the fees that they charge",
    "He waived the fees that they charge for evacuating citizens",
    "The owl flew off, carrying a mouse",
    "Owls hunt mice. Foxes chase rabbits. Both eat voles.",
]
UNEVEN = [TEXTS[4], TEXTS[6], "Owls hunt mice and foxes sleep"]
"""These join clauses with different numbers of arguments, which takes links."""


@pytest.mark.parametrize("composition", MATRICES)
@pytest.mark.parametrize("links", [True, False])
def test_networks_give_the_matrices_and_vectors_of_the_expansion(composition, links, monkeypatch):
    model = Model.load() if links else Model.load().without_links()
    texts = [text for text in CLAUSES if links or text not in UNEVEN]
    monkeypatch.setattr(running, "HELD", 3 * model.size**2)
    rows, diagrams = [*model.embed_each(texts, composition)], parse_all(texts)
    assert {row.ndim for row in rows} == {1, 2}
    check(model, rows, diagrams, composition)
    check(model, model.embed_each(diagrams, composition), diagrams, composition)


def test_without_links_uneven_clauses_are_refused():
    for error in Model.load().without_links().embed_each(UNEVEN, "relational"):
        assert "they cannot be joined" in str(error)


def test_an_object_relative_clause_is_an_argument_of_a_tensored_clause():
    model, text = Model.load().without_links(), "He waived the fees that they charge"
    subject, fees = model.embed(["He", "the fees that they charge"], "frobenius-tensored")
    [verb] = model.tensors(Word("waive", Ty.parse("n @ n.l"), "verb", pos="VERB")).values()
    expected = np.outer(subject * (verb @ fees), fees * (subject @ verb))
    check(model, [expected], parse_all([text]), "frobenius-tensored")


def test_a_verbs_matrix_does_not_depend_on_what_was_read_before():
    (used := Model.load()).embed(TEXTS, "copy-subject")
    verb = Word("hunt", Ty.parse("n @ n.l"), "verb", pos="VERB")
    np.testing.assert_array_equal(used.tensors(verb)[verb], Model.load().tensors(verb)[verb])


def test_pairs_of_matrices_vectors_and_one_of_each():
    model, pairs = Model.load(), [*product(range(len(CLAUSES)), repeat=2)]
    rows = [row.astype(float) for row in model.embed_each(CLAUSES, "relational")]
    found = model.similarity_each(*[[CLAUSES[at] for at in side] for side in zip(*pairs, strict=True)], "relational")
    for number, ((left, right), cosine) in enumerate(zip(pairs, found, strict=True), 1):
        a, b = rows[left], rows[right]
        if a.shape == b.shape:
            assert cosine == pytest.approx(np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b), abs=1e-4)
        else:
            assert f"In pair {number}, one sentence gives shape {a.shape}" in str(cosine)


@pytest.mark.parametrize("scale", [1e-30, 1e30, 1e120])
def test_matrices_beyond_float32_or_float64(scale):
    class Scaled(GuessingData):
        def word_vectors(self, words, pos):
            vectors, found = super().word_vectors(words, pos)
            return WordTensors(vectors * np.array([[scale if word == "vole" else 1.0] for word in words]), found)

    model, texts = Model(Scaled.open()), ["old owls hunt mice", "The voles that bite voles chase old voles"]
    usual, extreme = model.embed_each(texts, "relational")
    check(model, [usual], parse_all(texts[:1]), "relational")
    if scale < 1e100:
        check(model, [extreme], parse_all(texts[1:]), "relational")
    else:
        assert "beyond the range of float64" in str(extreme)


def check(model, rows, diagrams, composition):
    for diagram, row in zip(diagrams, rows, strict=True):
        expanded = model.expand(diagram, composition)
        tensors = {box: array.astype(float) for box, array in model.tensors(expanded).items()}
        value = evaluate(expanded, tensors, {"n": model.size})
        np.testing.assert_allclose(row, value, atol=1e-4 * abs(value).max())


@pytest.mark.parametrize("composition", ["default", "copy-subject", "frobenius-multiplicative", *MATRICES])
def test_english_is_not_planned_sentence_by_sentence(composition, monkeypatch):
    monkeypatch.delattr(Templates, "template")
    rows = Model.load().embed_each([*TEXTS[:2], *TEXTS[3:6], *CLAUSES[len(TEXTS) :]], composition)
    assert all(len(row) == 300 for row in rows)


def test_diagrams_with_spiders_loops_and_loose_parts():
    n, model, as_given = Ty("n"), Model.from_vectors({"a": [1, 2, 3], "b": [2, 0, -1]}), Composition()
    a, b = Word("a", n), Word("b", n)
    diagrams = [
        a @ b @ a >> Spider(n, 3, 1),
        a @ b @ a >> Spider(n, 2, 0) @ n,
        a @ b >> Spider(n, 1, 0) @ Spider(n, 1, 2),
        a @ (Cap(n.r, n) >> Spider.between(n.r @ n, Ty())),
        b @ Word("a", n.r) >> Cup(n, n.r) @ Spider(n, 0, 1),
    ]
    assert model.embed(diagrams, as_given).tolist() == [[2, 0, -9], [-1, -2, -3], [12, 0, -6], [3, 6, 9], [-1, -1, -1]]


@pytest.mark.parametrize("role", ["term", "verb term", "noun term", "head", "object slot", None])
@pytest.mark.parametrize("pos", [None, "NOUN", "NUM", "AUX"])
def test_words_that_are_read_together_have_the_tensors_that_each_has_alone(role, pos):
    names = ["owl", "Owls", "2", "12,500", "may", "recieve", "glorp", "new York", "dog-sled", "owl"]
    ty = Ty("n") if role in (None, "head") else k @ Ty("n")
    known = dict(zip(["owl", "owls", "two", "New_York"], np.random.default_rng(0).random((4, 8)), strict=True))
    for model in Model.load(), Model.from_vectors(known):
        together, alone = TensorCache(model.meanings), TensorCache(model.meanings)
        words = [Word(name, ty, role, pos=pos) for name in names]
        for word, [number] in zip(words, together.numbers([(word, ()) for word in words]), strict=True):
            assert (number < 0, together.is_guess(word)) == (alone.tensor(word) is None, alone.is_guess(word))
            if number >= 0:
                np.testing.assert_allclose(together[number], alone.tensor(word), atol=1e-5)


def test_one_faulty_vector_fails_only_its_own_sentences():
    class Uneven:
        size = 4

        def vector(self, word, pos):
            return {"mouse": np.ones(3), "hide": None}.get(word.lower(), np.arange(4.0))

        def triples(self, verb, pos):
            return None

        def guess(self, box):
            return None

    good, uneven, lacking = Model(Uneven()).embed_each(["owls hoot", "owls hunt mice", "owls hide"])
    assert good.shape == (4,)
    assert isinstance(uneven, TensorError)
    assert '"mouse" needs a vector of size 4' in str(uneven)
    assert 'no vector for "hide"' in str(lacking)


def test_a_shape_with_a_plan_of_its_own_agrees():
    model = Model.load()
    np.testing.assert_allclose(model.embed(TEXTS[:2] * 50)[:2], model.embed(TEXTS[:2]), atol=1e-5)


@pytest.mark.parametrize("semiring", [None, "viterbi"])
def test_small_contractions_in_wide_lanes(semiring):
    n, k, rng = Ty("n"), Ty.bond(3), np.random.default_rng(0)
    tensors = {"x": rng.random((3, 40)), "y": rng.random((3, 40))}
    tensors["link"] = rng.random((3, 3, 3, 40)) * (rng.random((3, 3, 3, 1)) < 0.3)
    parts = [(Word("x", k @ n), [], "ap"), (Word("y", k @ n), [], "bq"), (Box("link", k @ k, k @ n), "ba", "cr")]
    diagram = Diagram.wired(Ty(), [], [*parts, (Spider(n, 3, 1), "pqr", "i")], "ci")
    terms = np.einsum("ai,bi,baci->abci", *tensors.values())
    expected = terms.max((0, 1)) if semiring else terms.sum((0, 1))
    np.testing.assert_allclose(evaluate(diagram, tensors, semiring=semiring), expected)
    np.testing.assert_allclose(evaluate_all([diagram] * 5, tensors, semiring=semiring)[4], expected)
    assert [step.operands for step in compile(diagram, 40).steps if step.operands] in ([(0, 1, 2)], [(1, 0, 2)])


@pytest.mark.parametrize("semiring", [None, "viterbi"])
def test_small_matrix_products_in_wide_lanes(semiring):
    n, k, rng = Ty("n"), Ty.bond(3), np.random.default_rng(0)
    tensors = {"x": rng.random((3, 3, 40)), "y": rng.random((3, 3, 40))}
    parts = [(Word("x", k @ k @ n), [], "bap"), (Word("y", k @ k @ n), [], "cBq"), (Spider(k, 2, 0), "bB", [])]
    diagram = Diagram.wired(Ty(), [], [*parts, (Spider(n, 2, 1), "pq", "i")], "aci")
    terms = np.einsum("bai,cbi->baci", *tensors.values())
    expected = terms.max(0) if semiring else terms.sum(0)
    np.testing.assert_allclose(evaluate(diagram, tensors, semiring=semiring), expected)
    np.testing.assert_allclose(evaluate_all([diagram] * 5, tensors, semiring=semiring)[4], expected)


@pytest.mark.parametrize("composition", ["default", "copy-subject", "frobenius-separated", "separable", "regression"])
def test_a_word_that_a_wiring_knows_is_not_wired_like_others_of_its_type(composition):
    """Each pair has one type and part of speech. Either may come first."""
    pairs = [
        ("Ann promised Bob to leave", "Ann persuaded Bob to leave"),
        ("somebody sang", "nobody sang"),
        ("owls often hoot", "owls never hoot"),
        ("some owl hooted", "no owl hooted"),
        ("Ann slept with a hat", "Ann slept without a hat"),
        ("Ann and Bob sang", "Ann or Bob sang"),
        ("there remains a doubt", "there is a doubt"),
    ]
    for texts in [text for pair in pairs for text in pair], [text for pair in pairs for text in pair[::-1]]:
        model = Model.load()
        for diagram, row in zip(parse_all(texts), model.embed_each(texts, composition), strict=True):
            expanded = model.expand(diagram, composition)
            value = evaluate(expanded, model.tensors(expanded), {"n": model.size})
            np.testing.assert_allclose(row, value, atol=1e-4 * abs(value).max())
