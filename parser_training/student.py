"""Train the parser that ships, from a treebank and model-labelled text, and save it for NumPy."""

import argparse
import gc
import random
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, load_model, save_model
from torch import Tensor, nn

from cupcap.grammar.english.features import AFFIX_ROWS, affixes, word
from cupcap.grammar.english.labels import UNIVERSAL_TAGS
from parser_training import token_rows
from parser_training.augment import restyle, vary
from parser_training.made_clauses import ClauseMaker, read_triples
from parser_training.scorer import PRECISION, Scorer, accuracy, loss, schedule
from parser_training.token_rows import Sentence

WORD_WIDTH, AFFIX_WIDTH, WIDTH, LAYERS = 96, 48, 128, 3
TUNED_WORDS = 4000
"""The commonest words get a learnt correction to their pretrained vectors."""

BATCH_TOKENS, BATCHES_PER_STEP = 640, 3
LONGEST = 80
HINTS = {tag: index for index, tag in enumerate(UNIVERSAL_TAGS, 1)}


class Student(nn.Module):
    """Stacked bidirectional LSTMs. A batch's sentences are of one length, so that there is no padding."""

    def __init__(self, saved: dict[str, Tensor], dropout: float = 0.0) -> None:
        """`saved` has the `words` and their pretrained `vectors`."""
        super().__init__()
        self.words = {key: index for index, key in enumerate(bytes(saved["words"].numpy()).decode().split("\n"))}
        self.vectors = saved["vectors"]
        self.reduce = nn.Linear(self.vectors.shape[1], WORD_WIDTH, bias=False)
        self.tuned = nn.Embedding(TUNED_WORDS + 1, WORD_WIDTH, padding_idx=TUNED_WORDS)
        self.affixes = nn.EmbeddingBag(AFFIX_ROWS, AFFIX_WIDTH, mode="sum")
        self.hints = nn.Embedding(len(HINTS) + 1, AFFIX_WIDTH, padding_idx=0)
        nn.init.zeros_(self.tuned.weight)
        nn.init.normal_(self.affixes.weight, std=0.02)
        widths = [WORD_WIDTH + AFFIX_WIDTH] + [2 * WIDTH] * (LAYERS - 1)
        self.layers = nn.ModuleList(nn.LSTM(width, WIDTH, batch_first=True, bidirectional=True) for width in widths)
        self.scorer = Scorer(2 * WIDTH, 96, 128)
        self.dropout = dropout
        self.rows = cache(lambda form: (self.words.get(word(form), 0), *affixes(form)))

    def word_vectors(self, words: Tensor) -> Tensor:
        return self.reduce(self.vectors[words]) + self.tuned(words.clamp(max=TUNED_WORDS))

    def _drop(self, states: Tensor) -> Tensor:
        """Drop the same features all along a sentence."""
        return states * nn.functional.dropout(torch.ones_like(states[:, :1]), self.dropout, self.training)

    def forward(self, batch: list[Sentence], heads: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        rows = torch.from_numpy(np.array([self.rows(token.form) for sentence in batch for token in sentence]))
        hints = torch.zeros(len(rows), dtype=torch.long)
        if self.training and random.random() < (0.25 if len(batch[0]) <= 7 else 0.05):
            rows, hints = hinted(rows, batch)
        words = rows[:, 0]
        if self.training:  # Hide some words, so that it learns to guess.
            words = words * (torch.rand(len(rows)) > torch.where(words > 1000, self.dropout / 3, self.dropout / 20))
        states = torch.cat([self.word_vectors(words), self.affixes(rows[:, 1:]) + self.hints(hints)], -1)
        states = states.view(len(batch), len(batch[0]), -1).to(PRECISION)
        for depth, layer in enumerate(self.layers):
            output = layer(self._drop(states))[0]
            states = states + output if depth else output
        return self.scorer(self._drop(states), torch.ones(states.shape[:2], dtype=torch.bool), heads)


def hinted(rows: Tensor, batch: list[Sentence]) -> tuple[Tensor, Tensor]:
    """Give some tags away. A hint must outweigh the word, so some hinted words trade places with another sentence's."""
    tags = torch.tensor([HINTS[token.tag.partition(":")[0]] for sentence in batch for token in sentence])
    given = torch.rand(len(tags)) < 0.4
    content = torch.isin(tags, torch.tensor([HINTS[tag] for tag in ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "ADP")]))
    traded = given & content & content.roll(len(batch[0])) & (torch.rand(len(tags)) < 0.7)
    return torch.where(traded[:, None], rows.roll(len(batch[0]), 0), rows), tags * given


def forever(sentences: list[Sentence]) -> Iterator[Sentence]:
    while True:
        yield from random.sample(sentences, len(sentences))


def examples(gold: list[Sentence], silver: list[Sentence], clauses: ClauseMaker) -> Iterator[Sentence]:
    """Mix the treebank, model-labelled sentences and made-up clauses."""
    golds, silvers = forever(gold), forever(silver or gold)
    while True:
        yield from map(vary, islice(golds, 20))
        yield from map(vary, islice(silvers, 80))
        yield from (restyle(clauses.transitive()) for _ in range(12))
        yield clauses.dialogue(next(golds))


def batches(sentences: Iterator[Sentence]) -> Iterator[list[Sentence]]:
    waiting = defaultdict(list)
    for sentence in sentences:
        if (length := len(sentence)) <= LONGEST:
            waiting[length].append(sentence)
            if len(waiting[length]) * (length + 2) >= BATCH_TOKENS:
                yield waiting.pop(length)


def train(student: Student, stream: Iterator[list[Sentence]], dev: list[Sentence], minutes: float, rate: float) -> None:
    by_length = defaultdict(list)
    for sentence in dev:
        by_length[len(sentence)].append(sentence)
    optimizer = torch.optim.AdamW(student.parameters(), rate, betas=(0.9, 0.97), weight_decay=0.03, fused=True)
    seen = 0
    for step, progress in enumerate(schedule(optimizer, minutes), 1):
        for batch in islice(stream, BATCHES_PER_STEP):
            (loss(student, batch) / BATCH_TOKENS).backward()
            seen += sum(map(len, batch))
        nn.utils.clip_grad_norm_(student.parameters(), 5.0)
        optimizer.step()
        optimizer.zero_grad()
        if step % 1000 == 0:
            print(f"{progress:.1%} tokens {seen}", accuracy(student, list(by_length.values())), flush=True)
    print(f"done: tokens {seen}", accuracy(student, list(by_length.values())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vocabulary", type=Path, required=True, help="from parser_training.vocabulary")
    parser.add_argument("--train", type=Path, required=True, help="CoNLL-U to learn from")
    parser.add_argument("--dev", type=Path, required=True, help="CoNLL-U to report accuracy on")
    parser.add_argument("--labelled", type=Path, nargs="*", default=[], help="from parser_training.label")
    parser.add_argument("--triples", type=Path, required=True, help="subject, verb and object, with tabs and a header")
    parser.add_argument("--start", type=Path, help="an earlier student to go on from")
    parser.add_argument("--dropout", type=float, default=0.12)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    gc.disable()  # Millions of tokens stay alive, and none is in a cycle.
    model = Student(load_file(args.vocabulary), args.dropout)
    if args.start:
        load_model(model, args.start)
    treebanked = list(token_rows.read(args.train))
    labelled = [sentence for path in args.labelled for sentence in token_rows.read(path)]
    mixed = examples(treebanked, labelled, ClauseMaker(read_triples(args.triples), treebanked + labelled))
    train(model, batches(mixed), list(token_rows.read(args.dev)), args.minutes, 3e-3)
    save_model(model, str(args.out))
