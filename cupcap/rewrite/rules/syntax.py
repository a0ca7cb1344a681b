"""What the readers of rule files and of Chyp's files share: parsing with Lark, and errors that give their line."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from lark import Lark, Token, UnexpectedInput

from cupcap.errors import CupcapError, FileError, LimitError, ParseError

Parsed = Any
"""A Lark tree, or a token at its leaf."""


@dataclass
class Syntax:
    """A grammar. Where a text breaks it, the first terminal in `advice` that could have come gives the message."""

    grammar: str
    advice: Mapping[str, str]

    @cached_property
    def _parser(self) -> Lark:
        return Lark(self.grammar, parser="lalr")

    def parse(self, text: str, first_line: int = 1) -> Parsed:
        """Return the tree of a text that starts on the given line."""
        try:
            return self._parser.parse(text)
        except UnexpectedInput as unexpected:
            is_end = getattr(getattr(unexpected, "token", None), "type", None) == "$END"
            at = len(text.rstrip()) if is_end else unexpected.pos_in_stream or 0
            word = re.compile(r"\w{1,30}|\S").match(text, at)
            accepted = unexpected.interactive_parser.accepts()  # type: ignore[no-untyped-call]
            advice = next((text for name, text in self.advice.items() if name in accepted), "Cannot read on: {found}.")
            error = ParseError(advice.replace("{found}", f'found "{word[0]}"' if word else "it ends"))
            error.line = unexpected.token.end_line if is_end else unexpected.line  # type: ignore[attr-defined]
            error.line = first_line + (error.line or 1) - 1
            raise error from None


@contextmanager
def blamed(file: str, line: int) -> Iterator[None]:
    """Give an error this file and line, unless it already knows better."""
    try:
        yield
    except CupcapError as error:
        if error.file:
            raise
        kind = LimitError if isinstance(error, LimitError) else FileError
        raise kind.at(file, error.line or line, str(error)) from None


def end_token(tree: Parsed, side: int) -> Token:
    """Return a tree's first token, for side 0, or its last, for side -1."""
    while not isinstance(tree, Token):
        tree = [child for child in tree.children if child is not None][side]
    return tree


def span_of(tree: Parsed) -> slice:
    """Return where a tree is in the text that was parsed."""
    return slice(end_token(tree, 0).start_pos, end_token(tree, -1).end_pos)


def suggestion(name: str, known: Mapping[str, object]) -> str:
    """Ask whether a known name was meant, if one is close."""
    close = get_close_matches(name[:80], known, 1)
    return f' Did you mean "{close[0]}"?' if close else ""
