import random
from functools import reduce
from itertools import permutations
from operator import matmul, rshift

import pytest
from hypothesis import assume, given, settings, strategies as st

from cupcap import (
    Box,
    Cap,
    Cup,
    CupcapError,
    Functor,
    Id,
    Rule,
    Scalar,
    Spider,
    Sum,
    Swap,
    Ty,
    Word,
    derive,
    equivalent,
    normalize,
)
from cupcap.errors import LimitError
from cupcap.rewrite.derivation import next_steps
from tests.oracle import assert_close, dense_value, layered, n, s

f, g, h, k = (Box(name, n, n) for name in "fghk")
a, b = Word("a", n), Word("b", n)
compose = Rule("compose", f >> g, h)
snake = n @ Cap(n.r, n) >> Cup(n, n.r) @ n
seeds = st.integers(0, 2**32).map(random.Random)


def chain(boxes):
    return reduce(rshift, boxes)


def row(boxes):
    return reduce(matmul, boxes)


def tangle(rng, boxes, inputs, outputs, classes):
    """Boxes whose legs land at random on a few spiders."""
    legs = [[] for _ in range(2 * classes)]
    names = iter(range(10**6))

    def wires(count, side):
        fresh = [next(names) for _ in range(count)]
        for name in fresh:
            legs[2 * rng.randrange(classes) + side].append(name)
        return fresh

    ins, outs = wires(inputs, 0), wires(outputs, 1)
    parts = [(box, wires(len(box.dom), 1), wires(len(box.cod), 0)) for box in boxes]
    parts += [(Spider(n, len(i), len(o)), i, o) for i, o in zip(legs[::2], legs[1::2], strict=True) if i or o]
    return Id(n).wired(n**inputs, ins, parts, outs)


def test_an_unrelated_box_does_not_hide_a_match():
    diagram = f @ n >> n @ k >> g @ n
    (match,) = compose.matches(diagram)
    assert (match.boxes, match.nodes) == ([f, g], (0, 2))
    assert str(match) == '"f" and "g", between input 1 and output 1'
    assert compose.apply(diagram) == compose.apply(diagram, match) == h @ k


@pytest.mark.parametrize(
    "between", [snake, Spider(n, 1, 2) >> Spider(n, 2, 1), n @ Spider(n, 0, 1) >> Swap(n, n) >> Spider(n, 2, 1)]
)
def test_bends_and_fusion_do_not_hide_a_match(between):
    assert compose.apply(f >> between >> g) == h
    assert Rule("bent", f >> between >> g, h).apply(f >> g) == h


def test_a_match_may_be_upside_down_or_in_a_loop():
    assert equivalent(compose.apply(g.transpose() >> f.transpose()), h.transpose())
    assert equivalent(compose.apply((g >> f).trace()), h.trace())


def test_an_inner_wire_may_have_no_other_leg_but_an_open_one_may():
    tapped = f >> Spider(n, 1, 2) >> g @ n
    assert compose.matches(tapped) == []
    assert compose.apply(tapped) is tapped
    copy, merge = Spider(n, 1, 2), Spider(n, 2, 1)
    assert compose.apply(copy >> (f >> g) @ k >> merge) == copy >> h @ k >> merge


def test_spiders_in_the_pattern():
    both = Rule("both", a @ b >> Spider(n, 2, 1), Word("c", n))
    result = both.apply(b @ Word("x", n) @ a >> Spider(n, 3, 1))
    assert equivalent(result, Word("c", n) @ Word("x", n) >> Spider(n, 2, 1))
    copy = Rule("copy", a >> Spider(n, 1, 2), a @ a)
    assert copy.matches(a >> f) == []
    assert normalize(a >> Spider(n, 1, 3) >> f @ g @ h, [copy]) == (a >> f) @ (a >> g) @ (a >> h)
    assert normalize(f >> f >> Spider(n, 1, 0), [Rule("causal", f >> Spider(n, 1, 0), Spider(n, 1, 0))]) == Spider(
        n, 1, 0
    )


def test_sides_without_boxes():
    split = Box("split", n, n @ n)
    assert normalize(f >> Spider(n, 1, 2), [Rule("name it", Spider(n, 1, 2), split)]) == f >> split
    assert normalize(Id(n).trace() @ Spider(s, 0, 0), [Rule("size", Spider(n, 0, 0), Scalar(4))]) == 4 * Spider(s, 0, 0)
    assert normalize((f >> f).trace(), [Rule("cancel", f >> f, Id(n))]) == Spider(n, 0, 0)


