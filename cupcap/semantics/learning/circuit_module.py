"""A PyTorch module with a circuit's angles for each word and type.

Each distinct word's circuit is contracted once, beside the others of its size, and then the sentences are.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from numbers import Integral
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np

from cupcap.backends.contraction.arrays import Array, Numbers, numbers_for
from cupcap.backends.contraction.grouping import Batch, BatchPlan
from cupcap.backends.contraction.limits import MAX_FLOPS, amount, memory_text
from cupcap.backends.contraction.plan import arrays_for
from cupcap.backends.contraction.programs import Program
from cupcap.backends.contraction.schedule import Leaves
from cupcap.backends.contraction.tensors import Sizes
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box, Generator, Sum, Word
from cupcap.errors import CupcapError, FileError, LimitError, TensorError, import_extra
from cupcap.io.files import StrPath
from cupcap.io.memory import free_memory
from cupcap.semantics.circuits.families import Family
from cupcap.semantics.circuits.sentence_circuits import CircuitFunctor, Qubits, WordPart
from cupcap.semantics.circuits.word_circuits import WordCircuit
from cupcap.semantics.learning.images import Images
from cupcap.semantics.learning.word_tables import Keys, Shape, WordTables, stored_weights

torch = import_extra("torch", "torch")

# The angle of a type that was never seen. It is no simple fraction, since those make post-selections impossible.
_UNSEEN = 0.1379
# How far a word's first angles lie from those of its type, in turns.
_SPREAD = 0.05
# An amplitude below this many roundings may be nothing but rounding.
_ROUNDINGS = 1000
# Autograd keeps each step's result and a rearranged copy of it, and then there is its gradient.
_BYTES_PER_ENTRY, _SURELY_FITS = 3 * 16, 1 << 26
_SIZES = Sizes(2)


class _LeafOrigin(NamedTuple):
    """Where a leaf's tensor comes from. Leaves with one source differ only in their words."""

    circuit: WordCircuit | None
    block: int | None
    conjugates: bool
    fixed: Generator | None


class _WordGroup(NamedTuple):
    """A batch's words of one circuit: their rows of angles, and for the blocks their terms and the angles' rates."""

    rows: Array
    terms: list[Array]
    rates: Array


class PreparedCircuits(NamedTuple):
    """Diagrams with their words looked up. Each table is the rows of some sources, or fixed arrays, in turn."""

    plan: BatchPlan
    groups: dict[WordCircuit, _WordGroup]
    tables: list[list[_LeafOrigin | Array]]
    diagrams: list[Diagram]
    vocabulary: dict[str, dict[str, int]]
    device: Any


