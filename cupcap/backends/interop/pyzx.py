"""Converting ZX diagrams to and from PyZX's graphs, with their scalars. Both count phases in half turns."""

import cmath
import math
from collections import defaultdict
from fractions import Fraction
from typing import Any

import numpy as np

from cupcap.backends.circuits.zx import HADAMARD, to_zx
from cupcap.backends.contraction.evaluate import evaluate
from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram, Id, require_diagrams
from cupcap.diagrams.generators import Box, Generator, Scalar, Spider
from cupcap.diagrams.generators.quantum import qubit
from cupcap.diagrams.parameters import Parameter, is_symbolic
from cupcap.errors import DiagramError, LimitError, TensorError, import_extra

MAX_DENSE_LEGS = 20
MAX_H_BOXES = 4_096

_Leg = tuple[int, bool]
"""A vertex, and whether the way to it is through a Hadamard gate."""


def from_pyzx(graph: Any) -> Diagram:
    """Return a PyZX graph or circuit as a diagram on wires of type `qubit`, with the same matrix and scalar.

    >>> pyzx = __import__("pytest").importorskip("pyzx")
    >>> circuit = pyzx.Circuit(1)
    >>> circuit.add_gate("T", 0)
    >>> print(from_pyzx(circuit))
    Spider(qubit, 1, 1, 'Z', 1/4)
    """
    zx = import_extra("pyzx", "pyzx")
    graph = graph.to_graph() if isinstance(graph, zx.Circuit) else graph
    if not isinstance(graph, zx.graph.base.BaseGraph):
        raise DiagramError(f"from_pyzx needs a PyZX graph or circuit, but it was given a {type(graph).__name__}.")
    if graph.is_hybrid():
        raise DiagramError("cupcap converts pure ZX diagrams, but this one has grounded vertices.")
    inputs, outputs = ([("open", vertex) for vertex in side] for side in (graph.inputs(), graph.outputs()))
    ins: dict[int, list[Any]] = defaultdict(list, {wire[1]: [wire] for wire in inputs})
    outs: dict[int, list[Any]] = defaultdict(list, {wire[1]: [wire] for wire in outputs})
    rank = {vertex: ((vertex in outs) - (vertex in ins), graph.row(vertex), vertex) for vertex in graph.vertices()}
    gates: dict[int, list[Part]] = defaultdict(list)
    edges = sorted(graph.edges(), key=lambda edge: [graph.qubit(vertex) for vertex in graph.edge_st(edge)])
    for wire, edge in enumerate(edges):
        above, below = sorted(graph.edge_st(edge), key=rank.__getitem__)
        outs[above].append(wire)
        if graph.edge_type(edge) == zx.EdgeType.HADAMARD:
            gates[below].append((HADAMARD, [wire], [~wire]))
        ins[below].append(~wire if graph.edge_type(edge) == zx.EdgeType.HADAMARD else wire)
    parts: list[Part] = [(factor, [], []) for factor in _read_scalar(graph.scalar)]
    for vertex in sorted(rank, key=rank.__getitem__):
        node = _read_vertex(zx, graph, vertex, len(ins[vertex]), len(outs[vertex]))
        parts += [*gates[vertex], (node, ins[vertex], outs[vertex])]
    return Diagram.wired(qubit ** len(inputs), inputs, parts, outputs)


