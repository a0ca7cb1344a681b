"""Each job from end to end, in Chromium."""

import json
import re
from pathlib import Path

import pytest

import cupcap

expect = pytest.importorskip("playwright.sync_api").expect

ENDLESS = "box f, g, h: a -> a\ngrow: f = f >> g >> f\ntheorem never: f = h\n"
MARKUP = "<img/src=x/onerror=alert(1)>"


def settle(page):
    page.wait_for_selector('.cupcap[aria-busy="false"]')
    page.evaluate(
        """async () => {
          const moving = document.querySelector("main").getAnimations({ subtree: true });
          await Promise.allSettled(moving.filter((each) => !each.animationName).map((each) => each.finished));
          await new Promise(requestAnimationFrame);
        }"""
    )


def press(page, name, exact=True):
    page.get_by_role("button", name=name, exact=exact).first.click()
    settle(page)


def begin(page, address, example):
    page.goto(address)
    press(page, example, exact=False)


def history(page):
    return page.locator(".history li button:not(.undone)")


def point_at(page, wire, along=0.5):
    """Move the pointer onto a wire, and return where that is."""
    place = wire.evaluate(
        """(wire, along) => {
          const point = wire.getPointAtLength(along * wire.getTotalLength()).matrixTransform(wire.getScreenCTM());
          return [point.x, point.y];
        }""",
        along,
    )
    page.mouse.move(*place)
    return place


def download(page, name):
    with page.expect_download() as arriving:
        page.get_by_role("button", name=name).click()
    return arriving.value.suggested_filename, Path(arriving.value.path()).read_bytes()


def test_a_sentence(page, address):
    page.goto(address)
    press(page, "Sentence")
    page.keyboard.type("dogs chase cats")
    formula = page.locator("aside .formula")
    expect(formula).to_have_text("dogs ⊙ (chase × cats)")
    expect(page.get_by_label("Einsum")).to_contain_text("a,ab,b->a")
    expect(page.get_by_label("Vector")).to_contain_text(f"{cupcap.Model.load().size} numbers")

    page.locator(".room text", has_text="chase").click()
    press(page, "Open")
    expect(page.locator(".room .spider")).to_have_count(1)
    press(page, "Separate")
    expect(page.get_by_label("Influence")).to_contain_text("On the length only: cats")
    press(page, "Rejoin")
    page.get_by_label("Composition").select_option("copy-object")
    expect(formula).to_contain_text("cats ⊙")

    page.get_by_label("Composition").select_option("default")
    page.get_by_label("Second sentence").fill("hounds hunt mice")
    cosine = cupcap.Model.load().similarity("dogs chase cats", "hounds hunt mice")
    expect(page.locator(".cosine b")).to_have_text(f"{cosine:.3f}")
    expect(page.get_by_role("rowheader")).to_have_text(["dogs", "chase", "cats", "share"])


def test_another_reading_and_a_pin(page, address):
    begin(page, address, "Two readings")
    before = page.locator(".room").inner_html()
    press(page, "Next reading")
    expect(page.locator(".readings")).to_contain_text("Reading 2")
    assert page.locator(".room").inner_html() != before
    page.get_by_label("Sentence", exact=True).fill("people fish")
    settle(page)
    page.locator(".word", has_text="fish").click()
    page.get_by_label("Type of fish").fill("n.r @ s")
    page.keyboard.press("Enter")
    expect(page.locator(".word").last).to_have_text("fish n.r @ spinned")


def test_rewriting_by_pointing_and_clicking(page, address):
    begin(page, address, "A relative clause")
    snake = page.locator('.room [data-wire][data-nodes*=" "]').first
    place = point_at(page, snake, 0.75)
    expect(page.locator(".tip")).to_have_text("yank")
    assert page.locator(".glow .lit").count() > 0
    page.evaluate(
        """() => new MutationObserver((changes) => (window.moves = (window.moves ?? 0) + changes.length))
          .observe(document.querySelector(".room"), { subtree: true, attributeFilter: ["d"] })"""
    )
    page.mouse.click(*place)
    expect(history(page)).to_have_text(["start", "yank"])
    settle(page)
    assert page.evaluate("moves") > 0

    press(page, "Yank all")
    yanked = history(page).count()
    press(page, "Fuse all")
    expect(history(page).last).to_have_text(re.compile("fuse|unit"))
    press(page, "Undo")
    expect(history(page)).to_have_count(yanked)
    press(page, "Redo")
    press(page, "start")
    expect(history(page)).to_have_count(1)
    press(page, "Finish")
    expect(page.locator("aside .offers")).to_have_text("No step applies.")


