"""A rule's variables: finding the values that make its parameters and phases those of a diagram."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from cupcap.diagrams.parameters import Parameter, is_symbolic, parameter, substituted, symbols_of
from cupcap.rewrite.node_labels import add_turns

Binding = tuple[tuple[Any, Parameter], ...]
"""Symbols, each with its value."""


class Constraint(NamedTuple):
    """An expression of a rule's, and the value that it must have. Phases need agree only modulo a whole turn."""

    expression: Parameter
    value: Parameter
    is_phase: bool = False


def solve(constraints: Iterable[Constraint]) -> Binding | None:
    """Find each variable from a constraint that is linear in it and has no other unknown, and then check them all.

    >>> from sympy.abc import a, b
    >>> solve([Constraint(a + b, 5), Constraint(2 * a, 4)])
    ((a, 2), (b, 3))
    """
    values: dict[Any, Parameter] = {}
    pending = list(constraints)
    while pending:
        later = []
        for constraint in pending:
            unknown = [*symbols_of([constraint.expression]).difference(values)]
            if len(unknown) == 1 and (value := _isolated(constraint, unknown[0], values)) is not None:
                if not admits(unknown[0], value):
                    return None
                values[unknown.pop()] = value
            if unknown:
                later.append(constraint)
            elif not _is_met(constraint, values):
                return None
        if len(later) == len(pending):
            return None
        pending = later
    return tuple(values.items())


def admits(symbol: Any, value: Parameter) -> bool:
    """Whether a value is known to have what a symbol assumes, such as being whole or positive."""
    if len(assumed := symbol.assumptions0) == 1:
        return True
    known = symbol.xreplace({symbol: value + 0 * symbol})
    return all(getattr(known, f"is_{name}") is truth for name, truth in assumed.items())


def _isolated(constraint: Constraint, symbol: Any, values: Mapping[Any, Parameter]) -> Parameter | None:
    expression, value, _ = constraint
    if expression.is_Symbol:
        return value
    offset, rest = expression.as_independent(symbol, as_Add=True)
    slope, rest = rest.as_independent(symbol, as_Add=False)
    if rest != symbol or not (slope := substituted(slope, values)):
        return None
    return parameter((value - substituted(offset, values)) / slope, "A variable's value")


def _is_met(constraint: Constraint, values: Mapping[Any, Parameter]) -> bool:
    expression, value, is_phase = constraint
    if is_symbolic(expression):
        expression = values[expression] if expression.is_Symbol else substituted(expression, values)
        expression = parameter(expression, "A rule's parameter")
    return bool(expression == value) or (
        is_phase and not isinstance(expression, complex) and _same_turn(expression, value)
    )


def _same_turn(one: Parameter, other: Parameter) -> bool:
    # Adding to a phase that is not zero reduces the sum.
    return bool(add_turns(one, 1) == add_turns(other, 1))
