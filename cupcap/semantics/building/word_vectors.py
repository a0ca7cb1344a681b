"""The words' vectors, from their counts."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from cupcap.semantics.building.counts import Contexts
from cupcap.semantics.building.recipes import Recipe
from cupcap.semantics.building.shards import Integers
from cupcap.semantics.building.spaces import LINK_CONTEXTS, ContextKind, Space
from cupcap.semantics.building.vocabulary import TinyCorpusError, Vocabulary
from cupcap.semantics.models.quantised import Arrays, Floats, encode
from cupcap.semantics.models.word_data import NOT_VERB, READINGS, VERB

FEATURES = 2_000
"""For how many context words a reduced space can estimate a word's weight."""

_FREQUENCY_POWER, _NAME_WEIGHT = 0.2, 0.3
_OWN_COUNT = 30
_OWN_SHARES = 0.03, 0.9


class WordVectors(NamedTuple):
    """A fitted space, and its words."""

    space: Space
    nouns: Floats
    """Each lemma's vector when it is not a verb."""
    arrays: Arrays


def fit_words(counts: Contexts, vocabulary: Vocabulary, recipe: Recipe) -> WordVectors:
    """Weigh and reduce the counts."""
    size = len(vocabulary.lemmas)
    blocks = [
        ContextKind.of(counts.window, recipe.smoothing),
        ContextKind.of(counts.links, recipe.smoothing, LINK_CONTEXTS),
    ]
    readings, rows = _readings(vocabulary.uses)
    space = Space(recipe, blocks)
    weights = space.weigh([rows @ table for table in counts])
    if not weights.nnz:
        raise TinyCorpusError("no word has a telling context")
    arrays: Arrays = {"readings": readings, "contexts": vocabulary.contexts}
    if recipe.dimensions:
        space = space.reduced(weights[:size], _importance(vocabulary, recipe))
    vectors = space.vectors(weights)
    if vectors.shape[1] < min(2, recipe.dimensions):
        raise TinyCorpusError("all its words have the same contexts")
    arrays |= encode("vectors", vectors, recipe.word_group)
    arrays["mean"] = vectors[:size].mean(axis=0)
    if recipe.dimensions:
        arrays["contexts"] = vocabulary.contexts[:FEATURES]
        arrays |= _features(vectors[:size] - arrays["mean"], weights[:size, : len(arrays["contexts"])], recipe)
    return WordVectors(space, vectors[readings[NOT_VERB]], arrays)


def _readings(uses: Integers) -> tuple[Integers, csr_array]:
    """Give a lemma's verb uses, and its others, a row of their own if they are common enough and not nearly all.

    Return each reading's row, and the matrix that sums the counts' rows to those rows.
    """
    size, shares = uses.shape[1], uses / uses.sum(axis=0)
    own = np.flatnonzero((uses >= _OWN_COUNT) & (shares >= _OWN_SHARES[0]) & (shares <= _OWN_SHARES[1]))
    readings = np.tile(np.arange(size), (len(READINGS), 1))
    readings[np.array([NOT_VERB, VERB])[own // size], own % size] = size + np.arange(len(own))
    rows = np.concatenate([np.arange(2 * size) % size, size + np.arange(len(own))]).astype(np.int32)
    columns = np.concatenate([np.arange(2 * size), own]).astype(np.int32)
    return readings, csr_array((np.ones(len(rows), np.uint32), (rows, columns)), (size + len(own), 2 * size))


def _importance(vocabulary: Vocabulary, recipe: Recipe) -> Floats:
    """In a centred space, names and rare words, whose rows are mostly noise, have less say in the basis."""
    counts: Floats = vocabulary.uses.sum(axis=0).astype(np.float32)
    if not recipe.centre:
        return np.ones_like(counts)
    discounts = (1 - _NAME_WEIGHT) * vocabulary.names.astype(np.float32) / counts
    importance: Floats = counts**_FREQUENCY_POWER * (1 - discounts)
    return importance


def _features(vectors: Floats, weights: csr_array, recipe: Recipe) -> Arrays:
    """Fit the map from centred vectors back to the context words' weights, by least squares."""
    fitted = (weights.T @ vectors) @ np.linalg.pinv(vectors.T @ vectors, 1e-5, hermitian=True)
    means = np.asarray(weights.mean(axis=0), np.float32)
    return encode("features", fitted, recipe.word_group) | {"features.means": means}
