"""Facts as Boolean tensors: a vector for each kind and intransitive verb, and a sparse matrix for each relation."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse

from cupcap.diagrams.generators import Box, Word
from cupcap.errors import CupcapError
from cupcap.grammar.english.lemmas import possible_lemmas
from cupcap.semantics.truth.existential_graphs import n

Fact = Sequence[str | None]

OWNING = ("own", "have", "possess")
"""The verbs that say whose a thing is."""
_KEPT_SHARE = 100
_COPULAS = frozenset({"be", "is", "are", "am", "was", "were", "isa", "is a", "is an", "be a", "be an"})
_ARTICLE = re.compile(r"^an? ")


def folded(text: str) -> str:
    """Spell a word without what does not tell words apart: case, underscores, and styles of space and apostrophe."""
    return " ".join(unicodedata.normalize("NFC", text).lower().replace("_", " ").replace("’", "'").split())


class Extensions(Mapping[Any, Any]):
    """The tensor of each word of a world, under the `Word` that stands for it in diagrams."""

    def __init__(self, facts: Iterable[Fact]) -> None:
        numbers: dict[Any, int] = defaultdict(count().__next__)
        places: dict[tuple[str, str, int], list[int]] = defaultdict(list)
        for verb, (subjects, objects) in _by_verb(facts).items():
            rows = [*map(numbers.__getitem__, subjects)]
            if "" in numbers or None in numbers:
                raise CupcapError(f'A fact with the verb "{verb}" has no subject.')
            if folded(unicodedata.normalize("NFKC", verb)).rstrip(".") in _COPULAS:
                kinds: dict[Any, list[int]] = defaultdict(list)
                for row, kind in zip(rows, objects, strict=True):
                    kinds[kind].append(row)
                for kind, members in kinds.items():
                    _require_text(kind, f'What follows "{verb}"')
                    places[_ARTICLE.sub("", folded(kind)), "kind", 1] += members
                continue
            for row, thing in zip(rows, objects, strict=True):
                if thing is None or thing == "":
                    places[verb, "verb", 1].append(row)
                else:
                    places[verb, "verb", 2] += row, numbers[thing]
        if not numbers:
            raise CupcapError("A world needs at least one fact.")
        for name in numbers:
            _require_text(name, "A name")
        self.numbers: dict[str, int] = dict(numbers)
        self.names = np.array([*numbers], object)
        self._places = _merged(places)
        self._arrays: dict[tuple[str, str, int], Any] = {}

    def words(self, role: str, width: int) -> list[str]:
        """List the kinds or the verbs that are said of one thing or of two."""
        return [word for word, *sort in self._places if sort == [role, width]]

    @cached_property
    def owning(self) -> list[str]:
        """Those of its verbs that say whose a thing is."""
        return [verb for verb in self.words("verb", 2) if {verb, *possible_lemmas(verb, "VERB:s")} & {*OWNING}]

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
        if box.n_out == 1:
            array = _indicator(self._places[key], size)
        else:
            pairs = self._places[key].reshape(-1, 2).T
            array = sparse.csc_array((np.ones(pairs.shape[1], bool), (*pairs,)), shape=(size, size))
        # Keeping the tensor of every rare word would take memory as words times names.
        if _KEPT_SHARE * len(self._places[key]) > size:
            self._arrays[key] = array
        return array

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


def _by_verb(facts: Iterable[Fact]) -> dict[str, tuple[list[Any], list[Any]]]:
    if isinstance(facts, str) or not isinstance(facts, Iterable):
        raise CupcapError("A world is made of triples. To read them from a file, use World.load(path).")
    columns: dict[Any, tuple[list[Any], list[Any]]] = defaultdict(lambda: ([], []))
    for number, fact in enumerate(facts, 1):
        try:
            subject, verb, thing = () if isinstance(fact, str) else (*fact, None) if len(fact) == 2 else fact
            hash((subject, thing))
            subjects, objects = columns[verb]
        except (TypeError, ValueError):
            raise CupcapError(
                f'Fact {number:,} is {fact!r:.80}, but a fact is a triple, such as ("Ann", "own", "Ned") or '
                '("Ann", "sleep", None).'
            ) from None
        subjects.append(subject)
        objects.append(thing)
    for verb in columns:
        _require_text(verb, "A verb")
    return columns


def _require_text(word: object, what: str) -> None:
    if not (isinstance(word, str) and word.strip()):
        raise CupcapError(f"{what} must be a word, but a fact has {word!r:.80}.")


def _merged(places: Mapping[tuple[str, str, int], list[int]]) -> dict[tuple[str, str, int], Any]:
    """Make one word of "Own", "own" and "owns"."""
    known = {(folded(word), role) for word, role, _ in places}
    merged: dict[tuple[str, str, int], list[int]] = defaultdict(list)
    for (word, role, width), members in places.items():
        first, space, rest = folded(word).partition(" ")
        if role == "verb":
            spellings = [lemma + space + rest for lemma in possible_lemmas(first, "VERB:s")]
        else:
            spellings = [*possible_lemmas(folded(word), "NOUN:s")]
        merged[next((other for other in spellings if (other, role) in known), folded(word)), role, width] += members
    return {key: np.array(members, np.int32) for key, members in merged.items()}
