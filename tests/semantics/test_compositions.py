"""Each composition against its formula, written out in NumPy."""

import zlib

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose

from cupcap import Box, Cap, CupcapError, Lexicon, Spider, Ty, Word, compile, evaluate, expand, parse, separate
from cupcap.semantics.composing import verbs
from cupcap.semantics.composing.baselines import cups, spiders, stairs
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.compositions import COMPOSITIONS

n, s = Ty("n"), Ty("s")
VP, TRANSITIVE = n.r @ s, n.r @ s @ n.l
LEXICON = Lexicon(
    dict.fromkeys(["kids", "games", "cats", "staff", "doors"], n)
    | dict.fromkeys(["play", "chase"], TRANSITIVE)
    | dict.fromkeys(["do", "not", "often"], VP @ VP.l)
    | {"sleep": VP, "enjoy": s @ n.l, "give": TRANSITIVE @ n.l, "think": VP @ s.l, "open": [TRANSITIVE, n @ n.l]}
    | {"happy": n @ n.l, "the": n @ n.l, "daily": VP.r @ VP, "near": VP.r @ VP @ n.l}
    | {"that": ["n.r @ n @ s.l @ n", "n.r @ n @ n.l.l @ s.l"]}
    | {"whose": ["n.r @ n @ s.l @ n @ n.l", "n.r @ n @ n.l.l @ s.l @ n.l"]}
    | {"and": [x.r @ x @ x.l for x in (n, s, VP, TRANSITIVE)]}
)
WIRED = ["relational", "rank-1", "separable", "kronecker", "copy-subject", "copy-object"]
WIRED += [f"frobenius-{way}" for way in ("additive", "multiplicative", "tensored", "separated")]


def array(name, order=1):
    return np.random.default_rng(zlib.crc32(name.encode())).normal(size=(3,) * order)


def value(diagram):
    return evaluate(diagram, {box: array(box.name, len(box.dom @ box.cod)) for box in diagram.boxes}, 3)


def meaning(text, composition="copy-subject", **options):
    return value(expand(parse(text, LEXICON), composition, **options))


kids, games, cats, sleep = map(array, ("kids", "games", "cats", "sleep"))
play, chase = array("play", 2), array("chase", 2)

CLAUSES = {
    "copy-subject": lambda subj, name, obj: subj * (array(name, 2) @ obj),
    "copy-object": lambda subj, name, obj: obj * (array(name, 2).T @ subj),
    "frobenius-additive": lambda *a: CLAUSES["copy-subject"](*a) + CLAUSES["copy-object"](*a),
    "frobenius-multiplicative": lambda *a: CLAUSES["copy-subject"](*a) * CLAUSES["copy-object"](*a),
    "frobenius-separated": lambda subj, name, obj: subj * array(f"{name}^(l)") + array(f"{name}^(r)") * obj,
}
MATRICES = {
    "relational": lambda subj, name, obj: np.outer(subj, obj) * array(name, 2),
    "rank-1": lambda subj, name, obj: np.outer(subj * array(f"{name}^(l)"), obj * array(f"{name}^(r)")),
    "separable": lambda *a: MATRICES["rank-1"](*a),
    "kronecker": lambda subj, name, obj: np.outer(subj, obj) * np.outer(array(name), array(name)),
    "frobenius-tensored": lambda *a: np.outer(CLAUSES["copy-subject"](*a), CLAUSES["copy-object"](*a)),
}


