import io
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from cupcap.io import long_jobs
from cupcap.semantics.embedding import parallel

CHASES = {"dogs chase cats": [5, 20], "cats chase dogs": [8, 8]}


@pytest.fixture
def files(files):
    """Under this composition the rows are whole numbers."""
    return [*files, "-c", "copy-subject"]


@pytest.mark.parametrize(("composition", "expected"), [("copy-subject", [5, 20]), ("copy-object", [20, 5])])
def test_eval_writes_a_row_for_each_sentence(run, files, composition, expected):
    assert run("eval", "dogs chase cats", *files, "--composition", composition, "-o", "out.npy") == (0, "", "")
    assert np.load("out.npy").tolist() == [expected]


def test_every_way_in_and_out_gives_the_same_rows(run, files):
    Path("in.txt").write_text("\ufeff" + "\r\n\r\n".join(CHASES))
    assert (
        run("eval", "--input", "in.txt", *files).out
        == run("eval", *files, stdin="\n".join(CHASES)).out
        == "5 20\n8 8\n"
    )
    records = map(json.loads, run("eval", *CHASES, *files, "--json", "-o", "out.csv").out.splitlines())
    assert {record["text"]: record["vector"] for record in records} == CHASES
    assert Path("out.csv").read_text() == "5,20\n8,8\n"


def test_bad_sentences_are_reported_and_rows_stay_aligned(run, files):
    lines = ["dogs glorp"] * 70 + ["dogs chase cats", "owls chase cats", "cats chase dogs"]
    status, _, err = run("eval", *files, "-o", "out.npy", stdin="\n".join(lines))
    rows = np.load("out.npy")
    assert status == 1 and 'line 70: "glorp"' in err and "line 72" in err and "owls" in err
    assert np.isnan(rows).all(axis=1).tolist() == [True] * 70 + [False, True, False]
    assert rows[[70, 72]].tolist() == list(CHASES.values())


def test_a_row_of_another_shape_is_an_error(run, files):
    status, _, err = run("eval", "dogs chase cats", "dogs chase", *files, "-c", "relational", "-o", "out.npy")
    assert status == 1 and "Sentence 2" in err and "(2, 2)" in err
    assert np.load("out.npy").shape == (2, 2, 2)


def test_the_file_widens_for_a_row_past_float32(run, files):
    assert run("eval", *files, "-o", "out.npy", stdin="dogs chase cats\n" * 9000 + "big big big dogs").status == 0
    rows = np.load("out.npy")
    assert rows[:9000].tolist() == [[5, 20]] * 9000
    np.testing.assert_allclose(rows[9000], [1e60, 2e60], rtol=1e-6)


def test_workers_give_the_same_rows_in_order(run, files, monkeypatch):
    for name in ("SECONDS_ALONE", "SECONDS_AHEAD", "LEAST_SECONDS"):
        monkeypatch.setattr(parallel if name == "LEAST_SECONDS" else long_jobs, name, 0)
    monkeypatch.setattr("cupcap.semantics.models.model._CHUNK_OF_STREAM", 320)
    status, _, err = run("eval", *files, "-o", "out.npy", stdin="\n".join([*CHASES] * 601 + ["owls"]))
    assert status == 1 and "line 1203" in err and "no vector" in err
    assert np.load("out.npy")[:-1].tolist() == [*CHASES.values()] * 601


def test_english_in_pieces_is_noted_with_its_line(run):
    for command in ("eval", "similarity"):
        status, _, err = run(command, stdin="owls hoot\n" * 3 + "Owls hoot. Frogs croak.")
        assert status == 0 and "line 4: This is not one sentence" in err


def test_similarity_takes_arguments_tabs_or_pairs_of_lines(run, files):
    cosine = f"{200 / np.sqrt(425 * 128):.6f}\n"
    assert run("similarity", *CHASES, *files) == (0, cosine, "")
    assert run("similarity", *files, stdin="\n".join([*CHASES] * 2)).out == cosine * 2
    status, out, err = run("similarity", *files, stdin="\n".join(["\t".join(CHASES), "dogs\tglorp", "dogs\tdogs"]))
    assert (status, out) == (1, cosine + "nan\n1.000000\n") and "line 2" in err


def test_a_tables_columns_can_be_named(run, files):
    Path("pairs.csv").write_text("id,sentence,paraphrase\n1,dogs,dogs\n2,dogs,cats\n")
    status, out, err = run("similarity", "-i", "pairs.csv", *files)
    assert (status, out) == (1, "") and "--column" in err
    assert run("similarity", "-i", "pairs.csv", "--column", "sentence", "--column", 3, *files).out.split() == [
        "1.000000",
        "0.800000",
    ]
    assert run("eval", "--column", 2, "--no-header", *files, stdin="7,dogs\n8,cats").out.split() == [*"1221"]


