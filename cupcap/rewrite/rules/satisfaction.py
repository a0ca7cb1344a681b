"""Testing an equation against tensors."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from random import Random
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.parameters import Parameter
from cupcap.errors import DiagramError
from cupcap.rewrite.rules.variables import admits
from cupcap.rewrite.valuation import Valuation

_SAMPLES = 4
# What is left of terms that cancel, in double precision.
_NOISE = 1e-14


def samples(symbols: Sequence[Any]) -> Iterator[dict[Any, Parameter]]:
    """Yield a few values for some variables, the same each time, and such that no likely identity holds by chance."""
    rng = Random(0)
    for _ in range(_SAMPLES if symbols else 1):
        yield {symbol: _sample(symbol, rng) for symbol in symbols}


def _sample(symbol: Any, rng: Random) -> Parameter:
    fractions = [Fraction(rng.randrange(-1996, 1996), 997) for _ in range(30)]
    for value in [*fractions, *rng.sample(range(-9, 10), 19)]:
        if admits(symbol, value):
            return value
    raise DiagramError(f"No rational number has all that the variable {symbol} assumes. Test an `instance` instead.")


def have_one_value(lhs: Diagram, rhs: Diagram, tensors: Any, dims: Any) -> bool:
    """Compare two values up to rounding. Both sides are evaluated together, so either can fix the size of a wire."""
    evaluate = Valuation.module().evaluate
    gap, total = (abs(evaluate(both, tensors, dims)).reshape(-1) for both in (lhs - rhs, lhs + rhs))
    precision = str(gap.dtype)
    if "float" not in precision:
        return not any(entry and not _is_noise(entry) for entry in gap.tolist())
    tolerance = 1e-2 if "16" in precision else 1e-4 if "32" in precision else 1e-9
    return float(gap.max()) <= tolerance * float(total.max()) + _NOISE


def _is_noise(entry: Any) -> bool:
    return not getattr(entry, "free_symbols", None) and float(entry) <= _NOISE
