import json
from pathlib import Path

import pytest

from cupcap import Box, Cap, Cup, Diagram, parse
from cupcap.cli.app import COMMANDS
from tests.oracle import n


def test_explain_needs_nothing_but_the_install(run):
    status, out, err = run("explain", "happy kids play games", "--full", "-o", "sentence.svg")
    assert (status, err) == (0, "")
    for part in ("n.r @ s @ n.l", "Reduction", "Normal form", "Formula", "einsum", "path", "flops", "Vector"):
        assert part in out
    assert ">happy<" in Path("sentence.svg").read_text(encoding="utf-8")


def test_explain_fits_its_picture_and_shows_the_frames_that_are_asked_for(run):
    run("explain", "happy kids play games", "-c", "copy-subject", "--frames", "0,-1", "--width", "150", "-o", "a.svg")
    picture = Path("a.svg").read_text(encoding="utf-8")
    assert picture.count(">happy<") == 2
    assert float(picture.split('width="')[1].split("pt")[0]) <= 150


def test_explain_gives_the_numbers_of_eval_and_similarity(run, files):
    first, _, pair = map(
        json.loads,
        run("explain", "dogs chase cats", "cats chase dogs", *files, "-c", "copy-subject", "--json").out.splitlines(),
    )
    assert (first["formula"], first["vector"]) == ("dogs ⊙ (chase × cats)", [5, 20])
    assert pair["cosine"] == float(
        run("similarity", "dogs chase cats", "cats chase dogs", *files, "-c", "copy-subject").out
    )


def test_explain_separates_symbolically_or_with_tensors(run, files):
    out = run("explain", "big dogs chase cats", *files[:2], "--separate", "big,chase").out
    assert "⟨big⁽ʳ⁾|dogs⟩ ⟨big⁽ˡ⁾|chase⁽ˡ⁾⟩ ⟨chase⁽ʳ⁾|cats⟩ chase⁽ᵐ⁾" in out
    record = json.loads(
        run("explain", "dogs chase cats", *files, "-c", "copy-subject", "--separate", "chase", "--json").out
    )
    assert record["length"] == ["cats"] and record["vector"] == pytest.approx([5, 20])
    assert '"owls"' in run("explain", "dogs chase cats", *files, "--separate", "owls").err


def test_parse_writes_json_that_other_commands_read(run, files):
    assert run("parse", "dogs chase cats", *files[:2], "-o", "d.json").status == 0
    assert Diagram.from_json(Path("d.json").read_text()) == parse("dogs chase cats")
    assert run("eval", "--input", "d.json", *files[2:], "-c", "copy-subject").out == "5 20\n"


def test_parse_offers_readings_and_takes_pins(run):
    assert "(reading 2)" in run("parse", "kids play games in parks", "--readings", 2).out
    assert "fish    n.r @ s\n" in run("parse", "people fish", "--pin", "fish=n.r @ s").out


def test_a_pin_must_be_in_some_sentence(run):
    assert run("parse", "people fish", "owls hoot", "--pin", "fish=n.r @ s", "--readings", 2).status == 0
    status, _, err = run("eval", "people fish", "--pin", "fsih=n.r @ s")
    assert status == 1 and '"fsih" is pinned' in err


def test_english_in_pieces_is_noted(run):
    status, _, err = run("parse", "Owls hoot. Frogs croak.")
    assert status == 0 and "2 pieces" in err


def test_a_bad_sentence_keeps_its_place(run, files):
    status, out, err = run("parse", *files[:2], "--json", stdin="dogs\notters glorp\ncats")
    assert status == 1 and "line 2" in err and "otters" in err and "glorp" in err
    assert ["error" in json.loads(line) for line in out.splitlines()] == [False, True, False]


def test_simplify_shows_steps_and_applies_rules(run, files):
    assert "1. yank" in run("simplify", "dogs chase cats", *files[:2], "--steps").out
    snake = Box("f", n, n) @ Cap(n.r, n) >> Cup(n, n.r) @ Box("g", n, n)
    Path("rules.txt").write_text("box f, g, h: n -> n\nmerge: f >> g = h\n")
    assert Diagram.from_json(run("simplify", "--json", "--rules", "rules.txt", stdin=snake.to_json()).out) == Box(
        "h", n, n
    )


def test_several_pictures_are_numbered(run, files):
    assert run("draw", "dogs", "glorp", "cats chase", *files[:2], "-o", "p.svg").status == 1
    assert sorted(path.name for path in Path().glob("*.svg")) == ["p-1.svg", "p-3.svg"]
    assert "╰" in run("draw", "cats chase", *files[:2]).out
    assert ".tikz" in run("draw", "dogs", *files[:2], "-o", "p.bmp").err


