"""What a match needs beside its boxes: legs to spare, convexity, values for variables and a way to unfuse."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from cupcap.diagrams.parameters import Parameter, symbols_of
from cupcap.rewrite.node_labels import add_turns
from cupcap.rewrite.rules.patterns import Pattern
from cupcap.rewrite.rules.sharing import Share, Spare, every_share, first_share
from cupcap.rewrite.rules.variables import Binding, Constraint, solve
from cupcap.rewrite.stepwise.editable import EditableGraph, EditableNode

_Unfusing = tuple[Spare, Callable[[], Iterator[int]]]


class Embedding(NamedTuple):
    """Where a pattern lies: the number of each box's node, and each class.

    A class of the graph is the port at which its wire starts, or `~number` for a junction.
    """

    boxes: tuple[int, ...]
    classes: tuple[int, ...]
    values: Binding = ()
    shares: tuple[Share, ...] = ()


def class_at(graph: EditableGraph, port: int) -> int:
    """Return the class that a box's leg is on."""
    other = graph.mate[port]
    node = graph.owner[other]
    return ~node.number if node.joins else other if port % 2 else port


def guests_of(pattern: Pattern, classes: Sequence[int]) -> dict[int, list[int]]:
    """List the pattern's classes that lie on each of the graph's. A free leg lies on none until its spider unfuses."""
    guests: dict[int, list[int]] = {}
    for guest, host in enumerate(classes):
        if guest not in pattern.free_classes:
            guests.setdefault(host, []).append(guest)
    return guests


def spare_legs(
    graph: EditableGraph, pattern: Pattern, box: int, node: EditableNode, classes: Sequence[int]
) -> list[int]:
    """List the legs of a coloured spider that are left for the free legs of the pattern's."""
    n_in, free = pattern.labels[box].n_in, pattern.free_classes
    wanted = Counter(
        (leg < n_in, classes[joined]) for leg, joined in enumerate(pattern.legs[box]) if joined not in free
    )
    spare = []
    for port in graph.legs_in_order(node):
        wanted[key := (bool(port % 2), class_at(graph, port))] -= 1
        if wanted[key] < 0:
            spare.append(port)
    return spare


def phase_left(turns: Parameter, used: Parameter) -> Parameter:
    """Return what is left of a phase when a pattern has had its own. A variable takes it all."""
    return 0 if symbols_of([used]) else add_turns(turns, -used)


def completed(
    graph: EditableGraph, pattern: Pattern, boxes: list[EditableNode], classes: list[int]
) -> Iterator[Embedding]:
    """Yield each match that has these boxes and classes. The first takes time in proportion to the pattern alone."""
    if pattern.convex and not _is_convex(graph, pattern, classes, pattern.ports):
        return
    if pattern.shares_legs and not _has_legs_to_share(graph, pattern, guests_of(pattern, classes), pattern.whole):
        return
    values = solve(_constraints(graph, pattern, boxes, classes)) if pattern.has_variables else ()
    if values is None or (values and pattern.scalar_at(values) == 0):
        return
    found = Embedding(tuple([node.number for node in boxes]), tuple(classes), values)
    if not (pattern.shares_legs or pattern.free):
        yield found
        return
    spiders = [*_unfusings(graph, pattern, boxes, classes)]
    first = tuple([first_share(spare, legs()) for spare, legs in spiders])
    yield found._replace(shares=first)
    if not (pattern.whole or pattern.convex):
        for shares in _every_choice(spiders, pattern.thorough):
            if shares != first:
                yield found._replace(shares=shares)


def may_complete(graph: EditableGraph, pattern: Pattern, classes: list[int], placed: list[int]) -> bool:
    """Whether the classes that are placed so far allow a match. Placing more never mends a loop or a lack of legs."""
    hosts = [classes[guest] for guest in placed]
    if pattern.convex and not _is_convex(graph, pattern, hosts, [pattern.ports[guest] for guest in placed]):
        return False
    guests: dict[int, list[int]] = {}
    for guest, host in zip(placed, hosts, strict=True):
        guests.setdefault(host, []).append(guest)
    return not pattern.shares_legs or _has_legs_to_share(graph, pattern, guests, False)


def _every_choice(spiders: list[_Unfusing], thorough: bool) -> Iterator[tuple[Share, ...]]:
    if not spiders:
        yield ()
        return
    spare, legs = spiders[0]
    for share in every_share(spare, sorted(legs()), thorough):
        for others in _every_choice(spiders[1:], thorough):
            yield share, *others


