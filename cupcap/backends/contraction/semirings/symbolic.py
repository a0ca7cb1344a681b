"""The built-in semirings over SymPy's expressions, in which a value is a formula in its entries."""

import operator
from functools import cache
from typing import Any

import sympy

from cupcap.backends.contraction.semirings.semiring import BOOLEAN, LOG, TROPICAL, VITERBI, Semiring

_ARITHMETIC = {
    BOOLEAN: (sympy.Or, sympy.And),
    TROPICAL: (sympy.Min, operator.add),
    VITERBI: (sympy.Max, operator.mul),
    LOG: (lambda a, b: sympy.log(sympy.exp(a) + sympy.exp(b)), operator.add),
}


@cache
def in_symbols(semiring: Semiring) -> Semiring:
    """Return a built-in semiring's counterpart.

    >>> a, b = sympy.symbols("a b")
    >>> in_symbols(TROPICAL).add(a, b), in_symbols(BOOLEAN).multiply(a, 2)
    (Min(a, b), a)
    """
    plus, times = _ARITHMETIC[semiring]
    zero = semiring.zero

    def element(x: Any) -> Any:
        if getattr(x, "free_symbols", None):
            return x
        return bool(x) if semiring is BOOLEAN else int(x) if isinstance(x, float) and x.is_integer() else x

    # SymPy cannot know that a symbol is an element, so the laws of zero are applied here.
    def add(a: Any, b: Any) -> Any:
        a, b = element(a), element(b)
        return b if a == zero else a if b == zero else plus(a, b)

    def multiply(a: Any, b: Any) -> Any:
        a, b = element(a), element(b)
        return element(zero) if zero in (a, b) else times(a, b)

    return Semiring(add, multiply, element(zero), element(semiring.one), name=semiring.name)
