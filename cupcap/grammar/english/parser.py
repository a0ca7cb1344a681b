"""Sentences to trees, in batches of like length."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.english.decoding import best_relations, best_trees
from cupcap.grammar.english.labels import RELATIONS, TAGS, UNIVERSAL_TAGS
from cupcap.grammar.english.lemmas import lemma
from cupcap.grammar.english.network import IMPOSSIBLE, Floats, Integers, network
from cupcap.grammar.english.tokens import Span

BATCH_TOKENS = 4096
"""The size of a batch, with its padding."""

SENTENCE_MARGIN = 1.5
"""A phrase gives way to a sentence if the verb's tag and its place at the root cost less than this together."""

LONGEST_DOUBTFUL = 12
"""A longer text has enough words to show whether it is a sentence."""

_INSISTENCE = 1000.0
"""Added to the score of a fixed head or relation: more than any rival's, but short of what is impossible."""

_FINE = np.array(TAGS, object)
_UNIVERSAL = np.array([tag.partition(":")[0] for tag in TAGS], object)
_RELATIONS = np.array(RELATIONS, object)
HINTS = np.array([UNIVERSAL_TAGS.index(tag) + 1 for tag in _UNIVERSAL])
"""The hint that asks the network for each tag."""
_FINITE = np.isin(TAGS, ("VERB", "VERB:s", "VERB:ed"))


class Choice(NamedTuple):
    """One token's tag (by its index in UNIVERSAL_TAGS), head or relation, fixed ahead of the parse."""

    field: str
    token: int
    value: int


class Sentence(NamedTuple):
    """Tokens that wait to be parsed."""

    forms: list[str]
    spans: list[Span]
    choices: frozenset[Choice] = frozenset()


class Parsed(NamedTuple):
    """A batch's trees, with the scores that they were chosen by."""

    trees: list[Tree]
    tags: Floats
    arcs: Floats
    relations: Floats


def parse_sentences(sentences: Sequence[Sentence]) -> list[Tree]:
    """Return a tree for each sentence, which is a whole clause if that is nearly as likely as a phrase."""
    order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index].forms))
    trees: dict[int, Tree] = {}
    doubtful: dict[int, Sentence] = {}
    while len(trees) < len(order):
        start = len(trees)
        batch = order[start : start + BATCH_TOKENS // len(sentences[order[start]].forms)]
        parsed = parse_batch([sentences[index] for index in batch])
        trees.update(zip(batch, parsed.trees, strict=True))
        for row, verb in _near_verbs(parsed):
            if not (sentence := sentences[batch[row]]).choices:
                choices = {Choice("tag", verb, UNIVERSAL_TAGS.index("VERB")), Choice("head", verb, verb)}
                doubtful[batch[row]] = sentence._replace(choices=frozenset(choices))
    for index, tree in zip(doubtful, parse_sentences([*doubtful.values()]) if doubtful else (), strict=True):
        if "nsubj" in _at_root(tree):
            trees[index] = tree
    return [trees[index] for index in range(len(order))]


def _near_verbs(parsed: Parsed) -> Iterator[tuple[int, int]]:
    """Yield each short phrase that is nearly a sentence, and the word that would be its verb."""
    stop = 0
    for row, tree in enumerate(parsed.trees):
        length = len(tree.forms)
        stop += length
        if 1 < length <= LONGEST_DOUBTFUL and tree.tags[tree.heads.index(-1)] != "VERB" and "cop" not in _at_root(tree):
            tags, arcs = parsed.tags[stop - length : stop], parsed.arcs[row, :length]
            costs = tags.max(axis=1) - tags[:, _FINITE].max(axis=1) + arcs.max(axis=1) - arcs.diagonal()
            if costs[verb := 1 + int(costs[1:].argmin())] < SENTENCE_MARGIN:
                yield row, verb


def _at_root(tree: Tree) -> list[str]:
    root = tree.heads.index(-1)
    return [relation for head, relation in zip(tree.heads, tree.relations, strict=True) if head == root]


def parse_batch(batch: Sequence[Sentence]) -> Parsed:
    """Parse sentences, which come longest first."""
    lengths = np.array([len(sentence.forms) for sentence in batch])
    starts = lengths.cumsum() - lengths
    fixed = {field: _fixed(batch, field) for field in ("tag", "head", "relation")}
    hints = None
    if fixed["tag"]:
        hints = np.zeros(lengths.sum(), np.intp)
        for row, token, value in fixed["tag"]:
            hints[starts[row] + token] = value + 1
    scores = network().score([_as_read(sentence) for sentence in batch], hints)
    for row, token, value in fixed["tag"]:
        scores.tags[starts[row] + token, value + 1 != HINTS] = IMPOSSIBLE
    for row, token, value in fixed["head"]:
        scores.arcs[row, token, value] += _INSISTENCE

    rows, places = (np.arange(lengths[0]) < lengths[:, None]).nonzero()
    heads = best_trees(scores.arcs, lengths)[rows, places]
    tags = scores.tags.argmax(axis=1)
    relations = network().relate(scores, starts[rows] + heads, HINTS[tags] - 1)
    for row, token, value in fixed["relation"]:
        relations[starts[row] + token, value] += _INSISTENCE
    roots = heads == places
    relations[:, 0] = np.where(roots, -IMPOSSIBLE, IMPOSSIBLE)
    trees = _trees(batch, tags, np.where(roots, -1, heads), best_relations(relations, starts[rows] + heads))
    return Parsed(trees, scores.tags, scores.arcs, relations)


def _fixed(batch: Sequence[Sentence], field: str) -> list[tuple[int, int, int]]:
    return [(row, c.token, c.value) for row, sentence in enumerate(batch) for c in sentence.choices if c.field == field]


def _as_read(sentence: Sentence) -> list[str]:
    """Write a hyphen with spaces round it as the dash that it is."""
    forms, spans, _ = sentence
    if "-" not in forms:
        return forms
    joins = {*(end for _, end in spans)} & {start for start, _ in spans}
    return ["--" if form == "-" and joins.isdisjoint(span) else form for form, span in zip(forms, spans, strict=True)]


def _trees(batch: Sequence[Sentence], tags: Integers, heads: Integers, relations: Integers) -> list[Tree]:
    lemmas = list(map(lemma, chain.from_iterable(sentence.forms for sentence in batch), _FINE[tags].tolist()))
    universal, places, names = _UNIVERSAL[tags].tolist(), heads.tolist(), _RELATIONS[relations].tolist()
    trees, end = [], 0
    for forms, spans, _ in batch:
        own = slice(end, end := end + len(forms))
        trees.append(Tree(forms, lemmas[own], universal[own], places[own], names[own], spans))
    return trees
