"""Propositions of first-order logic with counting quantifiers, and how they are written."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, count

Individual = int | str
"""A variable's number, or a name."""


@dataclass(frozen=True)
class Predication:
    """A word said of one or two individuals. Its role is "kind", "verb", "identity" or "domain"."""

    word: str
    role: str
    arguments: tuple[Individual, ...]

    @cached_property
    def free(self) -> frozenset[int]:
        """The variables that nothing in it binds."""
        return frozenset([term for term in self.arguments if isinstance(term, int)])


@dataclass(frozen=True)
class Negated:
    """The negation of a proposition."""

    body: Proposition

    @cached_property
    def free(self) -> frozenset[int]:
        """The variables that nothing in it binds."""
        return self.body.free


@dataclass(frozen=True)
class Connected:
    """Propositions joined by "and", "or" or "if". One alone is in a bracket, across which no scope is taken."""

    connective: str
    parts: tuple[Proposition, ...]

    @cached_property
    def free(self) -> frozenset[int]:
        """The variables that nothing in it binds."""
        return frozenset().union(*[part.free for part in self.parts])


@dataclass(frozen=True)
class Quantified:
    """Says that "some", "every", "no", "most", "at least", "at most" or "exactly" so many things of a kind are so.

    "the" is "every", but presupposes that there are `number` of them or, if that is 0, any at all.
    """

    quantifier: str
    number: int
    variable: int
    restrictor: Proposition
    body: Proposition
    wording: str = field(default="", compare=False)

    @cached_property
    def free(self) -> frozenset[int]:
        """The variables that nothing in it binds."""
        return (self.restrictor.free | self.body.free) - {self.variable}


Proposition = Predication | Negated | Connected | Quantified

TRUE = Connected("and", ())
ASKED = -1
"""The variable whose values answer a question. Any other is numbered by the place of the word that binds it."""

_SIGNS = {"and": " ∧ ", "or": " ∨ ", "if": " → "}
_BINDERS = {"some": "∃", "no": "¬∃", "at least": "∃≥{} ", "at most": "∃≤{} ", "exactly": "∃={} "}


def both(*parts: Proposition) -> Proposition:
    """Conjoin, leaving out what says nothing."""
    kept = [part for part in parts if not _is_trivial(part)] or parts[:1]
    return kept[0] if len(kept) == 1 else Connected("and", tuple(kept))


def negated(proposition: Proposition) -> Proposition:
    """Negate as English does: not to like the owls is to like none of them."""
    if isinstance(proposition, Quantified) and proposition.quantifier == "the":
        return replace(proposition, body=negated(proposition.body))
    return Negated(proposition)


def connected(connective: str, parts: Iterable[Proposition]) -> Proposition:
    """Join propositions by an English conjunction."""
    if connective == "nor":
        return Connected("and", tuple(map(negated, parts)))
    return Connected("and" if connective == "but" else connective, tuple(parts))


def bracketed(proposition: Proposition) -> Proposition:
    """Keep a proposition's quantifiers and negations from changing places with those around it."""
    return Connected("and", (proposition,))


def within(proposition: Proposition) -> Iterator[Proposition]:
    """Yield a proposition and all its parts."""
    pending = [proposition]
    for part in pending:
        yield part
        if isinstance(part, Connected):
            pending += part.parts
        elif isinstance(part, Quantified):
            pending += part.restrictor, part.body
        elif isinstance(part, Negated):
            pending.append(part.body)


def written(proposition: Proposition) -> str:
    """Write a proposition, or the set of the things that satisfy it.

    >>> owl, hoots = Predication("owl", "kind", (0,)), Predication("hoot", "verb", (0,))
    >>> written(Quantified("every", 0, 0, owl, Negated(hoots)))
    '∀x (owl(x) → ¬hoot(x))'
    """
    atoms = [part for part in within(proposition) if isinstance(part, Predication)]
    taken = frozenset([term for atom in atoms for term in atom.arguments if isinstance(term, str)])

    def letter(names: Mapping[int, str]) -> str:
        letters = chain("xyzuvw", map("x{}".format, count(1)))
        return next(name for name in letters if name not in taken and name not in names.values())

    def write(part: Proposition, names: Mapping[int, str], is_operand: bool = True) -> str:
        if isinstance(part, Predication):
            terms = [names[term] if isinstance(term, int) else term for term in part.arguments]
            if part.role not in ("identity", "domain"):
                return f"{part.word}({', '.join(terms)})"
            return f"({terms[0]} = {terms[-1]})" if is_operand else f"{terms[0]} = {terms[-1]}"
        if isinstance(part, Negated):
            return "¬" + write(part.body, names)
        if isinstance(part, Connected):
            if len(parts := _flattened(part)) == 1:
                return write(parts[0], names, is_operand)
            text = _SIGNS[part.connective].join([write(inner, names) for inner in parts]) or "⊤"
            return f"({text})" if is_operand else text
        name = letter(names)
        names = {**names, part.variable: name}
        if part.quantifier == "most":
            return f"most {name} ({write(part.restrictor, names, False)}; {write(part.body, names, False)})"
        if part.quantifier in _BINDERS:
            binder = _BINDERS[part.quantifier].format(part.number)
            return f"{binder}{name} {write(both(part.restrictor, part.body), names)}"
        claim = part.body if _is_trivial(part.restrictor) else Connected("if", (part.restrictor, part.body))
        return f"∀{name} {write(claim, names)}"

    if not proposition.free:
        return write(proposition, {}, False)
    return f"{{{letter({})} | {write(proposition, {ASKED: letter({})}, False)}}}"


def _is_trivial(proposition: Proposition) -> bool:
    return proposition is TRUE or (isinstance(proposition, Predication) and proposition.role == "domain")


def _flattened(whole: Connected) -> list[Proposition]:
    parts: list[Proposition] = []
    for part in whole.parts:
        is_alike = isinstance(part, Connected) and part.connective == whole.connective != "if"
        parts += _flattened(part) if isinstance(part, Connected) and is_alike else [part]
    return parts
