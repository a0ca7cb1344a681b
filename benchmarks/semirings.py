"""Semirings, sparse and exact arrays, and density matrices."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

import cupcap
from benchmarks.harness import Row, measure
from cupcap import Box, Discard, Frame, Spider, Ty, Word, density, double, evaluate

n = Ty("n")
f, g, u, v = Box("f", n, n), Box("g", n, n), Word("u", n), Word("v", n)
rng = np.random.default_rng(0)

BY_HAND = {
    "boolean": ("NumPy's @ on Booleans", lambda a, b: a @ b),
    "tropical": ("NumPy, row by row", lambda a, b: np.array([(row[:, None] + b).min(0) for row in a])),
    "log": ("SciPy's logsumexp, row by row", lambda a, b: np.array([logsumexp(row[:, None] + b, 0) for row in a])),
}


def checked(work, job, peer, **options) -> Row:
    ours, theirs = (x.toarray() if sparse.issparse(x) else x for x in (job(), peer[1]()))
    np.testing.assert_allclose(np.asarray(ours, float), np.asarray(theirs, float), atol=1e-9)
    return measure(work, job, peer, **options)


def products() -> Iterator[Row]:
    for semiring, (name, by_hand) in BY_HAND.items():
        a, b = rng.random((2, 500, 500)) < 0.03 if semiring == "boolean" else rng.random((2, 500, 500))
        plan = cupcap.compile(f >> g, 500, semiring=semiring)
        note = f"its plan says {plan.peak_bytes / 1e6:.1f} MB"
        job = partial(plan, {"f": a, "g": b})
        yield checked(f"A {semiring} product of 500 × 500 matrices", job, (name, partial(by_hand, a, b)), note=note)


def batch() -> Row:
    lexicon = {f"a{i}": "n" for i in range(100)} | {f"v{i}": "n.r @ s @ n.l" for i in range(20)}
    tensors = {word: rng.random((16,) * len(Ty.parse(ty))) for word, ty in lexicon.items()}
    words = [(f"a{rng.integers(100)}", f"v{rng.integers(20)}", f"a{rng.integers(100)}") for _ in range(20_000)]
    diagrams = cupcap.parse_all(map(" ".join, words), lexicon)

    def by_hand():
        return [((tensors[verb] + tensors[b]).min(2) + tensors[a][:, None]).min(0) for a, verb, b in words[:2000]]

    return checked(
        "2,000 transitive sentences, tropical, size 16",
        lambda: cupcap.evaluate_all(diagrams[:2000], tensors, semiring="tropical"),
        ("NumPy, one by one", by_hand),
        tenfold=lambda: cupcap.evaluate_all(diagrams, tensors, semiring="tropical"),
    )


def facts(names):
    places = rng.integers(names, size=(2, 2, 5 * names))
    a, b = (sparse.csr_array((np.ones(5 * names, bool), tuple(pair)), shape=(names, names)) for pair in places)
    return {"f": a, "g": b, "u": rng.random(names) < 0.3, "v": rng.random(names) < 0.3, "not": np.logical_not}


def relations() -> Iterator[Row]:
    small, large, both = facts(100_000), facts(1_000_000), Spider(n, 2, 1)
    a, b, these, those = map(small.get, "fguv")
    query = u @ (v >> f.dagger()) @ Frame("not", Ty(), n, v >> g.dagger()) >> Spider(n, 3, 1)
    for work, diagram, semiring, by_hand in [
        ("two relations and a negation", query, "boolean", lambda: these & (a @ those) & ~(b @ those)),
        ("counting", v >> f.dagger(), None, lambda: a @ those.astype(int)),
        ("two relations at once", v >> Spider(n, 1, 2) >> f @ g >> both, "boolean", lambda: those @ a.multiply(b)),
        ("two steps along them", v >> f >> g, "boolean", lambda: those @ a @ b),
    ]:
        job, tenfold = (partial(evaluate, diagram, given, semiring=semiring) for given in (small, large))
        yield checked(f"A million sparse facts: {work}", job, ("SciPy", by_hand), target=0.5, tenfold=tenfold)


def fractions() -> Row:
    a = np.array([[Fraction(i + 1, j + 1) for j in range(30)] for i in range(30)])
    job = partial(evaluate, u >> f >> f, {"u": a[0], "f": a})
    return checked("A vector and two 30 × 30 matrices of fractions", job, ("NumPy", lambda: a[0] @ a @ a))


def mixed() -> Iterator[Row]:
    cube = rng.random((100, 100, 100))
    reduced = double(Word("cube", n**3)) >> Discard(n) @ double(n) @ Discard(n)
    peer = "NumPy's einsum", lambda: np.einsum("aib,ajb->ij", cube, cube, optimize=True)
    yield checked("A doubled cube of size 100, two wires discarded", lambda: evaluate(reduced, {"cube": cube}), peer)
    model = cupcap.Model.load()
    bank, shore = density("bank", model), density("shore", model)
    yield measure("A word's density matrix, from its uses", lambda: density("bank", model))
    yield measure("The same, in a context of two words", lambda: density("bank", model, context="rivers flood"))
    yield measure("hyponymy, size 300", lambda: cupcap.hyponymy(shore, bank))


def rows(data: Path) -> Iterator[Row]:
    yield from products()
    yield batch()
    yield from relations()
    yield fractions()
    yield from mixed()
