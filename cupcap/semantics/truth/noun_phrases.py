"""The grammar of noun phrases.

A nominal, such as "happy owls that hoot", means a function from an individual to a proposition. A noun phrase means
what it makes of such a function, given the clause's subject, to which a reflexive points.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Literal

from cupcap.errors import LimitError, ParseError
from cupcap.semantics.truth.determiners import Determiner, Determiners
from cupcap.semantics.truth.first_order import (
    ASKED,
    Connected,
    Individual,
    Predication,
    Proposition,
    Quantified,
    both,
    bracketed,
    negated,
)
from cupcap.semantics.truth.known_words import Wording, WordUse
from cupcap.semantics.truth.partial_parses import Meaning, ReadPhrase, cheapest, disagreement, rule

Place = Literal["subject", "inner subject", "object"]
"""Where a noun phrase stands. An inner subject is that of a relative clause or of a question for an object."""

MOST_CLAUSES = 3
MAX_QUANTIFIERS = 5_000


PRONOUNS = {
    start + end: quantifier
    for start, quantifier in {"every": "every", "some": "some", "any": "some", "no": "no"}.items()
    for end in ("body", "one", "thing")
} | {"no one": "no", "no-one": "no"}
REFLEXIVES = ("himself", "herself", "itself", "themselves", "themself", "oneself")
OWN = ("his own", "her own", "its own", "their own")
THINGS = {"thing": "singular", "things": "plural", "individual": "singular", "individuals": "plural"}
_NOUNLESS = {"all": "every", "those": "every", "some": "some", "most": "most", "none": "no"}
RELATIVE_PRONOUNS = ("who", "whom", "whose", "which", "that")
FREE_RELATIVES = ("whoever", "whomever", "whatever")
ANY = ("any", "anybody", "anyone", "anything")
_LICENSING_ANY = frozenset(["not", "never", "no", "none", "neither", "if", "unless", "every", "each", "all", "most"])
_LICENSING_ANY |= {word for word, quantifier in PRONOUNS.items() if quantifier in ("no", "every")}


def anything(x: Individual) -> Proposition:
    """The nominal that holds of all things."""
    return Predication("thing", "domain", (x,))


def same(x: Individual, y: Individual) -> Proposition:
    """The relation that the copula says."""
    return Predication("=", "identity", (x, y))


def said(word: str, role: str, *arguments: Individual) -> Proposition:
    """Say a word of some individuals."""
    return Predication(word, role, arguments)


def meet(first: Meaning, second: Meaning) -> Meaning:
    """Intersect two nominals."""
    return lambda x: both(first(x), second(x))


def denied(phrase: ReadPhrase) -> ReadPhrase:
    """Negate a phrase of any kind."""
    return phrase._replace(meaning=lambda *arguments: negated(phrase.meaning(*arguments)))


class NounPhrases(Determiners):
    """The rules for noun phrases, but for the clauses in them."""

    def __init__(self, wording: Wording, owning: Sequence[str]) -> None:
        super().__init__(wording)
        self.owning, self.is_question, self.made = owning, False, 0

    def relatives(self, at: int, number: str) -> Iterable[ReadPhrase]:
        """The clauses that may follow a noun."""
        raise NotImplementedError

    def free_relatives(self, at: int) -> Iterable[ReadPhrase]:
        """The clause after "whoever"."""
        raise NotImplementedError

    @rule
    def noun_phrase(self, at: int, place: Place) -> Iterator[ReadPhrase]:
        """One or several noun phrases. "Everyone but Ann" is no conjunction."""

        def allows(start: int, end: int, onward: int) -> bool:
            is_denial = self.words[onward] in ("not", "no", "none") or PRONOUNS.get(self.words[onward]) == "no"
            return self.words[onward - 1] != "but" or is_denial

        def unit(start: int) -> Iterable[ReadPhrase]:
            if self.words[start] != "not":
                return self.single(start, place)
            return [phrase._replace(meaning=partial(_not, phrase.meaning)) for phrase in self.single(start + 1, place)]

        return self.coordinated(at, unit, allows)

    @rule
    def single(self, at: int, place: Place) -> Iterator[ReadPhrase]:
        """A noun phrase without a conjunction at its top."""
        pending = [*self.simple(at, place)]
        yield from pending
        for owner in pending:
            for start in self.after(owner.end, "'s", "'"):
                owned = [self.possessed(at, start, owner, nominal) for nominal in self.nominal(start, True)]
                pending += owned
                yield from owned
        for start in self.after(at, *OWN) if place == "object" else ():
            owner = ReadPhrase(start, _reflexive)
            yield from (self.possessed(at, start, owner, nominal) for nominal in self.nominal(start, True))
        for nominal in self.nominal(at, False):
            # As a subject, "owls" may mean all owls or some.
            for quantifier in ("every", "some") if place == "subject" else ("some",):
                cost = 1 if nominal.number == "plural" else 3
                yield self.quantified(at, at, Determiner(quantifier), nominal._replace(cost=nominal.cost + cost))

    @rule
    def simple(self, at: int, place: Place) -> Iterator[ReadPhrase]:
        """A name, a pronoun, or a nominal with its determiner."""
        word = self.words[at]
        for use in self.wording.names[at]:
            yield ReadPhrase(use.end, partial(_named, use.word), use.cost, "singular")
            yield from self.aside(at, use, place)
        if word in REFLEXIVES and place == "object":
            yield ReadPhrase(at + 1, _reflexive)
        if word in ANY and not (at and self.is_question) and _LICENSING_ANY.isdisjoint(self.words[:at]):
            # "Anyone who hoots" is everyone who does, but "Anyone hoot?" asks for someone.
            if place != "subject":
                return
            for head in self.head(at + 1) if word == "any" else [ReadPhrase(at + 1, anything, 0, "singular")]:
                for nominal in self.modified(head)[self.is_question :]:
                    yield self.quantified(at, at, Determiner("every"), nominal)
            return
        # After a noun, "some" or "those who hoot" may point back to it.
        if word in _NOUNLESS and not any(self.wording.kinds[:at]):
            head = ReadPhrase(at + 1, anything, 0, "plural")
            for nominal in self.modified(head)[1:] if self.words[at + 1] in RELATIVE_PRONOUNS else ():
                yield self.quantified(at, at, Determiner(_NOUNLESS[word]), nominal)
            if at == 0 and place == "subject" and word != "those" and not self.kind(1):
                yield self.quantified(at, at, Determiner(_NOUNLESS[word]), head)
        for pronoun in (word, f"{word} {self.words[at + 1]}"):
            if pronoun in PRONOUNS:
                end = at + len(pronoun.split())
                heads = [ReadPhrase(end, anything, 0, "singular"), *self.kind(end)]
                for nominal in (longer for head in heads for longer in self.modified(head) if head.number != "plural"):
                    yield self.quantified(at, at, Determiner(PRONOUNS[pronoun]), nominal)
        for end, determiner in self.determiners(at):
            for nominal in self.determined(end, determiner):
                yield self.quantified(at, at, determiner, nominal)
            for last, other, denies in self.further(end):
                for nominal in self.determined(last, other):
                    first, second = (self.quantified(at, at, each, nominal).meaning for each in (determiner, other))
                    yield nominal._replace(meaning=partial(_and, first, partial(_not, second) if denies else second))
        for clause in self.free_relatives(at + 1) if word in FREE_RELATIVES else ():
            # Not to like whoever hoots is to like none of them.
            phrase = self.quantified(at, at, Determiner("the" if self.is_denied(at) else "every"), clause)
            yield phrase._replace(number="singular")

    def determined(self, at: int, determiner: Determiner) -> Iterator[ReadPhrase]:
        """The nominal after a determiner, or the group after its "of"."""
        for nominal in self.nominal(at, True):
            cost = nominal.cost + disagreement(determiner.wants, nominal.number)
            yield nominal._replace(cost=cost, number=determiner.wants or nominal.number)
        word = self.words[at - 1]
        for start in self.after(at, "", "of", *(["one of"] if word in ("every", "each", "single") else [])):
            if start > at or (word in ("all", "both") and self.words[at] == "the"):
                yield from (group._replace(number="") for group in self.group(start))

    def aside(self, at: int, name: WordUse, place: Place) -> Iterator[ReadPhrase]:
        """A name with a clause. The subject's is part of what is claimed, and any other is taken for granted."""
        determiner = Determiner("some" if place == "subject" else "the")
        for start in self.after(name.end, ",", ""):
            if self.words[start] in RELATIVE_PRONOUNS:
                for clause in self.relatives(start, "singular"):
                    meaning = meet(lambda x: same(x, name.word), clause.meaning)
                    cost = name.cost + clause.cost + (0 if start > name.end else 1.5)
                    for end in self.after(clause.end, "", ",") if start > name.end else [clause.end]:
                        yield self.quantified(at, at, determiner, ReadPhrase(end, meaning, cost, "singular"))

    def quantified(self, start: int, variable: int, determiner: Determiner, nominal: ReadPhrase) -> ReadPhrase:
        """Put a determiner before a nominal."""
        quantifier, _, number = determiner
        if quantifier == "the" and nominal.number == "singular":
            number = 1
        wording = self.wording.quote(start, nominal.end)

        def meaning(said_of: Meaning, subject: Individual | None) -> Proposition:
            self.made += 1
            if self.made > MAX_QUANTIFIERS:
                raise LimitError(f"Spelt out, this has more than {MAX_QUANTIFIERS:,} quantifiers, which is the limit.")
            body = said_of(variable)
            # To be an owl is no more than being the same as some owl.
            match body:
                case Predication(_, "identity", (x, y)) if x != y == variable and quantifier in ("some", "the"):
                    return nominal.meaning(x)
            return Quantified(quantifier, number, variable, nominal.meaning(variable), body, wording)

        return nominal._replace(meaning=meaning)

    def owns(self, owner: Individual, thing: Individual) -> Proposition:
        """Say whose a thing is."""
        if not self.owning:
            raise ParseError('"Whose" and "\'s" need facts with the verb "own" or "have", but this world has none.')
        ways = tuple(said(verb, "verb", owner, thing) for verb in self.owning)
        return Connected("or", ways) if ways[1:] else ways[0]

    def possessed(self, start: int, at: int, owner: ReadPhrase, nominal: ReadPhrase) -> ReadPhrase:
        """Put an owner before a nominal. "Ann's owl" is some owl of hers, and "Ann's owls" are all of them."""
        determiner = Determiner("the" if nominal.number == "plural" else "some")

        def meaning(said_of: Meaning, subject: Individual | None) -> Proposition:
            def of_owner(x: Individual) -> Proposition:
                owned = nominal._replace(meaning=meet(nominal.meaning, partial(self.owns, x)))
                return self.quantified(start, at, determiner, owned).meaning(said_of, subject)

            return owner.meaning(of_owner, subject)

        return ReadPhrase(nominal.end, meaning, owner.cost + nominal.cost, nominal.number)

    @rule
    def group(self, at: int) -> Iterator[ReadPhrase]:
        """A noun phrase that picks out some things, as a nominal. "Ann and the owls" are all of those."""

        def unit(start: int) -> Iterator[ReadPhrase]:
            for head in self.after(start, "", "every", "each", "all", "all the", "all of the"):
                for nominal in self.nominal(head, head > start):
                    # In "happy and rich farmers", "happy" is no group of its own.
                    is_bare = head == start and nominal.number == "singular"
                    yield nominal._replace(cost=nominal.cost + is_bare)
            for pronoun in ("those", "everyone", "everybody", "everything", "anyone", "anybody", "anything"):
                for end in self.after(start, pronoun):
                    yield from self.modified(ReadPhrase(end, anything))
            for phrase in self.single(start, "inner subject"):
                # "Most owls" and "no owl" are no things in particular, and so their quantifiers stay.
                members = _member(phrase, ASKED)
                if not isinstance(members, Quantified) or members.quantifier in ("some", "the"):
                    yield phrase._replace(meaning=partial(_member, phrase), cost=phrase.cost + 0.25)

        pending = [*unit(at)]
        for left in pending:
            yield left
            for start in self.after(left.end, "and", "or", ",", ", and", ", or"):
                for right in unit(start):
                    self.spend(10)
                    pending.append(ReadPhrase(right.end, partial(_either, left, right), left.cost + right.cost))

    @rule
    def kind(self, at: int) -> Iterator[ReadPhrase]:
        """A noun or an adjective. The facts do not say which."""
        for use in self.wording.kinds[at]:
            yield ReadPhrase(use.end, partial(said, use.word, "kind"), use.cost, use.form)
        if self.words[at] in THINGS and not self.wording.kinds[at]:
            yield ReadPhrase(at + 1, anything, 0, THINGS[self.words[at]])

    @rule
    def head(self, at: int) -> Iterator[ReadPhrase]:
        """A noun with its adjectives."""
        yield from self.kind(at)
        may_go_on = (self.kind(kind.end) or self.words[kind.end] in (",", "and", "or", "but") for kind in self.kind(at))
        if not any(may_go_on) and self.words[at] not in ("both", "either", "neither"):
            return
        for adjective in self.coordinated(at, lambda start: [k for k in self.kind(start) if k.number != "plural"]):
            for noun in (noun for start in self.after(adjective.end, "", ",") for noun in self.head(start)):
                # "If Ann is an owl, mice hide" has no adjective.
                cost = noun.cost + adjective.cost + (0.25 if self.words[adjective.end] == "," else 0)
                yield noun._replace(meaning=meet(adjective.meaning, noun.meaning), cost=cost)

    @rule
    def nominal(self, at: int, is_determined: bool) -> Iterator[ReadPhrase]:
        """A noun with its adjectives and clauses. After a determiner, it may be two: "no owl or mouse"."""
        for head in self.head(at):
            yield from self.modified(head)
            for start in self.after(head.end, "or", "and") if is_determined else ():
                for other in self.head(start):
                    if not disagreement(head.number, other.number):
                        pair = ReadPhrase(
                            other.end, partial(_either, head, other), head.cost + other.cost + 0.5, head.number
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


def _named(name: str, said_of: Meaning, subject: Individual | None) -> Proposition:
    return said_of(name)


def _reflexive(said_of: Meaning, subject: Individual | None) -> Proposition:
    return said_of(subject)


def _not(meaning: Meaning, said_of: Meaning, subject: Any) -> Proposition:
    """The "not" of "not every" stays with its quantifier."""
    return bracketed(negated(bracketed(meaning(said_of, subject))))


def _and(first: Meaning, second: Meaning, said_of: Meaning, subject: Any) -> Proposition:
    return Connected("and", (first(said_of, subject), second(said_of, subject)))


def _either(left: ReadPhrase, right: ReadPhrase, x: Individual) -> Proposition:
    return Connected("or", (left.meaning(x), right.meaning(x)))


def _member(phrase: ReadPhrase, x: Individual) -> Proposition:
    return phrase.meaning(partial(same, x), None)
