"""Fusing the coloured and phased spiders of a hypergraph.

In the standard basis a spider is a class of legs, and its phase becomes a box with one leg on that class. In any
other basis, a wire from an output to an input is worth ⟨bⱼ|bₖ⟩, so spiders fuse along those, and a loop of that kind is
worth 1. A cup or a cap between two of them is another matter at each size, and stays.
"""

from dataclasses import dataclass, field
from typing import Any

from cupcap.diagrams.hypergraph import Hypergraph, unite
from cupcap.diagrams.parameters import Parameter
from cupcap.diagrams.types import Ty
from cupcap.rewrite.node_labels import SpiderLabel, add_turns


@dataclass(eq=False, slots=True)
class _Class:
    """A class of legs: its phase, whether a box or the boundary meets it, and the spiders' legs that do."""

    type: Ty
    turns: Parameter = 0
    is_held: bool = False
    legs: set["_SpiderLeg"] = field(default_factory=set)
    merged_into: "_Class | None" = None
    number: int = -1


@dataclass(eq=False, slots=True)
class _FusingSpider:
    label: SpiderLabel
    place: int
    legs: dict["_SpiderLeg", None] = field(default_factory=dict)


@dataclass(eq=False, slots=True)
class _SpiderLeg:
    spider: _FusingSpider
    joined: _Class
    is_output: bool


def fuse_spiders(graph: Hypergraph) -> tuple[Hypergraph, list[int]]:
    """Fuse the boxes that have a `SpiderLabel` as far as they go. Also say which old box each new one stands for."""
    fusion = _Fusion(graph)
    fusion.run()
    return fusion.result()


class _Fusion:
    """A spider that comes to be a wire joins two classes, which may let others fuse. The smaller side always moves."""

    def __init__(self, graph: Hypergraph) -> None:
        self.graph = graph
        self.boxes: list[int] = []
        self.spiders: dict[_FusingSpider, None] = {}
        self.phased: list[tuple[int, _Class]] = []
        standard = {
            box: row
            for box, (label, row) in enumerate(zip(graph.labels, graph.legs, strict=True))
            if isinstance(label, SpiderLabel) and label.is_standard
        }
        these, those = [row[0] for row in standard.values() for _ in row], [c for row in standard.values() for c in row]
        roots = unite([*range(len(graph.types))], these, those)
        self.classes = {root: _Class(graph.types[root]) for root in dict.fromkeys(roots)}
        self.of = [self.classes[root] for root in roots]
        self.living = dict.fromkeys(self.classes.values())
        for joined in graph.boundary:
            self.of[joined].is_held = True
        for box, (label, row) in enumerate(zip(graph.labels, graph.legs, strict=True)):
            if box in standard:
                found = self.of[row[0]] if row else self._loop(label)
                found.turns = add_turns(found.turns, label.turns)
                self.phased.append((box, found))
            elif isinstance(label, SpiderLabel):
                spider = _FusingSpider(label, box)
                self.spiders[spider] = None
                for at, joined in enumerate(row):
                    leg = _SpiderLeg(spider, self.of[joined], at >= label.n_in)
                    spider.legs[leg] = None
                    leg.joined.legs.add(leg)
            else:
                self.boxes.append(box)
                for joined in row:
                    self.of[joined].is_held = True
        self.pending = [*self.living]

    def _loop(self, label: SpiderLabel) -> _Class:
        loop = _Class(label.family[0])
        self.living[loop] = None
        return loop

    def run(self) -> None:
        for spider in [*self.spiders]:
            self._dissolve(spider)
        for wire in self.pending:
            if len(wire.legs) == 2 and not wire.is_held and not wire.turns:
                one, other = wire.legs
                if one.is_output != other.is_output and one.spider.label.family == other.spider.label.family:
                    self._fuse(one, other)

    def _fuse(self, one: _SpiderLeg, other: _SpiderLeg) -> None:
        del self.living[one.joined], one.spider.legs[one], other.spider.legs[other]
        one.joined.legs.clear()
        small, large = sorted((one.spider, other.spider), key=lambda spider: (len(spider.legs), -spider.place))
        if small is not large:
            for leg in small.legs:
                leg.spider = large
            large.legs.update(small.legs)
            large.label = large.label.fused(small.label)
            del self.spiders[small]
        large.label = large.label.without(1)
        self._dissolve(large)

    def _dissolve(self, spider: _FusingSpider) -> None:
        """Remove a spider if it is only a wire or a closed loop."""
        if not spider.label.is_plain:
            return
        del self.spiders[spider]
        if not spider.legs:
            self._loop(spider.label)
            return
        for leg in spider.legs:
            leg.joined.legs.remove(leg)
        small, large = sorted([leg.joined for leg in spider.legs], key=lambda joined: len(joined.legs))
        if small is not large:
            for leg in small.legs:
                leg.joined = large
            large.legs |= small.legs
            large.turns, large.is_held = add_turns(large.turns, small.turns), large.is_held or small.is_held
            small.legs, small.merged_into = set(), large
            del self.living[small]
        self.pending.append(large)

    def result(self) -> tuple[Hypergraph, list[int]]:
        graph = self.graph
        for number, joined in enumerate(self.living):
            joined.number = number
        numbers = [_last(joined).number for joined in self.of]
        rows: dict[int, tuple[Any, list[int]]] = {
            box: (graph.labels[box], [numbers[joined] for joined in graph.legs[box]]) for box in self.boxes
        }
        for spider in self.spiders:
            legs = sorted(spider.legs, key=lambda leg: leg.is_output)
            rows[spider.place] = spider.label, [leg.joined.number for leg in legs]
        for joined, box in {_last(joined): box for box, joined in self.phased}.items():
            if joined.turns:
                rows[box] = SpiderLabel((joined.type, "Z", False), joined.turns, 0, 1), [joined.number]
        places = sorted(rows)
        types, boundary = tuple([joined.type for joined in self.living]), tuple([numbers[at] for at in graph.boundary])
        kept, labels = tuple([tuple(rows[box][1]) for box in places]), tuple([rows[box][0] for box in places])
        return Hypergraph(types, boundary, kept, labels, graph.n_in), places


def _last(joined: _Class) -> _Class:
    """Return the class that another has become part of."""
    last = joined
    while last.merged_into:
        last = last.merged_into
    while joined.merged_into:
        joined.merged_into, joined = last, joined.merged_into
    return last
