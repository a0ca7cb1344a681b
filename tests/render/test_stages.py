"""Which frames of a derivation are drawn, and that none of them is ambiguous."""

from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings

from cupcap import Box, CupcapError, Frame, Rule, Spider, Swap, Word, derive, draw, equivalent, expand, normalize, parse
from cupcap.render.stages.straightening import straightened
from tests.oracle import diagrams, n
from tests.render.geometry import ambiguities, crossings, detours
from tests.render.test_layout import names, picture, shapes
from tests.render.test_scenes import SNAKE, f, frames, g

FARMER = "The farmer who owns the orchard sells apples"


def notes(thing, **options):
    return names(draw(thing, width=100_000, **options).picture(), "note")


def test_a_sentence_is_expanded_yanked_and_fused():
    sentence = parse(FARMER)
    steps = derive(expand(sentence))
    assert notes(steps) == ["yank", "fuse"]
    assert notes(steps, sentence=sentence) == ["expand", "yank", "fuse"]
    assert notes(steps, steps="all") == [step.rule for step in steps]


def test_any_frames_steps_or_rule_can_be_drawn():
    steps = derive(expand(parse(FARMER)))
    assert notes(steps, steps=slice(1, 4)) == notes(steps[1:3]) == [step.rule for step in steps[1:3]]
    assert notes(steps, steps=[0, -1]) == ["yank, fuse"]
    assert notes(steps[-1]) == ["fuse"]
    assert notes([steps[0], steps[-1]]) == ["yank", "…", "fuse"]
    assert names(picture(steps, steps=[3])) == names(picture(steps[2].diagram))
    assert names(picture(Rule("square", f >> f, g)), "note") == ["square"]
    for wrong in [99], [], "some", [0.5], 3:
        with pytest.raises(CupcapError, match="steps"):
            picture(steps, steps=wrong)


def test_no_frame_only_moves_a_crossing():
    tangled = f @ f >> Swap(n, n) >> Spider(n, 2, 1) >> f >> f
    steps = derive(tangled, [Rule("square", f >> f, g)])
    assert "swap" in [step.rule for step in steps]
    assert notes(steps) == ["square"]
    assert notes(derive(Swap(n, n) >> Swap(n, n))) == ["swap"]


def test_a_spider_of_two_legs_is_a_wire_unless_it_is_the_point():
    mender = Spider.between(n, n.r)
    assert shapes(picture(f >> mender), "spider") == shapes(picture(Word("a", n) >> Spider(n, 1, 1)), "spider") == []
    for kept in mender, f >> Spider(n, 1, 1), Word("a", n) >> Spider(n, 1, 1, "X"):
        assert len(shapes(picture(kept), "spider")) == 1


def test_the_highlight_can_be_turned_off_and_frames_close_up():
    steps = derive(expand(parse(FARMER)))
    assert [any(wire.tone for wire in picture(steps, highlight=on).wires) for on in (True, False)] == [True, False]
    assert picture(steps, steps=[-1]).width == picture(steps.result).width < picture(steps.start).width


@settings(max_examples=60)
@given(diagrams())
def test_straightening_keeps_the_meaning(diagram):
    assert equivalent(straightened(diagram)[0], diagram)


@pytest.mark.parametrize("text", [FARMER, "He said on Tuesday that it rained.", "Ann and Bo quickly sold the old boat"])
def test_wires_meet_only_at_dots_or_in_clean_crossings(text):
    steps = derive(expand(sentence := parse(text)))
    for drawn in picture(sentence), picture(normalize(steps.start)), picture(steps), *frames(steps):
        assert ambiguities(drawn) == []
    assert detours(picture(steps)) == []
    assert [place for drawn in frames(steps) for flaw, place in detours(drawn) if flaw == "hooks"] == []


def test_no_step_of_a_relative_clause_takes_a_detour():
    assert [detour for drawn in frames(derive(expand(parse(FARMER)))) for detour in detours(drawn)] == []


def test_the_check_finds_wires_that_touch():
    drawn = picture(SNAKE)
    (wire,) = drawn.wires
    beside = wire._replace(points=[(x + 1, y) for x, y in wire.points])
    assert ambiguities(drawn) == [] != ambiguities(drawn._replace(wires=[wire, beside]))


def test_nodes_and_wires_keep_their_identities_and_their_places_inside_a_frame():
    inside = f >> SNAKE >> g
    before, after = map(ElementTree.fromstring, derive(Word("a", n) >> Frame("not", n, n, inside)).draw().frames())

    def named(svg):
        texts = svg.iterfind(".//{*}text[@data-node]")
        return {text.text: (text.get("data-node"), text.get("x")) for text in texts}

    def wires(svg):
        return sorted(path.get("data-wire") for path in svg.iterfind(".//{*}path[@data-wire]"))

    assert [name for name, _ in named(before).values()] == [name for name, _ in named(after).values()]
    assert len({name for name, _ in named(after).values()}) == 3
    assert wires(before) == wires(after) == sorted(set(wires(after)))
    boxes = [shapes(each, "box") for each in frames(derive(Frame("not", n, n, inside)))]
    gaps = [b.left - a.left for a, b in boxes]
    assert gaps[0] == gaps[1] > 0


def test_the_formula_spells_names_as_the_picture_does():
    sympy = pytest.importorskip("sympy")
    first, second = (Word("a", n, data=scale * np.ones(2)) for scale in (1, 2))
    drawn = picture(second @ first >> n @ Box("R", n, n, params=[sympy.Symbol("alpha")]), formula=True)
    assert (names(drawn)[0], names(drawn, "formula")) == ("a1", ["a1 ⊗ (a2T × R(α))"])


@pytest.mark.parametrize(
    "text",
    ["The bill was signed by the mayor.", "Ann hopes to win.", "Ann left when Bob lost his keys and missed the bus."],
)
def test_no_wire_turns_back_within_a_word(text):
    assert detours(picture(expand(parse(text)))) == []


def test_a_verbs_factors_stand_side_by_side():
    drawn = picture(expand(parse("Kids play games"), "default"))
    triangles = shapes(drawn, "state")
    assert len({shape.bottom for shape in triangles}) == 1
    assert crossings(drawn) <= 8


def test_the_wires_of_a_sum_leave_its_outline_in_their_own_order():
    normal = normalize(expand(parse("Many of them address, either directly or indirectly, the status of the isles.")))
    drawn = picture(normal)
    (border,) = shapes(drawn, "sum")
    (outline,) = (shape for shape in shapes(drawn, "outline") if shape.name == "or")
    assert outline.bottom - border.bottom < 20


def test_slides_do_not_sprawl_as_the_steps_go_by():
    steps = derive(expand(parse("Old owls hunt mice in barns."), "default"))
    (width,) = {ElementTree.fromstring(frame).get("width") for frame in steps.draw().frames()}
    assert float(width.removesuffix("pt")) < 1.3 * picture(steps.start).width
