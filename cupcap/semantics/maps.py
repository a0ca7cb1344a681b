"""The numbers in the default composition's boxes.

A link adds a dependent to a host, and with it the signed area that their marks span in each coordinate. The area
changes sign when the two change places, so it tells who does what to whom, while each word's own term stays as it is.

>>> a, b = term(np.eye(8)[:2])
>>> forth, back = (np.einsum("ai,bi,abci->ci", *pair, link("COMPOUND", 8))[VECTOR] for pair in [(a, b), (b, a)])
>>> np.allclose(forth, back), np.allclose(forth + back, 1.9 * (a + b)[VECTOR], atol=1e-6)
(False, True)
"""

from collections.abc import Sequence
from functools import cache
from hashlib import shake_128
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cupcap.semantics.composing.default import ANY, EVEN, GAP, MODALS, NOT, ONE, READ, ROWS, SHARE, VECTOR, P, Q
from cupcap.semantics.composing.linked_clauses import FLAT, ROOT, SCALE

_Floats = NDArray[np.float32]


class LinkWeights(NamedTuple):
    """How a dependent is added to its host."""

    gain: float = 1
    """The weight of the dependent's vector."""
    area: tuple[float, float] = 0, 0
    """The weights of the host's first mark times the dependent's second, and of the reverse."""
    marks: tuple[float, float] = 1, 0
    """The weights of the host's marks and of the dependent's, in those of the whole."""

    def before(self) -> "LinkWeights":
        """Return the same link for a dependent that counts as coming before its host."""
        return self._replace(area=self.area[::-1])


_ARGUMENT, _MODIFIER = LinkWeights(1, (1, -0.35), (1, 0.7)), LinkWeights(0.9, (0.55, -0.55), (1, 0.3))

LINKS = {
    "SUBJECT": _ARGUMENT.before(),
    **dict.fromkeys(["OBJECT", "PREDICATE", "COMPLEMENT", "CLAUSE"], _ARGUMENT),
    **dict.fromkeys(["ADJUNCT", "RECIPIENT"], _MODIFIER),
    "COMPOUND": _MODIFIER.before()._replace(marks=_ARGUMENT.marks),
    # With equal weights, the order of a noun's adjectives does not matter.
    "ADJECTIVE": LinkWeights(0.8, (0.55, 0.55), _ARGUMENT.marks),
    "ADVERB": LinkWeights(0.5, (0.5, 0.5)),
    # With no area of its own, a description stays near its noun. Its marks show in that of the noun's next link.
    "RELATIVE": LinkWeights(0.5, marks=(1, 0.6)),
    "CONJUNCT": LinkWeights(marks=(0.5**0.5, 0.5**0.5)),
    "OPERATOR": LinkWeights(1.4),
}
PREPOSITION_SHARE, OPPOSED_SHARE = 0.2, 0.65
"""The share of its object's marks whose signs a preposition changes, each in a pattern of its own.

One of each pair of opposite prepositions changes more.
"""
NEGATED_SHARES = {"NEGATION": 0.17, "EXCLUSION": 0.35}
"""The share of signs that a negation changes. It is greater for "not" on a lone noun, as in "tea, not coffee"."""
NOT_LENGTH = 0.65
FITS = 0.1, 0.75
"""For a subject and an object, the share of its length that depends on how well it fits the verb."""
SURPRISE = 0.4
"""How much of that an argument's marks lose, since a pair that is expected says less."""
LEAST_LENGTH = 0.6
"""The least length of the term of a modal, a number, "or" or "nor", which an encoder underrates."""
CENTRING = 0.9
"""The share of the words' mean that a user's vectors lose. A sum would count it once for each word, and it hides swaps.

Not quite all of it goes, so that no vector is zero where all are alike.
"""
BESIDE_CLAUSE = 2
"""How much a word that is linked to a verb model's clause weighs, against a clause of flat tensors."""
FUNCTION_WEIGHT = 0.4
"""The length of a function word's term, where the vectors come with no weights. Any other word's is 1."""

_SHORTEST_HEAD, _SHARPNESS = 0.3, 5
_FUNCTION_TAGS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"})
_OPERATORS = MODALS | {"or", "nor"}
_FUNCTION_WORDS = _OPERATORS | {"be", "is", "are", "was", "were", "but"}
_POSSESSIVES = frozenset({"'s", "’s", "'", "’"})
_OPPOSED = frozenset(
    {"from", "about", "off", "out", "outside", "under", "below", "beneath", "behind", "before", "against"}
)


