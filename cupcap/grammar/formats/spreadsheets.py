"""Which cells of a table are sentences. Each record gives the same number of them, or errors in their place."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from cupcap.errors import FileError
from cupcap.io.files import Lines
from cupcap.io.tables import MAX_TITLE_LINES, DoubtfulHeader, Row, Table, open_table, plain, trimmed

_SEPARATORS = "\t;,|"
_HEADINGS = {
    "sentence": ["sentences", "text", "texts"],
    "sentence 1": ["sentence a", "text 1", "text a", "premise"],
    "sentence 2": ["sentence b", "text 2", "text b", "hypothesis"],
}
_HEADING_WORDS = 4
_CONTENTS = "(answer|comment|description|feedback|message|opinion|question|remark|response|review|sentence|text)s?"
# A long heading is a question, a prompt, a phrase that names what the cells hold, or a title in capitals.
_HEADING_SIGNS = [
    re.compile(sign)
    for sign in (
        r"(?i)^(what|which|who|why|how|where|your|please)\b",
        r"[?:]$",
        rf"(?i)^{_CONTENTS}\b|\b{_CONTENTS}$",
        r"^([A-Z]\S* )+([a-z]{1,3} )*([A-Z]\S* )*[A-Z]\w*$",
    )
]

_Sentence = tuple[int, str, str | FileError]


def table_sentences(
    lines: Lines, where: str = "The table", columns: Sequence[str] = (), header: bool = True, pairs: bool = False
) -> Iterator[_Sentence]:
    """Yield each sentence's line number and its text twice, or its error in place of the second.

    `columns` are headings, or places from 1. By default they are the one headed "sentence" or "text", or the two
    headed "sentence 1" and "sentence 2". With `pairs`, a table of several columns must give two sentences a row.

    >>> [row[:2] for row in table_sentences(enumerate(["id;Sentence", '7;"owls hoot"'], 1))]
    [(2, 'owls hoot')]
    """
    named = {plain(column): [column] for column in columns if not _is_place(column)}
    if named and not header:
        raise FileError("Without a header, a column has no name. Give --column its place, from 1.")
    try:
        known = (named or _HEADINGS) if header else {}
        table = open_table(lines, where, known, _SEPARATORS, len(named) or 1, promised=bool(named))
    except DoubtfulHeader as doubt:
        raise FileError(f"{doubt} Or give --column with the heading, or else --no-header.") from None
    if not (top := [*islice(table.rows, MAX_TITLE_LINES)]):
        return iter(())
    if named and not table.header:
        wanted = " and ".join(f'"{column}"' for column in columns if not _is_place(column))
        raise FileError(f"{where} has no header with {wanted}. It starts with {_listed(top[0][1])}.")
    places = [_place(table, column) for column in columns] or _usual_places(table, top, header, pairs)
    if pairs and len(places) != 2 and table.width > 1:
        raise FileError(
            f"{where} has the columns {_listed(table.header or top[0][1])}. A pair needs two: give --column for each."
        )
    if header and not table.header and _may_be_heading(top, places):
        raise FileError.at(
            where,
            top[0][0],
            f"{_listed(top[0][1])} may be a header. If it is, give --column with the "
            "heading of the sentences. If not, give --no-header.",
        )
    return cell_sentences(chain(top, table.rows), places, table.width)


def cell_sentences(rows: Iterator[Row], places: Sequence[int], width: int) -> Iterator[_Sentence]:
    """Yield the sentence, or an error, for each of these places in each row."""
    for number, cells in rows:
        surplus = None
        if len(cells) > width and any(cells[width:]):
            surplus = FileError(f"This row has {len(cells)} cells, not {width}. Quote any that holds the separator.")
        for place in places:
            text = " ".join(cells[place].split()) if place < len(cells) else ""
            yield number, text, surplus or text or FileError(f"This row has no sentence in column {place + 1}.")


def _is_place(column: str) -> bool:
    return column.isdecimal() and len(column) < 10 and int(column) > 0


def _place(table: Table, column: str) -> int:
    if _is_place(column):
        if int(column) > table.width:
            raise FileError(f"{table.where} has no column {column}: its last is column {table.width}.")
        return int(column) - 1
    if (count := table.names.count(plain(column))) != 1:
        raise FileError(f'{table.where} has {count} columns headed "{column}". Give --column a place, from 1.')
    return table.names.index(plain(column))


def _usual_places(table: Table, top: list[Row], header: bool, pairs: bool) -> list[int]:
    places = [at for at, name in enumerate(table.names) if name]
    numbered = [at for at in places if table.names[at] != "sentence"]
    if sorted(table.names[at] for at in numbered) == ["sentence 1", "sentence 2"] and (pairs or numbered == places):
        return sorted(numbered, key=table.names.__getitem__)
    if len(places) == 1 or (pairs and len(places) == 2 and not numbered):
        return places
    if table.width == 1:
        return [0]
    # A comma is as likely to be inside one sentence as between two.
    is_parted = table.separator == "\t" or (pairs and table.separator != ",")
    if not table.header and table.width == 2 and ((pairs and not header) or (is_parted and _are_phrases(top))):
        return [0, 1]
    raise FileError(
        f"{table.where} does not say which of its columns has the sentences: it starts with "
        f"{_listed(table.header or top[0][1])}. Give --column with a heading, or with a place from 1"
        + ("." if table.header else ". If each whole line is a sentence, give --format text.")
    )


def _are_phrases(top: list[Row]) -> bool:
    """Whether most rows have several words in both cells."""
    phrases = sum(len(trimmed(cells)) == 2 and " " in cells[0] and " " in cells[1] for _, cells in top)
    return 2 * phrases >= len(top)


def _may_be_heading(top: list[Row], places: list[int]) -> bool:
    """Whether the first row is unlike a sentence, or unlike those below it in its length, stop or wording."""
    for place in places:
        first, *rest = [cells[place] if place < len(cells) else "" for _, cells in top]
        words, rest = first.replace("_", " ").split(), [*filter(None, rest)]
        if any(
            sign.search(first) and 2 * sum(map(bool, map(sign.search, rest))) < len(rest) for sign in _HEADING_SIGNS
        ):
            return True
        if not words or first[-1] in ".?!":
            continue
        if " " not in first or (len(words) <= _HEADING_WORDS and plain(words[-1]).rstrip("s") in ("sentence", "text")):
            return True
        shortest = len(words) == 2 and all(len(text.split()) > 2 for text in rest)
        if rest and (shortest or all(text[-1] in ".?!" for text in rest)):
            return True
    return False


def _listed(cells: list[str]) -> str:
    return ", ".join(f'"{cell[:40]}"' for cell in cells[:8])
