"""Each semiring, dense and sparse, against loops over every value of every wire."""

import itertools
import math
import operator
import random
import tracemalloc
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import sparse

from cupcap import (
    Box,
    Cap,
    Cup,
    CupcapError,
    Frame,
    Id,
    LimitError,
    Scalar,
    Semiring,
    Spider,
    Sum,
    Ty,
    Word,
    compile,
    evaluate,
    evaluate_all,
    formula,
)
from cupcap.backends.contraction.batching import Column
from cupcap.diagrams.traversal import substitute
from tests.oracle import SIZES, layered, n, s, shape_of

inf = math.inf
# What evaluate is given; then add, multiply, zero and one; then the entries to draw from.
CASES = {
    "numbers": ("numbers", operator.add, operator.mul, 0, 1, [0, 0, 1, -2, 3]),
    "boolean": ("boolean", operator.or_, operator.and_, False, True, [False, True]),
    "tropical": ("tropical", min, operator.add, inf, 0, [inf, 0.0, 1.0, -2.5, 7.0]),
    "viterbi": ("viterbi", max, operator.mul, 0, 1, [0.0, 0.25, 0.5, 1.0, 0.9]),
    "log": ("log", np.logaddexp, operator.add, -inf, 0, [-inf, 0.0, -1.5, 2.0, -900.0]),
    "ufuncs": (Semiring(np.maximum, np.minimum, 0, 9), max, min, 0, 9, [0, 1, 4, 9]),
    "functions": (Semiring(math.lcm, math.gcd, 1, 0), math.lcm, math.gcd, 1, 0, [1, 2, 6, 15, 0]),
}
f, g, x = Box("f", n, n), Box("g", n, n), Word("x", n)


def by_loops(diagram, tensors, add, multiply, zero, one):
    """Multiply tables from wires' values to entries, one node at a time, with a table for cups and spiders too."""

    def entry(node, index):
        if node["kind"] == "box":
            box = Box(node["name"], *(node[side] for side in (["cod", "dom"] if node["dagger"] else ["dom", "cod"])))
            cut = len(node["dom"]) * node["dagger"]
            return tensors[box].item(index[cut:] + index[:cut])
        if node["kind"] == "scalar":
            return type(one)(node["value"]) if isinstance(one, bool) else node["value"]
        if node["kind"] == "swap":
            return one if index[:2] == index[:1:-1] else zero
        if not index:
            return reduce(add, [one] * SIZES[node["type"].name])
        return one if len(set(index)) == 1 else zero

    graph, table, wires, ends = diagram.graph, {(): one}, [], {}
    for name, node in graph.nodes(data=True):
        legs = sorted(graph.in_edges(name, keys=True), key=lambda edge: edge[2][1])
        legs += sorted(graph.out_edges(name, keys=True), key=lambda edge: edge[2][0])
        shape = shape_of(node["dom"], node["cod"])
        if node["kind"] in ("input", "output"):
            ends[node["kind"], node["index"]] = legs[0]
            continue
        indices = [*np.ndindex(shape)]
        if node["kind"] == "sum":
            terms = [by_loops(term, tensors, add, multiply, zero, one) for term in node["terms"]]
            own = {index: reduce(add, [term[index] for term in terms], zero) for index in indices}
        else:
            own = {index: entry(node, index) for index in indices}
        every, merged = wires + legs, {}
        kept = [wire for wire in every if every.count(wire) == 1]
        for (these, a), (those, b) in itertools.product(table.items(), own.items()):
            values = dict(zip(every, these + those, strict=True))
            if b != zero and tuple(map(values.get, every)) == these + those:
                key = tuple(map(values.get, kept))
                merged[key] = add(merged.get(key, zero), multiply(a, b))
        table, wires = merged, kept
    result = np.full(shape_of(diagram.dom, diagram.cod), zero, object)
    open_wires = [ends[end] for end in sorted(ends)]
    for index in np.ndindex(result.shape):
        values = dict(zip(open_wires, index, strict=True))
        if tuple(map(values.get, open_wires)) == index:
            result[index] = table.get(tuple(map(values.get, wires)), zero)
    return result


