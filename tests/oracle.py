"""Random diagrams, and their values by plain dense linear algebra that shares no code with the engine."""

import random
import zlib
from functools import reduce
from math import prod

import numpy as np
from hypothesis import strategies as st

from cupcap import Box, Cap, Cup, Id, Spider, Swap, Ty, Word

SIZES = {"n": 2, "s": 3}
n, s = Ty("n"), Ty("s")


def shape_of(*types):
    return tuple(SIZES[wire.name] for ty in types for wire in ty)


def _random(text, shape):
    rng = np.random.default_rng(zlib.crc32(text.encode()))
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def tensor_of(box):
    """A complex array that depends only on what the box is."""
    params = "".join(f" {complex(value)}" for value in box.params)
    return _random(f"{box.name} {box.dom} {box.cod} {box.role}{params}", shape_of(box.dom, box.cod))


def frame_function(name, dom, cod):
    """What a frame does with the arrays of its insides. It is far from linear, and minds every entry's place."""

    def function(*arrays):
        mixed = sum((array * _random(f"inside {at}", array.shape)).sum() for at, array in enumerate(arrays))
        return _random(name, shape_of(dom, cod)) * (1j + mixed / (1 + abs(mixed)))

    return function


def basis_of(colour, size):
    """The rows are a colour's basis."""
    if colour == "Z":
        return np.eye(size)
    if colour == "X":
        return np.exp(2j * np.pi * np.outer(range(size), range(size)) / size) / size**0.5
    return np.linalg.qr(_random(colour, (size, size)))[0]


def tensors_of(*diagrams):
    """Frames go by name, so their names must tell their types apart. The colour "red" is for wires of type n."""
    tensors = {}
    for box in (box.undaggered for diagram in diagrams for box in diagram.boxes):
        if box.kind == "frame":
            tensors[box.name] = frame_function(box.name, box.dom, box.cod)
        elif box.data is None:
            tensors[box] = tensor_of(box)
    return tensors


BASES = {"red basis": basis_of("red", SIZES["n"])}


def delta(size, legs):
    if not legs:
        return np.array(float(size))
    array = np.zeros((size,) * legs)
    array[(np.arange(size),) * legs] = 1
    return array


def _node_value(node):
    kind, dom, cod = node["kind"], node["dom"], node["cod"]
    if kind in ("box", "frame"):
        if node["dagger"]:
            array = _node_value({**node, "dom": cod, "cod": dom, "dagger": False})
            return np.moveaxis(array, range(len(cod)), range(len(dom), array.ndim)).conj()
        if node["conjugate"]:
            return _node_value({**node, "conjugate": False}).conj()
        if kind == "frame":
            return np.asarray(frame_function(node["name"], dom, cod)(*map(dense_value, node["inside"])))
        if node["data"] is not None:
            return node["data"]
        return tensor_of(Box(node["name"], dom, cod, node["role"], node["params"]))
    if kind == "spider" and (node["colour"] or node["phase"]):
        rows = basis_of(node["colour"] or "Z", *shape_of(node["type"]))
        rows = rows.conj() if node.get("conjugate") else rows
        weights = [np.exp(1j * np.pi * float(node["phase"]) * (k > 0)) for k in range(len(rows))]
        terms = ([row.conj()] * len(dom) + [row] * len(cod) for row in rows)
        return np.asarray(sum(reduce(np.multiply.outer, term, w) for w, term in zip(weights, terms, strict=True)))
    if kind == "scalar":
        return np.array(node["value"])
    if kind == "sum":
        return sum((dense_value(term) for term in node["terms"]), np.zeros(shape_of(dom, cod)))
    if kind == "swap":
        return np.einsum("ad,bc->abcd", *map(np.eye, shape_of(dom)))
    assert kind in ("cup", "cap", "spider")
    return delta(shape_of(dom, cod, node.get("type", Ty()))[0], len(dom) + len(cod))


