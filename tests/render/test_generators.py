"""Parameters, data, colours, frames and a user's own kinds of node, in every format."""

import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from cupcap import (
    Box,
    Cap,
    Cup,
    CupcapError,
    Frame,
    Id,
    Scalar,
    Spider,
    Swap,
    Ty,
    Word,
    derive,
    draw_equation,
    normalize,
    text_picture,
)
from cupcap.diagrams.generators import Generator
from cupcap.diagrams.traversal import substitute
from cupcap.render.drawing import FORMATS
from cupcap.render.themes import THEMES
from tests.oracle import diagrams, layered, n, s
from tests.render.geometry import crossings, faults, holds, strays
from tests.render.test_layout import names, picture, shapes, swaps
from tests.render.test_painters import needs, run_tex, svg_texts

f, g = Box("f", n, n), Box("g", n @ n, n @ s)


class Gate(Generator):
    kind = "gate to draw"
    label = "<gate>"


class Product(Box):
    kind = "product to draw"
    outline = "dot"


class Holder(Generator):
    kind = "holder to draw"
    inside, depth = (f,), 1


class Star(Generator):
    kind = "star to draw"
    outline = "star"


EVERYTHING = (
    Box("R", n, n, params=[Fraction(1, 3), 2 - 1j]).conjugate().dagger()
    >> Spider(n, 1, 2, "X", 0.5)
    >> Spider(n, 1, 1, "black", 1) @ Spider(n, 1, 1, "R&D_%", -0.25)
    >> Product("m", n @ n, n)
    >> Frame("$not", n, n, Frame("both", n, n, Gate(n, n), g))
    >> Spider(n, 1, 2)
)


def texts(diagram, **options):
    return [line.strip("│ ") for line in text_picture(diagram, types=False, **options).splitlines()]


def written(*boxes, **options):
    """What is on each of some nodes, when they are drawn together."""
    return names(draw_equation(boxes, width=10_000, **options).picture())


def test_parameters_follow_the_name():
    assert written(Box("R", n, n, params=[Fraction(-1, 3), 0.123456, 2j, 7]).dagger()) == ["R†(−1/3, 0.1235, 2i, 7)"]
    assert written(Box("U", n, n, params=range(50)).conjugate()) == ["U*(0, 1, 2, 3, 4, …)"]


def test_symbols_are_set_as_mathematics_and_their_names_stay_text():
    sympy = pytest.importorskip("sympy")
    theta, odd = sympy.Symbol("theta_1"), sympy.Symbol("a*b-c")
    assert " R(θ₁² − π, 2·a*b-c)" in text_picture(Box("R", n, n, params=[theta**2 - sympy.pi, 2 * odd]))
    phases = [names(picture(Spider(n, 1, 1, "Z", phase)), "phase") for phase in (theta, -theta / 2, theta + 1)]
    assert phases == [["θ1π"], ["−θ1π/2"], ["(θ1 + 1)π"]]


@pytest.mark.parametrize(
    ("phase", "text"),
    [
        (1, "π"),
        (0.5, "π/2"),
        (-0.25, "−π/4"),
        (3.5, "3π/2"),
        (1 / 3, "π/3"),
        (Fraction(5, 64), "5π/64"),
        (0.37, "0.37π"),
    ],
)
def test_a_phase_is_a_fraction_of_pi(phase, text):
    assert names(picture(Spider(n, 1, 2, "X", phase)), "phase") == [text]
    assert f"(X {text})" in text_picture(Spider(n, 1, 2, "X", phase))


def test_boxes_that_would_look_alike_say_more_or_are_numbered():
    first, second = (Box("f", n, n, data=scale * np.eye(2)) for scale in (1, 2))
    assert written(first, second.dagger(), first, second) == ["f1", "f†2", "f1", "f2"]
    assert written(*(Box("p", n, n, params=[x]) for x in (1.00001, 1.00002))) == ["p(1.00001)", "p(1.00002)"]
    assert written(Scalar(1.00001), Scalar(1.00002)) == ["1.00001", "1.00002"]
    assert written(f, Box("f", n, n, role="verb")) == ["f", "fverb"]
    assert written(first, second, labels={"f": "h"}) == ["h1", "h2"]
    assert written(f, Box("h", n, n), labels={"f": "x", "h": "x"}) == ["x", "x"]


