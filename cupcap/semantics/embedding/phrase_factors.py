"""Splitting a phrase's tensor network into factors that nothing joins, each with its own program."""

from functools import lru_cache

from cupcap.backends.contraction.compiler import program_for
from cupcap.backends.contraction.programs import Program
from cupcap.backends.contraction.skeletons import Skeleton
from cupcap.backends.contraction.tensors import Sizes
from cupcap.diagrams.hypergraph import Hypergraph, connect


@lru_cache(maxsize=1 << 12)
def factors_of(
    skeleton: Skeleton, size: int, is_whole: bool
) -> list[tuple[tuple[int, ...], Program | None, list[int]]]:
    """Split a state into factors. Each has some strands, a program unless it is a leaf, and some of the leaves."""
    root = skeleton.networks[-1]
    first = len(root.legs)
    parts = connect([*root.legs, *[(wire,) for wire in root.boundary]])
    numbers = [at for part in parts if part[-1] < first for at in part]
    parts = [part for part in parts if part[-1] >= first]
    parts[0] = sorted(parts[0] + numbers)
    factors = []
    for part in parts:
        # The bonds come first, so that the wide axis is last, where lanes want it.
        strands = sorted(
            (at - first for at in part if at >= first), key=lambda at: not root.types[root.boundary[at]].rank
        )
        boxes, boundary = [at for at in part if at < first], tuple([root.boundary[at] for at in strands])
        own, leaves = _extracted(skeleton, boxes, boundary, root.loops() if part is parts[0] else [])
        is_leaf = len(own.networks) == 1 and own.networks[0].legs == ((*range(len(own.networks[0].types)),),)
        is_leaf = is_leaf and own.networks[0].boundary == own.networks[0].legs[0] and len(leaves) == 1 and not is_whole
        program = None if is_leaf else program_for(own, Sizes({"n": size}).of(own.types))
        factors.append((tuple(strands), program, leaves))
    return factors


_shared_skeleton = lru_cache(maxsize=1 << 12)(Skeleton)


def _extracted(
    whole: Skeleton, boxes: list[int], boundary: tuple[int, ...], loops: list[int]
) -> tuple[Skeleton, list[int]]:
    """Return the skeleton of some of the outermost boxes, and which leaves of the whole it has."""
    networks: list[Hypergraph] = []
    leaves: dict[int, int] = {}
    copies: dict[int, int] = {}

    def label(old: int | tuple[int, ...]) -> int | tuple[int, ...]:
        if isinstance(old, int):
            return leaves.setdefault(old, len(leaves))
        for term in old:
            if term not in copies:
                networks.append(whole.networks[term]._replace(labels=tuple(map(label, whole.networks[term].labels))))
                copies[term] = len(networks) - 1
        return tuple([copies[term] for term in old])

    root = whole.networks[-1]
    kept = [*dict.fromkeys([*[wire for at in boxes for wire in root.legs[at]], *boundary, *loops])]
    number = {wire: at for at, wire in enumerate(kept)}.__getitem__
    legs, labels = tuple([tuple(map(number, root.legs[at])) for at in boxes]), [label(root.labels[at]) for at in boxes]
    networks.append(Hypergraph(tuple([root.types[w] for w in kept]), tuple(map(number, boundary)), legs, tuple(labels)))
    return _shared_skeleton(tuple(networks), len(leaves)), [*leaves]
