"""Rule files: lines that declare boxes and words, and lines that give equations between them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Word
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import CupcapError, FileError, LimitError, ParseError
from cupcap.io.files import StrPath, read_lines
from cupcap.rewrite.rules.equations import QUOTED, read_equation

MAX_RULE_LENGTH = 10_000

_BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|[^#])*+")
_STATEMENT = re.compile(rf"(?:(box|word|rule)(?:e?s)?\s+)?((?:{QUOTED}|[^:])++):(.*)", re.IGNORECASE | re.DOTALL)
_DECLARED = re.compile(rf"""\s*({QUOTED}|[^\s,()"“”]+)\s*(?:\(\s*([^()]*?)\s*\)\s*)?(?:,|$)""")
# A line that starts or ends with an operator is joined to its neighbour.
_OPERATORS = (">>", "@", "⊗", "+", "*", "=")
_STARTS, _ENDS = (*_OPERATORS, "- ", "->", "→", "⇒", ")"), (*_OPERATORS, ":", "(", ",")
_FORMS = '"box f: n -> n", "word owls: n" or "name: left side = right side"'

_Made = TypeVar("_Made")


class _Statement(NamedTuple):
    line: int
    keyword: str
    head: str
    body: str


def load_rules(path: StrPath, make: Callable[[str, Diagram, Diagram], _Made]) -> list[_Made]:
    """Make each of a file's rules from its name and sides. Boxes and words may be declared anywhere in it."""
    statements = []
    for line, text in _joined_lines(path):
        with _blamed(path, line):
            if not (match := _STATEMENT.fullmatch(text)):
                raise ParseError(f"Expected a line like {_FORMS}. Start a comment with #.")
            statements.append(_Statement(line, (match[1] or "rule").lower(), match[2].strip(), match[3].strip()))
    boxes: dict[str, Box] = {}
    for statement in statements:
        with _blamed(path, statement.line):
            for box in _declared(statement) if statement.keyword != "rule" else ():
                if boxes.setdefault(box.name, box) != box:
                    raise ParseError(
                        f'"{box.name}" is already declared in another way. Spell one of them out in its rule, like'
                        f' Word("{box.name}", n) or Box("{box.name}", n, n).'
                    )
    types = {wire.name for box in boxes.values() for wire in (*box.dom, *box.cod)}
    rules = []
    for line, keyword, name, body in statements:
        if keyword == "rule":
            with _blamed(path, line):
                if not re.search("[=→⇒]|->", body):
                    raise ParseError(f'This rule has no "=". Write a line like {_FORMS}.')
                rules.append(make(_unquoted(name), *read_equation(body, boxes, types)))
    if not rules:
        raise FileError(f'{path} has no rules. Write one on a line, like "compose: f >> g = h".')
    return rules


def _joined_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Yield each statement, without comments, with the number of its first line."""
    first, text = 0, ""
    for line, raw in read_lines(path):
        code = _BEFORE_COMMENT.findall(raw[: MAX_RULE_LENGTH + 1])[0]
        if text and (code.lstrip().startswith(_STARTS) or text.endswith(_ENDS)):
            text = f"{text} {code.strip()}".rstrip()
        elif code.strip():
            if text:
                yield first, text
            first, text = line, code.strip()
        if max(len(text), len(code)) > MAX_RULE_LENGTH:
            raise LimitError(f"{path}, line {line}: this is past the limit of {MAX_RULE_LENGTH:,} characters a rule.")
    if text:
        yield first, text


def _declared(statement: _Statement) -> Iterator[Box]:
    """Read `box f, g: dom -> cod` or `word play (role): type`."""
    if statement.keyword == "word":
        dom, cod = UNIT, Ty.parse(statement.body)
    elif len(sides := re.split("->|→", statement.body)) == 2:
        dom, cod = (Ty.parse(side.strip()) if side.strip() else UNIT for side in sides)
    else:
        raise ParseError('A box has one arrow, from its inputs to its outputs, like "box f: n @ n -> s".')
    at = 0
    while at < len(statement.head):
        if not (match := _DECLARED.match(statement.head, at)):
            raise ParseError("Put commas between the names, and quotes round a name with spaces.")
        name, role, at = _unquoted(match[1]), match[2] or None, match.end()
        yield Box(name, dom, cod, role) if dom else Word(name, cod, role)


def _unquoted(name: str) -> str:
    return name[1:-1] if re.fullmatch(QUOTED, name) else name


@contextmanager
def _blamed(path: StrPath, line: int) -> Iterator[None]:
    try:
        yield
    except CupcapError as error:
        raise (LimitError if isinstance(error, LimitError) else FileError)(f"{path}, line {line}: {error}") from None
