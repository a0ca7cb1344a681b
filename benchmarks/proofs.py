"""Proofs, beside chyp 0.5.2."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.harness import Row, measure, peak_bytes, seconds
from cupcap import Box, Diagram, NoProof, Rule, Theory, Ty, equivalent, normalize, prove

FILES = "frobenius", "hopf", "ssfa", "quasi_tri"
LIMIT = 10

n = Ty("n")
m = Box("m", n @ n, n)
ASSOCIATIVE = Rule("assoc", m @ n >> m, n @ m >> m, convex=True)


def product(count: int, to_the_left: bool) -> Diagram:
    """Multiply wires one after another, from the left or from the right."""
    wires = [*range(count)] if to_the_left else [*reversed(range(count))]
    parts, last = [], wires[0]
    for fresh, wire in enumerate(wires[1:], count):
        parts.append((m, [last, wire] if to_the_left else [wire, last], [fresh]))
        last = fresh
    return Diagram.wired(n**count, range(count), parts, [last])


def chyp_reassociation(count: int) -> Any:
    """Return a job that rewrites the same product with Chyp's matcher, until nothing matches."""
    from chyp.matcher import match_rule
    from chyp.parser import parse
    from chyp.rewrite import rewrite

    term = " ; ".join("m" + " * id" * rest for rest in reversed(range(count - 1)))
    state = parse(f"gen m : 2 -> 1\nrule assoc : m * id ; m = id * m ; m\nlet product = {term}")
    rule = state.rules["assoc"]

    def job() -> None:
        graph = state.graphs["product"]
        while match := next(iter(match_rule(rule, graph)), None):
            graph = rewrite(rule, match)

    return job


def reassociation() -> Iterator[Row]:
    def job(count: int) -> Any:
        left = product(count, to_the_left=True)
        assert equivalent(normalize(left, [ASSOCIATIVE]), product(count, to_the_left=False))
        return partial(normalize, left, [ASSOCIATIVE])

    chyp = "Chyp", chyp_reassociation(40)
    yield measure("Reassociating a product of 40, by rules", job(40), chyp, 20, job(400))
    yield measure("Reassociating a product of 1,000", job(1000), tenfold=job(10_000))
    sides = product(40, to_the_left=True), product(40, to_the_left=False)
    yield measure("Finding and checking a proof of that, for 40", partial(prove, *sides, [ASSOCIATIVE]))


def theorems(folder: Path) -> Iterator[Row]:
    """Prove each theorem of Chyp's examples without its steps, from the statements before it."""
    times, missed, jobs = {}, [], {}
    for name in FILES:
        theory = Theory.load(folder / f"{name}.chyp")
        for theorem in theory.theorems:
            rules = [statement.rule for statement in theory.statements[: theory.statements.index(theorem)]]
            title, start = f"{name}.{theorem.name}", time.process_time()
            jobs[title] = partial(prove, theorem.lhs, theorem.rhs, rules, LIMIT)
            try:
                jobs[title]()
                times[title] = time.process_time() - start
            except NoProof:
                missed.append(title)
    note = f"{len(times)} of {len(jobs)} found, within {LIMIT} s each" + "".join(f"; not {title}" for title in missed)
    yield Row("Proving the theorems of Chyp's examples", sum(times.values()), note=note)
    slowest = max(times, key=times.__getitem__)
    yield Row("The slowest of them", seconds(jobs[slowest]), peak_bytes=peak_bytes(jobs[slowest]), note=slowest)


def rows(data: Path) -> Iterator[Row]:
    yield from theorems(data / "chyp")
    yield from reassociation()
