"""Quantum circuits, beside lambeq's."""

import gc
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import torch

import cupcap
from benchmarks.harness import Row, measure, peak_bytes, seconds
from benchmarks.training import parsed
from cupcap import CircuitModule
from cupcap.backends.contraction import compiler

QUBITS = {"n": 1, "s": 1}
EPOCHS, RATE, SEEDS = 30, 0.05, 5


def read(data: Path, name: str, split: str):
    lines = (data / f"classification/{name}_{split}.txt").read_text().splitlines()
    labels, texts = zip(*(line.split(maxsplit=1) for line in lines if line.strip()), strict=True)
    return parsed([*texts]), torch.tensor([*map(int, labels)])


def timed(job):
    """Return a job's result and its CPU time, with no plan left from before."""
    compiler._cached.cache_clear()
    gc.collect()
    gc.freeze()
    start = time.process_time()
    return job(), time.process_time() - start


def with_ansatz(diagrams):
    from lambeq import AtomicType, IQPAnsatz, RemoveCupsRewriter

    ansatz = IQPAnsatz({AtomicType.NOUN: 1, AtomicType.SENTENCE: 1}, n_layers=1)
    return [ansatz(RemoveCupsRewriter()(diagram)) for diagram in diagrams]


def lambeq_model(circuits, name="PytorchQuantumModel", **options):
    import lambeq

    model = getattr(lambeq, name).from_diagrams(circuits, **options)
    model.initialise_weights()
    return model


def step(model, batch):
    model(batch)[:, 0].sum().backward()
    return model


def check(module, diagrams) -> None:
    for diagram, row in zip(diagrams, module(diagrams).detach(), strict=True):
        weights = abs(cupcap.to_lambeq(module.circuit(diagram)).eval()) ** 2
        assert np.allclose(row, weights / weights.sum(), atol=1e-5)


def sizes(module, diagrams, circuits) -> str:
    """Compare the sentences' circuits with lambeq's, after its removal of cups."""
    sides, notes = ([*map(module.circuit, diagrams)], circuits), []
    for kind, noun in ("Ket", "qubits"), ("Bra", "post-selections"):
        ours, theirs = np.array([[sum(type(box).__name__ == kind for box in c.boxes) for c in side] for side in sides])
        more = (ours > theirs).sum()
        notes.append(f"mean {noun} {ours.mean():.1f}, lambeq {theirs.mean():.1f}, more in {more} sentences")
    return "; ".join(notes)


def one_pass(data: Path) -> Row:
    diagrams, _ = read(data, "mc", "train")
    module, circuits = CircuitModule(diagrams, QUBITS), with_ansatz(map(cupcap.to_lambeq, diagrams))
    check(module, diagrams)
    peer = step(lambeq_model(circuits), circuits)
    return measure(
        "A forward and backward pass over the 70 sentences of `mc`, IQP, one layer",
        partial(step, module, diagrams),
        ("lambeq on PyTorch", partial(step, peer, circuits)),
        50,
        partial(step, module, diagrams * 10),
        sizes(module, diagrams, circuits),
    )


def accuracy(model, train, test, labels) -> float:
    optimiser = torch.optim.Adam(model.parameters(), RATE)
    for _ in range(EPOCHS):
        optimiser.zero_grad()
        torch.nn.functional.nll_loss(model(train).clamp_min(1e-9).log(), labels[0]).backward()
        optimiser.step()
    return (model(test).argmax(1) == labels[1]).float().mean().item()


def by_autograd(name: str, train, test, labels) -> float:
    return accuracy(lambeq_model(train + test, name), train, test, labels)


def by_jax(train, test, labels) -> float:
    """lambeq's compiled circuits, with JAX's gradients for the same optimiser."""
    import jax

    model = lambeq_model(train + test, "NumpyModel", use_jit=True)
    weights = torch.rand(len(model.weights), requires_grad=True)
    optimiser, chosen = torch.optim.Adam([weights], RATE), (np.arange(len(train)), labels[0].numpy())

    def loss(angles):
        model.weights = angles
        return -jax.numpy.log(model(train)[chosen] + 1e-9).mean()

    for _ in range(EPOCHS):
        weights.grad = torch.tensor(np.array(jax.grad(loss)(weights.detach().numpy()))).to(weights)
        optimiser.step()
    model.weights = weights.detach().numpy()
    return float((np.asarray(model(test)).argmax(1) == labels[1].numpy()).mean())


