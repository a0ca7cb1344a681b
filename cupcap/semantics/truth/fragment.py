"""The grammar of the fragment of English that a world answers: statements and questions.

It takes its names, kinds and verbs from the world, so it needs no statistics, and a text has just the readings that
these rules give.
"""

from collections.abc import Callable, Iterator
from functools import partial

from cupcap.errors import ParseError
from cupcap.semantics.truth.clause_grammar import ClauseGrammar, denial, restricted
from cupcap.semantics.truth.first_order import (
    ASKED,
    TRUE,
    Connected,
    Proposition,
)
from cupcap.semantics.truth.nominals import anything, denied
from cupcap.semantics.truth.partial_parses import Meaning, ReadPhrase, joined, rule
from cupcap.semantics.truth.verb_phrases import AUXILIARIES, applied, costing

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
_NEXT_CONDITION = ("and if", "but if", ", and if", ", but if")
_THERE_IS = tuple(f"there {verb}" for verb in ("is", "are", "was", "were", "'s", "exists", "exist", "will be"))
_IS_THERE = ("is there", "are there", "was there", "were there", "does there exist", "do there exist", "will there be")
_IS_NOT_THERE = tuple(phrase.replace(" ", " not ", 1) for phrase in _IS_THERE)


class EnglishFragment(ClauseGrammar):
    """The rules for whole texts."""

    def readings(self) -> list[ReadPhrase]:
        """List the cheapest ways to read the whole text. Each meaning takes no arguments."""
        self.is_question = self.words[0] in (*AUXILIARIES, *QUESTION_WORDS) or self.words[-2] == "?"
        found: list[ReadPhrase] = []
        if self.words[0] in (*QUESTION_WORDS, *self.wording.fronted):
            found += self.question(0)
        if self.words[0] in AUXILIARIES:
            found += self.conditional(0, True)
        if self.wording.names[0] or not any(self.is_last(phrase.end) for phrase in found):
            found += self.conditional(0, False)
        if not any(self.is_last(phrase.end) and not phrase.cost for phrase in found):
            found += [group._replace(meaning=partial(group.meaning, ASKED)) for group in self.group(0)]
        self.furthest = max([self.furthest, *(phrase.end for phrase in found)])
        whole = [phrase for phrase in found if self.is_last(phrase.end)]
        least = min([phrase.cost for phrase in whole], default=0)
        return [phrase for phrase in whole if phrase.cost == least]

    def is_last(self, at: int) -> bool:
        """Whether nothing is left but a stop, or the "at all" that adds nothing."""
        if self.after(at, "at all"):
            at += 2
        return all(word in ("", ".", "?", "!") for word in self.words[at:])

    def conditional(self, at: int, is_inverted: bool) -> Iterator[ReadPhrase]:
        """Statements, or questions for a yes or a no, perhaps with a condition after them."""
        for main in self.coordinated(at, self.polar if is_inverted else self.statement):
            yield main
            for start in self.after(main.end, "", ","):
                for other in self.inverted(start + 1, "subject", "") if self.words[start] == "nor" else ():
                    yield joined("and", [main, denied(other)])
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
        if self.words[at] == "neither":
            yield from map(denied, self.inverted(at + 1, "subject", ""))
        for start in self.after(at, *_THERE_IS):
            yield from self.existence(start)
        for start in self.after(at, "it is", "it 's"):
            yield from self.verdict(start)
        for condition in self.coordinated(at + 1, self.statement) if self.words[at] in ("if", "unless") else ():
            for start in self.after(condition.end, "", ",", "then", ", then"):
                for main in (*self.conditional(start, False), *self.conditional(start, True)):
                    # A conditional runs to the end of the text, or else to the next one.
                    if self.is_last(main.end) or self.after(main.end, *_NEXT_CONDITION):
                        whole = applied(partial(_of_clauses, CONDITIONS[self.words[at]]), main, condition)
                        passes = any(self.after(place, *_NEXT_CONDITION) for place in range(start, main.end))
                        yield whole._replace(end=main.end, cost=whole.cost + passes)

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
                    yield inner._replace(meaning=partial(denial, inner.meaning)) if denies else inner

    def question(self, at: int) -> Iterator[ReadPhrase]:
        """A question for some names."""
        for start in self.after(at, "what is", "what 's", "what was"):
            if any(self.is_last(name.end) for name in self.wording.names[start]) and not self.kind(start):
                raise ParseError(f'"{self.wording.text}" asks for a description, but an answer is a set of names.')
        gap = self.fronted(at) or "object"
        at += gap != "object"
        heads = [
            ReadPhrase(end, anything)
            for end in self.after(at, "who", "whom", "what", "how many", "which ones", "which one")
        ]
        if self.words[at] == "which" and self.words[at + 1] in AUXILIARIES:
            heads.append(ReadPhrase(at + 1, anything))
        for start in self.after(at, "which", "what", "how many"):
            heads += self.nominal(start, True)
        for start in self.after(at, "which of", "how many of", "who of", "who among", "which one of", "which ones of"):
            heads += [group._replace(number="") for group in self.group(start)]
        sought = [head._replace(meaning=partial(restricted, head.meaning)) for head in heads]
        for head in self.owners(at, sought):
            rests = [*self.coordinated(head.end, lambda start: self.inverted(start, "inner subject", gap))]
            # "What does Ann own that hoots?"
            for rest in [rest for rest in rests if self.words[rest.end] in ("who", "that", "which")]:
                rests += costing(2, [applied(restricted, rest, late) for late in self.relatives(rest.end, head.number)])
            if gap == "object":
                rests += self.verb_phrase(head.end, head.number, "")
                if self.words[at] == "how" and self.is_last(head.end):
                    rests.append(ReadPhrase(head.end, anything, 2))
                for end in self.after(head.end, *_IS_THERE):
                    rests += self.modified(ReadPhrase(end, anything, 0, head.number))
            for rest in rests:
                yield ReadPhrase(rest.end, partial(head.meaning, rest.meaning, ASKED), head.cost + rest.cost)


def _of_clauses(combine: Callable[..., Proposition], first: Meaning, second: Meaning) -> Proposition:
    return combine(first(), second())
