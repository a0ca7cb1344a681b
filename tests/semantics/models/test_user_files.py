"""Files of vectors and of triples, as people save them."""

import gzip
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

from cupcap import CupcapError
from cupcap.semantics.models.user_files import read_triples
from cupcap.semantics.models.vector_files import read_vectors

VALUES = np.array([[1, -2.5, 0], [0.25, 3, 4]], "<f4")
RECORDS = [word.encode() + b" " + row.tobytes() for word, row in zip(["owls", "café"], VALUES, strict=True)]
TRIPLES = [("owls", "hunt", "mice", 2.0), ("cats", "chase", "birds", 10.0)]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file.txt"):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "content",
    [
        "owls 1 -2.5 0\ncafé .25 3 4e0",
        "2 3\nowls 1 -2.5 0 \ncafé 0.25 3 4 \n",
        "\ufeff2 3\r\n\r\nowls  1 -2.5 0\r\ncafe\u0301\t0.25 3 4\r\n",
        "Vectors of 2024\n\nowls\t1\t-2.5\t0\ncafé\t0.25\t3\t4\n",
        'word,d1,d2,d3\n"owls","1","-2.5","0"\n"café","0.25","3","4"\n,,,\n',
        ",0,1,2\nowls,1,-2.5,0\ncafé,0.25,3,4\n",
        '"V1" "V2" "V3"\n"owls" 1 -2.5 0\n"café" 0.25 3 4\n',
        "owls;1;-2,5;0\ncafé;0,25;3;4\n",
        b"2 3\n" + b"\n".join(RECORDS) + b"\n",
        b"2 3\n" + b"".join(RECORDS),
    ],
)
def test_vectors_in_every_form(saved, content):
    path = saved(content)
    for words, table in map(read_vectors, (path, saved(gzip.compress(path.read_bytes()), "file.gz"))):
        assert words == {"owls": 0, "café": 1}
        assert table.dtype == np.float32
        assert (table == VALUES).all()


@pytest.mark.parametrize("separator", " \t")
def test_a_header_lets_a_word_be_anything(saved, separator):
    odd = ['"owl"', "owl", "route 66", "web 2.0", "new york", "1 000"] + [" "] * (separator == " ")
    for words in odd, odd[::-1]:
        lines = [separator.join([word, str(at), "0.5"]) for at, word in enumerate(words)]
        found, table = read_vectors(saved("\n".join([f"{len(words)} 2", *lines]), "words.vec"))
        assert {word: table[row, 0] for word, row in found.items()} == {word: at for at, word in enumerate(words)}


def test_other_cells_show_that_a_comma_marks_decimals(saved):
    assert read_vectors(saved("kids;1,250;2\ngames;0,125;1\n")).table.tolist() == [[1.25, 2], [0.125, 1]]


def test_odd_words_are_words(saved):
    odd = [",", '"', "#", ". . .", "a\xa0b", "2", ";", "nan"]
    words, table = read_vectors(saved("".join(f"{word} {at} 0.5\n" for at, word in enumerate([*odd, ","]))))
    assert {word: table[row, 0] for word, row in words.items()} == {word: at for at, word in enumerate(odd)}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a 1 2\nb 1 nan\n", 'line 2: the vector of "b" holds NaN'),
        ("a 1 2\n\nb 1 1e60\n", "line 3: .* too large"),
        ("a 1 2 3\nb 1 2\nc 1 2 3\n", 'line 2: "b" has 2 numbers, but the vectors have 3'),
        ("a 1 2\nb 1 2 3\nc 1 2 3\n", 'line 1: "a" has 2 numbers'),
        ("a 1 2\nb 1 2 3\nc 1 2\n", 'line 2: "b" has 3 numbers'),
        ("a 1 x\nb 1 2\nc 1 2\n", 'line 1: "x"'),
        ("3 2\na 1 2\nb 1 2\n", "says 3 words, but it has 2"),
        ("2 3\na 1 2\nb 1 2\n", 'line 2: "a" has 2 numbers'),
        ('word,d1,d2\nkids,"1,200",2\ngames,30.5,1\n', 'line 2: "1,200" could have decimals or thousands'),
        ("kids;1.200;2\ngames;30,5;1\n", 'line 1: "1.200" could have decimals or thousands'),
        ("2 2\na 1 2\nb 0.5 1 2\n", 'line 3: "b" has 3 numbers'),
        ("2 2\na 1 2 3\nb 1 2 3\n", 'line 2: "a" has 3 numbers'),
        ("", "no vectors"),
        ("just some words\n", "no vectors"),
        (b"2 3\n" + b"".join(RECORDS)[:-2], "says 2 words, but it has 1"),
        (b"1 1\na " + np.float32("nan").tobytes(), 'vector 1, of "a", holds NaN'),
        (b"\xba\x16\x4f\x2f\0\0", r"\.vec"),
    ],
)
def test_bad_vectors_are_placed(saved, content, message):
    with pytest.raises(CupcapError, match=message):
        read_vectors(saved(content))


