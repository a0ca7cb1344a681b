"""A diagram knows that it has been expanded, and a model is linear."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cupcap import (
    COMPOSITIONS,
    Box,
    CupcapError,
    Diagram,
    Model,
    Spider,
    Sum,
    Ty,
    Word,
    derive,
    expand,
    normalize,
    parse,
    remove_cups,
    spiders,
)
from tests.oracle import n, s

USABLE = [name for name in COMPOSITIONS if name not in ("cups", "stairs")]
OF_NAMES = ["additive", "multiplicative", "verb-only", "holistic"]
TEXTS = ["kids play games", "happy kids do not play games in parks", "dogs that chase cats sleep", "she saw a saw"]
TRIPS = [
    lambda diagram: diagram,
    lambda diagram: Diagram.from_json(normalize(diagram).to_json()),
    lambda diagram: Diagram.from_graph(derive(diagram).result.graph),
]


@pytest.fixture(scope="module")
def model():
    return Model.load().without_links()


def close(found, expected):
    assert_allclose(found, expected, atol=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("composition", USABLE)
def test_an_expanded_sentence_gives_the_sentences_row(model, composition):
    for text in TEXTS:
        row, expanded = model.embed(text, composition), model.expand(parse(text), composition)
        for trip in TRIPS:
            close(model.embed(trip(expanded)), row)
        close(model.embed(expanded, composition), row)
        close(model.embed(expand(parse(text), composition)), row)


def test_a_reader_and_a_function_mark_their_diagrams_too(model):
    close(model.embed(spiders("kids play games")), model.embed(spiders("kids play games"), "multiplicative"))
    close(model.embed(spiders("kids games")), np.prod(model.embed([Word("kids", n), Word("games", n)], "additive"), 0))

    def twice(sentence):
        return 2 * spiders(sentence)

    close(model.embed(model.expand(parse(TEXTS[0]), twice), twice), model.embed(TEXTS[0], twice))


def test_expanding_again_does_nothing_and_another_composition_is_refused(model):
    expanded = expand(parse(TEXTS[1]), "multiplicative")
    assert expand(expanded, "Multiplicative") is expanded
    for call in (expand, model.embed):
        with pytest.raises(CupcapError, match='expanded by "multiplicative", so "additive"'):
            call(expanded, "additive")
    with pytest.raises(CupcapError, match="cube"):
        model.embed(expand(parse("John gave Mary a book")))


@pytest.mark.parametrize("composition", USABLE)
def test_a_model_is_linear(model, composition):
    d, e = parse("kids play games"), parse("dogs chase cats")
    a, b = model.embed([d, e], composition)
    assert model.similarity(d, -1 * d, composition) == pytest.approx(-1)
    assert not model.embed(0 * d, composition).any()
    close(model.embed(d + e, composition), a + b)
    close(model.embed(2 * Sum([d - 3 * Sum([e]), d]), composition), 4 * a - 6 * b)


@pytest.mark.parametrize("composition", [*OF_NAMES, "default", "copy-subject"])
def test_a_sum_in_the_place_of_a_word_is_a_sum_of_sentences(model, composition):
    lexicon = dict.fromkeys(["kids", "dogs", "games"], "n") | {"play": "n.r @ s @ n.l"}
    d, e = parse("kids play games", lexicon), parse("dogs play games", lexicon)
    both = d.with_nodes([Word("kids", n) + 2 * Word("dogs", n), *d.net.nodes[1:]])
    close(model.embed(both, composition), np.dot([1, 2], model.embed([d, e], composition)))


@pytest.mark.parametrize("composition", OF_NAMES)
def test_a_composition_of_names_refuses_boxes_and_loops(composition):
    d = parse("kids play games")
    for more in (d >> Box("f", s, s), remove_cups(d), d.dagger(), d @ Spider(n, 0, 0)):
        with pytest.raises(CupcapError, match="would lose"):
            expand(more, composition)
    assert expand(Sum([], Ty(), s), composition) == Sum([], Ty(), n)


def test_a_model_is_made_of_meanings():
    with pytest.raises(CupcapError, match="dict"):
        Model({"owls": [1, 2]})
