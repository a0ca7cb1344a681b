"""Facts as Boolean tensors: a vector for each kind and intransitive verb, and a sparse matrix for each relation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, count, islice
from operator import itemgetter
from typing import Any

import numpy as np
from scipy import sparse

from cupcap.backends.contraction.arrays import Array
from cupcap.backends.contraction.batching import groups
from cupcap.diagrams.generators import Box, Word
from cupcap.errors import CupcapError
from cupcap.io.collector import uncollected
from cupcap.semantics.truth.existential_graphs import n
from cupcap.semantics.truth.inflections import lemmas
from cupcap.semantics.truth.spellings import COPULA, as_kind, as_verb, main_spellings

Fact = Sequence[str | None]
_Key = tuple[str, str, int]
"""A word, its role, and how many things it is said of."""

OWNING = ("own", "have", "possess")
"""The verbs that say whose a thing is."""
_KEPT_SHARE = 100
# So many facts stay in the cache while their words are numbered.
_CHUNK = 512


class Extensions(Mapping[Any, Any]):
    """The tensor of each word of a world, under the `Word` that stands for it in diagrams."""

    @uncollected
    def __init__(self, facts: Iterable[Fact]) -> None:
        nouns, verbs, table = _numbered(facts)
        places: dict[_Key, list[Array]] = defaultdict(list)
        is_name = np.zeros(len(nouns), bool)
        for number, rows in groups(table[1]):
            verb, pairs = verbs[number], table[::2, rows]
            _require_text(verb, "A verb")
            if not pairs[0].all():
                raise CupcapError(f'A fact with the verb "{verb}" has no subject.')
            word, is_passive = as_verb(verb)
            if word == COPULA:
                for kind, members in groups(pairs[1]):
                    _require_text(nouns[kind], f'What follows "{verb}"')
                    places[as_kind(nouns[kind]), "kind", 1].append(pairs[:1, members])
                is_name[pairs[0]] = True
                continue
            if is_passive and pairs[1].all():
                word, pairs = word.removeprefix("be ").removesuffix(" by"), pairs[::-1]
            for width, chosen in enumerate([pairs[1] == 0, pairs[1] > 0], 1):
                if chosen.any():
                    places[word, "verb", width].append(pairs[:width].compress(chosen, axis=1))
            is_name[pairs] = True
        is_name[0] = False
        names = [*compress(nouns, is_name.tolist())]
        for name in names:
            _require_text(name, "A name")
        self.numbers: dict[str, int] = dict(zip(names, count()))
        self.names = np.array(names, object)
        renumbered = np.cumsum(is_name, dtype=np.int32) - 1
        self._places = {key: renumbered.take(members) for key, members in _merged(places).items()}
        self._arrays: dict[_Key, Any] = {}
        # Keeping the tensor of every rare word would take memory as words times names.
        for key, members in self._places.items():
            if _KEPT_SHARE * members.size > len(names):
                self._arrays[key] = _tensor(members, len(names))

    def words(self, role: str, width: int) -> list[str]:
        """List the kinds or the verbs that are said of one thing or of two."""
        return [word for word, *sort in self._places if sort == [role, width]]

    @cached_property
    def owning(self) -> list[str]:
        """Those of its verbs that say whose a thing is."""
        forms = {verb: {verb, *lemmas(verb, "VERB:s"), *lemmas(verb, "VERB:ed")} for verb in self.words("verb", 2)}
        return [verb for verb, stems in forms.items() if not stems.isdisjoint(OWNING)]

    def __getitem__(self, box: Any) -> Any:
        if not isinstance(box, Box) or box.depth or box.role is None:
            raise KeyError(box)
        size = len(self.names)
        if box.role == "name":
            return _indicator(self.numbers[box.name], size)
        key = box.name, box.role, box.n_out
        if key in self._arrays:
            return self._arrays[key]
        if box.role == "domain":
            return np.ones(size, bool)
        if box.role == "identity":
            return sparse.eye_array(size, dtype=bool, format="csr")
        return _tensor(self._places[key], size)

    def __iter__(self) -> Iterator[Word]:
        yield from (Word(name, n, "name") for name in self.numbers)
        yield from (Word(word, n**width, role) for word, role, width in self._places)
        yield from (Word("thing", n, "domain"), Word("=", n @ n, "identity"))

    def __len__(self) -> int:
        return len(self.numbers) + len(self._places) + 2


def _indicator(members: Any, size: int) -> Any:
    vector = np.zeros(size, bool)
    vector[members] = True
    vector.flags.writeable = False
    return vector


def _tensor(places: Array, size: int) -> Any:
    """A list of pairs multiplies a vector in half the time of a compressed matrix, whose rows are short and uneven."""
    if len(places) == 1:
        return _indicator(places[0], size)
    flat = np.sort(places[0].astype(np.int64) * size + places[1])
    rows, columns = (part.astype(np.int32) for part in np.divmod(flat[np.diff(flat, prepend=-1) > 0], size))
    matrix = sparse.coo_array((np.ones(len(rows), bool), (rows, columns)), shape=(size, size))
    matrix.has_canonical_format = True
    return matrix


def _numbered(facts: Iterable[Fact]) -> tuple[list[Any], list[Any], Array]:
    """Return the distinct nouns and verbs, and their numbers in a column for each fact. An absent noun has 0."""
    if isinstance(facts, str) or not isinstance(facts, Iterable):
        raise CupcapError("A world is made of triples. To read them from a file, use World.load(path).")
    nouns: dict[Any, int] = defaultdict(count(1).__next__, {"": 0, None: 0})
    verbs: dict[Any, int] = defaultdict(count().__next__)
    stream = iter(facts)
    tables: list[Array] = []
    while chunk := [*islice(stream, _CHUNK)]:
        try:
            if not ({*map(type, chunk)} <= {tuple, list} and {*map(len, chunk)} == {3}):
                chunk = [*map(_triple, chunk, count(len(tables) * _CHUNK + 1))]
            columns = (map(itemgetter(at), chunk) for at in range(3))
            numbers = map(map, (nouns.__getitem__, verbs.__getitem__, nouns.__getitem__), columns)
            tables.append(np.stack([np.fromiter(column, np.int32, len(chunk)) for column in numbers]))
        except TypeError:
            for number, fact in enumerate(chunk, len(tables) * _CHUNK + 1):
                _triple(fact, number)
            raise
    if not tables:
        raise CupcapError("A world needs at least one fact.")
    return [*nouns][1:], [*verbs], np.hstack(tables)


def _triple(fact: Fact, number: int) -> Fact:
    try:
        subject, verb, thing = () if isinstance(fact, str) else (*fact, None) if len(fact) == 2 else fact
        hash((subject, verb, thing))
    except (TypeError, ValueError):
        raise CupcapError(
            f'Fact {number:,} is {fact!r:.80}, but a fact is a triple, such as ("Ann", "own", "Ned") or '
            '("Ann", "sleep", None).'
        ) from None
    return subject, verb, thing


def _require_text(word: object, what: str) -> None:
    if not (isinstance(word, str) and word.strip()):
        raise CupcapError(f"{what} must be a word, but a fact has {word!r:.80}.")


def _merged(places: Mapping[_Key, list[Array]]) -> dict[_Key, Array]:
    """Make one word of "own", "owns" and "owned"."""
    main = {role: main_spellings({word for word, own, _ in places if own == role}, role) for role in ("kind", "verb")}
    merged: dict[_Key, list[Array]] = defaultdict(list)
    for (word, role, width), members in places.items():
        merged[main[role][word], role, width] += members
    return {key: np.hstack(members) for key, members in merged.items()}
