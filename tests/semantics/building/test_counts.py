"""The counts and the spaces, beside plain loops and dense algebra."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

from cupcap.semantics.building.build import build
from cupcap.semantics.building.counts import count_words
from cupcap.semantics.building.recipes import RECIPES, Recipe
from cupcap.semantics.building.shards import Shard, make_shard
from cupcap.semantics.building.spaces import truncated_svd
from cupcap.semantics.building.tallies import Tally, tabulate
from cupcap.semantics.building.vocabulary import STOP_WORDS, choose_vocabulary, count_kinds
from cupcap.semantics.composing.holistic import Phrase
from cupcap.semantics.models.quantised import unit
from cupcap.semantics.models.word_data import ANY

WORDS = ["owl", "fox", "hen", "the", "of"]


def window_counts(sentences, reach, content_only=False):
    counts = Counter()
    for sentence in sentences:
        for at, word in enumerate(sentence):
            for side in (sentence[:at][::-1], sentence[at + 1 :]):
                near = [other for other in side if not (content_only and other in STOP_WORDS)][:reach]
                counts.update((word, other) for other in near if other not in STOP_WORDS)
    return counts


def all_vectors(store):
    return store.vectors(np.arange(len(store.lemmas)), ANY)


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=9), max_size=6), st.integers(1, 4), st.booleans())
def test_windows_match_a_loop(sentences, reach, content_only):
    sentences = [WORDS, *sentences]
    data = make_shard([". ".join(map(" ".join, sentences))], parse=False)
    recipe = Recipe(min_count=1, window=reach, content_window=content_only)
    vocabulary = choose_vocabulary(count_kinds([Shard.from_bytes(data)]), recipe)
    table, names = count_words(data, vocabulary, recipe)[0].tocoo(), vocabulary.lemmas
    found = {(names[a], names[vocabulary.contexts[b]]): n for a, b, n in zip(*table.coords, table.data, strict=True)}
    assert found == window_counts(sentences, reach, content_only)


@pytest.mark.parametrize("width", [7, 2**40])
def test_a_tally_is_the_sum_of_its_tables(width):
    rng, tally, expected = np.random.default_rng(0), Tally(1000), Counter()
    for size in (0, 50, 3, 3, 200, 1):
        rows, columns = rng.integers(0, 5, size), rng.integers(-1, 7, size) * (width // 7)
        tally.add(tabulate(rows, columns, (5, width)))
        expected.update(cell for cell in zip(rows, columns, strict=True) if cell[1] >= 0)
    total = tally.total().tocoo()
    assert dict(zip(zip(*total.coords, strict=True), total.data, strict=True)) == expected


def test_a_full_tally_keeps_the_frequent_and_stops_growing():
    tally = Tally(100)
    for start in range(1, 5000, 50):
        tally.add(tabulate(np.zeros(53, int), np.array([0, 0, 0, *range(start, start + 50)]), (1, 6000)))
    total = tally.total()
    assert total.nnz <= 200
    assert total[0, 0] == 300


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize("exact_contexts", [0, 200])
def test_truncated_svd_matches_lapack(centred, exact_contexts, monkeypatch):
    monkeypatch.setattr("cupcap.semantics.building.spaces.EXACT_CONTEXTS", exact_contexts)
    rng = np.random.default_rng(0)
    dense = (rng.random((150, 8)) * 0.7 ** np.arange(8) @ rng.random((8, 200)) + 0.001 * rng.random((150, 200))).astype(
        "f4"
    )
    scales, mean = rng.uniform(1, 2, 150).astype("f4"), unit(dense.mean(axis=0)) if centred else None
    values, basis = truncated_svd(csr_array(dense), scales, mean, 5)
    _, expected, right = np.linalg.svd(scales[:, None] * (dense - (np.outer(dense @ mean, mean) if centred else 0)))
    assert_allclose(values, expected[:5], rtol=1e-3)
    assert_allclose(abs(right[:5] @ basis), np.eye(5), atol=0.02)


def test_the_papers_recipe(treebank, tmp_path):
    recipe = RECIPES["paper"]
    assert (recipe.contexts, recipe.skip, recipe.window, recipe.dimensions) == (2000, 50, 5, 300)
    store = build(treebank.path, tmp_path / "m", replace(recipe, contexts=12, skip=2, dimensions=6))
    totals = Counter(word for sentence in treebank.sentences for word in sentence if word not in STOP_WORDS)
    assert store.contexts == sorted(totals, key=lambda word: (-totals[word], word))[2:14]

    met = window_counts(treebank.sentences, 5)
    counts = np.array([[met[word, context] for context in store.contexts] for word in store.lemmas], float)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    weights = counts * np.log(np.where(counts > 0, counts / expected.clip(1e-9), 1))
    left, values, _ = np.linalg.svd(weights / np.linalg.norm(weights, axis=1, keepdims=True).clip(1e-9))
    reduced, vectors = left[:, :6] * values[:6], all_vectors(store)
    assert_allclose(vectors @ vectors.T, reduced @ reduced.T, atol=1e-3)


def test_zombies_and_vampires(tmp_path):
    """The 2019 paper's space, from a text that has those counts."""
    paper = {"zombie": [17, 13, 10], "vampire": [15, 9, 8], "butterfly": [0, 1, 3]}
    contexts = ("blood", "grave", "dead")
    lines = [
        f"{word} {c}." for word, row in paper.items() for c, n in zip(contexts, row, strict=True) for _ in range(n)
    ]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    recipe = replace(RECIPES["named"], context_words=contexts, weighting="counts", min_count=1, parse=False)
    store = build(tmp_path / "a.txt", tmp_path / "m", recipe)
    assert store.contexts == list(contexts)
    assert {word: store.vector(word).tolist() for word in paper} == paper
    assert store.features("zombie").tolist() == paper["zombie"]


def test_a_phrase_is_counted_as_a_word_would_be(treebank, tmp_path):
    store = build(treebank.path, tmp_path / "m", replace(RECIPES["named"], weighting="counts"))
    cases = [
        (Phrase.VERB_OBJECT, [1, 3], [0, 6]),
        (Phrase.SUBJECT_VERB, [0, 1], [2, 3, 6]),
        (Phrase.ADJECTIVE_NOUN, [2, 3], [0, 1, 6]),
        (Phrase.SUBJECT_VERB_OBJECT, [0, 1, 3], [6]),
    ]
    for kind, inside, outside in cases:
        words = [treebank.sentences[0][at] for at in inside]
        met = Counter(s[at] for s in treebank.sentences if [s[at] for at in inside] == words for at in outside)
        assert store.holistic(kind, words).tolist() == [met[context] for context in store.contexts]
