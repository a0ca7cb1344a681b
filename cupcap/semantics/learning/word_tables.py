"""Trainable numbers for each type and each word: their vocabulary, their tables, and their file."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cupcap.backends.contraction.arrays import Array
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Word
from cupcap.diagrams.types import Ty
from cupcap.errors import FileError, LimitError, TensorError, import_extra
from cupcap.grammar.currying import straighten
from cupcap.io.files import StrPath, reading, write_file

torch = import_extra("torch", "torch")

FORMAT = "cupcap-weights"
VERSION = 3
"""Up to version 2, a word was listed by its spelling, and an unseen one had its type's tensor alone.

In version 1, `dims` also sized the bonds between factors.
"""
MAX_PARAMETERS = 2_000_000_000

_PAIRS = "complex."
_CACHES = "_functor", "_images", "_last"

Shape = tuple[int, ...]


class Keys(NamedTuple):
    """What a box's numbers are listed under: its type, and itself."""

    type: str
    word: str


class WordTables(torch.nn.Module):  # type: ignore[misc, name-defined]
    """A module in which a box's numbers are those of its type plus its own. Each shape has a table of either.

    Row 0 of each table is for what was not seen. A subclass can `prepare` a batch, and says in `_settings` what
    else its file has to hold.
    """

    def __init__(self) -> None:
        super().__init__()
        self.types, self.words = torch.nn.ParameterDict(), torch.nn.ParameterDict()
        self._type_rows: dict[str, dict[str, int]] = defaultdict(dict)
        self._word_rows: dict[str, dict[str, int]] = defaultdict(dict)
        self._version = VERSION
        self.register_buffer("_empty", torch.zeros(0), persistent=False)

    @property
    def _anchor(self) -> Array:
        """A tensor of the module's number type, on its device."""
        return next(iter(self.types.values()), self._empty)

    def _settings(self) -> dict[str, Any]:
        return {}

    def _keys(self, leaf: Box) -> Keys:
        """A word is known by its lemma, in any letter case."""
        box = leaf.undaggered
        ty, name = _type_key(box.dom, box.cod, box.qualifier), box.name
        if isinstance(box, Word):
            name = (name if self._version < 3 else box.lemma + name.removeprefix(box.stem)).casefold()
        return Keys(ty, "\n".join([ty, name, *map(str, box.params)]))

    def _straightened(self, diagram: Diagram) -> Diagram:
        """Turn back the words that were made boxes, unless the weights were trained on such boxes."""
        bent = [self._keys(box).type for box in diagram.boxes if box.recast]
        is_new = any(all(ty not in rows for rows in self._type_rows.values()) for ty in bent)
        return straighten(diagram) if is_new else diagram

    def _allocate(self, boxes: Iterable[tuple[Shape, Keys]], first: Callable[[int, Shape, bool], Array]) -> None:
        """List the boxes, and make the tables. `first(rows, shape, is_of_types)` gives a table's first weights."""
        shapes = {}
        for shape, keys in boxes:
            shapes[table := _table(shape)] = shape
            for rows, key in zip((self._type_rows[table], self._word_rows[table]), keys, strict=True):
                rows.setdefault(key, len(rows) + 1)
        count = sum(prod(shape) * len(self._word_rows[table]) for table, shape in shapes.items())
        if count > MAX_PARAMETERS:
            raise LimitError(
                f"These words need {count:,} parameters, past the limit of {MAX_PARAMETERS:,}. "
                "Use smaller sizes, or an ansatz that splits words."
            )
        for table, shape in shapes.items():
            for tables, known in (self.types, self._type_rows), (self.words, self._word_rows):
                tables[table] = torch.nn.Parameter(first(len(known[table]) + 1, shape, tables is self.types))

    def _rows(self, shape: Shape, boxes: Sequence[Keys]) -> Array:
        """Return the rows of some boxes' types, above those of the boxes, on the module's device."""
        types, words = (rows.get(_table(shape), {}) for rows in (self._type_rows, self._word_rows))
        rows = np.array([[types.get(ty, 0) for ty, _ in boxes], [words.get(word, 0) for _, word in boxes]])
        return torch.as_tensor(rows, device=self._anchor.device)

    def _weights(self, shape: Shape, rows: Array) -> Array | None:
        """Stack the numbers at some `_rows`, unless nothing of this shape was seen."""
        if (table := _table(shape)) not in self.words:
            return None
        return self.types[table].index_select(0, rows[0]) + self.words[table].index_select(0, rows[1])

    def _shares(self, shape: Shape, boxes: Sequence[Keys]) -> tuple[Array, Array] | None:
        """Return each word's type's row, and its share among the words of that type, if any of some boxes is unseen."""
        types, words = (rows.get(_table(shape), {}) for rows in (self._type_rows, self._word_rows))
        if all(word in words or ty not in types for ty, word in boxes):
            return None
        owners = np.zeros(len(words) + 1, np.intp)
        owners[[*words.values()]] = [types.get(word.partition("\n")[0], 0) for word in words]
        shares = self._anchor.new_tensor(1 / np.bincount(owners)[owners])
        return torch.as_tensor(owners, device=self._anchor.device), shares

    def _means(self, shape: Shape, rows: Array, owners: Array, shares: Array) -> Array:
        """For each unseen word among some `_rows`, the mean of what the words of its type add to the type's numbers."""
        types, words = self.types[_table(shape)], self.words[_table(shape)]
        means = types.new_zeros(len(types), prod(shape))
        means = means.index_add(0, owners, shares[:, None] * words.reshape(len(words), -1))
        return means.index_select(0, rows[0] * (rows[1] == 0)).reshape(-1, *shape)

    def _latest(self, diagrams: Iterable[Diagram]) -> Any:
        """Prepare a batch, unless it is the one before. That is kept, so that no other diagram can take its ids."""
        listed = list(diagrams) if isinstance(diagrams, Iterable) else diagrams
        ids = [*map(id, listed)] if isinstance(listed, list) else None
        key = ids, self._anchor.dtype, self._anchor.device, torch.is_inference_mode_enabled()
        if (last := vars(self).get("_last")) is None or last[0] != key:
            last = self._last = key, listed, self.prepare(listed)
        return last[2]

    def _require_words(self, vocabulary: dict[str, dict[str, int]]) -> None:
        if vocabulary is not self._word_rows and vocabulary != self._word_rows:
            raise TensorError("This batch was prepared for other words than the module's. Prepare it again.")

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name not in _CACHES}

    def get_extra_state(self) -> Array:
        """Put the vocabulary in `state_dict`, as UTF-8 JSON, since the weights mean nothing without it."""
        header = {"format": FORMAT, "version": self._version, **self._settings()}
        header |= {"types": self._type_rows, "words": self._word_rows}
        return torch.tensor(np.frombuffer(json.dumps(header).encode(), np.uint8), device="cpu")

    def set_extra_state(self, state: Array) -> None:
        """Take on the vocabulary of the weights that `load_state_dict` was given."""
        self._adopt(_header(state))

    def _adopt(self, header: dict[str, Any]) -> None:
        vocabulary = header["version"], header["types"], header["words"]
        if vocabulary != (self._version, self._type_rows, self._word_rows):
            self._version, self._type_rows, self._word_rows = vocabulary
        for name in _CACHES:
            self.__dict__.pop(name, None)

    def save(self, path: StrPath) -> None:
        """Write the weights and the vocabulary as one safetensors file."""
        from safetensors.torch import save

        state = self.state_dict()
        header = state.pop("_extra_state")
        # The format has no complex128, so complex entries go as pairs.
        stored = {_PAIRS + name: torch.view_as_real(stack) for name, stack in state.items() if stack.is_complex()}
        write_file(path, save({"header": header, **(stored or state)}))

    def _restore(self, header: dict[str, Any], weights: dict[str, Array]) -> None:
        """Fill an empty module with what `stored_weights` gave."""
        for name in ("types", "words"):
            for table, keys in header[name].items():
                stack = weights[f"{name}.{table}"]
                if _table(stack.shape[1:]) != table or sorted(keys.values()) != [*range(1, len(stack))]:
                    raise ValueError(f"the table {table} does not fit its words")
                getattr(self, name)[table] = torch.nn.Parameter(stack)
        self._adopt(header)


