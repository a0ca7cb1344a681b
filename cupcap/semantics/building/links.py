"""Typed links between all the tokens of a shard at once. Subjects and objects follow `grammar.roles.relations`."""

from collections.abc import Callable, Container
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cupcap.grammar.roles.relations import CONTROLLERS, PASSIVES, Job, has_gift, host_role, job_of, logical, universal
from cupcap.grammar.roles.word_classes import (
    CIRCUMSTANCES,
    INTRANSITIVE,
    LINKING,
    PROMISING,
    RELATIVE_PRONOUNS,
    STANDING_ALONE,
)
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

_JOBS: tuple[Job, ...] = ("subject", "object", "recipient", "agent", "clause", "open clause")
_FILLERS = (*_JOBS, "host", None)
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
    predicates = _Predicates(forest)
    subjects, objects = predicates.arguments()
    for label, arguments, allowed in (
        (SUBJECT, subjects, predicates.is_verb),
        (OBJECT, objects, predicates.is_verb),
        (COPULA, subjects, ~predicates.is_verb),
    ):
        chosen = allowed & (arguments >= 0)
        parts.append((label, *forest.with_conjuncts(predicates.tokens[chosen], arguments[chosen])))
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
        # A root bears no relation: it has one more than any that is named.
        self.relations = np.where(shard.heads == 0, len(shard.relation_names), shard.relations).astype(np.intp)
        self.conjuncts = self.edges(self.bearing(("conj",)) & tagged(shard, "NOUN", "PROPN", "PRON"))
        is_name = tagged(shard, "PROPN")
        firsts, others = self.edges(self.bearing(self.named(lambda name: universal(name) == "flat")) & is_name)
        self.surnames = np.arange(len(self.heads))
        """The word that stands for each token: the last of a name that it heads, or else itself."""
        self.surnames[firsts[is_name[firsts]]] = others[is_name[firsts]]

    def named(self, test: Callable[[str], bool]) -> set[str]:
        return set(filter(test, self.shard.relation_names))

    def bearing(self, relations: Container[str], tokens: Integers | slice = slice(None)) -> Flags:
        return _marked([*self.shard.relation_names, ""], relations.__contains__, self.relations[tokens])

    def edges(self, dependents: Flags) -> tuple[Integers, Integers]:
        tokens = np.flatnonzero(dependents)
        return self.heads[tokens], tokens

    def child(self, relations: Container[str]) -> Integers:
        children = np.full(len(self.heads), -1)
        heads, dependents = self.edges(self.bearing(relations))
        children[heads] = dependents
        return children

    def with_conjuncts(self, heads: Integers, dependents: Integers) -> tuple[Integers, Integers]:
        firsts, conjuncts = self.conjuncts
        link, conjunct = join(dependents, firsts)
        return np.concatenate([heads, heads[link]]), self.surnames[np.concatenate([dependents, conjuncts[conjunct]])]