def _read_vertex(zx: Any, graph: Any, vertex: int, n_in: int, n_out: int) -> Diagram:
    kind, legs = zx.VertexType(graph.type(vertex)).name, n_in + n_out
    phase = _read_phase(graph.phase(vertex))
    if kind in ("Z", "X"):
        return Spider(qubit, n_in, n_out, kind, phase)
    if kind == "BOUNDARY":
        if legs != 2 or graph.vertex_degree(vertex) != 1:
            raise DiagramError(
                f"Boundary vertex {vertex} must have one edge, and be an input or an output. If the graph has none,"
                " call its auto_detect_io() first."
            )
        return Id(qubit) if n_in == 1 else Spider(qubit, n_in, n_out)
    if kind == "DUMMY" and not legs:
        return Id()
    label = graph.vdata(vertex, "label", 1 if kind == "Z_BOX" else None)
    if kind not in ("H_BOX", "Z_BOX", "W_INPUT", "W_OUTPUT") or is_symbolic(phase) or is_symbolic(_read_phase(label)):
        raise DiagramError(f"cupcap cannot convert vertex {vertex}, a {kind} whose tensor has no value.")
    if legs > MAX_DENSE_LEGS:
        raise LimitError(f"Vertex {vertex}, a {kind} of {legs:,} legs, is past the limit of {MAX_DENSE_LEGS}.")
    label = _unit(phase) if label is None else complex(_read_phase(label))
    entries = np.full(2**legs, float(kind == "H_BOX"), complex)
    if kind.startswith("W"):
        entries[[2**leg for leg in range(legs)]] = 1
    else:
        entries[0], entries[-1] = 1, label + (kind == "Z_BOX" and not legs)
    name, params = ("W", []) if kind.startswith("W") else (f"{kind[0]}-box", [label if label.imag else label.real])
    return Box(name, qubit**n_in, qubit**n_out, params=params, data=entries.reshape((2,) * legs))


def _read_phase(phase: Any) -> Parameter:
    """PyZX's polynomials become SymPy's."""
    if not hasattr(phase, "terms"):
        return phase
    sympy = import_extra("sympy", "sympy")
    products = [[sympy.Symbol(var.name) ** power for var, power in term.vars] for _, term in phase.terms]
    total = sympy.Add(*[sympy.Mul(number, *rest) for (number, _), rest in zip(phase.terms, products, strict=True)])
    return Scalar(total).value


def _read_scalar(scalar: Any) -> list[Diagram]:
    """A power of two stays whole, so that no long circuit overflows. Symbolic factors become small diagrams."""
    if scalar.is_zero:
        return [Scalar(0)]
    summed = {_read_phase(phase): count for phase, count in scalar.sum_of_phases.items()}
    if scalar.is_unknown or any(map(is_symbolic, summed)):
        raise DiagramError("The scalar of this graph is unknown, or a symbolic sum, so cupcap cannot keep it.")
    phase, nodes = _read_phase(scalar.phase), [*map(_read_phase, scalar.phasenodes)]
    factors: list[Diagram] = [Spider(qubit, 0, 0, "Z", node) for node in nodes if is_symbolic(node)]
    if is_symbolic(phase):
        factors.append(Spider(qubit, 0, 1, "Z", phase) >> Spider(qubit, 1, 0, "X", 1))
    twos, root = divmod(scalar.power2 - is_symbolic(phase), 2)
    rest = math.sqrt(2) ** root * scalar.floatfactor * (1 if is_symbolic(phase) else _unit(phase))
    rest *= math.prod(1 + _unit(node) for node in nodes if not is_symbolic(node))
    rest *= sum(count * _unit(term) for term, count in summed.items()) if summed else 1
    numbers = Fraction(2) ** twos, rest if rest.imag else rest.real
    return [*(Scalar(number) for number in numbers if number != 1), *factors]


def _unit(turns: Parameter) -> complex:
    """Return e^(iπ·turns), exactly at the quarter turns."""
    quarters = Fraction(turns) * 2
    return 1j ** int(quarters % 4) if quarters.denominator == 1 else cmath.exp(1j * math.pi * turns)


