"""Lexicon files, as people save them."""

import re
from collections.abc import Iterable
from itertools import chain, pairwise

from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, FileError
from cupcap.grammar.pregroup.order import Order
from cupcap.io.collector import uncollected
from cupcap.io.files import StrPath, read_lines
from cupcap.io.tables import Row, below_title, cut, open_table, plain, split

_SEPARATORS = "\t;,"
_COMMENT = re.compile(r"\s#.*")
_ENTRY = re.compile(r"""(.+):\s*+("[^":]+"|[^\t,;":]+)""")
# Prose, which ends in a word too long to be a basic type whose colon was forgotten.
_TITLE = re.compile(r'"?[^\t,;:@^<≤→←/\\]*?(?<![.\w])\w{4,}[.)]?"?[,;\t]*')
_ORDERING = re.compile("<=|≤")
_HEADINGS = {"word": ["words", "token"], "type": ["types", "category"]}


@uncollected
def read_lexicon(path: StrPath) -> tuple[dict[str, list[str]], list[tuple[Ty, Ty]]]:
    """Return the types of each word, as written, and the pairs of the order."""
    columns, rows = _rows(path)
    words: dict[str, list[str]] = {}
    order = Order()
    for number, cells in rows:
        try:
            _read_row(cells, columns, words, order)
        except CupcapError as error:
            raise FileError.at(path, number, str(error)) from None
    if not words:
        raise FileError(f'{path} lists no words. A lexicon has a line such as "owls: n" for each.')
    return words, order.pairs


def _rows(path: StrPath) -> tuple[list[str], Iterable[Row]]:
    """Return the names of the columns, and the rows. Without a header, each line may have a colon or be cells."""
    lines = [(number, _COMMENT.sub("", line).strip(" ")) for number, line in read_lines(path)]
    lines = [(number, line) for number, line in lines if line.strip(',;" \t') and not line.lstrip().startswith("#")]
    table = open_table(lines, str(path), _HEADINGS, _SEPARATORS)
    if table.columns.keys() == _HEADINGS.keys():
        return table.names, chain((row for row in table.above if _ORDERING.search(row[1][0])), table.rows)
    rows = ((number, _cells(number, line.strip(), table.separator)) for number, line in lines)
    return [*_HEADINGS], below_title(rows, _is_title)


def _is_title(cells: list[str]) -> bool:
    return bool(_TITLE.fullmatch(",".join(cells))) or [*map(plain, cells)] in (["word", "type"], ["words", "types"])


def _cells(number: int, line: str, separator: str) -> list[str]:
    """Split a line at its last colon, or as a row of a spreadsheet."""
    line = line.rstrip(",;\t ")
    if match := _ENTRY.fullmatch(line) or _ENTRY.fullmatch(_unquoted(line)):
        return [_unquoted(cell.strip()) for cell in match.groups()]
    return split(line, separator) if '"' not in line else next(cut([(number, line)], separator))[1]


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _read_row(cells: list[str], columns: list[str], words: dict[str, list[str]], order: Order) -> None:
    filled = [cell for cell in cells if cell]
    if len(filled) == 1 and len(types := _ORDERING.split(filled[0].strip('"'))) > 1:
        for lower, upper in pairwise(types):
            order.add(lower, upper)
        return
    entry = dict(zip(columns, cells, strict=False))
    if not (entry.get("word") and entry.get("type")) or any(cells[len(columns) :]) or ": " in entry["word"]:
        raise FileError('Expected "word: type" or "a <= b". Give a word a line for each type, and a comment a #.')
    Ty.parse(entry["type"])
    words.setdefault(entry["word"], []).append(entry["type"])
