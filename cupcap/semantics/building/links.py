"""Who does what to whom in a whole shard at once: typed links between its tokens."""

from collections.abc import Callable, Container
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cupcap.semantics.building.shards import Integers, Shard
from cupcap.semantics.building.vocabulary import PREPOSITIONS

Flags = NDArray[np.bool_]

# The links that are a relation as it stands. Subjects and objects take more work, and prepositions are labels too.
_PLAIN = (
    ("amod",),
    ("compound",),
    ("conj", "appos"),
    ("compound:prt",),
    ("advmod",),
    ("iobj",),
    ("xcomp",),
    ("ccomp",),
    ("advcl",),
    ("nmod:poss",),
    ("flat",),
    ("nummod",),
)
ADJECTIVE, COMPOUND = 0, 1
SUBJECT, OBJECT, COPULA, _FIRST_PREPOSITION = range(len(_PLAIN), len(_PLAIN) + 4)
LABELS = _FIRST_PREPOSITION + PREPOSITIONS

_RELATIVE_PRONOUNS = frozenset({"who", "whom", "which", "that"})
_CHAIN = 3
"""How many verbs in a row can hand a subject on."""


class Links(NamedTuple):
    """For each link: the token at its head, its label, and the token that depends on it."""

    heads: Integers
    labels: Integers
    dependents: Integers

    def labelled(self, *labels: int) -> tuple[Integers, Integers]:
        """Return the heads and dependents of the links with any of the labels."""
        chosen = np.isin(self.labels, labels)
        return self.heads[chosen], self.dependents[chosen]


def tagged(shard: Shard, *tags: str) -> Flags:
    """Mark the tokens that have any of the tags."""
    return _marked(shard.tags, tags.__contains__, shard.kinds)


def find_links(shard: Shard, lemmas: Integers, prepositions: Integers) -> Links:
    """Read the links off a shard's trees, seeing through passives, relative clauses, control and coordination."""
    if not len(shard.heads):
        return Links(shard.heads, shard.heads, shard.heads)
    forest = _Forest(shard)
    parts = [(label, *forest.edges(forest.bearing(names))) for label, names in enumerate(_PLAIN)]
    subjects, objects = forest.arguments()
    is_verb = tagged(shard, "VERB")
    for label, arguments, allowed in (
        (SUBJECT, subjects, is_verb),
        (OBJECT, objects, is_verb),
        (COPULA, subjects, ~is_verb),
    ):
        heads = np.flatnonzero(allowed & (arguments >= 0))
        parts.append((label, *forest.with_conjuncts(heads, arguments[heads])))
    markers = forest.child(("case",))
    obliques = forest.bearing(("obl", "nmod", "obl:arg")) & (markers >= 0)
    marker_lemmas = np.where(obliques, lemmas[markers], -1)
    parts += [(label, *forest.edges(marker_lemmas == at)) for label, at in enumerate(prepositions, _FIRST_PREPOSITION)]
    return Links(
        np.concatenate([heads for _, heads, _ in parts]),
        np.concatenate([np.full(len(heads), label) for label, heads, _ in parts]),
        np.concatenate([dependents for _, _, dependents in parts]),
    )


def join(keys: Integers, others: Integers) -> tuple[Integers, Integers]:
    """Return every pair of places at which `keys` and `others` hold the same token."""
    order = np.argsort(others, kind="stable")
    sizes = np.bincount(others, minlength=int(keys.max(initial=0)) + 1)
    matches = sizes[keys]
    left = np.repeat(np.arange(len(keys)), matches)
    skips = np.cumsum(sizes)[keys] - np.cumsum(matches)
    return left, order[np.arange(len(left)) + skips[left]]


class _Forest:
    """A shard's trees. A missing token is -1."""

    def __init__(self, shard: Shard) -> None:
        self.shard = shard
        self.heads = np.arange(len(shard.heads)) + shard.heads

    def bearing(self, relations: Container[str]) -> Flags:
        flags = _marked(self.shard.relation_names, relations.__contains__, self.shard.relations)
        return flags & np.not_equal(self.shard.heads, 0)

    def edges(self, dependents: Flags) -> tuple[Integers, Integers]:
        return self.heads[dependents], np.flatnonzero(dependents)

    def child(self, relations: Container[str]) -> Integers:
        children = np.full(len(self.heads), -1)
        heads, dependents = self.edges(self.bearing(relations))
        children[heads] = dependents
        return children

    def with_conjuncts(self, heads: Integers, dependents: Integers) -> tuple[Integers, Integers]:
        firsts, conjuncts = self.edges(self.bearing(("conj",)) & tagged(self.shard, "NOUN", "PROPN", "PRON"))
        link, conjunct = join(dependents, firsts)
        return np.concatenate([heads, heads[link]]), np.concatenate([dependents, conjuncts[conjunct]])

    def arguments(self) -> tuple[Integers, Integers]:
        """Return each token's logical subject and object."""
        shard, up = self.shard, self.heads
        pronoun = _marked(shard.lemmas, _RELATIVE_PRONOUNS.__contains__, shard.kinds)
        relative = self.bearing(("acl:relcl",))
        subjects, objects = (
            np.where(relative & (found >= 0) & pronoun[found], up, found)
            for found in (self.child(("nsubj", "nsubj:pass")), self.child(("obj",)))
        )
        passive = self.child(("aux:pass", "nsubj:pass", "obl:agent")) >= 0
        unmarked = (subjects < 0) & (self.child(("mark", "aux")) < 0)
        past = unmarked & (objects < 0) & ~_marked(shard.forms, lambda form: form.endswith("ing"), shard.kinds)

        participle = self.bearing(("acl",)) & unmarked
        subjects = np.where(participle, up, subjects)
        passive |= participle & past
        joined, controlled = self.bearing(("conj",)) & tagged(shard, "VERB"), self.bearing(("xcomp",))
        passive |= joined & past & passive[up]
        for _ in range(_CHAIN):
            inherited = np.where(controlled & (objects[up] >= 0), objects[up], subjects[up])
            subjects = np.where((joined | controlled) & (subjects < 0), inherited, subjects)
        return np.where(passive, self.child(("obl:agent",)), subjects), np.where(passive, subjects, objects)


def _marked(names: list[str], test: Callable[[str], bool], numbers: Integers) -> Flags:
    return np.fromiter(map(test, names), bool, len(names))[numbers]
