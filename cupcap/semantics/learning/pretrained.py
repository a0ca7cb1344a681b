"""A model's tensors as the start of training, and which of their entries are free to move."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np

from cupcap.diagrams.generators import Box
from cupcap.semantics.composing import default
from cupcap.semantics.models.model import Model
from cupcap.semantics.sources import Array, lemma_of

_WORDS_SAMPLED, _ENTRIES_SAMPLED = 8, 4


def free_entries(box: Box, tensor: Array) -> Array:
    """Mark what may be learnt. In the default composition that is words' vectors and the maps, but not the sums."""
    free = np.zeros(tensor.shape, bool)
    if box.role in (default.TERM, default.VERB_TERM):
        free[default.VECTOR] = True
    elif box.role in (default.LINK, default.PREPOSITION):
        free[:, :, default.VECTOR] = tensor[:, :, default.VECTOR].any(axis=-1, keepdims=True)
    elif box.role not in (default.HEAD, default.FIXED, *default.SLOTS.values()):
        free[...] = True
    return free


def sample(model: Model, boxes: Iterable[Box]) -> dict[str, list[float]]:
    """Return the first entries of a few words' vectors, by which a file knows its model again."""
    vectors = ((word, model.meanings.vector(word, None)) for word in dict.fromkeys(map(lemma_of, boxes)))
    found = ((word, vector[:_ENTRIES_SAMPLED].tolist()) for word, vector in vectors if vector is not None)
    return dict(islice(found, _WORDS_SAMPLED))


def matches(model: Model, sampled: dict[str, Any]) -> bool:
    """Whether a model is the one that gave a `sample`."""
    vectors = [(model.meanings.vector(word, None), first) for word, first in sampled.items()]
    return all(own is not None and np.allclose(own[: len(first)], first, 1e-3, 1e-6) for own, first in vectors)
