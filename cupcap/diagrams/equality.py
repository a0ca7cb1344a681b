"""A canonical key for a diagram's graph.

Ports are ordered, so a walk from any one port numbers a connected graph in only one way. The boundary fixes that
start for everything that it reaches. A closed part takes whichever start gives the least code.
"""

from collections import Counter
from collections.abc import Hashable, Iterator

from cupcap.collector import uncollected
from cupcap.diagrams.net import BOUNDARY, Net

_Entry = tuple[int, tuple[tuple[int, int], ...]]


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
            closed_parts[walker.least_code(part, list(walker.walk(part)))] += 1
            seen.update(part)
    return net.dom, open_part, frozenset(closed_parts.items())


class _Walker:
    def __init__(self, net: Net) -> None:
        starts, ends = net.starts(), net.ends()
        self.neighbours = [[*(starts[w] for w in ins), *(ends[w] for w in outs)] for _, ins, outs in net.legs()]
        # The boundary goes last, where the index BOUNDARY finds it.
        self.neighbours.append([*(starts[wire] for wire in net.outputs), *ends[: len(net.dom)]])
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

    def least_code(self, part: list[int], entries: list[_Entry]) -> Hashable:
        """Try the nodes of the rarest colour as starts, but never two that a symmetry exchanges."""
        counts = Counter(colour for colour, _ in entries)
        rarest = min(counts, key=lambda colour: (counts[colour], colour))
        first, *starts = (node for node in part if self.colours[node] == rarest)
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
