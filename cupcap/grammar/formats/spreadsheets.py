"""Sentences in a spreadsheet's CSV or TSV file, streamed so that a bad row leaves the rest."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from cupcap.errors import FileError
from cupcap.io.tables import MAX_TITLE_LINES, split

HEADING = r"(?:sentence|text)(?:s|[ _]?[12ab])?"

_SEPARATORS = "\t;,"
_LINES_IN_A_ROW = 20
_TITLE_LINES = 3


class _Layout(NamedTuple):
    above: int
    separator: str
    columns: list[int]
    width: int


def table_sentences(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, str | FileError]]:
    """Yield each sentence's line number and its text twice, or its error in place of the second.

    The sentences are in the columns headed "sentence" or "text", or "sentence 1" and "sentence 2". Without a header,
    a table has one column, or two of several words each.

    >>> [row[:2] for row in table_sentences(enumerate(["id;Sentence", '7;"owls hoot"'], 1))]
    [(2, 'owls hoot')]
    """
    rest = (entry for entry in lines if entry[1].strip(_SEPARATORS + '" '))
    top = list(islice(rest, MAX_TITLE_LINES + 1))
    above, separator, columns, width = _layout([line for _, line in top])
    advice = "Quote the sentence" if above else 'Head the column of sentences "sentence", or name the file .txt'
    for number, row in _whole_rows(chain(top[above:], rest), separator):
        cells = split(row, separator)
        for column in columns:
            text = " ".join(cells[column].split()) if column < len(cells) else ""
            if any(cells[width:]):
                yield number, text, FileError(f"This row has {len(cells)} cells, not {width}. {advice}.")
            else:
                yield number, text, text or FileError("This row has no sentence.")


def _layout(lines: list[str]) -> _Layout:
    for at, line in enumerate(lines):
        separator = max(_SEPARATORS, key=line.count)
        cells = split(line, separator)
        columns = [column for column, cell in enumerate(cells) if re.fullmatch(HEADING, cell, re.IGNORECASE)]
        # In a single column, "text" further down is a sentence of one word.
        if columns and (len(cells) > 1 or at < _TITLE_LINES):
            return _Layout(at + 1, separator, columns, len(cells))
    separator = max(_SEPARATORS, key=lambda separator: sum(len(split(line, separator)) > 1 for line in lines))
    rows = [split(line, separator) for line in lines]
    pairs = [cells for cells in rows if len(cells) == 2 and all(" " in cell for cell in cells)]
    # An unquoted comma is as likely to be inside one sentence as between two.
    if 2 * len(pairs) > len(rows) and (separator == "\t" or lines[0].startswith('"')):
        return _Layout(0, separator, [0, 1], 2)
    return _Layout(0, separator, [0], 1)


def _whole_rows(lines: Iterator[tuple[int, str]], separator: str) -> Iterator[tuple[int, str]]:
    """Join the lines of a quoted cell. A quotation mark that no line closes as a cell is an ordinary character."""
    opens = re.compile(rf'(^|{separator}) *"([^"]|"")*+$')
    closes = re.compile(rf'([^"]|"")*+"($|{separator})')
    ahead: deque[tuple[int, str]] = deque()
    while entry := ahead.popleft() if ahead else next(lines, None):
        number, row = entry
        if row.count('"') % 2 and opens.search(row):
            ahead += islice(lines, _LINES_IN_A_ROW - len(ahead))
            size = next((size for size, (_, line) in enumerate(ahead, 1) if line.count('"') % 2), 0)
            if size and closes.match(" ".join(tail := [line for _, line in islice(ahead, size)])):
                row = " ".join([row, *tail])
                ahead = deque(islice(ahead, size, None))
        yield number, row
