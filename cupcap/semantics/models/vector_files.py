"""Reading word vectors: word2vec's text and binary formats, GloVe, fastText's .vec, and spreadsheets of them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from statistics import median_high
from typing import IO, NamedTuple

import numpy as np

from cupcap.errors import FileError, LimitError
from cupcap.io.files import StrPath, read_lines, reading
from cupcap.io.tables import MAX_TITLE_LINES, split
from cupcap.semantics.sources import Array

MAX_SIZE = 1_000_000

_BLOCK = 1 << 22
_HEADER = re.compile(r'"?(\d{1,12})"?[ \t;,]+"?(\d{1,12})"?[ \t;,"]*')
_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
_FASTTEXT_MAGIC = b"\xba\x16\x4f\x2f"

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
        return ".bin" in Path(path).suffixes
    with reading(path, binary=True) as file:
        start = file.read(4096)
    if start.startswith(_FASTTEXT_MAGIC):
        raise FileError(f"{path} is a whole fastText model. Give its .vec file, which holds the word vectors.")
    header, _, body = start.partition(b"\n")
    is_text = not re.search("[\0-\x08\x0e-\x1f\ufffd]", body.partition(b" ")[2][:64].decode(errors="replace")[:-1])
    return bool(re.fullmatch(rb"\d+ \d+ ?", header)) and not is_text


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


def _text(path: StrPath) -> Iterator[_Block]:
    lines = (line for line in read_lines(path) if line[1].lstrip(' \t;,"'))
    top = list(islice(lines, MAX_TITLE_LINES + 1))
    separator, size = _layout([text for _, text in top])
    count, start = None, 0
    for _, text in top:
        header = _HEADER.fullmatch(text.strip())
        if header and (size != 1 or header[2] == "1") and count is None:
            count, size = int(header[1]), int(header[2])
        elif not _is_title(_cells(text, separator), size):
            break
        start += 1
    rows, done = chain(top[start:], lines), 0
    while block := list(islice(rows, max(1, _BLOCK // (8 * _size(size, path))))):
        words, values = _quickly(block, separator, size) or _carefully(block, separator, size, path)
        if (row := _first_bad(values)) is not None:
            raise FileError(
                f'{path}, line {block[row][0]}: the vector of "{words[row]}" holds NaN, infinity or a number too '
                "large for float32. Mend or remove that line."
            )
        done += len(words)
        yield words, values
    _check_count(path, done if count is None else count, done)


def _cells(text: str, separator: str) -> list[str]:
    # Only spaces and tabs part cells: a word may hold a no-break space, or be a quotation mark.
    cells = re.findall(r"[^ \t]+", text) if separator == " " else split(text, separator)
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell[1:-1] if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell for cell in cells]


def _numbers(cells: list[str]) -> int:
    return sum(map(bool, map(_NUMBER.fullmatch, cells[1:])))


def _layout(texts: list[str]) -> tuple[str, int]:
    """Find the separator that gives the most numbers, and how many a line usually has."""
    texts = [text for text in texts if not _HEADER.fullmatch(text.strip())] or texts
    separator = max(";\t ,", key=lambda mark: median_high(_numbers(_cells(text, mark)) for text in texts[-3:] or [""]))
    # The line that ends a tie is the longer: titles and cut lines are short.
    sizes = Counter(_numbers(_cells(text, separator)) for text in texts)
    return separator, max(sizes, key=lambda size: (size > 0, sizes[size], size), default=0)


def _is_title(cells: list[str], size: int) -> bool:
    """Whether a line above the vectors is a title or names their columns."""
    numbered = cells[1:] in ([*map(str, range(size))], [*map(str, range(1, size + 1))])
    if numbered and cells[0].lower() in ("", "word", "words", "token", "term"):
        return size > 1 or not cells[0]
    numbers = _numbers(cells)
    return not numbers or (numbers < len(cells) - 1 and 2 * numbers <= size and len(cells) != size + 1)


def _quickly(block: list[_Line], separator: str, size: int) -> _Block | None:
    """Read a block of regular lines at the speed of C."""
    words, _, numbers = zip(*[text.partition(separator) for _, text in block], strict=True)
    if not (all(words) and all(numbers)) or re.search(r'(?m)^".+"$|^ | $|\t', "\n".join(words)):
        return None
    try:
        values = np.loadtxt(numbers, np.float32, comments=None, delimiter=separator.strip() or None, ndmin=2)
    except ValueError:
        return None
    return (list(words), values) if values.shape == (len(block), size) else None


def _carefully(block: Iterable[_Line], separator: str, size: int, path: StrPath) -> _Block:
    words, rows = [], []
    for line, text in block:
        cells = _cells(text, separator)
        # A few of GloVe's words have spaces in them.
        cut = 1
        while separator == " " and len(cells) - cut > size and not _NUMBER.fullmatch(cells[cut]):
            cut += 1
        word, numbers = " ".join(cells[:cut]), cells[cut:]
        if not word:
            raise FileError(f"{path}, line {line}: the word is missing. Each line is a word and then its numbers.")
        if len(numbers) != size:
            raise FileError(
                f'{path}, line {line}: "{word[:50]}" has {len(numbers)} numbers, but the vectors have {size}.'
            )
        try:
            rows.append([float(cell.replace(",", ".")) for cell in numbers])
        except ValueError:
            bad = next(cell for cell in numbers if not _NUMBER.fullmatch(cell))
            raise FileError(
                f'{path}, line {line}: "{bad[:50]}", in the vector of "{word[:50]}", is not a number.'
            ) from None
        words.append(word)
    with np.errstate(over="ignore"):
        return words, np.array(rows, np.float32)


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
