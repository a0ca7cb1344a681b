"""The errors that input can cause."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Self


class CupcapError(Exception):
    """The base of every error that input can cause.

    >>> import cupcap
    >>> try:
    ...     cupcap.parse("otters", {"owls": "n"})
    ... except cupcap.CupcapError as error:
    ...     print(error)
    "otters" is not in the lexicon...
    """

    file: str | None = None
    """The file or theory that has a line to blame, if one has."""
    line: int | None = None
    """The line of that file, from 1."""

    @classmethod
    def at(cls, file: object, line: int, message: str) -> Self:
        """Return the error of one line of a file.

        >>> error = FileError.at("facts.csv", 3, "the verb is missing.")
        >>> str(error), error.line
        ('facts.csv, line 3: the verb is missing.', 3)
        """
        error = cls(f"{file}, line {line}: {message}")
        error.file, error.line = str(file), line
        return error


class DiagramError(CupcapError):
    """Types that do not fit, or a graph that is no diagram.

    >>> import cupcap
    >>> cupcap.Id(cupcap.Ty("n")) >> cupcap.Id(cupcap.Ty("s"))
    Traceback (most recent call last):
    cupcap.errors.DiagramError: ...
    """


class ParseError(CupcapError):
    """A text with no reading, or a type that cannot be read.

    >>> import cupcap
    >>> cupcap.parse("hoot hoot", {"hoot": "n.r @ s"})
    Traceback (most recent call last):
    cupcap.errors.ParseError: "hoot hoot" does not reduce...
    """


class TensorError(CupcapError):
    """A tensor that is missing, or that does not fit its box.

    >>> import cupcap
    >>> cupcap.evaluate(cupcap.Word("owls", cupcap.Ty("n")), {})
    Traceback (most recent call last):
    cupcap.errors.TensorError: There is no tensor for "owls"...
    """


class FileError(CupcapError):
    """A file that cannot be read, understood or written.

    >>> import cupcap
    >>> cupcap.Model.load("absent")
    Traceback (most recent call last):
    cupcap.errors.FileError: absent is not a model...
    """


class LimitError(CupcapError):
    """Work past one of the stated limits.

    >>> import cupcap
    >>> cupcap.parse("owls " * 20_000, {"owls": "n"})
    Traceback (most recent call last):
    cupcap.errors.LimitError: A sentence of 20,000 words is past the limit...
    """


class ProofError(CupcapError):
    """A step that does not follow. `step` is its number, and `options` are diagrams that its rule could have given.

    >>> import cupcap
    >>> f, g = (cupcap.Box(name, cupcap.Ty("n"), cupcap.Ty("n")) for name in "fg")
    >>> cupcap.Proof(f >> f).then(f, by=cupcap.Rule("square", f >> f, g))
    Traceback (most recent call last):
    cupcap.errors.ProofError: Step 1 does not follow by "square", which could give: g
    """

    def __init__(self, message: str, step: int = 0, options: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.step, self.options = step, list(options)


class NoProof(CupcapError):
    """A search that found no proof among so many `diagrams`. If it was `exhaustive`, these rules give none.

    >>> import cupcap
    >>> f, g = (cupcap.Box(name, cupcap.Ty("n"), cupcap.Ty("n")) for name in "fg")
    >>> cupcap.prove(f, g, [])
    Traceback (most recent call last):
    cupcap.errors.NoProof: No proof was found. The search was exhaustive...
    """

    def __init__(self, message: str, exhaustive: bool = False, diagrams: int = 0) -> None:
        super().__init__(message)
        self.exhaustive, self.diagrams = exhaustive, diagrams


class WorkerError(CupcapError):
    """Work that was lost with the process or the cluster that held it. The same `build` again resumes.

    >>> issubclass(WorkerError, CupcapError)
    True
    """


def import_extra(module: str, extra: str) -> Any:
    """Import a module that comes with an extra, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise CupcapError(
            f'This needs {error.name}, which is not installed. In a clone of cupcap, run: pip install ".[{extra}]"'
        ) from error
