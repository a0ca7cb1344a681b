"""Raw English of mixed shapes, through the default composition and the papers' verb models."""

import re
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
ONCE, COUNT = 1e-9, 2000
TARGETS = {"default": 1.4, "copy-subject": 2, "frobenius-multiplicative": 2, "frobenius-additive": 2}
"""The most time that each should take, as a multiple of that of parsing."""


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


def first_call(composition: str | None, warming: list[str], texts: list[str]) -> float:
    """Time `embed`, or without a composition parsing, in a process that has only loaded the parser."""
    parse_all(warming)
    load = Model.load
    return seconds(lambda: load().embed(texts, composition) if composition else parse_all(texts), ONCE)


def in_fresh_processes(count: int, *arguments) -> float:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        return median(processes.submit(first_call, *arguments).result() for _ in range(count))


def distinct(path: Path, first: int) -> list[str]:
    """List the sentences of two columns of a table."""
    pairs = [line.split("\t")[first : first + 2] for line in path.read_text().splitlines()[1:]]
    return list(dict.fromkeys(text for pair in pairs for text in pair))


def rows(data: Path) -> Iterator[Row]:
    sick, peer = distinct(data / "ratings/SICK-train.txt", 1), "parsing them alone"
    others = sick[:COUNT]
    paragraphs = (line for _, line in read_lines(data / "wikipedia/general-2.txt.xz") if len(line) > 200)
    wikipedia = (text for line in paragraphs for text in re.split(r"(?<=[a-z]{2}\.) (?=[A-Z])", line.strip()))
    corpora = {
        "SICK": sick[COUNT : 2 * COUNT],
        "STSb": distinct(data / "ratings/STSb-dev.tsv", 0)[:COUNT],
        "Wikipedia": list(islice(wikipedia, COUNT)),
    }
    parse_all(others)
    for corpus, texts in corpora.items():
        first_parse = in_fresh_processes(3, None, others[:200], texts)
        for name, target in TARGETS.items():
            first = in_fresh_processes(3 if name == "default" else 1, name, others[:200], texts)
            work = f"`embed` {len(texts):,} sentences of {corpus}, {name}, in a fresh process"
            yield Row(work, first, peer, first_parse, 1 / target)
            if name != "default":
                continue
            (model := Model.load()).embed(others)
            parse_all(texts)
            fresh, parsing = (
                seconds(lambda texts=texts: Model.load().embed(texts), ONCE),
                seconds(partial(parse_all, texts), ONCE),
            )
            work = "The same, on a fresh model, after another has embedded other sentences"
            yield Row(work, fresh, peer, parsing, 1 / target)
            if corpus == "SICK":
                yield Row("The same", fresh, "all-MiniLM-L6-v2", minilm_seconds(texts), 10)
            model.embed(texts)
            yield Row("The same, again", seconds(partial(model.embed, texts), ONCE), peer, parsing, 1 / target)