@given(st.randoms(use_true_random=False))
def test_no_two_different_boxes_look_the_same(rng):
    def box():
        name, role = rng.choice(["f", "f†", "f*", "f₁", "f(1)", "f[a]"]), rng.choice([None, "a", "1"])
        made = Box(name, n, n, role, rng.choice([(), [1], [1.000001]]), rng.choice([None, [[1]], [[2]]]))
        return rng.choice([made, made.dagger(), made.conjugate()])

    boxes = [box() for _ in range(12)]
    chain = Id(n)
    for each in boxes:
        chain >>= each
    shown = [text for text in texts(chain) if text.startswith("f")]
    assert len(set(shown)) == len(set(boxes)) == len(set(zip(shown, boxes, strict=True)))


def test_names_and_types_are_never_read_as_factors_or_bonds():
    drawn = picture(Word("x^(2)", Ty("k2")) @ Word("x", Ty.bond(2)).replace(sides=["l"]) @ Scalar(2), shade=False)
    runs = {label.runs for label in drawn.labels}
    assert {(("x^(2)", "plain"),), (("x", "plain"), ("(l)", "raised"))} <= runs
    assert {(("k2", "plain"),), (("k", "italic"), ("2", "lowered"))} <= runs
    assert {shape.tone for shape in picture(Word("x^(l)", n) @ Scalar(2)).shapes} == {""}


def test_plain_spiders_are_green_only_among_those_of_zx():
    copy, other = Spider(n, 1, 2), Spider(s, 1, 2)
    drawn = draw_equation([copy, other, Spider(n, 2, 1, "X")]).picture()
    assert [shape.colour for shape in shapes(drawn, "spider")] == ["Z", "", "X"]
    assert [shape.colour for shape in shapes(picture(copy >> Spider(n, 2, 1, "white")), "spider")] == ["white", ""]


def test_a_colour_is_written_where_its_fill_does_not_tell_it():
    row = [Spider(n, 1, 1, colour) for colour in ("red", "X", "blue", "mine")]
    assert names(draw_equation([*row, row[-1].conjugate()]).picture(), "phase") == ["red", "X", "mine", "mine*"]


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("colour", ["Z", "X", "black", "white", "grey", "purple", "mine"])
def test_a_phase_can_be_read_on_its_spider(theme, colour):

    def luminance(element):
        return (np.array([*bytes.fromhex(element.get("fill")[1:])]) / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722] + 0.05

    svg = ElementTree.fromstring(Spider(n, 1, 1, colour, 1).draw(theme=theme, types=False).export(".svg"))
    dark, light = sorted(map(luminance, [svg.find(".//{*}rect[@class='spider']"), svg.find(".//{*}text")]))
    assert light / dark > 7


def test_the_legs_of_an_x_spider_keep_their_sides():
    def above(colour):
        drawn = picture(normalize((Spider(n, 2, 2, colour, 0.5) >> n @ f).trace()))
        (dot,) = shapes(drawn, "spider")
        ends = [points for wire in drawn.wires for points in (wire.points, wire.points[::-1])]
        centre = (dot.left + dot.right) / 2, (dot.top + dot.bottom) / 2
        return sum(next(y for _, y in points if y != centre[1]) < centre[1] for points in ends if points[0] == centre)

    assert (above("X"), above("Z")) == (2, 1)


def test_a_frame_has_a_hole_for_each_inside():
    drawn = picture(Frame("both", s, Ty(), g, Frame("inner", n, s, Word("cats", n))))
    (outer, inner), holes = shapes(drawn, "frame"), shapes(drawn, "hole")
    assert names(drawn) == ["both", "g", "inner", "cats"]
    assert [holds(hole[1:5], inner[1:5]) for hole in holes] == [False, True, False]
    assert all(holds(outer[1:5], hole[1:5]) for hole in holes)
    assert faults(drawn) == []


@pytest.mark.parametrize("name", ["a", "a very long word indeed"])
def test_wires_run_on_through_a_frame_of_the_type_of_its_inside(name):
    diagram = Word(name, n) @ Word(name, n) >> Frame("exp", n @ n, n @ s, g >> Box("a wide box", n, n) @ s)
    drawn = picture(diagram)
    ends = Counter(end for wire in drawn.wires for end in (wire.points[0], wire.points[-1]))
    edges = {drawn.height, *(y for shape in shapes(drawn, "box", "state") for y in (shape.top, shape.bottom))}
    assert [end for end, count in ends.items() if count == 1 and end[1] not in edges] == []
    lines = text_picture(diagram).splitlines()
    for line, below in pairwise(lines):
        assert all(below[x] in "│╰╯┴┷┯└┘" for x, character in enumerate(line) if character in "│╭╮┷┯")


