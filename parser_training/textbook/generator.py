"""Draw sentences, with their trees, from the grammar in `rules.txt`."""

import argparse
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from parser_training import token_rows
from parser_training.augment import capital, no_punctuation, no_stop, recase, without
from parser_training.made_clauses import join, leaf
from parser_training.textbook.word_stock import WordStock, sections
from parser_training.token_rows import Sentence

LONGEST = 16
RARE = 0.2
"""How often an item marked with a question mark is there."""

_GAP = "_"
_ITEM = re.compile(r"(\?(?!:))?([^(/]+)(?:\((.+)\))?(?:/(.+))?")
_NUMBERS = ("one", "many")
_ACCUSATIVES = {"I": "me", "he": "him", "she": "her", "we": "us", "they": "them"}

Parts = list[tuple[Sentence, str]]


class Item(NamedTuple):
    body: "str | list[Item]"
    form: str | None = None
    relation: str = "root"
    is_rare: bool = False


def _row(pieces: Iterator[str]) -> list[Item]:
    """Read items up to the end of a line or a closing brace, which is kept as the last."""
    row = []
    for piece in pieces:
        if piece == "{":
            *inner, close = _row(pieces)
            row.append(close._replace(body=inner))
        elif match := _ITEM.fullmatch(piece):
            row.append(Item(match[2], match[3], match[4] or "root", bool(match[1])))
            if match[2] == "}":
                break
    return row


class SentenceMaker:
    """Expands symbols. It remembers the sentence's tense, its latest verb, and the partners that are still to come."""

    def __init__(self, stock: WordStock) -> None:
        self.stock = stock
        self.rules = {
            heading: [(float(weight), _row(iter(pieces))) for weight, *pieces in map(str.split, lines)]
            for heading, lines in sections("rules.txt").items()
        }
        self.is_past, self.verb = False, ""
        self.partners: list[tuple[str, str]] = []

    def sentence(self) -> Sentence:
        """Draw a text, the shorter ones more often, and write it in one of the ways that people do."""
        while True:
            self.is_past = random.random() < 0.35
            drawn = join(*self._expand("text", "one", "root"))
            if len(drawn) <= random.randint(LONGEST // 2, LONGEST):
                return _typed(_agreeing(drawn))

    def _expand(self, body: str, form: str, relation: str) -> Parts:
        if rules := self.rules.get(body, []) + self.rules.get(f"{body} {form}", []):
            weights, rows = zip(*rules, strict=True)
            return self._phrase(random.choices(rows, weights)[0], form, random.choice(_NUMBERS), relation)
        return [(self._word(body, form), relation)]

    def _phrase(self, row: list[Item], form: str, number: str, relation: str) -> Parts:
        parts: Parts = []
        for item in row:
            if item.body == "_" or (item.is_rare and random.random() > RARE):
                continue
            if isinstance(item.body, list):
                parts += self._phrase(item.body, form, number, item.relation)
            else:
                own = {"$": form, "#": number}.get(item.form or "", item.form) or random.choice(_NUMBERS)
                parts += self._expand(item.body, own, item.relation)
        if row[0].body == "_":
            return parts
        return [(_fronted(parts) if parts[0][1] == "front" else join(*parts), relation)]

    def _word(self, name: str, form: str) -> Sentence:
        if name == "gap":
            return leaf(_GAP, "PRON")
        if ":" in name:
            words, tag = name.rsplit(":", 1)
            return leaf(random.choice(words.split("|")), tag)
        if name == "partner":
            tag, base = self.partners.pop()
        elif name == "suited":
            tag, base = "NOUN", random.choice(self.stock.objects.get(self.verb) or self.stock.classes["being"][1])
        else:
            tag, choices = self.stock.classes[name]
            base, _, partner = random.choice(choices).partition("_")
            if partner:
                self.partners.append(("ADP" if tag == "VERB" else tag, partner))
                form = form if tag == "VERB" else "one"
        if tag == "VERB":
            self.verb = base
        return [self.stock.inflect(base, tag, form, self.is_past != (random.random() < 0.08))]


def _fronted(parts: Parts) -> Sentence:
    """Give the first part the place in the tree of the gap. If it is a gap too, a stranded preposition takes it."""
    filler = parts[0][0]
    sentence = join(*parts)
    gap = max(index for index, token in enumerate(sentence) if token.form == _GAP)
    heirs = [index for index, token in enumerate(sentence) if token.relation == "front"]
    if filler[0].form == _GAP:
        heirs = [index for index, token in enumerate(sentence) if token.head == gap]
    for heir in heirs:
        sentence = [token._replace(head=heir) if token.head == gap else token for token in sentence]
        sentence[heir] = sentence[heir]._replace(head=sentence[gap].head, relation=sentence[gap].relation)
    return without(sentence, lambda token: token.form == _GAP)


def _agreeing(sentence: Sentence) -> Sentence:
    """Settle what the rules leave out: "an", "I am", "him", and the label of a passive's subject."""
    passives = {token.head for token in sentence if token.relation == "aux:pass"}
    first_person = {token.head for token in sentence if token.form == "I" and token.relation == "nsubj"}
    settled = []
    for token, after in zip(sentence, [*sentence[1:], sentence[0]], strict=True):
        if token.form == "a" and after.form[0] in "aeiou":
            settled.append(token._replace(form="an"))
        elif token.form in ("are", "were") and token.head in first_person:
            settled.append(token._replace(form="am" if token.form == "are" else "was"))
        elif token.form in _ACCUSATIVES and "nsubj" not in (token.relation, sentence[token.head].relation):
            settled.append(token._replace(form=_ACCUSATIVES[token.form]))
        elif token.relation == "nsubj" and token.head in passives:
            settled.append(token._replace(relation="nsubj:pass"))
        else:
            settled.append(token)
    return settled


def _typed(sentence: Sentence) -> Sentence:
    """Keep or lose the capitals, the stop and the commas."""
    chance = random.random()
    if chance < 0.45:
        sentence = no_punctuation(sentence) if chance < 0.1 else no_stop(sentence) if chance < 0.42 else sentence
        return recase(sentence, str.lower)
    sentence = no_stop(sentence) if chance < 0.68 else sentence
    return sentence if chance < 0.52 else [sentence[0]._replace(form=capital(sentence[0].form)), *sentence[1:]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labelled", type=Path, nargs="+", required=True, help="CoNLL-U to take words from")
    parser.add_argument("--sentences", type=int, default=20)
    args = parser.parse_args()
    generator = SentenceMaker(WordStock(sentence for path in args.labelled for sentence in token_rows.read(path)))
    print(*(token_rows.block(generator.sentence()) for _ in range(args.sentences)), sep="", end="")
