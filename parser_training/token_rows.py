"""Labelled sentences, as the training scripts read and write them."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

from cupcap.grammar.english.labels import TAGS

INFLECTIONS = {"NNS": "s", "NNPS": "s", "VBZ": "s", "VBD": "ed", "VBN": "en", "VBG": "ing", "JJR": "er", "JJS": "er"}


class TokenRow(NamedTuple):
    form: str
    lemma: str
    tag: str
    head: int
    """Counted from 0. The root is its own head."""
    relation: str


Sentence = list[TokenRow]


def read(path: Path) -> Iterator[Sentence]:
    """Yield the sentences of a CoNLL-U file whose fifth column has Penn tags or this parser's own."""
    with xopen(path, encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    for block in blocks:
        rows = [row for line in block.split("\n") if (row := line.split("\t"))[0].isdigit()]
        yield [_token(index, row) for index, row in enumerate(rows)]


def _token(index: int, row: list[str]) -> TokenRow:
    _, form, lemma, universal, fine, _, head, relation, *_ = row
    inflected = f"{universal}:{INFLECTIONS.get(fine)}"
    tag = fine if fine in TAGS[17:] else inflected if inflected in TAGS else universal
    # The treebank tells a hyphen from a dash by its tag, as the parser does by the spaces round it.
    form = "--" if form == "-" and fine in (",", ":", "NFP") else form
    return TokenRow(form, lemma, tag, int(head) - 1 if head != "0" else index, relation)


def block(sentence: Sentence) -> str:
    """Write a sentence as CoNLL-U."""
    rows = (
        (i + 1, form, lemma, tag.partition(":")[0], tag, "_", 0 if head == i else head + 1, relation, "_", "_")
        for i, (form, lemma, tag, head, relation) in enumerate(sentence)
    )
    return "".join("\t".join(map(str, row)) + "\n" for row in rows) + "\n"
