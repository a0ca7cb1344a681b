"""The generators that carry data: boxes, words, scalars and sums."""

from __future__ import annotations

import cmath
from collections.abc import Hashable, Iterable
from functools import lru_cache
from numbers import Complex, Integral, Real

from cupcap.diagrams.diagram import Diagram, Generator, require_diagrams
from cupcap.diagrams.types import UNIT, Ty, require_types
from cupcap.diagrams.wiring import Wiring, read_wiring
from cupcap.errors import DiagramError, LimitError

MAX_SUM_DEPTH = 100
MAX_TERMS = 1_000_000


class Box(Generator):
    """A named linear map. Its `role` is part of its identity, so that one word can have several tensors.

    >>> n = Ty("n")
    >>> Box("open", n, n, role="verb") == Box("open", n, n)
    False
    """

    kind = "box"
    _undaggered: Box | None = None

    def __init__(self, name: str, dom: Ty, cod: Ty, role: str | None = None) -> None:
        if not (isinstance(name, str) and (role is None or isinstance(role, str))):
            raise DiagramError(f"A box's name and role are text, but it was given {name!r} and {role!r}.")
        if not (isinstance(dom, Ty) and isinstance(cod, Ty)):
            require_types(f'"{name}"', dom, cod)
        self._name, self._role = name, role
        self._shape(dom, cod, (name, dom, cod, role))

    @property
    def name(self) -> str:
        """The label, under which a tensor may also be given."""
        return self._name

    @property
    def role(self) -> str | None:
        """Which of its word's tensors this box is."""
        return self._role

    @property
    def is_dagger(self) -> bool:
        """Whether this is the reflection of another box, whose tensor it reads."""
        return self._undaggered is not None

    @property
    def undaggered(self) -> Box:
        """The box whose tensor this one reads: itself, unless it is a dagger."""
        return self._undaggered or self

    @property
    def wiring(self) -> Wiring:
        shape, _, scalar, nodes, classes = _lone_wiring(self._dom, self._cod)
        return Wiring(shape, (self,), scalar, nodes, classes)

    def dagger(self) -> Box:
        if self._undaggered is not None:
            return self._undaggered
        reflected = Box(self._name, self._cod, self._dom, self._role)
        reflected._undaggered, reflected._key = self, ("dagger", self._key)
        return reflected


class Word(Box):
    """A box with no inputs. Its lemma, part of speech and place in the text are notes, and do not affect `==`.

    >>> Word("plays", Ty.parse("n.r @ s @ n.l"), lemma="play").lemma
    'play'
    """

    def __init__(
        self,
        name: str,
        type: Ty,
        role: str | None = None,
        lemma: str | None = None,
        pos: str | None = None,
        span: tuple[int, int] | None = None,
    ) -> None:
        Box.__init__(self, name, UNIT, type, role)
        self._notes = lemma, pos, span

    @property
    def lemma(self) -> str:
        """The dictionary form, which is the name unless a parser said otherwise."""
        return self._notes[0] or self._name

    @property
    def pos(self) -> str | None:
        """The universal part of speech, if known."""
        return self._notes[1]

    @property
    def span(self) -> tuple[int, int] | None:
        """Where the word starts and ends in its text, in characters, if known."""
        return self._notes[2]


class Scalar(Generator):
    """A number, as a node without wires. `2 * f` is `Scalar(2) @ f`.

    >>> Scalar(2 - 1j).dagger().value
    (2+1j)
    """

    kind = "scalar"

    def __init__(self, value: complex) -> None:
        number: object = value
        if isinstance(number, Integral):
            self._value: complex = int(number)
        elif isinstance(number, Complex) and cmath.isfinite(number):
            self._value = float(number) if isinstance(number, Real) else complex(number)
        else:
            raise DiagramError(f"A scalar is a finite number, not {value!r}.")
        self._shape(UNIT, UNIT, ("scalar", self._value))

    @property
    def value(self) -> complex:
        """The number: an int, a float or a complex."""
        return self._value

    def dagger(self) -> Scalar:
        return Scalar(self._value.conjugate())


class Sum(Generator):
    """A formal sum of diagrams of one type, as a single node, so that a product of sums stays factored.

    A sum of no terms is zero. A sum of one is a bracket: wherever that object recurs, its inside is handled once.

    >>> n = Ty("n")
    >>> print(Word("cats", n) + Word("dogs", n) + Word("owls", n))
    cats + dogs + owls
    """

    kind = "sum"
    _halves: tuple[Diagram, ...] = ()
    _terms: tuple[Diagram, ...]
    _count: int
    _depth: int

    def __init__(self, terms: Iterable[Diagram], dom: Ty | None = None, cod: Ty | None = None) -> None:
        if not isinstance(terms, Iterable):
            raise DiagramError(f"A sum needs a list of terms, as in Sum([f, g]), not a {type(terms).__name__}.")
        self._terms = tuple(terms)
        require_diagrams("A sum", *self._terms)
        if self._terms:
            dom, cod = self._terms[0]._dom if dom is None else dom, self._terms[0]._cod if cod is None else cod
        if not (isinstance(dom, Ty) and isinstance(cod, Ty)):
            raise DiagramError("A sum of no terms needs its types: Sum([], dom, cod).")
        self._settle(dom, cod, self._terms, len(self._terms), max(map(_depth, self._terms), default=0) + 1)

    @staticmethod
    def merge(first: Diagram, second: Diagram) -> Sum:
        """Return `first + second` in constant time. The terms of a side that is a sum become terms of the whole."""
        count = sum(half._count if isinstance(half, Sum) else 1 for half in (first, second))
        depth = max(half._depth if isinstance(half, Sum) else _depth(half) + 1 for half in (first, second))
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
        if depth > MAX_SUM_DEPTH:
            raise LimitError(f"Sums inside sums may nest {MAX_SUM_DEPTH} deep, and this one is deeper.")
        self._count, self._depth = count, depth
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


def _depth(diagram: Diagram) -> int:
    """How deeply sums nest in a diagram."""
    if isinstance(diagram, Box) or Sum not in map(type, nodes := diagram.net.nodes):
        return 0
    return max([node._depth for node in nodes if type(node) is Sum])


@lru_cache(maxsize=1 << 10)
def _lone_wiring(dom: Ty, cod: Ty) -> Wiring:
    return read_wiring(Box("", dom, cod).net)
