"""Saying in words where a step happens."""

from itertools import islice

from cupcap.diagrams.generators import Box, Scalar
from cupcap.rewrite.sheet import Node, Sheet

# How many nodes to look through for a landmark, and how many things to name.
_HORIZON = 24
_MOST_NAMED = 4


def describe(sheet: Sheet, nodes: list[Node]) -> str:
    """Name the nodes that a step changes, the boxes or open wires nearest to them, and the term that they are in."""
    boxes = [node for node in nodes if node.label is not None]
    text = _listing([_name(node) for node in (boxes or nodes)[:_MOST_NAMED]], len(boxes or nodes)) or "the wire"
    if near := _landmarks(sheet, nodes):
        text += f", {'between' if len(near) > 1 else 'next to'} {_listing(near, len(near))}"
    if term := sheet.term:
        text += f", in term {term.position + 1} of a sum of {term.total}" if term.total > 1 else ", in a bracket"
    return text


def _listing(names: list[str], total: int) -> str:
    if total > len(names):
        names = [*names, f"{total - len(names):,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _name(node: Node) -> str:
    if isinstance(node.generator, Box):
        return f'"{node.generator}"'
    if isinstance(node.generator, Scalar):
        return f"the scalar {node.generator.value}"
    kind = "closed loop" if node.joins and not node.legs else node.kind
    return f'the {kind} in "{node.origin.word}"' if node.origin else f"the {kind}"


def _landmarks(sheet: Sheet, nodes: list[Node]) -> list[str]:
    """Follow the wires a short way, to the first boxes and open wires that they reach."""
    passed = nodes[:_HORIZON]
    found: dict[tuple[int, int], str] = {}
    inputs = len(sheet.dom)
    for node in passed:
        for leg in islice(node.legs, _HORIZON):
            port = sheet.mate[leg]
            other = sheet.owner[port]
            if other is sheet.boundary and port % 2:
                found[2, port] = f"output {(port - other.legs[inputs]) // 2 + 1}"
            elif other is sheet.boundary:
                found[0, port] = f"input {port // 2 + 1}"
            elif other not in passed and other.label is not None:
                found[1, other.number] = _name(other)
            elif other not in passed and len(passed) < _HORIZON:
                passed.append(other)
    return [found[key] for key in sorted(islice(found, _MOST_NAMED))]
