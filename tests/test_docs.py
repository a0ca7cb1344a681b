"""The examples that doctest does not reach: the command lines and the notebook."""

import json
import re
import shlex
from pathlib import Path

import cupcap
from cupcap import errors
from docs.notebook import notebook

DOCS = Path(__file__).parent.parent / "docs"


def test_the_commands_in_the_manual_run(run):
    lines = re.findall(r"^\$ cupcap (.*)", (DOCS / "commands.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert [run(*shlex.split(line)).status for line in lines] == [0] * max(len(lines), 1)


def test_the_notebook_is_the_tutorial_and_runs(tmp_path, monkeypatch):
    stored = (DOCS / "tutorial.ipynb").read_text(encoding="utf-8")
    assert stored == notebook(), "Run python docs/notebook.py"
    monkeypatch.chdir(tmp_path)
    exec("\n".join(cell["source"] for cell in json.loads(stored)["cells"] if cell["cell_type"] == "code"), {})
    assert (tmp_path / "derivation.html").exists()


def test_the_api_page_has_every_public_name():
    listed = re.findall(r"^::: cupcap\.(\w+)", (DOCS / "api.md").read_text(encoding="utf-8"), re.MULTILINE)
    assert sorted(listed) == sorted([*cupcap.__all__, *cupcap._NEED_EXTRAS])


def test_the_manual_imports_from_cupcap_itself():
    pages = [DOCS.parent / "README.md", *DOCS.rglob("*.md"), *DOCS.rglob("*.py")]
    deeper = re.compile(r"\b(?:from|import) cupcap\.[\w.]+")
    assert [(page.name, found) for page in pages for found in deeper.findall(page.read_text(encoding="utf-8"))] == []


def test_every_error_class_is_public():
    assert {name for name in vars(errors) if name.endswith("Error")} <= set(cupcap.__all__)
