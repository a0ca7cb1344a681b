"""The laws of cups, caps, swaps, spiders and scalars. Each is a pair: find it at a port, and apply it to nodes."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from cupcap.diagrams.generators import Scalar, are_adjoint
from cupcap.rewrite.node_labels import SpiderLabel, add_turns
from cupcap.rewrite.stepwise.editable import EditableGraph, EditableNode
from cupcap.rewrite.stepwise.readback import leg_orders


class Move(NamedTuple):
    """One use of a law or a rule. It names things by number, so it can be played again on a fresh copy."""

    rule: str
    act: Callable[..., object]
    graph: int
    nodes: tuple[int, ...]

    def play(self, graphs: list[EditableGraph]) -> None:
        """Change the graph."""
        graph = graphs[self.graph]
        self.act(graph, *[graph.nodes[number] for number in self.nodes])


def _find_swap(graph: EditableGraph, port: int) -> Move | None:
    swap = graph.owner[port]
    if swap.kind != "swap":
        return None
    left, right = (graph.owner[graph.mate[leg]] for leg in swap.legs[2:])
    undone = left is right and left is not swap and left.kind == "swap"
    return Move("swap", _uncross, graph.number, (swap.number, left.number) if undone else (swap.number,))


def _uncross(graph: EditableGraph, *swaps: EditableNode) -> None:
    """A swap is only two wires, which cross. Two in a row leave no crossing."""
    for swap in swaps:
        top_left, top_right, bottom_left, bottom_right = swap.legs
        for one, other in ((top_left, bottom_right), (top_right, bottom_left)):
            if graph.mate[one] == other:
                graph.add_spider(graph.types[one].base, (), swap)
            else:
                graph.link(graph.mate[one], graph.mate[other])
        graph.remove(swap)


def _find_yank(graph: EditableGraph, port: int) -> Move | None:
    one, other = graph.owner[port], graph.owner[graph.mate[port]]
    if not (one.bend and other.bend):
        return None
    closed = all(graph.owner[graph.mate[leg]] is other for leg in one.legs)
    return Move("loop" if closed else "yank", _yank, graph.number, (one.number, other.number))


def _yank(graph: EditableGraph, one: EditableNode, other: EditableNode) -> None:
    """Two bends in a row are a straight wire, as far as the types at its ends allow, or else a closed loop."""
    joined = _fuse(graph, one, other)
    joined.bend = bool(joined.legs)
    straighten(graph, joined)


def _find_loop(graph: EditableGraph, port: int) -> Move | None:
    spider = graph.owner[port]
    if spider.joins and graph.owner[graph.mate[port]] is spider:
        return Move("loop", _unloop, graph.number, (spider.number,))
    return None


def _unloop(graph: EditableGraph, spider: EditableNode) -> None:
    """A wire from a spider to itself is worth 1."""
    _cut_between(graph, spider, spider)
    _loosen(graph, spider)


def _find_fusion(graph: EditableGraph, port: int) -> Move | None:
    one, other = graph.owner[port], graph.owner[graph.mate[port]]
    if one.joins and other.joins and one is not other and not (one.bend and other.bend):
        return Move("fuse", _fuse, graph.number, (one.number, other.number))
    return None


def _fuse(graph: EditableGraph, one: EditableNode, other: EditableNode) -> EditableNode:
    """Two junctions that share any wires are one spider. The smaller moves, which keeps long runs near-linear."""
    small, large = (one, other) if (len(one.legs), other.bend) < (len(other.legs), one.bend) else (other, one)
    if small.bend != large.bend:
        large.origin = small.origin if large.bend else large.origin
    elif small.origin != large.origin:
        large.origin = None
    if small.turns:
        large.turns = add_turns(large.turns, small.turns)
    _absorb(graph, large, small)
    _loosen(graph, large)
    return large


def _absorb(graph: EditableGraph, large: EditableNode, small: EditableNode) -> None:
    _cut_between(graph, small, large)
    graph.give(large, small.legs)
    small.legs = ()
    graph.remove(small)


def _cut_between(graph: EditableGraph, one: EditableNode, other: EditableNode) -> None:
    for port in [*one.legs]:
        if port in one.legs and graph.owner[graph.mate[port]] is other:
            graph.cut(port)
            graph.cut(graph.mate[port])


def _loosen(graph: EditableGraph, junction: EditableNode) -> None:
    junction.kind, junction.generator, junction.bend = "spider", None, False
    graph.dirty += islice(junction.legs, 1)


def _find_unit(graph: EditableGraph, port: int) -> Move | None:
    spider = graph.owner[port]
    return Move("unit", straighten, graph.number, (spider.number,)) if _plain_kind(graph, spider) else None


def _plain_kind(graph: EditableGraph, spider: EditableNode) -> str | None:
    """Say whether a spider is just a wire, a cup or a cap."""
    if spider.kind != "spider" or len(spider.legs) != 2 or not spider.joins or spider.turns:
        return None
    one, other = spider.legs
    if (one + other) % 2:
        return "wire" if graph.types[one] is graph.types[other] and graph.mate[one] != other else None
    return ("cup" if one % 2 else "cap") if are_adjoint(graph.types[one], graph.types[other]) else None


def straighten(graph: EditableGraph, spider: EditableNode) -> None:
    """A spider with two legs is a wire, a cup or a cap, where its types allow one."""
    if (kind := _plain_kind(graph, spider)) == "wire":
        one, other = spider.legs
        graph.link(graph.mate[one], graph.mate[other])
        graph.remove(spider)
    elif kind:
        spider.kind, spider.generator, spider.bend = kind, None, True


def _find_coloured_fusion(graph: EditableGraph, port: int) -> Move | None:
    """Look for a wire from a spider's output to an input of its own colour. It may pass a change of adjoint."""
    node, between = graph.owner[port], []
    if node.joins and len(node.legs) == 2 and not node.turns:
        (start, end), between = [graph.mate[leg] for leg in node.legs], [node.number]
    else:
        start, end = port, graph.mate[port]
    one, other = graph.owner[start], graph.owner[end]
    if not (isinstance(one.label, SpiderLabel) and isinstance(other.label, SpiderLabel)):
        return None
    if start % 2 == end % 2 or one.label.family != other.label.family:
        return None
    if one is other:
        return Move("loop", _unloop_coloured, graph.number, (one.number, *between))
    return Move("fuse", _fuse_coloured, graph.number, (one.number, other.number, *between))


