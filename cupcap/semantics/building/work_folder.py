"""The work folder, which keeps a build's shards so that it can resume."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from hashlib import blake2b
from itertools import count
from pathlib import Path

from cupcap.errors import FileError
from cupcap.io.files import reading, write_file
from cupcap.io.locks import sharing
from cupcap.io.workers import Workers
from cupcap.semantics.building.corpus import Chunk
from cupcap.semantics.building.shards import make_shard

_SUFFIX, _NAME_BYTES = ".shard", 12
_NAMES = "[0-9a-f]" * 2 * _NAME_BYTES + _SUFFIX


class WorkFolder:
    """Shards are named after the text that they hold, so one left by another corpus is never taken for this one's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: list[Path] = []
        """The corpus's shards, in order."""
        self.is_spent = False
        """Whether no build will resume from them."""

    def fill(self, chunks: Iterable[Chunk], parse: bool, workers: Workers) -> Iterator[int]:
        """Make the shards that are missing. After each, yield how many there are."""
        done = count(1)

        def missing() -> Iterator[tuple[str, Chunk]]:
            for chunk in chunks:
                text = "\n".join(map(str, chunk)).encode(errors="surrogatepass")
                name = blake2b(text, digest_size=_NAME_BYTES, person=b"parsed 1" if parse else b"words 1").hexdigest()
                self.files.append(file := self.folder / f"{name}{_SUFFIX}")
                if _is_whole(file):
                    next(done)
                else:
                    yield file.name, chunk

        for name, shard in workers.map(partial(_shard, parse=parse), missing()):
            try:
                self.folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise FileError(f"Cannot make the work folder {self.folder}: {error.strerror}.") from error
            write_file(self.folder / name, _digest(shard) + shard)
            yield next(done)

    def __iter__(self) -> Iterator[bytes]:
        return (_read(file)[len(_digest(b"")) :] for file in self.files)

    @contextmanager
    def temporarily(self) -> Iterator[None]:
        """Delete the shards afterwards if they are spent and no other build is using the folder, and it if empty."""
        with ExitStack() as stack:
            stack.callback(self._remove_if_empty)
            try:
                stack.enter_context(sharing(self.folder, self._remove_shards))
            except OSError as error:
                raise FileError(f"Cannot make the work folder {self.folder}: {error.strerror}.") from error
            yield

    def _remove_shards(self) -> None:
        if self.is_spent:
            for file in [*self.folder.glob(_NAMES), *self.folder.glob(".cupcap-*.part")]:
                file.unlink()

    def _remove_if_empty(self) -> None:
        with suppress(OSError):
            self.folder.rmdir()


def is_shard(file: Path) -> bool:
    """Whether a file has the name of one that a work folder keeps."""
    return file.match(_NAMES)


def _shard(task: tuple[str, Chunk], parse: bool) -> tuple[str, bytes]:
    """A task has no path, since its worker may run on another system."""
    return task[0], make_shard(task[1], parse)


def _digest(shard: bytes) -> bytes:
    return blake2b(shard, digest_size=8, person=b"shard").hexdigest().encode()


def _read(file: Path) -> bytes:
    with reading(file, binary=True) as stream:
        content: bytes = stream.read()
    return content


def _is_whole(file: Path) -> bool:
    """A power cut can leave a file that was renamed but never written out."""
    if not file.exists():
        return False
    content, size = _read(file), len(_digest(b""))
    return content[:size] == _digest(content[size:])
