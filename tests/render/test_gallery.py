"""The gallery's script, its pictures and its page agree."""

import re
import runpy
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_the_script_draws_the_pictures_that_the_page_shows(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["draw.py", str(tmp_path)])
    script = runpy.run_path(DOCS / "gallery" / "draw.py", run_name="__main__")
    shown = set(re.findall(r"gallery/([\w-]+\.svg)", (DOCS / "gallery.md").read_text(encoding="utf-8")))
    assert shown == {path.name for path in tmp_path.iterdir()} == {path.name for path in DOCS.glob("gallery/*.svg")}
    assert len(script["LONG"].split()) == 30
