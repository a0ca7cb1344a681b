"""Other analyses of a text, found by overruling the parser's least certain choices."""

import heapq
from collections.abc import Iterator
from copy import deepcopy
from functools import lru_cache
from itertools import count

import numpy as np

from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.english.labels import RELATIONS, UNIVERSAL_TAGS
from cupcap.grammar.english.network import Floats
from cupcap.grammar.english.parser import HINTS, Choice, Sentence, parse_batch, parse_sentences

MAX_COST = 10.0
"""An analysis is offered if it is at most e to this power times less likely than the best."""

MAX_TRIES = 500
"""The search for analyses ends after this many parses."""

# Moving one of these alone makes a worse tree, not another reading.
_FUNCTION_WORDS = ("punct", "case", "det", "cc", "mark", "aux", "aux:pass", "cop")

Changes = frozenset[tuple[int, Choice]]


def readings(sentences: list[Sentence]) -> Iterator[list[Tree]]:
    """Yield distinct analyses, in order of the summed cost of the choices that lead to them."""

    @lru_cache(len(sentences) + MAX_TRIES)
    def parse(index: int, choices: frozenset[Choice]) -> tuple[Tree, list[tuple[float, Choice]]]:
        return _with_doubts(sentences[index]._replace(choices=sentences[index].choices | choices))

    ticket = count()
    queue: list[tuple[float, int, Changes]] = [(0.0, next(ticket), frozenset())]
    queued: set[Changes] = set()
    best = parse_sentences(sentences)
    first, expanded = tuple(map(_essence, best)), set()
    yield best
    for _ in range(MAX_TRIES):
        if not queue:
            return
        cost, _, changes = heapq.heappop(queue)
        parsed = [parse(index, frozenset(c for at, c in changes if at == index)) for index in range(len(sentences))]
        key = tuple(_essence(tree) for tree, _ in parsed)
        if key in expanded:
            continue
        expanded.add(key)
        if key != first:
            yield [deepcopy(tree) for tree, _ in parsed]
        doubts = ((more, index, choice) for index, (_, own) in enumerate(parsed) for more, choice in own)
        for more, index, choice in heapq.nsmallest(MAX_TRIES, doubts):
            if cost + more <= MAX_COST and (further := changes | {(index, choice)}) not in queued:
                queued.add(further)
                heapq.heappush(queue, (cost + more, next(ticket), further))


def _essence(tree: Tree) -> tuple[tuple[str, int, str], ...]:
    """Where punctuation hangs, or whether a noun is a name, makes no other reading."""
    rows = zip(tree.tags, tree.heads, tree.relations, strict=True)
    return tuple((tag.replace("PROPN", "NOUN"), head, relation) for tag, head, relation in rows if tag != "PUNCT")


def _with_doubts(sentence: Sentence) -> tuple[Tree, list[tuple[float, Choice]]]:
    """Parse a sentence, and price each single choice that would change its tree."""
    (tree,), tags, arcs, relations = parse_batch([sentence])
    universal = np.stack([tags[:, hint + 1 == HINTS].max(axis=1) for hint in range(len(UNIVERSAL_TAGS))], axis=1)
    fields: dict[str, tuple[Floats, list[int]]] = {
        "tag": (universal, [UNIVERSAL_TAGS.index(tag) for tag in tree.tags]),
        "head": (arcs[0], [token if head < 0 else head for token, head in enumerate(tree.heads)]),
        "relation": (relations, [RELATIONS.index(relation) for relation in tree.relations]),
    }
    doubts = []
    for field, (scores, chosen) in fields.items():
        costs = np.abs(scores[np.arange(len(chosen)), chosen][:, None] - scores)
        for token, value in np.argwhere(costs <= MAX_COST).tolist():
            settled = ("punct",) if field == "tag" else _FUNCTION_WORDS
            if value != chosen[token] and tree.relations[token] not in settled:
                doubts.append((float(costs[token, value]), Choice(field, token, value)))
    return tree, doubts
