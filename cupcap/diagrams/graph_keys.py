"""A canonical key for a diagram's graph.

Ports are ordered, so a walk from any one port numbers a connected graph in only one way. The boundary fixes that
start for everything that it reaches. A closed part takes whichever start gives the least code.
"""

from collections import Counter
from collections.abc import Hashable, Iterator

from cupcap.diagrams.net import BOUNDARY, Net
from cupcap.io.collector import uncollected

_Entry = tuple[int, tuple[tuple[int, int], ...]]

# Each start may cost a walk, and each round of telling nodes apart costs about as much.
_FEW, _MOST_ROUNDS = 4, 16


@uncollected
def graph_key(net: Net) -> Hashable:
    """Return a value that is equal exactly for nets with the same graph, in whatever order they list their nodes."""
    if (node := net._replace(origins=()).sole_node()) is not None:
        return node.key
    walker = _Walker(net)
    reached = [BOUNDARY]
    open_part = walker.code(reached, list(walker.walk(reached)))
    closed_parts: Counter[Hashable] = Counter()
    seen = set(reached)
    for start in range(len(net.nodes)):
        if start not in seen:
            part = [start]
            for _ in walker.walk(part):
                pass
            closed_parts[walker.least_code(part)] += 1
            seen.update(part)
    return net.dom, open_part, frozenset(closed_parts.items())


class _Walker:
    def __init__(self, net: Net) -> None:
        starts, ends = net.starts(), net.ends()
        self.neighbours = [[*(starts[w] for w in ins), *(ends[w] for w in outs)] for _, ins, outs in net.legs()]
        # The boundary goes last, where the index BOUNDARY finds it.
        self.neighbours.append([*(starts[wire] for wire in net.outputs), *ends[: len(net.dom)]])
        self.nodes = net.nodes
        self.labels = [*(node.key for node in net.nodes), None]
        self.colours = [*map(hash, net.nodes), 0]

    def walk(self, order: list[int]) -> Iterator[_Entry]:
        """Describe the nodes that the one in `order` reaches, adding each to `order` as it is found."""
        numbers = {order[0]: 0}
        for node in order:
            for other, _ in self.neighbours[node]:
                if other not in numbers:
                    numbers[other] = len(order)
                    order.append(other)
            yield self.colours[node], tuple([(numbers[other], leg) for other, leg in self.neighbours[node]])

    def code(self, order: list[int], entries: list[_Entry]) -> Hashable:
        return tuple([self.labels[node] for node in order]), tuple([ports for _, ports in entries])

    def rarest(self, part: list[int]) -> list[int]:
        """Return the nodes of the rarest colour. While they are many, tell nodes apart by their neighbours too."""
        colours, kinds = {node: self.colours[node] for node in part}, 0
        for _ in range(_MOST_ROUNDS):
            counts = Counter(colours.values())
            fewest, rarest = min((count, colour) for colour, count in counts.items())
            found = [node for node in part if colours[node] == rarest]
            if fewest <= _FEW or kinds == (kinds := len(counts)):
                break
            colours = {
                node: hash((colours[node], *[(colours[other], leg) for other, leg in self.neighbours[node]]))
                for node in part
            }
        return found

    def least_code(self, part: list[int]) -> Hashable:
        """Try the nodes of the rarest colour as starts, but never two that a symmetry exchanges."""
        first, *starts = self.rarest(part)
        if starts and len({self.nodes[node] for node in part}) > len({self.colours[node] for node in part}):
            # Unequal nodes share a hash, as -1 and -2 do, so the colours cannot choose among the starts.
            return frozenset(self.code(order := [start], list(self.walk(order))) for start in (first, *starts))
        best_order, tried = [first], {first}
        best = list(self.walk(best_order))
        for start in starts:
            if start in tried:
                continue
            order = [start]
            for entry, rival in zip(self.walk(order), best, strict=True):
                if entry != rival:
                    if entry < rival:
                        best = list(self.walk(best_order := [start]))
                    break
            else:
                symmetry = dict(zip(best_order, order, strict=True))
                for node in list(tried):
                    while (node := symmetry[node]) not in tried:
                        tried.add(node)
            tried.add(start)
        return self.code(best_order, best)
