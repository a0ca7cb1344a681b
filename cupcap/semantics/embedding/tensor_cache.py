"""A model's tensors, numbered as they are first needed, and kept ready for batches."""

from collections import OrderedDict, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import compress, filterfalse, islice
from threading import RLock
from typing import Any, TypeGuard

import numpy as np

from cupcap.backends.contraction.batching import Column
from cupcap.backends.contraction.schedule import Leaves
from cupcap.backends.contraction.tensors import Sizes
from cupcap.diagrams.generators import Box, Word
from cupcap.errors import CupcapError, FileError, TensorError
from cupcap.grammar.wirings import is_bare
from cupcap.rewrite.separation.factors import type_text
from cupcap.semantics.composing.plain_boxes import is_plain
from cupcap.semantics.sources import BUILT_IN_SOURCES, SOURCES, Array, BatchRead, Meanings, find, lemma_of

CACHED_BYTES, STACKED_BYTES, MOST_TENSORS = 1 << 28, 1 << 26, 1 << 15
LACKING = -1

# A tensor is stacked if it is as small as a few vectors, or as more if it has fewer than so many entries.
_FEW_VECTORS, _STACKED_VECTORS, _LARGE = 16, 32, 1 << 16
_FLOAT32 = np.finfo(np.float32)
# The tensors of so many words stay in the processor's cache while they are made.
_READ_AT_ONCE = 192

Names = tuple[str, str]
"""A word's name and lemma."""


class LackError(TensorError):
    """Words that a model has no tensor for. `boxes` lists them all."""

    def __init__(self, boxes: Iterable[Box]) -> None:
        self.boxes = list(boxes)
        super().__init__(self.boxes)

    def __str__(self) -> str:
        lacks: dict[str, dict[str, None]] = {}
        for box in self.boxes:
            lacks.setdefault(_lack(box), {})[f'"{box.label if box.params else box.stem}"'] = None
        listed = "; ".join(f"{lack} for {', '.join(words)}" for lack, words in lacks.items())
        return f"The model has {listed}. Add these to its data, or choose other words or another composition."


def _lack(box: Box) -> str:
    if box.params:
        return "no tensor that takes parameters"
    if box.role in SOURCES and (box.role is not None or (box.n_in + box.n_out == 1 and not box.sides)):
        return SOURCES[box.role].lack
    lack = f"no {'factor' if box.sides else 'tensor'} of type {type_text(box)}"
    return f'{lack} and role "{box.role}"' if box.role else lack


def identity(box: Box) -> Hashable:
    """Return all that a box's tensor can depend on, which is more than `==` compares."""
    return (box.key, box.lemma, box.pos) if isinstance(box, Word) else box.key


def _is_by_lemma(box: Box) -> TypeGuard[Word]:
    """The built-in sources try a word's lemma first, so its other forms share what that found."""
    is_usual = type(box) is Word and box.undaggered is box and is_bare(box)
    return is_usual and SOURCES.get(box.role) is BUILT_IN_SOURCES.get(box.role)


def renamed(word: Word, names: Names) -> Word:
    """Return the word that has these names, and is otherwise like a plain word or its factor."""
    name, lemma = names
    return word.replace(name=name, lemma=lemma) if word.sides else Word(name, word.cod, word.role, lemma, word.pos)


def is_vector(box: Box) -> bool:
    """Whether a box's tensor is one vector of the model's space."""
    return box.n_in + box.n_out == 1 and (box.cod or box.dom).name in ("n", "s")


