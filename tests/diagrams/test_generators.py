import json
import pickle
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

from cupcap import Box, CupcapError, Diagram, Frame, Functor, Generator, Id, Spider, Sum, Ty, Word
from tests.oracle import assert_close, dense_value, n, s
from tests.reprs import read_back
from tests.strategies import open_diagrams

f, g = Box("f", n, n), Box("g", n, n)


class Turn(Box):
    kind = "test turn"

    def __init__(self, angle):
        super().__init__("turn", n, n, params=[angle])


@given(open_diagrams(2, sums=True))
def test_every_form_keeps_the_diagram(diagram):
    assert Diagram.from_json(diagram.to_json()) == diagram
    assert Diagram.from_graph(diagram.graph) == diagram
    assert read_back(diagram) == diagram
    assert pickle.loads(pickle.dumps(diagram)) == diagram
    assert Functor()(diagram) == diagram.dagger().dagger() == diagram.conjugate().conjugate() == diagram
    assert diagram.dagger().conjugate() == diagram.conjugate().dagger()


@given(open_diagrams(2, sums=True))
def test_the_conjugate_and_the_dagger_have_their_values(diagram):
    value, ins = dense_value(diagram), len(diagram.dom)
    assert_close(dense_value(diagram.conjugate()), value.conj())
    assert_close(dense_value(diagram.dagger()), np.moveaxis(value, range(ins), range(-ins, 0)).conj())


@given(open_diagrams())
def test_a_functor_that_doubles_wires_keeps_composition(diagram):
    doubled = Functor({n: n @ s})
    assert doubled(diagram >> diagram.dagger()) == doubled(diagram) >> doubled(diagram).dagger()


@pytest.mark.parametrize("colour", ["Z", "X"])
@pytest.mark.parametrize("legs", [(0, 0), (1, 0), (1, 1), (2, 1), (0, 3)])
def test_a_spider_on_a_qubit_is_that_of_the_zx_calculus(colour, legs):
    zero, one = np.eye(2) if colour == "Z" else np.array([[1, 1], [1, -1]]) / 2**0.5
    zeros, ones = np.array(1.0), np.array(1j)
    for _ in range(sum(legs)):
        zeros, ones = np.multiply.outer(zeros, zero), np.multiply.outer(ones, one)
    assert_close(dense_value(Spider(n, *legs, colour, 0.5)), zeros + ones)


def test_what_tells_generators_apart():
    different = [
        f,
        f.conjugate(),
        f.dagger(),
        f.dagger().conjugate(),
        Box("f", n, n, params=[1]),
        Box("f", n, n, params=[1, 1]),
        Box("f", n, n, data=np.eye(2)),
        Box("f", n, n, data=np.eye(2).ravel()),
        Box("f", n, n, data=2 * np.eye(2)),
        Box("f^(l)", n, n),
        f.replace(sides=["l"]),
        Frame("f", n, n),
        Frame("f", n, n, f),
        Frame("f", n, n, f, g),
        Frame("f", n, n, g, f),
        Spider(n, 1, 1),
        Spider(n, 1, 1, "X"),
        Spider(n, 1, 1, phase=0.5),
        Spider(n, 1, 1, "red"),
        Spider(n, 1, 1, "red").conjugate(),
        Turn(1),
        Box("turn", n, n, params=[1]),
        Id(Ty("k2")),
        Id(Ty.bond(2)),
    ]
    assert (
        len(set(different)) == len({Diagram.from_json(d.to_json()) for d in different} | {*different}) == len(different)
    )
    assert Spider(n, 1, 1, "Z", 2) == Spider(n, 1, 1)
    assert Spider(n, 1, 1, "X", -0.1) == Spider(n, 1, 1, "X", 1.9) == Spider(n, 1, 1, "X", Fraction(19, 10))
    assert Box("f", n, n, params=[np.float32(0.5)], data=[[1, 0]]) == Box("f", n, n, params=[0.5], data=[[1.0, -0.0]])
    assert Frame("F", n, n, f @ n >> n @ g) == Frame("F", n, n, f @ g)


def test_data_is_copied_and_frozen():
    array = np.eye(2)
    box = Box("f", n, n, data=array)
    array[0, 0] = 5
    assert box.data[0, 0] == 1
    assert not box.data.flags.writeable


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float32, np.complex64, complex])
def test_json_keeps_the_number_type_of_data(dtype):
    data = Diagram.from_json(Word("x", n @ n, data=np.array([[1, 0.3], [0, 1]]).astype(dtype).T).to_json()).data
    assert data.dtype == dtype
    assert np.array_equal(data, np.array([[1, 0], [0.3, 1]]).astype(dtype))


