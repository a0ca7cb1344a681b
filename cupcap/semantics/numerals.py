"""The spellings of an English number, so that "2" finds the vector of "two", and "1,000" that of "1000"."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten "
    "eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = "1st first 2nd second 3rd third 4th fourth 5th fifth 6th sixth 7th seventh 8th eighth 9th ninth 10th tenth"

_NAMES = {str(value): name for value, name in enumerate(_SMALL.split())}
_NAMES |= {
    f"{tens}{units}": f"{name}-{_NAMES[str(units)]}" if units else name
    for tens, name in enumerate(_TENS.split(), 2)
    for units in range(10)
}
_NAMES |= {"100": "hundred", "1000": "thousand", "1000000": "million", "1000000000": "billion"}
_NAMES |= dict(zip(_ORDINALS.split()[::2], _ORDINALS.split()[1::2], strict=True))
_DIGITS = {name: digits for digits, name in _NAMES.items()}
_GROUPED = re.compile(r"\d{1,3}(,\d{3})+(\.\d+)?")


def _phrases() -> dict[str, list[str]]:
    names = {value: _NAMES[str(value)] for value in range(1, 100)}
    names |= {value: f"{names[value // 100]}-hundred-{names.get(value % 100, '')}" for value in range(100, 1000, 10)}
    names |= {
        value * scale: f"{name}-{_NAMES[str(scale)]}"
        for scale in (10**3, 10**6, 10**9)
        for value, name in names.items()
    }
    said = {value: name.removeprefix("one-").replace("-", " ").split() for value, name in names.items()}
    return {
        spelling: words
        for value, words in said.items()
        if len(words) > 1
        for spelling in (str(value), f"{value:,}", "-".join(words))
    }


PHRASES = _phrases()
"""The words of each number of up to two significant digits that is said as several, such as "250" or "twenty-five"."""


def numerals(word: str) -> list[str]:
    """List the spellings of a number, in one order whichever of them is given. Any other word has only its own.

    >>> numerals("2"), numerals("Two"), numerals("12,500"), numerals("owl")
    (['two', '2'], ['two', '2'], ['12500', '12,500'], ['owl'])
    """
    digits = word.replace(",", "") if "," in word and _GROUPED.fullmatch(word) else _DIGITS.get(word.lower(), word)
    return [_NAMES[digits], digits] if digits in _NAMES else [word] if digits == word else [digits, word]
