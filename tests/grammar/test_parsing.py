"""Parsing with a lexicon."""

import unicodedata
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from cupcap import Box, Cup, CupcapError, Lexicon, Ty, Word, evaluate, parse, parse_all, parses
from cupcap.errors import LimitError, ParseError
from cupcap.grammar.pregroup.lexicon import MAX_WORDS

n, s = Ty("n"), Ty("s")
WORDS = {
    **dict.fromkeys(["otters", "fish", "kids", "games", "parks", "cards"], n),
    **dict.fromkeys(["chase", "play"], "n.r @ s @ n.l"),
    "happy": "n @ n.l",
    "in": ["n.r @ n @ n.l", "s.r @ n.r.r @ n.r @ s @ n.l"],
    "and": ["n.r @ n @ n.l", "s.r @ s @ s.l"],
    "that": ["n.r @ n @ s.l @ n", "n.r @ n @ n.l.l @ s.l"],
}
CLEAN = Word("otters", n) @ Word("chase", n.r @ s @ n.l) @ Word("fish", n) >> Cup(n, n.r) @ s @ Cup(n.l, n)


def names(diagram):
    return [box.name for box in diagram.boxes]


@pytest.mark.parametrize(
    "text",
    [
        "otters chase fish",
        "otters  chase\t\u00a0fish\n",
        "Otters chase fish.",
        "OTTERS CHASE FISH ?!",
        '"Otters chase fish."',
        ["otters", "chase", "fish"],
    ],
)
def test_spacing_case_and_outer_punctuation_do_not_matter(text):
    assert parse(text, WORDS) == CLEAN


def test_an_exact_spelling_wins():
    words = {"Polish": "n @ n.l", "polish": "n", "etc.": "n.r @ n", "?": "n.r @ q", ",": "1", "don't": "n"}
    assert names(parse("Polish polish", words)) == ["Polish", "polish"]
    assert names(parse("POLISH, etc.?", words, target="q")) == ["polish", ",", "etc.", "?"]
    assert names(parse("Don’t", words)) == ["don't"]


def test_a_lexicon_may_list_several_words_as_one():
    words = {"New York": "n", "new": "n @ n.l", "sleeps": "n.r @ s"}
    assert names(parse("new new york sleeps", words)) == ["new", "New York", "sleeps"]


@pytest.mark.parametrize(("listed", "typed"), [("NFC", "NFC"), ("NFC", "NFD"), ("NFD", "NFC")])
def test_italian_keeps_its_accent(listed, typed):
    words = {"gatti": "n", "neri": "n.r @ n", "bevono": "n.r @ s @ n.l", unicodedata.normalize(listed, "caffè"): "n"}
    diagram = parse(unicodedata.normalize(typed, "gatti neri bevono caffè"), words)
    assert (diagram.cod, names(diagram)[-1]) == (s, "caffè")
    assert [node.kind for node in diagram.net.nodes].count("cup") == 3


@pytest.mark.parametrize(
    ("text", "count", "cod"),
    [("kids play games in parks", 2, s), ("kids play games and cards", 1, s), ("games that kids play", 1, n)],
)
def test_the_number_of_readings(text, count, cod):
    readings = list(parses(text, WORDS))
    assert [reading.cod for reading in set(readings)] == [cod] * count == [reading.cod for reading in readings]
    assert readings[0] == parse(text, WORDS)


def test_the_lexicons_order_ranks_readings_and_a_pin_overrides_it():
    first, second = parses("kids play games in parks", WORDS)
    assert parse("kids play games in parks", WORDS | {"in": WORDS["in"][::-1]}) == second
    lexicon = Lexicon(WORDS)
    assert list(parses("kids play games in parks", lexicon, pin={"In": WORDS["in"][1]})) == [second]
    assert parse("kids play games in parks", lexicon) == first


def test_a_modifier_takes_the_nearest_noun_first():
    diagram = parse("games in parks in cards", WORDS)
    (games,), (host, _, _), (parks,), (nearer, _, _), _ = diagram.wiring.shape.legs
    assert (host, nearer) == (games, parks)


def test_a_mapping_that_changes_is_read_again():
    words = {"fish": ["n"]}
    assert parse("fish", words).cod == n
    words["fish"].append("s")
    assert parse("fish", words).cod == s


def test_a_target_may_be_any_type():
    assert parse("chase fish", WORDS, target="n -> s").cod == n.r @ s
    assert parse("otters", WORDS | {"otters": "n @ n.r"}, target=Ty()).cod == Ty()
    assert list(parses("otters", WORDS, target=s)) == []


