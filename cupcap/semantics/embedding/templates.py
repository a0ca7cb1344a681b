"""One plan for all the sentences of one shape.

Sentences with the same cups between the same kinds of words share a template: their expansion, with numbered blanks
for the boxes.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, reduce
from itertools import chain, filterfalse
from operator import attrgetter, matmul
from typing import NamedTuple

import numpy as np

from cupcap.backends.contraction.plan import Plan
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Word
from cupcap.errors import CupcapError
from cupcap.grammar.dependency.tree_diagrams import Token
from cupcap.rewrite.normal_form import normal_form
from cupcap.semantics.composing.blanks import UNKNOWN, Gap, words_of
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.composing.plain_boxes import first_special
from cupcap.semantics.composing.strands import Wired
from cupcap.semantics.embedding.blanking import blanked, filled
from cupcap.semantics.embedding.tensor_cache import LACKING, TensorCache, identity, is_vector
from cupcap.semantics.embedding.word_kinds import Entry, kinds_under
from cupcap.semantics.sources import Array, lemma_of

MOST_TEMPLATES, MOST_WORDS = 1 << 12, 1 << 15
"""Past so many templates, or so many words in them all, they are dropped."""

_UNREAD = LACKING - 1
_BOXES = frozenset([Word, Box])
_expanded_by = attrgetter("expanded_by")


class TensorNumbers(dict[tuple[int, ...], int]):
    """For the entries that fill a box's gaps, the number of its tensor in the cache. Most boxes need one entry."""

    def __init__(self, templates: "Templates", pattern: Box | int) -> None:
        """`pattern` is a box whose gaps count places in a key, or else which of one entry's own boxes to take."""
        self._entries, self._cache, self.pattern = templates.entries, templates.cache, pattern

    def box(self, entries: tuple[int, ...]) -> Box:
        """Return the box that the expansion of a sentence with these entries would have."""
        if isinstance(self.pattern, int):
            return self._entries[entries[0]].box(self.pattern)

        def fill(gap: Gap) -> str:
            own = self._entries[entries[gap.place]].box(gap.box)
            return lemma_of(own) if gap.is_lemma else own.stem

        return filled(self.pattern, fill)

    def __missing__(self, key: tuple[int, ...]) -> int:
        return _UNREAD

    def numbers(self, rows: Sequence[Sequence[int]]) -> Array:
        """Look up each column of some rows of entries, and read together the tensors that are new."""
        numbers = np.fromiter(map(self.__getitem__, zip(*rows, strict=True) if rows else [()]), np.intp)
        if numbers.min() > _UNREAD:
            return numbers
        new = [*filterfalse(self.__contains__, dict.fromkeys(zip(*rows, strict=True) if rows else [()]))]
        found = self._cache.numbers([(self.box(key), ()) for key in new])
        self.update(zip(new, chain.from_iterable(found), strict=True))
        return self.numbers(rows)


class Slot(NamedTuple):
    """Where one of a plan's boxes gets its tensor: from the entries at some places in the sentence."""

    places: list[int]
    lookup: TensorNumbers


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


