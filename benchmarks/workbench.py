"""The workbench: what its server spends, and then the browser."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from statistics import median
from urllib.request import urlopen

import psutil

from benchmarks.harness import Row, measure
from cupcap.workbench.bench import Bench
from cupcap.workbench.materials import Materials

SENTENCE = "The tired doctor who treats the young players in the city sends long letters to the friends of her brother"
SETTLED = """async () => {
  const root = document.querySelector(".cupcap");
  if (root.ariaBusy === "true")
    await new Promise((done) => new MutationObserver(done).observe(root, { attributes: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""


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


def rows(data: Path) -> Iterator[Row]:
    yield Row("From the command to the first screen", median(start_up() for _ in range(5)))
    materials, numbers = Materials(), count()
    usual = Bench(materials)

    def ask(work: object, do: str, bench: Bench = usual, **fields: object) -> dict:
        reply = bench.answer({"work": work, "action": {"do": do, **fields}})
        assert not reply["refused"] and "error" not in reply["view"]
        return json.loads(json.dumps(reply))["work"]

    def keystroke(job: str, **choices: object) -> None:
        # The last word is new each time, so that no cache has the sentence.
        ending = "".join(chr(ord("a") + int(digit)) for digit in str(next(numbers)))
        ask({"job": job, "sentence": choices}, "type", text=SENTENCE + ending)

    for composition in "copy-subject", "default":
        work = f"A keystroke in 20 words, under `{composition}`"
        yield measure(work, lambda name=composition: keystroke("sentence", composition=name))
    yield measure("The same, with a second sentence", lambda: keystroke("sentence", second=SENTENCE))
    yield measure("A keystroke in the tab for rewriting", lambda: keystroke("rewrite"))

    start = {"job": "rewrite", "sentence": {"text": SENTENCE}}
    yield measure("A click on one of that sentence's steps", lambda: ask(start, "take", number=next(numbers) % 20))
    for do, label in ("yank", "Yank all"), ("fuse", "Fuse all"), ("finish", "Finish"):
        # Another bench has found no run yet.
        yield measure(f"A click on {label}, with the parse", lambda do=do: ask(start, do, Bench(materials)))
    start["sentence"]["composition"] = "default"
    yield measure("A click on a step under `default`", lambda: ask(start, "take", number=next(numbers) % 20))
    yield from in_the_browser()


def in_the_browser() -> Iterator[Row]:
    """Time the page's own thread: its script, style, layout and painting, without the motion that follows a click."""
    from playwright.sync_api import sync_playwright

    with started() as (_, address), sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(reduced_motion="reduce")
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.goto(address)

        def spent(key: str) -> float:
            readings = []
            for act in (lambda: None), (lambda: page.keyboard.press(key)):
                act()
                page.evaluate(SETTLED)
                metrics = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
                readings.append(metrics["TaskDuration"])
            return readings[1] - readings[0]

        page.get_by_role("button", name="Sentence", exact=True).click()
        page.get_by_label("Sentence", exact=True).fill(SENTENCE)
        yield Row("Chromium's part of a keystroke", median(map(spent, "abcdefghi")))
        for key in "Escape", "3", "s":
            spent(key)
        yield Row("Chromium's part of a step", median(map(spent, ["Enter"] * 9)))