class CircuitModule(WordTables):
    """Maps a list of diagrams to the probabilities of their circuits' outcomes, after post-selection.

    `qubits` says how many each type has. `ansatz` is `"iqp"`, `"sim14"`, `"sim15"`, `"strongly-entangling"`, or a
    function of the numbers of qubits and layers. A word's angles are those of its type plus its own.

    >>> from cupcap import parse_all
    >>> sentences = parse_all(["dogs chase cats", "cats sleep"])
    >>> CircuitModule(sentences, {"n": 1, "s": 2})(sentences).shape
    torch.Size([2, 4])
    """

    def __init__(
        self, diagrams: Iterable[Diagram], qubits: Qubits, ansatz: str | Family = "iqp", layers: int = 1
    ) -> None:
        super().__init__()
        self._choice = qubits, ansatz, layers
        self._choice = self._functor.qubits, ansatz, self._functor.layers
        entries = self._batch(list(diagrams) if isinstance(diagrams, Iterable) else diagrams)[1]
        free = [((own.circuit.angles,), keys) for own, keys in entries if own.circuit and own.circuit.angles]
        self._allocate(free, _first_angles)
        self._widths = sorted({own.circuit.width for own, _ in entries if own.circuit})

    @cached_property
    def _functor(self) -> CircuitFunctor:
        return CircuitFunctor(*self._choice)

    @cached_property
    def _images(self) -> Images[tuple[_LeafOrigin, Keys]]:
        return Images(self._image, self._entry)

    def _settings(self) -> dict[str, Any]:
        functor = self._functor
        gates = {str(width): functor.digest(width) for width in self._widths if functor.name is None}
        return {"qubits": functor.qubits, "ansatz": functor.name, "layers": functor.layers, "gates": gates}

    def _adopt(self, header: dict[str, Any]) -> None:
        """An ansatz of a user's own has no name, so it is known by the gates that it gave the words."""
        settings, gates = self._settings(), header.get("gates", {})
        is_alike = all(header.get(name) == settings[name] for name in ("qubits", "ansatz", "layers"))
        if not is_alike or any(self._functor.digest(int(width)) != digest for width, digest in gates.items()):
            raise TensorError("These angles were learnt for other qubits, layers or ansatz than the module's.")
        self._widths = [*map(int, gates)]
        super()._adopt(header)

    def _batch(self, diagrams: Any) -> tuple[Batch, list[tuple[_LeafOrigin, Keys]]]:
        # A batch would take a sum term by term, so the functor has to refuse it first.
        for diagram in diagrams if isinstance(diagrams, list) else ():
            if isinstance(diagram, Sum):
                self._image(diagram)
        return self._images.batch(diagrams)

    def _image(self, diagram: Diagram) -> Diagram:
        return self._functor.network(self._straightened(diagram), lambda word: self._keys(word).word)

    def _entry(self, leaf: Generator) -> tuple[_LeafOrigin, Keys]:
        if (share := self._functor.share(leaf)) is None or not isinstance(leaf, Box):
            return _LeafOrigin(None, None, False, leaf), Keys("", "")
        return _LeafOrigin(share.circuit, share.block, leaf.conjugates, None), self._keys(share.word)

    @property
    def _complex(self) -> Any:
        """Amplitudes shrink with each word, so they have double precision wherever the device has."""
        return torch.complex64 if self._anchor.device.type == "mps" else torch.complex128

    def prepare(self, diagrams: Iterable[Diagram]) -> PreparedCircuits:
        """Look the words up once, for a batch that will be run many times."""
        listed: Any = list(diagrams) if isinstance(diagrams, Iterable) else diagrams
        batch, entries = self._batch(listed)
        words: dict[WordCircuit | None, dict[Keys, int]] = defaultdict(dict)
        for source, keys in entries:
            words[source.circuit].setdefault(keys, len(words[source.circuit]))
        tables: dict[int, list[_LeafOrigin | Array]] = defaultdict(list)
        starts: dict[_LeafOrigin, tuple[int, int]] = {}
        lengths: dict[int, int] = defaultdict(int)
        for leaf, (source, _) in zip(batch.leaves, entries, strict=True):
            if source not in starts:
                legs = leaf.n_in + leaf.n_out
                tables[legs].append(source if source.fixed is None else self._fixed(source.fixed))
                starts[source] = [*tables].index(legs), lengths[legs]
                lengths[legs] += len(words[source.circuit])
        places = [(starts[own][0], starts[own][1] + words[own.circuit][keys]) for own, keys in entries]
        plan = BatchPlan(batch, _SIZES, Leaves(*np.array(places, np.intp).reshape(-1, 2).T))
        whole = {own.circuit for own in starts if own.circuit and own.block is None}
        _check_size(plan, batch, listed, sum(_entries(own.program) * len(words[own]) for own in whole))
        groups = {circuit: self._group(circuit, [*keys]) for circuit, keys in words.items() if circuit}
        return PreparedCircuits(plan, groups, [*tables.values()], listed, self._word_rows, self._anchor.device)

    def _tensor(self, array: Any) -> Array:
        return torch.tensor(np.asarray(array, complex), dtype=self._complex, device=self._anchor.device)

    def _fixed(self, leaf: Generator) -> Array:
        if leaf.free_symbols:
            raise TensorError(f"A module cannot learn the symbols of {leaf}. Give them values with subs.")
        return self._tensor(arrays_for([leaf], None, Sizes(2))[0]).reshape(1, -1)

    def _group(self, circuit: WordCircuit, words: list[Keys]) -> _WordGroup:
        terms = [self._tensor(block.terms).reshape(len(block.terms), -1) for block in circuit.blocks]
        rates = sorted((block.angle, math.pi * block.rate) for block in circuit.blocks if block.angle is not None)
        return _WordGroup(self._rows((circuit.angles,), words), terms, self._tensor([rate for _, rate in rates]).real)

    def _angles(self, circuit: WordCircuit, rows: Array) -> Array:
        angles = self._weights((circuit.angles,), rows)
        return self._anchor.new_full((rows.shape[1], circuit.angles), _UNSEEN) if angles is None else angles

    def _amplitudes(self, batch: PreparedCircuits, nudge: float = 0) -> Array:
        numbers = numbers_for([self._anchor.new_empty(0, dtype=self._complex)], str)
        blocks = {circuit: self._blocks(circuit, group, nudge) for circuit, group in batch.groups.items()}

        def rows(source: _LeafOrigin | Array) -> Array:
            if not isinstance(source, _LeafOrigin):
                return source
            assert source.circuit is not None
            return _rows_of(source, blocks[source.circuit], batch.groups[source.circuit].rows.shape[1], numbers)

        tables = [torch.cat([*map(rows, table)]) if len(table) > 1 else rows(table[0]) for table in batch.tables]
        return batch.plan.run(numbers, tables)

    def _blocks(self, circuit: WordCircuit, group: _WordGroup, nudge: float) -> list[Array]:
        """Return each block's array for each word, with every angle moved by up to `nudge`."""
        radians = self._angles(circuit, group.rows) * group.rates
        if nudge:
            radians = radians + nudge * torch.arange(1, radians.numel() + 1).sin().to(radians).view_as(radians)
        waves = torch.stack([torch.ones_like(radians), radians.cos(), radians.sin()], -1).to(self._complex).unbind(1)
        pairs = zip(circuit.blocks, group.terms, strict=True)
        return [terms if block.angle is None else waves[block.angle] @ terms for block, terms in pairs]

    def forward(self, diagrams: Iterable[Diagram] | PreparedCircuits) -> Array:
        """Return a row for each diagram, stacked when their lengths agree. The first qubit is the highest bit."""
        batch = diagrams if isinstance(diagrams, PreparedCircuits) else self._latest(diagrams)
        self._require_words(batch.vocabulary)
        if batch.device != self._anchor.device:
            batch = self._latest(batch.diagrams)
        if not batch.diagrams:
            return self._anchor.new_zeros(0, 0)
        amplitudes = _padded(found := self._amplitudes(batch))
        largest = amplitudes.detach().abs().amax(1, keepdim=True)
        if not largest.is_meta:
            self._require_possible(batch, amplitudes.detach(), largest[:, 0])
        weights = torch.view_as_real(amplitudes / largest).square().sum(-1)
        rows = (weights / weights.sum(1, keepdim=True)).to(self._anchor.dtype)
        return [row[: own.numel()] for row, own in zip(rows, found, strict=True)] if isinstance(found, list) else rows

    def _require_possible(self, batch: PreparedCircuits, amplitudes: Array, largest: Array) -> None:
        """A long sentence's amplitudes are rightly tiny. Those of a zero also change with an angle's last digits."""
        noise = _ROUNDINGS * torch.finfo(largest.dtype).eps
        if largest.min() > noise:
            return
        with torch.no_grad():
            moved = (_padded(self._amplitudes(batch, noise)) - amplitudes).abs().amax(1)
        is_sound = (largest > noise) | ((moved < largest) & (largest > torch.finfo(largest.dtype).tiny))
        for at in (~is_sound).nonzero()[:1, 0].tolist():
            if largest[at].isnan():
                raise TensorError(f"The angles of {_named(batch.diagrams, at)} hold NaN or infinity.")
            raise TensorError(
                f"The post-selection of {_named(batch.diagrams, at)} has probability zero, to the precision of "
                f"{largest.dtype}, so it has no outcome. Change its angles or the ansatz, or split a long text."
            )

    def sample(self, diagrams: Iterable[Diagram] | PreparedCircuits, shots: int, seed: int | None = None) -> Array:
        """Count each outcome in so many shots that pass post-selection. Without a `seed`, PyTorch's decides."""
        if not isinstance(shots, Integral) or not 0 < int(shots) < 2**63:
            raise CupcapError(f"shots is a whole number from 1 up, not {shots!r}.")
        if seed is not None and (not isinstance(seed, Integral) or seed < 0):
            raise CupcapError(f"seed is a whole number from 0 up, not {seed!r}.")
        rng = np.random.default_rng(int(torch.randint(2**62, (), device="cpu")) if seed is None else seed)

        def counts(rows: Array) -> Array:
            odds = rows.cpu().double().numpy()
            found = rng.multinomial(shots, odds / odds.sum(-1, keepdims=True)) if len(odds) else odds
            return torch.as_tensor(found, dtype=torch.long, device=rows.device)

        with torch.no_grad():
            rows = self(diagrams)
        return [*map(counts, rows)] if isinstance(rows, list) else counts(rows)

    def circuit(self, diagram: Diagram) -> Diagram:
        """Return a diagram's circuit, with the angles learnt so far and its cups removed, to draw or to export."""
        require_diagrams("circuit", diagram)

        def angles(share: WordPart) -> Any:
            rows = self._rows((share.circuit.angles,), [self._keys(share.word)])
            return self._angles(share.circuit, rows)[0].tolist()

        return self._functor.circuit(self._straightened(diagram), angles)

    @staticmethod
    def load(path: StrPath, ansatz: Family | None = None) -> CircuitModule:
        """Read what `save` wrote. An ansatz of your own is not in the file, so give it again."""
        with stored_weights(path) as (header, weights):
            if "qubits" not in header:
                raise FileError(f"{path} holds tensors, and no angles. Read it with TensorModule.load.")
            if not (choice := ansatz or header["ansatz"]):
                raise FileError(f"{path} was trained with an ansatz of its author's own. Give it as ansatz.")
            module = CircuitModule([], header["qubits"], choice, header["layers"])
            module._restore(header, weights)
        return module


