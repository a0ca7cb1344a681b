"""Building and opening models.

The space alone is built from all the Wikipedia text. Builds that parse run on a sample, so as not to take an hour.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.harness import Row, measure, seconds
from benchmarks.sentences import fresh_model
from cupcap import Model, parse_all
from cupcap.grammar.english import analyse, sentences
from cupcap.semantics.building.build import build
from cupcap.semantics.building.corpus import read_chunks
from cupcap.semantics.building.recipes import RECIPES
from cupcap.semantics.composing.holistic import Phrase
from cupcap.semantics.models.export import write_word2vec
from cupcap.semantics.models.word_data import WordData
from cupcap.semantics.regression import learn

ONCE = 1e-9


def learnt(words: WordData, table: str, kind: Phrase) -> object:
    return learn(kind, words.examples(kind, "play", None, table))


def sample(files: list[Path], chunks: int, path: Path) -> int:
    """Write the start of the corpus as plain text, and return how many words it has."""
    text = "\n".join(paragraph for chunk in islice(read_chunks(files), chunks) for paragraph in chunk)
    path.write_text(text, encoding="utf-8")
    return len(text.split())


def command(*arguments: object) -> tuple[float, int]:
    """Run `cupcap`, and return its CPU time and its peak memory."""
    script = "from cupcap.cli import main; main()"
    process = subprocess.Popen([sys.executable, "-c", script, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def gensim_seconds_a_word(path: Path) -> float:
    """Time one epoch of skip-gram, at gensim's defaults but for the size, without its tokenising or its vocabulary."""
    from gensim.models import Word2Vec

    text = path.read_text(encoding="utf-8")
    lines = [re.findall(r"\w+", line.lower()) for line in text.splitlines()]
    model = Word2Vec(vector_size=300, sg=1, workers=1)
    model.build_vocab(lines)
    return seconds(lambda: model.train(lines, total_examples=len(lines), epochs=1), ONCE) / len(text.split())


def spaces(files: list[Path], scratch: Path) -> Iterator[Row]:
    words = sum(len(paragraph.split()) for chunk in read_chunks(files) for paragraph in chunk)
    sample(files, 4, scratch / "sample.txt")
    peer = "gensim skip-gram, 1 epoch, at its rate on 1M words", gensim_seconds_a_word(scratch / "sample.txt") * words
    taken, peak = command("build", *files, "-o", scratch / "m", "--space-only", "--workers", 1)
    work = f"`build --space-only`, {words / 1e6:.0f}M words"
    yield Row(work, taken, *peer, target=4, peak_bytes=peak, note=f"{words / taken:,.0f} words a second")


def whole(files: list[Path], scratch: Path) -> Iterator[Row]:
    words = sample(files, 1, small := scratch / "small.txt")
    taken, peak = command("build", small, "-o", scratch / "m", "--workers", 1)
    paragraphs = small.read_text(encoding="utf-8").splitlines()
    parsing = seconds(lambda: sum(1 for _ in analyse(paragraphs)), ONCE)
    yield Row(f"`build`, {words:,} words", taken, "parsing them alone", parsing, peak_bytes=peak)


def cluster(scratch: Path) -> Iterator[Row]:
    """A tiny space, since on a small sample the SVD would take the share that parsing has in a real build."""
    from distributed import LocalCluster

    recipe, taken = replace(RECIPES["default"], words=3000, dimensions=50, phrases=3000), []
    for size in (1, 2):
        with LocalCluster(n_workers=size, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
            start = time.perf_counter()
            build(scratch / "sample.txt", scratch / "m", recipe, scheduler=local.scheduler_address)
            taken.append(time.perf_counter() - start)
    yield Row("`build --scheduler`, two workers, 1M words", taken[1], "one worker", taken[0], 1.7, note="wall time")


def model(files: list[Path], scratch: Path) -> Iterator[Row]:
    store = WordData.open()
    yield measure("`Model.load()`", Model.load)
    yield measure("`Model.load()` and a first vector", lambda: WordData.open().vector("dogs"))
    yield measure("`write_word2vec`, binary", lambda: write_word2vec(store, scratch / "v.bin"))
    for method in ("regression", "skipgram"):
        for kind in (Phrase.VERB_OBJECT, Phrase.SUBJECT_VERB_OBJECT):
            job = partial(learnt, store, "holistic" if method == "regression" else method, kind)
            yield measure(f"The {kind.label} tensor of *play* by {method}", job)
    texts = [text[start:end] for text in next(read_chunks(files)) for start, end in sentences(text)]
    new, others = texts[:3000], texts[3000:6000]
    list(parse_all(others))
    embedding = seconds(lambda: fresh_model().embed(new), ONCE)
    parsing = seconds(lambda: list(parse_all(new)), ONCE)
    yield Row("`embed`, 3,000 new sentences of Wikipedia", embedding, "parsing them alone", parsing, 1 / 1.5)


def rows(data: Path) -> Iterator[Row]:
    files = sorted((data / "wikipedia").glob("*.xz"))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        yield from model(files, scratch)
        yield from spaces(files, scratch)
        yield from whole(files, scratch)
        yield from cluster(scratch)
