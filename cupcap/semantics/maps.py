"""The numbers in the default composition's boxes. Each map is diagonal: a gain, and a change of some signs.

A link adds a dependent `x` to a host `h` whose head has the mark `m`, giving `h + map ⊙ (α + β m) ⊙ x`.

>>> host, dependent = term(np.array([1.0, 0.0])), term(np.array([0.0, 2.0]))
>>> np.einsum("ai,bi,abci->ci", host, dependent, link("CONJUNCT", 2))[VECTOR].tolist()
[1.0, 2.0]
"""

from collections.abc import Sequence
from functools import cache
from hashlib import shake_128
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cupcap.semantics.composing.default import ANY, EVEN, GAP, MARK, MODALS, NOT, ONE, READ, VECTOR, k
from cupcap.semantics.composing.linked import FLAT, ROOT, SCALE

_Floats = NDArray[np.float32]


class Map(NamedTuple):
    """What a link does to its dependent."""

    gain: float = 1
    pattern: str = ""
    """Names an order of the coordinates. Maps of one pattern change the same signs, as far as the lesser goes."""
    share: float = 0
    """The share of the coordinates whose signs it changes."""
    bound: float = 0
    """The share of the dependent's squared length that is multiplied by the mark of its host."""


MAPS = {
    "SUBJECT": Map(1, "subject", 0.08, 0.35),
    "OBJECT": Map(1, "object", 0.36),
    "OBLIQUE": Map(0.8, "object", 0.24),
    "NOMINAL": Map(0.8, "object", 0.08),
    # These two undo the map of the argument that the clause has, which then compares with a noun on its own.
    "SUBJECT RELATIVE": Map(0.65, "object", 0.36),
    "RELATIVE": Map(0.65, "subject", 0.08),
    **dict.fromkeys(["CLAUSE", "SUBORDINATE"], Map(0.9)),
    "ADJECTIVE": Map(0.8, bound=0.85),
    "COMPOUND": Map(0.9, bound=0.4),
    "ADVERB": Map(0.5),
    **dict.fromkeys(["PREDICATE", "COMPLEMENT", "OPEN CLAUSE", "CONJUNCT"], Map()),
    "OPERATOR": Map(1.1),
}
WEAK_SHARE, STRONG_SHARE, CONJUNCTION_SHARE = 0.05, 0.28, 0.18
"""The share of signs that a preposition or a conjunction changes in its phrase, each in a pattern of its own.

It is strong for one of each pair of opposite prepositions.
"""
NEGATED_SHARES = {"NEGATION": 0.17, "EXCLUSION": 0.35}
"""The share of signs that a negation changes. It is greater for "not" on a lone noun, as in "tea, not coffee"."""
NOT_LENGTH = 0.65
FITS = 0.1, 0.5
"""For a subject and an object, the share of its length that depends on how well it fits the verb."""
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

