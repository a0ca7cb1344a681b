"""Random diagrams with every kind of generator. `dense_value` gives their values, for `all_tensors`."""

import random
from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

from cupcap import Box, Frame, Id, Spider, Ty, Word
from tests.oracle import BASES, layered, n, s, shape_of, tensors_of

PHASES = (0, 0, 0, 1, 0.5, -0.25, Fraction(1, 3), 1.9)


def all_tensors(*diagrams):
    return tensors_of(*diagrams) | BASES


def _row(rng, most):
    return Ty.join(rng.choice([n, n, s]).adjoint(rng.choice([0, 0, 0, 1, -1])) for _ in range(rng.randint(0, most)))


def _piece(rng, below, room, nesting, sums):
    """A generator that takes the first wires of `below`."""
    kind = rng.choice(["plain", "params", "data", "spider", "spider", "spider", *["frame", "sum"] * bool(nesting)])
    dom = below[: rng.randint(0, 2)]
    cod = _row(rng, min(2, room + len(dom)))
    if kind == "spider":
        base = below[0].base if below else n
        dom = below[: rng.randint(0, next((at for at, wire in enumerate(below) if wire.base != base), len(below)))]
        cod = base ** rng.randint(0, min(3, room + len(dom)))
        style = rng.choice(["Z", "X", "X", "red" if base == n else None]), rng.choice(PHASES)
        piece = Spider.between(dom, cod, *style) if dom or cod else Spider(base, 0, 0, *style)
    elif kind == "params":
        params = [rng.choice([2, 0.5, Fraction(1, 3), 1j]) for _ in range(rng.randint(1, 2))]
        piece = Box("p", dom, cod, params=params) if dom else Word("p", cod, params=params)
    elif kind == "data":
        entries = np.random.default_rng(rng.randint(0, 2)).normal(size=(2, *shape_of(cod, dom)))
        piece = Box("d", cod, dom, data=entries[0] + 1j * entries[1]).dagger()
    elif kind == "frame":
        inside = [open_diagram(rng, _row(rng, 1), 3, nesting - 1, sums, 2) for _ in range(rng.randint(1, 2))]
        if rng.random() < 0.2:
            piece = Frame(f"F {cod} {dom}", cod, dom, *inside).dagger()
        else:
            piece = Frame(f"F {dom} {cod}", dom, cod, *inside)
    elif kind == "sum" and sums:
        term = open_diagram(rng, dom, 2, nesting - 1, sums, min(2, room + len(dom)))
        piece = term + Box("g", dom, term.cod)
    else:
        piece, _ = layered(rng, dom, 2, 0, room + len(dom))
    return piece.conjugate() if rng.random() < 0.2 else piece


def open_diagram(rng, dom, depth, nesting=1, sums=False, width=4):
    diagram = Id(dom)
    for _ in range(depth):
        row = diagram.cod
        at = rng.randint(0, len(row))
        piece = _piece(rng, row[at:], max(width - len(row), 0), nesting, sums)
        diagram >>= row[:at] @ piece @ row[at + len(piece.dom) :]
    return diagram


@st.composite
def open_diagrams(draw, nesting=1, sums=False, depth=8):
    """`nesting` says how deeply frames, and sums if there are any, may nest."""
    rng = random.Random(draw(st.integers(0, 2**32)))
    return open_diagram(rng, _row(rng, 2), draw(st.integers(0, depth)), nesting, sums)
