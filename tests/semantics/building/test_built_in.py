"""The built-in English model and its default composition."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

from cupcap import Model, formula, parse
from cupcap.semantics.compositions import COMPOSITIONS
from cupcap.semantics.models.word_data import BUILT_IN

TRANSITIVE, AUXILIARY = "n.r @ s @ n.l", "n.r @ s @ s.l @ n"
LEXICON = dict.fromkeys(["dogs", "dog", "cats", "cat", "bones", "hens"], "n") | {
    **dict.fromkeys(["chase", "chased", "chasing", "found", "find", "have"], TRANSITIVE),
    **dict.fromkeys(["do", "not", "are"], AUXILIARY),
    **dict.fromkeys(["by", "the", "wild", "no"], "n @ n.l"),
}


@pytest.fixture(scope="module")
def model():
    return Model.load()


def test_it_is_small_and_credited():
    assert sum(file.stat().st_size for file in BUILT_IN.iterdir()) <= 27_000_000
    assert "CC BY-SA" in (BUILT_IN / "NOTICE.md").read_text(encoding="utf-8")


def test_it_needs_no_scipy():
    script = "import sys, cupcap; cupcap.Model.load().embed('dogs chase snarfs'); sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.parametrize("composition", sorted(COMPOSITIONS.keys() - {"cups", "stairs"}))
def test_it_serves_every_composition(model, composition):
    sentences = ["The programme faces difficulty.", "play the flute", "Old owls glorp snarfs."]
    for row in model.embed_each(sentences, composition):
        assert np.isfinite(row).all()
        assert row.any()


def test_an_argument_fits_the_verbs_that_take_it(store):
    [expected] = store.slots(["bake"], None, 1).tensors
    assert expected @ store.vector("pie") > 0.3 > expected @ store.vector("cat")


def test_it_can_be_printed_and_drawn(model, tmp_path):
    expanded = model.expand(parse("Dogs do not chase cats."))
    assert "NOT" in formula(expanded)
    expanded.draw(tmp_path / "a.svg")
    assert "SUBJ" in (tmp_path / "a.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("dogs chase cats", "cats chase dogs"),
        ("The man bit the dog.", "The dog bit the man."),
        ("The teacher praised the student.", "The student praised the teacher."),
        ("dogs chase cats", "dogs do not chase cats"),
        ("dogs chase cats", "dogs never chase cats"),
        ("dogs chase cats", "no dogs chase cats"),
        ("The soup is hot.", "The soup isn't hot."),
        ("A man is playing a guitar.", "There is no man playing a guitar."),
        (
            "The old farmer who owns the orchard sells apples.",
            "The old farmer who owns the orchard doesn't sell apples.",
        ),
    ],
)
def test_it_tells_apart_what_adding_cannot(model, a, b):
    assert model.similarity(a, "Prices fell sharply in March.") + 0.1 < model.similarity(a, b) <= 0.95


def test_a_passive_means_the_same(model):
    assert model.similarity("Dogs chase cats.", "Cats are chased by dogs.") > 0.99


def test_a_lexicon_gives_what_english_does(model):
    texts = ["dogs chase cats", "cats chase dogs", "dogs do not chase cats", "dogs found bones"]
    texts += ["cats are chasing the dogs", "the wild dogs chase hens", "no dogs chase hens"]
    ours, english = model.embed(texts, lexicon=LEXICON), model.embed([parse(text) for text in texts])
    assert (np.vecdot(ours, english) > 0.99 * np.linalg.norm(ours, axis=1) * np.linalg.norm(english, axis=1)).all()
    assert_allclose(ours, model.embed([parse(text, LEXICON) for text in texts]), atol=1e-5)


def test_arguments_disambiguate_a_verb(model):
    assert model.similarity("The man drew a sword.", "The man pulled a sword.") > model.similarity(
        "The man drew a sword.", "The man sketched a sword."
    )


def test_an_unknown_word_matches_only_itself(model):
    assert model.guessed("Dogs glorp snarfs.") == ["glorp", "snarfs"]
    assert model.similarity("zxqv", "Zxqv") == pytest.approx(1)
    assert max(abs(model.similarity(["zxqv"] * 3, ["zxqw", "dog", "the"]))) < 0.25


def test_features_are_named_and_not_negative(model):
    features = model.meanings.features("violin")
    assert features.min() == 0
    assert "piano" in [model.meanings.contexts[at] for at in np.argsort(-features)[:10]]


WORDS = ["not", "no", "dogs", "chase", "and", "that", "is", "the", "?", ",", "国", "3.5", "'s", "SUBJ", "NOT", "a^(l)"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=12).map(" ".join))
def test_any_text_has_a_vector(model, text):
    row = model.embed(text)
    assert row.shape == (300,)
    assert np.isfinite(row).all()
    assert row.any()
