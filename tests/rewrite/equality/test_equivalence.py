import gc
import random
from functools import reduce
from itertools import combinations, permutations, product
from operator import add, matmul, rshift

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Box, Cap, Cup, CupcapError, Diagram, Id, Spider, Sum, Swap, Ty, Word, derive, equivalent, normalize
from cupcap.errors import LimitError
from cupcap.rewrite.equality import refinement
from tests.oracle import dense_value, diagrams, n, s

f, g, h, k = (Box(name, n, n) for name in "fghk")
a, b = Word("a", n), Word("b", n)
seeds = st.integers(0, 2**32).map(random.Random)


def network(edges, outputs=()):
    """A word for each `(name, *vertices)`, and a spider for each vertex."""
    legs, parts = {}, []
    for at, (name, *vertices) in enumerate(edges):
        parts.append((Word(name, n ** len(vertices)), [], [(at, leg) for leg in range(len(vertices))]))
        for leg, vertex in enumerate(vertices):
            legs.setdefault(vertex, []).append((at, leg))
    for vertex in {*legs, *outputs}:
        ins, outs = legs.get(vertex, []), [at for at, v in enumerate(outputs) if v == vertex]
        parts.append((Spider(n, len(ins), len(outs)), ins, outs))
    return Diagram.wired(Ty(), [], parts, range(len(outputs)))


def undirected(graph, seed=0):
    edges = [("e", *pair) for edge in graph.edges for pair in (edge, edge[::-1])]
    random.Random(seed).shuffle(edges)
    return network(edges)


def chain(parts):
    return reduce(rshift, parts)


@given(diagrams(sums=2))
def test_a_diagram_is_equivalent_to_every_step_of_its_derivation(diagram):
    assert all(equivalent(diagram, step.diagram) for step in derive(diagram)[::3])
    assert equivalent(normalize(diagram), diagram.dagger().dagger())
    assert equivalent(diagram, diagram >> Sum([Id(diagram.cod)]))


@settings(max_examples=300)
@given(seeds)
def test_against_brute_force(rng):
    count = rng.randint(1, 5)
    edges = [(rng.choice("eef"), *rng.choices(range(count), k=2)) for _ in range(rng.randint(0, 7))]
    outputs = rng.choices(range(count), k=rng.randint(0, 2))
    others = rng.sample(edges, len(edges))
    if len(others) > 1 and rng.random() < 0.7:
        (p, u, v), (q, x, y) = others[:2]
        others[:2] = (p, u, y), (q, x, v)
    expected = any(
        sorted((name, to[u], to[v]) for name, u, v in edges) == sorted(others) and [to[v] for v in outputs] == outputs
        for to in permutations(range(count))
    )
    assert equivalent(network(edges, outputs), network(others, outputs)) == expected


@settings(max_examples=40)
@given(st.integers(0, 999), st.integers(0, 999), st.sampled_from([6, 8, 10]))
def test_regular_graphs_against_networkx(first, second, size):
    one, other = (nx.random_regular_graph(3, size, seed) for seed in (first, second))
    assert equivalent(undirected(one), undirected(other, 1)) == nx.is_isomorphic(one, other)
    assert equivalent(undirected(one), undirected(one, 1))


def test_graphs_that_refinement_cannot_tell_apart():
    def torus(steps):
        return nx.Graph(((x, y), ((x + i) % 4, (y + j) % 4)) for x, y in product(range(4), repeat=2) for i, j in steps)

    shrikhande, rook = torus([(0, 1), (1, 0), (1, 1)]), torus([(0, 1), (0, 2), (1, 0), (2, 0)])
    triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    for one, other in [(shrikhande, rook), (triangles, nx.cycle_graph(6))]:
        assert not equivalent(undirected(one), undirected(other))
        assert equivalent(undirected(one) @ undirected(other), undirected(other, 1) @ undirected(one, 2))
        assert not equivalent(undirected(one) @ undirected(other), undirected(other, 1) @ undirected(other, 2))


def test_search_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr(refinement, "MAX_SEARCH", 100)
    complete = nx.Graph(combinations(range(14), 2))
    assert equivalent(undirected(complete), undirected(complete, 1))
    with pytest.raises(LimitError, match="100 steps of search"):
        equivalent(Sum([undirected(complete)]), undirected(complete, 1))


def test_large_diagrams_need_no_search(monkeypatch):
    monkeypatch.setattr(refinement, "MAX_SEARCH", 0)
    boxes = random.Random(0).choices([f, g], k=2000)
    assert equivalent(chain(boxes).trace(), chain(boxes[700:] + boxes[:700]).trace())
    assert not equivalent(chain(boxes), chain(boxes[::-1]))
    words = [a >> box for box in boxes]
    assert equivalent(*(reduce(matmul, row) >> Spider(n, 2000, 1) for row in (words, words[::-1])))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (n @ Cap(n.r, n) >> Cup(n, n.r) @ n, Id(n)),
        (Swap(n, n) >> Spider(n, 2, 1), Spider(n, 2, 1)),
        (f.trace() @ g, g @ f.trace()),
        (Id(n).trace(), Spider(n, 0, 1) >> Spider(n, 1, 0)),
        (f + g, g + f),
        (f + f, 2 * f),
        (f + g - g, f),
        (f - f, Sum([], n, n)),
        (0 * f, (g - g) >> h),
        (2 * (f + g), 2 * g + 2 * f),
        (0.1 * f + 0.2 * f, 0.3 * f),
        (1j * (1j * f), -f),
        ((f + g) @ (h + k), f @ h + g @ k + g @ h + f @ k),
        ((f + g).transpose(), g.transpose() + f.transpose()),
        (Sum([f >> Sum([g])]) >> h, f >> g >> h),
        ((Id(n) + f).trace(), Spider(n, 0, 0) + f.trace()),
        ((f + g) >> (f - g), (f >> f) - (g >> g) + (g >> f) - (f >> g)),
    ],
)
def test_equal_by_the_laws(one, other):
    assert equivalent(one, other) and equivalent(other, one)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (Swap(n, n), Id(n @ n)),
        (Id(n), Id(n.r)),
        (f, f.dagger()),
        (f, Box("f", n, n, role="verb")),
        (f @ Spider(n, 0, 0), f),
        (Spider(n, 0, 0), Spider(s, 0, 0)),
        (Spider(n, 1, 0) >> Spider(n, 0, 1), Id(n)),
        (a >> Spider(n, 1, 2), a @ a),
        (f + f, f),
        (10**30 * f, (10**30 + 1) * f),
        (1e-30 * f, 0 * f),
        (f + 1e-20 * g, f),
        ((f + g) >> (f - g), (f >> f) - (g >> g)),
        ((a + b) >> Spider(n, 1, 2), (a + b) @ (a + b)),
    ],
)
def test_different(one, other):
    assert not equivalent(one, other) and not equivalent(other, one)


