"""What the network sees of a token: its word, its shape and its affixes."""

import re
from zlib import crc32

AFFIX_ROWS = 8192
"""Shapes and affixes are hashed into a table with this many rows."""

REACH = 16
"""Arcs longer than this share one score for their length."""

_SPELLINGS = {
    **dict.fromkeys("‘’‚‛′´`ʼ", "'"),
    **dict.fromkeys("“”„‟″«»", '"'),
    **dict.fromkeys("—―", "--"),
    **dict.fromkeys("‐‑–−", "-"),
    **dict.fromkeys("•◦▪‣·", "*"),
    **dict.fromkeys("£€¥₹", "$"),
    "…": "...",
}
_PLAIN = str.maketrans(_SPELLINGS)
_DIGITS = str.maketrans("123456789", "000000000")
_RUN = re.compile(r"(.)\1{2,}")


def plain(form: str) -> str:
    """Spell typographic punctuation as a typewriter would."""
    return (form if form.isascii() else form.translate(_PLAIN)).replace("''", '"')


def word(form: str) -> str:
    """Return the key of a token's word vector."""
    return plain(form).lower().translate(_DIGITS)


def shape(form: str) -> str:
    """Reduce a token to its pattern of capitals, small letters and digits.

    >>> shape("Harbour"), shape("B-52s")
    ('Xxx', 'X-00x')
    """
    if form.isalpha() and form.islower():
        return "x"
    kinds = ("X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in plain(form[:24]))
    return _RUN.sub(r"\1\1", "".join(kinds))[:6]


def affixes(form: str) -> list[int]:
    """Return the rows of a token's shape, prefix and suffixes."""
    key = word(form)
    parts = ("#" + shape(form), "<" + key[:2], ">" + key[-1:], "2" + key[-2:], "3" + key[-3:], "4" + key[-4:])
    return [crc32(part.encode("utf-8", "replace")) % AFFIX_ROWS for part in parts]
