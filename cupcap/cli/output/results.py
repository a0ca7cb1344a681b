"""Where a command's diagrams go: the terminal, a file of JSON lines, or a picture for each."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from cupcap.cli.console import INDENT, say, say_json, warn
from cupcap.cli.options import JSON_SUFFIXES, check_output
from cupcap.diagrams.generators import Sum
from cupcap.errors import CupcapError, LimitError
from cupcap.io.files import Abandon, write_file, writing

if TYPE_CHECKING:
    from cupcap.cli.input import Source
    from cupcap.diagrams.diagram import Diagram
    from cupcap.grammar.inputs import Item
    from cupcap.render.drawing import Drawing

_WIDTH_OF_SUMS = 120


class Results:
    """Takes a result or a failure for each sentence, in order."""

    def __init__(self, output: Path | None, inputs: list[Path | None], as_json: bool) -> None:
        self.output, self.inputs, self.as_json = output, inputs, as_json
        self.write: Callable[[bytes], object] | None = None
        self.count = self.successes = 0
        self.first: bytes | None = None

    def add(
        self, diagram: Diagram, text: Callable[[], str] | None, drawing: Callable[[], Drawing | None], /, **more: object
    ) -> None:
        """Deliver a result. `more` is added to its JSON, which other commands can read as input."""
        # Whatever can fail comes first, so that a sentence never has both a result and an error.
        shown = text() if text and not self.as_json else None
        if self.output and not self.write and (picture := drawing()):
            self._keep(picture.export(self.output.suffix or self.output.name))
        if self.as_json or self.write:
            self._record(json.loads(diagram.to_json()) | more)
        if shown is not None:
            say("\n" * bool(self.successes) + shown)
        self.count += 1
        self.successes += 1

    def skip(self, item: Item, error: CupcapError) -> None:
        """Keep the place of a sentence that failed."""
        self._record({"line": item.line, "text": item.text, "error": str(error)})
        self.count += 1

    def _record(self, record: dict[str, object]) -> None:
        if self.write:
            self.write(json.dumps(record).encode() + b"\n")
        if self.as_json:
            say_json(record)

    def _keep(self, content: bytes) -> None:
        # Only a second sentence shows that the pictures need numbers.
        if self.count:
            self._save(content, self.count + 1)
        else:
            self.first = content

    def _save(self, content: bytes, number: int | None) -> None:
        assert self.output
        path = self.output if number is None else self.output.with_stem(f"{self.output.stem}-{number}")
        check_output(path, *self.inputs)
        write_file(path, content)

    def close(self) -> None:
        """Write the first picture, now that its name is known."""
        if self.first is not None:
            self._save(self.first, None if self.count == 1 else 1)
        if self.output and self.successes and self.count > 1 and not self.write:
            warn(f"Note: the pictures are numbered in order, as in {self.output.stem}-1{self.output.suffix}.")


@contextmanager
def results(source: Source, output: Path | None, as_json: bool, *inputs: Path | None) -> Iterator[Results]:
    """Collect a command's results, and then exit with the status that they deserve."""
    sink = Results(output, [*source.files, *inputs], as_json)
    check_output(output, *sink.inputs)
    if output and output.suffix.lower() in JSON_SUFFIXES:
        with writing(output) as file:
            sink.write = file.write
            yield sink
            if not sink.successes:
                raise Abandon
    else:
        if output:
            from cupcap.render.drawing import exporter

            exporter(output.suffix or output.name)
        yield sink
        sink.close()
    source.finish()


def terminal_width() -> int | None:
    """The columns of the terminal, if output goes to one."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def sketch(diagram: Diagram) -> str:
    """Draw a diagram as text for a section of a report, or say why not."""
    from cupcap.render.drawing import text_picture

    # Off a terminal, only a sum is wrapped, since its terms stay whole.
    width = terminal_width() or (_WIDTH_OF_SUMS if isinstance(diagram, Sum) else None)
    try:
        return text_picture(diagram, width and max(width - len(INDENT), 1))
    except LimitError as error:
        return f"(Not drawn. {error})"
