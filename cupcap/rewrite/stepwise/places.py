"""Saying in words where a step happens."""

from collections.abc import Sequence
from itertools import islice

from cupcap.diagrams.generators import Box, Scalar, Sum
from cupcap.rewrite.node_labels import SpiderLabel
from cupcap.rewrite.stepwise.editable import EditableGraph, EditableNode

# How many nodes to look through for a landmark, and how many things to name.
_HORIZON = 24
_MOST_NAMED = 4


def describe(graph: EditableGraph, nodes: list[EditableNode], wires: Sequence[str] = ()) -> str:
    """Name the nodes that a step changes, what is nearest to them, and the term that they are in."""
    if not nodes:
        text = "" if wires else "beside the rest"
    elif not (text := _among_words(graph, nodes) or ""):
        text = _names([node for node in nodes if node.label is not None] or nodes)
        if near := _landmarks(graph, nodes):
            text += f", {'between' if len(near) > 1 else 'next to'} {_listing(near, len(near))}"
    text = ", and ".join(filter(None, [text, *wires]))
    if graph.enclosure:
        holder, position, _, origin = graph.enclosure
        total = len(holder.inside)
        if isinstance(holder, Sum):
            text += f", in term {position + 1} of a sum of {total}" if total > 1 else ", in a bracket"
        else:
            text += f', in part {position + 1} of "{holder.label}"' if total > 1 else f', inside "{holder.label}"'
        text += f' in "{origin.word}"' if origin else ""
    return text


def describe_wire(graph: EditableGraph, start: int) -> str:
    """Name the plain wire that starts at a port."""
    return f"wire {start // 2 + 1}, from {_end(graph, start)} to {_end(graph, graph.mate[start])}"


def describe_ends(graph: EditableGraph, ports: Sequence[int]) -> str:
    """Name what some ports belong to."""
    return _listing([_end(graph, port) for port in ports[:_MOST_NAMED]], len(ports))


def _end(graph: EditableGraph, port: int) -> str:
    node = graph.owner[port]
    if node is not graph.boundary:
        return _name(node)
    return f"output {(port - node.legs[len(graph.dom)]) // 2 + 1}" if port % 2 else f"input {port // 2 + 1}"


def _among_words(graph: EditableGraph, nodes: list[EditableNode]) -> str | None:
    """Where a word's wiring meets a sentence's cup, name the cup by the word at its other end."""
    if len(nodes) != 2 or not all(node.joins for node in nodes):
        return None
    for inner, bend in (nodes, nodes[::-1]):
        for leg in bend.legs if inner.origin and bend.bend and not bend.origin else ():
            other = graph.owner[graph.mate[leg]]
            if other is not inner and (other.origin or isinstance(other.generator, Box)):
                word = other.origin.word if other.origin else other.generator
                return f'{_name(inner)} and {_name(bend)} at "{word}", on a wire of type {bend.base}'
    return None


def _names(nodes: list[EditableNode]) -> str:
    names = [_name(node) for node in nodes[:_MOST_NAMED]]
    if len(names) == 2 and names[0] == names[1] == f"the {_kind(nodes[0])}":
        return f"two {_kind(nodes[0])}s"
    return _listing(names, len(nodes))


def _listing(names: list[str], total: int) -> str:
    if total > len(names):
        names = [*names, f"{total - len(names):,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _name(node: EditableNode) -> str:
    if isinstance(node.generator, Box):
        box = node.generator
        return f'"{box.label if node.contents or box.undaggered is box else box}"'
    if isinstance(node.generator, Scalar):
        return f"the scalar {node.generator.value}"
    return f'the {_kind(node)} in "{node.origin.word}"' if node.origin else f"the {_kind(node)}"


def _kind(node: EditableNode) -> str:
    if isinstance(node.label, SpiderLabel):
        return f"{node.label.family[1]} spider"
    return "closed loop" if node.joins and not node.legs and not node.turns else node.kind


def _landmarks(graph: EditableGraph, nodes: list[EditableNode]) -> list[str]:
    """Follow the wires a short way, to the first boxes and open wires that they reach."""
    passed = nodes[:_HORIZON]
    found: dict[tuple[int, int], str] = {}
    for node in passed:
        for leg in islice(node.legs, _HORIZON):
            port = graph.mate[leg]
            other = graph.owner[port]
            if other is graph.boundary:
                found[2 * (port % 2), port] = _end(graph, port)
            elif other not in passed and other.label is not None:
                found[1, other.number] = _name(other)
            elif other not in passed and len(passed) < _HORIZON:
                passed.append(other)
    return [found[key] for key in sorted(islice(found, _MOST_NAMED))]
