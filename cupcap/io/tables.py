"""The one reader of delimited tables: their separator, their title, their header and their records."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain, dropwhile, islice, tee
from statistics import median_high
from typing import NamedTuple

from cupcap.errors import FileError, LimitError
from cupcap.io.files import Lines, StrPath, name_of, read_lines

SEPARATORS = "\t;,| "
"""In order of preference. The last stands for any run of spaces and tabs."""
MAX_TITLE_LINES = 50

Row = tuple[int, list[str]]
"""The number of a record's first line, and its cells."""

_BLANK = " \t;,|"
_DIALECTS = {mark: csv.reader([], delimiter=mark, skipinitialspace=True, strict=True).dialect for mark in SEPARATORS}
_DOUBTFUL_LINES = 3
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


class Table(NamedTuple):
    """A table that is open. Its rows can be read once, and leave out the header, what is above it, and empty rows."""

    where: str
    """What messages call the file."""
    separator: str
    width: int
    header: list[str]
    """Empty if there is none."""
    names: list[str]
    """The known name of each cell of the header, or ""."""
    above: list[Row]
    rows: Iterator[Row]

    @property
    def columns(self) -> dict[str, int]:
        """Where the header has each known name. It must not have one twice."""
        found: dict[str, int] = {}
        for at, name in enumerate(self.names):
            if name and (other := found.setdefault(name, at)) != at:
                raise FileError(
                    f'{self.where}: "{self.header[other]}" and "{self.header[at]}" could both be the {name}. '
                    "Rename one."
                )
        return found


class DoubtfulHeader(FileError):
    """A line names the columns, but what is above it looks like rows and not like a title."""


def read_table(path: StrPath, names: Mapping[str, Collection[str]], padded_to: int = 0) -> Table:
    """Open a file whose rows must all have the same width. `names` maps each known column to other names for it.

    With `padded_to`, it has at least so many columns, and a row of two cells or more may leave out its last ones.

    >>> from pathlib import Path
    >>> _ = Path("pairs.csv").write_text('My ratings\\n\\nScore;Sentence 1\\n7;"owls; they hoot"\\n')
    >>> table = read_table("pairs.csv", {"sentence1": [], "rating": ["score"]})
    >>> table.columns, list(table.rows)
    ({'rating': 0, 'sentence1': 1}, [(4, ['7', 'owls; they hoot'])])
    """
    table = open_table(read_lines(path), name_of(path), names)
    if not table.width:
        raise FileError(f"{table.where} has no rows.")
    rows = table.rows
    if not table.header:
        rows = below_title(rows, lambda cells: sum(map(bool, cells)) < 2)
    table = table._replace(width=max(table.width, padded_to))
    return table._replace(rows=_regular(rows, table, bool(padded_to)))


def open_table(
    lines: Lines,
    where: str,
    names: Mapping[str, Collection[str]],
    separators: str = SEPARATORS,
    least: int = 2,
    promised: bool = False,
) -> Table:
    """Find the layout of numbered lines. A row that has too many cells or too few is the caller's to judge.

    The header has at `least` so many of the `names`, whatever their case, spaces and punctuation. If the user has
    `promised` that there is one, whatever is just above it is a title.
    """
    known = {plain(alias): name for name, aliases in names.items() for alias in (name, *aliases)}
    lines, samples = sample(lines, separators)
    above: list[Row] = []
    header: list[str] = []
    if found := _find_header(samples, known, least, promised, where):
        separator, at = found
        above, (start, header) = samples[separator][:at], samples[separator][at]
        width = len(header)
    else:
        separator, start = find_separator(samples), 0
        widths = [len(trimmed(cells)) for _, cells in samples[separator]]
        # Empty cells at the end of a row may be left out, so the wider wins a tie.
        width = max(widths, key=lambda width: (width > 1 or separator != "\t", widths.count(width), width), default=0)
    if width == 1:
        separator = _stray_separator(samples, start) or separator
    rows = cut(dropwhile(lambda line: line[0] < start, lines), separator, width, where)
    if header:
        next(rows)
    # One column's empty cell is written "", and is a record. Joined files repeat their header.
    rows = (row for row in rows if (row[1] if width == 1 else any(row[1]) and row[1] != header))
    return Table(where, separator, width, header, [known.get(plain(cell), "") for cell in header], above, rows)


