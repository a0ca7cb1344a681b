"""Telling kinds of file apart, by their names and by how they start."""

import re
from collections.abc import Collection, Iterable
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")

_LINES_TO_SNIFF = 1000


class Signature(NamedTuple):
    """How to know a kind of text: by its suffix, or by a line that has at most `title` lines of prose above it."""

    suffixes: tuple[str, ...]
    opening: str
    title: int = 0


_HEADING = r'"?((sentence|text)(s|[ _]?[12ab])?|premise|hypothesis)"?'
_OTHER_HEADING = r'"?([\w#][\w#:-]*+( \w++){0,2})?"?'

TEXTS = {
    "table": Signature(
        (".csv", ".tsv"), rf"(?i)(?=.*[,;\t])({_OTHER_HEADING}[,;\t])*{_HEADING}([,;\t]{_OTHER_HEADING})*$", 3
    ),
    "conllu": Signature(
        (".conllu", ".conllup", ".conll"),
        r"\d+([-.]\d+)?(\t[^\t]+){7}|1(\s+\S+){5}\s+\d+\s+[a-z:]+\s+\S+\s+(_|\S+=\S+)$|# ?(sent_id|global\.columns) ?=",
        3,
    ),
    "auto": Signature((".auto",), r"ID=[\w.]+($|,|\s+\w+=)|\(\s*<[TL] ", 1),
    "pmb": Signature((".tags", ".pmb"), r":- ?(op\(|multifile)|ccg\(\s*\w+\s*,", 1),
    "json": Signature((".json", ".jsonl", ".ndjson"), r'\{\s*("[^"]*"\s*:|$)', 1),
    "wikiextractor": Signature((), "<doc ", 4),
    "markup": Signature((), r'(?i)<(\?xml|mediawiki|!doctype|html)\b|\[\s*(\{\s*("|$)|$)'),
}

_BINARIES = {
    rb"PK\x03\x04": "a zip archive, or an Excel or Word file. Unpack it, or save it as CSV or plain text",
    rb".{257}ustar": "a tar archive. Unpack it, and give the file inside",
    rb"7z\xbc\xaf|Rar!\x1a": "a 7z or RAR archive. Unpack it, and give the file inside",
    rb"\xd0\xcf\x11\xe0": "an Excel or Word file. Save it as CSV or plain text",
    rb"\x80[\x02-\x05]": (
        "a Python pickle, as gensim's .kv and .model files are, and opening one can run code. "
        "Write its vectors with gensim's save_word2vec_format"
    ),
    rb"\xba\x16\x4f\x2f": "a whole fastText model. Give its .vec file, which holds the word vectors",
    rb"\x93NUMPY": "a NumPy array, which holds no words. Write a line for each word, with its numbers",
    rb"%PDF-": "a PDF document. Save it as plain text",
    rb'PAR1|\x89HDF|SQLite format|.{4}\0{4}\{"': "a Parquet, HDF5, SQLite or safetensors file. Export it as text",
}


def suffixes(path: str | PathLike[str]) -> tuple[str, str]:
    """Return the suffixes of a file's content and of its compression, in lower case. Either may be empty.

    >>> suffixes("owls.v2.CSV.gz"), suffixes("owls")
    (('.csv', '.gz'), ('', ''))
    """
    found = ["", *map(str.lower, Path(path).suffixes)]
    compression = found.pop() if found[-1] in COMPRESSIONS else ""
    return found[-1], compression


def text_kind(path: str | PathLike[str], lines: Iterable[tuple[int, str]], among: Collection[str]) -> str:
    """Say which of these kinds of `TEXTS` a file is, by its suffix or else by its first lines, or else "text".

    >>> text_kind("-", enumerate(["My owls", "id;sentence"]), ["table", "json"])
    'table'
    """
    kinds = {name: kind for name, kind in TEXTS.items() if name in among}
    for name, kind in kinds.items():
        if suffixes(path)[0] in kind.suffixes:
            return name
    above = 0
    for _, line in islice(lines, _LINES_TO_SNIFF):
        start = line[:1000].lstrip()
        for name, kind in kinds.items():
            if above <= kind.title and re.match(kind.opening, start):
                return name
        if start and start[0] not in "#%":
            above += 1
        if all(above > kind.title for kind in kinds.values()):
            break
    return "text"


def binary_kind(start: bytes) -> str | None:
    """Say what a file that is not text is, and what to do with it, if its first bytes show that."""
    return next((kind for magic, kind in _BINARIES.items() if re.match(magic, start, re.DOTALL)), None)


def is_binary_word2vec(start: bytes) -> bool:
    """Whether these first bytes are word2vec's header, a word, and then something other than text."""
    header, _, body = start.partition(b"\n")
    numbers = body.partition(b" ")[2][:64].decode(errors="replace")[:-1]
    return bool(re.fullmatch(rb"\d+ \d+ ?", header) and re.search("[\0-\x08\x0e-\x1f\ufffd]", numbers))
