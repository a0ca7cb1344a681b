"""Diagrams of boxes on plain wires, and the Hopf algebra of a group, whose tensors are its own."""

import random
from itertools import permutations

import numpy as np

from cupcap import Box, Diagram, Id, Rule, Swap, Ty
from tests.oracle import n

m, u = Box("m", n @ n, n), Box("u", Ty(), n)
d, e = Box("d", n, n @ n), Box("e", n, Ty())
S = Box("S", n, n)
HOPF = {
    "assoc": (m @ n >> m, n @ m >> m),
    "left unit": (u @ n >> m, Id(n)),
    "right unit": (n @ u >> m, Id(n)),
    "coassoc": (d >> d @ n, d >> n @ d),
    "left counit": (d >> e @ n, Id(n)),
    "right counit": (d >> n @ e, Id(n)),
    "bialgebra": (m >> d, d @ d >> n @ Swap(n, n) @ n >> m @ m),
    "copy": (u >> d, u @ u),
    "delete": (m >> e, e @ e),
    "bone": (u >> e, Id()),
    "left antipode": (d >> S @ n >> m, e >> u),
    "right antipode": (d >> n @ S >> m, e >> u),
}


def rules_of(equations, convex=True):
    return [Rule(name, *sides, convex) for name, sides in equations.items()]


def group_model(rng):
    """The algebra of the permutations of three things, in a random basis."""
    group = list(permutations(range(3)))
    product = np.array([[[tuple(a[i] for i in b) == c for c in group] for b in group] for a in group], float)
    basis = np.linalg.qr(np.random.default_rng(rng.randrange(2**32)).normal(size=(6, 6)))[0]
    plain = {
        "m": product,
        "u": np.eye(6)[0],
        "d": np.eye(6)[:, None] * np.eye(6),
        "e": np.ones(6),
        "S": product[..., 0],
    }
    model = {}
    for name, array in plain.items():
        for _ in range(array.ndim):
            array = np.tensordot(array, basis, (0, 0))
        model[name] = array
    return model


def random_term(rng, boxes, count, inputs):
    """Boxes, each on some of the wires that are open when it comes."""
    wires, parts, fresh = list(range(inputs)), [], inputs
    for _ in range(count):
        rng.shuffle(wires)
        box = rng.choice([box for box in boxes if box.n_in <= len(wires) and len(wires) + box.n_out - box.n_in < 5])
        outs = list(range(fresh, fresh := fresh + box.n_out))
        parts.append((box, wires[: box.n_in], outs))
        wires = wires[box.n_in :] + outs
    return Diagram.wired(n**inputs, range(inputs), parts, wires)


def bracketing(box, count, shape):
    rng, row, parts = random.Random(count), list(range(count)), []
    for fresh in range(count, 2 * count - 1):
        at = {"left": 0, "right": len(row) - 2, "any": rng.randrange(len(row) - 1)}[shape]
        parts.append((box, row[at : at + 2], [fresh]))
        row[at : at + 2] = [fresh]
    return Diagram.wired(n**count, range(count), parts, row)
