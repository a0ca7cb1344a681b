"""The command line, from a cold start."""

import lzma
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness import Row, seconds

CUPCAP = [sys.executable, "-m", "cupcap"]
SENTENCE = "The old farmer who owns the orchard sells ripe apples."


def call(*command):
    subprocess.run(command, check=True, capture_output=True)


def importing(module):
    return seconds(partial(call, sys.executable, "-c", f"import {module}"))


def watched(*arguments) -> tuple[float, float, int]:
    """Return a command's wall time, the cores that it kept busy, and the most memory that its processes held."""
    start, peak, used = time.perf_counter(), 0, {}
    with psutil.Popen([*CUPCAP, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                used.update({member.pid: sum(member.cpu_times()[:2]) for member in family})
            time.sleep(0.02)
    assert process.returncode == 0
    wall = time.perf_counter() - start
    return wall, sum(used.values()) / wall, peak


def streaming(work: str, lines: list[str], count: int, folder: Path, *arguments) -> Row:
    runs = []
    for size in (count // 10, count):
        (folder / "in.txt").write_text("\n".join(islice(cycle(lines), size)), encoding="utf-8")
        runs.append(watched(*arguments, "--input", folder / "in.txt"))
    (small, _, small_peak), (wall, cores, peak) = runs
    note = f"wall time, {cores:.1f} cores busy; {small_peak / 1e6:.0f} MB for a tenth as many"
    return Row(f"{work}, {count:,} lines", wall, peak_bytes=peak, growth=wall / small, note=note)


def long_lines(data: Path, count: int) -> list[str]:
    with lzma.open(min((data / "wikipedia").glob("*.xz")), "rt", encoding="utf-8") as file:
        words = (word for line in file if not line.startswith("<") for word in line.split())
        return [" ".join(islice(words, 1000)) for _ in range(count)]


def rows(data: Path) -> Iterator[Row]:
    yield Row("`import cupcap`", importing("cupcap"), "`import discopy`", importing("discopy"), 2)
    pair = partial(call, *CUPCAP, "similarity", "dogs chase cats", "cats chase dogs")
    yield Row("`cupcap similarity` on two sentences", seconds(pair), "`import lambeq`", importing("lambeq"), 8)
    first = data / "first-run"
    files = ["--lexicon", first / "lexicon.txt", "--vectors", data / "vectors/en-300.txt.gz"]
    files += ["--triples", data / "vectors/triples.tsv.gz"]
    sick = [line.split("\t")[1:3] for line in (data / "ratings/SICK-train.txt").read_text().splitlines()[1:]]
    english = [text for pair in sick for text in pair]
    with TemporaryDirectory() as name:
        folder = Path(name)
        npy, numpy = ["-o", folder / "out.npy"], importing("numpy")
        for work, arguments in {
            "`--help`": ["--help"],
            "`parse`, ten words": ["parse", SENTENCE],
            "`explain -o out.svg`": ["explain", SENTENCE, "-o", folder / "out.svg"],
            "`draw -o out.svg`": ["draw", SENTENCE, "-o", folder / "out.svg"],
            "`draw -o out.png`": ["draw", SENTENCE, "-o", folder / "out.png"],
            "`simplify --steps`": ["simplify", SENTENCE, "--steps"],
            "`eval`, 371 sentences, reading vectors and triples": ["eval", "-i", first / "sentences.txt", *files, *npy],
            "`export`": ["export", "-o", folder / "vectors.txt"],
        }.items():
            yield Row(work, seconds(partial(call, *CUPCAP, *arguments)), "`import numpy`", numpy)
        short = (first / "sentences.txt").read_text().splitlines()
        yield streaming("`eval` with a lexicon", short, 1_000_000, folder, "eval", *files, *npy)
        yield streaming("`eval` on SICK's English", english, 100_000, folder, "eval", *npy)
        yield streaming("`eval` on lines of 1,000 words", long_lines(data, 470), 470, folder, "eval", *npy)
        yield streaming("`similarity` on SICK's pairs", [*map("\t".join, sick)], 50_000, folder, "similarity")
        yield streaming("`parse --json` on SICK", english, 50_000, folder, "parse", "--json")
        yield streaming("`search` in SICK", english, 100_000, folder, "search", SENTENCE)
