"""Files of the proof assistant Chyp: those of its release 0.5.2, and the typed wires and theorems that came later."""

from dataclasses import dataclass
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Word
from cupcap.errors import ParseError
from cupcap.rewrite.rules.equations import Scope
from cupcap.rewrite.rules.syntax import Parsed, Syntax, blamed, end_token, span_of
from cupcap.rewrite.theories.chyp_terms import Sketcher, read_wires
from cupcap.rewrite.theories.claims import NO_REASON, Axiom, ChainLink, Citation, Reason, Theorem
from cupcap.rewrite.theories.presentation import Presentation

_GRAMMAR = r"""
start: (generator | abbreviation | definition | axiom | rewrite | theorem | module | show)* | _TERM chain

generator: GEN NAME ":" _wires _ARROW _wires COLOUR*
abbreviation: LET NAME "=" chain
definition: DEF NAME "=" chain COLOUR*
axiom: RULE NAME ":" chain RELATION chain
rewrite: REWRITE [MINUS] NAME ":" chain link*
theorem: THEOREM NAME ":" chain RELATION chain (PROOF (apply | side)* QED)?
module: IMPORT NAME [_AS NAME] (OPEN binding ("," binding)* CLOSE)?
binding: NAME "=" chain
show: SHOW NAME

apply: APPLY tactic
side: REWRITE SIDE link*
link: RELATION (chain | HOLE) [_BY tactic]
?tactic: cited | NAME OPEN (cited ("," cited)*)? CLOSE -> call
cited: [MINUS | PLUS] NAME

?chain: row (";" row)*
?row: part ("*" part)*
?part: NAME | NAME index+ -> indexed | OPEN chain CLOSE -> group
index: "[" product END -> types | "[" COUNT ("," COUNT)* END -> numbers | "[" counts _TO counts END -> sizes
counts: COUNT ("," COUNT)*
_wires: COUNT | product
product: wire ("*" wire)*
wire: NAME ["^" COUNT]

_TERM: /\x00/
GEN: /gen\b/
LET: /let\b/
DEF: /def\b/
RULE: /rule\b/
REWRITE: /rewrite\b/
THEOREM: /(theorem|lemma|proposition)\b/
IMPORT: /import\b/
SHOW: /show\b/
PROOF: /proof\b/
QED: /qed\b/
APPLY: /apply\b/
SIDE: /[LR]HS\b/
_AS: /as\b/
_BY: /by\b/
_TO: /to\b/
NAME: /[^\W\d][\w.]*/
COUNT: /[0-9]{1,9}/
COLOUR: /"[0-9a-fA-F]{6}"/
RELATION: /==?|<=|~>/
_ARROW: "->"
MINUS: "-"
PLUS: "+"
HOLE: "?"
OPEN: "("
CLOSE: ")"
END: "]"
%ignore /(\s+|#[^\n]*)++/
"""

_SYNTAX = Syntax(
    _GRAMMAR,
    {
        "QED": 'Expected "apply", "rewrite LHS", "rewrite RHS" or "qed", but {found}.',
        "GEN": "Expected the rest of a statement or a new one (gen, let, def, rule, rewrite, theorem, import or show),"
        " but {found}.",
        "COUNT": "Expected a number or a type, but {found}.",
        "NAME": "Expected a name, but {found}.",
        "CLOSE": 'Expected ")", but {found}.',
        "END": 'Expected "]", but {found}.',
        "COLON": 'Expected ":", but {found}.',
        "SIDE": 'Expected "LHS" or "RHS", but {found}.',
        **dict.fromkeys(("RELATION", "EQUAL"), 'Expected "=", but {found}.'),
        "_ARROW": 'Expected "->", but {found}.',
    },
)
_ONE_WAY = ("<=", "~>")


def read_chyp_file(theory: Presentation, scope: Scope, file: str, text: str) -> None:
    """Add the statements of one of Chyp's files to a theory."""
    with blamed(file, 1):
        statements = _SYNTAX.parse(text).children
    theory.state_structure(False, 1)
    reader = _ChypReader(theory, scope, file, text, theory.notes.setdefault("sketcher", Sketcher()))
    for statement in statements:
        with blamed(file, statement.children[0].line):
            getattr(reader, statement.data)(statement, *statement.children[1:])


def read_chyp_term(theory: Presentation, text: str) -> Diagram:
    """Read one term."""
    sketcher: Sketcher = theory.notes["sketcher"]
    return sketcher.typed([sketcher.sketch(_SYNTAX.parse(f"\0{text}").children[0], theory.scope)])[0]


