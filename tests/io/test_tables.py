"""The table reader, against what the `csv` module writes."""

import csv
import io

import pytest
from hypothesis import given, strategies as st

from cupcap import CupcapError
from cupcap.io.tables import open_table

NAMES = {"left": [], "right": ["other side"]}


def table(text):
    return open_table(enumerate(text.split("\n"), 1), "owls.csv", NAMES)


def cells(text):
    return [cells for _, cells in table(text).rows]


@given(
    st.lists(st.lists(st.text('ab1 ,;|"\n', max_size=6).map("<{}>".format), min_size=3, max_size=3), max_size=5),
    st.sampled_from("\t;,|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["", "Owls\n", "Left and right, by owl\n\n", "sep=,\n# Owls\n"]),
)
def test_records_come_back_as_they_were_written(rows, separator, quoting, title):
    writer = csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([["Other Side", "note", "LEFT"], *rows])
    assert table(title + file.getvalue()).columns == {"right": 0, "left": 2}
    assert cells(title + file.getvalue()) == rows


def test_stray_quotation_marks_join_neither_cells_nor_lines():
    rows = [['"Hi," she said', "x; y"], ['"', '"'], ['"He left', "a"], ['at last"', "b"], ["c", '"d']]
    assert cells("left\tright\n" + "\n".join(map("\t".join, rows))) == rows
    assert cells('left\tright\n"a\tb"\t"c ""d"""\n"e\nf"\tg') == [["a\tb", 'c "d"'], ["e\nf", "g"]]


def test_rows_above_a_header_are_not_taken_for_a_title():
    with pytest.raises(CupcapError, match="line 2: this may be the header"):
        table("a,b\nleft,right\nc,d")
    assert cells("a,b\n\nleft,right\nc,d") == [["c", "d"]]


def test_a_cell_past_the_limit_is_refused():
    with pytest.raises(CupcapError, match=r"line 2: .* limit of 131,072"):
        cells('left,right\n"' + "owls hoot\n" * 20_000 + '",a')
