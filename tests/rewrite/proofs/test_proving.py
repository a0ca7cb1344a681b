import pickle

import pytest

from cupcap import (
    Box,
    Bra,
    CupcapError,
    Frame,
    Gate,
    Id,
    Ket,
    NoProof,
    Rule,
    Scalar,
    Spider,
    Swap,
    Theory,
    Ty,
    Word,
    prove,
    qubit,
    to_zx,
)
from tests.oracle import n, s
from tests.rewrite.terms import HOPF, S, bracketing, d, e, m, rules_of, u

f, g, h, k = (Box(name, n, n) for name in "fghk")
MONOIDS = dict(list(HOPF.items())[:6])


def proved(a, b, rules):
    proof = prove(a, b, rules, seconds=60)
    assert (proof.start, proof.result) == (a, b) and proof.check(rules)
    return proof


@pytest.mark.parametrize("convex", [True, False])
def test_the_antipode_is_unique(convex):
    assert proved(f, S, rules_of({**HOPF, "other": (d >> f @ n >> m, e >> u)}, convex))


def test_a_spider_serves_as_a_comonoid():
    copy, drop = Spider(n, 1, 2), Spider(n, 1, 0)
    inverses = {"right": (copy >> n @ S >> m, drop >> u), "left": (copy >> f @ n >> m, drop >> u)}
    assert proved(f, S, rules_of({**dict(list(HOPF.items())[:3]), **inverses}, convex=False))


def test_what_commutes_is_sorted():
    product, order = bracketing(m, 9, "any"), [6, 5, 4, 8, 3, 2, 7, 1, 0]
    rules = rules_of({"assoc": HOPF["assoc"], "commute": (Swap(n, n) >> m, m)})
    assert proved(Id(n).wired(n**9, range(9), [], order) >> product, product, rules)


def test_frobenius_algebras_yank():
    rules = rules_of({**MONOIDS, "frobenius": (d @ n >> n @ m, n @ d >> m @ n)})
    assert len(proved(d @ n >> n @ m, m >> d, rules)) == 5
    assert proved((u >> d) @ n >> n @ (m >> e), Id(n), rules)


def test_definitions_unfold_and_the_proof_is_cut_short():
    rules = rules_of({"f": (f, g >> g), "h": (f >> f, h), "k": (k, h >> h), "order": (k, Id(n))})
    assert [step.rule for step in proved(h >> h >> g, g, rules)] == ["k", "order"]
    assert proved(h >> g, g >> h, rules)
    assert proved(f, f >> g >> g, rules_of({"circular": (f, f >> g)}))


def test_long_products_and_long_chains():
    assert len(proved(bracketing(m, 40, "left"), bracketing(m, 40, "right"), rules_of(MONOIDS))) == 38
    mixed, ordered = Id(n), Id(n)
    for _ in range(10):
        mixed, ordered = mixed >> g >> f, f >> ordered >> g
    assert len(proved(mixed, ordered, [Rule("commute", g >> f, f >> g)])) == 55


def test_typed_wires():
    act, x = Box("act", n @ s, s), Word("x", s)
    rules = rules_of({**MONOIDS, "act": (m @ s >> act, n @ act >> act), "rest": (u @ s >> act, Id(s))})
    assert proved(n @ u @ n @ x >> n @ n @ act >> n @ act >> act, m @ x >> act, rules)


def test_spiders_frames_sums_and_scalars():
    copy, add = Spider(n, 1, 2), Spider(n, 2, 1, "X")
    hopf = Rule("hopf", copy >> add, 0.5 * Spider(n, 1, 0) >> Spider(n, 0, 1, "X"))
    cnot = Box("CNOT", n @ n, n @ n)
    assert proved(cnot >> cnot, Id(n @ n), [Rule("cnot", cnot, 2**0.5 * copy @ n >> n @ add), hopf])
    square = Rule("square", f >> f, g)
    assert proved(Frame("not", n, n, g >> f) + h, h + Frame("not", n, n, f >> g), [square])
    assert proved((g >> f >> k).trace(), (k >> f >> g).trace(), [square])


