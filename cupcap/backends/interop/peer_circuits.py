"""What DisCoPy's and lambeq's circuits share with each other and with ours: the gates' names, and whole turns.

A control that is far from its target is here a wire that crosses others. In a mixed circuit a qubit is a thick wire,
and a bit is a thin one.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from cupcap.backends.contraction.evaluate import evaluate
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.generators import Box, Discard, Doubled, Generator, Measure, Scalar, Spider, Swap, double
from cupcap.diagrams.generators.quantum import ROTATIONS, Bra, Gate, Ket, qubit
from cupcap.diagrams.parameters import Parameter
from cupcap.diagrams.traversal import nested, substitute
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError

_BIT = Ty("bit")
_NO_BOXES = ("sum", "spider", "doubled", "measure", "discard")
_NAMED = ("H", "S", "T", "X", "Y", "Z")


def is_gate(box: Any) -> bool:
    """Whether a peer's box or diagram belongs to its circuits."""
    return hasattr(type(box), "is_mixed") or "is_mixed" in vars(box)


def is_mixed(circuit: Any) -> bool:
    """Whether a peer's diagram is a circuit whose value is a channel."""
    return is_gate(circuit) and bool(circuit.is_mixed)


def read_gate(gate: Any, convert: Callable[[Any], Diagram]) -> Diagram | None:
    """Convert a peer's pure gate, unless it is a box like any other, whose `array` says all."""
    classes = [cls.__name__ for cls in type(gate).__mro__]
    if "Controlled" in classes:
        return _controlled(convert(gate.controlled), int(gate.distance))
    if "Scalar" in classes:
        return scalar(gate.data**0.5 if "Sqrt" in classes else gate.data)
    if classes[0] in ROTATIONS:
        return Gate(classes[0], gate.phase.to_sympy() if hasattr(gate.phase, "to_sympy") else scalar(gate.phase).value)
    if classes[0] in ("Ket", "Bra"):
        return (Ket if classes[0] == "Ket" else Bra)(*gate.bitstring if hasattr(gate, "bitstring") else [gate.bit])
    if gate.name in _NAMED and not getattr(gate, "is_dagger", False) and not gate.z and gate.data is not None:
        ours, array = Gate(gate.name), np.asarray(gate.array)
        if array.shape == (2, 2) and array.dtype != object and np.allclose(array, ours.data, rtol=0, atol=1e-15):
            return ours
    return None


def scalar(value: Any) -> Scalar:
    """Read a peer's number, which may be an array without axes."""
    return Scalar(value.item() if hasattr(value, "item") else value)


def _controlled(target: Diagram, distance: int) -> Diagram:
    """Put a control some wires to the left of a gate, or to its right if `distance` is negative."""
    width = len(target.dom)
    wires = range(width + abs(distance))
    control, own = (0, wires[distance:]) if distance > 0 else (wires[-1], wires[:width])
    nodes = target.net.nodes
    gate: Box
    if len(nodes) == 1 and isinstance(box := nodes[0], Gate) and not box.is_conjugate:
        # The target may be such a gate itself, with wires that pass it by.
        own, gate = [own[wire] for wire in target.net.sources], Gate(f"C{box.name}", *box.params)  # type: ignore[assignment]
        gate = gate.dagger() if box.is_dagger else gate
    elif isinstance(target, Swap):
        gate = Gate("CSWAP")
    else:
        size, block, ty = 2**width, evaluate(target, dims=2), qubit @ target.dom
        matrix = np.eye(2 * size, dtype=block.dtype)
        matrix[size:, size:] = block.reshape(size, size)
        gate = Box(f"C{target}", ty, ty, data=matrix.reshape((2,) * 2 * len(ty)))
    legs = [control, *own]
    part = gate, legs, [~wire for wire in legs]
    return Diagram.wired(qubit ** len(wires), wires, [part], [~wire if wire in legs else wire for wire in wires])


def mixed_type(ty: Ty) -> Ty:
    """Return our wires for the bits and qubits of a peer's mixed circuit."""
    if other := next((wire for wire in ty if wire.base not in (_BIT, qubit)), None):
        raise DiagramError(f"cupcap converts mixed circuits of bits and qubits, but this one has a wire {other}.")
    return Ty.join([qubit if wire.base == _BIT else qubit.doubled for wire in ty])


