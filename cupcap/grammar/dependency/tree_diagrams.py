"""From a dependency tree to a row of typed words over cups."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.sentences import join_words
from cupcap.grammar.dependency.categories import NOUN, SENTENCE, Category, arguments, split
from cupcap.grammar.dependency.constructions import arrange
from cupcap.grammar.dependency.phrases import Phrases
from cupcap.grammar.dependency.schemes import to_universal
from cupcap.grammar.dependency.trees import Tree, check_tree

Token = tuple[str, Category, str, str, str | None]
"""A word's spelling, category, lemma, part of speech and voice."""

OUTPUT = -1


def from_tree(tree: Tree) -> Diagram:
    """Return the pregroup diagram of a Universal Dependencies tree, with an output `s` or `n` for each root.

    >>> words = ["owls", "hoot"]
    >>> print(from_tree(Tree(words, ["owl", "hoot"], ["NOUN", "VERB"], [1, -1], ["nsubj", "root"], [(0, 4), (5, 9)])))
    owls @ hoot >> Cup(n, n.r) @ s
    """
    return from_trees([to_universal(check_tree(tree))])


def from_trees(trees: Iterable[Tree]) -> Diagram:
    """Put side by side the diagrams of trees that are known to be sound, as a reader's and the parser's are."""
    return TypedWords.of(trees).diagram()


class TypedWords(NamedTuple):
    """All that a text's diagram is made from, which a model reads without making it."""

    tokens: list[Token]
    spans: list[tuple[int, int]]
    wires: list[int]
    """The wire on each leg, from left to right. Two legs have each, but for `OUTPUT`."""

    @staticmethod
    def of(trees: Iterable[Tree]) -> "TypedWords":
        """Give the words of some trees their types."""
        tokens: list[Token] = []
        spans: list[tuple[int, int]] = []
        wires: list[int] = []
        first = 0
        for tree in trees:
            phrases = arrange(tree)
            own: list[int] = []
            voice = phrases.voices.get
            rows = zip(_assign(phrases), tree.forms, _lemmas(tree), phrases.tags, tree.spans, strict=False)
            for token, (typed, form, lemma, tag, span) in enumerate(rows):
                if typed:
                    tokens.append((form, typed[0], lemma, tag, voice(token)))
                    spans.append(span)
                    own += typed[1]
            wires += [wire if wire == OUTPUT else first + wire for wire in own] if first else own
            first += max(own, default=0) + 1
        return TypedWords(tokens, spans, wires)

    @property
    def n_out(self) -> int:
        """How many outputs the diagram has."""
        return self.wires.count(OUTPUT)

    def links(self) -> tuple[Iterator[tuple[int, int]], list[int]]:
        """Return the pairs of legs that a cup joins, and the legs that are outputs."""
        # Sorting the legs by wire puts the outputs first, and then the two ends of each wire side by side.
        legs, count = sorted(range(len(self.wires)), key=self.wires.__getitem__), self.n_out
        return zip(legs[count::2], legs[count + 1 :: 2], strict=True), legs[:count]

    def diagram(self) -> Diagram:
        """Make the words, and join them."""
        return join_words([*map(word_of, self.tokens, self.spans)], self.links()[0])


def word_of(token: Token, span: tuple[int, int] | None = None) -> Word:
    """Make a token's word."""
    form, category, lemma, tag, voice = token
    return Word(form, category.type, None, lemma, tag, span, arguments=arguments(category, tag, voice))


def _lemmas(tree: Tree) -> list[str]:
    """In "whether or not" and "whether it rains or not", "or not" denies nothing, and takes the lemma "whether"."""
    if "whether" not in tree.lemmas:
        return tree.lemmas
    lemmas, tags = [*tree.lemmas], [*tree.tags, "PUNCT"]
    for at in range(lemmas.index("whether") + 2, len(lemmas)):
        if lemmas[at - 1 : at + 1] == ["or", "not"] and (lemmas[at - 2] == "whether" or tags[at + 1] == "PUNCT"):
            lemmas[at - 1] = lemmas[at] = "whether"
    return lemmas


def _assign(phrases: Phrases) -> list[tuple[Category, list[int]] | None]:
    """Give each word its category and the wire on each leg. A gap's has its pronoun's number."""
    jobs, kinds, gaps, dependents = phrases.jobs, phrases.kinds, phrases.gaps, phrases.dependents
    typed: list[tuple[Category, list[int]] | None] = [None] * len(jobs)
    fresh = len(jobs)
    pending = [(root, NOUN if kinds[root] in ("noun", "phrase") else SENTENCE, [OUTPUT]) for root in phrases.roots]
    for head, category, wires in pending:
        kind = kinds[head]
        for token in dependents[head]:
            part, category, taken, shared = split(category, jobs[token], token < head, kind, kinds[token])
            if shared == 1:
                inner = outer = [fresh]
            else:
                outer = [*range(fresh, fresh + shared)]
                inner = outer[::-1]
            fresh += shared
            if token in gaps:
                outer, inner = ([token, *outer], inner) if gaps[token] == token else (outer, [gaps[token]])
            if token < head:
                outer, wires = wires[:taken] + outer, inner + wires[taken:]
            elif taken:
                outer, wires = outer + wires[-taken:], wires[:-taken] + inner
            else:
                wires = wires + inner
            if dependents[token]:
                pending.append((token, part, outer))
            else:
                typed[token] = part, outer
        typed[head] = category, wires
    return typed
