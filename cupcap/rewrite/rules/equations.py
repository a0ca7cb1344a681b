"""Reading an equation between diagrams, written as in Python. Nothing in it is ever run."""

import operator
import re
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from fractions import Fraction
from itertools import tee
from typing import Any, NamedTuple, NoReturn

from cupcap.diagrams.cursor import Cursor
from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Box, Cap, Cup, Frame, Scalar, Spider, Swap, Word
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import LimitError, ParseError

MAX_BRACKETS = 50
MAX_SPIDER_LEGS = 1_000

QUOTED = r""""[^"]*"|“[^”]*”|(?<!\w)'[^']*'|‘[^’]*’"""
_TOKEN = re.compile(
    rf"""(?P<quoted>{QUOTED})
       | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?j?(?!\w))
       | (?P<equals>=>|==?|->|→|⇒)
       | (?P<suffix>\.\w+|†)
       | (?P<name>\w(?:[^\s()@⊗*+>=→⇒,.†"“”-]|-(?=[^\W\d]))*)
       | (?P<sign>>>|\S)""",
    re.VERBOSE,
)

Value = Diagram | Ty | complex | Fraction | str | list[Any] | None
_NUMBER = int | float | complex | Fraction

# Each operator, and how tightly it binds.
_OPERATORS: dict[str, tuple[Callable[[Any, Any], Any], int]] = {
    ">>": (operator.rshift, 1),
    "+": (operator.add, 2),
    "-": (operator.sub, 2),
    "@": (operator.matmul, 3),
    "⊗": (operator.matmul, 3),
    "*": (operator.mul, 3),
    "/": (operator.truediv, 3),
}


def _spider(type: Ty, n_in: int, n_out: int, colour: str | None = None, phase: Any = 0) -> Diagram:
    if len(type) * (n_in + n_out) > MAX_SPIDER_LEGS:
        raise LimitError(f"A spider in a rule file may have {MAX_SPIDER_LEGS:,} legs, and this one has more.")
    return Spider(type, n_in, n_out, colour, phase)


def _word(name: str, type: Ty, role: str | None = None, **carried: Any) -> Diagram:
    return Word(name, type, role).replace(**carried)


class _Constructor(NamedTuple):
    """A call: the classes of the arguments that it needs, and of those that may follow, in order or by name."""

    build: Callable[..., Value]
    example: str
    needed: tuple[Any, ...]
    optional: Mapping[str, Any] = {}
    holds_diagrams: bool = False
    """Whether diagrams follow the needed arguments, so that the optional ones go by name."""


_ROLE, _PARAMS = {"role": str | None}, {"params": list | _NUMBER}
_CARRIED = {**_ROLE, **_PARAMS, "data": list | _NUMBER}
_STYLE = {"colour": str | None, "phase": _NUMBER}
_CONSTRUCTORS = {
    "Id": _Constructor(Id, "Id(n)", (), {"type": Ty}),
    "Cup": _Constructor(Cup, "Cup(n, n.r)", (Ty, Ty)),
    "Cap": _Constructor(Cap, "Cap(n.r, n)", (Ty, Ty)),
    "Swap": _Constructor(Swap, "Swap(n, s)", (Ty, Ty)),
    "Spider": _Constructor(_spider, 'Spider(n, 2, 1) or Spider(n, 2, 1, "X", phase=1/2)', (Ty, int, int), _STYLE),
    "Spider.between": _Constructor(Spider.between, "Spider.between(n, n.r @ n)", (Ty, Ty), _STYLE),
    "Box": _Constructor(Box, 'Box("f", n, s) or Box("f", n, s, params=[0.5])', (str, Ty, Ty), _CARRIED),
    "Word": _Constructor(_word, 'Word("play", n @ n.l, role="verb")', (str, Ty), _CARRIED),
    "Frame": _Constructor(Frame, 'Frame("not", n, n, f >> g)', (str, Ty, Ty), _ROLE | _PARAMS, holds_diagrams=True),
    "Ty": _Constructor(lambda name=None: UNIT if name is None else Ty(name), 'Ty("n")', (), {"name": str}),
    "Scalar": _Constructor(Scalar, "Scalar(2)", (_NUMBER,)),
    "Fraction": _Constructor(Fraction, "Fraction(1, 3)", (int, int)),
}
_METHODS = (".dagger", ".conjugate", ".transpose", ".trace")


