"""Reversed and convex rules, variables, and testing a rule against tensors."""

import pickle
from fractions import Fraction

import numpy as np
import pytest

from cupcap import (
    Box,
    CupcapError,
    Frame,
    Id,
    Proof,
    Rule,
    Spider,
    Swap,
    Word,
    derive,
    equivalent,
    expand,
    normalize,
    parse,
    prove,
)
from tests.oracle import n
from tests.rewrite.terms import bracketing

f, g, h, k = (Box(name, n, n) for name in "fghk")
m = Box("m", n @ n, n)


def turn(*params):
    return Box("turn", n, n, params=params)


@pytest.fixture
def symbols():
    return pytest.importorskip("sympy").symbols("a b")


def test_a_rule_runs_backwards():
    rule = Rule("compose", f >> g, h)
    assert rule.reverse() == Rule("compose", h, f >> g) and rule.reverse().reverse() is rule
    assert pickle.loads(pickle.dumps(rule.reverse())).backwards
    assert str(derive(h, [rule.reverse()])) == '1. compose, backwards: "h", between input 1 and output 1'


def test_a_number_on_the_right_becomes_a_left_side():
    closed = Word("a", n) >> Spider(n, 1, 0)
    assert equivalent(Rule("two", closed, 2 * Id()).reverse().apply(f), closed @ f / 2)
    assert Rule("zero", f, 0 * g).reverse().matches(g) == []


def test_a_rule_says_when_only_a_role_is_in_its_way():
    lexicon = {"owls": "n", "not": "n.r @ s @ s.l @ n", "hoot": "n.r @ s"}
    diagram, negation = expand(parse("owls not not hoot", lexicon), "copy-subject"), Box("not", n, n)
    rule = Rule("twice", negation >> negation, Id(n))
    for use in (rule.matches, rule.apply, lambda d: normalize(d, [rule])):
        with pytest.warns(UserWarning, match='"twice" does not match "not".*role=\'negation\''):
            use(diagram)
    negation = negation.replace(role="negation")
    assert Rule("twice", negation >> negation, Id(n)).matches(diagram)


def test_convex_matches_make_no_loop():
    pair = Box("pair", n @ n, n @ n)
    assert Rule("pair", f @ g, pair).matches(f >> k >> g)
    convex = Rule("pair", f @ g, pair, convex=True)
    assert convex.matches(f >> k >> g) == convex.matches(g >> f) == []
    assert convex.apply((k >> f) @ g) == k @ n >> pair
    assert Rule("wires", Id(n @ n), pair, convex=True).matches(f) == []
    with pytest.raises(CupcapError, match="is convex, so it can have no cups"):
        Rule("copy", Spider(n, 1, 2), m.dagger(), convex=True)


@pytest.mark.parametrize("shape", ["left", "right", "any"])
@pytest.mark.parametrize("turned", [False, True])
def test_reassociating_takes_a_step_for_each_box_at_most(shape, turned):
    rule, tree = Rule("assoc", m @ n >> m, n @ m >> m), bracketing(m, 200, shape)
    if turned:
        rule, tree = Rule("assoc", rule.lhs.dagger(), rule.rhs.dagger()), tree.dagger()
    for way, end in ((rule, "right"), (rule.reverse(), "left")):
        steps = derive(tree, [way])
        assert len(steps) < 200
        assert equivalent(steps.result.dagger() if turned else steps.result, bracketing(m, 200, end))


def test_variables_in_parameters(symbols):
    a, b = symbols
    add, cancel = Rule("add", turn(a) >> turn(b), turn(a + b)), Rule("cancel", turn(a) >> turn(-a), Id(n))
    assert normalize(turn(1) >> turn(Fraction(1, 2)) >> turn(0.25), [add]) == turn(1.75)
    assert add.apply(turn(b) >> turn(2 * a)) == turn(2 * a + b)
    assert add.matches(turn(1) >> turn(2))[0].values == {a: 1, b: 2}
    assert cancel.apply(turn(b) >> turn(-b)) == Id(n)
    assert cancel.matches(turn(1) >> turn(1)) == add.matches(turn(1) >> turn(1, 2)) == []
    assert add.matches(turn(1) >> turn(2).dagger()) == add.reverse().matches(turn(3)) == []
    assert Rule("half", turn(2 * a + 1), turn(a) >> f).apply(turn(2)) == turn(Fraction(1, 2)) >> f


def test_variables_in_phases(symbols):
    a, _ = symbols
    rule = Rule("flip", f >> Spider(n, 1, 1, "X", a), Spider(n, 1, 1, "Z", -a) >> f)
    assert rule.apply(f >> Spider(n, 1, 1, "X", 0.25)) == Spider(n, 1, 1, "Z", 1.75) >> f
    assert rule.reverse().apply(Spider(n, 1, 1, "Z", 0.5) >> f) == f >> Spider(n, 1, 1, "X", 1.5)
    assert equivalent(rule.apply(f >> Spider(n, 1, 2, "X", 1)), Spider(n, 1, 1, "Z", 1) >> f >> Spider(n, 1, 2, "X"))
    assert rule.matches(f) == rule.reverse().matches(f) == []


def test_a_variable_keeps_to_its_assumptions_and_to_one_value(symbols):
    whole, a = pytest.importorskip("sympy").Symbol("w", integer=True), symbols[0]
    rule = Rule("full", turn(whole), Id(n))
    assert rule.apply(turn(3)) == Id(n) and rule.matches(turn(0.5)) == rule.matches(turn(a)) == []
    with pytest.raises(CupcapError, match="assumes"):
        rule.instance({"w": 0.5})
    framed = Rule("framed", turn(a) >> Frame("box", n, n, turn(a)), f)
    assert framed.matches(turn(1) >> Frame("box", n, n, turn(a))) == []


def test_proofs_with_variables(symbols):
    a, b = symbols
    add = Rule("add", turn(a) >> turn(b), turn(a + b))
    proof = prove(turn(a) >> turn(b), turn(b) >> turn(a), [add])
    assert Proof.from_json(proof.to_json()).check([add])
    assert proof.as_rule("commute").apply(turn(1) >> turn(2)) == turn(2) >> turn(1)
    assert Proof(turn(3)).then(turn(1) >> turn(2), by=add.reverse()).check()


def test_holds_tries_variables(symbols):
    a, b = symbols
    tensors = {
        "turn": lambda t: np.array([[np.cos(float(t)), np.sin(float(t))], [-np.sin(float(t)), np.cos(float(t))]])
    }
    assert Rule("add", turn(a) >> turn(b), turn(a + b)).holds(tensors)
    assert not Rule("multiply", turn(a) >> turn(b), turn(a * b)).holds(tensors)


@pytest.mark.parametrize("scale", [1, 1e-4, 1e6])
@pytest.mark.parametrize("dtype", [np.float32, complex])
def test_holds_is_relative_to_the_values(scale, dtype):
    tensors = {"m": np.einsum("bc,ae,df->abcdef", *[np.eye(2)] * 3).reshape(4, 4, 4).astype(dtype) * scale}
    assert Rule("assoc", m @ n >> m, n @ m >> m).holds(tensors) is True
    assert Rule("commute", Swap(n, n) >> m, m).holds(tensors) is False


def test_holds_takes_sizes_from_either_side_and_names_what_is_missing():
    assert Rule("same", f, Id(n)).reverse().holds({"f": np.eye(3, dtype=np.uint8)})
    with pytest.raises(CupcapError, match='no tensor for "g"'):
        Rule("other", f, g).holds({"f": np.eye(2)})
