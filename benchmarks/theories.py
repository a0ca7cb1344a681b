"""Reading and checking theories, beside chyp 0.5.2."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Row, measure
from benchmarks.proofs import FILES
from cupcap import Theory

CHYP_CHECK = """
import sys
from chyp import parser
for path in sys.argv[1:]:
    state = parser.parse(file_name=path)
    for _, _, kind, name in state.parts:
        if kind == "rewrite":
            state.rewrites[name].check()
"""


def ours(paths: list[Path]) -> None:
    assert all(verdict.holds for path in paths for verdict in Theory.load(path).check())


def chyps(paths: list[Path]) -> None:
    """Check each file's own steps, as Chyp's editor does. Chyp parses an import that it has seen only once."""
    from chyp import parser

    parser.parse_cache.clear()
    for path in paths:
        state = parser.parse(file_name=str(path))
        for step in (state.rewrites[name] for _, _, kind, name in state.parts if kind == "rewrite"):
            step.check()
            assert step.status == step.VALID


def lemmas(count: int) -> str:
    """Write a theory of many small theorems, each of which uses the one before."""
    lines = ["gen f0 : 1 -> 1", "rule t0 : f0 ; f0 = f0"]
    for at in range(1, count + 1):
        old, new = f"f{at - 1}", f"f{at}"
        lines += [f"def {new} = {old}", f"rewrite t{at} : {new} ; {new} = {old} ; {new} by {new}_def"]
        lines += [f"= {old} ; {old} by {new}_def = {old} by t{at - 1} = {new} by -{new}_def"]
    return "\n".join(lines)


def rows(data: Path) -> Iterator[Row]:
    paths = [data / "chyp" / f"{name}.chyp" for name in FILES]
    work = "Reading and checking Chyp's four examples"
    yield measure(work, partial(ours, paths), ("Chyp", partial(chyps, paths)), 3)
    yield measure("Without `quasi_tri`", partial(ours, paths[:3]), ("Chyp", partial(chyps, paths[:3])))
    run = partial(subprocess.run, check=True, capture_output=True)
    command, script = [sys.executable, "-m", "cupcap", "check", *paths], [sys.executable, "-c", CHYP_CHECK, *paths]
    yield measure("`cupcap check` on the four, with start-up", partial(run, command), ("Chyp", partial(run, script)))
    small, large = (partial(lambda text: Theory.parse(text, "t.chyp").check(), lemmas(count)) for count in (200, 2000))
    yield measure("Reading and checking 200 theorems", small, tenfold=large)
