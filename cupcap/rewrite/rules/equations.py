"""Reading an equation between diagrams, written as in Python. Nothing in it is ever run."""

import operator
import re
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from typing import Any, NoReturn

from cupcap.diagrams.cursor import Cursor
from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Box, Cap, Cup, Scalar, Spider, Swap, Word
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

Value = Diagram | Ty | complex | str

# Each operator, and how tightly it binds.
_OPERATORS: dict[str, tuple[Callable[[Any, Any], Any], int]] = {
    ">>": (operator.rshift, 1),
    "+": (operator.add, 2),
    "-": (operator.sub, 2),
    "@": (operator.matmul, 3),
    "⊗": (operator.matmul, 3),
    "*": (operator.mul, 3),
}


def _spider(type: Ty, n_in: int, n_out: int) -> Diagram:
    if len(type) * (n_in + n_out) > MAX_SPIDER_LEGS:
        raise LimitError(f"A spider in a rule file may have {MAX_SPIDER_LEGS:,} legs, and this one has more.")
    return Spider(type, n_in, n_out)


# Each constructor, the classes of its arguments, how many it needs, and an example.
_CONSTRUCTORS: dict[str, tuple[Callable[..., Value], tuple[Any, ...], int, str]] = {
    "Id": (Id, (Ty,), 0, "Id(n)"),
    "Cup": (Cup, (Ty, Ty), 2, "Cup(n, n.r)"),
    "Cap": (Cap, (Ty, Ty), 2, "Cap(n.r, n)"),
    "Swap": (Swap, (Ty, Ty), 2, "Swap(n, s)"),
    "Spider": (_spider, (Ty, int, int), 3, "Spider(n, 2, 1)"),
    "Spider.between": (Spider.between, (Ty, Ty), 2, "Spider.between(n, n.r @ n)"),
    "Box": (Box, (str, Ty, Ty, str), 3, 'Box("f", n, s)'),
    "Word": (Word, (str, Ty, str), 2, 'Word("play", n @ n.l, role="verb")'),
    "Ty": (Ty, (str,), 0, 'Ty("n")'),
    "Scalar": (Scalar, (int | float | complex,), 1, "Scalar(2)"),
}
_METHODS = (".dagger", ".transpose", ".trace")


def read_equation(text: str, boxes: Mapping[str, Box], types: Collection[str]) -> tuple[Diagram, Diagram]:
    """Read `lhs = rhs`, in which names are those of `boxes` or of the basic `types`."""
    reader = _Reader(text, boxes, types)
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


def _diagram(value: Value) -> Diagram:
    if isinstance(value, str):
        raise ParseError(f'Expected a diagram, but found the text "{value}".')
    return value if isinstance(value, Diagram) else Id(value) if isinstance(value, Ty) else Scalar(value)


def _combine(sign: str, left: Value, right: Value) -> Value:
    apply = _OPERATORS[sign][0]
    numbers = [isinstance(side, int | float | complex) for side in (left, right)]
    value: Value
    if apply is operator.matmul and isinstance(left, Ty) and isinstance(right, Ty):
        value = left @ right
    elif all(numbers) and sign in "+-*":
        value = apply(left, right)
    elif sign != "*" or any(numbers):
        value = (operator.matmul if sign == "*" else apply)(_diagram(left), _diagram(right))
    else:
        raise ParseError('"*" multiplies by a number. Put diagrams side by side with "@".')
    return value


class _Reader(Cursor):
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
        self.brackets += 1 if token == "(" else -1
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
        return self.call(name) if self.token == "(" else self.named(name)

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
        if name not in _CONSTRUCTORS:
            raise ParseError(f'"{name}" takes no arguments. These do: {", ".join(_CONSTRUCTORS)}.')
        build, classes, needed, example = _CONSTRUCTORS[name]
        arguments: list[Value] = []
        outside, self.in_arguments = self.in_arguments, True
        self.expect("(")
        while self.token != ")":
            if self.token == "role" and classes[-1] is str and len(arguments) == len(classes) - 1:
                self.advance()
                if self.advance() != "=":
                    break
            arguments.append(self.expression(0))
            if self.token != ",":
                break
            self.advance()
        self.expect(")")
        self.in_arguments = outside
        if not (needed <= len(arguments) <= len(classes) and all(map(isinstance, arguments, classes))):
            raise ParseError(f"{name} has the wrong arguments. Write it like {example}.")
        return build(*arguments)
