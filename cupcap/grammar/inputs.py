"""Streaming the sentences of a file in any input format, so that a bad one leaves the rest in their rows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, tee
from typing import Any, NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, FileError
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.parsing import Words, parse_each
from cupcap.grammar.pregroup.order import is_coercion
from cupcap.io.file_kinds import text_kind
from cupcap.io.files import Lines, StrPath, name_of, read_lines

_LINES_TO_SNIFF = 1000
_BATCH = 512
_ROWS_TO_SNIFF = 20
_JOINT = re.compile(r"[;|]|,[^\s\d]")
_OPENING_TAGS = frozenset({"ADJ", "DET", "NOUN", "NUM", "PRON", "PROPN"})
_RELATIVE = re.compile(r"which|who|whom|whose")
_LONE_HEADING = re.compile(r"(?i)sentences?")
# Prose has a space or a closing quotation mark after a comma or a semicolon, unless that is inside a number.
_CELL_ENDS = [re.compile(mark) for mark in (r"\t", r"\|", r';"?\w', r',"?[^\W\d]|\D,\d')]

Column = str | int | Sequence[str | int] | None
"""A heading or a place from 1, or several."""


class Item(NamedTuple):
    """One sentence of a file: its first line's number, its text, and what it has become so far."""

    line: int
    text: str
    value: str | Tree | Diagram | CupcapError


_Fields = tuple[int, str, str | Tree | Diagram | CupcapError]


def _plain(lines: Lines) -> Iterator[_Fields]:
    return ((number, text, text) for number, line in lines if (text := line.strip()))


# Each reader is imported when it is used, because a command that is given a sentence needs none.
def _table(lines: Lines, *options: Any) -> Iterable[_Fields]:
    from cupcap.grammar.formats.spreadsheets import table_sentences

    return table_sentences(lines, *options)


def _conllu(lines: Lines) -> Iterable[_Fields]:
    from cupcap.grammar.formats.treebank import conllu_sentences

    return conllu_sentences(lines)


def _ccg(lines: Lines, pmb: bool = False) -> Iterator[Item]:
    from cupcap.grammar.ccg.ccg_diagrams import from_ccg
    from cupcap.grammar.formats.ccg_files import auto_records, pmb_records, read_auto, read_pmb

    records, read = (pmb_records, read_pmb) if pmb else (auto_records, read_auto)
    for number, record in records(lines):
        text = ""
        try:
            text = " ".join((derivation := read(record)).words())
            yield Item(number, text, from_ccg(derivation))
        except CupcapError as error:
            yield Item(number, text, error)


def _json(lines: Lines, read: Callable[[str], Diagram] = Diagram.from_json) -> Iterator[Item]:
    for number, record in _json_records(lines):
        try:
            diagram = read(record)
            yield Item(number, " ".join(box.name for box in diagram.boxes if not is_coercion(box)), diagram)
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


FORMATS: dict[str, Callable[[Lines], Iterable[_Fields]]] = {
    "text": _plain,
    "table": _table,
    "conllu": _conllu,
    "auto": _ccg,
    "pmb": partial(_ccg, pmb=True),
    "json": _json,
}
"""The reader of each format. `io.file_kinds.TEXTS` says how to know it."""


def read_items(
    path: StrPath, format: str | None = None, *, column: Column = None, header: bool = True, pairs: bool = False
) -> Iterator[Item]:
    """Stream a file's items without parsing them: plain sentences stay text, and CoNLL-U gives trees.

    The format is one of `FORMATS`, by default the one that the suffix or else the first lines show. The file may
    be compressed, and `-` is standard input. With `pairs`, the items are to be taken two by two: a row of a table
    or a line with a tab gives both.

    >>> from pathlib import Path
    >>> _ = Path("owls.txt").write_text("owls hoot\\n\\nfrogs croak\\n")
    >>> [(item.line, item.value) for item in read_items("owls.txt")]
    [(1, 'owls hoot'), (3, 'frogs croak')]
    """
    return open_items(path, format, column=column, header=header, pairs=pairs)[1]


def check_format(name: str | None) -> None:
    """Refuse a name that is no format's."""
    if name is not None and name not in FORMATS:
        raise FileError(f'"{name}" is not an input format. The formats are {", ".join(FORMATS)}.')


def open_items(
    path: StrPath,
    format: str | None = None,
    *,
    column: Column = None,
    header: bool = True,
    pairs: bool = False,
    read_json: Callable[[str], Diagram] | None = None,
) -> tuple[str, Iterator[Item]]:
    """Return the name of a file's format, and the stream of `read_items`. `read_json` reads each line of JSON."""
    check_format(format)
    columns = [str(column)] if isinstance(column, str | int) else [*map(str, column or ())]
    lines, ahead = tee(read_lines(path))
    name = format or text_kind(path, ahead, FORMATS)
    found: Iterable[_Fields]
    if name == "table" or (columns and name == "text" and not format):
        name, found = "table", _table(lines, name_of(path), columns, header, pairs)
    elif columns:
        raise FileError(f"--column is for tables, but {name_of(path)} is read as {name}. Give --format table.")
    elif pairs and name == "text":
        found = _text_pairs(lines, name_of(path), sniffed=not format)
    elif name == "text" and not format:
        found = _plain(_no_table(lines, name_of(path)))
    elif read_json and name == "json":
        found = _json(lines, read_json)
    else:
        found = FORMATS[name](lines)
    items = map(Item._make, found)
    return name, _even(items) if pairs else items


