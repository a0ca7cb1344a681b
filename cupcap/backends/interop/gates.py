"""The gates of DisCoPy's and lambeq's circuits, which share their names and conventions, as boxes with arrays.

A gate's phase is in whole turns, as it is there. A control that is far from its target is a wire that crosses others.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from cupcap.backends.contraction.evaluate import evaluate
from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Box, Generator, Scalar, Spider
from cupcap.diagrams.parameters import Parameter, is_symbolic
from cupcap.diagrams.traversal import nested
from cupcap.diagrams.types import UNIT, Ty
from cupcap.errors import DiagramError, import_extra

QUBIT = Ty("qubit")
HADAMARD = Box("H", QUBIT, QUBIT, data=2**-0.5 * np.array([[1, 1], [1, -1]]))

# From the cosine and the sine of π times the phase, and the imaginary unit. A row is an input.
_ROTATIONS: dict[str, Callable[[Any, Any, Any], list[list[Any]]]] = {
    "Rx": lambda cos, sin, i: [[cos, -i * sin], [-i * sin, cos]],
    "Ry": lambda cos, sin, i: [[cos, sin], [-sin, cos]],
    "Rz": lambda cos, sin, i: [[cos - i * sin, 0], [0, cos + i * sin]],
    "U1": lambda cos, sin, i: [[1, 0], [0, (cos + i * sin) ** 2]],
}


def is_gate(box: Any) -> bool:
    """Whether a peer's box or diagram belongs to its circuits."""
    return hasattr(type(box), "is_mixed") or "is_mixed" in vars(box)


def require_pure(circuit: Any) -> None:
    """Refuse a peer's circuit or gate whose value is a channel."""
    if is_gate(circuit) and circuit.is_mixed:
        raise DiagramError(
            "cupcap converts pure circuits, but this one measures, discards, or has both bits and qubits. "
            "Convert the part before that."
        )


def read_gate(gate: Any, convert: Callable[[Any], Diagram]) -> Diagram | None:
    """Convert a peer's gate, unless it is a box like any other, whose `array` says all."""
    classes = [cls.__name__ for cls in type(gate).__mro__]
    if "Controlled" in classes:
        return _controlled(convert(gate.controlled), int(gate.distance))
    if "Scalar" in classes:
        return scalar(gate.data**0.5 if "Sqrt" in classes else gate.data)
    if classes[0] in _ROTATIONS:
        return _rotation(classes[0], gate.phase.to_sympy() if hasattr(gate.phase, "to_sympy") else gate.phase)
    if classes[0] in ("Ket", "Bra"):
        kets: Diagram = Id()
        for bit in gate.bitstring if hasattr(gate, "bitstring") else [gate.bit]:
            kets @= Box("Ket", UNIT, QUBIT, params=[int(bit)], data=np.eye(2)[int(bit)])
        return kets if classes[0] == "Ket" else kets.dagger()
    return None


def scalar(value: Any) -> Scalar:
    """Read a peer's number, which may be an array without axes."""
    return Scalar(np.asarray(value).item())


def _rotation(name: str, phase: Parameter) -> Box:
    (phase,) = Box(name, QUBIT, QUBIT, params=[phase]).params
    if is_symbolic(phase):
        sympy = import_extra("sympy", "sympy")
        rows = _ROTATIONS[name](sympy.cos(sympy.pi * phase), sympy.sin(sympy.pi * phase), sympy.I)
    else:
        rows = _ROTATIONS[name](np.cos(np.pi * phase), np.sin(np.pi * phase), 1j)
    return Box(name, QUBIT, QUBIT, params=[phase], data=rows)


def _controlled(target: Diagram, distance: int) -> Diagram:
    """Put a control some wires to the left of a gate, or to its right if `distance` is negative."""
    width = len(target.dom)
    wires = range(width + abs(distance))
    control, own = (0, wires[distance:]) if distance > 0 else (wires[-1], wires[:width])
    nodes = target.net.nodes
    if len(nodes) == 1 and isinstance(box := nodes[0], Box) and box.data is not None:
        # The target may be such a gate itself, with wires that pass it by.
        used = [own[wire] for wire in target.net.sources]
    else:
        box, used = Box(str(target), target.dom, target.cod, data=evaluate(target, dims=2)), [*own]
    plain, size = box.undaggered, 2**box.n_in
    matrix = np.eye(2 * size, dtype=plain.data.dtype)
    matrix[size:, size:] = plain.data.reshape(size, size)
    ty = QUBIT @ box.dom
    gate = Box(f"C{plain.name}", ty, ty, params=plain.params, data=matrix.reshape((2,) * 2 * len(ty)))
    legs = [control, *used]
    part = gate.dagger() if box.is_dagger else gate, legs, [~wire for wire in legs]
    return Diagram.wired(QUBIT ** len(wires), wires, [part], [~wire if wire in legs else wire for wire in wires])


def is_circuit(diagram: Diagram) -> bool:
    """Whether a diagram has only qubits, and gates or ZX spiders on them, all of which have values of their own."""
    nodes = nested(diagram)
    if any(wire.base is not QUBIT for part in (diagram, *nodes) for wire in part.dom @ part.cod):
        return False
    boxes = [node for node in nodes if node.wires_as == "kept" and node.kind not in ("sum", "spider")]
    colours = {node.colour or "Z" for node in nodes if isinstance(node, Spider) and (node.colour or node.phase)}
    has_values = all(isinstance(box, Box) and box.data is not None and not box.role for box in boxes)
    return has_values and colours <= {"Z", "X"} and any(box.n_in + box.n_out for box in boxes) | bool(colours)


def named_gate(
    box: Generator, peer: ModuleType, phase: Callable[[Parameter], Any], convert: Callable[[Any], Diagram]
) -> Any:
    """Return the peer's gate of a box's name and parameters, if it has one and that has the box's value."""
    if not isinstance(box, Box) or (name := box.name.lstrip("C")) not in (*_ROTATIONS, *"HSTXYZ", "Ket"):
        return None
    gate, is_class = getattr(peer, name, None), len(name) > 1
    if (
        gate is None
        or len(box.params) != is_class
        or (name == "Ket" and (box.name != name or box.params[0] not in (0, 1)))
    ):
        return None
    gate = gate(phase(box.params[0])) if is_class else gate
    for _ in box.name.removesuffix(name):
        gate = peer.Controlled(gate)
    if (len(gate.dom), len(gate.cod)) != (box.n_in, box.n_out):
        return None
    sample = {symbol.name: 0.123 * at for at, symbol in enumerate(box.free_symbols, 1)}
    ours, theirs = (evaluate(side.subs(sample), dims=2) for side in (box, convert(gate)))
    return gate if np.allclose(ours, theirs, rtol=0, atol=1e-12) else None
