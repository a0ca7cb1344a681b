"""Gathering the tensors of expanded diagrams into one mapping."""

from collections.abc import Callable, Sequence
from operator import is_

import numpy as np

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Sum, Word
from cupcap.diagrams.traversal import once, substitute
from cupcap.semantics.embedding.tensor_cache import LackError, TensorCache
from cupcap.semantics.sources import Array, find, lemma_of


class Binding:
    """The tensors of some diagrams, by box. Nodes that bring their own, and frames, are left to `evaluate`.

    Equal boxes may differ in lemma or part of speech, and so in tensor, as in "I saw a saw". The later gets a prime.
    """

    def __init__(self, cache: TensorCache) -> None:
        self.tensors: dict[Box, Array] = {}
        self.primed: list[Box] = []
        self.guessed: list[Box] = []
        self._cache = cache

    def adder(self) -> Callable[[Diagram], Diagram]:
        """Return a function that takes in a diagram's tensors, and returns it with the primes that it needs.

        It reads each term of a sum once, however many diagrams share it.
        """
        of_node = once(self._bind)

        @once
        def of_term(term: Diagram) -> tuple[Diagram, Sequence[Box]]:
            boxes = [term] if isinstance(term, Word) else term.boxes
            images = [*map(of_node, boxes)]
            if all(map(is_, images, boxes)):
                return term, ()
            return substitute(term, of_node), [box.undaggered for box in boxes if of_node(box) is None]

        def add(diagram: Diagram) -> Diagram:
            bound = [*map(of_term, diagram.terms if isinstance(diagram, Sum) else (diagram,))]
            if lacking := [box for _, boxes in bound for box in boxes]:
                raise LackError(lacking)
            return diagram.holding([term for term, _ in bound]) if isinstance(diagram, Sum) else bound[0][0]

        return add

    def _bind(self, node: Generator) -> Generator | None:
        """Return what stands for a node in `tensors`, or `None` if the model lacks its tensor."""
        if not isinstance(node, Box) or node.kind != "box" or node.data is not None:
            return node
        if (array := self._cache.tensor(node)) is None:
            return None
        if self._cache.is_guess(node):
            self.guessed.append(node)
        while (held := self.tensors.setdefault(node.undaggered, array)) is not array and not np.array_equal(
            held, array
        ):
            self.primed.append(node)
            node = self._primed(node, array)
        return node

    def _primed(self, box: Box, array: Array) -> Box:
        """A primed name is no word. So unless the lemma gives the tensor, the spelling that does takes its place."""
        primed = box.replace(name=f"{box.stem}′", lemma=lemma_of(box))
        found = find(self._cache.meanings, box.undaggered)
        is_kept = (own := self._cache.tensor(primed)) is not None and np.array_equal(own, array)
        return primed if is_kept or not found else primed.replace(lemma=found[0])
