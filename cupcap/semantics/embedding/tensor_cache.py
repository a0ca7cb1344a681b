"""A model's tensors, numbered as they are first needed, and kept ready for batches."""

from collections import OrderedDict
from collections.abc import Hashable, Iterable
from threading import RLock

import numpy as np

from cupcap.diagrams.generators import Box, Word
from cupcap.errors import TensorError
from cupcap.rewrite.separation.factors import type_text
from cupcap.semantics.composing.plain_boxes import is_plain
from cupcap.semantics.sources import SOURCES, Array, Meanings, find

CACHED_BYTES = 1 << 28
LACKING = -1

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


def is_vector(box: Box) -> bool:
    """Whether a box's tensor is one vector of the model's space."""
    return box.n_in + box.n_out == 1 and (box.cod or box.dom).name in ("n", "s")


class TensorCache:
    """Vectors are numbered by their rows in one table. Larger tensors are numbered apart, and the latest are kept."""

    def __init__(self, meanings: Meanings) -> None:
        self.meanings, self.lock = meanings, RLock()
        self.vectors: Array = np.empty((256, meanings.size), np.float32)
        self._guessed: dict[tuple[bool, int], Box] = {}
        self._numbers: dict[Hashable, int] = {}
        self._views: list[Array] = []
        self._large: list[Box] = []
        self._kept: OrderedDict[int, Array] = OrderedDict()
        self._bytes = 0

    def __len__(self) -> int:
        return len(self._numbers)

    def number(self, box: Box) -> int:
        """Return the number of a box's tensor, or `LACKING`."""
        key = identity(box)
        if (number := self._numbers.get(key)) is None:
            with self.lock:
                number = self._numbers[key] = self._add(box)
        return number

    def tensor(self, box: Box) -> Array | None:
        """Return a box's tensor, if the model has one. It is the cache's own, so leave it unchanged."""
        if (number := self.number(box)) == LACKING:
            return None
        return self._views[number] if is_vector(box) else self[number]

    @property
    def has_guesses(self) -> bool:
        """Whether any tensor so far is only a guess."""
        return bool(self._guessed)

    def is_guess(self, box: Box) -> bool:
        """Whether a box's tensor is only a guess."""
        return self.has_guesses and (is_vector(box), self.number(box)) in self._guessed

    def guesses(self, flat: bool, numbers: Iterable[int]) -> list[Box]:
        """List the boxes of those vectors, or those larger tensors, that are only guesses."""
        return [self._guessed[flat, number] for number in numbers if (flat, number) in self._guessed]

    def __getitem__(self, number: int) -> Array:
        """Return a larger tensor, working it out again if it was dropped."""
        with self.lock:
            if number not in self._kept:
                array, _ = self._read(self._large[number])
                assert array is not None
                self._keep(number, array)
            self._kept.move_to_end(number)
            return self._kept[number]

    def _add(self, box: Box) -> int:
        array, guessed = self._read(box)
        if array is None:
            return LACKING
        if flat := is_vector(box):
            if array.shape != (self.meanings.size,):
                raise TensorError(
                    f'"{box.name}" needs a vector of size {self.meanings.size}, but it has {array.shape}.'
                )
            if (number := len(self._views)) == len(self.vectors):
                self.vectors = np.concatenate([self.vectors, np.empty_like(self.vectors)])
            if array.dtype.itemsize > self.vectors.dtype.itemsize:
                self.vectors = self.vectors.astype(array.dtype)
            self.vectors[number] = array
            self._views.append(array)
        else:
            self._keep(number := len(self._large), array)
            self._large.append(box)
        if guessed:
            self._guessed[flat, number] = box
        return number

    def _keep(self, number: int, array: Array) -> None:
        self._kept[number] = array
        self._bytes += array.nbytes
        while self._bytes > CACHED_BYTES and len(self._kept) > 1:
            self._bytes -= self._kept.popitem(last=False)[1].nbytes

    def _read(self, box: Box) -> tuple[Array | None, bool]:
        """Return a box's tensor, and whether it is only a guess."""
        box = box.undaggered
        if not is_plain(box):
            return None, False
        if (found := find(self.meanings, box)) is not None:
            return narrowed(found[1]), False
        array = self.meanings.guess(box)
        return None if array is None else narrowed(array), True


def narrowed(array: Array, rows: int = 1) -> Array:
    """Convert to float32, unless that would lose the size of one of `rows` equal parts."""
    if (array := np.asarray(array)).dtype.kind == "c":
        raise TensorError("A model's rows are real. For complex numbers, evaluate the diagram with model.tensors.")
    if array.dtype == np.float64:
        peaks = np.abs(array).reshape(rows, -1).max(axis=1)
        if ((peaks > _FLOAT32.max) | ((peaks < _FLOAT32.tiny / _FLOAT32.eps) & (peaks > 0))).any():
            return array
    return array.astype(np.float32, copy=False)
