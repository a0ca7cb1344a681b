"""Stepping through a text's tokens, for the readers of types and of rules."""

import re


class Cursor:
    """Stands on one token. Its `kind` is the name of the pattern's group that matched it, or `end`."""

    def __init__(self, pattern: re.Pattern[str], text: str) -> None:
        self.tokens, self.token = pattern.finditer(text), ""
        self.advance()

    def advance(self) -> str:
        """Move to the next token, and return the one passed."""
        passed, match = self.token, next(self.tokens, None)
        self.kind, self.token = (str(match.lastgroup), match[0]) if match else ("end", "")
        return passed
