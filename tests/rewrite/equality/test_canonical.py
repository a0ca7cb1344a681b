from functools import reduce
from operator import matmul, rshift

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from cupcap import Box, CupcapError, Frame, Id, Spider, Sum, Swap, Ty, Word, canonical, equivalent
from tests.oracle import assert_close, dense_value, n, s
from tests.rewrite.equality.test_equivalence import network, undirected
from tests.rewrite.networks import Commuting, seeds, shuffled, spider_network
from tests.strategies import open_diagrams

f, g = Box("f", n, n), Box("g", n, n)


@given(open_diagrams(nesting=2, depth=12), seeds)
def test_the_order_of_nodes_and_of_spiders_legs_does_not_matter(diagram, rng):
    other = shuffled(diagram, rng)
    assert len({canonical(diagram), canonical(other)}) == 1
    assert equivalent(diagram, other)


@settings(max_examples=200)
@given(seeds)
def test_closed_networks_of_spiders_in_any_order(rng):
    diagram = reduce(matmul, [spider_network(rng, rng.randint(1, 12), width=1)] * rng.randint(1, 3))
    assert canonical(diagram) == canonical(shuffled(diagram, rng))


@settings(max_examples=5)
@given(seeds)
def test_small_diagrams_share_a_key_just_if_equivalent_and_then_a_value(rng):
    found = {}
    for diagram in [spider_network(rng, rng.randint(1, 3)) for _ in range(150)]:
        first = found.setdefault(canonical(diagram), diagram)
        assert equivalent(first, diagram)
        assert_close(dense_value(first), dense_value(diagram))
    distinct = [*found.values()][:30]
    assert not any(equivalent(one, other) for at, one in enumerate(distinct) for other in distinct[:at])


def test_every_graph_of_six_vertices_has_a_key_of_its_own():
    graphs = [graph for graph in nx.graph_atlas_g()[:209] if not list(nx.isolates(graph))]
    keys = [canonical(undirected(graph)) for graph in graphs]
    assert len(set(keys)) == len(graphs)
    assert keys == [canonical(undirected(graph, 1)) for graph in graphs]


@settings(max_examples=40)
@given(seeds)
def test_regular_digraphs_in_any_order(rng):
    size = rng.randint(2, 9)
    edges = [("e", *pair) for _ in range(rng.randint(1, 3)) for pair in enumerate(rng.sample(range(size), size))]
    assert canonical(network(edges)) == canonical(network(rng.sample(edges, len(edges))))


@pytest.mark.parametrize(
    "graph",
    [nx.complete_graph(12), nx.complete_bipartite_graph(7, 7), nx.hypercube_graph(4), nx.cycle_graph(200)],
    ids=str,
)
def test_symmetric_graphs_need_little_search(graph):
    assert canonical(undirected(graph)) == canonical(undirected(graph, 1))


def test_labels_that_share_a_hash():
    one, other = (Word("w", n, params=[value]) for value in (-1, -2))
    assert hash(one.key) == hash(other.key)
    assert canonical(one @ other >> Spider(n, 2, 1)) == canonical(other @ one >> Spider(n, 2, 1))
    assert canonical(one @ other) != canonical(other @ one)


def frame(*inside):
    return Frame("F", n, n, *inside)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (0.1 * (3 * f), 0.3 * f, True),
        (0 * f, 0 * g, True),
        (2 * f, 3 * f, False),
        (10**400 * f, 0.5 * f, None),
        (Id(n), Id(n.r), False),
        (Spider(n, 0, 0), Spider(s, 0, 0), False),
        (f, f.conjugate(), False),
        (Box("f", n, n, params=[1]), Box("f", n, n, params=[2]), False),
        (Box("f", n, n, data=np.eye(2)), Box("f", n, n, data=2 * np.eye(2)), False),
        (f + g, g + f, True),
        (frame(f >> Spider(n, 1, 1)), frame(f), True),
        (frame(2 * f) >> frame(3 * f), frame(3 * f) >> frame(2 * f), False),
        (frame(2 * f), 2 * frame(f), False),
        (frame(f, g), frame(g, f), False),
        (frame(f).dagger(), frame(f.dagger()), False),
        (frame(0 * f), frame(0 * Id(s)), False),
        (Swap(n, n) @ n >> Commuting(), Commuting(), True),
        (n @ Swap(n, n) >> Commuting(), Commuting(), False),
    ],
)
def test_keys_agree_with_equivalence(one, other, same):
    assert (canonical(one) == canonical(other)) == bool(same)
    assert same is None or equivalent(one, other) == same


def test_frames_are_equivalent_by_their_insides_but_not_linear():
    assert equivalent(frame((f + g) >> f), frame((g >> f) + (f >> f)))
    assert equivalent(frame(frame(f + f)), frame(frame(2 * f)))
    assert not equivalent(frame(f + g), frame(f) + frame(g))
    long = reduce(rshift, [f + g] * 12)
    assert equivalent(frame(long >> (f + g)), frame((long >> f) + (long >> g)))
    assert equivalent(frame(long - long + f), frame(f))
    assert not equivalent(frame(long >> f), frame(long >> g))


def test_symmetries_hold_among_many_sums():
    padding = reduce(rshift, [f + g] * 12)
    terms = [Word("a", n) @ Word(name, n) @ n for name in "bc"]
    one, other = Sum(terms) >> Commuting(), Sum([term >> Swap(n, n) @ n >> Commuting() for term in terms])
    assert equivalent(one >> padding, other >> padding)


def test_shared_frames_are_read_once():
    def tower(state):
        for _ in range(60):
            state = Frame("F", Ty(), n, state) @ Frame("G", Ty(), n, state) >> Spider(n, 2, 1)
        return state

    a, b = Word("a", n), Word("b", n)
    assert canonical(tower(a)) == canonical(tower(a >> Spider(n, 1, 1))) != canonical(tower(b))
    assert equivalent(tower(a), tower(a >> Spider(n, 1, 1)))


def test_bad_arguments_are_named():
    with pytest.raises(CupcapError, match="canonical needs a diagram"):
        canonical("f")