def test_names_cannot_command_the_terminal(run):
    out = run("simplify", stdin=Box("[red]\x1b[2J", n, n).to_json()).out
    assert "[red]" in out and "\x1b" not in out


@pytest.mark.parametrize(
    "arguments",
    [
        ["similarity", "one"],
        ["eval", "a", "--triples", "t"],
        ["parse", "a", "--input", "b"],
        ["parse", "a", "--pin", "a"],
    ],
)
def test_a_wrong_call_has_status_2(run, arguments):
    assert run(*arguments).status == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(run, command):
    assert f"Example: cupcap {command} " in run(command, "--help").out


def test_the_shell_can_complete_a_command(run, monkeypatch):
    for name, value in {"_CUPCAP_COMPLETE": "complete_bash", "COMP_WORDS": "cupcap sim", "COMP_CWORD": "1"}.items():
        monkeypatch.setenv(name, value)
    assert run().out.split() == ["simplify", "similarity"]


@pytest.mark.parametrize("command", ["explain", "draw", "simplify", "eval", "similarity"])
def test_a_fault_in_the_options_is_told_once_and_blames_no_sentence(run, command):
    for option, status in {"--model": 1, "--vectors": 1, "--lexicon": 1, "--composition": 2, "--format": 2}.items():
        outcome = run(command, "dogs", "cats", option, "nonesuch", "--json")
        assert (outcome.status, outcome.out, outcome.err.count("Error")) == (status, "", 1)
        assert "nonesuch" in outcome.err and "Sentence" not in outcome.err


def test_a_file_is_not_taken_for_a_sentence(run, files):
    status, out, err = run("eval", "vectors.txt")
    assert (status, out) == (2, "") and "--input vectors.txt" in err


def test_a_sentence_without_its_quotes_is_noted(run, files):
    assert '"dogs cats owls"' in run("parse", "dogs", "cats", "owls", *files[:2]).err


def test_simplify_expands_a_sentence_in_any_format(run):
    derivation = r"(<T S 1 2> (<L NP _ _ owls NP>) (<L S\NP _ _ hoot S\NP>) )"
    assert "owls ⊙ hoot" in run("simplify", stdin=derivation).out


def test_explain_takes_a_diagram_without_words(run):
    snake = Box("f", n, n) @ Cap(n.r, n) >> Cup(n, n.r) @ Box("g", n, n)
    status, out, _ = run("explain", stdin=snake.to_json())
    assert status == 0 and "1. yank" in out and "f × g" in out and "composition" not in out


def test_a_report_fits_the_terminal(run, monkeypatch):
    monkeypatch.setattr("cupcap.cli.output.diagram_output.terminal_width", lambda: 28)
    drawn = [line for line in run("explain", "happy kids play games").out.splitlines() if "│" in line]
    assert 0 < max(map(len, drawn)) <= 28


@pytest.mark.filterwarnings("default")
def test_a_rule_that_misses_a_role_says_how_to_declare_it(run, tmp_path):
    words = "dogs: n\nbark: n.r @ s\nnot: n.r @ s @ s.l @ n"
    (tmp_path / "words.txt").write_text(words)
    call = "simplify", "dogs not not bark", "--lexicon", "words.txt", "-c", "copy-subject", "--rules", "twice.rules"
    (tmp_path / "twice.rules").write_text("box not: n -> n\ntwice: not >> not = n")
    status, _, err = run(*call)
    assert status == 0
    assert err.startswith('Note: The rule "twice" does not match "not"')
    assert err.endswith('declares as "not (negation)".\n')
    (tmp_path / "twice.rules").write_text("box not (negation): n -> n\ntwice: not >> not = n")
    assert not run(*call).err
    assert '"name": "not"' not in run(*call, "--json").out.partition('"sentence"')[0]


def test_draw_takes_the_picture_options(run):
    steps = "draw", "kids who sing play games", "-c", "copy-subject", "--steps"
    assert "expand" in run(*steps).out
    assert run(*steps, "--frames", "1:3").out.count("=") == 1
    assert "|kids⟩" in run("draw", "kids sing", "--style", "kids: shape=ket", "--direction", "right").out
    assert run(*steps, "--width", "200", "--tikzit", "--no-highlight", "-o", "steps.tikz").status == 0
    assert "cupcap wire" in Path("steps.tikzstyles").read_text(encoding="utf-8")
    assert "changing" not in Path("steps.tikz").read_text(encoding="utf-8")
    for wrong in ("--direction", "left"), ("--frames", "some"), ("--style", "dot"), ("--width", "0"):
        assert run(*steps, *wrong).status == 2
