"""Refusals past the limits, each in a new process with 4 GB of address space and a minute."""

import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import cupcap
from benchmarks.harness import Row
from cupcap import Box, Diagram, Rule, Ty, Word

n = Ty("n")
f = Box("f", n, n)


def repeated(value, times, step):
    for _ in range(times):
        value = step(value)
    return value


def grid():
    parts = []
    for x, y in np.ndindex(8, 8):
        ins = [("across", x, y)] * (x > 0) + [("down", x, y)] * (y > 0)
        outs = [("across", x + 1, y)] * (x < 7) + [("down", x, y + 1)] * (y < 7)
        parts.append((Box("site", n ** len(ins), n ** len(outs)), ins, outs))
    tensors = {box: np.broadcast_to(1.0, (30,) * len(box.dom @ box.cod)) for box, _, _ in parts}
    return cupcap.evaluate(Diagram.wired(Ty(), [], parts, []), tensors)


CASES = {
    "A sentence of 1,000,000 words under a lexicon": lambda: cupcap.parse("a " * 10**6, {"a": "n"}),
    "An ambiguous sentence of 5,000 words": lambda: cupcap.parse("a " * 5000, {"a": ["n", "n @ n.l", "n.r @ n"]}),
    "A type in 1,000,000 brackets": lambda: Ty.parse("(" * 10**6 + "n" + ")" * 10**6),
    "JSON nested 1,000,000 deep": lambda: Diagram.from_json("[" * 10**6),
    "A diagram of 2⁶⁰ boxes": lambda: cupcap.normalize(repeated(f, 60, lambda d: d >> d)),
    "Sums nested 1,000 deep": lambda: repeated(f, 1000, lambda d: (d >> f) + f),
    "A rule that never ends": lambda: cupcap.normalize(f, rules=[Rule("grow", f, f >> f)]),
    "A closed 8 × 8 grid with wires of size 30": grid,
    "A result of 8 GB": lambda: cupcap.evaluate(Word("x", n) @ f, {"x": np.ones(1000), "f": np.eye(1000)}),
    "A picture of 1,000,000 boxes": lambda: repeated(f, 20, lambda d: d >> d).draw().export(".svg"),
    "A PNG of 10,000 boxes in a row": lambda: repeated(f, 10_000, lambda d: d @ f).draw().export(".png"),
}


def rows(data: Path) -> Iterator[Row]:
    for name in CASES:
        child = subprocess.run([sys.executable, "-m", __name__, name], capture_output=True, check=True, timeout=60)
        seconds, kilobytes = child.stdout.split()
        yield Row(name, float(seconds), peak_bytes=1024 * int(kilobytes))


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    start = time.process_time()
    try:
        CASES[sys.argv[1]]()
    except cupcap.CupcapError:
        print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    else:
        sys.exit("It was not refused.")
