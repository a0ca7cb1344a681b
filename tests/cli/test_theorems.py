import json

import pytest

RULES = "box f, g, h: n -> n\nsquare: f >> f = g\n"
OPEN = RULES + "theorem commute: g >> f = f >> g\n"


def test_check_gives_the_line_and_the_choices_of_a_wrong_step(run, tmp_path):
    (tmp_path / "t.rules").write_text(RULES + "theorem good: f >> f = g by square\ntheorem bad: f >> f\n = h by square")
    status, out, err = run("check", "t.rules")
    assert status == 1 and "line 5" in out and out.endswith("\n    g\n") and "1 of 2" in err
    good, bad = map(json.loads, run("check", "t.rules", "--json").out.splitlines())
    assert (good["name"], good["holds"], bad["holds"], bad["line"], bad["options"]) == ("good", True, False, 5, ["g"])


def test_prove_writes_a_file_that_checks(run, tmp_path):
    (tmp_path / "t.rules").write_text(OPEN)
    assert run("check", "t.rules").status == 1
    status, out, _ = run("prove", "t.rules", "-o", "done.rules", "--json")
    assert status == 0 and json.loads(out)["status"] == "found"
    assert run("check", "done.rules", "hopf").status == 0
    assert "by -square" in run("check", "done.rules", "--steps").out


def test_prove_keeps_what_it_found_when_another_theorem_fails(run, tmp_path):
    (tmp_path / "t.rules").write_text(OPEN + "theorem no: f = h\n")
    status, out, _ = run("prove", "t.rules", "-o", "done.rules", "--seconds", "1")
    assert status == 1 and "No proof" in out
    assert [json.loads(line)["holds"] for line in run("check", "done.rules", "--json").out.splitlines()] == [
        True,
        False,
    ]


def test_a_bad_file_does_not_stop_the_others(run, tmp_path):
    (tmp_path / "bad.chyp").write_text("gen f : 1 -> 1\nrule r : f ;")
    status, out, err = run("check", "bad.chyp", "absent", "hopf")
    assert status == 1 and "bad.chyp, line 2" in err and "absent" in err and "antipode_unit: proved" in out


def test_proofs_are_drawn(run, tmp_path):
    assert run("check", "hopf", "--draw", "one.svg", "--theorem", "antipode_unit").status == 0
    assert run("check", "frobenius", "--draw", "all.txt").status == 0
    assert "copy_unit" in (tmp_path / "one.svg").read_text(encoding="utf-8")
    assert sorted(path.name for path in tmp_path.glob("all*")) == ["all-1-left_snake.txt", "all-2-right_snake.txt"]


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["-o", "t.rules"], 1),
        (["-o", "base.rules"], 1),
        (["-o", "t.chyp"], 2),
        (["--seconds", "0"], 2),
        (["--seconds", "nan"], 2),
        (["--draw", "x.svg", "--theorem", "other"], 2),
        (["--draw", "x.docx"], 1),
    ],
)
def test_wrong_calls_change_nothing(run, tmp_path, options, status):
    texts = {"base.rules": RULES, "t.rules": "import base\ntheorem t: f >> f = g"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    assert run("prove", "t.rules", *options).status == status
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == texts


def test_simplify_takes_a_theory_but_no_unproved_theorem(run, tmp_path, files):
    (tmp_path / "t.rules").write_text("word dogs, cats, owls: n\nr: dogs = cats\ntheorem t: dogs = cats by r")
    assert "cats" in run("simplify", "dogs", "--rules", "t.rules", *files[:2]).out
    (tmp_path / "t.rules").write_text("word dogs, cats: n\ntheorem t: dogs = cats")
    assert "not proved" in run("simplify", "dogs", "--rules", "t.rules", *files[:2]).err
