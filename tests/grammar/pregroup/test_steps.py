"""Reductions written out as the papers write them."""

from cupcap import Box, Cup, Lexicon, Ty, Word, expand, normalize, parse
from cupcap.diagrams.sentences import join_words
from cupcap.grammar.pregroup.reduction_steps import reduction_steps

n, s = Ty("n"), Ty("s")
WORDS = {"happy": "n @ n.l", "kids": "n", "play": "n.r @ s @ n.l", "games": "n"}


def test_section_2_of_the_2014_paper():
    sentence = parse("happy kids play games", WORDS)
    assert reduction_steps(sentence) == [
        "(n · nˡ) · n · (nʳ · s · nˡ) · n",
        "= n · (nˡ · n) · nʳ · s · (nˡ · n)",
        "≤ n · 1 · nʳ · s · 1",
        "= (n · nʳ) · s",
        "≤ 1 · s",
        "= s",
    ]
    assert reduction_steps(normalize(sentence), WORDS) == reduction_steps(sentence)


def test_section_1_of_the_2019_paper_from_a_file_with_slashes(tmp_path):
    (tmp_path / "lexicon.txt").write_text("men: n\ndogs: n\ncute: n/n\nkill: (n\\s)/n\n")
    lexicon = Lexicon.load(tmp_path / "lexicon.txt")
    assert reduction_steps(parse("men kill cute dogs", lexicon), lexicon) == [
        "n · ((n → s) ← n) · (n ← n) · n",
        "≤ n · ((n → s) ← n) · n",
        "≤ n · (n → s)",
        "≤ s",
    ]


def test_arrows_give_way_to_adjoints_where_application_is_not_enough():
    words = {"games": "n", "that": "(n -> n) <- (s <- n)", "kids": "n", "play": "(n -> s) <- n"}
    lines = reduction_steps(parse("games that kids play", words), words)
    assert lines[:2] == ["n · ((n → n) ← (s ← n)) · n · ((n → s) ← n)", "= n · (nʳ · n · nˡˡ · sˡ) · n · (nʳ · s · nˡ)"]
    assert lines[-1] == "= n"


def test_coercions_are_a_step():
    lexicon = Lexicon({"Ada": "name", "ran": "n.r @ past"}, [("name", "n"), ("past", "s")])
    assert reduction_steps(parse("Ada ran", lexicon))[:2] == ["name · (nʳ · past)", "≤ n · (nʳ · s)"]


def test_two_wires_may_share_a_coercion():
    lexicon = Lexicon({"Ada": "a", "met": "n.r @ s @ n.l"}, [("a", "b"), ("b", "n")])
    assert reduction_steps(parse("Ada met Ada", lexicon))[1] == "≤ n · (nʳ · s · nˡ) · n"


def test_a_crossing_is_a_step():
    crossed = join_words([Word("a", n), Word("b", s), Word("c", n.r)], [(0, 2)])
    assert reduction_steps(crossed) == ["n · s · nʳ", "≅ n · nʳ · s", "= (n · nʳ) · s", "≤ 1 · s", "= s"]


def test_a_pair_in_the_wrong_order_crosses_before_it_contracts():
    backwards = Word("hoot", s @ n.r) @ Word("owls", n) >> s @ Cup(n.r, n)
    assert reduction_steps(backwards) == [
        "(s · nʳ) · n",
        "≅ s · n · nʳ",
        "= s · (n · nʳ)",
        "≤ s · 1",
        "= s",
    ]


def test_other_diagrams_have_no_reduction():
    for diagram in (Box("f", n, s), Word("a", n) >> Box("f", n, s), expand(parse("kids play games", WORDS))):
        assert reduction_steps(diagram) == []
