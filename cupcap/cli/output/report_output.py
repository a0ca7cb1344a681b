"""Where a command's tables go: the terminal, and files."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, ClassVar

from typer import BadParameter, Option

from cupcap.cli.console import say
from cupcap.cli.options import JsonOption, check_composition, check_output, destination, split_words
from cupcap.cli.signatures import InputPaths
from cupcap.errors import FileError

if TYPE_CHECKING:
    from cupcap.experiments.reports import Report


def compositions(options: list[str] | None, *others: str) -> list[str]:
    """List the names in repeated options, each of which is a composition or one of `others`."""
    for name in (names := split_words(options)):
        if name not in others:
            check_composition(name)
    return names


@dataclass(frozen=True)
class BootstrapOptions:
    """How the intervals are found."""

    resamples: Annotated[int, Option(min=0, help="The bootstrap's resamples. 0 gives no intervals.")] = 1000
    seed: Annotated[int, Option(min=0, help="The bootstrap's seed.")] = 0


@dataclass(frozen=True)
class ReportOutput:
    """The group of options for a command that gives a report. They are checked before any work."""

    PICTURES: ClassVar[tuple[str, ...]] = ()

    inputs: InputPaths
    output: Annotated[
        list[Path] | None,
        Option("--output", "-o", metavar="FILE", help="Also write .txt, .csv, .tsv, .tex or .json. May be repeated."),
    ] = None
    csv: Annotated[bool, Option("--csv", help="Print CSV.")] = False
    latex: Annotated[bool, Option("--latex", help="Print LaTeX tables.")] = False
    as_json: JsonOption = False

    def __post_init__(self) -> None:
        from cupcap.experiments.reports import REPORT_FORMATS

        if self.as_json + self.csv + self.latex > 1:
            raise BadParameter("Give only one of --json, --csv and --latex. To keep several, repeat -o.")
        known = (*REPORT_FORMATS, *self.PICTURES)
        for path in self._files:
            check_output(path, *self.inputs)
            if path.suffix.lower() not in known:
                raise FileError(f'"{path.suffix or path}" names no format. The suffixes are {", ".join(known)}.')

    @property
    def _files(self) -> list[Path]:
        return [path for path in self.output or () if destination(path)]

    @property
    def pictures(self) -> list[Path]:
        """The files that the command is to draw."""
        return [path for path in self._files if path.suffix.lower() in self.PICTURES]

    def give(self, report: Report) -> None:
        """Write the report's tables, and print it."""
        from cupcap.experiments.reports import REPORT_FORMATS

        for path in self._files:
            if path not in self.pictures:
                report.save(path)
        printed = ".json" if self.as_json else ".csv" if self.csv else ".tex" if self.latex else ".txt"
        say(REPORT_FORMATS[printed](report).rstrip("\n"))


@dataclass(frozen=True)
class PlotOutput(ReportOutput):
    """The same, for a report that can also be drawn."""

    PICTURES = (".svg", ".png", ".pdf", ".tikz", ".html")

    output: Annotated[
        list[Path] | None,
        Option(
            "--output", "-o", metavar="FILE", help="A table (.csv .tex .json) or a plot (.svg .png .pdf). Repeatable."
        ),
    ] = None
