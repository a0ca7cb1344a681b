"""Turning a diagram into an expression: part by part, sum by sum, and with the bra apart from the ket."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from cupcap.backends.formulas.expressions import Expression, conjugate, constant, dot, scaled, tensor, transpose
from cupcap.backends.formulas.reduction import Factor, OpenSum, Placed, Reduction
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Sum
from cupcap.diagrams.types import Ty
from cupcap.rewrite.connection import connect

# Sums that take their neighbours inside are translated by recursion, so only this many may nest.
_OPEN_DEPTH = 16


class _PlacedNode(NamedTuple):
    node: Box | Sum | Expression
    legs: tuple[int, ...]
    place: int


class Translation:
    """The translation of one diagram. Wherever `flip` is true, the expression is that of the conjugate."""

    def __init__(self, diagram: Diagram, indices: bool, real: bool) -> None:
        self.indices = indices
        self.uses: Counter[int] = Counter()
        self.daggers: dict[int, set[bool]] = {}
        self.found: list[Sum] = []
        self.sums: dict[tuple[int, bool], Expression] = {}
        self.openness: dict[int, int] = {}
        flips = {False, *self.survey(diagram)}
        self.conjugating = True in flips and not real
        # From the innermost out, so that each sum finds those inside it done.
        for node in self.found:
            self.openness[id(node)] = 0 if indices else self.open_depth(node)
            for flip in () if self.openness[id(node)] else flips:
                self.sum(node, flip, 0, {})

    def survey(self, diagram: Diagram) -> set[bool]:
        """Count the uses of each sum, and find whether the boxes in it are daggers, plain or of both kinds."""
        found: set[bool] = set()
        for node in diagram.wiring.boxes:
            if isinstance(node, Box):
                found.add(node.is_dagger)
                continue
            self.uses[id(node)] += 1
            if id(node) not in self.daggers:
                self.daggers[id(node)] = set().union(*map(self.survey, node.terms))
                self.found.append(node)
            found |= self.daggers[id(node)]
        return found

    def diagram(
        self, diagram: Diagram, flip: bool = False, plugs: dict[int, Placed] | None = None, turned: bool = False
    ) -> Expression:
        """Translate a diagram, with vectors plugged into some of its legs. If `turned`, its outputs count first."""
        wiring, plugs = diagram.wiring, plugs or {}
        shape = wiring.shape
        boundary = shape.outputs + shape.inputs if turned else shape.inputs + shape.outputs
        items = list(map(_PlacedNode, wiring.boxes, shape.legs, range(len(shape.legs))))
        # A vector of ones changes nothing on a spider.
        items += [
            _PlacedNode(vector, (boundary[leg],), place + len(shape.legs) * (place >= 0))
            for leg, (place, vector) in plugs.items()
            if vector.operator != "constant"
        ]
        outputs = [joined for leg, joined in enumerate(boundary) if leg not in plugs]
        used = {*outputs}.union(*[item.legs for item in items])
        loops = [ty for joined, ty in enumerate(shape.types) if joined not in used]
        parts = [constant("dim", ty) for ty in loops] + self.parts(items, outputs, shape.types, flip)
        return scaled(wiring.scalar.conjugate() if flip and self.conjugating else wiring.scalar, parts)

    def parts(self, items: list[_PlacedNode], outputs: list[int], types: Sequence[Ty], flip: bool) -> list[Expression]:
        """Return a scalar for each closed part, and then the tensor product of the others, if there are any."""
        if self.indices:
            return [self.network(items, outputs, types, flip).in_indices()] if items or outputs else []
        closed: list[list[_PlacedNode]] = []
        opened: list[tuple[list[_PlacedNode], list[int]]] = []
        owners = [0] * len(outputs)
        for group in connect([*zip(outputs), *(item.legs for item in items)]):
            inside = [items[row - len(outputs)] for row in group if row >= len(outputs)]
            if not (legs := group[: len(group) - len(inside)]):
                closed.append(inside)
                continue
            for leg in legs:
                owners[leg] = len(opened)
            opened.append((inside, [outputs[leg] for leg in legs]))
        closed.sort(key=lambda inside: max(item.place for item in inside))
        found = [self.connected(inside, [], types, flip) for inside in closed]
        if not opened:
            return found
        if operator := _arrangement(owners, len(opened)):
            return [*found, tensor([self.connected(*part, types, flip) for part in opened], operator)]
        network = self.network([item for inside, _ in opened for item in inside], outputs, types, flip)
        network.reduce()
        return [*found, network.in_indices()]

    def connected(self, items: list[_PlacedNode], outputs: list[int], types: Sequence[Ty], flip: bool) -> Expression:
        bras = [item for item in items if self.is_bra(item.node, flip)]
        if bras and len(bras) == len(items):
            plain = self.connected(items, outputs, types, not flip)
            return conjugate(plain) if self.conjugating else plain
        if bras and not outputs:
            kets = [item for item in items if not self.is_bra(item.node, flip)]
            left, right = ({joined for item in side for joined in item.legs} for side in (bras, kets))
            shared = sorted(left & right)
            # Sides that interleave, as in a long product of boxes and daggers, are no bra and ket.
            if len(shared) <= 2 or all(len(connect([item.legs for item in side])) == 1 for side in (bras, kets)):
                sides = self.parts(bras, shared, types, not flip) + self.parts(kets, shared, types, flip)
                return Expression("bracket", 0, sides)
        network = self.network(items, outputs, types, flip)
        network.reduce()
        return network.expression(self.cup)

    def cup(self, a: Expression, b: Expression) -> Expression:
        """A cup never conjugates, so it is ⟨a|b⟩ only in a formula where that does not either."""
        return dot(a, b) if self.conjugating else Expression("bracket", 0, (a, b))

    def is_bra(self, node: Box | Sum | Expression, flip: bool) -> bool:
        if isinstance(node, Box):
            return node.is_dagger != flip
        return isinstance(node, Sum) and self.daggers[id(node)] == {not flip}

    def network(self, items: list[_PlacedNode], outputs: list[int], types: Sequence[Ty], flip: bool) -> Reduction:
        return Reduction([self.factor(*item, flip) for item in items], outputs, types)

    def factor(self, node: Box | Sum | Expression, legs: tuple[int, ...], place: int, flip: bool) -> Factor:
        if isinstance(node, Expression):
            return node, legs, place
        # A dagger reads its box's own array, whose axes are the dagger's outputs and then its inputs.
        turned = legs[node.n_in :] + legs[: node.n_in]
        if isinstance(node, Box):
            value = Expression("box", len(legs), data=node.undaggered)
            if self.conjugating and node.is_dagger != flip:
                value = conjugate(value)
                if node.is_dagger and node.n_in == node.n_out == 1 and not self.indices:
                    return transpose(value), legs, place
            return value, turned if node.is_dagger else legs, place
        if self.is_turned(node):
            legs = turned
        if self.openness[id(node)]:
            return OpenSum(partial(self.sum, node, flip, place), list(range(len(legs)))), legs, place
        return self.sum(node, flip, place, {}), legs, place

    def is_turned(self, node: Sum) -> bool:
        """Whether a sum is the reflection of one without daggers, whose order of axes it then takes."""
        return self.daggers[id(node)] == {True}

    def open_depth(self, node: Sum) -> int:
        """Return 0 if a sum stays shut to its neighbours, and otherwise how deeply open sums nest from it down.

        It opens where its terms copy wires, which × alone cannot write. But a shared sum with sums inside stays shut:
        opening each use could double the formula at every level.
        """
        inner = [self.openness[id(box)] for term in node.terms for box in term.wiring.boxes if isinstance(box, Sum)]
        depth, once = max(inner, default=0), self.uses[id(node)] == 1
        wanted = depth or any(map(_copies, node.terms)) or (once and len(node.terms) == 1)
        return depth + 1 if wanted and (once or not inner) and depth < _OPEN_DEPTH else 0

    def sum(self, node: Sum, flip: bool, place: int, plugs: dict[int, Placed]) -> Expression:
        """Translate a sum, with vectors from either side of its `place` plugged into every term."""
        if not plugs and (id(node), flip) in self.sums:
            return self.sums[id(node), flip]
        plugs = {leg: (at - place, vector) for leg, (at, vector) in plugs.items()}
        terms = [self.diagram(term, flip, plugs, self.is_turned(node)) for term in node.terms]
        if not terms:
            ones = [constant("ones", wire.base) for wire in node.dom @ node.cod]
            terms = [scaled(0, [tensor(ones)] if ones else [])]
        total = terms[0] if len(terms) == 1 else Expression("sum", terms[0].order, terms)
        if not plugs:
            self.sums[id(node), flip] = total
        return total


def _copies(term: Diagram) -> bool:
    shape = term.wiring.shape
    boundary = shape.inputs + shape.outputs
    return len(set(boundary)) < len(boundary) and (len(boundary) > 2 or bool(shape.legs))


def _arrangement(owners: list[int], parts: int) -> str | None:
    """Name the product that puts the parts' axes in this order, if one does."""
    half = len(owners) // 2
    if len(list(groupby(owners))) == parts:
        return "tensor"
    return "kronecker" if owners[:half] == owners[half:] and len(list(groupby(owners[:half]))) == parts else None