def test_disconnected_sides():
    pair = Box("pair", n @ n, n @ n)
    rule = Rule("pair", f @ g, pair)
    assert rule.apply(g @ s @ f) == normalize(Swap(n @ s, n) >> pair @ s >> Swap(n, n @ s))
    assert len(rule.matches(f @ f @ g @ g @ g)) == 6
    assert Rule("unpair", pair, f @ g).apply(a @ b >> pair) == (a >> f) @ (b >> g)
    assert Rule("wire", f @ n, pair).apply(f @ n) == pair


def test_roles_daggers_and_types_are_told_apart():
    others = f.dagger() @ Box("f", n, n, role="verb") @ Box("f", s, s)
    assert Rule("r", f, g).matches(others) == []


def test_scalars_and_sums():
    assert Rule("half", 2 * f, g).apply(f) == 0.5 * g
    assert normalize(k >> ((f >> g) + k), [compose]) == k >> (h + k)
    assert normalize(k, [Rule("split", k, (f >> g) + f), compose]) == h + f
    assert normalize(k >> (g + f), [Rule("gather", f + g, h)]) == k >> h
    assert len(compose.matches((f >> g) + (f >> g >> k))) == 2


def test_a_chosen_match():
    diagram = f >> g >> k >> f >> g
    assert [compose.apply(diagram, match) for match in compose.matches(diagram)] == [h >> k >> f >> g, f >> g >> k >> h]
    assert [step.diagram for step in next_steps(f >> snake >> g, [compose])] == [f >> g, h]
    with pytest.raises(CupcapError, match="no match of"):
        compose.apply(f >> g, compose.matches(diagram)[1])


def test_a_derivation_with_rules():
    does = Word("does", n.r @ s @ s.l @ n)
    sentence = a @ does @ Word("hoot", n.r @ s) >> Cup(n, n.r) @ s @ Cup(s.l @ n, n.r @ s)
    rule = Rule("auxiliary", does, Cap(n.r @ s, s.l @ n))
    steps = derive(sentence, [rule])
    assert [step.rule for step in steps] == ["auxiliary", "yank", "yank"]
    assert steps[0].place == '"does", between "a", "hoot" and output 1'
    assert steps.result == normalize(sentence, [rule]) == a @ Word("hoot", n.r @ s) >> Cup(n, n.r) @ s
    assert [box.name for box in steps.result.boxes] == ["a", "hoot"]


@settings(max_examples=200)
@given(seeds)
def test_every_match_is_sound(rng):
    """With `hole` standing for the left side, rewriting to it and putting the left side back changes nothing."""
    lhs = tangle(rng, rng.choices([f, g, a], k=rng.randint(0, 3)), rng.randint(0, 2), rng.randint(0, 2), 3)
    assume(lhs.net.nodes)
    host = tangle(rng, rng.choices([f, g, a], k=5), rng.randint(0, 2), rng.randint(0, 1), rng.randint(2, 6))
    hole = Box("hole", lhs.dom, lhs.cod)
    rule = Rule("fold", lhs, hole)
    for match in rule.matches(host)[:4]:
        folded = rule.apply(host, match)
        assert folded.boxes.count(hole) == 1
        assert_close(dense_value(Functor(ar={hole: lhs})(folded)), dense_value(host))


@settings(max_examples=200)
@given(seeds)
def test_matches_are_those_of_brute_force(rng):
    lhs = tangle(rng, rng.choices([f, g, a], k=rng.randint(1, 3)), rng.randint(0, 1), rng.randint(0, 1), 3)
    host = tangle(rng, rng.choices([f, g, a], k=6), 1, 1, rng.randint(1, 7))
    ours, theirs = lhs.wiring, host.wiring
    ends = ours.shape.inputs + ours.shape.outputs
    assume(len(set(ends)) == len(ends) and set(ends) <= {c for legs in ours.shape.legs for c in legs})
    every = [c for legs in (*theirs.shape.legs, theirs.shape.inputs, theirs.shape.outputs) for c in legs]
    expected = set()
    for chosen in permutations(range(6), len(ours.boxes)):
        if [theirs.boxes[at] for at in chosen] == list(ours.boxes):
            pairs = [
                p for i, at in enumerate(chosen) for p in zip(ours.shape.legs[i], theirs.shape.legs[at], strict=True)
            ]
            if len(set(pairs)) == len(dict(pairs)) and all(
                p[0] in ends or pairs.count(p) == every.count(p[1]) for p in pairs
            ):
                expected.add(tuple(theirs.nodes[at] for at in chosen))
    assert sorted(match.nodes for match in Rule("r", lhs, lhs).matches(host)) == sorted(expected)


