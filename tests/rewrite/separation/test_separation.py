import random
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, strategies as st

from cupcap import (
    Box,
    Cap,
    Cup,
    CupcapError,
    Frame,
    Id,
    Spider,
    Sum,
    Swap,
    Ty,
    Word,
    components,
    evaluate,
    normalize,
    separate,
)
from cupcap.diagrams.functor import Functor
from cupcap.diagrams.sentences import join_words
from cupcap.errors import DiagramError
from cupcap.rewrite.separation.factors import factor_boxes
from cupcap.rewrite.separation.influence import influence
from cupcap.rewrite.separation.separate import carriers
from tests.oracle import SIZES, assert_close, dense_value, diagrams, diagrams_with_values, n, s, tensors_of

happy, kids, games = Word("happy", n @ n.l), Word("kids", n), Word("games", n)
play = Word("play", n.r @ s @ n.l)
sentence = join_words([happy, kids, play, games], [(1, 2), (0, 3), (5, 6)])


def names(diagram):
    return [box.name for box in diagram.boxes]


def test_a_word_becomes_one_triangle_for_each_leg():
    split = separate(sentence, ["play"])
    assert names(split) == ["happy", "kids", "play^(l)", "play^(m)", "play^(r)", "games"]
    assert [box.cod for box in split.boxes[2:5]] == [n.r, s, n.l]
    assert all(isinstance(box, Word) for box in split.boxes)
    assert [origin and origin.word for origin in split.net.origins[:6]] == [None, None, *["play"] * 3, None]
    assert (split.dom, split.cod) == (sentence.dom, sentence.cod)


def test_names_may_be_one_name_boxes_or_nothing():
    assert separate(sentence, "play") == separate(sentence, play) == separate(sentence, iter([play, "play"]))
    assert separate(sentence) == separate(sentence, {"happy", "play"}) == separate(sentence, names(sentence))
    assert separate(sentence, []) == separate(sentence, "kids") == sentence


def test_a_word_is_found_by_its_lemma_or_around_its_wiring():
    plays = Word("plays", n.r @ s, lemma="play")
    assert names(separate(plays, "play")) == ["plays^(l)", "plays^(r)"]
    wired = Functor(ar={"plays": Cap(n.r, n) >> n.r @ Box("matrix", n, s)})(plays)
    split = separate(normalize(wired), "plays")
    assert names(split) == ["matrix^(l)", "matrix^(r)"]
    assert {split.net.origin(node).word for node in split.wiring.nodes} == {"plays"}


@pytest.mark.parametrize(
    ("cut", "types"),
    [(1, [n.r, s @ n.l]), (2, [n.r @ s, n.l]), ([1], [n.r @ n.l, s]), ([[1], (2, 0)], [n.r @ n.l, s])],
)
def test_cuts(cut, types):
    split = separate(play, "play", cut)
    assert (names(split), [box.cod for box in split.boxes], split.cod) == (["play^(l)", "play^(r)"], types, play.cod)


@pytest.mark.parametrize("cut", [0, 3, 10**30, -1, [], [0, 1, 2], [5], [[0], [1]], [[0, 1], [1, 2]], [0, 0], "l", 1.5])
def test_a_cut_that_does_not_fit(cut):
    with pytest.raises(DiagramError, match=r'"play" of type n.r @ s @ n.l, which has 3 legs'):
        separate(sentence, "play", cut)


def test_rank_k_is_one_spider_and_not_k_terms():
    split = separate(play, "play", rank=1000)
    assert [node.kind for node in split.net.nodes] == ["spider", "box", "box", "box"]
    assert {box.dom for box in split.boxes} == {Ty.bond(1000)}
    assert {box.dom for box in separate(play, rank=Ty("triples")).boxes} == {Ty("triples")}


@pytest.mark.parametrize("rank", [0, -1, 1.5, "2", None, n @ n])
def test_a_rank_that_is_none(rank):
    with pytest.raises(DiagramError, match="A rank is a whole number"):
        separate(sentence, "play", rank=rank)


