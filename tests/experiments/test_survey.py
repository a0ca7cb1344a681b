import numpy as np
import pytest
from numpy.testing import assert_allclose

from cupcap import CupcapError, Model, Ty, Word, entanglement, evaluate, expand, parse
from cupcap.experiments.spectra import factored
from cupcap.render.plots.comparison import MAX_LINES, Line, spectra_chart

VERB = Ty.parse("n.r @ s @ n.l")


def check(row, matrix):
    values = np.linalg.svd(matrix.astype(float), compute_uv=False) / np.linalg.norm(matrix)
    values = values[values > 1e-5]
    assert_allclose(row["spectrum"], values[:50], atol=1e-5)
    assert row["cosine"] == pytest.approx(values[0], abs=1e-5)
    assert row["entropy"] == pytest.approx(-(values**2) @ np.log2(values**2), abs=1e-4)
    assert row["rank"] == len(values)


@pytest.mark.parametrize("verb", ["hunt", "eat"])
def test_each_row_is_the_svd_of_the_whole_tensor(world, verb):
    rows = {row["tensor"]: row for row in entanglement(verb, world.model).records()}
    check(rows["Eq 13"], world.matrix(verb))
    uses = [triple for triple in world.triples if triple[1] == verb for _ in range(triple[3])]
    for name, slot in ("subjects", 0), ("objects", 2):
        check(rows[name], np.array([world.vectors[use[slot]] for use in uses]))
    for name in "copy-subject", "copy-object", "relational":
        inflated = evaluate(expand(Word(verb, VERB), name), {verb: world.matrix(verb)})
        check(rows[f"Eq 13, {name}"], np.moveaxis(inflated, -1, 1).reshape(world.model.size**2, -1))


@pytest.mark.parametrize("terms", [1, 3, 9])
def test_a_cubes_factors_give_its_spectrum(terms):
    factors = np.random.default_rng(terms).normal(size=(3, terms, 5))
    expected = np.linalg.svd(np.einsum("ka,kb,kc->abc", *factors).reshape(5, -1), compute_uv=False)
    assert_allclose(factored(*factors).values, expected[:terms], atol=1e-6)


@pytest.mark.parametrize("method", ["regression", "skipgram"])
def test_a_learnt_matrix_is_the_one_that_sentences_use(method):
    model = Model.load()
    phrase = parse("play games", {"play": "s @ n.l", "games": "n"})
    (matrix,) = (array for array in model.tensors(model.expand(phrase, method)).values() if array.ndim == 2)
    rows = {row["tensor"]: row for row in entanglement("plays", model, method).records()}
    check(rows[f"{method}, verb-object"], matrix)


def test_a_whole_model_gives_means_over_verbs_with_enough_triples(world):
    each = entanglement(["bake", "eat"], world.model, "eq13").records()
    (row,) = entanglement(None, world.model, "Eq 13", least=4).records()
    cosines = [verb["cosine"] for verb in each]
    assert (row["words"], row["least"], row["most"]) == (2, min(cosines), max(cosines))
    assert row["cosine"] == pytest.approx(np.mean(cosines))


def test_parallel_arguments_make_a_verb_separable(world, write):
    flat = Model.from_files(write("owl 1 1\nfox 2 2\nvole 3 3\n", "flat.txt"), write("owl hunt vole\nfox hunt owl\n"))
    survey = entanglement(["hunt", "eat"], {"flat": flat, "wide": world.model}, "eq13")
    rows = survey.records()
    assert [(row["word"], row["space"], row["rank"] == 1) for row in rows[:2]] == [
        ("hunt", "flat", True),
        ("hunt", "wide", False),
    ]
    assert survey.missing == ("eat in flat",)


def test_the_plot_has_a_bar_as_long_as_each_cosine(world):
    survey = entanglement("hunt", world.model)
    bars = [shape.right - shape.left for shape in survey.draw().picture().shapes if shape.type == "n"]
    assert_allclose(np.array(bars) / 120, [row["cosine"] for row in survey.records()], atol=0.005)
    assert "Eq 13, relational" in repr(survey.draw())
    with pytest.raises(CupcapError, match="means"):
        spectra_chart([Line(["a"], [1], 0)] * (MAX_LINES + 1))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"words": "pie"}, '"pie"'), ({"tensors": "cube"}, "eq13"), ({"words": [3]}, "strings"), ({"least": 99}, "99")],
)
def test_nothing_to_measure_is_an_error(world, arguments, message):
    with pytest.raises(CupcapError, match=message):
        entanglement(model=world.model, **arguments)