PEERS = {
    "PyTorch": partial(by_autograd, "PytorchQuantumModel"),
    "JAX": by_jax,
    "PennyLane": partial(by_autograd, "PennyLaneModel"),
}


def finish_imports() -> None:
    """Each library imports more as it first trains, which is no part of a task's set-up."""
    few, labels = parsed(["owls_N hunt_TV mice_N"]), [torch.tensor([0])] * 2
    accuracy(CircuitModule(few, QUBITS), few, few, labels)
    for peer in PEERS.values():
        peer(*[with_ansatz(map(cupcap.to_lambeq, few))] * 2, labels)


def whole_training(data: Path, name: str) -> Row:
    """Time the way from diagrams to a test accuracy. lambeq's fastest model gets every seed, and the others one."""
    labels = [read(data, name, split)[1] for split in ("train", "test")]

    def ours(seed):
        train, test = (read(data, name, split)[0] for split in ("train", "test"))
        torch.manual_seed(seed)
        return timed(lambda: accuracy(CircuitModule(train, QUBITS), train, test, labels))

    def theirs(seed, peer):
        splits = [[*map(cupcap.to_lambeq, read(data, name, split)[0])] for split in ("train", "test")]
        torch.manual_seed(seed)
        return timed(lambda: PEERS[peer](*map(with_ansatz, splits), labels))

    first = {peer: theirs(0, peer) for peer in PEERS}
    best = min(first, key=lambda peer: first[peer][1])
    score, spent = np.mean([ours(seed) for seed in range(SEEDS)], axis=0)
    peer_score, peer_spent = np.mean([first.pop(best), *(theirs(seed, best) for seed in range(1, SEEDS))], axis=0)
    note = f"mean test accuracy over {SEEDS} seeds {score:.2f}, lambeq {peer_score:.2f}; with one seed, lambeq "
    note += ", and ".join(f"on {peer} {own:.2f} in {took:.0f} s" for peer, (own, took) in first.items())
    work = f"Train on `{name}`, {EPOCHS} epochs of Adam, set-up included"
    return Row(work, spent, f"lambeq on {best}", peer_spent, 20, note=note)


def long_sentence(texts: list[str]) -> Row:
    diagrams = cupcap.parse_all([max(texts, key=lambda text: len(text.split()))], target="s")

    def job():
        compiler._cached.cache_clear()
        step(CircuitModule(diagrams, QUBITS), diagrams)

    # Python does not see PyTorch's memory, so all that PyTorch allocates is added, whether or not it is freed.
    with torch.profiler.profile(profile_memory=True) as profile:
        job()
    tensors = sum(max(event.self_cpu_memory_usage, 0) for event in profile.events())
    work = f"Set-up and a pass over SICK's longest sentence, of {len(diagrams[0].boxes)} words"
    return Row(work, seconds(job), peak_bytes=peak_bytes(job) + tensors, note="target: under 100 MB, with PyTorch's")


def sick(data: Path) -> Iterator[Row]:
    from lambeq.training import CachedTnPathOptimizer

    lines = (data / "ratings/SICK-train.txt").read_text(encoding="utf-8").splitlines()[1:]
    texts = [*dict.fromkeys(text for line in lines for text in line.split("\t")[1:3])]
    diagrams = cupcap.parse_all(texts[:500], target="s")
    module, first = timed(lambda: step(CircuitModule(diagrams, QUBITS), diagrams))
    check(module, diagrams[::50])
    converted = [*map(cupcap.to_lambeq, diagrams)]
    circuits, prepared = timed(lambda: with_ansatz(converted))
    # lambeq's default search for an order of contraction takes minutes here, so it gets its quickest.
    paths = CachedTnPathOptimizer("greedy")
    peer, peer_first = timed(lambda: step(lambeq_model(circuits, tn_path_optimizer=paths), circuits))
    work = "Set-up and a forward and backward pass over 500 sentences of SICK, one qubit a wire"
    name = "lambeq on PyTorch, with greedy paths"
    yield Row(work, first, name, prepared + peer_first, 50, note=sizes(module, diagrams, circuits))
    later = [seconds(partial(step, *side)) for side in ((module, diagrams), (peer, circuits))]
    yield Row("Each later pass", later[0], name, later[1], 50)
    yield long_sentence(texts)


def rows(data: Path) -> Iterator[Row]:
    finish_imports()
    yield one_pass(data)
    yield from (whole_training(data, name) for name in ("mc", "rp"))
    yield from sick(data)