def test_one_error_names_every_unknown_word():
    for call in (parse, parses):
        with pytest.raises(ParseError, match='"glorp" and "snarfs" are not in the lexicon'):
            call("otters glorp snarfs glorp", WORDS)


def test_a_failure_shows_the_types_left_over():
    with pytest.raises(ParseError, match=r's @ n\.l is left over: s @ n\.l from "chase"'):
        parse("happy otters chase", WORDS)


def test_parse_all_keeps_the_order_and_names_the_text_at_fault():
    texts = ["otters chase fish", "happy kids", "kids play games"]
    assert parse_all(iter(texts), WORDS) == [parse(text, WORDS) for text in texts]
    with pytest.raises(ParseError, match='Text 4: "glorp"'):
        parse_all([*texts, "glorp"], WORDS)


def test_a_coercion_is_a_box_for_each_declared_step():
    lexicon = Lexicon({"Ada": "name", "runs": "n -> past"}, [("name", "one"), ("one", n), ("past", "s")])
    diagram = parse("Ada runs", lexicon)
    assert (diagram.cod, names(diagram)) == (s, ["Ada", "runs", "name≤one", "one≤n", "past≤s"])
    assert diagram.boxes[-1] == Box("past≤s", Ty("past"), s, role="coercion")
    assert list(parses("Ada runs", Lexicon({"Ada": "n", "runs": "name -> s"}, [("name", "n")]))) == []


@pytest.mark.parametrize(("left", "right"), [("a", "b.r"), ("b.l", "a"), ("a.l.l", "b.l"), ("b.r", "a.r.r")])
def test_every_adjoint_reads_the_same_coercion(left, right):
    a, b, up = np.arange(2.0) + 1, np.arange(3.0) + 2, np.arange(6.0).reshape(2, 3)
    words = {left[0]: left, right[0]: right}
    diagram = parse(" ".join(words), Lexicon(words, [("a", "b")]), target=Ty())
    assert evaluate(diagram, {"a": a, "b": b, Box("a≤b", Ty("a"), Ty("b"), "coercion"): up}) == a @ up @ b


def test_an_odd_adjoint_is_coerced_downwards():
    lexicon = Lexicon({"runs": "n.r @ s"}, [("name", "n")])
    assert parse("runs", lexicon, target="name.r @ s").cod == Ty("name").r @ s


def test_long_and_ambiguous_sentences():
    assert len(parse("happy " * 3000 + "kids", WORDS).boxes) == 3001
    assert len(set(islice(parses("kids play games" + " in parks and cards" * 50, WORDS), 5))) == 5
    with pytest.raises(LimitError, match="words"):
        parse("kids " * (MAX_WORDS + 1), WORDS)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: parse(" . ", WORDS), "no words"),
        (lambda: parse(None, WORDS), "a text is a string"),
        (lambda: parse("kids", "lexicon.txt"), "Lexicon.load"),
        (lambda: parse("kids", Path("lexicon.txt")), "Lexicon.load"),
        (lambda: parse("kids", 3), "maps words to types"),
        (lambda: parse("kids", {"kids": []}), '"kids" needs a type'),
        (lambda: parse("kids", {"kids": "n @"}), '"kids": Cannot read'),
        (lambda: parse("kids", {1: "n"}), "words are text"),
        (lambda: parse("kids", WORDS, target=3), "Expected a type"),
        (lambda: parse_all("kids", WORDS), "list of texts"),
        (lambda: Lexicon({}, [("a", "b"), ("b", "a")]), "cycle"),
        (lambda: Lexicon({}, [("a.l", "b")]), "Only basic types"),
        (lambda: Lexicon({}, ("a", "b")), "holds pairs"),
    ],
)
def test_wrong_calls_are_explained(call, message):
    with pytest.raises(CupcapError, match=message):
        call()


def test_invisible_marks_do_not_hide_a_word():
    assert parse("kids\u200b pl\xaday games", WORDS) == parse("kids play games", WORDS)


@pytest.mark.parametrize("text", ["very happy kids", "happy and happy kids", "very very happy kids"])
def test_the_best_reading_cups_no_word_to_itself(text):
    a = n @ n.l
    best = parse(text, {"very": a @ a.l, "and": a.r @ a @ a.l, "happy": a, "kids": n})
    assert all(len(set(legs)) == len(legs) for legs in best.wiring.shape.legs)


def test_a_dict_is_read_as_it_is_now():
    words = {"owls": ["n"]}
    assert parse("owls", words).cod == Ty("n")
    words["owls"].append("s")
    assert parse("owls", words).cod == Ty("s")
    words["owls"] = "n"
    assert parse("owls", words).cod == Ty("n")
