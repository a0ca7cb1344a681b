"""Sentence diagrams: a row of words with cups below."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Cup, Generator, Swap, Word
from cupcap.diagrams.net import Net
from cupcap.diagrams.types import UNIT, Ty


def join_words(words: Sequence[Word], links: Iterable[tuple[int, int]]) -> Diagram:
    """Put a cup on each pair of legs, numbered from the left across all the words. The other legs are the outputs.

    A swap is added exactly where a link crosses another link or an output, and on a pair in reversed order, so that
    every cup is a contraction `x @ x.r`.

    >>> n, s = Ty("n"), Ty("s")
    >>> print(join_words([Word("owls", n), Word("hoot", n.r @ s)], [(0, 1)]))
    owls @ hoot >> Cup(n, n.r) @ s
    """
    types = [wire for word in words for wire in word.cod.wires]
    opener = dict([(b, a) if a < b else (a, b) for a, b in links])
    nodes: list[Generator] = list(words)
    sources: list[int] = []
    # The wire that now carries each leg: a swap starts two new ones.
    wires = list(range(fresh := len(types)))
    waiting: list[int] = []
    for leg, ty in enumerate(types):
        if (left := opener.get(leg)) is None:
            waiting.append(leg)
            continue
        depth = -1
        while (crossed := waiting[depth]) != left:
            nodes.append(Swap(types[crossed], ty))
            sources += wires[crossed], wires[leg]
            wires[leg], wires[crossed] = range(fresh, fresh := fresh + 2)
            depth -= 1
        del waiting[depth]
        sources += wires[left], wires[leg]
        if types[left].r is ty:
            nodes.append(_cup_on(types[left]))
        else:
            nodes += Swap(types[left], ty), Cup(ty, types[left])
            sources += range(fresh, fresh := fresh + 2)
    cod = Ty.join([types[leg] for leg in waiting])
    return Diagram.from_net(Net(UNIT, cod, nodes, sources, [wires[leg] for leg in waiting]))


@lru_cache(maxsize=1 << 10)
def _cup_on(wire: Ty) -> Cup:
    return Cup(wire, wire.r)
