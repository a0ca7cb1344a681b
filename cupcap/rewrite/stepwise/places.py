"""Saying in words where a step happens."""

from itertools import islice

from cupcap.diagrams.generators import Box, Scalar
from cupcap.rewrite.stepwise.editable import Node, Sheet

# How many nodes to look through for a landmark, and how many things to name.
_HORIZON = 24
_MOST_NAMED = 4


def describe(sheet: Sheet, nodes: list[Node]) -> str:
    """Name the nodes that a step changes, what is nearest to them, and the term that they are in."""
    if not (text := _among_words(sheet, nodes)):
        text = _names([node for node in nodes if node.label is not None] or nodes)
        if near := _landmarks(sheet, nodes):
            text += f", {'between' if len(near) > 1 else 'next to'} {_listing(near, len(near))}"
    if term := sheet.term:
        text += f", in term {term.position + 1} of a sum of {term.total}" if term.total > 1 else ", in a bracket"
        text += f' in "{term.origin.word}"' if term.origin else ""
    return text


def _among_words(sheet: Sheet, nodes: list[Node]) -> str | None:
    """Where a word's wiring meets a sentence's cup, name the cup by the word at its other end."""
    if len(nodes) != 2 or not all(node.joins for node in nodes):
        return None
    for inner, bend in (nodes, nodes[::-1]):
        for leg in bend.legs if inner.origin and bend.bend and not bend.origin else ():
            other = sheet.owner[sheet.mate[leg]]
            if other is not inner and (other.origin or other.kind == "box"):
                word = other.origin.word if other.origin else other.generator
                return f'{_name(inner)} and {_name(bend)} at "{word}", on a wire of type {bend.base}'
    return None


def _names(nodes: list[Node]) -> str:
    names = [_name(node) for node in nodes[:_MOST_NAMED]]
    if len(names) == 2 and names[0] == names[1] == f"the {nodes[0].kind}":
        return f"two {nodes[0].kind}s"
    return _listing(names, len(nodes)) or "the wire"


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
