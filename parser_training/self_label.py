"""Label plain text with the installed parser, so that further training can remind it of what it knew."""

import argparse
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from cupcap.grammar.english import parser as english
from cupcap.grammar.english.labels import TAGS
from parser_training import token_rows
from parser_training.plain_text import unlabelled
from parser_training.token_rows import Sentence, TokenRow

BATCH = 128


def label(batch: list[Sentence]) -> Iterator[Sentence]:
    """Parse sentences, which come longest first."""
    forms = [[token.form for token in sentence] for sentence in batch]
    parsed = english.parse_batch([english.Sentence(own, [(0, 0)] * len(own)) for own in forms])
    tags = iter(parsed.tags.argmax(axis=1).tolist())
    for tree in parsed.trees:
        rows = enumerate(zip(tree.forms, tree.lemmas, tree.heads, tree.relations, strict=True))
        yield [
            TokenRow(form, lemma, TAGS[next(tags)], index if head < 0 else head, relation)
            for index, (form, lemma, head, relation) in rows
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--texts", type=Path, nargs="+", required=True, help="plain text, a paragraph to a line")
    parser.add_argument("--sentences", type=int, default=100_000)
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    random.seed(0)
    chosen = sorted(islice(unlabelled(args.texts), args.sentences), key=len, reverse=True)
    with args.out.open("w", encoding="utf-8") as out:
        for start in range(0, len(chosen), BATCH):
            out.writelines(map(token_rows.block, label(chosen[start : start + BATCH])))
