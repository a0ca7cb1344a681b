"""Lexicon files, as people save them."""

import re
from itertools import pairwise

from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, FileError
from cupcap.grammar.pregroup.order import Order
from cupcap.io.collector import uncollected
from cupcap.io.files import StrPath, read_lines
from cupcap.io.tables import split

_SEPARATORS = "\t;,"
_COMMENT = re.compile(r"\s#.*")
_ENTRY = re.compile(r"""(.+):\s*+("[^":]+"|[^\t,;":]+)""")
# Prose, which ends in a word too long to be a basic type whose colon was forgotten.
_TITLE = re.compile(r'"?[^\t,;:@^<≤→←/\\]*?(?<![.\w])\w{4,}[.)]?"?[,;\t]*')
_ORDERING = re.compile("<=|≤")
_HEADINGS = {"word": "word", "words": "word", "token": "word", "type": "type", "types": "type", "category": "type"}


@uncollected
def read_lexicon(path: StrPath) -> tuple[dict[str, list[str]], list[tuple[Ty, Ty]]]:
    """Return the types of each word, as written, and the pairs of the order."""
    lines = [(number, line.lstrip(" ")) for number, line in read_lines(path)]
    lines = [(number, line) for number, line in lines if line.strip(',;" \t') and not line.lstrip().startswith("#")]
    columns, separator = _find_header(lines)
    words: dict[str, list[str]] = {}
    order = Order()
    for number, line in lines:
        try:
            _read_line(line, columns, separator, words, order)
        except CupcapError as error:
            raise FileError(f"{path}, line {number}: {error}") from None
    if not words:
        raise FileError(f'{path} lists no words. A lexicon has a line such as "owls: n" for each.')
    return words, order.pairs


def _find_header(lines: list[tuple[int, str]]) -> tuple[list[str], str]:
    """Take a title and a row of headings off the top, if they are there. Return the columns and their separator."""
    for at, (_, line) in enumerate(lines[:5]):
        headings = [_HEADINGS.get(cell.casefold(), "") for cell in _cells(line)]
        if "word" in headings and "type" in headings:
            del lines[: at + 1]
            return headings, "" if ":" in line else max(_SEPARATORS, key=line.count)
    if len(lines) > 1 and _TITLE.fullmatch(lines[0][1]):
        del lines[0]
    return ["word", "type"], ""


def _cells(line: str) -> list[str]:
    """Split a line at its last colon, or as a row of a spreadsheet."""
    line = line.rstrip(",;\t ")
    if match := _ENTRY.fullmatch(line) or _ENTRY.fullmatch(_unquoted(line)):
        return [_unquoted(cell.strip()) for cell in match.groups()]
    return next((cells for separator in _SEPARATORS if len(cells := split(line, separator)) > 1), [line])


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _read_line(line: str, columns: list[str], separator: str, words: dict[str, list[str]], order: Order) -> None:
    line = _COMMENT.sub("", line).rstrip()
    if not (separator and len(cells := split(line, separator)) > 1):
        cells = _cells(line.strip())
    filled = [cell for cell in cells if cell]
    if len(filled) == 1 and len(chain := _ORDERING.split(filled[0].strip('"'))) > 1:
        for lower, upper in pairwise(chain):
            order.add(lower, upper)
        return
    entry = dict(zip(columns, cells, strict=False))
    if not (entry.get("word") and entry.get("type")) or any(cells[len(columns) :]) or ": " in entry["word"]:
        raise FileError('Expected "word: type" or "a <= b". Give a word a line for each type, and a comment a #.')
    Ty.parse(entry["type"])
    words.setdefault(entry["word"], []).append(entry["type"])
