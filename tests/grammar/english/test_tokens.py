import pytest
from hypothesis import given, settings, strategies as st

from cupcap.grammar.english import sentences, tokenise

AWKWARD = st.lists(
    st.sampled_from([*"aAsI.!?'’\"-1 \n(@/…\u200b\u00a0", "n't", "Mr.", "U.S.", "www.", "No. ", "The ", "\n\n"])
    | st.characters()
).map("".join)


def cut(text, spans):
    return [text[start:end] for start, end in spans]


def visible(text):
    return "".join(c for c in text if not c.isspace() and c not in "\u200b\u2060\ufeff")


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Otters don't chase herons.", "Otters do n't chase herons ."),
        ("I can’t, WON'T and cannot", "I ca n’t , WO N'T and can not"),
        ("do n't say it 's Jo 's", "do n't say it 's Jo 's"),
        ("She'd've said we're the dogs' owners", "She 'd 've said we 're the dogs ' owners"),
        ("“Hi,” ‘sad’ 'd' O'Neill's o'clock", "“ Hi , ” ‘ sad ’ ' d ' O'Neill 's o'clock"),
        ("$1,250.50 (12%) at 9:30am on 2024-01-31", "$ 1,250.50 ( 12 % ) at 9:30 am on 2024-01-31"),
        ("the 1990s, 3rd, .5 and 1914–18", "the 1990s , 3rd , .5 and 1914 – 18"),
        ("(see https://example.org/a_b?c=1).", "( see https://example.org/a_b?c=1 ) ."),
        ("Mail jo.b@example.org, or example.org.", "Mail jo.b@example.org , or example.org ."),
        ("play hide-and-seek.", "play hide-and-seek ."),
        ("well-known e-mail—really...", "well - known e-mail — really ..."),
        ("Dr. J. R. Lee, Ph.D., of the U.S. R&D unit", "Dr. J. R. Lee , Ph.D. , of the U.S. R&D unit"),
        ("No. 5 said no.", "No. 5 said no ."),
        ("caffe\u0300 naïve", "caffe\u0300 naïve"),
        ("\ufeffotters\t chase\u00a0fish\r\n", "otters chase fish"),
    ],
)
def test_tokens(text, tokens):
    assert cut(text, tokenise(text)) == tokens.split()


@pytest.mark.parametrize(
    "pieces",
    [
        ["Owls hoot. ", "Do frogs croak? ", "Yes!"],
        ["owls hoot. ", "frogs croak."],
        ["Mr. Lee met J. K. Chan of Acme Inc. in the U.S. Senate, e.g. Room No. 5."],
        ["She moved to the U.S. ", "He stayed."],
        ["“Stop!” she cried. ", "“Why?” Tom asked. ", "“Because.” ", "They left."],
        ["It rose 3.5 per cent... Or so they say."],
        ["A line that is\nwrapped goes on."],
        ["A Title\r\n\r\n", "A paragraph"],
        ["Buy these:\n", "- ripe apples\n", "- pears\n", "1. Pay.\n", "2. Leave."],
        ["It is old.[3] ", "It is big."],
        [],
    ],
)
def test_sentences(pieces):
    text = "".join(pieces)
    assert cut(text, sentences(text)) == [piece.strip() for piece in pieces]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(AWKWARD)
def test_tokens_and_sentences_keep_every_visible_character_once(text):
    for spans in tokenise(text), sentences(text):
        assert visible("".join(cut(text, spans))) == visible(text)
        assert all(visible(piece) for piece in cut(text, spans))
    assert all(token == visible(token) for token in cut(text, tokenise(text)))
