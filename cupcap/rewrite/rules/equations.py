"""The sides of equations, written as in Python, and the names that they may use. Nothing in them is ever run."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Box, Cap, Cup, Frame, Scalar, Spider, Swap, Word
from cupcap.diagrams.parameters import is_symbolic
from cupcap.diagrams.traversal import nested
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import LimitError, ParseError, import_extra
from cupcap.rewrite.rules.repetition import Each, has_each
from cupcap.rewrite.rules.syntax import Parsed, suggestion

MAX_SPIDER_LEGS = 1_000
MAX_ABBREVIATION = 100_000

QUOTED = r""""[^"\n]*"|“[^”\n]*”|(?<!\w)'[^'\n]*'|‘[^’\n]*’"""
NAME = r"""\w(?:[^][\s()@⊗*+>=→⇒,.†"“”-]|-(?=[^\W\d])|\[[^][\s]*\])*"""

Value = Diagram | Ty | complex | Fraction | str | list[Any] | None
_NUMBER = int | float | complex | Fraction

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    ">>": operator.rshift,
    "+": operator.add,
    "-": operator.sub,
    "@": operator.matmul,
    "⊗": operator.matmul,
    "*": operator.mul,
    "/": operator.truediv,
}


def _spider(type: Ty, n_in: int, n_out: int, colour: str | None = None, phase: Any = 0) -> Diagram:
    if len(type) * (n_in + n_out) > MAX_SPIDER_LEGS:
        raise LimitError(f"A spider in a rule file may have {MAX_SPIDER_LEGS:,} legs, and this one has more.")
    return Spider(type, n_in, n_out, colour, phase)


def _word(name: str, type: Ty, role: str | None = None, **carried: Any) -> Diagram:
    return Word(name, type, role).replace(**carried)


def _permute(type: Ty, order: list[Any]) -> Diagram:
    if not all(isinstance(wire, int) for wire in order) or sorted(order) != [*range(len(type))]:
        raise ParseError(f"A permutation of {len(type):,} wires lists each of them once, counting from 0.")
    return Diagram.wired(type, range(len(type)), [], order)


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
    "Permute": _Constructor(_permute, "Permute(n @ s @ p, [2, 0, 1])", (Ty, list)),
    "Spider": _Constructor(_spider, 'Spider(n, 2, 1) or Spider(n, 2, 1, "X", phase=1/2)', (Ty, int, int), _STYLE),
    "Spider.between": _Constructor(Spider.between, "Spider.between(n, n.r @ n)", (Ty, Ty), _STYLE),
    "Box": _Constructor(Box, 'Box("f", n, s) or Box("f", n, s, params=[0.5])', (str, Ty, Ty), _CARRIED),
    "Word": _Constructor(_word, 'Word("play", n @ n.l, role="verb")', (str, Ty), _CARRIED),
    "Frame": _Constructor(Frame, 'Frame("not", n, n, f >> g)', (str, Ty, Ty), _ROLE | _PARAMS, holds_diagrams=True),
    "Each": _Constructor(Each, 'Each(f) or Each(f, "k")', (Diagram,), {"count": str}),
    "Ty": _Constructor(lambda name=None: UNIT if name is None else Ty(name), 'Ty("n")', (), {"name": str}),
    "Scalar": _Constructor(Scalar, "Scalar(2)", (_NUMBER,)),
    "Fraction": _Constructor(Fraction, "Fraction(1, 3)", (int, int)),
    "sqrt": _Constructor(lambda number: number**0.5, "sqrt(2)", (_NUMBER,)),
}
_METHODS = (".dagger", ".conjugate", ".transpose", ".trace")
_MOST_DOTS = 100


def unquoted(name: str) -> str:
    """Return a name without the spaces or the quotes round it."""
    name = name.strip()
    return name[1:-1] if re.fullmatch(QUOTED, name) else re.sub(r"\s*\n\s*", " ", name)


