"""Multiplying and writing numbers of any size."""

from collections.abc import Iterable
from fractions import Fraction
from math import frexp, ldexp, prod

from cupcap.diagrams.parameters import Parameter, is_symbolic, parameter
from cupcap.errors import LimitError

MAX_DIGITS = 4300
"""Python reads and writes no longer whole number in decimal."""

_LONG = 10**MAX_DIGITS


def multiply(numbers: Iterable[Parameter]) -> Parameter:
    """Multiply exact numbers exactly, and floats so that only the result, and no step on the way, must fit in one.

    >>> multiply([0.5] * 2000 + [2] * 2001)
    2.0
    """
    value: Parameter = 1
    exponent, symbolic = 0, []
    for number in numbers:
        if isinstance(value, int | Fraction) and isinstance(number, int | Fraction):
            value *= number
        elif is_symbolic(number):
            symbolic.append(number)
        else:
            (this, these), (that, those) = _split(value), _split(number)
            value, exponent = this * that, exponent + these + those
    if exponent and value:
        try:
            value = _scaled(value, exponent)
        except OverflowError:
            value = 0
        if not value:
            raise LimitError("The scalars of this diagram multiply to a number that a float cannot hold.")
    return parameter(prod(symbolic, start=value), "A scalar") if symbolic or type(value) is Fraction else value


def is_long(number: complex) -> bool:
    """Whether a whole number has too many digits to be written in decimal."""
    return isinstance(number, int) and abs(number) >= _LONG


def number_text(number: Parameter) -> str:
    """Write a number as Python reads it, and a fraction or an expression as people do."""
    return f"{number:#x}" if is_long(number) else str(number)


def _split(number: Parameter) -> tuple[complex, int]:
    """Return a number near 1, and the power of two that makes up the rest."""
    if isinstance(number, int | Fraction):
        exponent = number.numerator.bit_length() - number.denominator.bit_length()
        return float(number / Fraction(2) ** exponent), exponent
    exponent = frexp(max(abs(number.real), abs(number.imag)))[1]
    return _scaled(number, -exponent), exponent


def _scaled(number: complex, exponent: int) -> complex:
    real = ldexp(number.real, exponent)
    return complex(real, ldexp(number.imag, exponent)) if isinstance(number, complex) else real
