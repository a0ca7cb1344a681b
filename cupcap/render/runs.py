"""Text, types, numbers and phases as runs of styled text. A user's text stays text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from cupcap.diagrams.parameters import Parameter, is_symbolic
from cupcap.diagrams.types import Ty
from cupcap.render.picture import Run, Runs

# Controls, and the marks that reorder what follows them. Joiners belong to their scripts, and stay.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_NAMES = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_GREEK = dict(zip(_NAMES.split(), "αβγδεζηθικλμνξπρστφχψω", strict=True))
_ROOTS = {"√2": 2**0.5, "-√2": -(2**0.5), "1/√2": 0.5**0.5, "-1/√2": -(0.5**0.5)}
_MOST_PARAMETERS = 6


@lru_cache(maxsize=1 << 12)
def plain(text: str, style: str = "plain") -> Runs:
    """Return text as one run, with anything that cannot be seen spelt as Python would spell it."""
    if not text:
        return ()
    shown = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return (Run(unicodedata.normalize("NFC", shown), style),)


@lru_cache(maxsize=1 << 10)
def type_runs(wire: Ty) -> Runs:
    """Write a type with its adjoints raised. A bond has its rank lowered."""
    letter = "r" if wire.z > 0 else "l"
    adjoints = plain(letter * abs(wire.z) if abs(wire.z) <= 4 else f"{abs(wire.z)}{letter}", "raised")
    if wire.rank:
        return plain("k", "italic") + plain(str(wire.rank), "lowered") + adjoints
    return plain(wire.name, "italic" if wire.name.isalpha() else "plain") + adjoints


def number_runs(value: Parameter, exact: bool = False) -> Runs:
    """Write a number or an expression. A float has four digits, unless it is to be `exact`."""
    if is_symbolic(value):
        return _expression_runs(value)
    if isinstance(value, int | Fraction):
        from cupcap.backends.contraction.limits import amount

        text = "-" * (value < 0) + amount(abs(value.numerator))
        if value.denominator > 1:
            text += f"/{amount(value.denominator)}"
    elif root := None if exact else _root(value):
        text = root
    else:
        text = (repr(value).strip("()") if exact else f"{value:.4g}").replace("j", "i").removeprefix("0+")
    return plain(text.replace("-", "−"))


def _root(value: complex) -> str | None:
    """The scalars of the ZX-calculus are best known as roots."""
    return next((text for text, root in _ROOTS.items() if abs(value - root) < 1e-15), None)


def parameter_runs(params: Sequence[Parameter], exact: bool = False) -> Runs:
    """Write a box's parameters in brackets. Of many, only the first few are written."""
    if not params:
        return ()
    shown = [number_runs(value, exact) for value in params[:_MOST_PARAMETERS]]
    if len(params) > _MOST_PARAMETERS:
        shown[-1] = plain("…")
    return plain("(") + sum((plain(", ") + runs for runs in shown[1:]), shown[0]) + plain(")")


def phase_runs(turns: Parameter, exact: bool = False) -> Runs:
    """Write a number of half turns as an angle, such as 3π/4. No angle is written for 0."""
    if is_symbolic(turns):
        divisor = turns.as_coeff_Mul(rational=True)[0].q
        runs = _expression_runs(turns * divisor)
        runs = plain("(") + runs + plain(")") if (turns * divisor).is_Add else runs
        return runs + plain("π" if divisor == 1 else f"π/{divisor}")
    if not turns:
        return ()
    near = Fraction(turns).limit_denominator(1 << 16)
    # A float that was typed as 0.37 is not a fraction to its reader, but 1 / 3 and 5 / 64 are.
    is_simple = near.denominator <= 16 or abs(near.numerator) == 1 or near.denominator % 5
    if not (near and is_simple and near.denominator <= 1024 and abs(near - turns) <= (0 if exact else 1e-12)):
        return number_runs(float(turns), exact) + plain("π")
    times = {1: "", -1: "−"}.get(near.numerator, str(near.numerator).replace("-", "−"))
    return plain(f"{times}π" if near.denominator == 1 else f"{times}π/{near.denominator}")


def with_greek(text: str) -> str:
    """Write the names of Greek letters in an expression as those letters."""
    return re.sub("[A-Za-z]+", lambda name: _GREEK.get(name[0], name[0]), text)


def _expression_runs(expression: Any) -> Runs:
    """Write a SymPy expression on one line, with its symbols in italics and its whole powers raised."""
    runs: Runs = ()
    for at, piece in enumerate(_printer().doprint(expression).split("\0")):
        if at % 2:
            name, _, index = piece.partition("_")
            name, index = (name, index) if name and index else (piece, "")
            runs += plain(_GREEK.get(name, name), "italic") + plain(index, "lowered")
            continue
        for power, text in enumerate(re.split(r"\*\*(\d+)(?![.\d])", piece)):
            text = text.replace("**", "^").replace("*", "·").replace("-", "−")
            runs += plain(text, "raised" if power % 2 else "plain")
    return runs


@cache
def _printer() -> Any:
    from sympy.printing.str import StrPrinter

    class NamesApart(StrPrinter):  # type: ignore[misc]
        """Sets each symbol's name between NULs, so that it is not taken for operators."""

        def _print_Symbol(self, symbol: Any) -> str:
            return "\0" + str(symbol.name).replace("\0", r"\x00") + "\0"

        def _print_Pi(self, _: Any) -> str:
            return "π"

        def _print_ImaginaryUnit(self, _: Any) -> str:
            return "i"

    return NamesApart({"full_prec": False})
