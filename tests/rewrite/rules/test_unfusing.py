"""Rules on spiders with more legs than their own."""

from itertools import islice, product

import numpy as np
import pytest
from hypothesis import assume, given, settings

from cupcap import Box, CupcapError, Each, Id, Rule, Spider, Swap, Word, canonical, derive, equivalent, normalize
from cupcap.rewrite.proofs.checker import fault
from cupcap.rewrite.proofs.justification import outcomes, use_at
from tests.oracle import assert_close, dense_value, n
from tests.rewrite.networks import seeds, spider_network

f, g, h, k = (Box(name, n, n) for name in "fghk")
a = Word("a", n)
H = Box("H", n, n, data=np.array([[1, 1], [1, -1]]) / 2**0.5)


def beside(parts):
    return parts[0] @ beside(parts[1:]) if parts else Id()


@pytest.mark.parametrize("colour", ["Z", "X"])
def test_every_way_of_sharing_out_the_legs_is_a_match(colour):
    copy = Spider(n, 1, 2, colour)
    rule, host = Rule("copy", f >> copy, copy >> f @ f), f >> copy >> copy @ n >> g @ h @ k
    results = [rule.apply(host, match) for match in rule.matches(host)]
    assert len(results) == 6 and len(set(map(canonical, results))) == 3
    assert any(equivalent(result, copy >> f @ f >> copy @ n >> g @ h @ k) for result in results)
    assert len(set(map(str, rule.matches(host)))) == 6


def test_a_coloured_spider_keeps_its_other_legs_and_its_phase():
    hopf = Rule("hopf", Spider(n, 1, 2) >> Spider(n, 2, 1, "X"), 0.5 * Spider(n, 1, 0) >> Spider(n, 0, 1, "X"))
    host = Spider(n, 1, 3) @ n >> n @ Spider(n, 3, 1, "X", 0.25)
    assert equivalent(hopf.apply(host), 0.5 * Id(n) @ Spider(n, 1, 1, "X", 0.25))
    assert Rule("state", Spider(n, 0, 1, "X"), a).matches(host) == []


@settings(max_examples=150)
@given(seeds)
def test_every_unfusing_keeps_the_value_and_passes_the_checker(rng):
    side = spider_network(rng, rng.randint(1, 2), n, width=3)
    assume(side.wiring.boxes or side.wiring.shape.types)
    rule = Rule("name", side, Box("named", side.dom, side.cod, data=dense_value(side)))
    host = spider_network(rng, 6, n, width=3)
    found = list(islice(outcomes(host, rule), 40))
    for match, diagram in rng.sample(found, min(3, len(found))):
        assert_close(dense_value(diagram), dense_value(host))
        assert fault(host, diagram, use_at(match)) is None


def test_matches_of_a_bare_wire_say_which():
    matches = Rule("insert", Id(n), f).matches(g >> g >> g)
    assert len(set(map(str, matches))) == len(matches) == 4
    assert str(matches[0]) == 'wire 1, from input 1 to "g"'


COLOUR = Rule("colour", Each(H, "i") >> Spider(n, 1, 1, "Z", 0.25) >> Each(H, "o"), Spider(n, 1, 1, "X", 0.25))


@pytest.mark.parametrize(("ins", "outs"), [*product(range(3), range(3)), (1, 14), (7, 6)])
def test_a_spider_with_any_number_of_legs(ins, outs):
    green = beside([H] * ins) >> Spider(n, ins, outs, "Z", 0.25) >> beside([H] * outs)
    red = Spider(n, ins, outs, "X", 0.25)
    assert len(COLOUR.matches(green)) == len(COLOUR.reverse().matches(red)) == 1
    assert equivalent(normalize(green, [COLOUR]), red)
    assert equivalent(COLOUR.reverse().apply(red), green)


def test_boxes_round_a_large_coloured_spider():
    rule = Rule("drop", Spider(n, 1, 1, "X", 1) >> Each(f), g >> Spider(n, 1, 1, "X", 1))
    assert equivalent(rule.apply(Spider(n, 1, 15, "X", 1) >> beside([f] * 15)), g >> Spider(n, 1, 15, "X", 1))
    assert rule.matches(Spider(n, 1, 15, "X", 1) >> beside([f] * 14) @ h) == []


def test_repeated_scalars_and_crossed_bundles():
    zero = Spider(n, 0, 1, "X")
    copy = Rule("copy", zero >> Spider(n, 1, 1) >> Each(Id(n)), 2**0.5 * Each(zero / 2**0.5))
    assert copy.holds(dims=2) and COLOUR.holds(dims=2) and not copy.holds(dims=3)
    step = derive(zero >> Spider(n, 1, 4), [copy])[0]
    assert_close(dense_value(step.diagram), dense_value(step.before))
    crossed = Rule("crossed", Each(f) @ n >> Swap(n, n), Swap(n, n) >> n @ Each(g)).instance(counts={"k": 2})
    assert equivalent(crossed.lhs, f @ f @ n >> Swap(n @ n, n))


def test_bad_repetition_is_named():
    with pytest.raises(CupcapError, match="bundle of wires that ends at g"):
        Rule("r", Each(f) >> g, Id(n))
    with pytest.raises(CupcapError, match='both "j" and "i"'):
        Rule("r", Each(f, "i"), Each(f, "j"))
    with pytest.raises(CupcapError, match="inside a sum, a frame or an Each"):
        Rule("r", Each(Each(f)), f)
    with pytest.raises(CupcapError, match="for each count"):
        COLOUR.instance(counts={"i": 1})
