"""One plan for all the sentences of one shape.

Each distinct word is wired once. Words whose wirings differ only in their boxes' names are of one kind, and sentences
with the same cups between the same kinds share a template: their expansion, with numbered blanks for the boxes.
"""

import re
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, reduce
from itertools import count
from operator import matmul
from typing import NamedTuple

from cupcap.backends.contraction.plan import Plan
from cupcap.diagrams.diagram import Diagram, Generator
from cupcap.diagrams.generators import Box, Sum, Word
from cupcap.rewrite.normal_form import normal_form
from cupcap.semantics.composing.expansion import Composition, wire_box
from cupcap.semantics.composing.strands import Wired, substitute
from cupcap.semantics.embedding.renaming import lemma_of, renamed, with_boxes
from cupcap.semantics.embedding.tensor_cache import TensorCache, identity, is_vector

MOST_TEMPLATES = 1 << 12

_BLANK = re.compile(r"(\0(\d+)\.(\d+)\0)")


class SlotNumbers(dict[tuple[int, ...], int]):
    """For the entries that fill a box's blanks, the number of its tensor on the cache. Most boxes have one blank."""

    def __init__(self, templates: "Templates", box: Box, blanks: dict[str, int], whole: bool) -> None:
        """`blanks` says which box of its entry each blank is. If `whole`, that one takes the place of `box`."""
        self._entries, self._cache = templates.entries, templates.cache
        self._box, self._blanks, self._whole = box, blanks, whole
        self.is_vector = is_vector(box)

    def box(self, entries: tuple[int, ...]) -> Box:
        """Return the box that the expansion of a sentence with these entries would have."""
        own = [self._entries[entry].boxes[index] for entry, index in zip(entries, self._blanks.values(), strict=True)]
        if self._whole:
            return own[0]
        name, lemma = self._box.name, lemma_of(self._box)
        for blank, box in zip(self._blanks, own, strict=True):
            name, lemma = name.replace(blank, box.name), lemma.replace(blank, lemma_of(box))
        return renamed(self._box, name, lemma)

    def __missing__(self, entries: tuple[int, ...]) -> int:
        number = self[entries] = self._cache.number(self.box(entries))
        return number


class Slot(NamedTuple):
    """Where one of a plan's boxes gets its tensor: from the entries at some places in the sentence."""

    places: list[int]
    lookup: SlotNumbers

    def keys(self, entries: Sequence[Sequence[int]]) -> Iterable[tuple[int, ...]]:
        """Return each sentence's key to the lookup, given a row of entries for each place."""
        return zip(*[entries[place] for place in self.places], strict=True) if self.places else [()] * len(entries[0])


class Template:
    """A shape's normal form, and a slot for each of its `boxes`."""

    def __init__(self, diagram: Diagram, slots: list[Slot]) -> None:
        self.diagram, self.slots = diagram, slots
        self.plan: Plan | None = None
        self.is_one_vector = isinstance(diagram, Box) and is_vector(diagram)

    def places(self, boxes: Iterable[Box]) -> list[int]:
        """Say where some boxes are among the template's."""
        place = {box: at for at, box in enumerate(self.diagram.boxes)}
        return [place[box] for box in boxes]

    @cached_property
    def factors(self) -> list[tuple["Template", list[int]]]:
        """If this is a tensor product of vectors, a template for each, with the places of its boxes."""
        from cupcap.rewrite.separation.separate import components

        # Components come in the order of their inputs.
        parts = [part.dagger() for part in components(self.diagram.dagger())]
        vectors, scalars = [part for part in parts if part.cod], [part for part in parts if not part.cod]
        if self.diagram.dom or len(vectors) != len(self.diagram.cod) or not all(part.boxes for part in vectors):
            return []
        vectors[0] = reduce(matmul, scalars, vectors[0])
        places = [self.places(part.boxes) for part in vectors]
        return [(Template(v, [self.slots[at] for at in own]), own) for v, own in zip(vectors, places, strict=True)]


