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

_ROUND = [(count, 100) for count in range(2, 10)]
_ROUND += [(count, scale) for count in (*range(2, 20), *range(20, 100, 10)) for scale in (10**3, 10**6, 10**9)]
_SAID = {count * scale: (_NAMES[str(count)], _NAMES[str(scale)]) for count, scale in _ROUND}
_SAID |= {
    tens + units: (_NAMES[str(tens)], _NAMES[str(units)]) for tens in range(20, 100, 10) for units in range(1, 10)
}
PHRASES = {
    spelling: said
    for value, said in _SAID.items()
    for spelling in (str(value), f"{value:,}", "-".join(said))
    if spelling != "2000"
}
"""The numbers that are said as two words, such as "300" and "twenty-five". With no comma, 2000 is mostly a year.

The words of a longer number would outweigh the rest of a sentence.
"""


def numerals(word: str) -> list[str]:
    """List the spellings of a number, in one order whichever of them is given. Any other word has only its own.

    >>> numerals("2"), numerals("Two"), numerals("12,500"), numerals("owl")
    (['two', '2'], ['two', '2'], ['12500', '12,500'], ['owl'])
    """
    digits = word.replace(",", "") if "," in word and _GROUPED.fullmatch(word) else _DIGITS.get(word.lower(), word)
    return [_NAMES[digits], digits] if digits in _NAMES else [word] if digits == word else [digits, word]
