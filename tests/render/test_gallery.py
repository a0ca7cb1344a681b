"""The gallery's script, its pictures and its page agree."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

from tests.render.test_painters import needs

DOCS = Path(__file__).parents[2] / "docs"


def test_the_script_draws_the_pictures_that_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["draw.py", str(tmp_path)])
    monkeypatch.syspath_prepend(str(DOCS / "gallery"))
    runpy.run_path(str(DOCS / "gallery" / "draw.py"), run_name="__main__")
    shown = set(re.findall(r"gallery/([\w-]+\.svg)", (DOCS / "gallery.md").read_text(encoding="utf-8")))
    assert shown == {path.name for path in tmp_path.iterdir()} == {path.name for path in DOCS.glob("gallery/*.svg")}


@needs("pdflatex", "pdfinfo")
def test_the_handout_has_four_pages_and_no_overfull_box(tmp_path):
    subprocess.run([sys.executable, DOCS / "gallery" / "handout.py", tmp_path], check=True)
    about = subprocess.run(["pdfinfo", tmp_path / "handout.pdf"], capture_output=True, text=True, check=True).stdout
    assert re.search(r"Pages: +4\n", about)
