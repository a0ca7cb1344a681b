"""Lexicons: the types that words may have, and the words of a text."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from functools import lru_cache
from itertools import dropwhile
from os import PathLike
from typing import Any

from cupcap.diagrams.notation import Form, pregroup
from cupcap.diagrams.types import Ty, parse_form
from cupcap.errors import LimitError, ParseError
from cupcap.grammar.pregroup.chart import Choices
from cupcap.grammar.pregroup.order import Order
from cupcap.io.files import StrPath

MAX_WORDS = 10_000

Types = Ty | str | Sequence[Ty | str]
"""What a lexicon says of one word: a type, a type string, or a list of those."""

_MARKS = """.,;:!?…"'“”‘’„«»()[]¿¡。、，！？؟،।"""
# Text copied from a web page or a PDF brings zero-width spaces and soft hyphens.
_PLAIN = str.maketrans("’‘ʼ", "'''", "\u200b\u2060\ufeff\xad")


class Lexicon(Mapping[str, tuple[Ty, ...]]):
    """A closed vocabulary, which maps each word to its types. `order` holds pairs `(a, b)` of basic types, a ≤ b.

    >>> lexicon = Lexicon({"owls": "n", "hoot": ["n.r @ s", "n"]})
    >>> [str(ty) for ty in lexicon["hoot"]]
    ['n.r @ s', 'n']
    """

    def __init__(self, words: Mapping[str, Types], order: Iterable[tuple[Ty | str, Ty | str]] = ()) -> None:
        if not isinstance(words, Mapping):
            advice = " To read a file, use Lexicon.load(path)." if isinstance(words, str | PathLike) else ""
            raise ParseError(f"A lexicon maps words to types, but it was given a {type(words).__name__}.{advice}")
        self._order = Order(order)
        self._types: dict[str, tuple[Ty, ...]] = {}
        self._forms: dict[tuple[str, Ty], Form] = {}
        self._folded: dict[str, str] = {}
        self._longest = 1
        for word, types in words.items():
            self._add(_spelling(word), types)

    @staticmethod
    def load(path: StrPath) -> Lexicon:
        """Read a file with one `word: type` or `a <= b` a line, and `#` comments.

        >>> from pathlib import Path
        >>> _ = Path("lexicon.txt").write_text("owls: n\\nhoot: n -> s  # a verb\\n")
        >>> print(*Lexicon.load("lexicon.txt")["hoot"])
        n.r @ s
        """
        from cupcap.grammar.pregroup.lexicon_files import read_lexicon

        return Lexicon(*read_lexicon(path))

    @staticmethod
    def of(words: Mapping[str, Types]) -> Lexicon:
        """Return a lexicon as it is, or make one from a mapping. A dict equal to a recent one is not read again."""
        if type(words) is dict:
            return _lexicon(_Entries(words))
        return words if isinstance(words, Lexicon) else Lexicon(words)

    @property
    def order(self) -> Order:
        """The order on basic types."""
        return self._order

    def find(self, word: str) -> str | None:
        """Return the lexicon's spelling of a word. An exact one wins over another letter case or apostrophe."""
        if word in self._types or (word := unicodedata.normalize("NFC", word)) in self._types:
            return word
        return self._folded.get(fold(word))

    def written(self, word: str, ty: Ty) -> Form:
        """Return one of a word's types as the lexicon wrote it, with its arrows if it had any."""
        return self._forms.get((word, ty), ty)

    def pinned(self, pin: Mapping[str, Types] | None) -> Lexicon:
        """Return a lexicon in which these words have only these types."""
        if pin is None or not (pins := read_pins(pin)):
            return self
        lexicon = copy(self)
        lexicon._types, lexicon._forms, lexicon._folded = dict(self._types), dict(self._forms), dict(self._folded)
        for word, types in pins.items():
            lexicon._types[name := self.find(word) or word] = ()
            lexicon._add(name, types)
        return lexicon

    def look_up(self, text: str) -> tuple[list[str], Choices]:
        """Split a text into words, as the lexicon spells them, and give the types of each.

        Texts with equal types have the same readings, so the second result is a key to group them by.

        >>> words, types = Lexicon({"owls": "n", "hoot": "n.r @ s"}).look_up("Owls hoot.")
        >>> words, types[0]
        (['owls', 'hoot'], (Ty('n'),))
        """
        words = text.split()
        if self._longest == 1 and 0 < len(words) <= MAX_WORDS:
            try:
                return words, tuple(map(self._types.__getitem__, words))
            except KeyError:
                pass
        if len(words) > MAX_WORDS:
            raise LimitError(f"A sentence of {len(words):,} words is past the limit of {MAX_WORDS:,}.")
        words = [piece for word in self._phrases(words) for piece in self._pieces(word)]
        while words and words[-1] not in self._types and not words[-1].strip(_MARKS):
            words.pop()
        words = list(dropwhile(lambda word: word not in self._types and not word.strip(_MARKS), words))
        if not words:
            raise ParseError("The text has no words.")
        names = [self.find(word) or word for word in self._phrases(words)]
        if unknown := [name for name in dict.fromkeys(names) if name not in self._types]:
            each = "each" if unknown[1:] else "it"
            raise ParseError(f"{words_are(unknown)} not in the lexicon. Add a type for {each}.")
        return names, tuple(map(self._types.__getitem__, names))

    def _add(self, name: str, types: Any) -> None:
        listed = [types] if isinstance(types, Ty | str) else types
        if not isinstance(listed, list | tuple) or not listed:
            raise ParseError(f'"{name}" needs a type, a type string or a list of those, but it has {types!r}.')
        for given in listed:
            try:
                form = given if isinstance(given, Ty) else parse_form(given)
            except ParseError as error:
                raise ParseError(f'"{name}": {error}') from None
            if (ty := pregroup(form)) not in self._types.setdefault(name, ()):
                self._types[name] += (ty,)
            if form is not ty:
                self._forms.setdefault((name, ty), form)
        # Where "Polish" and "polish" are both listed, "POLISH" is the one in lower case.
        if (folded := fold(name)) not in self._folded or name.islower():
            self._folded[folded] = name
        self._longest = max(self._longest, name.count(" ") + 1)

    def _pieces(self, token: str) -> list[str]:
        """Split the punctuation off a token, as far as it takes to find a word."""
        if self.find(token) or not (core := token.strip(_MARKS)):
            return [token]
        before, _, after = token.partition(core)
        for kept in (core + after[:1], before[-1:] + core):
            if self.find(kept):
                before, core, after = token.partition(kept)
                break
        return [*before, core, *after]

    def _phrases(self, words: list[str]) -> list[str]:
        """Join the words that the lexicon lists as one, taking the longest at each place."""
        if self._longest == 1:
            return words
        at, phrases = 0, []
        while at < len(words):
            sizes = range(min(self._longest, len(words) - at), 1, -1)
            size = next((size for size in sizes if self.find(" ".join(words[at : at + size]))), 1)
            phrases.append(" ".join(words[at : (at := at + size)]))
        return phrases

    def __getitem__(self, word: str) -> tuple[Ty, ...]:
        return self._types[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._types)

    def __len__(self) -> int:
        return len(self._types)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Lexicon):
            return NotImplemented
        return self._types == other._types and set(self._order.pairs) == set(other._order.pairs)

    def __repr__(self) -> str:
        words = {word: list(types) for word, types in self._types.items()}
        return f"Lexicon({words}, order={self._order.pairs})" if self._order.pairs else f"Lexicon({words})"