def _no_table(lines: Lines, where: str) -> Lines:
    """Pass on the lines of a text, unless its first ones are laid out as a table's are."""
    lines, ahead = tee(lines)
    top = [*islice(filter(None, (line.strip() for _, line in ahead)), _ROWS_TO_SNIFF)]
    del ahead
    if len(top) > 1 and (_LONE_HEADING.fullmatch(top[0]) or any(all(map(mark.search, top)) for mark in _CELL_ENDS)):
        raise FileError(
            f'{where} may be a table: it starts with "{top[0][:60]}". If so, give --column with the heading of the '
            "sentences, or their place from 1. If each whole line is a sentence, give --format text."
        )
    yield from lines


def _text_pairs(lines: Lines, where: str, sniffed: bool) -> Iterator[_Fields]:
    """If one of the first lines has a tab between its words, every line is a pair. If not, none may be."""
    from cupcap.grammar.formats.spreadsheets import cell_sentences
    from cupcap.io.tables import cut

    lines, ahead = tee(line for line in lines if line[1])
    top = [line.strip() for _, line in islice(ahead, _LINES_TO_SNIFF)]
    del ahead
    if top and all(line.count("\t") > 1 for line in top):
        raise FileError(f"{where} has more than two columns. Give --column twice, with the places of a pair, from 1.")
    if any("\t" in line for line in top):
        if sniffed and _lacks_pairs(top):
            raise FileError(
                f'{where} may have a header, or a column that is no sentence: it starts with "{top[0][:60]}". Give '
                "--column twice, with headings or places from 1. If each line is a pair, give --format text."
            )
        yield from cell_sentences(cut(lines, "\t", 2, where), [0, 1], 2)
        return
    if sniffed and top and (all(map(_JOINT.search, top)) or _are_spliced(top)):
        raise FileError(
            f"Each line of {where} may be a pair. If so, give --format table --no-header. If not, give --format text."
        )
    lines, ahead = tee(lines)
    starts = [number for number, _ in islice(ahead, 3)]
    del ahead
    is_spaced, last = len(starts) == 3 and starts[0] + 1 == starts[1] < starts[2] - 1, 0
    for at, (number, text, value) in enumerate(_plain(lines)):
        if is_spaced and at % 2 and number > last + 1:
            raise FileError.at(where, last, "blank lines part the pairs, and this sentence has no partner.")
        last = number
        if "\t" in text:
            raise FileError.at(where, number, "this has a tab, as a pair does, but no line above has one.")
        yield number, text, value


def _are_spliced(top: list[str]) -> bool:
    """Whether each line has one comma, and in most it parts two sentences or two noun phrases that no word links."""
    if any(line.count(", ") != 1 for line in top):
        return False
    halves = [*parse_each([half for line in top[:_ROWS_TO_SNIFF] for half in line.split(", ")])]
    types = [half.cod if isinstance(half, Diagram) and _stands_alone(half) else None for half in halves]
    return 4 * sum(a is not None and a == b for a, b in zip(types[::2], types[1::2], strict=True)) > len(types)


def _stands_alone(text: Diagram) -> bool:
    first = next((box for box in text.boxes if isinstance(box, Word)), None)
    return first is not None and first.pos in _OPENING_TAGS and not _RELATIVE.fullmatch(first.name)


def _lacks_pairs(top: list[str]) -> bool:
    """Whether lines with tabs start with single words above phrases, or have a column of numbers."""
    first, *rest = [line.split("\t") for line in top]
    is_headed = len(first) > 1 and " " not in top[0] and all(" " in row[0] and " " in row[-1] for row in rest)
    return bool(rest) and (is_headed or any(all(row[at].isdecimal() for row in rest) for at in (0, -1)))


def _even(items: Iterator[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        yield next(items, None) or Item(item.line, "", FileError("This last sentence has none to be compared with."))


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
    *,
    column: Column = None,
    header: bool = True,
) -> Iterator[Item]:
    r"""Stream a file's items, each with its diagram or its error.

    For a table, `column` is the heading of the sentences or their place from 1, or a list of several, and
    `header=False` says that the first row is a record. They are the commands' `--column` and `--no-header`.

    >>> from pathlib import Path
    >>> _ = Path("owls.auto").write_text(r"(<T S 1 2> (<L NP _ _ owls NP>) (<L S\NP _ _ hoot S\NP>) )")
    >>> for line, text, diagram in read_diagrams("owls.auto"):
    ...     print(line, text, diagram.cod)
    1 owls hoot s
    """
    return parse_items(read_items(path, format, column=column, header=header), lexicon, target, pin)
