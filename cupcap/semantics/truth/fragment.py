"""The grammar of the fragment of English that a world answers: clauses and questions.

It takes its names, kinds and verbs from the world, so it needs no statistics, and a text has just the readings that
these rules give.
"""

from collections.abc import Callable, Iterator
from functools import partial

from cupcap.errors import ParseError
from cupcap.semantics.truth.elided_verbs import ElidedVerbs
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
from cupcap.semantics.truth.noun_phrases import (
    RELATIVE_PRONOUNS,
    Place,
    anything,
    denied,
    meet,
)
from cupcap.semantics.truth.partial_parses import Meaning, ReadPhrase, disagreement, joined, rule
from cupcap.semantics.truth.verb_phrases import AUXILIARIES, FINITE, Gap, applied, costing, predicated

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
_RELATIVE_STARTS = (*RELATIVE_PRONOUNS, "both", "either", "neither")
_THERE_IS = tuple(f"there {verb}" for verb in ("is", "are", "was", "were", "'s", "exists", "exist", "will be"))
_IS_THERE = ("is there", "are there", "was there", "were there", "does there exist", "do there exist", "will there be")
_IS_NOT_THERE = tuple(phrase.replace(" ", " not ", 1) for phrase in _IS_THERE)


class EnglishFragment(ElidedVerbs):
    """The rules for clauses and whole texts."""

    def readings(self) -> list[ReadPhrase]:
        """List the cheapest ways to read the whole text. Each meaning takes no arguments."""
        self.is_question = self.words[0] in (*AUXILIARIES, *QUESTION_WORDS) or self.words[-2] == "?"
        found: list[ReadPhrase] = []
        if self.words[0] in (*QUESTION_WORDS, *self.wording.fronted):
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
                            yield applied(partial(_of_clauses, combine), main, other)

    @rule
    def statement(self, at: int) -> Iterator[ReadPhrase]:
        """A clause with its subject first."""
        yield from self.clause(at, "subject", "")
        for joint, first, second in self.echoed(at, "and", "but", "or", "", *CONDITIONS):
            if joint in CONDITIONS:
                yield applied(partial(_of_clauses, CONDITIONS[joint]), first, second)
            elif joint or self.after(first.end, "nor", ", nor", ", neither"):
                yield joined(joint or "and", [first, second])._replace(number="")
        for _, condition, main in self.echoed(at + 1, "", "then") if self.words[at] == "if" else ():
            yield applied(partial(_of_clauses, CONDITIONS["if"]), main, condition)._replace(end=main.end)
        for start in self.after(at, *_THERE_IS):
            yield from self.existence(start)
        for start in self.after(at, "it is", "it 's"):
            yield from self.verdict(start)
        for condition in self.coordinated(at + 1, self.statement) if self.words[at] in ("if", "unless") else ():
            for start in self.after(condition.end, "", ",", "then", ", then"):
                for main in (*self.conditional(start, False), *self.conditional(start, True)):
                    if self.is_last(main.end):
                        whole = applied(partial(_of_clauses, CONDITIONS[self.words[at]]), main, condition)
                        yield whole._replace(end=main.end)

    @rule
    def polar(self, at: int) -> Iterator[ReadPhrase]:
        """A question for a yes or a no. The "yes" to "Isn't Ann happy?" says that she is."""
        if self.words[at + 1] != "not":
            yield from self.inverted(at, "subject", "")
        elif self.wording.quote(at + 1, at + 2).lower() != "not":
            yield from self.asked(at, at + 2, "subject", "")
            for start in self.after(at, *_IS_NOT_THERE):
                yield from self.existence(start)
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
                    yield applied(predicated, subject, phrase)._replace(number="")

    @rule
    def inverted(self, at: int, place: Place, gap: Gap) -> Iterator[ReadPhrase]:
        """A clause whose auxiliary comes before its subject."""
        is_denied = self.words[at + 1] == "not"
        for clause in self.asked(at, at + 1 + is_denied, place, gap):
            yield denied(clause) if is_denied else clause

    def asked(self, auxiliary: int, at: int, place: Place, gap: Gap) -> Iterator[ReadPhrase]:
        """A subject, and what goes with an auxiliary before it."""
        lemma, number = AUXILIARIES.get(self.words[auxiliary], ("", "base"))
        if number not in FINITE:
            return
        for subject in self.noun_phrase(at, place):
            for start in self.after(subject.end, "", *(("both", "all", "each") if subject.number == "plural" else ())):
                for phrase in costing(disagreement(number, subject.number), self.complement(start, lemma, gap)):
                    yield applied(predicated, subject, phrase)

    def question(self, at: int) -> Iterator[ReadPhrase]:
        """A question for some names."""
        for start in self.after(at, "what is", "what 's", "what was"):
            if any(self.is_last(name.end) for name in self.wording.names[start]) and not self.kind(start):
                raise ParseError(f'"{self.wording.text}" asks for a description, but an answer is a set of names.')
        gap = self.fronted(at) or "object"
        at += gap != "object"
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
                whole = applied(combine, head, rest)
                yield whole._replace(meaning=partial(whole.meaning, ASKED))

    def fronted(self, at: int) -> Gap:
        """Return the gap that a preposition here leaves in its clause, if there is one."""
        word = self.words[at]
        return "agent" if word == "by" else word if word in self.wording.fronted else ""

    def whose(self, variable: int, nominal: Meaning, clause: Meaning, owner: Individual) -> Proposition:
        """Say that a clause holds of something of an owner's."""
        owned = both(nominal(variable), self.owns(owner, variable))
        return bracketed(Quantified("some", 0, variable, owned, bracketed(clause(variable))))

    @rule
    def relatives(self, at: int, number: str) -> Iterator[ReadPhrase]:
        """The clauses that may follow a noun. A comma would rather end one than be in it."""
        has_pronoun = self.words[at] in _RELATIVE_STARTS or self.fronted(at)
        for clause in self.coordinated(at, lambda start: self.relative(start, number)) if has_pronoun else ():
            is_parted = any(self.after(end, ", and", ", or", ", but") for end in range(at, clause.end))
            yield clause._replace(cost=clause.cost + 0.25 * is_parted, number="")
        start = at + (self.words[at] == "not")
        if any(use.form in ("participle", "gerund") for use in self.verbs_at(start)):
            passives = [phrase for phrase in self.passive(start, "") if "by" in self.words[start : phrase.end]]
            yield from costing(0.5, [*(map(denied, passives) if start > at else passives)])
            yield from costing(0.5, self.verb_phrase(at, "gerund", ""))
        if not self.wording.kinds[at] and any(self.simple(at, "inner subject")):
            yield from costing(0.5, self.clause(at, "inner subject", "object"))

    @rule
    def relative(self, at: int, number: str) -> Iterator[ReadPhrase]:
        """A clause with its relative pronoun."""
        if self.words[at] in ("who", "that", "which"):
            yield from self.verb_phrase(at + 1, number, "")
        if self.words[at] in ("who", "whom", "that", "which"):
            yield from self.gapped(at + 1, "object")
        if (gap := self.fronted(at)) and self.words[at + 1] in ("whom", "which"):
            yield from self.gapped(at + 2, gap)
        for owned in self.nominal(at + 1, True) if self.words[at] == "whose" else ():
            for rest in (*self.verb_phrase(owned.end, owned.number, ""), *self.gapped(owned.end, "object")):
                yield applied(partial(self.whose, at), owned, rest)

    def free_relatives(self, at: int) -> Iterator[ReadPhrase]:
        """The clause after "whoever"."""
        for clause in (*self.verb_phrase(at, "singular", ""), *self.gapped(at, "object")):
            yield clause._replace(number="")

    def gapped(self, at: int, gap: Gap) -> Iterator[ReadPhrase]:
        """Clauses that all lack the same thing."""
        return self.coordinated(at, lambda start: self.clause(start, "inner subject", gap))


def _of_clauses(combine: Callable[..., Proposition], first: Meaning, second: Meaning) -> Proposition:
    return combine(first(), second())


def _denial(clause: Meaning) -> Proposition:
    return negated(bracketed(clause()))


def _restricted(nominal: Meaning, clause: Meaning, x: Individual) -> Proposition:
    return meet(nominal, clause)(x)
