"""Types, numbers, arrays and SymPy expressions as JSON. What JSON has no form for is an object of one named field."""

import cmath
from fractions import Fraction
from functools import lru_cache
from math import prod
from numbers import Integral
from typing import Any

from cupcap.diagrams.arithmetic import MAX_DIGITS, is_long
from cupcap.diagrams.parameters import is_symbolic
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError, LimitError, import_extra

MAX_NESTING = 100
MAX_CONSTANT_NESTING = 8
MAX_POWER = 1_000

# A file can name these of SymPy's classes and constants, and nothing else. None of them is evaluated as it is read.
_FUNCTIONS = [
    "Add",
    "Mul",
    "Pow",
    "Mod",
    "Abs",
    "Min",
    "Max",
    "exp",
    "log",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "atan2",
    "sinh",
    "cosh",
    "tanh",
    "re",
    "im",
    "arg",
    "sign",
    "conjugate",
    "floor",
    "ceiling",
]
_ENTRIES: dict[str, set[type]] = {"b": {bool}, "i": {int}, "u": {int}, "f": {int, float}, "c": {int, float}}
_CONSTANTS = ("pi", "E", "I")


@lru_cache(maxsize=1 << 10)
def write_type(ty: Ty) -> list[tuple[Any, ...]]:
    """List a type's wires: a name and an adjoint each, then a rank for a bond, and then `True` for a thick wire."""
    return [(wire.name, wire.z, wire.rank, True)[: 4 if wire.is_doubled else 3 if wire.rank else 2] for wire in ty]


def read_type(wires: Any, name: str) -> Ty:
    """Undo `write_type`."""
    if not isinstance(wires, list) or not all(
        isinstance(wire, list) and len(wire) > 1 and type(wire[1]) is int and wire[3:] in ([], [True]) for wire in wires
    ):
        raise DiagramError(f'"{name}" must be a list of wires, each a name and a whole number of adjoints.')
    return Ty.join([_read_wire(*wire) for wire in wires])


def _read_wire(name: str, z: int, rank: int | None = None, is_doubled: bool = False) -> Ty:
    basic = Ty(name) if rank is None else Ty.bond(rank)
    basic = basic.doubled if is_doubled else basic
    return basic.adjoint(z) if z else basic


def write_value(value: Any) -> Any:
    """Turn an attribute into what JSON can hold."""
    if value is None or isinstance(value, str | bool | float):
        return value
    if isinstance(value, tuple | list):
        return [*map(write_value, value)]
    if isinstance(value, Ty):
        return {"type": write_type(value)}
    if is_symbolic(value):
        tree = _write_expression(value, 0)
        _measure(value)
        return {"expression": tree}
    if isinstance(value, Integral):
        if is_long(int(value)):
            raise LimitError(f"A whole number in JSON may have {MAX_DIGITS:,} digits, and one here has more.")
        return int(value)
    if isinstance(value, Fraction):
        return {"fraction": write_value(value.as_integer_ratio())}
    if isinstance(value, complex):
        return {"complex": [value.real, value.imag]}
    if hasattr(value, "dtype"):
        entries = (value.ravel().view(value.real.dtype) if value.dtype.kind == "c" else value.ravel()).tolist()
        return {"array": [value.dtype.name, value.shape, write_value(entries) if value.dtype.kind == "O" else entries]}
    raise DiagramError(f"JSON cannot hold an attribute that is a {type(value).__name__}.")


def read_value(value: Any, depth: int = 0) -> Any:
    """Undo `write_value`."""
    if isinstance(value, list):
        return tuple([read_value(item, _deeper(depth)) for item in value])
    if not isinstance(value, dict):
        return value
    try:
        match list(value.items()):
            case [("type", wires)]:
                return read_type(wires, "type")
            case [("fraction", [int(numerator), int(denominator)])]:
                return Fraction(numerator, denominator)
            case [("complex", [int() | float() as real, int() | float() as imaginary])]:
                return complex(real, imaginary)
            case [("array", [str(dtype), list(shape), list(entries)])]:
                return _read_array(dtype, shape, entries, depth)
            case [("expression", tree)]:
                expression = _read_expression(import_extra("sympy", "sympy"), tree, 0)
                _measure(expression)
                return expression
    except (TypeError, ValueError, ArithmeticError):
        pass
    raise DiagramError(f"{str(value)[:80]} is no type, fraction, complex number, array or expression.")


