"""A circuit as it is usually drawn: each qubit keeps its line, and a gate reaches over the lines between its own."""

from typing import Any

from cupcap.backends.interop.layers import layers
from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Doubled, Swap
from cupcap.diagrams.generators.quantum import Gate, qubit

_KINDS = {"gate", "ket", "bra", "measure", "discard", "scalar"}


class _Reaching(Gate):
    """A gate with a mark for every line from its first to its last. It is only ever drawn."""

    marks: tuple[str, ...] = ()


def on_lines(diagram: Diagram) -> Diagram:
    """Return a diagram to draw in the place of a circuit whose wires would cross, and any other as it is."""
    nodes = [node.pure if isinstance(node, Doubled) else node for node in diagram.net.nodes]
    if not all(getattr(node, "kind", None) in _KINDS for node in nodes) or not any(len(node.dom) > 1 for node in nodes):
        return diagram
    stacked = layers(diagram)
    if {node.kind for _, node in stacked} - _KINDS - {"doubled"} != {"swap"}:
        return diagram
    row, order = [*range(len(diagram.dom))], [*range(len(diagram.dom))]
    placed = []
    for offset, node in stacked:
        lines = row[offset : offset + node.n_in]
        if isinstance(node, Swap):
            row[offset : offset + 2] = lines[::-1]
            continue
        if node.n_out > node.n_in:
            order.insert(order.index(row[offset - 1]) + 1 if offset else 0, len(order))
            lines = [len(order) - 1]
        row[offset : offset + node.n_in] = lines[: node.n_out]
        placed.append((node, lines))

    wires = {line: ((line, -1), wire) for line, wire in enumerate(diagram.dom)}
    parts: list[Part] = []
    for at, (node, lines) in enumerate(sorted(placed, key=lambda pair: pair[0].n_in > 0)):
        if len(lines) > 1:
            places = [*map(order.index, lines)]
            reached = [line for line in order[min(places) : max(places) + 1] if line in wires]
            # A line of another thickness is crossed, as it would be without this.
            reached = [line for line in reached if wires[line][1] == node.dom[0]]
            node, lines = _reaching(node, lines, reached), reached
        ins = [wires.pop(line)[0] for line in lines[: node.n_in]]
        wires |= {line: ((line, at), wire) for line, wire in zip(lines, node.cod, strict=False)}
        parts.append((node, ins, [(line, at) for line in lines[: node.n_out]]))
    inputs = [(line, -1) for line in range(len(diagram.dom))]
    return Diagram.wired(diagram.dom, inputs, parts, [wires[line][0] for line in row])


def _reaching(node: Any, lines: list[int], reached: list[int]) -> Any:
    if isinstance(node, Doubled):
        return Doubled(_reaching(node.pure, lines, reached))
    marks = dict(zip(lines, node.marks, strict=True))
    wide = node._copy(_Reaching)
    wide.marks = tuple(marks.get(line, "wire") for line in reached)
    wide._shape(qubit ** len(reached), qubit ** len(reached), (node.key, wide.marks))
    return wide