def cut(lines: Lines, separator: str, width: int = 0, where: str = "") -> Iterator[Row]:
    """Cut lines into records as the `csv` module does. A blank line has no cells.

    Quotation marks that do not enclose whole cells are ordinary characters. Files with tabs or spaces seldom quote,
    so there they are also ordinary if they would join lines or cells that have the table's `width` as they stand.

    >>> [*cut(enumerate(['"a, b",c', '"d', 'e",f', '"Hi" she said,g']), ",")]
    [(0, ['a, b', 'c']), (1, ['d\\ne', 'f']), (3, ['"Hi" she said', 'g'])]
    """
    stream = tee(lines)[0]
    for number, line in stream:
        if '"' not in line:
            yield number, split(line, separator) if line.strip(_BLANK) else []
            continue
        try:
            # Most records have one line, and then there is no need to look ahead.
            cells, further = _record([line], separator)
        except csv.Error:
            cells = []
        if not cells or (width and len(cells) != width):
            cells, further = _odd_record(number, line, tee(stream)[1], separator, width, where)
        yield number, cells
        for _ in range(further):
            next(stream)


def _record(texts: Iterable[str], separator: str) -> tuple[list[str], int]:
    """Return the cells of the first record, and how many lines it has after its first."""
    if separator == " ":
        texts = [next(iter(texts)).strip(" \t\n").replace("\t", " ")]
    reader = csv.reader(texts, _DIALECTS[separator])
    return [*map(str.strip, next(reader))], reader.line_num - 1


def _odd_record(number: int, line: str, below: Lines, separator: str, width: int, where: str) -> tuple[list[str], int]:
    """Read a record that goes on below, or else take its line's quotation marks for ordinary characters."""
    bare = split(line, separator)
    fits = separator in "\t " and len(bare) == width > 1
    below, again = tee(below)
    try:
        cells, further = _record((f"{text}\n" for _, text in chain([(number, line)], below)), separator)
    except csv.Error as error:
        if width and "limit" in str(error) and not fits:
            raise LimitError.at(
                where,
                number,
                f"a quotation mark opens a cell that runs past the limit of "
                f"{csv.field_size_limit():,} characters. Close the quotation.",
            ) from None
        return bare, 0
    if fits and all(len(split(text, separator)) == width for _, text in islice(again, further) if text):
        return bare, 0
    return cells, further


def split(line: str, separator: str) -> list[str]:
    """Cut a line at every separator, whatever its quotation marks."""
    return line.split() if separator == " " else [*map(str.strip, line.split(separator))]


def sample(lines: Lines, separators: str = SEPARATORS) -> tuple[Lines, dict[str, list[Row]]]:
    """Return the lines, still unread, and the first records that each separator would give."""
    lines, *copies = tee(lines, len(separators) + 1)
    return lines, {
        separator: [*islice((row for row in cut(copy, separator) if any(row[1])), MAX_TITLE_LINES + 2)]
        for separator, copy in zip(separators, copies, strict=True)
    }