def _unfusings(
    graph: EditableGraph, pattern: Pattern, boxes: list[EditableNode], classes: list[int]
) -> Iterator[_Unfusing]:
    """Yield each spider on which several open wires lie, with a function that gives the far ends of its spare legs."""
    matched = {port for node in boxes for port in node.legs}
    for box, free in pattern.free.items():
        legs = spare_legs(graph, pattern, box, boxes[box], classes)
        matched.difference_update(legs)
        if len(free) > 1:
            label = pattern.labels[box]
            group = [pattern.ports[pattern.legs[box][leg]][0] for leg in free]
            inputs = {position for position, leg in zip(group, free, strict=True) if leg < label.n_in}
            phase = phase_left(boxes[box].label.turns, label.turns)
            yield Spare([group], inputs, True, bool(phase)), partial(iter, [graph.mate[leg] for leg in legs])

    def far_ends(host: int) -> Iterator[int]:
        ends = (host, graph.mate[host]) if host >= 0 else map(graph.mate.__getitem__, graph.nodes[~host].legs)
        return (port for port in ends if port not in matched)

    for host, guests in guests_of(pattern, classes).items():
        groups = [pattern.ports[guest] for guest in guests if pattern.ports[guest]]
        if any(len(group) > 1 for group in groups):
            inputs = {position for group in groups for position in group if position < pattern.n_in}
            used = next(filter(None, [pattern.turns[guest] for guest in guests]), 0)
            phase = host < 0 and phase_left(graph.nodes[~host].turns, used)
            yield Spare(groups, inputs, _needs_rest(pattern, guests), bool(phase)), partial(far_ends, host)


def _needs_rest(pattern: Pattern, guests: list[int]) -> bool:
    return len(guests) == 1 or any(not pattern.members[guest] for guest in guests)


def _has_legs_to_share(graph: EditableGraph, pattern: Pattern, hosts: dict[int, list[int]], exactly: bool) -> bool:
    """Whether each open leg and each phase of the pattern's spiders has one in the diagram to stand for."""
    for host, guests in hosts.items():
        if len(guests) > 1 and sum(bool(pattern.turns[guest]) for guest in guests) > 1:
            return False
        ports = [len(pattern.ports[guest]) for guest in guests]
        degree = 2 if host >= 0 else len(graph.nodes[~host].legs)
        if len(guests) > 1 and _needs_rest(pattern, guests) and (not min(ports) or (min(ports) < 2 and degree < 2)):
            return False
        spare = degree - sum(len(pattern.members[guest]) for guest in guests)
        wanted = sum(count - 1 for count in ports if count) + _needs_rest(pattern, guests)
        if max(ports) > 1 and (spare != wanted if exactly else spare < wanted):
            return False
    return True


def _is_convex(graph: EditableGraph, pattern: Pattern, classes: list[int], positions: list[list[int]]) -> bool:
    """Whether the classes are distinct wires, and no path leads from the match's outputs back to its inputs."""
    if min(classes, default=0) < 0 or len(set(classes)) < len(classes):
        return False
    if not pattern.may_loop:
        return True
    inputs = {host for host, ports in zip(classes, positions, strict=True) if ports and ports[0] < pattern.n_in}
    pending = [host for host, ports in zip(classes, positions, strict=True) if ports and ports[-1] >= pattern.n_in]
    passed = {graph.boundary}
    while pending:
        if (node := graph.owner[graph.mate[pending.pop()]]) not in passed:
            passed.add(node)
            onward = [port for port in node.legs if not port % 2]
            if not inputs.isdisjoint(onward):
                return False
            pending += onward
    return True


def _constraints(graph: EditableGraph, pattern: Pattern, boxes: list[Any], classes: list[int]) -> Iterator[Constraint]:
    yield from (Constraint(symbol, symbol) for symbol in pattern.constants)
    for box in pattern.variable_boxes:
        if box in pattern.spider_needs:
            yield Constraint(pattern.labels[box].turns, boxes[box].label.turns, True)
        else:
            ours: Any = pattern.boxes[box]
            yield from map(Constraint, ours.params, boxes[box].generator.params)
    for joined in pattern.variable_classes:
        host = classes[joined]
        yield Constraint(pattern.turns[joined], graph.nodes[~host].turns if host < 0 else 0, True)
