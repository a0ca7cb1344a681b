"""Writing diagrams and proofs as the text of a rule file or of a Chyp file, in a form that reads back."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import ClassVar

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Frame, Generator, Scalar, Spider, Sum
from cupcap.diagrams.parameters import Parameter
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError
from cupcap.rewrite.rules.equations import NAME, Scope
from cupcap.rewrite.rules.repetition import Each
from cupcap.rewrite.theories.chyp_terms import WIRE
from cupcap.rewrite.theories.claims import Reason
from cupcap.rewrite.theories.term_rows import Crossing, Item, rows_of


class RuleFileSpelling:
    """The syntax of a rule file, with the names of a scope."""

    then, beside, one_way = " >> ", " @ ", "="
    keyword: ClassVar[str] = "theorem {}:"

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.names = {term: name for name, term in scope.terms.items() if isinstance(term, Box)}
        self.names.update((box, name) for name, box in scope.generators.items())

    def theorem(self, name: str, start: str, links: Iterable[tuple[str, Reason, bool]]) -> str:
        """Write a chain, given each link's term, its reason, and whether it holds only one way."""
        lines = [f"  {self.one_way if one_way else '='} {term}{self.reason(reason)}" for term, reason, one_way in links]
        return "\n".join([self.keyword.format(self.title(name)), f"  {start}", *(lines or [f"  = {start}"])])

    def reason(self, reason: Reason) -> str:
        """Write what follows a step's term."""
        cited = [f"{'-' if backwards else ''}{self.title(name)}" for name, backwards in reason.cited]
        if reason.tactic == "simp":
            return f" by simp({', '.join(cited if reason.unfolds else [*cited, '+nodefs'])})"
        return f" by {cited[0]}" if cited else ""

    def title(self, name: str) -> str:
        """Write the name of a rule."""
        return name if re.fullmatch(r"\w[\w.-]*( [\w.-]+)*", name) else _quoted(name)

    def term(self, diagram: Diagram) -> str:
        """Write a diagram in rows."""
        rows, loops = rows_of(diagram.net)
        text = self.then.join(self.beside.join(map(self.item, row)) for row in rows) or self.nothing()
        return self.traced(text, loops) if loops else text

    def traced(self, text: str, loops: int) -> str:
        """Close the last wires of a term into loops."""
        return f"({text})" + ".trace()" * loops

    def nothing(self) -> str:
        """Write the empty diagram."""
        return "Id()"

    def item(self, item: Item) -> str:
        """Write one part of a row."""
        if isinstance(item, Crossing):
            types = [*map(self.type, item.dom)]
            if len(types) == 2:
                return f"Swap({types[0]}, {types[1]})"
            return f"Permute({' @ '.join(types)}, {[*item.order]})"
        if isinstance(item, Ty):
            is_clear = item.name in self.scope.types and item.name not in (self.scope.terms | self.scope.variables)
            return self.type(item) if is_clear and _is_name(item.name) else f"Id({self.type(item)})"
        return self.node(item)

    def type(self, ty: Ty) -> str:
        """Write a type, as the argument of a constructor."""
        names = [
            w.name if _is_name(w.name) and w.name not in self.scope.variables else f"Ty({_quoted(w.name)})" for w in ty
        ]
        return " @ ".join(name + ".r" * wire.z + ".l" * -wire.z for name, wire in zip(names, ty, strict=True)) or "()"

    def node(self, node: Generator) -> str:
        """Write a generator: by its name if it is declared, and otherwise as a call."""
        if isinstance(node, Box) and node.undaggered is not node:
            return self.node(node.undaggered) + ".conjugate()" * node.is_conjugate + "†" * node.is_dagger
        if isinstance(node, Spider):
            return self._spider(node)
        if isinstance(node, Sum) and node.terms:
            return f"({' + '.join(f'({self.term(term)})' for term in node.terms)})"
        if isinstance(node, Each):
            return _call("Each", self.term(*node.inside), _quoted(node.name))
        if isinstance(node, Box) and node.kind in ("box", "frame") and not node.sides:
            return self._box(node)
        if node.kind in ("cup", "cap"):
            return f"{node.kind.title()}({', '.join(map(self.type, node.dom or node.cod))})"
        if isinstance(node, Scalar):
            return _call("Scalar", _number(node.value))
        raise DiagramError(f"A rule file has no way to write {node}.")

    def _spider(self, spider: Spider) -> str:
        _, _, is_conjugate = spider.family
        phase = -spider.phase if is_conjugate else spider.phase
        style = [f"{_quoted(spider.colour or 'Z')}"] if spider.colour or phase else []
        style += [_number(phase)] if phase else []
        if len(legs := {*spider.dom, *spider.cod} or {spider.type}) > 1:
            text = _call("Spider.between", self.type(spider.dom), self.type(spider.cod), *style)
        else:
            text = _call("Spider", self.type(*legs), str(spider.n_in), str(spider.n_out), *style)
        return text + ".conjugate()" * is_conjugate

    def _box(self, box: Box) -> str:
        params = [*map(_number, box.params)]
        if name := self.names.get(box) or self.names.get(box.replace(params=())):
            name = name if all(map(_is_name, name.split("."))) else _quoted(name)
            return name if box in self.names else _call(name, *params)
        options = [] if box.role is None else [f"role={_quoted(box.role)}"]
        options += [f"params=[{', '.join(params)}]"] if params else []
        options += [] if box.data is None else [f"data={box.data.tolist()}"]
        name, dom, cod = _quoted(box.name), self.type(box.dom), self.type(box.cod)
        if isinstance(box, Frame):
            return _call("Frame", name, dom, cod, *map(self.term, box.inside), *options)
        return _call("Box", name, dom, cod, *options) if box.dom else _call("Word", name, cod, *options)