def random_case(seed, entries):
    rng = random.Random(seed)
    diagram, _ = layered(rng, rng.choice([Ty(), n, s.r]), rng.randint(0, 10), sums=2, width=4)
    scalars = [entry for entry in entries if math.isfinite(entry)]
    diagram = substitute(diagram, lambda node: Scalar(rng.choice(scalars)) if isinstance(node, Scalar) else None)
    boxes = dict.fromkeys(box.undaggered for box in diagram.boxes)
    shapes = {box: shape_of(box.dom, box.cod) for box in boxes}
    return diagram, {
        box: np.array(rng.choices(entries, k=math.prod(shape))).reshape(shape) for box, shape in shapes.items()
    }


def to_sparse(array, zero):
    places = np.nonzero(array != zero)
    return sparse.coo_array((array[places], places), shape=array.shape)


def to_dense(array, zero):
    if not sparse.issparse(array):
        return array
    array, dense = array.tocoo(), np.full(array.shape, zero, array.dtype)
    dense[array.coords] = array.data
    return dense


def assert_same(actual, expected):
    assert actual.shape == expected.shape
    np.testing.assert_allclose(actual.astype(float), expected.astype(float), atol=1e-9)


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=30)
@given(st.integers(0, 2**32))
def test_every_way_to_evaluate_agrees_with_loops(name, seed):
    semiring, *arithmetic, entries = CASES[name]
    diagram, tensors = random_case(seed, entries)
    expected = by_loops(diagram, tensors, *arithmetic)
    assert_same(evaluate(diagram, tensors, SIZES, semiring), expected)
    assert_same(compile(diagram, SIZES, semiring=semiring)(tensors), expected)
    copies = [diagram @ Id() for _ in range(5)]
    *values, total = evaluate_all([*copies, Sum(copies)], tensors, SIZES, semiring)
    assert_same(np.asarray(values[-1]), expected)
    assert_same(np.asarray(total), np.asarray(reduce(np.frompyfunc(arithmetic[0], 2, 1), [expected] * 5)))


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=40)
@given(st.integers(0, 2**32))
def test_sparse_arrays_agree_with_loops(name, seed):
    pytest.importorskip("scipy", "1.15")
    semiring, *arithmetic, entries = CASES[name]
    diagram, tensors = random_case(seed, entries)
    rng, zero, given = random.Random(seed), arithmetic[2], dict(tensors)
    for box, array in tensors.items():
        if array.ndim and rng.random() < 0.8:
            given[box] = to_sparse(array, zero).asformat(
                rng.choice(["csr", "csc", "coo"]) if array.ndim == 2 else "coo"
            )
    assert_same(to_dense(evaluate(diagram, given, SIZES, semiring), zero), by_loops(diagram, tensors, *arithmetic))


@pytest.mark.parametrize("name", CASES)
def test_a_batch_of_mixed_shapes(name):
    semiring, *_, entries = CASES[name]
    rng = random.Random(0)
    tensors = {"x": np.array(entries[:2])} | {box: np.array(rng.choices(entries, k=4)).reshape(2, 2) for box in "fg"}
    pieces = [f, g, f.dagger(), x @ n >> Spider(n, 2, 1), f + g, entries[1] * f]
    diagrams = [reduce(operator.rshift, rng.choices(pieces, k=rng.randint(0, 4)), x) for _ in range(80)]
    expected = np.array([evaluate(diagram, tensors, semiring=semiring) for diagram in diagrams])
    assert_same(evaluate_all(diagrams, tensors, semiring=semiring), expected)


@pytest.mark.parametrize("name", ["boolean", "tropical", "viterbi", "log", "ufuncs"])
@pytest.mark.parametrize("library", ["numpy", "torch", "jax.numpy"])
def test_a_product_of_many_tiles(name, library):
    xp = pytest.importorskip(library)
    semiring, add, multiply, zero, _, entries = CASES[name]
    rng = np.random.default_rng(0)
    a, b = (np.where(rng.random(shape) < 0.7, zero, rng.choice(entries, shape)) for shape in [(9, 17), (17, 11)])
    expected = [[reduce(add, map(multiply, row, column)) for column in b.T] for row in a]
    diagram = Box("a", Ty("i"), n) >> Box("b", n, s)
    plan = compile(diagram, {"i": 9, "n": 17, "s": 11}, semiring=semiring, memory=40_000)
    found = np.asarray(plan({"a": xp.asarray(a), "b": xp.asarray(b)}))
    np.testing.assert_allclose(found.astype(float), np.array(expected, float), rtol=1e-5, atol=1e-5)


