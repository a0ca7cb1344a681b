"""English text to diagrams, through the built-in parser's trees."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, tee
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.types import Ty
from cupcap.grammar import english
from cupcap.grammar.lexicon import Types
from cupcap.grammar.pins import Demands
from cupcap.grammar.spacy_docs import is_spacy, spacy_tree
from cupcap.grammar.trees import Tree, check_tree

Pin = Mapping[str, Types]


def parses(text: Any, target: Ty | None = None, pin: Pin | None = None) -> Iterator[Diagram]:
    """Yield a text's distinct readings lazily, best first.

    >>> readings = parses("kids play games in parks")
    >>> next(readings) != next(readings)
    True
    """
    demands = Demands(target, pin)
    seen: set[Diagram] = set()
    for diagram in demands.readings(*next(_analyse([text]))):
        if diagram not in seen:
            seen.add(diagram)
            yield diagram


def parse_all(texts: Iterable[Any], target: Ty | None = None, pin: Pin | None = None) -> Iterator[Diagram]:
    """Stream the best diagram of each text. A text may also be a spaCy `Doc`, or a `Tree`.

    >>> [str(diagram.cod) for diagram in parse_all(["Otters chase fish.", "the old orchard"])]
    ['s', 'n']
    """
    demands = Demands(target, pin)
    return (demands.best(text, trees) for text, trees in _analyse(texts))


def _analyse(texts: Iterable[Any]) -> Iterator[tuple[Any, list[Tree]]]:
    """Pair each text with its trees. Runs of raw text go to the parser together."""
    for is_parsed, run in groupby(texts, key=lambda text: isinstance(text, Tree) or is_spacy(text)):
        if is_parsed:
            yield from ((text, [_tree(text)]) for text in run)
        else:
            mine, theirs = tee(run)
            yield from zip(mine, english.analyse(theirs), strict=True)


def _tree(text: Any) -> Tree:
    if not isinstance(text, Tree):
        return spacy_tree(text)
    check_tree(text)
    return text
