"""The network that scores tags, arcs and relations: stacked bidirectional LSTMs, in batched NumPy."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from cupcap.errors import FileError
from cupcap.grammar.english.features import REACH, affixes, word
from cupcap.grammar.english.labels import TAGS
from cupcap.grammar.english.tokens import COMPOUND_NUMBER

Floats = NDArray[np.float32]
Integers = NDArray[np.intp]

WEIGHTS = Path(__file__).with_name("weights.safetensors")
IMPOSSIBLE = -1e4
"""The score of a choice that is ruled out."""


class Scores(NamedTuple):
    """What the network makes of a batch. Tokens are in the order of the text, one sentence after another."""

    tags: Floats
    """By token and tag."""
    arcs: Floats
    """By sentence, token and head, padded to the longest sentence. An arc from a token to itself makes it the root."""
    below: Floats
    """Each token's part in the relation with its head."""
    above: Floats
    """Each token's part in the relations with its dependents."""


class BiLstm:
    """The trained weights, and the sums that apply them."""

    def __init__(self, path: Path) -> None:
        try:
            saved = load_file(path)
        except (OSError, SafetensorError) as error:
            raise FileError(
                f"The English parser's weights, {path}, are missing or damaged. Reinstall cupcap."
            ) from error
        keys = saved.pop("vocabulary").tobytes().decode().split("\n")
        self.vocabulary = dict(zip(keys, range(len(keys)), strict=True))
        """Known words and their ranks, commonest first."""
        self.words = saved.pop("words")
        self.weights = {name: array.astype(np.float32) for name, array in saved.items()}
        weights, depths = self.weights, range(sum(name.startswith("recur") for name in saved))
        self._layers = [(np.hstack([weights[f"feed{d}"], weights[f"bias{d}"]]), weights[f"recur{d}"]) for d in depths]
        self._projection = np.vstack([weights["project"], weights["project.bias"]])
        self.rows = lru_cache(1 << 15)(self._rows)

    def _rows(self, form: str) -> tuple[int, ...]:
        # The treebank has no "twenty-five", which stands wherever "twenty" does.
        form = number[1] if (number := COMPOUND_NUMBER.fullmatch(form)) else form
        return self.vocabulary.get(word(form), 0), *affixes(form)

    def score(self, sentences: Sequence[Sequence[str]], hints: Integers | None = None) -> Scores:
        """Score sentences, which come longest first. A token's hint is 1 + the index of a universal tag, or 0."""
        weights = self.weights
        lengths = np.array([len(sentence) for sentence in sentences])
        present = np.arange(lengths[0]) < lengths[:, None]
        states = self._encode(*self._embed(sentences, hints), lengths, present)
        projected = states @ self._projection
        relation_width = len(weights["relate"])
        tags, root, both, below, above = np.split(
            projected, [len(TAGS), len(TAGS) + 1, -2 * relation_width, -relation_width], axis=1
        )
        padded = np.zeros((*present.shape, both.shape[1]), np.float32)
        padded[present] = both
        seeking, offering = np.split(padded, 2, axis=2)
        arcs = np.maximum(seeking, 0) @ offering.transpose(0, 2, 1)
        places = np.arange(lengths[0])
        arcs += weights["distance"][np.clip(places - places[:, None], -REACH, REACH) + REACH]
        sentence, place = present.nonzero()
        arcs[sentence, place, place] = root[:, 0]
        arcs += np.where(present, np.float32(0), np.float32(IMPOSSIBLE))[:, None]
        return Scores(tags, arcs, below, above)

    def relate(self, scores: Scores, heads: Integers, tags: Integers) -> Floats:
        """Score each token's relations, given its head's place in the batch and the index of its universal tag."""
        hidden = scores.above[heads]
        hidden += scores.below
        relations: Floats = np.maximum(hidden, 0, out=hidden) @ self.weights["relate"] + self.weights["relate.bias"]
        as_dependent, as_head = self.weights["misfits"]
        relations += as_dependent[tags] + as_head[tags[heads]]
        return relations

    def _embed(self, sentences: Sequence[Sequence[str]], hints: Integers | None) -> tuple[Floats, Integers]:
        """Return a vector for each distinct token, and which one each token has."""
        forms = list(chain.from_iterable(sentences))
        if hints is None:
            distinct = {form: index for index, form in enumerate(dict.fromkeys(forms))}
            forms, which = list(distinct), np.fromiter(map(distinct.__getitem__, forms), np.intp, len(forms))
        else:
            which = np.arange(len(forms))
        rows = np.fromiter(chain.from_iterable(map(self.rows, forms)), np.intp).reshape(len(forms), -1)
        words = self.words[rows[:, 0]] * self.weights["words.scale"][rows[:, :1]]
        spelling = self.weights["affixes"][rows[:, 1:].T].sum(axis=0)
        return np.hstack([words, spelling if hints is None else spelling + self.weights["hints"][hints]]), which

    def _encode(self, vectors: Floats, which: Integers, lengths: Integers, present: NDArray[np.bool_]) -> Floats:
        """Run the layers over all first tokens, then all second ones and so on, from both ends at once."""
        step, sentence = present.T.nonzero()
        ends = lengths.cumsum()[sentence]
        forward, backward = ends - lengths[sentence] + step, ends - 1 - step
        in_text_order = np.argsort(forward)
        mirror = in_text_order[backward]
        counts = present.sum(axis=0).tolist()
        # Each layer adds to the one before. A last column of ones takes the biases into the products.
        width = self.weights["recur0"].shape[1]
        states = np.zeros((len(mirror), 2 * width + 1), np.float32)
        states[:, -1] = 1
        vectors = np.hstack([vectors, np.ones((len(vectors), 1), np.float32)])
        for depth, (feeds, recurs) in enumerate(self._layers):
            orders = (None, mirror) if depth else (which[forward], which[backward])
            rightward, leftward = (
                _lstm((states if depth else vectors) @ feed, order, recur, counts)
                for feed, order, recur in zip(feeds, orders, recurs, strict=True)
            )
            states[:, :width] += rightward
            states[:, width:-1] += leftward[mirror]
        return states[in_text_order]


def _lstm(inputs: Floats, order: Integers | None, recur: Floats, counts: list[int]) -> Floats:
    """Step through sentences together, `counts[t]` of them being still unfinished at step t. It overwrites `inputs`.

    The weights of the three gates are stored halved, since sigmoid(x) = (1 + tanh(x / 2)) / 2.
    """
    width = len(recur)
    states = np.empty((sum(counts), width), np.float32)
    state = cell = np.zeros((counts[0], width), np.float32)
    start = 0
    for count in counts:
        rows = slice(start, start + count)
        gates = inputs[rows if order is None else order[rows]]
        if start:
            gates += state[:count] @ recur
        gates = np.tanh(gates.reshape(count, 4, width).transpose(1, 0, 2), order="C")
        opened = gates[:3]
        opened += 1
        opened *= 0.5
        admit, keep, show, news = gates
        keep *= cell[:count]
        admit *= news
        cell = np.add(keep, admit, out=keep)
        state = np.multiply(np.tanh(cell, out=news), show, out=states[rows])
        start += count
    return states


@cache
def network() -> BiLstm:
    """Load the built-in weights, once."""
    return BiLstm(WEIGHTS)
