"""The grammar of verb phrases.

One means a function of its subject and of the individual that fills its gap, if it has one.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from cupcap.semantics.truth.first_order import (
    Individual,
    Proposition,
)
from cupcap.semantics.truth.known_words import WordUse
from cupcap.semantics.truth.nominals import agentless, anything, denied, said
from cupcap.semantics.truth.noun_phrases import NounPhrases, same
from cupcap.semantics.truth.partial_parses import CORRELATIVES, Allows, Meaning, ReadPhrase, disagreement, joined, rule

Gap = str
"""What a verb phrase lacks: nothing if it is empty, the "object" after a verb or "by", the "agent" with its "by",
or else an object with this preposition."""

AUXILIARIES = {
    "do": ("do", "plural"),
    "does": ("do", "singular"),
    "did": ("do", ""),
    "will": ("do", ""),
    "is": ("be", "singular"),
    "'s": ("be", "singular"),
    "are": ("be", "plural"),
    "was": ("be", "singular"),
    "were": ("be", "plural"),
    "be": ("be", "base"),
    "been": ("be", "participle"),
    "being": ("be", "gerund"),
    "has": ("have", "singular"),
    "have": ("have", "plural"),
    "had": ("have", ""),
}
"""Each one's lemma and form."""
_PLURAL_AUXILIARIES = [word for word, (_, form) in AUXILIARIES.items() if form in ("", "plural")]
FINITE = ("", "singular", "plural")
FLOATING = ("both", "all", "each")
"""They may stand apart from a plural subject, as in "Ann and Bob are both owls"."""


def _mismatch(form: str, wanted: str) -> float | None:
    """Return the cost of one form of a verb in the place of another, unless it cannot stand there."""
    if form in FINITE and wanted in FINITE:
        return disagreement(form, wanted)
    return 0 if form == wanted else None


def _fitting(uses: Iterable[WordUse], wanted: str) -> list[WordUse]:
    costs: dict[tuple[int, str], float] = {}
    for use in uses:
        if (cost := _mismatch(use.form, wanted)) is not None:
            costs[use.end, use.word] = min(use.cost + cost, costs.get((use.end, use.word), use.cost + cost))
    return [WordUse(end, word, wanted, cost) for (end, word), cost in costs.items()]


def costing(cost: float, phrases: Iterable[ReadPhrase]) -> list[ReadPhrase]:
    """Make some phrases dearer."""
    return [phrase._replace(cost=phrase.cost + cost) for phrase in phrases]


def applied(combine: Callable[..., Proposition], first: ReadPhrase, second: ReadPhrase) -> ReadPhrase:
    """Make one phrase of two, whose meanings `combine` takes before its own arguments."""
    return ReadPhrase(second.end, partial(combine, first.meaning, second.meaning), first.cost + second.cost)


