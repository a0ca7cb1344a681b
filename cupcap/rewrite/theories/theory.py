"""A theory: generators, rules, and theorems that become rules once they are proved."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box
from cupcap.errors import DiagramError, FileError
from cupcap.io.files import StrPath, name_of
from cupcap.rewrite.proofs.proof import Proof
from cupcap.rewrite.rules.rule import Rule
from cupcap.rewrite.rules.rule_files import BEFORE_COMMENT, read_term, read_text
from cupcap.rewrite.rules.syntax import blamed
from cupcap.rewrite.theories.attempts import Attempt, Watcher
from cupcap.rewrite.theories.chyp_files import read_chyp_file, read_chyp_term
from cupcap.rewrite.theories.claims import Axiom, Theorem
from cupcap.rewrite.theories.presentation import SHIPPED, Presentation, is_chyp
from cupcap.rewrite.theories.rulebook import Rulebook
from cupcap.rewrite.theories.spelling import ChypSpelling, RuleFileSpelling
from cupcap.rewrite.theories.theory_files import read_rule_file
from cupcap.rewrite.theories.verdicts import Verdict, WrittenStep, chain_of


class Theory:
    '''Generators, rules and theorems, from a rule file or a `.chyp` file. [Proofs](proofs.md) gives the formats.

    >>> theory = Theory.parse("""
    ... import monoid
    ... theorem idle: unit @ unit >> multiply = unit
    ... """)
    >>> print(*theory.check())
    idle: open, at line 3. Steps are missing here...
    >>> print(theory.completed(theory.prove()).strip())
    import monoid
    theorem idle:
      unit @ unit >> multiply
      = unit by ...
    '''

    def __init__(self, text: str, name: str, files: Mapping[str, str] | None) -> None:
        self.name, self.text = name, text
        self._read = Presentation(lambda file: read_chyp_file if is_chyp(file) else read_rule_file, files)
        self._read.read(name, text, self._read.scope)
        self._read.finish(name)
        if not (self._read.statements or self._read.scope.terms):
            raise FileError(f'{name} has no generators and no rules. Write a rule on a line, like "idle: f = g".')
        self._spelling = (ChypSpelling if is_chyp(name) else RuleFileSpelling)(self._read.scope)

    @staticmethod
    def load(path: StrPath) -> Theory:
        """Read a file and those that it imports. A shipped theory goes by its name, such as `"hopf"`."""
        if str(path) in SHIPPED and not Path(path).is_file():
            path = SHIPPED[str(path)]
        return Theory(read_text(path), name_of(path), None)

    @staticmethod
    def parse(text: str, name: str = "theory", files: Mapping[str, str] | None = None) -> Theory:
        """Read a text, in Chyp's syntax if `name` ends in `.chyp`.

        It may import the shipped theories, and the texts that `files` gives by name. No file of yours is opened.
        """
        texts = {name: text, **(files or {})}
        if not all(isinstance(item, str) for pair in texts.items() for item in pair):
            raise DiagramError(
                "Theory.parse needs text, and files that map names to texts. For a path, use Theory.load."
            )
        return Theory(_plain(text), name, {file: _plain(content) for file, content in texts.items()})

    @property
    def generators(self) -> dict[str, Box]:
        """The declared and defined boxes, by name."""
        return dict(self._read.scope.generators)

    @property
    def statements(self) -> list[Axiom]:
        """Every equation in order, proved or not, with those imported. Each has `name`, `lhs`, `rhs` and `line`."""
        return list(self._read.statements)

    @property
    def theorems(self) -> list[Theorem]:
        """The statements of this file itself that are theorems."""
        return [each for each in self._read.statements if isinstance(each, Theorem) and not each.is_imported]

    @property
    def rules(self) -> list[Rule]:
        """The axioms, the definitions and the theorems whose steps check, in order, with those imported."""
        return list(self._checked[0])

    @property
    def has_spiders(self) -> bool:
        """Whether the theory has cups, caps and spiders. If not, its matches are convex."""
        return bool(self._read.has_spiders)

    @property
    def styles(self) -> dict[str, dict[str, str]]:
        """How the files ask for boxes, colours and wires to be drawn, in the form that `draw` takes."""
        return {key: dict(style) for key, style in self._read.styles.items()}

    @property
    def imports(self) -> list[str]:
        """The files that were imported, directly or not."""
        return list(dict.fromkeys(self._read.imports))

    @property
    def texts(self) -> dict[str, str]:
        """Its own text and those of your files that it imports, by name, as `parse` takes them."""
        files, own = self._read.files, [file for file in self.imports if Path(file) not in SHIPPED.values()]
        return {self.name: self.text} | {file: read_text(file) if files is None else files[file] for file in own}

    @property
    def unproved_imports(self) -> list[str]:
        """The names of the imported theorems whose steps do not check, and which are therefore no rules."""
        return [verdict.name for theorem, verdict in self._checked[1] if theorem.is_imported and not verdict.holds]

    def check(self) -> list[Verdict]:
        """Verify each step, and give a verdict for each of this file's own theorems."""
        judged = self._judge(self._relied_on(), Rulebook(self.statements))
        return [verdict for theorem, verdict in judged if not theorem.is_imported]

    def prove(
        self,
        seconds: float = 10,
        progress: Watcher | None = None,
        report: Callable[[Verdict], object] | None = None,
    ) -> list[Verdict]:
        """Check, and search for missing steps for up to `seconds` a theorem. A wrong step stays wrong.

        `progress` is told a theorem's name and the diagrams seen so far, and `report` each verdict as it is reached.
        """
        if not isinstance(seconds, int | float) or not seconds > 0:
            raise DiagramError(f"A search lasts a positive number of seconds, not {seconds!r}.")
        verdicts = []
        for theorem, verdict in self._judge(self.statements, Rulebook(self.statements), seconds, progress):
            if not theorem.is_imported:
                verdicts.append(verdict)
                if report:
                    report(verdict)
        return verdicts

    def completed(self, verdicts: Iterable[Verdict]) -> str:
        """Return the file's text with the steps that `prove` found. Chyp's `theorem` becomes `rewrite`."""
        named, done = {verdict.name: verdict for verdict in verdicts}, 0
        pieces: list[str] = []
        for theorem in self.theorems:
            name = theorem.title
            verdict = named.get(name)
            if verdict and verdict.holds and (verdict.status == "found" or not theorem.is_chain):
                text = self._comments(self.text[theorem.span]) + self.write_steps(verdict)
            elif not theorem.is_chain:
                # What could not be completed is kept, in a form that Chyp 0.5.2 reads as a claim without a proof.
                lines = self.text[theorem.span].split("\n")
                kept = "".join(f"# {line}\n" for line in lines) if theorem.links else self._comments("\n".join(lines))
                lhs, rhs = theorem.texts
                text = kept + self._theorem(name, [WrittenStep(lhs), WrittenStep(rhs, one_way=theorem.one_way)])
            else:
                continue
            pieces += self.text[done : theorem.span.start], text
            done = theorem.span.stop
        return "".join([*pieces, self.text[done:]])

    def term(self, text: str) -> Diagram:
        """Read a diagram in this theory's syntax and names."""
        return read_chyp_term(self._read, text) if is_chyp(self.name) else read_term(text, self._read.scope)

    def write(self, diagram: Diagram) -> str:
        """Write a diagram in this theory's syntax and names, so that `term` reads back an equivalent one."""
        require_diagrams("Theory.write", diagram)
        return self._spelling.term(diagram)

    def write_steps(self, verdict: Verdict) -> str:
        """Write a theorem that holds, with its steps."""
        if not verdict.holds:
            raise DiagramError(f'The theorem "{verdict.name}" has no proof to write.')
        return self._theorem(verdict.name, verdict.chain)

    def write_theorem(self, name: str, proof: Proof) -> str:
        """Write a proof by this theory's rules as a theorem, which checks once it is added to the end of the file."""
        if not isinstance(proof, Proof):
            raise DiagramError(f"write_theorem needs a Proof, but it was given a {type(proof).__name__}.")
        proof.check(self.rules)
        return self._theorem(name, [WrittenStep(proof.start), *(chain_of(proof) or [WrittenStep(proof.result)])])

    @cached_property
    def _checked(self) -> tuple[list[Rule], list[tuple[Theorem, Verdict]]]:
        book = Rulebook(self.statements)
        return book.rules, list(self._judge(self.statements, book))

    def _judge(
        self,
        statements: list[Axiom],
        book: Rulebook,
        seconds: float | None = None,
        progress: Watcher | None = None,
    ) -> Iterator[tuple[Theorem, Verdict]]:
        """Go through the statements in order. No search fills in an imported theorem, whose file stays as it is."""
        for statement in statements:
            if not isinstance(statement, Theorem):
                book.assume(statement)
                continue
            attempt = Attempt(statement, book, None if statement.is_imported else seconds, progress)
            with blamed(statement.file, statement.line):
                verdict = attempt.verdict(self._quote)
            book.conclude(statement, verdict)
            if verdict.proof is not None:
                vars(verdict.proof)["styles"] = self._read.styles
            yield statement, verdict

    def _relied_on(self) -> list[Axiom]:
        """List the statements, without the imported theorems on which no step of this file rests."""
        cited: set[str] = set()
        needed = []
        for statement in reversed(self._read.statements):
            if isinstance(statement, Theorem):
                if statement.is_imported and statement.name not in cited and not statement.name.endswith("_def"):
                    continue
                cited.update(citation.name for link in statement.links for citation in link.reason.cited)
            needed.append(statement)
        return needed[::-1]

    def _quote(self, diagram: Diagram) -> str:
        try:
            return self.write(diagram)
        except DiagramError:
            return str(diagram)

    def _theorem(self, name: str, chain: Iterable[WrittenStep]) -> str:
        start, *links = [(self._on_one_line(term), reason, one_way) for term, reason, one_way in chain]
        return self._spelling.theorem(name, start[0], links)

    def _on_one_line(self, term: Diagram | str) -> str:
        if isinstance(term, Diagram):
            return self.write(term)
        return " ".join(filter(None, (BEFORE_COMMENT.findall(line)[0].strip() for line in term.split("\n"))))

    def _comments(self, text: str) -> str:
        """Gather the comments from inside a theorem that is written anew."""
        comments = (line[len(BEFORE_COMMENT.findall(line)[0]) :] for line in text.split("\n"))
        return "".join(f"{comment}\n" for comment in comments if comment)

    def __repr__(self) -> str:
        return f"<Theory {self.name}: {len(self.generators):,} generators, {len(self._read.statements):,} equations>"


def _plain(text: str) -> str:
    """Give a text the form in which a file arrives."""
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
