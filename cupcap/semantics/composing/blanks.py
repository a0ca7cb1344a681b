"""Names that are not known yet, so that one construction can serve every sentence of a shape."""

from collections.abc import Iterable
from typing import NamedTuple, Self

UNKNOWN = "\N{OBJECT REPLACEMENT CHARACTER}"
"""How every blank reads as text. Plain text that has it may have been made from a blank, and so cannot be trusted."""


class Gap(NamedTuple):
    """The name, or the lemma, of one of the boxes that wire the word at some place in a sentence."""

    place: int
    box: int
    is_lemma: bool


class Blank(str):
    """A name whose words are gaps or text. It is a `str` so that a box takes it, and a construction copies it.

    >>> spaced(["old", Blank(Gap(1, 0, False))]).words
    ('old', Gap(place=1, box=0, is_lemma=False))
    """

    words: tuple[Gap | str, ...]
    _hash: int

    def __new__(cls, *words: Gap | str) -> Self:
        blank = super().__new__(cls, UNKNOWN)
        blank.words, blank._hash = words, hash(words)
        return blank

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blank) and self.words == other.words

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return self._hash


def words_of(name: str) -> tuple[Gap | str, ...]:
    """Return a blank's gaps and text, or any other name whole."""
    return name.words if isinstance(name, Blank) else (name,)


def spaced(names: Iterable[Gap | str]) -> str:
    """Join names with spaces. The result is a blank if any of them is, or is a gap."""
    words = [word for name in names for word in ([name] if isinstance(name, Gap) else words_of(name))]
    texts = [word for word in words if isinstance(word, str)]
    return " ".join(texts) if len(texts) == len(words) else Blank(*words)
