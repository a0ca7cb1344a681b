"""Contributions and search."""

import pickle

import numpy as np
import pytest

from cupcap import CupcapError, Model, parse, parse_all
from cupcap.semantics.comparing import nearest

TEXTS = [
    "a man plays the guitar",
    "the stock market fell",
    "",
    "a dog runs in the park",
    "a cat sleeps",
    "a cat sleeps",
]


@pytest.fixture(scope="module")
def model():
    return Model.load()


@pytest.mark.parametrize("composition", [None, "additive"])
@pytest.mark.parametrize(
    "a", ["the dog chased the other dog", "Nobody saw the saw. It was not in the old shed!", parse("owls hoot"), "owls"]
)
def test_contributions_add_up_to_the_cosine(model, a, composition):
    table = model.contributions(a, "a cook chops garlic", composition)
    assert np.asarray(table).shape == (len(table.rows), len(table.columns))
    assert np.sum(table) == pytest.approx(model.similarity(a, "a cook chops garlic", composition), abs=1e-5)


def test_added_words_contribute_their_inner_products():
    own = Model.from_vectors({"a": [3, 0], "b": [0, 4], "c": [1, 0]})
    table = own.contributions("a b", "c", "additive", {"a": "n @ n.l", "b": "n", "c": "n"})
    assert table.values.tolist() == [[0.6], [0]]
    assert [line.split() for line in str(table).splitlines()[1:]] == [
        ["a", "0.60", "0.60"],
        ["b", "0.00", "0.00"],
        ["Σ", "0.60", "0.60"],
    ]


def test_words_count_for_less_in_other_roles(model):
    same, swapped = (model.contributions("dogs chase cats", text) for text in ("dogs chase cats", "cats chase dogs"))
    assert swapped.values[0, 2] + swapped.values[2, 0] < same.values[0, 0] + same.values[2, 2]


def test_a_table_is_drawn_with_its_words_as_text(model):
    table = model.contributions("dogs chase cats", "fish & <chips>", "additive")
    assert b"&amp;" in table.draw().export(".svg") and "chase" in str(table.draw())


def test_a_composition_that_multiplies_has_no_contributions(model):
    with pytest.raises(CupcapError, match="multiplies words"):
        model.contributions("dogs chase cats", "cats chase dogs", "copy-subject")


def test_search_ranks_as_similarity_does(model, monkeypatch):
    monkeypatch.setattr(nearest, "_ENTRIES_AT_ONCE", 2 * model.size)
    texts = [text for text in TEXTS if text]
    cosines = model.similarity(["a kitten naps"] * len(texts), texts)
    hits = model.search("a kitten naps", iter(TEXTS), k=9)
    assert [sentence for sentence, _ in hits] == [texts[at] for at in np.argsort(-cosines)]
    assert [hit.cosine for hit in hits] == pytest.approx(sorted(cosines, reverse=True), abs=1e-5)
    assert [hit.row for hit in pickle.loads(pickle.dumps(hits))[:2]] == [4, 5]
    rows = np.vstack([np.full(model.size, np.nan), model.embed(texts)])
    assert [hit.sentence for hit in model.search("a kitten naps", rows, k=9)] == (1 + np.argsort(-cosines)).tolist()
    assert model.search("a kitten naps", []) == []


@pytest.mark.parametrize(
    ("sentences", "k", "message"),
    [("a dog", 1, "a list"), (TEXTS, 0, "at least 1"), (np.ones((2, 3)), 1, "one model"), (["a", 3], 1, "Sentence 2")],
)
def test_a_bad_search_is_explained(model, sentences, k, message):
    with pytest.raises(CupcapError, match=message):
        model.search("a dog", sentences, k)


class Frame:
    """Like a data frame, it iterates over its headings."""

    def __init__(self, **columns):
        self.columns, self.shape = columns, np.array([*columns.values()]).T.shape

    def __iter__(self):
        return iter(self.columns)

    def __array__(self, dtype=None, copy=None):
        return np.array([*self.columns.values()]).T


def test_a_tables_headings_are_not_its_sentences():
    model, texts = Model.load(), ["the piano", "a dog"]
    assert [hit.sentence for hit in model.search("a hound", Frame(text=texts))] == texts[::-1]
    rows = Frame(**{str(at): column for at, column in enumerate(model.embed(texts).T)})
    assert [hit.row for hit in model.search("a hound", rows)] == [1, 0]
    for given in Frame(text=texts, other=texts), dict(enumerate(texts)):
        for use in model.embed, parse_all:
            with pytest.raises(CupcapError, match="Expected"):
                use(given)


def test_a_number_of_several_terms_has_one_row(model):
    table = model.contributions("200 very very old owls", "twenty-five owls")
    assert (table.rows, table.columns) == (["200", "very", "very", "old", "owls"], ["twenty-five", "owls"])
    assert table.cosine == pytest.approx(model.similarity("200 very very old owls", "twenty-five owls"), abs=1e-5)
