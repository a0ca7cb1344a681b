import json
import pickle

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import (
    Box,
    Cap,
    Cup,
    CupcapError,
    Derivation,
    Each,
    Frame,
    Id,
    Proof,
    ProofError,
    Rule,
    Spider,
    Word,
    derive,
    equivalent,
    next_steps,
    prove,
)
from cupcap.rewrite.derivation import Use
from cupcap.rewrite.proofs.checker import fault
from cupcap.rewrite.rules.occurrences import hole
from tests.oracle import n

f, g, h, k = (Box(name, n, n) for name in "fghk")
snake = n @ Cap(n.r, n) >> Cup(n, n.r) @ n
square = Rule("square", f >> f, g)
commute = prove(g >> f, f >> g, [square])


def test_steps_chosen_by_hand():
    start = snake >> g >> f
    yank = next_steps(start)[0]
    (unfold,) = next_steps(yank.diagram, [square.reverse()])
    fold = next_steps(unfold.diagram, [square])[1]
    assert str(Derivation(start, [yank, unfold, fold])).splitlines()[1].startswith('2. square, backwards: "g"')
    proof = Proof(start, [yank, unfold, fold])
    assert proof.check([square]) and proof.result == f >> g and proof.rules == [square]
    assert Proof.from_json(proof.to_json()) == proof == pickle.loads(pickle.dumps(proof))
    for cls in (Derivation, Proof):
        with pytest.raises(CupcapError, match=r"Step 2 \(square\)"):
            cls(start, [yank, fold])


def test_a_derivation_is_a_proof():
    start = 3 * Frame("not", n, n, f >> snake >> f) + (f >> Spider(n, 1, 1) >> f)
    assert Proof(start, derive(start, [Rule("scaled", 3 * f >> f, g)])).reverse().check()


def test_proofs_join_and_reverse():
    there_and_back = commute + commute.reverse()
    assert there_and_back.check() and there_and_back.result == commute.start and len(commute) == 2
    assert [step.backwards for step in there_and_back] == [True, False] * 2
    assert commute.reverse().reverse() == commute
    assert (commute + prove(f >> snake >> g, f >> f >> f, [square])).check()
    with pytest.raises(ProofError, match="begins at g >> f, but the steps before it end at f >> g"):
        commute + commute


def test_a_theorem_is_a_rule():
    assert prove(g >> g >> f, f >> g >> g, [commute.as_rule("commute")]).check()
    convex = Rule("square", f >> f, g, convex=True)
    assert prove(g >> f, f >> g, [convex]).as_rule("commute").convex
    with pytest.raises(ProofError, match="not given: square"):
        commute.check([convex, Rule("square", f >> f, h)])


def test_a_wrong_step_says_what_the_rule_could_give():
    with pytest.raises(ProofError, match='Step 1 does not follow by "square", which could give') as caught:
        Proof(f >> f >> f).then(g, by=square)
    assert caught.value.options == [g >> f, f >> g]
    with pytest.raises(ProofError, match="backwards, which matches nowhere in f >> f"):
        Proof(f >> f).then(g, by=square.reverse())
    with pytest.raises(ProofError, match="not equal by the laws"):
        Proof(f).then(g)
    with pytest.raises(ProofError, match="changes the type"):
        Proof(f).then(f @ f)


def test_the_checker_refuses_a_context_that_loops_or_bends():
    pair, gap = Rule("pair", f @ g, h @ k, convex=True), hole(n @ n, n @ n)
    looped = Id(n).wired(n, "a", [(gap, "ab", "bc")], "c")
    assert fault(f >> g, h >> k, Use(pair, looped)) == "its match is not convex"
    assert fault(f >> g, h >> k, Use(Rule("pair", f @ g, h @ k), looped)) is None
    upside_down = n @ Spider(n, 0, 2) >> n @ hole(n, n) @ n >> Spider(n, 2, 0) @ n
    after = n @ Spider(n, 0, 2) >> n @ f @ n >> Spider(n, 2, 0) @ n
    assert fault(Id(n), after, Use(Rule("grow", Id(n), f, convex=True), upside_down)) == "its match is not convex"


def test_repeated_parts_are_saved():
    a = Word("a", n)
    copy = Rule("copy", a >> Spider(n, 1, 1) >> Each(Id(n)), Each(a))
    proof = Proof(a @ a @ a @ a @ a).then(a >> Spider(n, 1, 5), by=copy.reverse())
    assert Proof.from_json(proof.to_json()).check([copy])


def test_a_proof_draws_as_a_chain_of_equations():
    assert commute[1].changes == (1, 2) and '"f" and "f"' in commute[1].place
    assert commute.draw().export(".svg").count(b">square") >= 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        (f.to_json(), "not a cupcap proof"),
        ('{"format": "cupcap-proof", "version": 2}', "Upgrade"),
    ],
)
def test_other_json_is_named(text, message):
    with pytest.raises(CupcapError, match=message):
        Proof.from_json(text)


@settings(max_examples=150)
@given(st.data(), st.sampled_from([None, -1, 7, True, "x", [], [[1, 2]], {}, {"k": 1}, [[{"expression": 1}, 2]]]))
def test_damaged_json_gives_an_error_or_the_same_theorem(data, junk):
    document = json.loads(commute.to_json())
    fields = data.draw(st.sampled_from([document, *document["steps"], *document["rules"]]))
    fields[data.draw(st.sampled_from(sorted(fields)))] = junk
    try:
        proof = Proof.from_json(json.dumps(document))
        proof.check([square])
    except CupcapError:
        return
    assert not proof or equivalent(proof.result, commute.result)


def test_words_compare_by_lemma():
    owl, owls = Word("owl", n), Word("Owls", n, lemma="owl")
    assert not equivalent(owl, owls)
    assert equivalent(owl.dagger() @ Frame("not", n, n, owl), owls.dagger() @ Frame("not", n, n, owls), by="lemma")
    assert not equivalent(owls, Word("owl", n, role="verb"), by="lemma")
    with pytest.raises(CupcapError, match='"name" or by "lemma"'):
        equivalent(owl, owls, by="stem")