@pytest.mark.parametrize(("name", "clause"), (CLAUSES | MATRICES).items())
def test_clauses_alone_modified_and_coordinated(name, clause):
    first, second = clause(kids, "play", games), clause(kids, "chase", cats)
    assert_allclose(meaning("kids play games", name), first)
    assert_allclose(meaning("the kids do play the games", name), first)
    assert_allclose(meaning("happy kids play games", name), clause(array("happy", 2) @ kids, "play", games))
    assert_allclose(meaning("kids and cats play games", name), clause(kids * cats, "play", games))
    assert_allclose(meaning("kids play games and kids chase cats", name), first * second)
    assert_allclose(meaning("kids do not play games", name), array("not", 2).T @ first)
    assert_allclose(meaning("kids often play games", name), array("often", 2) @ first)
    assert_allclose(meaning("kids play games daily", name), array("daily", 2).T @ first)
    assert_allclose(meaning("kids play games near cats", name), (array("near", 3) @ cats).T @ first)
    assert_allclose(meaning("kids play games near cats", name, modifiers="vectors"), (first.T * array("near") * cats).T)


@pytest.mark.parametrize("name", WIRED)
def test_verbs_of_one_argument(name):
    assert_allclose(meaning("kids sleep", name), kids * sleep)
    assert_allclose(meaning("enjoy games", name), array("enjoy") * games)


def test_ditransitive_verbs():
    cube = array("give", 3) * kids[:, None, None] * games[:, None] * cats
    copies = [cube.sum(axis) for axis in ((1, 2), (0, 2), (0, 1))]
    text = "kids give cats games"
    assert_allclose(meaning(text, "relational"), cube)
    assert_allclose(meaning(text, "copy-subject"), copies[0])
    assert_allclose(meaning(text, "copy-object"), copies[1])
    assert_allclose(meaning(text, "frobenius-additive"), np.sum(copies, axis=0))
    assert_allclose(meaning(text, "frobenius-multiplicative"), np.prod(copies, axis=0))
    assert_allclose(meaning(text, "frobenius-tensored"), np.einsum("a,b,c->abc", *copies))
    assert_allclose(meaning(text, cubes=False), kids * (array("give", 2) @ (games * cats)))


@pytest.mark.parametrize("name", ["copy-subject", "copy-object", "relational"])
def test_relative_pronouns_discard_the_clause(name):
    assert_allclose(meaning("kids that play games", name), kids * (play @ games))
    assert_allclose(meaning("games that kids play", name), games * (kids @ play))
    owned = cats * (play @ games)
    assert_allclose(meaning("kids whose cats play games", name), kids * (owned @ array("whose", 2)))
    assert_allclose(meaning("kids whose cats play games", name, modifiers="vectors"), kids * owned)
    assert_allclose(meaning("kids whose games cats play", name), kids * ((games * (cats @ play)) @ array("whose", 2)))


@pytest.mark.parametrize("name", ["frobenius-multiplicative", "frobenius-separated"])
def test_constructed_clauses_nest_and_share_a_subject(name):
    clause = CLAUSES[name]
    inner = clause(kids, "chase", cats)
    assert_allclose(meaning("kids that chase cats play games", name), clause(inner, "play", games))
    assert_allclose(meaning("games play cats that kids chase", name), clause(games, "play", inner))
    assert_allclose(meaning("games think kids chase cats", name), clause(games, "think", inner))
    assert_allclose(meaning("kids play games and chase cats", name), clause(kids, "play", games) * inner)


@pytest.mark.parametrize("name", ["frobenius-multiplicative", "frobenius-separated"])
def test_what_is_said_of_a_phrase_stays_out_of_its_clauses(name):
    clause = CLAUSES[name]
    inner = clause(kids, "chase", cats)
    assert_allclose(meaning("kids that chase cats sleep", name), inner * sleep)
    assert_allclose(meaning("kids sleep and chase cats", name), kids * sleep * inner)
    assert_allclose(meaning("cats that games think kids chase", name), clause(games, "think", inner))
    assert_allclose(meaning("games whose kids chase cats sleep", name), games * (inner @ array("whose", 2)) * sleep)
    assert_allclose(meaning("games whose cats kids chase sleep", name, modifiers="vectors"), games * inner * sleep)
    near = meaning("games sleep near kids that chase cats", name, modifiers="vectors")
    assert_allclose(near, games * sleep * array("near") * inner)


