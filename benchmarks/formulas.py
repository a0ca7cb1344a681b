"""Separability and formulas. No peer has either, so the baselines are NumPy, SciPy, networkx and `str`."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from scipy.linalg import svdvals

from benchmarks.harness import Row, measure
from cupcap import Box, Diagram, Spider, Ty, Word, components, expand, formula, inner, parse, separate
from cupcap.backends.entanglement import factorize, schmidt, separate_tensors
from cupcap.diagrams.sentences import join_words
from cupcap.rewrite.separation.influence import influence
from cupcap.rewrite.separation.inner import comparisons
from cupcap.rewrite.separation.separate import carriers

n = Ty("n")
LEXICON = {"happy": "n @ n.l", "kids": "n", "play": "n.r @ s @ n.l", "games": "n"}


def adjectives(count: int) -> Diagram:
    words = [Word(f"a{number}", n @ n.l) for number in range(count)]
    return join_words([*words, Word("noun", n)], [(2 * number + 1, 2 * number + 2) for number in range(count)])


def additive(count: int) -> Diagram:
    """A chain of sums that copy their wires, as Frobenius additive verbs do."""
    chain, merge = Word("noun", n), Spider(n, 2, 1)
    for number in range(count):
        verb = Box(f"v{number}", n, n)
        chain = chain @ Word(f"o{number}", n) >> (n @ verb >> merge) + (verb @ n >> merge)
    return chain


def grid(count: int) -> Diagram:
    """A closed grid ten boxes wide, which only index notation can write."""
    parts = [
        (Box(f"b{at}", n @ n, n @ n), [at, -1 - at], [(at + 1) % count, -1 - (at + 10) % count]) for at in range(count)
    ]
    return Diagram.wired(Ty(), [], parts, [])


def afresh(function: Callable[[Diagram], object], diagram: Diagram) -> Callable[[], object]:
    """A job on a copy of the diagram that has cached nothing."""
    net = diagram.net
    return lambda: function(Diagram.from_net(net))


def symbolic(
    work: str, function: Callable[[Diagram], object], build: Callable[[int], Diagram], size: int, peer: str = ""
) -> Row:
    diagram = build(size)
    baseline = (peer, afresh(BASELINES[peer], diagram)) if peer else None
    return measure(work, afresh(function, diagram), baseline, tenfold=afresh(function, build(10 * size)))


BASELINES = {
    "str(diagram)": str,
    "networkx on .graph": lambda diagram: list(nx.weakly_connected_components(diagram.graph)),
}


def plain_als(cube: np.ndarray, rank: int, wanted: float) -> None:
    """Textbook alternating least squares from a random start, until the residual is `wanted` or for 500 sweeps."""
    factors = [np.random.default_rng(axis).normal(size=(size, rank)) for axis, size in enumerate(cube.shape)]
    for _ in range(500):
        for axis, spec in enumerate(["ijk,jr,kr->ir", "ijk,ir,kr->jr", "ijk,ir,jr->kr"]):
            b, c = factors[:axis] + factors[axis + 1 :]
            factors[axis] = np.einsum(spec, cube, b, c, optimize=True) @ np.linalg.pinv((b.T @ b) * (c.T @ c))
        if np.linalg.norm(np.einsum("ir,jr,kr", *factors, optimize=True) - cube) <= wanted * np.linalg.norm(cube):
            return


def rows(data: Path) -> Iterator[Row]:
    sentence = parse("happy kids play games", LEXICON)
    split = separate(expand(sentence, "frobenius-additive"))
    small = [
        ("`formula`", formula, sentence),
        ("`formula`, LaTeX", partial(formula, latex=True), sentence),
        ("`separate`", separate, sentence),
        ("`components`", components, separate(sentence)),
        ("`influence`", influence, split),
        ("`inner`", lambda diagram: inner(diagram, diagram).net, sentence),
        ("`comparisons`, four terms", lambda diagram: comparisons(diagram, diagram), split),
    ]
    for work, function, diagram in small:
        yield measure(f"{work}, a sentence of four words", afresh(function, diagram))

    def apart(count: int) -> Diagram:
        return separate(adjectives(count))

    yield symbolic("`formula`, 10,000 adjectives", formula, adjectives, 10_000, "str(diagram)")
    yield symbolic("`formula`, 10,000 adjectives, in indices", partial(formula, indices=True), adjectives, 10_000)
    yield symbolic("`formula`, 1,000 sums that copy", formula, additive, 1000)
    yield symbolic("`formula`, a grid of 1,000 boxes", formula, grid, 1000)
    yield symbolic("`formula`, 1,000 separated adjectives", formula, apart, 1000)
    yield symbolic("`separate`, 1,000 adjectives", separate, adjectives, 1000)
    yield symbolic("`components`, 1,001 parts", components, apart, 1000, "networkx on .graph")
    yield symbolic("`carriers`, 1,001 parts", carriers, apart, 1000, "networkx on .graph")
    yield symbolic("`influence`, 1,001 parts", influence, apart, 1000)
    yield symbolic("`influence`, 1,000 sums", influence, additive, 1000)
    yield symbolic("`inner`, 1,000 adjectives", lambda diagram: inner(diagram, diagram).net, adjectives, 1000)
    yield symbolic("`comparisons`, 1,000 separated adjectives", lambda d: comparisons(d, d), apart, 1000)

    rng = np.random.default_rng(0)
    for size in 16, 300, 1000:
        # Eq 13 on 2,000 pairs of vectors of counts.
        verb = rng.exponential(size=(size, 2000)) @ rng.exponential(size=(2000, size))
        values = svdvals(verb)
        for rank in 1, 10:
            assert np.isclose(factorize(verb, rank=rank).residual, np.linalg.norm(values[rank:]) / np.linalg.norm(verb))
            job, peer = partial(factorize, verb, rank=rank), ("numpy.linalg.svd", partial(np.linalg.svd, verb))
            yield measure(f"`factorize`, {size} × {size} at rank {rank}", job, peer)
        yield measure(
            f"`schmidt`, {size} × {size}", partial(schmidt, verb), ("SciPy's svdvals", partial(svdvals, verb))
        )
    for size, rank in (16, 3), (100, 1), (100, 10):
        cube = np.einsum("ri,rj,rk", *rng.exponential(size=(3, rank, size))) + 0.1 * rng.normal(size=(size,) * 3)
        peer = (
            "einsum ALS to within 1% of that residual",
            partial(plain_als, cube, rank, 1.01 * factorize(cube, rank=rank).residual),
        )
        yield measure(
            f"`factorize`, a noisy cube of side {size} and rank {rank}", partial(factorize, cube, None, rank), peer
        )
    tensors = {"happy": rng.exponential(size=(100, 100)), "play": rng.exponential(size=(100, 100, 100))}
    yield measure("`separate_tensors`, a matrix and a cube of side 100", partial(separate_tensors, sentence, tensors))
