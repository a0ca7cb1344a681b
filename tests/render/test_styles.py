"""Styles, the notation of circuits, directions, and TikZiT's dialect."""

import re

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Box, CupcapError, Discard, Measure, Spider, Theory, Ty, Word, double, draw_equation, text_picture
from cupcap.render.drawing import FORMATS
from tests.oracle import diagrams, n, s
from tests.render.geometry import crossings, holds, meet
from tests.render.test_layout import names, picture, shapes
from tests.render.test_painters import AWKWARD, EXPANDED, needs, run_tex

f, m = Box("f", n, n), Box("m", n @ n, n)
ket = Box("0", Ty(), n)
STYLES = {
    "0": {"shape": "ket"},
    "CX": {"marks": "control wire target"},
    "CR": {"marks": ["anticontrol", "box"], "fill": "#123456"},
    "m": {"shape": "dot", "fill": "red"},
    "f": {"shape": "trapezium"},
    "t": {"shape": "triangle"},
    "M": {"shape": "meter"},
    "s": {"wire": "double"},
}
EVERYTHING = (
    ket @ ket @ ket
    >> Box("CX", n**3, n**3)
    >> Box("CR", n @ n, n @ n) @ f
    >> (m >> Box("t", n, n) >> Box("M", n, s)) @ ket.dagger()
) @ (double(Word("ψ", n @ n)) >> Measure(n) @ Discard(n))


class Controlled(Box):
    kind, outline, marks = "controlled to draw", "gate", ("control", "target")


def test_a_gate_has_a_mark_on_each_wire_and_its_wires_run_straight():
    kets = {"0": STYLES["0"]}
    drawn = picture(ket @ ket >> Controlled("CX", n @ n, n @ n) >> ket.dagger() @ n, direction="right", styles=kets)
    (control,), (target,) = shapes(drawn, "control"), shapes(drawn, "target")
    assert [wire.points[::3] for wire in drawn.wires if wire.tone == "link"] == [[control.centre, target.centre]]
    assert {y for wire in drawn.wires if not wire.tone for _, y in wire.points} == {control.centre[1], target.centre[1]}
    assert names(drawn) == ["|0⟩", "|0⟩", "⟨0|"]


def test_a_trapezium_shows_a_dagger_and_a_conjugate_by_its_slant():
    drawn = draw_equation([f, f.dagger(), f.conjugate(), f.dagger().conjugate()], styles=STYLES).picture()
    assert names(drawn) == ["f"] * 4
    assert len({frozenset(shape.corners) for shape in drawn.shapes}) == 4


def test_dots_that_would_look_alike_are_told_apart():
    styles = {name: {"shape": "dot", "fill": "red"} for name in "mk"}
    assert names(picture(m, styles=styles), "phase") == []
    assert names(picture(m @ Box("k", n @ n, n), styles=styles), "phase") == ["1", "2"]


def test_a_colour_has_a_style_and_doubled_wires_are_thick():
    (dot,) = picture(Spider(n, 1, 2, "mine"), styles={"mine": {"fill": "blue"}}).shapes
    assert dot.fill == "#a3c9f7"
    drawn = picture(double(f) >> Measure(n))
    assert [shape.kind for shape in drawn.shapes] == ["box", "meter"]
    assert sorted(wire.line for wire in drawn.wires) == ["", "thick", "thick"]


def test_a_proof_takes_its_theorys_styles_and_a_counit_stands_over_a_unit():
    theory = Theory.load("hopf")
    assert set(names(picture(theory.check()[0].proof))) == {"S"}
    (rule,) = (rule for rule in theory.rules if rule.name == "right_inverse")
    counit, unit = shapes(picture(rule.rhs, styles=theory.styles, types=False), "spider")
    assert counit.left == unit.left


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"styles": {"m": {"shape": "star"}}}, "box, dot"),
        ({"styles": {"m": {"colour": "red"}}}, "shape, fill"),
        ({"styles": {"m": {"fill": "#12"}}}, "fill"),
        ({"styles": {"m": "dot"}}, "maps names"),
        ({"styles": {"m": {"shape": "ket"}}}, "2 inputs and 1 outputs"),
        ({"styles": {"f": {"marks": "control target"}}}, "each of its 1 wires"),
        ({"direction": "left"}, "down, up, right"),
    ],
)
def test_a_wrong_style_is_refused(options, message):
    with pytest.raises(CupcapError, match=message):
        picture(m >> f, **options)


@settings(max_examples=30)
@given(diagrams(sums=1, depth=6), st.sampled_from(["up", "right"]))
def test_any_direction_has_the_same_parts_and_no_labels_that_overlap(diagram, direction):
    down, turned = picture(diagram), picture(diagram, direction=direction)
    assert (sorted(names(down)), crossings(down)) == (sorted(names(turned)), crossings(turned))
    boxes = [(label.left + 0.5, label.y - 4, label.right - 0.5, label.y + 4) for label in turned.labels]
    assert all(holds((0, 0, turned.width, turned.height), box) for box in boxes)
    assert not any(meet(a, b) for at, a in enumerate(boxes) for b in boxes[:at])
    text = text_picture(diagram, direction=direction)
    assert all(box.name in text for box in diagram.boxes)


