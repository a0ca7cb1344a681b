"""Counting a shard: the contexts of its words, its phrases, and the contexts of chosen phrases."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from cupcap.semantics.building import links
from cupcap.semantics.building.recipes import Recipe
from cupcap.semantics.building.shards import Integers, Shard
from cupcap.semantics.building.tallies import tabulate
from cupcap.semantics.building.vocabulary import Vocabulary, is_content
from cupcap.semantics.composing.holistic import Phrase


class Contexts(NamedTuple):
    """How often each word or phrase meets each context."""

    window: csr_array
    """A column for each of the vocabulary's contexts."""
    links: csr_array
    """A column for each label, direction (down to a dependent, then up to a head) and lemma."""


class _Occurrences(NamedTuple):
    """Occurrences of phrases. One of two words has the same token as its `left` and its `right` argument."""

    kinds: Integers
    functors: Integers
    left: Integers
    right: Integers


def count_words(data: bytes, vocabulary: Vocabulary, recipe: Recipe) -> tuple[csr_array, csr_array, csr_array]:
    """Return the words' `Contexts` and the phrases' frequencies.

    The contexts have a row for each lemma as anything but a verb, and then one for each as a verb. The phrases have
    a row for each kind and verb or adjective, and a column for each pair of arguments.
    """
    text, size = _Text(data, vocabulary, recipe), len(vocabulary.lemmas)
    known = np.flatnonzero(text.lemmas >= 0)
    rows = text.lemmas[known] + size * links.tagged(text.shard, "VERB")[known]
    phrases = tabulate(*text.cells(text.phrases()), (len(Phrase) * size, size * size))
    return *text.contexts(rows, 2 * size, known[np.newaxis]), phrases


def count_phrases(data: bytes, vocabulary: Vocabulary, recipe: Recipe, chosen: Integers) -> Contexts:
    """Return the contexts of chosen phrases, which are the sorted flat places of cells in the table of phrases."""
    text = _Text(data, vocabulary, recipe)
    found = text.phrases()
    rows, columns = text.cells(found)
    cells = rows * len(vocabulary.lemmas) ** 2 + columns
    places = np.searchsorted(chosen, cells).clip(max=len(chosen) - 1)
    heads = np.where(found.kinds == Phrase.ADJECTIVE_NOUN, found.left, found.functors)
    members = np.stack([heads, found.functors, found.left, found.right])
    wanted = chosen[places] == cells
    return text.contexts(places[wanted], len(chosen), members[:, wanted])


class _Text:
    """A shard as one vocabulary and recipe see it."""

    def __init__(self, data: bytes, vocabulary: Vocabulary, recipe: Recipe) -> None:
        self.shard, self.vocabulary, self.recipe = Shard.from_bytes(data), vocabulary, recipe
        self.lemmas = vocabulary.number(self.shard)

    @cached_property
    def links(self) -> links.Links:
        found = links.find_links(self.shard, self.lemmas, self.vocabulary.prepositions)
        known = (self.lemmas[found.heads] >= 0) & (self.lemmas[found.dependents] >= 0)
        return links.Links(*(column[known] for column in found))

    def phrases(self) -> _Occurrences:
        is_noun = links.tagged(self.shard, "NOUN", "PROPN")

        def pairs(*labels: int) -> tuple[Integers, Integers]:
            heads, dependents = self.links.labelled(*labels)
            return heads[is_noun[dependents]], dependents[is_noun[dependents]]

        (doing, subjects), (done, objects) = pairs(links.SUBJECT), pairs(links.OBJECT)
        nouns, modifiers = self.links.labelled(links.ADJECTIVE, links.COMPOUND)
        common = links.tagged(self.shard, "NOUN")[nouns]
        subject, object = links.join(doing, done)
        parts = {
            Phrase.VERB_OBJECT: (done, objects, objects),
            Phrase.SUBJECT_VERB: (doing, subjects, subjects),
            Phrase.ADJECTIVE_NOUN: (modifiers[common], nouns[common], nouns[common]),
            Phrase.SUBJECT_VERB_OBJECT: (doing[subject], subjects[subject], objects[object]),
        }
        kinds = np.repeat(list(parts), [len(functors) for functors, _, _ in parts.values()])
        return _Occurrences(kinds, *map(np.concatenate, zip(*parts.values(), strict=True)))

    def cells(self, phrases: _Occurrences) -> tuple[Integers, Integers]:
        size, lemmas = len(self.vocabulary.lemmas), self.lemmas.astype(np.int64)
        return phrases.kinds * size + lemmas[phrases.functors], lemmas[phrases.left] * size + lemmas[phrases.right]

    def contexts(self, rows: Integers, height: int, members: Integers) -> Contexts:
        """Count round occurrences. Each is a column of `members`: its tokens, with its head first."""
        window = self._window(members.min(axis=0), members.max(axis=0))
        occurrences, columns = self._linked(members)
        return Contexts(
            tabulate(rows, window, (height, len(self.vocabulary.contexts))),
            tabulate(rows[occurrences], columns, (height, 2 * links.LABELS * len(self.vocabulary.lemmas))),
        )

    def _window(self, first: Integers, last: Integers) -> Integers:
        """Return the columns of the words before `first` and after `last`: a row for each place in the window."""
        shard, reach = self.shard, self.recipe.window
        column_of = np.full(len(self.vocabulary.lemmas) + 1, -1, np.int32)
        column_of[self.vocabulary.contexts] = np.arange(len(self.vocabulary.contexts))
        columns = column_of[self.lemmas]
        content = np.fromiter(map(is_content, shard.lemmas, shard.tags), bool)[shard.kinds]
        if self.recipe.context_words:
            content |= columns >= 0
        counted = content if self.recipe.content_window else np.ones_like(content)
        # Sentences are laid out with a window's worth of blanks between them.
        after = np.cumsum(counted) + reach * np.repeat(np.arange(1, len(shard.lengths) + 1), shard.lengths)
        line = np.full(after.max(initial=0) + reach, -1, np.int32)
        line[after[content] - 1] = columns[content]
        starts = (after - counted)[first] - reach, after[last]
        return np.stack([line[step:][start] for start in starts for step in range(reach)])

    def _linked(self, members: Integers) -> tuple[Integers, Integers]:
        """Return the links that leave occurrences from their heads: which occurrence, and the link's column."""
        if not (self.recipe.dependencies and len(self.shard.heads)):
            return members[0, :0], members[0, :0]
        heads, labels, dependents = self.links
        near, far = np.concatenate([heads, dependents]), np.concatenate([dependents, heads])
        columns = np.concatenate([2 * labels, 2 * labels + 1]) * len(self.vocabulary.lemmas) + self.lemmas[far]
        occurrences, link = links.join(members[0], near)
        leaves = (members[:, occurrences] != far[link]).all(axis=0)
        return occurrences[leaves], columns[link[leaves]]
