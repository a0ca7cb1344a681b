"""Streaming rows of numbers to the terminal or a file, one for each sentence, even those that failed."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np

from cupcap.cli.options import JSON_SUFFIXES
from cupcap.errors import CupcapError, FileError
from cupcap.grammar.inputs import Item
from cupcap.io.files import Abandon, writing

Write = Callable[[list[Item], list[Any]], dict[int, str]]
"""Takes items, and a row or an error for each. Returns the errors, with those of any row that it cannot write."""

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": " "}
_ENTRIES_AT_ONCE = 1 << 22


@contextmanager
def row_writer(output: Path | None, as_json: bool, name: str = "vector") -> Iterator[Write]:
    """Write in the format that the suffix names. A file is left as it was unless some sentence has a row."""
    if output is None:
        out = sys.stdout.buffer
        yield partial(_json, out, name) if as_json else _EvenRows(partial(_text, out, " ")).write
        return
    suffix = output.suffix.lower()
    if suffix not in (known := (".npy", *_SEPARATORS, *JSON_SUFFIXES)):
        raise FileError(
            f'"{output.suffix or output}" names no format for numbers. The suffixes are {", ".join(known)}.'
        )
    with writing(output) as file:
        array = _Npy(file)
        table = _EvenRows(array.append if suffix == ".npy" else partial(_text, file, _SEPARATORS.get(suffix, "")))
        found = False

        def write(items: list[Item], rows: list[Any]) -> dict[int, str]:
            nonlocal found
            if as_json:
                _json(sys.stdout.buffer, name, items, rows)
            errors = _json(file, name, items, rows) if suffix in JSON_SUFFIXES else table.write(items, rows)
            found = found or len(errors) < len(items)
            return errors

        yield write
        if not found:
            raise Abandon
        if suffix == ".npy":
            array.close()


def _errors(rows: list[Any]) -> dict[int, str]:
    return {at: str(row) for at, row in enumerate(rows) if isinstance(row, CupcapError)}


def _json(file: IO[bytes], name: str, items: list[Item], rows: list[Any]) -> dict[int, str]:
    errors = _errors(rows)
    for at, (item, row) in enumerate(zip(items, rows, strict=True)):
        outcome = {"error": errors[at]} if at in errors else {name: np.asarray(row).tolist()}
        file.write(json.dumps({"line": item.line, "text": item.text, **outcome}).encode() + b"\n")
    return errors


def _text(file: IO[bytes], separator: str, rows: Any) -> None:
    np.savetxt(file, rows.reshape(len(rows), -1), "%.7g" if rows.ndim > 1 else "%.6f", separator)


class _EvenRows:
    """Makes rows of one shape, that of the first, with NaN for those that failed."""

    def __init__(self, append: Callable[[Any], None]) -> None:
        self.append = append
        self.shape: tuple[int, ...] | None = None
        self.owed = 0

    def write(self, items: list[Item], rows: list[Any]) -> dict[int, str]:
        errors = _errors(rows)
        if self.shape is None:
            if len(errors) == len(items):
                self.owed += len(items)
                return errors
            self.shape = next(np.shape(row) for at, row in enumerate(rows) if at not in errors)
        blank = np.full(self.shape, np.nan, np.float32)
        for _ in range(self.owed):
            self.append(blank[None])
        self.owed = 0
        errors |= {
            at: f"Its result has shape {row.shape}, and the first has {self.shape}. Use --json, or another composition."
            for at, row in enumerate(rows)
            if getattr(row, "shape", self.shape) != self.shape
        }
        self.append(np.array([blank if at in errors else row for at, row in enumerate(rows)] if errors else rows))
        return errors


class _Npy:
    """An .npy file that grows. NumPy pads the header so that the number of rows can be filled in afterwards."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.count = file, 0
        self.dtype: np.dtype[Any] = np.dtype(np.float32)
        self.shape: tuple[int, ...] = ()

    def append(self, rows: Any) -> None:
        if not self.count:
            self.dtype, self.shape = rows.dtype, rows.shape[1:]
            self.file.write(self._header())
        elif rows.dtype.itemsize > self.dtype.itemsize:
            self._widen(rows.dtype)
        self.file.write(np.ascontiguousarray(rows, self.dtype).data)
        self.count += len(rows)

    def _widen(self, dtype: np.dtype[Any]) -> None:
        """Rewrite the rows so far in a wider type, from the last, so that none is overwritten before it is read."""
        start = len(self._header())
        for first in reversed(range(0, (self.file.tell() - start) // self.dtype.itemsize, _ENTRIES_AT_ONCE)):
            left = self.count * int(np.prod(self.shape)) - first
            self.file.seek(start + first * self.dtype.itemsize)
            entries = np.frombuffer(self.file.read(min(left, _ENTRIES_AT_ONCE) * self.dtype.itemsize), self.dtype)
            self.file.seek(start + first * dtype.itemsize)
            self.file.write(entries.astype(dtype).data)
        self.dtype = dtype
        self.file.seek(0, io.SEEK_END)

    def _header(self) -> bytes:
        header = io.BytesIO()
        fields = {"descr": self.dtype.str, "fortran_order": False, "shape": (self.count, *self.shape)}
        np.lib.format.write_array_header_1_0(header, fields)
        return header.getvalue()

    def close(self) -> None:
        self.file.seek(0)
        self.file.write(self._header())