def test_the_gradient_of_the_log_semiring_is_the_marginal():
    torch = pytest.importorskip("torch")
    scores = torch.tensor([0.0, 1.0, 3.0], requires_grad=True)
    evaluate(x >> Spider(n, 1, 0), {"x": scores}, semiring="log").backward()
    assert torch.allclose(scores.grad, scores.softmax(0))


def test_scalars_and_loops_are_the_semirings_own():
    assert evaluate(Scalar(2) @ Scalar(3) @ Scalar(1), semiring="tropical") == 6
    assert evaluate(2 * (0.5 * x), {"x": [1, 2]}, semiring="log").tolist() == [3.5, 4.5]
    assert evaluate(Scalar(1e200) @ Scalar(1e200), semiring="tropical") == 2e200
    loop = Cap(n, n.l) >> Cup(n, n.l)
    values = [
        evaluate(loop, dims=5, semiring=name).item() for name in ("numbers", "boolean", "tropical", "viterbi", "log")
    ]
    assert values == pytest.approx([5, True, 0, 1, math.log(5)])
    assert evaluate(Sum([], Ty(), n), dims=2, semiring="tropical").tolist() == [inf, inf]
    plan = compile(1 * (2 * x), 2, semiring="tropical")
    assert plan.batch([Column(np.eye(2), np.array([1, 0, 1, 1, 1]))])[:2].tolist() == [[3, 4], [4, 3]]


def test_number_types():
    assert evaluate(f >> f, {"f": [[0, 2], [0.5, 0]]}, semiring="boolean").dtype == bool
    assert evaluate(2 * f >> f, {"f": np.ones((2, 2), np.float32)}, semiring="tropical").dtype == np.float32
    assert evaluate(x, {"x": [True, False]}, semiring="tropical").tolist() == [0, inf]
    assert evaluate(x >> Spider(n, 1, 0), {"x": [Fraction(1, 3), inf]}, semiring="tropical") == pytest.approx(1 / 3)
    thirds = {"x": [Fraction(1, 3), Fraction(2, 3)]}
    assert evaluate(x @ x >> Spider(n, 2, 0), thirds, semiring="viterbi").item() == Fraction(4, 9)
    assert evaluate(x, thirds, semiring="viterbi").tolist() == thirds["x"]
    logic = Semiring(np.logical_or, np.logical_and, False, True)
    assert evaluate(x >> Spider(n, 1, 0), {"x": [0, 2]}, semiring=logic).dtype == bool


@pytest.mark.parametrize("name", ["boolean", "tropical", "viterbi", "log"])
def test_symbols_stand_for_any_entries(name):
    sympy = pytest.importorskip("sympy")
    semiring, _, _, zero, _, entries = CASES[name]
    symbols, matrix = sympy.symbols("a b"), np.array([[entries[-1], zero], [entries[1], zero]])
    diagram = x >> f + Id(n) >> f.dagger()
    for tensor in matrix, to_sparse(matrix, zero):
        formulas = evaluate(diagram, {"x": symbols, "f": tensor}, semiring=semiring)
        assert formulas[0].free_symbols == {*symbols}
        for values in itertools.permutations([entry for entry in entries if math.isfinite(entry)], 2):
            found = [sympy.sympify(formula).subs(zip(symbols, values, strict=True)) for formula in formulas]
            expected = by_loops(diagram, {x: np.array(values), f: matrix}, *CASES[name][1:5])
            assert_same(np.array([*map(bool if name == "boolean" else float, found)]), expected)