@pytest.mark.parametrize(
    "content",
    [
        "owls\thunt\tmice\t2\ncats\tchase\tbirds\t10\n",
        "      2 owls hunt mice\n     10 cats chase birds\n",
        "Triples\n\nowls,hunt,mice,2\ncats, chase, birds, 10.0\n",
        'Subject, verb and object counts\n"Count";"Object";"Verb";"Subject"\r\n'
        "2;mice;hunt;owls\r\n;;;\r\n10,0;birds;chase;cats",
        "id\tsubj\tverb\tobj\tfreq\tnote\n1\towls\thunt\tmice\t2\n2\tcats\tchase\tbirds\t10\tseen\n",
        "subject verb object count\nowls hunt mice 2\nsubject verb object count\ncats chase birds 10\n",
    ],
)
def test_triples_in_every_form(saved, content):
    assert list(read_triples(saved(content))) == TRIPLES


def test_triples_whose_words_are_column_names(saved):
    rows = [("owls", "count", "mice"), ("subject", "have", "object"), ("weight", "lift", "object"), ("a", "b", "c")]
    assert list(read_triples(saved("".join("\t".join(row) + "\n" for row in rows)))) == [(*row, 1) for row in rows]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\tc\t1\na\tb\tc\tmany\n", 'line 2: .*"many" is not a number'),
        ("a\tb\tc\t1\na\tb\tc\tnan\n", "line 2: .*not a number"),
        ("a\tb\tc\t1\na\tb\tc\n", "line 2: .*missing"),
        ("a\tb\tc\t-1\n", "line 1: a count cannot be negative"),
        ("a;b;c;7\na;b;c;1.200\n", "line 2: .*decimals or thousands"),
        ("a;b;c;1,200\n", "decimals or thousands"),
        ("a,b,c\na,b,c\na,b,c,d\n", "line 3: expected 3 cells"),
        ("subject\tverb\tcount\na\tb\t1\n", 'no column "object"'),
        ("subject\tverb\tobject\ttimes\na\tb\tc\t7\n", "may be a count"),
        ("subject\tverb\tobject\n", "no triples"),
        ("verb,arg1,arg2\nhunt,owls,mice\n", "line 1: this may be a header"),
        ("\n", "no rows"),
    ],
)
def test_bad_triples_are_placed(saved, content, message):
    with pytest.raises(CupcapError, match=message):
        list(read_triples(saved(content)))


def test_a_column_of_numbers_that_may_be_the_count_is_not_ignored(saved):
    rows = "\tsubject\tverb\tobject\n7\tkids\tplay\tgames\n"
    assert list(read_triples(saved("occurrences" + rows))) == [("kids", "play", "games", 7)]
    assert list(read_triples(saved(rows))) == list(read_triples(saved("ID" + rows))) == [("kids", "play", "games", 1)]
    with pytest.raises(CupcapError, match='"seen" may be a count'):
        list(read_triples(saved("seen" + rows)))


PIECES = [
    *' \t\n\r,;"|-.\0e',
    "1",
    "2",
    "0",
    "a",
    "nan",
    "verb",
    "subject",
    "object",
    "count",
    "٣",
    "²",
    "1_0",
    "\n1 2\n",
]


@settings(max_examples=300, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.binary(max_size=30).map(b"1 2\n".__add__))
def test_any_file_gives_a_result_or_a_clear_error(saved, content):
    path = saved(content)
    with suppress(CupcapError):
        words, table = read_vectors(path)
        assert np.isfinite(table).all() and max(words.values()) < len(table)
    with suppress(CupcapError):
        assert all(verb and count >= 0 for _, verb, _, count in read_triples(path))


@pytest.mark.parametrize("text", ["owls\tabout 1\t2\nmice\t3\t4\nbats\t5\t6\n", "\t0.5\t2\n\t3\t4\n"])
def test_a_stray_or_empty_cell_does_not_become_part_of_a_word(tmp_path, text):
    (tmp_path / "v.tsv").write_text(text)
    with pytest.raises(CupcapError, match="line 1"):
        read_vectors(tmp_path / "v.tsv")


def test_a_column_of_counts_is_no_dimension(tmp_path):
    (path := tmp_path / "vectors.csv").write_text("word,Count,d1,d2\nowls,500,0.1,0.2\n")
    with pytest.raises(CupcapError, match='"Count" may be no part'):
        read_vectors(path)
