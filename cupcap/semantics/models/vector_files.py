"""Reading word vectors: word2vec's text and binary formats, GloVe, fastText's .vec, and spreadsheets of them."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, islice, tee
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from cupcap.errors import FileError, LimitError
from cupcap.io import tables
from cupcap.io.file_kinds import is_binary_word2vec, suffixes
from cupcap.io.files import StrPath, read_lines, reading
from cupcap.semantics.sources import Array

MAX_SIZE = 1_000_000

_BLOCK = 1 << 22
_ROWS_TO_SIZE = 9
_HEADER = re.compile(r"(\d{1,12}) (\d{1,12})")
_NO_DIMENSIONS = ("count", "frequency", "freq", "id", "index", "rank", "total")
_NOT_FINITE = ("nan", "inf", "infinity")
# What follows a space in "route 66" or "web 2.0" does not look like this.
_COORDINATE = re.compile(r"[-+][\d.,]|0?[.,]\d|\d+[.,]\d\d")
_ODD_WORD = re.compile(r'(?m)^".+"$|^ | $|\t')
_NEEDS_QUOTES = re.compile(r'"(.*"".*|\S+ \S+)"[ \t]')

_Line = tuple[int, str]
_Block = tuple[list[str], Array]


class Vectors(NamedTuple):
    """The row of each word in a float32 table. A word that a file lists twice has its first row."""

    words: dict[str, int]
    table: Array


def read_vectors(path: StrPath) -> Vectors:
    """Read a file of word vectors, plain or compressed.

    >>> _ = Path("vectors.txt").write_text("2 3\\nowls 1 0 0.5\\nmice 0 1 2\\n")
    >>> words, table = read_vectors("vectors.txt")
    >>> table[words["mice"]].tolist()
    [0.0, 1.0, 2.0]
    """
    names: list[str] = []
    values = bytearray()
    for words, block in _binary(path) if _is_binary(path) else _text(path):
        names += words
        values += block.data
    if not names:
        raise FileError(f"{path} has no vectors. Each line should be a word and then its numbers.")
    rows = dict(zip(reversed(names), reversed(range(len(names))), strict=True))
    return Vectors(rows, np.frombuffer(values, np.float32).reshape(len(names), -1))


def _is_binary(path: StrPath) -> bool:
    if not Path(path).is_file():
        # A pipe cannot be read twice.
        return suffixes(path)[0] == ".bin"
    with reading(path, binary=True) as file:
        return is_binary_word2vec(file.read(4096))


def _binary(path: StrPath) -> Iterator[_Block]:
    with reading(path, binary=True) as file:
        if not (header := _HEADER.fullmatch(file.readline(64).decode(errors="replace").strip())):
            raise FileError(f"{path} does not start with the numbers of words and of dimensions, as word2vec's do.")
        count, size = int(header[1]), _size(int(header[2]), path)
        done = 0
        for words, block in _records(file, size):
            if (row := _first_bad(block)) is not None:
                raise FileError(f'{path}: vector {done + row + 1}, of "{words[row]}", holds NaN or infinity.')
            done += len(words)
            yield words, block
    _check_count(path, count, done)


def _records(file: IO[bytes], size: int) -> Iterator[_Block]:
    record, rest = re.compile(rb"\n?([^ ]*+) (.{%d})" % (4 * size), re.DOTALL), b""
    while piece := file.read(_BLOCK):
        data, at, words, rows = rest + piece, 0, [], []
        while found := record.match(data, at):
            # word2vec cuts long words short, even within a character.
            words.append(unicodedata.normalize("NFC", found[1].decode(errors="replace")))
            rows.append(found[2])
            at = found.end()
        rest = data[at:]
        if rows:
            yield words, np.frombuffer(b"".join(rows), "<f4").astype(np.float32, copy=False).reshape(-1, size)


class _Dialect(NamedTuple):
    """How a text file writes its vectors."""

    separator: str
    size: int
    promised: int | None
    """The number of words in word2vec's header, if there is one."""
    is_sized: bool
    """Whether a header gives the size, so that all before the last numbers of a line is its word."""
    quoted: bool
    """Whether quotation marks enclose words. In word2vec's and GloVe's files they are part of them."""
    decimal_commas: bool