def test_paraphrase_keeps_each_rows_pair(run, files):
    out = run("paraphrase", "--pairs", "--json", *files, stdin="dogs\tcats\ncats\tcats\n").out
    assert [(row["sentence"], row["candidate"]) for row in map(json.loads, out.splitlines())] == [
        ("cats", "cats"),
        ("dogs", "cats"),
    ]


def test_english_needs_no_options(run):
    status, out, err = run("similarity", "dogs chase cats", "glorptastic dogs chase cats")
    assert status == 0 and 0 < float(out) < 1 and "glorptastic" in err


def test_a_failure_leaves_the_earlier_file(run, files):
    Path("out.npy").write_text("earlier")
    assert run("eval", "glorp", *files, "-o", "out.npy").status == 1
    assert "Did you mean" in run("eval", "dogs", *files, "-c", "copy-subjet", "-o", "out.npy").err
    assert Path("out.npy").read_text() == "earlier"


def test_an_output_never_replaces_an_input(run, files):
    Path("link.txt").symlink_to("vectors.txt")
    for output in ("lexicon.txt", "./triples.tsv", "link.txt"):
        status, _, err = run("eval", "dogs", *files, "-o", output)
        assert status == 1 and "would change the input" in err


def start(*arguments, **streams):
    return subprocess.Popen([sys.executable, "-m", "cupcap", *arguments], stderr=subprocess.PIPE, **streams)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interruption_leaves_no_trace(files, tmp_path, name):
    number = getattr(signal, name)
    before = set(tmp_path.iterdir())
    # A shell's background jobs ignore Ctrl-C, and their children would inherit that.
    signal.signal(number, signal.default_int_handler if name == "SIGINT" else signal.SIG_DFL)
    with start("eval", *files, "-o", "out.npy", cwd=tmp_path, stdin=subprocess.PIPE) as process:
        while set(tmp_path.iterdir()) == before and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        assert process.wait(60) == 128 + number
        assert b"Traceback" not in process.stderr.read()
    assert set(tmp_path.iterdir()) == before


SWALLOWING = """
import signal, time
from cupcap.cli import interruption
from cupcap.io.files import writing

class Finaliser:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

interruption.GRACE_SECONDS = 0.1
with interruption.interruptible(), writing("out.txt"):
    Finaliser()
    time.sleep(100)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_a_signal_that_python_drops_still_ends_the_command(tmp_path):
    done = subprocess.run([sys.executable, "-c", SWALLOWING], cwd=tmp_path, capture_output=True, timeout=90)
    assert (done.returncode, done.stderr, [*tmp_path.iterdir()]) == (128 + signal.SIGTERM, b"", [])


def test_a_closed_pipe_is_quiet(files, tmp_path):
    with start("eval", "dogs", *files, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_line(files, tmp_path):
    with Path("/dev/full").open("w") as full, start("eval", "dogs", *files, cwd=tmp_path, stdout=full) as process:
        (line,) = process.stderr.read().splitlines()
        assert b"No space left" in line and process.wait() == 1


@pytest.mark.parametrize("composition", ["copy-subject", "frobenius-additive", "default"])
def test_a_normal_form_evaluates_as_its_sentence_does(run, composition):
    normal = run("simplify", *CHASES, "-c", composition, "--json").out
    expected = float(run("similarity", *CHASES, "-c", composition).out)
    assert float(run("similarity", stdin=normal).out) == pytest.approx(expected, abs=1e-5)


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdout")
def test_standard_output_can_be_named(run, files):
    assert run("eval", "dogs", *files, "-o", "-").out == "1 2\n"
    Path("pipe.npy").symlink_to("/dev/stdout")
    with start("eval", "dogs", *files, "-o", "pipe.npy", stdout=subprocess.PIPE) as process:
        assert np.load(io.BytesIO(process.stdout.read())).tolist() == [[1, 2]]
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log, start("eval", "dogs", *files, "-o", "/dev/stdout", stdout=log) as process:
        assert process.wait() == 0
    assert Path("log").read_text() == "earlier\n1 2\n"


def test_a_folder_is_refused_as_output_before_any_work(run):
    Path("out.npy").mkdir()
    status, _, err = run("eval", "--input", "absent.txt", "-o", "out.npy")
    assert status == 1 and "it is a folder" in err


@pytest.mark.parametrize("command", ["explain", "eval", "similarity"])
def test_damage_that_shows_late_stops_the_command(run, command):
    Path("corpus.txt").write_text("Dogs chase cats. Owls hunt mice.\n" * 20)
    assert run("build", "corpus.txt", "-o", "model", "--space-only", "--workers", 1).status == 0
    (arrays,) = Path("model").glob("*.safetensors")
    arrays.write_bytes(arrays.read_bytes().replace(b"dogs\n", b"hogs\n"))
    status, out, err = run(command, "--model", "model", "--json", stdin="dogs chase cats\n" * 4)
    assert (status, out, err.count("is damaged")) == (1, "", 1) and "line" not in err
