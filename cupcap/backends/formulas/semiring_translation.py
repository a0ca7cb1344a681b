"""Turning a diagram into index notation in any semiring, where × and ⊙ and their laws for scalars do not hold."""

from cupcap.backends.contraction.semirings.semiring import NUMBERS, Semiring, semiring_inside
from cupcap.backends.definitions import strands, unfolded
from cupcap.backends.formulas.expressions import Expression, conjugate, constant
from cupcap.backends.formulas.reduction import Factor, Reduction
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Scalar, Sum
from cupcap.diagrams.traversal import once


class SemiringTranslation:
    """The translation of one diagram. Each sum and frame is done once for each semiring that it is in."""

    def __init__(self) -> None:
        self.node = once(self._node)

    def diagram(self, diagram: Diagram, semiring: Semiring) -> Expression:
        """Write a sum over the inner wires of a product of every node, scalars and closed loops included."""
        shape, nodes, *_ = unfolded(diagram, keeps_scalars=True)
        factors: list[Factor] = []
        for place, (node, legs) in enumerate(zip(nodes, shape.legs, strict=True)):
            cut = len(strands(node.dom)) if isinstance(node, Box) and node.is_dagger else 0
            factors.append((self.node(node, semiring), legs[cut:] + legs[:cut], place))
        factors += [(constant("ones", shape.types[loop]), (loop,), len(nodes)) for loop in shape.loops()]
        if not (factors or shape.boundary):
            return Expression("element", 0, data=semiring.one)
        return _within(semiring, Reduction(factors, shape.boundary, shape.types).in_indices())

    def _node(self, node: Generator, semiring: Semiring) -> Expression:
        order = len(strands(node.dom @ node.cod))
        if isinstance(node, Scalar):
            return Expression("element", 0, data=node.value)
        if not isinstance(node, Sum):
            semiring.require_meaning(node)
            inner = semiring_inside(node, semiring)
            plain = node.undaggered if isinstance(node, Box) else node
            value = Expression("box", order, [self.diagram(inside, inner) for inside in node.inside], plain)
            return conjugate(value) if semiring is NUMBERS and isinstance(node, Box) and node.conjugates else value
        if not node.terms:
            zero, types = Expression("element", 0, data=semiring.zero), strands(node.dom) @ strands(node.cod)
            return _within(semiring, Reduction([(zero, (), 0)], range(order), types.base.wires).in_indices())
        terms = [self.diagram(term, semiring) for term in node.terms]
        return terms[0] if len(terms) == 1 else _within(semiring, Expression("total", order, terms))


def _within(semiring: Semiring, expression: Expression) -> Expression:
    if expression.operator in ("indexed", "total"):
        expression.semiring = semiring.name
    return expression
