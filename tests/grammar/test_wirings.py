"""Function words' wirings, currying and cup removal."""

import numpy as np
import pytest
from hypothesis import given, settings

from cupcap import (
    Box,
    Cup,
    CupcapError,
    Frame,
    Lexicon,
    Spider,
    Ty,
    Verbs,
    Word,
    copy_subject,
    curry,
    equivalent,
    evaluate,
    expand,
    from_lambeq,
    normalize,
    parse,
    read,
    remove_cups,
    rewire,
    to_lambeq,
    uncurry,
    unknown_words,
)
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


@pytest.mark.parametrize("name", ["not", "Never", "no", "isn’t", "don't", "cannot", "nicht", "often", "knot"])
def test_what_is_read_as_a_negation_is_wired_as_one(name):
    sentence = parse(f"kids {name} play games", {**LEXICON, name: VP @ VP.l})
    is_read = any(relation == "negation" for _, relation, _ in read(sentence).links)
    is_wired = any(box.role == "negation" for box in rewire(sentence).boxes)
    assert is_read == is_wired == (name not in ("often", "knot"))


def test_a_verb_model_hands_on_the_subject_that_is_read():
    lexicon = {**LEXICON, "ask": VP @ VP.l @ n.l, "parents": n, "sleep": VP}
    sentence = parse("parents ask kids sleep", lexicon)
    assert (3, "subject", 2) in read(sentence).links
    wiring = expand(sentence, "copy-subject").wiring
    wires = {box.name: set(legs) for box, legs in zip(wiring.boxes, wiring.shape.legs, strict=True)}
    assert wires["sleep"] == wires["kids"] != wires["parents"]


@pytest.mark.parametrize(
    ("name", "ty"),
    [("the", n @ n.l), ("and", n.r @ n @ n.l), ("who", n.r @ n @ s.l @ n), ("not", VP @ VP.l), ("daily", VP.r @ VP)],
)
def test_wirings_keep_parameters_and_data(name, ty):
    assert [box.params for box in rewire(Word(name, ty, params=[2])).boxes] == [(2,)]
    own = Word(name, ty, data=np.ones((2,) * len(ty)))
    assert rewire(own) == rewire(own, [unknown_words(())]) == own


def test_a_verb_model_refuses_a_verb_with_its_own_data():
    with pytest.raises(CupcapError, match='"play" brings its own tensor'):
        Verbs(copy_subject)(Word("play", VP @ n.l, data=np.ones((2, 2, 2))))


def test_only_a_plain_coercion_becomes_a_wire():
    step = parse("Ada", Lexicon({"Ada": "name"}, order=[("name", "n")]), target="n").boxes[1]
    assert step.role == "coercion"
    assert not expand(step, "relational").boxes
    assert [box.params for box in expand(step.replace(params=[2]), "relational").boxes] == [(2,)]


@pytest.mark.parametrize("change", [lambda d: rewire(d, [curry]), lambda d: uncurry(rewire(d, [curry])), remove_cups])
def test_currying_keeps_parameters_data_frames_and_colours(change):
    rng = np.random.default_rng(0)

    def word(name, ty):
        shape = (2,) * len(ty)
        return Word(name, ty, params=[len(ty)], data=rng.random(shape) + 1j * rng.random(shape))

    verb = word("give", n.r @ n.r @ s @ n.l @ n.l)
    row = word("a", n) @ word("b", n).conjugate() @ verb.conjugate() @ word("c", n) @ word("d", n)
    sentence = row >> Cup(n @ n, n.r @ n.r) @ s @ Cup(n.l @ n.l, n @ n)
    assert_close(*(evaluate(d, {box.name: box.data for box in d.boxes}) for d in (change(sentence), sentence)))
    turn = Spider(s, 1, 1, colour="X", phase=0.5)
    framed = change(sentence >> turn >> Frame("twice", s, s, word("e", n)))
    assert turn in framed.net.nodes
    assert sorted(box.label for box in framed.boxes) == ["a(1)", "b(1)", "c(1)", "d(1)", "e(1)", "give(5)", "twice"]
