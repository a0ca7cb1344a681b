"""A tiny made-up model, whose arithmetic the tests redo in NumPy."""

from itertools import product
from typing import NamedTuple

import numpy as np
import pytest

from cupcap import Model

NOUNS, VERBS = ["owl", "vole", "cook", "pie", "fox"], ["hunt", "bake", "eat"]


class World(NamedTuple):
    model: Model
    vectors: dict
    triples: list
    nouns: list = NOUNS
    verbs: list = VERBS

    def matrix(self, verb):
        return sum(count * np.outer(self.vectors[s], self.vectors[o]) for s, v, o, count in self.triples if v == verb)


@pytest.fixture
def write(tmp_path):
    def write(text, name="ratings.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def world(write):
    rng = np.random.default_rng(0)
    vectors = {word: rng.integers(-8, 9, 6) / 8 for word in [*NOUNS, *VERBS, "old", "that"]}
    # "hunt" has fewer triples than the space has dimensions, and the others more.
    triples = [("owl", "hunt", "vole", 3), ("fox", "hunt", "vole", 2), ("fox", "hunt", "owl", 1)]
    triples += [(*words, rng.integers(1, 5)) for words in product(NOUNS, VERBS[1:], NOUNS) if rng.random() < 0.5]
    files = (
        write("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in vectors.items()), "vectors.txt"),
        write("".join("\t".join(map(str, triple)) + "\n" for triple in triples), "triples.tsv"),
    )
    return World(Model.from_files(*files), vectors, triples)