@given(seeds)
def test_a_rule_turns_its_own_left_side_into_its_right(rng):
    lhs, _ = layered(rng, n @ s, rng.randint(1, 10), sums=1)
    rule = Rule("fold", lhs, Box("hole", lhs.dom, lhs.cod))
    assert any(equivalent(rule.apply(lhs, match), rule.rhs) for match in rule.matches(lhs))


@settings(max_examples=60)
@given(seeds)
def test_every_step_of_a_true_rule_keeps_the_value_and_none_is_left(rng):
    meaning = {h: f >> g, k: (f + (f >> g)) >> snake, b: a >> Spider(n, 1, 2) >> f @ n >> Spider(n, 2, 1)}
    rules = [compose, Rule("k", k, meaning[k]), Rule("b", b, meaning[b])]
    host = tangle(rng, rng.choices([f, g, k, b], k=5), 1, 1, 6)
    steps, unfold = derive(host, rules), Functor(ar=meaning)
    for step in steps:
        assert_close(dense_value(unfold(step.diagram)), dense_value(unfold(host)))
    assert steps.result == normalize(host, rules) == normalize(steps.result)
    assert next_steps(steps.result, rules) == []


def test_large_diagrams_with_many_matches():
    assert normalize(chain([f] * 1000 + [g] * 1000), [Rule("cancel", f >> g, Id(n))]) == Id(n)
    assert normalize(row([a] * 1000) >> Spider(n, 1000, 1), [Rule("once", a @ a >> Spider(n, 2, 1), a)]) == a
    assert normalize(chain([g, f] * 20), [Rule("sort", g >> f, f >> g)]) == chain([f] * 20 + [g] * 20)
    assert normalize(row([a] * 23), [Rule("dozen", row([a] * 12), row([b] * 12))]).boxes.count(b) == 12


@pytest.mark.parametrize(
    "rules",
    [
        [Rule("there", f, g), Rule("back", g, f)],
        [Rule("there", f, f >> f)],
        [Rule("there", f, f + g)],
        [Rule("there", Id(n), f)],
    ],
)
def test_rules_that_do_not_end_stop(rules):
    with pytest.raises(LimitError, match=r'did not end.*"there"'):
        normalize(f, rules, max_steps=300)


def test_the_default_step_limit():
    with pytest.raises(LimitError, match="limit of 10,010 steps"):
        derive(a, [Rule("again", a, a)])
    assert normalize(f >> g, [compose], max_steps=1) == h


def test_bad_rules_are_named():
    with pytest.raises(CupcapError, match=r'"r" needs two sides of one type.*n → n.*Ty\(\) → n'):
        Rule("r", f, a)
    with pytest.raises(CupcapError, match="only a number"):
        Rule("r", Id(Ty()), Sum([], Ty(), Ty()))
    with pytest.raises(CupcapError, match="needs a diagram"):
        Rule("r", "f >> g", h)
    with pytest.raises(CupcapError, match="fuse=False"):
        normalize(f, [compose], fuse=False)


@pytest.mark.parametrize(
    ("part", "wire", "convex"),
    [
        (Id(n), f, False),
        (Id(n), f, True),
        (f, f >> f >> f, True),
        (Spider(n, 1, 2), f >> Spider(n, 1, 2), False),
        (Spider(n, 1, 1, phase=0.5), Spider(n, 1, 1, phase=0.5), False),
    ],
)
def test_parts_that_cannot_lie_together_are_given_up_early(part, wire, convex):
    lhs, rhs, wide = (reduce(matmul, [each] * count) for each, count in ((part, 6), (g >> part, 6), (wire, 60)))
    assert sum(box == g for box in Rule("six", lhs, rhs, convex).apply(wide).boxes) == 6


@pytest.mark.parametrize("convex", [True, False])
def test_giving_up_early_loses_no_match(convex, monkeypatch):
    rules = [Rule("r", lhs, lhs >> g @ g @ g, convex) for lhs in (f @ f @ f, f @ n @ f, Id(n @ n @ n))]
    diagram = (f >> f >> f) @ (f >> f) @ (f >> Spider(n, 1, 3) >> f @ f @ n)
    monkeypatch.setattr("cupcap.rewrite.rules.matching._PATIENCE", 10**9)
    expected = [rule.matches(diagram @ f) for rule in rules]
    monkeypatch.setattr("cupcap.rewrite.rules.matching._PATIENCE", 0)
    assert all(expected) and [rule.matches(diagram @ f) for rule in rules] == expected
