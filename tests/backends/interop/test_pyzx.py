import random
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

from cupcap import Box, Cap, Cup, DiagramError, Id, Spider, Swap, Theory, Ty, evaluate, from_pyzx, prove, to_pyzx

zx = pytest.importorskip("pyzx")
q = Ty("qubit")
Z, X, H_BOX, Z_BOX = (zx.VertexType[name] for name in ("Z", "X", "H_BOX", "Z_BOX"))


def matrix(diagram):
    return np.asarray(evaluate(diagram, dims=2)).reshape(2 ** len(diagram.dom), -1).T


def assert_kept(graph):
    expected, diagram = graph.to_matrix(strategy="naive"), from_pyzx(graph)
    assert_allclose(matrix(diagram), expected, atol=1e-9)
    assert_allclose(to_pyzx(diagram).to_matrix(strategy="naive"), expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_circuits_keep_their_matrices_before_and_after_pyzx_reduces_them(seed):
    random.seed(seed)
    circuit = zx.generate.CNOT_HAD_PHASE_circuit(3, 14, p_had=0.3, p_t=0.3)
    assert_allclose(matrix(from_pyzx(circuit)), circuit.to_matrix(), atol=1e-9)
    assert_kept(graph := circuit.to_graph())
    assert to_pyzx(from_pyzx(graph)).num_vertices() == graph.num_vertices()
    zx.full_reduce(graph)
    assert_kept(graph)
    assert_allclose(to_pyzx(from_pyzx(graph)).to_matrix(), circuit.to_matrix(), atol=1e-9)


@settings(max_examples=60)
@given(st.data())
def test_any_graph_keeps_its_matrix(data):
    graph = zx.Graph("multigraph")
    graph.set_auto_simplify(False)
    kinds = data.draw(st.lists(st.sampled_from([Z, X, X, H_BOX, Z_BOX]), min_size=1, max_size=4))
    phases = st.integers(0, 11).map(lambda sixths: Fraction(sixths, 6))
    inner = [
        graph.add_vertex(kind, 0, row, 0 if kind == Z_BOX else data.draw(phases)) for row, kind in enumerate(kinds, 1)
    ]
    for vertex in (vertex for vertex in inner if graph.type(vertex) == Z_BOX):
        zx.utils.set_z_box_label(graph, vertex, 2 - 1j)
    vertices, edges = st.sampled_from(inner), st.sampled_from([zx.EdgeType.SIMPLE, zx.EdgeType.HADAMARD])
    for one, other in data.draw(st.lists(st.tuples(vertices, vertices), max_size=3)):
        if one != other or graph.type(one) in (Z, X):
            graph.add_edge((one, other), data.draw(edges))
    for row, setter in (0, graph.set_inputs), (9, graph.set_outputs):
        ends = [graph.add_vertex(qubit=at, row=row) for at in range(data.draw(st.integers(0, 1)))]
        setter(tuple(ends))
        for end in ends:
            graph.add_edge((end, data.draw(vertices)), data.draw(edges))
    graph.scalar.add_power(data.draw(st.integers(-3, 3)))
    graph.scalar.add_phase(data.draw(phases))
    graph.scalar.add_node(Fraction(1, 3))
    expected, diagram = graph.to_matrix(strategy="naive"), from_pyzx(graph)
    assert_allclose(matrix(diagram), expected, atol=1e-9)
    if Z_BOX not in kinds:
        assert_allclose(to_pyzx(diagram).to_matrix(strategy="naive"), expected, atol=1e-9)


H = Box("Hadamard", q, q, data=np.array([[1, 1], [1, -1]]) / np.sqrt(2))
SKEW = Box("skew", q, q, data=[[1, 2j], [0, -3]])


@pytest.mark.parametrize(
    "diagram",
    [
        Id(),
        Id(q @ q),
        Swap(q, q),
        H,
        H >> H,
        H.trace(),
        Cup(q, q.r),
        Cap(q.r, q) >> q.r @ H,
        Spider(q, 0, 0),
        Spider(q, 1, 3, "Z", 0.3) >> Spider(q, 3, 1, "X", 0.125),
        (Spider(q, 2, 2, "X", 1) >> q @ H).trace(),
        (0.3 - 2j) * Spider(q, 1, 2, "X"),
        0 * Id(q),
        -3 * Id(q),
        SKEW >> SKEW.dagger() >> H,
        H + SKEW,
    ],
    ids=str,
)
def test_our_diagrams_keep_their_matrices(diagram):
    assert_allclose(to_pyzx(diagram).to_matrix(strategy="naive"), matrix(diagram), atol=1e-9)
    assert_allclose(to_pyzx(diagram).to_matrix(), matrix(diagram), atol=1e-9)


def test_a_w_node():
    graph = zx.Graph()
    start, ends = graph.add_vertex(row=0), [graph.add_vertex(qubit=at, row=3) for at in (0, 1)]
    w_in, w_out = graph.add_vertex(zx.VertexType.W_INPUT, 0, 1), graph.add_vertex(zx.VertexType.W_OUTPUT, 0, 2)
    graph.add_edge((w_in, w_out), zx.EdgeType.W_IO)
    graph.add_edges([(start, w_in), *((w_out, end) for end in ends)])
    graph.set_inputs((start,))
    graph.set_outputs(tuple(ends))
    assert_allclose(matrix(from_pyzx(graph)), graph.to_matrix())


def test_a_scalar_stays_exact_past_the_range_of_floats():
    graph = zx.Graph()
    graph.scalar.add_power(-5001)
    graph.scalar.add_phase(Fraction(3, 4))
    back = to_pyzx(from_pyzx(graph)).scalar
    assert (back.power2, back.phase, back.floatfactor) == (-5001, Fraction(3, 4), 1)


def test_symbolic_phases():
    a = pytest.importorskip("sympy").Symbol("a")
    diagram = Spider(q, 1, 1, "X", a / 2 + Fraction(1, 4))
    graph = to_pyzx(diagram)
    assert from_pyzx(graph) == diagram
    graph.scalar.add_phase(zx.symbolic.new_var("a", False))
    assert_allclose(matrix(from_pyzx(graph).subs({a: 0.5})), 1j * matrix(diagram.subs({a: 0.5})), atol=1e-9)


def test_the_shipped_rules_apply_to_a_converted_circuit():
    circuit = zx.Circuit.from_qasm('OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[2];\ncx q[0],q[1];\ncx q[0],q[1];')
    assert prove(from_pyzx(circuit), Id(q @ q), Theory.load("phase_free_zx").rules).check()


def test_what_cannot_be_kept_is_refused():
    unknown, grounded, loose = zx.Graph(), zx.Graph(), zx.Graph()
    unknown.scalar.set_unknown()
    grounded.add_vertex(Z, ground=True)
    loose.add_edge((loose.add_vertex(), loose.add_vertex(Z)))
    for graph, message in (unknown, "unknown"), (grounded, "grounded"), (loose, "auto_detect_io"), ("x", "a str"):
        with pytest.raises(DiagramError, match=message):
            from_pyzx(graph)
    for diagram in Box("f", q, q), Spider(q, 1, 1, "red"), Box("f", q, q, data=np.eye(3)):
        with pytest.raises(DiagramError, match="PyZX"):
            to_pyzx(diagram)
