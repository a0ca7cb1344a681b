"""Function words' wirings, currying and cup removal."""

import pytest
from hypothesis import given, settings

from cupcap import Box, Cup, Ty, Word, equivalent, evaluate, from_lambeq, normalize, parse, to_lambeq
from cupcap.grammar.currying import curry, remove_cups, uncurry
from cupcap.grammar.wirings import rewire, unknown_words
from tests.oracle import SIZES, assert_close, dense_value, diagrams, tensor_of

n, s = Ty("n"), Ty("s")
VP = n.r @ s
LEXICON = {"kids": n, "games": n, "play": VP @ n.l, "happy": n @ n.l, "that": "n.r @ n @ s.l @ n", "daily": VP.r @ VP}


@pytest.mark.parametrize(
    ("rule", "name", "ty"),
    [
        ("determiner", "the", n @ n.l),
        ("auxiliary", "will", VP @ VP.l),
        ("connector", "whether", s @ s.l),
        ("preadverb", "often", VP @ VP.l),
        ("postadverb", "daily", VP.r @ VP),
        ("prepositional_phrase", "in", VP.r @ VP @ n.l),
        ("subject_rel_pronoun", "who", n.r @ n @ s.l @ n),
        ("object_rel_pronoun", "that", n.r @ n @ n.l.l @ s.l),
        *[("coordination", "and", x.r @ x @ x.l) for x in (n, s, VP, VP @ n.l, n @ n.l)],
        ("curry", "give", VP @ n.l @ n.l),
    ],
)
def test_wirings_agree_with_lambeq(rule, name, ty):
    lambeq, word = pytest.importorskip("lambeq"), Word(name, ty)
    ours = curry(word) if rule == "curry" else rewire(word)
    assert equivalent(ours, from_lambeq(lambeq.Rewriter([rule])(to_lambeq(word))))


def test_content_words_that_are_spelt_like_function_words_keep_their_tensors():
    for word in (
        Word("can", n @ n.l),
        Word("A", n @ n.l, pos="PROPN"),
        Word("have", VP @ n.l),
        Word("of", n.r @ n @ n.l),
    ):
        assert rewire(word) == word


def test_unknown_words_share_a_name():
    sentence = rewire(parse("kids play games", LEXICON), [unknown_words({"play"})])
    assert [box.name for box in sentence.boxes] == ["<UNK>", "play", "<UNK>"]


def test_curried_words_yank_to_a_tree_of_boxes():
    curried = normalize(rewire(parse("happy kids play games", LEXICON), [curry]))
    assert curried == (Word("kids", n) >> Box("happy", n, n)) @ Word("games", n) >> Box("play", n @ n, s)
    assert [box.cod for box in uncurry(curried).boxes if not box.dom] == [n.r @ n, n, n.r @ n.r @ s, n]


@pytest.mark.parametrize(
    "text", ["happy kids play games", "kids that play games play happy games", "kids play games daily"]
)
def test_removing_cups_keeps_each_tensor_and_the_value(text):
    sentence = parse(text, LEXICON)
    removed = remove_cups(sentence)
    assert not any(isinstance(node, Cup) for node in removed.net.nodes)
    assert_close(evaluate(removed, {box.name: tensor_of(box) for box in sentence.boxes}), dense_value(sentence))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(diagrams())
def test_removing_cups_from_any_diagram_keeps_its_value(diagram):
    removed = remove_cups(diagram)
    pairs = zip(diagram.boxes, removed.boxes, strict=True)
    tensors = {}
    for old, new in pairs:
        old, new = (box.dagger() if box.is_dagger else box for box in (old, new))
        if (tensors.setdefault(new, tensor_of(old)) != tensor_of(old)).any():
            return
    assert_close(evaluate(removed, tensors, SIZES), dense_value(diagram))