class Entry(NamedTuple):
    """A distinct word, or box, and the boxes of its wiring."""

    kind: int
    boxes: list[Box]
    wired: Wired
    is_keyword: bool


class Templates:
    """The entries and templates of one composition in one model."""

    def __init__(self, composition: Composition, cache: TensorCache) -> None:
        self.composition, self.cache = composition, cache
        self.apply = composition.construct is None or composition.reads_name is not None
        self.entries: list[Entry] = []
        self._numbers: dict[Hashable, int] = {}
        self._kinds: dict[Hashable, int] = {}
        self._blanks: dict[tuple[int, int], tuple[Wired, list[Box]]] = {}
        self._slots: dict[int, Slot] = {}
        self._lookups: dict[Hashable, SlotNumbers] = {}
        self._templates: dict[Hashable, Template] = {}

    def fits(self, sentence: Diagram) -> bool:
        """Whether a template can stand for a diagram."""
        # With no words to wire, expanding a sentence costs no more than finding its template.
        if not self.apply or self.composition.wirings is None:
            return False
        wiring = sentence.wiring
        return wiring.scalar == 1 and bool(wiring.boxes) and Sum not in map(type, wiring.boxes)

    def entry(self, box: Box) -> int:
        """Return the number of a word's entry."""
        key = identity(box)
        if (number := self._numbers.get(key)) is None:
            with self.cache.lock:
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
        # A construction may read the name of any box that is no word.
        reads = composition.construct and composition.reads_name
        keyword = identity(box) if reads and (not isinstance(box, Word) or reads(box)) else None
        key = (box.dom, box.cod, tag, keyword, wired.result, wired.carried, _outline(wired.image))
        return Entry(self._kinds.setdefault(key, len(self._kinds)), _boxes(wired.image), wired, keyword is not None)

    def template(self, sentence: Diagram, entries: Sequence[int]) -> Template:
        """Return the template of a sentence whose boxes have these entries."""
        key = sentence.wiring.shape, sentence.dom, sentence.cod, *[self.entries[entry].kind for entry in entries]
        if (template := self._templates.get(key)) is None:
            if len(self._templates) >= MOST_TEMPLATES:
                self._templates.clear()
            with self.cache.lock:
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
        return Template(expanded, [self._slots.get(id(box)) or self._slot(box, False) for box in expanded.boxes])

    def _slot(self, box: Box, whole: bool) -> Slot:
        """Find a box's blanks. Boxes that differ only in the places of those share a lookup."""
        name, lemma = box.name, lemma_of(box)
        found = {blank: (int(place), int(index)) for blank, place, index in _BLANK.findall(name + lemma)}
        for number, (blank, (_, index)) in enumerate(found.items()):
            name, lemma = (text.replace(blank, _blank(-1 - number, index)) for text in (name, lemma))
        key = (name, is_vector(box)) if whole else identity(renamed(box, name, lemma))
        if (lookup := self._lookups.get(key)) is None:
            lookup = self._lookups[key] = SlotNumbers(
                self, box, {blank: index for blank, (_, index) in found.items()}, whole
            )
        return Slot([place for place, _ in found.values()], lookup)

    def _blanked(self, entry: int, place: int) -> tuple[Wired, list[Box]]:
        kind, boxes, wired, is_keyword = self.entries[entry]
        if is_keyword:
            return wired, boxes
        if (kind, place) not in self._blanks:
            names = (_blank(place, index) for index in count())
            image = with_boxes(wired.image, lambda box: renamed(box, next(names)))
            self._slots.update((id(box), self._slot(box, True)) for box in _boxes(image))
            self._blanks[kind, place] = wired._replace(image=image), _boxes(image)
        return self._blanks[kind, place]


def _blank(place: int, index: int) -> str:
    return f"\0{place}.{index}\0"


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
        return (
            (isinstance(node, Word), node.dom, node.cod, node.role, node.is_dagger)
            if isinstance(node, Box)
            else node.key
        )

    net = image.net
    return *map(outline, net.nodes), tuple(net.sources), tuple(net.outputs)