def signs(pattern: str, share: float, size: int) -> _Floats:
    """Return ones, with -1 in a share of the places. The places depend only on the pattern's letters and the size."""
    order = np.frombuffer(shake_128(pattern.encode(errors="surrogatepass")).digest(2 * size), "<u2").argsort(
        stable=True
    )
    flipped = np.ones(size, np.float32)
    flipped[order[: ceil(round(share * size, 6))]] = -1
    return flipped


def is_function_word(word: str, pos: str | None) -> bool:
    """Whether a word is of a closed class."""
    return pos in _FUNCTION_TAGS or (pos is None and word.lower() in _FUNCTION_WORDS)


def weight(word: str, pos: str | None) -> float:
    """Return the weight of a word's class."""
    return FUNCTION_WEIGHT if is_function_word(word, pos) else 1


def lengths(vectors: NDArray[Any]) -> NDArray[Any]:
    """Return the length of a vector or of each row, as a column, but 1 for a zero."""
    found = np.sqrt(np.vecdot(vectors, vectors))[..., np.newaxis]
    return np.where(found > 0, found, 1)


def direction(vectors: NDArray[Any]) -> NDArray[Any]:
    """Scale a vector or each row, however large or small, to length 1. Zeros stay zeros."""
    peaks = np.abs(vectors).max(axis=-1, keepdims=True)
    scaled = np.asarray(vectors) / np.where(peaks > 0, peaks, 1)
    unit: NDArray[Any] = scaled / lengths(scaled)
    return unit


def weighed(
    vectors: NDArray[Any], words: Sequence[str], pos: str | None, centre: NDArray[Any] | None = None
) -> NDArray[Any]:
    """Give each row the length of its word's class, once the centre is taken from its direction."""
    if centre is not None:
        vectors = (direction(vectors) - centre) * vectors.any(axis=1, keepdims=True)
    weighted: NDArray[Any] = np.array([[weight(word, pos)] for word in words], np.float32) * direction(vectors)
    return weighted


def audible(vectors: NDArray[Any], words: Sequence[str], pos: str | None) -> NDArray[Any]:
    """Lengthen the rows of the words that change what is claimed more than what it is about."""
    quiet = [
        (pos == "NUM" and word != "one") or (word.lower() in _OPERATORS and is_function_word(word, pos))
        for word in words
    ]
    if not any(quiet):
        return vectors
    lengthened: NDArray[Any] = vectors * np.maximum(1, LEAST_LENGTH / lengths(vectors) * np.array(quiet)[:, None])
    return lengthened


def term(vectors: NDArray[Any]) -> NDArray[Any]:
    """Return a word alone, or each of several, as a phrase: ones, its vector and its two marks.

    The marks are the soft signs of the vector, once it is spread over all coordinates, shifted by one and two places.
    So like words have like marks, and two words' product is as long as their geometric mean.
    """
    size = vectors.shape[-1]
    terms = np.empty((*vectors.shape[:-1], ROWS, size), np.result_type(vectors, np.float32))
    terms[..., ONE, :], terms[..., VECTOR, :] = 1, vectors
    units, (spread, flips) = direction(vectors).astype(np.float32, copy=False), _marking(size)
    marks = np.tanh(np.fft.irfft(np.fft.rfft(units) * spread, size))
    marks = marks * (np.sqrt(np.vecdot(units, vectors) * size**0.5)[..., np.newaxis] / lengths(marks))
    terms[..., P, :], terms[..., Q, :] = flips * np.roll(marks, 1, -1), np.roll(marks, 2, -1)
    return terms


@cache
def _marking(size: int) -> tuple[NDArray[np.complex64], _Floats]:
    """Return the spectrum of a scaled rotation that spreads a vector, and signs that take a product's mean away."""
    spectrum = np.fft.rfft(np.frombuffer(shake_128(b"spread").digest(size), np.uint8) - 127.4)
    return (_SHARPNESS * size**0.5 * spectrum / np.abs(spectrum)).astype(np.complex64), signs("mark", 0.5, size)


def noun_terms(vectors: NDArray[Any]) -> NDArray[Any]:
    """Return nouns whose vectors keep their lengths. The other rows grow alike, and so does what is linked to them."""
    sizes = lengths(vectors)
    terms: NDArray[Any] = term(vectors / sizes) * sizes[..., np.newaxis]
    terms[..., VECTOR, :] = vectors
    return terms


def scaling(name: str, size: int) -> _Floats | None:
    """Return the tensor of `FLAT`, `ROOT` or `SCALE`, which give a verb model's clause its row `ONE`."""
    if name == SCALE.name:
        return np.array([row == ONE for row in range(ROWS)], np.float32)
    entry = {FLAT.name: size**-0.5, ROOT.name: BESIDE_CLAUSE * size**0.5}.get(name)
    return None if entry is None else np.full(size, entry, np.float32)


