"""Partial orders on basic types, and the boxes that coerce along them."""

from collections.abc import Iterable
from functools import lru_cache, reduce
from operator import rshift

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator
from cupcap.diagrams.types import Ty
from cupcap.errors import ParseError


@lru_cache(maxsize=1 << 10)
def coercion(lower: Ty, upper: Ty) -> Box:
    """Return the box that takes a basic type one step up an order."""
    return Box(f"{lower}≤{upper}", lower, upper, "coercion")


def is_coercion(node: Generator) -> bool:
    """Whether a node is the coercion between its two types, and so has nothing of its own, such as data.

    >>> is_coercion(step := coercion(Ty("name"), Ty("n"))), is_coercion(step.replace(params=[2]))
    (True, False)
    """
    if not (node.n_in == node.n_out == 1 and isinstance(node, Box)):
        return False
    plain = node.undaggered
    return plain == coercion(plain.dom, plain.cod)


class Order:
    """The least partial order that holds some pairs `(a, b)` of basic types, each meaning a ≤ b.

    >>> order = Order([("name", "n"), ("n", "thing")])
    >>> print(order.coerce(Ty("name"), Ty("thing")))
    name≤n >> n≤thing
    """

    def __init__(self, pairs: Iterable[tuple[Ty | str, Ty | str]] = ()) -> None:
        self.pairs: list[tuple[Ty, Ty]] = []
        self._above: dict[Ty, list[Ty]] = {}
        for pair in pairs if isinstance(pairs, Iterable) else [pairs]:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                raise ParseError(f'An order holds pairs of basic types, such as [("name", "n")], not {pair!r}.')
            self.add(*pair)

    def add(self, lower: Ty | str, upper: Ty | str) -> None:
        """Declare that `lower` ≤ `upper`."""
        a, b = _basic(lower), _basic(upper)
        if a is b or b in self._above.get(a, ()):
            return
        if a in self._paths(b):
            raise ParseError(f"{a} <= {b} makes a cycle, since {b} <= {a} already. Use one name for both types.")
        self.pairs.append((a, b))
        self._above.setdefault(a, []).append(b)

    def contractions(self, wires: set[Ty]) -> list[tuple[Ty, Ty]]:
        """List the pairs of these wires that a cup can join, the left one first."""
        pairs = []
        # The wire with an even number of adjoints supplies a type, and its neighbour asks for that or one above it.
        for wire in wires:
            if wire.z % 2 == 0:
                for upper in self._paths(wire.base):
                    supplied = upper.adjoint(wire.z)
                    pairs += [(wire, supplied.r), (supplied.l, wire)]
        return [pair for pair in pairs if wires.issuperset(pair)]

    def coerce(self, wire: Ty, wanted: Ty) -> Diagram:
        """Return the diagram from a wire to one above it: a box for each declared step, transposed for adjoints."""
        lower, upper = (wanted.base, wire.base) if wire.z % 2 else (wire.base, wanted.base)
        below = self._paths(lower)
        boxes: list[Diagram] = []
        while upper is not lower:
            boxes.append(coercion(below[upper], upper))
            upper = below[upper]
        steps = reduce(rshift, reversed(boxes))
        for _ in range(abs(wire.z)):
            steps = steps.transpose(left=wire.z < 0)
        return steps

    def _paths(self, start: Ty) -> dict[Ty, Ty]:
        """Map each type at or above `start` to the one before it on a shortest way up."""
        below, queue = {start: start}, [start]
        for lower in queue:
            for upper in self._above.get(lower, ()):
                if upper not in below:
                    below[upper] = lower
                    queue.append(upper)
        return below


def _basic(given: Ty | str) -> Ty:
    ty = given if isinstance(given, Ty) else Ty.parse(given)
    if len(ty) != 1 or ty.z:
        raise ParseError(f"Only basic types, such as n and s, can be ordered, and {ty} is not one.")
    return ty
