"""Building, normalising, planning and evaluating diagrams."""

import itertools
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import opt_einsum

import cupcap
from benchmarks.harness import Row, measure
from cupcap import Box, Cap, Cup, Diagram, Functor, Id, Spider, Ty, Word
from cupcap.backends.contraction import compiler, skeletons

n, s = Ty("n"), Ty("s")
rng = np.random.default_rng(0)
SIZE = 50


def sentence(adjective, subject, verb, obj):
    words = Word(adjective, n @ n.l) @ Word(subject, n) @ Word(verb, n.r @ s @ n.l) @ Word(obj, n)
    return words >> n @ Cup(n.l, n) @ n.r @ s @ Cup(n.l, n) >> Cup(n, n.r) @ s


def lambeq_sentence(arrays):
    """lambeq's quickest way to a value: a tensor diagram with the data in its boxes, and no ansatz."""
    from lambeq.backend.tensor import Box, Cup, Dim, Id

    d = Dim(SIZE)
    a, b, c, e = (Box(str(at), Dim(1), Dim(*array.shape), array) for at, array in enumerate(arrays))
    return a @ b @ c @ e >> Id(d) @ Cup(d, d) @ Id(d @ d) @ Cup(d, d) >> Cup(d, d) @ Id(d)


def discopy_sentence(arrays):
    from discopy.tensor import Box, Cup, Dim, Id

    d = Dim(SIZE)
    a, b, c, e = (Box(str(at), Dim(1), Dim(*array.shape), array) for at, array in enumerate(arrays))
    return a @ b @ c @ e >> Id(d) @ Cup(d, d) @ Id(d @ d) @ Cup(d, d) >> Cup(d, d) @ Id(d)


def evaluation() -> Iterator[Row]:
    import tensornetwork

    kinds = {"adjective": (20, 2), "noun": (200, 1), "verb": (20, 3)}
    tensors = {
        f"{kind}{at}": rng.normal(size=(SIZE,) * order) for kind, (count, order) in kinds.items() for at in range(count)
    }
    slots = ("adjective", "noun", "verb", "noun")
    texts = [[f"{kind}{rng.integers(kinds[kind][0])}" for kind in slots] for _ in range(50_000)]
    arrays = [tensors[word] for word in texts[0]]

    def ours():
        return cupcap.evaluate(sentence(*texts[0]), tensors)

    def theirs():
        return lambeq_sentence(arrays).eval()

    def discopy():
        return discopy_sentence(arrays).eval(contractor=tensornetwork.contractors.auto).array

    for value in (ours(), theirs(), discopy()):
        np.testing.assert_allclose(value, np.einsum("ab,b,acd,d->c", *arrays, optimize=True))
    work = "Build and evaluate one adjective-noun-verb-noun diagram, size 50"
    yield measure(work, ours, ("lambeq", theirs), 10)
    yield measure("The same", ours, ("DisCoPy", discopy))

    many = [sentence(*text) for text in texts]
    built, peers = many[:5000], [lambeq_sentence([tensors[word] for word in text]) for text in texts[:5000]]
    np.testing.assert_allclose(cupcap.evaluate_all(built, tensors)[:9], [peer.eval() for peer in peers[:9]])
    fresh = itertools.cycle([tensors, {word: -array for word, array in tensors.items()}])
    yield measure(
        "`evaluate_all` on 5,000 of them, with new tensors each time",
        lambda: cupcap.evaluate_all(built, next(fresh)),
        ("lambeq", lambda: [peer.eval() for peer in peers]),
        100,
        lambda: cupcap.evaluate_all(many, next(fresh)),
    )

    big = Word("s", n) @ (Word("o", n) >> Box("v", n, n)) >> Spider(n, 2, 1)
    data = {"s": rng.normal(size=2000), "o": rng.normal(size=2000), "v": rng.normal(size=(2000, 2000))}
    yield measure(
        "Copy-subject at size 2,000",
        lambda: cupcap.evaluate(big, data),
        ("NumPy", lambda: data["s"] * (data["o"] @ data["v"])),
        note="the verb takes another 32 MB",
    )


def snakes(count, Ty, Box, Id, Cup, Cap):
    x = Ty("n")
    diagram = Id(x)
    for at in range(count):
        diagram = diagram >> Box(f"f{at}", x, x) >> Id(x) @ Cap(x.r, x) >> Cup(x, x.r) @ Id(x)
    return diagram


def spiders(count):
    diagram = Id(n)
    for _ in range(count):
        diagram = diagram >> Spider(n, 1, 1)
    return diagram


