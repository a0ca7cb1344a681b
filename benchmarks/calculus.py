"""Derivations, equality and users' rules.

Every job starts from diagrams that have not been flattened, so no cached wiring is reused.
"""

import random
import tempfile
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import matmul, rshift
from pathlib import Path
from typing import Any

import networkx as nx

from benchmarks.harness import Job, Row, measure, seconds
from cupcap import (
    Box,
    Cap,
    Cup,
    Diagram,
    Id,
    Rule,
    Spider,
    Ty,
    Word,
    canonical,
    derive,
    equivalent,
    next_steps,
    normalize,
)
from cupcap.errors import LimitError

n = Ty("n")
f, g, h, k = (Box(name, n, n) for name in "fghk")
a = Word("a", n)
snake = n @ Cap(n.r, n) >> Cup(n, n.r) @ n
three = Rule("three", f >> g >> h, k)


def chain(parts: Sequence[Any]) -> Any:
    return reduce(rshift, parts)


def row(parts: Sequence[Any]) -> Any:
    return reduce(matmul, parts)


def fresh(diagram: Diagram) -> Diagram:
    return diagram @ Id()


def grids(boxes: Sequence[Any], width: int, depth: int) -> tuple[Any, Any]:
    """The same boxes, composed column by column and row by row."""
    rng = random.Random(0)
    columns = [rng.choices(boxes, k=depth) for _ in range(width)]
    return row([*map(chain, columns)]), chain([*map(row, zip(*columns, strict=True))])


