"""Run the benchmarks on one thread, each part in a process of its own, and print them as Markdown tables."""

import argparse
import os
import pkgutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Row

PARTS = sorted(
    {module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])} - {"__main__", "harness", "figures"}
)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def duration(seconds: float) -> str:
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{figure(seconds * scale)} {unit}"


def line(row: Row) -> str:
    peer = speedup = target = ""
    if row.peer_seconds is not None:
        ratio = row.peer_seconds / row.seconds
        peer, speedup = f"{row.peer}: {duration(row.peer_seconds)}", f"{figure(ratio)}×"
        if row.target is not None:
            target = f"{figure(row.target)}×, {'met' if ratio >= row.target else '**missed**'}"
    memory = "" if row.peak_bytes is None else f"{row.peak_bytes / 1e6:,.1f} MB"
    growth = "" if row.growth is None else f"{row.growth:.1f}×"
    work = f"{row.work} ({row.note})" if row.note else row.work
    return f"| {' | '.join([work, duration(row.seconds), peer, speedup, target, memory, growth])} |"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of: {', '.join(PARTS)}")
    parser.add_argument("--data", type=Path, required=True, help="the folder that docs/benchmarks.md describes")
    args = parser.parse_args()
    if len(args.parts) > 1 or not ONE_THREAD.items() <= os.environ.items():
        command = [sys.executable, "-m", "benchmarks", "--data", str(args.data)]
        return max(subprocess.run([*command, part], env=os.environ | ONE_THREAD).returncode for part in args.parts)
    module = import_module(f"benchmarks.{args.parts[0]}")
    print(f"\n### {module.__doc__.splitlines()[0].rstrip('.')}\n")
    print("| Work | cupcap | Peer | Faster by | Target | Peak memory | Time at 10× size |\n" + "|---" * 7 + "|")
    for row in module.rows(args.data):
        print(line(row), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
