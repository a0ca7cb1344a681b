"""Wiring as few words as possible. Those whose wirings differ only in their boxes' names are of one kind."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from cupcap.backends.contraction.batching import serial
from cupcap.diagrams.generators import Box, Word
from cupcap.diagrams.traversal import nested
from cupcap.errors import CupcapError
from cupcap.grammar.dependency.tree_diagrams import Token, word_of
from cupcap.grammar.roles.word_classes import AnyWord
from cupcap.grammar.wirings import is_bare
from cupcap.io.long_jobs import is_own
from cupcap.semantics.composing.default import read_out
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.composing.plain_boxes import is_plain
from cupcap.semantics.composing.strands import Wired
from cupcap.semantics.embedding.blanking import blank_names, is_blank, is_fillable, outlined
from cupcap.semantics.embedding.tensor_cache import Names, identity, renamed

_MOST_WIRED = 1 << 13


class Entry(NamedTuple):
    """A distinct word, or box, and the boxes of its wiring. Those with blanks are waiting for its `names`."""

    kind: int
    boxes: list[Box]
    names: Names | None = None

    def box(self, at: int) -> Box:
        """Return one of the boxes."""
        box = self.boxes[at]
        return renamed(box, self.names) if self.names and is_blank(box) else box


@dataclass(frozen=True, eq=False)
class Sample:
    """The first word of a kind, with its wiring and boxes. A keyword is a kind of its own, and keeps its names."""

    word: Box
    wired: Wired
    boxes: list[Box]
    is_keyword: bool


class _AnyEntry(NamedTuple):
    """The entry of every word of one type, role and part of speech, but for those that its wiring `knows`."""

    entry: Entry
    knows: set[str]

    def named(self, name: str, lemma: str) -> Entry | None:
        (kind, boxes, _), knows = self
        is_known = name in knows or lemma in knows or name.lower() in knows or lemma.lower() in knows
        return None if is_known else Entry(kind, boxes, (name, lemma))


class WordKinds:
    """The kinds of words under one composition."""

    def __init__(self, composition: Composition) -> None:
        self.samples: dict[int, Sample] = {}
        self._composition, self._is_own = composition, _is_own(composition)
        self._any: dict[Hashable, _AnyEntry | None] = {}
        self._wired: dict[Hashable, Entry] = {}

    def __len__(self) -> int:
        return len(self._any) + len(self._wired)

    def entry(self, box: Box) -> Entry:
        """Return a word's entry, or another box's."""
        shared = self._any_like(box)
        if entry := shared and isinstance(box, Word) and shared.named(box.name, box.lemma):
            return entry
        if (key := identity(box)) not in self._wired:
            self._wired[key] = self._new_entry(box)
        return self._wired[key]

    def entry_of(self, token: Token) -> Entry:
        """Do the same for a token, whose word is seldom made."""
        name, category, lemma, tag, voice = token
        if (key := (category, tag, voice)) not in self._any:
            self._any[key] = self._any_like(word_of(token))
        shared = self._any[key]
        return (shared and shared.named(name, lemma or name)) or self.entry(word_of(token))

    def _any_like(self, word: Box) -> _AnyEntry | None:
        if not (self._is_own and type(word) is Word and is_bare(word) and word.undaggered is word):
            return None
        if (key := (word.cod, word.role, word.pos)) not in self._any:
            self._any[key] = self._new_any(word)
        return self._any[key]

    def _new_any(self, word: Word) -> _AnyEntry | None:
        composition, (name, lemma) = self._composition, blank_names(0, 0)
        anyone = AnyWord(Word(name, word.cod, word.role, lemma, word.pos))
        try:
            wired = composition.wire(anyone)
            is_read = composition.construct and composition.reads_name and composition.reads_name(anyone)
        except CupcapError:
            return None
        if wired.image is anyone:
            wired = wired._replace(image=anyone.word)
        if is_read or anyone.was_read or not all(map(is_fillable, nested(wired.image))):
            return None
        return _AnyEntry(self._entry(anyone.word, wired, None), anyone.asked)

    def _new_entry(self, box: Box) -> Entry:
        composition = self._composition
        wired = Wired(box, 0) if composition.wirings is None else composition.wire(box)
        # A construction may read the name of any box that is no word.
        reads = composition.construct and composition.reads_name
        is_read = reads and (not isinstance(box, Word) or reads(box))
        return self._entry(box, wired, identity(box) if is_read or not is_plain(box) else None)

    def _entry(self, box: Box, wired: Wired, keyword: Hashable) -> Entry:
        tag = box.pos if self._composition.construct not in (None, read_out) and isinstance(box, Word) else None
        boxes, outline = outlined(wired.image)
        key = box.dom, box.cod, tag, keyword, wired.result, wired.carried, outline
        if (kind := serial(key)) not in self.samples:
            self.samples[kind] = Sample(box, wired, boxes, keyword is not None)
        return Entry(kind, boxes)


def kinds_under(composition: Composition) -> WordKinds:
    """Kinds hold no tensors. So unless a wiring is the user's, they serve every model, and outlast a model's cache."""
    if not _is_own(composition):
        return WordKinds(composition)
    if len(_shared(composition)) > _MOST_WIRED:
        _shared.cache_clear()
    return _shared(composition)


_shared = lru_cache(maxsize=16)(WordKinds)


def _is_own(composition: Composition) -> bool:
    return all(map(is_own, [*(composition.wirings or ()), composition.reads_name or is_own]))
