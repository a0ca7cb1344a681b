"""Embedding and comparing a stream of sentences a block at a time, on every core once it proves long."""

import time
from collections.abc import Iterator
from dataclasses import astuple
from functools import partial
from itertools import islice, tee
from typing import Any, NamedTuple

import numpy as np

from cupcap.cli.input import is_fatal, pieces
from cupcap.cli.options import Setup
from cupcap.diagrams.diagram import Diagram
from cupcap.errors import CupcapError
from cupcap.grammar.inputs import Item, parse_items

_FIRST_BLOCK, _BLOCK_OF_ENGLISH, _BLOCK_WITH_LEXICON, _BLOCK_BYTES = 64, 2048, 1 << 15, 1 << 24
# Starting workers takes about this long, so shorter jobs go without.
_SECONDS_ALONE = 1.5


class Block(NamedTuple):
    """The outcome for some sentences. `rows` is one array if it can be, or else a list with None for each error."""

    rows: Any
    errors: dict[int, str]
    notes: dict[int, str]
    guessed: list[str]


def embed_blocks(items: Iterator[Item], setup: Setup) -> Iterator[tuple[list[Item], Block]]:
    """Yield the items in blocks, each with its outcome."""
    size, deadline = _FIRST_BLOCK, None
    # A pipe cannot be read again by each worker.
    shareable = all(path.is_file() or path.is_dir() for path in setup.files)
    blocks = iter(lambda: list(islice(items, size)), [])
    for block in blocks:
        yield block, (outcome := _embed(setup, [item.value for item in block]))
        if deadline is None:
            row_bytes = max((row.nbytes for row in outcome.rows if row is not None), default=_BLOCK_BYTES // size)
            size = min(max(1, _BLOCK_BYTES // row_bytes), _BLOCK_WITH_LEXICON if setup.lexicon else _BLOCK_OF_ENGLISH)
            deadline = time.monotonic() + _SECONDS_ALONE
        elif time.monotonic() > deadline and shareable:
            from cupcap.io.workers import cores, hire

            kept, sent = tee(blocks)
            with hire(cores()) as workers:
                tasks = ([item.value for item in block] for block in sent)
                yield from zip(kept, workers.map(partial(_embed_afar, astuple(setup)), tasks), strict=True)


_loaded: dict[str, Setup] = {}


def _embed_afar(fields: tuple[Any, ...], values: list[Any]) -> Block:
    return _embed(_loaded.setdefault(repr(fields), Setup(*fields)), values)


def _embed(setup: Setup, values: list[Any]) -> Block:
    sentences, notes = _prepare(setup, values)
    guessed: dict[str, None] = {}
    rows = list(
        setup.model.embed_each(sentences, setup.composition, setup.lexicon, setup.pin, on_guess=guessed.setdefault)
    )
    for row, sentence in zip(rows, sentences, strict=True):
        if isinstance(row, CupcapError) and is_fatal(row, sentence):
            raise row
    return _block(rows, notes, guessed)


def compare(pairs: list[tuple[Item, Item]], setup: Setup) -> Block:
    """Return a cosine for each pair. Notes are numbered by sentence."""
    sentences, notes = _prepare(setup, [item.value for pair in pairs for item in pair])
    guessed: dict[str, None] = {}

    def cosines(some: list[Any]) -> list[Any]:
        """Halve the pairs until each that fails stands alone."""
        unread = next((sentence for sentence in some if isinstance(sentence, CupcapError)), None)
        try:
            if unread:
                raise unread
            a, b = (some[::2], some[1::2]) if len(some) > 2 else some
            found = setup.model.similarity(
                a, b, setup.composition, setup.lexicon, setup.pin, on_guess=guessed.setdefault
            )
            return list(np.atleast_1d(found))
        except CupcapError as error:
            if is_fatal(error, unread):
                raise
            half = len(some) // 4 * 2
            return cosines(some[:half]) + cosines(some[half:]) if half else [error]

    return _block(cosines(sentences), notes, guessed)


def _prepare(setup: Setup, values: list[Any]) -> tuple[list[Any], dict[int, str]]:
    """Parse all but plain text under a lexicon, which a model takes faster as it is."""
    if setup.lexicon is not None and all(isinstance(value, str | CupcapError) for value in values):
        return values, {}
    parsed = [
        item.value for item in parse_items([Item(0, "", value) for value in values], setup.lexicon, pin=setup.pin)
    ]
    english = [(at, d) for at, d in enumerate(parsed) if isinstance(d, Diagram) and isinstance(values[at], str)]
    return parsed, {at: note for at, diagram in english if setup.lexicon is None and (note := pieces(diagram))}


def _block(rows: list[Any], notes: dict[int, str], guessed: dict[str, None]) -> Block:
    errors = {at: str(row) for at, row in enumerate(rows) if isinstance(row, CupcapError)}
    if not errors and len({row.shape for row in rows}) == 1:
        return Block(np.array(rows), errors, notes, list(guessed))
    return Block([None if at in errors else row for at, row in enumerate(rows)], errors, notes, list(guessed))
