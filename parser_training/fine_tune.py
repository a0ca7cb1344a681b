"""Train shipped weights further on textbook sentences, mixed with what they first learnt from."""

import argparse
import gc
import random
from collections.abc import Container, Iterable, Iterator
from pathlib import Path

import torch
from safetensors.numpy import save

from cupcap.io.files import read_lines, write_file
from parser_training import token_rows
from parser_training.export import METADATA, arrays, restore
from parser_training.made_clauses import ClauseMaker, read_triples
from parser_training.student import batches, examples, train
from parser_training.textbook.generator import SentenceMaker
from parser_training.textbook.word_stock import WordStock
from parser_training.token_rows import Sentence


def letters(forms: Iterable[str]) -> str:
    """Spell a sentence without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, "".join(forms).lower()))


def mixed(old: Iterator[Sentence], maker: SentenceMaker, share: float, unseen: Container[str]) -> Iterator[Sentence]:
    """Draw a share of the sentences from the grammar, and leave out any that a test has."""
    while True:
        sentence = maker.sentence() if random.random() < share else next(old)
        if letters(token.form for token in sentence) not in unseen:
            yield sentence


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", type=Path, required=True, help="from parser_training.export")
    parser.add_argument("--train", type=Path, required=True, help="CoNLL-U to learn from")
    parser.add_argument("--dev", type=Path, required=True, help="CoNLL-U to report accuracy on")
    parser.add_argument("--labelled", type=Path, required=True, help="from parser_training.self_label")
    parser.add_argument("--triples", type=Path, required=True, help="subject, verb and object, with tabs and a header")
    parser.add_argument("--unseen", type=Path, nargs="*", default=[], help="tables whose first column is kept out")
    parser.add_argument("--share", type=float, default=0.55, help="of the sentences, how many are generated")
    parser.add_argument("--rate", type=float, default=7e-4)
    parser.add_argument("--dropout", type=float, default=0.1)
    parser.add_argument("--minutes", type=float, default=25)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    gc.disable()  # Millions of tokens stay alive, and none is in a cycle.
    student = restore(args.weights, args.dropout)
    treebanked, labelled = list(token_rows.read(args.train)), list(token_rows.read(args.labelled))
    earlier = examples(treebanked, labelled, ClauseMaker(read_triples(args.triples), treebanked + labelled))
    tests = {letters(line.split("\t")[0]) for path in args.unseen for _, line in read_lines(path)}
    stream = mixed(earlier, SentenceMaker(WordStock(treebanked + labelled)), args.share, tests)
    train(student, batches(stream), list(token_rows.read(args.dev)), args.minutes, args.rate)
    write_file(args.out, save(arrays(student, treebanked), METADATA))