def _text(path: StrPath) -> Iterator[_Block]:
    lines, samples = tables.sample((line for line in read_lines(path) if line[1].lstrip(' \t;,"')), ";\t ,")
    lines, ahead = tee(lines)
    start, dialect = _dialect(samples, dict(islice(ahead, tables.MAX_TITLE_LINES + 2)), path)
    del ahead
    lines, done = dropwhile(lambda line: line[0] < start, lines), 0
    while block := list(islice(lines, max(1, _BLOCK // (8 * _size(dialect.size, path))))):
        words, values = _quickly(block, dialect) or _carefully(block, dialect, path)
        if (row := _first_bad(values)) is not None:
            raise FileError.at(
                path,
                block[row][0],
                f'the vector of "{words[row]}" holds NaN, infinity or a number too '
                "large for float32. Mend or remove that line.",
            )
        done += len(words)
        yield words, values
    _check_count(path, done if dialect.promised is None else dialect.promised, done)


def _dialect(samples: dict[str, list[tables.Row]], texts: dict[int, str], path: StrPath) -> tuple[int, _Dialect]:
    """Return the number of the first vector's line, and how the vectors are written."""
    separator = tables.find_separator(samples, lambda cells: _numbers(cells[:20]))
    rows = [(number, tables.trimmed(cells)) for number, cells in samples[separator]]
    sizes = [_numbers(cells) for _, cells in rows[-_ROWS_TO_SIZE:] if not _header(cells)] or [1] * len(rows)
    # The line that ends a tie is the longer: titles and cut lines are short.
    size, count = max(sizes, key=lambda size: (size > 0, sizes.count(size), size), default=0), None
    while rows:
        if (header := _header(rows[0][1])) and count is None and (size != 1 or header[1] == 1):
            count, size = header
        elif not _is_title(rows[0][1], size):
            break
        elif len(rows[0][1]) == size + 1 and (
            other := [c for c in rows[0][1][1:] if tables.plain(c) in _NO_DIMENSIONS]
        ):
            raise FileError(f'{path}: the column "{other[0]}" may be no part of the vectors. Remove it, or rename it.')
        del rows[0]
    # If every row is longer than the header says, it is wrong, since words seldom end in a number.
    is_sized = count is not None and (len(sizes) == 1 or min(sizes, default=0) <= size)
    quoted = separator in ",;" or all(texts.get(number, '"').lstrip().startswith('"') for number, _ in rows)
    commas = tables.has_decimal_commas([cell for _, cells in rows for cell in cells[1:]])
    start = rows[0][0] if rows else max(texts, default=0) + 1
    return start, _Dialect(separator, size, count, is_sized, quoted, commas)


def _header(cells: list[str]) -> tuple[int, int] | None:
    found = _HEADER.fullmatch(" ".join(" ".join(cells).split())) if len(cells) <= 2 else None
    return (int(found[1]), int(found[2])) if found else None


def _is_number(cell: str) -> bool:
    return tables.is_number(cell) or cell.lstrip("+-").lower() in _NOT_FINITE


def _numbers(cells: list[str]) -> int:
    return sum(map(_is_number, cells[1:]))


def _is_title(cells: list[str], size: int) -> bool:
    """Whether a line above the vectors is a title or names their columns."""
    numbered = cells[1:] in ([*map(str, range(len(cells) - 1))], [*map(str, range(1, len(cells)))])
    if numbered and len(cells) == size + 1 and cells[0].lower() in ("", "word", "words", "token", "term"):
        return size > 1 or not cells[0]
    numbers = _numbers(cells)
    return not numbers or (numbers < len(cells) - 1 and 2 * numbers <= size and len(cells) != size + 1)


def _quickly(block: list[_Line], dialect: _Dialect) -> _Block | None:
    """Read a block of regular lines at the speed of C."""
    separator = dialect.separator
    words, _, numbers = zip(*[text.partition(separator) for _, text in block], strict=True)
    if dialect.decimal_commas or not (all(words) and all(numbers)) or _ODD_WORD.search("\n".join(words)):
        return None
    try:
        values = np.loadtxt(numbers, np.float32, comments=None, delimiter=separator.strip() or None, ndmin=2)
    except ValueError:
        return None
    return (list(words), values) if values.shape == (len(block), dialect.size) else None


def _carefully(block: list[_Line], dialect: _Dialect, path: StrPath) -> _Block:
    words, rows = [], []
    for line, text in block:
        word, numbers = _word_and_numbers(line, text, dialect)
        if not word:
            raise FileError.at(path, line, "the word is missing. Each line is a word and then its numbers.")
        if len(numbers) != dialect.size:
            raise FileError.at(
                path, line, f'"{word[:50]}" has {len(numbers)} numbers, but the vectors have {dialect.size}.'
            )
        try:
            rows.append(_values(numbers, dialect.decimal_commas))
        except ValueError as error:
            raise FileError.at(path, line, f'{error}. It is in the vector of "{word[:50]}".') from None
        words.append(word)
    with np.errstate(over="ignore"):
        return words, np.array(rows, np.float32)


def _word_and_numbers(line: int, text: str, dialect: _Dialect) -> tuple[str, list[str]]:
    if dialect.quoted or _NEEDS_QUOTES.match(text):
        cells = tables.trimmed(next(tables.cut([(line, text)], dialect.separator))[1]) or [""]
    elif dialect.separator == " ":
        # A word may hold a no-break space.
        cells = re.findall(r"[^ \t]+", text)
    else:
        cells = tables.trimmed(tables.split(text, dialect.separator)) or [""]
    if dialect.is_sized and text.startswith(" ") and len(cells) == dialect.size:
        return " ", cells
    # A word may have spaces in it.
    end = 1
    while dialect.separator == " " and len(cells) - end > dialect.size:
        if _is_number(cells[end]) and (not dialect.is_sized or _COORDINATE.match(cells[end])):
            break
        end += 1
    return " ".join(cells[:end]), cells[end:]


def _values(cells: list[str], decimal_commas: bool) -> list[float]:
    with suppress(ValueError):
        if not decimal_commas:
            return [*map(float, cells)]
        if "." not in "".join(cells):
            return [float(cell.replace(",", ".")) for cell in cells]
    return [tables.number(cell, decimal_commas) for cell in cells]


def _first_bad(block: Array) -> int | None:
    finite = np.isfinite(block).all(axis=1)
    return None if finite.all() else int(finite.argmin())


def _size(size: int, path: StrPath) -> int:
    if size > MAX_SIZE:
        raise LimitError(f"The vectors of {path} have size {size:,}, which is past the limit of {MAX_SIZE:,}.")
    if not size:
        raise FileError(f"{path} has no vectors. Each line should be a word and then its numbers.")
    return size


def _check_count(path: StrPath, promised: int, found: int) -> None:
    if promised != found:
        raise FileError(
            f"The header of {path} says {promised:,} words, but it has {found:,}. If you cut the file on purpose, "
            "correct or remove its header."
        )
