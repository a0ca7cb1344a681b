"""Sorting texts by shape under a lexicon, with array operations in place of a parse for each."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from cupcap.backends.contraction.batching import column_numbers, groups
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Word
from cupcap.errors import CupcapError
from cupcap.grammar.parsing import parse
from cupcap.grammar.pregroup.lexicon import Lexicon
from cupcap.grammar.reading import may_mark_passive
from cupcap.semantics.embedding.templates import MOST_TEMPLATES, Template, Templates
from cupcap.semantics.sources import Array

_BREAK, _END, _UNLISTED = "\0", -1, -2


class _ShapeReading(NamedTuple):
    template: Template | None
    choices: list[int]
    """Which of its types each word has."""
    others: list[int]
    """The entries of the boxes that follow the words, which are coercions."""


class LexiconIndex(dict[str, int]):
    """Numbers for a lexicon's words, given as they are met. Texts whose words are of the same classes read alike."""

    def __init__(self, lexicon: Lexicon, templates: Templates) -> None:
        super().__init__({_BREAK: _END})
        self.lexicon, self._templates = lexicon, templates
        self._has_phrases = " " in "".join(lexicon)
        self._names: list[str] = []
        self._entries: list[list[int]] = []
        self._classes: list[int] = []
        self._arrays: tuple[Array, Array] = np.empty(0, int), np.empty(0, int)
        self._class_numbers: dict[tuple[int, ...], int] = {}
        self._readings: dict[bytes, _ShapeReading] = {}

    def __missing__(self, name: str) -> int:
        if name not in self.lexicon:
            return _UNLISTED
        templates = self._templates
        words = [Word(name, ty) for ty in self.lexicon[name]]
        # Whether a text is passive goes by its words' names, and not only by their classes.
        if templates.composition.strands is not None and any(map(may_mark_passive, words)):
            return _UNLISTED
        try:
            entries = [*map(templates.entry, words)]
        except CupcapError:
            return _UNLISTED
        kinds = tuple([templates.entries[entry].kind for entry in entries])
        with templates.cache.lock:
            self._names.append(name)
            self._entries.append(entries)
            self._classes.append(self._class_numbers.setdefault(kinds, len(self._class_numbers)))
            number = self[name] = len(self._names) - 1
        return number

    def sort(self, texts: Sequence[str]) -> Iterator[tuple[Array, Template | None, Sequence[Array]]]:
        """Yield the numbers of some texts, their template, and a row of entries for each place.

        Texts that come with no template have to be parsed one by one, if only to say what is wrong with them.
        """
        words, starts, lengths = self._spell(texts)
        classes, entry_of = self._tables()
        every = np.arange(len(texts))
        for length, same in groups(lengths):
            rows = every[same]
            if not length:
                yield rows, None, ()
                continue
            table = words[starts[rows] + np.arange(length)[:, None]]
            for _, alike in groups(column_numbers(classes[table])):
                own = table[:, alike]
                if (reading := self._reading(own[:, 0], classes)) is None:
                    yield rows[alike], None, ()
                    continue
                entries = [entry_of[choice, place] for place, choice in zip(own, reading.choices, strict=True)]
                yield rows[alike], reading.template, entries + [np.full(own.shape[1], e) for e in reading.others]

    def _spell(self, texts: Sequence[str]) -> tuple[Array, Array, Array]:
        """Return the words' numbers, and where each text starts among them and its length, which is 0 for a bad one."""
        tokens = [] if self._has_phrases else f" {_BREAK} ".join([*texts, ""]).split()
        words = np.fromiter(map(self.__getitem__, tokens), np.intp, len(tokens))
        ends = np.flatnonzero(words == _END)
        if len(ends) == len(texts):
            lengths = np.diff(ends, prepend=-1) - 1
            starts, untidy = ends - lengths, np.unique(np.searchsorted(ends, np.flatnonzero(words == _UNLISTED)))
        else:
            starts, lengths, untidy = (
                np.zeros(len(texts), np.intp),
                np.zeros(len(texts), np.intp),
                np.arange(len(texts)),
            )
        if len(untidy):
            tidied = [self._tidy(texts[row]) for row in untidy.tolist()]
            lengths[untidy] = [*map(len, tidied)]
            starts[untidy] = len(words) + np.cumsum(lengths[untidy]) - lengths[untidy]
            words = np.concatenate([words, np.fromiter(chain.from_iterable(tidied), np.intp)])
        return words, starts, lengths

    def _tidy(self, text: str) -> list[int]:
        try:
            numbers = [*map(self.__getitem__, self.lexicon.look_up(text)[0])]
        except CupcapError:
            return []
        return numbers if min(numbers) >= 0 else []

    def _reading(self, words: Array, classes: Array) -> _ShapeReading | None:
        if (key := classes[words].tobytes()) not in self._readings:
            names = [self._names[word] for word in words.tolist()]
            try:
                reading = self._read(parse(names, self.lexicon), names)
            except CupcapError:
                return None
            if len(self._readings) >= MOST_TEMPLATES:
                self._readings.clear()
            self._readings[key] = reading
        return self._readings[key]

    def _read(self, sentence: Diagram, names: list[str]) -> _ShapeReading:
        boxes = [box for box in sentence.wiring.boxes if isinstance(box, Box)]
        entries = [*map(self._templates.entry, boxes)]
        choices = [self.lexicon[name].index(word.cod) for name, word in zip(names, boxes, strict=False)]
        return _ShapeReading(self._templates.template(sentence, entries), choices, entries[len(names) :])

    def _tables(self) -> tuple[Array, Array]:
        """Return each word's class, and its entry at each of its types."""
        if len(self._arrays[0]) != len(self._names):
            with self._templates.cache.lock:
                self._arrays = np.array(self._classes), np.array([*zip_longest(*self._entries, fillvalue=-1)])
        return self._arrays
