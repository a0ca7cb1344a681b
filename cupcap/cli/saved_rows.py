"""Reading back the rows that `eval` wrote."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from cupcap.cli.options import JSON_SUFFIXES
from cupcap.errors import FileError
from cupcap.grammar.inputs import Item
from cupcap.io.file_kinds import suffixes
from cupcap.io.files import read_lines

_FEWEST_NUMBERS = 8


def holds_rows(path: Path) -> bool:
    """Whether a file is one of `eval`'s, and not one of sentences. A pipe cannot be looked into."""
    suffix = suffixes(path)[0]
    if suffix == ".npy" or not path.is_file():
        return suffix == ".npy"
    for _, line in read_lines(path):
        try:
            if suffix not in JSON_SUFFIXES:
                return len(_numbers(line)) >= _FEWEST_NUMBERS
            if "error" not in (record := json.loads(line)):
                return "vector" in record and "nodes" not in record
        except (ValueError, TypeError, RecursionError):
            break
    return False


def saved_rows(path: Path) -> Any:
    """Map an array, or stream the rows of a text file, each after its sentence if the file has that."""
    if path.suffix.lower() != ".npy":
        return _streamed(path)
    try:
        rows = np.lib.format.open_memmap(path, "r")
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from None
    except Exception as error:  # NumPy's reader of headers raises errors of many classes.
        raise FileError(f"{path} is not a whole .npy file of numbers: {error}") from None
    if rows.ndim < 2 or rows.dtype.kind not in "fiu":
        raise FileError(f"{path} should have a row of numbers for each sentence, but it has {rows.dtype}{rows.shape}.")
    return rows


def _streamed(path: Path) -> Iterator[tuple[Item | None, Any]]:
    is_json = suffixes(path)[0] in JSON_SUFFIXES
    for number, line in read_lines(path):
        try:
            if not line.strip():
                continue
            if not is_json:
                yield None, _numbers(line)
                continue
            record = json.loads(line)
            item = Item(int(record["line"]), str(record["text"]), str(record["text"]))
            yield item, None if "error" in record else np.array(record["vector"], float)
        except (ValueError, KeyError, TypeError, RecursionError):
            raise FileError.at(path, number, "this is not a row as eval writes it.") from None


def _numbers(line: str) -> Any:
    return np.array(line.replace(",", " ").split(), float)
