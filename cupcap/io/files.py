"""Reading users' files, and writing files atomically."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

from cupcap.errors import FileError
from cupcap.io.file_kinds import binary_kind

StrPath = str | os.PathLike[str]
Lines = Iterable[tuple[int, str]]
"""Lines of text, with their numbers."""

# Which library unpacks a file depends on the platform, and each has its own class of error.
_DAMAGE = ("error", "IsalError", "LZMAError", "ZstdError")
_UNDECODED = re.compile("[\udc80-\udcff]")
_DRAFTS: set[Path] = set()


@contextmanager
def reading(path: StrPath, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a plain or compressed file as UTF-8 text, or as bytes. The path `-` is standard input."""
    from xopen import xopen

    source = sys.stdin.buffer if path == "-" else Path(path)
    text: dict[str, Any] = {} if binary else {"encoding": "utf-8-sig", "errors": "surrogateescape"}
    try:
        with xopen(source, "rb" if binary else "rt", threads=0, **text) as file:
            yield file
    except UnicodeDecodeError as error:
        raise _not_utf8(path) from error
    except Exception as error:
        if not isinstance(error, OSError | EOFError) and type(error).__name__ not in _DAMAGE:
            raise
        raise FileError(f"Cannot read {name_of(path)}: {getattr(error, 'strerror', None) or error}.") from error


def read_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Stream a file's lines with their numbers, without trailing space and with accents composed."""
    with reading(path) as file:
        first = file.readline()
        for number, line in enumerate(chain([first] if first else [], file), 1):
            if "\0" in line:
                raise _not_utf8(path, f", since line {number} holds NUL characters, as UTF-16 does", first)
            if not line.isascii():
                if _UNDECODED.search(line):
                    raise _not_utf8(path, f", at line {number}", first)
                line = unicodedata.normalize("NFC", line)
            yield number, line.rstrip()


def name_of(path: StrPath) -> str:
    """What messages call a file that is read."""
    return "Standard input" if path == "-" else str(path)


def _not_utf8(path: StrPath, where: str = "", start: str = "") -> FileError:
    if kind := binary_kind(start[:512].encode(errors="surrogateescape")):
        return FileError(f"{name_of(path)} is not text, but {kind}.")
    return FileError(f"{name_of(path)} is not UTF-8 text{where}. Save it with the encoding UTF-8.")


class Abandon(Exception):
    """Raise this inside `writing` to leave the file as it was, without an error."""


@contextmanager
def writing(path: StrPath) -> Iterator[IO[bytes]]:
    """Open a seekable binary file that takes the place of `path`, or is sent down it, only once it is whole."""
    target = Path(path)
    try:
        is_stream = is_standard_output(target) or (target.exists() and not target.is_file())
        with _sending(target) if is_stream else _replacing(Path(os.path.realpath(target))) as file:
            yield file
    except Abandon:
        return
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror or error}.") from error


def is_standard_output(path: Path) -> bool:
    """Whether a path is `-`, or leads to standard output."""
    return str(path) == "-" or is_open_as(path, 1)


def is_open_as(path: Path, descriptor: int) -> bool:
    """Whether a path leads to the file that a descriptor has open."""
    try:
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    except OSError:
        return False


@contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    draft = target.with_name(f".cupcap-{os.urandom(6).hex()}.part")
    _DRAFTS.add(draft)
    try:
        with draft.open("x+b") as file:
            if target.exists():
                if not os.access(target, os.W_OK):
                    raise PermissionError("It is read-only")
                draft.chmod(target.stat().st_mode)
            yield file
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        _DRAFTS.discard(draft)


def discard_drafts() -> None:
    """Delete the files that are half written, when the process has to end before it can unwind."""
    for draft in [*_DRAFTS]:
        draft.unlink(missing_ok=True)


@contextmanager
def _sending(target: Path) -> Iterator[IO[bytes]]:
    """Renaming would destroy a device or a pipe, or the file that a shell is adding our output to."""
    from shutil import copyfileobj
    from tempfile import TemporaryFile

    stream = os.fdopen(os.dup(1), "wb") if is_standard_output(target) else target.open("wb")
    with stream, TemporaryFile() as draft:
        yield draft
        draft.seek(0)
        copyfileobj(draft, stream)


def write_file(path: StrPath, content: str | bytes) -> None:
    """Write text, as UTF-8, or bytes atomically."""
    with writing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)
