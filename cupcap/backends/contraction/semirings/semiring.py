"""Semirings: what it means to add and to multiply.

A diagram's value is a sum of products, and any commutative semiring has those.

>>> TROPICAL.multiply(2, TROPICAL.add(3, 4)) == TROPICAL.add(TROPICAL.multiply(2, 3), TROPICAL.multiply(2, 4)) == 5
np.True_
"""

from __future__ import annotations

from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

import numpy as np

from cupcap.diagrams.generators import ColouredSpider, Generator
from cupcap.diagrams.generators.bases import Basis
from cupcap.errors import TensorError


class Range(NamedTuple):
    """The real numbers that a semiring takes as its elements."""

    holds: Callable[[Any], Any]
    text: str


class Semiring:
    """A way to add and to multiply, with their units. Both are associative and commutative, and one distributes.

    NumPy's ufuncs run at NumPy's speed, on the tensors' own number type unless `dtype` names another. Any other
    function of two elements runs on arrays of objects, whose entries may then be sets, say.

    >>> from cupcap import Box, Ty, Word, evaluate
    >>> n = Ty("n")
    >>> fuzzy = Semiring(np.maximum, np.minimum, zero=0, one=1)
    >>> tensors = {"tall": [0.9, 0.4], "likes": [[0.2, 0.7], [0.6, 0.1]]}
    >>> evaluate(Word("tall", n) >> Box("likes", n, n), tensors, semiring=fuzzy)
    array([0.4, 0.7])
    """

    range: Range | None = None

    def __init__(
        self,
        add: Callable[[Any, Any], Any],
        multiply: Callable[[Any, Any], Any],
        zero: Any,
        one: Any,
        dtype: Any = None,
        name: str = "given",
    ) -> None:
        if not (callable(add) and callable(multiply)):
            raise TensorError(f"A semiring adds and multiplies with functions, not with {add!r} and {multiply!r}.")
        self.is_vectorised = isinstance(add, np.ufunc) and isinstance(multiply, np.ufunc)
        self.add: Any = add if self.is_vectorised else np.frompyfunc(add, 2, 1, identity=boxed(zero))
        self.multiply: Any = multiply if self.is_vectorised else np.frompyfunc(multiply, 2, 1)
        self.zero, self.one, self.name = zero, one, name
        dtype = object if not self.is_vectorised else bool if dtype is None and isinstance(one, bool) else dtype
        self.dtype = None if dtype is None else np.dtype(dtype)
        if not (add(zero, one) == multiply(one, one) == one and add(zero, zero) == multiply(zero, one) == zero):
            raise TensorError(
                f"{zero!r} and {one!r} are not the zero and the one of this semiring: "
                "zero + one and one × one must be one, and zero + zero and zero × one must be zero."
            )

    def require_meaning(self, node: Generator) -> None:
        """Refuse a node that only numbers give a meaning to."""
        if self is not NUMBERS and isinstance(node, ColouredSpider | Basis):
            raise TensorError(f'Colours and phases have no meaning in the {self.name} semiring: "{node.label}".')

    def __repr__(self) -> str:
        return f"<the {self.name} semiring>"


def boxed(element: Any) -> Any:
    """Put an element in an array without axes, even if it is a tuple."""
    array = np.empty((), object)
    array[()] = element
    return array


def _built_in(name: str, add: np.ufunc, multiply: np.ufunc, zero: float, one: float, elements: Range) -> Semiring:
    semiring = Semiring(add, multiply, zero, one, name=name)
    semiring.range = elements
    return semiring


_WEIGHTS = Range(lambda x: (x >= 0) & (x < inf), "finite numbers from 0 up")

NUMBERS = Semiring(np.add, np.multiply, 0, 1, name="numbers")
BOOLEAN = _built_in("boolean", np.logical_or, np.logical_and, False, True, _WEIGHTS)
TROPICAL = _built_in("tropical", np.minimum, np.add, inf, 0, Range(lambda x: x > -inf, "real numbers and inf"))
VITERBI = _built_in("viterbi", np.maximum, np.multiply, 0.0, 1.0, _WEIGHTS)
LOG = _built_in("log", np.logaddexp, np.add, -inf, 0.0, Range(lambda x: x < inf, "real numbers and -inf"))

SEMIRINGS = {semiring.name: semiring for semiring in (NUMBERS, BOOLEAN, TROPICAL, VITERBI, LOG)}


def semiring_of(choice: Semiring | str | None) -> Semiring:
    """Return a semiring, given itself or its name. `None` is that of the numbers."""
    if choice is None:
        return NUMBERS
    found = SEMIRINGS.get(choice.lower()) if isinstance(choice, str) else choice
    if not isinstance(found, Semiring):
        raise TensorError(f"There is no semiring {choice!r}. Give one of {', '.join(SEMIRINGS)}, or a Semiring.")
    return found


def semiring_inside(frame: Generator, around: Semiring) -> Semiring:
    """Return the semiring in which a frame's insides are evaluated."""
    return semiring_of(getattr(frame, "semiring", None) or around)
