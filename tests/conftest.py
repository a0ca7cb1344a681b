import io
import signal
import sys
from typing import NamedTuple

import pytest

from cupcap.cli import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Call the command line in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["cupcap", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode()))))
        with pytest.raises(SystemExit) as exit:
            main()
        return Outcome(exit.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def files(tmp_path):
    """The options for a tiny lexicon and model, in which chase is dogs ⊗ cats."""
    (tmp_path / "lexicon.txt").write_text(
        "dogs: n\ncats: n\nowls: n\nchase: n.r @ s @ n.l\nchase: n.r @ s\nbig: n @ n.l"
    )
    (tmp_path / "vectors.txt").write_text("dogs 1 2\ncats 2 1\nbig 1e20 1e20\n")
    (tmp_path / "triples.tsv").write_text("dogs\tchase\tcats\n")
    return "--lexicon", "lexicon.txt", "--vectors", "vectors.txt", "--triples", "triples.tsv"
