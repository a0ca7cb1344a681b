"""Rule files: their grammar, and the statements that name boxes and give equations between them."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple, TypeVar

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Word
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import FileError, LimitError, ParseError
from cupcap.io.files import StrPath, name_of, read_lines
from cupcap.rewrite.rules.equations import NAME, QUOTED, Scope, unquoted
from cupcap.rewrite.rules.syntax import Parsed, Syntax, blamed

MAX_RULE_LENGTH = 10_000
MAX_THEOREM_LENGTH = 1_000_000
MAX_BRACKETS = 50

# A title is any text before a colon. So a keyword counts only where a name follows it, or where no colon does.
_GRAMMAR = rf"""
?start: boxes | words | rule | theorem | let | definition | variables | module | structure | style | term

boxes: _BOX _declared ":" [TYPE]
words: _WORD _declared ":" [TYPE]
_declared: (declared ",")* declared ","?
declared: LABEL [ROLE]
rule: _RULE? TITLE ":" chain _EQUALS chain
theorem: THEOREM TITLE ":" chain link+
link: _EQUALS (chain | HOLE) [_BY reason]
reason: cited | SIMP (cited ("," cited)*)? CLOSE
cited: [MINUS] CITED
let: _LET _label _EQUALS chain
definition: _DEF _label _EQUALS chain
variables: _VARIABLE NAME ("," NAME)*
module: _IMPORT FILE [_AS NAME] (OPEN binding ("," binding)* CLOSE)?
binding: _label SUFFIX* _EQUALS chain
structure: _STRUCTURE NAME
style: _STYLE keys ":" field ("," field)*
keys: LABEL ("," LABEL)*
field: NAME _EQUALS VALUE
term: _TERM chain
_label: NAME | QUOTED

?chain: sum (THEN sum)*
?sum: row ((PLUS | MINUS) row)*
?row: factor (BESIDE factor)*
?factor: MINUS postfix -> negative | postfix
?postfix: atom (SUFFIX | arguments)*
?atom: NUMBER | NAME | QUOTED | OPEN [chain] CLOSE -> group | LIST (chain ("," chain)* ","?)? END -> list
arguments: OPEN (_argument ("," _argument)* ","?)? CLOSE
_argument: chain | keyword
keyword: NAME _EQUALS chain

