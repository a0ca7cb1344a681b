"""Multiplying and writing numbers of any size."""

from collections.abc import Iterable
from math import frexp, ldexp

from cupcap.errors import LimitError

MAX_DIGITS = 4300
"""Python reads and writes no longer whole number in decimal."""

_LONG = 10**MAX_DIGITS


def multiply(numbers: Iterable[complex]) -> complex:
    """Multiply whole numbers exactly, and floats so that only the result, and no step on the way, must fit in one.

    >>> multiply([0.5] * 2000 + [2] * 2001)
    2.0
    """
    value: complex = 1
    exponent = 0
    for number in numbers:
        if isinstance(value, int) and isinstance(number, int):
            value *= number
        else:
            (this, these), (that, those) = _split(value), _split(number)
            value, exponent = this * that, exponent + these + those
    try:
        return _scaled(value, exponent) if exponent else value
    except OverflowError:
        raise LimitError("The scalars of this diagram multiply to a number that a float cannot hold.") from None


def is_long(number: complex) -> bool:
    """Whether a whole number has too many digits to be written in decimal."""
    return isinstance(number, int) and abs(number) >= _LONG


def number_text(number: complex) -> str:
    """Write a number as Python reads it."""
    return f"{number:#x}" if is_long(number) else repr(number)


def _split(number: complex) -> tuple[complex, int]:
    """Return a number near 1, and the power of two that makes up the rest."""
    if isinstance(number, int):
        return number / (1 << number.bit_length()), number.bit_length()
    exponent = frexp(max(abs(number.real), abs(number.imag)))[1]
    return _scaled(number, -exponent), exponent


def _scaled(number: complex, exponent: int) -> complex:
    real = ldexp(number.real, exponent)
    return complex(real, ldexp(number.imag, exponent)) if isinstance(number, complex) else real
