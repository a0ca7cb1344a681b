"""Reading every input format through one door."""

import gzip
import io
import json
import sys
from contextlib import suppress
from itertools import count, islice

import pytest
from hypothesis import given, strategies as st

from cupcap import CupcapError, Diagram, parse
from cupcap.errors import FileError
from cupcap.grammar.inputs import FORMATS, Item, parse_items, read_diagrams, read_items

WORDS = {"owls": "n", "hoot": "n.r @ s"}
SENTENCE = parse("owls hoot", WORDS)
CONLLU = "# text = owls hoot\n1\towls\towl\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\thoot\thoot\tVERB\t_\t_\t0\troot\t_\t_\n\n"
AUTO = "ID=1, Prob=-0.2\n(<T S 1 2> (<L NP _ _ owls NP>) (<L S\\NP _ _ hoot S\\NP>) )\n"
PMB = "ccg(1,\n ba(s,\n  t(np, 'owls', []),\n  t(s\\np, 'hoot', []))).\n\n"
PRETTY = json.dumps(json.loads(SENTENCE.to_json()), indent=0) + "\n"
# For each kind of file: its suffix, what goes at its top, a good item and a bad one.
FILES = {
    "text": (".txt", "", "owls hoot\n", "owls glorp\n"),
    "table": (".csv", "Night sounds;\nID;Sentence\n", '1;"owls hoot"\n', "2;owls;hoot\n"),
    "conllu": (".conllu", "", CONLLU, CONLLU.replace("\t2\t", "\t9\t")),
    "auto": (".auto", "", AUTO, AUTO.replace(") )", ")")),
    "auto without a parse": (".auto", "", AUTO, "ID=2\n"),
    "pmb": (".parse.tags", ":- op(601, xfx, (/)).\n% owls\n", PMB, PMB.replace("))).", ")")),
    "json lines": (".jsonl", "", SENTENCE.to_json() + "\n", SENTENCE.to_json()[:30] + "\n"),
    "json": (".json", "", PRETTY, PRETTY.replace("cupcap-", "")),
}


@pytest.mark.parametrize("door", ["suffix", "content", "compressed", "standard input"])
@pytest.mark.parametrize(("suffix", "top", "good", "bad"), FILES.values(), ids=FILES)
def test_a_bad_item_keeps_its_row(tmp_path, monkeypatch, door, suffix, top, good, bad):
    content = ("\ufeff" + top + good + bad + good).replace("\n", "\r\n").encode()
    path = tmp_path / {"suffix": f"a{suffix.upper()}", "compressed": f"a{suffix}.gz"}.get(door, "a")
    path.write_bytes(gzip.compress(content) if door == "compressed" else content)
    if door == "standard input":
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(content))))
    first, second, third = read_diagrams("-" if door == "standard input" else path, WORDS)
    assert first.value == third.value == SENTENCE
    assert first.text == third.text == "owls hoot"
    assert isinstance(second.value, CupcapError)
    assert (top + good).count("\n") < second.line <= (top + good + bad).count("\n")


@pytest.mark.parametrize(
    "line", ["{owls} hoot", "#owls hoot", "1 2 3 4 5 6 7 8 9 10", "ID=owls hoot", "text", "Text, please.", "(<3) owls"]
)
def test_odd_sentences_are_still_sentences(tmp_path, line):
    (tmp_path / "a.txt").write_text(f"{line}\n \nowls hoot  \n")
    assert list(read_items(tmp_path / "a.txt")) == [(1, line, line), (3, "owls hoot", "owls hoot")]


def test_a_table_without_a_heading_has_one_column(tmp_path):
    (tmp_path / "a.csv").write_text('"owls, too,\nhoot"\n,\nowls hoot,\nowls,hoot\n"owls')
    items = list(read_items(tmp_path / "a.csv"))
    assert items[:2] == [(1, "owls, too, hoot", "owls, too, hoot"), (4, "owls hoot", "owls hoot")]
    assert [(item.line, type(item.value)) for item in items[2:]] == [(5, FileError), (6, str)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", 'pair_ID\tsentence_A\tsentence_B\tscore\n1\t"owls hoot\tfrogs croak\t2\n2\t"a b"\tc d\t3'),
        ("a.csv", 'Sentence 1,Sentence 2\n"""owls hoot",frogs croak\na b,c d'),
        ("a.tsv", '"owls hoot\tfrogs croak\na b\tc d'),
    ],
)
def test_a_table_of_pairs_gives_both_sentences(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert [item.value for item in read_items(tmp_path / name)] == ['"owls hoot', "frogs croak", "a b", "c d"]


def test_a_format_can_be_forced(tmp_path):
    (tmp_path / "a.auto").write_text("owls hoot")
    assert [item.value for item in read_items(tmp_path / "a.auto", "text")] == ["owls hoot"]
    with pytest.raises(FileError, match="The formats are text"):
        read_items(tmp_path / "a.auto", "xml")


def test_an_endless_stream_is_parsed_as_it_comes():
    items = parse_items((Item(line, "owls hoot", "owls hoot") for line in count(1)), WORDS)
    assert next(islice(items, 1500, None)) == (1501, "owls hoot", SENTENCE)


def test_an_english_sentence_that_misses_the_target_fails_alone():
    texts = ["Owls hoot.", "", "Frogs croak."]
    values = [item.value for item in parse_items([Item(1, text, text) for text in texts], target="s")]
    assert [isinstance(value, CupcapError) for value in values] == [False, True, False]


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("inputs") / "a"


@given(st.sampled_from(list(FILES.values())), st.sampled_from([None, *FORMATS]), st.data())
def test_any_damage_gives_diagrams_and_errors(scratch, file, format, data):
    text = file[1] + file[2] * 2
    start, size = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 5))
    scratch.write_bytes(
        (text[:start] + data.draw(st.text('\n\t\0,"(){}1', max_size=3)) + text[start + size :]).encode()
    )
    with suppress(FileError):
        items = read_diagrams(scratch, WORDS, format=format)
        assert all(isinstance(item.value, Diagram | CupcapError) for item in items)


@pytest.mark.parametrize(
    "text, pairs",
    [
        ('id,review\n1,owls hoot\n2,"frogs croak, loudly"\n', False),
        ("review;stars\nowls hoot;5\n", False),
        ("1\towls hoot\n2\tfrogs croak\n", False),
        ("Sentence\nowls hoot\n", False),
        ("first\tsecond\nowls hoot\tfrogs croak\n", True),
        ("1\towls hoot\n2\tfrogs croak\n", True),
    ],
)
def test_a_text_that_is_laid_out_as_a_table_is_not_read_as_lines(tmp_path, text, pairs):
    (path := tmp_path / "rows.txt").write_text(text)
    with pytest.raises(FileError, match=r"--column.*--format text"):
        list(read_items(path, pairs=pairs))
    assert len(list(read_items(path, "text", pairs=pairs))) == text.count("\n") * (1 + pairs)


def test_prose_with_commas_is_no_table(tmp_path):
    (path := tmp_path / "prose.txt").write_text('"Yes," she said; he left\nIt cost 1,200, or so; no\n')
    assert len(list(read_items(path))) == 2


def test_a_pair_does_not_reach_over_the_blank_line_between_pairs(tmp_path):
    (path := tmp_path / "pairs.txt").write_text("a b\nc d\n\ne f\ng h\n")
    assert len(list(read_items(path, pairs=True))) == 4
    path.write_text("a b\nc d\n\ne f\n\ng h\ni j\n\nk l\n")
    with pytest.raises(FileError, match="line 4: blank lines part the pairs"):
        list(read_items(path, pairs=True))
