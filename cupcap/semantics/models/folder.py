"""The model folder: a description in JSON, beside one file of arrays that is mapped into memory."""

import json
import mmap
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cupcap.errors import FileError
from cupcap.io.files import StrPath, reading, write_file
from cupcap.io.locks import sharing

FORMAT, VERSION = "cupcap model", 1
DESCRIPTION = "model.json"

_ARRAYS = re.compile(r"arrays-[0-9a-f]{16}\.safetensors")
_DTYPES = {"U8": "u1", "U16": "<u2", "U32": "<u4", "U64": "<u8", "F16": "<f2", "F32": "<f4"}
_DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError)


class Folder(Mapping[str, NDArray[Any]]):
    """A model folder's read-only arrays, by name. Each is checked against its checksum when it is first used."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.description = _read_description(self.path)
        self._checked: dict[str, NDArray[Any]] = {}
        try:
            self._arrays = self._map()
            self._checksums = dict(self.description["checksums"])
            if self._arrays.keys() != self._checksums.keys():
                raise ValueError(f"its arrays are not those that {DESCRIPTION} lists")
        except _DAMAGE as error:
            raise _damaged(self.path, error) from error

    def _map(self) -> dict[str, NDArray[Any]]:
        """Map the arrays. If a build has just replaced the model, and so deleted them, go on to the new one."""
        while True:
            if not _ARRAYS.fullmatch(name := self.description["arrays"]):
                raise ValueError(f"{name!r} is not the name of a file of arrays")
            try:
                return _map_arrays(self.path / name)
            except FileNotFoundError:
                self.description = _read_description(self.path)
                if self.description["arrays"] == name and not (self.path / name).exists():
                    raise

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._checked:
            if name not in self._arrays or _checksum(self._arrays[name]) != self._checksums[name]:
                raise _damaged(self.path, f"the array {name!r} is not as it was written")
            self._checked[name] = self._arrays[name]
        return self._checked[name]

    def __contains__(self, name: object) -> bool:
        return name in self._arrays

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def lines(self, name: str) -> list[str]:
        """Read an array that holds a list of words."""
        return self[name].tobytes().decode().split("\n")[:-1]


def as_lines(words: list[str]) -> NDArray[np.uint8]:
    """Return the array that holds a list of words."""
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8)


def check_destination(path: StrPath) -> None:
    """Refuse a place that a model cannot be written to, or where it would replace something else."""
    folder = Path(path)
    if folder.exists() and not folder.is_dir():
        raise FileError(f"Cannot write a model to {path}: it is a file, and a model is a folder.")
    if (folder / DESCRIPTION).exists() and not is_model_file(folder / DESCRIPTION):
        raise FileError(f"{path} holds a {DESCRIPTION} that is not cupcap's. Choose another folder.")


def is_model_file(path: Path) -> bool:
    """Whether a file is a model's arrays or its description, even a damaged one."""
    if path.name != DESCRIPTION:
        return bool(_ARRAYS.fullmatch(path.name))
    with reading(path, binary=True) as file:
        return FORMAT.encode() in file.read(100) or any(_ARRAYS.fullmatch(each.name) for each in path.parent.iterdir())


def write_folder(path: StrPath, description: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> None:
    """Write a model. The one step that replaces an earlier model is the renaming of its description.

    Of several that are written at once, the last one stays.
    """
    from hashlib import blake2b

    import safetensors.numpy

    folder = Path(path)
    stored = {name: _compact(array) for name, array in arrays.items()}
    content = safetensors.numpy.save(stored)
    target = folder / f"arrays-{blake2b(content, digest_size=8).hexdigest()}.safetensors"
    checksums = {name: _checksum(array) for name, array in sorted(stored.items())}
    whole = {"format": FORMAT, "version": VERSION, **description, "arrays": target.name, "checksums": checksums}
    try:
        with sharing(folder, partial(_remove_unused_arrays, folder)):
            # Windows does not replace a file that is mapped.
            if not (target.exists() and target.read_bytes() == content):
                write_file(target, content)
            write_file(folder / DESCRIPTION, json.dumps(whole, indent=2) + "\n")
    except OSError as error:
        raise FileError(f"Cannot write to the folder {path}: {error.strerror}.") from error


def _remove_unused_arrays(folder: Path) -> None:
    """Delete the arrays that the description does not name, but for any that Windows keeps because they are mapped."""
    try:
        used = _read_description(folder).get("arrays") if (folder / DESCRIPTION).exists() else None
    except FileError:
        return
    for file in folder.iterdir():
        if _ARRAYS.fullmatch(file.name) and file.name != used:
            with suppress(OSError):
                file.unlink()


def _compact(array: NDArray[Any]) -> NDArray[Any]:
    whole = array.dtype.kind in "iu"
    return np.ascontiguousarray(array, np.min_scalar_type(array.max(initial=0)) if whole else None)


def _checksum(array: NDArray[Any]) -> int:
    return zlib.crc32(array.data if array.size else b"", zlib.crc32(f"{array.dtype.name}{list(array.shape)}".encode()))


def _read_description(folder: Path) -> dict[str, Any]:
    if not (folder / DESCRIPTION).is_file():
        cause = f"it has no {DESCRIPTION}" if folder.is_dir() else "there is no such folder"
        raise FileError(f"{folder} is not a model: {cause}. Make one with: cupcap build CORPUS -o FOLDER")
    try:
        description: dict[str, Any] = json.loads((folder / DESCRIPTION).read_bytes())
        if description["format"] != FORMAT or description["version"] < 1:
            raise ValueError(f"{DESCRIPTION} is not a cupcap model's")
    except _DAMAGE as error:
        raise _damaged(folder, error) from error
    if description["version"] > VERSION:
        raise FileError(
            f"The model {folder} has format version {description['version']}, from a later cupcap. "
            f"This one reads version {VERSION}. Upgrade cupcap, or build the model again."
        )
    return description


def _map_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """View a safetensors file in place. That library's own NumPy reader copies each array."""
    with path.open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    start = 8 + int.from_bytes(content[:8], "little")
    arrays = {}
    for name, entry in json.loads(content[8:start]).items():
        shape, offset = entry["shape"], start + entry["data_offsets"][0]
        arrays[name] = np.frombuffer(content, _DTYPES[entry["dtype"]], prod(shape), offset).reshape(shape)
    return arrays


def _damaged(folder: Path, cause: object) -> FileError:
    return FileError(f"The model {folder} is damaged ({cause}). Copy it again, or build it again.")
