"""What is written on each node of a picture, so that no two different nodes look alike."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from functools import singledispatch
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, ColouredSpider, Generator, Scalar, Spider
from cupcap.diagrams.traversal import nested
from cupcap.render.metrics import spell
from cupcap.render.picture import Runs
from cupcap.render.runs import number_runs, parameter_runs, phase_runs, plain, type_runs
from cupcap.render.themes import SPIDER_FILLS

_MATHEMATICS = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])+)\$")
_UNLABELLED = frozenset({"cup", "cap", "swap", "sum"})


class Marking(NamedTuple):
    """A node's label, and for a dot the colour that fills it or else the type whose ink it has."""

    runs: Runs
    colour: str = ""
    type: str = ""


class _Detail(NamedTuple):
    """What a label says only where another node would look the same."""

    qualified: bool = False
    """A box's role."""
    exact: bool = False
    """All the digits of its numbers."""
    number: str = ""


class Labeller:
    """The labels of all the nodes in one picture's diagrams. In a `terminal`, colours are written out."""

    def __init__(
        self,
        diagrams: Iterable[Diagram],
        labels: Mapping[Any, str],
        math: bool,
        types: bool = True,
        terminal: bool = False,
    ) -> None:
        self.labels, self._terminal, self._math, self._types = labels, terminal, math, types
        self.zx_types: set[Hashable] = set()
        """The types whose plain spiders are green, since they stand among the other spiders of ZX."""
        self._nodes: dict[Hashable, Generator] = {}
        namesakes: set[str] = set()
        for diagram in diagrams:
            qualifiers: dict[str, str | None] = {}
            for node in nested(diagram):
                if node.outline not in _UNLABELLED:
                    self._nodes.setdefault(node.key, node)
                if (upright := _upright(node)) is not node:
                    self._nodes.setdefault(upright.key, upright)
                if isinstance(node, Box) and qualifiers.setdefault(node.name, node.qualifier) != node.qualifier:
                    namesakes.add(node.name)
                elif isinstance(node, Spider) and (node.colour in ("Z", "X") or (node.turns and not node.colour)):
                    self.zx_types.add(node.type)
        colours = {node.family[1] for node in self._nodes.values() if isinstance(node, ColouredSpider)}
        colours |= {"Z"} if self.zx_types else set()
        fills = Counter(map(SPIDER_FILLS.get, colours))
        self.written_colours = {
            colour
            for colour in colours
            if terminal or colour in labels or colour not in SPIDER_FILLS or fills[SPIDER_FILLS[colour]] > 1
        }
        """The colours that a fill alone would not tell."""
        # A box shares its details with its dagger and its conjugate, so that f₂† is the dagger of f₂.
        self._details = {
            key: _Detail(isinstance(node, Box) and node.name in namesakes) for key, node in self._nodes.items()
        }
        self._markings: dict[Hashable, Marking] = {}
        self._tell_apart()

    def text(self, text: str) -> Runs:
        """Return a user's text, with what is between dollars as mathematics if that was asked for."""
        if not self._math:
            return plain(text)
        pieces = _MATHEMATICS.split(text)
        return tuple(
            run
            for at, piece in enumerate(pieces)
            for run in (plain(piece, "math") if at % 2 else plain(piece.replace(r"\$", "$")))
        )

    def word(self, word: str) -> Runs:
        """Return a name, or the text that was given for it."""
        return self.text(self.labels.get(word, word))

    def node(self, node: Generator, word: str = "") -> Marking:
        """Return a node's marking. Inside the outline of `word`, that word's name need not be said again."""
        if node.outline in _UNLABELLED:
            return Marking(())
        if word and isinstance(node, Box) and node.outline == "box" and node.stem.casefold() == word.casefold():
            detail, is_triangle = self._details[node.undaggered.key], bool(node.dom) != bool(node.cod)
            runs = plain(" ".join([*node.sides, (detail.qualified and node.qualifier) or ""]).strip(), "italic")
            if is_triangle or runs:
                marks = "*" * node.is_conjugate + "†" * (node.is_dagger and not is_triangle)
                runs += plain(marks, "raised") + plain(detail.number, "lowered")
                return Marking(runs + parameter_runs(node.params, detail.exact))
        return self._markings[node.key]

    def _marking(self, node: Generator, detail: _Detail) -> Marking:
        marking = _marking_of(node, self, detail)
        if node.outline != "dot" or marking.type:
            return marking
        # Any dot but the plain spider is a disc.
        runs = plain("(") + marking.runs + plain(")") if self._terminal else marking.runs
        return Marking(runs, marking.colour or "other")

    def _tell_apart(self) -> None:
        """Say more of nodes that look alike, where that helps, and number those that still do."""
        groups = self._mark_all()
        for more in "qualified", "exact":
            for group in groups:
                details = {key: self._details[key]._replace(**{more: True}) for key in group}  # type: ignore[arg-type]
                if len({self._marking(self._nodes[key], detail) for key, detail in details.items()}) > 1:
                    self._details |= details
            groups = groups and self._mark_all()
        while groups:
            numbered: set[Hashable] = set()
            for group in groups:
                if numbered.isdisjoint(group):
                    numbered.update(group)
                    for number, key in enumerate(group, 1):
                        detail = self._details[key]
                        self._details[key] = detail._replace(number=f"{detail.number}.{number}".lstrip("."))
            groups = self._mark_all()

    def _mark_all(self) -> list[list[Hashable]]:
        """Mark every node. Return the groups that look alike, largest first, by the keys of their details."""
        looks: dict[Hashable, dict[Hashable, None]] = {}
        for key, node in self._nodes.items():
            upright = _upright(node).key
            runs, colour, type = self._markings[key] = self._marking(node, self._details[upright])
            # Spiders on different types are one map to a reader, so they are not numbered even if types are hidden.
            legs = (node.dom, node.cod) if self._types or node.outline == "dot" else (node.n_in, node.n_out)
            # A user may give two names one text.
            chosen = _chosen(node, self.labels)[0]
            if not type:
                look = node.outline, spell(runs), SPIDER_FILLS.get(colour), legs, node.inside, chosen
                looks.setdefault(look, {})[upright] = None
        return sorted((list(group) for group in looks.values() if len(group) > 1), key=len, reverse=True)


