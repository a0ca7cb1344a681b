"""Cutting streams of sentences into batches of bounded size, however long the sentences are."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import TensorError
from cupcap.grammar.dependency.trees import Tree

_AT_ONCE = 32
_USUAL_LETTERS, _LETTERS_OF_WORD, _LETTERS_OF_NODE = 64, 6, 3


def cut(streams: Sequence[Iterable[Any]], most: int) -> Iterator[list[list[Any]]]:
    """Yield equally many sentences from each stream: about `most`, or fewer if they are longer than usual.

    >>> [len(side) for (side,) in cut([["owls hoot"] * 128 + ["owls hoot " * 300] * 7], 128)]
    [128, 3, 3, 1]
    """
    sides = [*map(iter, streams)]
    while True:
        batch: list[list[Any]] = [[] for _ in sides]
        room, letters, more = most * _USUAL_LETTERS * len(sides), 0, True
        while more and letters < room and (count := len(batch[0])) < most:
            # As many as would fit if they were like those so far, and at most as many again.
            step = max(1, min(_AT_ONCE, count, most - count, count * (room - letters) // (letters + 1)))
            for taken, side in zip(batch, sides, strict=True):
                some = [*islice(side, step)]
                taken += some
                letters += _letters(some)
                more = more and len(some) == step
        if len(batch[0]) != len(batch[-1]):
            raise TensorError("Two streams of sentences are compared pair by pair, but one ends before the other.")
        if batch[0]:
            yield batch
        if not more:
            return


def _letters(sentences: list[Any]) -> int:
    try:
        return len("".join(sentences))
    except TypeError:
        return sum(map(_length, sentences))


def _length(sentence: Any) -> int:
    if isinstance(sentence, Diagram):
        return _LETTERS_OF_NODE * len(sentence.net.nodes)
    if isinstance(sentence, Tree):
        return _LETTERS_OF_WORD * len(sentence.forms)
    return len(sentence) if isinstance(sentence, str) else 0
