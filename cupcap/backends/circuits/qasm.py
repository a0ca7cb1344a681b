"""Writing circuits as OpenQASM 3.

No qubit is used twice, so every measurement can wait until the end. A classical wire is a qubit that awaits one.
"""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from cupcap.backends.circuits.unbending import spider_circuit
from cupcap.backends.contraction.evaluate import evaluate
from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Discard, Doubled, Generator, Measure, Scalar, Spider
from cupcap.diagrams.generators.quantum import Bra, Gate, Ket, qubit
from cupcap.diagrams.generators.routing import Routing
from cupcap.diagrams.traversal import nested
from cupcap.errors import DiagramError, TensorError

_CONTROLLED = {"cx", "cy", "cz", "ch", "cp", "crx", "cry", "crz", "ccx", "cswap"}


def to_qasm(circuit: Diagram) -> str:
    """Return a circuit as an OpenQASM 3 program. Its inputs are the first qubits, and start as 0.

    Output `i` is measured into `result[i]`. Keep only the shots in which every bit of `postselect` is 0.

    >>> print(to_qasm(Ket(0, 0) >> Gate("H") @ qubit >> Gate("CX") >> qubit @ Bra(0)))
    OPENQASM 3.0;
    include "stdgates.inc";
    // Post-select: keep only the shots in which postselect[0] = 0.
    qubit[2] q;
    bit[1] result;
    bit[1] postselect;
    h q[0];
    cx q[0], q[1];
    result[0] = measure q[0];
    postselect[0] = measure q[1];
    """
    require_diagrams("to_qasm", circuit)
    types = [wire for part in (circuit, *nested(circuit)) for wire in part.dom @ part.cod]
    if other := next((wire for wire in types if wire.undoubled.base != qubit), None):
        raise DiagramError(
            f"to_qasm needs a circuit, whose wires are qubits, but one has type {other}. "
            "For a sentence, call a CircuitModule's circuit first."
        )
    if symbols := sorted(map(str, circuit.free_symbols)):
        raise DiagramError(f"The circuit has the symbol {symbols[0]}. Give it a value with subs.")
    writer = _QasmWriter(len(circuit.dom))
    outputs = writer.diagram(circuit, range(len(circuit.dom)), any(wire.is_doubled for wire in types))
    registers = {"result": outputs, "postselect": writer.selected}
    lines = ["OPENQASM 3.0;", 'include "stdgates.inc";']
    if bits := ", ".join(f"postselect[{bit}] = 0" for bit in range(len(writer.selected))):
        lines.append(f"// Post-select: keep only the shots in which {bits}.")
    if not math.isclose(writer.weight, 1):
        lines.append(f"// The diagram's scalars multiply each probability by {writer.weight:.12g}.")
    lines += [f"qubit[{writer.width}] q;"] if writer.width else []
    lines += [f"bit[{len(own)}] {name};" for name, own in registers.items() if own]
    lines += writer.lines
    lines += [f"{name}[{bit}] = measure q[{at}];" for name, own in registers.items() for bit, at in enumerate(own)]
    return "\n".join(lines) + "\n"


