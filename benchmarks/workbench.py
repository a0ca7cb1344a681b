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
SHOWN = """async () => {
  const root = document.querySelector(".cupcap");
  if (root.ariaBusy === "true")
    await new Promise((done) => new MutationObserver(done).observe(root, { attributes: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""
STILL = """async () => {
  for (const each of document.getAnimations()) each.finish();
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""
MAX_STEPS = 30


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
        self.server, self.page, self.tools = server, page, page.context.new_cdp_session(page)
        self.tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        self.laps: list[tuple[float, float]] = []
        self.texts = 0

    def _reading(self) -> tuple[float, float]:
        metrics = {each["name"]: each["value"] for each in self.tools.send("Performance.getMetrics")["metrics"]}
        return sum(self.server.cpu_times()[:2]), metrics["TaskDuration"]

    def time(self, act: Callable[[], object]) -> None:
        self.page.evaluate(SHOWN)
        self.page.evaluate(STILL)
        before = self._reading()
        act()
        self.page.evaluate(SHOWN)
        after = self._reading()
        assert not self.page.locator(".problem:visible, .notice p").count()
        self.laps.append((after[0] - before[0], after[1] - before[1]))

    def row(self, work: str) -> Row:
        (server, browser), self.laps = map(mean, zip(*self.laps, strict=True)), []
        return Row(work, server + browser, note=f"{1000 * browser:.0f} ms of it in Chromium")

    def begin(self, tab: str, composition: str) -> None:
        """Start on a sentence that no cache has."""
        self.texts += 1
        self.page.get_by_role("button", name=tab, exact=True).click()
        self.page.evaluate(SHOWN)
        self.page.get_by_label("Composition").select_option(composition)
        ending = "".join(chr(ord("a") + int(digit)) for digit in f"{self.texts:03}")
        self.page.get_by_label("Sentence", exact=True).fill(SENTENCE + ending)
        self.page.evaluate(SHOWN)

    def keystrokes(self, tab: str, composition: str) -> None:
        self.begin(tab, composition)
        for key in "abcdefghijklmnopqrst":
            self.time(lambda key=key: self.page.keyboard.press(key))

    def steps(self, composition: str, points: bool) -> None:
        """Take steps at random, one after another. To point is to rest on a step until its preview has come."""
        self.begin("Rewrite", composition)
        offers, chance = self.page.locator("aside .offers button"), random.Random(0)
        self.page.keyboard.press("Escape")
        for _ in range(MAX_STEPS):
            offer = offers.nth(chance.randrange(offers.count())).element_handle()
            if points:
                with self.page.expect_event("requestfinished"):
                    offer.focus()
            self.time(lambda offer=offer: offer.evaluate("(offer) => (offer.blur(), offer.click())"))

    def runs(self, key: str) -> None:
        for _ in range(10):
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
        for composition in "copy-subject", "default":
            watch.keystrokes("Sentence", composition)
            yield watch.row(f"A keystroke in 20 words, under `{composition}`")
        page.get_by_label("Second sentence").fill(SENTENCE)
        watch.keystrokes("Sentence", "copy-subject")
        yield watch.row("A keystroke, with a second sentence of 20 words")
        for composition in "copy-subject", "default":
            watch.keystrokes("Rewrite", composition)
            yield watch.row(f"A keystroke with every word open, under `{composition}`")
            watch.steps(composition, points=True)
            yield watch.row("A click on one of its steps, after pointing at it")
            watch.steps(composition, points=False)
            yield watch.row("A tap on one of its steps, with no pointing")
        for key, label in ("y", "Yank all"), ("f", "Fuse all"), ("n", "Finish"):
            watch.runs(key)
            yield watch.row(f"{label}, under `copy-subject`")
