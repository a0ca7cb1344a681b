"""A chunk of corpus as compact arrays, so that it is parsed once and counted many times."""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from cupcap.backends.contraction.batching import numbered
from cupcap.grammar.dependency.trees import Tree
from cupcap.io.processes import run_untrimmed
from cupcap.semantics.building.corpus import Chunk

Integers = NDArray[np.integer[Any]]

UNTAGGED = ""
"""The tag of a word that was not parsed."""

_BREAKS = "\n।॥؟۔։።。！？"
"""These always end a sentence. The Latin stops do so only if no letter or digit follows."""
_STOPS = frozenset(_BREAKS + ".!?")


class Shard(NamedTuple):
    """Tokens in order, without punctuation. Each is one of the shard's *kinds*: a form with its lemma and tag."""

    forms: list[str]
    lemmas: list[str]
    tags: list[str]
    relation_names: list[str]
    kinds: Integers
    """Each token's place in `forms`, `lemmas` and `tags`."""
    lengths: Integers
    """How many tokens each sentence has."""
    heads: Integers
    """How far to the right each token's head lies, 0 for a root. Empty, like `relations`, if nothing was parsed."""
    relations: Integers

    def to_bytes(self) -> bytes:
        """Write the shard in the safetensors format."""
        names = np.frombuffer(json.dumps(self[:4]).encode(), np.uint8)
        arrays = {field: _narrow(getattr(self, field)) for field in self._fields[4:]}
        return safetensors.numpy.save({"names": names, **arrays})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Shard":
        """Read what `to_bytes` wrote."""
        arrays = safetensors.numpy.load(data)
        names = json.loads(arrays["names"].tobytes())
        return cls._make([*names, *(arrays[field].astype(np.int32) for field in cls._fields[4:])])


def make_shard(chunk: Chunk, parse: bool) -> bytes:
    """Parse a chunk, or only cut it into words, and return its shard."""
    if not (paragraphs := [item for item in chunk if isinstance(item, str)]):
        return _from_trees(item for item in chunk if isinstance(item, Tree)).to_bytes()
    if not parse:
        return _from_text("\n".join(paragraphs)).to_bytes()
    shard: bytes = run_untrimmed(_parsed, paragraphs)
    return shard


def _parsed(paragraphs: list[str]) -> bytes:
    from cupcap.grammar.english import analyse

    return _from_trees(tree for trees in analyse(paragraphs) for tree in trees).to_bytes()


@cache
def _word_or_stop() -> re.Pattern[str]:
    """A word keeps its vowel signs, accents and joiners, which `re` does not count as letters."""
    marks = "".join(char for char in map(chr, range(0x10000)) if unicodedata.category(char)[0] == "M")
    return re.compile(rf"[\w{marks}\u200c\u200d]+(?:'\w+)?|[{_BREAKS}]|[.!?](?!\w)")


def _from_text(text: str) -> Shard:
    forms, kinds = numbered(_word_or_stop().findall(text.lower().replace("’", "'")))
    stops = np.array([form in _STOPS for form in forms], bool)[kinds]
    lengths = np.bincount(np.cumsum(stops)[~stops])
    nothing = np.zeros(0, np.int32)
    return Shard(forms, forms, [UNTAGGED] * len(forms), [], kinds[~stops], lengths, nothing, nothing)


def _from_trees(trees: Iterable[Tree]) -> Shard:
    tokens: list[tuple[str, str, str]] = []
    relations: list[str] = []
    heads: list[int] = []
    sizes: list[int] = []
    for tree in trees:
        tokens += zip(tree.forms, tree.lemmas, tree.tags, strict=True)
        relations += tree.relations
        heads += tree.heads
        sizes.append(len(tree.forms))
    distinct, kinds = numbered(tokens)
    relation_names, relation_numbers = numbered(relations)
    forms, lemmas = ([kind[field].lower() for kind in distinct] for field in (0, 1))
    tags = [tag for _, _, tag in distinct]

    sentence = np.repeat(np.arange(len(sizes)), sizes)
    own, head = np.arange(len(tokens)), np.array(heads, int)
    head = np.where(head < 0, own, head + np.searchsorted(sentence, sentence))
    kept = np.array([tag != "PUNCT" for tag in tags], bool)[kinds]
    place = np.cumsum(kept)
    offsets = np.where(kept[head], place[head] - place, 0)
    lengths = np.bincount(sentence[kept])
    return Shard(forms, lemmas, tags, relation_names, kinds[kept], lengths, offsets[kept], relation_numbers[kept])


def _narrow(numbers: Integers) -> Integers:
    low, high = int(numbers.min(initial=0)), int(numbers.max(initial=0))
    return numbers.astype(np.min_scalar_type(min(low, -high - 1) if low else high))