def read_equation(text: str, boxes: Mapping[str, Box], types: Collection[str]) -> tuple[Diagram, Diagram]:
    """Read `lhs = rhs`, in which names are those of `boxes` or of the basic `types`."""
    reader = _EquationReader(text, boxes, types)
    try:
        lhs = _diagram(reader.expression(0))
        if reader.kind != "equals":
            reader.fail('an operator or "="')
        reader.advance()
        rhs = reader.expression(0)
        if reader.kind != "end":
            reader.fail("an operator or the end of the rule")
        return lhs, _diagram(rhs)
    except OverflowError:
        raise ParseError("A number here is too large.") from None
    except ZeroDivisionError:
        raise ParseError("This rule divides by zero.") from None


def _diagram(value: Value) -> Diagram:
    if isinstance(value, str):
        raise ParseError(f'Expected a diagram, but found the text "{value}".')
    if value is None or isinstance(value, list):
        raise ParseError(f"Expected a diagram, but found {'None' if value is None else 'a list'}.")
    if isinstance(value, Fraction):
        return Scalar(value.numerator if value.denominator == 1 else float(value))
    return value if isinstance(value, Diagram) else Id(value) if isinstance(value, Ty) else Scalar(value)


def _combine(sign: str, left: Value, right: Value) -> Value:
    apply = _OPERATORS[sign][0]
    numbers = [isinstance(side, _NUMBER) for side in (left, right)]
    value: Value
    if apply is operator.matmul and isinstance(left, Ty) and isinstance(right, Ty):
        value = left @ right
    elif all(numbers) and sign in "+-*/":
        value = apply(Fraction(left) if sign == "/" and isinstance(left, int) else left, right)
    elif sign == "/":
        if not numbers[1]:
            raise ParseError('"/" divides by a number.')
        value = _combine("*", _combine("/", 1, right), left)
    elif sign != "*" or any(numbers):
        value = (operator.matmul if sign == "*" else apply)(_diagram(left), _diagram(right))
    else:
        raise ParseError('"*" multiplies by a number. Put diagrams side by side with "@".')
    return value


