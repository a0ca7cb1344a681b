"""The machinery of a top-down parser that finds every reading, and its one rule of coordination.

A rule takes a place in the text and gives each phrase that starts there. A phrase's meaning is a function that makes a
proposition. What is unusual or ungrammatical has a cost, and of the phrases that cover one stretch only the cheapest
are kept. Those that tie are all kept, since the text is then ambiguous.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import wraps
from itertools import pairwise
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

from cupcap.errors import LimitError
from cupcap.semantics.truth.first_order import Proposition, connected
from cupcap.semantics.truth.known_words import Wording

Meaning = Callable[..., Proposition]
Allows = Callable[[int, int, int], bool]
"""Says, from where a conjunct starts and ends and where the next starts, whether they may be joined."""

DISAGREEMENT = 2
MAX_STEPS = 20_000
MAX_TIES = 16

_CONJUNCTIONS = ("and", "or", "but", "nor")
CORRELATIVES = {"both": "and", "either": "or", "neither": "nor"}


class ReadPhrase(NamedTuple):
    """A phrase that ends before the token `end`."""

    end: int
    meaning: Meaning
    cost: float = 0
    number: str = ""
    """It is "singular" or "plural", or empty if it agrees with both."""


class _Series(NamedTuple):
    start: int
    """Where its last conjunct starts."""
    conjuncts: tuple[ReadPhrase, ...]
    joints: tuple[tuple[bool, str], ...]
    """Between each two conjuncts, whether there is a comma, and the conjunction if there is one."""


class TopDown:
    """The state of one parse."""

    def __init__(self, wording: Wording) -> None:
        self.wording, self.words = wording, wording.words
        self.found: dict[Hashable, list[ReadPhrase]] = {}
        self.furthest = self.steps = 0

    def after(self, at: int, *phrases: str) -> list[int]:
        """List where each of some fixed phrases ends, if it starts here. An empty one always does."""
        ends = []
        for phrase in phrases:
            if not phrase:
                ends.append(at)
            elif phrase.startswith(self.words[at]) and self.words[at : at + len(words := phrase.split())] == words:
                ends.append(at + len(words))
        return ends

    def spend(self, steps: int) -> None:
        """Stop a parse that has too many ways to go."""
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise LimitError("This sentence can be read in too many ways. Ask for less at once, or add commas.")

    def coordinated(
        self, at: int, unit: Callable[[int], Iterable[ReadPhrase]], allows: Allows | None = None, needed: str = ""
    ) -> Iterator[ReadPhrase]:
        """Yield one phrase, or several with conjunctions, of which the outermost is `needed` if that is given."""

        def conjuncts(start: int) -> Iterable[ReadPhrase]:
            if conjunction := CORRELATIVES.get(self.words[start]):
                return [*unit(start), *self.coordinated(start + 1, unit, allows, conjunction)]
            return unit(start)

        pending = [_Series(at, (first,), ()) for first in conjuncts(at)]
        for start, parts, joints in pending:
            self.spend(len(parts))
            if joints:
                yield from _grouped(parts, joints, needed)
            elif not needed:
                yield parts[0]
            end = parts[-1].end
            has_comma = self.words[end] == ","
            word = self.words[end + has_comma]
            word = word if word in _CONJUNCTIONS and (word != "nor" or needed == "nor") else ""
            onward = end + has_comma + bool(word)
            if onward > end and (allows is None or allows(start, end, onward)):
                pending += [_Series(onward, (*parts, part), (*joints, (has_comma, word))) for part in conjuncts(onward)]


def _grouped(parts: Sequence[ReadPhrase], joints: Sequence[tuple[bool, str]], needed: str = "") -> list[ReadPhrase]:
    """Bracket a series. The outermost conjunction is one after a comma if there is such, and otherwise may be any."""
    if not joints:
        return [parts[0]]
    if not joints[-1][1]:
        return []
    # A bare comma stands for the next conjunction.
    words = [next(word for _, word in joints[at:] if word) for at in range(len(joints))]
    marked = [word for has_comma, word in joints if has_comma and word]
    groupings = []
    for top in dict.fromkeys(marked or (["but"] if "but" in words else words)):
        if needed not in ("", top) or ("nor" in words and top != "nor"):
            continue
        cuts = [at for at, word in enumerate(words, 1) if word == top]
        if len({*words}) > 1 and marked:
            cuts = [at for at in cuts if joints[at - 1][0] or top == "nor"]
        rows: list[list[ReadPhrase]] = [[]]
        for start, end in pairwise([0, *cuts, len(parts)]):
            rows = [[*row, part] for row in rows for part in _grouped(parts[start:end], joints[start : end - 1])]
        groupings += [joined(top, row) for row in rows]
    return groupings


def joined(conjunction: str, parts: Sequence[ReadPhrase]) -> ReadPhrase:
    """Make one phrase of some conjuncts."""

    def meaning(*arguments: Any) -> Proposition:
        return connected(conjunction, [part.meaning(*arguments) for part in parts])

    return ReadPhrase(
        parts[-1].end, meaning, sum(part.cost for part in parts), "plural" if conjunction == "and" else ""
    )


def disagreement(number: str, other: str) -> float:
    """Return the cost of putting two numbers together."""
    return DISAGREEMENT if number and other and number != other else 0


_Self = TypeVar("_Self", bound=TopDown)
_Rest = ParamSpec("_Rest")


def rule(
    method: Callable[Concatenate[_Self, int, _Rest], Iterable[ReadPhrase]],
) -> Callable[Concatenate[_Self, int, _Rest], list[ReadPhrase]]:
    """Make a method a rule of the grammar, which is tried once at each place and keeps the cheapest phrases."""

    @wraps(method)
    def remembered(self: _Self, at: int, /, *rest: _Rest.args, **options: _Rest.kwargs) -> list[ReadPhrase]:
        key = method, at, rest
        if (found := self.found.get(key)) is None:
            self.furthest = max(self.furthest, at)
            found = self.found[key] = cheapest([*method(self, at, *rest, **options)]) if self.words[at] else []
        return found

    return remembered


def cheapest(phrases: list[ReadPhrase]) -> list[ReadPhrase]:
    """Keep the cheapest phrases of each length and number."""
    if len(phrases) < 2:
        return phrases
    ties: dict[tuple[int, str], list[ReadPhrase]] = {}
    for phrase in sorted(phrases, key=lambda phrase: phrase.cost):
        tied = ties.setdefault((phrase.end, phrase.number), [])
        if not tied or (tied[0].cost == phrase.cost and len(tied) <= MAX_TIES):
            tied.append(phrase if len(tied) < MAX_TIES else phrase._replace(meaning=_too_many))
    return [phrase for tied in ties.values() for phrase in tied]


def _too_many(*arguments: Any) -> Proposition:
    """Stands for the ties that were left out, which matter only if they are part of a whole reading."""
    raise LimitError(f"This sentence can be read in more than {MAX_TIES} ways. Ask for less at once.")