def test_frames_nest_as_deep_as_the_core_allows():
    nest = f
    for _ in range(100):
        nest = Frame("again", n, n, nest)
    assert len(shapes(picture(nest), "frame")) == 100


def decorated(diagram, seed):
    """Colour some spiders, and turn some boxes into frames."""
    rng = random.Random(seed)

    def image(node):
        if isinstance(node, Spider) and (node.dom or node.cod):
            colour, phase = rng.choice(["Z", "X", "a long colour"]), rng.choice([0, 1, 0.123])
            return Spider.between(node.dom, node.cod, colour, phase)
        if isinstance(node, Box) and rng.random() < 0.4:
            body = layered(rng, node.dom, rng.randint(0, 3))[0]
            inside = rng.choice([[body >> Box("z", body.cod, node.cod)], [body], [node, body]])
            return Frame("frame", node.dom, node.cod, *inside)
        return None

    return substitute(diagram, image)


@settings(max_examples=60)
@given(diagrams(sums=1), st.integers(0, 2**32), st.booleans())
def test_nothing_overlaps_among_frames_and_coloured_spiders(diagram, seed, normal):
    diagram = decorated(diagram, seed)
    diagram = normalize(diagram) if normal else diagram
    drawn = picture(diagram)
    assert faults(drawn) + strays(drawn) == []
    assert text_picture(diagram).count("frame") == len(shapes(drawn, "frame"))


def test_a_users_own_kinds_are_drawn_by_what_they_say_of_themselves():
    drawn = picture(Gate(n, n @ n) >> Swap(n, n) >> Product("m", n @ n, n) >> Holder(n, n))
    assert sorted(shape.kind for shape in drawn.shapes) == ["box", "box", "frame", "hole", "spider", "swap"]
    assert {"<gate>", "m", "holder to draw", "f"} <= {label.text for label in drawn.labels}
    with pytest.raises(CupcapError, match=r"star to draw.*box, dot, triangle"):
        picture(Star(n, n))


def test_a_dot_whose_legs_do_not_commute_keeps_their_order():
    swapped = [normalize(Swap(n, n) >> dot) for dot in (Product("m", n @ n, n), Spider(n, 2, 1, "X"))]
    assert [(swaps(each), crossings(picture(each))) for each in swapped] == [(0, 1), (0, 0)]


@pytest.mark.parametrize("hold", [lambda d: Frame("not", n, n, f, d), lambda d: Frame("not", n, n, f + d)])
def test_a_step_inside_a_frame_lights_up_what_it_changes_there(hold):
    snake, spiders = n @ Cap(n.r, n) >> Cup(n, n.r) @ n, Spider(n, 1, 1, "X", 0.25) >> Spider(n, 1, 1, "X", 0.5)
    drawn = derive(hold(spiders >> f >> snake)).draw(width=10_000, steps="all").picture()
    assert names(drawn).count("not") == 3
    assert names(drawn, "phase")[-1] == "3π/4"
    assert [shape.kind for shape in drawn.shapes if shape.changing] == ["spider", "spider"]
    holes = shapes(drawn, "hole")
    lit = [(*wire.points[0], *wire.points[0]) for wire in drawn.wires if wire.tone == "changing"]
    assert len(lit) == 4
    assert all(any(holds(hole[1:5], point) for hole in holes) for point in lit)
    assert faults(drawn) == []


@pytest.mark.parametrize("suffix", sorted(FORMATS.keys() - {".tikzstyles"}))
def test_every_format_takes_every_kind(suffix):
    assert EVERYTHING.draw(theme="colour", dpi=30).export(suffix) != f.draw(theme="colour", dpi=30).export(suffix)
    assert {"<gate>", "$not", "R&D_% −π/4"} <= {*svg_texts(EVERYTHING.draw().export(".svg"))}


@needs("pdflatex", "pdftotext")
def test_every_kind_compiles_with_pdflatex(tmp_path):
    EVERYTHING.draw(tmp_path / "a.tex", theme="dark", formula=True)
    assert all(piece in run_tex("pdflatex", tmp_path / "a.tex") for piece in ("$not", "R&D", "π"))
