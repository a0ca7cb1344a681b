"""The geometry of diagrams: nothing overlaps, wires end on their ports, and nothing crosses without need."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given, settings, strategies as st

from cupcap import (
    Box,
    Cap,
    Cup,
    Diagram,
    Functor,
    Id,
    Spider,
    Sum,
    Swap,
    Ty,
    Word,
    derive,
    expand,
    inner,
    normalize,
    parse,
    separate,
)
from cupcap.diagrams.sentences import join_words
from tests.oracle import diagrams, layered, n, s
from tests.render.geometry import crossings, faults, holds, legs, polyline

LEXICON = {
    **dict.fromkeys(["kids", "games", "owls", "otters", "fish", "staff", "doors"], "n"),
    **dict.fromkeys(["play", "chase"], "n.r @ s @ n.l"),
    **dict.fromkeys(["hoot", "sing"], "n.r @ s"),
    "happy": "n @ n.l",
    "open": ["n @ n.l", "n.r @ s @ n.l"],
    "who": "n.r @ n @ s.l @ n",
    "that": "n.r @ n @ n.l.l @ s.l",
    "do": "n.r @ s @ s.l @ n",
    "and": "s.r @ n.r.r @ n.r @ s @ s.l @ n",
}
SENTENCES = ["happy kids play games", "games that kids play", "kids who sing do play games"]


def picture(diagram, **options):
    return diagram.draw(**options).picture()


def shapes(drawn, *kinds):
    return sorted((shape for shape in drawn.shapes if shape.kind in kinds), key=lambda shape: shape.left)


def names(drawn, kind="name"):
    return [label.text for label in sorted(drawn.labels, key=lambda label: label.left) if label.kind == kind]


def swaps(diagram):
    return sum(node.kind == "swap" for node in diagram.net.nodes)


@given(diagrams(sums=1), st.booleans(), st.booleans())
def test_nothing_overlaps(diagram, normal, types):
    assert faults(picture(normalize(diagram) if normal else diagram, types=types)) == []


@given(diagrams(depth=20))
def test_wires_cross_only_at_swaps(diagram):
    assert crossings(picture(diagram)) == swaps(diagram)


@given(diagrams(depth=10))
def test_the_normal_form_of_a_planar_diagram_is_planar(diagram):
    assume(not swaps(diagram))
    assert crossings(picture(normalize(diagram))) == 0


@given(diagrams(), st.randoms(use_true_random=False))
def test_the_order_of_the_nodes_adds_no_crossing(diagram, rng):
    net = diagram.net
    parts = list(net.legs())
    rng.shuffle(parts)
    assert crossings(picture(Diagram.wired(net.dom, range(len(net.dom)), parts, net.outputs))) == swaps(diagram)


@given(diagrams(), st.booleans())
def test_each_leg_of_a_box_has_its_own_wire(diagram, normal):
    diagram = normalize(diagram) if normal else diagram
    drawn, classes = picture(diagram), diagram.wiring.classes
    ends = {end: wire.joined for wire in drawn.wires for end in (wire.points[0], wire.points[-1])}
    wires = list(diagram.net.legs())
    boxes = shapes(drawn, "box", "state", "effect")
    assert len(boxes) == len(diagram.boxes)
    for shape in boxes:
        for found, y, expected in zip(
            legs(drawn, shape), (shape.top, shape.bottom), wires[shape.node][1:], strict=True
        ):
            assert [ends[x, y] for x in found] == [classes[wire] for wire in expected]


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from([lambda d: d, normalize, Diagram.dagger]))
def test_any_wiring_fits_its_outline(seed, change):
    rng = random.Random(seed)

    def wiring(box):
        inside = layered(rng, Ty(), rng.randint(0, 4))[0]
        return None if box.dom else inside >> Word("w", box.cod[:1]) @ Box("z", inside.cod, box.cod[1:])

    diagram = change(Functor(ar=wiring)(layered(rng, Ty(), rng.randint(1, 8))[0]))
    assert faults(picture(diagram)) == []


@given(st.permutations(range(8)))
def test_a_sentence_with_swaps_is_still_one_row_over_arcs(order):
    links = [sorted(order[at : at + 2]) for at in range(0, 6, 2)]
    types = [n.r if any(leg == right for _, right in links) else n for leg in range(8)]
    sentence = join_words([Word(f"w{at}", types[at] @ types[at + 1]) for at in range(0, 8, 2)], links)
    drawn = picture(sentence)
    assert names(drawn) == ["w0", "w2", "w4", "w6"]
    assert len({shape.bottom for shape in shapes(drawn, "state")}) == 1
    assert (crossings(drawn), shapes(drawn, "swap"), faults(drawn)) == (swaps(sentence), [], [])


@pytest.mark.parametrize("text", SENTENCES)
@pytest.mark.parametrize("composition", ["copy-subject", "copy-object"])
def test_an_expanded_sentence_keeps_its_row(text, composition):
    diagram = expand(parse(text, LEXICON), composition)
    drawn = picture(diagram)
    assert (names(drawn), crossings(drawn), faults(drawn)) == (text.split(), 0, [])
    assert len({label.y for label in drawn.labels if label.kind == "name"}) == 1
    outlines = shapes(drawn, "outline")
    for shape in shapes(drawn, "state", "spider"):
        assert any(holds(outline[1:5], shape[1:5]) for outline in outlines) == bool(diagram.net.origin(shape.node))


@pytest.mark.parametrize("text", SENTENCES)
def test_a_normal_form_has_its_spiders_beneath_its_words(text):
    drawn = picture(normalize(expand(parse(text, LEXICON))))
    assert names(drawn) == [word for word in text.split() if word not in ("that", "who", "do")]
    (base,) = {shape.bottom for shape in shapes(drawn, "state")}
    assert min(shape.top for shape in shapes(drawn, "spider")) > base


def test_a_coordinators_spiders_cross_only_as_they_must():
    drawn = picture(expand(parse("kids sing and play games", LEXICON)))
    assert (crossings(drawn), faults(drawn)) == (2, [])


@pytest.mark.parametrize("change", [lambda d: d, separate])
def test_an_inner_product_is_one_sentence_over_the_reflection_of_another(change):
    a, b = (change(expand(parse(text, LEXICON), "relational")) for text in ("kids play games", "otters chase fish"))
    drawn = picture(inner(a, b))
    assert (crossings(drawn), faults(drawn)) == (0, [])
    rows = [
        [label for label in drawn.labels if label.kind == "name" and (label.y > 60) == low] for low in (False, True)
    ]
    assert names(drawn._replace(labels=rows[0])) == ["otters", "chase", "fish"]
    assert names(drawn._replace(labels=rows[1])) == ["kids†", "play†", "games†"]


@pytest.mark.parametrize("text", [*SENTENCES, "kids sing and play games"])
@pytest.mark.parametrize("change", [lambda d: d, expand])
def test_a_reflected_sentence_keeps_its_row(text, change):
    sentence = change(parse(text, LEXICON))
    drawn = picture(sentence.dagger())
    assert names(drawn) == [f"{word}†" for word in text.split()]
    assert len({label.y for label in drawn.labels if label.kind == "name"}) == 1
    assert (crossings(drawn), faults(drawn)) == (crossings(picture(sentence)), [])


def test_two_sentences_share_a_row():
    drawn = picture(parse("owls hoot", LEXICON) @ parse("otters chase fish", LEXICON))
    (base,) = {shape.bottom for shape in shapes(drawn, "state")}
    assert names(drawn) == ["owls", "hoot", "otters", "chase", "fish"]
    assert sorted(wire.points[-1][1] for wire in drawn.wires) == [base] * 3 + [drawn.height] * 2


def test_labels_fit_their_boxes():
    drawn = picture(Box("counterrevolutionaries", n, n) @ Box("a", n, n) @ Box("国立図書館", n, n), types=False)
    for box, label in zip(shapes(drawn, "box"), drawn.labels, strict=True):
        assert box.left < label.left < label.right < box.right
    assert drawn.labels[2].right - drawn.labels[2].left >= 5 * 10


def test_outer_wires_pass_clear_of_a_wide_box():
    drawn = picture(Swap(n, n) @ n >> n @ Box("very " * 10 + "wide", n, n) @ n >> n @ Swap(n, n))
    assert (crossings(drawn), faults(drawn)) == (2, [])


def test_a_swap_leaves_its_wires_in_each_others_columns():
    drawn = picture(Box("wide " * 5, n, n) @ s >> Swap(n, s))
    a, b = ([wire.points[0][0], wire.points[-1][0]] for wire in drawn.wires if wire.points[-1][1] == drawn.height)
    assert a == b[::-1]


@pytest.mark.parametrize("fan", [Spider(n, 1, 3), Box("h", n, n) >> Spider(n, 1, 4), Box("h", n, n @ n)])
def test_a_wire_crosses_above_a_fan_and_not_below(fan):
    drawn = picture(normalize(Swap(s, n) >> fan @ s))
    assert (crossings(drawn), faults(drawn)) == (1, [])
    assert str(normalize(Swap(s, n) >> fan @ s).draw()).count("╳") == 1


def test_a_dot_sits_on_a_leg_that_it_would_only_just_miss():
    steps = derive(expand(parse("games that kids play", LEXICON)))
    third = picture(steps.result)
    (output,) = (wire for wire in third.wires if wire.points[-1] in third.outputs)
    assert len({x for x, _ in output.points}) == 1


@pytest.mark.parametrize("term", [parse("happy kids", LEXICON), Box("f", n @ n, n @ s) @ Box("g", n, n)])
def test_the_wires_of_a_sum_of_one_term_run_on_through_its_frame(term):
    drawn = picture(Sum([term]) @ Word("w", s))
    ends = Counter(end for wire in drawn.wires for end in (wire.points[0], wire.points[-1]))
    edges = {0, drawn.height, *(y for shape in shapes(drawn, "box", "state") for y in (shape.top, shape.bottom))}
    assert [end for end, count in ends.items() if count == 1 and end[1] not in edges] == []
    assert faults(drawn) == []


def test_no_word_stretches_over_the_factors_of_another():
    drawn = picture(normalize(separate(expand(parse("happy kids play games", LEXICON)), "play", rank=3)))
    assert max(shape.right - shape.left for shape in shapes(drawn, "state")) < 50


@pytest.mark.parametrize("outs", [0, 1, 5])
def test_the_long_legs_of_a_spider_stay_apart(outs):
    word = Word("long " * 6, n)
    drawn = picture(word @ word @ word @ word @ word >> Spider(n, 5, outs))
    (dot,) = shapes(drawn, "spider")
    outer, inner = (np.interp(dot.left - 60, *polyline(wire).T) for wire in drawn.wires[:2])
    assert outer - inner > 6
    assert (crossings(drawn), faults(drawn)) == (0, [])


def test_swaps_that_undo_each_other_are_shown():
    assert crossings(picture(Word("a", n) @ Word("b", n.r) >> Swap(n, n.r) >> Swap(n.r, n) >> Cup(n, n.r))) == 2


@pytest.mark.parametrize("left", [False, True])
def test_a_trace_bends_round_the_side_that_is_free(left):
    drawn = picture(normalize((Box("f", n @ n, n @ n) >> Box("g", n @ n, n @ n)).trace(left=left)))
    assert (crossings(drawn), faults(drawn)) == (0, [])


def test_a_fused_spiders_leg_goes_round_a_box_that_it_would_have_to_cross():
    diagram = n @ s @ Spider.between(Ty(), n @ n.r @ n) >> n @ Box("h", s @ n, Ty()) @ n.r @ n >> Cup(n, n.r) @ n
    drawn = picture(normalize(diagram))
    assert (crossings(drawn), faults(drawn)) == (0, [])


def test_wide_cups_and_caps_nest():
    wide = (n @ s) ** 20
    assert crossings(picture(wide @ Cap(wide.r, wide) >> Cup(wide, wide.r) @ wide)) == 0


def test_one_word_in_two_roles_is_told_apart():
    drawn = picture(Word("open", n, role="verb") @ Word("open", n, role="adjective") @ Word("shut", n, role="verb"))
    assert names(drawn) == ["openverb", "openadjective", "shut"]
    assert len(set(names(picture(normalize(expand(parse("staff open open doors", LEXICON))))))) == 4


def test_a_separated_word_is_small_triangles_under_one_name_and_only_the_carrier_is_shaded():
    drawn = picture(separate(parse("happy kids play games", LEXICON)))
    assert names(drawn) == ["happy", "kids", "play", "games"]
    assert names(drawn, "note") == ["l", "r", "l", "m", "r"]
    assert [shape.tone for shape in shapes(drawn, "state")] == ["closed"] * 4 + ["carrier"] + ["closed"] * 2
    assert [label.text for label in drawn.labels if label.kind == "name" and label.tone != "closed"] == ["play"]


def test_sums_show_their_terms_and_scalars_their_values():
    drawn = picture((2 - 1j) * (Word("cats", n) + Word("dogs", n)) >> Box("f", n, s))
    assert {label.text for label in drawn.labels} == {"2−1i", "cats", "+", "dogs", "f", "n", "s"}
    assert names(picture(Id(Ty())), "sign") == ["1"]
    assert names(picture(Spider(s, 0, 0))) == ["s"]


def test_a_long_chain_is_straight():
    chain = Id(n)
    for at in range(1500):
        chain >>= Box("f" * (1 + at % 7), n, n)
    assert len({point[0] for wire in picture(chain).wires for point in wire.points}) == 1