@dataclass
class Scope:
    """The names that a file may use. An import shares its importer's tables, and has the last four fields its own."""

    terms: dict[str, Diagram] = field(default_factory=dict)
    """What each name stands for, with the prefixes of its imports."""
    generators: dict[str, Box] = field(default_factory=dict)
    types: set[str] = field(default_factory=set)
    bound: set[str] = field(default_factory=set)
    """The names to which an import has given a term in advance."""
    definitions: dict[str, Diagram] = field(default_factory=dict)
    _in_definitions: set[str] = field(default_factory=set)
    prefix: str = ""
    renamed: Mapping[str, Ty] = field(default_factory=dict)
    """The types that an import puts in the place of the file's own."""
    variables: dict[str, Any] = field(default_factory=dict)
    mentioned: set[str] = field(default_factory=set)
    """The generators and types that the file has declared or used, and so those that its importer may bind."""

    def declare(self, box: Box) -> Diagram:
        """Name a box. If the name already stands for another diagram of its type, as an import can ask, return that."""
        self.mentioned.add(box.name)
        if box.name not in self.terms:
            self.terms[box.name] = self.generators[box.name] = box
            self.types.update(wire.name for wire in (*box.dom, *box.cod))
        known = self.terms[box.name]
        if (known.dom, known.cod) != (box.dom, box.cod) or self.generators.get(box.name, box) != box:
            raise ParseError(
                f'"{box.name}" is already declared in another way, with the type {known.dom} → {known.cod}. Give one'
                " of the two another name."
            )
        return known

    def abbreviate(self, name: str, body: Diagram) -> None:
        """Let a name stand for a diagram."""
        if name in self.terms:
            raise ParseError(f'"{name}" is already declared.')
        # Abbreviations of abbreviations can double at every line.
        if body._size > MAX_ABBREVIATION:
            raise LimitError(f'"{name}" stands for more than the limit of {MAX_ABBREVIATION:,} parts.')
        self.terms[name] = body

    def define(self, name: str, body: Diagram) -> tuple[str, Diagram, Diagram]:
        """Name a box, and return the equation that unfolds it. As in Chyp, the box may be an old one."""
        return f"{name}_def", self.declare(Box(name, body.dom, body.cod) if body.dom else Word(name, body.cod)), body

    def define_new(self, name: str, body: Diagram) -> tuple[str, Diagram, Diagram]:
        """Define a box in a way that assumes nothing about any other, unless an import has bound its name."""
        if body.free_symbols or has_each(body):
            raise ParseError(
                f'"{name}" would equal each of many diagrams, since this has a variable or an Each. Use "let", or'
                f' declare a box and give it a rule, like "unfold: {name}(a) = …".'
            )
        if name not in self.bound and self.definitions.get(name) != body:
            self._in_definitions.update(node.name for node in nested(body) if isinstance(node, Box))
            if name in self.terms or name in self._in_definitions:
                raise ParseError(
                    f'"{name}" is already in use, and "def" makes a new box. To assume this, write it as a rule.'
                )
            self.definitions[name] = body
        return self.define(name, body)

    def add_variables(self, *names: str) -> None:
        """Let names stand for any parameter or phase."""
        self.variables.update((str(name), import_extra("sympy", "sympy").Symbol(str(name))) for name in names)

    def retyped(self, ty: Ty) -> Ty:
        """Put the importer's types in the place of the file's own."""
        self.mentioned.update(wire.name for wire in ty)
        return Ty.join(self.renamed[wire.name].adjoint(wire.z) if wire.name in self.renamed else wire for wire in ty)

    def diagram(self, tree: Parsed) -> Diagram:
        """Evaluate an expression, in which a type stands for its wires and a number for a scalar."""
        return as_diagram(self.value(tree))

    def value(self, tree: Parsed, is_argument: bool = False) -> Value:
        """Evaluate an expression. In the argument of a constructor, a name is a basic type and quotes hold text."""
        try:
            return self._value(tree, is_argument)
        except OverflowError:
            raise ParseError("A number here is too large.") from None
        except ZeroDivisionError:
            raise ParseError("This rule divides by zero.") from None

    def _value(self, tree: Parsed, is_argument: bool) -> Value:
        if isinstance(tree, str):
            return self._atom(tree, is_argument)
        first, *rest = tree.children
        match tree.data:
            case "group":
                return UNIT if rest[0] is None else self._value(rest[0], is_argument)
            case "list":
                return [self._value(item, is_argument) for item in rest[:-1]]
            case "negative":
                return _combine("*", -1, self._value(rest[0], is_argument))
            case "postfix":
                return self._postfix(first, rest, is_argument)
            case "keyword":
                raise ParseError(f'Nothing here takes an argument named "{first}".')
        value = self._value(first, is_argument)
        for sign, operand in zip(rest[::2], rest[1::2], strict=True):
            value = _combine(sign, value, self._value(operand, is_argument))
        return value

    def _atom(self, token: Parsed, is_argument: bool) -> Value:
        text = str(token)
        if token.type == "NUMBER":
            return complex(text) if "j" in text else int(text) if text.isdigit() and len(text) < 999 else float(text)
        if token.type == "QUOTED":
            return text[1:-1] if is_argument else self._named(text[1:-1], False)
        return None if is_argument and text == "None" else self._named(text, is_argument)

    def _named(self, name: str, is_argument: bool) -> Value:
        value: Value
        if not is_argument and self.prefix + name in self.terms:
            value = self.terms[self.prefix + name]
            self.mentioned.add(self.prefix + name)
        elif name in self.variables:
            value = self.variables[name]
        elif re.split("[-/]", name)[0] in self.variables:
            raise ParseError(f'"{name}" reads as one name. Put spaces round - and / after a variable.')
        elif is_argument or name in self.types or name in self.renamed:
            value = self.retyped(Ty(name))
            self.types.update(wire.name for wire in value)
        else:
            raise ParseError(
                f'"{name}" is not declared.{suggestion(self.prefix + name, self.terms)} Declare it with a line such as'
                f' "box {name}: n -> n" or "word {name}: n", or write Id({name}) for a wire.'
            )
        return value

    def _postfix(self, head: Parsed, tail: list[Parsed], is_argument: bool) -> Value:
        """Evaluate an atom with its suffixes and arguments, of which the first few may belong to a dotted name."""
        if not isinstance(head, str) or head.type == "NUMBER":  # type: ignore[attr-defined]
            return _suffixed(self._value(head, is_argument), tail)
        name = unquoted(head)
        dots = next((at for at, part in enumerate(tail) if not isinstance(part, str)), len(tail))
        if tail[0] in (".l", ".r") and (name in self.types or name in self.renamed):
            return _suffixed(self._named(name, True), tail)
        for taken in range(min(dots, _MOST_DOTS), -1, -1):
            dotted, rest = name + "".join(tail[:taken]), tail[taken:]
            if dotted in _CONSTRUCTORS and rest and taken == dots:
                return _suffixed(self._construct(dotted, rest[0].children[1:-1]), rest[1:])
            if self.prefix + dotted in self.terms and not is_argument:
                term = self.terms[self.prefix + dotted]
                if rest and taken == dots:
                    return _suffixed(self._with_parameters(term, dotted, rest[0].children[1:-1]), rest[1:])
                return _suffixed(term, rest)
        if not dots:
            raise ParseError(f'"{name}" takes no arguments. Declared boxes do, and these: {", ".join(_CONSTRUCTORS)}.')
        if not is_argument and name not in self.types and tail[0] not in (*_METHODS, "†", ".l", ".r"):
            name += tail[0]
        return _suffixed(self._named(name, is_argument), tail)

    def _with_parameters(self, term: Diagram, name: str, arguments: list[Parsed]) -> Diagram:
        params = [self._value(argument, False) for argument in arguments]
        if not isinstance(term, Box):
            raise ParseError(f'"{name}" takes no arguments, since it is not a box.')
        if not all(_fits(value, _NUMBER) for value in params):
            raise ParseError(f'"{name}" takes no arguments but numbers, which are its parameters.')
        return term.replace(params=params)

    def _construct(self, name: str, given: list[Parsed]) -> Value:
        build, example, needed, optional, holds_diagrams = _CONSTRUCTORS[name]
        keywords = [tree.children for tree in given if getattr(tree, "data", None) == "keyword"]
        plain = [tree for tree in given if getattr(tree, "data", None) != "keyword"]
        arguments = [self._value(tree, kind is not Diagram) for tree, kind in zip(plain, needed, strict=False)]
        arguments = [as_diagram(value) if needed[at] is Diagram else value for at, value in enumerate(arguments)]
        rest = [self._value(tree, not holds_diagrams) for tree in plain[len(needed) :]]
        inside, rest = ([*map(as_diagram, rest)], []) if holds_diagrams else ([], rest)
        named = [(str(keyword), self._value(tree, True)) for keyword, tree in keywords]
        options = dict([*zip(optional, rest, strict=False), *named])
        fits = all(map(_fits, arguments, needed)) and all(_fits(options[key], optional.get(key, ())) for key in options)
        if not fits or len(arguments) < len(needed) or len(options) < len(rest) + len(named):
            raise ParseError(f"{name} has the wrong arguments. Write it like {example}.")
        value = build(*arguments, *inside, **options)
        return self.retyped(value) if isinstance(value, Ty) else value


