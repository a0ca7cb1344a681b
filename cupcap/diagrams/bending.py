"""Turning diagrams over and round: the dagger, the transpose and the trace."""

from numbers import Integral

from cupcap.diagrams.diagram import Diagram, Generator
from cupcap.diagrams.generators import Cap, Cup, Sum
from cupcap.errors import DiagramError
from cupcap.io.collector import uncollected


@uncollected
def dagger(diagram: Diagram, done: dict[int, Diagram]) -> Diagram:
    """Reflect a diagram. `done` holds the sums already reflected, so that shared ones stay shared."""

    def reflect(node: Generator) -> Diagram:
        if not isinstance(node, Sum):
            return node.dagger()
        if id(node) not in done:
            done[id(node)] = Sum([dagger(term, done) for term in node.terms], node.cod, node.dom)
        return done[id(node)]

    net = diagram.net
    parts = [(reflect(node), outs, ins, net.origin(index)) for index, (node, ins, outs) in enumerate(net.legs())]
    reflected = Diagram.wired(net.cod, net.outputs, parts, range(len(net.dom))).net
    # Only the order of an expanded sentence's cups says how its words' legs lie, so its picture needs that kept.
    cups = [index for index, node in enumerate(net.nodes) if node.kind == "cup"] if net.origins else []
    order = dict.fromkeys([*reversed(cups), *reflected.flow_order()])
    return Diagram.wired(net.cod, net.outputs, [parts[node] for node in order], range(len(net.dom)))


def transpose(f: Diagram, left: bool) -> Diagram:
    """Bend the inputs down and the outputs up."""
    a, b = f.dom, f.cod
    if left:
        return b.l @ Cap(a, a.l) >> b.l @ f @ a.l >> Cup(b.l, b) @ a.l
    return Cap(a.r, a) @ b.r >> a.r @ f @ b.r >> a.r @ Cup(b, b.r)


def trace(f: Diagram, n: int, left: bool) -> Diagram:
    """Close `n` wires at one side into loops."""
    if not isinstance(n, int | Integral) or not 0 <= n <= min(len(f.dom), len(f.cod)):
        raise DiagramError(f"Cannot trace {n!r} of the wires of {f.dom} → {f.cod}.")
    (a, x), (b, y) = ((ty[n:], ty[:n]) if left else (ty[: len(ty) - n], ty[len(ty) - n :]) for ty in (f.dom, f.cod))
    if x != y:
        raise DiagramError(f"Cannot trace {f.dom} → {f.cod}: the output {y} does not fit the input {x}.")
    if left:
        return Cap(x.r, x) @ a >> x.r @ f >> Cup(x.r, x) @ b
    return a @ Cap(x, x.l) >> f @ x.l >> b @ Cup(x, x.l)
