"""Reading types from text, in the notation of pregroups or of residuated monoids."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, TypeAlias

from cupcap.diagrams.cursor import Cursor
from cupcap.errors import LimitError, ParseError

if TYPE_CHECKING:
    from cupcap.diagrams.types import Ty

MAX_TYPE_DEPTH = 100

# It is slow to compile, so that waits for the first type.
_TOKEN = r"""(?P<unit>Ty\(\s*\)|\(\s*\))
      | (?P<adjoint>[.^][lr]+(?![^\Wʳˡ])|\^\{[lr]+\}|[ʳˡ]+)
      | (?P<product>[@·⋅∙•⊗*])
      | (?P<under>→|->|\\)
      | (?P<over>←|<-|/)
      | (?P<open>(?:double)?\()
      | (?P<close>\))
      | (?P<name>(?=[^\Wʳˡ])(?:[^\s\x00-\x1f@·⋅∙•⊗*→←\\/()^.ʳˡ<>≤{},;:|=#"+&!?-]|-(?=\w))+)
      | (?P<other>\S)"""


class Residual(NamedTuple):
    """The type `argument → result` if the argument is on the `left`, and otherwise `result ← argument`."""

    result: Form
    argument: Form
    left: bool


Form: TypeAlias = "Ty | Residual"
"""A type as it was written."""


def pregroup(form: Form) -> Ty:
    """Translate `a → b` to `a.r @ b`, and `b ← a` to `b @ a.l`.

    >>> from cupcap.diagrams.types import parse_form
    >>> print(pregroup(parse_form("(n → s) ← n")))
    n.r @ s @ n.l
    """
    if not isinstance(form, Residual):
        return form
    result, argument = pregroup(form.result), pregroup(form.argument)
    return argument.r @ result if form.left else result @ argument.l


@lru_cache(maxsize=1 << 12)
def typeset(form: Form, bracket: bool = False) -> str:
    r"""Write a type as the papers do, in brackets if `bracket` is set and it is compound.

    >>> from cupcap.diagrams.types import Ty, parse_form
    >>> typeset(parse_form(r"n\s/n")), typeset(Ty.parse("n.r @ s @ n.l"))
    ('(n → s) ← n', 'nʳ · s · nˡ')
    """
    if not isinstance(form, Residual):
        text = " · ".join(_basic(wire) + "ʳ" * wire.z + "ˡ" * -wire.z for wire in form) or "1"
        return f"({text})" if bracket and len(form) > 1 else text
    result, argument = typeset(form.result, True), typeset(form.argument, True)
    text = f"{argument} → {result}" if form.left else f"{result} ← {argument}"
    return f"({text})" if bracket else text


def _basic(wire: Ty) -> str:
    return f"double({wire.name})" if wire.is_doubled else wire.name


def read_form(text: str, types: Any) -> Form:
    """Read a type, with its arrows, and build its parts with `types`, which is the class `Ty`."""
    if not isinstance(text, str):
        raise ParseError(f'Expected a type as text, such as "n.r @ s", but it was given {text!r}.')
    return _read(text, types)


@lru_cache(maxsize=1 << 12)
def _read(text: str, types: Any) -> Form:
    reader = _TypeReader(unicodedata.normalize("NFC", text), types)
    form, _ = reader.arrows(0)
    if reader.kind != "end":
        reader.fail("@, an arrow or the end")
    return form


class _TypeReader(Cursor):
    """Recursive descent. A method takes the number of open brackets, and returns a form with its height."""

    def __init__(self, text: str, types: type[Ty]) -> None:
        super().__init__(re.compile(_TOKEN, re.VERBOSE), text)
        self.text, self.types = text, types

    def refuse(self, reason: str) -> NoReturn:
        shown = self.text if len(self.text) <= 80 else self.text[:79] + "…"
        raise ParseError(f'Cannot read the type "{shown}": {reason}.')

    def fail(self, wanted: str) -> NoReturn:
        found = f'found "{self.token[:20]}"' if self.token else "it ends"
        self.refuse(f"expected {wanted}, but {found}. Write it like n.r @ s @ n.l or (n -> s) <- n")

    def arrows(self, depth: int) -> tuple[Form, int]:
        """Read `a → b → c ← d ← e` as `((a → (b → c)) ← d) ← e`."""
        sides, arrows = [self.factors(depth)], []
        while self.kind in ("under", "over"):
            arrows.append(self.kind)
            self.advance()
            sides.append(self.factors(depth))
        if len(sides[0]) > 1 and not arrows:
            return self.types.join(pregroup(form) for form, _ in sides[0]), 0
        head = arrows.count("under")
        if any(len(side) > 1 for side in sides) or "over" in arrows[:head]:
            self.refuse("it can be grouped in more than one way. Add brackets")
        form, height = sides[head][0]
        for at in [*reversed(range(head)), *range(head + 1, len(sides))]:
            argument, below = sides[at][0]
            form, height = Residual(form, argument, at < head), _deeper(max(height, below))
        return form, height

    def factors(self, depth: int) -> list[tuple[Form, int]]:
        factors = [self.factor(depth)]
        while self.kind in ("product", "name", "open", "unit"):
            if self.kind == "product":
                self.advance()
            factors.append(self.factor(depth))
        return factors

    def factor(self, depth: int) -> tuple[Form, int]:
        form: Form
        if self.kind == "open":
            bracket = self.advance()
            form, height = self.arrows(_deeper(depth))
            if bracket == "double(":
                form, height = pregroup(form).doubled, 0
            if self.token != ")":
                self.fail('")"')
        elif self.kind in ("name", "unit"):
            is_unit = self.kind == "unit" or self.token == "1"
            form, height = self.types() if is_unit else self.types(self.token), 0
        else:
            self.fail("a basic type")
        self.advance()
        marks = []
        while self.kind == "adjoint":
            marks.append(self.advance())
        if not marks:
            return form, height
        count = "".join(marks).count
        return pregroup(form).adjoint(count("r") + count("ʳ") - count("l") - count("ˡ")), 0


def _deeper(depth: int) -> int:
    if depth >= MAX_TYPE_DEPTH:
        raise LimitError(f"A type's brackets and arrows may nest {MAX_TYPE_DEPTH} deep, and this one is deeper.")
    return depth + 1
