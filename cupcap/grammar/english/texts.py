"""Raw text to trees, as a stream."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from unicodedata import is_normalized, normalize

from cupcap.errors import ParseError
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.english.alternative_trees import readings
from cupcap.grammar.english.breaks import sentences
from cupcap.grammar.english.labels import UNIVERSAL_TAGS
from cupcap.grammar.english.parser import Choice, Sentence, parse_sentences
from cupcap.grammar.english.tokens import tokenise

MAX_SENTENCE_TOKENS = 400
"""A longer sentence is parsed in pieces, cut at punctuation where there is any."""

WINDOW_TOKENS = 50_000
"""How far `analyse` reads ahead, to find sentences of like length."""


def analyse(texts: Iterable[str], *, split: bool = True) -> Iterator[list[Tree]]:
    """Yield the trees of each text's sentences. A blank text has none. Words come with their accents composed.

    With `split=False` each text is taken to be one sentence.

    >>> [[tree]] = analyse(["Otters don't chase herons."])
    >>> tree.lemmas
    ['otter', 'do', 'not', 'chase', 'heron', '.']
    >>> tree.relations
    ['nsubj', 'aux', 'advmod', 'root', 'obj', 'punct']
    """
    if isinstance(texts, str):
        raise ParseError("analyse takes many texts, not one. Put the text in a list: analyse([text]).")
    window: list[list[Sentence]] = []
    size = 0
    for text in texts:
        window.append(_sentences(text, split))
        size += 1 + sum(len(sentence.forms) for sentence in window[-1])
        if size >= WINDOW_TOKENS:
            yield from _parse_window(window)
            window, size = [], 0
    yield from _parse_window(window)


def alternatives(text: str, tags: Mapping[int, str] | None = None) -> Iterator[list[Tree]]:
    """Yield a text's analyses lazily, best first: what `analyse` gives, then other tags and attachments.

    `tags` fixes the universal part of speech of some tokens, which are counted from 0 through the whole text.
    The rest of the tree adapts.

    >>> [tree] = next(alternatives("they saw her duck", {3: "VERB"}))
    >>> tree.tags
    ['PRON', 'VERB', 'PRON', 'VERB']
    """
    pieces = _sentences(text, split=True)
    places = [(index, token) for index, piece in enumerate(pieces) for token in range(len(piece.forms))]
    for place, tag in (tags or {}).items():
        if tag not in UNIVERSAL_TAGS:
            raise ParseError(f"{tag!r} is not a universal part of speech. Use one of {', '.join(UNIVERSAL_TAGS)}.")
        if not 0 <= place < len(places):
            raise ParseError(f"There is no token {place} to tag: the text has {len(places)}, counted from 0.")
        index, token = places[place]
        choices = pieces[index].choices | {Choice("tag", token, UNIVERSAL_TAGS.index(tag))}
        pieces[index] = pieces[index]._replace(choices=choices)
    return readings(pieces)


def _parse_window(window: list[list[Sentence]]) -> Iterator[list[Tree]]:
    trees = iter(parse_sentences([sentence for text in window for sentence in text]))
    return (list(islice(trees, len(text))) for text in window)


def _sentences(text: str, split: bool) -> list[Sentence]:
    if not isinstance(text, str):
        raise ParseError(f"A text to parse must be a string, not {type(text).__name__}.")
    found = []
    for start, end in sentences(text) if split else [(0, len(text))]:
        spans = tokenise(text, start, end)
        forms = [text[left:right] for left, right in spans]
        if not is_normalized("NFC", text[start:end]):
            forms = [normalize("NFC", form) for form in forms]
        at = 0
        while at < len(forms):
            own = slice(at, at := _end_of_piece(forms, at))
            found.append(Sentence(forms[own], spans[own]))
    return found


def _end_of_piece(forms: list[str], start: int) -> int:
    limit = start + MAX_SENTENCE_TOKENS
    if len(forms) <= limit:
        return len(forms)
    ends = range(limit, start + MAX_SENTENCE_TOKENS // 4, -1)
    return next((end for marks in (".;!?", ",:") for end in ends if forms[end - 1] in marks), limit)
