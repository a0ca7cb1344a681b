"""Derivations, equations and plots."""

import numpy as np
import pytest
from hypothesis import given, settings

from cupcap import (
    Box,
    Cap,
    Cup,
    CupcapError,
    Spider,
    Sum,
    Word,
    compile,
    derive,
    draw,
    draw_equation,
    draw_separation,
    draw_spectrum,
    expand,
    formula,
    normalize,
    parse,
    separate,
)
from tests.oracle import diagrams, n
from tests.render.geometry import crossings, faults
from tests.render.test_layout import LEXICON, SENTENCES, names, shapes

f, g = Box("f", n, n), Box("g", n, n)
SNAKE = n @ Cap(n.r, n) >> Cup(n, n.r) @ n


def frames(derivation):
    return derivation.draw()._slides()[1]


@settings(max_examples=25)
@given(diagrams(sums=1, depth=10))
def test_no_step_has_an_overlap(diagram):
    assert [fault for picture in frames(derive(diagram)) for fault in faults(picture)] == []


@pytest.mark.parametrize("text", SENTENCES)
def test_words_stay_in_place_through_a_derivation(text):
    steps = frames(derive(expand(parse(text, LEXICON))))
    feet = [[((shape.left + shape.right) / 2, shape.bottom) for shape in shapes(step, "state")] for step in steps]
    assert len(feet) > 1
    # A leg that leaves an outline gains a type, which may need a point or two.
    np.testing.assert_allclose(feet, [feet[0]] * len(feet), atol=2)
    assert all(crossings(step) == 0 for step in steps)


def test_boxes_keep_their_columns_when_a_snake_between_them_is_yanked():
    before, after = frames(derive(f >> SNAKE >> g))
    assert [box.left for box in shapes(before, "box")] == [box.left for box in shapes(after, "box")]
    assert [any(wire.tone == "changing" for wire in step.wires) for step in (before, after)] == [True, False]


def test_a_fused_spider_stands_over_the_box_that_it_feeds():
    merged = Word("a", n) @ Word("b", n) @ Word("c", n) >> Spider(n, 2, 1) @ n >> Spider(n, 2, 1) >> f
    first, last = frames(derive(merged))
    (dot,), (box,) = shapes(last, "spider"), shapes(last, "box")
    assert dot.left + dot.right == box.left + box.right
    assert box.left == shapes(first, "box")[0].left


def test_a_derivation_wraps_and_has_its_rule_over_each_sign():
    derivation = derive(expand(parse("games that kids play", LEXICON)))
    narrow, wide = (derivation.draw(width=width, steps="all").picture() for width in (400, 10_000))
    assert narrow.width <= 400 < wide.width
    assert names(wide, "sign") == ["="] * len(derivation)
    assert names(wide, "note") == [step.rule for step in derivation]
    assert faults(narrow) == []


def test_an_equation_takes_a_sign_and_a_note_for_each_gap():
    drawn = draw_equation([f, g, f], signs=["=", "≠"], notes=["one", "two"]).picture()
    assert (names(drawn, "sign"), names(drawn, "note")) == (["=", "≠"], ["one", "two"])
    for call in [([],), (f,), ([f, "g"],), ([f, g], None, ["=", "="])]:
        with pytest.raises(CupcapError):
            draw_equation(*call)


def test_separation_shows_before_and_after_over_the_formula():
    sentence = parse("happy kids play games", LEXICON)
    assert names(draw_separation(sentence).picture()) == ["happy", "kids", "play", "games"] * 2
    assert formula(separate(sentence)) in str(draw_separation(sentence))


def formula_lines(drawing):
    return [label for label in drawing.picture().labels if label.kind == "formula"]


def test_an_equation_does_not_repeat_a_formula():
    expanded = expand(parse("kids play games", LEXICON))
    (line,) = formula_lines(draw_equation([expanded, normalize(expanded)], formula=True))
    assert (line.text, line.tex) == (formula(expanded), formula(expanded, latex=True))


@pytest.mark.parametrize("width", [300, 400, 500])
def test_a_long_formula_breaks_between_its_terms_in_text_and_in_tex(width):
    total = Sum([Word(f"a + (b{at}", n) @ Word("{c}", n) >> Spider(n, 2, 1) for at in range(12)])
    lines = formula_lines(draw(total, formula=True, width=width))
    assert len(lines) > 1
    assert all(line.right - line.left <= width for line in lines)
    assert all(line.text.startswith("+") and line.tex.startswith("{}+") for line in lines[1:])
    assert " ".join(line.text for line in lines) == formula(total)
    assert " ".join(line.tex.removeprefix("{}") for line in lines) == formula(total, latex=True)


def test_a_formula_lowers_roles_as_labels_do():
    (line,) = formula_lines(draw(Word("open", n, role="main verb") + Word("open", n), formula=True))
    assert ("main verb", "lowered") in line.runs


def test_a_plan_is_a_tree_with_its_costs():
    plan = compile(expand(parse("happy kids play games", LEXICON)), 30)
    drawn = draw(plan).picture()
    assert (crossings(drawn), faults(drawn)) == (0, [])
    assert len(shapes(drawn, "state", "box")) == len(plan.steps)
    costs = [name.split()[-2].replace(",", "") for name in names(drawn) if name.endswith("flops")]
    assert sum(map(int, costs)) == plan.flops


@pytest.mark.parametrize("scale", [1, 1e-30, 1e30])
def test_a_spectrum_has_a_bar_for_each_singular_value(scale):
    drawn = draw_spectrum(np.diag([1.0, 4.0, 2.0]) * scale).picture()
    heights = np.array([bar.bottom - bar.top for bar in shapes(drawn, "bar")])
    np.testing.assert_allclose(heights / heights[0], [1, 0.5, 0.25])
    assert faults(drawn) == []
    assert [line.count("█") for line in str(draw_spectrum(np.diag([1, 4, 2]))).splitlines()[:3]] == [40, 20, 10]
