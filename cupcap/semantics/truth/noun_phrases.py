"""The grammar of noun phrases.

One means what it makes of a function from an individual to a proposition, given the clause's subject, to which a
reflexive points.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any, Literal

from cupcap.errors import LimitError
from cupcap.semantics.truth.determiners import Determiner
from cupcap.semantics.truth.first_order import (
    ASKED,
    Connected,
    Individual,
    Predication,
    Proposition,
    Quantified,
    bracketed,
    negated,
)
from cupcap.semantics.truth.known_words import WordUse
from cupcap.semantics.truth.nominals import Nominals, anything, denied, either, meet
from cupcap.semantics.truth.partial_parses import (
    Meaning,
    ReadPhrase,
    disagreement,
    joined,
    rule,
)

Place = Literal["subject", "inner subject", "object"]
"""Where a noun phrase stands. An inner subject is that of a relative clause or of a question for an object."""

MAX_QUANTIFIERS = 5_000


PRONOUNS = {
    start + end: quantifier
    for start, quantifier in {"every": "every", "some": "some", "any": "some", "no": "no"}.items()
    for end in ("body", "one", "thing")
} | {"no one": "no", "no-one": "no", "every one": "every", "some one": "some"}
REFLEXIVES = ("himself", "herself", "itself", "themselves", "themself", "oneself")
OWN = ("his own", "her own", "its own", "their own")
_NOUNLESS = {"all": "every", "those": "every", "some": "some", "most": "most", "none": "no"}
RELATIVE_PRONOUNS = ("who", "whom", "whose", "which", "that")
FREE_RELATIVES = ("whoever", "whomever", "whatever")
ANY = ("any", "anybody", "anyone", "anything")
_LICENSING_ANY = frozenset(["not", "never", "no", "none", "neither", "if", "unless", "every", "each", "all", "most"])
_LICENSING_ANY |= {word for word, quantifier in PRONOUNS.items() if quantifier in ("no", "every")}


def same(x: Individual, y: Individual) -> Proposition:
    """The relation that the copula says."""
    return Predication("=", "identity", (x, y))


class NounPhrases(Nominals):
    """The rules for noun phrases, but for the clauses in them."""

    def possessors(self, at: int) -> Iterable[ReadPhrase]:
        return self.simple(at, "inner subject")

    def free_relatives(self, at: int) -> Iterable[ReadPhrase]:
        """A clause such as "whoever hoots"."""
        raise NotImplementedError

    @rule
    def noun_phrase(self, at: int, place: Place) -> Iterator[ReadPhrase]:
        """One or several noun phrases. "Everyone but Ann" is no conjunction."""

        def allows(start: int, end: int, onward: int) -> bool:
            is_denial = self.words[onward] in ("not", "no", "none") or PRONOUNS.get(self.words[onward]) == "no"
            is_denial &= PRONOUNS.get(self.words[end - 1]) != "every"
            return self.words[onward - 1] != "but" or is_denial or self.words[start] == "not"

        def unit(start: int) -> Iterable[ReadPhrase]:
            if self.words[start] != "not":
                return self.single(start, place)
            pairs = self.coordinated(start + 2, unit, allows, "and") if self.words[start + 1] == "both" else ()
            return [x._replace(meaning=partial(_not, x.meaning)) for x in (*self.single(start + 1, place), *pairs)]

        for phrase in self.coordinated(at, unit, allows):
            yield phrase._replace(cost=phrase.cost + 0.25) if self.is_strained(at, phrase, place) else phrase
        for first in self.single(at, place):
            for second in unit(first.end + 1) if self.after(first.end, ", not") else ():
                yield joined("and", [first, second])._replace(number=first.number, cost=first.cost + second.cost + 1)
        if place == "object" and "nor" in self.words and "neither" not in self.words and self.is_denied(at):
            # Under a denial, "nor" is "or".
            yield from map(denied, self.coordinated(at, unit, allows, "nor"))

    def is_strained(self, at: int, phrase: ReadPhrase, place: Place) -> bool:
        """Whether a conjunction would rather join something else.

        It may pass over a clause that it could go on, as in "owls that see Ann or Bob", or have a comma but no list.
        """
        singles = self.single(at, place)
        for first in () if phrase in singles else singles:
            if first.end < phrase.end and self.after(first.end, ", and", ", or"):
                return True
            if first.end < phrase.end and self.words[first.end] in ("and", "or") and self.has_clause(at, first.end):
                return not self.has_clause(first.end, phrase.end)
        return False

    def has_clause(self, start: int, end: int) -> bool:
        """Whether a stretch of a noun phrase has a clause in it."""
        _, _, words, _, names, kinds, _, verbs = self.wording
        places = range(start + 1, end)
        return any(words[at] in RELATIVE_PRONOUNS or (verbs[at] and not kinds[at] and not names[at]) for at in places)

    @rule
    def single(self, at: int, place: Place) -> Iterator[ReadPhrase]:
        """A noun phrase without a conjunction at its top."""
        pending = [*self.simple(at, place)]
        yield from pending
        for owner in pending:
            for start in self.after(owner.end, "'s", "'"):
                # In "none of Ann's owls" and "owls that see Ann's mouse", the owner is Ann.
                cost = 0.25 * ("of" in self.words[at : owner.end] or self.has_clause(at, owner.end))
                far = owner._replace(cost=owner.cost + cost)
                owned = [self.possessed(at, start, far, nominal) for nominal in self.nominal(start, True)]
                pending += owned
                yield from owned
        for start in self.after(at, *OWN) if place == "object" else ():
            owner = ReadPhrase(start, _reflexive)
            yield from (self.possessed(at, start, owner, nominal) for nominal in self.nominal(start, True))
        for nominal in self.nominal(at, False):
            if nominal.number == "singular" and place == "subject":
                continue
            # As a subject, "owls" may mean all owls or some.
            for quantifier in ("every", "some") if place == "subject" else ("some",):
                cost = 3 if nominal.number == "singular" else 1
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
                heads = [ReadPhrase(end, anything, 0, "singular")]
                heads += [kinds._replace(number="singular") for kinds in self.coordinated(end, self.adjective)]
                for nominal in (longer for head in heads for longer in self.modified(head)):
                    yield self.quantified(at, at, Determiner(PRONOUNS[pronoun]), nominal)
        for end, determiner in self.determiners(at):
            for nominal in self.determined(end, determiner):
                yield self.quantified(at, at, determiner, nominal)
            if (
                at == 0
                and determiner.number
                and determiner.quantifier != "the"
                and not (self.head(end) or self.wording.names[0])
            ):
                for nominal in self.modified(ReadPhrase(end, anything, 1, determiner.wants)):
                    yield self.quantified(at, at, determiner, nominal)
        for end, determiner, joint, other in self.paired(at):
            for nominal in self.determined(end, other):
                first, second = (self.quantified(at, at, each, nominal).meaning for each in (determiner, other))
                yield nominal._replace(meaning=partial(_paired, joint, first, second))
        for clause in self.free_relatives(at):
            # Not to like whoever hoots is to like none of them.
            phrase = self.quantified(at, at, Determiner("the" if self.is_denied(at) else "every"), clause)
            yield phrase._replace(number="singular")

    def determined(self, at: int, determiner: Determiner) -> Iterator[ReadPhrase]:
        """The nominal after a determiner, or the group after its "of"."""
        is_idle = determiner.number and self.words[at] in ("different", "distinct") and not self.wording.kinds[at]
        for nominal in self.nominal(at + bool(is_idle), True):
            cost = nominal.cost + disagreement(determiner.wants, nominal.number)
            yield nominal._replace(cost=cost, number=determiner.wants or nominal.number)
        word = self.words[at - 1]
        for start in self.after(at, "", "of", *(["one of"] if word in ("every", "each", "single") else [])):
            is_definite = self.words[at] == "the" or any(self.words[x.end][:1] == "'" for x in self.wording.names[at])
            if start > at or (word in ("all", "both") and is_definite):
                yield from (group._replace(number="") for group in self.group(start))

    def aside(self, at: int, name: WordUse, place: Place) -> Iterator[ReadPhrase]:
        """A name with a clause. It is claimed, but an object's is taken for granted under a denial or in a question."""
        is_claimed = place == "subject" or not (self.is_question or _LICENSING_ANY.intersection(self.words[:at]))
        determiner = Determiner("some" if is_claimed else "the")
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
            yield from self.free_relatives(start)
            if self.words[start] == "all":
                yield from self.modified(ReadPhrase(start + 1, anything))[1:]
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
                    # "Some of the owls and every mouse" are two noun phrases.
                    cost = left.cost + right.cost + 0.5 * (self.words[start] in ("every", "each", "all", *PRONOUNS))
                    pending.append(ReadPhrase(right.end, partial(either, left, right), cost))


def _named(name: str, said_of: Meaning, subject: Individual | None) -> Proposition:
    return said_of(name)


def _reflexive(said_of: Meaning, subject: Individual | None) -> Proposition:
    return said_of(subject)


def _not(meaning: Meaning, said_of: Meaning, subject: Any) -> Proposition:
    """The "not" of "not every" stays with its quantifier."""
    return bracketed(negated(bracketed(meaning(said_of, subject))))


def _paired(joint: str, first: Meaning, second: Meaning, said_of: Meaning, subject: Any) -> Proposition:
    last = _not(second, said_of, subject) if joint == "and not" else second(said_of, subject)
    return Connected(joint.split()[0], (first(said_of, subject), last))


def _member(phrase: ReadPhrase, x: Individual) -> Proposition:
    return phrase.meaning(partial(same, x), None)
