"""CCG derivations, each rule against the diagram that a pregroup lexicon gives."""

from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Cap, CupcapError, Diagram, Functor, Ty, Word, equivalent, parse, triples
from cupcap.errors import LimitError, ParseError
from cupcap.grammar.ccg.ccg_diagrams import from_ccg
from cupcap.grammar.formats.ccg_files import read_auto, read_pmb

n, s = Ty("n"), Ty("s")
VP, TV, ADVERB = r"S[dcl]\NP", r"(S[dcl]\NP)/NP", r"(S\NP)\(S\NP)"


def leaf(category, word):
    return f"(<L {category} POS POS {word} {category}>)"


def node(category, *children):
    return f"(<T {category} 0 {len(children)}> {' '.join(children)} )"


def convert(text):
    return from_ccg(read_auto(text))


def kinds(diagram):
    return [node.kind for node in diagram.net.nodes]


KIDS, GAMES, PLAY = node("NP", leaf("N", "kids")), leaf("NP", "games"), leaf(TV, "play")
CLAUSE = node("S[dcl]", KIDS, node(VP, PLAY, GAMES))
GAP = node("S[dcl]/NP", node(r"S[X]/(S[X]\NP)", KIDS), PLAY)
STANDARD = {
    **dict.fromkeys(["kids", "games", "cards", "toys"], "n"),
    **dict.fromkeys(["and", ","], "n.r @ n @ n.l"),
    "play": "n.r @ s @ n.l",
    "can": "n.r @ s @ s.l @ n",
    "that": "n.r @ n @ n.l.l @ s.l",
    "in": "s.r @ n.r.r @ n.r @ s @ n.l",
}
CASES = {
    "application": (CLAUSE, "kids play games", {}),
    "punctuation": (
        node("S[dcl]", leaf("LRB", "-LRB-"), node("S[dcl]", CLAUSE, leaf(".", "."))),
        "kids play games",
        {},
    ),
    "punctuation as a modifier": (node("S[dcl]", CLAUSE, leaf(r"S\S", "!")), "kids play games", {}),
    "forward raising and composition": (node("S[dcl]", GAP, GAMES), "kids play games", {}),
    "backward raising": (
        node("S", KIDS, node(VP, PLAY, node(r"(S\NP)\((S\NP)/NP)", GAMES))),
        "kids play games",
        {},
    ),
    "an auxiliary composed": (
        node("S", KIDS, node(VP, node(TV, leaf(r"(S\NP)/(S[b]\NP)", "can"), PLAY), GAMES)),
        "kids can play games",
        {},
    ),
    "an object relative": (
        node("NP", GAMES, node(r"NP\NP", leaf(r"(NP\NP)/(S/NP)", "that"), GAP)),
        "games that kids play",
        {},
    ),
    "a preposition": (
        node("S", KIDS, node(VP, node(VP, PLAY, GAMES), node(ADVERB, leaf(f"({ADVERB})/NP", "in"), KIDS))),
        "kids play games in kids",
        {},
    ),
    "a list": (
        node(
            "NP",
            GAMES,
            node(
                r"NP\NP",
                leaf(",", ","),
                node(
                    "NP",
                    leaf("NP", "toys"),
                    node("NP[conj]", leaf(",", ","), node("NP[conj]", leaf("conj", "and"), leaf("NP", "cards"))),
                ),
            ),
        ),
        "games , toys and cards",
        {},
    ),
    "a participle": (
        node("NP", KIDS, node(r"NP\NP", node(r"S[ng]\NP", leaf(r"(S[ng]\NP)/NP", "playing"), GAMES))),
        "kids playing games",
        {"playing": "n.r @ n @ n.l"},
    ),
    "a relative without a pronoun": (
        node("NP", GAMES, node(r"NP\NP", GAP)),
        "games kids play",
        {"play": "n.r @ n.r @ n"},
    ),
    "a command": (node(r"S[b]\NP", leaf(r"(S[b]\NP)/NP", "play"), GAMES), "play games", {"play": "s @ n.l"}),
    "a predicate adjective": (
        node("S", KIDS, node(VP, leaf(r"(S\NP)/(S[adj]\NP)", "are"), leaf(r"S[adj]\NP", "glad"))),
        "kids are glad",
        {"are": "n.r @ s @ n.l", "glad": "n"},
    ),
    "a quotation": (node("NP", leaf("NP/S", '"'), leaf("S", "hello")), "hello", {"hello": "n"}),
    "apposition": (node("NP", GAMES, leaf("NP", "cards")), "games cards", {"cards": "n.r @ n"}),
    "a possessive": (node("NP", leaf("NP/(N/PP)", "my"), leaf("N/PP", "toys")), "my toys", {"my": "n @ n.l"}),
}


