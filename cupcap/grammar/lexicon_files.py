"""Lexicon files, as people save them."""

import csv
import re
from itertools import pairwise

from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, FileError
from cupcap.files import StrPath, read_lines
from cupcap.grammar.order import Order

_COMMENT = re.compile(r"\s#[^:]*$|\s#\s.*")
_ORDERING = re.compile("<=|≤")
_HEADINGS = {"word": "word", "words": "word", "token": "word", "type": "type", "types": "type", "category": "type"}


def read_lexicon(path: StrPath) -> tuple[dict[str, list[str]], list[tuple[Ty, Ty]]]:
    """Return the types of each word, as written, and the pairs of the order."""
    lines = [(number, line.strip()) for number, line in read_lines(path)]
    lines = [(number, line) for number, line in lines if line.strip(',;" \t') and not line.startswith("#")]
    columns = _find_header(lines)
    words: dict[str, list[str]] = {}
    order = Order()
    for number, line in lines:
        try:
            _read_line(line, columns, words, order)
        except CupcapError as error:
            raise FileError(f"{path}, line {number}: {error}") from None
    if not words:
        raise FileError(f'{path} lists no words. A lexicon has a line such as "owls: n" for each.')
    return words, order.pairs


def _find_header(lines: list[tuple[int, str]]) -> list[str]:
    """Take a title and a row of headings off the top, if they are there, and return the columns."""
    for at, (_, line) in enumerate(lines[:5]):
        headings = [_HEADINGS.get(cell.casefold(), "") for cell in _cells(line)]
        if "word" in headings and "type" in headings:
            del lines[: at + 1]
            return headings
    return ["word", "type"]


def _cells(line: str) -> list[str]:
    """Split a line at its last colon, or as a row of a spreadsheet."""
    word, colon, ty = line.rstrip(",;\t ").rpartition(":")
    if colon and word and not re.search('[\t,;"]', ty.strip()):
        return [word.strip(), ty.strip()]
    for separator in "\t;,":
        try:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            cells = line.split(separator)
        if len(cells) > 1:
            return [cell.strip() for cell in cells]
    return [line]


def _read_line(line: str, columns: list[str], words: dict[str, list[str]], order: Order) -> None:
    line = _COMMENT.sub("", line).strip()
    if ":" not in line and len(chain := _ORDERING.split(line.strip(',;" \t'))) > 1:
        for lower, upper in pairwise(chain):
            order.add(lower, upper)
        return
    cells = _cells(line)
    entry = dict(zip(columns, cells, strict=False))
    if not (entry.get("word") and entry.get("type")) or any(cells[len(columns) :]):
        raise FileError('Expected "word: type" or "a <= b". Give a word a line for each type, and a comment a #.')
    Ty.parse(entry["type"])
    words.setdefault(entry["word"], []).append(entry["type"])