class Templates:
    """The entries and templates of one composition in one model."""

    def __init__(self, composition: Composition, cache: TensorCache) -> None:
        self.composition, self.cache = composition, cache
        self.apply = composition.construct is None or composition.reads_name is not None
        # With no words to wire, expanding a sentence costs no more than finding its template.
        self.wires_words = self.apply and composition.wirings is not None
        self.entries: list[Entry] = []
        self._word_kinds = kinds_under(composition)
        self.samples = self._word_kinds.samples
        self._kinds: list[int] = []
        self._numbers: dict[Hashable, int] = {}
        self._blanks: dict[tuple[int, int], tuple[Wired, dict[Hashable, Slot]]] = {}
        self._lookups: dict[Hashable, TensorNumbers] = {}
        self._templates: dict[Hashable, Template | None] = {}
        self._words = 0

    def fits(self, sentence: Diagram) -> bool:
        """Whether a template can stand for a diagram."""
        if not self.wires_words:
            return False
        wiring = sentence.wiring
        is_plain_row = wiring.scalar == 1 and bool(wiring.boxes) and _BOXES.issuperset(map(type, wiring.boxes))
        return is_plain_row and not any(map(_expanded_by, wiring.boxes))

    def entry(self, box: Box) -> int:
        """Return the number of a word's entry."""
        if (key := identity(box)) not in self._numbers:
            with self.cache.lock:
                self._add(key, self._word_kinds.entry(box))
        return self._numbers[key]

    def entries_of(self, tokens: Sequence[Token]) -> list[int]:
        """Return the number of each token's entry."""
        with self.cache.lock:
            for token in filterfalse(self._numbers.__contains__, tokens):
                self._add(token, self._word_kinds.entry_of(token))
        return [*map(self._numbers.__getitem__, tokens)]

    def _add(self, key: Hashable, entry: Entry) -> None:
        self.entries.append(entry)
        self._kinds.append(entry.kind)
        self._numbers[key] = len(self.entries) - 1

    def kinds(self, entries: Sequence[int]) -> list[int]:
        """Return the kind of each entry."""
        return [*map(self._kinds.__getitem__, entries)]

    def key(self, sentence: Diagram, entries: Sequence[int]) -> Hashable:
        """Return what the sentences of one template have in common."""
        return sentence.wiring.shape, sentence.dom, sentence.cod, *self.kinds(entries)

    def template(self, sentence: Diagram, entries: Sequence[int]) -> Template | None:
        """Return the template of a sentence whose boxes have these entries, unless it has to be expanded itself."""
        key = self.key(sentence, entries)
        try:
            return self._templates[key]
        except KeyError:
            if len(self._templates) >= MOST_TEMPLATES or self._words >= MOST_WORDS:
                self._templates.clear()
                self._words = 0
            self._words += len(entries)
        with self.cache.lock:
            template = self._templates[key] = self._new_template(sentence, entries)
        return template

    def _new_template(self, sentence: Diagram, entries: Sequence[int]) -> Template | None:
        images, own = self._row_of_blanks(entries)
        try:
            if self.composition.wirings is None:
                at = dict(zip(sentence.wiring.nodes, [wired.image for wired in images], strict=True))
                expanded = sentence.with_nodes([at.get(index, node) for index, node in enumerate(sentence.net.nodes)])
            else:
                expanded = self.composition.assemble(sentence, images, merge=True)
            expanded = normal_form(self.composition.finish(expanded))
        except CupcapError:
            # The error speaks of blanks. Expanding the sentence itself gives the same one with its words.
            return None
        found = [own.get(identity(box)) or self.slot(box) for box in expanded.boxes]
        if not (found and all(found)) or first_special(expanded) is not None:
            return None
        return Template(expanded, [*filter(None, found)])

    def _row_of_blanks(self, entries: Sequence[int]) -> tuple[list[Wired], dict[Hashable, Slot]]:
        """Return the wirings of a row of entries, with blanks for names, and a slot for each box by its identity."""
        placed = [self.placed(kind, place) for place, kind in enumerate(self.kinds(entries))]
        return [wired for wired, _ in placed], {box: slot for _, slots in placed for box, slot in slots.items()}

    def placed(self, kind: int, place: int) -> tuple[Wired, dict[Hashable, Slot]]:
        """Return a kind's wiring with the blanks of one place, and a slot for each of its boxes."""
        wired = self.samples[kind].wired
        if self.samples[kind].is_keyword:
            return wired, {}
        if (kind, place) not in self._blanks:
            image, blanks = blanked(wired.image, place)
            slots = {identity(blank): Slot([place], self.lookup(at)) for at, blank in enumerate(blanks)}
            self._blanks[kind, place] = wired._replace(image=image), slots
        return self._blanks[kind, place]

    def slot(self, box: Box) -> Slot | None:
        """Find the gaps of a box that a construction made, unless it worked on a blank as if that were text."""
        words = *words_of(box.stem), *words_of(lemma_of(box))
        if UNKNOWN in "".join(word for word in (*words, box.role) if isinstance(word, str)):
            return None
        places = [*dict.fromkeys(word.place for word in words if isinstance(word, Gap))]
        # Boxes that differ only in the places of their gaps share a look-up.
        pattern = filled(box, lambda gap: gap._replace(place=places.index(gap.place)))
        return Slot(places, self.lookup(pattern))

    def lookup(self, pattern: Box | int) -> TensorNumbers:
        """Return the one look-up of a pattern."""
        key = pattern if isinstance(pattern, int) else identity(pattern)
        if key not in self._lookups:
            self._lookups[key] = TensorNumbers(self, pattern)
        return self._lookups[key]
