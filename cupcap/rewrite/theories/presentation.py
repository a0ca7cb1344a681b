"""Reading a theory from its files: what they have said so far, and where their imports are found."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from os.path import isfile, normpath, realpath
from pathlib import Path
from typing import Any

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError, FileError, LimitError, ParseError
from cupcap.rewrite.rules.equations import Scope
from cupcap.rewrite.rules.repetition import refuse_each
from cupcap.rewrite.rules.rule_files import read_text
from cupcap.rewrite.rules.syntax import blamed
from cupcap.rewrite.theories.claims import Axiom, Theorem

MAX_IMPORTS = 1_000
MAX_IMPORT_DEPTH = 50

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("shipped").glob("*.rules"))}
"""The files of the theories that can be imported by name from anywhere."""


def is_chyp(file: str | Path) -> bool:
    """Whether a file's name says that it is in Chyp's syntax."""
    return ".chyp" in [suffix.lower() for suffix in Path(file).suffixes[-2:]]


@dataclass
class Presentation:
    """The generators and equations of a file and its imports, in the order in which they were read."""

    readers: Callable[[str], Callable[[Presentation, Scope, str, str], None]]
    """Gives the reader of a file, which is called with the file's scope, name and text."""
    files: Mapping[str, str] | None = None
    """The texts that may be imported, if not those on disk."""
    scope: Scope = field(default_factory=Scope)
    statements: list[Axiom] = field(default_factory=list)
    styles: dict[str, dict[str, str]] = field(default_factory=dict)
    imports: list[str] = field(default_factory=list)
    notes: dict[str, Any] = field(default_factory=dict)
    """What a reader keeps from one file to the next."""
    has_spiders: bool | None = None
    _imported_structures: dict[bool, int] = field(default_factory=dict)
    _import_line: int = 0
    _names: set[str] = field(default_factory=set)
    _theorems: set[str] = field(default_factory=set)
    _open: list[str] = field(default_factory=list)
    _done: set[tuple[str, str]] = field(default_factory=set)

    @property
    def is_importing(self) -> bool:
        """Whether the file that is being read is an import."""
        return len(self._open) > 1

    def read(self, file: str, text: str, scope: Scope) -> None:
        """Read one file, and with it those that it imports."""
        if "\0" in text:
            with blamed(file, text.count("\n", 0, text.index("\0")) + 1):
                raise ParseError("This line has a NUL character, which is not text.")
        self._open.append(file)
        self.readers(file)(self, scope, file, text)
        self._open.pop()

    def add(self, statement: Axiom, is_unique: bool) -> None:
        """Add an equation. Rules of a rule file may share a name, and the others may not."""
        name, is_theorem = statement.name, isinstance(statement, Theorem)
        if isinstance(statement, Theorem):
            refuse_each(statement.lhs, statement.rhs, *[link.term for link in statement.links if link.term is not None])
            for link in statement.links:
                with blamed(statement.file, link.line):
                    _require_type(link.term, statement.lhs)
        if not (isinstance(statement, Theorem) and statement.is_converse):
            if name in (self._names if is_unique else self._theorems):
                raise ParseError(f'There is already a rule or a theorem named "{name}".')
            self._names.add(name)
            self._theorems.update([name] if is_theorem else [])
        self.statements.append(statement)

    def state_structure(self, has_spiders: bool, line: int) -> None:
        """Note what the file that is being read says of cups, caps and spiders."""
        if self.is_importing:
            self._imported_structures.setdefault(has_spiders, self._import_line)
        elif self.has_spiders not in (None, has_spiders):
            raise ParseError("An earlier line gives this file another structure.")
        else:
            self.has_spiders = has_spiders

    def import_file(
        self, name: str, line: int, scope: Scope, prefix: str, bindings: Mapping[str, Diagram | Ty]
    ) -> None:
        """Read the file that an import names, with a prefix on its names, and with some of them bound beforehand."""
        file = self._find(name)
        trail = [*map(self._identity, self._open)]
        if self._identity(file) in trail:
            cycle = [*self._open[trail.index(self._identity(file)) :], file]
            raise FileError(f"This import is cyclic: {' imports '.join(Path(each).name for each in cycle)}.")
        if len(self._open) > MAX_IMPORT_DEPTH or len(self.imports) >= MAX_IMPORTS:
            raise LimitError(f"This is past the limit of {MAX_IMPORTS:,} imports, or of {MAX_IMPORT_DEPTH} in a row.")
        types = {name: value for name, value in bindings.items() if isinstance(value, Ty)}
        inner = replace(
            scope, prefix=scope.prefix + prefix, renamed={**scope.renamed, **types}, variables={}, mentioned=set()
        )
        if (self._identity(file), inner.prefix) in self._done and not bindings:
            return
        for bound, value in bindings.items():
            if isinstance(value, Diagram):
                inner.abbreviate(inner.prefix + bound, value)
                inner.bound.add(inner.prefix + bound)
        self._done.add((self._identity(file), inner.prefix))
        self.imports.append(file)
        if not self.is_importing:
            self._import_line = line
        try:
            self.read(file, self.files[file] if self.files and file in self.files else read_text(file), inner)
        except FileError as error:
            if not bindings:
                raise
            raise FileError(f"With these bindings, the import fails at {error}") from None
        scope.mentioned |= inner.mentioned
        for bound in bindings:
            if bound not in types and inner.prefix + bound not in inner.mentioned:
                raise ParseError(f'{Path(file).name} has no generator "{bound}".')
            if bound in types and bound not in inner.mentioned:
                raise ParseError(
                    f'{Path(file).name} has no type "{bound}". To bind a generator, give it a declared name, or'
                    f" Id({types[bound]}) for a wire."
                )

    def finish(self, file: str) -> None:
        """Settle the structure, which is the first file's word or else the most that an import needs, and check it."""
        if self.has_spiders is None:
            self.has_spiders = max(self._imported_structures, default=True)
        if not self.has_spiders and True in self._imported_structures:
            with blamed(file, self._imported_structures[True]):
                raise ParseError("This import needs spiders, but the structure of this file is symmetric.")
        for statement in self.statements:
            statement.convex = not self.has_spiders
            for link in statement.links if statement.convex and isinstance(statement, Theorem) else ():
                with blamed(statement.file, link.line):
                    _require_boxes(link.term)
            with blamed(statement.file, statement.line):
                for side in (statement.lhs, statement.rhs) if statement.convex else ():
                    _require_boxes(side)
                _ = statement.rule

    def _identity(self, file: str) -> str:
        return realpath(file) if self.files is None else normpath(file)

    def _find(self, name: str) -> str:
        """Look beside the importing file, and then among the shipped theories."""
        importer = Path(self._open[-1])
        stem = name.replace(".", "/")
        if is_chyp(importer):
            guesses = [f"{stem}.chyp"]
        else:
            guesses = [*dict.fromkeys([name, *(stem + end for end in (importer.suffix, ".rules", ".txt", ".chyp"))])]
        shipped = None if is_chyp(importer) else SHIPPED.get(name)
        for file in [] if importer in SHIPPED.values() else [normpath(importer.parent / guess) for guess in guesses]:
            exists = isfile(file) if self.files is None else file in self.files  # noqa: PTH113
            if exists and not (shipped and self._identity(file) == self._identity(str(importer))):
                return file
        if shipped:
            return str(shipped)
        others = "" if is_chyp(importer) else f" The theories that come with cupcap are {', '.join(SHIPPED)}."
        raise FileError(f"Cannot import {name}: there is no {' or '.join(guesses)} beside this file.{others}")


def _require_type(term: Diagram | None, first: Diagram) -> None:
    if term is not None and (term.dom, term.cod) != (first.dom, first.cod):
        raise DiagramError(
            f"This step has the type {term.dom} → {term.cod}, but the theorem starts with {first.dom} → {first.cod}."
        )


def _require_boxes(term: Diagram | None) -> None:
    for node in term.net.nodes if term is not None else ():
        if node.kind in ("cup", "cap", "spider"):
            raise DiagramError(
                f"This has a {node.kind}, but the theory is symmetric: it has only boxes and swaps. To use cups, caps"
                ' and spiders, add the line "structure spiders".'
            )
