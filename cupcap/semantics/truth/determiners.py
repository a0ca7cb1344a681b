"""The grammar of determiners and numbers."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from cupcap.semantics.numerals import numerals
from cupcap.semantics.truth.partial_parses import TopDown


class Determiner(NamedTuple):
    """A quantifier with its number, and the grammatical number that it wants of its noun."""

    quantifier: str
    wants: str = ""
    number: int = 0


DETERMINERS = {
    "every": Determiner("every", "singular"),
    "each": Determiner("every", "singular"),
    "all": Determiner("every", "plural"),
    "a": Determiner("some", "singular"),
    "an": Determiner("some", "singular"),
    "some": Determiner("some"),
    "any": Determiner("some"),
    "no": Determiner("no"),
    "none": Determiner("no"),
    "neither": Determiner("no", "singular"),
    "most": Determiner("most", "plural"),
    "the": Determiner("the"),
    "both": Determiner("the", "plural", 2),
}
SYNONYMS = {"each and every": "every", "more than half": "most", "a majority": "most", "the majority": "most"}
_SYNONYM_STARTS = frozenset(phrase.split()[0] for phrase in SYNONYMS)
COMPARISONS = {
    "at least": ("at least", 0),
    "no fewer than": ("at least", 0),
    "no less than": ("at least", 0),
    "more than": ("at least", 1),
    "at most": ("at most", 0),
    "up to": ("at most", 0),
    "no more than": ("at most", 0),
    "fewer than": ("at most", -1),
    "less than": ("at most", -1),
    "exactly": ("exactly", 0),
    "precisely": ("exactly", 0),
    "only": ("exactly", 0),
    "just": ("exactly", 0),
    "the": ("the", 0),
    "all": ("the", 0),
}
"""What may stand before a number: its quantifier, and what it adds to the number."""
_COMPARING = frozenset(comparison.split()[0] for comparison in COMPARISONS)
MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 1_000_000}
BOUNDS = {"or more": "at least", "or fewer": "at most", "or less": "at most"}
DENIALS = frozenset(["not", "never", "no", "none", "neither", "nor", "nobody", "nothing", "no-one"])


class Determiners(TopDown):
    """The rules for what stands before a nominal."""

    def is_denied(self, at: int) -> bool:
        """Whether a denial comes earlier in the same conjunct."""
        before = takewhile(lambda word: word not in ("and", "but", ",", "if", "then"), reversed(self.words[:at]))
        return not DENIALS.isdisjoint(before)

    def paired(self, at: int) -> Iterator[tuple[int, Determiner, str, Determiner]]:
        """Yield two determiners that share a noun, after their end, with the "and", "and not" or "or" between them."""
        for start in self.after(at, "between"):
            for middle, least in self.numbers(start):
                for end, most in self.numbers(middle + 1) if self.words[middle] == "and" else ():
                    yield end, Determiner("at least", "plural", least), "and", Determiner("at most", "plural", most)
        for middle, first in self.determiners(at):
            joint = self.words[middle]
            # "All but one" is no conjunction.
            if joint in ("and", "but") and self.words[middle + 1] in ("not", *_COMPARING):
                for start in self.after(middle + 1, "", "not"):
                    joint = "and not" if start > middle + 1 else "and"
                    yield from ((end, first, joint, second) for end, second in self.determiners(start))
            elif joint == "or" and (self.words[middle + 1] in _COMPARING or first.quantifier != "at least"):
                for end, second in self.determiners(middle + 1):
                    if self.words[middle + 1] in _COMPARING or not second.number:
                        yield end, first, "or", second
            # "Two or three" are exactly two or exactly three.
            if joint == "or" and (self.words[at] not in _COMPARING or first.quantifier == "exactly"):
                for end, number in self.numbers(middle + 1) if first.quantifier in ("at least", "exactly") else ():
                    yield end, first._replace(quantifier="exactly"), "or", Determiner("exactly", "plural", number)

    def numbers(self, at: int) -> Iterator[tuple[int, int]]:
        """Yield each number that starts here, after its end."""
        if (first := 1 if self.words[at] == "a" else _number(self.words[at])) is None:
            return
        found = [(at + 1, first)]
        if first in range(20, 100, 10) and self.words[at].isalpha() and _number(self.words[at + 1]) in range(1, 10):
            found.append((at + 2, first + (_number(self.words[at + 1]) or 0)))
        for end, number in found:
            if (multiple := MULTIPLES.get(self.words[end], 0)) > (number if number >= 100 else 0):
                found.append((end + 1, number * multiple))
        for end, number in found[self.words[at] == "a" :]:
            yield end, number
            for start in self.after(end, "", "and") if (unit := MULTIPLES.get(self.words[end - 1], 0)) >= 100 else ():
                self.spend(10)
                yield from ((last, number + rest) for last, rest in self.numbers(start) if rest < unit)

    def determiners(self, at: int) -> Iterator[tuple[int, Determiner]]:
        """Yield each determiner that starts here, after its end."""
        if self.words[at] in DETERMINERS:
            yield at + 1, DETERMINERS[self.words[at]]
        for phrase, word in SYNONYMS.items() if self.words[at] in _SYNONYM_STARTS else ():
            yield from ((end, DETERMINERS[word]) for end in self.after(at, phrase))
        # Without a denial, "a single owl" may be just one.
        for end in self.after(at, "every single", "a single"):
            if not self.wording.kinds[at + 1] and (self.words[at] == "every" or self.is_denied(at)):
                yield end, DETERMINERS[self.words[at]]
        for end, number in self.numbers(at):
            yield end, Determiner("at least" if number else "exactly", _number_for(number), number)
            for bound, quantifier in BOUNDS.items():
                yield from ((last, Determiner(quantifier, "plural", number)) for last in self.after(end, bound))
        for comparison, (quantifier, offset) in COMPARISONS.items() if self.words[at] in _COMPARING else ():
            for start in self.after(at, comparison):
                for end, number in self.numbers(start):
                    if number or quantifier != "the":
                        yield end, Determiner(quantifier, _number_for(number), number + offset)


def _number(word: str) -> int | None:
    return next((int(spelling) for spelling in numerals(word) if spelling.isdecimal() and len(spelling) < 19), None)


def _number_for(count: int) -> str:
    return "singular" if count == 1 else "plural"