def test_symbols_are_stored_and_substituted_everywhere():
    sympy = pytest.importorskip("sympy")
    x, y = sympy.Symbol("x", real=True), sympy.Symbol("y")

    def build(x, y):
        inner = Box("r", n, n, params=[2 * x + y**2]).dagger() + Spider(n, 1, 1, "X", x + 1)
        return Word("v", n, data=[x, 1]) >> Frame("F", n, n, inner, params=[y]) >> Turn(x / 2).conjugate()

    diagram = build(x, y)
    assert diagram.free_symbols == {x, y}
    assert Diagram.from_json(diagram.to_json()) == diagram
    assert diagram.subs({x: 0.5, "y": 3}) == build(0.5, 3)
    assert diagram.subs({x: y, y: x}) == build(y, x)
    assert diagram.subs({x: Fraction(1, 3)}).free_symbols == {y}
    odd = Box("r", n, n, params=[sympy.sqrt(2) * sympy.pi * sympy.cos(0.25 * x) / y + sympy.exp(sympy.I * x)])
    assert Diagram.from_json(odd.to_json()) == odd == read_back(odd, **vars(sympy))
    with pytest.raises(CupcapError, match="must be a finite number"):
        diagram.subs({x: "1 + 1"})
    with pytest.raises(CupcapError, match="no type, fraction"):
        Diagram.from_json(odd.to_json().replace('"cos"', '"sympify"'))


def test_a_functor_enters_frames_and_keeps_what_boxes_carry():
    turn = Turn(2)
    mapped = Functor({n: s}, lambda box: Id(s) if box == f else None)(Frame("F", n, n, f >> turn))
    assert mapped == Frame("F", s, s, turn.replace(dom=s, cod=s))
    assert isinstance(mapped.boxes[1], Turn)
    assert Functor({}, {"F": g, Spider(n, 1, 1, "X"): f})(Frame("F", n, n, f) >> Spider(n, 1, 1, "X")) == g >> f
    assert Functor({}, {f: g >> f})(f.conjugate()) == g.conjugate() >> f.conjugate()


def test_shared_frames_stay_shared():
    diagram = f
    for _ in range(60):
        diagram = Frame("F", n, n, diagram >> diagram)
    text = Functor({n: s})(diagram.conjugate().subs({})).to_json()
    assert len(text) < 30_000
    assert len(Diagram.from_json(text).boxes) == 121


def test_nesting_has_a_limit():
    diagram = f
    with pytest.raises(CupcapError, match="may nest 100 deep"):
        for _ in range(51):
            diagram = Frame("F", n, n, Sum([diagram]))
    assert Diagram.from_json(diagram.to_json()) == Functor()(diagram.dagger().dagger().conjugate().conjugate())
    assert str(diagram).count("F[") == 50


def test_only_what_is_new_needs_version_2():
    def version(diagram):
        return json.loads(diagram.to_json())["version"]

    assert version(Word("x^(2)", Ty("k2")) @ (2j * f + g.dagger()) @ Spider(n, 1, 2)) == 1
    for diagram in [f.conjugate(), Spider(n, 1, 1, "X"), Id(Ty.bond(2)), Word("x^(2)", n, role="verb"), Turn(1)]:
        assert version(diagram) == 2
        assert Diagram.from_json(diagram.to_json()) == diagram


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Box("f", n, n, params=["x"]), "parameter of .f. must be a finite number"),
        (lambda: Box("f", n, n, params=[float("nan")]), "finite"),
        (lambda: Box("f", n, n, data=[[1], [1, 2]]), "different lengths"),
        (lambda: Box("f", n, n, data=["a"]), "must hold numbers"),
        (lambda: Box("f", n, n, data=[np.inf]), "infinity"),
        (lambda: Spider(n, 1, 1, 3), "colour"),
        (lambda: Spider(n, 1, 1, "X", 1j), "real number"),
        (lambda: Spider(n, 1, 1, "X", [1]), "phase"),
        (lambda: Frame("F", n, n, "f"), "needs a diagram"),
        (lambda: f.replace(colour="X"), "no colour"),
        (lambda: Word("x", n.r @ s, arguments=["agent"]), "subject, object"),
        (lambda: Generator(n, n), "no known kind"),
        (lambda: type("Other", (Box,), {"kind": "cup"}), "taken"),
        (lambda: Diagram.from_json(Turn(1).to_json().replace("test turn", "twist")), "no kind of node called 'twist'"),
        (lambda: Diagram.from_json(f.to_json().replace('"name"', '"phase": 1, "name"')), "no attribute 'phase'"),
    ],
)
def test_what_is_not_understood_is_refused(make, message):
    with pytest.raises(CupcapError, match=message):
        make()


def test_a_graph_node_of_unknown_kind_is_refused():
    graph = nx.MultiDiGraph(Spider(n, 1, 2).graph)
    graph.nodes[0]["kind"] = "wasp"
    with pytest.raises(CupcapError, match="wasp"):
        Diagram.from_graph(graph)
