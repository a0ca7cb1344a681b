"""What a workbench is started with. This is the only place where it reads a user's files."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from os.path import normpath
from pathlib import Path
from typing import TYPE_CHECKING

from cupcap.diagrams.diagram import Diagram
from cupcap.errors import CupcapError, FileError, LimitError
from cupcap.io.files import read_lines
from cupcap.workbench.work import MAX_REQUEST_BYTES, MAX_THEORY_LENGTH

if TYPE_CHECKING:
    from cupcap.grammar.parsing import Words
    from cupcap.rewrite.rules.rule import Rule
    from cupcap.semantics.models.model import Model

_IMPORT = re.compile(r'^[ \t]*import[ \t]+("[^"\n]*"|[\w.-]+)', re.MULTILINE)


@dataclass
class Materials:
    """Theories' texts and diagrams by name, and what gives sentences their types and meanings."""

    theories: dict[str, str] = field(default_factory=dict)
    diagrams: dict[str, Diagram] = field(default_factory=dict)
    rules: list[Rule] = field(default_factory=list)
    lexicon: Words | None = None
    model: Model | None = None
    links: bool = True
    """Whether a built model may link the words round a verb model's clause."""
    paths: dict[str, str] = field(default_factory=dict)
    """Where the `lexicon` and the `model` came from, for Python that loads them again."""

    def open(self, paths: Iterable[Path]) -> None:
        """Add diagrams in JSON, and theories with all that they import. A theory may have errors."""
        for path in paths:
            if path.suffix.lower() == ".json":
                try:
                    self.diagrams[str(path)] = Diagram.from_json(_text(str(path), MAX_REQUEST_BYTES))
                except CupcapError as error:
                    raise FileError(f"{path}: {error}") from None
            elif str(path) in (shipped := shipped_files()) and not path.is_file():
                self.theories[f"{path}.rules"] = shipped[str(path)].read_text(encoding="utf-8")
            else:
                self._open_theory(normpath(path))

    def _open_theory(self, name: str) -> None:
        if name not in self.theories and Path(name) not in shipped_files().values():
            self.theories[name] = text = _text(name, MAX_THEORY_LENGTH)
            for imported in _imports(name, text):
                self._open_theory(imported)


def shipped_files() -> dict[str, Path]:
    """Return the theories that come with cupcap, by name."""
    from cupcap.rewrite.theories.presentation import SHIPPED

    return SHIPPED


def _text(name: str, limit: int) -> str:
    lines = []
    size = 0
    for _, line in read_lines(name):
        lines.append(f"{line}\n")
        size += len(line) + 1
        if size > limit:
            raise LimitError(f"{name} is past the workbench's limit of {limit:,} characters.")
    return "".join(lines)


def _imports(name: str, text: str) -> list[str]:
    """An error ends the reading of a file, so each import is then tried alone. It will be needed once that is fixed."""
    from cupcap.rewrite.theories.chyp_files import read_chyp_file
    from cupcap.rewrite.theories.presentation import Presentation, is_chyp
    from cupcap.rewrite.theories.theory_files import read_rule_file

    found: list[str] = []
    for part in (text, *(f"import {imported}" for imported in _IMPORT.findall(text))) if "import" in text else ():
        theory = Presentation(lambda file: read_chyp_file if is_chyp(file) else read_rule_file)
        with suppress(CupcapError):
            theory.read(name, part, theory.scope)
            if part is text:
                return theory.imports
        found += theory.imports
    return found
