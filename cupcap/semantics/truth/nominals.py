"""The grammar of nominals. One such as "happy owls that hoot" means a function from an individual to a proposition."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile

from cupcap.errors import ParseError
from cupcap.semantics.truth.determiners import Determiners
from cupcap.semantics.truth.first_order import (
    Connected,
    Individual,
    Predication,
    Proposition,
    Quantified,
    both,
    bracketed,
    negated,
)
from cupcap.semantics.truth.known_words import Wording
from cupcap.semantics.truth.partial_parses import (
    CORRELATIVES,
    Meaning,
    ReadPhrase,
    cheapest,
    disagreement,
    rule,
)

MOST_CLAUSES = 3
THINGS = {"thing": "singular", "things": "plural", "individual": "singular", "individuals": "plural"}


def anything(x: Individual) -> Proposition:
    """The nominal that holds of all things."""
    return Predication("thing", "domain", (x,))


def said(word: str, role: str, *arguments: Individual) -> Proposition:
    """Say a word of some individuals."""
    return Predication(word, role, arguments)


def agentless(variable: int, verb: Meaning, x: Individual, gap: None = None) -> Proposition:
    """Say that something does a thing to an individual."""
    return bracketed(Quantified("some", 0, variable, anything(variable), verb(variable, x)))


def meet(first: Meaning, second: Meaning) -> Meaning:
    """Intersect two nominals."""
    return lambda x: both(first(x), second(x))


def either(left: ReadPhrase, right: ReadPhrase, x: Individual) -> Proposition:
    """Say that an individual is in one of two nominals."""
    return Connected("or", (left.meaning(x), right.meaning(x)))


def denied(phrase: ReadPhrase) -> ReadPhrase:
    """Negate a phrase of any kind."""
    return phrase._replace(meaning=lambda *arguments: negated(phrase.meaning(*arguments)))


class Nominals(Determiners):
    """The rules for nouns and what modifies them, but for the phrases inside that."""

    def __init__(self, wording: Wording, owning: Sequence[str]) -> None:
        super().__init__(wording)
        self.owning, self.is_question, self.made = owning, False, 0

    def possessors(self, at: int) -> Iterable[ReadPhrase]:
        """The noun phrase in "an owl of Ann's"."""
        raise NotImplementedError

    def relatives(self, at: int, number: str) -> Iterable[ReadPhrase]:
        """The clauses that may follow a noun."""
        raise NotImplementedError

    @rule
    def kind(self, at: int) -> Iterator[ReadPhrase]:
        """A noun or an adjective. The facts do not say which."""
        for use in self.wording.kinds[at]:
            yield ReadPhrase(use.end, partial(said, use.word, "kind"), use.cost, use.form)
        if self.words[at] in THINGS and not self.wording.kinds[at]:
            yield ReadPhrase(at + 1, anything, 0, THINGS[self.words[at]])
        if self.words[at] == "non-" and not self.wording.kinds[at]:
            yield from map(denied, self.kind(at + 1))

    @rule
    def adjective(self, at: int) -> Iterator[ReadPhrase]:
        """What may stand before a noun: a kind, or a participle such as "hooting" or "hunted"."""
        yield from (kind for kind in self.kind(at) if kind.number != "plural")
        if self.words[at] == "not" and self.words[at - 1] in ("and", "but"):
            yield from map(denied, self.adjective(at + 1))
        for use in () if self.wording.kinds[at] else self.wording.intransitives[at]:
            if use.form == "gerund":
                yield ReadPhrase(use.end, partial(said, use.word, "verb"), use.cost + 1.5)
        for use in () if self.wording.kinds[at] else self.wording.transitives[at]:
            if use.form == "participle":
                yield ReadPhrase(use.end, partial(agentless, at, partial(said, use.word, "verb")), use.cost + 1.5)

    @rule
    def head(self, at: int) -> Iterator[ReadPhrase]:
        """A noun with its adjectives."""
        yield from self.kind(at)
        if self.words[at] == "ones" and not self.wording.kinds[at] and self.is_first_noun(at):
            yield ReadPhrase(at + 1, anything, 0, "plural")
        joints = (",", "and", "or", "but", "ones")
        ends = [first.end for first in self.adjective(at)]
        may_go_on = any(self.adjective(end) or self.kind(end) or self.words[end] in joints for end in ends)
        if not may_go_on and self.words[at] not in CORRELATIVES:
            return
        for adjective in self.coordinated(at, self.adjective):
            for noun in (noun for start in self.after(adjective.end, "", ",") for noun in self.head(start)):
                # "If Ann is an owl, mice hide" has no adjective.
                cost = noun.cost + adjective.cost + (0.25 if self.words[adjective.end] == "," else 0)
                yield noun._replace(meaning=meet(adjective.meaning, noun.meaning), cost=cost)

    def is_first_noun(self, at: int) -> bool:
        """Whether there is no earlier noun for a word such as "ones" to point back to."""
        return not any(dropwhile(bool, reversed(self.wording.kinds[:at])))

    @rule
    def nominal(self, at: int, is_determined: bool) -> Iterator[ReadPhrase]:
        """A noun with its adjectives and clauses. After a determiner, it may be two: "no owl or mouse"."""
        for head in self.head(at):
            yield from self.modified(head)
            for start in self.after(head.end, "of"):
                for owner in self.possessors(start):
                    for end in self.after(owner.end, "'s", "'"):
                        owned = meet(head.meaning, partial(self.owned, owner.meaning))
                        yield from self.modified(ReadPhrase(end, owned, head.cost + owner.cost, head.number))
            joints = ("or", "and", "nor") if self.words[at - 1] == "no" else ("or", "and")
            for start in self.after(head.end, *joints) if is_determined else ():
                for other in self.head(start):
                    if not disagreement(head.number, other.number):
                        pair = ReadPhrase(
                            other.end, partial(either, head, other), head.cost + other.cost + 0.5, head.number
                        )
                        yield from self.modified(pair)
                        if self.words[head.end] == "and" and self.words[at - 1] in ("a", "an", "some", "the"):
                            yield from self.modified(pair._replace(meaning=meet(head.meaning, other.meaning)))

    def modified(self, head: ReadPhrase) -> list[ReadPhrase]:
        """List a noun alone, and with the clauses that follow it. A clause prefers the nearest noun."""
        found, nouns = [head], [head]
        for stacked in range(MOST_CLAUSES):
            longer = [
                ReadPhrase(last.end, meet(noun.meaning, last.meaning), noun.cost + last.cost + stacked, head.number)
                for noun in nouns
                for last in self.relatives(noun.end, head.number)
            ]
            found += (nouns := cheapest(longer))
        return found

    def owns(self, owner: Individual, thing: Individual) -> Proposition:
        """Say whose a thing is."""
        if not self.owning:
            raise ParseError('"Whose" and "\'s" need facts with the verb "own" or "have", but this world has none.')
        ways = tuple(said(verb, "verb", owner, thing) for verb in self.owning)
        return Connected("or", ways) if ways[1:] else ways[0]

    def owned(self, owner: Meaning, thing: Individual) -> Proposition:
        """Say the same of an owner that is a noun phrase."""
        return bracketed(owner(lambda x: self.owns(x, thing), None))
