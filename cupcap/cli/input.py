"""The sentences that a command works on, and the report of those that fail."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Exit, Option

from cupcap.cli.console import warn
from cupcap.cli.options import GrammarOptions, ModelOptions, wrong_call
from cupcap.cli.piped import for_model
from cupcap.diagrams.diagram import Diagram
from cupcap.errors import CupcapError, FileError
from cupcap.io.files import name_of

if TYPE_CHECKING:
    from cupcap.grammar.inputs import Item

_BATCH = 512


def _format(name: str | None) -> str | None:
    from cupcap.grammar.inputs import check_format

    with wrong_call():
        check_format(name)
    return name


FormatOption = Annotated[
    str | None,
    Option(
        "--format",
        metavar="NAME",
        callback=_format,
        help="The input's format, if not what it seems: text, table, conllu, auto, pmb or json.",
    ),
]
ColumnOption = Annotated[
    list[str] | None,
    Option("--column", metavar="NAME", help="A table's column of sentences, by heading or from 1. Twice for pairs."),
]
NoHeaderOption = Annotated[bool, Option("--no-header", help="A table's first row is a record.")]


class SentenceInput:
    """The group of options for sentences from the arguments, a file or standard input."""

    def __init__(
        self,
        *,
        sentences: Annotated[
            list[str] | None,
            Argument(metavar="SENTENCE", help="Each in quotes. Or use --input, or standard input.", show_default=False),
        ] = None,
        path: Annotated[
            Path | None,
            Option(
                "--input",
                "-i",
                metavar="FILE",
                help="Sentences, one a line; or CSV, CoNLL-U, CCG derivations or diagram JSON.",
            ),
        ] = None,
        format: FormatOption = None,
        columns: ColumnOption = None,
        no_header: NoHeaderOption = False,
        setup: GrammarOptions,
    ) -> None:
        if sentences and path:
            raise BadParameter("Give either sentences or --input.")
        if not (sentences or path) and sys.stdin.isatty():
            raise BadParameter('Give a sentence in quotes, such as "happy kids play games", or --input FILE.')
        for text in sentences or ():
            if os.path.splitext(text)[1][1:].isalnum() and os.path.isfile(text):  # noqa: PTH113, PTH122
                raise BadParameter(f"{text} is a file, not a sentence. To read it, give --input {text}")
        if sentences == ["-"]:
            sentences = None
        if sentences and (columns or no_header):
            raise BadParameter("--column and --no-header are for a table. Give it with --input.")
        self.columns, self.header = columns, not no_header
        self.sentences, self.path, self.format, self.setup = sentences, path, format, setup
        self.evaluates = True
        """Whether the sentences are for a model, and not only to be shown."""
        self.stream = str(path or "-")
        self.failures, self.unseen_pins = 0, list(self.setup.pin or ())

    def items(self, pairs: bool = False) -> Iterator[Item]:
        """Stream the sentences, unparsed. With `pairs`, each two from a file belong together."""
        from cupcap.grammar.pregroup.lexicon import fold

        for item in self._read(pairs):
            if isinstance(item.value, str):
                self.setup.require_parser()
            if self.unseen_pins:
                self.unseen_pins = [word for word in self.unseen_pins if fold(word) not in fold(item.text)]
            yield item

    def _read(self, pairs: bool) -> Iterator[Item]:
        from cupcap.grammar.inputs import Item, open_items

        if self.sentences:
            for number, value in enumerate(map(_argument, self.sentences), 1):
                yield Item(number, value if isinstance(value, str) else "", value)
            return
        read_json = partial(for_model, self.setup) if self.evaluates and isinstance(self.setup, ModelOptions) else None
        self.format, items = open_items(
            self.stream, self.format, column=self.columns, header=self.header, pairs=pairs, read_json=read_json
        )
        if (first := next(items, None)) is None:
            raise FileError(f"{name_of(self.stream)} has no sentences.")
        yield first
        yield from items

    def where(self, line: int | None) -> str:
        """Say where a sentence is, as the start of a message."""
        if line is None:
            return ""
        if not self.sentences:
            return f"{name_of(self.stream)}, line {line}: "
        return f"Sentence {line}: " if len(self.sentences) > 1 else ""

    def fail(self, line: int | None, error: object) -> None:
        """Report a sentence that could not be handled."""
        self.failures += 1
        warn(f"Error: {self.where(line)}{error}")

    def note_pieces(self, line: int, count: int) -> None:
        """Say so if English came out in several pieces."""
        if count > 1:
            note = f"This is not one sentence or noun phrase, so its {count} pieces stand side by side."
            warn(f"Note: {self.where(line)}{note}")

    def _parsed(
        self, target: str | None, pairs: bool, prepare: Callable[[Item, Diagram], Any] | None
    ) -> Iterator[tuple[Item, Any]]:
        """Stream each item, as it was read, with its result or its error."""
        from cupcap.io.long_jobs import LongJob

        items, again = tee(self.items(pairs))
        work = partial(_prepared, self.setup, target, prepare)
        # A diagram takes as long to send as to make.
        job = LongJob(work, work, lambda batch: bool(prepare) and not any(isinstance(x.value, Diagram) for x in batch))
        results = job.map(iter(lambda: [*islice(again, _BATCH)], []))
        for item, (pieces, result) in zip(items, chain.from_iterable(results), strict=True):
            self.note_pieces(item.line, pieces)
            yield item, result

    def each(
        self,
        handle: Callable[[Item, Any], None],
        skip: Callable[[Item, CupcapError], None],
        target: str | None = None,
        pairs: bool = False,
        prepare: Callable[[Item, Diagram], Any] | None = None,
    ) -> None:
        """Handle each diagram, or what `prepare` makes of it, which for a long input is done on every core.

        One that fails is reported, and `skip` keeps its place in the output.
        """
        self.setup.load()
        for item, outcome in self._parsed(target, pairs, prepare):
            try:
                if isinstance(outcome, CupcapError):
                    raise outcome
                handle(item, outcome)
            except CupcapError as error:
                if is_fatal(error, outcome):
                    raise
                self.fail(item.line, error)
                skip(item, error)
        if self.sentences and len(self.sentences) > 2 and all(len(text.split()) == 1 for text in self.sentences):
            warn(f'Note: each word was taken alone. A sentence goes in quotes: "{" ".join(self.sentences)}"')

    def finish(self) -> None:
        """Exit with status 1 if any sentence failed, or if a pinned word was in none and so may be misspelt."""
        for word in self.unseen_pins:
            self.fail(None, f'"{word}" is pinned, but is in no sentence. Spell it as the text does.')
        if self.failures:
            raise Exit(1)


def _prepared(
    setup: GrammarOptions, target: str | None, prepare: Callable[[Item, Diagram], Any] | None, items: list[Item]
) -> list[tuple[int, Any]]:
    """Return each item's number of pieces, if it is English, and its result or its error."""
    from cupcap.grammar.inputs import parse_items

    results: list[tuple[int, Any]] = []
    for item, (_, _, value) in zip(items, parse_items(items, setup.lexicon, target, setup.pin), strict=True):
        if not isinstance(value, Diagram):
            results.append((0, value))
            continue
        pieces = len(value.cod) if isinstance(item.value, str) and not (setup.lexicon or target) else 0
        try:
            results.append((pieces, value if prepare is None else prepare(item, value)))
        except CupcapError as error:
            results.append((pieces, error))
    return results


def is_fatal(result: object, sentence: object) -> bool:
    """Whether a sentence's result is the fault of some other file, such as the model, which the next would meet too."""
    return isinstance(result, FileError) and not isinstance(sentence, CupcapError)


def _argument(text: str) -> str | CupcapError:
    if not text.strip():
        return CupcapError("This sentence is empty.")
    try:
        return os.fsencode(text).decode()
    except UnicodeDecodeError:
        return CupcapError("This sentence is not UTF-8 text.")
