"""What is written on a picture: names, roles, types and numbers. A user's text stays text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from cupcap.diagrams.generators import Box
from cupcap.diagrams.types import Ty
from cupcap.render.picture import Run, Runs
from cupcap.rewrite.separation.factors import sides_of

_MATHEMATICS = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])+)\$")
# Controls, and the marks that reorder what follows them. Joiners belong to their scripts, and stay.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain(text: str, style: str = "plain") -> Runs:
    """Return text as one run, with anything that cannot be seen spelt as Python would spell it."""
    shown = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return (Run(unicodedata.normalize("NFC", shown), style),) if shown else ()


@lru_cache(maxsize=1 << 10)
def type_runs(wire: Ty) -> Runs:
    """Write a type with its adjoints raised."""
    letter = "r" if wire.z > 0 else "l"
    adjoints = letter * abs(wire.z) if abs(wire.z) <= 4 else f"{abs(wire.z)}{letter}"
    return plain(wire.name, "italic" if wire.name.isalpha() else "plain") + plain(adjoints, "raised")


def number_runs(value: complex) -> Runs:
    """Write a scalar briefly."""
    if isinstance(value, int):
        from cupcap.backends.contraction.limits import amount

        text = "-" * (value < 0) + amount(abs(value))
    else:
        text = f"{value:.4g}".replace("j", "i").removeprefix("0+")
    return plain(text.replace("-", "−"))


class Labeller:
    """The labels of some boxes. Those with one name and different roles also show their roles."""

    def __init__(self, boxes: Iterable[Box], labels: Mapping[Any, str], math: bool) -> None:
        self._labels, self._math = labels, math
        self._roles: dict[str, set[str | None]] = {}
        for box in boxes:
            self._roles.setdefault(box.name, set()).add(box.role)

    def text(self, text: str) -> Runs:
        """Return a user's text, with what is between dollars as mathematics if that was asked for."""
        if not self._math:
            return plain(text)
        pieces = _MATHEMATICS.split(text)
        return tuple(
            run
            for at, piece in enumerate(pieces)
            for run in (plain(piece, "math") if at % 2 else plain(piece.replace(r"\$", "$")))
        )

    def word(self, word: str) -> Runs:
        """Return the name over an outline."""
        return self.text(self._labels.get(word, word))

    def box(self, box: Box, word: str = "") -> Runs:
        """Return a box's label. Inside the outline of `word`, that word's name need not be said again."""
        given = self._labels.get(box.undaggered, self._labels.get(box.name))
        name, sides = sides_of(box.name)
        role = (box.role or "") if len(self._roles.get(box.name, ())) > 1 else ""
        if word and name.casefold() == word.casefold():
            return plain(" ".join([*sides, role]).strip(), "italic")
        if given is not None:
            return self.text(given) + plain("†" * box.is_dagger, "raised")
        marks = "".join(f"({side})" for side in sides) + "†" * box.is_dagger
        return self.word(name) + plain(marks, "raised") + plain(role, "lowered")
