"""Treebanks, dependency trees and triples."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import conllu

from benchmarks.harness import Row, measure
from cupcap import Ty, parse, parse_all, parses, triples
from cupcap.diagrams.generators import Word
from cupcap.grammar.dependency.tree_diagrams import from_tree
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.english import analyse
from cupcap.grammar.formats.spacy_docs import from_spacy
from cupcap.grammar.formats.treebank import read_conllu
from cupcap.grammar.reading import read


def drain(results: Iterable[object]) -> None:
    deque(results, maxlen=0)


def nested_clauses(depth: int) -> Tree:
    """Build "we say we say … we say", in which each clause is the complement of the one before."""
    forms = ["we", "say"] * depth
    heads = [head for verb in range(1, 2 * depth, 2) for head in (verb, verb - 2)]
    return Tree(forms, forms, ["PRON", "VERB"] * depth, heads, ["nsubj", "ccomp"] * depth, [(0, 0)] * len(forms))


def words_alone(trees: list[Tree]) -> None:
    """The least that any conversion does: make a word of each token."""
    n = Ty("n")
    drain(Word(form, n) for tree in trees for form in tree.forms)


def with_conllu(path: Path) -> None:
    with path.open(encoding="utf-8") as file:
        drain(conllu.parse_incr(file))


def rows(data: Path) -> Iterator[Row]:
    path = data / "treebanks" / "en_ewt-dev.conllu"
    trees = [tree for tree in read_conllu(path) if isinstance(tree, Tree)]
    diagrams = list(map(from_tree, trees))
    texts = [" ".join(tree.forms) for tree in trees[:300]]
    size = f"{len(trees):,} sentences, {sum(len(tree.forms) for tree in trees):,} tokens"
    floor = "making the words alone", partial(words_alone, trees)

    peer = "conllu.parse_incr", partial(with_conllu, path)
    yield measure("`read_conllu`", lambda: drain(read_conllu(path)), peer, note=size)
    yield measure("`from_tree`", lambda: drain(map(from_tree, trees)), floor, note=size)
    yield measure("`read`", lambda: drain(map(read, diagrams)), floor, note=size)
    yield measure("`triples`", lambda: drain(map(triples, diagrams)), floor, note=size)

    deep, deeper = nested_clauses(1_000), nested_clauses(10_000)
    yield measure(
        "`from_tree` and `triples`, clauses nested 1,000 deep",
        lambda: triples(from_tree(deep)),
        ("making the words alone", partial(words_alone, [deep])),
        tenfold=lambda: triples(from_tree(deeper)),
    )

    # Only now, or the garbage collector would walk its heap during the rows above.
    import spacy

    nlp = spacy.load("en_core_web_sm", exclude=["ner"])
    docs = list(nlp.pipe(texts))
    peer = "spaCy's own parse", lambda: drain(nlp.pipe(texts))
    yield measure("`from_spacy`, 300 sentences", lambda: drain(map(from_spacy, docs)), peer)
    peer = "spaCy's small pipeline, trees only", lambda: drain(nlp.pipe(texts))
    yield measure("`parse_all` in English, 300 sentences", lambda: parse_all(texts), peer, target=2)

    text = "time flies like an arrow"
    peer = "its tree alone", lambda: drain(analyse([text]))
    yield measure("`parse` in English, five words", lambda: parse(text), peer)
    yield measure("`parses`, the first three readings", lambda: drain(islice(parses(text), 3)), peer)
    yield measure(
        "`parse` with a pin that overrules the parser", lambda: parse(text, pin={"like": "n.r @ s @ n.l"}), peer
    )
