import bz2
import gzip
import lzma

import pytest

from cupcap import CupcapError
from cupcap.io.files import read_lines, write_file, writing

SAVED = "\ufeffcaffe\u0300 \r\n\r\nlatte\rtè".encode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_files_read_the_same_however_they_were_saved(tmp_path, pack):
    (tmp_path / "text").write_bytes(pack(SAVED))
    assert list(read_lines(tmp_path / "text")) == [(1, "caffè"), (2, ""), (3, "latte"), (4, "tè")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("tè".encode("utf-16"), "not UTF-8"),
        ("a\ntè".encode("cp1252"), "line 2"),
        (gzip.compress(SAVED)[:-9], "Cannot read"),
    ],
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