def test_entries_of_any_kind():
    sources = Semiring(operator.or_, operator.and_, frozenset(), frozenset("abc"))
    tensors = {"x": [{"a", "b"}, {"c"}], "f": [[{"a"}, set()], [{"b", "c"}, {"a"}]]}
    assert evaluate(x >> f, tensors, semiring=sources).tolist() == [{"a", "c"}, set()]
    assert evaluate_all([x >> f.dagger() for _ in range(6)], tensors, semiring=sources)[5].tolist() == [{"a"}, {"b"}]


@pytest.mark.parametrize(
    ("diagram", "entries", "semiring", "message"),
    [
        (x, [1, 2], "max-plus", "no semiring 'max-plus'.*tropical"),
        (x, [1, -1], "viterbi", '"x" holds -1.*viterbi'),
        (x - x, [1, 0], "boolean", "A scalar holds -1"),
        (x, [1, -inf], "tropical", '"x" holds -inf'),
        (x, [1, math.nan], "log", '"x" holds NaN'),
        (x, [1, 1j], "tropical", '"x" holds complex'),
        (x >> Spider(n, 1, 1, "X"), [1, 2], "tropical", "Colours and phases"),
    ],
)
def test_what_a_semiring_lacks_is_refused(diagram, entries, semiring, message):
    with pytest.raises(CupcapError, match=message):
        evaluate(diagram, {"x": entries}, semiring=semiring)


def test_units_are_checked():
    with pytest.raises(CupcapError, match="not the zero and the one"):
        Semiring(min, operator.add, 0, inf)


class AtLeastTwo(Frame):
    kind = "at least two"
    semiring = "numbers"

    def tensor(self, shape, counts):
        return counts >= 2


@pytest.mark.parametrize("convert", [np.array, sparse.csr_array])
def test_frames_negate_and_count(convert):
    tensors = {"f": convert(np.array([[0, 1, 1], [0, 0, 1], [0, 0, 0]], bool)), "not": np.logical_not}
    reached = Spider(n, 0, 1) >> f
    questions = [Frame("not", Ty(), n, reached), Frame("not", Ty(), n, AtLeastTwo("two", Ty(), n, reached))]
    expected = [[True, False, False], [True, True, False]]
    assert [compile(question, 3, semiring="boolean")(tensors).tolist() for question in questions] == expected
    assert evaluate_all(questions, tensors, semiring="boolean").tolist() == expected


def peak_of(function):
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("semiring", "size"), [("boolean", 1500), ("tropical", 300), ("log", 400)])
def test_a_run_holds_no_more_than_its_plan_says(semiring, size):
    matrix = np.ones((size, size), bool if semiring == "boolean" else float)
    plan = compile(f >> g, size, semiring=semiring)
    assert peak_of(lambda: plan({"f": matrix, "g": matrix})) <= plan.peak_bytes < 4 * matrix.nbytes + 5e6
    whole = matrix.astype(np.int32)
    assert peak_of(lambda: plan({"f": whole, "g": whole})) <= plan.peak_bytes


@pytest.mark.parametrize("semiring", ["boolean", "tropical"])
def test_what_cannot_fit_is_refused(semiring):
    with pytest.raises(LimitError, match="memory"):
        evaluate(x @ x @ x, {"x": np.ones(20_000)}, semiring=semiring)
    for entry in 1.0, True:
        with pytest.raises(LimitError, match="memory"):
            evaluate(f >> f, {"f": np.broadcast_to(entry, (10**7, 10**7))}, semiring=semiring)


@pytest.mark.parametrize("semiring", ["numbers", "boolean", "viterbi"])
def test_relations_over_a_million_names_stay_sparse(semiring):
    size = 1_000_000
    cycle = sparse.csr_array((np.ones(3, bool), ([0, 1, 2], [1, 2, 0])), shape=(size, size))
    tensors = {"f": cycle, "x": np.arange(size) != 1}
    only_x = x @ n >> Spider(n, 2, 1)
    for diagram, pairs in [
        (f >> f, {(0, 2), (1, 0), (2, 1)}),
        (only_x >> f >> only_x, {(2, 0)}),
        (Spider(n, 1, 2) >> (f >> f) @ f.dagger() >> Spider(n, 2, 1), {(0, 2), (1, 0), (2, 1)}),
        (only_x >> f + f.dagger() >> only_x, {(0, 2), (2, 0)}),
    ]:
        value = evaluate(diagram, tensors, semiring=semiring)
        assert isinstance(value, sparse.csr_array)
        assert set(zip(*value.nonzero(), strict=True)) == pairs
    assert evaluate((f >> f >> f).trace(), tensors, semiring=semiring) == (3 if semiring == "numbers" else 1)
    with pytest.raises(LimitError, match="sparse contraction"):
        evaluate(x @ x @ (x >> f), tensors, semiring=semiring)


