"""A world of facts, and its answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property, lru_cache
from numbers import Integral
from typing import Any

from cupcap.backends.contraction.evaluate import evaluate
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, FileError, LimitError, ParseError
from cupcap.io.files import StrPath, name_of
from cupcap.semantics.models.user_files import read_triples
from cupcap.semantics.truth.existential_graphs import graph
from cupcap.semantics.truth.facts import Extensions, Fact
from cupcap.semantics.truth.first_order import (
    Connected,
    Negated,
    Predication,
    Proposition,
    Quantified,
    within,
    written,
)
from cupcap.semantics.truth.fragment import EnglishFragment
from cupcap.semantics.truth.known_words import KnownWords
from cupcap.semantics.truth.refusals import refusal
from cupcap.semantics.truth.scopes import scopes
from cupcap.semantics.truth.spellings import folded

MOST_NAMES_AS_DATA = 300
_MOST_REMEMBERED = 1 << 10

# A quantifier, and the truth value, that is shown by the things of which its claim does not hold.
_SHOWN_BY_FAILURES = {("no", True), *((name, False) for name in ("every", "the", "some", "most", "at least"))}


class World:
    """Facts, about which English can be asked. What is not among them is false.

    A fact is a subject, a verb and an object, which is `None` for an intransitive verb. The verb "be" gives a thing a
    noun or an adjective.

    >>> world = World([("Ann", "be", "farmer"), ("Bob", "be", "farmer"), ("Ned", "be", "donkey"),
    ...                ("Ann", "own", "Ned"), ("Ann", "sleep", None)])
    >>> world.ask("Every farmer who owns a donkey sleeps."), world.ask("Which farmers do not sleep?")
    (True, {'Bob'})
    """

    def __init__(self, facts: Iterable[Fact]) -> None:
        self._extensions = Extensions(facts)
        self._known = KnownWords(self._extensions)
        self._parses: dict[str, tuple[list[Proposition], bool]] = {}

    @classmethod
    def load(cls, path: StrPath) -> World:
        """Read a table of triples. If it has counts, a row that counts 0 is no fact."""
        rows = read_triples(path, ragged=True)
        try:
            world = cls(row[:3] for row in rows if row[3] and row[0][:2] not in ("#", "# "))
        except CupcapError as error:
            if isinstance(error, FileError) and error.line:
                error.args = (f'{error} A fact is a row such as "Ann,own,Ned" or "Ann,be,farmer".',)
                raise
            if type(error) is not CupcapError:
                raise
            raise FileError(f"{name_of(path)}: {error}") from None
        spellings: dict[str, str] = {}
        for name in world.names:
            if (other := spellings.setdefault(folded(name).removesuffix("."), name)) != name:
                raise FileError(f'{name_of(path)}: "{other}" and "{name}" could be one name or two. Respell one.')
        return world

    def __repr__(self) -> str:
        return f"<World of {len(self.names):,} names>"

    @property
    def names(self) -> list[str]:
        """Everything that there is, in the order of each axis of the `tensors`."""
        return [*self._extensions.numbers]

    @property
    def tensors(self) -> Mapping[Any, Any]:
        """The Boolean tensor of each word of its diagrams, for `evaluate`. Relations are sparse."""
        return self._extensions

    def ask(self, text: str, reading: int | None = None) -> bool | set[str]:
        """Say whether a statement is true or the answer is yes, or give the names that a question or a phrase asks for.

        The set that "how many" gives also equals its size. Scope follows the order of the words, unless `reading` is
        the place of another among `answers(text)`.
        """
        return self.answer(text, reading).value

    def diagram(self, text: str, reading: int | None = None) -> Diagram:
        """Return the diagram whose Boolean value is the answer."""
        return self.answer(text, reading).diagram

    def answer(self, text: str, reading: int | None = None) -> Answer:
        """Return the answer with its grounds. An ambiguous text is refused, unless all its readings agree."""
        if reading is not None:
            answers = self.answers(text)
            if not (isinstance(reading, Integral) and 0 <= reading < len(answers)):
                raise ParseError(f'"{text}" has {len(answers)} reading{"s" * (len(answers) > 1)}, and not that one.')
            return answers[reading]
        first, *others = self._answers(text)
        for other in others:
            if other.value != first.value:
                raise ParseError(
                    f'"{text}" is ambiguous, and its readings have different answers. Reword it, or choose a reading.'
                    f"\n  {first.logic}\n  {other.logic}"
                )
        return first

    def answers(self, text: str) -> list[Answer]:
        """Answer every reading: first each parse with scope in the order of its words, and then the other scopes."""
        firsts = self._answers(text)
        seen = {first._proposition for first in firsts}
        others = dict.fromkeys(other for first in firsts for other in scopes(first._proposition) if other not in seen)
        return firsts + [Answer(self, other, firsts[0].counts) for other in others]

    def _answers(self, text: str) -> list[Answer]:
        if not isinstance(text, str):
            raise ParseError(f"A question is text, not a {type(text).__name__}.")
        if len(self._parses) > _MOST_REMEMBERED:
            self._parses.clear()
        propositions, counts = self._parses[text] = self._parses.get(text) or self._parse(text)
        return [Answer(self, proposition, counts) for proposition in propositions]

    def _parse(self, text: str) -> tuple[list[Proposition], bool]:
        wording = self._known.read(text)
        if not wording.spans:
            raise ParseError("The question is empty.")
        parser = EnglishFragment(wording, self._known.owning)
        try:
            propositions = [*dict.fromkeys(reading.meaning() for reading in parser.readings())]
        except RecursionError:
            raise LimitError("The phrases of this sentence nest too deeply. Ask for less at once.") from None
        if not propositions:
            raise refusal(wording, self._known, parser.furthest)
        failures = [*map(self._failed_presupposition, propositions)]
        if all(failures):
            raise ParseError(failures[0])
        kept = [proposition for proposition, failure in zip(propositions, failures, strict=True) if not failure]
        return kept, "how" in wording.words[:2] and "many" in wording.words[:3]

    def _failed_presupposition(self, proposition: Proposition) -> str:
        for part in within(proposition):
            if isinstance(part, Quantified) and part.quantifier == "the" and len(part.restrictor.free) == 1:
                found = len(self._members(part.restrictor))
                if not found or part.number not in (0, found):
                    return (
                        f'"{part.wording}" takes for granted that there {"is" if part.number == 1 else "are"} '
                        f'{part.number or "some"}, but the facts have {found:,}. Say "some" or "every".'
                    )
        return ""

    def _value(self, proposition: Proposition) -> Any:
        return evaluate(_graph(proposition), self._extensions, semiring="boolean")

    def _members(self, proposition: Proposition) -> set[str]:
        return set(self._extensions.names.take(self._value(proposition).nonzero()[0]).tolist())

    def _evidence(self, proposition: Proposition, holds: bool) -> set[str]:
        match proposition:
            case Predication(_, _, arguments):
                return {name for name in arguments if isinstance(name, str)}
            case Negated(body):
                return self._evidence(body, not holds)
            case Connected("if", (condition, outcome)):
                return self._evidence(Connected("or", (Negated(condition), outcome)), holds)
            case Connected(_, parts):
                return set().union(*[self._evidence(part, holds) for part in parts if self._value(part) == holds])
        claim = Negated(proposition.body) if (proposition.quantifier, holds) in _SHOWN_BY_FAILURES else proposition.body
        return self._members(Connected("and", (proposition.restrictor, claim)))

    def _word(self, name: str, ty: Ty, role: str) -> Word:
        tensor = self._extensions[word := Word(name, ty, role)]
        return word.replace(data=tensor.toarray() if len(ty) > 1 else tensor)


_graph = lru_cache(_MOST_REMEMBERED)(graph)


class CountedNames(set[str]):
    """The answer to "how many": the set of the names, which also equals their number."""

    def __int__(self) -> int:
        return len(self)

    def __eq__(self, other: object) -> bool:
        return len(self) == other if isinstance(other, Integral) else super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return str(len(self))


class Answer:
    """One reading of a text in a world. Each part is worked out when it is first asked for.

    >>> world = World([("Ann", "be", "farmer"), ("Bob", "be", "farmer"), ("Ann", "sleep", None)])
    >>> answer = world.answer("Every farmer sleeps.")
    >>> answer.value, answer.counterexamples, answer.logic
    (False, {'Bob'}, '∀x (farmer(x) → sleep(x))')
    """

    def __init__(self, world: World, proposition: Proposition, counts: bool) -> None:
        self._world, self._proposition = world, proposition
        self.counts = counts
        """Whether it answers "how many"."""

    def __repr__(self) -> str:
        return f"<Answer {self.value!r}: {self.logic}>"

    @cached_property
    def value(self) -> bool | set[str]:
        """What `World.ask` gives."""
        if not self._proposition.free:
            return bool(self._world._value(self._proposition))
        names = self._world._members(self._proposition)
        return CountedNames(names) if self.counts else names

    @cached_property
    def logic(self) -> str:
        """The reading in first-order logic, with counting quantifiers."""
        return written(self._proposition)

    @cached_property
    def bare_diagram(self) -> Diagram:
        """The diagram, which is the same in any world. `World.tensors` has its words' tensors."""
        return graph(self._proposition, by_phrase=True)

    @cached_property
    def diagram(self) -> Diagram:
        """The same diagram. In a world of up to 300 names its words carry their tensors as `data`."""
        if len(self._world._extensions.names) > MOST_NAMES_AS_DATA:
            return self.bare_diagram
        return graph(self._proposition, self._world._word, by_phrase=True)

    @cached_property
    def witnesses(self) -> set[str]:
        """For a true statement, the things that make it so: those of its outermost quantifier, or else its names."""
        return self._world._evidence(self._proposition, True) if self.value is True else set()

    @cached_property
    def counterexamples(self) -> set[str]:
        """The same for a false statement."""
        return self._world._evidence(self._proposition, False) if self.value is False else set()
