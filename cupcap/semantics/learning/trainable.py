"""A PyTorch module with a tensor for each word and type."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from math import prod
from typing import Any, NamedTuple, TypeGuard
from weakref import WeakKeyDictionary

import numpy as np

from cupcap.backends.contraction.arrays import Array, numbers_for
from cupcap.backends.contraction.batching import Column, Index, grouped
from cupcap.backends.contraction.grouping import Batch
from cupcap.backends.contraction.plan import arrays_for
from cupcap.backends.contraction.tensors import Dims, Sizes, label, upright
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Generator, Scalar, Word
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, FileError, LimitError, TensorError, import_extra
from cupcap.grammar.currying import straighten
from cupcap.io.files import StrPath, reading, write_file
from cupcap.semantics.ansatz import ANSATZES

torch = import_extra("torch", "torch")

FORMAT = "cupcap-weights"
VERSION = 2
"""In version 1, `dims` also gave the size of a bond between factors."""
MAX_PARAMETERS = 2_000_000_000

# The spread of the first weights, beside a constant that makes every cup worth 1.
_NOISE = 0.3
_PAIRS = "complex."

_Shape = tuple[int, ...]


class _LeafRows(NamedTuple):
    """Where the leaves of one shape are in the tables of types and of words."""

    shape: _Shape
    types: Array
    words: Array
    fixed: tuple[Array, Array] | None
    """The places of the leaves that are not trained, and their tensors."""
    conjugated: Array | None
    """The places of the trained leaves that conjugate a complex tensor."""


class _SizesOfVersion1(Sizes):
    def of(self, types: Iterable[Ty]) -> tuple[int, ...]:
        return super().of(map(_unranked, types))

    def shape(self, leaf: Generator) -> _Shape:
        return self.of(upright(leaf).dom @ upright(leaf).cod)


class Prepared(NamedTuple):
    """Diagrams with their words looked up, so that running them again takes no work for each sentence."""

    batch: Batch
    lookups: list[_LeafRows | list[complex]]
    """For each table: the rows of the leaves of one shape, or else the scalars."""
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
            if _is_trained(box):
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
        self.register_buffer("_unweighted", torch.zeros(0), persistent=False)

    @property
    def _anchor(self) -> Array:
        """A tensor with the weights' number type and device, however they were moved or loaded."""
        return next(iter(self.types.values()), self._unweighted)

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
            "version": 1 if isinstance(self._sizes, _SizesOfVersion1) else VERSION,
            "dims": self._sizes.default or self._sizes.known,
            "ansatz": None if callable(self._ansatz) else self._ansatz,
            "max_order": self._max_order,
            "types": self._type_rows,
            "words": self._word_rows,
        }
        return torch.tensor(np.frombuffer(json.dumps(header).encode(), np.uint8), device="cpu")

    def set_extra_state(self, state: Array) -> None:
        """Take on the vocabulary of the weights that `load_state_dict` was given."""
        header = _header(state)
        if (header["types"], header["words"]) != (self._type_rows, self._word_rows):
            self._type_rows, self._word_rows = header["types"], header["words"]
            self._images.clear()

    def _batch(self, diagrams: Iterable[Diagram]) -> Batch:
        diagrams = list(diagrams) if isinstance(diagrams, Iterable) else diagrams
        if self._functor is None or not isinstance(diagrams, Iterable):
            batch = Batch(diagrams)
            if not any(map(self._is_bent, batch.leaves)):
                return batch
        return Batch(map(self._image, diagrams))

    def _image(self, diagram: Diagram) -> Diagram:
        if not isinstance(diagram, Diagram) or (image := self._images.get(diagram)) is None:
            require_diagrams("A module", diagram)
            image = straighten(diagram) if any(map(self._is_bent, diagram.boxes)) else diagram
            image = self._images[diagram] = image if self._functor is None else self._functor(image)
        return image

    def _is_bent(self, leaf: Generator) -> bool:
        """Whether a leaf is a word that was made a box, unless the weights were trained on such boxes."""
        if not (isinstance(leaf, Box) and leaf.recast):
            return False
        return not any(_keys(leaf)[0] in rows for rows in self._type_rows.values())

    def prepare(self, diagrams: Iterable[Diagram]) -> Prepared:
        """Look the words up once, for a batch that will be run many times. Move the module to its device first."""
        batch = self._batch(diagrams)
        alike = grouped(None if isinstance(leaf, Scalar) else self._sizes.shape(leaf) for leaf in batch.leaves)
        tables, rows = np.zeros((2, len(batch.leaves)), np.intp)
        lookups: list[_LeafRows | list[complex]] = []
        for number, (shape, places) in enumerate(alike.items()):
            tables[places], rows[places] = number, range(len(places))
            leaves = [batch.leaves[at] for at in places.tolist()]
            lookups.append(self._numbers(leaves) if shape is None else self._rows(shape, leaves))
        return Prepared(batch, lookups, tables, rows, self._word_rows)

    def _numbers(self, scalars: list[Any]) -> list[complex]:
        values = [scalar.value for scalar in scalars]
        self._require_fitting(scalars, values)
        return values

    def _rows(self, shape: _Shape, leaves: list[Any]) -> _LeafRows:
        types, words = (rows.get(_table(shape), {}) for rows in (self._type_rows, self._word_rows))
        keys = [_keys(leaf) if _is_trained(leaf) else ("", "") for leaf in leaves]
        found = torch.tensor([(types.get(ty, 0), words.get(word, 0)) for ty, word in keys])
        device, fixed, conjugated = self._anchor.device, None, None
        if places := [at for at, (ty, _) in enumerate(keys) if not ty]:
            own = [leaves[at] for at in places]
            self._require_fitting(own, arrays := arrays_for(own, None, self._sizes))
            fixed = torch.tensor(places, device=device), self._anchor.new_tensor(np.array(arrays))
        if self._anchor.is_complex():
            conjugated = [at for at, leaf in enumerate(leaves) if keys[at][0] and leaf.conjugates]
            conjugated = torch.tensor(conjugated, dtype=torch.long, device=device)
        type_rows, word_rows = found.T.contiguous().to(device)
        return _LeafRows(shape, type_rows, word_rows, fixed, conjugated)

    def _require_fitting(self, leaves: list[Generator], values: list[Any]) -> None:
        for leaf, value in zip(leaves, values, strict=True):
            if np.iscomplexobj(value) and not self._anchor.is_complex():
                raise TensorError(
                    f"These diagrams have {label(leaf)} that is complex, but the module's tensors are real."
                )

    def forward(self, diagrams: Iterable[Diagram] | Prepared) -> Array:
        """Return a value for each diagram, stacked when their shapes agree."""
        prepared = diagrams if isinstance(diagrams, Prepared) else self.prepare(diagrams)
        batch, lookups, tables, rows, vocabulary = prepared
        if vocabulary is not self._word_rows and vocabulary != self._word_rows:
            raise TensorError("This batch was prepared for other words than the module's. Prepare it again.")
        stacks = [lookup if isinstance(lookup, list) else self._stack(lookup) for lookup in lookups]
        numbers = numbers_for([self._anchor], str)
        return batch.run(self._sizes, numbers, lambda places: Column(stacks[tables[places[0]]], rows[places]))

    def _stack(self, rows: _LeafRows) -> Array:
        shape, types, words, fixed, conjugated = rows
        if (table := _table(shape)) in self.words:
            stack = self.types[table].index_select(0, types) + self.words[table].index_select(0, words)
        else:
            stack = self._anchor.new_full((), _neutral(shape)).expand(len(words), *shape)
        if conjugated is not None:
            stack = stack.index_copy(0, conjugated, stack[conjugated].conj())
        return stack if fixed is None else stack.index_copy(0, *fixed)

    def tensors(self, diagram: Diagram) -> tuple[Diagram, dict[Box, Array]]:
        """Return the diagram that the ansatz makes of one, and its boxes' tensors in NumPy, to draw or to study."""
        image = self._image(diagram)
        if isinstance(self._sizes, _SizesOfVersion1):
            image = Functor(_unranked)(image)
        boxes = [box.undaggered for box in image.boxes if _is_trained(box)]
        found = {box: self._stack(self._rows(self._sizes.shape(box), [box])) for box in boxes}
        # NumPy has no bfloat16.
        dtype = torch.float32 if self._anchor.dtype == torch.bfloat16 else None
        return image, {box: stack[0].to(dtype=dtype).numpy(force=True) for box, stack in found.items()}

    def save(self, path: StrPath) -> None:
        """Write the weights and the vocabulary as one safetensors file."""
        from safetensors.torch import save

        state = self.state_dict()
        header = state.pop("_extra_state")
        # The format has no complex128, so complex entries go as pairs.
        stored = {_PAIRS + name: torch.view_as_real(stack) for name, stack in state.items() if stack.is_complex()}
        write_file(path, save({"header": header, **(stored or state)}))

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
            weights |= {
                name.removeprefix(_PAIRS): torch.view_as_complex(stack)
                for name, stack in weights.items()
                if name.startswith(_PAIRS)
            }
            if header["format"] != FORMAT or header["version"] not in (1, VERSION):
                raise FileError(f"{path} has format version {header['version']}, and this cupcap reads 1 to {VERSION}.")
            if not (ansatz or header["ansatz"]):
                raise FileError(f"{path} was trained with a functor of its author's own. Give it as ansatz.")
            module = TensorModule([], header["dims"], ansatz or header["ansatz"], header["max_order"])
            if header["version"] == 1:
                module._sizes = _SizesOfVersion1(header["dims"])
            for name, rows in ("types", module._type_rows), ("words", module._word_rows):
                for table, keys in header[name].items():
                    stack = weights[f"{name}.{table}"]
                    if _table(stack.shape[1:]) != table or sorted(keys.values()) != [*range(1, len(stack))]:
                        raise ValueError(f"the table {table} does not fit its words")
                    rows[table], getattr(module, name)[table] = keys, torch.nn.Parameter(stack)
        except (SafetensorError, AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
            raise FileError(f"{path} is not a whole file of cupcap weights: {error}.") from None
        return module


def _is_trained(leaf: Generator) -> TypeGuard[Box]:
    """Whether a leaf's tensor is the module's to learn. Any other brings its own."""
    if leaf.depth:
        raise TensorError(f'A module cannot learn the frame "{leaf.label}". Replace it by a diagram, with a functor.')
    return isinstance(leaf, Box) and leaf.kind == "box" and leaf.data is None


def _unranked(wire: Ty) -> Ty:
    return Ty(wire.name) if wire.rank else wire


def _header(state: Array) -> Any:
    return json.loads(state.numpy(force=True).tobytes())


def _table(shape: _Shape) -> str:
    return "shape_" + "x".join(map(str, shape))


def _neutral(shape: _Shape) -> float:
    """The entry of the constant tensor that has length 1."""
    return float(prod(shape) ** -0.5)


@lru_cache(maxsize=1 << 12)
def _type_key(dom: Ty, cod: Ty, qualifier: str | None) -> str:
    return f"{dom} → {cod} {qualifier or ''}"


def _keys(leaf: Box) -> tuple[str, str]:
    """Name a box's type and the box itself. A word is the same in any letter case. Stored weights use these keys."""
    box = leaf.undaggered
    ty = _type_key(box.dom, box.cod, box.qualifier)
    name = box.name.casefold() if isinstance(box, Word) else box.name
    return ty, "\n".join([ty, name, *map(str, box.params)]) if box.params else f"{ty}\n{name}"
