"""Lexicon files, clean and as people save them."""

import gzip
from contextlib import suppress

import pytest
from hypothesis import given, strategies as st

from cupcap import Lexicon, Ty
from cupcap.errors import FileError

EXPECTED = Lexicon({"café": "name", "hoot": ["n.r @ s", "n"]}, [("name", "n")])


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("lexicons") / "lexicon.txt"

    def read(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Lexicon.load(path)

    return read


@pytest.mark.parametrize(
    "content",
    [
        "# Owls\ncafé: name\nhoot: n.r @ s\nhoot: n\nname <= n\n",
        "\ufeffcafe\u0301 :name  \r\n\r\n  hoot:\tn -> s # a verb: intransitive\r\nhoot: n #noun\r\nhoot: n\r\nname≤n",
        "Owl words\n\ncafé: name\nhoot: n.r @ s\nhoot: n\nname <= n  # names: nouns\n",
        "café\tname\nhoot\tn\\s\nhoot\tn\nname <= n",
        'My lexicon;\n;\nType;Word\n"name";"café"\nn.r @ s;hoot\nn;hoot\nname <= n;',
        'word,note,type\ncafé,"a place: small, warm",name\nhoot,,n.r @ s\nhoot,,n\nname <= n,,',
        '"café: name"\n"hoot: n.r @ s",\nhoot: n;;\n"name <= n"',
        '"café": "name"\n"hoot": "n.r @ s"\n"hoot": "n"\nname <= n',
        gzip.compress("café: name\nhoot: n.r @ s\nhoot: n\nname <= n".encode()),
    ],
)
def test_each_way_of_saving_gives_the_same_lexicon(load, content):
    assert load(content) == EXPECTED


def test_words_may_hold_the_separators(load):
    words = ["10:30", ":", ",", ";", '"', "C#", "<=", "a,b", "word"]
    assert list(load("".join(f"{word}: n\n" for word in words))) == words


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("owls: n\n\nhoot: n.r @", "line 3: Cannot read the type"),
        ("owls: n\nhoot n.r @ s", 'line 2: Expected "word: type"'),
        ("owls n\nhoot: n.r @ s", 'line 1: Expected "word: type"'),
        ("hoot n.r @ s\nowls: n", 'line 1: Expected "word: type"'),
        ("owls:\nhoot: n", "line 1"),
        ("owls: n\nhoot: n, n.r @ s", "line 2"),
        ("a <= b\nb <= a", "line 2: b <= a makes a cycle"),
        ("# nothing", "lists no words"),
    ],
)
def test_a_malformed_line_is_named(load, content, message):
    with pytest.raises(FileError, match=message):
        load(content)


def test_repr_evaluates_back():
    assert eval(repr(EXPECTED), {"Lexicon": Lexicon, "Ty": Ty}) == EXPECTED


@given(st.lists(st.sampled_from([*'ns:,;"#\t\n ()\0', "word", "type", "<=", "->", ".r"])).map("".join) | st.text())
def test_any_file_is_a_lexicon_or_an_error(load, content):
    with suppress(FileError):
        assert all(load(content).values())


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_spreadsheets_other_columns_may_hold_anything(tmp_path, separator):
    rows = ["note|word|type|source", "a <= b|owls|n|see: birds", "|hoot|n.r @ s|", "name <= n|||"]
    (tmp_path / "lexicon.csv").write_text("\n".join(rows).replace("|", separator))
    assert Lexicon.load(tmp_path / "lexicon.csv") == Lexicon({"owls": "n", "hoot": "n.r @ s"}, [("name", "n")])
