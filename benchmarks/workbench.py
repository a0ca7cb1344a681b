"""The workbench, in Chromium: from a key or a click to the first frame that shows its result.

Each figure is the mean CPU time of the server and of the page's own thread together, which takes in its script, style,
layout and painting.
"""

import json
import random
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median
from typing import Any
from urllib.request import urlopen

import psutil

from benchmarks.harness import Row

SENTENCE = "The tired doctor who treats the young players in the city sends long letters to the friends of her brother"
STILL = """async () => {
  for (const each of document.getAnimations()) each.finish();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""
# The marks carry the thread's CPU time. The motion after the first frame is not counted.
START = """() => {
  const root = document.querySelector(".cupcap");
  window.shown = new Promise((done, fail) => {
    setTimeout(fail, 30e3);
    const watcher = new MutationObserver(() => {
      if (root.ariaBusy === "true") return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(void performance.mark("shown"))));
    });
    watcher.observe(root, { attributeFilter: ["aria-busy"] });
  });
  performance.mark("start");
}"""
STEPS = 20


@contextmanager
def started() -> Iterator[tuple[psutil.Process, str]]:
    command = [sys.executable, "-m", "cupcap", "workbench", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield psutil.Process(server.pid), server.stdout.readline().strip()
        finally:
            server.terminate()


def start_up() -> float:
    """Return the CPU time that the command takes to answer the first screen."""
    with started() as (server, address):
        urlopen(address).read()
        assert json.load(urlopen(address.replace("?token=", "") + "/ask", b"{}"))["view"]["examples"]
        return sum(server.cpu_times()[:2])


class Stopwatch:
    """Uses the page, and notes what each result costs."""

    def __init__(self, server: psutil.Process, page: Any) -> None:
        self.server, self.page, self.browser = server, page, page.context.browser
        self.laps: list[float] = []
        self.texts = 0

    def settle(self) -> None:
        self.page.wait_for_selector('.cupcap[aria-busy="false"]')
        self.page.evaluate(STILL)

    def time(self, act: Callable[[], object]) -> None:
        self.settle()
        self.page.evaluate(START)
        before = sum(self.server.cpu_times()[:2])
        act()
        self.page.evaluate("shown")
        self.laps.append(sum(self.server.cpu_times()[:2]) - before)
        assert not self.page.locator(".problem:visible, .notice p").count()

    def row(self, work: str, use: Callable[..., None], *arguments: object) -> Row:
        self.laps = []
        self.browser.start_tracing(page=self.page, categories=["blink.user_timing"])
        use(*arguments)
        events = json.loads(self.browser.stop_tracing())["traceEvents"]
        starts, ends = ([each["tts"] for each in events if each["name"] == name] for name in ("start", "shown"))
        assert len(starts) == len(ends) == len(self.laps)
        browser = (mean(ends) - mean(starts)) / 1e6
        return Row(work, mean(self.laps) + browser, note=f"{1000 * browser:.0f} ms of it in Chromium")

    def begin(self, tab: str, composition: str) -> None:
        """Start on a sentence that no cache has."""
        self.texts += 1
        self.page.get_by_role("button", name=tab, exact=True).click()
        self.settle()
        self.page.get_by_label("Composition").select_option(composition)
        ending = "".join(chr(ord("a") + int(digit)) for digit in f"{self.texts:03}")
        self.page.get_by_label("Sentence", exact=True).fill(SENTENCE + ending)
        self.settle()

    def keystrokes(self, tab: str, composition: str) -> None:
        self.begin(tab, composition)
        for key in "abcdefghijklmno":
            self.time(lambda key=key: self.page.keyboard.press(key))

    def steps(self, composition: str, points: bool) -> None:
        """Take steps at random, one after another. To point is to rest on a step until its preview has come."""
        self.begin("Rewrite", composition)
        offers, chance = self.page.locator("aside .offers button"), random.Random(0)
        self.page.keyboard.press("Escape")
        for _ in range(STEPS):
            offer = offers.nth(chance.randrange(offers.count())).element_handle()
            if points:
                with self.page.expect_event("requestfinished"):
                    offer.focus()
            # With the focus on it, another step would take that over, and the server would start on its preview.
            self.time(lambda offer=offer: offer.evaluate("(offer) => (offer.blur(), offer.click())"))

    def runs(self, key: str) -> None:
        for _ in range(6):
            self.begin("Rewrite", "copy-subject")
            self.page.keyboard.press("Escape")
            self.time(lambda: self.page.keyboard.press(key))


def rows(data: Path) -> Iterator[Row]:
    from playwright.sync_api import sync_playwright

    yield Row("From the command to the first screen", median(start_up() for _ in range(5)), note="the server")
    with started() as (server, address), sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        watch = Stopwatch(server, page)
        page.goto(address)
        # The server loads the parser and the model while the examples are on show.
        while server.cpu_percent(0.5):
            pass
        for name in "copy-subject", "default":
            yield watch.row(f"A keystroke in 20 words, under `{name}`", watch.keystrokes, "Sentence", name)
        page.get_by_label("Second sentence").fill(SENTENCE)
        yield watch.row("A keystroke, with a second sentence", watch.keystrokes, "Sentence", "copy-subject")
        for name in "copy-subject", "default":
            yield watch.row(f"A keystroke with every word open, under `{name}`", watch.keystrokes, "Rewrite", name)
            yield watch.row("A click on one of its steps, after pointing at it", watch.steps, name, True)
            yield watch.row("A tap on one of its steps, with no pointing", watch.steps, name, False)
        for key, label in ("y", "Yank all"), ("f", "Fuse all"), ("n", "Finish"):
            yield watch.row(f"{label}, under `copy-subject`", watch.runs, key)
