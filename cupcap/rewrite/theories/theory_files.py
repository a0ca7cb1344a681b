"""The statements that make a rule file a theory: imports, theorems, styles, and its structure."""

from collections.abc import Iterable

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box
from cupcap.diagrams.types import Ty
from cupcap.errors import ParseError
from cupcap.rewrite.rules.equations import Scope, as_diagram, unquoted
from cupcap.rewrite.rules.rule_files import PLAIN_STATEMENTS, Statement, read_statements
from cupcap.rewrite.rules.syntax import Parsed, blamed, end_token, span_of
from cupcap.rewrite.theories.claims import NO_REASON, Axiom, ChainLink, Citation, Reason, Theorem
from cupcap.rewrite.theories.presentation import Presentation

_STRUCTURES = {"symmetric": False, "spiders": True}
_OF_TYPES = (".l", ".r", ".between")


def read_rule_file(theory: Presentation, scope: Scope, file: str, text: str) -> None:
    """Add a rule file's statements to a theory."""
    for statement in read_statements(text, file):
        kind, children = statement.tree.data, statement.tree.children
        with blamed(file, statement.line):
            if kind == "theorem":
                theory.add(_theorem(scope, file, statement, theory.is_importing), is_unique=True)
            elif kind == "module":
                _import(theory, scope, statement.line, *children)
            elif kind == "style":
                _style(theory, scope, *children)
            elif kind == "structure":
                if children[0].lower() not in _STRUCTURES:
                    raise ParseError(
                        f'The structure is "symmetric", for boxes and swaps alone, or "spiders", for cups, caps and'
                        f' spiders too, but not "{children[0]}".'
                    )
                theory.state_structure(_STRUCTURES[children[0].lower()], statement.line)
            elif equation := PLAIN_STATEMENTS[kind](scope, *children):
                theory.add(Axiom(*equation, file, statement.line), is_unique=False)


def _import(theory: Presentation, scope: Scope, line: int, name: str, alias: str | None, *brackets: Parsed) -> None:
    bindings: dict[str, Diagram | Ty] = {}
    for *parts, body in (binding.children for binding in brackets[1:-1]):
        # A name that nothing declares is a new type, and so is an expression of such names.
        value = scope.value(body, is_argument=not _uses_terms(body, scope))
        bindings[unquoted(parts[0]) + "".join(parts[1:])] = value if isinstance(value, Ty) else as_diagram(value)
    theory.import_file(unquoted(name), line, scope, f"{alias}." if alias else "", bindings)


def _uses_terms(tree: Parsed, scope: Scope) -> bool:
    """Whether an expression has a declared name, or a dotted one."""
    tokens: Iterable[Parsed] = [tree] if isinstance(tree, str) else tree.scan_values(lambda token: token is not None)
    return any(
        scope.prefix + unquoted(token) in scope.terms or (token.type == "SUFFIX" and token not in _OF_TYPES)
        for token in tokens
    )


def _style(theory: Presentation, scope: Scope, keys: Parsed, *fields: Parsed) -> None:
    for key in map(unquoted, keys.children):
        term = scope.terms.get(scope.prefix + key)
        # A box that `let` gives its own name keeps that name under any prefix.
        is_own_box = isinstance(term, Box) and term.name == key and scope.prefix + key not in scope.generators
        is_name = term is not None and not is_own_box
        if scope.prefix + key in scope.generators or not is_name:
            style = theory.styles.setdefault(scope.prefix + key if is_name else key, {})
            style.update((name.lower(), unquoted(value)) for name, value in (field.children for field in fields))


def _theorem(scope: Scope, file: str, statement: Statement, is_imported: bool) -> Theorem:
    keyword, title, first, *chain = statement.tree.children
    lhs, links = scope.diagram(first), []
    for body, reason in (link.children for link in chain):
        line = statement.line + (end_token(body, 0).line or 1) - 1
        with blamed(file, line):
            term = None if body == "?" else scope.diagram(body)
            links.append(ChainLink(line, _reason(scope, reason), term, statement.text[span_of(body)]))
    return Theorem(
        scope.prefix + unquoted(title),
        lhs,
        lhs if links[-1].term is None else links[-1].term,
        file,
        statement.line,
        links=tuple(links),
        span=slice(statement.start + keyword.start_pos, statement.start + len(statement.text.rstrip())),
        texts=(statement.text[span_of(first)], links[-1].text),
        is_imported=is_imported,
    )


def _reason(scope: Scope, tree: Parsed) -> Reason:
    if tree is None:
        return NO_REASON
    named = [cited.children for cited in tree.children if not isinstance(cited, str)]
    cited = tuple(Citation(scope.prefix + unquoted(name), minus is not None) for minus, name in named)
    return Reason("simp" if isinstance(tree.children[0], str) else "rule", cited)
