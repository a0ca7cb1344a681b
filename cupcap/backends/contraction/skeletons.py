"""A diagram as tensor networks, with its words taken out, so that diagrams of one shape share a plan."""

from __future__ import annotations

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Box, Scalar, Sum
from cupcap.diagrams.types import Ty

Leaf = Box | Scalar
Labels = tuple[int, ...]

# Larger diagrams seldom recur, and a cache would keep them in memory.
MOST_LEAVES_CACHED = 500


class Network(NamedTuple):
    """One wiring. Its classes are the labels of a contraction."""

    types: tuple[Ty, ...]
    boundary: Labels
    legs: tuple[Labels, ...]
    """For each part, a label for each axis of its array."""
    parts: tuple[int | tuple[int, ...], ...]
    """The number of a leaf or, for a sum, the numbers of its terms' networks."""


class Skeleton:
    """The networks of a diagram's sums, and last its own. Equal small skeletons are usually one object."""

    def __init__(self, networks: tuple[Network, ...], leaves: int) -> None:
        self.networks, self.leaves = networks, leaves
        self.types = tuple(dict.fromkeys([ty for network in networks for ty in network.types]))


class Form(NamedTuple):
    """A skeleton, and the boxes and scalars that fill it."""

    skeleton: Skeleton
    leaves: list[Leaf]
    keys: list[Hashable]


_shared_skeleton = lru_cache(maxsize=1 << 12)(Skeleton)
_shared_scalar = lru_cache(maxsize=1 << 8, typed=True)(Scalar)


def form_of(diagram: Diagram) -> Form:
    """Split a diagram into its skeleton and its leaves, once."""
    form: Form | None = diagram.backend_form
    if form is None:
        networks: list[Network] = []
        leaves: list[Leaf] = []
        _add(diagram, networks, leaves, {})
        make = _shared_skeleton if len(leaves) <= MOST_LEAVES_CACHED else Skeleton
        form = Form(make(tuple(networks), len(leaves)), leaves, [leaf.key for leaf in leaves])
        diagram.backend_form = form
    return form


def _add(diagram: Diagram, networks: list[Network], leaves: list[Leaf], sums: dict[int, tuple[int, ...]]) -> int:
    shape, boxes, scalar, _, _ = diagram.wiring
    legs = list(shape.legs)
    parts: list[int | tuple[int, ...]] = []
    for at, box in enumerate(boxes):
        if isinstance(box, Sum):
            if id(box) not in sums:
                sums[id(box)] = tuple([_add(term, networks, leaves, sums) for term in box.terms])
            parts.append(sums[id(box)])
            continue
        if box.is_dagger:
            legs[at] = legs[at][box.n_in :] + legs[at][: box.n_in]
        parts.append(len(leaves))
        leaves.append(box)
    if scalar != 1:
        legs.append(())
        parts.append(len(leaves))
        leaves.append(_shared_scalar(scalar))
    networks.append(Network(shape.types, shape.inputs + shape.outputs, tuple(legs), tuple(parts)))
    return len(networks) - 1
