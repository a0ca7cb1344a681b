"""The command that finds the sentences nearest to a query."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from cupcap.cli import options as o
from cupcap.cli.commands.vectors import outcomes_of
from cupcap.cli.console import progress, say, say_json, warn_of_guesses
from cupcap.cli.input import ColumnOption, FormatOption, NoHeaderOption, SentenceInput, is_fatal
from cupcap.errors import CupcapError, FileError

if TYPE_CHECKING:
    from cupcap.grammar.inputs import Item
    from cupcap.semantics.comparing.nearest import Hit, Nearest

# Saved rows keep seven digits, and those of another model or composition are far from this near.
_SAME = 0.999


@dataclass(frozen=True)
class Haystack:
    """The group of options that say what is searched."""

    path: Annotated[
        Path | None,
        Option("--input", "-i", metavar="FILE", help="Sentences in any input format, or eval's .npy or .json."),
    ] = None
    saved: Annotated[
        Path | None,
        Option("--saved", metavar="FILE", help="The rows that eval wrote, for the sentences of any --input."),
    ] = None
    format: FormatOption = None
    columns: ColumnOption = None
    no_header: NoHeaderOption = False

    def sentences(self, path: Path | None, setup: o.Setup) -> SentenceInput:
        """Open a file of sentences, or standard input."""
        return SentenceInput(path=path, format=self.format, columns=self.columns, no_header=self.no_header, setup=setup)


def search(
    *,
    query: Annotated[str, Argument(metavar="QUERY", help="A sentence or phrase, in quotes.", show_default=False)],
    file: Annotated[Path | None, Argument(metavar="[FILE]", help="The same as --input.", show_default=False)] = None,
    haystack: Haystack,
    k: Annotated[int, Option("--top", "-k", min=1, help="How many sentences to give.")] = 10,
    setup: o.Setup,
    as_json: o.JsonOption = False,
) -> None:
    """Find the sentences nearest to a query, in a file or among the rows that eval saved.

    Example: cupcap search "a dog chases a cat" --input sentences.txt -k 5
    """
    from cupcap.cli.saved_rows import holds_rows
    from cupcap.semantics.comparing.nearest import Nearest

    if file and haystack.path:
        raise BadParameter("Give the file once, and put the query in quotes.")
    if not (file or haystack.path or haystack.saved) and "." in query and os.path.isfile(query):  # noqa: PTH113
        raise BadParameter(f'{query} is a file. Give the query first, as in: cupcap search "a dog" {query}')
    path, saved = file or haystack.path, haystack.saved
    if path and not (saved or haystack.format) and holds_rows(path):
        path, saved = None, path
    source = haystack.sentences(path, setup) if path or not saved else None
    guessed: dict[str, None] = {}
    nearest = Nearest(setup.model.embed(query, setup.composition, setup.lexicon, setup.pin, guessed.setdefault), k)
    if saved:
        _search_saved(nearest, saved, source, setup)
    elif source:
        nearest.add_each(_embedded(source, setup))
    warn_of_guesses(guessed)
    for hit in nearest.hits:
        _show(hit, as_json)
    if source:
        source.unseen_pins = [word for word in source.unseen_pins if word.casefold() not in query.casefold()]
        source.finish()


def _embedded(source: SentenceInput, setup: o.Setup) -> Iterator[tuple[Item, Any]]:
    items, asked = tee(source.items())
    with progress("Sentences") as update:
        for done, (item, row) in enumerate(zip(items, outcomes_of(asked, setup, False), strict=True), 1):
            if isinstance(row, CupcapError):
                if is_fatal(row, item.value):
                    raise row
                source.fail(item.line, row)
            if not done % 1024:
                update(done)
            yield item, None if isinstance(row, CupcapError) else row


def _search_saved(nearest: Nearest, saved: Path, source: SentenceInput | None, setup: o.Setup) -> None:
    """Search saved rows. Where their sentences are known, the best is embedded again, to see that they agree."""
    import numpy as np

    from cupcap.cli.saved_rows import saved_rows
    from cupcap.semantics.embedding.precision import cosines

    rows = saved_rows(saved)
    if isinstance(rows, np.ndarray):
        nearest.add_array(rows)
    else:
        nearest.add_each(rows)
    if source:
        wanted, count = {hit.row: at for at, hit in enumerate(nearest.hits)}, 0
        for count, item in enumerate(source.items(), 1):
            if (at := wanted.get(count - 1)) is not None:
                nearest.hits[at] = nearest.hits[at].of(item)
        if count != nearest.count:
            raise FileError(f"{saved} has {nearest.count:,} rows, but {source.stream} has {count:,} sentences.")
    if source and nearest.hits:
        best = nearest.hits[0]
        (row,) = outcomes_of(iter([best.sentence]), setup, False)
        if isinstance(row, CupcapError) or not cosines(row[None], nearest.best[None])[0] > _SAME:
            raise FileError(
                f"The rows in {saved} are not those of these sentences. Give the input, model and composition that "
                "eval had, or run it again."
            )


def _show(hit: Hit, as_json: bool) -> None:
    item = hit.sentence
    known = {"line": item.line, "text": item.text} if hasattr(item, "text") else {}
    if as_json:
        say_json({"row": hit.row, **known, "cosine": round(hit.cosine, 6)})
    else:
        where = f"line {item.line}\t{' '.join(item.text.split())}" if known else f"row {hit.row}"
        say(f"{hit.cosine:.4f}\t{where}")
