"""Output row i belongs to record i, or the reader says which option would settle its doubt."""

import pytest

from cupcap import CupcapError, read_diagrams
from cupcap.grammar.inputs import read_items

A, B, C, D = "Dogs chase cats", "cats chase dogs", "Kids play games", "Children play sports"


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.csv", **options):
        (path := tmp_path / name).write_bytes(text.encode())
        return [item.value if isinstance(item.value, str) else None for item in read_items(path, **options)]

    return read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('text,label\r\n"' + "owls\n" * 99 + f'",a\r\n{C},b\r\n', [" ".join(["owls"] * 99), C]),
        (f'text\r\n{A}\r\n""\r\n{C}\r\n', [A, None, C]),
        (f"id,text\n1,{A}\n2,\n,\n3,{C}\n", [A, None, C]),
        (f"Owls\n\nSentence\n{A}, too\ntext\n", [f"{A}, too", "text"]),
        (f"Sentences\nid;text\n1;{A}\n", [A]),
        (f"Sentences, batch two\n\nlabel,text\nyes,{A}\n", [A]),
        (f"Sentence B\tSentence A\n{B}\t{A}\n", [A, B]),
        (f'text,\n{A},\n"{C}, too",\n', [A, f"{C}, too"]),
        (f"sep=,\ntext\n{A}\n", [A]),
        (f'text\n{A},1\n"{A},{B}"\n', [None, f"{A},{B}"]),
        (f"{A}\n{A},{B}\n{C}\n{D}\n", [A, None, C, D]),
        (f"{A}\n{C}\n", [A, C]),
    ],
)
def test_each_record_gives_one_row(read, text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "doubt", "options", "expected"),
    [
        (f"review\n{A}\n{C}\n", "--column.*--no-header", {"column": "Review"}, [A, C]),
        (f"movie review\n{A}\n", "--column.*--no-header", {"header": False}, ["movie review", A]),
        (f"What they wrote\n{A}.\n", "--column.*--no-header", {"column": "what they wrote"}, [f"{A}."]),
        (f"{A}\ntext\n{C}\n", "line 2.*--no-header", {"header": False}, [A, "text", C]),
        (f"My owls\ntext\n{C}\n", "line 2.*--column", {"column": "text"}, [C]),
        (f"id,review\n1,{A}\n", '"id", "review". Give --column', {"column": "review"}, [A]),
        (f"1,{A}\n0,{C}\n", "--column", {"column": 2}, [A, C]),
        (f"text,sentence\n{A},{C}\n", "--column", {"column": 2}, [C]),
        (f"sentence1,sentence2,text\n{A},{B},x\n", "--column", {"column": ["sentence2", 1]}, [B, A]),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(read, text, doubt, options, expected):
    with pytest.raises(CupcapError, match=doubt):
        read(text)
    assert read(text, **options) == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"column": "reviews"}, 'no header with "reviews"'),
        ({"column": 3}, "no column 3"),
        ({"column": "review", "header": False}, "its place"),
        ({"column": "review", "format": "text"}, "is for tables"),
    ],
)
def test_a_column_that_is_not_there_is_refused(read, options, message):
    with pytest.raises(CupcapError, match=message):
        read(f"id,review\n1,{A}\n", **options)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.csv", f"sentence1,sentence2,text\n{A},{B},note one\n{C},{D},note two\n", [A, B, C, D]),
        ("a.txt", f"pair id,premise,hypothesis\n1,{A},{B}\n2,{C},{D}\n", [A, B, C, D]),
        ("a.txt", f"Pairs for Monday\n{A}\t{B}\n{C}\t{D}\n", ["Pairs for Monday", None, A, B, C, D]),
        ("a.tsv", f"{A}\t\n{C}\t{D}\n", [A, None, C, D]),
        ("a.txt", f"{A}\t\n\t{B}\n{C}\t{D}\n{A}\t{B}\t4\n", [A, None, None, B, C, D, None, None]),
        ("a.txt", f"{A}\n{B}\n\n{C}\n", [A, B, C, None]),
        ("a.csv", f"{A};{B}\n{C};{D}\n", [A, B, C, D]),
        ("a.csv", f"text\n{A}\n{B}\n", [A, B]),
    ],
)
def test_a_row_is_never_paired_with_the_next(read, name, text, expected):
    assert read(text, name, pairs=True) == expected


@pytest.mark.parametrize(
    ("name", "text", "doubt", "options"),
    [
        ("a.csv", f"id,text,other\n1,{A},{B}\n2,{C},{D}\n", "--column for each", {"column": ["text", "other"]}),
        ("a.txt", f"4\t{A}\t{B}\n5\t{C}\t{D}\n", "--column twice", {"column": [2, 3]}),
        ("a.txt", f"{A}, {B}\n{C}, {D}\n", "--format table --no-header", {"format": "table", "header": False}),
        ("a.txt", f"{A};{B}\n{C};{D}\n", "--format table --no-header", {"format": "table", "header": False}),
    ],
)
def test_doubtful_pairs_are_refused(read, name, text, doubt, options):
    with pytest.raises(CupcapError, match=doubt):
        read(text, name, pairs=True)
    assert read(text, name, pairs=True, **options) == [A, B, C, D]


@pytest.mark.parametrize(
    "heading",
    ["What the customer said", "Did you like it?", "In a few words:", "Comments from our guests", "Reason for Leaving"],
)
def test_a_long_heading_is_not_taken_for_a_sentence(read, heading):
    with pytest.raises(CupcapError, match=r"--column.*--no-header"):
        read(f"{heading}\n{A}\n{C}\n")
    assert read(f"{heading}\n{A}\n{C}\n", column=heading) == [A, C]
    assert read(f"{heading}\n{A}\n{C}\n", "a.txt") == [heading, A, C]


def test_a_question_among_questions_is_no_heading(read):
    questions = ["What do dogs chase?", "Who plays games?", "Do owls hoot?"]
    assert read("\n".join(questions)) == questions


@pytest.mark.parametrize(
    "lines",
    [
        ["When it rains, dogs bark", "If it snows, cats sleep"],
        [f"{A}, and cats run", f"{C}, but adults work"],
        ["Last night, dogs barked", "In the park, kids play"],
        ["The big, red dog barks", "I like Ada, who sings"],
        [f"{A}, {B}", C],
    ],
)
def test_sentences_with_commas_are_paired_line_by_line(read, lines):
    assert read("\n".join(lines), "a.txt", pairs=True) == lines


def test_a_late_pair_among_single_lines_is_refused(read):
    with pytest.raises(CupcapError, match="line 2001: this has a tab"):
        read(f"{A}\n" * 2000 + f"{A}\t{B}\n", "a.txt", pairs=True)


def test_the_library_takes_the_options_too(tmp_path):
    (tmp_path / "a.txt").write_text("1|owls\n")
    [item] = read_diagrams(tmp_path / "a.txt", {"owls": "n"}, column=2, header=False)
    assert item.value.boxes[0].name == "owls"