class VerbPhrases(NounPhrases):
    """The rules for verb phrases."""

    @rule
    def verb_phrase(self, at: int, form: str, gap: Gap) -> Iterator[ReadPhrase]:
        """One or several verb phrases. In "do not hoot or hunt", the "not" covers both."""

        def allows(start: int, end: int, onward: int) -> bool:
            is_denial = self.after(start, "do not", "did not", "will not") and self.words[end] == "or"
            return not (is_denial and _fitting(self.verbs_at(onward), "base") and self.words[start - 1] != "either")

        return self.negatable(at, lambda start: self.predicate(start, form, gap), form not in FINITE, allows)

    def verbs_at(self, at: int) -> list[WordUse]:
        """List the verbs that start here."""
        return [*self.wording.intransitives[at], *self.wording.transitives[at]]

    def negatable(
        self, at: int, plain: Callable[[int], list[ReadPhrase]], takes_not: bool, allows: Allows
    ) -> Iterator[ReadPhrase]:
        """Coordinate phrases. A "not" before them covers all, unless there is a "but", or another has its own."""
        negations = ("not", "never") if takes_not else ("never",)

        def unit(start: int) -> Iterable[ReadPhrase]:
            if self.words[start] not in negations:
                return plain(start)
            inner = self.coordinated(start + 1, plain, allows)
            found = [denied(x) for x in inner if x in plain(start + 1) or not contrasts(start, x.end)]
            # "Not hoot nor hunt" is "neither hoot nor hunt".
            if "nor" in self.words[start:] and "neither" not in self.words[:start]:
                found += self.coordinated(start + 1, plain, allows, "nor")
            return found

        def contrasts(start: int, end: int) -> bool:
            return any(self.after(place, "but", ", and", ", or") for place in range(start, end))

        def joins(start: int, end: int, onward: int) -> bool:
            is_covered = self.words[start] in negations and self.words[onward] not in negations
            return allows(start, end, onward) and not (is_covered and self.words[end] in ("and", "or"))

        return self.coordinated(at, unit, joins)

    @rule
    def predicate(self, at: int, form: str, gap: Gap) -> Iterator[ReadPhrase]:
        """A verb phrase without a conjunction at its top."""
        lemma, own = AUXILIARIES.get(self.words[at], ("", ""))
        if lemma and (cost := _mismatch(own, form)) is not None:
            # "Ann's owl" is a noun phrase, if it can be.
            yield from costing(cost + 0.5 * (self.words[at] == "'s"), self.complement(at + 1, lemma, gap))
            yield from () if gap else costing(cost + 1.25, self.lopsided(at + 1, lemma, form))
        if self.words[at] == "also":
            yield from self.predicate(at + 1, form, gap)
        if self.words[at] in ("exist", "exists") and not (gap or self.verbs_at(at)):
            yield ReadPhrase(at + 1, partial(_described, anything))
        if self.words[at] == "'s" and form in FINITE:
            yield from costing(1.25, self.complement(at + 1, "have", gap))
        if self.words[at] in ("get", "gets", "got") and form in (*FINITE, "base"):
            yield from costing(0.5, self.passive(at + 1, gap))
        for use in () if gap else _fitting(self.wording.intransitives[at], form):
            yield ReadPhrase(use.end, partial(_intransitive, use.word), use.cost)
        if gap == "object":
            yield from self.verb(at, form)
        elif gap in self.wording.fronted:
            for use in _fitting(self.wording.fronted[gap][at], form):
                yield ReadPhrase(use.end, partial(said, use.word, "verb"), use.cost)
        elif not gap:
            for verb in self.sharing(at, lambda start: self.verb(start, form)):
                # A verb of several words may repeat its last: "talks to Ann and to Bob".
                last = self.words[verb.end - 1]
                is_repeated = verb.end > at + 1 and last in self.words[verb.end :] and not self.verbs_at(verb.end - 1)
                objects = self.marked(verb.end - 1, last) if is_repeated else self.noun_phrase(verb.end, "object")
                yield from (applied(_taking, verb, phrase) for phrase in objects)

    def marked(self, at: int, preposition: str) -> Iterator[ReadPhrase]:
        """Noun phrases that each have a preposition: "by Ann but not by Bob"."""

        def unit(start: int) -> list[ReadPhrase]:
            if self.words[start] == "not" and self.words[start - 1] in ("and", "but"):
                return [*map(denied, unit(start + 1))]
            return self.noun_phrase(start + 1, "object") if self.words[start] == preposition else []

        return self.coordinated(at, unit)

    def sharing(self, at: int, verbs: Callable[[int], list[ReadPhrase]]) -> Iterator[ReadPhrase]:
        """Verbs with one object. Each means a function of that noun phrase and of the subject.

        To see and hunt a mouse takes one mouse, but "neither" comes before its object in scope, as "not" does.
        """

        def lifted(verb: ReadPhrase) -> ReadPhrase:
            return verb._replace(meaning=partial(_with_object, verb.meaning))

        if self.words[at] == "neither":
            return self.coordinated(at + 1, lambda start: map(lifted, verbs(start)), needed="nor")
        return map(lifted, self.coordinated(at, verbs))

    def lopsided(self, at: int, auxiliary: str, form: str) -> Iterator[ReadPhrase]:
        """Two verb phrases whose "either" comes after the first one's auxiliary: "is either grey or hoots"."""
        if conjunction := CORRELATIVES.get(self.words[at]):
            for first in self.complement(at + 1, auxiliary, ""):
                for start in self.after(first.end, conjunction):
                    yield from (joined(conjunction, [first, second]) for second in self.predicate(start, form, ""))

    @rule
    def verb(self, at: int, form: str) -> Iterator[ReadPhrase]:
        """What takes an object. It means a function of the subject and the object."""
        for use in _fitting(self.wording.transitives[at], form):
            yield ReadPhrase(use.end, partial(said, use.word, "verb"), use.cost)
        if self.words[at - 1] in ("and", "but", "or") and form in FINITE:
            for start in self.after(at, "does not", "do not", "did not", "will not"):
                yield from costing(0.5, map(denied, self.verb(start, "base")))
        for start in self.after(at, "is", "are") if form in FINITE else ():
            yield from costing(0.5, self.passive(start, "object"))

    @rule
    def complement(self, at: int, auxiliary: str, gap: Gap) -> Iterable[ReadPhrase]:
        """What follows an auxiliary."""
        if self.words[at] in FLOATING and self.words[at - 1] in _PLURAL_AUXILIARIES:
            yield from costing(0.25, self.complement(at + 1, auxiliary, gap))
        if auxiliary != "be":
            yield from self.verb_phrase(at, "base" if auxiliary == "do" else "participle", gap)
            return

        def allows(start: int, end: int, onward: int) -> bool:
            # In "is fed by an owl and a hawk", the hawk feeds.
            has_object = self.words[end] != ","
            has_object &= any(use.end < end for uses in self.wording.transitives[start:end] for use in uses)
            # After "neither fed by Ann nor", it can only be what the subject is.
            is_parallel = self.words[start - 1] in CORRELATIVES and self.words[onward] in ("a", "an")
            is_parallel &= {"a", "an"}.isdisjoint(self.words[start:end])
            return is_parallel or not (has_object and any(self.simple(onward, "object")))

        yield from self.negatable(at, lambda start: self.attribute(start, gap), True, allows)

    @rule
    def attribute(self, at: int, gap: Gap) -> Iterator[ReadPhrase]:
        """What follows "be", without a conjunction at its top."""
        yield from self.passive(at, gap)
        yield from self.predicate(at, "gerund", gap)
        if self.words[at] == "also":
            yield from self.attribute(at + 1, gap)
        for start in self.after(at, "", "a", "an", "the"):
            if any(use.form == "predicative" for use in self.wording.transitives[start]):
                yield from self.predicate(start, "predicative", gap)
        if gap:
            return
        plurals = [nominal for nominal in self.nominal(at, False) if nominal.number != "singular"]
        for nominal in (*(kind for kind in self.kind(at) if kind.number == "singular"), *plurals):
            # In "is an owl and flies", the last word is a verb.
            is_verb = nominal.number == "plural" and self.words[at - 1] in ("and", "or") and any(self.verbs_at(at))
            yield ReadPhrase(nominal.end, partial(_described, nominal.meaning), nominal.cost + 0.25 * is_verb)
        for phrase in () if self.words[at] in FLOATING and self.words[at + 1] != "of" else self.single(at, "object"):
            cost = 0 if self.words[at] in ("a", "an") else 0.75
            yield applied(_with_object, ReadPhrase(at, same, cost), phrase)
            for end in self.after(phrase.end, "'s", "'"):
                owned = ReadPhrase(at, partial(_flipped, self.owns), 0.75)
                yield applied(_with_object, owned, phrase)._replace(end=end)

    @rule
    def passive(self, at: int, gap: Gap) -> Iterator[ReadPhrase]:
        """Participles, and their agent."""

        def participles(start: int) -> list[ReadPhrase]:
            return [verb._replace(meaning=partial(_flipped, verb.meaning)) for verb in self.verb(start, "participle")]

        if gap in ("object", "agent"):
            for verb in self.coordinated(at, participles):
                ends = self.after(verb.end, "by" if gap == "object" else "")
                yield from (verb._replace(end=end, number="") for end in ends)
        elif not gap:
            for verb in self.sharing(at, participles):
                yield from (applied(_taking, verb, agent) for agent in self.marked(verb.end, "by"))
            for verb in self.verb(at, "participle"):
                yield ReadPhrase(verb.end, partial(agentless, at, verb.meaning), verb.cost + 0.5)


def predicated(subject: Meaning, phrase: Meaning, gap: Individual | None = None) -> Proposition:
    """Say a verb phrase of a subject."""
    return subject(lambda x: phrase(x, gap), None)


def _intransitive(verb: str, x: Individual, gap: None = None) -> Proposition:
    return said(verb, "verb", x)


def _described(nominal: Meaning, x: Individual, gap: None = None) -> Proposition:
    return nominal(x)


def _with_object(verb: Meaning, phrase: Meaning, x: Individual, gap: None = None) -> Proposition:
    return phrase(partial(verb, x), x)


def _taking(verbs: Meaning, phrase: Meaning, x: Individual, gap: None = None) -> Proposition:
    return verbs(phrase, x)


def _flipped(verb: Meaning, x: Individual, y: Individual) -> Proposition:
    return verb(y, x)
