"""Sentences of plain text that are worth labelling."""

import random
from collections.abc import Iterator
from pathlib import Path

from xopen import xopen

from cupcap.grammar.english import sentences, tokenise
from parser_training.token_rows import Sentence, TokenRow

SHORTEST, LONGEST = 4, 60


def unlabelled(paths: list[Path]) -> Iterator[Sentence]:
    """Yield distinct sentences in random order, with fewer of those that are mostly names and numbers."""
    paragraphs = []
    for path in paths:
        with xopen(path, encoding="utf-8") as file:
            paragraphs += [line for line in file if len(line) > 40 and not line.startswith("<")]
    random.shuffle(paragraphs)
    seen = set()
    for text in paragraphs:
        for start, end in sentences(text):
            forms = [
                "--" if text[left - 1 : right + 1] == " - " else text[left:right]
                for left, right in tokenise(text, start, end)
            ]
            common = sum(form.islower() for form in forms) / len(forms)
            spoken = not {"I", "you", "we", "n't", "?", "said", "says", "told"}.isdisjoint(forms)
            wanted = spoken or random.random() < 0.7 * common**3
            if wanted and SHORTEST <= len(forms) <= LONGEST and (key := tuple(forms[:6])) not in seen:
                seen.add(key)
                yield [TokenRow(form, "", "", 0, "") for form in forms]
