"""The functor from sentences to circuits: a type goes to some qubits, and a word to what an ansatz gives it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from hashlib import sha256
from numbers import Integral
from typing import Any, NamedTuple

from cupcap.backends.circuits.unbending import unbent
from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Generator, Spider
from cupcap.diagrams.generators.quantum import qubit
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, DiagramError, LimitError
from cupcap.semantics.circuits.families import Family, family_of
from cupcap.semantics.circuits.word_circuits import WordCircuit

Qubits = int | Mapping[Any, int]
"""One number of qubits for every wire, or one for each basic type or its name."""

MAX_QUBITS = 256
MAX_LAYERS = 1_000

# A word of more qubits than this is never one array: its gates join the sentence's network.
_MOST_DENSE = 10


class WordPart(NamedTuple):
    """What a leaf stands for: a word's whole circuit, or one of its blocks."""

    word: Box
    circuit: WordCircuit
    block: int | None = None


class _OnQubits(Box):
    share: WordPart


class CircuitFunctor:
    """A choice of qubits, ansatz and layers."""

    def __init__(self, qubits: Qubits, ansatz: str | Family, layers: int) -> None:
        self.name, family = family_of(ansatz)
        self.qubits, self.layers = qubits_by_name(qubits), _count(layers, "The number of layers", MAX_LAYERS)
        self._word_circuit = cache(lambda n_in, n_out: WordCircuit(family, self.layers, n_in, n_out))
        self._type: Callable[[Ty], Ty] = Functor(self._wires)

    def _wires(self, base: Ty) -> Ty:
        if base == qubit:
            return base
        if (count := self.qubits if isinstance(self.qubits, int) else self.qubits.get(base.name)) is None:
            raise DiagramError(
                f"Nothing says how many qubits {base} has. Add it to qubits, as in {{{base.name!r}: 1}}."
            )
        return qubit**count

    def digest(self, width: int) -> str:
        """Stand for the gates that the ansatz gives a word of so many qubits."""
        gates = [(str(gate), *wires) for gate, *wires in self._word_circuit(0, width).placements]
        return sha256(repr(gates).encode()).hexdigest()[:16]

    def share(self, leaf: Generator) -> WordPart | None:
        """Say what a leaf of a `network` stands for, unless it has a value of its own."""
        if not (isinstance(leaf, Box) and leaf.kind == "box" and leaf.data is None):
            return None
        if isinstance(word := leaf.undaggered, _OnQubits):
            return word.share
        return WordPart(word, self._word_circuit(len(self._type(word.dom)), len(self._type(word.cod))))

    def network(self, diagram: Diagram, name: Callable[[Box], str]) -> Diagram:
        """Return a diagram to contract, on wires of size 2. `name` tells words apart."""
        shape = _checked(diagram).wiring.shape
        is_narrow = all(len(self._type(ty)) == 1 for ty in set(shape.types))
        if is_narrow and max(map(len, shape.legs), default=0) <= _MOST_DENSE:
            return diagram
        return self._on_qubits(diagram, name, _MOST_DENSE)

    def circuit(self, diagram: Diagram, angles: Callable[[WordPart], Sequence[float]]) -> Diagram:
        """Return a sentence's gates, with as few qubits as turning its words over allows."""

        def body(node: Generator) -> Diagram:
            if (share := self.share(node)) is None or not isinstance(node, Box):
                dom, cod = qubit**node.n_in, qubit**node.n_out
                return node if (dom, cod) == (node.dom, node.cod) else node.replace(dom=dom, cod=cod)
            gates = share.circuit.circuit(angles(share))
            gates = gates.conjugate() if node.is_conjugate else gates
            return gates.dagger() if node.is_dagger else gates

        return unbent(self._on_qubits(_checked(diagram), str, None), body)

    def _on_qubits(self, diagram: Diagram, name: Callable[[Box], str], most: int | None) -> Diagram:
        def image(word: Box) -> Diagram | None:
            if (share := self.share(word)) is None:
                return None

            def box(block: int | None, dom: Ty, cod: Ty) -> Box:
                made = _OnQubits(name(word), dom, cod, role=f"block {block}")
                made.share = share._replace(block=block)
                return made

            dom, cod = self._type(word.dom), self._type(word.cod)
            if most is None or len(dom @ cod) <= most:
                return box(None, dom, cod)
            return _with_adjoints(share.circuit.network(box), dom, cod)

        return Functor(self._wires, image)(diagram)


def qubits_by_name(qubits: Qubits) -> int | dict[str, int]:
    """Check the numbers of qubits, and list them under their types' names."""
    if not isinstance(qubits, Mapping):
        return _count(qubits, 'qubits, unless it is a mapping such as {"n": 1, "s": 1},')
    counts: dict[str, int] = {}
    for key, count in qubits.items():
        name = key.name if isinstance(key, Ty) else str(key)
        if counts.setdefault(name, _count(count, f"The number of qubits for {name}")) != count:
            raise CupcapError(
                f"qubits gives {name} both {counts[name]} and {count}. A type's adjoints have its number."
            )
    return counts


def _with_adjoints(circuit: Diagram, dom: Ty, cod: Ty) -> Diagram:
    ins, outs = range(len(dom)), range(len(dom), len(dom @ cod))
    parts: list[Part] = [(Spider.between(wire, qubit), [~at], [at]) for at, wire in zip(ins, dom, strict=True)]
    parts.append((circuit, ins, outs))
    parts += [(Spider.between(qubit, wire), [at], [~at]) for at, wire in zip(outs, cod, strict=True)]
    return Diagram.wired(dom, [~at for at in ins], parts, [~at for at in outs])


def _checked(diagram: Diagram) -> Diagram:
    shape, boxes, *_ = diagram.wiring
    if any(ty.is_doubled for ty in set(shape.types)):
        raise DiagramError("This diagram is doubled. Give the module the pure one, and double its circuit.")
    for box in boxes:
        if box.depth:
            raise DiagramError(f'No circuit stands for the {box.kind} "{box.label}". Replace it by a plain diagram.')
    return diagram


def _count(value: Any, what: str, most: int = MAX_QUBITS) -> int:
    if not isinstance(value, Integral) or not 0 <= int(value) <= most:
        raise (LimitError if isinstance(value, Integral) and int(value) > most else CupcapError)(
            f"{what} is a whole number from 0 to the limit of {most:,}, not {value!r}."
        )
    return int(value)
