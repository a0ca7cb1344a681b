"""Width: pictures are tightened, set smaller and folded, and break across pages."""

import re
import subprocess
from collections import Counter
from functools import cache, reduce
from operator import rshift

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import Box, Frame, Id, Word, derive, draw_spectrum, expand, parse
from tests.oracle import diagrams, n
from tests.render.geometry import ambiguities, faults
from tests.render.test_layout import names, picture, shapes
from tests.render.test_painters import needs, pdf_text, run_tex

NEWS = (
    "The council said on Friday that it would close two libraries and a swimming pool, "
    "despite protests from residents who use them every week."
)


@cache
def news():
    return parse(NEWS)


def test_a_picture_is_tightened_and_then_set_smaller_and_only_then_folded():
    sentence = parse("The farmer who owns the orchard sells apples")
    stages = []
    for width in range(400, 180, -10):
        drawn = picture(sentence, width=width)
        assert drawn.width + 8 <= width
        assert faults(drawn) == []
        stages.append((-max(label.size for label in drawn.labels), bool(names(drawn, "tag"))))
    assert stages == sorted(stages)
    assert set(stages) == {(-10, False), (-9, False), (-8, False), (-7, False), (-7, True)}


@pytest.mark.parametrize("direction", ["down", "up"])
@pytest.mark.parametrize("change", [lambda d: d, expand])
def test_a_folded_sentence_keeps_its_words_and_its_wires(change, direction):
    whole, folded = (picture(change(news()), width=width, direction=direction) for width in (None, 345))
    words = sorted((label for label in folded.labels if label.kind == "name"), key=lambda label: (label.y, label.left))
    assert [label.text for label in words] == names(whole)
    assert (folded.width <= 337, min(label.size for label in folded.labels), ambiguities(folded)) == (True, 7, [])
    # Each number is at the ends of pieces of one wire, and the pieces make up as many wires as there were.
    ends = [(end, wire.identity) for wire in folded.wires for end in (wire.points[0], wire.points[-1])]
    tagged = {}
    for tag in (label for label in folded.labels if label.kind == "tag"):
        (wire,) = (wire for (x, y), wire in ends if y == tag.y and tag.left - 3 <= x <= tag.right + 3)
        tagged.setdefault(tag.text, []).append(wire)
    assert all(len(set(wires)) == 1 and len(wires) % 2 == 0 for wires in tagged.values())
    assert len(folded.wires) - sum(map(len, tagged.values())) // 2 == len(whole.wires)


@settings(max_examples=40)
@given(diagrams(sums=1, depth=6), st.integers(10, 200), st.sampled_from(["down", "up", "right"]))
def test_any_diagram_keeps_to_any_width_and_loses_no_label(diagram, width, direction):
    whole, fitted = (picture(diagram, width=each, direction=direction) for each in (None, width))
    xs = [x for wire in fitted.wires for x, _ in wire.points] + [label.right for label in fitted.labels]
    assert max([fitted.width, *xs]) <= width - 8 + 1e-6
    texts = [Counter(label.text for label in each.labels if label.kind != "tag") for each in (whole, fitted)]
    assert texts[0] == texts[1]


def test_plots_frames_and_one_long_name_keep_to_a_width():
    holes = Frame("all", n, n, *(Box(f"f{at}", n, n) for at in range(12)))
    for drawing in draw_spectrum([[3, 0], [0, 1]], width=150), Word("w" * 60, n).draw(width=150), holes.draw(width=150):
        assert drawing.picture().width <= 142
    assert len({hole.top for hole in shapes(picture(holes, width=150), "hole")}) > 1


@needs("pdflatex", "pdftotext")
def test_a_derivation_goes_into_an_article_and_into_a_box(tmp_path):
    derive(expand(news())).draw(tmp_path / "a.tikz", width=345, sentence=news(), formula=True)
    derive(expand(parse("Owls that hunt mice hoot"))).draw(tmp_path / "b.tikz", width=200)
    (Box("f", n, n) @ Id(n)).draw(tmp_path / "c.tikz")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath, tikz}\begin{document}\input{a.tikz}"
        "\n\n"
        r"\[\input{b.tikz}\]\sbox0{\input{b.tikz}}\typeout{wide \the\wd0}"
        r"\sbox0{\input{c.tikz}}\typeout{axis \the\dimexpr(\ht0-\dp0)/2}\end{document}"
    )
    assert run_tex("pdflatex", tmp_path / "paper.tex").count("\f") > 2
    log = (tmp_path / "paper.log").read_text(errors="replace")
    assert "Overfull" not in log
    assert float(re.search(r"wide ([\d.]+)pt", log)[1]) <= 204
    assert float(re.search(r"axis ([\d.]+)pt", log)[1]) == pytest.approx(2.5, abs=0.1)


