"""Fine-tune a pretrained encoder on a treebank, as the teacher that labels text for the student."""

import argparse
import random
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path

import torch
from safetensors.torch import save_model
from torch import Tensor, nn
from transformers import AutoModel, AutoTokenizer

from cupcap.grammar.english.features import plain
from parser_training import token_rows
from parser_training.scorer import Scorer, accuracy, loss, padded, schedule
from parser_training.token_rows import Sentence

ENCODER = "FacebookAI/roberta-base"
LAYERS = 8
"""Syntax is in the lower layers, so the rest are left out."""


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = AutoModel.from_pretrained(
            ENCODER,
            num_hidden_layers=LAYERS,
            add_pooling_layer=False,
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.0,
        )
        self.encoder.embeddings.requires_grad_(False)
        self.dropout = nn.Dropout(0.15)
        self.scorer = Scorer(self.encoder.config.hidden_size, 192, 256)
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        self.pieces = cache(self._pieces)

    def _pieces(self, form: str) -> list[int]:
        form = plain(form)
        spaced = form if form in (",", ".", ";", ":", "?", "!", ")", "-", "'s", "%") else " " + form
        pieces = self.tokenizer.encode(spaced, add_special_tokens=False) or [self.tokenizer.unk_token_id]
        return pieces if len(pieces) <= 4 else pieces[:3] + pieces[-1:]

    def forward(self, batch: list[Sentence], heads: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        return self.scorer(*self.encode(batch), heads)

    def encode(self, batch: list[Sentence]) -> tuple[Tensor, Tensor]:
        """Return a vector for each token, from its first and last pieces, and a mask of the tokens that are there."""
        words = [[self.pieces(token.form) for token in sentence] for sentence in batch]
        first, last, pad = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id, self.tokenizer.pad_token_id
        pieces = padded([[first, *(piece for word in row for piece in word), last] for row in words], pad)
        starts = padded([list(accumulate(map(len, row[:-1]), initial=1)) for row in words], 0)
        ends = padded([list(accumulate(map(len, row))) for row in words], 0)
        states = self.encoder(pieces, attention_mask=pieces != pad).last_hidden_state
        rows = torch.arange(len(batch))[:, None]
        return self.dropout(states[rows, starts] + states[rows, ends]) / 2, starts > 0

    def batches(self, sentences: Iterable[Sentence], size: int) -> list[list[Sentence]]:
        """Group sentences of like length into batches of about `size` word pieces."""
        sized = ((2 + sum(len(self.pieces(token.form)) for token in s), random.random(), s) for s in sentences)
        batches: list[list[Sentence]] = [[]]
        for length, _, sentence in sorted(sized):
            if length * len(batches[-1]) > size:
                batches.append([])
            batches[-1].append(sentence)
        return batches


def epochs(teacher: Teacher, sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    while True:
        batches = teacher.batches(sentences, 600)
        yield from random.sample(batches, len(batches))


def train(sentences: list[Sentence], minutes: float) -> Teacher:
    teacher = Teacher().train()
    groups = [
        {"params": teacher.encoder.encoder.parameters(), "lr": 9e-5},
        {"params": teacher.scorer.parameters(), "lr": 1.5e-3},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    seen = 0
    for step, (progress, batch) in enumerate(
        zip(schedule(optimizer, minutes), epochs(teacher, sentences), strict=False)
    ):
        error = loss(teacher, batch)
        error.backward()
        optimizer.step()
        optimizer.zero_grad()
        seen += (tokens := sum(map(len, batch)))
        if step % 20 == 0:
            print(f"{progress:.1%} tokens {seen} loss {error.item() / tokens:.3f}", flush=True)
    return teacher


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=Path, required=True, help="CoNLL-U to learn from")
    parser.add_argument("--dev", type=Path, required=True, help="CoNLL-U to report accuracy on")
    parser.add_argument("--minutes", type=float, default=15)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    model = train(list(token_rows.read(args.train)), args.minutes)
    save_model(model, str(args.out))
    print(accuracy(model, model.batches(token_rows.read(args.dev), 2000)))
