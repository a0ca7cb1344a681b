"""The grammar of single clauses: plain, inverted and relative."""

from collections.abc import Iterator
from functools import partial

from cupcap.semantics.truth.elided_verbs import ElidedVerbs
from cupcap.semantics.truth.first_order import (
    Individual,
    Proposition,
    Quantified,
    both,
    bracketed,
    negated,
)
from cupcap.semantics.truth.nominals import anything, denied, meet
from cupcap.semantics.truth.noun_phrases import FREE_RELATIVES, RELATIVE_PRONOUNS, Place
from cupcap.semantics.truth.partial_parses import CORRELATIVES, Meaning, ReadPhrase, disagreement, joined, rule
from cupcap.semantics.truth.verb_phrases import AUXILIARIES, FINITE, FLOATING, Gap, applied, costing, predicated

_RELATIVE_STARTS = (*RELATIVE_PRONOUNS, *CORRELATIVES)


def denial(clause: Meaning, *gap: Individual) -> Proposition:
    """Negate a whole clause."""
    return negated(bracketed(clause(*gap)))


def restricted(nominal: Meaning, clause: Meaning, x: Individual) -> Proposition:
    """Say both a nominal and a clause of an individual."""
    return meet(nominal, clause)(x)


class ClauseGrammar(ElidedVerbs):
    """The rules for a subject with its verb phrase, either of which may be missing something."""

    @rule
    def clause(self, at: int, place: Place, gap: Gap) -> Iterator[ReadPhrase]:
        """A subject and a verb phrase. It means a function of what fills its gap."""
        for subject in self.noun_phrase(at, place):
            for start in self.after(subject.end, "", *(FLOATING if subject.number == "plural" else ())):
                for phrase in self.verb_phrase(start, subject.number, gap):
                    yield applied(predicated, subject, phrase)
            if self.words[subject.end] == "," and "," not in self.words[at : subject.end] and place == "subject":
                for phrase in costing(2, self.verb_phrase(subject.end + 1, subject.number, gap)):
                    yield applied(predicated, subject, phrase)
            if self.words[subject.end] in AUXILIARIES:
                yield from self.not_all(subject, subject.end + 1, AUXILIARIES[self.words[subject.end]][0], gap)

    def not_all(self, subject: ReadPhrase, at: int, auxiliary: str, gap: Gap) -> Iterator[ReadPhrase]:
        """In "Ann and Bob are not both owls", the denial covers the subject."""
        for start in self.after(at, "not both", "not all") if subject.number == "plural" else ():
            for phrase in self.complement(start, auxiliary, gap):
                whole = applied(predicated, subject, phrase)
                yield whole._replace(meaning=partial(denial, whole.meaning))

    @rule
    def inverted(self, at: int, place: Place, gap: Gap) -> Iterator[ReadPhrase]:
        """A clause whose auxiliary comes before its subject."""
        is_denied = self.words[at + 1] == "not"
        clauses = [*self.asked(at, at + 1 + is_denied, place, gap)]
        yield from map(denied, clauses) if is_denied else clauses
        # "Does Ann hoot and Bob hunt?"
        for first in () if is_denied else clauses:
            for start in self.after(first.end, "and", "or", "but", ", and", ", or", ", but"):
                seconds = self.asked(at, start, place, gap)
                yield from costing(1.5, [joined(self.words[start - 1], [first, second]) for second in seconds])

    def asked(self, auxiliary: int, at: int, place: Place, gap: Gap) -> Iterator[ReadPhrase]:
        """A subject, and what goes with an auxiliary before it."""
        lemma, number = AUXILIARIES.get(self.words[auxiliary], ("", "base"))
        if number not in FINITE:
            return
        for subject in self.noun_phrase(at, place):
            yield from self.not_all(subject, subject.end, lemma, gap)
            for start in self.after(subject.end, "", *(FLOATING if subject.number == "plural" else ())):
                for phrase in costing(disagreement(number, subject.number), self.complement(start, lemma, gap)):
                    yield applied(predicated, subject, phrase)

    def owners(self, at: int, heads: list[ReadPhrase]) -> list[ReadPhrase]:
        """Add "whose owl" and "which farmer's owl" to some heads. Each means a function of a clause and an owner."""

        def owning(start: int, head: ReadPhrase, nominal: ReadPhrase) -> ReadPhrase:
            def meaning(clause: Meaning, x: Individual) -> Proposition:
                return head.meaning(partial(self.whose, start, nominal.meaning, clause), x)

            return nominal._replace(meaning=meaning, cost=head.cost + nominal.cost)

        if self.words[at] == "whose":
            nominals = self.nominal(at + 1, True) or [ReadPhrase(at + 1, anything, 1)]
            heads = [owning(at, ReadPhrase(at, partial(restricted, anything)), nominal) for nominal in nominals]
        for head in heads:
            for start in self.after(head.end, "'s", "'") if head.end > at + 1 and self.words[at] != "how" else ():
                heads += costing(0.25, [owning(head.end, head, nominal) for nominal in self.nominal(start, True)])
        return heads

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
        if self.participial(at) or self.words[at] in CORRELATIVES:
            yield from (clause._replace(number="") for clause in self.coordinated(at, self.participial))
        if not self.wording.kinds[at] and (self.words[at] in CORRELATIVES or self.simple(at, "inner subject")):
            yield from costing(0.5, self.clause(at, "inner subject", "object"))
        elif any(use.form == "plural" for use in self.wording.kinds[at]) or self.wording.names[at]:
            yield from costing(2, self.clause(at, "inner subject", "object"))

    @rule
    def participial(self, at: int) -> Iterator[ReadPhrase]:
        """A clause without its "who is": "fed by Ann", or "owning an owl"."""
        start = at + (self.words[at] == "not")
        if any(use.form in ("participle", "gerund") for use in self.verbs_at(start)):
            passives = [phrase for phrase in self.passive(start, "") if "by" in self.words[start : phrase.end]]
            phrases = [*passives, *self.predicate(start, "gerund", "")]
            yield from costing(0.5, map(denied, phrases) if start > at else phrases)

    @rule
    def relative(self, at: int, number: str) -> Iterator[ReadPhrase]:
        """A clause with its relative pronoun."""
        if self.words[at] in ("who", "that", "which"):
            yield from self.verb_phrase(at + 1, number, "")
        if self.words[at] in ("who", "whom", "that", "which"):
            yield from self.gapped(at + 1, "object")
        if (gap := self.fronted(at)) and self.words[at + 1] in ("whom", "which"):
            yield from self.gapped(at + 2, gap)
        for owned in self.owners(at, []):
            for rest in (*self.verb_phrase(owned.end, owned.number, ""), *self.gapped(owned.end, "object")):
                yield ReadPhrase(rest.end, partial(owned.meaning, rest.meaning), owned.cost + rest.cost)

    def free_relatives(self, at: int) -> Iterator[ReadPhrase]:
        """A clause such as "whoever hoots" or "what Ann owns"."""
        if self.words[at] in FREE_RELATIVES:
            clauses = [*self.verb_phrase(at + 1, "singular", ""), *self.gapped(at + 1, "object")]
        elif self.words[at] == "what" or (self.words[at] in ("who", "whom") and not at):
            clauses = costing(1.5, self.gapped(at + 1, "object"))
        else:
            return
        yield from (clause._replace(number="") for clause in clauses)

    def gapped(self, at: int, gap: Gap) -> Iterator[ReadPhrase]:
        """Clauses that all lack the same thing."""
        return self.coordinated(at, lambda start: self.clause(start, "inner subject", gap))
