"""A corpus as a stream of chunks: plain text, WikiExtractor's output or CoNLL-U, compressed or not."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, tee
from pathlib import Path
from typing import Any

from cupcap.errors import FileError
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.formats.treebank import conllu_sentences
from cupcap.io.file_kinds import text_kind
from cupcap.io.files import Lines, StrPath, read_lines

CHUNK_CHARACTERS = 1_500_000
"""How much text is one task for a worker, and one shard on disk."""

PARAGRAPH_CHARACTERS = 100_000
"""A longer paragraph is cut at spaces."""

Chunk = list[str] | list[Tree]
"""Paragraphs, or sentences that came parsed."""

_TOKEN_CHARACTERS = 6
# A link or an emphasis may end inside a word.
_INLINE_MARKUP = re.compile(r"</?(?:a|b|i|u|em|strong|span)(?: [^<>]{0,500})?>|\[\[|\]\]")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,500}>|\b(?:formula|codice)_\d+|(?:Section|BULLET)::::")
_PIECE = re.compile(rf".{{1,{PARAGRAPH_CHARACTERS}}}(?: |\Z)|.{{{PARAGRAPH_CHARACTERS}}}", re.DOTALL)
_WRAPPED_WIDTH = range(45, 121)


def corpus_files(paths: Iterable[StrPath]) -> list[Path]:
    """List the files of a corpus. A folder stands for all its files that are not hidden, in order of name."""
    files: list[Path] = []
    for path in map(Path, paths):
        if path.is_dir():
            inside = (file for file in sorted(path.rglob("*")) if file.is_file())
            files += [file for file in inside if not any(part[0] == "." for part in file.relative_to(path).parts)]
        elif str(path) == "-" or path.exists():
            files.append(path)
        else:
            raise FileError(f"Cannot read {path}: there is no such file or folder.")
    return files


def read_chunks(files: Sequence[Path], on_file: Callable[[int], None] = lambda index: None) -> Iterator[Chunk]:
    """Stream the files in chunks. Small files share one. `on_file` hears of each file as it is opened."""

    def items() -> Iterator[Any]:
        for index, path in enumerate(files):
            on_file(index)
            lines, ahead = tee(read_lines("-" if str(path) == "-" else path))
            read = _READERS[text_kind(path, ahead, _READERS)]
            del ahead
            for item in read(lines, path):
                yield from _pieces(item) if isinstance(item, str) else (item,)

    for _, run in groupby(items(), type):
        chunk, room = [], CHUNK_CHARACTERS
        for item in run:
            chunk.append(item)
            if (room := room - (len(item) if isinstance(item, str) else _TOKEN_CHARACTERS * len(item.forms))) <= 0:
                yield chunk
                chunk, room = [], CHUNK_CHARACTERS
        if chunk:
            yield chunk


def _refuse_markup(lines: Lines, path: Path) -> Iterator[str]:
    raise FileError(
        f"{path} is XML, HTML or a JSON array, whose markup would count as words. Give its plain text, or a JSON "
        'object with a "text" on each line. For a dump of Wikipedia, run WikiExtractor on it first.'
    )


def _trees(lines: Lines, path: Path) -> Iterator[Tree]:
    for number, _, tree in conllu_sentences(lines):
        if not isinstance(tree, Tree):
            raise FileError(f"{path}, sentence at line {number}: {tree}")
        yield tree


def _articles(lines: Lines, path: Path) -> Iterator[str]:
    """Read WikiExtractor's `<doc>` format, where a line is a paragraph and the first repeats the title."""
    title = None
    for _, line in lines:
        if line.lstrip().startswith("<doc "):
            title = html.unescape(line.partition(' title="')[2].removesuffix('">'))
        elif line and (text := _without_markup(line).strip()) and text != title:
            yield text


def _json_articles(lines: Lines, path: Path) -> Iterator[str]:
    """Read what `wikiextractor --json` writes."""
    for number, line in lines:
        try:
            paragraphs = json.loads(line)["text"].splitlines() if line else []
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise FileError.at(
                path,
                number,
                'expected a whole JSON object with a string under "text". Give one on each line, and not a JSON array.',
            ) from error
        yield from _articles(enumerate(paragraphs), path)


def _without_markup(line: str) -> str:
    line = html.unescape(line) if "&" in line else line
    if not any(mark in line for mark in ("<", "_", "::", "[[")):
        return line
    return _MARKUP.sub(" ", _INLINE_MARKUP.sub("", line))


def _plain_paragraphs(lines: Lines, path: Path) -> Iterator[str]:
    """Take a line to be a paragraph, unless it looks wrapped: long, and broken off in the middle of a sentence."""
    held: list[str] = []
    cased = False
    for _, line in lines:
        text = line.lstrip()
        if held and not (text and cased and _runs_on(held, text)):
            yield " ".join(held)
            held, cased = [], False
        if text:
            held.append(text)
            cased = cased or not text.islower()
    if held:
        yield " ".join(held)


def _runs_on(held: list[str], following: str) -> bool:
    last = held[-1]
    if len(last) not in _WRAPPED_WIDTH or len(held) * _WRAPPED_WIDTH.stop > PARAGRAPH_CHARACTERS:
        return False
    unfinished = last[-1].isalnum() or last[-1] in ",;"
    return unfinished and (following[0].islower() or len(held) > 1 or last[-1] == ",")


def _pieces(text: str) -> Iterable[str]:
    return [text] if len(text) <= PARAGRAPH_CHARACTERS else (piece[0] for piece in _PIECE.finditer(text))


_READERS: dict[str, Callable[[Lines, Path], Iterator[str] | Iterator[Tree]]] = {
    "text": _plain_paragraphs,
    "conllu": _trees,
    "json": _json_articles,
    "wikiextractor": _articles,
    "markup": _refuse_markup,
}
