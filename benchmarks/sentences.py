"""Raw English of mixed shapes, through the default composition and the papers' verb models."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from benchmarks.harness import Row, seconds
from cupcap import Model, parse_all

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ONCE = 1e-9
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


def first_call(composition: str, warming: list[str], texts: list[str]) -> tuple[float, float]:
    """Time parsing and then `embed`, in a process that has only loaded the parser."""
    parse_all(warming)
    load = Model.load
    return seconds(lambda: parse_all(texts), ONCE), seconds(lambda: load().embed(texts, composition), ONCE)


def rows(data: Path) -> Iterator[Row]:
    pairs = [line.split("\t")[1:3] for line in (data / "ratings/SICK-train.txt").read_text().splitlines()[1:]]
    distinct = list(dict.fromkeys(text for pair in pairs for text in pair))
    others, texts = distinct[:2000], distinct[2000:4000]
    parse_all(others)
    pairs = [line.split("\t")[:2] for line in (data / "ratings/STSb-dev.tsv").read_text().splitlines()[1:]]
    varied = list(dict.fromkeys(text for pair in pairs for text in pair))[:2000]
    for name, target in TARGETS.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            parsing, first = process.submit(first_call, name, others[:200], texts).result()
        work, peer = f"`embed` 2,000 distinct sentences of SICK, {name}", "parsing them alone"
        yield Row(f"{work}, in a fresh process", first, peer, parsing, 1 / target)
        (model := Model.load()).embed(others, name)
        fresh = seconds(lambda name=name: Model.load().embed(texts, name), ONCE)
        parsing = seconds(lambda: parse_all(texts), ONCE)
        yield Row(
            "The same, on a fresh model, after another has embedded other sentences", fresh, peer, parsing, 1 / target
        )
        if name == "default":
            yield Row("The same", fresh, "all-MiniLM-L6-v2", minilm_seconds(texts), 10)
            model.embed(texts)
            yield Row("The same, again", seconds(partial(model.embed, texts), ONCE), peer, parsing, 1 / target)
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        parsing, first = process.submit(first_call, "default", others[:200], varied).result()
    work = f"`embed` {len(varied):,} sentences of STSb, with four times the vocabulary, default, in a fresh process"
    yield Row(work, first, "parsing them alone", parsing, 1 / TARGETS["default"])
