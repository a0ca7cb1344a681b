"""Write tutorial.ipynb from tutorial.md: `python docs/notebook.py`."""

import doctest
import json
import re
from pathlib import Path

DOCS = Path(__file__).parent


def cells(page: str) -> list[dict[str, object]]:
    """Prose becomes Markdown cells. Code is cut after each example that shows something."""
    found: list[dict[str, object]] = []
    for at, part in enumerate(re.split(r"```pycon\n(.*?)```", page, flags=re.DOTALL)):
        if at % 2 == 0:
            found.append(
                {
                    "cell_type": "markdown",
                    "source": re.sub(r" This page is also a\s\[notebook.*?\.\n", "", part, flags=re.DOTALL).strip(),
                }
            )
            continue
        examples, source = doctest.DocTestParser().get_examples(part), ""
        for example in examples:
            source += example.source
            if example.want or example is examples[-1]:
                found.append({"cell_type": "code", "execution_count": None, "outputs": [], "source": source.strip()})
                source = ""
    return [{"id": f"cell-{at}", "metadata": {}, **cell} for at, cell in enumerate(found)]


def notebook() -> str:
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    page = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    document = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": kernel}, "cells": cells(page)}
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    (DOCS / "tutorial.ipynb").write_text(notebook(), encoding="utf-8")
