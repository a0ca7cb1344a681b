import csv
import json
import shutil
import subprocess

import pytest
from rich.cells import cell_len

from cupcap import CupcapError, Report
from cupcap.experiments.reports import Estimate, ReportTable

NAMES = ["R&D_50% \\input{x}", "[1] *", "=1+1", "国立"]


def report(names=NAMES):
    rows = [{"name": name, "rho": Estimate(-0.5, -0.75, 0.25), "count": 1200} for name in names]
    return Report([ReportTable("#1 $", {"name": "Name", "rho": "ρ", "count": "Count"}, rows, ["a_b ^ c"])])


def test_columns_line_up():
    assert len(set(map(cell_len, report().text().splitlines()[2:7]))) == 1


def test_csv_splits_intervals_and_holds_no_formula():
    rows = list(csv.reader(report().csv().splitlines()))
    assert rows[0] == ["name", "rho", "rho_low", "rho_high", "count"]
    assert rows[1:4] == [[name, "-0.5", "-0.75", "0.25", "1200"] for name in (*NAMES[:2], "'=1+1")]


def test_json_has_no_infinity():
    assert json.loads(Report([ReportTable("", {}, [{"threshold": float("inf")}])]).json()) == {"threshold": None}


def test_latex_keeps_text_as_text():
    assert r"{R\&D\_50\% \textbackslash{}input\{x\}} & {\ensuremath{-}0.500 [" in report().latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(tmp_path):
    report(NAMES[:3]).save(tmp_path / "table.tex")
    (tmp_path / "main.tex").write_text(r"\documentclass{article}\begin{document}\input{table}\end{document}")
    assert subprocess.run(["pdflatex", "-interaction=batchmode", "main"], cwd=tmp_path).returncode == 0


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(CupcapError, match=r"\.xlsx"):
        report().save(tmp_path / "table.xlsx")
