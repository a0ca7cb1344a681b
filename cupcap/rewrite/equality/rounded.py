"""Sums of floats in which a small term is never taken for the rounding of a large one.

>>> large = Rounded.of(1e20)
>>> (large + 1 - large).is_rounding, (Rounded.of(0.1) + 0.2 - 0.3).is_rounding
(False, True)
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from fractions import Fraction
from functools import wraps
from typing import Any

from cupcap.diagrams.parameters import is_symbolic

TOLERANCE = 1e-12
"""How far a float may be from the number that it stands for, as a share of it."""

# Enough digits to add the least float to the greatest.
_WIDE = Context(prec=700, Emin=MIN_EMIN, Emax=MAX_EMAX)
_TOLERANCE, _OF_LEAST, _ZERO = Decimal(TOLERANCE), Decimal("1e-9"), Decimal(0)


def _arithmetic(method: Callable[[Rounded, Rounded], Rounded]) -> Callable[[Rounded, Any], Any]:
    """Take any number as the other operand. Beside a symbol, this is only a float."""

    @wraps(method)
    def operation(self: Rounded, other: Any) -> Any:
        if is_symbolic(other):
            return getattr(other * 0 + self.number, method.__name__)(other)
        with localcontext(_WIDE):
            return method(self, Rounded.of(other))

    return operation


@dataclass(frozen=True, slots=True)
class Rounded:
    """A number that is worked out from floats, with no rounding but what they came with."""

    real: Decimal
    imag: Decimal
    error: Decimal
    """How far that rounding may have moved it."""
    least: Decimal
    """The size of the least term in it."""

    @staticmethod
    def of(number: Any) -> Rounded:
        """Read a whole number or a fraction, which is exact, or a float or a complex."""
        if isinstance(number, Rounded):
            return number
        with localcontext(_WIDE):
            if isinstance(number, int | Fraction):
                real = Decimal(number.numerator) / number.denominator
                return Rounded(real, _ZERO, _ZERO, abs(real))
            real, imag = Decimal(number.real), Decimal(number.imag)
            if not (real.is_finite() and imag.is_finite()):
                raise OverflowError
            size = max(abs(real), abs(imag))
            return Rounded(real, imag, _TOLERANCE * size, size)

    @property
    def size(self) -> Decimal:
        """The greater of its two parts."""
        return max(self.real.copy_abs(), self.imag.copy_abs())

    @property
    def number(self) -> complex:
        """The nearest float or complex."""
        return complex(self) if self.imag else float(self.real)

    @property
    def is_rounding(self) -> bool:
        """Whether it is zero but for rounding: within the error of its terms, and far less than any one of them."""
        return self.size <= min(self.error, _WIDE.multiply(_OF_LEAST, self.least))

    def __complex__(self) -> complex:
        return complex(float(self.real), float(self.imag))

    def __bool__(self) -> bool:
        return bool(self.size)

    def __neg__(self) -> Rounded:
        return Rounded(self.real.copy_negate(), self.imag.copy_negate(), self.error, self.least)

    @_arithmetic
    def __add__(self, other: Rounded) -> Rounded:
        least = min(self.least, other.least) or self.least or other.least
        return Rounded(self.real + other.real, self.imag + other.imag, self.error + other.error, least)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    @_arithmetic
    def __mul__(self, other: Rounded) -> Rounded:
        a, b, c, d, one, two = self.real, self.imag, other.real, other.imag, self.size, other.size
        error, least = self.error * two + one * other.error, min(self.least * two, one * other.least)
        return Rounded(a * c - b * d, a * d + b * c, error, least)

    __radd__, __rmul__ = __add__, __mul__

    def inverse(self) -> Rounded:
        """Return 1 over it."""
        with localcontext(_WIDE):
            square = self.real**2 + self.imag**2
            return Rounded(self.real / square, -self.imag / square, self.error / square, self.least / square)
