"""The three jobs without a browser: what they show is what the library gives, and what they hand over works."""

import shutil
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import cupcap
from cupcap import Box, Cap, Cup, CupcapError, Model, Rule, Theory, Ty
from cupcap.render.layout.engine import LayoutEngine
from cupcap.workbench.examples import EXAMPLES
from cupcap.workbench.materials import Materials
from cupcap.workbench.work import Work
from tests.workbench.users import User

n = Ty("n")
ENDLESS = "box f, g, h: a -> a\ngrow: f = f >> g >> f\ntheorem never: f = h\n"


def example(title):
    return next(number for number, each in enumerate(EXAMPLES) if each.title == title)


def typed(user, job, text, **materials):
    ask = user(Materials(**materials))
    ask("job", name=job)
    ask("type theory" if job == "proof" else "type", name="mine.rules", text=text)
    if job == "proof":
        ask("theory", name="mine.rules")
    return ask


def searched(ask):
    ask("search")
    while ask.view["search"]:
        time.sleep(0.02)
        ask("poll")
    return ask.view


def labels(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


@pytest.mark.parametrize("number", range(len(EXAMPLES)), ids=[each.title for each in EXAMPLES])
def test_every_example_can_be_done(user, number, run):
    ask = user()
    view = ask("example", number=number)
    assert not {"error", "comparison_error"} & view.keys()
    if ask.work["job"] == "sentence":
        assert np.allclose(ask.script()["vector"], view["vector"])
    elif ask.work["job"] == "rewrite":
        assert view["sides"][0]["offers"]
        assert not ask("finish")["sides"][0]["offers"]
    else:
        assert not view["met"]
        assert searched(ask)["met"]
        assert ask.restarted()()["met"]
        Path("proved.rules").write_bytes(ask.export("proof"))
        status, out, _ = run("check", "proved.rules")
        assert (status, f"{view['theorem']}: proved" in out) == (0, True)
        assert ask.script()["proof"].check()


@pytest.mark.parametrize("composition", ["", *cupcap.COMPOSITIONS])
def test_each_composition_opens_words_and_gives_the_models_numbers(user, composition):
    ask, model = typed(user, "sentence", "happy kids play games"), Model.load()
    closed = ask("composition", name=composition)
    try:
        vector = model.embed("happy kids play games", composition) if composition else None
    except CupcapError as error:
        assert closed["error"] == str(error)
        return
    assert closed.get("vector") == (vector.ravel()[:600].tolist() if composition else None)
    opened = ask("open", name="play")
    assert "error" not in opened
    assert not composition or opened["insets"] or opened["picture"] != closed["picture"]
    ask("type second", text="children enjoy sports")
    assert "comparison_error" not in ask.view
    variables = ask.script()
    assert cupcap.formula(cupcap.normalize(variables["diagram"])) == opened["formula"]
    assert Path("sentence.svg").read_bytes() == ask.export("picture", ".svg")
    if composition:
        cosine = model.similarity("happy kids play games", "children enjoy sports", composition)
        assert [ask.view["cosine"], variables["cosine"]] == pytest.approx([cosine] * 2, abs=1e-4)


def test_readings_and_pins(user):
    ask = typed(user, "sentence", "people fish")
    ask("pin", name="fish", text="n.r @ s")
    assert [word["type"] for word in ask.view["words"]] == ["n", "n.r @ s"]
    assert ask("pin", name="fish", text="n.q @@")["words"][1]["type"] == "n.r @ s"
    assert ask.notice
    assert "error" not in ask("type", text="selfish people sleep")
    ask("type", text="old men and women")
    assert ask("reading", number=1)["formula"]
    assert ask.script()["sentence"] == list(zip(range(2), cupcap.parses("old men and women"), strict=False))[1][1]


def test_a_lexicon_has_a_last_reading_and_names_what_it_lacks(user):
    ask = typed(user, "sentence", "owls hoot", lexicon={"owls": "n", "hoot": "n.r @ s"})
    ask("reading", number=1)
    assert (ask.work["sentence"]["reading"], "no further reading" in ask.notice) == (0, True)
    assert "glorp" in ask("type", text="owls glorp")["error"]


@pytest.mark.parametrize("composition", ["", "copy-subject", "relational"])
def test_separating_a_verb(user, composition):
    ask = typed(user, "sentence", "dogs chase cats")
    whole = ask("composition", name=composition)
    apart = ask("separate", name="chase")
    assert "cats" in apart["influence"]["direction" if composition == "relational" else "length"]
    assert cupcap.formula(cupcap.normalize(ask.script()["diagram"])) == apart["formula"] != whole["formula"]
    assert Path("sentence.svg").read_bytes() == ask.export("picture", ".svg")
    assert ask("separate", name="chase")["formula"] == whole["formula"]
    ask("separate", name="dogs")
    assert "two legs" in ask.notice


def test_the_shares_add_up_to_the_cosine(user):
    view = user()("example", number=example("Compare two"))
    for side in "rows", "columns":
        assert sum(share for _, share in view["shares"][side]) == pytest.approx(view["cosine"], abs=1e-4)


def test_a_run_is_undone_whole_and_the_history_goes_step_by_step(user):
    ask = typed(user, "rewrite", "farmers who own orchards sell apples")
    ask.take("yank")
    yanked = ask("yank")["at"]
    assert "yank" not in {offer["rule"] for offer in ask.view["sides"][0]["offers"]}
    fused = ask("fuse")["at"]
    assert {turn["rule"] for turn in ask.view["history"][yanked:]} <= {"fuse", "unit"}
    assert [ask(do)["at"] for do in ("undo", "undo", "undo", "undo", "redo", "redo")] == [yanked, 1, 0, 0, 1, yanked]
    assert len(ask("go to", number=2)["history"]) == fused
    assert len(ask("take", number=0)["history"]) == 3
    ask("type", text="owls hoot")
    assert ask("type", text="farmers who own orchards sell apples")["at"] == 3


MOVES = st.tuples(
    st.sampled_from(["take", "take", "yank", "fuse", "finish", "undo", "redo", "go to"]), st.integers(0, 4)
)


@settings(max_examples=15)
@given(moves=st.lists(MOVES, max_size=7))
def test_any_clicks_outlast_a_restart_and_are_repeated_by_the_script(tmp_path_factory, moves):
    ask = typed(User, "rewrite", "games that kids play")
    for do, number in moves:
        ask(do, number=number)
    again = ask.restarted()
    assert again()["sides"][0]["offers"] == ask.view["sides"][0]["offers"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("script"))
        derivation = ask.script()["derivation"]
        assert Path("derivation.svg").read_bytes() == again.export("derivation", ".svg")
    assert [step.rule for step in derivation] == [turn["rule"] for turn in ask.view["history"][: ask.view["at"]]]
    assert cupcap.equivalent(derivation.result, derivation.start)


def test_a_given_diagram_is_rewritten_by_given_rules(user):
    f, g = Box("f", n, n), Box("g", n, n)
    start = f >> n @ Cap(n.r, n) >> Cup(n, n.r) @ n >> f
    ask = user(Materials(diagrams={"d": start}, rules=[Rule("square", f >> f, g)]))
    ask("start")
    assert "g" in labels(ask.take("square")["sides"][0]["picture"])
    assert ask.script()["derivation"].result == g


def test_a_proof_by_hand_from_both_sides(user):
    text = "import monoid\ntheorem open: unit @ unit >> multiply = unit\ntheorem pad: unit @ a >> multiply = a @ unit >> multiply\n"  # noqa: E501
    ask = typed(user, "proof", text)
    ask("theorem", name="pad")
    offers = ask.view["sides"][0]["offers"]
    assert all(offer["nodes"] or offer["wires"] for offer in offers)
    assert not {"open", "pad"} & {offer["rule"] for offer in offers}
    ask("export", name="proof")
    assert "not met" in ask.notice
    assert not ask.take("left_unit")["met"]
    assert ask.take("right_unit", side=1)["met"]
    proved = ask.export("proof").decode()
    assert "open" in ask.notice
    assert [str(verdict) for verdict in Theory.parse(proved).check()] == ["pad: proved, in 2 steps"]
    assert ask.script()["proof"].check()
    assert [each["status"] for each in ask("adopt")["theorems"]] == ["open", "proved"]
    assert (ask("replay")["at"], ask.view["met"]) == (2, True)


def test_steps_outlast_an_edit_and_wait_while_their_rule_is_gone(user):
    text = "box f, g: a -> a\nsquare: f >> f = g\ntheorem t: f >> g = g >> f\n"
    ask = typed(user, "proof", text)
    ask.take("square", backwards=True)
    assert "no longer applies" in ask("type theory", name="mine.rules", text=text.replace("square", "other"))["problem"]
    assert ask("type theory", name="mine.rules", text=f"# A note\n{text}")["at"] == 1


def test_errors_are_on_their_lines(user):
    ask = typed(user, "proof", "box f: a -> a\n\nidle: f = >>\n")
    assert [(mark["line"], mark["status"]) for mark in ask.view["marks"]] == [(3, "error")]
    ask("type theory", name="mine.rules", text="box f: a -> a\nidle: f = a\ntheorem t: f >> f\n = a by idle\n")
    assert [(mark["line"], mark["status"]) for mark in ask.view["marks"]] == [(4, "wrong")]


@pytest.mark.parametrize("sign", ["=", "<="])
def test_a_chyp_file_stays_one(user, sign):
    ask = user(work={"job": "proof"})
    text = f"gen f : 1 -> 1\ngen g : 1 -> 1\nrule r : f ; f {sign} g\nrewrite t : f ; f ; g {sign} g ; g\n"
    offers = ask("open theory", name="t.chyp", text=text)["sides"][0]["offers"]
    assert any(offer["backwards"] for offer in offers) == (sign == "=")
    assert ask.take("r")["met"]
    assert [verdict.holds for verdict in Theory.parse(ask.export("proof").decode(), ask.file["name"]).check()] == [True]


def test_opening_a_file_replaces_no_draft(user):
    ask = typed(user, "proof", ENDLESS)
    assert ask("open theory", name="mine.rules", text="box f: a -> a")["theory"] == "mine-2.rules"
    assert ask.work["drafts"]["mine.rules"] == ENDLESS


@pytest.mark.parametrize("action", [{"do": "cancel"}, {"do": "take"}, {"do": "theory", "name": "hopf.rules"}])
def test_a_search_ends_when_it_is_cancelled_or_outdated(user, action):
    ask = typed(user, "proof", ENDLESS)
    assert ask("search")["search"]
    thread = ask.bench.job("proof")._search.thread
    assert not ask(**action)["search"]
    thread.join(60)
    assert not thread.is_alive()


def test_only_named_files_and_their_imports_are_read(user, tmp_path):
    Path("lib").mkdir()
    Path("lib/base.rules").write_text("box f: a -> a\n")
    Path("private.rules").write_text("box hidden: a -> a\n")
    Path("main.rules").write_text("# import private\nidle: f = >>\nimport lib.base\n")
    (materials := Materials()).open([Path("main.rules")])
    assert [Path(name) for name in materials.theories] == [Path("main.rules"), Path("lib/base.rules")]
    ask = user(materials)
    assert ask("start")["marks"][0]["line"] == 2
    assert ask("type theory", name="main.rules", text="import lib.base\ntheorem t: f = f")["met"]
    ask.export("proof")
    assert "base.rules" in ask.notice
    for name in "private", '"private.rules"', f'"{(tmp_path / "private.rules").as_posix()}"':
        assert "Cannot import" in ask("type theory", name="main.rules", text=f"import {name}")["error"]
    assert "hidden" not in ask("theory", name="private.rules")["text"]
    assert "idle" in Path("main.rules").read_text()


def test_a_draft_does_not_hide_a_file_that_has_changed(user):
    ask = user(Materials({"t.rules": ENDLESS}))
    ask("start")
    ask("type theory", name="t.rules", text="# mine")
    assert ask.restarted()()["text"] == "# mine"
    later = user(Materials({"t.rules": "# theirs"}), ask.work)
    assert later()["text"] == "# theirs"
    assert (later.work["drafts"], "t-2.rules" in later.notice) == ({"t-2.rules": "# mine"}, True)


def test_a_users_text_stays_text_in_the_script(user):
    ask = typed(user, "sentence", "owls ''' \"\"\" \\ \n raise SystemExit")
    assert ask.script()["sentence"] == cupcap.parse(ask.work["sentence"]["text"])


def test_what_is_too_large_is_refused_and_changes_nothing(user):
    ask = typed(user, "sentence", "owls hoot")
    assert ask("type", text="owls " * 10_000)["formula"] == "owls ⊙ hoot"
    assert "limit of 1,000 characters" in ask.notice
    assert "limit of 100 words" in ask("type", text="a " * 200)["error"]
    ask = typed(user, "proof", "box f: a -> a\ntheorem t: f = f")
    ask("type theory", name="mine.rules", text="#" * 300_000)
    assert "limit of 200,000" in ask.notice
    Path("big.rules").write_text("#\n" * 300_000)
    with pytest.raises(CupcapError, match="limit"):
        Materials().open([Path("big.rules")])


@pytest.mark.parametrize(
    "work",
    [3, {"version": 2}, {"job": "x"}, {"colour": 1}, {"sentence": {"reading": -1}}, {"trails": {"a": {"turns": [{}]}}}],
)
def test_work_that_is_not_understood_is_refused(user, work):
    with pytest.raises(CupcapError):
        user(work=work)()


def test_the_first_screen_has_examples_of_each_job(user):
    assert Work().job == "examples"
    assert {card["job"] for card in user()("start")["examples"]} == {"sentence", "rewrite", "proof"}


def test_a_typed_wire_that_meets_no_box_outlasts_a_restart(user):
    ask = user(work={"job": "proof"})
    text = "gen g : A -> A\nrule i : g ; g = id[A]\ntheorem t : id[A * B] = g * id[B]\n"
    ask("open theory", name="t.chyp", text=text)
    ask.take("i", backwards=True)
    assert ask.restarted()()["at"] == 1


@pytest.mark.parametrize("title", ["A relative clause", "Two CNOTs cancel"])
def test_a_preview_changes_nothing_and_spares_the_click_its_layout(user, title, monkeypatch):
    ask = user()
    start = ask("example", number=example(title))["sides"][0]
    replies = [ask.bench.answer({"work": ask.work, "action": {"do": "preview", "number": at}}) for at in (1, 0, 999)]
    assert replies[2] == {"preview": {}}
    monkeypatch.delattr(LayoutEngine, "figure")
    assert ask()["sides"][0] == start
    assert ask("take", number=1)["sides"][0]["picture"] == replies[0]["preview"]["picture"] != start["picture"]
    assert ask("undo")["sides"][0] == start


def test_a_click_on_a_step_that_has_another_number_now_is_refused(user):
    ask = typed(user, "rewrite", "farmers who own orchards sell apples")
    offer = ask.view["sides"][0]["offers"][0]
    assert ask("take", number=1, name=offer["rule"], text=offer["place"])["at"] == 0
    assert ask("take", number=0, name=offer["rule"], text=offer["place"])["at"] == 1


def test_the_page_is_told_when_steps_are_left_out(user):
    ask = typed(user, "proof", f"box f, g: a -> a\nr: f = g\ntheorem t: {' >> '.join('f' * 201)} = g\n")
    assert [(len(side["offers"]), side["is_partial"]) for side in ask.view["sides"]] == [(200, True), (1, False)]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tikz_fits_a_plain_article(user):
    ask = typed(user, "rewrite", "farmers who own orchards & 50% of the $hills sell apples")
    ask.take("yank")
    Path("steps.tikz").write_bytes(ask.export("derivation", ".tikz"))
    Path("a.tex").write_text(
        r"\documentclass{article}\usepackage{tikz}\begin{document}\input{steps.tikz}\end{document}"
    )
    log = subprocess.run(["pdflatex", "-interaction=nonstopmode", "a.tex"], capture_output=True, check=True).stdout
    assert b"Overfull" not in log


@pytest.mark.parametrize("links", [True, False])
def test_a_verb_models_vector_is_the_models_with_or_without_links(user, links):
    text, model = "happy kids play games in parks", Model.load()
    ask = typed(user, "sentence", text, links=links)
    assert np.allclose(ask.view["vector"], (model if links else model.without_links()).embed(text, "copy-subject"))
    ask("open", name="play")
    assert [inset["name"] for inset in ask.view["insets"]] == (["play"] if links else [])