def _read_array(name: str, shape: list[int], entries: list[Any], depth: int) -> Any:
    import numpy as np

    if not all(type(size) is int and size > 0 for size in shape):
        raise ValueError
    if name == "object":
        array = np.empty(len(entries), object)
        array[:] = read_value(entries, depth)
        return array.reshape(shape)
    dtype = np.dtype(name)
    allowed = _ENTRIES.get(dtype.kind, set())
    if not set(map(type, entries)) <= allowed or len(entries) != prod(shape) * (1 + (dtype.kind == "c")):
        raise ValueError
    with np.errstate(over="raise"):
        return np.array(entries, np.zeros(0, dtype).real.dtype).view(dtype).reshape(shape)


def _write_expression(expression: Any, depth: int) -> Any:
    name = type(expression).__name__
    if name == "Symbol":
        return ["Symbol", expression.name, expression.assumptions0]
    if expression.is_Rational:
        return ["Rational", *write_value([expression.p, expression.q])]
    if expression.is_Float and expression == type(expression)(float(expression)):
        return float(expression)
    if not expression.args and not expression.is_Symbol and str(expression) in _CONSTANTS:
        return str(expression)
    if name in _FUNCTIONS and type(expression) is getattr(import_extra("sympy", "sympy"), name):
        return [name, *[_write_expression(argument, _deeper(depth)) for argument in expression.args]]
    raise DiagramError(
        f"JSON cannot hold {expression}, a {name}. It holds symbols, numbers and {', '.join(_FUNCTIONS)}."
    )


def _read_expression(sympy: Any, tree: Any, depth: int) -> Any:
    match tree:
        case float():
            return sympy.Float(tree)
        case str() if tree in _CONSTANTS:
            return getattr(sympy, tree)
        case ["Symbol", str(name), dict(assumptions)] if all(type(fact) is bool for fact in assumptions.values()):
            return sympy.Symbol(name, **assumptions)
        case ["Rational", int(numerator), int(denominator)]:
            return sympy.Rational(numerator, denominator)
        case [str(name), *trees] if name in _FUNCTIONS:
            arguments = [_read_expression(sympy, argument, _deeper(depth)) for argument in trees]
            return getattr(sympy, name)(*arguments, evaluate=False)
    raise ValueError


def _measure(expression: Any) -> tuple[int, float]:
    """Return an expression's height, and the product of its nested exponents. Refuse one that would stall SymPy.

    SymPy works out 9**9**9 exactly when it meets it, and the time that it takes over a constant doubles at each level.
    """
    if not expression.args:
        return 0, 1
    heights, powers = zip(*map(_measure, expression.args), strict=True)
    height, power = max(heights) + 1, max(powers)
    if expression.is_number and height > MAX_CONSTANT_NESTING:
        raise LimitError(f"A constant in JSON may nest {MAX_CONSTANT_NESTING} deep, and one here is deeper.")
    sympy, exponent = import_extra("sympy", "sympy"), expression.args[-1]
    if expression.is_Pow or (isinstance(expression, sympy.exp) and exponent.has(sympy.log)):
        power *= max([1, *[abs(complex(part)) for part in sympy.preorder_traversal(exponent) if part.is_number]])
    if power > MAX_POWER:
        raise LimitError(f"An expression in JSON may have powers up to {MAX_POWER:,}, and one here is higher.")
    if expression.is_number and not cmath.isfinite(complex(expression)):
        raise DiagramError(f"A constant in JSON must be within the range of a float, and {expression} is not.")
    return height, power


def _deeper(depth: int) -> int:
    if depth >= MAX_NESTING:
        raise LimitError(f"A value in JSON may nest {MAX_NESTING} deep, and one here is deeper.")
    return depth + 1
