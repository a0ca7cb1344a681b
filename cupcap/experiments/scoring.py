"""Scoring pairs of sentences with a model, and finding which of them it covers."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import CupcapError, TensorError
from cupcap.experiments.stimuli import Analysis
from cupcap.semantics.compositions import Choice
from cupcap.semantics.embedding.precision import normalised
from cupcap.semantics.models.model import Model
from cupcap.semantics.sources import Array

# Figures that differ only by float32's rounding are ties: cosines to these decimals, and distances to this share.
_DECIMALS, _NOISE = 7, 1e-6

Pair = tuple[Analysis, Analysis]


def given_or_built_in(model: Model | None) -> Model:
    """Return the model to use."""
    if not isinstance(model, Model | None):
        raise CupcapError(f"Expected a Model, such as Model.load(path), not a {type(model).__name__}.")
    return model or Model.load()


class Scorer:
    """Embeds with one composition, and remembers what it had to guess and why it first failed."""

    def __init__(self, model: Model, composition: Choice | None) -> None:
        self.model, self.composition = model, composition
        self.guesses: dict[str, None] = {}
        self.error: CupcapError | None = None

    def rows(self, sentences: Sequence[Analysis]) -> Iterator[Array | None]:
        """Yield each sentence's row in double precision, or `None`."""
        for row in self.model.embed_each(sentences, self.composition, on_guess=self.guesses.setdefault):
            if isinstance(row, CupcapError):
                self.error = self.error or row
            yield None if isinstance(row, CupcapError) else row.astype(np.float64)

    def pairs(self, pairs: Sequence[Pair], measure: Callable[[Array, Array], Array], width: int) -> Array:
        """Give each pair `width` measures, or NaN. Only a few rows are held at once, since each may be a matrix."""
        rows, found = self.rows([side for pair in pairs for side in pair]), np.full((len(pairs), width), np.nan)
        for at, (a, b) in enumerate(zip(rows, rows, strict=True)):
            if a is None or b is None:
                continue
            if a.shape == b.shape:
                found[at] = measure(a.ravel(), b.ravel())
            else:
                self.error = self.error or TensorError(f"One sentence gives shape {a.shape}, and the other {b.shape}.")
        return found

    def count_guessed(self, pairs: Sequence[Pair]) -> int:
        """Count those that rest on a guess, among pairs that were embedded."""
        words = {word for guess in self.guesses for word in (guess, *guess.split())}
        sentences = {id(side): side for pair in pairs for side in pair if words and isinstance(side, Diagram)}
        guessed = {
            key
            for key, sentence in sentences.items()
            if any(box.name in words for box in sentence.boxes) and self.model.guessed(sentence, self.composition)
        }
        return sum(id(a) in guessed or id(b) in guessed for a, b in pairs)


class Nearness(NamedTuple):
    """How near some things are by each measure, or NaN. Distances are negated, so that more is always nearer."""

    cosine: Array
    euclidean: Array


def pair_nearness(scorer: Scorer, pairs: Sequence[Pair]) -> Nearness:
    """Compare the two sentences of each pair."""
    return _nearness(*scorer.pairs(pairs, _products, 4).T)


def cross_nearness(left: Sequence[Array | None], right: Sequence[Array | None]) -> Nearness:
    """Compare each of some vectors with each of some others."""
    blank = next((np.full(row.size, np.nan) for row in (*left, *right) if row is not None), np.full(1, np.nan))
    a, b = (
        np.array([blank if row is None or row.size != blank.size else row.ravel() for row in side])
        for side in (left, right)
    )
    products = np.broadcast_arrays(a @ b.T, np.vecdot(a, a)[:, np.newaxis], np.vecdot(b, b))
    return Nearness(*(near.reshape(len(a), len(b)) for near in _nearness(*map(np.ravel, products))))


def _products(a: Array, b: Array) -> Array:
    """Return ⟨a|b⟩, ⟨a|a⟩, ⟨b|b⟩ and 1, or those of the rows scaled into range and then the scale."""
    with np.errstate(all="ignore"):
        products = np.array([a @ b, a @ a, b @ b, 1])
        if products[1:3].min() > 1e-280 and products[1:3].max() < 1e280:
            return products
        scale = np.prod(np.sqrt([abs(a).max() or abs(b).max() or 1, abs(b).max() or abs(a).max() or 1]))
        a, b = a / scale, b / scale
        return np.array([a @ b, a @ a, b @ b, scale])


def _nearness(product: Array, first: Array, second: Array, scale: Array | float = 1) -> Nearness:
    distance = scale * np.sqrt((first + second - 2 * product).clip(min=0))
    cosine = np.where(np.isnan(distance), np.nan, normalised(product, first, second))
    return Nearness(cosine.round(_DECIMALS), -_tied(distance))


def _tied(distances: Array) -> Array:
    """Give each run of nearly equal distances the least of them."""
    ordered = np.sort(distances)
    firsts: Array = ordered[np.concatenate([[True], ~(ordered[1:] <= ordered[:-1] * (1 + _NOISE))])]
    return firsts[firsts.searchsorted(distances, "right") - 1]