_NO_PINS = Lexicon({})


class _Entries:
    """A dict as the key of a cache. Comparing two dicts is several times quicker than hashing one's entries."""

    __slots__ = ("words",)

    def __init__(self, words: Mapping[str, Types]) -> None:
        self.words = words

    def __hash__(self) -> int:
        return len(self.words)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Entries) and self.words == other.words


@lru_cache(maxsize=4)
def _lexicon(entries: _Entries) -> Lexicon:
    # The cache keeps the key, and the caller may go on to change the dict or its lists.
    entries.words = {word: copy(types) if isinstance(types, list) else types for word, types in entries.words.items()}
    return Lexicon(entries.words)


def read_pins(pin: Mapping[str, Types] | None) -> Lexicon:
    """Check the `pin` option, and return it as a lexicon."""
    if pin is None:
        return _NO_PINS
    if not isinstance(pin, Mapping):
        raise ParseError(f'pin maps words to types, as in {{"duck": "n"}}, but it is a {type(pin).__name__}.')
    return pin if isinstance(pin, Lexicon) else Lexicon(pin)


def _spelling(word: object) -> str:
    if not isinstance(word, str) or not word.split():
        raise ParseError(f"A lexicon's words are text, but it was given {word!r}.")
    return " ".join(unicodedata.normalize("NFC", word).split())


def fold(word: str) -> str:
    """Forget a word's letter case, its invisible marks, the shape of its apostrophes and how its accents are stored."""
    return word.casefold() if word.isascii() else unicodedata.normalize("NFC", word).translate(_PLAIN).casefold()


def words_are(words: list[str]) -> str:
    """Start a message about some words, as in `"a" and "b" are`."""
    *others, last = [f'"{word}"' for word in words]
    return f"{', '.join(others)} and {last} are" if others else f"{last} is"