class _QasmWriter:
    def __init__(self, width: int) -> None:
        self.width, self.weight = width, 1.0
        self.lines: list[str] = []
        self.selected: list[int] = []

    def fresh(self) -> int:
        self.width += 1
        return self.width - 1

    def emit(self, operation: str, *qubits: int) -> None:
        self.lines.append(f"{operation} {', '.join(f'q[{at}]' for at in qubits)};")

    def diagram(self, diagram: Diagram, inputs: Sequence[int], is_mixed: bool = False) -> list[int]:
        """Write a diagram on some qubits, and return those of its outputs."""
        net, qubits = diagram.net, dict(enumerate(inputs))
        legs = list(net.legs())
        for node, ins, outs in (legs[index] for index in net.flow_order()):
            if any(wire not in qubits for wire in ins):
                raise DiagramError(f"A wire runs from after {node} back to it, which no circuit can do.")
            own = [qubits[wire] for wire in ins]
            qubits.update(zip(outs, self.mixed(node, own) if is_mixed else self.pure(node, own), strict=True))
        return [qubits[wire] for wire in net.outputs]

    def pure(self, node: Generator, qubits: list[int]) -> list[int]:
        match node:
            case Scalar():
                self.weight *= abs(complex(node.value)) ** 2
            case Ket() | Bra():
                (at,) = qubits or [self.fresh()]
                if node.bit:
                    self.emit("x", at)
                self.selected += qubits
                return [at] * node.n_out
            case Gate():
                self.gate(node, qubits)
            case _ if node.wires_as == "crossed":
                return qubits[::-1]
            case _ if node.wires_as == "joined":
                return self.diagram(spider_circuit(node.n_in, node.n_out), qubits)
            case Spider(colour="Z" | "X" | None):
                return self.diagram(_coloured(node), qubits)
            case _:
                self.emit(_unitary(node), *qubits)
        return qubits

    def gate(self, gate: Gate, qubits: list[int]) -> None:
        name = "p" if gate.target == "U1" else gate.target.lower() + "dg" * gate.is_dagger
        if gate.controls:
            short = "c" * gate.controls + name
            name = short if short in _CONTROLLED else f"ctrl({gate.controls}) @ {name}"
        # The conjugate of Y is Z Y Z, and that of any other gate is a gate.
        if gate.is_conjugate:
            self.emit("z", qubits[-1])
        self.emit(f"{name}({math.tau * float(gate.params[0])!r})" if gate.params else name, *qubits)
        if gate.is_conjugate:
            self.emit("z", qubits[-1])

    def mixed(self, node: Generator, qubits: list[int]) -> list[int]:
        match node:
            case Doubled():
                return self.diagram(node.pure, qubits)
            case Scalar():
                if complex(node.value).imag or complex(node.value).real < 0:
                    raise DiagramError(f"A mixed circuit's scalar is a weight, and {node.value} cannot be one.")
                self.weight *= complex(node.value).real
                return []
            case Measure() | Discard():
                if node.is_dagger:
                    qubits = qubits or self.uniform()
                    # A copy that nobody looks at does all that a measurement does.
                    self.emit("cx", *qubits, self.fresh())
                return qubits[: node.n_out]
        legs = node.dom @ node.cod
        is_thick = any(wire.is_doubled for wire in legs)
        if node.wires_as == "joined" and legs and not is_thick:
            merged = self.diagram(spider_circuit(node.n_in, 1), qubits) if qubits else self.uniform()
            return self.diagram(spider_circuit(1, node.n_out), merged) if node.n_out else []
        is_classical = isinstance(node, Ket | Bra) or (isinstance(node, Gate) and node.target in ("X", "SWAP"))
        if is_classical or node.wires_as == "crossed" or (is_thick and isinstance(node, Routing)):
            return self.pure(node, qubits)
        raise DiagramError(f"OpenQASM has no operation for {node} in a mixed circuit. Build it from doubled gates.")

    def uniform(self) -> list[int]:
        """Return a qubit that is 0 or 1, each with weight 1."""
        return self.diagram(spider_circuit(0, 1), [])


def _coloured(spider: Spider) -> Diagram:
    circuit = spider_circuit(spider.n_in, 1) >> Gate("U1", spider.phase / 2) >> spider_circuit(1, spider.n_out)
    if spider.colour == "X":
        for wire in range(spider.n_in):
            circuit = Gate("H").on(wire, of=spider.n_in) >> circuit
        for wire in range(spider.n_out):
            circuit = circuit >> Gate("H").on(wire, of=spider.n_out)
    return circuit


def _unitary(node: Generator) -> str:
    """Write a box on one qubit by its Euler angles, which leave out only a global phase."""
    try:
        matrix = np.asarray(evaluate(node, dims=2), complex).T if node.n_in == node.n_out == 1 else None
    except TensorError:
        matrix = None
    if matrix is None or not np.allclose(matrix @ matrix.conj().T, np.eye(2), rtol=0, atol=1e-7):
        raise DiagramError(f"OpenQASM has no operation for {node}, which is no Gate, nor a unitary on one qubit.")
    cos, sin = matrix[:, 0] / cmath.sqrt(np.linalg.det(matrix))
    first, second = cmath.phase(cos), cmath.phase(sin)
    return f"U({2 * math.atan2(abs(sin), abs(cos))!r}, {second - first!r}, {-second - first!r})"