_SHORTEST_HEAD = 0.3
_FUNCTION_TAGS = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"})
_OPERATORS = MODALS | {"or", "nor"}
_FUNCTION_WORDS = _OPERATORS | {"be", "is", "are", "was", "were", "but"}
_POSSESSIVES = frozenset({"'s", "’s", "'", "’"})
_OPPOSED = frozenset(
    {"from", "about", "off", "out", "outside", "under", "below", "beneath", "behind", "before", "against", "than"}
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
    """Return each word alone, as a phrase: ones, its vector and its mark. Like words have like marks."""
    terms = np.empty((*vectors.shape[:-1], 3, vectors.shape[-1]), np.result_type(vectors, np.float32))
    terms[..., ONE, :], terms[..., VECTOR, :] = 1, vectors
    np.multiply(np.copysign(1, np.roll(vectors, 1, -1)), _mark_signs(vectors.shape[-1]), out=terms[..., MARK, :])
    return terms


@cache
def _mark_signs(size: int) -> _Floats:
    return signs("mark", 0.5, size)


def noun_terms(vectors: NDArray[Any]) -> NDArray[Any]:
    """Return nouns whose vectors keep their lengths. The other rows grow alike, and so does what is linked to them."""
    sizes = lengths(vectors)
    terms: NDArray[Any] = term(vectors / sizes) * sizes[..., np.newaxis]
    terms[..., VECTOR, :] = vectors
    return terms


def scaling(name: str, size: int) -> _Floats | None:
    """Return the tensor of `FLAT`, `ROOT` or `SCALE`, which give a verb model's clause its row `ONE`."""
    if name == SCALE.name:
        return np.array([row == ONE for row in range(k.rank or 0)], np.float32)
    entry = {FLAT.name: size**-0.5, ROOT.name: BESIDE_CLAUSE * size**0.5}.get(name)
    return None if entry is None else np.full(size, entry, np.float32)


def flattened(tensor: NDArray[Any]) -> NDArray[Any]:
    """Return the vector of equal entries that is as long as a vector, or half as long as a matrix.

    A typical argument takes only a part of a matrix's length.
    """
    peak = float(max(tensor.max(), -tensor.min()))
    length = np.linalg.norm(tensor) if 1e-15 < peak < 1e15 else peak * np.linalg.norm(tensor / np.float64(peak or 1))
    return np.full(len(tensor), (float(length) or 1) / tensor.ndim / len(tensor) ** 0.5)


def link(name: str, size: int) -> _Floats | None:
    """Return the tensor of a link, with the axes of the host, the dependent, the result and the coordinate."""
    if name in NEGATED_SHARES:
        return _link(size, host=signs("not", NEGATED_SHARES[name], size))
    if name == "RECIPIENT":
        # "Give her a book" is "give a book to her".
        return _link(size, _diagonal(MAPS["OBLIQUE"], size) * signs("to", WEAK_SHARE, size), MAPS["OBLIQUE"].bound)
    if name not in MAPS:
        return None
    tensor = _link(size, _diagonal(MAPS[name], size), MAPS[name].bound)
    if name == "CONJUNCT":
        tensor[MARK, ONE, MARK] = tensor[ONE, MARK, MARK] = 0.5
    return tensor


def preposition(word: str, size: int) -> _Floats:
    """Return the link from a preposition to its object. A possessive's is that of "of"."""
    word = "of" if word in _POSSESSIVES else word
    return _link(size, signs(word, STRONG_SHARE if word in _OPPOSED else WEAK_SHARE, size))


def conjunction(word: str, size: int) -> _Floats:
    """Return the link from a conjunction to its clause."""
    return _link(size, signs(word, 0 if word in ("to", "that") else CONJUNCTION_SHARE, size))


def _diagonal(of: Map, size: int) -> _Floats:
    return np.float32(of.gain) * signs(of.pattern, of.share, size)


def _link(size: int, dependent: _Floats | int = 1, bound: float = 0, host: _Floats | int = 1) -> _Floats:
    tensor = np.zeros((3, 3, 3, size), np.float32)
    tensor[ONE, ONE, ONE] = tensor[MARK, ONE, MARK] = 1
    tensor[VECTOR, ONE, VECTOR] = host
    tensor[ONE, VECTOR, VECTOR] = (1 - bound) ** 0.5 * dependent
    tensor[MARK, VECTOR, VECTOR] = bound**0.5 * dependent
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

    Only the vector's is not 1, and only for the rows that are `found`.
    """
    scales = np.ones((len(expected), 3, expected.shape[1]), np.float32)
    fits = np.float32(FITS[side]) * found[:, np.newaxis]
    if expected.shape[1] > 2:
        scales[:, VECTOR, :-2] += fits * (expected[:, :-2] - 1)
        scales[:, VECTOR, -1:] -= fits
    return scales


def fixed(name: str, size: int) -> _Floats | None:
    """Return the tensor of `GAP`, `EVEN`, `NOT`, `ANY` or `READ`."""
    rows = np.eye(3, dtype=np.float32)
    gap = np.outer(rows[ONE], np.ones(size, np.float32))
    # `NOT` lies where negation changes the signs, so a second negation takes it away.
    negated = signs("not", NEGATED_SHARES["NEGATION"], size) < 0
    vector = negated * signs("NOT", 0.5, size) * np.float32(NOT_LENGTH / negated.sum() ** 0.5)
    tensors = {
        GAP: gap,
        EVEN: gap + rows[VECTOR, :, None] / size**0.5,
        NOT: gap + np.outer(rows[VECTOR], vector),
        ANY: heads(np.zeros(size)),
        READ: rows[VECTOR],
    }
    return next((tensor for box, tensor in tensors.items() if box.name == name), None)
