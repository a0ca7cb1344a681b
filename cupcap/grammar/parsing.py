"""From text to diagrams, by a lexicon or by the English parser."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from cupcap.collector import uncollected
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, ParseError
from cupcap.grammar.lexicon import Lexicon, Types
from cupcap.grammar.readings import all_readings, best_reading

Words = Mapping[str, Types]


def parse(text: Any, lexicon: Words | None = None, target: Ty | str | None = None, pin: Words | None = None) -> Diagram:
    """Return the best diagram of a text, of type `target`: by default `s`, or failing that `n`.

    A lexicon is a `Lexicon`, or a mapping from a word to a type, a type string or a list of those. Without one the
    text is English, or an already parsed spaCy `Doc`. `pin` fixes the types of some words.

    >>> print(parse("owls hoot", {"owls": "n", "hoot": "n.r @ s"}))
    owls @ hoot >> Cup(n, n.r) @ s
    """
    if lexicon is None:
        from cupcap.grammar import english_diagrams

        return next(english_diagrams.parse_all([text], _target(target), pin))
    return best_reading(_text(text), _lexicon(lexicon, pin), _target(target))


def parses(
    text: Any, lexicon: Words | None = None, target: Ty | str | None = None, pin: Words | None = None
) -> Iterator[Diagram]:
    """Yield every reading of a text lazily, best first. A text that does not reduce has none.

    >>> lexicon = {"old": "n @ n.l", "men": "n", "and": "n.r @ n @ n.l", "women": "n"}
    >>> len(list(parses("old men and women", lexicon)))
    2
    """
    if lexicon is None:
        from cupcap.grammar import english_diagrams

        return english_diagrams.parses(text, _target(target), pin)
    return all_readings(_text(text), _lexicon(lexicon, pin), _target(target))


@uncollected
def parse_all(
    texts: Iterable[Any], lexicon: Words | None = None, target: Ty | str | None = None, pin: Words | None = None
) -> list[Diagram]:
    """Return the best diagram of each text, in order. English is parsed in batches.

    >>> [str(d.cod) for d in parse_all(["owls hoot", "owls"], {"owls": "n", "hoot": "n.r @ s"})]
    ['s', 'n']
    """
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise ParseError(f"parse_all needs a list of texts, not a {type(texts).__name__}. For one text, use parse.")
    diagrams = []
    for number, result in enumerate(parse_each(list(texts), lexicon, target, pin), 1):
        if isinstance(result, CupcapError):
            raise type(result)(f"Text {number}: {result}")
        diagrams.append(result)
    return diagrams


def parse_each(
    texts: Sequence[Any], lexicon: Words | None = None, target: Ty | str | None = None, pin: Words | None = None
) -> Iterator[Diagram | CupcapError]:
    """Yield the best diagram of each text, or the error that it causes. A bad lexicon, target or pin is raised.

    >>> [type(result).__name__ for result in parse_each(["owls", "glorp"], {"owls": "n"})]
    ['Word', 'ParseError']
    """
    goal = _target(target)
    if lexicon is None:
        yield from _each_in_english(texts, goal, Lexicon(pin) if pin else None)
        return
    words = _lexicon(lexicon, pin)
    for text in texts:
        try:
            yield best_reading(_text(text), words, goal)
        except CupcapError as error:
            yield error


def _each_in_english(texts: Sequence[Any], target: Ty | None, pin: Words | None) -> Iterator[Diagram | CupcapError]:
    """Parse in one batch. If that fails, halve it until the text at fault stands alone."""
    from cupcap.grammar import english_diagrams

    try:
        results: Iterable[Diagram | CupcapError] = list(english_diagrams.parse_all(texts, target, pin))
    except CupcapError as error:
        halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
        results = (r for half in halves for r in _each_in_english(half, target, pin)) if halves[0] else [error]
    yield from results


def _lexicon(lexicon: Words, pin: Words | None) -> Lexicon:
    return Lexicon.of(lexicon).pinned(pin) if pin else Lexicon.of(lexicon)


def _target(target: Ty | str | None) -> Ty | None:
    return target if target is None or isinstance(target, Ty) else Ty.parse(target)


def _text(text: Any) -> str:
    if isinstance(text, str):
        return text
    if isinstance(text, list | tuple) and all(isinstance(token, str) for token in text):
        return " ".join(text)
    raise ParseError(f"With a lexicon, a text is a string or a list of words, not a {type(text).__name__}.")
