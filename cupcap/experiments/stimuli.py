"""What people rated: texts, or words whose roles are known and so need no parser."""

import re
from collections.abc import Iterable

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.sentences import join_words
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, ParseError
from cupcap.grammar.parsing import Words, parse_each
from cupcap.grammar.pregroup.lexicon import fold

ROLES = {
    "noun": ("n", "NOUN"),
    "adjective": ("n @ n.l", "ADJ"),
    "noun modifier": ("n @ n.l", "NOUN"),
    "transitive": ("n.r @ s @ n.l", "VERB"),
    "intransitive": ("n.r @ s", "VERB"),
    "subjectless": ("s @ n.l", "VERB"),
    "subject relative": ("n.r @ n @ s.l @ n", "PRON"),
    "object relative": ("n.r @ n @ n.l.l @ s.l", "PRON"),
}
"""The type and the part of speech of each role."""

Tagged = tuple[tuple[str, str], ...]
"""Lemmas in English order, each with its role."""
Stimulus = str | Tagged
Analysis = Diagram | CupcapError

_TYPES = {role: Ty.parse(text) for role, (text, _) in ROLES.items()}
_KINDS = {
    (_TYPES["noun"], _TYPES["transitive"], _TYPES["noun"]): "subject-verb-object",
    (_TYPES["noun"], _TYPES["intransitive"]): "subject-verb",
    (_TYPES["subjectless"], _TYPES["noun"]): "verb-object",
}


def kind_of(sentence: Analysis) -> str:
    """Name the kind of a simple phrase, whatever its adjectives and articles. Anything else is a `sentence`."""
    types = [box.cod for box in sentence.boxes] if isinstance(sentence, Diagram) else []
    if types == [_TYPES["adjective"], _TYPES["noun"]]:
        return "adjective-noun"
    return _KINDS.get(tuple(ty for ty in types if ty != _TYPES["adjective"]), "sentence")


def text_of(item: Stimulus) -> str:
    """Return an item's words."""
    return item if isinstance(item, str) else " ".join(word for word, _ in item)


def diagram_of(tagged: Tagged) -> Diagram:
    """Join words by their roles. With these types, cancelling each leg as early as possible always succeeds.

    >>> print(diagram_of((("play", "subjectless"), ("flute", "noun"))))
    play @ flute >> s @ Cup(n.l, n)
    """
    words = [Word(word, _TYPES[role], pos=ROLES[role][1]) for word, role in tagged]
    waiting: list[tuple[int, Ty]] = []
    links = []
    for leg, wire in enumerate(wire for word in words for wire in word.cod):
        if waiting and waiting[-1][1].r == wire:
            links.append((waiting.pop()[0], leg))
        else:
            waiting.append((leg, wire))
    return join_words(words, links)


def require_pinned(pin: Words | None, items: Iterable[Stimulus]) -> None:
    """Refuse a pin that cannot take effect, since its word is in none of the texts that are parsed."""
    if pin:
        texts = fold("\n".join(item for item in items if isinstance(item, str)))
        for word in pin:
            if not re.search(rf"(?<!\w){re.escape(fold(word))}(?!\w)", texts):
                raise ParseError(f'"{word}" is pinned, but is in no text that is parsed. Spell it as the text does.')


def diagrams_of(
    items: Iterable[Stimulus], lexicon: Words | None = None, pin: Words | None = None
) -> dict[Stimulus, Analysis]:
    """Return each distinct item's diagram, or its error. Only texts are parsed."""
    distinct = dict.fromkeys(items)
    texts = [item for item in distinct if isinstance(item, str)]
    parsed = dict(zip(texts, parse_each(texts, lexicon, pin=pin), strict=True)) if texts else {}
    return {item: parsed[item] if isinstance(item, str) else diagram_of(item) for item in distinct}
