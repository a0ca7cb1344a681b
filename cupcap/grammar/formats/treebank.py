"""Reading treebanks in the CoNLL-U format."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile
from operator import itemgetter

from cupcap.errors import FileError, ParseError
from cupcap.grammar.dependency.schemes import to_universal
from cupcap.grammar.dependency.trees import Tree, check_tree
from cupcap.io.files import Lines, StrPath, read_lines
from cupcap.io.tables import below_title, cut, find_separator, sample

MAX_SENTENCE_LINES = 20_000

_NEEDED = ("ID", "FORM", "LEMMA", "UPOS", "HEAD", "DEPREL")
_STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
_IDS = tuple(map(str, range(1, 1000)))

_Lines = list[tuple[int, str]]
_Token = tuple[str, tuple[str, ...]]
"""A token as the text has it, and the words in it."""


def read_conllu(path: StrPath) -> Iterator[Tree | FileError]:
    """Stream a file's trees. A malformed sentence gives an error in its place, which names the line.

    >>> from pathlib import Path
    >>> _ = Path("owls.conllu").write_text("1 Owls owl NOUN _ _ 2 nsubj _ _\\n2 hoot hoot VERB _ _ 0 root _ _")
    >>> [tree.lemmas for tree in read_conllu("owls.conllu")]
    [['owl', 'hoot']]
    """
    for number, _, tree in conllu_sentences(read_lines(path)):
        yield tree if isinstance(tree, Tree) else FileError(f"{path}, sentence at line {number}: {tree}")


def conllu_sentences(lines: Lines) -> Iterator[tuple[int, str, Tree | FileError]]:
    """Yield the first line's number, the text, and the tree or the error of each sentence among numbered lines.

    >>> next(conllu_sentences([(7, "1 Hoot hoot VERB _ _ 2 root _ _")]))
    (7, '', FileError('Line 7 has the HEAD "2", but a head is a number from 0 to 1 here.'))
    """
    columns: Sequence[str] = _STANDARD
    for first, comments, body in _blocks(_with_tabs(lines)):
        text = ""
        for comment in comments:
            key, _, value = comment[1:].partition("=")
            if (key := key.strip().lower()) == "text":
                text = value.strip()
            elif key == "global.columns":
                columns = value.upper().split()
        if body and _is_header(body[0][1]):
            columns = body.pop(0)[1].upper().split()
        if body:
            try:
                yield first, *_sentence(body, text, columns)
            except FileError as error:
                yield first, text, error


def _with_tabs(lines: Lines) -> Iterator[tuple[int, str]]:
    """Undo what a spreadsheet does on saving: a title, quoted cells, and commas or semicolons for tabs."""
    lines, samples = sample(lines)
    separator = find_separator(samples, lambda cells: len(cells) >= len(_NEEDED) and cells[0][:1].isdecimal())
    start, _ = next(below_title(samples[separator], _is_title), (0, []))
    has_tabs = separator in "\t "
    for entry in dropwhile(lambda entry: entry[0] < start, lines):
        number, line = entry
        # A word may be a quotation mark, so a line with tabs is cut again only if it clearly has quoted cells.
        if line and (line[0] == '"' or '\t""""\t' in line or not (has_tabs or line[0] == "#" or "\t" in line)):
            entry = number, "\t".join(next(cut([entry], separator))[1]).rstrip()
        yield entry


def _is_title(cells: list[str]) -> bool:
    return cells[0][:1].isalpha() and not _is_header(" ".join(cells))


def _is_header(line: str) -> bool:
    return line[0].isalpha() and {*_NEEDED} <= {*line.upper().split()}


def _blocks(lines: Lines) -> Iterator[tuple[int, list[str], _Lines]]:
    """Group lines into sentences, each with its comments, despite blank lines that are missing or stray."""
    first, paused = 0, False
    comments: list[str] = []
    body: _Lines = []
    for entry in lines:
        line = entry[1]
        if not line:
            paused = True
            continue
        is_comment = line[0] == "#"
        if body and (is_comment or ((paused or line[:2] == "1\t") and not _continues(body[-1][1], line))):
            yield first, comments, body
            first, comments, body = 0, [], []
        first, paused = first or entry[0], False
        if is_comment:
            comments.append(line)
        elif len(body) <= MAX_SENTENCE_LINES:
            body.append(entry)
    yield first, comments, body


def _continues(previous: str, line: str) -> bool:
    """Whether a line's ID is one that can follow the previous line's."""
    before, after = (text.split(maxsplit=1)[0] if text.strip() else "" for text in (previous, line))
    if "-" in before:
        return after == before.partition("-")[0]
    before, after = before.partition(".")[0], after.partition("-")[0]
    return before.upper() == "ID" or after.startswith(f"{before}.") or (_number(after) or 0) - 1 == _number(before)


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 10 else None


