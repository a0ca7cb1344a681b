"""The default composition is a functor, and gives any vectors the same structure."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

from cupcap import CupcapError, Diagram, Lexicon, Model, Ty, Word, derive, evaluate, expand, parse
from cupcap.semantics import maps

SIZE = 64
NOUNS, VERBS = ["dogs", "cats", "bones"], ["chase", "see"]
rng = np.random.default_rng(0)
VECTORS = {word: rng.normal(size=SIZE).round(3) for word in [*NOUNS, *VERBS, "wild", "near", "two", "7"]}
UNIT = {word: vector / np.linalg.norm(vector) for word, vector in VECTORS.items()}
AUXILIARY = "n.r @ s @ s.l @ n"
LEXICON = Lexicon(
    dict.fromkeys(NOUNS, "n")
    | dict.fromkeys([*VERBS, "bury"], "n.r @ s @ n.l")
    | dict.fromkeys(["wild", "the", "no", "two", "2", "7", "seven"], "n @ n.l")
    | dict.fromkeys(["and", "or", "near"], "n.r @ n @ n.l")
    | dict.fromkeys(["do", "not", "must", "may"], AUXILIARY)
    | {"that": "n.r @ n @ s.l @ n"}
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "v.txt").write_text("".join(f"{word} {' '.join(map(str, v))}\n" for word, v in VECTORS.items()))
    (folder / "t.tsv").write_text("dogs\tbury\tbones\ndogs\tchase\tcats\ncats\tsee\tbones\n")
    return Model.from_files(folder / "v.txt", folder / "t.tsv")


def alone(word, vectors=UNIT):
    """A word's vector and its two marks."""
    return tuple(maps.term(vectors[word])[1:])


def linked(name, host, dependent):
    """The manual's equation for a link, written out."""
    gain, (forth, back), (a, b) = maps.LINKS[name]
    (h, p, q), (x, own_p, own_q) = host, dependent
    return h + gain * x + forth * p * own_q + back * q * own_p, a * p + b * own_p, a * q + b * own_q


def wild(count, noun):
    return linked("ADJECTIVE", wild(count - 1, noun), alone("wild")) if count else alone(noun)


@st.composite
def phrases(draw, depth=2):
    """A noun phrase with its vector and marks. Only an object has a relative clause, so that there is one parse."""
    noun = draw(st.sampled_from(NOUNS))
    if depth and draw(st.booleans()):
        verb, (text, inner) = draw(st.sampled_from(VERBS)), draw(phrases(0))
        return f"{noun} that {verb} {text}", linked("RELATIVE", alone(noun), linked("OBJECT", alone(verb), inner))
    count = draw(st.integers(0, 2))
    return "the " + "wild " * count + noun, wild(count, noun)


@settings(max_examples=25)
@given(phrases(0), st.sampled_from(VERBS), phrases())
def test_a_sentence_is_its_words_and_the_areas_of_its_links(model, subject, verb, noun):
    text = f"{subject[0]} {verb} {noun[0]}"
    expected = linked("SUBJECT", linked("OBJECT", alone(verb), noun[1]), subject[1])[0]
    assert_allclose(model.embed(text, lexicon=LEXICON), expected, atol=1e-5)
    expanded = Diagram.from_json(model.expand(parse(text, LEXICON)).to_json())
    assert_allclose(evaluate(expanded, model.tensors(expanded)), expected, atol=1e-5)


def test_it_is_derived_like_any_diagram(model):
    expanded = model.expand(parse("the wild dogs do not chase cats", LEXICON))
    derivation, tensors = derive(expanded), model.tensors(expanded)
    assert "yank" in str(derivation).lower()
    assert_allclose(evaluate(derivation.result, tensors), evaluate(expanded, tensors), atol=1e-5)


def test_a_word_has_one_tensor_wherever_it_is():
    def boxes_of_chase(text):
        return {box for box in expand(parse(text, LEXICON), "default").boxes if box.name == "chase"}

    assert boxes_of_chase("dogs chase cats") == boxes_of_chase("bones that do not chase the wild cats")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("dogs and cats see bones", "cats and dogs see bones"),
        ("dogs do not not chase cats", "the dogs chase cats"),
        ("two dogs", "2 dogs"),
        ("two wild dogs", "wild two dogs"),
        ("seven dogs", "7 dogs"),
    ],
)
def test_these_are_the_same(model, a, b):
    assert model.similarity(a, b, lexicon=LEXICON) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("dogs chase cats", "cats chase dogs"),
        ("dogs near cats", "cats near dogs"),
        ("dogs chase cats", "dogs chase no cats"),
        ("dogs and cats", "dogs or cats"),
        ("dogs must chase cats", "dogs may chase cats"),
    ],
)
def test_these_differ_though_the_file_has_no_function_words(model, a, b):
    assert 0 < model.similarity(a, b, lexicon=LEXICON) < 0.99


@pytest.mark.parametrize("vectors", [np.eye(3), np.eye(3, 500), [[1, 0], [2, 2], [0, 3]], 1e-30 * np.eye(3, 7)])
def test_any_vectors_tell_a_subject_from_an_object(vectors):
    model = Model.from_vectors(dict(zip(["dogs", "chase", "cats"], vectors, strict=True)))
    assert model.similarity("dogs chase cats", "cats chase dogs", lexicon=LEXICON) < 0.9


def test_a_verb_with_no_vector_has_that_of_its_triples(model):
    total = VECTORS["dogs"] + VECTORS["bones"]
    assert_allclose(model.embed(Word("bury", Ty.parse("n.r @ s @ n.l"))), total / np.linalg.norm(total), atol=1e-5)


def test_a_word_with_no_vector_is_named(model):
    with pytest.raises(CupcapError, match='no vector for "owls"'):
        model.embed("The owls chase cats.")


def test_a_long_text_is_planned_in_little_memory(model):
    row = model.embed("wild " * 400 + "dogs", lexicon=LEXICON)
    assert_allclose(row, wild(400, "dogs")[0], rtol=1e-3, atol=0.05)
