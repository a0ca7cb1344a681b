"""The errors that input can cause."""

from importlib import import_module
from typing import Any


class CupcapError(Exception):
    """The base of every error that input can cause."""


class DiagramError(CupcapError):
    """Types that do not fit, or a graph that is no diagram."""


class ParseError(CupcapError):
    """A text with no reading, or a type that cannot be read."""


class TensorError(CupcapError):
    """A tensor that is missing, or that does not fit its box."""


class FileError(CupcapError):
    """A file that cannot be read, understood or written."""


class LimitError(CupcapError):
    """Work past one of the stated limits."""


class WorkerError(CupcapError):
    """Work that was lost with the process or the cluster that held it."""


def import_extra(module: str, extra: str) -> Any:
    """Import a module that comes with an extra, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise CupcapError(
            f'This needs {error.name}, which is not installed. In a clone of cupcap, run: pip install ".[{extra}]"'
        ) from error
