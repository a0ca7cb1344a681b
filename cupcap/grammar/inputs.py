"""Streaming the sentences of a file in any input format, so that a bad one leaves the rest in their rows."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, FileError
from cupcap.grammar.ccg.ccg_diagrams import from_ccg
from cupcap.grammar.ccg.ccg_trees import Derivation
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.formats.ccg_files import Lines, auto_records, pmb_records, read_auto, read_pmb
from cupcap.grammar.formats.spreadsheets import HEADING, table_sentences
from cupcap.grammar.formats.treebank import conllu_sentences
from cupcap.grammar.parsing import Words, parse_each
from cupcap.grammar.pregroup.order import COERCION
from cupcap.io.files import StrPath, read_lines

_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
_LINES_TO_SNIFF = 1000
_BATCH = 512


class Item(NamedTuple):
    """One sentence of a file: its first line's number, its text, and what it has become so far."""

    line: int
    text: str
    value: str | Tree | Diagram | CupcapError


class Format(NamedTuple):
    """How to read a kind of file, and how to know one by its name or by its first line."""

    read: Callable[[Lines], Iterable[tuple[int, str, str | Tree | Diagram | CupcapError]]]
    suffixes: tuple[str, ...] = ()
    opening: str | None = None


def _plain(lines: Lines) -> Iterator[Item]:
    return (Item(number, text, text) for number, line in lines if (text := line.strip()))


def _ccg(
    records: Callable[[Lines], Iterator[tuple[int, str]]], read: Callable[[str], Derivation], lines: Lines
) -> Iterator[Item]:
    for number, record in records(lines):
        text = ""
        try:
            text = " ".join((derivation := read(record)).words())
            yield Item(number, text, from_ccg(derivation))
        except CupcapError as error:
            yield Item(number, text, error)


def _json(lines: Lines) -> Iterator[Item]:
    for number, record in _json_records(lines):
        try:
            diagram = Diagram.from_json(record)
            yield Item(number, " ".join(box.name for box in diagram.boxes if box.role != COERCION), diagram)
        except CupcapError as error:
            yield Item(number, "", error)


def _json_records(lines: Lines) -> Iterator[tuple[int, str]]:
    """Yield each document, whether it has one line or many. Blank lines stay, so that errors count lines rightly."""
    first, record, last = 0, list[str](), ""
    for number, line in lines:
        if record and line.startswith("{") and not last.endswith((",", "[", ":")):
            yield first, "\n".join(record)
            record = []
        if line or record:
            first, last = first if record else number, line or last
            record.append(line)
        if len(record) == 1 and line.endswith("}"):
            yield first, record.pop()
    if record:
        yield first, "\n".join(record)


_TABLE_HEADER = rf'(?i)(?=.*[,;\t])("?\w*+"?[,;\t])*"?{HEADING}"?([,;\t]"?\w*+"?)*$'
_CONLLU_LINE = (
    r"1(-\d+)?(\t[^\t]+){7}|1(\s+\S+){5}\s+\d+\s+[a-z:]+\s+\S+\s+(_|\S+=\S+)$|# ?(sent_id|global\.columns) ?="
)

FORMATS = {
    "text": Format(_plain),
    "table": Format(table_sentences, (".csv", ".tsv"), _TABLE_HEADER),
    "conllu": Format(conllu_sentences, (".conllu", ".conllup", ".conll"), _CONLLU_LINE),
    "auto": Format(partial(_ccg, auto_records, read_auto), (".auto",), r"ID=[\w.]+($|,|\s+\w+=)|\(\s*<[TL] "),
    "pmb": Format(partial(_ccg, pmb_records, read_pmb), (".tags", ".pmb"), r":- ?(op\(|multifile)|ccg\(\s*\w+\s*,"),
    "json": Format(_json, (".json", ".jsonl", ".ndjson"), r'\{\s*("[^"]*"\s*:|$)'),
}


def read_items(path: StrPath, format: str | None = None) -> Iterator[Item]:
    """Stream a file's items without parsing them: plain sentences stay text, and CoNLL-U gives trees.

    The format is one of `FORMATS`, by default the one that the suffix or else the first line shows. The file may
    be compressed, and `-` is standard input.

    >>> _ = Path("owls.txt").write_text("owls hoot\\n\\nfrogs croak\\n")
    >>> [(item.line, item.value) for item in read_items("owls.txt")]
    [(1, 'owls hoot'), (3, 'frogs croak')]
    """
    return open_items(path, format)[1]


def check_format(name: str | None) -> None:
    """Refuse a name that is no format's."""
    if name is not None and name not in FORMATS:
        raise FileError(f'"{name}" is not an input format. The formats are {", ".join(FORMATS)}.')


def open_items(path: StrPath, format: str | None = None) -> tuple[str, Iterator[Item]]:
    """Return the name of a file's format, and the stream of `read_items`."""
    check_format(format)
    lines = read_lines(path)
    head: list[tuple[int, str]] = []
    name = format or _by_suffix(path) or _by_content(lines, head)
    return name, map(Item._make, FORMATS[name].read(chain(head, lines)))


def parse_items(
    items: Iterable[Item], lexicon: Words | None = None, target: Ty | str | None = None, pin: Words | None = None
) -> Iterator[Item]:
    """Give each item its diagram or its error, in order and in batches. The lexicon is for plain sentences only.

    >>> items = [Item(1, "owls hoot", "owls hoot"), Item(2, "owls glorp", "owls glorp")]
    >>> for item in parse_items(items, {"owls": "n", "hoot": "n.r @ s"}):
    ...     print(item.value)
    owls @ hoot >> Cup(n, n.r) @ s
    "glorp" is not in the lexicon. Add a type for it.
    """
    stream = iter(items)
    while batch := list(islice(stream, _BATCH)):
        for kind, words in ((str, lexicon), (Tree, None)):
            if places := [at for at, item in enumerate(batch) if isinstance(item.value, kind)]:
                results = parse_each([batch[at].value for at in places], words, target, pin)
                for at, result in zip(places, results, strict=True):
                    batch[at] = Item(batch[at].line, batch[at].text, result)
        yield from batch


def read_diagrams(
    path: StrPath,
    lexicon: Words | None = None,
    target: Ty | str | None = None,
    pin: Words | None = None,
    format: str | None = None,
) -> Iterator[Item]:
    r"""Stream a file's items, each with its diagram or its error.

    >>> _ = Path("owls.auto").write_text(r"(<T S 1 2> (<L NP _ _ owls NP>) (<L S\NP _ _ hoot S\NP>) )")
    >>> for line, text, diagram in read_diagrams("owls.auto"):
    ...     print(line, text, diagram.cod)
    1 owls hoot s
    """
    return parse_items(read_items(path, format), lexicon, target, pin)


def _by_suffix(path: StrPath) -> str | None:
    suffixes = [suffix for suffix in map(str.lower, Path(path).suffixes) if suffix not in _COMPRESSED]
    return next((name for name, format in FORMATS.items() if suffixes and suffixes[-1] in format.suffixes), None)


def _by_content(lines: Iterator[tuple[int, str]], head: list[tuple[int, str]]) -> str:
    """Judge by the first lines that are not blank or comments, allowing for a title. What is read goes in `head`."""
    seen = 0
    for number, line in islice(lines, _LINES_TO_SNIFF):
        head.append((number, line))
        for name, format in FORMATS.items():
            if format.opening and re.match(format.opening, line[:1000].lstrip()):
                return name
        if (seen := seen + (line.strip()[:1] not in "#%")) == 2:
            break
    return "text"
