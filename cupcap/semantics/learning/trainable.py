"""A PyTorch module with a tensor for each word and type."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cupcap.backends.contraction.arrays import Array, numbers_for
from cupcap.backends.contraction.batching import grouped
from cupcap.backends.contraction.grouping import BatchPlan
from cupcap.backends.contraction.plan import arrays_for
from cupcap.backends.contraction.schedule import Leaves
from cupcap.backends.contraction.tensors import Dims, Sizes, label, upright
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Generator, Scalar
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, FileError, TensorError, import_extra
from cupcap.io.files import StrPath
from cupcap.semantics.ansatz import ANSATZES
from cupcap.semantics.compositions import Choice, canonical
from cupcap.semantics.learning.images import Images
from cupcap.semantics.learning.pretrained import free_entries, matches, sample
from cupcap.semantics.learning.word_tables import Keys, Shape, WordTables, stored_weights
from cupcap.semantics.models.model import Model

torch = import_extra("torch", "torch")

# The spread of the first weights, beside a constant that makes every cup worth 1.
_NOISE = 0.3
_UNLISTED = Keys("", "")


class _LeafEntry(NamedTuple):
    """A leaf's tensor is `start`, if it has one, plus the module's weights at the entries that are `free`."""

    leaf: Generator
    shape: Shape
    keys: Keys
    start: Any = None
    free: Any = True


class _LeafStack(NamedTuple):
    """The same for all a batch's leaves of one shape, with the places of those that conjugate a complex tensor."""

    shape: Shape
    rows: Array
    start: Array | None
    free: Array | None
    conjugated: Array | None
    shares: tuple[Array, Array] | None


class _SizesOfVersion1(Sizes):
    def of(self, types: Iterable[Ty]) -> tuple[int, ...]:
        return super().of(map(_unranked, types))

    def shape(self, leaf: Generator) -> Shape:
        return self.of(upright(leaf).dom @ upright(leaf).cod)


class Prepared(NamedTuple):
    """Diagrams with their words looked up, so that running them again takes no work for each sentence."""

    plan: BatchPlan
    stacks: list[_LeafStack]
    vocabulary: dict[str, dict[str, int]]


