"""Sentences that are run from their words' networks have the values of their whole expansions."""

import numpy as np
import pytest

from cupcap import Box, Diagram, Model, Spider, Ty, Word, compile, evaluate, evaluate_all, parse_all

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
def test_networks_give_the_value_of_the_expansion(composition):
    model = Model.load()
    for diagram, row in zip(parse_all(TEXTS), model.embed(TEXTS, composition), strict=True):
        expanded = model.expand(diagram, composition)
        tensors = {box: array.astype(float) for box, array in model.tensors(expanded).items()}
        value = evaluate(expanded, tensors, {"n": model.size})
        np.testing.assert_allclose(row, value, atol=1e-4 * abs(value).max())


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
