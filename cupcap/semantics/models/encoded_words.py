"""Word vectors from a sentence encoder, which is given each word alone."""

from collections.abc import Iterable

from cupcap.diagrams.generators import Box
from cupcap.semantics.maps import CENTRING
from cupcap.semantics.models.encoder import Encoder
from cupcap.semantics.sources import Array

_MOST_WORDS = 1 << 16
_SAMPLE = (
    "water city child money letter horse music window army doctor bread island engine law garden paper king film "
    "stone family market question winter road take build speak win carry follow open choose grow send break remember "
    "wear pay arrive explain small early red difficult public heavy quiet recent often again between under several"
)


class EncodedWords:
    """The `Meanings` of `Model.from_encoder`. Every word has a vector, and no verb has triples."""

    def __init__(self, name: str) -> None:
        self._encoder = Encoder(name)
        self._vectors: dict[str, Array] = {}
        self._centre = CENTRING * self._encoder(_SAMPLE.split()).mean(axis=0)
        self.size = len(self._centre)

    def expect(self, words: Iterable[str]) -> None:
        """Encode together the words that will soon be asked for, which is many times quicker than one by one."""
        if len(self._vectors) > _MOST_WORDS:
            self._vectors = {}
        if new := [word for word in dict.fromkeys(words) if word not in self._vectors]:
            texts = [word.encode(errors="replace").decode() for word in new]
            self._vectors.update(zip(new, self._encoder(texts) - self._centre, strict=True))

    def vector(self, word: str, pos: str | None = None) -> Array:
        """Return a word's vector."""
        if word not in self._vectors:
            self.expect([word])
        return self._vectors[word]

    def triples(self, verb: str, pos: str | None = None) -> None:
        """Offer no triples."""

    def guess(self, box: Box) -> None:
        """Offer no stand-in."""
