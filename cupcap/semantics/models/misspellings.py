"""What a word that a model lacks may be meant for: a known word with a slip in it, or one made of known parts."""

import re
from collections.abc import Callable, Iterable, Iterator
from string import ascii_lowercase

LONG = 7
"""A word of this many letters is seldom a slip away from another."""

_SHORT, _LONGEST = 4, 40
_VOWELS = "aeiou"
_SURE, _LIKELY, _POSSIBLE = 0.98, 0.93, 0.6


def likely_words(
    word: str, rank: Callable[[str], int | None], is_name: bool, listed: Callable[[Iterable[str]], set[str]] = set
) -> tuple[list[str], float]:
    """Return the known words that an unknown one stands for, and how far to trust that, from 0 to 1.

    `rank` says how rare a word is, or `None` if it is unknown. Names often differ by a letter, so are trusted less.
    Hundreds of spellings are tried, so `listed` may first pick those that could be known.

    >>> rank = {"receive": 0, "dog": 1, "sled": 2}.get
    >>> [likely_words(word, rank, False)[0] for word in ("recieve", "dog-sled", "receivership", "glorp")]
    [['receive'], ['dog', 'sled'], ['receive'], []]
    """

    def commonest(candidates: Iterable[str]) -> list[str]:
        ranked = [(place, each) for each in listed(candidates) if (place := rank(each)) is not None]
        return [min(ranked)[1]] if ranked else []

    if len(word) > _LONGEST or any(map(str.isdigit, word)):
        return [], 0
    if len(parts := re.findall(r"[^\W_]+", word)) > 1:
        joined = commonest(["".join(parts)])
        return (joined or parts, _SURE) if joined or all(rank(part) is not None for part in parts) else ([], 0)
    if not word.isascii() or len(word) < _SHORT - 1:
        return [], 0
    if found := commonest(slips(word)):
        return found, _POSSIBLE if is_name and len(word) <= _SHORT else _SURE
    if len(word) > _SHORT and (found := commonest(_edits(word))):
        return found, _POSSIBLE if is_name and len(word) < LONG else _LIKELY
    if is_name or len(word) < LONG:
        return [], 0
    if found := commonest(edit for slip in _doublings(word) for edit in (*slips(slip), *vowel_changes(slip))):
        return found, _LIKELY
    stems = (word[:end] for end in range(len(word) - 1, max(_SHORT, len(word) // 2), -1))
    return next(([stem] for stem in stems if rank(stem) is not None), []), _POSSIBLE


def _doublings(word: str) -> Iterator[str]:
    """Yield a word with one letter doubled, or with one double letter single."""
    for at, letter in enumerate(word):
        yield word[:at] + word[at + 1 :] if word[at + 1 : at + 2] == letter else word[:at] + letter + word[at:]


def slips(word: str) -> Iterator[str]:
    """Yield the commonest slips: two letters swapped, and a letter doubled or not."""
    yield from (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
    yield from _doublings(word)


def vowel_changes(word: str) -> Iterator[str]:
    """Yield a word with one inner vowel changed."""
    inner = [at for at in range(1, len(word) - 1) if word[at] in _VOWELS]
    yield from (word[:at] + vowel + word[at + 1 :] for at in inner for vowel in _VOWELS)


def _edits(word: str) -> list[str]:
    """List a word with a letter dropped, added or changed. People seldom get the first one wrong."""
    ends = [(word[:at], word[rest:]) for at in range(1, len(word) + 1) for rest in (at, at + 1)]
    changed = [f"{head}{letter}{tail}" for head, tail in ends for letter in ascii_lowercase]
    return changed + [head + tail for head, tail in ends[1::2]]
