"""What is written on each node of a picture, so that no two nodes look alike."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from functools import singledispatch
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, ColouredSpider, Generator, Scalar, Spider
from cupcap.diagrams.generators.quantum import Gate
from cupcap.diagrams.traversal import nested
from cupcap.diagrams.types import Ty
from cupcap.render.forms import form_of, marks_of, pure
from cupcap.render.metrics import spell
from cupcap.render.picture import Runs
from cupcap.render.runs import number_runs, parameter_runs, phase_runs, plain, type_runs
from cupcap.render.styles import Style
from cupcap.render.themes import SPIDER_FILLS

_MATHEMATICS = re.compile(r"(?<!\\)\$((?:\\.|[^$\\])+)\$")
_UNLABELLED = frozenset({"cup", "cap", "swap", "sum"})
_PLAIN = Style()


class Marking(NamedTuple):
    """A node's label, and for a dot the colour that fills it or else the type whose ink it has."""

    runs: Runs
    colour: str = ""
    type: str = ""
    form: str = ""
    """A style's shape, or `frame`, `sum`, `scalar`, `cup`, `cap` or `swap`."""
    fill: str = ""
    marks: tuple[str, ...] = ()
    """What a gate has on each wire."""
    flips: tuple[bool, bool] = (False, False)
    """Whether it is a dagger, and whether a conjugate."""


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
        styles: Mapping[Any, Style] | None = None,
    ) -> None:
        self._terminal, self._math, self._types, self._styles = terminal, math, types, styles or {}
        self.labels = {key: style.label for key, style in self._styles.items() if style.label is not None} | {**labels}
        self.zx_types: set[Hashable] = set()
        """The types whose plain spiders are discs, since they have a style or stand among the other spiders of ZX."""
        self._nodes: dict[Hashable, Generator] = {}
        namesakes: set[Hashable] = set()
        for diagram in diagrams:
            boxes: dict[str, list[Box]] = {}
            for node in nested(diagram):
                if node.outline not in _UNLABELLED and pure(node) is node:
                    self._nodes.setdefault(node.key, node)
                if (upright := _upright(node)) is not node:
                    self._nodes.setdefault(upright.key, upright)
                if isinstance(node, Box):
                    boxes.setdefault(node.name, []).append(node)
                elif isinstance(node, Spider) and (
                    node.colour in ("Z", "X") or (not node.colour and (node.turns or "Z" in self._styles))
                ):
                    self.zx_types.add(node.type)
            for named in boxes.values():
                if named[1:] and len({box.qualifier for box in named}) > 1:
                    namesakes.update(box.undaggered.key for box in named)
        colours = {node.family[1] for node in self._nodes.values() if isinstance(node, ColouredSpider)}
        colours |= {"Z"} if self.zx_types else set()
        fills = {colour: self._styles.get(colour, _PLAIN).fill or SPIDER_FILLS.get(colour) for colour in colours}
        uses = Counter(fills.values())
        self.written_colours = {
            colour
            for colour in colours
            if terminal or colour in self.labels or not fills[colour] or uses[fills[colour]] > 1
        }
        """The colours that a fill alone would not tell."""
        # A box shares its details with its dagger and its conjugate, so that f₂† is the dagger of f₂.
        self._details = {key: _Detail(key in namesakes) for key in self._nodes}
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
        node = pure(node)
        if node.outline in _UNLABELLED:
            return Marking((), form=node.outline)
        marking = self._markings[node.key]
        is_plain = marking.form == ("box" if bool(node.n_in) == bool(node.n_out) else "triangle")
        if word and isinstance(node, Box) and is_plain and node.stem.casefold() == word.casefold():
            detail, is_triangle = self._details[node.undaggered.key], bool(node.dom) != bool(node.cod)
            runs = plain(" ".join([*node.sides, (detail.qualified and node.qualifier) or ""]).strip(), "italic")
            if is_triangle or runs:
                marks = "*" * node.is_conjugate + "†" * (node.is_dagger and not is_triangle)
                runs += plain(marks, "raised") + plain(detail.number, "lowered")
                return marking._replace(runs=runs + parameter_runs(node.params, detail.exact))
        return marking

    def line(self, wire: Ty) -> str:
        """Return how a wire is drawn, if not as a plain line."""
        if wire.is_doubled:
            return "thick"
        return self._styles.get(wire.name, _PLAIN).wire.replace("plain", "") if self._styles else ""

    def style(self, node: Generator) -> Style:
        """Return what the user said of a node's look."""
        if not self._styles:
            return _PLAIN
        keys = (node.family[1],) if isinstance(node, Spider) else (*_keys(node), getattr(node, "stem", None))
        return next((self._styles[key] for key in keys if key in self._styles), _PLAIN)

    def _marking(self, node: Generator, detail: _Detail) -> Marking:
        style = self.style(node)
        form = form_of(node, style)
        flips = (node.is_dagger, node.is_conjugate) if isinstance(node, Box) else (False, False)
        # A trapezium shows a dagger and a conjugate by its slant, and a bra shows a dagger by its bracket.
        shown = _upright(node) if form in ("trapezium", "ket") and not (form == "ket" and flips[1]) else node
        runs, colour, type, *_ = _marking_of(node if self._terminal and form != "ket" else shown, self, detail)
        marks = marks_of(node, style) if form == "gate" else ()
        is_nameless = form in ("meter", "ground") or (form == "dot" and node.outline != "dot" and not self._terminal)
        if is_nameless and _chosen(node, self.labels)[1] is None:
            # Where there are as many inputs as outputs, the legs do not show a dagger.
            signs = "*" * flips[1] + "†" * (flips[0] and node.n_in == node.n_out)
            runs = (parameter_runs(node.params, detail.exact)[1:-1] if isinstance(node, Box) else ()) + plain(signs)
            runs += plain(detail.number)
        if form == "ket":
            runs = plain("⟨") + runs + plain("|") if node.n_in else plain("|") + runs + plain("⟩")
        elif form == "dot" and not type:
            # Any dot but the plain spider is a disc.
            runs = plain("(") + runs + plain(")") if self._terminal else runs
            colour = colour or ("other" if node.outline == "dot" else "white")
        elif form != "dot":
            return Marking(runs, "", "", form, style.fill or SPIDER_FILLS.get(colour, ""), marks, flips)
        return Marking(runs, colour, type, form, style.fill, marks, flips)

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
            marking = self._markings[key] = self._marking(node, self._details[upright])
            # Spiders on different types are one map to a reader, so they are not numbered even if types are hidden.
            legs = (node.dom, node.cod) if self._types or node.outline == "dot" else (node.n_in, node.n_out)
            # A user may give two names one text.
            chosen = _chosen(node, self.labels)[0]
            if not marking.type:
                fill = marking.fill or SPIDER_FILLS.get(marking.colour)
                flips = marking.flips if marking.form == "trapezium" else None
                look = marking.form, spell(marking.runs), fill, marking.marks, flips, legs, node.inside, chosen
                looks.setdefault(look, {})[upright] = None
        return sorted((list(group) for group in looks.values() if len(group) > 1), key=len, reverse=True)


def _keys(node: Generator) -> tuple[Any, ...]:
    """List the keys under which a user may say something of a node, the most particular first."""
    return (node.undaggered, node.name) if isinstance(node, Box) else (node, node.label)


def _upright(node: Generator) -> Generator:
    return node.undaggered if isinstance(node, Box) else node


def _chosen(node: Generator, labels: Mapping[Any, str]) -> tuple[Any, str | None]:
    """Return the key under which a user gave other text for a node, and that text."""
    if not labels:
        return None, None
    return next(((key, labels[key]) for key in _keys(node) if key in labels), (None, None))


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
    elif isinstance(box, Gate):
        # Where dots show the controls, the box holds only what they control.
        style = names.style(box)
        name = plain(box.target if style.shape in ("", "gate") and not style.marks else box.name)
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
