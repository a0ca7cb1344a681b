import copy
import pickle
import random

import networkx as nx
import numpy as np
from hypothesis import given, strategies as st

import cupcap
from cupcap import Box, Diagram, Functor, Ty
from tests.oracle import assert_close, dense_value, diagrams, diagrams_with_values, n, s
from tests.reprs import read_back


@given(diagrams_with_values(sums=2))
def test_the_graph_has_the_value_of_the_layers(case):
    diagram, value = case
    assert_close(dense_value(diagram), value)


@given(diagrams_with_values(sums=1))
def test_the_dagger_is_the_conjugate_transpose(case):
    diagram, value = case
    inputs = len(diagram.dom)
    expected = np.moveaxis(value, range(inputs), range(len(diagram.cod), value.ndim)).conj()
    assert_close(dense_value(diagram.dagger()), expected)
    assert diagram.dagger().dagger() == diagram


@given(diagrams_with_values(depth=5), st.booleans())
def test_the_transpose_reverses_every_axis_without_conjugating(case, left):
    diagram, value = case
    assert_close(dense_value(diagram.transpose(left)), value.T)


@given(diagrams(sums=2))
def test_every_written_form_reads_back(diagram):
    for form in (diagram, cupcap.normalize(diagram)):
        assert read_back(form) == form
        assert Diagram.from_json(form.to_json()) == form
        assert Diagram.from_graph(form.graph) == form
        assert pickle.loads(pickle.dumps(form)) == copy.deepcopy(form) == form


@given(diagrams(sums=1), st.integers(0, 99))
def test_equality_ignores_the_order_of_nodes(diagram, seed):
    nodes = list(diagram.graph.nodes(data=True))
    random.Random(seed).shuffle(nodes)
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(nodes)
    graph.add_edges_from(diagram.graph.edges(keys=True, data=True))
    shuffled = Diagram.from_graph(graph)
    assert shuffled == diagram
    assert hash(shuffled) == hash(diagram)


@given(st.text("fg", min_size=1, max_size=8), st.text("fg", min_size=1, max_size=8))
def test_rings_are_equal_exactly_when_one_is_a_rotation_of_the_other(a, b):
    def ring(names):
        parts = [(Box(name, n, n), [at], [(at + 1) % len(names)]) for at, name in enumerate(names)]
        return Diagram.wired(Ty(), [], parts, [])

    assert (ring(a) == ring(b)) == (len(a) == len(b) and a in b + b)
    assert ring(a) == ring(a[1:] + a[0])


@given(diagrams(sums=1, depth=8), st.sampled_from([Ty(), s, n @ s.r, s.l]))
def test_functors_respect_daggers_and_normal_forms(diagram, image):
    functor = Functor({n: image})
    assert functor(diagram).cod == functor(diagram.cod)
    assert functor(diagram.dagger()) == functor(diagram).dagger()
    assert Functor()(diagram) == diagram
    direct, normalised = functor(diagram).wiring.shape, functor(cupcap.normalize(diagram)).wiring.shape
    assert (direct.inputs, direct.legs, direct.outputs) == (normalised.inputs, normalised.legs, normalised.outputs)