def test_wires_run_the_way_that_is_asked():
    def order(direction, axis):
        drawn = picture(Word("a", n) >> f, direction=direction)
        return [shape.name for shape in sorted(drawn.shapes, key=lambda shape: shape.centre[axis])]

    assert (order("down", 1), order("up", 1), order("right", 0)) == (["a", "f"], ["f", "a"], ["a", "f"])
    assert text_picture(f, direction="right", types=False).splitlines() == ["  ┌─────┐", "──┤  f  ├──", "  └─────┘"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_takes_every_style_in_every_direction(suffix):
    contents = {EVERYTHING.draw(styles=STYLES, direction=way, dpi=30).export(suffix) for way in ("down", "up", "right")}
    assert len(contents) == (1 if suffix == ".tikzstyles" else 3)


# The forms that TikZiT's parser accepts.
BRACED = r"\{(?:\\.|[^\\{}]|\{(?:\\.|[^\\{}]|\{(?:\\.|[^\\{}]|\{\})*\})*\})*\}"
VALUE = rf"(?:[^=,{{\]\n]+|\s*{BRACED})"
PROPERTIES = rf"\[{VALUE}(?:={VALUE})?(?:,{VALUE}(?:={VALUE})?)*\]"
POINT, END = r"\(-?\d+\.\d+, -?\d+\.\d+\)", r"\(\d+\.center\)"
COMMANDS = [
    rf"\\node {PROPERTIES} \(\d+\) at {POINT} {BRACED};",
    rf"\\draw {PROPERTIES} {END}(?: to (?:{PROPERTIES} )?(?:{END}|cycle))+;",
    rf"\\path \[use as bounding box\] {POINT} rectangle {POINT};",
    r"\\begin\{pgfonlayer\}\{\w+\}|\\end\{pgfonlayer\}",
]


def test_tikzit_gets_only_what_its_grammar_has_and_a_style_for_each_thing(tmp_path):
    (EVERYTHING @ AWKWARD @ EXPANDED).draw(tmp_path / "a.tikz", styles=STYLES, dialect="tikzit", theme="colour")
    source, sheet = ((tmp_path / name).read_text(encoding="utf-8") for name in ("a.tikz", "a.tikzstyles"))
    first, *lines, last = (line.strip() for line in source.splitlines())
    assert re.fullmatch(rf"\\begin\{{tikzpicture\}}{PROPERTIES}\\end\{{tikzpicture\}}", first + last)
    assert [line for line in lines if not any(re.fullmatch(form, line) for form in COMMANDS)] == []
    definitions = [line for line in sheet.splitlines() if line and line[0] != "%"]
    defined = {re.fullmatch(rf"\\tikzstyle\{{(.*?)\}}={PROPERTIES}", line)[1] for line in definitions}
    assert set(re.findall(r"cupcap [^,\]]+", source)) <= defined
    assert set(re.findall(r"\((\d+)\.center", source)) <= set(re.findall(r"\((\d+)\) at", source))


@needs("pdflatex", "pdftotext")
def test_every_style_compiles_in_both_dialects(tmp_path):
    EVERYTHING.draw(tmp_path / "a.tikz", styles=STYLES, direction="right")
    (EVERYTHING @ AWKWARD).draw(tmp_path / "b.tikz", styles=STYLES, dialect="tikzit", width=200)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{tikz}\pgfdeclarelayer{edgelayer}\pgfdeclarelayer{nodelayer}"
        r"\pgfsetlayers{edgelayer,nodelayer,main}\tikzstyle{none}=[inner sep=0pt]\input{b.tikzstyles}"
        r"\begin{document}\input{a.tikz}\par\input{b.tikz}\end{document}"
    )
    assert run_tex("pdflatex", tmp_path / "paper.tex").count("CR") == 2


def test_the_root_of_two_is_written_as_a_root_that_pdflatex_can_set():
    wire = Box("f", Ty("q"), Ty("q"))
    assert ["√2" in str((number * wire).draw()) for number in (2**0.5, 0.5**0.5, 1.4142)] == [True, True, False]
    assert (2**0.5 * wire).draw().export(".tikz").isascii()


def test_a_zx_proof_has_green_spiders_and_yellow_hadamards_even_with_no_x_spider():
    (verdict,) = Theory.parse("import phase_free_zx\ntheorem twice: CZ >> CZ = qubit @ qubit").prove()
    drawn = [shape for shape in verdict.proof.draw().picture().shapes if shape.kind != "scalar"]
    assert {(shape.kind, shape.colour, bool(shape.fill)) for shape in drawn} == {
        ("spider", "Z", True),
        ("box", "", True),
    }
