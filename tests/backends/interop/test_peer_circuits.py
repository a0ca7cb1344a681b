"""Circuits and ZX diagrams keep the value that their own library gives them, in both directions."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from cupcap import (
    Box,
    Cap,
    Diagram,
    Discard,
    Gate,
    Ket,
    Measure,
    Spider,
    Swap,
    Ty,
    double,
    equivalent,
    evaluate,
    from_discopy,
    from_lambeq,
    normalize,
    parse,
    to_discopy,
    to_lambeq,
)
from tests.oracle import assert_close

qubit = Ty("qubit")
PHASES = st.sampled_from([0, 0.1, 0.25, -0.3, 0.5, 1.2])


@pytest.fixture(scope="module", params=["discopy.quantum.gates", "lambeq.backend.quantum"])
def peer(request):
    return pytest.importorskip(request.param)


@pytest.fixture(scope="module")
def zx():
    return pytest.importorskip("discopy.quantum.zx")


def converters(peer):
    return (from_discopy, to_discopy) if "discopy" in peer.__name__ else (from_lambeq, to_lambeq)


def value(circuit):
    result = circuit.eval() if type(circuit).__module__.startswith("discopy") else circuit.to_diagram().eval()
    return np.asarray(getattr(result, "array", result))


def stacked(data, identity, boxes):
    """Up to five boxes, each on some of at most four wires."""
    diagram = identity(data.draw(st.integers(2, 3)))
    for box in data.draw(st.lists(boxes, min_size=1, max_size=5)):
        spare = len(diagram.cod) - len(box.dom)
        if spare >= 0 and 0 < spare + len(box.cod) <= 4:
            left = data.draw(st.integers(0, spare))
            diagram = diagram >> identity(left) @ box @ identity(spare - left)
    return diagram


def gates(peer):
    rotations = st.builds(lambda name, phase: getattr(peer, name)(phase), st.sampled_from(["Rx", "Ry", "Rz"]), PHASES)
    single = rotations | st.sampled_from([peer.H, peer.X, peer.Y, peer.Z, peer.S, peer.T])
    controlled = st.builds(peer.Controlled, single, st.sampled_from([1, -1, 2, -2]))
    others = [peer.SWAP, peer.CCX, peer.Controlled(peer.CY, -1), peer.Ket(1), peer.Bra(0), peer.Sqrt(2)]
    daggers = [peer.S.dagger(), peer.T.dagger(), peer.S.r, peer.Y.l, peer.Rz(0.1).r, peer.Ry(0.1).r]
    return single | controlled | st.sampled_from([*others, *daggers, peer.Scalar(0.5j)])


@settings(max_examples=40)
@given(data=st.data())
def test_a_circuit_keeps_its_value(peer, data):
    read, write = converters(peer)
    theirs = peer.H @ peer.Id(0) @ stacked(data, peer.Id, gates(peer))
    ours, expected = read(theirs), value(theirs)
    assert_close(evaluate(ours, dims=2), expected)
    assert_close(value(back := write(Diagram.from_json(ours.to_json()))), expected)
    assert_close(evaluate(read(back), dims=2), expected)
    assert_close(value(write(ours.dagger())), evaluate(ours.dagger(), dims=2))


def test_gates_that_differ_stay_different_and_come_back(peer):
    read, write = converters(peer)
    theirs = [peer.Rz(0.1), peer.Rz(0.2), peer.S, peer.S.dagger(), peer.Ket(0), peer.Ket(1), peer.Bra(1), peer.CX]
    theirs += [peer.CRz(0.3), peer.CCX]
    assert [write(read(gate)).boxes[0] for gate in theirs] == theirs
    assert len({*map(read, [*theirs, peer.Controlled(peer.X, -1)])}) == len(theirs) + 1
    assert [*map(read, [peer.CRz(0.1), peer.H, peer.CCX])] == [Gate("CRz", 0.1), Gate("H"), Gate("CCX")]
    for gate in peer.S, peer.Ket(1), peer.Controlled(peer.T):
        assert read(gate.dagger()) == read(gate).dagger()
    assert len(read(peer.Controlled(peer.X, 30)).boxes[0].dom) == 2


@pytest.mark.parametrize(
    "gate",
    [Gate("CSWAP"), Gate("CCU1", 0.3), Gate("T").dagger() @ Gate("CS").dagger(), Gate("CCY").conjugate()],
    ids=str,
)
def test_a_gate_that_the_peer_would_get_wrong_goes_as_its_array(peer, gate):
    write, turns = converters(peer)[1], Gate("Rx", 0.1) @ Gate("Ry", 0.2) @ Gate("H")
    circuit = Ket(1, 0, 0) >> turns >> gate >> turns
    for ours in circuit, double(circuit) >> Measure(qubit**3):
        assert_close(value(write(ours)), evaluate(ours))


def test_a_circuit_of_swaps_stays_a_circuit(peer):
    read, write = converters(peer)
    assert_close(value(write(read(peer.SWAP))), value(peer.SWAP))


def test_a_box_that_only_has_a_gates_name_keeps_its_own_value(peer):
    ours = Box("Rz", qubit, qubit, params=[0.1], data=[[1, 2j], [3, 4]]) >> Box("H", qubit, qubit, data=np.eye(2))
    ours = ours.conjugate() @ Cap(qubit, qubit.l) >> Spider(qubit, 2, 1, "X", 0.25) @ qubit.l
    assert_close(value(converters(peer)[1](ours)), evaluate(ours))


def test_a_mixed_circuit_keeps_its_value(peer):
    read, write = converters(peer)
    theirs = peer.Ket(0, 0, 1) >> peer.Rx(0.1) @ peer.H @ peer.Ry(0.3) >> peer.CX @ peer.S >> peer.qubit @ peer.CRx(0.2)
    theirs = theirs >> peer.Measure() @ peer.Discard() @ peer.qubit
    ours = read(theirs)
    assert ours.cod == qubit @ double(qubit)
    assert_close(evaluate(ours), value(theirs))
    assert_close(value(write(ours)), value(theirs))
    assert read(write(ours)) == ours

    noisy = Box("flip", qubit, qubit, data=[[0.9, 0.1], [0.2, 0.8]]) >> Measure(qubit).dagger()
    ours = 0.5 * ours @ Discard(qubit).dagger() >> noisy @ double(Gate("CX")) >> double(Gate("CH").on(2, 0, of=3))
    ours = ours >> Measure(qubit) @ double(qubit) @ Measure(qubit) >> qubit @ Swap(double(qubit), qubit)
    assert_close(value(write(ours)), evaluate(ours))
    assert_close(evaluate(read(write(ours))), evaluate(ours))


def test_discopys_measurement_may_keep_its_qubit():
    quantum = pytest.importorskip("discopy.quantum")
    ours = from_discopy(quantum.Measure(destructive=False) >> quantum.Discard() @ quantum.bit)
    assert_close(evaluate(double(Ket(0) >> Gate("Ry", 1 / 6)) >> ours), np.array([0.75, 0.25]))


def test_an_ansatzs_symbols_can_be_given_values_on_either_side():
    lambeq, _ = pytest.importorskip("lambeq"), pytest.importorskip("sympy")
    sentence = to_lambeq(parse("owls hoot", {"owls": "n", "hoot": "n.r @ s"}))
    ansatz = lambeq.Sim14Ansatz({lambeq.AtomicType.NOUN: 1, lambeq.AtomicType.SENTENCE: 1}, n_layers=1)
    theirs = ansatz(lambeq.RemoveCupsRewriter()(sentence))
    symbols = sorted(theirs.free_symbols)
    phases = np.linspace(0.1, 0.9, len(symbols)).tolist()
    expected, ours = value(theirs.lambdify(*symbols)(*phases)), from_lambeq(theirs)
    assert_close(evaluate(ours.subs({s.name: phase for s, phase in zip(symbols, phases, strict=True)})), expected)
    assert_close(value(to_lambeq(ours).lambdify(*symbols)(*phases)), expected)


def test_discopys_symbols_sums_and_classical_gates():
    quantum, sympy = pytest.importorskip("discopy.quantum"), pytest.importorskip("sympy")
    x = sympy.Symbol("x")
    theirs = quantum.CU1(x) @ quantum.scalar(x) + quantum.CRx(2 * x)
    expected = value(quantum.CU1(0.2)) * 0.2 + value(quantum.CRx(0.4))
    assert_close(evaluate(from_discopy(theirs).subs({x: 0.2})), expected)
    assert from_discopy(to_discopy(from_discopy(theirs))) == from_discopy(theirs)
    bits = quantum.Bits(1, 0) >> quantum.Copy() @ quantum.bit
    assert_close(evaluate(from_discopy(bits)), value(bits))


def zx_value(diagram):
    """PyZX's matrix has a row for each output."""
    matrix = diagram.to_pyzx().to_matrix()
    return matrix.T.reshape((2,) * (len(diagram.dom) + len(diagram.cod)))


