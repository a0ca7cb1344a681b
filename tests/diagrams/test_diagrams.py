import networkx as nx
import numpy as np
import pytest

from cupcap import Box, Cap, Cup, CupcapError, Diagram, Functor, Id, Scalar, Spider, Sum, Swap, Ty, Word, evaluate
from cupcap.diagrams.sentences import join_words
from tests.oracle import assert_close, dense_value, n, s, tensor_of
from tests.reprs import read_back

f, g = Box("f", n, n), Box("g", n @ n, s)


def test_adjoints_iterate_and_reverse():
    assert (n @ s).r == s.r @ n.r
    assert (n @ s).l.l == n.l.l @ s.l.l
    assert n.l.r == n.r.l == n != n.l.l
    assert Ty().r == Ty() and len(n.r @ s @ n.l) == 3


def test_wide_types_are_equal_however_they_are_built():
    folded = Ty()
    for _ in range(20_000):
        folded = folded @ n
    assert folded == n**20_000 == read_back(folded)
    assert hash(folded) == hash(n**20_000)
    assert folded[:3] == n @ n @ n


def test_equality_respects_ports_roles_and_daggers():
    a, b = Word("a", n), Word("b", n)
    assert a @ b >> g != b @ a >> g
    assert f != f.dagger() and f != Box("f", n, n, role="verb")
    assert f >> n == Id(n) >> f == f and hash(Id(n) >> f) == hash(f)
    assert Word("a", n, lemma="b") == a == Box("a", Ty(), n)


def test_diagrams_cannot_be_changed():
    with pytest.raises(AttributeError):
        f.dom = s
    with pytest.raises(nx.NetworkXError):
        f.graph.add_node("extra")


def test_the_graph_shows_every_node():
    diagram = 2 * (Cap(n, n.l) >> Swap(n, n.l) >> n.l @ (f + f) >> n.l @ Spider(n, 1, 2) >> Cup(n.l, n) @ f) @ s
    kinds = {kind for _, kind in diagram.graph.nodes(data="kind")}
    assert kinds == {"box", "cup", "cap", "swap", "spider", "scalar", "sum", "input", "output"}


def test_an_edited_graph_gives_the_edited_diagram():
    graph = nx.MultiDiGraph(f.graph)
    graph.nodes[0]["name"] = "h"
    assert Diagram.from_graph(graph) == Box("h", n, n)
    graph.remove_edge(0, "output 0")
    with pytest.raises(CupcapError, match="output 0"):
        Diagram.from_graph(graph)


def test_a_trace_sums_the_diagonal():
    box = Box("h", s @ n, s @ n)
    assert_close(dense_value(box.trace()), np.einsum("abcb->ac", tensor_of(box)))
    assert_close(dense_value(box.trace(left=True)), np.einsum("abac->bc", tensor_of(box)))
    assert_close(dense_value(box.trace(2)), np.einsum("abab", tensor_of(box)))


def test_compound_structure_acts_on_each_wire():
    pair = np.einsum("ac,bd->abcd", np.eye(2), np.eye(3))
    assert_close(dense_value(Cup(n @ s, (n @ s).r)), pair.transpose(0, 1, 3, 2))
    assert_close(dense_value(Spider(n @ s, 2, 0)), pair)
    assert_close(dense_value(Swap(n @ s, s)), np.einsum("abde,cf->abcfde", pair, np.eye(3)))


def test_a_functor_to_several_wires_does_not_transpose():
    x = Ty("x")
    sentence = Word("a", x) @ Word("b", x.r) >> Spider.between(x @ x.r, Ty())
    a, b = np.arange(4.0).reshape(2, 2), np.array([[0.0, 5], [7, 0]])
    assert evaluate(Functor({x: n @ n})(sentence), {"a": a, "b": b}) == (a * b.T).sum()


def test_the_nodes_inside_a_word_say_which():
    inside = Functor(ar={"b": Word("v", n) >> Spider.between(n, n.r @ n)})
    sentence = inside(join_words([Word("a", n), Word("b", n.r @ n)], [(0, 1)]))
    assert [word for _, word in sentence.graph.nodes(data="word")] == [None, "b", "b", None, None]
    assert len({origin for origin in (sentence @ sentence).net.origins if origin}) == 2


def test_crossing_links_get_swaps():
    words = [Word("a", n), Word("b", s), Word("c", n.r)]
    assert join_words(words, [(0, 2)]) == words[0] @ words[1] @ words[2] >> n @ Swap(s, n.r) >> Cup(n, n.r) @ s


def test_wires_that_only_pass_through_each_other_close_a_loop():
    assert Diagram.wired(Ty(), [], [(Id(n), "a", "b"), (Id(n), "b", "a")], []) == Spider(n, 0, 0)


def test_sums_flatten_and_numbers_scale():
    assert sum([f] * 20_000).terms == (f,) * 20_000
    assert np.float64(2) * f == f * 2 == Scalar(2) @ f
    assert f - f == Sum([f, Scalar(-1) @ f])


def test_a_long_chain_has_a_repr_that_evaluates():
    chain = Id(n)
    for _ in range(3000):
        chain >>= f
    assert read_back(chain) == chain


def doubled(value, times, double):
    for _ in range(times):
        value = double(value)
    return value


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: f >> g, '"f" gives n, but "g" takes n @ n'),
        (lambda: Cup(n, s), "needs adjoint types"),
        (lambda: Spider(n, -1, 2), "-1 legs"),
        (lambda: Spider(n, 1.5, 2), "whole numbers"),
        (lambda: Spider.between(n, s), "one basic type"),
        (lambda: Word("a", "n"), r"Ty.parse\('n'\)"),
        (lambda: Ty("n.r @ s"), "Ty.parse"),
        (lambda: f + g, "one type"),
        (lambda: float("nan") * f, "finite"),
        (lambda: g.trace(), "does not fit"),
        (lambda: Functor(ar={f: g})(f), '"f" must go to a diagram of type n → n'),
        (lambda: doubled(f, 40, lambda d: d >> d).boxes, "limit"),
        (lambda: doubled(f, 40, lambda d: d @ d), "limit"),
        (lambda: doubled(f, 40, lambda d: d + d), "limit"),
        (lambda: doubled(f, 200, lambda d: (d >> f) + f), "nest 100 deep"),
    ],
)
def test_mistakes_are_explained(build, message):
    with pytest.raises(CupcapError, match=message):
        build()