@pytest.mark.parametrize(("derivation", "text", "types"), CASES.values(), ids=CASES)
def test_a_derivation_is_the_pregroup_sentence(derivation, text, types):
    without_roles = Functor(ar=lambda box: Word(box.name, box.cod))
    assert without_roles(convert(derivation)) == parse(text, STANDARD | types)


BOB, BY = leaf("NP", "Bob"), node("PP", leaf("PP/NP", "by"), leaf("NP", "Bob"))


def clause(verb, *arguments, subject=KIDS):
    """Apply a verb to arguments on its right, and then to a subject."""
    category, word = verb.split()
    phrase = leaf(category, word)
    for argument in arguments:
        category = category.rpartition("/")[0][1:-1]
        phrase = node(category, phrase, argument)
    return node(category.partition("\\")[0], subject, phrase) if subject else phrase


OWNER = node("NP", node("N", leaf("N/PP", "owners"), node("PP", leaf("PP/NP", "of"), GAMES)))
WRITTEN = node(r"NP\NP", clause(r"(S[pss]\NP)/PP written", BY, subject=None))
ROLES = {
    "a relational noun": (clause(f"{TV} see", BOB, subject=OWNER), ("owners", "see", "Bob")),
    "a preposition": (clause(rf"(({VP})/PP)/NP put", GAMES, BY), ("kids", "put", "games")),
    "a particle": (clause(f"({TV})/PR pick", leaf("PR", "up"), GAMES), ("kids", "pick up", "games")),
    "a question": (clause("((S[q])/NP)/NP are", KIDS, GAMES, subject=None), ("kids", "are", "games")),
    "case": (clause(r"(S\NP[acc])/NP[nom] sieht", BOB), ("Bob", "sieht", "kids")),
    "a passive": (clause(r"((S[pss]\NP)/PP)/NP given", GAMES, BY), ("Bob", "given", "games")),
    "a participle": (node("NP", GAMES, WRITTEN), ("Bob", "written", "games")),
    "a relative without a pronoun": (node("NP", GAMES, node(r"NP\NP", GAP)), ("kids", "play", "games")),
}


@pytest.mark.parametrize(("derivation", "triple"), ROLES.values(), ids=ROLES)
def test_features_decide_roles(derivation, triple):
    assert triples(convert(derivation)) == [triple]


def test_a_conjunction_coordinates_any_category():
    verbs = node(TV, PLAY, node(f"{TV}[conj]", leaf("conj", "and"), leaf(TV, "buy")))
    verb = n.r @ s @ n.l
    assert convert(verbs).boxes[1] == Word("and", verb.r @ verb @ verb.l)


def test_crossed_composition_is_the_shifted_sentence_with_swaps():
    shifted = convert(node("S", KIDS, node(VP, node(TV, PLAY, leaf(ADVERB, "daily")), GAMES)))
    plain = convert(node("S", KIDS, node(VP, node(VP, PLAY, GAMES), leaf(ADVERB, "daily"))))
    assert "swap" in kinds(shifted)
    assert "swap" not in kinds(plain)
    assert equivalent(shifted, plain)


def test_forward_crossed_and_generalised_composition():
    crossed = node("S", KIDS, node(VP, leaf("S/S", "maybe"), leaf(VP, "sleep")))
    assert equivalent(convert(crossed), convert(node("S", leaf("S/S", "maybe"), node("S", KIDS, leaf(VP, "sleep")))))
    give, often = leaf(f"({TV})/NP", "give"), leaf(ADVERB, "often")
    early = node(VP, node(TV, node(f"({TV})/NP", give, often), KIDS), GAMES)
    assert equivalent(convert(early), convert(node(VP, node(VP, node(TV, give, KIDS), GAMES), often)))


def test_substitution_shares_the_gap():
    diagram = convert(node(VP, node(TV, leaf(TV, "file"), leaf(f"({ADVERB})/NP", "unread")), GAMES))
    file, unread, games = diagram.wiring.shape.legs
    assert (diagram.cod, file[-1], unread[-1]) == (n.r @ s, games[0], games[0])


def test_a_raised_root_keeps_its_cap():
    assert convert(node(r"S/(S\NP)", GAMES)) == Cap(s, s.l) @ Word("games", n)


