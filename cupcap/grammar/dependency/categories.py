"""The types of a phrase's parts, given the type of the whole.

A phrase is taken apart from the outside in. Each dependent in turn takes over some wires at its edge of the phrase,
and hands new ones to what is left. An argument takes over none, a modifier returns what it took, and a marker such as
a preposition takes all, so that the rest is a plain noun phrase or clause.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from cupcap.diagrams.types import Ty
from cupcap.errors import LimitError
from cupcap.grammar.roles.heads import VP, N, S, is_modifier
from cupcap.grammar.roles.relations import Job, logical
from cupcap.grammar.roles.valency import default_labels

MAX_LEGS = 1_000

# A modifier doubles a type, so these keep types small in any tree. Past the first, arguments count as modifiers. Past
# the second, a modifier's own modifiers are its siblings. Past the third, modifiers count as arguments.
_MOST_ARGUMENTS, _WIDEST_MODIFIER, _WIDEST_HOST = 4, 4, 12

GAPS: dict[Job, Job] = {
    "subject": "subject gap",
    "object": "object gap",
    "recipient": "recipient gap",
    "complement": "complement gap",
}
"""The job of the gap that each argument leaves when a pronoun takes it away."""
_MISSING: dict[Job, str] = {"host gap": "host", **{gap: job for job, gap in GAPS.items()}}

Kind = Literal["noun", "phrase", "clause", "verb phrase"]
"""What a head makes by itself. A `phrase` is an adjective's, an adverb's, or a noun's that has a marker."""


@dataclass(frozen=True, eq=False)
class Category:
    """A type with a label for each input, as in `roles.valency`."""

    type: Ty
    labels: tuple[str, ...]
    core: Ty | None = None
    """What it gives once it has its arguments, unless it is a modifier."""
    arguments: int = 0
    conjunct: Category | None = None
    """For a coordinator with the conjunct after it, the category of that conjunct."""


NOUN = Category(N, ("",), N)
SENTENCE = Category(S, ("",), S)
_VERB_PHRASE = Category(VP, ("subject", ""), S, 1)


class Split(NamedTuple):
    """The categories of a dependent and of the rest, how many wires it takes over, and how many join the two."""

    dependent: Category
    rest: Category
    taken: int
    shared: int


@lru_cache(maxsize=1 << 13)
def split(whole: Category, job: Job, left: bool, head: Kind, kind: Kind) -> Split:
    """Take one dependent off the left or the right of a phrase. `head` and `kind` are the kinds of the two."""
    natural = SENTENCE if head in ("clause", "verb phrase") else NOUN
    match job:
        case "coordinator" if whole.conjunct:
            width = len(whole.conjunct.type)
            return Split(_uniform(whole.type @ whole.conjunct.type.l, "conjunct"), whole.conjunct, 2 * width, width)
        case "relative":
            return _convert(whole, _VERB_PHRASE, left)
        case "fronted":
            return Split(_taking(whole, S @ N.l, "clause", False), SENTENCE, len(whole.type), 1)
        case _ if job in _MISSING:
            return _argument(whole, NOUN, _MISSING[job], left)
        case "subject" | "object" | "recipient" | "agent" | "complement" if whole.arguments < _MOST_ARGUMENTS:
            return _argument(whole, NOUN, job, left)
        case "open clause" if kind == "verb phrase" and whole.arguments < _MOST_ARGUMENTS:
            return _argument(whole, _VERB_PHRASE, "clause", left)
        case _ if len(whole.type) > _WIDEST_HOST or (job.endswith("clause") and whole.arguments < _MOST_ARGUMENTS):
            plain = (SENTENCE, "clause") if kind in ("clause", "verb phrase") else (NOUN, "complement")
            return _argument(whole, *plain, left)
        case "marker" if whole.core != natural.type:
            return _convert(whole, natural, left)
        case "modifier" if left and head == "noun" and whole.core != N and whole.type != N @ N.l:
            # With no marker, the first word adapts the phrase, as "every" does in "kids play every day".
            return _convert(whole, NOUN, left)
        case "conjunct":
            return Split(_uniform(whole.type.r @ whole.type, "host", whole), whole, len(whole.type), len(whole.type))
    return _modify(whole, left, head)


def _modify(whole: Category, left: bool, head: Kind) -> Split:
    width = len(whole.type)
    is_compound = head == "noun" and width == 2
    if not whole.core and is_modifier(whole.type) and (is_compound or width > _WIDEST_MODIFIER):
        return Split(_uniform(whole.type, "host"), whole, width // 2, width // 2)
    modifier = whole.type @ whole.type.l if left else whole.type.r @ whole.type
    return Split(_uniform(modifier, "host"), whole, width, width)


def _argument(whole: Category, argument: Category, label: str, left: bool) -> Split:
    return Split(argument, _taking(whole, argument.type, label, left), 0, len(argument.type))


def _convert(whole: Category, rest: Category, left: bool) -> Split:
    marker = _taking(whole, rest.type, "object" if rest is NOUN else "clause", not left)
    return Split(marker, rest, len(whole.type), len(rest.type))


@lru_cache(maxsize=1 << 12)
def _taking(whole: Category, argument: Ty, label: str, left: bool) -> Category:
    """Return the category that gives `whole` when it has one more argument."""
    if len(whole.type) >= MAX_LEGS:
        raise LimitError(f"A word of this tree needs more than the limit of {MAX_LEGS:,} legs.")
    legs = argument.r if left else argument.l
    new = tuple(label if wire.z % 2 else "" for wire in legs)
    old = tuple("complement" if other == label != "clause" else other for other in whole.labels)
    ty, labels = (legs @ whole.type, new + old) if left else (whole.type @ legs, old + new)
    return Category(ty, labels, whole.core, whole.arguments + 1)


@lru_cache(maxsize=1 << 12)
def _uniform(ty: Ty, label: str, conjunct: Category | None = None) -> Category:
    return Category(ty, tuple(label if wire.z % 2 else "" for wire in ty), conjunct=conjunct)


@lru_cache(maxsize=1 << 13)
def arguments(category: Category, pos: str, voice: str | None) -> tuple[str, ...]:
    """List the labels of a word's inputs, unless they are those that its type suggests.

    `voice` is `passive`; or `marker`, for a verb that serves as a preposition, such as "including"; or the label of
    the noun that a clause with no relative pronoun modifies.
    """
    labels = category.labels
    names = {label: logical(label, labels, voice == "passive") for label in labels}
    if voice == "marker":
        names["object"] = "complement"
    elif voice and voice != "passive" and [category.type[leg].base for leg in _legs(labels, "host")] == [N]:
        names["host"] = voice
    labels = tuple(names[label] for label in labels)
    return () if labels == default_labels(category.type, pos) else tuple(filter(None, labels))


def _legs(labels: tuple[str, ...], label: str) -> list[int]:
    return [leg for leg, other in enumerate(labels) if other == label]