def _upright(node: Generator) -> Generator:
    return node.undaggered if isinstance(node, Box) else node


def _chosen(node: Generator, labels: Mapping[Any, str]) -> tuple[Any, str | None]:
    """Return the key under which a user gave other text for a node, and that text."""
    if not labels:
        return None, None
    keys = (node.undaggered, node.name) if isinstance(node, Box) else (node, node.label)
    return next(((key, labels[key]) for key in keys if key in labels), (None, None))


@singledispatch
def _marking_of(node: Generator, names: Labeller, detail: _Detail) -> Marking:
    given = _chosen(node, names.labels)[1]
    return Marking(names.text(node.label if given is None else given) + plain(detail.number, "lowered"))


@_marking_of.register
def _(box: Box, names: Labeller, detail: _Detail) -> Marking:
    key, given = _chosen(box, names.labels)
    marks, params = "*" * box.is_conjugate + "†" * box.is_dagger, parameter_runs(box.params, detail.exact)
    if given is not None:
        name, params = names.text(given), params if isinstance(key, str) else ()
    elif type(box).label is not Box.label:
        name, params = names.text(box.undaggered.label), ()
    else:
        name, marks = names.word(box.stem), "".join(f"({side})" for side in box.sides) + marks
    qualifier = box.qualifier if detail.qualified and not isinstance(key, Box) else None
    lowered = filter(None, [qualifier, detail.number])
    return Marking(name + plain(marks, "raised") + plain(" ".join(lowered), "lowered") + params)


@_marking_of.register
def _(scalar: Scalar, names: Labeller, detail: _Detail) -> Marking:
    return Marking(number_runs(scalar.value, detail.exact) + plain(detail.number, "lowered"))


@_marking_of.register
def _(spider: Spider, names: Labeller, detail: _Detail) -> Marking:
    _, colour, is_conjugate = spider.family
    if spider.wires_as == "joined":
        if not spider.dom and not spider.cod:
            return Marking(type_runs(spider.type), type=spider.type.name)
        if spider.type not in names.zx_types:
            return Marking((), type=spider.type.name)
    # A phase that was given as negative is written so.
    is_negative = isinstance(spider.turns, Fraction) and spider.turns and spider.phase < 0
    phase = phase_runs(spider.turns - 2 if is_negative else spider.turns, detail.exact)
    name = (names.word(colour) if colour in names.written_colours else ()) + plain("*" * is_conjugate, "raised")
    runs = name + plain(" ") + phase if name and phase else name + phase
    return Marking(runs + plain(detail.number, "lowered"), colour)
