"""Distilling a teacher that is known to be a weighted sum of words."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from cupcap import CupcapError, Model, build, distil
from cupcap.semantics.learning import distillation, term_training
from cupcap.semantics.models.guesses import spelling_vector
from cupcap.semantics.models.quantised import unit

pytest.importorskip("torch")

SENTENCES = [
    f"The {size} {animal} can {verb} the {thing}."
    for size, animal, verb, thing in product(
        ["big", "small"], ["dog", "hound", "cat", "owl"], ["see", "find", "eat"], ["bone", "apple", "fish"]
    )
]


class Teacher:
    """In a sentence, "hound" is "dog" and sizes count for nothing. A word alone tells neither."""

    asked = 0

    def __init__(self, name, precision):
        self.name = name

    def __call__(self, texts):
        Teacher.asked += len(texts)
        texts = [re.sub("big|small", "", text.replace("hound", "dog")) if "." in text else text for text in texts]
        return unit(np.array([sum(spelling_vector(word, 32) for word in re.findall(r"\w+", text)) for text in texts]))


@pytest.fixture
def corpus(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(distillation, "Encoder", Teacher)
    monkeypatch.setattr(term_training, "EPOCHS", 150)
    Path("tales.txt").write_text("\n".join(SENTENCES))
    build("tales.txt", "tales")
    Path("more.txt").write_text("\n".join([*SENTENCES, "The big wombat can see the fish.", "A wombat can eat fish."]))
    return "more.txt"


def test_terms_learn_what_sentences_teach_and_the_rest_is_kept(corpus):
    distil(corpus, "taught", "tales", work="work")
    before, after = Model.load("tales"), Model.load("taught")
    hound, *others = after.similarity(["dog"] * 3, ["hound", "cat", "owl"])
    assert hound > max(others) + 0.3
    assert np.linalg.norm(after.embed("big")) < 0.5 * np.linalg.norm(after.embed("owl"))
    assert (before.guessed("wombat"), after.guessed("wombat")) == (["wombat"], [])
    assert np.array_equal(*(model.embed("Dogs eat fish.", "copy-subject") for model in (before, after)))

    asked, rows = Teacher.asked, after.embed(SENTENCES[:3])
    distil(corpus, "taught", "taught", work="work")
    assert Teacher.asked == asked
    assert np.array_equal(Model.load("taught").embed(SENTENCES[:3]), rows)


def test_a_misspelling_in_the_corpus_gets_no_term_of_its_own(corpus, monkeypatch):
    Path("slips.txt").write_text("The elephant can eat fish.\n" * 300 + "The elepahnt can see the wombat.\n" * 2)
    monkeypatch.setattr(distillation, "_HALF_KNOWN", -1)
    distil([corpus, "slips.txt"], "taught", "tales")
    model = Model.load("taught")
    assert model.guessed(["the elephant", "the elepahnt", "the wombat"]) == ["elepahnt"]
    assert model.similarity("the elephant", "the elepahnt") > 0.9


def test_a_corpus_with_no_sentences_is_refused(tmp_path):
    (tmp_path / "words.txt").write_text("owl owl owl")
    with pytest.raises(CupcapError, match="needs English sentences"):
        distil(tmp_path / "words.txt", tmp_path / "taught")
    assert not (tmp_path / "taught").exists()
