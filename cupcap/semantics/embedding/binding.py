"""Gathering the tensors of expanded diagrams into one mapping."""

import numpy as np

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Sum
from cupcap.rewrite.separation.factors import split_name
from cupcap.semantics.embedding.renaming import lemma_of, renamed, with_boxes
from cupcap.semantics.embedding.tensor_cache import LackError, TensorCache
from cupcap.semantics.sources import Array


class Binding:
    """The tensors of some diagrams, by box.

    Equal boxes may differ in lemma or part of speech, and so in tensor, as in "I saw a saw". The later gets a prime.
    """

    def __init__(self, cache: TensorCache) -> None:
        self.tensors: dict[Box, Array] = {}
        self._cache = cache
        # Each part is kept beside what it became, so that its `id` stays its own.
        self._done: dict[int, tuple[Diagram, Diagram]] = {}
        # Likewise the boxes that are bound under their own names.
        self._bound: dict[int, Box] = {}

    def add(self, diagram: Diagram) -> Diagram:
        """Take in a diagram's tensors, and return it with the primes that it needs. Terms that recur are read once."""
        parts, done = diagram.terms if isinstance(diagram, Sum) else (diagram,), self._done
        if lacking := [box for part in parts if id(part) not in done for box in self._add_part(part)]:
            raise LackError(lacking)
        if all(done[id(part)][1] is part for part in parts):
            return diagram
        return Sum([done[id(part)][1] for part in parts]) if isinstance(diagram, Sum) else done[id(diagram)][1]

    def _add_part(self, part: Diagram) -> list[Box]:
        """Bind a diagram, or return the boxes that have no tensor."""
        primed: dict[int, Box] = {}
        lacking = []
        for box in (part,) if isinstance(part, Box) else part.boxes:
            if id(box) in self._bound:
                continue
            own = box.undaggered
            if (array := self._cache.tensor(own)) is None:
                lacking.append(own)
                continue
            while (held := self.tensors.setdefault(own, array)) is not array and not np.array_equal(held, array):
                name, side = split_name(own.name)
                own = renamed(own, f"{name}′" + f"^({side})" * bool(side), lemma_of(own))
                primed[id(box)] = own.dagger() if box.is_dagger else own
            if id(box) not in primed:
                self._bound[id(box)] = box
        if not lacking:
            self._done[id(part)] = part, with_boxes(part, lambda box: primed.get(id(box), box), {}) if primed else part
        return lacking
