"""Training, and plans on PyTorch and JAX."""

import random
import time
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

import numpy as np
import torch

import cupcap
from benchmarks.harness import Row, measure, seconds
from cupcap import TensorModule

TYPES = {
    "N": "n",
    "ADJ": "n @ n.l",
    "TV": "n.r @ s @ n.l",
    "V": "n.r @ s @ n.l",
    "RPRON": ["n.r @ n @ s.l @ n", "n.r @ n @ n.l.l @ s.l"],
}
EPOCHS, RATE, SEEDS = 30, 0.05, 3


def parsed(texts):
    """Parse sentences whose words end in their tags, as in `tasty_ADJ`."""
    return cupcap.parse_all(texts, {word: TYPES[word.rpartition("_")[2]] for text in texts for word in text.split()})


def for_lambeq(diagrams, size):
    from lambeq import AtomicType, TensorAnsatz
    from lambeq.backend.tensor import Dim

    ansatz = TensorAnsatz({AtomicType.NOUN: Dim(size), AtomicType.SENTENCE: Dim(size)})
    return [ansatz(cupcap.to_lambeq(diagram)) for diagram in diagrams]


def lambeq_model(circuits):
    from lambeq import PytorchModel

    model = PytorchModel.from_diagrams(circuits)
    model.initialise_weights()
    return model


def one_pass() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    words = np.column_stack([rng.integers(count, size=2560) for count in (100, 20, 100)])
    many = parsed([f"a{s}_N v{v}_TV a{o}_N" for s, v, o in words])
    module, circuits = TensorModule(many, 16), for_lambeq(many[:256], 16)
    peer, prepared = lambeq_model(circuits), module.prepare(many[:256])
    nouns, verbs = torch.randn(100, 16, requires_grad=True), torch.randn(20, 16, 16, 16, requires_grad=True)
    s, v, o = torch.tensor(words[:256]).T.contiguous()

    def by_hand():
        rows = nouns.index_select(0, s), verbs.index_select(0, v), nouns.index_select(0, o)
        torch.einsum("bi,bisj,bj->bs", *rows).sum().backward()

    yield measure(
        "A forward and backward pass over 256 transitive sentences, size 16",
        lambda: module(many[:256]).sum().backward(),
        ("lambeq", lambda: peer(circuits).sum().backward()),
        50,
        lambda: module(many).sum().backward(),
    )
    yield measure("The same, prepared", lambda: module(prepared).sum().backward(), ("PyTorch by hand", by_hand))


def mixed_shapes(data: Path) -> Iterator[Row]:
    """Time a step of Adam on real sentences. Both sides have applied their ansatz, and seen the sentences once."""
    from lambeq import AtomicType, SpiderAnsatz
    from lambeq.backend.tensor import Dim

    lines = (data / "ratings/SICK-train.txt").read_text(encoding="utf-8").splitlines()[1:]
    many = cupcap.parse_all([*dict.fromkeys(text for line in lines for text in line.split("\t")[1:3])], target="s")
    diagrams, labels = many[:512], torch.arange(len(many)) % 4
    ansatz = SpiderAnsatz({AtomicType.NOUN: Dim(4), AtomicType.SENTENCE: Dim(4)})
    circuits = [ansatz(cupcap.to_lambeq(diagram)) for diagram in diagrams]

    def stepper(model, batches):
        optimiser = torch.optim.Adam(model.parameters(), 1e-3)

        def step():
            optimiser.zero_grad()
            values = model(next(batches))
            torch.nn.functional.cross_entropy(values, labels[: len(values)]).backward()
            optimiser.step()

        step()
        return step

    module, rng = TensorModule(diagrams, 4, "spider"), random.Random(0)
    theirs = seconds(stepper(lambeq_model(circuits), repeat(circuits)))
    work = "A training step on 512 sentences of SICK, spider ansatz, size 4"
    yield Row(work, seconds(stepper(module, repeat(diagrams))), "lambeq", theirs, 100)
    shuffled = (rng.sample(diagrams, len(diagrams)) for _ in repeat(None))
    yield Row("The same, in a new order at each step", seconds(stepper(module, shuffled)), "lambeq", theirs, 100)


def accuracy(model, train, test, labels) -> float:
    optimiser = torch.optim.Adam(model.parameters(), RATE)
    for _ in range(EPOCHS):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(train), labels[0]).backward()
        optimiser.step()
    return (model(test).argmax(1) == labels[1]).float().mean().item()


def task(folder: Path, name: str) -> Row:
    """Train both from the same diagrams, with the same sizes, optimiser and seeds. lambeq's set-up is not timed."""
    splits = [
        [line.split(maxsplit=1) for line in (folder / f"{name}_{split}.txt").read_text().splitlines() if line.strip()]
        for split in ("train", "test")
    ]
    labels = [torch.tensor([int(label) for label, _ in split]) for split in splits]
    train, test = (parsed([text for _, text in split]) for split in splits)
    circuits = for_lambeq(train, 2), for_lambeq(test, 2)

    def ours():
        module = TensorModule(train, 2)
        return accuracy(module, module.prepare(train), test, labels)

    def theirs():
        return accuracy(lambeq_model(circuits[0] + circuits[1]), *circuits, labels)

    def timed(run):
        start, scores = time.process_time(), []
        for seed in range(SEEDS):
            torch.manual_seed(seed)
            scores.append(run())
        return (time.process_time() - start) / SEEDS, np.mean(scores)

    ours()
    (our_seconds, score), (peer_seconds, peer_score) = timed(ours), timed(theirs)
    note = f"mean test accuracy over {SEEDS} seeds {score:.2f}, lambeq {peer_score:.2f}"
    return Row(f"Train on `{name}`, size 2, {EPOCHS} epochs", our_seconds, "lambeq", peer_seconds, 10, note=note)


def libraries() -> Iterator[Row]:
    import jax

    plan = cupcap.compile(parsed(["a_N v_TV b_N"])[0], 100)
    arrays = {box.name: np.random.default_rng(0).random((100,) * len(box.cod), np.float32) for box in plan.boxes}
    for name, convert, einsum in ("PyTorch", torch.tensor, torch.einsum), ("JAX", jax.numpy.array, jax.numpy.einsum):
        tensors = {word: convert(array) for word, array in arrays.items()}
        run = jax.jit(plan) if name == "JAX" else plan
        yield measure(
            f"A plan on {name}, size 100",
            lambda run=run, tensors=tensors: run(tensors).tolist(),
            ("its `einsum`", lambda einsum=einsum, tensors=tensors: einsum(plan.einsum, *tensors.values()).tolist()),
        )


def rows(data: Path) -> Iterator[Row]:
    yield from one_pass()
    yield from mixed_shapes(data)
    yield from (task(data / "classification", name) for name in ("mc", "rp"))
    yield from libraries()