def to_pyzx(diagram: Diagram) -> Any:
    """Return a PyZX graph with the diagram's matrix and scalar, in which every wire is a qubit.

    Gates become Z and X spiders and Hadamard edges. Any other box that has `data` is spelt out in H-boxes.

    >>> _ = __import__("pytest").importorskip("pyzx")
    >>> to_pyzx(2 * Spider(qubit, 1, 1, "X", 1)).to_matrix().real.round(9).tolist()
    [[0.0, 2.0], [2.0, 0.0]]
    """
    require_diagrams("to_pyzx", diagram)
    net, builder = to_zx(diagram).net, _GraphBuilder()
    if wide := next((wire for wire in net.types() if wire.is_doubled or wire.rank not in (None, 2)), None):
        raise DiagramError(f"Every wire of a PyZX graph is a qubit, and one of type {wide} is not.")
    graph, legs = builder.graph, list(net.legs())
    starts = {wire: (graph.add_vertex(qubit=wire, row=0), False) for wire in range(len(net.dom))}
    graph.set_inputs(tuple(vertex for vertex, _ in starts.values()))
    ends: dict[int, _Leg] = {}
    for node, ins, outs in (legs[index] for index in net.flow_order()):
        # A node goes on the line of its oldest input, as the target of a CNOT does.
        above = sorted((graph.row(starts[w][0]), graph.qubit(starts[w][0])) for w in ins if w in starts) or [(0, 0)]
        made = builder.add(node, above[0][1], above[-1][0] + 1)
        ends.update(zip(ins, made, strict=False))
        starts.update(zip(outs, made[node.n_in :], strict=True))
    last = max(graph.rows().values(), default=0) + 1
    ends.update((wire, (graph.add_vertex(qubit=at, row=last), False)) for at, wire in enumerate(net.outputs))
    graph.set_outputs(tuple(ends[wire][0] for wire in net.outputs))
    for wire, start in starts.items():
        builder.join(start, ends[wire])
    builder.straighten()
    return graph


