"""One name means one thing in the whole package."""

import re
from collections import Counter
from pathlib import Path

import cupcap

MODULES = [path for path in Path(cupcap.__file__).parent.rglob("*.py") if not path.stem.startswith("__")]


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_no_two_modules_share_a_name():
    assert not repeated(path.stem for path in MODULES)


def test_no_two_classes_share_a_name():
    texts = (path.read_text(encoding="utf-8") for path in MODULES)
    assert not repeated(name for text in texts for name in re.findall(r"^class _?(\w+)", text, re.MULTILINE))
