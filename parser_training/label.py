"""Label plain text with the teacher, keeping the sentences that it is fairly sure of."""

import argparse
import random
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_model

from cupcap.grammar.english.decoding import best_trees
from cupcap.grammar.english.labels import RELATIONS, TAGS
from cupcap.grammar.english.lemmas import lemma
from parser_training import token_rows
from parser_training.plain_text import unlabelled
from parser_training.teacher import Teacher
from parser_training.token_rows import Sentence, TokenRow

CONFIDENCE = 0.85
"""The least mean probability of a kept sentence's arcs."""


@torch.no_grad()
def label(teacher: Teacher, batch: list[Sentence]) -> Iterator[Sentence]:
    states, present = teacher.encode(batch)
    tags, arcs, _ = teacher.scorer(states, present)
    heads = torch.from_numpy(best_trees(arcs.numpy(), np.array([len(sentence) for sentence in batch])))
    relations = teacher.scorer(states, present, heads)[2][..., 1:].argmax(-1) + 1
    relations[heads == torch.arange(heads.shape[1])] = 0
    sure = (arcs.softmax(-1).gather(2, heads[..., None])[..., 0] * present).sum(1) / present.sum(1)
    for row in (sure >= CONFIDENCE).nonzero()[:, 0].tolist():
        columns = zip(
            batch[row], tags[row].argmax(-1).tolist(), heads[row].tolist(), relations[row].tolist(), strict=False
        )
        yield [TokenRow(t.form, lemma(t.form, TAGS[tag]), TAGS[tag], head, RELATIONS[r]) for t, tag, head, r in columns]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teacher", type=Path, required=True, help="from parser_training.teacher")
    parser.add_argument("--texts", type=Path, nargs="+", required=True, help="plain text, a paragraph to a line")
    parser.add_argument("--minutes", type=float, default=12)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    random.seed(0)
    model = Teacher()
    load_model(model, args.teacher)
    model.eval().bfloat16()
    stream, deadline = unlabelled(args.texts), time.monotonic() + 60 * args.minutes
    with args.out.open("w", encoding="utf-8") as out:
        while time.monotonic() < deadline and (chunk := list(islice(stream, 1500))):
            for group in model.batches(chunk, 1200):
                out.writelines(map(token_rows.block, label(model, group)))
            out.flush()
