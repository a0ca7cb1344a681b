"""Each format: names stay text, bytes repeat, and real programs accept the files."""

import shutil
import subprocess
import sys
from io import BytesIO
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from matplotlib.figure import Figure
from PIL import Image
from rich.cells import cell_len

from cupcap import (
    Box,
    Cap,
    CupcapError,
    Diagram,
    Id,
    Spider,
    Sum,
    Swap,
    Ty,
    Word,
    derive,
    draw,
    draw_equation,
    draw_separation,
    expand,
    parse,
    text_picture,
)
from cupcap.errors import LimitError
from cupcap.render.calls import notebook_svg
from cupcap.render.drawing import FORMATS
from cupcap.render.painters import fonts
from cupcap.render.themes import THEMES
from tests.oracle import diagrams, n, s
from tests.render.test_layout import LEXICON

AWKWARD = Word("$5 <b>", n) >> Box("R&D_50%", n, n) >> Box(r"a\b{~^#}", n, Ty("x_%"))
EXPANDED = expand(parse("games that kids play", LEXICON))


def needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")


def svg_texts(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def pdf_text(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True, check=True).stdout


def run_tex(program, path):
    done = subprocess.run([program, "-interaction=nonstopmode", path.name], cwd=path.parent, capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]
    return pdf_text(path.with_suffix(".pdf"))


def test_names_are_text_in_svg_html_and_the_terminal():
    for box in AWKWARD.boxes:
        assert box.name in svg_texts(AWKWARD.draw().export(".svg"))
        assert box.name in text_picture(AWKWARD)
    assert b"<b>" not in AWKWARD.draw().export(".html")


@settings(max_examples=40)
@given(st.text(st.characters(exclude_categories=()), max_size=12))
def test_any_name_gives_valid_svg_and_no_terminal_controls(name):
    drawing = Box(name, n, n).draw()
    assert "n" in svg_texts(drawing.export(".svg"))
    assert not any(ord(character) < 32 for character in str(drawing).replace("\n", ""))


@needs("pdftotext")
def test_names_are_text_in_pdf(tmp_path):
    AWKWARD.draw(tmp_path / "a.pdf")
    assert all(box.name in pdf_text(tmp_path / "a.pdf") for box in AWKWARD.boxes)
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()


@needs("pdflatex", "pdftotext")
def test_tikz_compiles_inside_a_document(tmp_path):
    everything = 2 * (AWKWARD + AWKWARD) @ Spider(s, 0, 0) @ Swap(n, s) @ Word("café", n).dagger()
    everything.draw(tmp_path / "a.tikz", theme="dark")
    derive(EXPANDED).draw(tmp_path / "b.tikz", theme="colour")
    draw_separation(parse("kids play games", LEXICON), tmp_path / "c.tikz")
    draw_equation([Box(r"$\psi_1$", n, n), AWKWARD], tmp_path / "d.tikz", math=True, formula=True, width=120)
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath, tikz}"
        r"\tikzset{cupcap/.style={wire/.append style=thick}}\begin{document}"
        + "".join(rf"\noindent\hspace*{{-4cm}}\input{{{name}.tikz}}\par" for name in "abcd")
        + r"\end{document}"
    )
    text = run_tex("pdflatex", tmp_path / "paper.tex")
    assert all(piece in text for piece in ("$5 <b>", "R&D", "50%", "yank", "ψ"))


@needs("pdflatex", "pdftotext")
def test_a_tex_file_stands_alone(tmp_path):
    AWKWARD.draw(tmp_path / "a.tex")
    assert "R&D" in run_tex("pdflatex", tmp_path / "a.tex")


def test_a_tex_file_that_needs_lualatex_says_so():
    assert Word("国立", n).draw().export(".tex").startswith(b"% !TEX program = lualatex")
    assert b"LuaLaTeX" in Word("кот", n).draw().export(".tikz")
    assert b"lua" not in Word("caffè", n).draw().export(".tex").lower()


@needs("lualatex", "pdftotext", "fc-list")
def test_lualatex_sets_other_scripts(tmp_path):
    if b"DejaVuSans" not in subprocess.run(["fc-list"], capture_output=True, check=True).stdout:
        pytest.skip("needs the DejaVu fonts")
    (tmp_path / "probe.tex").write_text(r"\documentclass{article}\usepackage{fontspec}\begin{document}a\end{document}")
    if subprocess.run(["lualatex", "-interaction=nonstopmode", "probe"], cwd=tmp_path, capture_output=True).returncode:
        pytest.skip("needs fontspec and luaotfload")
    (Word("кот", n) @ Word("λόγος", n) @ Word("كتاب", n) @ Word("R&D_50%", n)).draw(tmp_path / "a.tex")
    assert {"кот", "λόγος", "R&D_50%"} <= {*run_tex("lualatex", tmp_path / "a.tex").split()}