@settings(max_examples=40)
@given(data=st.data())
def test_a_zx_diagram_keeps_its_value(zx, data):
    pytest.importorskip("pyzx")
    phases = st.sampled_from([Fraction(eighths, 8) for eighths in (0, 1, 2, 4, -3)])
    legs = st.sampled_from([(0, 1), (1, 0), (1, 1), (1, 2), (0, 2)])
    spiders = st.builds(lambda cls, legs, phase: cls(*legs, phase), st.sampled_from([zx.Z, zx.X]), legs, phases)
    boxes = spiders | st.sampled_from([zx.H, zx.SWAP, zx.scalar(0.5j)])
    theirs = zx.X(2, 1, Fraction(1, 4)) @ stacked(data, lambda width: zx.Id(zx.PRO(width)), boxes)
    ours, expected = from_discopy(theirs), zx_value(theirs)
    assert_close(evaluate(ours, dims=2), expected)
    assert_close(zx_value(to_discopy(ours)), expected)
    assert equivalent(from_discopy(to_discopy(normalize(ours))), ours)


def test_zx_spiders_are_coloured_spiders_in_half_turns(zx):
    quantum = pytest.importorskip("discopy.quantum")
    assert from_discopy(zx.X(1, 2, 0.25)) == Spider(qubit, 1, 2, "X", 0.5)
    assert to_discopy(Spider(qubit, 1, 2, "X", 0.5)) == zx.X(1, 2, 0.25)
    assert len({*map(from_discopy, [zx.Z(1, 2), zx.X(1, 2), zx.Y(1, 2), zx.scalar(0.5), zx.scalar(2)])}) == 5
    circuit = quantum.Ket(0, 1) >> quantum.H @ quantum.T >> quantum.CX
    assert_close(evaluate(from_discopy(zx.circuit2zx(circuit)), dims=2), value(circuit))
