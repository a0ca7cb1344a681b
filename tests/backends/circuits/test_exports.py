"""Gates keep their values in JSON, as ZX diagrams, and in Qiskit."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import cupcap
from cupcap import (
    Box,
    Bra,
    Cap,
    Cup,
    Diagram,
    DiagramError,
    Discard,
    Gate,
    Id,
    Ket,
    Measure,
    Spider,
    Theory,
    Ty,
    Word,
    double,
    evaluate,
    prove,
    qubit,
    to_pyzx,
    to_qasm,
    to_zx,
)
from tests.oracle import assert_close
from tests.reprs import read_back

PLAIN = [Gate(name) for name in ["H", "X", "Y", "Z", "S", "T", "SWAP"]]
PLAIN += [Gate(name, 0.137) for name in ["Rx", "Ry", "Rz", "U1"]]
GATES = [Gate("C" * controls + gate.name, *gate.params) for gate in PLAIN for controls in (0, 1, 2)]


@st.composite
def circuits(draw):
    circuit = Ket(0, 1, 0, 0) >> Gate("Ry", 0.1) @ Gate("Rx", 0.2) @ Gate("H") @ Gate("Rx", 0.3)
    for gate in draw(st.lists(st.sampled_from(GATES), min_size=3, max_size=10)):
        placed = gate.on(*draw(st.permutations(range(4)))[: gate.n_in], of=4)
        circuit >>= draw(st.sampled_from([placed, placed.dagger(), placed.conjugate()]))
    return circuit >> Gate("H") @ Gate("Rx", 0.1) @ Gate("Ry", 0.2) @ Gate("H")


def simulated(circuit):
    """The weights of the results, from the program alone."""
    qasm3, _ = pytest.importorskip("qiskit.qasm3"), pytest.importorskip("qiskit_qasm3_import")
    from qiskit.quantum_info import Statevector

    program = qasm3.loads(text := to_qasm(circuit))
    measured = {}
    for step in program.data:
        if step.name == "measure":
            ((register, at),) = program.find_bit(step.clbits[0]).registers
            measured[register.name, at] = program.find_bit(step.qubits[0]).index
    state = Statevector(program.remove_final_measurements(inplace=False))
    weights = state.probabilities([measured[bit] for bit in sorted(measured, reverse=True)])
    factor = float(text.split("probability by ")[1].split(".\n")[0]) if "probability by" in text else 1
    return factor * weights[: 2 ** len(circuit.cod)].reshape((2,) * len(circuit.cod))


@pytest.mark.parametrize("gate", GATES, ids=str)
def test_a_gate_is_unitary_and_keeps_its_value(gate):
    matrix = evaluate(gate).reshape(2**gate.n_in, -1)
    assert_close(evaluate(gate.dagger()).reshape(matrix.shape), np.linalg.inv(matrix))
    assert_close(evaluate(gate.conjugate()).reshape(matrix.shape), matrix.conj())
    for turned in gate, gate.dagger(), gate.conjugate():
        assert Diagram.from_json(turned.to_json()) == turned == read_back(turned)
        assert_close(evaluate(to_zx(turned)), evaluate(turned))
    assert {box.name for box in to_zx(gate).boxes} <= {"H"}


def test_symbols_take_values_before_or_after_zx():
    x = pytest.importorskip("sympy").Symbol("x", real=True)
    circuit = Gate("Ry", x) @ Ket(1) >> Gate("CRz", 2 * x)
    assert circuit.subs({x: 0.1}) == Gate("Ry", 0.1) @ Ket(1) >> Gate("CRz", 0.2)
    assert_close(evaluate(to_zx(circuit).subs({x: 0.1}), dims=2), evaluate(circuit.subs({x: 0.1})))
    with pytest.raises(DiagramError, match="symbol x"):
        to_qasm(circuit)


def test_the_zx_theory_applies():
    rules = Theory.load("phase_free_zx").rules
    assert prove(to_zx(Gate("CX") >> Gate("CX")), Id(qubit**2), rules).check() is not False


def test_a_zx_diagram_has_one_scalar_at_most():
    bell = Ket(0, 0) >> Gate("H") @ qubit >> Gate("CX")
    for circuit, scalars in (bell, 1), (bell >> Gate("CZ"), 0):
        assert [node.kind for node in to_zx(circuit).net.nodes].count("scalar") == scalars
        assert_close(evaluate(to_zx(circuit)), evaluate(circuit))


@settings(max_examples=10)
@given(circuits())
def test_pyzx_gets_spiders(circuit):
    pyzx = pytest.importorskip("pyzx")
    graph = to_pyzx(circuit := circuit >> Bra(1) @ qubit**3)
    assert pyzx.VertexType.H_BOX not in graph.types().values()
    assert_close(evaluate(cupcap.from_pyzx(graph), dims=2), evaluate(circuit))


@settings(max_examples=25)
@given(circuits())
def test_qiskit_agrees(circuit):
    circuit = circuit >> qubit @ Bra(1) @ qubit @ Bra(0)
    assert_close(simulated(circuit), abs(evaluate(circuit)) ** 2)


def test_qiskit_agrees_on_bends_spiders_and_unitaries():
    unitary = Box("u", qubit, qubit, data=evaluate(Gate("Rx", 0.1) >> Gate("T") >> Gate("Ry", 0.3)))
    circuit = (Ket(0) >> Gate("Rx", 0.2) >> unitary) @ Cap(qubit.r, qubit) >> Cup(qubit, qubit.r) @ unitary.dagger()
    circuit = 3 * circuit >> Gate("H") >> Spider(qubit, 1, 2, "X", 0.3) >> Gate("CRx", 0.2)
    assert_close(simulated(circuit), abs(evaluate(circuit)) ** 2)


@settings(max_examples=5)
@given(circuits())
def test_qiskit_agrees_on_mixed_circuits(circuit):
    again = Measure(qubit) >> Spider(qubit, 1, 2) >> Gate("X") @ Spider(qubit, 1, 0) >> Measure(qubit).dagger()
    mixed = double(circuit) >> again @ Discard(qubit) @ double(Bra(0) @ qubit) @ Discard(qubit).dagger()
    mixed = mixed >> double(Gate("CCRx", 0.3) >> Gate("H") @ qubit**2) >> Measure(qubit**3)
    assert_close(simulated(mixed), evaluate(mixed))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Gate("Q"), "no gate 'Q'"),
        (lambda: Gate("Rz"), "one phase"),
        (lambda: Gate("Rz", 1j), "real number"),
        (lambda: Ket(2), "0 or 1"),
        (lambda: Gate("CX").on(0, 0, of=2), "different qubits"),
        (lambda: Gate("H").on(0.0, of=2), "different qubits"),
        (lambda: Ket(0) >> Measure(qubit), "double it first"),
        (lambda: to_qasm(Word("owls", Ty("n"))), "has type n"),
        (lambda: to_qasm(Box("f", qubit, qubit, data=[[1, 1], [0, 1]])), "no operation for f"),
        (lambda: to_qasm(Gate("X") + Gate("Z")), "no operation"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(DiagramError, match=message):
        make()


def test_a_gate_is_drawn_across_the_lines_between_its_own():
    circuit = Gate("CX").on(2, 0, of=3) >> Gate("CRz", 0.25).on(0, 2, of=3) >> Gate("CS").dagger().on(1, 0, of=3)
    for diagram in circuit, double(circuit):
        picture = cupcap.text_picture(diagram, types=False)
        assert " Rz(0.25) " in picture
        assert not set("╳╲╱") & set(picture)


def test_a_gate_without_its_dots_keeps_its_whole_name():
    assert "CRz(0.25)" in cupcap.text_picture(Gate("CRz", 0.25), styles={"CRz": {"shape": "box"}})