def _unloop_coloured(graph: EditableGraph, spider: EditableNode, *between: EditableNode) -> None:
    _fuse_coloured(graph, spider, spider, *between)


def _fuse_coloured(graph: EditableGraph, one: EditableNode, other: EditableNode, *between: EditableNode) -> None:
    """The basis is orthonormal, so such wires are worth 1 if both ends carry one index, and otherwise 0."""
    small, large = (one, other) if (len(one.legs), other.number) < (len(other.legs), one.number) else (other, one)
    label = large.label if small is large else large.label.fused(small.label)
    for passed in between:
        for leg in passed.legs:
            graph.cut(graph.mate[leg])
        graph.remove(passed)
    if small is not large:
        large.origin = large.origin if small.origin == large.origin else None
        _absorb(graph, large, small)
    elif not between:
        _cut_between(graph, large, large)
    large.label, large.generator = label.without((label.n_in + label.n_out - len(large.legs)) // 2), None
    graph.coloured.append(large)


def _find_coloured_units(graph: EditableGraph) -> Iterator[Move]:
    for spider in graph.coloured:
        if spider.label is not None and spider.label.is_plain:
            yield Move("unit", bleach, graph.number, (spider.number,))


def bleach(graph: EditableGraph, spider: EditableNode) -> None:
    """A wire and a closed loop are the same in every basis."""
    spider.make_junction(spider.label.family[0])
    spider.generator = None
    graph.dirty += spider.legs
    straighten(graph, spider)


def _find_scalars(graph: EditableGraph) -> Iterator[Move]:
    if len(graph.scalars) > 1 or (graph.scalars and graph.scalars[0].generator == Scalar(1)):
        yield Move("scalars", _multiply, graph.number, tuple(node.number for node in graph.scalars))


def _multiply(graph: EditableGraph, *scalars: EditableNode) -> None:
    """Scalars multiply, and 1 is no scalar at all."""
    product = Scalar.product(node.generator for node in scalars if isinstance(node.generator, Scalar))
    scalars[0].generator = product
    graph.scalars = [] if product.value == 1 else [scalars[0]]
    for node in scalars[len(graph.scalars) :]:
        graph.remove(node)


def find_twists(graph: EditableGraph, fuse: bool) -> list[Move]:
    """List the junctions whose legs cross, among those that nothing else will change."""
    nodes = graph.living()
    settled = [
        node
        for node in nodes
        if node.joins and node.generator is not None and len(node.legs) > 1 and (fuse or node.bend)
        if not any(graph.owner[graph.mate[port]].joins for port in node.legs)
    ]
    orders = leg_orders(graph, nodes) if settled else {}
    return [Move("swap", _commute, graph.number, (node.number,)) for node in settled if orders[node] != [*node.legs]]


def _commute(graph: EditableGraph, junction: EditableNode) -> None:
    """The order of a junction's legs does not matter, so it absorbs their crossings."""
    junction.generator = None


# In the order in which a derivation tries them. None makes work for an earlier one, so one sweep of each is enough.
_YANKING = _find_swap, _find_yank
_FUSING = *_YANKING, _find_loop, _find_fusion, _find_unit


def possible_moves(graph: EditableGraph, fuse: bool) -> Iterator[Move]:
    """Yield a move wherever a law applies."""
    yield from _sweep(graph, fuse)
    if fuse:
        yield from _find_coloured_units(graph)


def _sweep(graph: EditableGraph, fuse: bool) -> Iterator[Move]:
    """The caller may play each move before it asks for the next."""
    laws = (*_FUSING, _find_coloured_fusion) if graph.has_colours else _FUSING
    owners = map(graph.owner.__getitem__, graph.dirty)
    if graph.has_colours or any(node.joins or node.kind == "swap" for node in owners):
        for find in laws if fuse else _YANKING:
            for port in graph.dirty:
                if move := find(graph, port):
                    yield move
    yield from _find_scalars(graph)


def _play(graph: EditableGraph, found: Iterable[Move], moves: list[Move]) -> None:
    for move in found:
        moves.append(move)
        move.play(graph.graphs)


def tidy(graph: EditableGraph, moves: list[Move], fuse: bool = True) -> list[int]:
    """Play every law that applies, noting each in `moves`, and return the ports that were disturbed."""
    disturbed: list[int] = []
    while True:
        _play(graph, _sweep(graph, fuse), moves)
        disturbed += graph.dirty
        graph.dirty = []
        # A coloured spider that becomes a wire lets its neighbours meet, and the sweeps start again there.
        if fuse and graph.coloured:
            _play(graph, _find_coloured_units(graph), moves)
            graph.coloured = []
        if not graph.dirty:
            return disturbed


def untwist(top: EditableGraph, moves: list[Move], fuse: bool = True) -> None:
    """Put every junction's legs in order, which is the last thing that a derivation does."""
    for graph in top.graphs:
        _play(graph, find_twists(graph, fuse), moves)