class TensorCache:
    """Small tensors are stacked, in a table for each shape. Of the large ones, only the latest are kept."""

    def __init__(self, meanings: Meanings) -> None:
        self.meanings, self.lock = meanings, RLock()
        self.dims = dict.fromkeys("ns", meanings.size)
        self.tables: list[Any] = []
        """Each is a stack, or else the cache itself, whose rows are the numbers of large tensors."""
        self._table_of: dict[Hashable, int] = {}
        self._heights: list[int] = []
        self._homes = np.empty((2, 256), np.intp)
        self._guessed: dict[int, Box] = {}
        self._numbers: dict[Hashable, int] = {}
        self._lemmas: dict[Hashable, dict[str, int]] = defaultdict(dict)
        """For each type, role and part of speech, the number of each lemma's tensor."""
        self._sources: list[np.dtype[Any] | Box] = []
        """The box of each large tensor, and the number type that each stacked one came with."""
        self._kept: OrderedDict[int, Array] = OrderedDict()
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        """Whether it is time to start afresh."""
        stacked = sum(table[:rows].nbytes for table, rows in zip(self.tables, self._heights, strict=True) if rows)
        return max(len(self._numbers), len(self._sources)) > MOST_TENSORS or stacked > STACKED_BYTES

    @property
    def leaves(self) -> Leaves:
        """Where each numbered tensor is among `tables`."""
        return Leaves(*self._homes[:, : len(self._sources)])

    def column(self, numbers: Array) -> Column:
        """Return the column of some tensors of one shape."""
        return Column(self.tables[self._homes[0, numbers[0]]], self._homes[1, numbers])

    def number(self, box: Box) -> int:
        """Return the number of a box's tensor, or `LACKING`."""
        key = identity(box)
        if (number := self._numbers.get(key)) is None:
            with self.lock:
                number = self._numbers[key] = self._add(box)
        return number

    def numbers(self, wanted: Sequence[tuple[Box, Sequence[Names]]]) -> list[list[int]]:
        """Number many tensors, reading like ones together. Each is a box's own, or those of a word under other names.

        One that cannot be read is `LACKING`, and `lack` gives the reason.
        """
        alike: dict[Hashable, list[int]] = defaultdict(list)
        found: list[list[int]] = [[]] * len(wanted)
        for at, (box, _) in enumerate(wanted):
            if _is_by_lemma(box):
                alike[box.cod, box.role, box.pos].append(at)
            else:
                words: list[Box] = [renamed(box, names) for names in wanted[at][1]] if isinstance(box, Word) else []
                found[at] = [*map(self._tried, words or [box])]
        with self.lock:
            coming = sum(len(names) for _, names in wanted)
            for places in alike.values():
                asked: list[Any] = [wanted[at] for at in places]
                listed = [names or [(box.name, box.lemma)] for box, names in asked]
                numbers = iter(self._of_words(asked[0][0], [names for own in listed for names in own], coming))
                for at, own in zip(places, listed, strict=True):
                    found[at] = [*islice(numbers, len(own))]
        return found

    def lack(self, boxes: Iterable[Box]) -> CupcapError:
        """Return the error of a sentence that has these boxes, if `numbers` could not number them all."""
        try:
            return LackError([box for box in boxes if self.number(box) == LACKING])
        except CupcapError as error:
            return error.with_traceback(None)

    def tensor(self, box: Box) -> Array | None:
        """Return a box's tensor, if the model has one. It is the cache's own, so leave it unchanged."""
        return None if (number := self.number(box)) == LACKING else self[number]

    @property
    def has_guesses(self) -> bool:
        """Whether any tensor so far is only a guess."""
        return bool(self._guessed)

    def is_guess(self, box: Box) -> bool:
        """Whether a box's tensor is only a guess."""
        return self.has_guesses and self.number(box) in self._guessed

    def guesses(self, numbers: Iterable[int]) -> list[Box]:
        """List the boxes of those tensors that are only guesses."""
        return [self._guessed[number] for number in filter(self._guessed.__contains__, numbers)]

    def __getitem__(self, number: int) -> Array:
        """Return a tensor, working it out again if it was dropped."""
        if not isinstance(source := self._sources[number], Box):
            table, row = self._homes[:, number].tolist()
            return np.asarray(self.tables[table][row], source)
        with self.lock:
            if number not in self._kept:
                array, _ = self._read(source)
                assert array is not None
                self._keep(number, array)
            self._kept.move_to_end(number)
            return self._kept[number]

    def _tried(self, box: Box) -> int:
        try:
            return self.number(box)
        except FileError:
            raise
        except CupcapError:
            return LACKING

    def _of_words(self, like: Word, listed: list[Names], coming: int) -> list[int]:
        """Number the words of one type, role and part of speech. About `coming` tensors are about to be read."""
        known, source = self._lemmas[like.cod, like.role, like.pos], SOURCES.get(like.role)
        read = source.read if source and isinstance(source.read, BatchRead) else None
        lemmas = [lemma for _, lemma in listed]
        if read:
            new = [*dict.fromkeys(filterfalse(known.__contains__, lemmas))]
            known.update(self._read_all(read, self.meanings, new, like, coming))
        numbers = [known.get(lemma, LACKING) for lemma in lemmas]
        rest = {at: renamed(like, listed[at]) for at, number in enumerate(numbers) if number == LACKING}
        if read and rest and (stand_ins := getattr(self.meanings, "stand_ins", None)):
            unread = [word for word in rest.values() if identity(word) not in self._numbers]
            unknown = [*compress(unread, read.lacks(self.meanings, unread))]
            guesses = self._read_all(read, stand_ins, [word.lemma for word in unknown], like, coming)
            for word, (_, number) in zip(unknown, guesses, strict=False):
                self._numbers[identity(word)], self._guessed[number] = number, word
        for at, word in rest.items():
            numbers[at] = self._tried(word)
        return numbers

    def _read_all(
        self, read: BatchRead, meanings: Any, words: list[str], like: Word, coming: int
    ) -> list[tuple[str, int]]:
        """Stack the tensors of those words that have one. After a fault, the rest are left to be read one by one."""
        numbered: list[tuple[str, int]] = []
        with suppress(TensorError):
            for start in range(0, len(words), _READ_AT_ONCE):
                tensors, found = read.read_all(meanings, some := words[start : start + _READ_AT_ONCE], like)
                if count := int(found.sum()):
                    numbers = self._stack(like, narrowed(tensors if found.all() else tensors[found], count), coming)
                    numbered += zip(compress(some, found.tolist()), numbers, strict=True)
        return numbered

    def _add(self, box: Box) -> int:
        known = self._lemmas[box.cod, box.role, box.pos] if _is_by_lemma(box) else {}
        if (lemma := lemma_of(box)) in known:
            return known[lemma]
        array, spelling = self._read(box)
        if array is None:
            return LACKING
        [number] = self._stack(box, array[np.newaxis])
        if spelling is None:
            self._guessed[number] = box
        elif spelling == lemma:
            known[lemma] = number
        return number

    def _stack(self, box: Box, arrays: Array, room: int = 0) -> range:
        """Number the tensors of some boxes like this one. A table that has to grow gets `room` for so many more."""
        numbers = range(len(self._sources), len(self._sources) + len(arrays))
        table = self._table(box.undaggered, arrays[0])
        if numbers.stop > self._homes.shape[1]:
            self._homes = np.hstack([self._homes, np.empty((2, numbers.stop), np.intp)])
        if (stack := self.tables[table]) is self:
            [array] = arrays
            self._keep(row := numbers.start, array)
            self._sources.append(box)
        else:
            stop = (row := self._heights[table]) + len(arrays)
            if stop > len(stack) or arrays.itemsize > stack.itemsize:
                grown = np.empty((stop + max(row, room), *stack.shape[1:]), np.result_type(arrays, stack))
                grown[:row] = stack[:row]
                stack = self.tables[table] = grown
            stack[row:stop], self._heights[table] = arrays, stop
            self._sources += [arrays.dtype] * len(arrays)
        self._homes[0, numbers.start : numbers.stop] = table
        self._homes[1, numbers.start : numbers.stop] = range(row, row + len(arrays))
        return numbers

    def _table(self, box: Box, array: Array) -> int:
        """Return the number of the table for a tensor, which has to fit its box."""
        if (table := self._table_of.get(key := (box.dom, box.cod, array.shape))) is None:
            if is_vector(box) and array.shape != (size := self.meanings.size,):
                raise TensorError(f'"{box.name}" needs a vector of size {size}, but it has {array.shape}.')
            Sizes(self.dims).fit([box], [array])
            table = self._table_of[key] = self._table_of.setdefault(array.shape, len(self.tables))
            if table == len(self.tables):
                vectors = array.size / self.meanings.size
                is_small = vectors <= _FEW_VECTORS or (vectors <= _STACKED_VECTORS and array.size < _LARGE)
                self.tables.append(np.empty((16, *array.shape), np.float32) if is_small else self)
                self._heights.append(0)
        return table

    def _keep(self, number: int, array: Array) -> None:
        self._kept[number] = array
        self._bytes += array.nbytes
        while self._bytes > CACHED_BYTES and len(self._kept) > 1:
            self._bytes -= self._kept.popitem(last=False)[1].nbytes

    def _read(self, box: Box) -> tuple[Array | None, str | None]:
        """Return a box's tensor and, unless it is only a guess, the spelling that found it."""
        box = box.undaggered
        if not is_plain(box):
            return None, None
        if (found := find(self.meanings, box)) is not None:
            return narrowed(found[1]), found[0]
        array = self.meanings.guess(box)
        return None if array is None else narrowed(array), None


def narrowed(array: Array, rows: int = 1) -> Array:
    """Convert to float32, unless that would lose the size of one of `rows` equal parts."""
    if (array := np.asarray(array)).dtype.kind == "c":
        raise TensorError("A model's rows are real. For complex numbers, evaluate the diagram with model.tensors.")
    if array.dtype == np.float64:
        peaks = np.abs(array).reshape(rows, -1).max(axis=1)
        if ((peaks > _FLOAT32.max) | ((peaks < _FLOAT32.tiny / _FLOAT32.eps) & (peaks > 0))).any():
            return array
    return array.astype(np.float32, copy=False)