def test_a_tex_file_names_a_font_and_its_shaping_for_each_script():
    source = (Word("كتاب", n) @ Word("नमस्ते", n) @ Word("👍", n)).draw().export(".tex").decode()
    for font in "[arab]{DejaVu Sans}", "[dev2]{Noto Serif Devanagari}", "{Noto Color Emoji}":
        assert rf"\fallback{font}" in source


def test_tikz_names_its_shapes_in_comments_that_no_name_can_end():
    lines = Box("two\nlines", n, n).draw().export(".tikz").decode().splitlines()
    assert [line.partition("; ")[2] for line in lines if "[box]" in line] == ["% two lines"]


def test_right_to_left_text_is_set_whole_or_refused(monkeypatch):
    monkeypatch.setattr(fonts, "_SHAPES", True)
    assert [text for text, _ in fonts.by_font("قطة 3", italic=False)] == ["قطة 3"]
    monkeypatch.setattr(fonts, "_SHAPES", False)
    with pytest.raises(CupcapError, match="right to left"):
        Word("قطة", n).draw().export(".png")


def test_the_same_diagram_gives_the_same_bytes_in_every_process(tmp_path):
    script = (
        "import sys, cupcap\n"
        "d = cupcap.derive(cupcap.Diagram.from_json(sys.stdin.read()))\n"
        "for suffix in sys.argv[1:]:\n"
        "    d.draw('d' + suffix, theme='colour', dpi=30)\n"
        "    assert ('matplotlib' in sys.modules) == (suffix in ('.png', '.gif')), suffix\n"
    )
    suffixes = sorted(FORMATS, key=lambda suffix: suffix in (".png", ".gif"))
    subprocess.run(
        [sys.executable, "-c", script, *suffixes], input=EXPANDED.to_json().encode(), cwd=tmp_path, check=True
    )
    for suffix in suffixes:
        assert (tmp_path / f"d{suffix}").read_bytes() == derive(EXPANDED).draw(theme="colour", dpi=30).export(suffix)


@pytest.mark.parametrize("theme", THEMES)
def test_a_png_has_its_themes_paper_and_ink(theme):
    image = Image.open(BytesIO(EXPANDED.draw(theme=theme).export(".PNG"))).convert("RGB")
    colours = {f"#{bytes(colour).hex()}": count for count, colour in image.getcolors(1 << 16)}
    assert max(colours, key=colours.get) == THEMES[theme].paper
    assert {THEMES[theme].ink, *THEMES[theme].wires[:1]} <= colours.keys()


def test_a_gif_has_a_frame_for_each_diagram():
    derivation = derive(EXPANDED)
    assert Image.open(BytesIO(derivation.draw(dpi=50).export(".gif"))).n_frames == len(derivation) + 1


def test_a_picture_fills_a_users_axes_and_leaves_the_others_alone():
    figure = Figure((4, 2))
    left, right = figure.subplots(1, 2)
    right.set_axis_off()
    assert AWKWARD.draw(ax=left) is None
    file = BytesIO()
    figure.savefig(file, format="png")
    dark = np.asarray(Image.open(file).convert("L")) < 128
    assert dark[:, :200].any()
    assert not dark[:, 200:].any()


def test_mathematics_is_set_only_when_asked_for():
    box = Box(r"$\psi$ costs \$5", n, n)
    assert box.name in svg_texts(box.draw().export(".svg"))
    assert " costs $5" in svg_texts(box.draw(math=True).export(".svg"))
    assert rb"{$\psi$ costs \$5}" in box.draw(math=True).export(".tikz")
    assert rb"{$\phi$}" in Box("f", n, n).draw(math=True, labels={"f": r"$\phi$"}).export(".tikz")
    with pytest.raises(CupcapError, match="nosuch"):
        Box(r"$\nosuch$", n, n).draw(math=True).export(".png")


def test_a_missing_glyph_is_reported_and_nothing_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr("cupcap.render.painters.fonts._installed", list)
    with pytest.raises(CupcapError, match=r"U\+13000"):
        Word("\U00013000", n).draw(tmp_path / "a.png")
    assert list(tmp_path.iterdir()) == []


def test_text_has_caps_spiders_boxes_and_open_wires():
    diagram = Cap(n, n.l) >> Spider(n, 1, 2) @ n.l >> Box("f", n @ n, s) @ n.l
    assert text_picture(diagram).splitlines() == [
        "    ╭──────╮",
        "    │n     │nˡ",
        "  ╭─●─╮    │",
        "  │n  │n   │",
        "┌─┴───┴─┐  │",
        "│   f   │  │",
        "└───┬───┘  │",
        "    │s     │",
        "    │      │",
    ]


