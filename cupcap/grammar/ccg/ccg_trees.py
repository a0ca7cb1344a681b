"""CCG categories and derivations, as both file formats hand them over."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from cupcap.diagrams.notation import Form, Residual
from cupcap.diagrams.types import Ty
from cupcap.errors import LimitError, ParseError

MAX_CATEGORY_SIZE = 200

_TOKEN = re.compile(r"(?P<atom>[^\W_]+|[,.;:])(?:\[[^\[\]()/\\]*\]|:\w+)*|(?P<mark>.)", re.DOTALL)


class CcgTree(NamedTuple):
    """A category as written, over one or two derivations or over a word."""

    category: str
    children: tuple[CcgTree, ...] = ()
    word: str = ""
    lemma: str | None = None
    span: tuple[int, int] | None = None

    def words(self) -> list[str]:
        """The words from left to right, punctuation included."""
        words, pending = [], [self]
        while pending:
            node = pending.pop()
            pending += node.children[::-1]
            if not node.children:
                words.append(node.word)
        return words


@lru_cache(maxsize=1 << 12)
def read_category(text: str, features: bool = False) -> Form:
    r"""Read a category, in which `X\Y` is an `X` that lacks a `Y` on its left. `NP` becomes `n`, and features go.

    With `features`, each atom is named as it is written.

    >>> from cupcap.diagrams.notation import typeset
    >>> typeset(read_category(r"(S[dcl]\NP)/NP")), typeset(read_category(r"s:b\np")), typeset(read_category("N[conj]"))
    ('(n → s) ← n', 'n → s', 'n → n')
    """
    check_size(text.count("/") + text.count("\\") + 1)
    # For each open bracket, the category so far and the slash that follows it.
    outer: list[tuple[Form | None, str]] = []
    form: Form | None = None
    slash = ""
    for match in _TOKEN.finditer("".join(text.split()).removesuffix("[conj]")):
        mark, complete = match["mark"], form is not None and not slash
        if mark == "(" and not complete:
            outer.append((form, slash))
            form, slash = None, ""
        elif mark in ("/", "\\") and complete:
            slash = mark
        elif mark == ")" and form is not None and complete and outer:
            form = _attach(*outer.pop(), form)
        elif mark is None and not complete:
            name = match[0 if features else "atom"].lower()
            form, slash = _attach(form, slash, Ty("n" if name == "np" else name)), ""
        else:
            break
    else:
        if form is not None and not slash and not outer:
            return Residual(form, form, True) if text.endswith("[conj]") else form
    raise ParseError(f'"{text[:80]}" is not a CCG category, such as (S\\NP)/NP.')


def check_size(atoms: int) -> None:
    """Refuse a category of too many atoms."""
    if atoms > MAX_CATEGORY_SIZE:
        raise LimitError(f"A CCG category of {atoms:,} atoms is past the limit of {MAX_CATEGORY_SIZE}.")


def _attach(result: Form | None, slash: str, argument: Form) -> Form:
    return argument if result is None else Residual(result, argument, slash == "\\")