class _EquationReader(Cursor):
    """Precedence climbing. Inside a constructor's brackets, a name is a basic type and quotes hold plain text."""

    def __init__(self, text: str, boxes: Mapping[str, Box], types: Collection[str]) -> None:
        super().__init__(_TOKEN, text)
        self.boxes, self.types = boxes, types
        self.brackets, self.in_arguments = 0, False
        self.new_types: set[str] = set()

    def fail(self, wanted: str) -> NoReturn:
        found = f'found "{self.token[:30]}"' if self.token else "the rule ends"
        raise ParseError(f"Expected {wanted}, but {found}.")

    def expect(self, token: str) -> None:
        if self.token != token:
            self.fail(f'"{token}"')
        self.brackets += 1 if token in "([" else -1
        if self.brackets > MAX_BRACKETS:
            raise LimitError(f"Brackets in a rule may nest {MAX_BRACKETS} deep, and these are deeper.")
        self.advance()

    def expression(self, floor: int) -> Value:
        value = self.factor()
        while self.token in _OPERATORS and (binding := _OPERATORS[self.token][1]) > floor:
            value = _combine(self.advance(), value, self.expression(binding))
        return value

    def factor(self) -> Value:
        negative = self.token == "-" and self.advance()
        value = self.atom()
        while self.kind == "suffix":
            value = self.suffixed(value)
        return _combine("*", -1, value) if negative else value

    def atom(self) -> Value:
        if self.token == "(":
            self.expect("(")
            value = UNIT if self.token == ")" else self.expression(0)
            self.expect(")")
            return value
        if self.token == "[":
            return self.listed("[", "]", lambda _: self.expression(0))
        if self.kind == "number":
            text = self.advance()
            return complex(text) if "j" in text else int(text) if text.isdigit() and len(text) < 999 else float(text)
        if self.kind == "quoted":
            text = self.advance()[1:-1]
            return text if self.in_arguments else self.named(text)
        if self.kind != "name":
            self.fail("a box, a type or a number")
        name = self.advance()
        if name == "Spider" and self.token == ".between":
            name += self.advance()
        if name == "None" and self.in_arguments:
            return None
        return self.call(name) if self.token == "(" else self.named(name)

    def listed(self, opening: str, closing: str, read: Callable[[int], Any]) -> list[Any]:
        """Read what is between brackets and commas. `read` is told how many items came before."""
        items: list[Any] = []
        self.expect(opening)
        while self.token != closing:
            items.append(read(len(items)))
            if self.token != ",":
                break
            self.advance()
        self.expect(closing)
        return items

    def named(self, name: str) -> Value:
        if self.in_arguments:
            self.new_types.add(name)
        elif name in self.boxes and not (name in self.types and self.token in (".l", ".r")):
            return self.boxes[name]
        elif name not in self.types and name not in self.new_types:
            close = get_close_matches(name[:80], self.boxes, 1)
            guess = f'Did you mean "{close[0]}"? If not, declare' if close else "Declare"
            raise ParseError(
                f'"{name}" is not declared. {guess} it with a line such as "box {name}: n -> n" or "word {name}: n",'
                f" or write Id({name}) for a wire."
            )
        return Ty(name)

    def suffixed(self, value: Value) -> Value:
        if self.token in (".l", ".r") and isinstance(value, Ty):
            return value.l if self.advance() == ".l" else value.r
        if self.token not in (*_METHODS, "†"):
            self.fail(f"{', '.join(_METHODS)} or † after a diagram, or .l or .r after a type")
        method = self.advance()
        if self.token == "(":
            self.expect("(")
            self.expect(")")
        result: Diagram = getattr(_diagram(value), "dagger" if method == "†" else method[1:])()
        return result

    def call(self, name: str) -> Value:
        if name in _CONSTRUCTORS:
            return self.construct(name, _CONSTRUCTORS[name])
        if name not in self.boxes:
            raise ParseError(f'"{name}" takes no arguments. Declared boxes do, and these: {", ".join(_CONSTRUCTORS)}.')
        params = self.listed("(", ")", lambda _: self.expression(0))
        if not all(isinstance(value, _NUMBER) for value in params):
            raise ParseError(f'"{name}" takes no arguments but numbers, which are its parameters.')
        return self.boxes[name].replace(params=params)

    def construct(self, name: str, constructor: _Constructor) -> Value:
        build, example, needed, optional, holds_diagrams = constructor
        outside = self.in_arguments

        def read(position: int) -> tuple[str | None, Value]:
            keyword = self.advance() if self.token in optional and self.next_is("=") else None
            if keyword:
                self.advance()
            self.in_arguments = bool(keyword) or position < len(needed) or not holds_diagrams
            return keyword, self.expression(0)

        given = self.listed("(", ")", read)
        self.in_arguments = outside
        arguments = [value for keyword, value in given if not keyword]
        named = [(keyword, value) for keyword, value in given if keyword]
        arguments, rest = arguments[: len(needed)], arguments[len(needed) :]
        inside, rest = ([*map(_diagram, rest)], []) if holds_diagrams else ([], rest)
        options = dict([*zip(optional, rest, strict=False), *named])
        fits = all(map(isinstance, arguments, needed)) and all(
            isinstance(options[key], optional[key]) for key in options
        )
        if not fits or len(arguments) < len(needed) or len(options) < len(rest) + len(named):
            raise ParseError(f"{name} has the wrong arguments. Write it like {example}.")
        return build(*arguments, *inside, **options)

    def next_is(self, token: str) -> bool:
        """Look one token ahead."""
        self.tokens, ahead = tee(self.tokens)
        match = next(ahead, None)
        return match is not None and match[0] == token
