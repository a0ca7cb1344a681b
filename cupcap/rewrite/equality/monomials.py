"""Monomials, which are hypergraphs with numbers for labels: putting one inside another, and finding common factors."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from cupcap.diagrams.hypergraph import Hypergraph, unite

HOLE = -2
"""The label of the box that a common factor goes round."""

# Each layer costs a pass over the terms, so a common factor is cut short here.
_MOST_LAYERS = 64


def excerpt(term: Hypergraph, boxes: Sequence[int], boundary: Sequence[int], loops: Sequence[int] = ()) -> Hypergraph:
    """Return just some of a term's boxes and closed loops, with the given classes open."""
    rows = [boundary, *(term.legs[box] for box in boxes), loops]
    numbers = {joined: number for number, joined in enumerate(dict.fromkeys(chain(*rows)))}
    edge, *legs, _ = [tuple([numbers[joined] for joined in row]) for row in rows]
    types, labels = [term.types[joined] for joined in numbers], [term.labels[box] for box in boxes]
    return Hypergraph(tuple(types), edge, tuple(legs), tuple(labels))


def plug(outer: Hypergraph, inside: Mapping[int, Hypergraph]) -> Hypergraph:
    """Put monomials in the place of some boxes, and fuse the classes that they join."""
    types = [*outer.types]
    legs: list[Iterable[int]] = []
    labels: list[int] = []
    these: list[int] = []
    those: list[int] = []
    for box, (label, classes) in enumerate(zip(outer.labels, outer.legs, strict=True)):
        if (inner := inside.get(box)) is None:
            legs.append(classes)
            labels.append(label)
            continue
        first = len(types)
        types += inner.types
        legs += [[first + joined for joined in row] for row in inner.legs]
        labels += inner.labels
        these += classes
        those += [first + joined for joined in inner.boundary]
    roots = unite([*range(len(types))], these, those)
    numbers = {root: number for number, root in enumerate(dict.fromkeys(roots))}
    boundary, *rows = [tuple([numbers[roots[joined]] for joined in row]) for row in (outer.boundary, *legs)]
    return Hypergraph(tuple([types[root] for root in numbers]), boundary, tuple(rows), tuple(labels))


def port_order(terms: list[Hypergraph]) -> list[int]:
    """Order the open wires by the legs that they meet in all the terms. Those that meet the same keep their order."""
    meetings = [0] * len(terms[0].boundary)
    for term in terms if len(meetings) > 1 else ():
        marks = [0] * len(term.types)
        for label, classes in zip(term.labels, term.legs, strict=True):
            for leg, joined in enumerate(classes):
                marks[joined] += hash((label, leg))
        for port, joined in enumerate(term.boundary):
            meetings[port] += hash((marks[joined], sum(term.labels)))
    return sorted(range(len(meetings)), key=meetings.__getitem__)


def common_factor(terms: list[Hypergraph]) -> tuple[Hypergraph | None, list[Hypergraph]]:
    """Peel off the boxes and wires that every term has at the same open wires. Return them, and what is left."""
    outer = None
    for _ in range(_MOST_LAYERS):
        edges = [_edge(term) for term in terms]
        shared = set(edges[0]).intersection(*edges[1:])
        if not shared:
            break
        port, _, leg = found = min(shared)
        layer = _layer(terms[0], port, edges[0][found], leg)
        outer = layer if outer is None else plug(outer, {outer.labels.index(HOLE): layer})
        terms = [_peeled(term, port, edge[found], leg) for term, edge in zip(terms, edges, strict=True)]
    return outer, terms


def _edge(term: Hypergraph) -> dict[tuple[int, int, int], int | None]:
    """Say where each open wire leads, if to just one place.

    `(port, label, leg)` gives the box that it enters, and `(port, HOLE, other port)` gives None.
    """
    degrees = Counter([*term.boundary, *(joined for classes in term.legs for joined in classes)])
    ports = {joined: port for port, joined in enumerate(term.boundary) if degrees[joined] == 2}
    edge: dict[tuple[int, int, int], int | None] = {
        (port, HOLE, ports[joined]): None for port, joined in enumerate(term.boundary) if ports.get(joined, 0) > port
    }
    for box, (label, classes) in enumerate(zip(term.labels, term.legs, strict=True)):
        edge.update(((ports[joined], label, leg), box) for leg, joined in enumerate(classes) if joined in ports)
    return edge


def _reopened(term: Hypergraph, port: int, box: int | None, leg: int) -> list[int]:
    """List the classes that are open once a wire is gone, or a box, whose other legs then take its place."""
    if box is None:
        return [joined for at, joined in enumerate(term.boundary) if at not in (port, leg)]
    return [*term.boundary[:port], *term.legs[box][:leg], *term.legs[box][leg + 1 :], *term.boundary[port + 1 :]]


def _layer(term: Hypergraph, port: int, box: int | None, leg: int) -> Hypergraph:
    """Return one of a term's wires or boxes, with a hole for the rest."""
    width, legs = len(term.boundary), () if box is None else term.legs[box]
    apart = [*term.boundary, *legs]
    boundary, ours = [*range(width)], [*range(width, len(apart))]
    (boundary if box is None else ours)[leg] = port
    lost = leg if box is None else width + leg
    del apart[lost]
    alone = Hypergraph(
        tuple(term.types[joined] for joined in apart),
        _closed_up(boundary, lost),
        () if box is None else (_closed_up(ours, lost),),
        () if box is None else (term.labels[box],),
    )
    hole = tuple(_reopened(alone, port, None if box is None else 0, leg))
    return alone._replace(legs=(hole, *alone.legs), labels=(HOLE, *alone.labels))


def _peeled(term: Hypergraph, port: int, box: int | None, leg: int) -> Hypergraph:
    """Return a term without one of its wires or boxes."""
    reopened = _reopened(term, port, box, leg)
    return excerpt(term, [at for at in range(len(term.legs)) if at != box], reopened, term.loops())


def _closed_up(classes: Iterable[int], lost: int) -> tuple[int, ...]:
    """Renumber classes after one has gone."""
    return tuple([joined - (joined > lost) for joined in classes])