def find_separator(
    samples: Mapping[str, list[Row]], merit: Callable[[list[str]], int] = lambda cells: len(cells) > 1
) -> str:
    """Choose the separator whose usual row has most merit. The first half of a sample may be a title."""

    def usual(separator: str) -> int:
        rows = samples[separator]
        return median_high([merit(cells) for _, cells in rows[(len(rows) - 1) // 2 :]] or [0])

    return max(samples, key=usual)


def below_title(rows: Iterable[Row], is_title: Callable[[list[str]], bool]) -> Iterator[Row]:
    """Leave out a title that has no header under it. If nothing else follows, it was no title."""
    rows = iter(rows)
    top = [*islice(rows, MAX_TITLE_LINES + 1)]
    return chain([*dropwhile(lambda row: is_title(row[1]), top)] or top, rows)


def trimmed(cells: list[str]) -> list[str]:
    """Leave out the empty cells at the end of a row."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def plain(name: str) -> str:
    """Reduce a heading to its letters and digits, in lower case."""
    return re.sub(r"[\W_]", "", name).casefold()


def is_number(cell: str) -> bool:
    """Whether a cell is a number, with a decimal point or comma."""
    return bool(_NUMBER.fullmatch(cell))


def has_decimal_commas(cells: Collection[str]) -> bool:
    """Whether these cells show that a comma marks decimals: some comma must, and no point must."""
    comma, point = (any(mark in cell and is_number(cell) and not is_grouped(cell) for cell in cells) for mark in ",.")
    return comma and not point


def is_grouped(cell: str) -> bool:
    """Whether the point or comma in a number could mark thousands."""
    return bool(_THOUSANDS.fullmatch(cell))


def number(cell: str, decimal_commas: bool = False) -> float:
    """Read a finite number with a decimal point or comma. Raise `ValueError`, with the cause, if it is not clearly one.

    >>> number("4,5"), number("1e3"), number("1,200", decimal_commas=True)
    (4.5, 1000.0, 1.2)
    """
    if not (cell.isdecimal() or _NUMBER.fullmatch(cell)):
        raise ValueError(f'"{cell[:50]}" is not a number' if cell else "the number is missing")
    if ("." if decimal_commas else ",") in cell and is_grouped(cell):
        raise ValueError(f'"{cell}" could have decimals or thousands. Write it without thousands, or add a decimal')
    if abs(value := float(cell.replace(",", "."))) == float("inf"):
        raise ValueError(f'"{cell[:50]}" is too large')
    return value


def _find_header(
    samples: Mapping[str, list[Row]], known: Mapping[str, str], least: int, promised: bool, where: str
) -> tuple[str, int] | None:
    """Return the separator and the place of the line that has most names and is laid out as a header."""
    best, found, doubt = (0, False, False), None, None
    for separator, rows in samples.items():
        named = [sum(plain(cell) in known for cell in cells) for _, cells in rows] + [0]
        for at, (number, cells) in enumerate(rows[: MAX_TITLE_LINES + 1]):
            only_names = named[at] == sum(map(bool, cells))
            merit = named[at], len(trimmed(cells)) > 1, len(cells) > 1
            if named[at] < least or merit <= best:
                continue
            below = [cells for _, cells in rows[at + 1 : at + 6]]
            # A title may hold names too, but no more than the header under it.
            if named[at + 1] >= named[at] and below[0] != cells and not promised:
                continue
            if not (only_names or _fits(cells, below, separator, promised or named[at] > 2)):
                continue
            alike = _rows_above(rows, at)
            if not alike or (promised and alike <= _DOUBTFUL_LINES):
                best, found = merit, (separator, at)
            elif only_names and alike <= _DOUBTFUL_LINES:
                doubt = number
    if doubt and not found:
        raise DoubtfulHeader.at(
            where,
            doubt,
            "this may be the header, but what is above it looks like rows. "
            "If that is a title, put a blank line under it.",
        )
    return found


def _fits(cells: list[str], below: list[list[str]], separator: str, may_have_numbers: bool) -> bool:
    """Whether a line that has other things besides names could head the rows below it, as prose or data could not."""
    if not may_have_numbers and any(map(is_number, cells)):
        return False
    if separator == " ":
        return not below or len(below[0]) == len(cells)
    return separator == "\t" or 2 * sum(len(row) > 1 for row in below) >= len(below)


def _rows_above(rows: list[Row], at: int) -> int:
    """Count the lines above a header that look like the first row below it, unless a blank line sets them apart."""
    (number, header), (next_number, first) = rows[at], rows[min(at + 1, len(rows) - 1)]
    if 0 < at <= _DOUBTFUL_LINES and number - rows[at - 1][0] > 1 >= next_number - number:
        return 0
    shapes = [[*map(is_number, trimmed(cells))] for _, cells in rows[:at] if not cells[0].startswith(("#", "sep="))]
    return shapes.count([*map(is_number, first + [""] * len(header))][: len(trimmed(header))])


def _stray_separator(samples: Mapping[str, list[Row]], start: int) -> str | None:
    """In one column, an unquoted comma or semicolon parts cells unless it is written as prose and numbers have it."""
    whole = {number: cells[0] for number, cells in samples["\t"] if number >= start}
    for mark in ",;":
        unspaced = re.compile(rf"(?<!\d){mark}\w|{mark}[^\W\d]")
        if any(len(cells) > 1 and unspaced.search(whole.get(number, "")) for number, cells in samples[mark]):
            return mark
    return None


def _regular(rows: Iterable[Row], table: Table, is_padded: bool) -> Iterator[Row]:
    # Empty cells at the end of a line go with its tabs.
    width, may_be_short = table.width, is_padded or table.separator == "\t"
    for row in rows:
        line, cells = row
        if len(cells) != width:
            if any(cells[width:]) or (len(cells) < width and (not may_be_short or len(cells) < 2)):
                raise FileError.at(
                    table.where,
                    line,
                    f"expected {width} cells, but found {len(cells)}. "
                    "Use one separator throughout, and quote any cell that contains it.",
                )
            cells[:] = (cells + [""] * width)[:width]
        yield row