def test_the_meaning_banks_format_gives_the_same_diagram_with_lemmas_and_places():
    diagram = from_ccg(
        read_pmb(r"""ccg(1,
         rp(s:dcl,
          ba(s:dcl,
           lx(np, n, t(n, 'kids', [lemma:'kid', from:0, to:4, verbnet:['Agent']])),
           fa(s:dcl\np,
            t((s:dcl\np)/np, 'play', [lemma:'play']),
            ba(np,
             t(np, 'games', []),
             conj(np\np, np, t(conj, 'and', []), fa(np, t(np/n, 'ø', []), t(n, 'Al\'s (cards)', [])))))),
          t(., '.', [lemma:'.']))).""")
    )
    assert diagram == parse("kids play games and Al's (cards)", STANDARD | {"Al's (cards)": "n"})
    assert (diagram.boxes[0].lemma, diagram.boxes[0].span) == ("kid", (0, 4))


@pytest.mark.parametrize(
    ("text", "word", "lemma"),
    [
        ("(<L N SYM SYM > N>)", ">", ">"),
        ("(<L N SYM SYM ) N>)", ")", ")"),
        (r"(<L N CD CD 1\/2 N_12>)", "1/2", "1/2"),
        ("(<T NP lex 0 1> (<L N owls owl NNS O I-NP N>))", "owls", "owl"),
    ],
)
def test_leaves_as_other_parsers_write_them(text, word, lemma):
    assert [(box.name, box.lemma) for box in convert(text).boxes] == [(word, lemma)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (node("S", KIDS, GAMES), 'No rule of CCG makes S from NP and NP, at "kids games"'),
        (node("S", leaf(VP, "sleep"), KIDS), "No rule"),
        (CLAUSE[:-1], "stops before the bracket"),
        (CLAUSE + ")", "Expected"),
        (CLAUSE + CLAUSE, "found 2"),
        (node("S", KIDS, KIDS, KIDS), "one or two children"),
        (leaf("(S/NP", "play"), "not a CCG category"),
    ],
)
def test_a_malformed_derivation_is_explained(text, message):
    with pytest.raises(ParseError, match=message):
        convert(text)


def test_depth_is_no_obstacle_but_a_huge_category_is_refused():
    deep = f"(<T N 1 2> {leaf('N/N', 'old')} " * 3000 + leaf("N", "owls") + " )" * 3000
    assert len(convert(deep).boxes) == 3001
    with pytest.raises(LimitError):
        convert(leaf("N" + "/N" * 1000, "owls"))


atoms = st.sampled_from(["S", "N", "PP", "conj", ","])
categories = st.recursive(
    atoms, lambda inner: st.builds("({}{}{})".format, inner, st.sampled_from("/\\"), inner), max_leaves=3
)


@st.composite
def derivations(draw, category, depth):
    """A sound derivation of a category, by any rule."""
    rule, other = draw(st.integers(0, 7)) if depth else 0, draw(categories)

    def below(category):
        return draw(derivations(category, depth - 1))

    if rule == 0:
        return leaf(category, draw(st.sampled_from(["a", "."])))
    if rule == 1:
        return node(category, below(other))
    third = draw(categories)
    raised, crossed = node(rf"{category}/({category}\{other})", below(other)), f"{category}/{third}"
    return node(
        category,
        *[
            lambda: (below(f"({category}/{other})"), below(other)),
            lambda: (below(other), below(rf"({category}\{other})")),
            lambda: (leaf(draw(st.sampled_from([",", "conj"])), ","), below(other)),
            lambda: (raised, below(rf"({category}\{other})")),
            lambda: (node(crossed, below(f"({other}/{third})"), below(rf"({category}\{other})")), below(third)),
            lambda: (
                node(other, node(crossed, raised, below(rf"(({category}\{other})/{third})"))),
                below(rf"({category}\{other})"),
            ),
        ][rule - 2](),
    )


@settings(max_examples=60)
@given(categories.flatmap(lambda category: derivations(category, 2)))
def test_any_sound_derivation_is_a_well_typed_diagram(text):
    diagram = convert(text)
    assert Diagram.from_json(diagram.to_json()) == diagram


PIECES = [*"()/\\,.' ", "(<T ", "(<L ", " 0 2>", ">)", "N", "S", "[conj]", "ccg(1,", "t(", "fa(", "lx(", "'a'", KIDS]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_any_text_is_a_diagram_or_an_error(text):
    for read, wrapped in ((read_auto, text), (read_auto, leaf(text, "a")), (read_pmb, f"ccg(1, {text}).")):
        with suppress(CupcapError):
            assert isinstance(from_ccg(read(wrapped)), Diagram)