def as_diagram(value: Value) -> Diagram:
    """Let a type stand for its wires, and a number for a scalar."""
    if isinstance(value, str):
        raise ParseError(f'Expected a diagram, but found the text "{value}".')
    if value is None or isinstance(value, list):
        raise ParseError(f"Expected a diagram, but found {'None' if value is None else 'a list'}.")
    return value if isinstance(value, Diagram) else Id(value) if isinstance(value, Ty) else Scalar(value)


def _fits(value: Value, kind: Any) -> bool:
    return isinstance(0.5 if is_symbolic(value) else value, kind)


def _combine(sign: str, left: Value, right: Value) -> Value:
    apply = _OPERATORS[sign]
    numbers = [_fits(side, _NUMBER) for side in (left, right)]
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
        value = (operator.matmul if sign == "*" else apply)(as_diagram(left), as_diagram(right))
    else:
        raise ParseError('"*" multiplies by a number. Put diagrams side by side with "@".')
    return value


def _suffixed(value: Value, tail: list[Parsed]) -> Value:
    for before, part in zip([None, *tail], tail, strict=False):
        if not isinstance(part, str):
            if before not in (*_METHODS, "†") or len(part.children) > 2:
                raise ParseError("These brackets follow something that takes no arguments. Is an operator missing?")
        elif part in (".l", ".r") and isinstance(value, Ty):
            value = value.l if part == ".l" else value.r
        elif part in (*_METHODS, "†"):
            value = getattr(as_diagram(value), "dagger" if part == "†" else part[1:])()
        else:
            raise ParseError(
                f'Expected {", ".join(_METHODS)} or † after a diagram, or .l or .r after a type, but found "{part}".'
            )
    return value
