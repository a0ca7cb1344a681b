"""Formal sums."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from operator import attrgetter, is_
from typing import Any, ClassVar

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators.protocol import Generator
from cupcap.diagrams.printing import Speller, Text
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError, LimitError

MAX_SUM_DEPTH = 100
"""How deeply sums and frames may nest."""
MAX_TERMS = 1_000_000


class Sum(Generator):
    """A formal sum of diagrams of one type, as a single node, so that a product of sums stays factored.

    A sum of no terms is zero. A sum of one is a bracket: wherever that object recurs, its inside is handled once.

    >>> from cupcap import Word
    >>> n = Ty("n")
    >>> print(Word("cats", n) + Word("dogs", n) + Word("owls", n))
    cats + dogs + owls
    """

    kind = outline = "sum"
    defaults: ClassVar[Mapping[str, Any]] = {"terms": None}
    _halves: tuple[Diagram, ...] = ()
    _terms: tuple[Diagram, ...]
    _count: int

    def __init__(self, terms: Iterable[Diagram], dom: Ty | None = None, cod: Ty | None = None) -> None:
        if not isinstance(terms, Iterable):
            raise DiagramError(f"A sum needs a list of terms, as in Sum([f, g]), not a {type(terms).__name__}.")
        self._terms = tuple(terms)
        require_diagrams("A sum", *self._terms)
        if self._terms:
            dom, cod = self._terms[0]._dom if dom is None else dom, self._terms[0]._cod if cod is None else cod
        if not (isinstance(dom, Ty) and isinstance(cod, Ty)):
            raise DiagramError("A sum of no terms needs its types: Sum([], dom, cod).")
        self._settle(dom, cod, self._terms, len(self._terms), max(map(depth_of, self._terms), default=0) + 1)

    @staticmethod
    def merge(first: Diagram, second: Diagram) -> Sum:
        """Return `first + second` in constant time. The terms of a side that is a sum become terms of the whole."""
        count = sum(half._count if isinstance(half, Sum) else 1 for half in (first, second))
        depth = max(half.depth if isinstance(half, Sum) else depth_of(half) + 1 for half in (first, second))
        merged = object.__new__(Sum)
        merged._halves = first, second
        merged._settle(first._dom, first._cod, merged._halves, count, depth)
        return merged

    def _settle(self, dom: Ty, cod: Ty, parts: Iterable[Diagram], count: int, depth: int) -> None:
        for part in parts:
            if part._dom != dom or part._cod != cod:
                raise DiagramError(
                    f"The terms of a sum need one type, but they have {dom} → {cod} and {part.dom} → {part.cod}."
                )
        if count > MAX_TERMS:
            raise LimitError(f"A sum of {count:,} terms is past the limit of {MAX_TERMS:,}.")
        check_depth(depth)
        self._count, self.depth = count, depth
        self._shape(dom, cod, None)

    @property
    def terms(self) -> tuple[Diagram, ...]:
        """The diagrams that are added."""
        if self._halves:
            terms: list[Diagram] = []
            pending: list[Diagram] = [self]
            while pending:
                part = pending.pop()
                if not isinstance(part, Sum):
                    terms.append(part)
                elif halves := part._halves:
                    pending += halves[::-1]
                else:
                    terms += part._terms
            self._terms, self._halves = tuple(terms), ()
        return self._terms

    @property
    def key(self) -> Hashable:
        if self._key is None:
            self._key = ("sum", self.terms, (self._dom, self._cod))
        return self._key

    @property
    def inside(self) -> tuple[Diagram, ...]:
        return self.terms

    @classmethod
    def from_attributes(cls, dom: Ty, cod: Ty, **attributes: Any) -> Diagram:
        return Sum(attributes.get("terms", ()), dom, cod)

    def holding(self, inside: Sequence[Diagram]) -> Sum:
        return self if all(map(is_, inside, self.terms)) else Sum(inside, self._dom, self._cod)

    def retyped(self, functor: Callable[[Any], Any]) -> Diagram:
        return Sum(map(functor, self.terms), functor(self._dom), functor(self._cod))

    def reflected(self, dagger: Callable[[Diagram], Diagram]) -> Diagram:
        return Sum(map(dagger, self.terms), self._cod, self._dom)

    def conjugated(self, conjugate: Callable[[Diagram], Diagram]) -> Diagram:
        return self.holding([*map(conjugate, self.terms)])

    def written(self, speller: Speller, is_operand: bool = False) -> Text:
        if is_operand:
            return speller.text(self)
        # `+` would merge a term that is itself a sum.
        return speller.sum(self, not any(isinstance(term.net.sole_node(), Sum) for term in self.terms))


def depth_of(diagram: Diagram) -> int:
    """Say how deeply sums and frames nest in a diagram."""
    if isinstance(diagram, Generator):
        return diagram.depth
    depth: int = max(map(attrgetter("depth"), diagram.net.nodes), default=0)
    return depth


def check_depth(depth: int) -> None:
    """Refuse nesting that is past the limit."""
    if depth > MAX_SUM_DEPTH:
        raise LimitError(f"Sums and frames may nest {MAX_SUM_DEPTH} deep, and this one is deeper.")