class _Predicates:
    """The tokens that may have a subject. Each array has an entry for each of them."""

    def __init__(self, forest: _Forest) -> None:
        self.forest, self.shard = forest, forest.shard
        is_verb = tagged(self.shard, "VERB")
        chosen = is_verb | forest.bearing(self.doing("open clause"))
        chosen[forest.edges(forest.bearing(self.doing("subject")))[0]] = True
        self.tokens = np.flatnonzero(chosen)
        self.is_verb, self.hosts = is_verb[self.tokens], forest.heads[self.tokens]
        self.is_gerund = _marked(self.shard.forms, lambda form: form.endswith("ing"), self.shard.kinds[self.tokens])
        places = np.where(chosen, np.cumsum(chosen) - 1, -1)
        self.up = places[self.hosts]
        """The place of each one's head among them, or -1."""
        self.dependents = np.flatnonzero(chosen[forest.heads])
        self.owners = places[forest.heads[self.dependents]]
        """The place of each dependent's head."""
        self.is_pronoun = _marked(self.shard.forms, RELATIVE_PRONOUNS.__contains__, self.shard.kinds)
        """This has an entry for every token of the shard."""
        self.is_intransitive = self.among(INTRANSITIVE, self.tokens)
        self.is_stranding = self.having(tagged(self.shard, "ADP") & forest.bearing(("obl",)))
        """Whether each has a preposition with no object, as in "parks that kids play in"."""

    def doing(self, job: Job) -> set[str]:
        # An outer subject is a copula's, as in "the aim is to win".
        return self.forest.named(lambda name: job_of(name) == job and not name.endswith(":outer"))

    def bearing(self, relations: Container[str]) -> Flags:
        return self.forest.bearing(relations, self.tokens)

    def child(self, relations: Container[str]) -> Integers:
        children = np.full(len(self.tokens), -1)
        chosen = np.flatnonzero(self.forest.bearing(relations, self.dependents))
        children[self.owners[chosen]] = self.dependents[chosen]
        return children

    def having(self, tokens: Flags) -> Flags:
        return np.bincount(self.owners[tokens[self.dependents]], minlength=len(self.tokens)) > 0

    def among(self, lemmas: Container[str], tokens: Integers) -> Flags:
        return _marked(self.shard.lemmas, lemmas.__contains__, self.shard.kinds[tokens])

    def arguments(self) -> tuple[Integers, Integers]:
        """Return each one's logical subject and object."""
        found = {job: self.child(self.doing(job)) for job in _JOBS}
        is_joined = self.bearing(("conj",)) & self.is_verb & (self.up >= 0)
        is_bare = is_joined & (found["subject"] < 0)
        is_open = self.bearing(self.doing("open clause")) & (self.up >= 0) & (found["subject"] < 0)
        self.share_objects(found["object"], is_bare)
        self.resolve_pronouns(found, is_joined)
        rows = _fillers()[self.constructions(found, is_bare)].T
        candidates = np.stack([*found.values(), self.hosts, np.full(len(self.tokens), -1)])
        subjects, waiting = candidates[_JOBS.index("subject")], np.flatnonzero(is_open | is_bare)
        above = self.up[waiting]
        is_controlled = is_open[waiting] & ~self.among(PROMISING, self.tokens[above])
        for _ in range(_CHAIN):
            controllers = candidates[rows[:, above], above]
            controller = controllers[(controllers >= 0).argmax(axis=0), np.arange(len(above))]
            subjects[waiting] = np.where(is_controlled, controller, subjects[above])
        filled = dict(zip(CONTROLLERS, candidates[rows, np.arange(len(self.tokens))], strict=True))
        return filled["subject"], np.where(
            filled["object"] < 0, self.predicates(found["open clause"]), filled["object"]
        )

    def predicates(self, complements: Integers) -> Integers:
        """Keep the complements that are their verbs' objects, as in "acorns become oaks"."""
        is_clause = tagged(self.shard, "VERB")[complements] | (
            self.forest.child(("cop", "case", "mark"))[complements] >= 0
        )
        return np.where(self.among(LINKING, self.tokens) & ~is_clause, complements, -1)

    def constructions(self, found: dict[Job, Integers], is_bare: Flags) -> Integers:
        """Return each one's row in the table of fillers. `is_bare` marks the conjuncts that share their subject."""
        # Only a passive has an agent.
        is_active = (self.child(("nsubj",)) >= 0) & (self.child(("aux:pass",)) < 0)
        found["agent"][is_active] = -1
        is_passive = (self.child(PASSIVES) >= 0) & ~is_active
        is_participle = (found["object"] < 0) & ~self.is_gerund & ~self.is_intransitive & (self.child(("aux",)) < 0)
        is_passive |= is_bare & is_participle & is_passive[self.up]

        opens = self.is_pronoun.copy()
        opens[self.forest.heads[opens & self.forest.bearing(("nmod:poss", "det"))]] = True
        is_opened = self.having((opens & (self.shard.heads > 0)) | self.forest.bearing(self.doing("marker")))
        modifies = self.bearing(self.forest.named(lambda name: universal(name) == "acl")) & self.is_verb & ~is_opened
        is_whole = self.is_intransitive | self.is_stranding | self.among(CIRCUMSTANCES, self.hosts)
        may_be_object = self.bearing(("acl:relcl",)) & ~is_whole

        features = [*(found[job] >= 0 for job in _JOBS), is_passive, modifies, self.is_gerund, may_be_object]
        return np.ravel_multi_index(tuple(features), (2,) * len(features))

    def share_objects(self, objects: Integers, is_bare: Flags) -> None:
        """Give the object of "grow and sell figs" to both verbs. Parsers and treebanks hang it on either."""
        lasts = np.flatnonzero(is_bare & (self.is_gerund == self.is_gerund[self.up]))
        firsts = self.up[lasts]
        is_outside = (objects[firsts] > self.tokens[lasts]) | self.is_fronted(objects)[firsts]
        down = is_outside & (objects[lasts] < 0)
        is_next = self.tokens[lasts] == self.tokens[firsts] + 2
        back = is_next & (objects[firsts] < 0) & ~self.among(STANDING_ALONE, self.tokens[firsts])
        objects[lasts[down]] = objects[firsts[down]]
        objects[firsts[back]] = objects[lasts[back]]
        objects[firsts[down & self.is_intransitive[firsts]]] = -1

    def is_fronted(self, arguments: Integers) -> Flags:
        return (arguments >= 0) & (arguments < self.tokens) & self.is_pronoun[arguments]

    def resolve_pronouns(self, found: dict[Job, Integers], is_joined: Flags) -> None:
        """Put the noun in each relative pronoun's place."""
        is_relative = self.bearing(("acl:relcl",))
        is_nested = self.bearing(self.doing("clause") | self.doing("open clause")) & (self.up >= 0)
        is_inner = (is_joined | is_nested) & is_relative[self.up]
        nouns = np.where(is_inner, self.hosts[self.up], self.hosts)
        objects = found["object"]
        is_prepositional = self.is_stranding | (self.forest.child(("case",))[objects] >= 0)
        objects[self.is_fronted(objects) & is_prepositional] = -1
        for job in CONTROLLERS:
            found[job] = np.where((is_relative | is_inner) & self.is_fronted(found[job]), nouns, found[job])


@cache
def _fillers() -> Integers:
    """Apply the rules to every construction: say where in `_FILLERS` each of `CONTROLLERS` is found."""
    table = []
    for *present, is_passive, modifies, is_gerund, may_be_object in product((False, True), repeat=len(_JOBS) + 4):
        jobs = {job for job, is_present in zip(_JOBS, present, strict=True) if is_present}
        if "recipient" in jobs and not has_gift(jobs, is_passive):
            filled = {"object": "recipient"}
        else:
            filled = {job: job for job in ("object", "recipient") if job in jobs}
        # A subject may yet be handed down from another verb.
        filled |= {logical(job, jobs, is_passive): job for job in ("subject", "agent") if job in {"subject", *jobs}}
        if modifies and (role := host_role(jobs, is_passive, is_gerund, may_be_object)):
            filled[role] = "host"
        table.append([_FILLERS.index(filled.get(label)) for label in CONTROLLERS])
    return np.array(table)


def _marked(names: list[str], test: Callable[[str], bool], numbers: Integers) -> Flags:
    return np.fromiter(map(test, names), bool, len(names))[numbers]
