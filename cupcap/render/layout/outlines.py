"""Which kind of vertex stands for a node, given the form in which it is drawn."""

from __future__ import annotations

from collections.abc import Collection

from cupcap.diagrams.generators import Generator, Word
from cupcap.diagrams.net import Net
from cupcap.errors import DiagramError
from cupcap.render.forms import pure
from cupcap.render.naming import Labeller

_LEGS = {"scalar": (0, 0), "cup": (2, 0), "cap": (0, 2), "swap": (2, 2)}
_AS_WIRE = {(2, 0): "cup", (1, 1): "through", (0, 2): "cap"}


def vertex_kinds(net: Net, names: Labeller, pointed_at: Collection[int] = ()) -> tuple[str, ...]:
    """Return the kind of each node's vertex.

    A plain spider with two legs is drawn as a wire if it is in a sentence, or only mends a type. Elsewhere, or if it
    is `pointed_at`, its dot may be the very thing that the picture is about.
    """
    kinds = [_kind(node, names.node(node).form) for node in net.nodes]
    if "spider" in kinds and net.sole_node() is None:
        is_sentence = has_words(net)
        for at, node in enumerate(net.nodes):
            if kinds[at] == "spider" and at not in pointed_at and names.node(node).type:
                kinds[at] = as_wire(node, is_sentence) or "spider"
    return tuple(kinds)


def has_words(net: Net) -> bool:
    """Whether a net is that of a sentence."""
    return bool(net.origins) or any(isinstance(pure(node), Word) for node in net.nodes)


def as_wire(node: Generator, is_sentence: bool) -> str | None:
    """Return the kind of wire that a spider may be drawn as, if any."""
    if node.outline == "dot" and node.wires_as == "joined" and (is_sentence or len({*node.dom, *node.cod}) > 1):
        return _AS_WIRE.get((node.n_in, node.n_out))
    return None


def _kind(node: Generator, form: str) -> str:
    if form in _LEGS and (node.n_in, node.n_out) != _LEGS[form]:
        raise DiagramError(
            f'The outline "{form}" has {_LEGS[form][0]} inputs and {_LEGS[form][1]} outputs, '
            f'but "{node.label}" has {node.n_in} and {node.n_out}.'
        )
    if form in _LEGS or form in ("sum", "frame"):
        return form
    if form == "dot":
        return "loop" if node.wires_as == "joined" and not node.n_in and not node.n_out else "spider"
    if bool(node.n_in) == bool(node.n_out):
        return "box"
    return "state" if node.n_out else "effect"


def leg_freedom(node: Generator, kind: str) -> tuple[bool, bool]:
    """Say whether a vertex's legs may be drawn in any order on each side, and whether they may also change sides."""
    if kind != "spider":
        return kind in ("cup", "cap", "loop"), False
    if node.wires_as == "joined":
        return True, True
    groups = [set(group) for group in node.symmetries]

    def commute(legs: range) -> bool:
        return len(legs) < 2 or any(group.issuperset(legs) for group in groups)

    legs = range(node.n_in + node.n_out)
    ins, outs = legs[: node.n_in], legs[node.n_in :]
    # Legs that are all on one side may commute, and still mean something else on the other.
    return commute(ins) and commute(outs), bool(ins and outs) and commute(legs)