def test_a_step_may_come_while_the_wires_still_move_and_the_glow_follows_them(page, address):
    begin(page, address, "A relative clause")
    page.evaluate(
        """() => {
          const animate = Element.prototype.animate;
          Element.prototype.animate = function (frames) { return animate.call(this, frames, 1e6); };
        }"""
    )
    page.keyboard.press("s")
    for count in 2, 3:
        page.keyboard.press("Enter")
        expect(history(page)).to_have_count(count)
    page.evaluate("document.getAnimations().forEach((each) => each.finish())")
    settle(page)
    paths = "(elements) => elements.map((each) => each.getAttribute('d'))"
    lit, wires = (set(page.locator(each).evaluate_all(paths)) for each in (".glow path", ".room [data-wire]"))
    assert set() < lit <= wires


def test_a_wide_picture_scrolls_to_a_step_and_is_dragged_and_fitted(page, address):
    begin(page, address, "A relative clause")
    page.get_by_label("Sentence", exact=True).fill("owls that hunt mice " + "that eat seeds " * 8 + "hoot")
    settle(page)
    for key in "Escape", "s", "End":
        page.keyboard.press(key)
    expect(page.locator(".glow .lit").first).to_be_in_viewport()
    room, scrolled = page.locator(".room"), "(room) => room.scrollLeft"
    before = room.evaluate(scrolled)
    page.mouse.move(300, 200)
    page.mouse.down()
    page.mouse.move(400, 200, steps=2)
    page.mouse.up()
    assert room.evaluate(scrolled) == pytest.approx(before - 100, abs=1)
    press(page, "Show the whole picture")
    expect(page.locator(".room svg")).to_be_in_viewport(ratio=0.99)


def test_a_huge_paste_is_refused(page, address):
    begin(page, address, "Two readings")
    page.get_by_label("Sentence", exact=True).fill("owls " * 60_000)
    expect(page.locator(".notice")).to_contain_text("300,000 characters")
    expect(page.get_by_label("Sentence", exact=True)).to_have_value("Old men and women sing")


def test_the_keyboard_alone(page, address):
    page.goto(address)
    page.locator(".card").first.wait_for()
    page.keyboard.press("2")
    expect(page.get_by_label("Sentence", exact=True)).to_be_focused()
    page.keyboard.type("kids play games")
    page.keyboard.press("Escape")
    for key, count in [("3", 1), ("s", 1), ("ArrowDown", 1), ("Enter", 2), ("Enter", 3), ("Control+z", 2)]:
        page.keyboard.press(key)
        settle(page)
        expect(history(page)).to_have_count(count)
    page.keyboard.press("n")
    expect(page.locator("aside .offers")).to_have_text("No step applies.")


def test_a_proof_by_clicking_is_taken_away(page, address, run):
    begin(page, address, "Inverses agree")
    page.mouse.click(*point_at(page, page.get_by_role("img", name="Right side").locator("[data-wire]").first))
    page.get_by_role("menuitem", name="← left_unit").focus()
    expect(page.locator(".preview")).to_contain_text("unit @ a >> multiply = a")
    expect(page.locator(".preview svg")).to_be_visible()
    page.get_by_role("menuitem", name="← left_unit").click()
    expect(history(page)).to_have_text(["start", "← left_unit (right)"])
    page.get_by_label("Steps for left side").get_by_role("button", name="← right_unit").click()
    expect(history(page)).to_have_count(3)
    press(page, "Search")
    expect(page.locator(".controls")).to_contain_text("The sides meet")

    press(page, "Take away")
    name, content = download(page, "Download proof File")
    Path(name).write_bytes(content)
    assert run("check", name)[:2] == (0, f"agree: proved, in {history(page).count() - 1} steps\n")
    for label, start in ("SVG", b"<svg"), ("PDF", b"%PDF"), ("TikZ", b"tikzpicture"):
        assert start in download(page, f"Download derivation {label}")[1]
    exec(download(page, "Download python Script")[1], variables := {})
    assert variables["proof"].check()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "Copy picture TikZ")
    expect(page.locator("dialog")).to_contain_text("Copied")
    assert "tikzpicture" in page.evaluate("navigator.clipboard.readText()")


def test_a_chyp_file_an_error_and_a_cancelled_search(page, address):
    page.goto(address)
    press(page, "Proof")
    chyp = b"\xef\xbb\xbfgen f : 1 -> 1\r\nrule idle : f ; f = f\r\nrewrite t : f ; f ; f = f\r\n"
    page.locator(".theory input[type=file]").set_input_files(
        {"name": "t.chyp", "mimeType": "text/plain", "buffer": chyp}
    )
    expect(page.get_by_label("Theorem")).to_have_value("t")
    press(page, "Search")
    press(page, "Write into the theory")
    expect(page.locator(".copy .proved")).to_have_count(1)

    press(page, "New .rules")
    editor = page.get_by_label("Text of the theory")
    editor.fill(ENDLESS.replace("g >> f", "g >> >>"))
    expect(page.locator(".copy div").nth(1)).to_have_class("error")
    expect(page.locator(".faults")).to_contain_text("Line 2")
    editor.fill(ENDLESS)
    expect(page.get_by_label("Theorem")).to_have_value("never")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".controls")).to_contain_text(re.compile(r"[1-9][\d,]* diagrams"))
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("button", name="Search")).to_be_visible()


