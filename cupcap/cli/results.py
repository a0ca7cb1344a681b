"""Where a command's diagrams go: the terminal, a file of JSON lines, or a picture for each."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cupcap.cli.console import say, say_json, warn
from cupcap.cli.options import JSON_SUFFIXES, check_output
from cupcap.errors import CupcapError, LimitError
from cupcap.files import Abandon, write_file, writing

if TYPE_CHECKING:
    from cupcap.cli.sources import Source
    from cupcap.diagrams.diagram import Diagram
    from cupcap.grammar.inputs import Item
    from cupcap.render import Drawing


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
        if self.as_json or self.write:
            record = json.loads(diagram.to_json()) | more
        if self.write:
            self.write(json.dumps(record).encode() + b"\n")
        elif self.output and (picture := drawing()):
            self._keep(picture.export(self.output.suffix or self.output.name))
        if self.as_json:
            say_json(record)
        elif text:
            say("\n" * bool(self.successes) + text())
        self.count += 1
        self.successes += 1

    def skip(self, item: Item, error: CupcapError) -> None:
        """Keep the place of a sentence that failed."""
        record = {"line": item.line, "text": item.text, "error": str(error)}
        if self.write:
            self.write(json.dumps(record).encode() + b"\n")
        if self.as_json:
            say_json(record)
        self.count += 1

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
            warn(f"Note: the pictures are numbered by sentence, as in {self.output.stem}-1{self.output.suffix}.")


@contextmanager
def results(source: Source, output: Path | None, inputs: list[Path], as_json: bool) -> Iterator[Results]:
    """Collect a command's results, and then exit with the status that they deserve."""
    sink = Results(output, [source.path, *inputs], as_json)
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


def sketch(thing: Any) -> str:
    """Draw something as text, or say why not."""
    from cupcap.render import text_picture

    try:
        return text_picture(thing, terminal_width())
    except LimitError as error:
        return f"(Not drawn. {error})"
