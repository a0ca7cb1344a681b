import bz2
import gzip
import json
import lzma
import unicodedata

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import CupcapError
from cupcap.semantics.building import corpus
from cupcap.semantics.building.corpus import corpus_files, read_chunks
from cupcap.semantics.building.shards import Shard, make_shard

PARAGRAPHS = ["Owls hunt mice in the café.", "Foxes & wolves howl."]
PLAIN = "\n".join(PARAGRAPHS) + "\n"
WIKI = (
    '<doc id="1" url="x" title="Owls &amp; co">\nOwls & co\n\n'
    "Owls hunt mice in the café.\nFoxes &amp; wolves howl.<br>\n\n</doc>\n"
)
FORMS = {
    "plain.txt": PLAIN.encode(),
    "windows.txt": ("\ufeff" + PLAIN.replace("\n", " \r\n\r\n")).encode(),
    "decomposed.txt": unicodedata.normalize("NFD", PLAIN).encode(),
    "plain.txt.gz": gzip.compress(PLAIN.encode()),
    "wiki_00.bz2": bz2.compress(WIKI.encode()),
    "wiki.xz": lzma.compress(WIKI.encode()),
    "wiki_01": json.dumps({"id": "1", "title": "Owls", "text": PLAIN}).encode(),
}


def read(*paths):
    return [item for chunk in read_chunks(corpus_files(paths)) for item in chunk]


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_paragraphs(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name])
    assert read(tmp_path / name) == PARAGRAPHS


def test_a_link_may_end_inside_a_word(tmp_path):
    line = 'Owls eat &lt;a href="vole"&gt;vole&lt;/a&gt;s and [[rat]]s.<br>Foxes howl.'
    (tmp_path / "wiki").write_text(f'<doc id="1" title="Owls">\n{line}\n</doc>')
    assert read(tmp_path / "wiki") == ["Owls eat voles and rats. Foxes howl."]


def test_wrapped_lines_are_joined_but_whole_lines_are_not(tmp_path):
    wrapped = ["The old farmer who owns the orchard by the river sells", "ripe apples at the market."]
    alone = ["dogs chase cats", "the old farmer who owns the orchard by the river sells apples", "cats chase mice"]
    (tmp_path / "a.txt").write_text("\n".join(wrapped + alone))
    assert read(tmp_path / "a.txt") == [" ".join(wrapped), *alone]


def test_one_endless_line_is_cut_between_words(tmp_path):
    (tmp_path / "a.txt").write_text("owls hoot " * 30_000)
    pieces = read(tmp_path / "a.txt")
    assert max(map(len, pieces)) <= corpus.PARAGRAPH_CHARACTERS + 1
    assert [word for piece in pieces for word in piece.split()] == ["owls", "hoot"] * 30_000


def test_a_folder_stands_for_its_visible_files(tmp_path):
    for name in ("AB/wiki_00", "AA/wiki_00", ".git/config"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(name)
    assert read(tmp_path) == ["AA/wiki_00", "AB/wiki_00"]


def test_treebanks_are_known_by_their_rows_and_mix_with_text(tmp_path, treebank):
    (tmp_path / "a").write_text(PLAIN)
    (tmp_path / "b").write_bytes(treebank.path.read_bytes())
    text, trees = read_chunks(corpus_files([tmp_path]))
    assert text == PARAGRAPHS
    assert [tree.lemmas[:-1] for tree in trees] == treebank.sentences


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"caf\xe9", "not UTF-8"),
        ("a.txt", b"PK\x03\x04\x00\x00", "not text"),
        ("a.gz", gzip.compress(PLAIN.encode() * 99)[:-20], "Cannot read"),
        ("a.bz2", bz2.compress(b'<mediawiki xmlns="x">\n<page>'), "WikiExtractor on it"),
        ("a.txt", b"<!DOCTYPE html>\n<p>Owls hoot.", "HTML"),
        ("a.json", b'[\n  {\n    "text": "Owls hoot."\n  }\n]', "JSON array"),
        ("a.json", b'{\n  "text": "Owls hoot."\n}', "line 1"),
        ("a.json", b'{"text": "Owls hoot."}\n{"text": 3}', "line 2"),
        ("a.conllu", b"1\towls\towl\tNOUN\t_\t_\t0\troot\t_\t_\n\n1\towls\towl\tNOUN\t_\t_\t7\tobj\t_\t_", "line 3"),
    ],
)
def test_bad_files_name_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(CupcapError, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("words", "stop"),
    [("தமிழ் மொழி", "."), ("আমি বাংলায়", "।"), ("می\u200cخواهم بروم", "؟"), ("猫 走る", "。"), ("owls don't", "!")],
)
def test_unparsed_words_keep_their_marks_and_sentences_their_ends(words, stop):
    shard = Shard.from_bytes(make_shard([f"{words}{stop} {words}"], parse=False))
    assert [shard.forms[kind] for kind in shard.kinds] == words.split() * 2
    assert shard.lengths.tolist() == [2, 2]


PARTS = ['<doc title="', "</doc>", '{"text": "', '"}', "\\ud800", "\n", "\t", "_", "1", "&#0;", "<", ">", "Owls ", "."]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PARTS) | st.text(max_size=4), max_size=25).map("".join))
def test_any_text_gives_shards_or_an_error(tmp_path, text):
    (tmp_path / "a").write_text(text)
    try:
        shards = [Shard.from_bytes(make_shard(chunk, parse=False)) for chunk in read_chunks([tmp_path / "a"])]
    except CupcapError:
        return
    assert all(shard.lengths.sum() == len(shard.kinds) for shard in shards)
