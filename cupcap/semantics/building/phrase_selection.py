"""Choosing the phrases that get holistic vectors, and the triples that are kept."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from cupcap.semantics.building.recipes import Recipe
from cupcap.semantics.building.shards import Integers
from cupcap.semantics.composing.holistic import Phrase
from cupcap.semantics.composing.learnt import CUBE_RANK
from cupcap.semantics.models.quantised import Arrays

SHARES = {
    Phrase.SUBJECT_VERB_OBJECT: 0.15,
    Phrase.SUBJECT_VERB: 0.1,
    Phrase.ADJECTIVE_NOUN: 0.25,
    Phrase.VERB_OBJECT: 0.5,
}
"""How the recipe's phrases are shared out. What one kind leaves goes to the next."""

MOST_PAIRS = 400
"""The most phrases of two words for each verb or adjective."""

LONE_ARGUMENTS = 20
"""How many of a verb's subjects without an object are kept, and of its objects without a subject."""

MIN_PHRASE_COUNT = 3


class PairCounts(NamedTuple):
    """Counted pairs of arguments under keys. An argument is a lemma's place, or -1."""

    keys: Integers
    left: Integers
    right: Integers
    counts: Integers

    @classmethod
    def of(cls, table: csr_array, kind: Phrase, size: int) -> "PairCounts":
        """Return one kind's part of the table of phrases, under the places of its verbs or adjectives."""
        part = table[kind * size : (kind + 1) * size].tocoo()
        return cls(part.row.astype(np.int64), *np.divmod(part.col.astype(np.int64), size), part.data.astype(np.int64))

    @classmethod
    def joined(cls, parts: list["PairCounts"]) -> "PairCounts":
        """Put cells together, by key and then with the most frequent first, and then the commonest arguments."""
        cells = cls(*map(np.concatenate, zip(*parts, strict=True)))
        return cells.take(np.lexsort((np.maximum(cells.left, cells.right), -cells.counts, cells.keys)))

    def take(self, chosen: NDArray[Any]) -> "PairCounts":
        """Select cells."""
        return PairCounts(*(column[chosen] for column in self))

    def ranks(self) -> Integers:
        """Number sorted cells from 0 within each key."""
        return np.arange(len(self.keys)) - np.searchsorted(self.keys, self.keys)

    def places(self, size: int) -> Integers:
        """Return the cells' flat places in the table of phrases."""
        return (self.keys * size + self.left) * size + self.right

    def arrays(self, name: str) -> Arrays:
        """Return the arrays of a `Listing`."""
        keys, starts = np.unique(self.keys, return_index=True)
        return {
            f"{name}.keys": keys,
            f"{name}.starts": np.append(starts, len(self.keys)),
            f"{name}.arguments": np.stack([self.left, self.right], axis=1) + 1,
            f"{name}.counts": self.counts,
        }


def choose_phrases(table: csr_array, size: int, recipe: Recipe) -> PairCounts:
    """Pick the most frequent phrases of each kind."""
    parts: list[PairCounts] = []
    room = 0.0
    for kind, share in SHARES.items():
        cells = PairCounts.of(table, kind, size)
        cells = PairCounts.joined([cells.take(cells.counts >= min(MIN_PHRASE_COUNT, recipe.min_count))])
        cells = cells.take(cells.ranks() < (CUBE_RANK if kind is Phrase.SUBJECT_VERB_OBJECT else MOST_PAIRS))
        room += share * recipe.phrases
        cells = cells.take(np.lexsort((cells.ranks(), -cells.counts))[: int(room)])
        room -= len(cells.keys)
        parts.append(cells._replace(keys=cells.keys + kind * size))
    return PairCounts.joined(parts)


def choose_triples(table: csr_array, size: int, recipe: Recipe) -> PairCounts:
    """Keep as many triples as the recipe allows, sharing the room evenly among verbs, and some lone arguments."""
    whole = PairCounts.joined([PairCounts.of(table, Phrase.SUBJECT_VERB_OBJECT, size)])
    subjects = _lone(
        PairCounts.of(table, Phrase.SUBJECT_VERB, size), whole.keys * size + whole.left, whole.counts, size
    )
    objects = _lone(PairCounts.of(table, Phrase.VERB_OBJECT, size), whole.keys * size + whole.right, whole.counts, size)
    kept = whole.take(np.argsort(whole.ranks(), kind="stable")[: recipe.triples])
    nobody = [np.full(len(cells.keys), -1) for cells in (subjects, objects)]
    return PairCounts.joined([kept, subjects._replace(right=nobody[0]), objects._replace(left=nobody[1])])


def _lone(pairs: PairCounts, in_triples: Integers, counts: Integers, size: int) -> PairCounts:
    """Take the uses in triples out of a verb's pairs, and keep the most frequent of what is left."""
    places = pairs.keys * size + pairs.left
    at = np.searchsorted(places, in_triples)
    found = np.append(places, -1)[at] == in_triples
    rest = pairs._replace(counts=pairs.counts - np.bincount(at[found], counts[found], len(places)).astype(np.int64))
    rest = PairCounts.joined([rest.take(rest.counts > 0)])
    return rest.take(rest.ranks() < LONE_ARGUMENTS)
