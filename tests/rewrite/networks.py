"""Random networks of spiders, with parallel wires, loops and bends, and a node with symmetries."""

import random

from hypothesis import strategies as st

from cupcap import Box, Diagram, Generator, Spider, Ty
from tests.oracle import n, s


def spider_network(rng, size, wire=s, width=2):
    pieces = []
    for _ in range(size):
        colour = rng.choice([None, "Z", "X", "X", "X", "red" if wire is n else "X", "box"])
        legs = rng.choice([(1, 1), (1, 1), (1, 1), (1, 2), (2, 1), (0, 1), (1, 0), (0, 2), (2, 0), (2, 2)])
        phase = rng.choice([0, 0, 1, 1, 0.5, -0.5]) if colour else 0
        pieces.append(Box("f", wire, wire) if colour == "box" else Spider(wire, *legs, colour, phase))
    n_in, n_out = sum(piece.n_in for piece in pieces), sum(piece.n_out for piece in pieces)
    if abs(n_in - n_out) > 1:
        pieces.append(Spider(wire, max(n_out - n_in, 0), max(n_in - n_out, 0), "X"))
        n_in = n_out = max(n_in, n_out)
    inputs = max(n_in - n_out, 0) + rng.randrange(width)
    starts, ends = iter(range(inputs, inputs + n_out)), iter(rng.sample(range(inputs + n_out), inputs + n_out))
    parts = [(p, [next(ends) for _ in p.dom], [next(starts) for _ in p.cod]) for p in pieces]
    return Diagram.wired(Ty.join([wire] * inputs), range(inputs), parts, list(ends))


def shuffled(diagram, rng):
    """The same graph, with its nodes in another order and the legs of its spiders too."""
    net, parts = diagram.net, []
    for node, ins, outs in net.legs():
        mixes = node.kind == "spider" and len({*node.dom, *node.cod}) == 1
        parts.append((node, *(rng.sample(list(side), len(side)) if mixes else side for side in (ins, outs))))
    return Diagram.wired(net.dom, range(len(net.dom)), rng.sample(parts, len(parts)), net.outputs)


seeds = st.integers(0, 2**32).map(random.Random)


def spider_networks(size=7):
    return seeds.map(lambda rng: spider_network(rng, rng.randint(1, size), rng.choice([n, s])))


class Commuting(Generator):
    """A user's own kind of node, whose first two inputs may change places."""

    kind = "commuting"
    symmetries = ((0, 1),)

    def __init__(self):
        super().__init__(n @ n @ n, n)