_BOX.3: /box(e?s)?\s+(?=[^:\s])/i
_WORD.3: /word(e?s)?\s+(?=[^:\s])/i
_RULE.3: /rule(e?s)?\s+(?=[^:\s])/i
THEOREM.3: /theorem\s+(?=[^:\s])/i
_STYLE.3: /styles?\s+(?=({QUOTED}|[^:])++:\s*(shape|fill|label|marks|wire)\s*=)/i
_TERM.3: /\x00/
TITLE.2: /({QUOTED}|[^:\s])({QUOTED}|[^:])*+(?=:)/
_LET: /let\s/i
_DEF: /def\s/i
_VARIABLE: /variables?\s/i
_IMPORT: /import\s/i
_STRUCTURE: /structure\s/i
_AS: /as\s/i
_BY: /by\s/i
SIMP.2: /simp\s*\(/i

LABEL: /{QUOTED}|(?:(?!:)[^\s,()"“”])+/
ROLE: /\([^():]*\)/
TYPE: /\S[\s\S]*/
FILE: /{QUOTED}|[^\s()]+/
VALUE: /{QUOTED}|[^\s,=:][^,=:\n]*/
CITED: /{QUOTED}|[^\s,()=→⇒-][^\n,()=→⇒]*/
QUOTED.2: /{QUOTED}/
NUMBER.2: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?j?(?!\w)/
NAME: /{NAME}/
SUFFIX: /\.\w+|†/
_EQUALS.2: /=>|==?|->|→|⇒/
THEN: ">>"
BESIDE: /[@⊗*\/]/
PLUS: "+"
MINUS: "-"
HOLE: "?"
OPEN: "("
CLOSE: ")"
LIST: "["
END: "]"
%ignore /\s+/
"""

_FORMS = '"box f: n -> n", "word owls: n" or "name: left side = right side"'
_SYNTAX = Syntax(
    _GRAMMAR,
    {
        "_IMPORT": f"Expected a line like {_FORMS}. Start a comment with #.",
        "TITLE": "Expected a name and a colon, but {found}.",
        "NUMBER": "Expected a box, a type or a number, but {found}.",
        "ROLE": "Put commas between the names and a colon after them, and quotes round a name with spaces.",
        "CITED": "Expected the name of a rule, but {found}.",
        "CLOSE": 'Expected ")", but {found}.',
        "END": 'Expected "]", but {found}.',
        "_BY": 'Expected an operator, "by", "=" or the end of the theorem, but {found}.',
        "_AS": 'Expected "as", "(" or the end of the import, but {found}.',
        "_EQUALS": 'This has no "=" so far. Expected one, but {found}.',
        "THEN": "Expected an operator or the end of the rule, but {found}.",
        "$END": "Expected the end of the rule or statement, but {found}.",
        "VALUE": "Expected a value, but {found}.",
        "COLON": 'Expected ":", but {found}.',
        **dict.fromkeys(("NAME", "LABEL", "FILE"), "Expected a name, but {found}."),
    },
)

BEFORE_COMMENT = re.compile(rf"(?:{QUOTED}|\bfill ?= ?#[0-9a-fA-F]{{6}}\b|[^#])*+")
# A line that starts or ends with an operator is joined to its neighbour.
_STARTS = re.compile(r"\s*(>>|[@⊗+*=→⇒)]|-[ >]|by\s[^:]*$)")
_ENDS = (">>", "@", "⊗", "+", "*", "=", ":", "(", ",")

_Made = TypeVar("_Made")


class Statement(NamedTuple):
    """A statement's tree, its text with the comments blanked, and the line and the character at which it starts."""

    tree: Parsed
    text: str
    line: int
    start: int


def read_text(path: StrPath) -> str:
    """Return a file's text, with plain line ends."""
    return "".join(f"{line}\n" for _, line in read_lines(path))


def load_rules(path: StrPath, make: Callable[[str, Diagram, Diagram], _Made]) -> list[_Made]:
    """Make each of a file's rules from its name and sides."""
    file, scope, rules = name_of(path), Scope(), []
    for statement in read_statements(read_text(path), file):
        with blamed(file, statement.line):
            if statement.tree.data not in PLAIN_STATEMENTS:
                raise ParseError(
                    "This line makes the file a theory, whose rules are Theory.load(path).rules. If it is meant as a"
                    ' plain rule, start it with "rule".'
                )
            if equation := PLAIN_STATEMENTS[statement.tree.data](scope, *statement.tree.children):
                rules.append(make(*equation))
    if not rules:
        raise FileError(f'{file} has no rules. Write one on a line, like "compose: f >> g = h".')
    return rules


def read_statements(text: str, file: str) -> list[Statement]:
    """Parse a file. Its declarations are listed first, since they may stand anywhere in it."""
    statements = []
    for line, start, code in _joined_lines(text):
        with blamed(file, line):
            statements.append(Statement(_parse(code, line), code, line, start))
    return sorted(statements, key=lambda statement: statement.tree.data not in ("boxes", "words", "variables"))


def read_term(text: str, scope: Scope) -> Diagram:
    """Read one side of an equation."""
    return scope.diagram(_parse(f"\0{text}", 1).children[0])


def _parse(code: str, line: int) -> Parsed:
    limit = MAX_THEOREM_LENGTH if code.lstrip()[:7].lower() == "theorem" else MAX_RULE_LENGTH
    if len(" ".join(code.split())) > limit:
        raise LimitError(f"This is past the limit of {limit:,} characters a statement.")
    brackets = re.findall(r"[][()]", re.sub(QUOTED, "", code))
    if max(accumulate(1 if bracket in "([" else -1 for bracket in brackets), default=0) > MAX_BRACKETS:
        raise LimitError(f"Brackets in a rule may nest {MAX_BRACKETS} deep, and these are deeper.")
    return _SYNTAX.parse(code, line)


def _joined_lines(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield each statement's first line, its place in the text, and its code. Comments are blanked, to keep places."""
    lines = text.split("\n")
    codes = [BEFORE_COMMENT.findall(line)[0].ljust(len(line)) for line in lines]
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    runs: list[list[int]] = []
    for at, code in enumerate(codes):
        if code.strip():
            if runs and (_STARTS.match(code) or codes[runs[-1][1]].rstrip().endswith(_ENDS)):
                runs[-1][1] = at
            else:
                runs.append([at, at])
    for first, last in runs:
        yield first + 1, starts[first], "\n".join(codes[first : last + 1])


def _boxes(scope: Scope, *children: Parsed) -> None:
    *declared, text = children
    if len(sides := re.split("->|→", text or "")) != 2:
        raise ParseError('A box has one arrow, from its inputs to its outputs, like "box f: n @ n -> s".')
    dom, cod = (Ty.parse(side.strip()) if side.strip() else UNIT for side in sides)
    _declare(scope, declared, dom, cod)


def _words(scope: Scope, *children: Parsed) -> None:
    *declared, text = children
    _declare(scope, declared, UNIT, Ty.parse((text or "").strip()))


def _declare(scope: Scope, declared: list[Parsed], dom: Ty, cod: Ty) -> None:
    dom, cod = scope.retyped(dom), scope.retyped(cod)
    for label, brackets in (tree.children for tree in declared):
        name, role = scope.prefix + unquoted(label), (brackets or "()")[1:-1].strip() or None
        scope.declare(Box(name, dom, cod, role) if dom else Word(name, cod, role))


def _rule(scope: Scope, title: Parsed, lhs: Parsed, rhs: Parsed) -> tuple[str, Diagram, Diagram]:
    return scope.prefix + unquoted(title), scope.diagram(lhs), scope.diagram(rhs)


PLAIN_STATEMENTS: dict[str, Callable[..., tuple[str, Diagram, Diagram] | None]] = {
    "boxes": _boxes,
    "words": _words,
    "rule": _rule,
    "let": lambda scope, label, body: scope.abbreviate(scope.prefix + unquoted(label), scope.diagram(body)),
    "definition": lambda scope, label, body: scope.define_new(scope.prefix + unquoted(label), scope.diagram(body)),
    "variables": Scope.add_variables,
}
"""What each statement does to a scope, given the children of its tree, and the equation that it gives, if any."""
