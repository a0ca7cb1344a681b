"""Diagrams as text: `repr`, which evaluates back, and `str`, which leaves out the types of boxes."""

from collections.abc import Callable

from cupcap.diagrams.diagram import Composite, Diagram, Generator, Id
from cupcap.diagrams.generators import Box, Scalar, Spider, Sum, Word
from cupcap.diagrams.net import Net
from cupcap.diagrams.scalars import number_text
from cupcap.diagrams.types import Ty
from cupcap.errors import LimitError

MAX_TEXT = 200_000_000

# Python cannot evaluate a chain of operators much longer than this, so larger diagrams list their parts.
_LONGEST_CHAIN = 150
# How tightly each operator binds.
_THEN, _PLUS, _BESIDE, _ATOM = range(4)

_Text = tuple[str, int]


def spell(diagram: Diagram, show: Callable[[object], str]) -> str:
    """Write a diagram in the manner of `show`, which is `repr` or `str`."""
    return _Speller(show).diagram(diagram)[0]


def mismatch(first: Diagram, second: Diagram) -> str:
    """Say why `first >> second` does not compose."""
    above, below = first.cod, second.dom
    wire = next((at for at, (a, b) in enumerate(zip(above, below, strict=False)) if a != b), None)
    if wire is None:
        detail = f"Their widths are {len(above)} and {len(below)}."
    else:
        detail = f"They first differ at wire {wire + 1}: {above[wire]} against {below[wire]}."
    this, that = (
        f'"{d.name}"' if isinstance(d, Box) else side for d, side in ((first, "the top"), (second, "the bottom"))
    )
    return f"Cannot compose: {this} gives {_abridge(above)}, but {that} takes {_abridge(below)}. {detail}"


def _abridge(ty: Ty) -> str:
    return str(ty) if len(ty) <= 24 else f"{ty[:24]} @ …"


def _check_length(texts: list[_Text]) -> None:
    """A shared sum is written out at each use, so the text can be exponentially longer than the diagram."""
    if sum(len(text) for text, _ in texts) > MAX_TEXT:
        raise LimitError(f"This diagram's text is past the limit of {MAX_TEXT:,} characters. Use to_json.")


def _chain(operator: str, binding: int, texts: list[_Text]) -> _Text:
    if len(texts) == 1:
        return texts[0]
    _check_length(texts)
    # A sum is bracketed beside >> too, where Python would not need it but a reader does.
    bare = [inner >= binding and inner != _PLUS for _, inner in texts]
    return f" {operator} ".join(t if ok else f"({t})" for (t, _), ok in zip(texts, bare, strict=True)), binding


class _Speller:
    def __init__(self, show: Callable[[object], str]) -> None:
        self.show = show
        self.sums: dict[int, _Text] = {}

    def diagram(self, diagram: Diagram) -> _Text:
        if isinstance(diagram, Generator):
            return self.sum(diagram) if isinstance(diagram, Sum) else (self.node(diagram), _ATOM)
        if isinstance(diagram, Composite) and diagram._size <= _LONGEST_CHAIN:
            binding = _THEN if diagram.operator == ">>" else _BESIDE
            return _chain(diagram.operator, binding, [self.operand(diagram._first), self.operand(diagram._second)])
        net = diagram.net
        if not net.nodes and list(net.outputs) == sorted(net.outputs):
            return f"Id({self.show(net.dom)})", _ATOM
        if len(net.nodes) + len(net.dom) <= _LONGEST_CHAIN and (layers := _layers(net)):
            return _chain(">>", _THEN, [_chain("@", _BESIDE, [*map(self.operand, layer)]) for layer in layers])
        _check_length(texts := [*map(self.diagram, net.nodes)])
        legs = zip(texts, net.legs(), strict=True)
        parts = ", ".join(f"({text}, {list(ins)}, {list(outs)})" for (text, _), (_, ins, outs) in legs)
        return f"Diagram.wired({self.show(net.dom)}, {[*range(len(net.dom))]}, [{parts}], {[*net.outputs]})", _ATOM

    def operand(self, diagram: Diagram) -> _Text:
        if isinstance(diagram, Id) and self.show is str:
            return str(diagram.dom), _BESIDE
        return self.diagram(diagram)

    def sum(self, node: Sum) -> _Text:
        if id(node) not in self.sums:
            terms = [self.diagram(term) for term in node.terms]
            text = _chain("+", _PLUS, terms)
            if not 1 < len(terms) <= _LONGEST_CHAIN or any(
                isinstance(term.net.sole_node(), Sum) for term in node.terms
            ):
                types = "" if terms else f", {self.show(node.dom)}, {self.show(node.cod)}"
                text = f"Sum([{', '.join(term for term, _ in terms)}]{types})", _ATOM
            self.sums[id(node)] = text
        return self.sums[id(node)]

    def node(self, node: Generator) -> str:
        show = self.show
        match node:
            case Box() if show is str:
                return node.name + "†" * node.is_dagger
            case Box() if node.is_dagger:
                return f"{self.node(node.dagger())}.dagger()"
            case Box():
                name = repr(str(node.name))
                start = f"Word({name}" if isinstance(node, Word) else f"Box({name}, {node.dom!r}"
                return f"{start}, {node.cod!r}" + (")" if node.role is None else f", role={node.role!r})")
            case Scalar():
                return f"Scalar({number_text(node.value)})"
            case Spider() if len({*node.dom, *node.cod}) > 1:
                return f"Spider.between({show(node.dom)}, {show(node.cod)})"
            case Spider():
                return f"Spider({show((node.dom or node.cod or node.type)[0])}, {node.n_in}, {node.n_out})"
        return f"{type(node).__name__}({', '.join(map(show, node.dom or node.cod))})"


def _layers(net: Net) -> list[list[Diagram]]:
    """Put the states in one row and the other nodes in rows below, or return no rows if wires would have to cross."""
    types, legs = net.types(), list(net.legs())
    states = [(node, outs) for node, ins, outs in legs if not ins]
    row = [*range(len(net.dom)), *(wire for _, outs in states for wire in outs)]
    layers: list[list[Diagram]] = [[*map(Id, net.dom), *(node for node, _ in states)]] if states else []
    waiting = {ins[0]: (node, list(ins), outs) for node, ins, outs in legs if ins}
    while waiting:
        layer: list[Diagram] = []
        below: list[int] = []
        at, before = 0, len(waiting)
        while at < len(row):
            if row[at] in waiting and row[at : at + len(waiting[row[at]][1])] == waiting[row[at]][1]:
                node, ins, outs = waiting.pop(row[at])
                layer.append(node)
                below += outs
                at += len(ins)
            else:
                layer.append(Id(types[row[at]]))
                below.append(row[at])
                at += 1
        if len(waiting) == before:
            return []
        layers.append(layer)
        row = below
    return layers if row == list(net.outputs) else []
