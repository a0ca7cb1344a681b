"""Which kind of vertex stands for a node: one entry for each `outline` that a generator may have."""

from __future__ import annotations

from collections.abc import Callable

from cupcap.diagrams.generators import Generator
from cupcap.errors import DiagramError


def _box(node: Generator) -> str:
    if bool(node.n_in) == bool(node.n_out):
        return "box"
    return "state" if node.n_out else "effect"


def _dot(node: Generator) -> str:
    return "loop" if node.wires_as == "joined" and not node.n_in and not node.n_out else "spider"


def _only_with(n_in: int, n_out: int) -> Callable[[Generator], str]:
    def kind(node: Generator) -> str:
        if (node.n_in, node.n_out) != (n_in, n_out):
            raise DiagramError(
                f'The outline "{node.outline}" has {n_in} inputs and {n_out} outputs, '
                f'but "{node.label}" has {node.n_in} and {node.n_out}.'
            )
        return node.outline

    return kind


OUTLINES: dict[str, Callable[[Generator], str]] = {
    "box": _box,
    "dot": _dot,
    "frame": lambda _: "frame",
    "sum": lambda _: "sum",
    "scalar": _only_with(0, 0),
    "cup": _only_with(2, 0),
    "cap": _only_with(0, 2),
    "swap": _only_with(2, 2),
}


def vertex_kind(node: Generator) -> str:
    """Return the kind of a node's vertex. One that holds diagrams is a sum or a frame, so that they are seen."""
    if node.outline not in OUTLINES:
        raise DiagramError(
            f'A node of kind "{node.kind}" cannot be drawn, since its outline {node.outline!r} is not known. '
            f"The outlines are {', '.join(OUTLINES)}."
        )
    return "frame" if node.depth and node.outline != "sum" else OUTLINES[node.outline](node)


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