def flat_length(tensor: NDArray[Any]) -> float:
    """Return a vector's length, or half of a matrix's, since a typical argument takes only a part of it."""
    with np.errstate(all="ignore"):
        length = float(np.linalg.norm(tensor))
        if not 1e-15 < length < np.inf and (peak := np.float64(np.abs(tensor).max())):
            length = float(peak * np.linalg.norm(tensor / peak))
    return (length or 1) / tensor.ndim


def link(name: str, size: int) -> _Floats | None:
    """Return the tensor of a link, with the axes of the host, the dependent, the result and the coordinate."""
    if name in NEGATED_SHARES:
        tensor = _link(LinkWeights(), size)
        tensor[VECTOR:] *= signs("not", NEGATED_SHARES[name], size)
        return tensor
    if name not in LINKS:
        return None
    tensor = _link(LINKS[name], size)
    if name == "RECIPIENT":
        # "Give her a book" is "give a book to her".
        tensor[:, P:] *= signs("to", PREPOSITION_SHARE, size)
    return tensor


def preposition(word: str, size: int) -> _Floats:
    """Return the link from a preposition or a conjunction to its phrase, whose marks it hands on in its own way."""
    word = "of" if word in _POSSESSIVES else word
    tensor = _link(LinkWeights(marks=(0, 1)), size)
    tensor[:, P:] *= signs(word, OPPOSED_SHARE if word in _OPPOSED else PREPOSITION_SHARE, size)
    return tensor


def _link(of: LinkWeights, size: int) -> _Floats:
    tensor = np.zeros((ROWS, ROWS, ROWS, size), np.float32)
    tensor[ONE, ONE, ONE] = tensor[VECTOR, ONE, VECTOR] = 1
    tensor[ONE, VECTOR, VECTOR] = of.gain
    tensor[P, Q, VECTOR], tensor[Q, P, VECTOR] = of.area
    for mark in P, Q:
        tensor[mark, ONE, mark], tensor[ONE, mark, mark] = of.marks
    return tensor


def heads(vectors: NDArray[Any], term_lengths: NDArray[Any] | float = 1) -> _Floats:
    """Return what a verb's slot sees of each noun: its direction or, in the last coordinate but one, that it has none.

    The direction is divided by the length of the noun's term, so that a good fit adds as much to any noun.
    The last coordinate brings the sum to 1, so that a word with no use for a head can discard it with a spider.
    """
    seen = np.asarray(vectors / (lengths(vectors) * np.maximum(term_lengths, _SHORTEST_HEAD)), np.float32)
    seen[..., -2:] = 0
    if vectors.shape[-1] > 2:
        seen[..., -2] = ~vectors.any(axis=-1)
    seen[..., -1] = 1 - seen.sum(axis=-1)
    return seen


def slots(expected: NDArray[Any], found: NDArray[np.bool_], side: int) -> _Floats:
    """Return for each row the map from an argument's head to the scale of each thing on its wire.

    That of `ONE` is 1, and so are all those of a row that was not `found`.
    """
    scales = np.ones((len(expected), ROWS, expected.shape[1]), np.float32)
    fits = np.float32(FITS[side]) * found[:, np.newaxis]
    if expected.shape[1] > 2:
        scales[:, VECTOR, :-2] += fits * (expected[:, :-2] - 1)
        scales[:, VECTOR, -1:] -= fits
    scales[:, P:] += np.float32(SURPRISE) * (1 - scales[:, VECTOR, np.newaxis])
    return scales


def fixed(name: str, size: int) -> _Floats | None:
    """Return the tensor of `GAP`, `EVEN`, `NOT`, `ANY`, `SHARE` or `READ`."""
    rows = np.eye(ROWS, dtype=np.float32)
    gap = np.outer(rows[ONE], np.ones(size, np.float32))
    # `NOT` lies where negation changes the signs, so a second negation takes it away.
    negated = signs("not", NEGATED_SHARES["NEGATION"], size) < 0
    vector = negated * signs("NOT", 0.5, size) * np.float32(NOT_LENGTH / negated.sum() ** 0.5)
    halves = np.einsum("a,ab,c->abc", np.array([0.5, 0.5, 0.5**0.5, 0.5**0.5], np.float32), rows, rows[ONE])
    tensors = {
        SHARE: halves + halves.swapaxes(1, 2),
        GAP: gap,
        EVEN: gap + rows[VECTOR, :, None] / size**0.5,
        NOT: gap + np.outer(rows[VECTOR], vector),
        ANY: heads(np.zeros(size)),
        READ: rows[VECTOR],
    }
    return next((tensor for box, tensor in tensors.items() if box.name == name), None)
