"""The widget, from Python's side."""

import json

import pytest

import cupcap

pytest.importorskip("anywidget")


def act(widget, do, **fields):
    widget._handle_custom_msg({"id": "1", "request": {"work": widget.work, "action": {"do": do, **fields}}}, [])


def test_a_theory_with_imports_gives_a_proof(tmp_path):
    (tmp_path / "base.rules").write_text("box f, g: a -> a\nsquare: f >> f = g\n")
    (tmp_path / "main.rules").write_text("import base\ntheorem t: f >> f = g\n")
    theory = cupcap.Theory.load(tmp_path / "main.rules")
    act(widget := cupcap.widget(theory), "take")
    assert widget.derivation.check(theory.rules)
    assert widget.derivation.result == theory.term("g")


def test_work_goes_on_in_a_later_widget():
    first, later = (cupcap.widget("owls hunt mice") for _ in range(2))
    act(first, "job", name="rewrite")
    act(first, "finish")
    later.work = json.loads(json.dumps(first.work))
    assert later.derivation.result == first.derivation.result != first.derivation.start


def test_what_cannot_be_shown_is_refused():
    with pytest.raises(cupcap.CupcapError, match="not a list"):
        cupcap.widget([])
