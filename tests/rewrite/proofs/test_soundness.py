"""Whatever is proved is true, whatever is spoilt is caught, and convex steps are Chyp's."""

import json
import random

import numpy as np
import pytest
from hypothesis import assume, given, settings

from cupcap import (
    Box,
    DiagramError,
    Each,
    Id,
    NoProof,
    Proof,
    ProofError,
    Rule,
    Spider,
    canonical,
    equivalent,
    evaluate,
    prove,
)
from tests.oracle import assert_close, dense_value, n
from tests.rewrite.networks import seeds, spider_network
from tests.rewrite.terms import HOPF, S, d, e, group_model, m, random_term, rules_of, u

BOXES = [m, d, S, u, e]
RULES = rules_of(HOPF)


def both_ways(rules):
    return [way for rule in rules for way in (rule, rule.reverse())]


def wander(rng, diagram, rules, steps):
    for rule in rng.sample(both_ways(rules), 2 * len(rules)):
        if steps and (matches := rule.matches(diagram)):
            diagram, steps = rule.apply(diagram, rng.choice(matches)), steps - 1
    return diagram


def found_proof(rng):
    start = random_term(rng, BOXES, rng.randint(1, 5), rng.randint(0, 2))
    return prove(start, wander(rng, start, RULES, 2), RULES, seconds=60)


@settings(max_examples=40)
@given(seeds)
def test_every_proof_found_passes_the_checker_and_holds_in_a_model(rng):
    proof, model = found_proof(rng), group_model(rng)
    assert Proof.from_json(proof.to_json()).check(RULES) and proof.reverse().check(RULES)
    by_hand = Proof(proof.start)
    for step in proof:
        by_hand = by_hand.then(step.diagram, by=step.equation)
        assert np.allclose(evaluate(step.diagram, model, 6), evaluate(proof.start, model, 6))


def test_the_model_is_one():
    assert all(rule.holds(group_model(random.Random(0))) for rule in RULES)


@settings(max_examples=30)
@given(seeds)
def test_nothing_false_is_proved(rng):
    one, other = (random_term(rng, BOXES, 4, 1) for _ in range(2))
    model = group_model(rng)
    assume(one.cod == other.cod and not np.allclose(evaluate(one, model, 6), evaluate(other, model, 6)))
    with pytest.raises(NoProof):
        prove(one, other, RULES, seconds=0.05)


@settings(max_examples=40)
@given(seeds)
def test_a_proof_with_one_step_spoilt_fails(rng):
    proof = found_proof(rng)
    assume(proof.rules)
    document, at = json.loads(proof.to_json()), rng.randrange(len(proof))
    step, spoil = document["steps"][at], rng.choice(["diagram", "context", "backwards", "law", "rule"])
    if spoil in ("diagram", "context"):
        wrong = proof[at].diagram if spoil == "diagram" else proof[at].use.context
        step[spoil] = json.loads((wrong @ (u >> e)).to_json())
    elif spoil == "backwards":
        step["backwards"] = not step["backwards"]
    elif spoil == "law":
        del step["equation"]
        step["rule"] = "yank"
    else:
        rule = document["rules"][step["equation"]]
        rule["rhs"] = rule["lhs"]
    with pytest.raises(ProofError) as caught:
        Proof.from_json(json.dumps(document)).check()
    assert caught.value.step == at + 1 or spoil == "rule"


@settings(max_examples=40)
@given(seeds)
def test_proofs_among_spiders_keep_the_value(rng):
    side, host = spider_network(rng, 2, n), spider_network(rng, 5, n)
    assume(side.wiring.boxes)
    rule = Rule("name", side, Box("named", side.dom, side.cod, data=dense_value(side)))
    proof = prove(host @ side, wander(rng, host @ side, [rule], 1), [rule], seconds=60)
    assert Proof.from_json(proof.to_json()).check([rule])
    for step in proof:
        assert_close(dense_value(step.diagram), dense_value(proof.start))


@settings(max_examples=40)
@given(seeds)
def test_an_exhaustive_search_misses_nothing(rng):
    """These rules keep the number of boxes, so all that is equal to a diagram can be listed."""
    rules = rules_of({"assoc": HOPF["assoc"], "coassoc": HOPF["coassoc"], "frobenius": (d @ n >> n @ m, m >> d)})
    start = random_term(rng, [m, d], 4, 2)
    known, queue = {canonical(start)}, [start]
    for diagram in queue:
        for rule in both_ways(rules):
            for found in (rule.apply(diagram, match) for match in rule.matches(diagram)):
                if canonical(found) not in known:
                    known.add(canonical(found))
                    queue.append(found)
    assert prove(start, queue[-1], rules, seconds=60).check(rules)
    other = random_term(rng, [m, d], 4, 2)
    if other.cod == start.cod and canonical(other) not in known:
        with pytest.raises(NoProof) as caught:
            prove(start, other, rules, seconds=60)
        assert caught.value.exhaustive


def to_chyp(diagram):
    graph, net = pytest.importorskip("chyp.graph").Graph(), diagram.net
    wires = [graph.add_vertex() for _ in net.types()]
    for box, ins, outs in net.legs():
        graph.add_edge([wires[wire] for wire in ins], [wires[wire] for wire in outs], box.name)
    graph.set_inputs(wires[: len(net.dom)])
    graph.set_outputs([wires[wire] for wire in net.outputs])
    return graph


@settings(max_examples=120)
@given(seeds)
def test_our_verdict_on_a_convex_step_is_chyps(rng):
    matcher, rewrite, chyp_rule = (pytest.importorskip(f"chyp.{name}") for name in ("matcher", "rewrite", "rule"))
    lhs, host = random_term(rng, BOXES, rng.randint(1, 2), rng.randint(0, 3)), random_term(rng, BOXES, 7, 2)
    rhs = Box("rhs", lhs.dom, lhs.cod)
    rule, theirs = Rule("r", lhs, rhs, convex=True), chyp_rule.Rule(to_chyp(lhs), to_chyp(rhs))
    results = [rewrite.rewrite(theirs, match) for match in matcher.match_rule(theirs, to_chyp(host))]
    assert len(rule.matches(host)) == len(results)
    # Without convexity there are more matches, of which some make loops.
    loose = Rule("r", lhs, rhs)
    matches = loose.matches(host)
    for after in [loose.apply(host, match) for match in rng.sample(matches, min(len(matches), 4))]:
        is_plain = all(node.kind == "box" for node in after.net.nodes)
        accepted = is_plain and any(matcher.find_iso(result, to_chyp(after)) for result in results)
        try:
            assert equivalent(Proof(host).then(after, by=rule).result, after) and accepted
        except ProofError:
            assert not accepted


def test_steps_on_one_wire_prove_nothing_of_a_bundle():
    proof = Proof(Each(Id(n)) >> Spider(n, 1, 1)).then(Each(Id(n)))
    with pytest.raises(DiagramError, match="every number of legs"):
        proof.as_rule("merge")
    with pytest.raises(DiagramError, match="every number of legs"):
        prove(proof.start, proof.result)


def test_a_variable_in_a_scalar_takes_its_value_and_is_never_divided_away():
    a = pytest.importorskip("sympy").Symbol("a")
    f, g = (Box(name, n, n, params=[a]) for name in "fg")
    rule = Rule("scale", a * f, a * g)
    assert equivalent(rule.apply(f.subs({a: 2})), g.subs({a: 2}))
    assert not rule.matches(f.subs({a: 0}))
    assert Proof(a * f).then(a * g, rule).check()
    with pytest.raises(ProofError, match="divides by a"):
        Proof.from_json(Proof(f).then(g, rule).to_json()).check()