def dense_value(diagram):
    """Multiply out a diagram's graph, with a dense array for every node, cups and spiders too."""
    graph, value, open_edges, boundary = diagram.graph, np.array(1.0), [], {}
    remaining = dict(graph.nodes(data=True))

    def legs(name):
        ins = sorted(graph.in_edges(name, keys=True), key=lambda edge: edge[2][1])
        return ins + sorted(graph.out_edges(name, keys=True), key=lambda edge: edge[2][0])

    while remaining:
        name = min(remaining, key=lambda name: sum(-1 if edge in open_edges else 1 for edge in legs(name)))
        node, edges = remaining.pop(name), legs(name)
        if node["kind"] in ("input", "output"):
            array, edges = np.eye(*shape_of(node["dom"], node["cod"])), [*edges, name]
            boundary[name] = node["kind"], node["index"]
        else:
            array = _node_value(node)
        every = open_edges + edges
        kept = [edge for edge in every if every.count(edge) == 1]
        value = np.einsum(
            value, [*map(every.index, open_edges)], array, [*map(every.index, edges)], [*map(every.index, kept)]
        )
        open_edges = kept
    return value.transpose([open_edges.index(name) for name in sorted(open_edges, key=boundary.get)])


def _wire(rng):
    return rng.choice([n, n, s]).adjoint(rng.choice([0, 0, 0, 1, -1, 2, -2]))


def _box(rng, dom, cod):
    name = rng.choice("fgh")
    if rng.random() < 0.2:
        return Box(name, cod, dom).dagger(), tensor_of(Box(name, cod, dom)).reshape(prod(shape_of(cod)), -1).conj().T
    box = Box(name, dom, cod) if dom else Word(name, cod)
    return box, tensor_of(box)


def _piece(rng, below, room, sums):
    """A generator that takes the first wires of `below`, with its array."""
    kind = rng.choice(["box", "box", "cap", "cup", "cup", "swap", "spider", "spider", *["sum", "scalar"] * sums])
    if kind == "cap" and room >= 2:
        wire = _wire(rng)
        return Cap(wire, rng.choice([wire.l, wire.r])), np.eye(*shape_of(wire))
    if kind in ("cup", "swap") and len(below) >= 2:
        a, b = below[:2]
        if b in (a.l, a.r) and rng.random() < 0.8:
            return Cup(a, b), np.eye(*shape_of(a))
        return Swap(a, b), np.einsum("ad,bc->abcd", *map(np.eye, shape_of(a, b)))
    if kind == "scalar":
        value = rng.choice([2, -1, 0.5, 1 + 2j])
        return value * Id(Ty()), np.array(value)
    if kind in ("spider", "cup"):
        base = below[0].base if below else _wire(rng).base
        alike = next((at for at, wire in enumerate(below) if wire.base != base), len(below))
        dom = below[: rng.randint(0, min(alike, 3))]
        cod = Ty.join(
            base.adjoint(rng.choice([0, 0, 0, 1, -1])) for _ in range(rng.randint(0, min(3, room + len(dom))))
        )
        spider = Spider.between(dom, cod) if dom or cod else Spider(base, 0, 0)
        return spider, delta(*shape_of(base), len(dom) + len(cod))
    dom = below[: rng.randint(0, 2)]
    cod = Ty.join(_wire(rng) for _ in range(rng.randint(0, min(2, room + len(dom)))))
    if kind != "sum":
        return _box(rng, dom, cod)
    first, value = layered(rng, dom, rng.randint(0, 3), sums - 1, 3)
    if len(first.cod) > room + len(dom):
        return _box(rng, dom, cod)
    second, other = _box(rng, dom, first.cod)
    return first + second, value + other.reshape(value.shape)


def layered(rng, dom, depth, sums=0, width=5):
    """A random diagram, and its value as a product of one Kronecker product for each layer."""
    diagram, value = Id(dom), np.eye(prod(shape_of(dom)))
    for _ in range(depth):
        row = diagram.cod
        at = rng.randint(0, len(row))
        piece, array = _piece(rng, row[at:], width - len(row), sums)
        left, right = row[:at], row[at + len(piece.dom) :]
        diagram = diagram >> left @ piece @ right
        matrix = array.reshape(prod(shape_of(piece.dom)), -1)
        value = value @ np.kron(np.kron(np.eye(prod(shape_of(left))), matrix), np.eye(prod(shape_of(right))))
    return diagram, value.reshape(shape_of(dom, diagram.cod))


@st.composite
def diagrams_with_values(draw, sums=0, depth=14):
    """Diagrams of every kind of node. `sums` says how deeply sums may nest; with 0 there are no scalars either."""
    rng = random.Random(draw(st.integers(0, 2**32)))
    return layered(rng, Ty.join(_wire(rng) for _ in range(rng.randint(0, 2))), draw(st.integers(0, depth)), sums)


def diagrams(sums=0, depth=14):
    return diagrams_with_values(sums, depth).map(lambda case: case[0])


def assert_close(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=1e-7, atol=1e-9 * (1 + np.abs(expected).max(initial=0)))