def read_mixed(box: Any, dom: Ty, cod: Ty, convert: Callable[[Any], Diagram]) -> Diagram:
    """Convert a box of a peer's mixed circuit, given its `mixed_type`s, and the way to convert a pure one."""
    name, legs = type(box).__name__, dom @ cod
    if name in ("Encode", "MixedState"):
        return read_mixed(box.dagger(), cod, dom, convert).dagger()
    if name in ("Measure", "Discard"):
        # DisCoPy's measurement may keep its qubits, and may first discard some bits.
        count = sum(wire.is_doubled for wire in dom) if name == "Measure" else 0
        kept = qubit.doubled ** (len(cod) - count)
        ends: Diagram = Spider(kept, 1, 2) >> kept @ Measure(kept) if kept else Measure(qubit**count)
        for wire in dom[count:]:
            ends @= Discard(wire) if wire.is_doubled else Spider(wire, 1, 0)
        return ends
    if name == "Swap":
        return Swap(dom[:1], dom[1:])
    if box.is_mixed and not legs and np.size(box.data) == 1:
        return scalar(box.data)
    if (box.is_mixed and qubit.doubled in legs.wires) or len(set(legs)) > 1:
        raise DiagramError(f"cupcap cannot convert the channel {box}. Build it from gates, measuring and discarding.")
    return Functor({_BIT: qubit})(convert(box)) if qubit in legs.wires else double(convert(box))


def is_circuit(diagram: Diagram) -> bool:
    """Whether a diagram has only qubits, and gates or ZX spiders on them, all of which have values of their own."""
    nodes = nested(diagram)
    if any(wire.undoubled.base is not qubit for part in (diagram, *nodes) for wire in part.dom @ part.cod):
        return False
    boxes = [node for node in nodes if node.wires_as == "kept" and node.kind not in _NO_BOXES]
    colours = {node.colour or "Z" for node in nodes if isinstance(node, Spider) and (node.colour or node.phase)}
    has_values = all(isinstance(box, Box) and box.data is not None and not box.role for box in boxes)
    is_quantum = bool(colours) or any(box.n_in + box.n_out for box in boxes) or has_thick_wires(diagram)
    only_swaps = set(diagram.dom) == {qubit} and all(isinstance(node, Swap | Scalar) for node in nodes)
    return has_values and colours <= {"Z", "X"} and (is_quantum or only_swaps)


def has_thick_wires(diagram: Diagram) -> bool:
    """Whether a circuit of ours is a mixed one."""
    return any(wire.is_doubled for part in (diagram, *nested(diagram)) for wire in part.dom @ part.cod)


def one_gate_each(circuit: Diagram) -> Diagram:
    """Open each doubled node that holds several, as a rule may leave it."""
    return substitute(circuit, lambda node: double(node.pure) if isinstance(node, Doubled) else None)


def named_gate(node: Generator, peer: ModuleType, phase: Callable[[Parameter], Any]) -> Any:
    """Return the peer's like of a gate, a ket or a bra, if it has one."""
    if isinstance(node, Ket | Bra):
        return getattr(peer, type(node).__name__)(node.bit)
    if not isinstance(node, Gate) or node.is_conjugate or (gate := getattr(peer, node.target, None)) is None:
        return None
    # Neither peer can evaluate its control of a swap.
    if node.controls and node.target == "SWAP":
        return None
    gate = gate(phase(node.params[0])) if node.params else gate.dagger() if node.is_dagger else gate
    for _ in range(node.controls):
        gate = peer.Controlled(gate)
    return gate


def named_channel(node: Generator, peer: ModuleType, pure: Callable[[Any], Any]) -> Any:
    """Return the peer's like of a node on thick wires, unless it is a swap. `pure` converts a pure node."""
    if isinstance(node, Measure | Discard):
        box = getattr(peer, type(node).__name__)()
        return box.dagger() if node.is_dagger else box
    if isinstance(node, Doubled):
        return pure(node.pure)
    if node.kind in ("spider", "cup", "cap"):
        return pure(node.retyped(lambda ty: ty.undoubled))
    raise DiagramError(f"Their circuits have no channel such as {node}. Build it from doubled gates.")
