"""Where a command's tables go: the terminal, and files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import BadParameter, Option

from cupcap.cli.console import say
from cupcap.cli.options import check_composition, check_output, destination, split_words
from cupcap.errors import FileError

if TYPE_CHECKING:
    from cupcap.experiments.reports import Report

OutputOption = Annotated[
    list[Path] | None,
    Option("--output", "-o", metavar="FILE", help="Also write .txt, .csv, .tsv, .tex or .json. May be repeated."),
]
CsvOption = Annotated[bool, Option("--csv", help="Print CSV.")]
LatexOption = Annotated[bool, Option("--latex", help="Print LaTeX tables.")]
ResamplesOption = Annotated[int, Option("--resamples", min=0, help="The bootstrap's resamples. 0 gives no intervals.")]
SeedOption = Annotated[int, Option("--seed", min=0, help="The bootstrap's seed.")]


def compositions(options: list[str] | None, *others: str) -> list[str]:
    """List the names in repeated options, each of which is a composition or one of `others`."""
    for name in (names := split_words(options)):
        if name not in others:
            check_composition(name)
    return names


class Outlet:
    """Checks, before any work, how a report is to be given."""

    def __init__(
        self,
        outputs: list[Path] | None,
        inputs: Sequence[Path | None],
        as_json: bool,
        csv: bool,
        latex: bool,
        pictures: Sequence[str] = (),
    ) -> None:
        from cupcap.experiments.reports import FORMATS

        if as_json + csv + latex > 1:
            raise BadParameter("Give only one of --json, --csv and --latex. To keep several, repeat -o.")
        self._printed = FORMATS[".json" if as_json else ".csv" if csv else ".tex" if latex else ".txt"]
        outputs = [output for output in outputs or () if destination(output)]
        for output in outputs:
            check_output(output, *inputs)
            if output.suffix.lower() not in (known := (*FORMATS, *pictures)):
                raise FileError(f'"{output.suffix or output}" names no format. The suffixes are {", ".join(known)}.')
        self.pictures = [output for output in outputs if output.suffix.lower() in pictures]
        self._tables = [output for output in outputs if output not in self.pictures]

    def give(self, report: Report) -> None:
        """Write the report's files, and print it."""
        for output in self._tables:
            report.save(output)
        say(self._printed(report).rstrip("\n"))