def test_a_users_text_stays_text(page, address):
    page.on("dialog", lambda dialog: pytest.fail(dialog.message))
    page.goto(address)
    press(page, "Proof")
    text = f'box "{MARKUP}": a -> a\n"{MARKUP}": "{MARKUP}" = a\ntheorem "{MARKUP}!": "{MARKUP}" = a\n'
    page.get_by_label("Text of the theory").fill(text)
    expect(page.locator(".room text", has_text=MARKUP)).to_be_visible()
    page.get_by_label("Steps for left side").get_by_role("button").first.click()
    expect(history(page).last).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    press(page, "Sentence")
    page.keyboard.type(f"owls {MARKUP}")
    settle(page)
    assert page.locator("img").count() == 0


def test_a_reload_and_a_restart_lose_nothing_and_no_file_is_written(page, served, tmp_path):
    (tmp_path / "t.rules").write_text(text := "box f, g: a -> a\nsquare: f >> f = g\ntheorem t: f >> g = g >> f\n")
    editor = page.get_by_label("Text of the theory")
    with served("t.rules", cwd=tmp_path) as address:
        page.goto(address)
        expect(editor).to_have_value(text)
        page.get_by_label("Steps for left side").get_by_role("button").first.click()
        expect(history(page)).to_have_count(2)
        page.reload()
        expect(history(page)).to_have_count(2)
    editor.fill(text + "# typed while the server was down\n")
    expect(page.locator(".notice")).to_contain_text("The server has stopped")
    with served("t.rules", cwd=tmp_path) as again:
        assert again != address
        later = page.context.new_page()
        later.goto(again)
        expect(later.get_by_label("Text of the theory")).to_have_value(re.compile("server was down"))
        expect(history(later)).to_have_count(2)
        expect(page.locator(".notice")).to_be_empty()
        expect(page).to_have_url(again)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("t.rules", text)]


def test_work_of_a_later_release_is_handed_back(page, address):
    page.goto(address)
    settle(page)
    page.evaluate("""sessionStorage.setItem("cupcap work", '{"work": {"version": 9}}')""")
    page.reload()
    assert json.loads(download(page, "start afresh")[1]) == {"version": 9}
    expect(page.locator(".card").first).to_be_visible()


@pytest.mark.parametrize(("width", "scheme"), [(1366, "light"), (768, "dark")])
def test_nothing_spills_at_either_width_in_either_scheme(page, address, width, scheme):
    page.set_viewport_size({"width": width, "height": 900})
    page.emulate_media(color_scheme=scheme)
    page.goto(address)
    for example in "Compare two", "A relative clause", "A passive":
        press(page, "Examples")
        press(page, example, exact=False)
        expect(page.locator(".room svg").first).to_be_in_viewport(ratio=0.99)
        assert page.locator("main").evaluate("(main) => main.scrollWidth <= main.clientWidth")
    ink = {"light": "rgb(26, 26, 26)", "dark": "rgb(236, 236, 236)"}
    label = page.locator(".room text[text-anchor]").first
    expect(label).to_have_css("fill", ink.pop(scheme))
    press(page, "Light or dark")
    expect(label).to_have_css("fill", *ink.values())


def test_the_widget_gives_python_what_was_clicked(page):
    pytest.importorskip("anywidget")
    sentence = cupcap.expand(cupcap.parse("kids play games"))
    widget, sent = cupcap.widget(sentence), []
    widget.send = sent.append

    def relay(message):
        widget._handle_custom_msg(message, [])
        return sent.pop()

    page.expose_function("relay", relay)
    page.evaluate(
        """async (state) => {
          const listeners = {};
          const model = {
            get: (name) => state[name],
            on: (name, listener) => (listeners[name] = listener),
            send: async (message) => listeners["msg:custom"](await relay(message)),
          };
          const module = await import(URL.createObjectURL(new Blob([state._esm], { type: "text/javascript" })));
          module.default.render({ model, el: document.body });
        }""",
        widget.get_state(),
    )
    page.locator(".offers button", has_text="yank").click()
    expect(history(page)).to_have_count(2)
    assert [step.rule for step in widget.derivation] == ["yank"]
    page.get_by_role("button", name="Finish").click()
    expect(page.locator("aside .offers")).to_have_text("No step applies.")
    assert (widget.derivation.start, widget.derivation.result) == (sentence, cupcap.normalize(sentence))
