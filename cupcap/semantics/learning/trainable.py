"""A PyTorch module with a tensor for each word and type."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from math import prod
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from cupcap.backends.contraction.arrays import Array, numbers_for
from cupcap.backends.contraction.batching import Column, Index, grouped
from cupcap.backends.contraction.grouping import Batch
from cupcap.backends.contraction.tensors import Dims, Sizes
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Scalar, Word
from cupcap.errors import CupcapError, FileError, LimitError, TensorError, import_extra
from cupcap.io.files import StrPath, reading, write_file
from cupcap.semantics.ansatz import ANSATZES

torch = import_extra("torch", "torch")

FORMAT = "cupcap-weights"
VERSION = 1
MAX_PARAMETERS = 2_000_000_000

# The spread of the first weights, beside a constant that makes every cup worth 1.
_NOISE = 0.3

_Shape = tuple[int, ...]


class Prepared(NamedTuple):
    """Diagrams with their words looked up, so that running them again takes no work for each sentence."""

    batch: Batch
    lookups: list[tuple[_Shape, Array, Array] | list[complex]]
    """For each table: a shape with a row of `types` and of `words` for each of its leaves, or else the scalars."""
    tables: Index
    rows: Index
    vocabulary: dict[str, dict[str, int]]


class TensorModule(torch.nn.Module):  # type: ignore[misc, name-defined]
    """Maps a list of diagrams to their values, with a trainable tensor for each word and type in `diagrams`.

    A word's tensor is one for its type plus one of its own, so an unseen word falls back on that of its type.
    `ansatz` is `"dense"`, `"mps"` or `"spider"`, with links of up to `max_order` legs, or any functor.

    >>> from cupcap import parse_all
    >>> sentences = parse_all(["dogs chase cats", "cats sleep"])
    >>> module = TensorModule(sentences, {"n": 4, "s": 2}, "spider")
    >>> module(sentences).shape
    torch.Size([2, 2])
    """

    def __init__(
        self, diagrams: Iterable[Diagram], dims: Dims, ansatz: str | Functor = "dense", max_order: int | None = None
    ) -> None:
        super().__init__()
        if not (callable(ansatz) or (isinstance(ansatz, str) and ansatz in ANSATZES)):
            raise CupcapError(f"There is no ansatz {ansatz!r}. Give a functor, or one of: {', '.join(ANSATZES)}.")
        self._ansatz, self._max_order = ansatz, max_order
        self._sizes = Sizes(dims)
        self.types, self.words = torch.nn.ParameterDict(), torch.nn.ParameterDict()
        # Each table's rows, by type and by word. Row 0 is for those that were not seen.
        self._type_rows: dict[str, dict[str, int]] = defaultdict(dict)
        self._word_rows: dict[str, dict[str, int]] = defaultdict(dict)
        shapes = {}
        for box in self._batch(diagrams).leaves:
            if isinstance(box, Box):
                shape = self._sizes.shape(box)
                shapes[table := _table(shape)] = shape
                for rows, key in zip((self._type_rows[table], self._word_rows[table]), _keys(box), strict=True):
                    rows.setdefault(key, len(rows) + 1)
        count = sum(prod(shape) * len(self._word_rows[table]) for table, shape in shapes.items())
        if count > MAX_PARAMETERS:
            raise LimitError(
                f"These words need {count:,} parameters, past the limit of {MAX_PARAMETERS:,}. "
                'Use smaller dims, or the ansatz "mps" or "spider".'
            )
        for table, shape in shapes.items():
            for tables, known, mean in (self.types, self._type_rows, 1), (self.words, self._word_rows, 0):
                weights = mean + _NOISE * torch.randn(len(known[table]) + 1, *shape)
                weights[0] = mean
                tables[table] = torch.nn.Parameter(weights * _neutral(shape))
        self.register_buffer("_anchor", torch.zeros(0), persistent=False)

    @cached_property
    def _functor(self) -> Functor | None:
        order = () if self._max_order is None else (self._max_order,)
        return self._ansatz if callable(self._ansatz) else ANSATZES[self._ansatz](*order)

    @cached_property
    def _images(self) -> WeakKeyDictionary[Diagram, Diagram]:
        return WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name not in ("_functor", "_images")}

    def get_extra_state(self) -> Array:
        """Put the vocabulary in `state_dict`, as UTF-8 JSON, since the weights mean nothing without it."""
        header = {
            "format": FORMAT,
            "version": VERSION,
            "dims": self._sizes.default or self._sizes.known,
            "ansatz": None if callable(self._ansatz) else self._ansatz,
            "max_order": self._max_order,
            "types": self._type_rows,
            "words": self._word_rows,
        }
        return torch.tensor(np.frombuffer(json.dumps(header).encode(), np.uint8))

    def set_extra_state(self, state: Array) -> None:
        """Take on the vocabulary of the weights that `load_state_dict` was given."""
        header = _header(state)
        if (header["types"], header["words"]) != (self._type_rows, self._word_rows):
            self._type_rows, self._word_rows = header["types"], header["words"]

    def _batch(self, diagrams: Iterable[Diagram]) -> Batch:
        if self._functor is None or not isinstance(diagrams, Iterable):
            return Batch(diagrams)
        return Batch(map(self._image, diagrams))

    def _image(self, diagram: Diagram) -> Diagram:
        assert self._functor is not None
        if not isinstance(diagram, Diagram) or (image := self._images.get(diagram)) is None:
            image = self._images[diagram] = self._functor(diagram)
        return image

    def prepare(self, diagrams: Iterable[Diagram]) -> Prepared:
        """Look the words up once, for a batch that will be run many times. Move the module to its device first."""
        batch = self._batch(diagrams)
        alike = grouped(None if isinstance(leaf, Scalar) else self._sizes.shape(leaf) for leaf in batch.leaves)
        tables, rows = np.zeros((2, len(batch.leaves)), np.intp)
        lookups = []
        for number, (shape, places) in enumerate(alike.items()):
            tables[places], rows[places] = number, range(len(places))
            lookups.append(self._lookup(shape, [batch.leaves[at] for at in places.tolist()]))
        return Prepared(batch, lookups, tables, rows, self._word_rows)

    def _lookup(self, shape: _Shape | None, leaves: list[Any]) -> tuple[_Shape, Array, Array] | list[complex]:
        if shape is None:
            if any(isinstance(leaf.value, complex) for leaf in leaves) and not self._anchor.is_complex():
                raise TensorError("These diagrams have a complex scalar, but the module's tensors are real.")
            return [leaf.value for leaf in leaves]
        types, words = (rows.get(_table(shape), {}) for rows in (self._type_rows, self._word_rows))
        found = torch.tensor([(types.get(ty, 0), words.get(word, 0)) for ty, word in map(_keys, leaves)])
        type_rows, word_rows = found.T.contiguous().to(self._anchor.device)
        return shape, type_rows, word_rows

    def forward(self, diagrams: Iterable[Diagram] | Prepared) -> Array:
        """Return a value for each diagram, stacked when their shapes agree."""
        prepared = diagrams if isinstance(diagrams, Prepared) else self.prepare(diagrams)
        batch, lookups, tables, rows, vocabulary = prepared
        if vocabulary is not self._word_rows and vocabulary != self._word_rows:
            raise TensorError("This batch was prepared for other words than the module's. Prepare it again.")
        stacks = [lookup if isinstance(lookup, list) else self._stack(*lookup) for lookup in lookups]
        numbers = numbers_for([self._anchor], str)
        return batch.run(self._sizes, numbers, lambda places: Column(stacks[tables[places[0]]], rows[places]))

    def _stack(self, shape: _Shape, types: Array, words: Array) -> Array:
        if (table := _table(shape)) not in self.words:
            return self._anchor.new_full((), _neutral(shape)).expand(len(words), *shape)
        return self.types[table].index_select(0, types) + self.words[table].index_select(0, words)

    def tensors(self, diagram: Diagram) -> tuple[Diagram, dict[Box, Array]]:
        """Return the diagram that the ansatz makes of one, and its boxes' tensors in NumPy, to draw or to study."""
        image = diagram if self._functor is None else self._image(diagram)
        boxes = [box.undaggered for box in image.boxes]
        found = {box: self._stack(*self._lookup(self._sizes.shape(box), [box])) for box in boxes}
        return image, {box: stack[0].numpy(force=True) for box, stack in found.items()}

    def save(self, path: StrPath) -> None:
        """Write the weights and the vocabulary as one safetensors file."""
        from safetensors.torch import save

        state = self.state_dict()
        write_file(path, save({"header": state.pop("_extra_state"), **state}))

    @staticmethod
    def load(path: StrPath, ansatz: Functor | None = None) -> TensorModule:
        """Read what `save` wrote. A functor of your own is not in the file, so give it again."""
        from safetensors import SafetensorError
        from safetensors.torch import load

        with reading(path, binary=True) as file:
            content = file.read()
        try:
            weights = load(content)
            header = _header(weights.pop("header"))
            if (header["format"], header["version"]) != (FORMAT, VERSION):
                raise FileError(f"{path} has format version {header['version']}, and this cupcap reads {VERSION}.")
            if not (ansatz or header["ansatz"]):
                raise FileError(f"{path} was trained with a functor of its author's own. Give it as ansatz.")
            module = TensorModule([], header["dims"], ansatz or header["ansatz"], header["max_order"])
            for name, rows in ("types", module._type_rows), ("words", module._word_rows):
                for table, keys in header[name].items():
                    stack = weights[f"{name}.{table}"]
                    if _table(stack.shape[1:]) != table or sorted(keys.values()) != [*range(1, len(stack))]:
                        raise ValueError(f"the table {table} does not fit its words")
                    rows[table], getattr(module, name)[table] = keys, torch.nn.Parameter(stack)
                    module._anchor = stack.new_zeros(0)
        except (SafetensorError, AttributeError, KeyError, TypeError, ValueError) as error:
            raise FileError(f"{path} is not a whole file of cupcap weights: {error}.") from None
        return module


def _header(state: Array) -> Any:
    return json.loads(state.numpy(force=True).tobytes())


def _table(shape: _Shape) -> str:
    return "shape_" + "x".join(map(str, shape))


def _neutral(shape: _Shape) -> float:
    """The entry of the constant tensor that has length 1."""
    return float(prod(shape) ** -0.5)


def _keys(leaf: Box) -> tuple[str, str]:
    """Name a box's type and the box itself. A word is the same in any letter case. Stored weights use these keys."""
    box = leaf.undaggered
    ty = f"{box.dom} → {box.cod} {box.qualifier or ''}"
    name = box.name.casefold() if isinstance(box, Word) else box.name
    return ty, "\n".join([ty, name, *map(str, box.params)]) if box.params else f"{ty}\n{name}"