def test_words_that_are_not_there():
    with pytest.raises(DiagramError, match=r'no "glorp" or "snarf" to separate.*"happy", "kids", "play", "games"'):
        separate(sentence, ["glorp", "play", "snarf"])
    with pytest.raises(DiagramError, match="not by 3"):
        separate(sentence, 3)
    with pytest.raises(DiagramError, match="Parse the text first"):
        separate("kids play", "play")


def test_factors_of_different_boxes_are_different_boxes():
    assert not {*separate(play).boxes} & {*separate(Word("play", n.r @ s)).boxes}
    both = separate(Word("give", n @ n.l, role="verb") @ Word("give", n @ n.l @ n.l, role="verb"))
    assert len(set(both.boxes)) == 5


def test_a_factor_can_be_separated_again():
    twice = separate(separate(play, cut=1), "play^(r)")
    assert [box.sides for box in twice.boxes] == [("l",), ("r", "l"), ("r", "r")]
    assert factor_boxes(Word("w", n**12))[-1].name == "w^(12)"


def test_shared_sums_stay_shared():
    tower = Box("f", n, n)
    for _ in range(40):
        tower = Sum([tower >> tower])
    assert names(separate(tower, "f")) == ["f^(l)", "f^(r)"] * 2
    assert influence(separate(kids >> tower), boxes=True) == (("f^(r)",), ("kids", "f^(l)"))


@given(diagrams(sums=2), st.integers(1, 3))
def test_separating_keeps_the_value_of_tensors_that_are_separable(diagram, rank):
    rng, whole, factors = np.random.default_rng(0), {}, {}
    for box, array in tensors_of(diagram).items():
        if array.ndim < 2:
            whole[box] = factors[box] = array
            continue
        rows = [rng.normal(size=(rank, size)) + 1j * rng.normal(size=(rank, size)) for size in array.shape]
        whole[box] = sum(reduce(np.multiply.outer, term) for term in zip(*rows, strict=True))
        factors |= zip(factor_boxes(box, rank=rank), [row[0] if rank == 1 else row for row in rows], strict=True)
    assert_close(evaluate(separate(diagram, rank=rank), factors, SIZES), evaluate(diagram, whole, SIZES))


def test_components_go_by_the_wiring():
    assert components(Id(Ty())) == []
    assert components(kids @ Word("yes", s) >> Swap(n, s)) == [kids, Word("yes", s)]
    assert components(n @ Cap(n.r, n) >> Cup(n, n.r) @ n) == [Id(n)]
    assert [len(part.cod) for part in components(2 * Spider(n, 0, 0) @ sentence)] == [1, 0, 0]


@given(diagrams_with_values(sums=1))
def test_the_closed_components_scale_the_others(case):
    diagram, value = case
    parts = components(diagram)
    assert all(len(components(part)) == 1 for part in parts)
    assert sorted(box.name for part in parts for box in part.net.nodes if isinstance(box, Box)) == sorted(
        box.name for box in diagram.net.nodes if isinstance(box, Box)
    )
    product = reduce(np.multiply.outer, map(dense_value, parts), np.array(1.0))
    # The parts' legs may interleave, which only moves the entries about.
    assert_close(np.sort(abs(product), axis=None), np.sort(abs(value), axis=None))
    assert_close(product.sum(), value.sum())


def test_carriers():
    split = separate(sentence)
    carrying = [node for node, carries in zip(split.net.nodes, carriers(split).nodes, strict=True) if carries]
    assert [node.name for node in carrying] == ["play^(m)"]
    assert all(carriers(sentence).nodes)
    crossed = kids @ games >> Swap(n, n) >> n @ Spider(n, 1, 0)
    assert carriers(crossed) == ([False, True, True, False], [False, True, True, False])


