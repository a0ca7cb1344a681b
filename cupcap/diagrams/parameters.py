"""What generators carry: parameters, which may be symbolic, and arrays. SymPy is loaded only by those who use it."""

from __future__ import annotations

import cmath
import sys
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from numbers import Complex, Integral, Rational, Real
from typing import Any

from cupcap.errors import DiagramError

Parameter = Any
"""An int, a float, a complex, a `Fraction` or a SymPy expression."""
Values = Mapping[Any, Parameter]
"""A parameter for each of some SymPy symbols, or for their names."""


def is_symbolic(value: object) -> bool:
    """Whether a value is a SymPy expression."""
    return "sympy" in sys.modules and isinstance(value, sys.modules["sympy"].Expr)


def is_exact(value: object) -> bool:
    """Whether a value is a fraction or a SymPy expression, which no array library has a type for."""
    return type(value) is Fraction or is_symbolic(value)


def numeric(value: Parameter) -> Parameter:
    """Round a fraction or a SymPy number to a float or a complex. Anything else stays as it is."""
    if not is_exact(value) or symbols_of([value]):
        return value
    return complex(value) if is_symbolic(value) and not value.is_real else float(value)


def parameter(value: Any, owner: str) -> Parameter:
    """Check a parameter, and make it one of Python's own numbers if it can be, so that equal ones hash alike."""
    if is_symbolic(value):
        sympy = sys.modules["sympy"]
        if value.has(sympy.nan, sympy.oo, -sympy.oo, sympy.zoo):
            raise DiagramError(f"{owner} must be finite, not {value}.")
        if value.is_Rational:
            value = Fraction(value.p, value.q)
        elif value.is_number and value.has(sympy.Float):
            value = float(value) if value.is_real else complex(value)
        else:
            return value
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Rational):
        return int(value.numerator) if value.denominator == 1 else Fraction(value)
    if isinstance(value, Complex) and cmath.isfinite(value):
        return float(value) if isinstance(value, Real) else complex(value)
    raise DiagramError(f"{owner} must be a finite number, a fraction or a SymPy expression, not {value!r}.")


def symbols_of(values: Iterable[Parameter]) -> set[Any]:
    """Return the free symbols of some parameters."""
    return {symbol for value in values if is_symbolic(value) for symbol in value.free_symbols}


def checked_values(values: Values) -> dict[Any, Parameter]:
    """Check what `subs` was given."""
    if not isinstance(values, Mapping):
        raise DiagramError(f"subs needs a mapping, as in subs({{x: 0.5}}), not a {type(values).__name__}.")
    for symbol in values:
        if not (isinstance(symbol, str) or getattr(symbol, "is_Symbol", False)):
            raise DiagramError(f"subs gives values to SymPy symbols or to their names, not to {symbol!r}.")
    return {symbol: parameter(value, f"The value of {symbol}") for symbol, value in values.items()}


def substituted(value: Parameter, values: Values) -> Parameter:
    """Put values in the place of a parameter's symbols, all at once."""
    given = {symbol: values.get(symbol, values.get(symbol.name)) for symbol in symbols_of([value])}
    found = [(symbol, image) for symbol, image in given.items() if image is not None]
    return value.subs(found, simultaneous=True) if found else value


def spell_parameter(value: Parameter) -> str:
    """Write a parameter as Python reads it, given `Fraction` and SymPy's names."""
    return str(sys.modules["sympy"].srepr(value)) if is_symbolic(value) else repr(value)


def frozen_array(data: Any, owner: str) -> Any:
    """Return a copy of an array that nobody can change. Its entries are numbers or parameters."""
    import numpy as np

    try:
        array = np.asarray(data).copy()
    except ValueError:
        raise DiagramError(f"{owner} has rows of different lengths.") from None
    except (TypeError, RuntimeError):
        raise DiagramError(
            f"{owner} is copied into NumPy, which this {type(data).__name__} does not allow. "
            "Give a tensor with gradients, or on another device, to evaluate instead."
        ) from None
    if not array.size:
        raise DiagramError(f"{owner} has no entries.")
    if np.any(getattr(data, "mask", False)):
        raise DiagramError(f"{owner} has masked entries. Fill them first.")
    if array.dtype.kind == "O":
        entries = [parameter(entry, f"Each entry of {owner[0].lower()}{owner[1:]}") for entry in array.flat]
        exact = any(not isinstance(entry, int | float | complex) for entry in entries)
        array = np.array(entries, object if exact else None).reshape(array.shape)
    elif array.dtype.kind not in "fciub" or array.dtype.char in "gG":
        raise DiagramError(f"{owner} must hold numbers of at most double precision, but it holds {array.dtype}.")
    elif not np.isfinite(array).all():
        raise DiagramError(f"{owner} holds NaN or infinity.")
    array.flags.writeable = False
    return array


def array_key(array: Any) -> Hashable:
    """Return a small value that is equal for arrays of equal shape and entries, whatever their number types."""
    from hashlib import sha256

    if array.dtype.kind == "O" or (array.dtype.kind in "iu" and abs(array.astype(float)).max() >= 2**53):
        return array.shape, tuple(array.ravel().tolist())
    # Adding zero turns -0.0 into 0.0.
    entries = array.astype(complex) if array.dtype.kind == "c" and array.imag.any() else array.real.astype(float)
    return array.shape, sha256((entries + 0.0).tobytes()).digest()
