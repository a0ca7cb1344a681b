"""The commands that give numbers: eval and similarity."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from cupcap.cli import options as o
from cupcap.cli.console import progress, warn_of_guesses
from cupcap.cli.input import SentenceInput
from cupcap.cli.signatures import InputPaths

_PAIRS_AT_ONCE = 1024


@dataclass(frozen=True)
class RowOutput:
    """The group of options for a command that gives a row of numbers for each sentence."""

    inputs: InputPaths
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", callback=o.destination, help="Write .npy, .csv, .tsv, .txt or .json."),
    ] = None
    as_json: o.JsonOption = False

    def __post_init__(self) -> None:
        o.check_output(self.output, *self.inputs)


def evaluate(
    *,
    source: SentenceInput,
    setup: o.Setup,
    sink: RowOutput,
) -> None:
    """Give a row of numbers for each sentence. One that fails is reported, and its row is NaN.

    Example: cupcap eval --input sentences.txt --composition copy-subject -o vectors.npy
    """
    from cupcap.cli.embedding import embed_blocks
    from cupcap.cli.output.rows import row_writer

    guessed: dict[str, None] = {}
    done = 0
    with row_writer(sink.output, sink.as_json) as write, progress("Sentences", _is_quiet(source, sink)) as update:
        for items, block in embed_blocks(source.items(), setup):
            for at, note in block.notes.items():
                source.note(items[at].line, note)
            for at, error in sorted((block.errors | write(items, block.rows, block.errors)).items()):
                source.fail(items[at].line, error)
            guessed.update(dict.fromkeys(block.guessed))
            update(done := done + len(items))
    warn_of_guesses(guessed)
    source.finish()


def similarity(
    *,
    source: SentenceInput,
    setup: o.Setup,
    sink: RowOutput,
) -> None:
    """Give the cosine of two sentences. A file has a pair on each line with a tab between, or on each two lines.

    Example: cupcap similarity "programme faces difficulty" "project hits problem"
    """
    from cupcap.cli.embedding import compare
    from cupcap.cli.output.rows import row_writer

    if source.sentences and len(source.sentences) != 2:
        raise BadParameter(f"similarity takes two sentences, each in quotes, but it was given {len(source.sentences)}.")
    guessed: dict[str, None] = {}
    items, done = source.items(pairs=True), 0
    pairs = zip(items, items, strict=True)
    setup.load(model=True)
    with (
        row_writer(sink.output, sink.as_json, "similarity") as write,
        progress("Pairs", _is_quiet(source, sink)) as update,
    ):
        while batch := list(islice(pairs, _PAIRS_AT_ONCE)):
            block = compare(batch, setup)
            for at, note in block.notes.items():
                source.note(batch[at // 2][at % 2].line, note)
            for at, error in sorted(block.errors.items()):
                source.fail(None if source.sentences else batch[at][0].line, error)
            write([a._replace(text=f"{a.text}\t{b.text}") for a, b in batch], block.rows, block.errors)
            guessed.update(dict.fromkeys(block.guessed))
            update(done := done + len(batch))
    warn_of_guesses(guessed)
    source.finish()


def _is_quiet(source: SentenceInput, sink: RowOutput) -> bool:
    """Whether a long job would show nothing without a bar. Rows on the terminal would be drawn over by one."""
    return not source.sentences and not (sys.stdout.isatty() and (sink.as_json or sink.output is None))
