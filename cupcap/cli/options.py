"""The options that mean the same in every command, and what they load."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from cupcap.errors import CupcapError, FileError
from cupcap.io.files import is_open_as, is_standard_output

if TYPE_CHECKING:
    from cupcap.diagrams.diagram import Diagram
    from cupcap.grammar.pregroup.lexicon import Lexicon
    from cupcap.semantics.models.model import Model

JSON_SUFFIXES = (".json", ".jsonl")


@contextmanager
def wrong_call() -> Iterator[None]:
    """Make an error that no file or sentence is to blame for exit with status 2."""
    try:
        yield
    except CupcapError as error:
        raise BadParameter(str(error)) from error


def check_composition(name: str | None) -> str | None:
    """Refuse a name that is no composition's."""
    if name is not None:
        from cupcap.semantics.compositions import configure

        with wrong_call():
            configure(name, "vectors", cubes=False)
    return name


def _theme(name: str) -> str:
    from cupcap.render.settings import Options

    with wrong_call():
        Options(theme=name).colours  # noqa: B018
    return name


def destination(output: Path | None) -> Path | None:
    """Take `-o -` and `-o /dev/stdout` to mean no file."""
    return None if output and not output.suffix and is_standard_output(output) else output


NoLinksOption = Annotated[
    bool, Option("--no-links", help="Under a verb model, wire every word as the papers do, with no links.")
]
ModelOption = Annotated[
    Path | None,
    Option("--model", metavar="DIR", help="A folder that 'cupcap build' made. By default, the built-in English model."),
]
SeparateOption = Annotated[
    list[str] | None,
    Option("--separate", metavar="WORDS", help="Split these words' tensors into a vector for each leg: happy,play."),
]
ThemeOption = Annotated[
    str, Option("--theme", metavar="NAME", callback=_theme, help="The picture's colours: print, colour or dark.")
]
JsonOption = Annotated[bool, Option("--json", help="Print JSON, a line for each result.")]


@dataclass(frozen=True)
class GrammarOptions:
    """How sentences are parsed. Here and in the subclasses, a file is loaded when it is first needed."""

    lexicon_file: Annotated[
        Path | None,
        Option("--lexicon", metavar="FILE", help="A file of 'word: type' lines, in place of the English parser."),
    ] = None
    pins: Annotated[
        list[str] | None, Option("--pin", metavar="WORD=TYPE", help="Fix a word's type. May be repeated.")
    ] = None

    def load(self) -> None:
        """Open the files that were given, so that no sentence is blamed for a fault in one."""
        _ = self.lexicon, self.pin

    def require_parser(self) -> None:
        """Refuse plain text if these options leave no way to parse it."""

    @cached_property
    def lexicon(self) -> Lexicon | None:
        """The lexicon, or None for English."""
        from cupcap.grammar.pregroup.lexicon import Lexicon

        return None if self.lexicon_file is None else Lexicon.load(self.lexicon_file)

    @cached_property
    def pin(self) -> dict[str, list[str]] | None:
        """The types that each pinned word may have."""
        types: dict[str, list[str]] = {}
        for pin in self.pins or ():
            word, _, ty = pin.rpartition("=" if "=" in pin else ":")
            if not (word.strip() and ty.strip()):
                raise BadParameter(f"--pin takes WORD=TYPE, such as 'fish=n.r @ s', not {pin!r}.")
            types.setdefault(word.strip(), []).append(ty)
        return types or None


@dataclass(frozen=True)
class ModelOptions(GrammarOptions):
    """Where words get their meanings, too."""

    vectors: Annotated[
        Path | None,
        Option("--vectors", metavar="FILE", help="Word vectors from word2vec, GloVe or fastText, in place of a model."),
    ] = None
    triples: Annotated[
        Path | None,
        Option("--triples", metavar="FILE", help="Subject, verb, object and perhaps a count, to go with --vectors."),
    ] = None
    folder: ModelOption = None
    no_links: NoLinksOption = False

    def __post_init__(self) -> None:
        if self.folder and (self.vectors or self.triples):
            raise BadParameter("Give either --model, or --vectors and --triples.")
        if self.triples and not self.vectors:
            raise BadParameter("--triples needs --vectors.")

    def load(self) -> None:
        """Open any model that was given, too."""
        super().load()
        if self.vectors or self.folder:
            _ = self.model

    def require_parser(self) -> None:
        """A model of another language needs a lexicon."""
        if self.folder and not self.lexicon_file:
            from cupcap.semantics.embedding.sorting import require_english

            require_english(self.model.meanings)

    @cached_property
    def model(self) -> Model:
        """The model."""
        from cupcap.semantics.models.model import Model

        model = Model.from_files(self.vectors, self.triples) if self.vectors else Model.load(self.folder)
        return model.without_links() if self.no_links else model


@dataclass(frozen=True)
class Setup(ModelOptions):
    """The one way in which those meanings compose, too."""

    composition: Annotated[
        str | None,
        Option(
            "--composition",
            "-c",
            metavar="NAME",
            callback=check_composition,
            help="How words compose: copy-subject, relational, additive and others.",
        ),
    ] = None

    def expand(self, diagram: Diagram, otherwise: str | None = None) -> Diagram:
        """Expand as the given model would, or else by the given composition or `otherwise`, or else not at all."""
        if self.vectors or self.folder:
            return self.model.expand(diagram, self.composition)
        if (composition := self.composition or otherwise) is None:
            return diagram
        from cupcap.semantics.compositions import expand

        return expand(diagram, composition)


def split_words(options: list[str] | None) -> list[str]:
    """List the words of repeated options, each of which may hold several."""
    return [word for option in options or () for word in option.replace(",", " ").split()]


def check_output(output: Path | None, *inputs: Path | None) -> None:
    """Before any work, refuse an output path that cannot be written, or that is an input or lies in one."""
    if output is None:
        return
    if output.exists() and not output.is_file():
        if output.is_dir():
            raise FileError(f"Cannot write {output}: it is a folder. Name a file.")
        return
    if not (target := Path(os.path.realpath(output))).parent.is_dir():
        raise FileError(f"Cannot write {output}: there is no folder {output.parent}.")
    places = [place.stat() for place in (target, *target.parents) if place.exists()]
    for path in inputs:
        if path and path.exists() and any(os.path.samestat(path.stat(), place) for place in places):
            raise FileError(f"Writing {output} would change the input {path}. Choose another path.")
    if is_open_as(output, 0):
        raise FileError(f"Writing {output} would change the file on standard input. Choose another path.")
