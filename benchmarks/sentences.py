"""Raw English of mixed shapes, through the default composition and the papers' verb models."""

import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from statistics import median

from benchmarks.harness import Row, seconds
from cupcap import Model, parse_all
from cupcap.io.files import read_lines

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ONCE, COUNT, TURNS = 1e-9, 2000, 3
DEFAULT_TARGET, VERB_TARGET = 1.4, 2
"""The most time that each should take, as a multiple of that of parsing."""
WORK = [
    *[("embed", name) for name in ("default", "copy-subject", "frobenius-multiplicative", "frobenius-additive")],
    # These give a matrix for a transitive sentence and a vector for another, so no one array holds their rows.
    *[("embed_each", name) for name in ("relational", "rank-1")],
    ("similarity_each", "relational"),
]


def minilm_seconds(texts: list[str]) -> float:
    """Time mean pooling in batches of like length, as sentence-transformers does it."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokeniser, model, ranked = (
        AutoTokenizer.from_pretrained(MINILM),
        AutoModel.from_pretrained(MINILM),
        sorted(texts, key=len),
    )

    @torch.inference_mode()
    def embed():
        for start in range(0, len(ranked), 32):
            batch = tokeniser(ranked[start : start + 32], padding=True, return_tensors="pt")
            (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)

    return seconds(embed, ONCE)


def fresh_model() -> Model:
    """Parsing has one process, and so has the model."""
    model = Model.load()
    model.workers = 1
    return model


def job(method: str, composition: str | None, texts: list[str]) -> None:
    if composition is None:
        parse_all(texts)
        return
    given = [texts[::2], texts[1::2]] if method == "similarity_each" else [texts]
    deque(getattr(fresh_model(), method)(*given, composition), maxlen=0)


def first_call(method: str, composition: str | None, warming: list[str], texts: list[str]) -> float:
    """Time a model's method, or without a composition parsing, in a process that has only loaded the parser."""
    parse_all(warming)
    return seconds(partial(job, method, composition, texts), ONCE)


def in_fresh_processes(warming: list[str], texts: list[str]) -> list[float]:
    """Time parsing, and then each of `WORK`. They take turns, so that a slow spell falls on all alike."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        turns = [
            [processes.submit(first_call, *work, warming, texts).result() for work in [("", None), *WORK]]
            for _ in range(TURNS)
        ]
    return [*map(median, zip(*turns, strict=True))]


def distinct(path: Path, first: int) -> list[str]:
    """List the sentences of two columns of a table."""
    pairs = [line.split("\t")[first : first + 2] for line in path.read_text().splitlines()[1:]]
    return list(dict.fromkeys(text for pair in pairs for text in pair))


def rows(data: Path) -> Iterator[Row]:
    sick, peer = distinct(data / "ratings/SICK-train.txt", 1), "parsing them alone"
    others = sick[:COUNT]
    paragraphs = (line for _, line in read_lines(data / "wikipedia/general-2.txt.xz") if len(line) > 200)
    wikipedia = (text for line in paragraphs for text in re.split(r"(?<=[a-z]{2}\.) (?=[A-Z])", line.strip()))
    treebank = (data / "treebanks/en_ewt-dev.conllu").read_text(encoding="utf-8")
    corpora = {
        "SICK": sick[COUNT : 2 * COUNT],
        "STSb": distinct(data / "ratings/STSb-dev.tsv", 0)[:COUNT],
        "the English Web Treebank": re.findall("# text = (.*)", treebank)[:COUNT],
        "Wikipedia": list(islice(wikipedia, COUNT)),
    }
    for corpus, texts in corpora.items():
        first_parse, *firsts = in_fresh_processes(others[:200], texts)
        for (method, name), first in zip(WORK, firsts, strict=True):
            work = f"`{method}` {len(texts):,} sentences of {corpus}, {name}, in a fresh process"
            yield Row(work, first, peer, first_parse, 1 / (DEFAULT_TARGET if name == "default" else VERB_TARGET))
            if name != "default":
                continue
            (model := fresh_model()).embed(others)
            parse_all(texts)
            fresh, parsing = (seconds(partial(job, method, own, texts), ONCE) for own in (name, None))
            work = "The same, on a fresh model, after another has embedded other sentences"
            yield Row(work, fresh, peer, parsing, 1 / DEFAULT_TARGET)
            if corpus == "SICK":
                yield Row("The same", fresh, "all-MiniLM-L6-v2", minilm_seconds(texts), 10)
            model.embed(texts)
            yield Row("The same, again", seconds(partial(model.embed, texts)), peer, parsing, 1 / DEFAULT_TARGET)