def test_a_tensored_relative_clause_gives_the_wire_of_its_gap():
    both = MATRICES["frobenius-tensored"](kids, "chase", cats)
    assert_allclose(meaning("kids that chase cats sleep", "frobenius-tensored"), both.sum(1) * sleep)
    assert_allclose(meaning("cats that kids chase sleep", "frobenius-tensored"), both.sum(0) * sleep)


@pytest.mark.parametrize("text", ["very happy kids", "happy enough kids", "quite very happy kids"])
def test_a_modifier_of_a_modifier_hands_the_noun_on(text):
    adjective = n @ n.l
    degree = adjective @ adjective.l
    lexicon = {"kids": n, "happy": adjective, "very": degree, "enough": adjective.r @ adjective}
    sentence = parse(text, lexicon | {"quite": degree @ degree.l})
    assert_allclose(value(expand(sentence, modifiers="vectors")), np.prod([*map(array, text.split())], axis=0))


def test_baselines_are_linear_in_their_sentences():
    one, other = parse("kids sleep", LEXICON), parse("cats sleep", LEXICON)
    assert_allclose(value(expand(2 * (one + 3 * other), "multiplicative")), 2 * (kids + 3 * cats) * sleep)


def test_coordination_is_a_spider_on_each_wire():
    assert_allclose(meaning("kids play games and chase cats"), kids * (play @ games) * (chase @ cats))
    assert_allclose(meaning("kids play and chase cats"), kids * ((play * chase) @ cats))


@pytest.mark.parametrize("name", ["frobenius-additive", "frobenius-multiplicative"])
def test_thirty_nested_clauses_do_not_multiply_out(name):
    expanded = expand(parse("kids think " * 30 + "cats sleep", LEXICON), name)
    assert compile(expanded, 3).flops < 10_000
    expected, tensors = np.ones(3), {"kids": np.ones(3), "cats": np.ones(3), "sleep": np.ones(3), "think": np.eye(3)}
    assert_allclose(evaluate(expanded, tensors), expected * (2**30 if name.endswith("additive") else 1))


def test_baselines_and_readers():
    vectors = np.array([array(word) for word in ("happy", "kids", "play", "games")])
    assert_allclose(meaning("happy kids play games", "additive"), vectors.sum(0))
    assert_allclose(meaning("happy kids play games", "multiplicative"), vectors.prod(0))
    assert_allclose(meaning("kids that chase cats do not play games", "verb-only"), array("play"))
    assert_allclose(meaning("kids sleep and play games", "verb-only"), sleep + array("play"))
    assert_allclose(value(spiders("happy kids play games")), vectors.prod(0))
    assert_allclose(value(cups("play chase")), array("START") @ play @ chase)
    stair = array("STAIR", 3)
    assert_allclose(value(stairs("kids games cats")), np.einsum("a,b,abc,d,cde", kids, games, stair, cats, stair))
    assert_allclose(value(stairs("kids")), kids)


def test_tensors_go_by_plain_name_and_a_verb_is_not_its_adjective():
    expanded = expand(parse("kids play games", LEXICON))
    assert_allclose(evaluate(expanded, {"kids": kids, "play": play, "games": games}), kids * (play @ games))
    staff, verb, adjective, doors = (expanded := expand(parse("staff open open doors", LEXICON))).boxes
    assert verb != adjective
    tensors = {staff: kids, verb: play, adjective: chase, doors: games}
    assert_allclose(evaluate(expanded, tensors), kids * (play @ chase @ games))


def test_the_verb_is_wired_as_the_paper_draws_it():
    matrix = Word("play", n @ n.l, role="verb")
    assert expand(Word("play", TRANSITIVE)) == Cap(n.r, n) @ matrix >> n.r @ Spider(n, 2, 1) @ n.l
    assert {word for _, word in expand(parse("kids play games", LEXICON)).graph.nodes(data="word")} >= {"play"}
    assert_allclose(value(verbs.discard_result(Word("play", TRANSITIVE))), array("play", 3).sum(1))