@pytest.mark.parametrize("convex", [True, False])
def test_a_proof_reaches_across_the_edge_of_a_sum(convex):
    square = Rule("square", f >> f, g, convex)
    assert len(proved((f + g) >> f, g + (g >> f), [square])) == 1
    assert proved((f + h) >> (f - h), g - (f >> h) + (h >> f) - (h >> h), [square])
    assert proved((f >> f) + g, 2 * g, [square])
    assert proved(((f + h) >> f) - g, h >> f, [square])
    assert proved(Frame("not", n, n, (f + h) >> f), Frame("not", n, n, g + (h >> f)), [square])
    with pytest.raises(NoProof) as failure:
        prove((f >> f) + g, 3 * g, [square], seconds=0.2)
    assert not failure.value.exhaustive


def test_a_sum_that_a_rule_makes_is_multiplied_out():
    assert proved(h >> f, g + (k >> f), [Rule("split", h, f + k), Rule("square", f >> f, g)])


def test_small_circuits_by_the_zx_calculus():
    pytest.importorskip("sympy")
    rules, swap = Theory.load("zx").rules, Gate("SWAP")
    claims = [(Ket(x) >> Bra(y), Scalar(int(x == y))) for x in (0, 1) for y in (0, 1)]
    claims += [(Ket(x) @ Ket(y) >> Gate("CX"), Ket(x) @ Ket(x ^ y)) for x in (0, 1) for y in (0, 1)]
    claims += [(Gate("H") >> Gate("H"), Id(qubit)), (swap >> Gate("CZ") >> swap, Gate("CZ"))]
    claims += [(Gate("S") >> Gate("S"), Gate("Z")), (Ket(0) >> Gate("X"), Ket(1))]
    for one, other in claims:
        assert prove(to_zx(one), to_zx(other), rules, seconds=60).check(rules)


def test_a_phase_is_split_where_a_proof_needs_it():
    flip = Rule("flip", f >> Spider(n, 1, 1, "X", 1), Spider(n, 1, 1, "Z", 1) >> f)
    assert proved(f >> Spider(n, 1, 1, "X", 1.25), Spider(n, 1, 1, "Z", 1) >> f >> Spider(n, 1, 1, "X", 0.25), [flip])


def test_only_a_theory_with_loops_matches_round_a_box():
    sides = f @ g, h @ k
    assert proved(f >> S >> g, h >> S >> k, [Rule("pair", *sides)])
    with pytest.raises(NoProof, match="exhaustive"):
        prove(f >> S >> g, h >> S >> k, [Rule("pair", *sides, convex=True)])


@pytest.mark.parametrize("convex", [True, False])
def test_an_exhaustive_search_says_so(convex):
    with pytest.raises(NoProof, match=r"No proof was found\. The search was exhaustive") as caught:
        prove(m @ n >> m, n @ Swap(n, n) >> m @ n >> m, rules_of({"assoc": HOPF["assoc"]}, convex))
    assert caught.value.exhaustive and pickle.loads(pickle.dumps(caught.value)).exhaustive


@pytest.mark.parametrize(("limit", "text"), [({"seconds": 0.1}, "0.1 s"), ({"megabytes": 0.1}, "limit of 0.1 MB")])
def test_a_search_that_is_cut_off_claims_nothing(limit, text):
    with pytest.raises(NoProof, match=f"{text}.*may still be one") as caught:
        prove(m, Swap(n, n) >> m, rules_of(HOPF), **{"seconds": 60, **limit})
    assert not caught.value.exhaustive and "exhaustive" not in str(caught.value)


def test_progress_can_cancel():
    seen = []

    def watch(progress):
        seen.append(progress)
        if progress.diagrams > 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        prove(m, Swap(n, n) >> m, rules_of(HOPF), seconds=60, progress=watch)
    assert seen == sorted(seen) and seen[-1].seconds > 0


def test_equal_diagrams_need_no_rules():
    assert len(prove(f, f, [], seconds=0)) == 0
    assert [step.rule for step in proved(f >> Spider(n, 1, 1), f, [])] == ["laws"]


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        ((f, Id(Ty()), []), "one type"),
        ((f, "g", []), "needs a diagram"),
        ((f, g, ["rule"]), "list of rules"),
        ((f, g, [], -1), "not negative"),
        ((f, g, [], float("nan")), "not negative"),
    ],
)
def test_bad_arguments_are_named(arguments, text):
    with pytest.raises(CupcapError, match=text):
        prove(*arguments)


def test_the_proof_itself_counts_towards_the_memory():
    left = right = Id(n)
    for _ in range(60):
        left, right = left @ n >> m, n @ right >> m
    with pytest.raises(NoProof, match=r"limit of 1 MB.*two ends met"):
        prove(left, right, rules_of(MONOIDS), seconds=60, megabytes=1)
