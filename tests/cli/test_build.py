import json
from pathlib import Path

TEXT = "Old owls hunt mice at night. Young foxes chase rabbits by day. Cooks bake sweet pies in kitchens.\n" * 6


def test_a_built_model_is_used_and_exported(run):
    Path("a.txt").write_text(TEXT)
    built = run("build", "a.txt", "-o", "m", "--dimensions", 8, "--workers", 1, "--json")
    assert (built.status, built.err) == (0, "")
    assert json.loads(built.out).items() >= {"model": "m", "tokens": 108, "dimensions": 8, "verbs": 3}.items()
    compared = run("similarity", "owls hunt mice", "owls hunt snarfs", "--model", "m")
    assert (compared.status, compared.err.split()[-1]) == (0, "snarfs")
    assert run("export", "--model", "m", "-o", "v.txt").status == 0
    assert Path("v.txt").read_text().startswith("18 8\n")
    assert "would change the input" in run("export", "--model", "m", "-o", "m/model.json").err


def test_a_named_space_from_standard_input(run):
    options = "--recipe", "named", "--context-words", "night,day", "--weighting", "counts", "--space-only"
    assert run("build", "-", "-o", "m", "--workers", 1, *options, stdin=TEXT).status == 0
    run("export", "--model", "m", "-o", "v.txt")
    assert "\nowls 6 0\n" in Path("v.txt").read_text()


def test_wrong_calls_and_bad_input(run):
    Path("a.txt").write_text("Owls hoot.")
    assert run("build", "a.txt", "-o", "m", "--recipe", "best").status == 2
    assert run("build", "a.txt", "-o", "m", "--window", 0).status == 2
    tiny = run("build", "a.txt", "-o", "m", "--workers", 1)
    assert (tiny.status, "too small" in tiny.err) == (1, True)