def test_a_subject_comes_first_in_any_word_order():
    lexicon = {"kids": n, "games": n, "play": n.r @ n.r @ s}
    assert_allclose(value(expand(parse("kids games play", lexicon))), kids * (play @ games))
    passive = parse("games play kids", LEXICON)
    words = [Word(w.name, w.cod, "object subject" if w.name == "play" else None) for w in passive.boxes]
    passive = type(passive).from_net(passive.net._replace(nodes=[*words, *passive.net.nodes[3:]]))
    assert_allclose(value(expand(passive, "relational")), MATRICES["relational"](kids, "play", games))


def test_coercions_sums_scalars_and_factors_pass_through():
    lexicon = Lexicon({"kids": "plural", "games": n, "play": "n.r @ s1 @ n.l"}, [("plural", "n"), ("s1", "s")])
    for name in ("copy-subject", "relational", "frobenius-tensored"):
        one, other = parse("kids play games", LEXICON), parse("kids chase cats", LEXICON)
        assert_allclose(value(expand(parse("kids play games", lexicon), name)), value(expand(one, name)))
        assert_allclose(value(expand(2 * one + other, name)), 2 * value(expand(one, name)) + value(expand(other, name)))
        assert_allclose(
            value(expand(one @ other, name)), np.multiply.outer(*(value(expand(d, name)) for d in (one, other)))
        )
    assert Ty.bond(2) in expand(separate(parse("happy kids", LEXICON), "happy", rank=2)).net.types()


def test_users_add_wirings_and_compositions(monkeypatch):
    def quite(word):
        return 0.5 * Cap(n, n.l) if word.name == "happy" else None

    assert_allclose(meaning("happy kids sleep", wirings=[quite]), 0.5 * kids * sleep)
    own = Composition((verbs.Verbs(verbs.copy_object, verbs.kronecker),))
    monkeypatch.setitem(COMPOSITIONS, "mine", own)
    assert_allclose(meaning("kids play games", "mine"), games * array("play") * (array("play") @ kids))
    assert_allclose(meaning("kids play games", lambda sentence: sentence.boxes[-1]), games)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: meaning("kids sleep and play games", "relational"), '"play".*"sleep".*copy-subject'),
        (lambda: meaning("happy kids", "verb-only"), '"happy kids" has none'),
        (lambda: meaning("kids sleep", "copy-subjct"), 'Did you mean "copy-subject"'),
        (lambda: meaning("kids sleep", modifiers="spiders"), '"matrices" or "vectors"'),
        (lambda: meaning("kids sleep", wirings=[lambda word: Word("x", n @ n)]), '"sleep" has type n.r @ s'),
        (lambda: expand(parse("play games", LEXICON, VP), "frobenius-tensored"), "open wire"),
        (lambda: expand(parse("kids play games", LEXICON) >> Box("f", s, s), "relational"), '"f" takes a clause'),
        (lambda: meaning("kids sleep", LEXICON), "Pass a lexicon by name"),
        (lambda: meaning("kids sleep", wirings=print), "list of functions"),
        (lambda: expand("kids sleep"), "Parse the text first"),
    ],
)
def test_a_misfit_says_why(call, message):
    with pytest.raises(CupcapError, match=message):
        call()


wires = st.builds(Ty.adjoint, st.sampled_from([n, s, Ty("p")]), st.integers(-2, 2))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    st.lists(wires, max_size=7).map(Ty.join),
    st.sampled_from(["and", "not", "the", "is", "that", "by", "word"]),
    st.sampled_from([None, "VERB", "AUX", "CCONJ", "ADP"]),
    st.sampled_from(["matrices", "vectors"]),
)
def test_any_word_of_any_type_has_a_wiring(ty, name, pos, modifiers):
    for composition in ("copy-subject", "copy-object", "frobenius-additive"):
        expanded = expand(Word(name, ty, pos=pos), composition, modifiers=modifiers)
        assert [(wire.name, wire.z) for wire in expanded.cod] == [("n", wire.z) for wire in ty]
