"""The theories that a page can name. A typed theory imports only these, and never a file from the disk."""

from functools import lru_cache

from cupcap.errors import FileError
from cupcap.rewrite.theories.theory import Theory
from cupcap.workbench.examples import THEORIES
from cupcap.workbench.materials import Materials, shipped_files
from cupcap.workbench.work import Work, digest


class TheoryTexts:
    """A draft hides the file that was given under its name, which hides an example or a shipped theory."""

    def __init__(self, materials: Materials) -> None:
        self.given = materials.theories
        shipped = {f"{name}.rules": path.read_text(encoding="utf-8") for name, path in shipped_files().items()}
        self._built_in = THEORIES | shipped
        self._parse = lru_cache(maxsize=8)(lambda text, name, files: Theory.parse(text, name, dict(files)))

    def names(self, work: Work) -> list[str]:
        """List them, the user's own first."""
        return [*dict.fromkeys([*self.given, *work.drafts, *self._built_in])]

    def original(self, name: str) -> str | None:
        """Return a theory's text as it was before any edit in the page."""
        return self.given.get(name, self._built_in.get(name))

    def text(self, work: Work, name: str) -> str:
        """Return a theory's text."""
        if (text := work.drafts.get(name, self.original(name))) is None:
            raise FileError(f"{name} is not open. Name it on the command line, or open it in the page.")
        return text

    def write(self, work: Work, name: str, text: str) -> None:
        """Change a theory's text. One that is as it was goes on following its file."""
        work.drafts[name] = text
        if name in self.given:
            work.bases[name] = digest(self.given[name])
        if text == self.original(name):
            del work.drafts[name]

    def parsed(self, work: Work, name: str, text: str | None = None) -> Theory:
        """Read a theory, or another text in its place."""
        others = tuple(item for item in (self.given | work.drafts).items() if item[0] != name)
        theory: Theory = self._parse(self.text(work, name) if text is None else text, name, others)
        return theory

    def own_imports(self, work: Work, name: str) -> list[str]:
        """List the imports that do not come with cupcap."""
        return [*self.parsed(work, name).texts][1:]

    def code(self, work: Work, name: str) -> list[str]:
        """Write Python that sets `theory`, and needs no file."""
        lines = ["files = {"]
        for file in name, *self.own_imports(work, name):
            pieces = self.text(work, file).splitlines(keepends=True) or [""]
            lines += [f"    {file!r}: (", *(f"        {piece!r}" for piece in pieces), "    ),"]
        return [*lines, "}", f"theory = cupcap.Theory.parse(files[{name!r}], {name!r}, files)"]
