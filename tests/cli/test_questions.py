import json

import pytest

FACTS = "Ann,be,farmer\nBob,be,farmer\nNed,be,donkey\nAnn,own,Ned\nAnn,sleep\n"


@pytest.fixture
def ask(run, tmp_path):
    (tmp_path / "farm.csv").write_text(FACTS)
    return lambda *arguments, **options: run("ask", "--facts", "farm.csv", *arguments, **options)


def test_each_question_has_a_line(ask):
    questions = "Every farmer sleeps.\nDoes Ann own a donkey?\n\nZed sleeps.\nfarmers\nHow many sleep?\nWho owns Bob?"
    status, out, err = ask(stdin=questions)
    assert out.splitlines() == [
        *("False (counterexample: Bob)", "True (witness: Ned)", "(not answered)"),
        *("Ann, Bob", "1", "(none)"),
    ]
    assert status == 1 and 'line 4: "Zed"' in err


def test_json_keeps_the_place_of_a_refusal_and_can_be_drawn(ask, run, tmp_path):
    good, bad = ask("Who owns at least one donkey?", "Ann flies", "--json").out.splitlines()
    assert json.loads(good)["answer"] == ["Ann"] and "flies" in json.loads(bad)["error"]
    assert run("draw", "-o", "piped.svg", stdin=good).status == 0
    assert "at least" in (tmp_path / "piped.svg").read_text()


def test_scopes_steps_and_pictures(ask, tmp_path):
    text = "Every farmer does not sleep."
    assert ask(text, "--scopes").out.splitlines()[2:] == ["2. True (witness: Bob)", "  ¬∀x (farmer(x) → sleep(x))"]
    assert ask(text, "--reading", 2).out.startswith("True")
    status, out, _ = ask("Every farmer who owns a donkey sleeps.", "--steps", "-o", "steps.svg")
    assert status == 0 and "fuse" in out and (tmp_path / "steps.svg").exists()
    assert ask(text, "-o", "farm.csv").status and (tmp_path / "farm.csv").read_text() == FACTS
