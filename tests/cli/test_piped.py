"""Every command keeps what a piped diagram holds, or refuses it."""

import json

import pytest

from cupcap import COMPOSITIONS, Box, Diagram, Frame, Model, Spider, Ty, Word, equivalent
from tests.oracle import n

DOGS, CATS = Word("dogs", n), Word("cats", n)
SPECIAL = {
    "params": DOGS >> Box("turn", n, n, params=[0.25]),
    "data": Word("dogs", n, data=[5, 7]),
    "frame": Frame("not", Ty(), n, DOGS),
    "colour": DOGS @ CATS >> Spider(n, 2, 1, colour="X"),
    "phase": DOGS >> Spider(n, 1, 1, phase=0.5),
}


@pytest.mark.parametrize("kind", SPECIAL)
@pytest.mark.parametrize("command", ["draw", "simplify"])
def test_a_diagram_comes_out_whole(run, command, kind):
    assert run(command, stdin=SPECIAL[kind].to_json()).status == 0
    assert equivalent(Diagram.from_json(run(command, "--json", stdin=SPECIAL[kind].to_json()).out), SPECIAL[kind])


@pytest.mark.parametrize("kind", SPECIAL)
@pytest.mark.parametrize("command", ["eval", "explain", "similarity", "paraphrase"])
def test_a_composition_of_names_refuses_more(run, files, command, kind):
    status, _, err = run(command, *files[2:], "-c", "additive", stdin=f"{SPECIAL[kind].to_json()}\n" * 2)
    assert status == 1 and "would lose" in err


def test_eval_uses_a_words_own_data(run, files):
    assert run("eval", *files[2:], "-c", "copy-subject", stdin=SPECIAL["data"].to_json()).out == "5 7\n"


def test_a_complex_value_is_no_row_but_can_be_explained(run, files):
    status, _, err = run("eval", *files[2:], "-c", "copy-subject", "--json", stdin=SPECIAL["phase"].to_json())
    assert status == 1 and "complex" in err
    record = json.loads(
        run("explain", *files[2:], "-c", "copy-subject", "--json", stdin=SPECIAL["phase"].to_json()).out
    )
    assert (record["vector"], record["imaginary"]) == ([1, 0], [0, 2])


def test_explain_needs_no_model_for_a_diagram_of_data(run):
    turn = Box("turn", n, n, data=[[0, 1], [2, 0]])
    assert json.loads(run("explain", "--json", stdin=(turn >> turn).to_json()).out)["vector"] == [[2, 0], [0, 2]]


@pytest.mark.parametrize("composition", [None, *(name for name in COMPOSITIONS if name not in ("cups", "stairs"))])
def test_a_pipe_gives_what_the_direct_command_does(run, composition):
    options = ["-c", composition] if composition else []
    texts = "happy kids do not play games", "John gave Mary a red book"
    direct = run("similarity", *texts, *options)
    piped = run("similarity", stdin=run("simplify", *texts, *options, "--json").out)
    assert direct.status == piped.status == 0
    assert float(piped.out) == pytest.approx(float(direct.out), abs=1e-5)


def test_a_line_that_rules_changed_is_taken_as_it_stands(run, tmp_path):
    line = json.loads(run("simplify", "owls", "-c", "additive", "--json").out)
    line["nodes"][0] |= {"name": "hawks", "lemma": "hawk"}
    assert run("eval", stdin=json.dumps(line)).out == run("eval", "hawks", "-c", "additive").out
    status, _, err = run("eval", "-c", "relational", stdin=json.dumps(line))
    assert status == 1 and 'expanded by "additive"' in err


@pytest.mark.parametrize("clauses", [2, 10])
def test_explain_gives_what_eval_does(run, clauses):
    arguments = "I saw the dog" + " that chased the cat" * clauses, "-c", "frobenius-multiplicative", "--json"
    row, explained = (json.loads(run(command, *arguments).out) for command in ("eval", "explain"))
    assert (row.get("vector"), row.get("error")) == (explained.get("vector"), explained.get("error"))


@pytest.mark.parametrize("links", [True, False])
def test_every_command_links_a_verb_models_words_unless_told_not_to(run, links):
    text, model = "happy kids play games in parks", Model.load()
    expected = (model if links else model.without_links()).embed(text, "copy-object")
    options = ["--json"] if links else ["--json", "--no-links"]
    simplified = run("simplify", "-c", "copy-object", "--json", stdin=run("parse", text, "--json").out).out
    lines = [run(command, text, "-c", "copy-object", *options).out for command in ("eval", "explain")]
    for line in *lines, run("eval", *options, stdin=simplified).out:
        assert json.loads(line)["vector"] == pytest.approx(expected.tolist(), abs=1e-4 * float(abs(expected).max()))
