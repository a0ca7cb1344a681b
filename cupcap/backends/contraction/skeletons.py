"""A diagram as tensor networks, with its words taken out, so that diagrams of one shape share a plan."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, lru_cache, partial
from typing import NamedTuple
from weakref import ref

from cupcap.backends.definitions import strands, unfolded
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Generator, Scalar, Sum
from cupcap.diagrams.hypergraph import Hypergraph
from cupcap.diagrams.traversal import once

Labels = tuple[int, ...]

# Larger diagrams seldom recur, and a cache would keep them in memory.
MOST_LEAVES_CACHED = 500


class Skeleton:
    """The networks of a diagram's sums, and last its own. Equal small skeletons are usually one object.

    A network's classes are the labels of a contraction, and its legs are in the order of each array's axes. What stands
    for a box is the number of a leaf or, for a sum, the numbers of its terms' networks.
    """

    def __init__(self, networks: tuple[Hypergraph, ...], leaves: int) -> None:
        self.networks, self.leaves = networks, leaves
        self.types = tuple(dict.fromkeys([ty for network in networks for ty in network.types]))


class FilledSkeleton(NamedTuple):
    """A skeleton, and the nodes whose tensors fill it. A frame is one such leaf."""

    skeleton: Skeleton
    leaves: list[Generator]
    keys: list[Hashable]


shared_skeleton = lru_cache(maxsize=1 << 12)(Skeleton)
_shared_scalar = lru_cache(maxsize=1 << 8, typed=True)(Scalar)
# An entry lasts as long as its diagram. A WeakKeyDictionary would hash the diagram, which is slower than evaluating it.
_known: dict[bool, dict[int, tuple[FilledSkeleton, ref[Diagram]]]] = {False: {}, True: {}}


def form_of(diagram: Diagram, keeps_scalars: bool = False) -> FilledSkeleton:
    """Split a diagram into its skeleton and its leaves, once.

    Its scalars are multiplied as numbers into one leaf, unless it keeps them for a semiring to multiply.
    """
    return (_known[keeps_scalars].get(id(diagram)) or _split(diagram, keeps_scalars))[0]


def forms_of(diagrams: Iterable[Diagram], keeps_scalars: bool = False) -> list[FilledSkeleton]:
    """Do so for many diagrams, without a call for each."""
    known = _known[keeps_scalars]
    return [(known.get(id(diagram)) or _split(diagram, keeps_scalars))[0] for diagram in diagrams]


def _split(diagram: Diagram, keeps_scalars: bool) -> tuple[FilledSkeleton, ref[Diagram]]:
    splitter, known = _Splitter(keeps_scalars), _known[keeps_scalars]
    splitter.add(diagram)
    leaves = splitter.leaves
    make = shared_skeleton if len(leaves) <= MOST_LEAVES_CACHED else Skeleton
    form = FilledSkeleton(make(tuple(splitter.networks), len(leaves)), leaves, [leaf.key for leaf in leaves])
    entry = form, ref(diagram, partial(known.pop, id(diagram)))
    # A lone node is its own leaf, so its entry would keep it alive.
    if not (leaves and leaves[0] is diagram):
        known[id(diagram)] = entry
    return entry


class _Splitter:
    def __init__(self, keeps_scalars: bool) -> None:
        self.keeps_scalars = keeps_scalars
        self.networks: list[Hypergraph] = []
        self.leaves: list[Generator] = []

    @cached_property
    def terms(self) -> Callable[[Sum], tuple[int, ...]]:
        return once(lambda node: tuple(map(self.add, node.terms)))

    def add(self, diagram: Diagram) -> int:
        """Add a diagram's network after those of its sums, and return its number."""
        shape, nodes, scalar, _, _ = unfolded(diagram, self.keeps_scalars)
        legs, leaves = list(shape.legs), self.leaves
        parts: list[int | tuple[int, ...]] = []
        for at, node in enumerate(nodes):
            if isinstance(node, Sum):
                parts.append(self.terms(node))
                continue
            if isinstance(node, Box) and node.is_dagger:
                cut = len(strands(node.dom))
                legs[at] = legs[at][cut:] + legs[at][:cut]
            parts.append(len(leaves))
            leaves.append(node)
        if scalar != 1:
            legs.append(())
            parts.append(len(leaves))
            leaves.append(_shared_scalar(scalar))
        self.networks.append(Hypergraph(shape.types, shape.boundary, tuple(legs), tuple(parts)))
        return len(self.networks) - 1
