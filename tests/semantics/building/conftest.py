"""A small corpus whose trees are known, and a model built from it."""

import random
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import pytest

from cupcap.semantics.building import corpus
from cupcap.semantics.building.build import build
from cupcap.semantics.building.recipes import RECIPES

FRAMES = {
    "chase": ("dog fox wolf owl", "cat mouse rabbit hen"),
    "hunt": ("dog fox wolf owl", "cat mouse rabbit hen"),
    "bake": ("cook baker aunt uncle", "bread cake pie tart"),
    "eat": ("cook baker aunt dog", "bread cake pie hen"),
}
ADJECTIVES = {"chase": "wild", "hunt": "small", "bake": "sweet", "eat": "fresh"}
PLACES = {"chase": "wood field", "hunt": "wood hill", "bake": "kitchen shop", "eat": "kitchen garden"}


class Corpus(NamedTuple):
    path: object
    sentences: list[list[str]]
    """Each sentence's lemmas, without its full stop."""
    triples: Counter


def row(*cells):
    number, form, lemma, tag, head, relation = cells
    return f"{number}\t{form}\t{lemma}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_\n"


@pytest.fixture(scope="session")
def treebank(tmp_path_factory):
    """Sentences such as "dogs chase wild cats in the wood"."""
    rng, text, sentences, triples = random.Random(0), "", [], Counter()
    for _ in range(600):
        verb = rng.choice(sorted(FRAMES))
        subject, object, place = (rng.choice(words.split()) for words in (*FRAMES[verb], PLACES[verb]))
        tokens = [
            (f"{subject}s", subject, "NOUN", 2, "nsubj"),
            (verb, verb, "VERB", 0, "root"),
            (ADJECTIVES[verb], ADJECTIVES[verb], "ADJ", 4, "amod"),
            (f"{object}s", object, "NOUN", 2, "obj"),
            ("in", "in", "ADP", 7, "case"),
            ("the", "the", "DET", 7, "det"),
            (place, place, "NOUN", 2, "obl"),
            (".", ".", "PUNCT", 2, "punct"),
        ]
        text += "".join(row(number, *token) for number, token in enumerate(tokens, 1)) + "\n"
        sentences.append([token[1] for token in tokens[:-1]])
        triples[subject, verb, object] += 1
    path = tmp_path_factory.mktemp("corpus") / "tales.conllu"
    path.write_text(text)
    return Corpus(path, sentences, triples)


@pytest.fixture(scope="session")
def recipe():
    return replace(RECIPES["default"], dimensions=16)


@pytest.fixture(scope="session")
def store(treebank, recipe, tmp_path_factory):
    return build(treebank.path, tmp_path_factory.mktemp("models") / "tales", recipe)


@pytest.fixture
def small_chunks(monkeypatch):
    """Cut the treebank into about ten shards."""
    monkeypatch.setattr(corpus, "CHUNK_CHARACTERS", 3_000)
