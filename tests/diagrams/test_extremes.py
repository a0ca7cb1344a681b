from functools import reduce
from operator import matmul

import numpy as np
import pytest

from cupcap import (
    Box,
    Cup,
    CupcapError,
    Diagram,
    Frame,
    Functor,
    Scalar,
    Spider,
    Sum,
    Swap,
    Ty,
    Word,
    derive,
    normalize,
)
from cupcap.diagrams import printing
from cupcap.diagrams.sentences import join_words
from cupcap.errors import LimitError
from tests.oracle import n, s

f, g = Box("f", n, n), Box("g", n, n)


def ring(boxes):
    return Diagram.wired(Ty(), [], [(box, [at], [(at + 1) % len(boxes)]) for at, box in enumerate(boxes)], [])


def test_only_the_product_of_the_scalars_must_fit_a_float():
    diagram = reduce(matmul, [Scalar(0.5)] * 1100 + [Scalar(2j)] * 1102)
    assert normalize(diagram) == derive(diagram).result == Scalar(-4)
    assert normalize(2**1100 * (2.0**-1000 * f)) == 2.0**100 * f
    with pytest.raises(LimitError, match="float cannot hold"):
        normalize(10**400 * (0.5 * f))


def test_a_very_long_scalar_is_written_or_refused():
    scalar = Scalar(-(2**20_000))
    assert eval(repr(scalar)) == scalar
    with pytest.raises(LimitError, match="digits"):
        scalar.to_json()


def test_json_may_write_a_float_as_a_whole_number():
    assert Diagram.from_json((1j * f).to_json().replace(".0", "")) == 1j * f


@pytest.mark.parametrize("boxes", [[f + -1 * g, f + -2 * g], [f] * 300 + [g] * 300, [f, f, g] * 20 + [f, g] * 20])
def test_a_ring_is_the_same_from_any_start(boxes):
    assert ring(boxes) == ring(boxes[1:] + boxes[:1]) != ring(boxes[1:] + boxes[-1:])


def test_the_text_of_shared_brackets_has_a_limit(monkeypatch):
    monkeypatch.setattr(printing, "MAX_TEXT", 10_000)
    state = Word("x", n)
    for _ in range(15):
        shared = Sum([state])
        state = Diagram.wired(Ty(), [], [(shared, "", "a"), (shared, "", "b"), (Spider(n, 2, 1), "ba", "c")], "c")
    with pytest.raises(LimitError, match="characters"):
        repr(state)


def test_numpy_values_serve_as_python_ones():
    two = np.int64(2)
    assert n**two == n @ n and n.adjoint(two) == n.r.r and Swap(n, n).trace(two) == Swap(n, n).trace(2)
    word = Word(np.str_("x"), Ty(np.str_("fresh")), span=(0, two))
    assert repr(word) == "Word('x', Ty('fresh'))" and Diagram.from_json(word.to_json()).span == (0, 2)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: f / 0,
        lambda: n.adjoint(0.5),
        lambda: Ty.join(["n"]),
        lambda: Sum(f, g),
        lambda: Functor([n]),
        lambda: Functor({n.r: s}),
        lambda: Functor(ar={f.dagger(): g}),
        lambda: Diagram.wired(n, [0], [(f, 0, 1)], [1]),
    ],
)
def test_mistakes_are_explained(mistake):
    with pytest.raises(CupcapError):
        mistake()


def test_a_reversed_pair_is_swapped_before_its_cup():
    a, b = Word("a", n.r), Word("b", n @ s)
    assert join_words([a, b], [(0, 1)]) == a @ b >> (Swap(n.r, n) >> Cup(n, n.r)) @ s


def test_a_peers_object_is_named_as_such():
    rigid = pytest.importorskip("discopy.rigid")
    with pytest.raises(CupcapError, match="from_discopy"):
        normalize(rigid.Id(rigid.Ty("n")))
    with pytest.raises(CupcapError, match="from discopy"):
        Word("a", rigid.Ty("n"))


def test_frames_at_the_limit_of_nesting_print():
    wire = Ty("n")
    diagram = Box("f", wire, wire)
    for _ in range(100):
        diagram = Frame("not", wire, wire, diagram).conjugate() >> Box("g", wire, wire)
    for each in diagram, Diagram.from_json(diagram.to_json()):
        assert str(each) == "not[" * 100 + "f" + "]* >> g" * 100
        assert repr(each).count("Frame(") == 100
