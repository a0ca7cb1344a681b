"""The commands that give numbers: eval and similarity."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Option

from cupcap.cli import options as o
from cupcap.cli.console import progress, warn_of_guesses
from cupcap.cli.input import SentenceInput, is_fatal
from cupcap.cli.signatures import InputPaths
from cupcap.errors import CupcapError

if TYPE_CHECKING:
    from cupcap.grammar.inputs import Item

_ROWS_AT_ONCE, _BYTES_AT_ONCE = 1 << 10, 1 << 24

SchedulerOption = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
]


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


def evaluate(source: SentenceInput, setup: o.Setup, sink: RowOutput, scheduler: SchedulerOption = None) -> None:
    """Give a row of numbers for each sentence. One that fails is reported, and its row is NaN.

    Example: cupcap eval --input sentences.txt --composition copy-subject -o vectors.npy
    """
    _give_rows(source, setup, sink, scheduler, pairs=False)


def similarity(source: SentenceInput, setup: o.Setup, sink: RowOutput, scheduler: SchedulerOption = None) -> None:
    """Give the cosine of two sentences. A file has a pair on each line with a tab between, or on each two lines.

    Example: cupcap similarity "programme faces difficulty" "project hits problem"
    """
    if source.sentences and len(source.sentences) != 2:
        raise BadParameter(f"similarity takes two sentences, each in quotes, but it was given {len(source.sentences)}.")
    _give_rows(source, setup, sink, scheduler, pairs=True)


def _give_rows(source: SentenceInput, setup: o.Setup, sink: RowOutput, scheduler: str | None, pairs: bool) -> None:
    """Write a row for each sentence, or each pair, as the model yields them."""
    from cupcap.cli.output.rows import row_writer

    setup.model.scheduler = scheduler
    width, name, label = (2, "similarity", "Pairs") if pairs else (1, "vector", "Sentences")
    guessed: dict[str, None] = {}
    pieces: dict[int, int] = {}
    unwritten, asked = tee(source.items(pairs))
    done = 0
    with row_writer(sink.output, sink.as_json, name) as write, progress(label, _is_quiet(source, sink)) as update:
        for outcomes in _blocks(outcomes_of(asked, setup, pairs, guessed.setdefault, pieces.setdefault)):
            items = [*islice(unwritten, width * len(outcomes))]
            for at in sorted(at for at in pieces if at < done * width + len(items)):
                source.note_pieces(items[at - done * width].line, pieces.pop(at))
            if pairs:
                items = [*map(_joined, items[::2], items[1::2])]
            for at, error in enumerate(outcomes):
                if isinstance(error, CupcapError) and is_fatal(error, items[at].value):
                    raise error
            for at, message in sorted(write(items, outcomes).items()):
                source.fail(None if pairs and source.sentences else items[at].line, message)
            done += len(outcomes)
            update(done)
    warn_of_guesses(guessed)
    source.finish()


def outcomes_of(items: Iterator[Item], setup: o.Setup, pairs: bool, *callbacks: Callable[..., object]) -> Iterator[Any]:
    """Yield each row or cosine, or its error."""
    values: Iterator[Any] = (item.value for item in items)
    if setup.lexicon is not None:
        values = (value if isinstance(value, str) else _without_lexicon(value, setup) for value in values)
    options: tuple[Any, ...] = (setup.composition, setup.lexicon, setup.pin, *callbacks)
    if not pairs:
        return setup.model.embed_each(values, *options)
    firsts, seconds = tee(values)
    return setup.model.similarity_each(islice(firsts, 0, None, 2), islice(seconds, 1, None, 2), *options)


def _without_lexicon(value: object, setup: o.Setup) -> object:
    """A lexicon is for plain sentences only."""
    from cupcap.grammar.dependency.trees import Tree
    from cupcap.grammar.parsing import parse_each

    return next(parse_each([value], pin=setup.pin)) if isinstance(value, Tree) else value


def _blocks(outcomes: Iterator[Any]) -> Iterator[list[Any]]:
    block: list[Any] = []
    held = 0
    for outcome in outcomes:
        block.append(outcome)
        held += getattr(outcome, "nbytes", 0)
        if len(block) == _ROWS_AT_ONCE or held > _BYTES_AT_ONCE:
            yield block
            block, held = [], 0
    if block:
        yield block


def _joined(a: Item, b: Item) -> Item:
    """Make one item of a pair, with the error of either sentence that could not be read."""
    return a._replace(text=f"{a.text}\t{b.text}", value=a.value if isinstance(a.value, CupcapError) else b.value)


def _is_quiet(source: SentenceInput, sink: RowOutput) -> bool:
    """Whether a long job would show nothing without a bar. Rows on the terminal would be drawn over by one."""
    return not source.sentences and not (sys.stdout.isatty() and (sink.as_json or sink.output is None))