def polynomial(rng, depth):
    """A random expression in f and g, and the coefficient of each word in its expansion."""
    if not depth:
        box, factor = rng.choice([f, g]), rng.choice([1, 1, -1, 2])
        return factor * box, [(box.name, factor)]
    (one, these), (other, those) = polynomial(rng, depth - 1), polynomial(rng, rng.randrange(depth))
    if rng.random() < 0.5:
        return one + other, these + those
    return one >> other, [(u + v, x * y) for u, x in these for v, y in those]


@given(seeds)
def test_sums_against_their_expansions(rng):
    diagram, words = polynomial(rng, rng.randint(1, 4))
    rng.shuffle(words)
    if rng.random() < 0.5:
        words[0] = words[0][0][::-1], words[0][1]
    expanded = reduce(add, [factor * chain([Box(name, n, n) for name in word]) for word, factor in words])
    same = np.allclose(dense_value(diagram), dense_value(expanded), rtol=1e-9, atol=1e-9)
    assert equivalent(diagram, expanded) == same


@pytest.mark.parametrize("repeated", [False, True])
def test_thirty_sums_stay_factored(repeated):
    verbs = [Box(f"v{0 if repeated else at}", n, n) for at in range(30)]
    pairs = [(verb >> f, f >> verb) for verb in verbs]
    sums = [x + y for x, y in pairs]
    assert equivalent(chain(sums), chain([0.5 * (2 * y + 2 * x) for x, y in pairs]))
    assert equivalent(chain(sums), reduce(add, [chain([*sums[:9], term, *sums[10:]]) for term in pairs[9]]))
    assert not equivalent(chain(sums), chain([*sums[:9], pairs[9][0], *sums[10:]]))
    assert not equivalent(chain([*sums[:15], g, *sums[15:]]), chain([*sums[:16], g, *sums[16:]]))
    assert not equivalent(chain(sums), 2 * chain(sums))


def test_thirty_sums_bent_inside_or_outside():
    verbs = [Box(f"v{at}", n, n) for at in range(30)]
    outside, inside = [(v + f).transpose() for v in verbs], [v.transpose() + f.transpose() for v in verbs]
    assert equivalent(chain(outside), chain(inside))


@pytest.mark.parametrize("weight", [1, 0.3, 2**0.5, 1 + 2j])
def test_thirty_sums_factored_in_two_ways(weight):
    gate = Box("gate", n @ n, n @ n)
    terms = [(Box(f"v{at}", n, n), weight * g) for at in range(30)]
    ours, theirs = [(x + y) @ h >> gate for x, y in terms], [(x @ h >> gate) + (y @ h >> gate) for x, y in terms]
    assert equivalent(chain(ours), chain(theirs))
    assert not equivalent(chain(ours), chain([*theirs[1:], theirs[0]]))


@settings(max_examples=40)
@given(diagrams(sums=1, depth=8), seeds)
def test_distributing_any_context_over_a_sum(context, rng):
    x, y = (Box(name, context.cod, context.cod) for name in "xy")
    padding = chain([f + g] * 6)
    factored = (context >> (x + 2 * y) >> x) @ padding
    terms = [context >> x >> x, 2 * (context >> y >> x)]
    rng.shuffle(terms)
    assert equivalent(factored, Sum(terms) @ padding)
    assert not equivalent(factored, (Sum(terms) + (context >> x >> y)) @ padding)


def test_many_terms_each_with_its_own_sum(monkeypatch):
    monkeypatch.setattr(refinement, "MAX_SEARCH", 0)
    boxes = [Box(f"v{at}", n, n) for at in range(300)]
    assert equivalent(Sum((x + f) >> g for x in boxes), Sum(x >> g for x in boxes) + 300 * (f >> g))


def test_shared_brackets_are_compared_once():
    def tower(word, crossed):
        for _ in range(60):
            shared = Sum([word])
            word = shared @ (shared >> f) >> (Swap(n, n) if crossed else n @ n) >> Spider(n, 2, 1)
        return word

    assert equivalent(tower(a, True), tower(a, False))
    assert not equivalent(tower(a, True), tower(b, True))


def test_bad_arguments_are_named():
    with pytest.raises(CupcapError, match="equivalent needs a diagram"):
        equivalent(f, "f")
    with pytest.raises(LimitError, match="float cannot hold"):
        equivalent(1e-200 * (1e-200 * f), 1e-200 * (1e-200 * g))
    assert not equivalent(1e200 * f + 1e-200 * g, 1e200 * f + 2e-200 * g)
    assert gc.isenabled()
