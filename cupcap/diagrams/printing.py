"""Diagrams as text: `repr`, which evaluates back, and `str`, which leaves out the types of boxes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from cupcap.diagrams.traversal import nested, once
from cupcap.diagrams.types import Ty
from cupcap.errors import LimitError

if TYPE_CHECKING:
    from cupcap.diagrams.diagram import Diagram
    from cupcap.diagrams.generators import Generator
    from cupcap.diagrams.net import Net

MAX_TEXT = 200_000_000

# Python cannot evaluate a chain of operators much longer than this, so larger diagrams list their parts.
_LONGEST_CHAIN = 150
# How tightly each operator binds.
_THEN, _PLUS, _BESIDE, _ATOM = range(4)

Text = tuple[str, int]
"""A text, and how tightly its outermost operator binds."""


def mismatch(first: Diagram, second: Diagram) -> str:
    """Say why `first >> second` does not compose."""
    above, below = first.cod, second.dom
    wire = next((at for at, (a, b) in enumerate(zip(above, below, strict=False)) if a != b), None)
    if wire is None:
        detail = f"Their widths are {len(above)} and {len(below)}."
    else:
        detail = f"They first differ at wire {wire + 1}: {above[wire]} against {below[wire]}."
        if above[wire].undoubled == below[wire].undoubled:
            detail += " To join a pure diagram to a mixed one, double it first."
    this, that = (
        f'"{name}"' if (name := getattr(d, "name", "")) else side
        for d, side in ((first, "the top"), (second, "the bottom"))
    )
    return f"Cannot compose: {this} gives {_abridge(above)}, but {that} takes {_abridge(below)}. {detail}"


def _abridge(ty: Ty) -> str:
    return str(ty) if len(ty) <= 24 else f"{ty[:24]} @ …"


def _check_length(texts: list[Text]) -> None:
    """A shared sum is written out at each use, so the text can be exponentially longer than the diagram."""
    if sum(len(text) for text, _ in texts) > MAX_TEXT:
        raise LimitError(f"This diagram's text is past the limit of {MAX_TEXT:,} characters. Use to_json.")


def _chain(operator: str, binding: int, texts: list[Text]) -> Text:
    if len(texts) == 1:
        return texts[0]
    _check_length(texts)
    # A sum is bracketed beside >> too, where Python would not need it but a reader does.
    bare = [inner >= binding and inner != _PLUS for _, inner in texts]
    return f" {operator} ".join(t if ok else f"({t})" for (t, _), ok in zip(texts, bare, strict=True)), binding


class Speller:
    """Writes diagrams as `show` does, which is `repr` or `str`. A diagram calls the method for its own form."""

    def __init__(self, show: Callable[[object], str]) -> None:
        self.show, self.evaluates = show, show is repr
        self.text: Callable[[Diagram], Text] = once(lambda diagram: diagram.written(self))
        self._spelt: Callable[[Generator], str] = once(lambda node: node.spell(self))

    def __call__(self, diagram: Diagram) -> str:
        return self.text(diagram)[0]

    def whole(self, diagram: Diagram) -> str:
        """Write a diagram, its innermost sums and frames first, so that Python's stack does not grow with them."""
        for node in sorted((node for node in nested(diagram) if node.depth), key=lambda node: node.depth):
            self.text(node)
        return self(diagram)

    def call(self, name: str, *arguments: str) -> str:
        """Write a call of a constructor."""
        return f"{name}({self.listing(arguments)})"

    def listing(self, items: Iterable[str]) -> str:
        """Put commas between texts."""
        _check_length(texts := [(item, _ATOM) for item in items])
        return ", ".join(text for text, _ in texts)

    def node(self, node: Generator) -> Text:
        """Write a generator, as it spells itself."""
        return self._spelt(node), _ATOM

    def composite(self, whole: Diagram, size: int, operator: str, first: Diagram, second: Diagram) -> Text:
        """Write two diagrams as they were put together."""
        if size > _LONGEST_CHAIN:
            return self.net(whole.net)
        texts = [part.written(self, True) for part in (first, second)]
        return _chain(operator, _THEN if operator == ">>" else _BESIDE, texts)

    def wires(self, ty: Ty, is_operand: bool) -> Text:
        """Write plain wires, for which their type can stand beside another diagram."""
        return (str(ty), _BESIDE) if is_operand and not self.evaluates else (f"Id({self.show(ty)})", _ATOM)

    def net(self, net: Net) -> Text:
        """Write a net in layers if it is small and planar, and otherwise as a list of parts."""
        if not net.nodes and list(net.outputs) == sorted(net.outputs):
            return self.wires(net.dom, False)
        if len(net.nodes) + len(net.dom) <= _LONGEST_CHAIN and (layers := _layers(net)):
            rows = [[self.wires(p, True) if isinstance(p, Ty) else self.text(p) for p in layer] for layer in layers]
            return _chain(">>", _THEN, [_chain("@", _BESIDE, row) for row in rows])
        _check_length(texts := [*map(self.text, net.nodes)])
        legs = zip(texts, net.legs(), strict=True)
        parts = ", ".join(f"({text}, {list(ins)}, {list(outs)})" for (text, _), (_, ins, outs) in legs)
        return f"Diagram.wired({self.show(net.dom)}, {[*range(len(net.dom))]}, [{parts}], {[*net.outputs]})", _ATOM

    def sum(self, node: Generator, chains: bool) -> Text:
        """Write a sum, with `+` if that `chains` to the same sum."""
        terms = [*map(self.text, node.inside)]
        text = _chain("+", _PLUS, terms)
        if chains and 1 < len(terms) <= _LONGEST_CHAIN:
            return text
        types = "" if terms else f", {self.show(node.dom)}, {self.show(node.cod)}"
        return f"Sum([{', '.join(term for term, _ in terms)}]{types})", _ATOM


def _layers(net: Net) -> list[list[Diagram | Ty]]:
    """Put the states in one row and the other nodes in rows below, or return no rows if wires would have to cross."""
    types, legs = net.types(), list(net.legs())
    states = [(node, outs) for node, ins, outs in legs if not ins]
    row = [*range(len(net.dom)), *(wire for _, outs in states for wire in outs)]
    layers: list[list[Diagram | Ty]] = [[*net.dom, *(node for node, _ in states)]] if states else []
    waiting = {ins[0]: (node, list(ins), outs) for node, ins, outs in legs if ins}
    while waiting:
        layer: list[Diagram | Ty] = []
        below: list[int] = []
        at, before = 0, len(waiting)
        while at < len(row):
            if row[at] in waiting and row[at : at + len(waiting[row[at]][1])] == waiting[row[at]][1]:
                node, ins, outs = waiting.pop(row[at])
                layer.append(node)
                below += outs
                at += len(ins)
            else:
                layer.append(types[row[at]])
                below.append(row[at])
                at += 1
        if len(waiting) == before:
            return []
        layers.append(layer)
        row = below
    return layers if row == list(net.outputs) else []
