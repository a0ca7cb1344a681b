"""Tables of results, as text, CSV, LaTeX and JSON."""

import csv
import io
import json
import math
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from rich.cells import cell_len

from cupcap.backends.formulas.latex import escape
from cupcap.errors import FileError
from cupcap.io.files import StrPath, write_file

_NOTE_WIDTH = 110


class Estimate(NamedTuple):
    """A figure with its 95% interval. What is undefined is `None`."""

    value: float | None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class ReportTable:
    """Rows of results. Text and LaTeX show the keys that have `headings`; CSV and JSON have them all."""

    title: str
    headings: dict[str, str]
    rows: list[dict[str, Any]]
    notes: list[str] = field(default_factory=list)

    def cells(self) -> list[list[str]]:
        """Return the headings and then each row, as people read them."""
        return [[*self.headings.values()], *([_shown(row.get(key)) for key in self.headings] for row in self.rows)]

    def numeric(self) -> list[bool]:
        """Say which columns hold plain numbers, and so are set to the right."""
        return [not any(isinstance(row.get(key), str | list | Estimate) for row in self.rows) for key in self.headings]


@dataclass(frozen=True, repr=False)
class Report:
    """The tables of an experiment. It prints as text.

    >>> report = Report([ReportTable("Owls", {"name": "Name", "rho": "ρ"}, [{"name": "R&D", "rho": 0.5}])])
    >>> report
    Owls
    <BLANKLINE>
    Name      ρ
    R&D   0.500
    >>> report.records()
    [{'name': 'R&D', 'rho': 0.5}]
    """

    tables: list[ReportTable]

    def records(self) -> list[dict[str, Any]]:
        """Return all the rows, flat, as `pandas.DataFrame` takes them. An interval's keys end `_low` and `_high`."""
        return [dict(_flat(row)) for table in self.tables for row in table.rows]

    def text(self) -> str:
        """Return the tables in aligned columns."""
        return "\n".join(map(_text, self.tables))

    def csv(self, separator: str = ",") -> str:
        """Return one table with all the rows."""
        records = [{key: _inert(value) for key, value in record.items()} for record in self.records()]
        keys = dict.fromkeys(key for record in records for key in record)
        writer = csv.DictWriter(file := io.StringIO(), keys, delimiter=separator, lineterminator="\n")
        writer.writeheader()
        writer.writerows(records)
        return file.getvalue()

    def latex(self) -> str:
        """Return a `table` environment for each table. They need no package."""
        return "\n".join(map(_latex, self.tables))

    def json(self) -> str:
        """Return a line of JSON for each row."""
        return "".join(json.dumps(record) + "\n" for record in self.records())

    def save(self, path: StrPath) -> None:
        """Write a file, in the format that its suffix names."""
        write_file(path, format_of(path)(self))

    def __repr__(self) -> str:
        return self.text().rstrip("\n")


REPORT_FORMATS: dict[str, Callable[[Report], str]] = {
    ".txt": Report.text,
    ".csv": Report.csv,
    ".tsv": lambda report: report.csv("\t"),
    ".tex": Report.latex,
    ".json": Report.json,
    ".jsonl": Report.json,
}


def format_of(path: StrPath) -> Callable[[Report], str]:
    """Return the way to write a report that a path's suffix names."""
    if (suffix := Path(path).suffix.lower()) not in REPORT_FORMATS:
        raise FileError(
            f'"{suffix or path}" names no format for a table. The suffixes are {", ".join(REPORT_FORMATS)}.'
        )
    return REPORT_FORMATS[suffix]


def _flat(row: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in row.items():
        if isinstance(value, Estimate):
            yield from zip((key, f"{key}_low", f"{key}_high"), value, strict=True)
        else:
            # JSON has no infinity.
            yield key, None if isinstance(value, float) and not math.isfinite(value) else value


def _inert(value: Any) -> Any:
    """Keep a spreadsheet from running a user's text as a formula."""
    if isinstance(value, list):
        return " ".join(f"{entry:.6g}" for entry in value)
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(tuple("=+-@")) else value


def _shown(value: Any) -> str:
    if isinstance(value, Estimate):
        interval = "" if value.low is None else f" [{value.low:5.2f}, {value.high:5.2f}]"
        return "" if value.value is None else f"{value.value:6.3f}{interval}"
    if isinstance(value, list):
        return " ".join(f"{entry:.2f}" for entry in value[:5])
    if isinstance(value, str):
        return " ".join(value.split())
    return "" if value is None else f"{value:.3f}" if isinstance(value, float) else f"{value:,}"


def _text(table: ReportTable) -> str:
    rows, numeric = table.cells(), table.numeric()
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]

    def line(cells: Sequence[str]) -> str:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)]
        columns = zip(cells, gaps, numeric, strict=True)
        return "  ".join(gap + cell if right else cell + gap for cell, gap, right in columns).rstrip()

    notes = [textwrap.fill(note, _NOTE_WIDTH, subsequent_indent="  ") for note in table.notes]
    return "\n".join([table.title, "", *map(line, rows), *([""] if notes else []), *notes, ""])


def _latex(table: ReportTable) -> str:
    # Lists of numbers would not fit a page.
    lists = {key for row in table.rows for key, value in row.items() if isinstance(value, list)}
    table = replace(table, headings={key: text for key, text in table.headings.items() if key not in lists})
    # The braces keep a cell's [ or * from being read as part of the line break before it.
    head, *body = (" & ".join(f"{{{escape(_signed(cell))}}}" for cell in row) + r" \\" for row in table.cells())
    columns = "".join("r" if right else "l" for right in table.numeric())
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{escape(table.title)}}}",
            rf"\begin{{tabular}}{{{columns}}}",
            *(r"\hline", head, r"\hline", *body, r"\hline"),
            r"\end{tabular}",
            *(rf"\par\smallskip {escape(note)}" for note in table.notes),
            r"\end{table}",
            "",
        ]
    )


def _signed(cell: str) -> str:
    """Give figures true minus signs, and no padding."""
    is_figure = set(cell) <= set("0123456789.,[] -") and "." in cell
    return " ".join(cell.replace("[ ", "[").split()).replace("-", "−") if is_figure else cell