class _GraphBuilder:
    """Bends, crossings and Hadamard gates are first spiders with two legs, which go wherever a simple graph allows."""

    def __init__(self) -> None:
        self.zx = import_extra("pyzx", "pyzx")
        self.graph = self.zx.Graph()
        self.passing: list[int] = []

    def add(self, node: Generator, line: float, row: float) -> list[_Leg]:
        """Add a node's vertices, and say where each of its legs is."""
        legs = node.n_in + node.n_out
        if isinstance(node, Spider) and node.family[1] in ("Z", "X"):
            kind = self.zx.VertexType[node.family[1]]
            return [(self.graph.add_vertex(kind, line, row, self._phase(node.turns)), False)] * legs
        if node.wires_as == "joined":
            return [(self._passing(line, row), False)] * legs
        if node.wires_as == "crossed":
            one, other = ((self._passing(line + down, row), False) for down in (1, 0))
            return [one, other, other, one]
        if node.free_symbols:
            raise DiagramError(f"PyZX has symbols only in the phases of spiders, not in {node}. Use subs first.")
        if isinstance(node, Scalar):
            self._multiply(node.value)
            return []
        try:
            tensor = HADAMARD.data if node == HADAMARD else np.asarray(evaluate(node, dims=2), complex)
        except TensorError as error:
            raise DiagramError(f"PyZX needs the value of {node} on qubits, so give it data. {error}") from None
        if tensor.shape != (2,) * legs:
            raise DiagramError(f"Every wire of a PyZX graph is a qubit, but {node} has the shape {tensor.shape}.")
        if legs == 2 and np.allclose(tensor, HADAMARD.data, rtol=1e-15, atol=0):
            return [(vertex := self._passing(line, row), True), (vertex, False)]
        return self._spelt_out(node, tensor, line, row)

    def join(self, one: _Leg, other: _Leg) -> None:
        """Add an edge, through spiders that do nothing if it would be a loop or a second one."""
        graph, (start, is_turned) = self.graph, one
        while start == other[0] or graph.connected(start, other[0]):
            middle = self._passing(graph.qubit(start) + 0.25, graph.row(start) + 0.25)
            graph.add_edge((start, middle))
            start = middle
        kinds = self.zx.EdgeType
        graph.add_edge((start, other[0]), kinds.HADAMARD if is_turned != other[1] else kinds.SIMPLE)

    def straighten(self) -> None:
        """Remove the spiders that only pass a wire on."""
        graph = self.graph
        for vertex in self.passing[:]:
            ends = [*graph.neighbors(vertex)]
            is_open = all(graph.type(end) == self.zx.VertexType.BOUNDARY for end in ends)
            if len(ends) == 2 and not is_open and not graph.connected(*ends):
                legs = [(end, graph.edge_type(graph.edge(vertex, end)) == self.zx.EdgeType.HADAMARD) for end in ends]
                graph.remove_vertex(vertex)
                self.join(*legs)

    def _passing(self, line: float, row: float) -> int:
        self.passing.append(self.graph.add_vertex(self.zx.VertexType.Z, line, row))
        return self.passing[-1]

    def _spelt_out(self, node: Generator, tensor: Any, line: float, row: float) -> list[_Leg]:
        """An H-box is 1 but where all its legs are 1. So each other entry is an H-box, with a NOT where it has a 0."""
        graph, kinds = self.graph, self.zx.VertexType
        if not tensor.shape:
            self._multiply(complex(tensor))
            return []
        if len(entries := np.argwhere(tensor != 1)) > MAX_H_BOXES:
            raise LimitError(f"{node} would need {len(entries):,} H-boxes, past the limit of {MAX_H_BOXES:,}.")
        legs = [(self._passing(line + leg / 2, row), False) for leg in range(tensor.ndim)]
        for number, bits in enumerate(entries, 1):
            entry, level = complex(tensor[tuple(bits)]), row + number / (len(entries) + 1)
            box = graph.add_vertex(kinds.H_BOX, line, level, _turns(entry))
            if _turns(entry) is None:
                self.zx.utils.set_h_box_label(graph, box, entry)
            for leg, bit in zip(legs, bits, strict=True):
                end = box if bit else graph.add_vertex(kinds.X, graph.qubit(leg[0]), level, 1)
                self.join(leg, (end, False))
                if not bit:
                    self.join((end, False), (box, False))
        return legs

    def _multiply(self, value: Parameter) -> None:
        """Keep a power of √2 and a rational phase exact, as PyZX's own rules do."""
        scalar = self.graph.scalar
        if isinstance(value, int | Fraction) and value:
            twos = value.numerator.bit_length() - value.denominator.bit_length()
            scalar.add_power(2 * twos)
            value = value / Fraction(2) ** twos
        value = complex(value)
        power = round(2 * math.log2(abs(value))) if value else 0
        if (turns := _turns(value / 2 ** (power / 2))) is None:
            scalar.add_float(value)
        else:
            scalar.add_power(power)
            scalar.add_phase(turns)

    def _phase(self, turns: Parameter) -> Any:
        if not is_symbolic(turns):
            return turns
        symbols, symbolic = sorted(turns.free_symbols, key=str), self.zx.symbolic
        if not symbols:
            return Fraction(float(turns))
        if not turns.is_polynomial(*symbols):
            raise DiagramError(f"A phase in PyZX is a polynomial, and {turns} is not. Use subs first.")
        variables = [symbolic.Var(symbol.name, False, self.graph.var_registry) for symbol in symbols]
        terms = []
        for powers, number in turns.as_poly(*symbols).terms():
            factors = [(variable, power) for variable, power in zip(variables, powers, strict=True) if power]
            terms.append((Fraction(str(number if number.is_Rational else float(number))), symbolic.Term(factors)))
        return symbolic.Poly(terms)


def _turns(value: complex) -> Fraction | None:
    """Return the phase of a root of unity, to within rounding."""
    turns = Fraction(cmath.phase(value) / math.pi).limit_denominator(1024)
    return turns % 2 if abs(value - _unit(turns)) < 1e-14 else None