def test_wide_characters_line_up_in_text():
    diagram = Box("counterrevolutionaries", n, n) @ Box("a", n, n) @ Box("国立図書館", n, n) @ Box("नमस्ते", n, n)
    lines = [line for line in text_picture(diagram, types=False).splitlines() if not line.startswith(" ")]
    assert len(lines) == 3
    edges = [[cell_len(line[:at]) for at, character in enumerate(line) if character in "┌┐└┘│"] for line in lines]
    assert edges[0] == edges[1] == edges[2]


@given(diagrams(), st.integers(10, 60))
def test_text_keeps_to_a_width_and_loses_nothing(diagram, width):
    whole, parts = text_picture(diagram), text_picture(diagram, width)
    assert max(map(cell_len, parts.splitlines())) <= width
    assert sorted("".join(whole.split())) == sorted("".join(parts.replace("…", "").split()))


@given(diagrams(), st.booleans())
def test_no_wire_is_broken_in_text(diagram, types):
    lines = text_picture(diagram, types=types).splitlines()
    grid = {(x, y): character for y, line in enumerate(lines) for x, character in enumerate(line)}
    for (x, y), character in grid.items():
        if character in "│╭╮┬┯├┤" and y + 1 < len(lines):
            assert grid.get((x, y + 1), " ") in "│╰╯┴┷├┤┼●╳└┘"
    assert "".join(lines).count("╳") <= sum(node.kind == "swap" for node in diagram.net.nodes)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: draw(AWKWARD, "a.bmp"), r"\.svg, \.png, \.pdf, \.tikz, \.tikzstyles, \.tex, \.txt, \.html, \.gif"),
        (lambda: draw(AWKWARD, theme="neon"), "print, colour, dark"),
        (lambda: draw(AWKWARD, figsize=3), "no option figsize"),
        (lambda: draw(AWKWARD, width=0), "width"),
        (lambda: draw(AWKWARD, dpi=float("nan")), "dpi"),
        (lambda: draw(AWKWARD, labels=["a"]), "labels"),
        (lambda: draw(AWKWARD, ax=[]), "Axes"),
        (lambda: draw(AWKWARD, 3), "path"),
        (lambda: draw("owls hoot"), "Parse the text"),
    ],
)
def test_a_wrong_call_says_what_is_known(call, message):
    with pytest.raises(CupcapError, match=message):
        call()


def test_what_is_too_large_is_refused_with_the_limit():
    doubled = Word("a", n)
    for _ in range(60):
        doubled = Sum([doubled, doubled])
    reversal = Diagram.wired(n**1000, range(1000), [], reversed(range(1000)))
    calls = [
        (Id(n**200_000).draw(), ".svg", "100,000"),
        (doubled.draw(), ".svg", "100,000"),
        (draw_equation([Id(n**60_000)] * 2), ".txt", "100,000"),
        (reversal.draw(), ".svg", "crossings"),
        (AWKWARD.draw(dpi=10_000), ".png", "100,000,000"),
        (Id(n**2000).draw(), ".tex", "16,000"),
    ]
    for drawing, suffix, message in calls:
        with pytest.raises(LimitError, match=message):
            drawing.export(suffix)
    assert notebook_svg(doubled) is None


def test_diagrams_sums_and_derivations_show_themselves_in_a_notebook():
    for thing in EXPANDED, EXPANDED + EXPANDED, derive(EXPANDED), EXPANDED.draw(theme="dark"):
        assert "games" in svg_texts(thing._repr_svg_())


@needs("chromium")
def test_the_page_steps_and_lights_up_a_class_of_wires(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    derivation = derive(EXPANDED)
    derivation.draw(tmp_path / "steps.html")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        noticed = []
        page.on("request", lambda request: noticed.append(request.url))
        page.on("pageerror", noticed.append)
        page.goto((tmp_path / "steps.html").as_uri())
        shown = page.locator("figure:visible")
        assert shown.locator(".step").inner_text() == str(derivation[0])
        page.keyboard.press("ArrowRight")
        page.click("#next")
        page.click("#back")
        assert shown.locator(".step").inner_text() == str(derivation[1])
        page.keyboard.press("End")
        assert page.inner_text("output") == f"{len(derivation) + 1} of {len(derivation) + 1}"
        assert "games" in shown.locator(".formula").inner_text()

        page.keyboard.press("Home")
        wire = shown.locator("[data-class]:not(.halo)").first
        page.mouse.move(
            *wire.evaluate(
                "w => { const p = w.getPointAtLength(8).matrixTransform(w.getScreenCTM()); return [p.x, p.y] }"
            )
        )
        joined = wire.get_attribute("data-class")
        lit = [halo.get_attribute("data-class") for halo in page.locator(".lit").all()]
        assert lit == [joined] * shown.locator(f'[data-class="{joined}"]:not(.halo)').count()
        assert len(lit) > 1
        assert noticed == [page.url]
