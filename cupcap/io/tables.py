"""Reading delimited tables as people save them: with titles, any usual separator, quotes, and columns in any order."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import NamedTuple

from cupcap.errors import FileError
from cupcap.io.files import StrPath, read_lines

SEPARATORS = "\t;,| "
"""In order of preference. The last stands for any run of spaces."""
MAX_TITLE_LINES = 50

Row = tuple[int, list[str]]
"""A line's number, and its cells."""

_Lines = list[tuple[int, str]]

_BLANK = re.compile(r'[\s;,|]*(""[\s;,|]*)*')
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


class Table(NamedTuple):
    """A table's rows, which all have `width` cells and can be read once."""

    columns: dict[str, int]
    """Where the header has each of the known columns. It is empty if there is no header."""
    width: int
    rows: Iterator[Row]


def read_table(path: StrPath, names: Mapping[str, Collection[str]]) -> Table:
    """Open a table. `names` maps each column that may be there to other names for it.

    The header is the first line that has two of those names, whatever their case, spaces and punctuation.

    >>> from pathlib import Path
    >>> _ = Path("pairs.csv").write_text('My ratings\\n\\nScore;Sentence 1\\n7;"owls; they hoot"\\n')
    >>> table = read_table("pairs.csv", {"sentence1": [], "rating": ["score"]})
    >>> table.columns, list(table.rows)
    ({'rating': 0, 'sentence1': 1}, [(4, ['7', 'owls; they hoot'])])
    """
    lines = (line for line in read_lines(path) if not _BLANK.fullmatch(line[1]))
    if not (top := list(islice(lines, MAX_TITLE_LINES + 1))):
        raise FileError(f"{path} has no rows.")
    known = {_plain(alias): name for name, aliases in names.items() for alias in (name, *aliases)}
    for at, (number, line) in enumerate(top):
        separator = max(SEPARATORS, key=lambda separator: len(_named(split(line, separator), known)))
        header = split(line, separator)
        if _is_header(header, known, separator, top[:at], top[at + 1 :]):
            body = (row for row in chain(top[at + 1 :], lines) if row[1] != line)
            return Table(
                _columns(header, known, f"{path}, line {number}"),
                len(header),
                _rows(path, body, separator, len(header)),
            )
    separator, width = _layout([line for _, line in top])
    start = next((at for at, (_, line) in enumerate(top) if sum(map(bool, split(line, separator))) > 1), 0)
    return Table({}, width, _rows(path, chain(top[start:], lines), separator, width))


def split(line: str, separator: str) -> list[str]:
    """Cut a line into cells. A quotation mark that does not enclose a whole cell is an ordinary character.

    >>> split('"a, b",c', ","), split('"Hi," she said\\t2', "\\t")
    (['a, b', 'c'], ['"Hi," she said', '2'])
    """
    if '"' in line:
        try:
            text = line.strip().replace("\t", " ") if separator == " " else line
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True))
            return [cell.strip() for cell in cells]
        except csv.Error:
            pass
    return _split_plainly(line, separator)


def _split_plainly(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else [*map(str.strip, line.split(separator))]


def number(cell: str) -> float:
    """Read a finite number with a decimal point or comma. Raise `ValueError`, with the cause, if it is not clearly one.

    >>> number("4,5"), number("1e3")
    (4.5, 1000.0)
    """
    if not (cell.isdecimal() or _NUMBER.fullmatch(cell)):
        raise ValueError(f'"{cell}" is not a number' if cell else "the number is missing")
    if "," in cell and re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell):
        raise ValueError(f'the comma in "{cell}" could mark decimals or thousands. Write it without, or with a point')
    if abs(value := float(cell.replace(",", "."))) == float("inf"):
        raise ValueError(f'"{cell}" is too large')
    return value


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _named(cells: list[str], known: dict[str, str]) -> list[tuple[str, int]]:
    return [(known[name], at) for at, name in enumerate(map(_plain, cells)) if name in known]


def _is_header(cells: list[str], known: dict[str, str], separator: str, above: _Lines, below: _Lines) -> bool:
    """A title or a row of data may hold some names too, but it is mostly other things or has another layout."""
    named = {name for name, _ in _named(cells, known)}
    if len(named) < 2 or (len(named) < 3 and len(cells) > 2 and any(map(_NUMBER.fullmatch, cells))):
        return False
    if len(named) < len(cells) and any(sum(map(bool, split(line, separator))) == len(cells) for _, line in above):
        return False
    if not below or (len(named) == len(cells) > 2 and separator != " "):
        return True
    following = split(below[0][1], separator)
    spaced_title = separator == " " and len(following) != len(cells) and len(named) < len(cells)
    return len(following) > 1 and not spaced_title and len(_named(following, known)) <= len(named)


def _columns(header: list[str], known: dict[str, str], where: str) -> dict[str, int]:
    columns: dict[str, int] = {}
    for name, at in _named(header, known):
        if (other := columns.setdefault(name, at)) != at:
            raise FileError(f'{where}: "{header[other]}" and "{header[at]}" could both be the {name}. Rename one.')
    return columns


def _layout(lines: list[str]) -> tuple[str, int]:
    """Choose the separator that most lines have, and the usual number of cells."""
    for separator in SEPARATORS:
        widths = Counter(width for line in lines if (width := len(split(line, separator))) > 1)
        if 2 * widths.total() >= len(lines):
            # Empty cells at the end of a line go with its tabs.
            return separator, max(widths) if separator == "\t" and len(widths) < 3 else widths.most_common(1)[0][0]
    return " ", 1


def _rows(path: StrPath, lines: Iterable[tuple[int, str]], separator: str, width: int) -> Iterator[Row]:
    for line_number, line in lines:
        cells = split(line, separator)
        if len(cells) != width:
            if len(plain := _split_plainly(line, separator)) == width:
                cells = plain
            elif len(cells) > width and not any(cells[width:]):
                del cells[width:]
            elif 1 < len(cells) < width and separator == "\t":
                cells += [""] * (width - len(cells))
            else:
                raise FileError(
                    f"{path}, line {line_number}: expected {width} cells, but found {len(cells)}. "
                    "Use one separator throughout, quote any cell that contains it, and keep each row on one line."
                )
        yield line_number, cells
