"""The best tree for a table of arc scores. Here a root is its own head."""

import numpy as np
from numpy.typing import NDArray

from cupcap.grammar.english.labels import RELATIONS
from cupcap.grammar.english.network import IMPOSSIBLE, Floats, Integers

CROSSING_COST = 3.0
"""How much better a tree with crossing arcs must score than the best without, since most crossings are mistakes."""

SURE_LENGTH = 12
"""In a sentence no longer than this, such as "What does Ada hope to sing?", a crossing costs nothing."""

_ROLES = [np.isin(RELATIONS, role) for role in (["obj"], ["nsubj", "nsubj:pass", "csubj", "csubj:pass"])]


def best_trees(arcs: Floats, lengths: Integers) -> Integers:
    """Return the heads of a single-rooted tree for each sentence, padded as `arcs` is."""
    present = np.arange(arcs.shape[1]) < lengths[:, None]
    heads: Integers = np.where(present, arcs.argmax(axis=2), 0)
    formed = _is_tree(heads)
    doubtful = np.flatnonzero(~formed | _crosses(heads, present))
    if len(doubtful):
        width = lengths[doubtful].max()
        scores = arcs[doubtful, :width, :width]
        planar = _eisner(scores, lengths[doubtful].tolist())
        given_up = scores.max(axis=2) - np.take_along_axis(scores, planar[..., None], axis=2)[..., 0]
        cost = np.where(lengths[doubtful] > SURE_LENGTH, CROSSING_COST, 0)
        better = ~formed[doubtful] | (given_up.sum(axis=1, where=present[doubtful, :width]) < cost)
        heads[doubtful[better], :width] = planar[better]
    return heads


def best_relations(scores: Floats, heads: Integers) -> Integers:
    """Label each arc, leaving each head at most one object and one subject: those with most to lose."""
    scores = scores.copy()
    for role in _ROLES:
        claims = np.flatnonzero(role[scores.argmax(axis=1)])
        margins = scores[claims].max(axis=1) - scores[claims][:, ~role].max(axis=1)
        claims = claims[np.lexsort((-margins, heads[claims]))]
        beaten = claims[1:][heads[claims[1:]] == heads[claims[:-1]]]
        scores[np.ix_(beaten, np.any(_ROLES, axis=0))] = IMPOSSIBLE
    relations: Integers = scores.argmax(axis=1)
    return relations


def _is_tree(heads: Integers) -> NDArray[np.bool_]:
    """Climb from every token in doubling strides: in a tree, all arrive at one root. Padding hangs from token 0."""
    rows, tops = np.arange(len(heads))[:, None], heads
    for _ in range(heads.shape[1].bit_length()):
        tops = tops[rows, tops]
    arrived = (tops == tops[:, :1]) & (heads[rows, tops] == tops)
    return np.asarray(arrived.all(axis=1))


def _crosses(heads: Integers, present: NDArray[np.bool_]) -> NDArray[np.bool_]:
    places = np.arange(heads.shape[1])
    others = np.where(present, np.where(heads == places, -1, heads), places)
    left, right = np.minimum(places, others).astype(np.int16), np.maximum(places, others).astype(np.int16)
    starts_inside = (left[:, :, None] < left[:, None]) & (left[:, None] < right[:, :, None])
    return np.asarray((starts_inside & (right[:, :, None] < right[:, None])).any(axis=(1, 2)))


def _eisner(arcs: Floats, lengths: list[int]) -> Integers:
    """Find the best trees without crossings, by Eisner's algorithm over all spans of one width at once.

    A span is headed by its first or its last token. It is whole, or open for its other end to take more dependents.
    Charts are indexed by width, by where the span starts (`_from`) or ends (`_to`), and by sentence.
    """
    count, size, _ = arcs.shape
    first_from, first_to, last_from, last_to, open_first_from, open_last_to = np.zeros(
        (6, size, size, count), np.float32
    )
    for width in range(1, size):
        starts, ends = slice(size - width), slice(width, size)
        joined = (first_from[:width, starts] + last_to[width - 1 :: -1, ends]).max(axis=0)
        open_first_from[width, starts] = joined + arcs.diagonal(-width, 1, 2).T
        open_last_to[width, ends] = joined + arcs.diagonal(width, 1, 2).T
        first = (open_first_from[1 : width + 1, starts] + first_to[width - 1 :: -1, ends]).max(axis=0)
        last = (last_from[:width, starts] + open_last_to[width:0:-1, ends]).max(axis=0)
        first_from[width, starts] = first_to[width, ends] = first
        last_from[width, starts] = last_to[width, ends] = last

    heads = np.zeros((count, size), np.intp)
    for index, length in enumerate(lengths):
        halves = last_from[:length, 0, index] + first_to[length - 1 :: -1, length - 1, index]
        root = int((halves + arcs[index].diagonal()[:length]).argmax())
        heads[index, root] = root
        spans = [(root, 0), (root, length - 1)]
        for head, far in spans:
            width = abs(far - head)
            if width == 1:
                heads[index, far] = head
            if width <= 1:
                continue
            if head < far:
                splits = open_first_from[1 : width + 1, head, index] + first_to[width - 1 :: -1, far, index]
                start, end = head, head + 1 + int(splits.argmax())
            else:
                splits = last_from[:width, far, index] + open_last_to[width:0:-1, head, index]
                start, end = far + int(splits.argmax()), head
            child = start + end - head
            heads[index, child] = head
            splits = first_from[: end - start, start, index] + last_to[end - start - 1 :: -1, end, index]
            middle = start + int(splits.argmax())
            spans += [(child, far), (start, middle), (end, middle + 1)]
    return heads
