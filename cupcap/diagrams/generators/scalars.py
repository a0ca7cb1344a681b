"""Numbers, as nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

from cupcap.diagrams.arithmetic import multiply, number_text
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators.protocol import Generator
from cupcap.diagrams.parameters import Parameter, Values, is_exact, is_symbolic, parameter, spell_parameter, substituted
from cupcap.diagrams.printing import Speller
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import DiagramError


class Scalar(Generator):
    """A number, a fraction or a SymPy expression, as a node without wires. `2 * f` is `Scalar(2) @ f`.

    >>> Scalar(2 - 1j).dagger().value
    (2+1j)
    """

    kind = outline = "scalar"
    defaults: ClassVar[Mapping[str, Any]] = {"value": None, "factors": ()}
    wires_as = "multiplied"
    _factors: tuple[Parameter, ...] = ()

    def __init__(self, value: Parameter) -> None:
        self._value: Parameter = value if type(value) is int else parameter(value, "A scalar")
        self._shape(UNIT, UNIT, ("scalar", self._value))

    @staticmethod
    def product(scalars: Iterable[Scalar]) -> Scalar:
        """Multiply scalars as numbers, into one that remembers them."""
        factors = tuple([factor for scalar in scalars for factor in scalar._factors or [scalar._value]])
        product = Scalar(multiply(factors))
        product._factors = factors if len(factors) > 1 else ()
        return product

    @property
    def value(self) -> Parameter:
        """The number."""
        return self._value

    @property
    def factors(self) -> tuple[Parameter, ...]:
        """The numbers that it is the product of, if any, for another semiring to multiply. They do not affect `==`."""
        return self._factors

    def _mapped(self, function: Callable[[Parameter], Parameter]) -> Scalar:
        return Scalar.product(Scalar(function(factor)) for factor in self._factors or [self._value])

    def squared(self) -> Scalar:
        """Return its product with its conjugate."""
        value = self._value
        if isinstance(value, complex):
            return Scalar((value * value.conjugate()).real)
        return Scalar(abs(value) ** 2) if is_symbolic(value) and not value.is_real else Scalar.product([self, self])

    def dagger(self) -> Scalar:
        return self._mapped(lambda factor: factor.conjugate())

    @classmethod
    def from_attributes(cls, dom: Ty, cod: Ty, **attributes: Any) -> Diagram:
        scalar, factors = Scalar(attributes.get("value")), attributes.get("factors", ())
        if not isinstance(factors, tuple | list):
            raise DiagramError(f"The factors of a scalar are a list of numbers, not {factors!r}.")
        product = Scalar.product(map(Scalar, factors))
        # Factors that no longer make up the value are a note that is out of date.
        return product if factors and product == scalar else scalar

    def reflected(self, dagger: Callable[[Diagram], Diagram]) -> Diagram:
        return self.dagger()

    def conjugated(self, conjugate: Callable[[Diagram], Diagram]) -> Diagram:
        return self.dagger()

    def parameters(self) -> Iterable[Any]:
        return self._factors or (self._value,)

    def with_values(self, values: Values) -> Diagram:
        return self._mapped(lambda factor: substituted(factor, values))

    def spell(self, speller: Speller) -> str:
        is_spelt = speller.evaluates and is_exact(self._value)
        return f"Scalar({spell_parameter(self._value) if is_spelt else number_text(self._value)})"