@contextmanager
def stored_weights(path: StrPath) -> Iterator[tuple[dict[str, Any], dict[str, Array]]]:
    """Give the header and the tables of a file. What goes wrong in using them is put down to the file."""
    from safetensors import SafetensorError
    from safetensors.torch import load

    with reading(path, binary=True) as file:
        content = file.read()
    try:
        weights = load(content)
        header = _header(weights.pop("header"))
        if header["format"] != FORMAT or header["version"] not in range(1, VERSION + 1):
            raise FileError(f"{path} has format version {header['version']}, and this cupcap reads 1 to {VERSION}.")
        pairs = {name.removeprefix(_PAIRS): stack for name, stack in weights.items() if name.startswith(_PAIRS)}
        yield header, weights | {name: torch.view_as_complex(stack) for name, stack in pairs.items()}
    except (SafetensorError, AttributeError, KeyError, RuntimeError, TypeError, ValueError) as error:
        raise FileError(f"{path} is not a whole file of cupcap weights: {error}.") from None


def _header(state: Array) -> Any:
    return json.loads(state.numpy(force=True).tobytes())


def _table(shape: Shape) -> str:
    return "shape_" + "x".join(map(str, shape))


@lru_cache(maxsize=1 << 12)
def _type_key(dom: Ty, cod: Ty, qualifier: str | None) -> str:
    return f"{dom} → {cod} {qualifier or ''}"
