"""Turning diagrams over and round: the dagger, the conjugate, the transpose and the trace."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Integral
from typing import TYPE_CHECKING

from cupcap.diagrams.kinds import KINDS
from cupcap.diagrams.traversal import once
from cupcap.errors import DiagramError

if TYPE_CHECKING:
    from cupcap.diagrams.diagram import Diagram
    from cupcap.diagrams.generators import Generator


def conjugate(diagram: Diagram) -> Diagram:
    """Conjugate a diagram."""
    of_node: Callable[[Generator], Diagram] = once(lambda node: node.conjugated(of_diagram))
    of_diagram: Callable[[Diagram], Diagram] = once(lambda part: part.with_nodes([*map(of_node, part.net.nodes)]))
    return of_diagram(diagram)


def dagger(diagram: Diagram) -> Diagram:
    """Reflect a diagram."""
    of_node: Callable[[Generator], Diagram] = once(lambda node: node.reflected(of_diagram))
    of_diagram: Callable[[Diagram], Diagram] = once(lambda part: _upside_down(part, of_node))
    return of_diagram(diagram)


def _upside_down(diagram: Diagram, reflect: Callable[[Generator], Diagram]) -> Diagram:
    net = diagram.net
    parts = [(reflect(node), outs, ins, net.origin(index)) for index, (node, ins, outs) in enumerate(net.legs())]
    reflected = diagram.wired(net.cod, net.outputs, parts, range(len(net.dom))).net
    # Only the order of an expanded sentence's cups says how its words' legs lie, so its picture needs that kept.
    cups = [index for index, node in enumerate(net.nodes) if node.kind == "cup"] if net.origins else []
    order = dict.fromkeys([*reversed(cups), *reflected.flow_order()])
    return diagram.wired(net.cod, net.outputs, [parts[node] for node in order], range(len(net.dom)))


def _bends() -> tuple[Callable[..., Diagram], Callable[..., Diagram]]:
    return KINDS["cup"], KINDS["cap"]


def transpose(f: Diagram, left: bool) -> Diagram:
    """Bend the inputs down and the outputs up."""
    a, b = f.dom, f.cod
    cup, cap = _bends()
    if left:
        return b.l @ cap(a, a.l) >> b.l @ f @ a.l >> cup(b.l, b) @ a.l
    return cap(a.r, a) @ b.r >> a.r @ f @ b.r >> a.r @ cup(b, b.r)


def trace(f: Diagram, n: int, left: bool) -> Diagram:
    """Close `n` wires at one side into loops."""
    if not isinstance(n, int | Integral) or not 0 <= n <= min(len(f.dom), len(f.cod)):
        raise DiagramError(f"Cannot trace {n!r} of the wires of {f.dom} → {f.cod}.")
    (a, x), (b, y) = ((ty[n:], ty[:n]) if left else (ty[: len(ty) - n], ty[len(ty) - n :]) for ty in (f.dom, f.cod))
    if x != y:
        raise DiagramError(f"Cannot trace {f.dom} → {f.cod}: the output {y} does not fit the input {x}.")
    cup, cap = _bends()
    if left:
        return cap(x.r, x) @ a >> x.r @ f >> cup(x.r, x) @ b
    return a @ cap(x, x.l) >> f @ x.l >> b @ cup(x, x.l)
