"""A model's tensors, numbered as they are first needed, and kept ready for batches."""

from collections import OrderedDict
from collections.abc import Hashable, Iterable
from threading import RLock
from typing import Any

import numpy as np

from cupcap.backends.contraction.batching import Column
from cupcap.backends.contraction.schedule import Leaves
from cupcap.backends.contraction.tensors import Sizes
from cupcap.diagrams.generators import Box, Word
from cupcap.errors import TensorError
from cupcap.grammar.wirings import is_bare
from cupcap.rewrite.separation.factors import type_text
from cupcap.semantics.composing.plain_boxes import is_plain
from cupcap.semantics.sources import BUILT_IN_SOURCES, SOURCES, Array, Meanings, find, lemma_of, pos_of

CACHED_BYTES, STACKED_BYTES, MOST_TENSORS = 1 << 28, 1 << 26, 1 << 15
LACKING = -1

# A tensor is stacked if it is no larger than so many vectors, and has fewer than so many entries.
_STACKED_VECTORS, _LARGE = 32, 1 << 16
_FLOAT32 = np.finfo(np.float32)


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


def _is_built_in(role: str | None) -> bool:
    return SOURCES.get(role) is BUILT_IN_SOURCES.get(role)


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
        self._lexemes: dict[Hashable, int] = {}
        self._sources: list[np.dtype[Any] | Box] = []
        """The box of each large tensor, and the number type that each stacked one came with."""
        self._kept: OrderedDict[int, Array] = OrderedDict()
        self._bytes = 0

    @property
    def is_full(self) -> bool:
        """Whether it is time to start afresh."""
        stacked = sum(table.nbytes for table in self.tables if table is not self)
        return len(self._numbers) > MOST_TENSORS or stacked > STACKED_BYTES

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

    def _add(self, box: Box) -> int:
        # The built-in sources try a word's lemma first, so its other forms share what that found.
        is_by_lemma = type(box) is Word and box.undaggered is box and is_bare(box) and _is_built_in(box.role)
        lexeme = (lemma_of(box), box.cod, box.role, pos_of(box)) if is_by_lemma else None
        if (number := self._lexemes.get(lexeme)) is not None:
            return number
        array, spelling = self._read(box)
        if array is None:
            return LACKING
        number, table = len(self._sources), self._table(box.undaggered, array)
        if number == self._homes.shape[1]:
            self._homes = np.hstack([self._homes, self._homes])
        if (stack := self.tables[table]) is self:
            self._keep(row := number, array)
            self._sources.append(box)
        else:
            if (row := self._heights[table]) == len(stack) or array.itemsize > stack.itemsize:
                grown = np.empty((2 * row + 1, *array.shape), np.result_type(array, stack))
                grown[:row] = stack[:row]
                stack = self.tables[table] = grown
            stack[row] = array
            self._heights[table] += 1
            self._sources.append(array.dtype)
        self._homes[0, number], self._homes[1, number] = table, row
        if spelling is None:
            self._guessed[number] = box
        elif lexeme and spelling == lexeme[0]:
            self._lexemes[lexeme] = number
        return number

    def _table(self, box: Box, array: Array) -> int:
        """Return the number of the table for a tensor, which has to fit its box."""
        if (table := self._table_of.get(key := (box.dom, box.cod, array.shape))) is None:
            if is_vector(box) and array.shape != (size := self.meanings.size,):
                raise TensorError(f'"{box.name}" needs a vector of size {size}, but it has {array.shape}.')
            Sizes(self.dims).fit([box], [array])
            table = self._table_of[key] = self._table_of.setdefault(array.shape, len(self.tables))
            if table == len(self.tables):
                is_small = array.size <= _STACKED_VECTORS * self.meanings.size and array.size < _LARGE
                self.tables.append(np.empty((16, *array.shape), np.float32) if is_small or is_vector(box) else self)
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