class ChypSpelling(RuleFileSpelling):
    """Chyp's syntax, which has only declared boxes and crossings."""

    then, beside, one_way = " ; ", " * ", "<="
    keyword = "rewrite {} :"

    def title(self, name: str) -> str:
        if not re.fullmatch(r"-?[^\W\d][\w.]*", name):
            raise DiagramError(f'Chyp has no way to write the name "{name}". Use letters, digits and underscores.')
        return name

    def term(self, diagram: Diagram) -> str:
        """A wire that meets no box has nothing to take its type from, so then the inputs are named first."""
        text, dom = super().term(diagram), diagram.dom
        if any(wire < len(dom) and dom[wire] != WIRE for wire in diagram.net.outputs):
            return f"id[{' * '.join(wire.name for wire in dom)}] ; {text}"
        return text

    def traced(self, text: str, loops: int) -> str:
        raise DiagramError("Chyp has no way to write a diagram with a loop.")

    def nothing(self) -> str:
        return "id0"

    def item(self, item: Item) -> str:
        if isinstance(item, Crossing):
            return "sw" if len(item.order) == 2 else f"sw{[*item.order]}"
        if isinstance(item, Ty):
            return "id"
        if isinstance(item, Box) and (self.scope.generators.get(item.name) == item or item.name.startswith("rd[")):
            return item.name
        raise DiagramError(f"Chyp has no way to write {item}, which is not one of the file's generators.")


def _is_name(text: str) -> bool:
    return bool(re.fullmatch(NAME, text)) and not re.search(r"^\d|[#':‘]|^None$", text)


def _quoted(text: str) -> str:
    for opening, closing in '""', "“”", "‘’":
        if closing not in text and "\n" not in text:
            return opening + text + closing
    raise DiagramError(f"A rule file has no way to write the name {text!r}.")


def _number(value: Parameter) -> str:
    """A slash straight after a name would be read as part of it."""
    return re.sub(r"(?<=[^\W\d])(\d*)/", r"\1 / ", str(value))


def _call(name: str, *arguments: str) -> str:
    return f"{name}({', '.join(arguments)})"
