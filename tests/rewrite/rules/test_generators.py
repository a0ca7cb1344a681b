"""Rules on frames, coloured spiders, and boxes that carry something."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

from cupcap import Box, CupcapError, Frame, Id, Rule, Spider, Swap, Ty, Word, derive, distribute, equivalent, normalize
from tests.oracle import assert_close, dense_value, n, s
from tests.rewrite.networks import Commuting, seeds, shuffled, spider_network
from tests.strategies import open_diagrams

f, g, h = (Box(name, n, n) for name in "fgh")
a, b, c = (Word(name, n) for name in "abc")


def frame(*inside):
    return Frame("not", n, n, *inside)


def turn(phase, colour="Z"):
    return Spider(n, 1, 1, colour, phase)


def test_rules_apply_inside_frames_and_not_across_their_edge():
    compose = Rule("compose", f >> g, h)
    assert normalize(frame(f, frame(f >> g)).dagger(), [compose]) == frame(f, frame(h)).dagger()
    assert compose.matches(f >> frame(g)) == []
    (step,) = derive(g @ frame(f >> g), [compose])
    assert step.place.endswith('inside "not"') and step.changes == (1,)


def test_a_frame_matches_one_with_equivalent_insides():
    cancel = Rule("cancel", frame(frame(f)), f)
    assert normalize(frame(frame(g >> Spider(n, 1, 1))), [Rule("rename", g, f), cancel]) == f
    assert cancel.matches(frame(frame(g))) == cancel.matches(frame(frame(f)).conjugate()) == []


def test_a_frame_that_a_rule_brings_is_rewritten_too():
    assert normalize(f, [Rule("wrap", f, frame(g)), Rule("rename", g, h)]) == frame(h)
    with pytest.raises(CupcapError, match="frames nested past"):
        normalize(f, [Rule("wrap", f, frame(f))])


def test_a_phase_is_matched_exactly_and_never_lost():
    name = Rule("name", turn(0.5), h)
    assert normalize(f >> turn(0.25) >> turn(0.25), [name]) == f >> h
    assert name.matches(turn(0.25)) == name.matches(f) == name.matches(turn(0.5, "X")) == []
    assert Rule("compose", f >> g, h).matches(f >> turn(1) >> g) == []
    assert Rule("rename", f, g).apply(turn(1) >> f >> turn(0.5)) == turn(1) >> g >> turn(0.5)
    assert Rule("absorb", f >> turn(1), g).apply(f >> Spider(n, 1, 2, "Z", 1)) == g >> Spider(n, 1, 2)


def test_symmetric_legs_match_in_any_order():
    add = Spider(n, 2, 1, "X")
    assert Rule("add", a @ b >> add, c).apply(b @ a >> add) == c
    assert len(Rule("any", add, Box("m", n @ n, n)).matches(a @ b >> add)) == 2
    hopf = Rule("hopf", Spider(n, 1, 2) >> add, Spider(n, 1, 0) >> Spider(n, 0, 1, "X"))
    assert len(hopf.matches(f >> Spider(n, 1, 2) >> Swap(n, n) >> add)) == 1
    mine = Rule("mine", a @ b @ n >> Commuting(), f)
    assert mine.apply(b @ a @ c >> Commuting()) == c >> f
    assert mine.matches(a @ c @ b >> Commuting()) == []


def test_what_a_rule_leaves_goes_on_to_fuse():
    assert normalize(turn(0.5, "X") >> f >> turn(1.5, "X"), [Rule("drop", f, Id(n))]) == Id(n)


@settings(max_examples=150)
@given(seeds)
def test_a_true_rule_keeps_the_value_wherever_it_matches(rng):
    side = spider_network(rng, rng.randint(1, 2), n, width=3)
    if not (side.wiring.boxes or side.wiring.shape.types):
        return
    rule = Rule("name", side, Box("named", side.dom, side.cod, data=dense_value(side)))
    assert rule.matches(shuffled(side, rng))
    for host in [side, *[spider_network(rng, 6, n) for _ in range(4)]]:
        for match in rule.matches(host)[:3]:
            assert str(match) and len(match.boxes) == len(match.nodes)
            assert_close(dense_value(rule.apply(host, match)), dense_value(host))


@settings(max_examples=40)
@given(open_diagrams(nesting=2, sums=True, depth=5))
def test_distributing_keeps_the_value(diagram):
    spread = distribute(diagram)
    assert_close(dense_value(spread), dense_value(diagram))
    assert equivalent(spread, diagram)


def test_a_sum_stays_inside_its_frame():
    assert distribute(frame(f >> (g + h)) >> f) == frame((f >> g) + (f >> h)) >> f


@pytest.mark.parametrize(
    ("text", "diagram"),
    [
        ('Spider(n, 1, 2, "X")', Spider(n, 1, 2, "X")),
        ("Spider(n, 1, 2, phase=1/3)", Spider(n, 1, 2, phase=Fraction(1, 3))),
        ("Spider(s, 0, 1, phase=-0.5, colour=X)", None),
        ('Spider.between(n, n.r, colour="red", phase=1).conjugate()', Spider.between(n, n.r, "red", 1).conjugate()),
        ('Box("p", n, s, params=[1, -2j, Fraction(1, 3)])', Box("p", n, s, params=[1, -2j, Fraction(1, 3)])),
        ('Word("w", n, data=[1, 2.5], role="noun")', Word("w", n, "noun", data=np.array([1, 2.5]))),
        ("f(0.5) >> f.conjugate() / 2", Box("f", n, n, params=[0.5]) >> 0.5 * f.conjugate()),
        ('Frame("not", n, n, f >> g, Id(s), role="x")', Frame("not", n, n, f >> g, Id(s), role="x")),
        ('Frame("not", Ty(), n, Frame("not", n, n, f))', Frame("not", Ty(), n, frame(f))),
        ("Spider(n, 1, 1, phase=1/0)", None),
        ("Spider(n, 1, 1, 'X', colour='Z')", None),
        ("Spider(n, 1, 1, shade='Z')", None),
        ('Box("p", n, n, params=["x"])', None),
        ("f(g)", None),
        ("f / g", None),
        ("[f]", None),
    ],
)
def test_rule_files(tmp_path, text, diagram):
    path = tmp_path / "rules.txt"
    path.write_text(f"box f, g: n -> n\nsame: {text} = {text}", encoding="utf-8")
    if diagram is None:
        with pytest.raises(CupcapError, match="line 2"):
            Rule.load(path)
    else:
        assert Rule.load(path)[0].lhs == diagram


@settings(max_examples=50)
@given(open_diagrams(depth=3))
def test_a_repr_reads_back(tmp_path_factory, diagram):
    path = tmp_path_factory.getbasetemp() / "repr.txt"
    path.write_text(f"box f: n -> n\nr: f @ ({diagram!r}) = f @ ({diagram!r})", encoding="utf-8")
    assert Rule.load(path)[0].rhs == f @ diagram
