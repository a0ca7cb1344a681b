"""The commands that compare sentences, and those that share out long inputs."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from cupcap import Model
from cupcap.cli import input as inputs
from cupcap.io import long_jobs, workers

TEXTS = ["a man plays the guitar", "the stock market fell", "a dog runs in the park"]


@pytest.fixture
def sentences(run):
    Path("in.txt").write_text("\n\n".join(TEXTS))
    return "in.txt"


def test_search_gives_the_nearest_lines(run, sentences):
    (best, cosine), _ = Model.load().search("a puppy is running", TEXTS, k=2)
    status, out, _ = run("search", "a puppy is running", "-i", sentences, "-k", "2")
    assert status == 0 and len(out.splitlines()) == 2 and out.startswith(f"{cosine:.4f}\tline 5\t{best}\n")
    assert run("search", "a puppy is running", sentences, "-k", "2").out == out
    assert run("search", "a puppy is running", "-k", "2", stdin=Path(sentences).read_text()).out == out


@pytest.mark.parametrize("saved", ["rows.npy", "rows.json", "rows.csv", "rows.txt"])
def test_search_reads_what_eval_saved(run, sentences, saved):
    run("eval", "-i", sentences, "-o", saved)
    assert run("search", "shares", "-i", sentences, "--saved", saved) == run("search", "shares", "-i", sentences)
    best = json.loads(run("search", "shares dropped", "-i", saved, "-k", "1", "--json").out)
    assert best["row"] == 1 and best.get("text") == (TEXTS[1] if saved == "rows.json" else None)


def test_saved_rows_of_other_sentences_are_refused(run, sentences):
    run("eval", "-i", sentences, "-c", "additive", "-o", "rows.npy")
    assert "not those of these sentences" in run("search", "a dog", sentences, "--saved", "rows.npy").err
    assert "has 3 rows" in run("search", "a dog", "--saved", "rows.npy", "-i", "-", stdin="one\ntwo").err
    Path("rows.npy").write_bytes(Path("rows.npy").read_bytes()[:-9])
    assert "not a whole" in run("search", "a dog", "rows.npy").err
    np.save("rows.npy", np.array([[None]]))
    assert run("search", "a dog", "rows.npy")[0] == 1


def test_explain_fits_a_screen_in_plain_names(run):
    status, out, _ = run("explain", "happy kids play games", "-o", "out.svg")
    assert status == 0 and len(out.splitlines()) < 60
    assert all(part in out for part in ("n.r @ s @ n.l", "Wiring", "yank", "fuse", "Normal form", "->", "Vector"))
    picture = " ".join(re.findall(r">([^<]+)<", Path("out.svg").read_text()))
    assert "yank" in picture and not re.search(r"\b(term|slot|head|fixed|link)\b", out + picture)
    assert "playᵒ weighs an argument by how well its noun, games°, suits" in out


def test_explain_compares_word_against_word(run):
    pair = "dogs chase cats", "a hound hunts foxes"
    assert str(Model.load().contributions(*pair)).splitlines()[1] in run("explain", *pair, "-o", "out.svg").out
    assert "hound" in Path("out-contributions.svg").read_text()
    record = json.loads(run("explain", *pair, "--json").out.splitlines()[-1])
    assert np.sum(record["contributions"]["values"]) == pytest.approx(record["cosine"], abs=1e-5)


def test_parse_gives_the_same_on_several_cores(run, monkeypatch):
    text = "\n".join([*TEXTS, "Owls hoot. Frogs croak.", "owls " * 2000] * 3)
    alone, hired, hire = run("parse", "--json", stdin=text), [], workers.hire
    for name in ("SECONDS_ALONE", "SECONDS_AHEAD"):
        monkeypatch.setattr(long_jobs, name, 0)
    monkeypatch.setattr(long_jobs, "free_memory", lambda: 1 << 40)
    monkeypatch.setattr(inputs, "_BATCH", 5)
    monkeypatch.setattr(workers, "spare_cores", lambda: 2)
    monkeypatch.setattr(workers, "hire", lambda count: hired.append(count) or hire(count))
    assert run("parse", "--json", stdin=text) == alone and hired == [2]


def test_eval_on_a_cluster_gives_the_same_rows(run, sentences, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path, "silence_logs": 100}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        assert run("eval", "-i", sentences, "-o", "far.npy", "--scheduler", cluster.scheduler_address) == (0, "", "")
        assert any("_on_one_thread" in str(change[0]) for change in cluster.scheduler.transition_log)
    np.testing.assert_allclose(np.load("far.npy"), Model.load().embed(TEXTS), atol=1e-5)