class TensorModule(WordTables):
    """Maps a list of diagrams to their values, with a trainable tensor for each word and type in `diagrams`.

    A word is known by its lemma. Its tensor is one for its type plus one of its own, and an unseen word gets the mean
    of its type's. `ansatz` is a functor, or `"dense"`, `"mps"` or `"spider"` with links of up to `max_order` legs.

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
        self._ansatz, self._max_order, self._sizes = ansatz, max_order, Sizes(dims)
        self._model: Model | None = None
        self._composition: Choice | None = None
        self._sample: dict[str, list[float]] = {}
        self._allocate([(entry.shape, entry.keys) for entry in self._trained(diagrams)], _random_weights)

    @staticmethod
    def from_model(model: Model, diagrams: Iterable[Diagram], composition: Choice | None = None) -> TensorModule:
        """Start from a model's tensors, and learn what to add to them. An unseen word keeps the model's meaning.

        >>> from cupcap import Model, parse_all
        >>> model, sentences = Model.load(), parse_all(["dogs chase cats", "the cat sleeps"])
        >>> rows = TensorModule.from_model(model, sentences)(sentences)
        >>> np.allclose(rows.detach(), model.embed(sentences), atol=1e-5)
        True
        """
        if not isinstance(model, Model):
            raise CupcapError(
                f"from_model takes a Model, and then diagrams, but it was given a {type(model).__name__}."
            )
        module = TensorModule([], dict.fromkeys("ns", model.size))
        module._model, module._composition = model, composition
        entries = module._trained(diagrams)
        module._allocate([(e.shape, e.keys) for e in entries], lambda rows, shape, _: torch.zeros(rows, *shape))
        # What a type learnt would move its unseen words too.
        module.types.requires_grad_(False)
        module._sample = sample(model, [entry.leaf for entry in entries if isinstance(entry.leaf, Box)])
        return module

    def _trained(self, diagrams: Iterable[Diagram]) -> list[_LeafEntry]:
        return [entry for entry in self._images.batch(diagrams)[1] if entry.keys is not _UNLISTED]

    @cached_property
    def _functor(self) -> Functor | None:
        order = () if self._max_order is None else (self._max_order,)
        return self._ansatz if callable(self._ansatz) else ANSATZES[self._ansatz](*order)

    @cached_property
    def _images(self) -> Images[_LeafEntry]:
        return Images(self._image, self._entry)

    def _settings(self) -> dict[str, Any]:
        ansatz = None if callable(self._ansatz) else self._ansatz
        settings: dict[str, Any] = {
            "dims": self._sizes.default or self._sizes.known,
            "ansatz": ansatz,
            "max_order": self._max_order,
        }
        if self._model is not None:
            name = canonical(self._composition) if isinstance(self._composition, str | None) else None
            settings["model"] = {"composition": name, "links": self._model.links, "sample": self._sample}
        return settings

    def _image(self, diagram: Diagram) -> Diagram:
        diagram = self._straightened(diagram)
        if self._model is not None:
            return self._model.expand(diagram, self._composition)
        return diagram if self._functor is None else self._functor(diagram)

    def _entry(self, leaf: Generator) -> _LeafEntry:
        if leaf.depth:
            raise TensorError(
                f'A module cannot learn the frame "{leaf.label}". Replace it by a diagram, with a functor.'
            )
        if isinstance(leaf, Scalar):
            return _LeafEntry(leaf, (), _UNLISTED, numbers_for([1.0, leaf.value], str).cast(leaf.value), False)
        shape = self._sizes.shape(leaf)
        if not (isinstance(leaf, Box) and leaf.kind == "box" and leaf.data is None):
            return _LeafEntry(leaf, shape, _UNLISTED, arrays_for([leaf], None, self._sizes)[0], False)
        if self._model is None:
            return _LeafEntry(leaf, shape, self._keys(leaf))
        (start,) = self._model.tensors(leaf).values()
        free = free_entries(leaf, start)
        return _LeafEntry(leaf, shape, self._keys(leaf) if free.any() else _UNLISTED, start, free)

    def prepare(self, diagrams: Iterable[Diagram]) -> Prepared:
        """Look the words up once, for a batch that will be run many times. Move the module to its device first."""
        batch, entries = self._images.batch(diagrams)
        tables, rows = np.zeros((2, len(entries)), np.intp)
        stacks = []
        for number, places in enumerate(grouped([entry.shape for entry in entries]).values()):
            tables[places], rows[places] = number, np.arange(len(places))
            stacks.append(self._looked_up([*map(entries.__getitem__, places.tolist())]))
        return Prepared(BatchPlan(batch, self._sizes, Leaves(tables, rows)), stacks, self._word_rows)

    def _looked_up(self, entries: list[_LeafEntry]) -> _LeafStack:
        shape, anchor = entries[0].shape, self._anchor
        start = free = conjugated = None
        if given := [(at, entry) for at, entry in enumerate(entries) if entry.start is not None]:
            starts = np.zeros((len(entries), *shape), complex if anchor.is_complex() else float)
            frees = np.ones(starts.shape, bool)
            for at, entry in given:
                if np.iscomplexobj(entry.start) and not anchor.is_complex():
                    raise TensorError(
                        f"These diagrams have {label(entry.leaf)} that is complex, but the module's tensors are real."
                    )
                starts[at], frees[at] = entry.start, entry.free
            start, free = anchor.new_tensor(starts), torch.as_tensor(frees, device=anchor.device)
        if anchor.is_complex():
            trained = [(at, entry.leaf) for at, entry in enumerate(entries) if entry.keys is not _UNLISTED]
            places = [at for at, leaf in trained if isinstance(leaf, Box) and leaf.conjugates]
            conjugated = torch.tensor(places, dtype=torch.long, device=anchor.device)
        keys = [entry.keys for entry in entries]
        shares = self._shares(shape, keys) if self._model is None and self._version > 2 else None
        return _LeafStack(shape, self._rows(shape, keys), start, free, conjugated, shares)

    def forward(self, diagrams: Iterable[Diagram] | Prepared) -> Array:
        """Return a value for each diagram, stacked when their shapes agree."""
        plan, stacks, vocabulary = diagrams if isinstance(diagrams, Prepared) else self._latest(diagrams)
        self._require_words(vocabulary)
        return plan.run(numbers_for([self._anchor], str), [*map(self._stack, stacks)])

    def _stack(self, leaves: _LeafStack) -> Array:
        shape, rows, start, free, conjugated, shares = leaves
        if (stack := self._weights(shape, rows)) is None:
            unseen = _neutral(shape) if self._model is None else 0
            stack = self._anchor.new_full((), unseen).expand(rows.shape[1], *shape)
        if shares is not None:
            stack = stack + self._means(shape, rows, *shares)
        if conjugated is not None:
            stack = stack.index_copy(0, conjugated, stack[conjugated].conj())
        return stack if start is None else torch.where(free, start + stack, start)

    def tensors(self, diagram: Diagram) -> tuple[Diagram, dict[Box, Array]]:
        """Return the diagram that the ansatz makes of one, and its boxes' tensors in NumPy, to draw or to study."""
        require_diagrams("tensors", diagram)
        image = self._image(diagram)
        if isinstance(self._sizes, _SizesOfVersion1):
            image = Functor(_unranked)(image)
        tensors: dict[Any, Any] = {}
        for box in [box.undaggered for box in image.boxes if box.kind == "box" and box.data is None]:
            tensor = self._stack(self._looked_up([self._entry(box)]))[0]
            array: Any = tensor.to(torch.promote_types(tensor.dtype, torch.float32)).numpy(force=True)
            if not np.array_equal(tensors.setdefault(box, array), array, equal_nan=True):
                raise TensorError(
                    f'"{box.name}" has two lemmas here, and so two tensors. Give one of them another name.'
                )
        return image, tensors

    @staticmethod
    def load(path: StrPath, ansatz: Functor | Choice | None = None, model: Model | None = None) -> TensorModule:
        """Read what `save` wrote. A functor, composition or model of your own is not in the file, so give it again."""
        with stored_weights(path) as (header, weights):
            if "qubits" in header:
                raise FileError(f"{path} holds the angles of circuits. Read it with CircuitModule.load.")
            start = header.get("model")
            choice = ansatz or (start["composition"] if start else header["ansatz"])
            if not choice:
                raise FileError(f"{path} was trained with a functor of its author's own. Give it as ansatz.")
            if start:
                model = model or Model.load()
                if model.size != header["dims"]["n"] or not matches(model, start["sample"]):
                    raise FileError(f"{path} was trained from the tensors of another model. Give that one as model.")
                module = TensorModule.from_model(model if start["links"] else model.without_links(), [], choice)
                module._sample = start["sample"]
            else:
                module = TensorModule([], header["dims"], choice, header["max_order"])  # type: ignore[arg-type]
            if header["version"] == 1:
                module._sizes = _SizesOfVersion1(header["dims"])
            module._restore(header, weights)
        module.types.requires_grad_(not start)
        return module


def _unranked(wire: Ty) -> Ty:
    return Ty(wire.name) if wire.rank else wire


def _neutral(shape: Shape) -> float:
    """The entry of the constant tensor that has length 1."""
    return float(prod(shape) ** -0.5)


def _random_weights(rows: int, shape: Shape, is_of_types: bool) -> Array:
    weights = int(is_of_types) + _NOISE * torch.randn(rows, *shape)
    weights[0] = int(is_of_types)
    return weights * _neutral(shape)
