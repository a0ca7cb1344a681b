"""A corpus's links, beside those that `triples` reads off each sentence's diagram."""

import numpy as np
import pytest
from hypothesis import given, strategies as st

from cupcap import analyse, from_tree, triples
from cupcap.semantics.building import links
from cupcap.semantics.building.shards import Shard, make_shard
from tests.grammar.dependency.test_dependency import CONSTRUCTIONS
from tests.grammar.written_trees import tree

TEXTS = [
    "The farmer sells apples.",
    "The apples were sold by the farmer.",
    "The farmer who owns the orchard sells apples and pears.",
    "The children want to try to play games.",
    "The teacher asked the children to read books.",
    "The children were asked to read books.",
    "The child was given a book.",
    "The company bought the land and built a factory.",
    "Farmers grow and sell figs.",
    "The students read the book that the teacher wrote.",
    "The students read the book the teacher wrote.",
    "The man eating apples read a song written by the children.",
    "Ada Lovelace had a chance to write programs.",
]


def from_the_corpus(trees):
    shard = Shard.from_bytes(make_shard(trees, parse=True))
    found, lemmas = links.find_links(shard, shard.kinds, np.zeros(0, int)), np.array(shard.lemmas)[shard.kinds]
    return {
        (lemmas[verb], role, lemmas[noun])
        for role, label in (("subject", links.SUBJECT), ("object", links.OBJECT))
        for verb, noun in zip(*found.labelled(label), strict=True)
    }


def from_the_diagram(source):
    verbs = {lemma for lemma, tag in zip(source.lemmas, source.tags, strict=True) if tag == "VERB"}
    return {
        (verb.split()[0].lower(), role, noun.lower())
        for subject, verb, obj in triples(from_tree(source))
        for role, noun in (("subject", subject), ("object", obj))
        if verb.split()[0] in verbs and noun
    }


@pytest.mark.parametrize("written", CONSTRUCTIONS)
def test_each_construction_is_read_as_its_diagram_is(written):
    assert from_the_corpus([tree(written)]) == from_the_diagram(tree(written))


def test_english_is_read_as_its_diagrams_are():
    trees = [source for [source] in analyse(TEXTS)]
    expected = [from_the_diagram(source) for source in trees]
    assert all(expected)
    assert [from_the_corpus([source]) for source in trees] == expected
    assert from_the_corpus(trees) == set().union(*expected)


@given(st.lists(st.integers(0, 5), max_size=12), st.lists(st.integers(0, 7), max_size=12))
def test_join_finds_every_match(keys, others):
    found = zip(*links.join(np.array(keys, int), np.array(others, int)), strict=True)
    assert [*found] == [(i, j) for i, a in enumerate(keys) for j, b in enumerate(others) if a == b]
