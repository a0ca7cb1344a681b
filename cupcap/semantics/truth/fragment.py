"""The grammar of the fragment of English that a world answers: verb phrases, clauses and questions.

It takes its names, kinds and verbs from the world, so it needs no statistics, and a text has just the readings that
these rules give. A verb phrase means a function of its subject and of the individual that fills its gap, if it has one.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal

from cupcap.semantics.truth.first_order import (
    ASKED,
    TRUE,
    Connected,
    Individual,
    Proposition,
    Quantified,
    both,
    bracketed,
    negated,
)
from cupcap.semantics.truth.known_words import WordUse
from cupcap.semantics.truth.noun_phrases import (
    RELATIVE_PRONOUNS,
    NounPhrases,
    Place,
    anything,
    denied,
    meet,
    said,
    same,
)
from cupcap.semantics.truth.partial_parses import Allows, Meaning, ReadPhrase, disagreement, rule

Gap = Literal["", "object", "agent"]
"""What a verb phrase lacks: nothing, the noun phrase after a verb or "by", or that and the "by" too."""

AUXILIARIES = {
    "do": ("do", "plural"),
    "does": ("do", "singular"),
    "did": ("do", ""),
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
CONDITIONS: dict[str, Callable[[Proposition, Proposition], Proposition]] = {
    "if": lambda a, b: Connected("if", (b, a)),
    "only if": lambda a, b: Connected("if", (a, b)),
    "unless": lambda a, b: Connected("or", (a, b)),
    "if and only if": lambda a, b: Connected("and", (Connected("if", (a, b)), Connected("if", (b, a)))),
}
"""What a clause means with another after it."""
CONDITIONS["iff"] = CONDITIONS["if and only if"]
VERDICTS = {"true that": False, "the case that": False, "false that": True, "not true that": True}
VERDICTS["not the case that"] = True
QUESTION_WORDS = ("who", "whom", "what", "which", "whose", "how", "by")
_RELATIVE_STARTS = (*RELATIVE_PRONOUNS, "by", "both", "either", "neither")
_THERE_IS = tuple(f"there {verb}" for verb in ("is", "are", "was", "were", "'s", "exists", "exist"))
_IS_THERE = ("is there", "are there", "was there", "were there", "does there exist", "do there exist")
_FINITE = ("", "singular", "plural")


def _mismatch(form: str, wanted: str) -> float | None:
    """Return the cost of one form of a verb in the place of another, unless it cannot stand there."""
    if form in _FINITE and wanted in _FINITE:
        return disagreement(form, wanted)
    return 0 if form == wanted else None


def _fitting(uses: Iterable[WordUse], wanted: str) -> list[WordUse]:
    costs: dict[tuple[int, str], float] = {}
    for use in uses:
        if (cost := _mismatch(use.form, wanted)) is not None:
            costs[use.end, use.word] = min(use.cost + cost, costs.get((use.end, use.word), use.cost + cost))
    return [WordUse(end, word, wanted, cost) for (end, word), cost in costs.items()]


def _costing(cost: float, phrases: Iterable[ReadPhrase]) -> list[ReadPhrase]:
    return [phrase._replace(cost=phrase.cost + cost) for phrase in phrases]


def _apply(combine: Callable[..., Proposition], first: ReadPhrase, second: ReadPhrase) -> ReadPhrase:
    """Make one phrase of two, whose meanings `combine` takes before its own arguments."""
    return ReadPhrase(second.end, partial(combine, first.meaning, second.meaning), first.cost + second.cost)


class EnglishFragment(NounPhrases):
    """The rules for all but noun phrases."""

    def readings(self) -> list[ReadPhrase]:
        """List the cheapest ways to read the whole text. Each meaning takes no arguments."""
        self.is_question = self.words[0] in (*AUXILIARIES, *QUESTION_WORDS) or self.words[-2] == "?"
        found: list[ReadPhrase] = []
        if self.words[0] in QUESTION_WORDS:
            found += self.question(0)
        if self.words[0] in AUXILIARIES:
            found += self.conditional(0, True)
        if not found or self.wording.names[0]:
            found += self.conditional(0, False)
        if not any(self.is_last(phrase.end) and not phrase.cost for phrase in found):
            found += [group._replace(meaning=partial(group.meaning, ASKED)) for group in self.group(0)]
        self.furthest = max([self.furthest, *(phrase.end for phrase in found)])
        whole = [phrase for phrase in found if self.is_last(phrase.end)]
        least = min([phrase.cost for phrase in whole], default=0)
        return [phrase for phrase in whole if phrase.cost == least]

    def is_last(self, at: int) -> bool:
        """Whether nothing is left but a stop."""
        return all(word in ("", ".", "?", "!") for word in self.words[at:])

    def conditional(self, at: int, is_inverted: bool) -> Iterator[ReadPhrase]:
        """Statements, or questions for a yes or a no, perhaps with a condition after them."""
        for main in self.coordinated(at, self.polar if is_inverted else self.statement):
            yield main
            for start in self.after(main.end, "", ","):
                for condition, combine in CONDITIONS.items():
                    for end in self.after(start, condition):
                        for other in self.coordinated(end, self.statement):
                            yield _apply(partial(_of_clauses, combine), main, other)

    @rule
    def statement(self, at: int) -> Iterator[ReadPhrase]:
        """A clause with its subject first."""
        yield from self.clause(at, "subject", "")
        for start in self.after(at, *_THERE_IS):
            yield from self.existence(start)
        for start in self.after(at, "it is", "it 's"):
            yield from self.verdict(start)
        for condition in self.coordinated(at + 1, self.statement) if self.words[at] in ("if", "unless") else ():
            for start in self.after(condition.end, "", ",", "then", ", then"):
                for main in (*self.conditional(start, False), *self.conditional(start, True)):
                    if self.is_last(main.end):
                        joined = _apply(partial(_of_clauses, CONDITIONS[self.words[at]]), main, condition)
                        yield joined._replace(end=main.end)

    @rule
    def polar(self, at: int) -> Iterator[ReadPhrase]:
        """A question for a yes or a no. One that starts with "isn't" expects a yes for the opposite, and has none."""
        if self.words[at + 1] != "not":
            yield from self.inverted(at, "subject", "")
        for start in self.after(at, *_IS_THERE):
            yield from self.existence(start)
        for start in self.after(at, "is it"):
            yield from self.verdict(start)

    def existence(self, at: int) -> Iterator[ReadPhrase]:
        """What follows "there is"."""
        for phrase in self.noun_phrase(at, "inner subject"):
            yield phrase._replace(meaning=partial(phrase.meaning, lambda x: TRUE, None))

    def verdict(self, at: int) -> Iterator[ReadPhrase]:
        """What follows "it is"."""
        for verdict, denies in VERDICTS.items():
            for start in self.after(at, verdict):
                for inner in self.conditional(start, False):
                    yield inner._replace(meaning=partial(_denial, inner.meaning)) if denies else inner

    @rule
    def clause(self, at: int, place: Place, gap: Gap) -> Iterator[ReadPhrase]:
        """A subject and a verb phrase. It means a function of what fills its gap."""
        for subject in self.noun_phrase(at, place):
            for start in self.after(subject.end, "", *(("both", "all", "each") if subject.number == "plural" else ())):
                for phrase in self.verb_phrase(start, subject.number, gap):
                    yield _apply(_predicated, subject, phrase)._replace(number="")

    @rule
    def inverted(self, at: int, place: Place, gap: Gap) -> Iterator[ReadPhrase]:
        """A clause whose auxiliary comes before its subject."""
        lemma, number = AUXILIARIES.get(self.words[at], ("", "base"))
        if number not in _FINITE:
            return
        is_denied = self.words[at + 1] == "not"
        for subject in self.noun_phrase(at + 1 + is_denied, place):
            for start in self.after(subject.end, "", *(("both", "all", "each") if subject.number == "plural" else ())):
                for phrase in _costing(disagreement(number, subject.number), self.complement(start, lemma, gap)):
                    clause = _apply(_predicated, subject, phrase)
                    yield denied(clause) if is_denied else clause

    def question(self, at: int) -> Iterator[ReadPhrase]:
        """A question for some names."""
        gap: Gap = "agent" if self.words[at] == "by" else "object"
        at += gap == "agent"
        heads = [ReadPhrase(end, anything) for end in self.after(at, "who", "whom", "what", "how many", "which ones")]
        if self.words[at] == "which" and self.words[at + 1] in AUXILIARIES:
            heads.append(ReadPhrase(at + 1, anything))
        for start in self.after(at, "which", "what", "how many", "whose"):
            heads += self.nominal(start, True)
        for start in self.after(at, "which of", "how many of", "who of", "who among", "which one of", "which ones of"):
            heads += [group._replace(number="") for group in self.group(start)]
        combine = partial(self.whose, at) if self.words[at] == "whose" else _restricted
        for head in heads:
            rests = [*self.coordinated(head.end, lambda start: self.inverted(start, "inner subject", gap))]
            if gap == "object":
                rests += self.verb_phrase(head.end, head.number, "")
                rests += [ReadPhrase(end, anything) for end in self.after(head.end, *_IS_THERE, "exist")]
            for rest in rests:
                whole = _apply(combine, head, rest)
                yield whole._replace(meaning=partial(whole.meaning, ASKED))

    def whose(self, variable: int, nominal: Meaning, clause: Meaning, owner: Individual) -> Proposition:
        """Say that a clause holds of something of an owner's."""
        owned = both(nominal(variable), self.owns(owner, variable))
        return bracketed(Quantified("some", 0, variable, owned, bracketed(clause(variable))))

    @rule
    def relatives(self, at: int, number: str) -> Iterator[ReadPhrase]:
        """The clauses that may follow a noun. A comma would rather end one than be in it."""
        has_pronoun = self.words[at] in _RELATIVE_STARTS
        for clause in self.coordinated(at, lambda start: self.relative(start, number)) if has_pronoun else ():
            is_parted = any(self.after(end, ", and", ", or", ", but") for end in range(at, clause.end))
            yield clause._replace(cost=clause.cost + 0.25 * is_parted, number="")
        start = at + (self.words[at] == "not")
        if any(use.form in ("participle", "gerund") for use in self.verbs_at(start)):
            passives = [phrase for phrase in self.passive(start, "") if "by" in self.words[start : phrase.end]]
            yield from _costing(0.5, [*(map(denied, passives) if start > at else passives)])
            yield from _costing(0.5, self.verb_phrase(at, "gerund", ""))
        if not self.wording.kinds[at] and any(self.simple(at, "inner subject")):
            yield from _costing(0.5, self.clause(at, "inner subject", "object"))

    @rule
    def relative(self, at: int, number: str) -> Iterator[ReadPhrase]:
        """A clause with its relative pronoun."""
        if self.words[at] in ("who", "that", "which"):
            yield from self.verb_phrase(at + 1, number, "")
        if self.words[at] in ("who", "whom", "that", "which"):
            yield from self.gapped(at + 1, "object")
        for start in self.after(at, "by whom", "by which"):
            yield from self.gapped(start, "agent")
        for owned in self.nominal(at + 1, True) if self.words[at] == "whose" else ():
            for rest in (*self.verb_phrase(owned.end, owned.number, ""), *self.gapped(owned.end, "object")):
                yield _apply(partial(self.whose, at), owned, rest)

    def gapped(self, at: int, gap: Gap) -> Iterator[ReadPhrase]:
        """Clauses that all lack the same thing."""
        return self.coordinated(at, lambda start: self.clause(start, "inner subject", gap))

    @rule
    def verb_phrase(self, at: int, form: str, gap: Gap) -> Iterator[ReadPhrase]:
        """One or several verb phrases. In "do not hoot or hunt", the "not" covers both."""

        def allows(start: int, end: int, onward: int) -> bool:
            is_denial = self.after(start, "do not", "did not") and self.words[end] == "or"
            return not (is_denial and _fitting(self.verbs_at(onward), "base") and self.words[start - 1] != "either")

        return self.negatable(at, lambda start: self.predicate(start, form, gap), form not in _FINITE, allows)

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
            return [
                denied(phrase) for phrase in inner if phrase in plain(start + 1) or not contrasts(start, phrase.end)
            ]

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
            yield from _costing(cost + 0.5 * (self.words[at] == "'s"), self.complement(at + 1, lemma, gap))
        if self.words[at] == "'s" and form in _FINITE:
            yield from _costing(1.25, self.complement(at + 1, "have", gap))
        if self.words[at] in ("get", "gets", "got") and form in (*_FINITE, "base"):
            yield from _costing(0.5, self.passive(at + 1, gap))
        for use in () if gap else _fitting(self.wording.intransitives[at], form):
            yield ReadPhrase(use.end, partial(_intransitive, use.word), use.cost)
        if gap == "object":
            yield from self.verb(at, form)
        elif not gap:
            for verb in self.coordinated(at, lambda start: self.verb(start, form)):
                yield from (_apply(_with_object, verb, phrase) for phrase in self.noun_phrase(verb.end, "object"))

    @rule
    def verb(self, at: int, form: str) -> Iterator[ReadPhrase]:
        """What takes an object. It means a function of the subject and the object."""
        for use in _fitting(self.wording.transitives[at], form):
            yield ReadPhrase(use.end, partial(said, use.word, "verb"), use.cost)
        if self.words[at - 1] in ("and", "but", "or") and form in _FINITE:
            for start in self.after(at, "does not", "do not", "did not"):
                yield from _costing(0.5, map(denied, self.verb(start, "base")))
        for start in self.after(at, "is", "are") if form in _FINITE else ():
            yield from _costing(0.5, self.passive(start, "object"))

    @rule
    def complement(self, at: int, auxiliary: str, gap: Gap) -> Iterable[ReadPhrase]:
        """What follows an auxiliary."""
        if auxiliary != "be":
            return self.verb_phrase(at, "base" if auxiliary == "do" else "participle", gap)

        def allows(start: int, end: int, onward: int) -> bool:
            # In "is fed by an owl and a hawk", the hawk feeds.
            has_object = self.words[end] != "," and any(self.wording.transitives[start:end])
            return not (has_object and any(self.simple(onward, "object")))

        return self.negatable(at, lambda start: self.attribute(start, gap), True, allows)

    @rule
    def attribute(self, at: int, gap: Gap) -> Iterator[ReadPhrase]:
        """What follows "be", without a conjunction at its top."""
        yield from self.passive(at, gap)
        yield from self.predicate(at, "gerund", gap)
        if gap:
            return
        plurals = [nominal for nominal in self.nominal(at, False) if nominal.number != "singular"]
        for nominal in (*(kind for kind in self.kind(at) if kind.number == "singular"), *plurals):
            yield ReadPhrase(nominal.end, partial(_described, nominal.meaning), nominal.cost)
        for phrase in self.single(at, "object"):
            cost = 0 if self.words[at] in ("a", "an") else 0.75
            yield _apply(_with_object, ReadPhrase(at, same, cost), phrase)

    @rule
    def passive(self, at: int, gap: Gap) -> Iterator[ReadPhrase]:
        """Participles, and their agent."""

        def agents(start: int) -> list[ReadPhrase]:
            if self.words[start] == "not" and self.words[start - 1] in ("and", "but"):
                return [*map(denied, agents(start + 1))]
            return self.noun_phrase(start + 1, "object") if self.words[start] == "by" else []

        for verb in self.coordinated(at, lambda start: self.verb(start, "participle")):
            flipped = verb._replace(meaning=partial(_flipped, verb.meaning), number="")
            if gap:
                yield from (flipped._replace(end=end) for end in self.after(verb.end, "by" if gap == "object" else ""))
            else:
                yield from (_apply(_with_object, flipped, agent) for agent in self.coordinated(verb.end, agents))
                if verb in self.verb(at, "participle"):
                    yield ReadPhrase(verb.end, partial(_agentless, at, verb.meaning), verb.cost + 0.5)


def _of_clauses(combine: Callable[..., Proposition], first: Meaning, second: Meaning) -> Proposition:
    return combine(first(), second())


def _denial(clause: Meaning) -> Proposition:
    return negated(bracketed(clause()))


def _predicated(subject: Meaning, phrase: Meaning, gap: Individual | None = None) -> Proposition:
    return subject(lambda x: phrase(x, gap), None)


def _restricted(nominal: Meaning, clause: Meaning, x: Individual) -> Proposition:
    return meet(nominal, clause)(x)


def _intransitive(verb: str, x: Individual, gap: None = None) -> Proposition:
    return said(verb, "verb", x)


def _described(nominal: Meaning, x: Individual, gap: None = None) -> Proposition:
    return nominal(x)


def _with_object(verb: Meaning, phrase: Meaning, x: Individual, gap: None = None) -> Proposition:
    return phrase(partial(verb, x), x)


def _flipped(verb: Meaning, x: Individual, y: Individual) -> Proposition:
    return verb(y, x)


def _agentless(variable: int, verb: Meaning, x: Individual, gap: None = None) -> Proposition:
    return bracketed(Quantified("some", 0, variable, anything(variable), verb(variable, x)))
