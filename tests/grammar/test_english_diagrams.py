"""English text to diagrams: standard types, readings, targets and pins."""

from itertools import islice

import pytest

from cupcap import CupcapError, Id, Ty, parse, parse_all, parses, triples
from cupcap.grammar.parsing import parse_each

n, s = Ty("n"), Ty("s")
VP = n.r @ s


def types(diagram):
    return {word.name: word.cod for word in diagram.boxes}


def test_the_parser_gives_the_diagram_of_the_standard_lexicon():
    lexicon = {"happy": n @ n.l, "kids": n, "play": VP @ n.l, "games": n, "cards": n, "and": n.r @ n @ n.l}
    lexicon["that"] = n.r @ n @ n.l.l @ s.l
    for text in ("happy kids play games", "kids play games and cards", "games that kids play"):
        assert parse(text) == parse(text, lexicon)


@pytest.mark.parametrize("contracted", ["don't", "don’t", "do n't"])
def test_contractions_have_the_wiring_of_the_full_form(contracted):
    text = f"Otters {contracted} chase herons."
    diagram = parse(text)
    assert diagram.wiring.shape == parse("otters do not chase herons").wiring.shape
    assert [word.lemma for word in diagram.boxes] == ["otter", "do", "not", "chase", "heron"]
    assert all(text[slice(*word.span)] == word.name for word in diagram.boxes)


def test_a_headline_is_a_sentence():
    diagram = parse("Council Backs Plan To Reopen Harbour After Storm")
    assert diagram.cod == s
    assert [word.lower() for word in triples(diagram)[0]] == ["council", "back", "plan"]


def test_triples_go_through_passives_relatives_and_coordination():
    assert triples(parse("The old farmer who owns the orchard sells ripe apples.")) == [
        ("farmer", "own", "orchard"),
        ("farmer", "sell", "apple"),
    ]
    assert triples(parse("The fish were chased by otters.")) == [("otter", "chase", "fish")]
    assert triples(parse("The farmers buy and sell apples.")) == [
        ("farmer", "buy", "apple"),
        ("farmer", "sell", "apple"),
    ]
    assert triples(parse("The kids sit and play games.")) == [("kid", "sit", None), ("kid", "play", "game")]


def test_every_text_gives_a_diagram():
    diagrams = parse_all(["The dogs barked. The cats ran away.", "the old orchard", "?!", " "])
    assert [diagram.cod for diagram in diagrams] == [s @ s, n, n, Ty()]
    assert diagrams[-1] == Id()


def test_a_data_set_can_have_one_type_whatever_its_texts():
    texts = [
        "The dogs barked. The cats ran away.",
        "the old orchard",
        "Kids play games. What a day!",
        " ",
        "Owls hoot.",
    ]
    fitted, plain = parse_all(texts, target="s"), parse_all(texts)
    assert {diagram.cod for diagram in fitted} == {s}
    assert [triples(diagram) for diagram in fitted] == [triples(diagram) for diagram in plain]
    assert fitted[1].boxes[:3] == plain[1].boxes
    assert fitted[-1] == plain[-1]


def test_a_list_of_words_is_a_text():
    assert parse(["Otters", "do", "n't", "chase", "fish"]) == parse("Otters don't chase fish")


def test_a_text_that_fails_leaves_the_others_in_their_places():
    texts = ["Otters chase fish.", None, "The dogs barked. The cats ran away.", "Kids play games."]
    first, nothing, two, last = parse_each(texts, target=s)
    assert [first, last] == parse_all([texts[0], texts[3]])
    assert "not a NoneType" in str(nothing)
    assert "Its best has type s @ s" in str(two)


def test_readings_include_the_scopes_that_a_tree_cannot_show():
    lexicon = {"the": n @ n.l, "old": n @ n.l, "men": n, "women": n, "and": n.r @ n @ n.l}
    assert set(islice(parses("old men and women"), 2)) == set(parses("old men and women", lexicon))
    first_two = set(islice(parses("the men and the women"), 2))
    assert len(first_two & set(parses("the men and the women", lexicon))) == 1


def test_readings_differ_in_what_their_pictures_show():
    readings = list(islice(parses("kids play games in parks"), 6))
    assert len({(tuple(types(diagram).values()), diagram.wiring.shape) for diagram in readings}) == len(readings)


def test_readings_are_distinct_and_start_with_the_best():
    readings = list(islice(parses("I saw the man with the telescope"), 4))
    assert len(set(readings)) == len(readings) > 1
    assert readings[0] == parse("I saw the man with the telescope")


@pytest.mark.parametrize(
    ("text", "pin", "expected"),
    [
        ("kids play games in parks", {"in": n.r @ n @ n.l}, ("kid", "play", "game")),
        ("kids play games in parks", {"in": VP.r @ VP @ n.l}, ("kid", "play", "game")),
        ("The old man the boats.", {"man": VP @ n.l}, ("old", "man", "boat")),
        ("Kids play games", {"kids": Ty("a"), "play": Ty("a").r @ s @ n.l}, ("kid", "play", "game")),
    ],
)
def test_pinned_words_have_exactly_their_types(text, pin, expected):
    best = parse(text, pin=pin)
    assert triples(best) == [expected]
    assert next(parses(text, pin=pin)) == best
    for diagram in islice(parses(text, pin=pin), 3):
        assert {name.lower(): ty for name, ty in types(diagram).items()}.items() >= pin.items()


def test_a_pin_applies_to_the_texts_that_have_its_word():
    plain, pinned = parse_all(["otters chase fish", "kids play games in parks"], pin={"in": "n.r @ n @ n.l"})
    assert plain == parse("otters chase fish")
    assert types(pinned)["in"] == n.r @ n @ n.l


@pytest.mark.parametrize("lexicon", [None, {"kids": n, "play": VP}])
@pytest.mark.parametrize("door", [parse, parses, lambda text, *rest, **pin: parse_all([text, text], *rest, **pin)])
def test_a_misspelt_pin_is_refused(door, lexicon):
    with pytest.raises(CupcapError, match='"plya" is pinned, but not in'):
        door("kids play", lexicon, pin={"plya": VP, "Kids": n})
    with pytest.raises(CupcapError, match="pin maps words to types"):
        next(iter(door("kids play", lexicon, pin="play")))


def test_a_pin_finds_its_word_however_the_accent_is_stored():
    assert parse("cafe\u0301s sell tea", pin={"Cafés": "a", "sell": "a.r @ s @ n.l"}).boxes[0].cod == Ty("a")


def test_a_target_chooses_among_readings():
    assert parse("fish swim", target=s).cod == s
    assert parse("fish swim", target="n").cod == n
    assert parse("chase", target=VP @ n.l).cod == VP @ n.l


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pin": {"swim": "x"}}, '"swim" as x'),
        ({"pin": {"don't": "n"}}, '"do", "n\'t"'),
        ({"pin": {".": "s.r @ s"}}, "no wire"),
        ({"pin": "swim"}, "maps words to types"),
        ({"target": "p"}, "no reading of type p"),
    ],
)
def test_what_cannot_be_had_is_explained(options, message):
    with pytest.raises(CupcapError, match=message):
        parse("Otters don't swim.", **options)