@dataclass
class _ChypReader:
    """There is a method for each statement of the grammar. It is given the tree, and the children after the keyword."""

    theory: Presentation
    scope: Scope
    file: str
    text: str
    sketcher: Sketcher

    def generator(self, _: Parsed, name: str, ins: Parsed, outs: Parsed, *colours: str) -> None:
        name, dom, cod = (
            self.scope.prefix + name,
            self.scope.retyped(read_wires(ins)),
            self.scope.retyped(read_wires(outs)),
        )
        self.scope.declare(Box(name, dom, cod) if dom else Word(name, cod))
        self._colour(name, colours)

    def abbreviation(self, _: Parsed, name: str, body: Parsed) -> None:
        sketch = self.sketcher.sketch(body, self.scope)
        self.scope.abbreviate(self.scope.prefix + name, *self.sketcher.typed([sketch]))
        self.sketcher.sketches[self.scope.prefix + name] = sketch

    def definition(self, tree: Parsed, name: str, body: Parsed, *colours: str) -> None:
        equation = self.scope.define(self.scope.prefix + name, *self._terms([body]))
        self.theory.add(Axiom(*equation, self.file, tree.children[0].line), is_unique=True)
        self._colour(self.scope.prefix + name, colours)

    def axiom(self, tree: Parsed, name: str, left: Parsed, relation: str, right: Parsed) -> None:
        lhs, rhs = self._terms([left, right])
        axiom = Axiom(self.scope.prefix + name, lhs, rhs, self.file, tree.children[0].line, relation in _ONE_WAY)
        self.theory.add(axiom, is_unique=True)

    def rewrite(self, tree: Parsed, minus: str | None, name: str, first: Parsed, *chain: Parsed) -> None:
        (lhs,), links = self._links([first], [(link, "left") for link in chain])
        # Without a step, Chyp only shows the term.
        if links:
            rhs = lhs if links[-1].term is None else links[-1].term
            texts, one_way = (self.text[span_of(first)], links[-1].text), any(link.one_way for link in links)
            self._add(tree, name, lhs, rhs, one_way=one_way, links=links, texts=texts, is_converse=minus is not None)

    def theorem(self, tree: Parsed, name: str, left: Parsed, relation: str, right: Parsed, *proof: Parsed) -> None:
        written: list[tuple[Parsed, Any]] = []
        for step in proof[1:-1]:
            if step.data == "apply":
                written.append((step, "goal"))
            else:
                written += [(link, "left" if step.children[1] == "LHS" else "right") for link in step.children[2:]]
        (lhs, rhs), links = self._links([left, right], written)
        texts = self.text[span_of(left)], self.text[span_of(right)]
        self._add(tree, name, lhs, rhs, one_way=relation in _ONE_WAY, links=links, texts=texts, is_chain=False)

    def module(self, tree: Parsed, name: str, alias: str | None, *brackets: Parsed) -> None:
        bound = [binding.children for binding in brackets[1:-1]]
        bindings = {str(generator): self._terms([body])[0] for generator, body in bound}
        self.theory.import_file(str(name), tree.children[0].line, self.scope, f"{alias}." if alias else "", bindings)

    def show(self, _: Parsed, name: str) -> None:
        if name != "refl" and all(each.name != self.scope.prefix + name for each in self.theory.statements):
            raise ParseError(f'There is no rule named "{name}" to show.')

    def _add(self, tree: Parsed, name: str, lhs: Diagram, rhs: Diagram, **rest: Any) -> None:
        name, line = self.scope.prefix + name, tree.children[0].line
        rest.update(span=span_of(tree), is_imported=self.theory.is_importing)
        self.theory.add(Theorem(name, lhs, rhs, self.file, line, **rest), is_unique=True)

    def _colour(self, name: str, colours: tuple[str, ...]) -> None:
        if len(colours) > 2:
            raise ParseError("A generator has two colours at most: that of its box, and that of its text.")
        if colours and name in self.scope.generators:
            # A label's ink follows its fill, but Chyp hides a label by giving it the colour of its box.
            is_hidden = len(colours) == 2 and colours[0].lower() == colours[1].lower()
            self.theory.styles[name] = {"fill": f"#{colours[0][1:-1]}"} | ({"label": ""} if is_hidden else {})

    def _terms(self, trees: list[Parsed]) -> list[Diagram]:
        """Read terms that are said to be equal, and blame each for its own faults."""
        sketches = []
        for tree in trees:
            with blamed(self.file, end_token(tree, 0).line or 1):
                sketches.append(self.sketcher.sketch(tree, self.scope))
                self.sketcher.typed(sketches[-1:])
        return self.sketcher.typed(sketches)

    def _links(
        self, sides: list[Parsed], written: list[tuple[Parsed, Any]]
    ) -> tuple[list[Diagram], tuple[ChainLink, ...]]:
        bodies = [step.children[1] for step, side in written if side != "goal" and step.children[1] != "?"]
        terms = self._terms([*sides, *bodies])
        rest, links = iter(terms[len(sides) :]), []
        for step, side in written:
            sign, body, *_ = step.children
            with blamed(self.file, sign.line):
                link = ChainLink(sign.line, self._reason(step.children[-1]), side=side, one_way=sign in _ONE_WAY)
            if side != "goal" and body != "?":
                link = link._replace(term=next(rest), text=self.text[span_of(body)])
            links.append(link)
        return terms[: len(sides)], tuple(links)

    def _reason(self, tree: Parsed) -> Reason:
        if tree is None:
            return NO_REASON
        tactic, arguments = ("rule", [tree]) if tree.data == "cited" else (tree.children[0], tree.children[2:-1])
        named = [argument.children for argument in arguments]
        flags = {name for sign, name in named if sign == "+"}
        cited = tuple(Citation(self.scope.prefix + name, sign == "-") for sign, name in named if sign != "+")
        if tactic == "simp" and flags <= {"nodefs", "nobound"}:
            return Reason("simp", cited, unfolds="nodefs" not in flags)
        if tactic == "rule" and len(cited) == 1 and not flags:
            return Reason("refl") if named[0][1] == "refl" else Reason("rule", cited)
        if tactic == "refl" and not named:
            return Reason("refl")
        raise ParseError("A step is by one rule, by refl, or by simp(…) with rules and perhaps +nodefs or +nobound.")
