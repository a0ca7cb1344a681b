"""Raw English through the default composition."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, seconds
from cupcap import Model, parse_all

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
ONCE = 1e-9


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


def rows(data: Path) -> Iterator[Row]:
    pairs = [line.split("\t")[1:3] for line in (data / "ratings/SICK-train.txt").read_text().splitlines()[1:]]
    distinct = list(dict.fromkeys(text for pair in pairs for text in pair))
    others, texts = distinct[:2000], distinct[2000:4000]
    parse_all(others)
    first = seconds(lambda: Model.load().embed(texts), ONCE)
    parsing, model = seconds(lambda: parse_all(texts)), Model.load()
    work = "`embed` 2,000 distinct sentences of SICK"
    yield Row(f"{work}, on a fresh model", first, "parsing them alone", parsing, 1 / 1.5)
    yield Row("The same", first, "all-MiniLM-L6-v2", minilm_seconds(texts), 4)
    yield Row(f"{work}, again", seconds(lambda: model.embed(texts)), "parsing them alone", parsing, 1 / 1.5)
