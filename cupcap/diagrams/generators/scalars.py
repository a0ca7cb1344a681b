"""Numbers, as nodes."""

from __future__ import annotations

import cmath
from collections.abc import Callable, Mapping
from numbers import Complex, Integral, Real
from typing import Any, ClassVar

from cupcap.diagrams.arithmetic import number_text
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators.protocol import Generator
from cupcap.diagrams.printing import Speller
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import DiagramError


class Scalar(Generator):
    """A number, as a node without wires. `2 * f` is `Scalar(2) @ f`.

    >>> Scalar(2 - 1j).dagger().value
    (2+1j)
    """

    kind = outline = "scalar"
    defaults: ClassVar[Mapping[str, Any]] = {"value": None}
    wires_as = "multiplied"

    def __init__(self, value: complex) -> None:
        number: object = value
        if isinstance(number, Integral):
            self._value: complex = int(number)
        elif isinstance(number, Complex) and cmath.isfinite(number):
            self._value = float(number) if isinstance(number, Real) else complex(number)
        else:
            raise DiagramError(f"A scalar is a finite number, not {value!r}.")
        self._shape(UNIT, UNIT, ("scalar", self._value))

    @property
    def value(self) -> complex:
        """The number: an int, a float or a complex."""
        return self._value

    def dagger(self) -> Scalar:
        return Scalar(self._value.conjugate())

    @classmethod
    def from_attributes(cls, dom: Ty, cod: Ty, **attributes: Any) -> Diagram:
        return Scalar(**{**cls.defaults, **attributes})

    def reflected(self, dagger: Callable[[Diagram], Diagram]) -> Diagram:
        return self.dagger()

    def conjugated(self, conjugate: Callable[[Diagram], Diagram]) -> Diagram:
        return self.dagger()

    def spell(self, speller: Speller) -> str:
        return f"Scalar({number_text(self._value)})"
