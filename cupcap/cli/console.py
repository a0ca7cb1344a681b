"""Writing to the terminal: results to standard output, and progress and errors to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

INDENT = "  "

# Control characters in a user's text would be commands to the terminal.
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160)) if chr(code) not in "\t\n"}
_MOST_GUESSES_NAMED = 50


def say(text: object = "") -> None:
    """Print a result."""
    print(str(text).translate(_CONTROLS))


def say_json(value: object) -> None:
    """Print a result as one line of JSON."""
    print(json.dumps(value))


def warn(text: str) -> None:
    """Print an error or a note."""
    print(text.translate(_CONTROLS), file=sys.stderr)


def warn_of_guesses(words: Iterable[str]) -> None:
    """List the words that a model has no data for."""
    if guessed := list(dict.fromkeys(words)):
        rest = len(guessed) - _MOST_GUESSES_NAMED
        listed = ", ".join(guessed[:_MOST_GUESSES_NAMED]) + (f", and {rest:,} more" if rest > 0 else "")
        warn(f"Note: the model lacks data for these words, so it guesses their meanings: {listed}")


@contextmanager
def progress(label: str, wanted: bool = True) -> Iterator[Callable[..., None]]:
    """Show a bar on a terminal. The block calls `update(done, total=None, label=None)`."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda *_, **__: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.completed:,.0f}"),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total=None, label=None: bar.update(task, completed=done, total=total, description=label)
