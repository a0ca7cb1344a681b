import pickle
import random

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Box, Cap, Cup, CupcapError, Functor, Id, Rule, Scalar, Spider, Sum, Swap, Ty, Word, normalize
from cupcap.diagrams.sentences import join_words
from cupcap.rewrite.derivation import derive, next_steps
from cupcap.rewrite.equality.equivalence import equivalent
from tests.oracle import assert_close, dense_value, diagrams, diagrams_with_values, n, s

f, g = Box("f", n, n), Box("g", n, n)
snake = n @ Cap(n.r, n) >> Cup(n, n.r) @ n


def rules_of(diagram, **options):
    return [step.rule for step in derive(diagram, **options)]


def kinds_of(diagram):
    return sorted(node.kind for node in diagram.net.nodes)


@settings(max_examples=60)
@given(diagrams_with_values(sums=2))
def test_every_step_keeps_the_value(case):
    diagram, value = case
    for step in derive(diagram):
        assert_close(dense_value(step.diagram), value)


@settings(max_examples=300)
@given(diagrams(sums=2, depth=25))
def test_the_steps_lead_to_the_normal_form_which_has_none(diagram):
    steps, normal = derive(diagram), normalize(diagram)
    assert steps.result == normal
    assert steps.result.boxes == diagram.boxes
    assert derive(normal) == next_steps(normal) == []
    assert (len(steps) == 0) == (diagram == normal)


@given(diagrams(sums=1, depth=20))
def test_a_step_says_what_it_changes_and_keeps_the_rest_in_order(diagram):
    before = diagram
    for step in derive(diagram):
        old, new, kept = step.before.net.nodes, step.diagram.net.nodes, step.kept
        assert step.before == before
        assert step.changes and step.place
        assert set(range(len(old))) - set(kept.values()) <= set(step.changes)
        assert list(kept.values()) == sorted(kept.values())
        assert all(new[at].kind == old[was].kind for at, was in kept.items() if was not in step.changes)
        before = step.diagram


@settings(max_examples=60)
@given(diagrams_with_values(sums=1), st.integers(0, 99))
def test_steps_taken_by_hand_in_any_order_reach_the_normal_form(case, seed):
    (diagram, value), rng = case, random.Random(seed)
    normal = normalize(diagram)
    while choices := next_steps(diagram):
        diagram = rng.choice(choices).diagram
        assert_close(dense_value(diagram), value)
    assert diagram == normal


@given(diagrams_with_values(sums=1))
def test_yanking_alone_keeps_the_value_and_ends(case):
    diagram, value = case
    yanked = normalize(diagram, fuse=False)
    assert_close(dense_value(yanked), value)
    assert derive(diagram, fuse=False).result == yanked
    assert not {"fuse", "unit"} & set(rules_of(diagram, fuse=False))
    assert derive(yanked, fuse=False) == []


def test_yanking_alone_leaves_spiders_apart():
    copy, merge = Spider(n, 1, 2), Spider(n, 2, 1)
    assert normalize(copy >> snake @ n >> merge, fuse=False) == copy >> merge
    there, back = n @ Cap(n.r, n.r.r) >> Cup(n, n.r) @ n.r.r, Cap(n, n.r) @ n.r.r >> n @ Cup(n.r, n.r.r)
    assert normalize(there >> back, fuse=False) == Id(n)


@pytest.mark.parametrize(
    ("diagram", "rules"),
    [
        (snake, ["yank"]),
        (Spider(n, 2, 1) >> snake >> Spider(n, 1, 2), ["yank", "fuse"]),
        (Spider(n, 1, 3) >> Spider(n, 3, 1), ["fuse", "unit"]),
        (Swap(n, s) @ n >> s @ n @ f >> Swap(s, n) @ n, ["swap"]),
        (Cap(n, n.l) >> Cup(n, n.l), ["loop"]),
        (2 * f >> 3 * g, ["scalars"]),
        (f + (g >> snake), ["yank"]),
        (Spider(n, 0, 0), []),
    ],
)
def test_the_steps_are_those_of_a_pen(diagram, rules):
    assert rules_of(diagram) == rules


def test_a_copy_subject_sentence_is_one_yank_and_keeps_its_words():
    words = [Word("kids", n), Word("play", n.r @ s @ n.l), Word("games", n)]
    verb = Cap(n.r, n) @ Word("play", n @ n.l, role="verb") >> n.r @ Spider(n, 2, 1) @ n.l
    (step,) = derive(Functor({s: n}, {"play": verb})(join_words(words, [(0, 1), (3, 4)])))
    assert str(step) == 'yank: the cap in "play" and the cup at "kids", on a wire of type n'
    assert [origin and origin.word for origin in step.diagram.net.origins] == [None, "play", "play", None, None]
    assert [step.before.net.nodes[at].kind for at in step.changes] == ["cap", "cup"]


def test_a_step_inside_a_sum_says_so_and_marks_the_sum():
    (step,) = derive(g @ (f + (g >> snake)))
    assert step.place == 'the cap and the cup, between "g" and output 1, in term 2 of a sum of 2'
    assert step.changes == (1,)


def test_a_shared_bracket_is_rewritten_once():
    state = Word("x", n)
    for _ in range(60):
        shared = Sum([state])
        state = shared @ shared >> Spider(n, 2, 1) >> snake
    steps = derive(state)
    assert len(steps) == 60
    assert steps[0].changes == (0, 1)
    assert steps.result == normalize(state)


def test_a_derivation_is_a_sequence_that_can_be_read_in_any_order():
    steps = derive(snake >> f >> snake >> g >> snake)
    assert [kinds_of(step.diagram).count("cup") for step in reversed(steps)] == [0, 1, 2]
    assert steps[-1].diagram == f >> g
    assert steps[1:] == list(steps)[1:]
    assert str(steps).splitlines()[1] == '2. yank: the cap and the cup, between "f" and "g"'
    assert str(derive(f)) == "No steps: this is a normal form."
    assert derive(f).result is derive(f).start is f


def test_a_derivation_can_be_sent_to_another_process():
    steps = pickle.loads(pickle.dumps(derive(f >> snake >> g, [Rule("drop", g, Id(n))])))
    assert [step.diagram for step in steps] == [f >> g, f]


def test_a_chosen_step_changes_only_its_own_place():
    first, second = next_steps(snake >> f >> snake)
    assert (first.diagram, second.diagram) == (f >> snake, snake >> f)


def test_long_derivations():
    comb, star = Word("w", n), Id(Ty())
    for _ in range(2000):
        comb, star = comb @ Word("w", n) >> Spider(n, 2, 1), star @ Spider(n, 1, 2)
    for diagram in (comb, Spider(n, 1, 2000) >> star):
        steps = derive(diagram)
        assert len(str(steps).splitlines()) == len(steps) >= 1999
        assert steps[-1].diagram == normalize(diagram)


def test_a_scalar_of_one_goes():
    assert derive(Scalar(1) @ f).result == f


def test_bad_arguments_are_named():
    with pytest.raises(CupcapError, match="Parse the text first"):
        derive("kids play games")
    with pytest.raises(CupcapError, match=r"Rule\.load"):
        derive(f, rules="rules.txt")
    with pytest.raises(CupcapError, match="max_steps"):
        derive(f, max_steps=-1)


@given(diagrams())
def test_without_yanking_all_fusions_are_made_and_nothing_else(diagram):
    derivation = derive(diagram, yank=False)
    assert {step.rule for step in derivation} <= {"fuse", "unit"}
    assert not {step.rule for step in next_steps(derivation.result)} & {"fuse", "unit"}
    assert equivalent(derivation.result, diagram)
