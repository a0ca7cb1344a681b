"""Choosing how to arrange a net: which words keep their row and their outlines, and whether swaps are shown."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from cupcap.diagrams.net import Net
from cupcap.render.forms import pure
from cupcap.render.layout.constraints import SOLID
from cupcap.render.layout.preparing import sketch
from cupcap.render.layout.search import TANGLED, reordered, search, with_swaps
from cupcap.render.layout.sketch import UNSEEN, Sketch, without_swaps
from cupcap.render.layout.sweep import Arrangement, sweep
from cupcap.render.layout.words import untangle_words, with_sorted_floors

# Detours and swaps are tried only in a net of this many nodes and twice as many wires, and this many detours.
_SMALL, _DETOURS = 40, 6
# Most of a sentence's crossings beyond this many are there to stay, so the more it has, the less it is searched.
_FEW = 8
# The share of the usual effort that is spent while a user waits for the picture.
_HURRIED = 1 / 40
_SENTENCE = frozenset({"top", "bottom", "state", "lid", "cup", "swap"})


def arrange(
    net: Net, kinds: Sequence[str], jogs: Collection[int] = (), enough: int = 0, hurried: bool = False
) -> Arrangement:
    """Return the first arrangement with no more than `enough` crossings, or else the one with fewest."""
    tried = []
    for arranged in _arrangements(net, kinds, jogs, enough, _HURRIED if hurried else 1):
        if arranged.crossings <= enough:
            return arranged if arranged.crossings else _with_plain_arcs(arranged)
        tried.append(arranged)
    return min(tried, key=lambda arranged: arranged.crossings)


def _arrangements(
    net: Net, kinds: Sequence[str], jogs: Collection[int], enough: int, share: float
) -> Iterator[Arrangement]:
    """Yield arrangements, those that keep most of a sentence's look first."""
    drawn = sketch(net, kinds, jogs)
    if lids := [vertex for vertex in drawn.vertices if vertex.kind == "lid"]:
        if not any(lid.ins for lid in lids):
            drawn, first = _with_tidy_words(_with_arcs(drawn))
            yield first
            if first.crossings > (TANGLED if share == 1 else 2 * _FEW):
                return
            share *= min(_FEW / first.crossings, 1) ** 3
        elif _has_only(drawn, {*_SENTENCE, "effect", "cap"} - {"swap"}):
            yield _excusing_words(sweep(drawn, pinned=True))
        plain = _with_plain_order(drawn.copy(), search(sketch(net._replace(origins=()), kinds), False, enough, share))
        drawn = min(plain, drawn, key=lambda each: sweep(each, pinned=True).crossings)
    yield (best := search(drawn, True, enough, share))
    if lids and not _has_only(drawn, _SENTENCE):
        # Rewriting may leave a word nothing but a dot, which is not worth a crossing.
        boxed = {net.origin(v.node) for v in drawn.vertices if v.kind in SOLID and v.kind not in ("scalar", "loop")}
        if not boxed >= {*net.origins} - {None}:
            origins = [origin if origin in boxed else None for origin in net.origins]
            yield search(_with_arcs(sketch(net._replace(origins=origins), kinds, jogs)), True, enough, share)
    if net.origins or any(getattr(pure(node), "span", None) for node in net.nodes):
        return
    if drawn.row:
        # These words come from no text, so their order is only that in which they were composed.
        yield (best := search(sketch(net, kinds, jogs), False, enough, share))
    if len(net.nodes) <= _SMALL and len(drawn.wires) <= 2 * _SMALL:
        # Fusing may leave a spider a leg that has to go round something. That is worth it if no crossing is left.
        detours = (search(sketch(net, kinds, jogs, wire), False) for wire in _tangled_legs(best, net)[:_DETOURS])
        yield from (arranged for arranged in detours if not arranged.crossings)
        yield from with_swaps(sketch(net, kinds, jogs), best)


def _with_tidy_words(drawn: Sketch) -> tuple[Sketch, Arrangement]:
    """Arrange a sentence, with each word's wiring and factors put in order if anything crosses."""
    best = sweep(drawn, pinned=True)
    if best.crossings and (combed := with_sorted_floors(drawn)):
        trial = sweep(combed, pinned=True)
        if trial.crossings < best.crossings:
            drawn, best = combed, trial
    if best.crossings and untangle_words(drawn, best):
        best = sweep(drawn, pinned=True)
    return drawn, best


def _tangled_legs(arranged: Arrangement, net: Net) -> list[int]:
    """List the wires at crossings that have a spider at just one end."""
    drawn, starts, ends = arranged.sketch, net.starts(), net.ends()
    spiders = {vertex.node for vertex in drawn.vertices if vertex.undirected}
    wires = dict.fromkeys(drawn.wires[strand] for strand in arranged.tangled())
    return [wire for wire in wires if (starts[wire][0] in spiders) != (ends[wire][0] in spiders)]


def _with_arcs(drawn: Sketch) -> Sketch:
    """Let the wires between expanded words simply cross, whatever swaps there are."""
    is_wiring = _has_only(drawn, {*_SENTENCE, "effect", "cap", "spider", "through", "jog"})
    return without_swaps(drawn) if is_wiring else drawn


def _with_plain_arcs(arranged: Arrangement) -> Arrangement:
    """Let a sentence's arcs simply cross, unless that would hide swaps which undo each other."""
    drawn = arranged.sketch
    swaps = sum(vertex.kind == "swap" and vertex.lid is None for vertex in drawn.vertices)
    if swaps and drawn.row and _has_only(drawn, _SENTENCE):
        loose = sweep(without_swaps(drawn), pinned=True)
        return loose if loose.crossings == swaps else arranged
    return arranged


def _with_plain_order(drawn: Sketch, plain: Arrangement) -> Sketch:
    """Let wires pass through each outline in the order that they have in an arrangement with nothing outlined."""
    ranks = {index: rank for rank, (kind, index) in enumerate(plain.plane.order()) if kind == "strand"}
    wired = {
        vertex.lid
        for vertex in drawn.vertices
        if not vertex.is_factor and vertex.kind not in ("effect", "scalar", "floor")
    }
    for index, vertex in enumerate(drawn.vertices):
        # A row of separate factors has an order of its own.
        if vertex.kind in ("lid", "floor") and (index if vertex.kind == "lid" else vertex.lid) in wired:
            places = [ranks[drawn.wires[strand]] for strand in (vertex.ins if vertex.kind == "lid" else vertex.outs)]
            reordered(vertex, sorted(range(len(places)), key=places.__getitem__)).apply()
    return drawn


def _excusing_words(arranged: Arrangement) -> Arrangement:
    """Do not count what a reflected word's own cups and spiders cross. A coordinator's must, as they do upright."""
    drawn = arranged.sketch
    own = [
        strand
        for index, crossed in arranged.plane.crossed.items()
        if (vertex := drawn.vertices[index]).kind in ("cup", "spider") and vertex.lid is not None
        for strand in crossed
    ]
    return arranged._replace(crossings=arranged.crossings - sum(drawn.wires[strand] != UNSEEN for strand in own))


def _has_only(drawn: Sketch, kinds: Collection[str]) -> bool:
    """Whether there are no other kinds of vertex outside the outlines."""
    return all(vertex.lid is not None or vertex.kind in kinds for vertex in drawn.vertices)
