"""One plan for all the sentences of one shape.

Each distinct word is wired once. Words whose wirings differ only in their boxes' names are of one kind, and sentences
with the same cups between the same kinds share a template: their expansion, with numbered blanks for the boxes.
"""

from collections.abc import Hashable, Sequence
from itertools import count
from typing import NamedTuple

from cupcap.backends.plan import Plan
from cupcap.diagrams.diagram import Diagram, Generator
from cupcap.diagrams.generators import Box, Sum, Word
from cupcap.rewrite.normal_form import normal_form
from cupcap.semantics.expansion import Composition, wire_box
from cupcap.semantics.renaming import renamed, with_boxes
from cupcap.semantics.shelf import Shelf, is_vector
from cupcap.semantics.strands import Wired, substitute

MOST_TEMPLATES = 1 << 12


class Stock(dict[int, int]):
    """For each entry, the number on the shelf of the tensor that it puts in one blank."""

    def __init__(self, templates: "Templates", index: int, blank: Box, filled: Box) -> None:
        self._entries, self._shelf = templates.entries, templates.shelf
        self._index, self._blank, self._filled = index, blank, filled
        self.is_vector = is_vector(filled)

    def box(self, entry: int) -> Box:
        """Return the box that the expansion of a sentence with this entry would have."""
        if self._index < 0:
            return self._filled
        box = self._entries[entry].boxes[self._index]
        if self._filled is self._blank:
            return box
        return renamed(self._filled, self._filled.name.replace(self._blank.name, box.name), box)

    def __missing__(self, entry: int) -> int:
        number = self[entry] = self._shelf.number(self.box(entry))
        return number


class Slot(NamedTuple):
    """Where one of a plan's boxes gets its tensor: from the entry at a place in the sentence."""

    place: int
    stock: Stock


class Template:
    """A shape's normal form, and a slot for each of its `boxes`."""

    def __init__(self, diagram: Diagram, slots: list[Slot]) -> None:
        self.diagram, self.slots = diagram, slots
        self.plan: Plan | None = None


class Entry(NamedTuple):
    """A distinct word, or box, and the boxes of its wiring."""

    kind: int
    boxes: list[Box]
    wired: Wired


class Templates:
    """The entries and templates of one composition in one model."""

    def __init__(self, composition: Composition, shelf: Shelf) -> None:
        self.composition, self.shelf = composition, shelf
        self.apply = composition.anonymous or composition.construct is None
        self.entries: list[Entry] = []
        self._numbers: dict[Hashable, int] = {}
        self._kinds: dict[Hashable, int] = {}
        self._blanks: dict[tuple[int, int], tuple[Wired, list[Box]]] = {}
        self._stocks: dict[Hashable, Stock] = {}
        self._templates: dict[Hashable, Template] = {}

    def fits(self, sentence: Diagram) -> bool:
        """Whether a template can stand for a diagram."""
        if not self.apply:
            return False
        wiring = sentence.wiring
        return wiring.scalar == 1 and bool(wiring.boxes) and Sum not in map(type, wiring.boxes)

    def entry(self, box: Box) -> int:
        """Return the number of a word's entry."""
        key = (box.key, box.lemma, box.pos) if isinstance(box, Word) else box.key
        if (number := self._numbers.get(key)) is None:
            with self.shelf.lock:
                self.entries.append(self._new_entry(box))
                number = self._numbers[key] = len(self.entries) - 1
        return number

    def _new_entry(self, box: Box) -> Entry:
        composition = self.composition
        if composition.wirings is None:
            wired = Wired(box, 0)
        else:
            wired = composition.wire(box) if isinstance(box, Word) else wire_box(box)
        tag = box.pos if composition.construct and isinstance(box, Word) else None
        key = (box.dom, box.cod, tag, wired.result, wired.carried, _outline(wired.image))
        return Entry(self._kinds.setdefault(key, len(self._kinds)), _boxes(wired.image), wired)

    def template(self, sentence: Diagram, entries: Sequence[int]) -> Template:
        """Return the template of a sentence whose boxes have these entries."""
        key = sentence.wiring.shape, sentence.dom, sentence.cod, *[self.entries[entry].kind for entry in entries]
        if (template := self._templates.get(key)) is None:
            if len(self._templates) >= MOST_TEMPLATES:
                self._templates.clear()
            template = self._templates[key] = self._new_template(sentence, entries)
        return template

    def _new_template(self, sentence: Diagram, entries: Sequence[int]) -> Template:
        blanked = [self._blanked(entry, place) for place, entry in enumerate(entries)]
        if self.composition.wirings is None:
            images = iter(boxes[0] for _, boxes in blanked)
            expanded = with_boxes(sentence, lambda _: next(images))
        else:
            expanded = substitute(sentence, [wired for wired, _ in blanked], merge=True)
        expanded = normal_form(self.composition.finish(expanded))
        blanks = {
            blank.name: (place, index, blank)
            for place, (_, boxes) in enumerate(blanked)
            for index, blank in enumerate(boxes)
        }
        slots = []
        for box in expanded.boxes:
            place, index, blank = blanks.get(box.lemma if isinstance(box, Word) else box.name, (0, -1, box))
            slots.append(Slot(place, self._stock(index, blank, box)))
        return Template(expanded, slots)

    def _stock(self, index: int, blank: Box, filled: Box) -> Stock:
        if index < 0:
            key: Hashable = filled
        elif filled is blank:
            key = index, is_vector(filled)
        else:
            key = index, filled.name.replace(blank.name, "\0"), filled.dom, filled.cod, filled.role, type(filled)
        if (stock := self._stocks.get(key)) is None:
            stock = self._stocks[key] = Stock(self, index, blank, filled)
        return stock

    def _blanked(self, entry: int, place: int) -> tuple[Wired, list[Box]]:
        kind, _, wired = self.entries[entry]
        if (kind, place) not in self._blanks:
            names = (f"⟨{place}.{index}⟩" for index in count())
            image = with_boxes(wired.image, lambda box: renamed(box, next(names)))
            self._blanks[kind, place] = wired._replace(image=image), _boxes(image)
        return self._blanks[kind, place]


def _boxes(image: Diagram) -> list[Box]:
    """List every occurrence of a box, entering a shared sum each time."""
    boxes: list[Box] = []
    for node in image.net.nodes:
        if isinstance(node, Sum):
            boxes += [box for term in node.terms for box in _boxes(term)]
        elif isinstance(node, Box):
            boxes.append(node)
    return boxes


def _outline(image: Diagram) -> Hashable:
    """Describe a diagram fully but for its boxes' names."""

    def outline(node: Generator) -> Hashable:
        if isinstance(node, Sum):
            return node.dom, node.cod, tuple(map(_outline, node.terms))
        return (type(node), node.dom, node.cod, node.role, node.is_dagger) if isinstance(node, Box) else node.key

    net = image.net
    return *map(outline, net.nodes), tuple(net.sources), tuple(net.outputs)
