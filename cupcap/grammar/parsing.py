"""From text to diagrams, by a lexicon or by the English parser."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, ParseError
from cupcap.grammar.pregroup import lexicon_diagrams
from cupcap.grammar.pregroup.lexicon import Lexicon, Types, fold, read_pins, words_are
from cupcap.io.collector import uncollected

Words = Mapping[str, Types]


def parse(text: Any, lexicon: Words | None = None, target: Ty | str | None = None, pin: Words | None = None) -> Diagram:
    """Return the best diagram of a text, of type `target`: by default `s`, or failing that `n`.

    A lexicon is a `Lexicon`, or a mapping from a word to a type, a type string or a list of those. Without one the
    text is English, or an already parsed spaCy `Doc`. `pin` fixes the types of some of its words.

    >>> print(parse("owls hoot", {"owls": "n", "hoot": "n.r @ s"}))
    owls @ hoot >> Cup(n, n.r) @ s
    """
    [result] = parse_each([text], lexicon, target, pin)
    if isinstance(result, CupcapError):
        raise result
    _require_pins(pin, [result], lexicon)
    return result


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

        readings = english_diagrams.all_readings(_joined(text), read_pins(pin), _target(target))
    else:
        readings = lexicon_diagrams.all_readings(_string(text), Lexicon.of(lexicon).pinned(pin), _target(target))
    if not pin:
        return readings
    best = list(islice(readings, 1))
    _require_pins(pin, best, lexicon)
    return chain(best, readings)


# With the collector running, 200,000 short sentences take 1.7 times as long.
@uncollected
def parse_all(
    texts: Iterable[Any], lexicon: Words | None = None, target: Ty | str | None = None, pin: Words | None = None
) -> list[Diagram]:
    """Return the best diagram of each text, in order. English is parsed in batches.

    With `target="s"`, every English text has that type: a box `n≤s` makes a sentence of a phrase, and a spider makes
    one of several.

    >>> [str(d.cod) for d in parse_all(["owls hoot", "owls"], {"owls": "n", "hoot": "n.r @ s"})]
    ['s', 'n']
    """
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise ParseError(f"parse_all needs a list of texts, not a {type(texts).__name__}. For one text, use parse.")
    diagrams, goal = [], _target(target)
    is_fitted = lexicon is None and goal == Ty("s") and not pin
    for number, result in enumerate(parse_each(column_of(texts), lexicon, None if is_fitted else goal, pin), 1):
        if isinstance(result, CupcapError):
            raise type(result)(f"Text {number}: {result}")
        diagrams.append(result)
    _require_pins(pin, diagrams, lexicon)
    if is_fitted:
        from cupcap.grammar.english_diagrams import as_sentence

        return [*map(as_sentence, diagrams)]
    return diagrams


def column_of(texts: Any) -> list[Any]:
    """List some texts in order. A table or a mapping is not read as Python would, which gives its headings or keys.

    >>> import numpy as np
    >>> column_of(np.array([["owls hoot"], ["mice hide"]]))
    ['owls hoot', 'mice hide']
    """
    if isinstance(texts, Mapping):
        raise ParseError("Expected a list of texts, but got a mapping. Give its keys() or its values().")
    if not hasattr(texts, "shape"):
        return list(texts)
    if len(texts.shape) == 2 and texts.shape[1] != 1:
        raise ParseError(f"Expected one column of texts, but got {texts.shape[1]}. Pick the one that has them.")
    import numpy as np

    listed: list[Any] = np.asarray(texts).ravel().tolist() if len(texts.shape) < 3 else list(texts)
    return listed


def parse_each(
    texts: Sequence[Any], lexicon: Words | None = None, target: Ty | str | None = None, pin: Words | None = None
) -> Iterator[Diagram | CupcapError]:
    """Yield the best diagram of each text, or the error that it causes. A bad lexicon, target or pin is raised.

    >>> [type(result).__name__ for result in parse_each(["owls", "glorp"], {"owls": "n"})]
    ['Word', 'ParseError']
    """
    goal = _target(target)
    if lexicon is None:
        from cupcap.grammar import english_diagrams

        yield from english_diagrams.best_readings([*map(_joined, texts)], read_pins(pin), goal)
        return
    words = Lexicon.of(lexicon).pinned(pin)
    for text in texts:
        try:
            yield lexicon_diagrams.best_reading(_string(text), words, goal)
        except CupcapError as error:
            yield error


def type_each(texts: Sequence[Any]) -> Iterator[Any]:
    """Yield the `TypedWords` of each English text, from which `parse_each` makes its diagram, or else its error."""
    from cupcap.grammar import english_diagrams

    yield from english_diagrams.typed_texts([*map(_joined, texts)])


def unused_pins(pin: Iterable[str], diagrams: Iterable[Diagram], lexicon: Words | None = None) -> list[str]:
    """List the pinned words that neither these diagrams nor the lexicon have, and so may be misspelt.

    >>> unused_pins(["Owls", "hot"], [parse("owls hoot")])
    ['hot']
    """
    names = {fold(box.name) for diagram in diagrams for box in diagram.boxes}
    return [word for word in pin if fold(word) not in names and not (lexicon and Lexicon.of(lexicon).find(word))]


def _require_pins(pin: Words | None, diagrams: list[Diagram], lexicon: Words | None) -> None:
    if pin and diagrams and (unused := unused_pins(read_pins(pin), diagrams, lexicon)):
        where = "any of the texts" if diagrams[1:] else "the text"
        raise ParseError(f"{words_are(unused)} pinned, but not in {where}. Spell each pinned word as the text does.")


def _target(target: Ty | str | None) -> Ty | None:
    return target if target is None or isinstance(target, Ty) else Ty.parse(target)


def _joined(text: Any) -> Any:
    is_words = isinstance(text, list | tuple) and all(isinstance(word, str) for word in text)
    return " ".join(text) if is_words else text


def _string(text: Any) -> str:
    if isinstance(text, str) or isinstance(text := _joined(text), str):
        return text
    raise ParseError(f"With a lexicon, a text is a string or a list of words, not a {type(text).__name__}.")