def test_influence():
    assert influence(sentence) == (("happy", "kids", "play", "games"), ())
    assert influence(separate(sentence, "happy")) == (("happy", "play", "games"), ("kids",))
    assert influence(separate(sentence)) == (("play",), ("happy", "kids", "games"))
    assert influence(separate(sentence), boxes=True).direction == ("play^(m)",)
    assert influence(sentence >> sentence.dagger()).direction == ()


def test_influence_in_sums():
    a, b, c = (Word(name, Ty()) for name in "abc")
    assert influence(a @ kids + b @ games) == (("a", "kids", "b", "games"), ())
    assert influence(a @ kids + b @ kids) == (("kids",), ("a", "b"))
    assert influence(a @ c @ kids + c @ games) == (("a", "kids", "games"), ("c",))
    assert influence(c @ c @ kids + c @ games).length == ()
    assert influence(Sum([Sum([kids])]) @ a + kids @ b).length == ("a", "b")
    # Both terms end in the same factor, so what meets that factor gives only a number.
    right, noun = Word("right", n.l), Word("noun", n)
    assert influence((kids @ right + games @ right) @ noun >> n @ Cup(n.l, n)).length == ("right", "noun")
    assert influence((kids @ right + happy) @ noun >> n @ Cup(n.l, n)).length == ()


@given(diagrams(sums=2, depth=10), st.integers(0, 99))
def test_words_of_length_cannot_turn_the_result(diagram, seed):
    # Names of their own, so that few boxes are tied to the boundary by a namesake.
    choose = random.Random(seed).choice
    diagram = separate(Functor(ar=lambda box: Box(box.name + choose("12345"), box.dom, box.cod))(diagram))
    tensors, idle = tensors_of(diagram), influence(diagram, boxes=True).length
    changed = {box: np.cos(array) if box.name in idle else array for box, array in tensors.items()}
    before, after = (evaluate(diagram, given, SIZES) for given in (tensors, changed))
    assert abs(np.vdot(before, after)) == pytest.approx(np.linalg.norm(before) * np.linalg.norm(after))


def test_words_in_a_frame_are_separated_and_the_frame_is_not():
    happy, kids = Word("happy", n @ n.l), Word("kids", n)
    framed = Frame("not", n, n, happy.conjugate() @ kids >> n @ Cup(n.l, n))
    assert names(separate(framed)) == ["not", "happy^(l)", "happy^(r)", "kids"]
    assert [box.is_conjugate for box in separate(framed).boxes] == [False, True, True, False]
    assert influence(separate(framed)) == (("not", "happy", "kids"), ())
    assert influence(framed.trace() @ Word("owls", n)) == (("owls",), ("not", "happy", "kids"))
    with pytest.raises(CupcapError, match="Name the words inside it"):
        separate(framed, "not")


def test_factors_of_boxes_that_differ_in_what_they_carry_differ():
    carried = [{}, {"params": [1]}, {"params": [2]}, {"data": np.eye(2)}, {"data": 2 * np.eye(2)}]
    assert len({separate(Word("w", n @ n, **options)) for options in carried}) == len(carried)


def test_a_name_that_looks_like_a_factor_is_none():
    assert influence(Word("x^(2)", n)).direction == ("x^(2)",)


def test_components_are_those_of_the_fused_spiders():
    turn = Spider(n, 1, 1, "X", 0.5)
    assert components((turn >> turn.dagger()) @ turn) == [Id(n), turn]
    assert influence(Word("a", n) >> turn) == (("a",), ())


def test_a_rank_past_the_limit_is_refused():
    with pytest.raises(CupcapError, match="past the limit of 4,096"):
        separate(Box("f", n, n), rank=4097)


def test_the_factors_of_a_conjugate_are_conjugates():
    box = Box("f", n, n)
    assert factor_boxes(box.conjugate()) == [factor.conjugate() for factor in factor_boxes(box)]
    with pytest.raises(CupcapError, match="dagger"):
        factor_boxes(box.dagger())
