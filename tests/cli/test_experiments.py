import csv
import json
from pathlib import Path

import pytest

RATINGS = "dogs chase cats,dogs chase cats,7\ndogs chase cats,cats chase dogs,1\ndogs chase cats,dogs chase dogs,5\n"


def records(outcome):
    assert outcome.status == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


@pytest.fixture
def ratings(run):
    Path("pairs.csv").write_text(RATINGS)
    return "pairs.csv"


def test_experiment_prints_and_writes_the_same_rows(run, files, ratings):
    (row,) = records(run("experiment", ratings, *files, "-c", "copy-subject", "--json", "-o", "t.csv", "-o", "t.tex"))
    (saved,) = csv.DictReader(Path("t.csv").read_text().splitlines())
    assert row["cosine"] == float(saved["cosine"]) == pytest.approx(0.75**0.5)
    assert "{copy-subject} & {0.866" in Path("t.tex").read_text()


def test_experiment_gives_table_2s_rows_for_transitive_texts(run, files, ratings):
    status, out, _ = run("experiment", ratings, *files)
    assert status == 0
    assert "frobenius-tensored" in out
    assert "over single ratings" in out


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["-o", "pairs.csv"], 1, "would change the input"),
        (["-o", "t.xlsx"], 1, "names no format"),
        (["--csv", "--latex"], 2, "only one"),
        (["-c", "addtive"], 2, '"additive"'),
        (["-c", "holistic"], 1, "nothing could be scored"),
    ],
)
def test_experiment_refuses(run, files, ratings, options, status, message):
    outcome = run("experiment", ratings, *files, *options)
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err
    assert Path(ratings).read_text() == RATINGS


def test_entanglement_compares_spaces_and_plots(run, files):
    Path("other.txt").write_text("dogs 1 0\ncats 0 1\n")
    Path("triples.tsv").write_text("dogs\tchase\tcats\ncats\tchase\tdogs\n")
    rows = records(run("entanglement", "chase", *files[2:], "--vectors", "other.txt", "--json", "-o", "plot.svg"))
    cosines = {row["space"]: row["cosine"] for row in rows if row["tensor"] == "Eq 13"}
    assert cosines == pytest.approx({"vectors.txt": 9 / 82**0.5, "other.txt": 0.5**0.5})
    assert "other.txt" in Path("plot.svg").read_text()


def test_entanglement_names_the_words_it_lacks(run, files):
    status, out, err = run("entanglement", "chase", "glorp", *files[2:])
    assert (status, "chase" in out, "glorp" in err) == (1, True, True)
    assert run("entanglement", *files[2:4]).status == 2


def test_entanglement_averages_over_the_verbs_of_ratings(run, files):
    Path("rated.txt").write_text("subject verb object landmark score\ndogs chase cats glorp 1\n")
    (row,) = records(run("entanglement", "--ratings", "rated.txt", *files[2:], "-t", "eq13", "--json"))
    assert (row["words"], row["cosine"]) == (1, 1)


def test_paraphrase_ranks(run, files):
    rows = records(run("paraphrase", "--json", stdin="dogs chase cats\ncats chase dogs\ndogs chase kittens\n"))
    assert [row["candidate"] for row in rows] == ["dogs chase kittens", "cats chase dogs"]
    assert run("paraphrase", "--pairs", "dogs", "cats", "dogs", *files).status == 2


def test_paraphrase_keeps_given_parses_and_reports_failures(run, files):
    Path("parsed.json").write_text(run("parse", "big dogs", "dogs chase cats", *files[:2], "--json").out)
    (row,) = records(run("paraphrase", "-i", "parsed.json", *files[2:], "-c", "copy-subject", "--json", "-o", "-"))
    assert row["cosine"] == pytest.approx(45 / (5 * 425) ** 0.5)
    assert run("paraphrase", "dogs", "glorp", "cats", *files)[:2] == (1, "")
    assert '"dgos" is pinned' in run("paraphrase", "dogs", "cats", "--pin", "dgos=n", *files).err


def test_disambiguate_ranks(run, files):
    rows = records(run("disambiguate", "dogs chase cats", "dogs", "cats", "big", *files, "--json"))
    assert [row["candidate"] for row in rows] == ["big", "cats"]


def test_entailment_goes_both_ways_or_scores_files(run, files):
    rows = records(run("entailment", "dogs", "cats", *files, "-c", "additive", "--json"))
    assert [(row["premise"], row["clarke"]) for row in rows] == [("dogs", 0.666667), ("cats", 0.666667)]
    Path("labels.csv").write_text("dogs,dogs,yes\ndogs,cats,no\n")
    rows = records(run("entailment", "--train", "labels.csv", "--test", "labels.csv", *files, "--json"))
    assert [row["accuracy"] for row in rows[:2]] == [0.5, 1]
    assert run("entailment", "dogs", "--train", "labels.csv").status == 2


def test_experiment_refuses_a_misspelt_pin(run, tmp_path):
    (tmp_path / "r.csv").write_text("owls hoot,birds sing,6\nowls hoot,cars stop,1\ndogs bark,birds sing,3\n")
    status, _, err = run("experiment", "r.csv", "-c", "additive", "--pin", "hot=n.r @ s")
    assert status == 1 and '"hot" is pinned' in err
    assert run("experiment", "r.csv", "-c", "additive", "--pin", "Hoot=n.r @ s").status == 0