@needs("pdfinfo", "pdftotext")
def test_a_pdf_breaks_into_pages(tmp_path):
    derive(expand(news())).draw(tmp_path / "a.pdf", width=345, height=300)
    about = subprocess.run(["pdfinfo", "-l", "99", tmp_path / "a.pdf"], capture_output=True, text=True, check=True)
    sizes = re.findall(r"size: +([\d.]+) x ([\d.]+)", about.stdout)
    assert (about.stderr, len(sizes) > 2) == ("", True)
    assert all(float(width) <= 345 and float(height) <= 300 for width, height in sizes)
    assert pdf_text(tmp_path / "a.pdf").count("council") == 3


def tikz_heights(source):
    return [
        max(map(float, re.findall(r"at \([\d.]+, ?([\d.]+)\)", part))) for part in source.split("tikzpicture}")[1::2]
    ]


def test_a_tall_diagram_is_parted_at_full_size_if_a_size_is_asked_for():
    chain = reduce(rshift, (Box(f"f{at}", n, n) @ n for at in range(40)))
    source = chain.draw(width=345).export(".tikz").decode()
    heights = tikz_heights(source)
    assert (len(heights) > 2, max(heights) < 510) == (True, True)
    assert all(source.count(f"{{f{at}}};") == 1 for at in range(40))
    assert (source.count("{a};"), source.count("{b};")) == (2, 2 * len(heights) - 2)
    assert len(tikz_heights(chain.draw().export(".tikz").decode())) == 1


@pytest.mark.parametrize("direction", ["down", "up", "right"])
def test_a_derivation_by_the_default_composition_keeps_to_its_pages(direction):
    drawing = derive(expand(news(), "default")).draw(width=345, sentence=news(), direction=direction)
    pages, _ = drawing._pages()
    assert all(page.width <= 337 and page.height <= 510 for page in pages)
    assert min(label.size for page in pages for label in page.labels) == 7
    assert any(label.kind == "sign" for page in pages[:4] for label in page.labels)
    assert all(len(label.runs) == 1 for label in pages[0].labels if label.kind == "name")
    for page in pages:
        heights = {y for wire in page.wires if wire.tone != "changing" for _, y in wire.points}
        lit = [{y for _, y in wire.points} for wire in page.wires if wire.tone == "changing"]
        assert all(ys <= heights for ys in lit if len(ys) == 1)


def test_idle_wires_run_through_every_row_from_left_to_right():
    chain = reduce(rshift, (Box(f"f{at}", n, n) @ n @ n @ n @ n @ n for at in range(30)))
    drawn = picture(chain, width=200, direction="right")
    tags = Counter(names(drawn, "tag"))
    folds = len(tags) - 5
    assert folds > 2
    assert sorted(tags.values()) == [2] * folds + [2 * folds] * 5


@pytest.mark.parametrize("direction", ["down", "up", "right"])
def test_a_long_name_is_broken_into_lines_and_not_shrunk(direction):
    address = "https://example.org/" + "annual-report/" * 6 + "x" * 90
    drawn = picture(Word(address, n) >> Box(address[::-1], n, n), width=345, direction=direction, types=False)
    lines = [label for label in drawn.labels if label.kind == "name"]
    assert (drawn.width <= 337, {label.size for label in lines}) == (True, {7})
    assert [fault for fault, *_ in faults(drawn) if fault != "wire runs through"] == []
    lines.sort(key=lambda label: (label.identity, label.y))
    assert "".join(label.text for label in lines) == address + address[::-1]


def test_a_sentence_that_runs_to_the_right_is_folded_into_columns():
    drawn = picture(news(), width=345, direction="right")
    words = [label for label in drawn.labels if label.kind == "name"]
    assert (drawn.width <= 337, drawn.height <= 510, ambiguities(drawn)) == (True, True, [])
    assert [label.text for label in words] == names(picture(news()))
    assert words[-1].left > words[0].right + 50
    assert set(Counter(names(drawn, "tag")).values()) <= {2, 4}


@pytest.mark.parametrize(
    ("text", "composition"),
    [
        ("Police said the suspect, who was armed with a knife or a gun, fled after robbing two banks.", "copy-subject"),
        ("Oil prices rose on Wednesday as a storm threatened to disrupt production in the gulf.", "default"),
    ],
)
def test_a_fold_cuts_no_box_and_no_sum_that_fits_a_row(text, composition):
    drawn = derive(expand(parse(text), composition)).draw(width=345).picture()
    assert "edge" not in {wire.tone for wire in drawn.wires}
