"""Timing a piece of work beside a peer, with its peak memory and its growth.

Each other module here has `rows(data: Path) -> Iterator[Row]`, where `data` is the folder of corpora and vectors.
"""

import gc
import resource
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass

Job = Callable[[], object]


@dataclass(frozen=True)
class Row:
    """One line of the table. `target` is how many times faster than the peer we mean to be."""

    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: float | None = None
    peak_bytes: int | None = None
    growth: float | None = None
    note: str = ""


def _clock() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def seconds(job: Job, patience: float = 0.5) -> float:
    """Return the median CPU time of a job and its subprocesses, repeating it until `patience` seconds are spent."""
    # Otherwise a job is charged for the collector's walks through whatever the peers have imported.
    gc.collect()
    gc.freeze()
    times: list[float] = []
    while sum(times) < patience or (len(times) < 3 and sum(times) < 4 * patience):
        start = _clock()
        job()
        times.append(_clock() - start)
    return sorted(times)[(len(times) - 1) // 2]


def peak_bytes(job: Job) -> int:
    """Return the most memory that Python and NumPy hold for a job at any one time."""
    tracemalloc.start()
    try:
        job()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def measure(
    work: str,
    job: Job,
    peer: tuple[str, Job] | None = None,
    target: float | None = None,
    tenfold: Job | None = None,
    note: str = "",
) -> Row:
    """Time a job, a named peer's way to do the same, and the job at ten times the size. Check values beforehand."""
    ours = seconds(job)
    return Row(
        work,
        ours,
        peer[0] if peer else "",
        seconds(peer[1]) if peer else None,
        target,
        peak_bytes(job),
        seconds(tenfold) / ours if tenfold else None,
        note,
    )
