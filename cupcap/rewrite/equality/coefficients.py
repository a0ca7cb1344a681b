"""The numbers that multiply diagrams: whole ones are exact, and floats agree up to rounding.

OverflowError here means that a float could not hold one, for being too large or too small.
"""

import cmath
from fractions import Fraction
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Scalar
from cupcap.diagrams.parameters import is_symbolic

TOLERANCE = 1e-12
OUT_OF_RANGE = "The scalars of these diagrams multiply to a number that a float cannot hold."

Coefficient = Any
"""An int or a Fraction, which is exact, a float, a complex or a SymPy expression."""


def coefficient_of(diagram: Diagram) -> Coefficient:
    """Return the product of a diagram's scalars, which is zero only if one of them is."""
    scalar = diagram.wiring.scalar
    if not scalar and Scalar(0) not in diagram.net.nodes:
        raise OverflowError
    return scalar


def agree(one: Coefficient, other: Coefficient) -> bool:
    """Compare whole numbers exactly, and floats up to the rounding that another order of arithmetic causes."""
    if isinstance(one, int | Fraction) and isinstance(other, int | Fraction):
        return one == other
    if is_symbolic(one) or is_symbolic(other):
        ratio = (one / other).simplify() if other else (one + 1).simplify()
        return bool(ratio.is_number and ratio.is_finite) and cmath.isclose(ratio, 1, rel_tol=TOLERANCE)
    if not (cmath.isfinite(one) and cmath.isfinite(other)):
        raise OverflowError
    return cmath.isclose(one, other, rel_tol=TOLERANCE)


def divide(one: Coefficient, other: Coefficient) -> Coefficient:
    """Divide numbers that are not zero, exactly if they are whole."""
    if not (quotient := one / (Fraction(other) if isinstance(other, int) else other)):
        raise OverflowError
    return quotient