def _rows_of(source: _LeafOrigin, blocks: list[Array], count: int, numbers: Numbers) -> Array:
    rows = source.circuit.program.run(numbers, blocks) if source.block is None else blocks[source.block]  # type: ignore[union-attr]
    rows = rows if len(rows) == count else rows.expand(count, -1)
    return rows.conj() if source.conjugates else rows


def _padded(values: Array | list[Array]) -> Array:
    if isinstance(values, list):
        return torch.nn.utils.rnn.pad_sequence([value.reshape(-1) for value in values], batch_first=True)
    return values.reshape(len(values), -1)


def _named(diagrams: list[Diagram], at: int) -> str:
    boxes = diagrams[at].boxes
    words = [box.name for box in boxes if isinstance(box, Word)] or [box.name for box in boxes]
    return f'sentence {at + 1} ("{shorten(" ".join(words), 300, placeholder=" …")}")'


def _entries(program: Program) -> int:
    return sum(step.size for step in program.steps)


def _check_size(plan: BatchPlan, batch: Batch, diagrams: list[Diagram], in_words: int) -> None:
    """Refuse a batch before anything is contracted. Unlike a plain run, autograd holds all its steps at once."""
    entries = [*map(_entries, plan.programs)]
    needed = _BYTES_PER_ENTRY * (in_words + sum(map(entries.__getitem__, batch.kinds.tolist())))
    if needed <= _SURELY_FITS:
        return
    worst = max(range(len(entries)), key=entries.__getitem__)
    if needed > (free := free_memory()) or plan.programs[worst].flops > MAX_FLOPS:
        raise LimitError(
            f"These circuits are too large to contract: they need {memory_text(needed)} of memory, and "
            f"{memory_text(free)} is available. The largest is {_named(diagrams, batch.kinds.tolist().index(worst))}, "
            f"with {amount(plan.programs[worst].flops)} flops of at most {amount(MAX_FLOPS)}. "
            "Use fewer qubits or layers, or smaller batches."
        )


def _first_angles(rows: int, shape: Shape, is_of_types: bool) -> Array:
    angles = torch.rand(rows, *shape) if is_of_types else _SPREAD * torch.randn(rows, *shape)
    angles[0] = _UNSEEN if is_of_types else 0
    return angles