def rings(size: int) -> tuple[Diagram, Diagram]:
    boxes = random.Random(0).choices([f, g], k=size)
    return chain(boxes).trace(), chain(boxes[size // 3 :] + boxes[: size // 3]).trace()


def stars(size: int) -> tuple[Diagram, ...]:
    arms = [a >> box for box in random.Random(0).choices([f, g], k=size // 2)]
    return tuple(row(order) >> Spider(n, len(arms), 1) for order in (arms, arms[::-1]))


def network(graph: Any, seed: int) -> Diagram:
    """A spider for each vertex, and an equal word each way along each edge."""
    arcs = list(graph.to_directed().edges)
    random.Random(seed).shuffle(arcs)
    words = [(Word("e", n @ n), [], [(u, v, 0), (v, u, 1)]) for u, v in arcs]
    spiders = [(Spider(n, 2 * len(graph[u]), 0), [(u, v, end) for v in graph[u] for end in (0, 1)], []) for u in graph]
    return Diagram.wired(Ty(), [], [*words, *spiders], [])


def comparing(one: Diagram, other: Diagram, expected: bool = True) -> Job:
    def job() -> None:
        assert equivalent(fresh(one), fresh(other)) == expected

    return job


def equality() -> Iterator[Row]:
    from discopy import frobenius

    theirs = [frobenius.Box(name, frobenius.Ty("n"), frobenius.Ty("n")) for name in "fg"]
    for width, depth in ((8, 5), (1, 40)):
        x, y = grids(theirs, width, depth)
        peer = "DisCoPy hypergraph ==", lambda x=x, y=y: x.to_hypergraph() == y.to_hypergraph()
        work = f"`equivalent`, 40 boxes with two names, {width} wide"
        yield measure(work, comparing(*grids([f, g], width, depth)), peer, target=1000)
    for name, pair in (
        ("in a grid", lambda size: grids([f, g], 100, size // 100)),
        ("in a closed ring", rings),
        ("on one spider", stars),
    ):
        yield measure(f"`equivalent`, 10,000 boxes {name}", comparing(*pair(10_000)), tenfold=comparing(*pair(100_000)))
    one, other = (nx.random_regular_graph(3, 100, seed) for seed in (0, 1))
    yield measure(
        "`equivalent`, two cubic graphs of 100 spiders that differ",
        comparing(network(one, 0), network(other, 1), False),
        ("networkx VF2++ on the bare graphs", lambda: nx.vf2pp_is_isomorphic(one, other)),
    )
    pairs = [(Box(f"v{at}", n, n) >> f, f >> Box(f"v{at}", n, n)) for at in range(30)]
    sums, turned = [x + y for x, y in pairs], [y + x for x, y in pairs]
    yield measure("`equivalent`, 30 factored sums, equal", comparing(chain(sums), chain(turned)))
    yield measure("`equivalent`, 30 factored sums, not equal", comparing(chain(sums), chain(turned[::-1]), False))


def keys() -> Iterator[Row]:
    def keying(diagram: Diagram) -> Job:
        return lambda: canonical(fresh(diagram))

    yield measure("`canonical`, 8 boxes", keying(grids([f, g], 2, 4)[0]))
    small, large = (keying(grids([f, g], 100, depth)[0]) for depth in (100, 1000))
    yield measure("`canonical`, 10,000 boxes in a grid", small, tenfold=large)
    yield measure("`canonical`, the complete graph on 20 spiders", keying(network(nx.complete_graph(20), 0)))
    cnot = Spider(n, 1, 2) @ n >> n @ Spider(n, 2, 1, "X")
    layer = cnot >> Spider(n, 1, 1, "Z", 0.25) @ Spider(n, 1, 1, "X", 0.5) >> Spider(n, 1, 1, "X", 1) @ n
    for name, job in (("canonical", canonical), ("normalize", normalize)):
        small, large = (lambda job=job, d=d: job(fresh(d)) for d in (chain([layer] * 2000), chain([layer] * 20_000)))
        yield measure(f"`{name}`, 10,000 coloured spiders", small, tenfold=large)


def derivations() -> Iterator[Row]:
    from discopy import rigid

    def deriving(diagram: Diagram) -> Job:
        assert derive(diagram).result == normalize(diagram)
        return lambda: derive(fresh(diagram)).result

    def comb(size: int) -> Diagram:
        return chain([a, *[n @ a >> Spider(n, 2, 1)] * size])

    x = rigid.Ty("n")
    zigzag = chain([x @ rigid.Cap(x.r, x) >> rigid.Cup(x, x.r) @ x >> rigid.Box("f", x, x)] * 20)
    snakes = {size: chain([snake >> f] * size) for size in (20, 1000, 10_000)}
    yield measure(
        "`derive`, 20 snakes, with every step's diagram",
        lambda: [step.diagram for step in derive(fresh(snakes[20]))],
        ("DisCoPy `normalize`", lambda: list(zigzag.normalize())),
    )
    yield measure("`derive`, 10,000 yanks", deriving(snakes[10_000]), tenfold=deriving(chain([snake >> f] * 100_000)))
    yield measure("`derive`, 10,000 fusions into one spider", deriving(comb(10_001)), tenfold=deriving(comb(100_001)))
    for work, job in (
        ("`derive` and print 1,000 steps", lambda d: str(derive(d))),
        ("`normalize(fuse=False)`, 1,000 snakes", lambda d: normalize(d, fuse=False)),
        ("`next_steps`, 1,000 snakes", next_steps),
    ):
        small, large = (lambda job=job, size=size: job(fresh(snakes[size])) for size in (1000, 10_000))
        yield measure(work, small, tenfold=large)


def rules() -> Iterator[Row]:
    small = f @ n >> n @ k >> (g >> h) @ n
    yield measure("`Rule.apply`, three boxes among four", lambda: three.apply(fresh(small)))
    hosts = {size: chain([f, g, h, snake >> k] * (size // 4)) for size in (10_000, 100_000)}
    assert len(three.matches(hosts[10_000])) == 2500
    assert normalize(hosts[10_000], [three]) == chain([k] * 5000)
    for work, job in (
        ("`Rule.matches`, three boxes in 10,000", three.matches),
        ("`normalize`, 2,500 rewrites in 10,000 boxes", lambda d: normalize(d, [three])),
    ):
        once, tenfold = (lambda job=job, host=host: job(fresh(host)) for host in hosts.values())
        yield measure(work, once, tenfold=tenfold)
    merge = Rule("merge", a @ a >> Spider(n, 2, 1), a)
    crowds = [row([a] * size) >> Spider(n, size, 1) for size in (1001, 10_001)]
    once, tenfold = (lambda crowd=crowd: normalize(fresh(crowd), [merge]) for crowd in crowds)
    yield measure("`normalize`, 1,000 rewrites on one spider", once, tenfold=tenfold)

    def endless() -> None:
        try:
            normalize(f, [Rule("there", f, g), Rule("back", g, f)])
        except LimitError:
            return
        raise AssertionError

    yield Row("Stopping rules that do not end", seconds(endless))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{size}.txt") for size in (100, 1000)]
        for path in paths:
            path.write_text(
                "".join(f"box f{i}: n -> n\nr{i}: f{i} >> f{i} = 2 * f{i}\n" for i in range(int(path.stem)))
            )
        yield measure("`Rule.load`, 100 rules", lambda: Rule.load(paths[0]), tenfold=lambda: Rule.load(paths[1]))


def rows(data: Path) -> Iterator[Row]:
    yield from equality()
    yield from keys()
    yield from derivations()
    yield from rules()
