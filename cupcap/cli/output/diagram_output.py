"""Where a command's diagrams go: the terminal, a file of JSON lines, or a picture for each."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Protocol

from typer import Option

from cupcap.cli.console import INDENT, say, warn
from cupcap.cli.options import JSON_SUFFIXES, JsonOption, check_output, destination
from cupcap.cli.signatures import InputPaths
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Generator
from cupcap.errors import CupcapError, LimitError
from cupcap.io.files import Abandon, write_file, writing

if TYPE_CHECKING:
    from cupcap.grammar.inputs import Item
    from cupcap.render.drawing import Drawing

_WIDTH_OF_TERMS = 120


class Finishing(Protocol):
    """A command's input, which knows whether any of it failed."""

    def finish(self) -> None:
        """Exit with the status that the results deserve."""


class DiagramOutput:
    """The group of options for a command that gives diagrams. It takes a result or a failure for each, in order."""

    def __init__(
        self,
        inputs: InputPaths,
        output: Annotated[
            Path | None,
            Option(
                "--output",
                "-o",
                metavar="FILE",
                callback=destination,
                help="Write .svg, .png, .pdf, .tikz, .tex, .txt, .html or .gif, or the diagram as .json.",
            ),
        ] = None,
        as_json: JsonOption = False,
    ) -> None:
        check_output(output, *inputs)
        self.output, self.inputs, self.as_json = output, inputs, as_json
        self.write: Callable[[bytes], object] | None = None
        self.count = self.successes = 0
        self.first: bytes | None = None

    @property
    def is_recorded(self) -> bool:
        """Whether results are written as JSON."""
        return self.as_json or self.write is not None

    @contextmanager
    def collecting(self, source: Finishing) -> Iterator[None]:
        """Collect a command's results, and then exit with the status that they deserve."""
        if self.output and self.output.suffix.lower() in JSON_SUFFIXES:
            with writing(self.output) as file:
                self.write = file.write
                yield
                if not self.successes:
                    raise Abandon
        else:
            if self.output:
                from cupcap.render.drawing import exporter

                exporter(self.output.suffix or self.output.name)
            yield
            self._close()
        source.finish()

    def add(
        self, diagram: Diagram, text: Callable[[], str] | None, drawing: Callable[[], Drawing | None], /, **more: object
    ) -> None:
        """Deliver a result. `more` is added to its JSON, which other commands can read as input."""
        # Whatever can fail comes first, so that a sentence never has both a result and an error.
        shown = text() if text and not self.as_json else None
        record = record_of(diagram, **more) if self.is_recorded else None
        self.deliver(shown, record, drawing() if self.is_drawn else None)

    @property
    def is_drawn(self) -> bool:
        """Whether results are written as pictures."""
        return self.output is not None and self.write is None

    def deliver(self, shown: str | None, record: str | None, picture: Drawing | None) -> None:
        """Deliver a result that is already in the forms that are wanted."""
        if self.output and picture:
            files = picture.files(self.output)
            self._keep(files.pop(self.output))
            for path, content in files.items():
                check_output(path, *self.inputs)
                write_file(path, content)
        if record is not None:
            self._record(record)
        if shown is not None:
            say("\n" * bool(self.successes) + shown)
        self.count += 1
        self.successes += 1

    def keep_beside(self, picture: Drawing, name: str) -> None:
        """Write a picture of several results together, with a name in the place of a number."""
        assert self.output
        for path, content in picture.files(self.output.with_stem(f"{self.output.stem}-{name}")).items():
            check_output(path, *self.inputs)
            write_file(path, content)
            warn(f"Note: {path} shows the {name}.")

    def skip(self, item: Item, error: CupcapError) -> None:
        """Keep the place of a sentence that failed."""
        self._record(json.dumps({"line": item.line, "text": item.text, "error": str(error)}))
        self.count += 1

    def _record(self, record: str) -> None:
        if self.write:
            self.write(record.encode() + b"\n")
        if self.as_json:
            print(record)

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

    def _close(self) -> None:
        """Write the first picture, now that its name is known."""
        if self.first is not None:
            self._save(self.first, None if self.count == 1 else 1)
        if self.output and self.successes and self.count > 1 and not self.write:
            warn(f"Note: the pictures are numbered in order, as in {self.output.stem}-1{self.output.suffix}.")


def record_of(diagram: Diagram, **more: object) -> str:
    """Return a diagram's line of JSON, with some more fields."""
    return json.dumps(json.loads(diagram.to_json()) | more)


def terminal_width() -> int | None:
    """The columns of the terminal, if output goes to one."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None


def sketch(diagram: Diagram, types: bool = True) -> str:
    """Draw a diagram as text for a section of a report, or say why not."""
    from cupcap.render.calls import text_picture

    # Off a terminal, only a row of several diagrams is wrapped, since each stays whole.
    has_terms = isinstance(diagram, Generator) and len(diagram.inside) > 1
    width = terminal_width() or (_WIDTH_OF_TERMS if has_terms else None)
    try:
        return text_picture(diagram, width and max(width - len(INDENT), 1), types=types)
    except LimitError as error:
        return f"(Not drawn. {error})"
