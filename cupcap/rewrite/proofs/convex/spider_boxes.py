"""Spiders as ordinary boxes with their laws as rules, so that a search can treat them as it does any monoid."""

from collections.abc import Iterable

from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Generator, Spider, Swap
from cupcap.rewrite.rules.repetition import uncrossed
from cupcap.rewrite.rules.rule import Rule, stated


def spelt_out(diagram: Diagram) -> Diagram:
    """Write each spider as products, then a phase, then coproducts. Swaps become crossing wires, and scalars go."""
    return diagram.with_nodes([*map(_spelling, diagram.net.nodes)])


def _spelling(node: Generator) -> Diagram:
    if node.wires_as == "multiplied":
        return Id()
    if not isinstance(node, Spider) or len({*node.dom, *node.cod}) != 1:
        return uncrossed(node)
    wire = (node.dom or node.cod)[0]
    phase = node.replace(dom=wire, cod=wire) if node.turns else Id(wire)
    return _product(node, node.n_in) >> phase >> _product(node, node.n_out).dagger()


def _product(like: Spider, count: int) -> Diagram:
    wire = (like.dom or like.cod)[0]
    if not count:
        return like.replace(dom=wire[:0], cod=wire, phase=0)
    merge = like.replace(dom=wire @ wire, cod=wire, phase=0)
    parts = [(merge, [at, ~(at + 1) if at + 2 < count else at + 1], [~at]) for at in range(count - 1)]
    return Diagram.wired(wire**count, range(count), parts, [~0 if parts else 0])


def spider_laws(boxes: Iterable[Generator]) -> list[Rule]:
    """List the laws of those products and coproducts that are among some boxes, or whose units are."""
    known = dict.fromkeys(boxes)
    spiders = [box for box in known if isinstance(box, Spider) and len({*box.dom, *box.cod}) == 1 and not box.turns]
    equations: list[tuple[Diagram, Diagram]] = []
    for merge, unit in dict.fromkeys([(_product(box, 2), _product(box, 0)) for box in spiders]):
        wire, copy = merge.cod, merge.dagger()
        laws = [(merge @ wire >> merge, wire @ merge >> merge), (Swap(wire, wire) >> merge, merge)]
        laws += [(unit @ wire >> merge, Id(wire)), (wire @ unit >> merge, Id(wire))]
        merges, copies = merge in known or unit in known, copy in known or unit.dagger() in known
        equations += laws if merges else []
        equations += [(lhs.dagger(), rhs.dagger()) for lhs, rhs in laws] if copies else []
        if merges and copies:
            equations += [(copy >> merge, Id(wire)), (copy @ wire >> wire @ merge, merge >> copy)]
            equations += [(wire @ copy >> merge @ wire, merge >> copy)]
    return [stated("laws", lhs, rhs, False) for lhs, rhs in equations]
