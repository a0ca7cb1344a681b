"""Turning a diagram into an expression: part by part, sum by sum, and with the bra apart from the ket."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

from cupcap.backends.definitions import has_own_tensor, strands, unfolded
from cupcap.backends.formulas.expressions import Expression, conjugate, constant, dot, scaled, tensor, transpose
from cupcap.backends.formulas.reduction import Factor, OpenSum, Placed, Reduction
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Sum
from cupcap.diagrams.hypergraph import Hypergraph, connect
from cupcap.diagrams.traversal import once
from cupcap.diagrams.types import Ty

# Sums that take their neighbours inside are translated by recursion, so only this many may nest.
_OPEN_DEPTH = 16


class _PlacedNode(NamedTuple):
    node: Generator | Expression
    legs: tuple[int, ...]
    place: int


@dataclass
class _Holder:
    """What is known of a sum or a frame."""

    conjugations: set[bool]
    """Whether the boxes in it conjugate their tensors, do not, or are of both kinds."""
    uses: int = 0
    openness: int = 0
    totals: dict[bool, Expression] = field(default_factory=dict)


class Translation:
    """The translation of one diagram. Wherever `flip` is true, the expression is that of the conjugate."""

    def __init__(self, diagram: Diagram, indices: bool, real: bool) -> None:
        self.indices, self.real = indices, real
        self.wiring, self.holder, self.inside = once(unfolded), once(self.enter), once(self.diagram)
        self.found: list[Generator] = []
        self.flips = {False}
        self.survey(diagram)
        self.conjugating = True in self.flips and not self.real
        # From the innermost out, so that each sum or frame finds those inside it done.
        for node in self.found:
            if not isinstance(node, Sum):
                for part in node.inside:
                    self.inside(part)
                continue
            holder = self.holder(node)
            holder.openness = 0 if indices else self.open_depth(node)
            for flip in () if holder.openness else self.flips:
                self.sum(node, flip, 0, {})

    def survey(self, diagram: Diagram) -> set[bool]:
        """Count the uses of each sum, and find which of the boxes conjugate their tensors."""
        found: set[bool] = set()
        for node in self.wiring(diagram).boxes:
            if node.depth:
                holder = self.holder(node)
                holder.uses += 1
                if isinstance(node, Sum):
                    found |= holder.conjugations
                    continue
            conjugates = isinstance(node, Box) and node.conjugates
            found.add(conjugates)
            if conjugates and self.real and _may_be_complex(node):
                self.real = False
        self.flips |= found
        return found

    def enter(self, node: Generator) -> _Holder:
        holder = _Holder(set().union(*map(self.survey, node.inside)))
        self.found.append(node)
        return holder

    def diagram(
        self, diagram: Diagram, flip: bool = False, plugs: dict[int, Placed] | None = None, turned: bool = False
    ) -> Expression:
        """Translate a diagram, with vectors plugged into some of its legs. If `turned`, its outputs count first."""
        wiring, plugs = self.wiring(diagram), plugs or {}
        shape = wiring.shape
        boundary = shape.outputs + shape.inputs if turned else shape.boundary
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

    def is_bra(self, node: Generator | Expression, flip: bool) -> bool:
        if isinstance(node, Box):
            return node.conjugates != flip
        if isinstance(node, Sum):
            return self.holder(node).conjugations == {not flip}
        return flip and isinstance(node, Generator)

    def network(self, items: list[_PlacedNode], outputs: list[int], types: Sequence[Ty], flip: bool) -> Reduction:
        return Reduction([self.factor(*item, flip) for item in items], outputs, types)

    def factor(self, node: Generator | Expression, legs: tuple[int, ...], place: int, flip: bool) -> Factor:
        if isinstance(node, Expression):
            return node, legs, place
        # A dagger reads its box's own array, whose axes are the dagger's outputs and then its inputs.
        cut = node.n_in and len(strands(node.dom))
        turned = legs[cut:] + legs[:cut] if cut else legs
        if not isinstance(node, Sum):
            plain, is_dagger = (node.undaggered, node.is_dagger) if isinstance(node, Box) else (node, False)
            value = Expression("box", len(legs), [*map(self.inside, node.inside)] if node.depth else (), plain)
            if self.conjugating and self.is_bra(node, flip):
                value = conjugate(value)
                if is_dagger and (cut, len(legs)) == (1, 2) and not self.indices:
                    return transpose(value), legs, place
            return value, turned if is_dagger else legs, place
        if self.is_turned(node):
            legs = turned
        if self.holder(node).openness:
            return OpenSum(partial(self.sum, node, flip, place), list(range(len(legs)))), legs, place
        return self.sum(node, flip, place, {}), legs, place

    def is_turned(self, node: Sum) -> bool:
        """Whether a sum is the reflection of one without daggers, whose order of axes it then takes."""
        return self.holder(node).conjugations == {True}

    def open_depth(self, node: Sum) -> int:
        """Return 0 if a sum stays shut to its neighbours, and otherwise how deeply open sums nest from it down.

        It opens where its terms copy wires, which × alone cannot write. But a shared sum with sums inside stays shut:
        opening each use could double the formula at every level.
        """
        wirings = [*map(self.wiring, node.terms)]
        inner = [self.holder(box).openness for wiring in wirings for box in wiring.boxes if isinstance(box, Sum)]
        depth, is_alone = max(inner, default=0), self.holder(node).uses == 1
        wanted = depth or any(_copies(wiring.shape) for wiring in wirings) or (is_alone and len(node.terms) == 1)
        return depth + 1 if wanted and (is_alone or not inner) and depth < _OPEN_DEPTH else 0

    def sum(self, node: Sum, flip: bool, place: int, plugs: dict[int, Placed]) -> Expression:
        """Translate a sum, with vectors from either side of its `place` plugged into every term."""
        totals = self.holder(node).totals
        if not plugs and flip in totals:
            return totals[flip]
        plugs = {leg: (at - place, vector) for leg, (at, vector) in plugs.items()}
        terms = [self.diagram(term, flip, plugs, self.is_turned(node)) for term in node.terms]
        if not terms:
            ones = [constant("ones", wire.base) for wire in strands(node.dom) @ strands(node.cod)]
            terms = [scaled(0, [tensor(ones)] if ones else [])]
        total = terms[0] if len(terms) == 1 else Expression("sum", terms[0].order, terms)
        if not plugs:
            totals[flip] = total
        return total


def _may_be_complex(node: Generator) -> bool:
    """Whether a node brings a tensor that is not the caller's to take as real."""
    return has_own_tensor(node) or (isinstance(node, Box) and node.data is not None and node.data.dtype.kind in "cO")


def _copies(shape: Hypergraph) -> bool:
    boundary = shape.boundary
    return len(set(boundary)) < len(boundary) and (len(boundary) > 2 or bool(shape.legs))


def _arrangement(owners: list[int], parts: int) -> str | None:
    """Name the product that puts the parts' axes in this order, if one does."""
    half = len(owners) // 2
    if len(list(groupby(owners))) == parts:
        return "tensor"
    return "kronecker" if owners[:half] == owners[half:] and len(list(groupby(owners[:half]))) == parts else None