@pytest.mark.parametrize("semiring", ["numbers", "boolean", "tropical"])
def test_a_sparse_result_that_cannot_fit_is_refused_before_any_product(semiring):
    pytest.importorskip("cotengra")
    size, rng = 20_000, np.random.default_rng(0)
    sources = np.repeat(np.arange(size), 4)
    plan = compile(reduce(operator.rshift, [f] * 8), size, semiring=semiring, memory=10**8)
    wide, clustered = (
        {"f": sparse.csr_array((np.ones(4 * size), (sources, targets)), shape=(size, size))}
        for targets in (rng.integers(size, size=4 * size), sources // 4 * 4 + np.arange(4 * size) % 4)
    )

    def refused():
        with pytest.raises(LimitError, match="the result of this sparse contraction"):
            plan(wide)

    assert peak_of(refused) < 5e6
    assert plan(clustered).nnz == 4 * size


@pytest.mark.parametrize("form", ["csr_matrix", "coo_matrix", "lil_array", "dok_array", "dia_array", "bsr_array"])
def test_every_sparse_format(form):
    matrix = np.array([[0, 2**40], [3, 0]])
    given = getattr(sparse, form)(matrix)
    result = evaluate(f, {"f": given})
    assert result.toarray().tolist() == matrix.tolist()
    assert evaluate(x >> f >> f >> f, {"f": given, "x": [1, 0]}).tolist() == [0, 3 * 2**80]


def test_a_sparse_array_is_read_as_scipy_reads_it_and_left_alone():
    twice = sparse.coo_array(([1.0, 2.0, 0.0], ([0, 0, 1], [1, 1, 0])), shape=(2, 2))
    assert evaluate(x >> f, {"f": twice, "x": [10, 20]}, semiring="tropical").tolist() == [20, 13]
    assert twice.nnz == 3
    assert evaluate(x >> f, {"f": twice, "x": sparse.csr_matrix([[1, 0]])}).toarray().tolist() == [0, 3]
    with pytest.raises(CupcapError, match='"f" holds NaN'):
        evaluate(f >> f, {"f": sparse.csr_array([[math.nan, 0], [0, 1]])})


@pytest.mark.parametrize(
    ("diagram", "semiring", "expected"),
    [
        (x >> f.dagger(), "boolean", "[⋁ⱼ (xⱼ ∧ fᵢⱼ)]ᵢ"),
        (x >> f + g, "viterbi", "[maxⱼ xⱼ (max(f, g))ⱼᵢ]ᵢ"),
        (1 * (-2.5 * x) + x, "tropical", "min([1 + (-2.5) + xᵢ]ᵢ, x)"),
        (Spider(n, 0, 0), "log", "[logsumexpᵢ ones(n)ᵢ]"),
        (Sum([], Ty(), n), "tropical", "[inf + ones(n)ᵢ]ᵢ"),
        (Id(), "tropical", "0"),
        (x + (x >> f), CASES["ufuncs"][0], "x ⊕ [⨁ⱼ (xⱼ ⊗ fⱼᵢ)]ᵢ"),
        (AtLeastTwo("two", Ty(), n, x >> f) >> g, "boolean", "[⋁ⱼ (two[[Σⱼ xⱼ fⱼᵢ]ᵢ]ⱼ ∧ gⱼᵢ)]ᵢ"),
    ],
)
def test_formulas(diagram, semiring, expected):
    assert formula(diagram, semiring=semiring) == expected
    assert formula(diagram, latex=True, semiring=semiring).isascii()
