import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile

import pytest

from cupcap import CupcapError
from cupcap.io.files import read_lines, write_file, writing

SAVED = "\ufeffcaffe\u0300 \r\n\r\nlatte\rtè".encode()


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("vectors.txt", "owls 1 2")
    return file.getvalue()


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst"])
def test_a_file_that_is_not_compressed_as_its_name_says_is_refused(tmp_path, suffix):
    (path := tmp_path / f"text{suffix}").write_text("owls hoot all night long\n")
    with pytest.raises(CupcapError, match="Cannot read"):
        list(read_lines(path))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_files_read_the_same_however_they_were_saved(tmp_path, pack):
    (tmp_path / "text").write_bytes(pack(SAVED))
    assert list(read_lines(tmp_path / "text")) == [(1, "caffè"), (2, ""), (3, "latte"), (4, "tè")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tè".encode("utf-16"), "not UTF-8"),
        ("a\ntè".encode("cp1252"), "line 2"),
        ("owls\n".encode("utf-16-le"), "line 1 holds NUL"),
        ("owls\n".encode("utf-16-be"), "line 1 holds NUL"),
        (gzip.compress(SAVED)[:-9], "Cannot read"),
        (gzip.compress(SAVED)[:10] + b"\xff" * 40, "Cannot read"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 40, "Cannot read"),
        (zipped(), "a zip archive"),
        (gzip.compress(tarfile.TarInfo("vectors.txt").tobuf()), "a tar archive"),
        (pickle.dumps({"owls": [1.0]}, 4), "pickle, as gensim's .kv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_named(tmp_path, content, message):
    (tmp_path / "text").write_bytes(content)
    with pytest.raises(CupcapError, match=message):
        list(read_lines(tmp_path / "text"))


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(tmp_path, fault):
    write_file(tmp_path / "out", "old")
    with pytest.raises((KeyboardInterrupt, CupcapError)), writing(tmp_path / "out") as file:
        file.write(b"new")
        raise fault
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    write_file(tmp_path / "out", "old")
    monkeypatch.setattr("os.access", lambda *_: False)
    with pytest.raises(CupcapError, match="read-only"):
        write_file(tmp_path / "out", "new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
