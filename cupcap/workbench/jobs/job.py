"""What each job gives the bench, and the files that any of them can hand over."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from cupcap.errors import CupcapError
from cupcap.render.drawing import Drawing
from cupcap.rewrite.derivation import Derivation
from cupcap.workbench.work import Action, Actions, View, Work

PICTURE_SUFFIXES = (".svg", ".pdf", ".tikz")
_ARTICLE_WIDTH = 345


class Download(NamedTuple):
    """A file for the browser to save or copy, and anything that the user should know of it."""

    name: str
    content: bytes
    note: str = ""


class Job(Protocol):
    """One tab of the page."""

    actions: Actions

    def view(self, work: Work) -> View:
        """Describe what the page shows. A fault in the user's text is part of that, and is not raised."""

    def export(self, work: Work, what: str, suffix: str) -> Download:
        """Make one of the files that the view lists under `exports`."""


class SteppingJob(Job, Protocol):
    """A tab on which steps are taken."""

    def preview(self, work: Work, action: Action) -> View:
        """Describe where the step that is pointed at would lead, so that a click on it has little left to do."""

    def derivation(self, work: Work) -> Derivation:
        """Return the steps taken so far."""


def picture_file(name: str, suffix: str, draw: Callable[..., Drawing | None], *things: Any, **options: Any) -> Download:
    """Draw something as the page does, but on white. TikZ fits the text of a plain LaTeX article."""
    if suffix not in PICTURE_SUFFIXES:
        raise CupcapError(f"The workbench gives a picture as {', '.join(PICTURE_SUFFIXES)}.")
    drawing = draw(*things, theme="colour", width=_ARTICLE_WIDTH if suffix == ".tikz" else None, **options)
    assert drawing is not None
    return Download(name + suffix, drawing.export(suffix))


def script_file(name: str, *paragraphs: list[str]) -> Download:
    """Make a Python file. A user's text must reach its lines only through `repr`."""
    text = "\n\n".join("\n".join(lines) for lines in (["import cupcap"], *paragraphs) if lines)
    return Download(f"{name}.py", f"{text}\n".encode())