def _sentence(body: _Lines, text: str, columns: Sequence[str]) -> tuple[str, Tree]:
    if len(body) > MAX_SENTENCE_LINES:
        raise FileError(f"Line {body[0][0]} starts a sentence past the limit of {MAX_SENTENCE_LINES:,} lines.")
    if missing := [name for name in _NEEDED if name not in columns]:
        raise FileError(f"Line {body[0][0]} is in a file whose columns lack {' and '.join(missing)}.")
    rows = [line.split("\t") for _, line in body]
    if {*map(len, rows)} != {len(columns)}:
        rows = [_cells(number, line, columns) for number, line in body]
    table = dict(zip(columns, zip(*rows, strict=True), strict=True))
    ids, forms, lemmas, tags, heads, relations = itemgetter(*_NEEDED)(table)
    if "_" in tags and "XPOS" in table:
        tags = [fine if tag == "_" else tag for tag, fine in zip(tags, table["XPOS"], strict=True)]
    numbers = [number for number, _ in body]
    misc: Sequence[str] = table.get("MISC") or [""] * len(ids)
    if ids == _IDS[: len(ids)]:
        surface: list[_Token] = [(form, (form,)) for form in forms]
    else:
        words, surface, misc = _group(numbers, ids, forms, misc)
        numbers, forms, lemmas, tags, heads, relations = (
            [column[row] for row in words] for column in (numbers, forms, lemmas, tags, heads, relations)
        )
    if "" in forms:
        raise FileError(f"Line {numbers[forms.index('')]} has no word in its FORM column.")
    if "_" in lemmas or "" in lemmas:
        lemmas = [form if lemma in ("_", "") else lemma for form, lemma in zip(forms, lemmas, strict=True)]
    if (spans := _locate(surface, text)) is None:
        gaps = ("" if "SpaceAfter=No" in notes else " " for notes in misc)
        text = "".join(form + gap for (form, _), gap in zip(surface, gaps, strict=True)).removesuffix(" ")
        spans = _locate(surface, text + " ") or []
    tree = Tree([*forms], [*lemmas], [*tags], _heads(numbers, heads), [*relations], spans)
    try:
        check_tree(tree)
    except ParseError as error:
        raise FileError(f"Line {numbers[0]} starts a sentence that is no tree. {error}") from None
    try:
        return text, to_universal(tree)
    except ParseError as error:
        raise FileError(f"Line {numbers[0]} starts a sentence of another scheme. {error}") from None


def _cells(number: int, line: str, columns: Sequence[str]) -> list[str]:
    """Split a line whose tabs an editor has made into spaces, or whose empty last cells it has dropped."""
    cells = line.split("\t") if "\t" in line else line.split()
    least = max(map(columns.index, _NEEDED)) + 1 if "\t" in line else len(columns)
    if not least <= len(cells) <= len(columns):
        raise FileError(f"Line {number} needs {len(columns)} columns with tabs between them, but it has {len(cells)}.")
    return cells + ["_"] * (len(columns) - len(cells))


def _group(
    numbers: list[int], ids: Sequence[str], forms: Sequence[str], misc: Sequence[str]
) -> tuple[list[int], list[_Token], list[str]]:
    """Return the rows that are words, then each token of the text with its words, then the tokens' notes."""
    words: list[int] = []
    tokens: list[tuple[int, list[str]]] = []
    end = 0
    for row, name in enumerate(ids):
        expected = str(len(words) + 1)
        start, dash, stop = name.strip().partition("-")
        if start == expected and not dash:
            if len(words) >= end:
                tokens.append((row, []))
            tokens[-1][1].append(forms[row])
            words.append(row)
        elif start == expected and (end := _number(stop) or 0) > len(words):
            tokens.append((row, []))
        elif not name.startswith(f"{len(words)}."):
            raise FileError(f'Line {numbers[row]} has the ID "{name}", but word {expected} should come next.')
    if len(words) < max(end, 1):
        raise FileError(f"Line {numbers[-1]} ends its sentence before word {len(words) + 1}.")
    return words, [(forms[row], tuple(parts)) for row, parts in tokens], [misc[row] for row, _ in tokens]


def _heads(numbers: list[int], cells: Sequence[str]) -> list[int]:
    try:
        heads = [int(cell) - 1 for cell in cells]
        if -1 <= min(heads) <= max(heads) < len(heads):
            return heads
    except ValueError:
        pass
    allowed = range(len(cells) + 1)
    number, cell = next(pair for pair in zip(numbers, cells, strict=True) if _number(pair[1].strip()) not in allowed)
    raise FileError(f'Line {number} has the HEAD "{cell}", but a head is a number from 0 to {len(cells)} here.')


def _locate(surface: list[_Token], text: str) -> list[tuple[int, int]] | None:
    """Find each word in the text. The words of a token share its span, unless they spell it, as "do" and "n't" do."""
    spans, end = [], 0
    for form, parts in surface:
        if (start := text.find(form, end)) < 0:
            return None
        end = start + len(form)
        if len(parts) == 1 or "".join(parts) != form:
            spans += [(start, end)] * len(parts)
        else:
            spans += [(start, start := start + len(part)) for part in parts]
    return spans
