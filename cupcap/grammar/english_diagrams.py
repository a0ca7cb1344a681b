"""English text to diagrams, through the built-in parser's trees."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from itertools import chain, islice
from operator import matmul
from typing import Any, TypeVar

from cupcap.diagrams.diagram import Diagram, Id
from cupcap.diagrams.generators import Spider
from cupcap.diagrams.sentences import join_words
from cupcap.diagrams.types import Ty, peer_of
from cupcap.errors import CupcapError, ParseError
from cupcap.grammar import english
from cupcap.grammar.dependency.schemes import to_universal
from cupcap.grammar.dependency.tree_diagrams import TypedWords
from cupcap.grammar.dependency.trees import Tree, check_tree
from cupcap.grammar.formats.spacy_docs import is_spacy, spacy_tree
from cupcap.grammar.pins import MAX_CANDIDATES, Constraints
from cupcap.grammar.pregroup.chart import reductions
from cupcap.grammar.pregroup.lexicon import Lexicon
from cupcap.grammar.pregroup.order import Order, coercion
from cupcap.grammar.reading import Link, read
from cupcap.grammar.roles.heads import S

_Made = TypeVar("_Made")


def all_readings(text: Any, pins: Lexicon, target: Ty | None) -> Iterator[Diagram]:
    """Yield a text's readings lazily, best first. Any two differ in a word's type, or in which word depends on which.

    >>> readings = all_readings("kids play games in parks", Lexicon({}), None)
    >>> next(readings) != next(readings)
    True
    """
    readings = Constraints(target, pins).readings(text, _trees(text, _analyse([text])))
    if (best := next(readings, None)) is None:
        return
    seen: set[Hashable] = set()
    for diagram in chain([best], _regroupings(best), readings):
        words, links, _, _ = read(diagram)
        key = tuple([word.cod for word in words]), frozenset([(head, dependent) for head, _, dependent in links])
        if key not in seen:
            seen.add(key)
            yield diagram


def best_readings(texts: Sequence[Any], pins: Lexicon, target: Ty | None) -> Iterator[Diagram | CupcapError]:
    """Yield the best diagram of each text, or its error. A text may also be a spaCy `Doc`, or a `Tree`.

    >>> [str(diagram.cod) for diagram in best_readings(["Otters chase fish.", "the old orchard"], Lexicon({}), None)]
    ['s', 'n']
    """
    yield from _each(texts, Constraints(target, pins).best)


def typed_texts(texts: Sequence[Any]) -> Iterator[TypedWords | CupcapError]:
    """Yield what each text's best diagram is made from, or its error."""
    return _each(texts, lambda _, trees: TypedWords.of(trees))


def _each(texts: Sequence[Any], make: Callable[[Any, list[Tree]], _Made]) -> Iterator[_Made | CupcapError]:
    """Analyse texts in one batch, and yield what is made of each text and its trees, or its error."""
    analyses = _analyse(texts)
    for text in texts:
        try:
            yield make(text, _trees(text, analyses))
        except CupcapError as error:
            yield error


def as_sentence(diagram: Diagram) -> Diagram:
    """Give a text's diagram the one output `s`: each phrase is coerced, and a spider merges the pieces.

    >>> from cupcap import parse
    >>> print(as_sentence(parse("owls")))
    owls >> n≤s
    """
    if any(wire is not S for wire in diagram.cod):
        diagram >>= reduce(matmul, (Id(S) if wire is S else coercion(wire, S) for wire in diagram.cod))
    return diagram if len(diagram.cod) == 1 else diagram >> Spider(S, len(diagram.cod), 1)


def _analyse(texts: Sequence[Any]) -> Iterator[list[Tree]]:
    return english.analyse(text for text in texts if isinstance(text, str))


def _trees(text: Any, analyses: Iterator[list[Tree]]) -> list[Tree]:
    """Take the parser's next analysis, unless the text brings its own."""
    if isinstance(text, str):
        return next(analyses)
    if is_spacy(text):
        return [spacy_tree(text)]
    if not isinstance(text, Tree | CupcapError):
        kind = f"{peer} object. Convert it with from_{peer}" if (peer := peer_of(type(text))) else type(text).__name__
        raise ParseError(f"A text is a string, a list of words, a Tree or a spaCy Doc, not a {kind}.")
    return [to_universal(check_tree(text))]


def _regroupings(diagram: Diagram) -> Iterator[Diagram]:
    """Yield other reductions of the same types: a tree cannot tell "old (men and women)" from "(old men) and women"."""
    if len(diagram.cod) != 1 or any(node.wires_as == "crossed" for node in diagram.net.nodes):
        return
    words, determined = read(diagram).words, _determiners(diagram)
    choices = tuple([(word.cod,) for word in words])
    for _, links in islice(reductions(choices, diagram.cod, Order(), loops=False), MAX_CANDIDATES):
        # The types allow "the (cat and the dog)", but English does not.
        if _determiners(other := join_words(words, links)) == determined:
            yield other


def _determiners(diagram: Diagram) -> set[Link]:
    words, links, _, _ = read(diagram)
    return {link for link in links if link[1] == "modifier" and words[link[2]].pos in ("DET", "PRON")}
