"""Sentences in a spreadsheet's CSV or TSV file."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from cupcap.errors import FileError

_HEADINGS = {"sentence", "sentences", "text"}
_ROWS_ABOVE_HEADER = 10


def table_sentences(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, str | FileError]]:
    """Yield the line number and, twice, the sentence of each row; or an error in place of the second.

    The sentences are in the column headed "sentence" or "text". A table without that heading must have one column.

    >>> [row[:2] for row in table_sentences(enumerate(["id;Sentence", '7;"owls hoot"'], 1))]
    [(2, 'owls hoot')]
    """
    rest = (entry for entry in lines if entry[1].strip(',;"\t '))
    head = list(islice(rest, _ROWS_ABOVE_HEADER))
    skipped, separator, column, width = _find_header([line for _, line in head])
    numbers: list[int] = []

    def numbered() -> Iterator[str]:
        for number, line in chain(head[skipped:], rest):
            numbers.append(number)
            yield line + "\n"

    rows = csv.reader(numbered(), delimiter=separator, skipinitialspace=True, strict=separator != "\t")
    while True:
        numbers.clear()
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            yield numbers[0], "", FileError(f"This row's quotes are broken: {error}.")
            continue
        text = " ".join(cells[column].split()) if column < len(cells) else ""
        if any(cell.strip() for cell in cells[width:]):
            advice = (
                "Quote the sentence" if skipped else 'Head the column of sentences "sentence", or name the file .txt'
            )
            yield numbers[0], text, FileError(f"This row has {len(cells)} cells, not {width}. {advice}.")
        else:
            yield numbers[0], text, text or FileError("This row has no sentence.")


def _find_header(lines: list[str]) -> tuple[int, str, int, int]:
    """Return the number of rows above the data, the separator, the column of sentences and the number of columns."""
    for at, line in enumerate(lines):
        for separator in sorted(",;\t", key=line.count, reverse=True):
            headings = [cell.strip('" ').casefold() for cell in line.split(separator)]
            if found := [column for column, heading in enumerate(headings) if heading in _HEADINGS]:
                return at + 1, separator, found[0], len(headings)
    return 0, max(",;\t", key="".join(lines).count), 0, 1
