"""Gates as ZX diagrams, with their scalars.

Every gate on one qubit is diagonal between two changes of basis. Its controls make that a phase on a product of bits,
which is a sum of phases on their parities.
"""

import cmath
from fractions import Fraction
from itertools import combinations

from cupcap.diagrams.arithmetic import multiply
from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, Id, require_diagrams
from cupcap.diagrams.generators import Box, Generator, Scalar, Spider, Swap
from cupcap.diagrams.generators.quantum import BasisVector, Gate, qubit
from cupcap.diagrams.parameters import Parameter, is_symbolic
from cupcap.diagrams.traversal import substitute
from cupcap.errors import LimitError

HADAMARD = Box("H", qubit, qubit, data=Gate("H").data)
"""The one box of a ZX diagram."""

_HALF, _ROOT_2 = Fraction(1, 2), 2**0.5
_PHASES = {"S": _HALF, "T": _HALF / 2}


def to_zx(circuit: Diagram) -> Diagram:
    """Replace each gate, ket and bra by spiders and Hadamard boxes of the same value, and multiply the scalars.

    >>> print(to_zx(Gate("T") >> Gate("X")))
    Spider(qubit, 1, 1, 'Z', 1/4) >> Spider(qubit, 1, 1, 'X', 1)
    """
    require_diagrams("to_zx", circuit)
    image = substitute(circuit, _image)
    try:
        weight = multiply(node.value for node in image.net.nodes if isinstance(node, Scalar))
    except LimitError:
        # Thousands of gates have a product that no float holds, but PyZX keeps it as a power of √2.
        return image
    bare = image.with_nodes([Id() if isinstance(node, Scalar) else node for node in image.net.nodes])
    return bare if not is_symbolic(weight) and cmath.isclose(weight, 1, rel_tol=1e-14) else weight * bare


def _image(node: Generator) -> Diagram | None:
    if isinstance(node, BasisVector):
        return 2**-0.5 * Spider(qubit, node.n_in, node.n_out, "X", node.bit)
    if not isinstance(node, Gate):
        return None
    if node.undaggered is not node:
        plain = _gate(node.undaggered)
        return plain.dagger() if node.is_dagger else plain.conjugate()
    return _gate(node)


def _turn(colour: str, phase: Parameter) -> Diagram:
    return Spider(qubit, 1, 1, colour, phase)


def _gate(gate: Gate) -> Diagram:
    copy, controls = Spider(qubit, 1, 2) @ qubit, qubit**gate.controls
    match gate.name:
        case "H":
            return HADAMARD
        case "SWAP":
            return Swap(qubit, qubit)
        case "CX":
            return _ROOT_2 * (copy >> qubit @ Spider(qubit, 2, 1, "X"))
        case "CZ":
            return _ROOT_2 * (copy >> qubit @ HADAMARD @ qubit >> qubit @ Spider(qubit, 2, 1))
    if gate.target == "SWAP":
        back = controls @ Gate("CX").on(1, 0, of=2)
        return to_zx(back >> Gate("C" * gate.controls + "CX") >> back)
    axis = gate.target[-1].upper()
    phase = 2 * gate.params[0] if gate.params else _PHASES.get(gate.target, 1)
    if gate.controls:
        middle = _phase_if_all(gate.n_in, phase)
        if axis in "XYH":
            middle = controls @ HADAMARD >> middle >> controls @ HADAMARD
    else:
        middle = _turn("X" if axis in "XY" else "Z", phase)
    if axis in "YH":
        # Y is X turned about Z, and H is X turned about Y.
        change = _turn("Z", -_HALF) if axis == "Y" else _gate(Gate("Ry", _HALF / 4))
        middle = controls @ change >> middle >> controls @ change.dagger()
    return middle >> _phase_if_all(gate.controls, -gate.params[0]) @ qubit if gate.name[-2:-1] == "R" else middle


def _phase_if_all(width: int, phase: Parameter) -> Diagram:
    """Multiply by e^(iπ·phase) where all of so many qubits are 1."""
    if not width:
        if is_symbolic(phase):
            return 2**-0.5 * (Spider(qubit, 0, 1, "Z", phase) >> Spider(qubit, 1, 0, "X", 1))
        return Scalar(complex(Gate("U1", phase * _HALF).data[1, 1])) if phase else Id()
    share = phase * _HALF ** (width - 1)
    sets = [some for size in range(2, width + 1) for some in combinations(range(width), size)]
    parts: list[Part] = []
    for wire in range(width):
        copies = [(wire, some) for some in sets if wire in some]
        parts.append((Spider(qubit, 1, 1 + len(copies), "Z", share), [wire], [~wire, *copies]))
    for some in sets:
        parity = Spider(qubit, len(some), 1, "X") >> Spider(qubit, 1, 0, "Z", share if len(some) % 2 else -share)
        parts.append((_ROOT_2 ** (len(some) - 1) * parity, [(wire, some) for wire in some], []))
    return Diagram.wired(qubit**width, range(width), parts, [~wire for wire in range(width)])
