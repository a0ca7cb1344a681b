"""What a module makes of diagrams, kept so that it works on each diagram, and on each distinct word, only once."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import Generic, TypeVar
from weakref import ref

from cupcap.backends.contraction.grouping import Batch
from cupcap.backends.contraction.skeletons import FilledSkeleton, form_of
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator
from cupcap.semantics.embedding.tensor_cache import identity

_MOST_LEAVES = 1 << 17

_Entry = TypeVar("_Entry")


class Images(Generic[_Entry]):
    """The images of diagrams, and an entry for each of their leaves. Unlike `==`, this tells lemmas apart."""

    def __init__(self, image: Callable[[Diagram], Diagram], entry: Callable[[Generator], _Entry]) -> None:
        self._image, self._entry = image, entry
        self._forms: dict[int, tuple[FilledSkeleton, ref[Diagram]]] = {}
        self._numbers: dict[Hashable, int] = {}
        self._entries: list[_Entry] = []

    def batch(self, diagrams: Iterable[Diagram]) -> tuple[Batch, list[_Entry]]:
        """Return the batch of some diagrams' images, and the entry of each of its leaves."""
        if len(self._entries) > _MOST_LEAVES:
            self._forms, self._numbers, self._entries = {}, {}, []
        batch = Batch(diagrams, lambda terms: [(self._forms.get(id(d)) or self._add(d))[0] for d in terms])
        return batch, [*map(self._entries.__getitem__, batch.keys)]

    def _add(self, diagram: Diagram) -> tuple[FilledSkeleton, ref[Diagram]]:
        form = form_of(self._image(diagram))
        found = (
            form._replace(keys=[*map(self._number, form.leaves)]),
            ref(diagram, partial(self._forms.pop, id(diagram))),
        )
        # A lone node may be its own leaf, and would then keep itself alive.
        if not isinstance(diagram, Generator):
            self._forms[id(diagram)] = found
        return found

    def _number(self, leaf: Generator) -> int:
        key = identity(leaf) if isinstance(leaf, Box) else leaf.key
        if (number := self._numbers.get(key)) is None:
            self._entries.append(self._entry(leaf))
            number = self._numbers[key] = len(self._entries) - 1
        return number
