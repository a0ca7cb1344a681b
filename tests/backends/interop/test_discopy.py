"""Round trips through the real DisCoPy, and values against its tensor functor."""

import numpy as np
import pytest
from hypothesis import given, settings

from cupcap import (
    Box,
    Cap,
    CupcapError,
    Frame,
    Spider,
    Ty,
    Word,
    equivalent,
    from_discopy,
    normalize,
    parse,
    separate,
    to_discopy,
)
from tests.oracle import SIZES, assert_close, dense_value, diagrams_with_values, tensor_of
from tests.strategies import open_diagrams

pytest.importorskip("discopy")
from discopy import frobenius, markov, monoidal, quantum, rigid, tensor
from discopy.grammar import categorial, pregroup

n, s = Ty("n"), Ty("s")
LEXICON = {"kids": "n", "play": "n.r @ s @ n.l", "games": "n"}


def their_value(diagram):
    def array(box):
        dom, cod = (Ty.join(Ty(wire.name).adjoint(wire.z) for wire in ty.inside) for ty in (box.dom, box.cod))
        return tensor_of(Box(box.name, dom, cod)) if box.data is None else box.data

    return tensor.Functor(lambda ty: SIZES[ty.inside[0].name], array, pregroup.Category(), complex)(diagram).array


def test_a_sentence_is_the_one_that_a_discopy_user_would_write():
    pn, ps = pregroup.Ty("n"), pregroup.Ty("s")
    words = pregroup.Word("kids", pn) @ pregroup.Word("play", pn.r @ ps @ pn.l) @ pregroup.Word("games", pn)
    theirs = words >> pregroup.Cup(pn, pn.r) @ ps @ pregroup.Cup(pn.l, pn)
    ours = parse("kids play games", LEXICON)
    assert to_discopy(ours) == theirs
    assert from_discopy(theirs) == from_discopy(theirs.foliation()) == ours
    assert all(isinstance(box, Word) for box in from_discopy(theirs).boxes)


@settings(max_examples=30)
@given(diagrams_with_values(sums=1, depth=7))
def test_values_survive_there_and_back(case):
    diagram, value = case
    for ours in (diagram, normalize(diagram)):
        theirs = to_discopy(ours)
        assert_close(their_value(theirs), value)
        assert_close(dense_value(back := from_discopy(theirs)), value)
        assert equivalent(back, ours)


def test_roles_scalars_sums_and_daggers_come_back_equal():
    f, g = Box("open", n, n, role="verb"), Box("open", n, n)
    diagram = (2 - 1j) * (f + g.dagger()) @ Cap(s, s.r) >> Spider(n, 1, 3) @ s @ Word("w", s.r).dagger()
    assert from_discopy(to_discopy(diagram)) == diagram
    assert to_discopy(f) != to_discopy(g)


@pytest.mark.parametrize("turns", ["l", "r", "ll", "rrr"])
def test_a_rotated_box_reads_the_upright_boxs_tensor(turns):
    pn, ps = pregroup.Ty("n"), pregroup.Ty("s")
    box = pregroup.Box("f", pn @ ps, ps @ pn.l @ pn)
    for turn in turns:
        box = getattr(box, turn)
    upright = tensor_of(Box("f", n @ s, s @ n.l @ n))
    assert_close(dense_value(from_discopy(box)), upright.T if len(turns) % 2 else upright)


@settings(max_examples=30)
@given(open_diagrams(nesting=2, sums=True, depth=5))
def test_every_generator_comes_back(diagram):
    assert_close(dense_value(from_discopy(to_discopy(diagram))), dense_value(diagram))


def test_factors_and_bonds_come_back_equal():
    diagram = (
        separate(Word("w", n @ s, params=[2]), rank=2) @ Word("x^(l)", Ty("k2")) @ separate(Box("f", n, n, "verb"))
    )
    assert from_discopy(to_discopy(diagram)) == diagram
    assert to_discopy(diagram) == to_discopy(diagram)


def test_a_doubled_wire_is_not_taken_for_a_thin_one():
    with pytest.raises(CupcapError, match="doubled"):
        to_discopy(Word("w", n.doubled))


def test_their_data_and_bubbles_are_kept():
    x, two, f = monoidal.Ty("n"), tensor.Dim(2), Box("f", n, n)
    assert from_discopy(monoidal.Box("f", x, x, data=0.5).dagger()) == f.replace(params=[0.5]).dagger()
    assert from_discopy(monoidal.Box("f", x, x, data=np.eye(2))) == f.replace(data=np.eye(2))
    assert from_discopy(tensor.Box("f", two, two, [1, 2, 3, 4])).data.tolist() == [[1, 2], [3, 4]]
    assert from_discopy(monoidal.Box("f", x, x).bubble()) == Frame("bubble", n, n, f)


def test_other_categories_come_in_too():
    assert from_discopy(monoidal.Box("f", monoidal.Ty("n"), monoidal.Ty("s"))) == Box("f", n, s)
    assert normalize(from_discopy(rigid.Id(rigid.Ty("n")).transpose())) == normalize(Spider(n.r, 1, 1))
    assert from_discopy(markov.Copy(markov.Ty("n"))) == Spider(n, 1, 2)
    x = frobenius.Ty("n")
    assert_close(dense_value(from_discopy(frobenius.Cap(x, x) >> frobenius.Cup(x, x))), np.array(2.0))
    assert from_discopy(markov.Box("f", markov.Ty("n"), markov.Ty("n")).trace()) == Box("f", n, n).trace()


@pytest.mark.parametrize(
    ("theirs", "message"),
    [
        ("kids play", "needs a DisCoPy diagram"),
        (frobenius.Spider(1, 1, frobenius.Ty("n"), 0.5), "phases"),
        (tensor.Box("f", tensor.Dim(2), tensor.Dim(1), [1, 2]).bubble(func=abs), "bubbles with a function"),
        (quantum.Box("noise", quantum.qubit, quantum.qubit, is_mixed=True), "the channel noise"),
        (monoidal.Box("f", monoidal.Ty("n"), monoidal.Ty("n"), data=[1, 2, 3, 4]), "an axis for each"),
        (monoidal.Box("f", monoidal.Ty("n"), monoidal.Ty("n"), data="text"), "must hold numbers"),
        (monoidal.Box("f", monoidal.Ty("n"), monoidal.Ty("n"), data={"weight": 2}), "no place for 'weight'"),
        (categorial.Word("run", categorial.Ty("n") >> categorial.Ty("s")), "to_pregroup"),
    ],
)
def test_what_we_lack_is_named(theirs, message):
    with pytest.raises(CupcapError, match=message):
        from_discopy(theirs)
