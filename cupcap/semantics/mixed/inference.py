"""Entailment between sentences, from the hyponymy of their words.

Hyponymy multiplies along a product of states (Bankova and others 2019), and negation turns its order round.
"""

from math import prod

import numpy as np

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.grammar.roles.word_classes import is_among
from cupcap.semantics.mixed.densities import NEGATIVES, Densities, content_words
from cupcap.semantics.mixed.measures import hyponymy
from cupcap.semantics.sources import Array


def sentence_hyponymy(densities: Densities, premise: Diagram, hypothesis: Diagram) -> float:
    """Multiply, over the hypothesis's words, how far the nearest word of the premise lies below each.

    If just one of the sentences is negated it is 0, and if both are they change places.
    """
    if _is_negated(premise) != _is_negated(hypothesis):
        return 0.0
    if _is_negated(premise):
        premise, hypothesis = hypothesis, premise
    given, needed = (_vectors_of_words(densities, sentence) for sentence in (premise, hypothesis))
    lacking = [vectors for lemma, vectors in needed.items() if lemma not in given]
    return float(prod(max((_below(own, other) for own in given.values()), default=0) for other in lacking))


def _is_negated(sentence: Diagram) -> bool:
    words = [box for box in sentence.boxes if isinstance(box, Word) and box.pos != "INTJ"]
    return sum(is_among(word, NEGATIVES) for word in words) % 2 == 1


def _vectors_of_words(densities: Densities, sentence: Diagram) -> dict[str, Array]:
    """Each of a word's kinds has its full weight, and so lies wholly below it. A word without kinds is pure."""
    words = {word.lemma.casefold(): word for word in content_words(sentence)}
    mixed = {lemma: kinds for lemma, word in words.items() if (kinds := densities.of_kinds(word)) is not None}
    pure = {lemma: word for lemma, word in words.items() if lemma not in mixed}
    return mixed | dict(zip(pure, densities.directions(pure.values())[:, None], strict=True))


def _below(a: Array, b: Array) -> float:
    """Return the hyponymy of two sums of pure states, within the space that their vectors span."""
    if not (a.any() and b.any()):
        return 0.0
    if len(a) == len(b) == 1:
        # Two pure states at an angle θ differ by the eigenvalues ± sin θ.
        return 1 - float(max(1 - (a[0] @ b[0]) ** 2, 0) ** 0.5)
    coordinates = np.linalg.qr(np.concatenate([a, b]).T, mode="r")
    return hyponymy(*(part @ part.T for part in np.split(coordinates, [len(a)], axis=1)))
