from itertools import combinations, product

import numpy as np
import pytest

from cupcap.grammar.english.decoding import CROSSING_COST, best_relations, best_trees
from cupcap.grammar.english.labels import RELATIONS


def is_tree(heads):
    def top(token):
        for _ in heads:
            token = heads[token]
        return token

    roots = [token for token, head in enumerate(heads) if token == head]
    return len(roots) == 1 and all(top(token) == roots[0] for token in range(len(heads)))


def crosses(heads):
    arcs = [sorted((token, -1 if head == token else head)) for token, head in enumerate(heads)]
    return any(a < c < b < d or c < a < d < b for (a, b), (c, d) in combinations(arcs, 2))


PLANAR = {n: [h for h in product(range(n), repeat=n) if is_tree(h) and not crosses(h)] for n in range(1, 6)}


@pytest.mark.parametrize("spread", [1, 10])
def test_the_tree_is_the_best_without_crossings_unless_one_with_them_is_much_better(spread, monkeypatch):
    monkeypatch.setattr("cupcap.grammar.english.decoding.SURE_LENGTH", 3)
    random = np.random.default_rng(spread)
    lengths = random.integers(1, 6, 300)
    arcs = random.normal(0, spread, (300, 5, 5)).astype(np.float32)
    arcs -= 1e4 * (np.arange(5) >= lengths[:, None, None])
    for scores, n, padded in zip(arcs, lengths, best_trees(arcs, lengths), strict=True):
        heads = padded[:n].tolist()
        score, best = scores[range(n), heads].sum(), scores[range(n), PLANAR[n]].sum(axis=1).max()
        assert is_tree(heads)
        assert (
            score >= best + CROSSING_COST * (n > 3) - 1e-4 if crosses(heads) else score == pytest.approx(best, abs=1e-4)
        )


def test_a_confident_crossing_is_kept():
    heads = [2, 3, 2, 2]
    assert best_trees(10 * np.eye(4, dtype=np.float32)[None, heads], np.array([4])).tolist() == [heads]


def test_a_verb_keeps_only_its_surer_object():
    scores = np.zeros((3, len(RELATIONS)), np.float32)
    scores[:, RELATIONS.index("obj")] = 5
    scores[:, RELATIONS.index("iobj")] = [4, 1, 4]
    assert [RELATIONS[index] for index in best_relations(scores, np.array([7, 7, 8]))] == ["iobj", "obj", "obj"]
