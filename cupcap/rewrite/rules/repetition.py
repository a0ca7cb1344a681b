"""Parts of a rule that are repeated, so that it can speak of a spider with any number of legs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Frame, Generator, Spider
from cupcap.diagrams.traversal import nested
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError

Counts = tuple[tuple[str, int], ...]
"""The name of each count, with its number."""

# Every count is tried up to this, whatever spiders a diagram has.
_SMALL = 3


class Each(Frame):
    """In a rule, any number of copies of a diagram. Those with one `count` are repeated equally often.

    Its wires are bundles, which end at a spider, at another `Each` or at the boundary. A bundle that is open on one
    side of a rule is a bundle on the other too.

    >>> from cupcap import Id, Rule, Word
    >>> n = Ty("n")
    >>> a = Word("a", n)
    >>> print(Rule("copy", a >> Spider(n, 1, 1) >> Each(Id(n)), Each(a)).apply(a >> Spider(n, 1, 4)))
    a @ a @ a @ a
    """

    kind = "each"

    def __init__(self, diagram: Diagram, count: str = "k") -> None:
        require_diagrams("Each", diagram)
        super().__init__(count, diagram.dom, diagram.cod, diagram)

    @property
    def label(self) -> str:
        return f"each {self.name}"


class Repetition:
    """The two sides of a rule, and the count of each wire that is a bundle."""

    def __init__(self, owner: str, *sides: Diagram) -> None:
        self.owner = owner
        self.nets = [side.with_nodes([*map(uncrossed, side.net.nodes)]).net for side in sides]
        self.bundles: list[dict[int, str]] = [{} for _ in sides]
        for net, bundles in zip(self.nets, self.bundles, strict=True):
            for node, ins, outs in net.legs():
                if any(map(has_each, node.inside)) or (isinstance(node, Each) and not _is_as_made(node)):
                    raise DiagramError(f"{owner} has an Each that is turned over, or inside a sum, a frame or an Each.")
                if isinstance(node, Each):
                    for wire in (*ins, *outs):
                        self._mark(bundles, wire, node.name)
        self._mark_open_wires()
        self.counts_for = lru_cache(maxsize=1 << 10)(self._counts_for)
        for net, bundles in zip(self.nets, self.bundles, strict=True):
            for node, ins, outs in net.legs():
                if not isinstance(node, Each | Spider) and not bundles.keys().isdisjoint([*ins, *outs]):
                    raise DiagramError(f"{owner} has a bundle of wires that ends at {node}. Put that in the Each too.")
        self.names = sorted({node.name for net in self.nets for node in net.nodes if isinstance(node, Each)})

    def _mark(self, bundles: dict[int, str], wire: int, name: str) -> None:
        if bundles.setdefault(wire, name) != name:
            raise DiagramError(f'{self.owner} has a wire that is repeated both "{bundles[wire]}" and "{name}" times.')

    def _mark_open_wires(self) -> None:
        pairs = list(zip(*[(*range(len(net.dom)), *net.outputs) for net in self.nets], strict=True))
        left, right = self.bundles
        marked = -1
        while marked < len(left) + len(right):
            marked = len(left) + len(right)
            for one, other in pairs:
                if (name := left.get(one, right.get(other))) is not None:
                    self._mark(left, one, name)
                    self._mark(right, other, name)

    def side(self, which: int, counts: Mapping[str, int]) -> Diagram:
        """Write a side out, with each bundle as that many wires."""
        net, bundles = self.nets[which], self.bundles[which]
        types = net.types()

        def strands(wires: Iterable[int]) -> list[tuple[int, int]]:
            return [(wire, at) for wire in wires for at in range(counts[bundles[wire]] if wire in bundles else 1)]

        def type_of(wires: Iterable[int]) -> Ty:
            return Ty.join([types[wire] for wire, _ in strands(wires)])

        parts: list[Part] = []
        for node, ins, outs in net.legs():
            if isinstance(node, Each):
                for at in range(counts[node.name]):
                    parts.append((node.inside[0], [(wire, at) for wire in ins], [(wire, at) for wire in outs]))
            else:
                grown = node.replace(dom=type_of(ins), cod=type_of(outs)) if isinstance(node, Spider) else node
                parts.append((grown, strands(ins), strands(outs)))
        inputs = range(len(net.dom))
        return Diagram.wired(type_of(inputs), strands(inputs), parts, strands(net.outputs))

    def _counts_for(self, spiders: frozenset[tuple[int, int]]) -> list[Counts]:
        """List the counts that could fit spiders with these numbers of inputs and outputs, the largest first."""
        fixed = max([node.n_in + node.n_out for node in self.nets[0].nodes if isinstance(node, Spider)], default=0)
        found = set(product(range(_SMALL + 1), repeat=len(self.names)))
        for ins, outs in spiders:
            numbers = {legs - less for legs in (0, ins, outs, ins + outs) for less in range(min(fixed, legs) + 1)}
            choices = product(numbers, repeat=len(self.names))
            found.update(choice for choice in choices if 0 <= ins + outs - sum(choice) <= fixed)
        ordered: Sequence[tuple[int, ...]] = sorted(found, key=lambda choice: (-sum(choice), choice))
        return [tuple(zip(self.names, choice, strict=True)) for choice in ordered]


def has_each(diagram: Diagram) -> bool:
    """Whether any part of a diagram is repeated."""
    return any(isinstance(node, Each) for node in nested(diagram))


def refuse_each(*claimed: Diagram) -> None:
    """Refuse a claim about any number of legs. Steps that treat a bundle as one wire would not prove it."""
    if any(map(has_each, claimed)):
        raise DiagramError(
            "Only a rule that is assumed may have an Each, since no chain of steps covers every number of legs. Claim"
            " it for one number at a time."
        )


def _is_as_made(each: Each) -> bool:
    return each.undaggered is each and [(part.dom, part.cod) for part in each.inside] == [(each.dom, each.cod)]


def uncrossed(node: Generator) -> Diagram:
    """Return two crossing wires for a swap, and any other node as it is."""
    return Diagram.wired(node.dom, "ab", [], "ba") if node.wires_as == "crossed" else node
