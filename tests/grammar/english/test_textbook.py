"""Short sentences as textbooks write them. Their triples are model-labelled, and the parser was not trained on them."""

from pathlib import Path

import pytest

from cupcap import Ty, alternatives, analyse, parse, triples
from parser_training.textbook.exact_triples import STYLES, mistakes

SENTENCES = Path(__file__).with_name("sentences")


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("name", "share"), [("textbook", 0.95), ("held_out", 0.95), ("development", 0.93)])
def test_nearly_all_have_exactly_the_right_triples(name, share, style):
    wrong, count = mistakes(SENTENCES / f"{name}.tsv", STYLES[style])
    assert len(wrong) <= (1 - share) * count, wrong


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dogs that chase cats bark.", [("dog", "chase", "cat"), ("dog", "bark", None)]),
        ("Who does John love?", [("John", "love", "who")]),
        ("Which book did John read?", [("John", "read", "book")]),
        ("dogs like bones", [("dog", "like", "bone")]),
        ("Kids sing and play games.", [("kid", "sing", None), ("kid", "play", "game")]),
    ],
)
def test_a_sentence_is_read_as_one(text, expected):
    assert (parse(text).cod, triples(parse(text))) == (Ty("s"), expected)


def test_the_first_alternative_is_the_analysis_even_where_a_sentence_is_preferred():
    texts = [f"{noun} {verb}" for noun in ("bears", "police", "water", "dog") for verb in ("fish", "runs", "guard")]
    assert [next(alternatives(text)) for text in texts] == list(analyse(texts))
