"""The circuit that an ansatz gives every box with so many inputs and outputs, with a place for each of its angles."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from cupcap.backends.contraction.compiler import program_for
from cupcap.backends.contraction.evaluate import evaluate
from cupcap.backends.contraction.programs import Program
from cupcap.backends.contraction.skeletons import form_of
from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box
from cupcap.diagrams.generators.quantum import ROTATIONS, Bra, Gate, Ket, qubit
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError, LimitError
from cupcap.semantics.circuits.families import Family

MAX_GATES = 20_000

_named_gate = cache(Gate)


class Placement(NamedTuple):
    """A gate between named wires, and the number of the angle that it takes, if any."""

    gate: Box
    ins: list[int]
    outs: list[int]
    angle: int | None = None


class Block(NamedTuple):
    """A gate with the fixed ones beside it multiplied in. Its array is `(1, cos, sin) @ terms`, or else `terms`.

    The cosine and the sine are those of π times the angle, times `rate`.
    """

    ins: list[int]
    outs: list[int]
    terms: Any
    rate: int
    angle: int | None


class WordCircuit:
    """Qubits that are not inputs start as 0, and those that are not outputs are post-selected on 0."""

    def __init__(self, family: Family, layers: int, n_in: int, n_out: int) -> None:
        self.n_in = n_in
        self.width = width = max(n_in, n_out)
        row, fresh, self.angles = list(range(width)), count(width), 0
        self.placements = [Placement(Ket(0), [], [wire]) for wire in row[n_in:]]
        gates = family(width, layers) if width else ()
        for placed in gates if isinstance(gates, Iterable) else [gates]:
            gate, places, is_free = _read(placed, width)
            ins = [row[at] for at in places]
            for at in places:
                row[at] = next(fresh)
            self.placements.append(Placement(gate, ins, [row[at] for at in places], self.angles if is_free else None))
            self.angles += is_free
            if len(self.placements) > MAX_GATES:
                raise LimitError(f"A word of {width:,} qubits would have more than the limit of {MAX_GATES:,} gates.")
        self.placements += [Placement(Bra(0), [wire], []) for wire in row[n_out:]]
        self.outputs = row[:n_out]

    def circuit(self, angles: Sequence[float]) -> Diagram:
        """Return the gates, with these angles."""
        parts: list[Part] = [
            (gate if angle is None else Gate(gate.name, angles[angle]), ins, outs)
            for gate, ins, outs, angle in self.placements
        ]
        return Diagram.wired(qubit**self.n_in, range(self.n_in), parts, self.outputs)

    @cached_property
    def blocks(self) -> list[Block]:
        """The circuit as fewer tensors, none of them larger than a gate."""
        blocks: dict[int, Block] = {}
        owners: dict[int, int] = {}
        for at, (gate, ins, outs, angle) in enumerate(self.placements):
            block = Block(ins, outs, *_terms(gate, angle is not None), angle)
            for before in dict.fromkeys([owners[wire] for wire in ins if wire in owners]):
                if (merged := _merged(blocks[before], block)) is not None:
                    block = merged
                    del blocks[before]
            blocks[at] = block
            owners |= dict.fromkeys(block.outs, at)
        return [*blocks.values()]

    def network(self, box: Callable[[int, Ty, Ty], Box]) -> Diagram:
        """Join the blocks, as the boxes `box(number, dom, cod)`."""
        parts: list[Part] = [
            (box(number, qubit ** len(block.ins), qubit ** len(block.outs)), block.ins, block.outs)
            for number, block in enumerate(self.blocks)
        ]
        return Diagram.wired(qubit**self.n_in, range(self.n_in), parts, self.outputs)

    @cached_property
    def program(self) -> Program:
        """The contraction of the blocks, in their order, to the tensor of the whole."""
        skeleton = form_of(self.network(lambda number, dom, cod: Box(str(number), dom, cod))).skeleton
        return program_for(skeleton, (2,) * len(skeleton.types))


def _read(placed: Any, width: int) -> tuple[Box, list[int], bool]:
    """Return the gate and the qubits that an ansatz yielded, and whether the gate takes an angle."""
    match placed:
        case [str() | Box() as gate, *places] if all(at in range(width) for at in places):
            is_free = isinstance(gate, str) and gate.lstrip("C") in ROTATIONS
            box = _named_gate(gate, *[0] * is_free) if isinstance(gate, str) else gate
            if box.free_symbols:
                raise DiagramError(
                    f'An ansatz cannot yield {box}. Name a rotation, as in ("Rz", 0), to learn its angle.'
                )
            if box.dom == box.cod == qubit ** len(places) and len(set(places)) == len(places):
                return box, [*map(int, places)], is_free
    raise DiagramError(
        f'An ansatz yields a gate and its different qubits, as in ("CRz", 0, 1). For a word whose qubits are 0 to '
        f"{width - 1}, this one yielded {placed!r}."
    )


@lru_cache(maxsize=1 << 8)
def _terms(gate: Box, is_free: bool) -> tuple[Any, int]:
    if not is_free:
        return np.asarray(evaluate(gate, dims=2), complex)[None], 1
    rate = 2 if gate.name.endswith("U1") else 1
    start, quarter, half = (Gate(gate.name, phase / rate).data for phase in (0, 0.5, 1))
    return np.array([start + half, start - half, 2 * quarter - start - half], complex) / 2, rate


def _merged(a: Block, b: Block) -> Block | None:
    """Multiply two blocks, unless both have an angle or the product is larger than either."""
    ins = [wire for wire in a.ins + b.ins if wire not in a.outs + b.outs]
    outs = [wire for wire in a.outs + b.outs if wire not in a.ins + b.ins]
    if None not in (a.angle, b.angle) or len(ins + outs) >= max(a.terms.ndim, b.terms.ndim):
        return None
    axes = {wire: axis for axis, wire in enumerate({*a.ins, *a.outs, *b.ins, *b.outs})}
    left, right, result = ([..., *map(axes.get, wires)] for wires in (a.ins + a.outs, b.ins + b.outs, ins + outs))
    terms = np.einsum(a.terms, left, b.terms, right, result)  # type: ignore[arg-type]
    return (b if a.angle is None else a)._replace(ins=ins, outs=outs, terms=terms)