def pyzx_spiders(count):
    import pyzx

    graph = pyzx.Graph()
    kinds = [pyzx.VertexType.BOUNDARY, *[pyzx.VertexType.Z] * count, pyzx.VertexType.BOUNDARY]
    graph.add_edges(itertools.pairwise([graph.add_vertex(kind) for kind in kinds]))
    pyzx.simplify.spider_simp(graph)
    return graph


def row_of_words(count):
    diagram = Id(Ty())
    for at in range(count):
        diagram = diagram @ Word(f"w{at}", n)
    return diagram


def rewriting() -> Iterator[Row]:
    from lambeq.backend import grammar

    def ours(count=300):
        return cupcap.normalize(snakes(count, Ty, Box, Id, Cup, Cap))

    def theirs():
        return snakes(300, grammar.Ty, grammar.Box, grammar.Id, grammar.Cup, grammar.Cap).normal_form()

    def fused(count):
        return lambda: cupcap.normalize(spiders(count))

    def wide(count):
        return lambda: cupcap.normalize(row_of_words(count))

    assert len(ours().net.nodes) == len(theirs().boxes) == 300
    assert fused(10_000)() == Id(n) and pyzx_spiders(100).num_vertices() == 3
    yield measure("Build and normalise 300 snakes between 300 boxes", ours, ("lambeq", theirs), 100, lambda: ours(3000))
    yield measure(
        "Build and fuse 10,000 spiders", fused(10_000), ("PyZX", lambda: pyzx_spiders(10_000)), 200, fused(100_000)
    )
    yield measure("Build and fuse 1,000,000 spiders", fused(1_000_000))
    yield measure("Build and normalise 10,000 words side by side", wide(10_000), tenfold=wide(100_000))
    yield measure("Build and normalise 100,000 words side by side", wide(100_000))


def new_shapes(work: str, diagrams: list[Diagram], size: int) -> Row:
    nets = [diagram.net for diagram in diagrams]

    def ours():
        skeletons.shared_skeleton.cache_clear()
        compiler._cached.cache_clear()
        return [cupcap.compile(Diagram.from_net(net), size) for net in nets]

    plans = ours()
    cases = [(p.einsum, *[(size,) * len(axes) for axes in p.einsum.partition("->")[0].split(",")]) for p in plans]

    def theirs():
        return [opt_einsum.contract_path(*case, shapes=True)[1] for case in cases]

    ratios = [plan.flops / int(info.opt_cost) for plan, info in zip(plans, theirs(), strict=True)]
    note = f"{np.median(ratios):.2f}× its flops in the median, {max(ratios):.2f}× at worst"
    return measure(f"`compile` {len(nets)} {work}", ours, ("`contract_path`", theirs), 5, note=note)


def plans(data: Path) -> Iterator[Row]:
    trees = cupcap.read_conllu(data / "treebanks/en_ewt-dev.conllu")
    english = [diagram for diagram in map(cupcap.from_tree, trees) if len(diagram.boxes) in (19, 20, 21)]
    yield new_shapes("English sentences of about 20 words, each a new shape", english, 4)
    # "Or" becomes a sum, which is no single einsum.
    products = [diagram for diagram in map(cupcap.expand, english) if not any(node.depth for node in diagram.net.nodes)]
    yield new_shapes("of those by copy-subject", products, 4)


def operations() -> Iterator[Row]:
    from discopy import rigid

    @cache
    def net(count):
        return snakes(count, Ty, Box, Id, Cup, Cap).net

    def fresh(count):
        return Diagram.from_net(net(count))

    peer = snakes(100, rigid.Ty, rigid.Box, rigid.Id, rigid.Cup, rigid.Cap)
    rename = rigid.Functor(lambda ty: ty, lambda box: rigid.Box(box.name + "'", box.dom, box.cod))
    jobs = {
        "A `Functor`": (lambda d: Functor(ar=lambda b: Box(b.name + "'", b.dom, b.cod))(d), lambda: rename(peer)),
        "JSON, out and back": (lambda d: Diagram.from_json(d.to_json()), lambda: peer.from_tree(peer.to_tree())),
        "The graph, out and back": (lambda d: Diagram.from_graph(d.graph), None),
        "`dagger`": (Diagram.dagger, None),
        "`transpose`": (lambda d: d.transpose().net, peer.transpose),
        "`==`": (lambda d: d == Diagram.from_net(d.net), None),
        "`repr`": (repr, lambda: repr(peer)),
    }
    for name, (job, rival) in jobs.items():
        yield measure(
            f"{name}, 300 nodes",
            lambda job=job: job(fresh(100)),
            rival and ("DisCoPy", rival),
            tenfold=lambda job=job: job(fresh(1000)),
        )


def rows(data: Path) -> Iterator[Row]:
    for part in (evaluation(), rewriting(), plans(data), operations()):
        yield from part
