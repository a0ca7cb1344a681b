import subprocess
import sys
from itertools import islice, repeat
from unicodedata import normalize

import pytest
from hypothesis import given, settings, strategies as st

from cupcap.errors import FileError, ParseError
from cupcap.grammar.english import alternatives, analyse
from cupcap.grammar.english.network import BiLstm
from cupcap.grammar.english.texts import MAX_SENTENCE_TOKENS

FARMER = "The old farmer who owns the orchard sells ripe apples."


def tree_of(text):
    [[tree]] = analyse([text])
    return tree


def clause(tree):
    """The lemmas of the root's subject, the root and its object."""
    root = tree.heads.index(-1)
    roles = {r: lemma for r, lemma, h in zip(tree.relations, tree.lemmas, tree.heads, strict=True) if h == root}
    return " ".join(filter(None, [roles.get("nsubj"), tree.lemmas[root], roles.get("obj")])).lower()


def assert_well_formed(tree, text):
    assert len({len(column) for column in tree}) == 1
    assert [normalize("NFC", text[start:end]) for start, end in tree.spans] == tree.forms
    assert all(tree.lemmas)
    assert [head == -1 for head in tree.heads] == [relation == "root" for relation in tree.relations]
    reached = [tree.heads.index(-1)]
    for token in reached:
        reached += [child for child, head in enumerate(tree.heads) if head == token]
    assert sorted(reached) == list(range(len(tree.forms)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (FARMER, "farmer sell apple"),
        ("otters chase fish", "otter chase fish"),
        ("dogs chase cats", "dog chase cat"),
        ("happy kids play games", "kid play game"),
        ("men kill cute dogs", "man kill dog"),
        ("programme faces difficulty", "programme face difficulty"),
        ("man drew sword", "man draw sword"),
        ("agent sell property", "agent sell property"),
        ("owls hoot", "owl hoot"),
        ("The wugs glorped a snarf.", "wug glorp snarf"),
        ("Council Backs Plan To Reopen Harbour After Storm", "council back plan"),
        ("COUNCIL BACKS PLAN TO REOPEN HARBOUR AFTER STORM", "council back plan"),
        ("“We’re late,” said the driver.", "driver say"),
        ("The shop at https://example.org/a?b=1 sold 1,200 hats.", "shop sell hat"),
        ("• Visitors need a ticket", "visitor need ticket"),
    ],
)
def test_subjects_and_objects(text, expected):
    assert clause(tree_of(text)) == expected


def test_a_relative_clause_with_a_gap():
    tree = tree_of("games that kids play")
    assert (tree.heads, tree.relations) == ([-1, 3, 3, 0], ["root", "obj", "nsubj", "acl:relcl"])


@pytest.mark.parametrize("negation", ["don't", "don’t", "do n't"])
def test_contractions_parse_as_the_full_words_do(negation):
    assert tree_of(f"Otters {negation} chase herons.")[1:5] == tree_of("Otters do not chase herons.")[1:5]


def test_decomposed_accents_parse_as_composed_ones_do():
    tree = tree_of("Zoe\u0308 loves cafe\u0301s")
    assert tree[:5] == tree_of("Zoë loves cafés")[:5]
    assert tree.spans == [(0, 4), (5, 10), (11, 17)]


def test_each_text_gets_its_own_trees_whatever_is_in_the_batch():
    texts = ["owls hoot", "", f"{FARMER} Dogs don't mind.", " \n", "Yes", "kids play games in parks"]
    together = list(analyse(texts))
    assert together == [next(analyse([text])) for text in texts]
    assert [len(trees) for trees in together] == [1, 0, 2, 0, 1, 1]


def test_sentences_that_are_already_split_stay_whole():
    assert [len(trees) for trees in analyse(["Owls hoot. Frogs croak."], split=False)] == [1]


def test_an_endless_stream_is_read_lazily(monkeypatch):
    monkeypatch.setattr("cupcap.grammar.english.texts.WINDOW_TOKENS", 20)
    assert list(islice(analyse(repeat("owls hoot")), 30)) == [[tree_of("owls hoot")]] * 30
    assert next(analyse(repeat(""))) == []


def test_a_sentence_of_200_words_is_one_tree():
    text = ", and ".join(["the old farmer sells ripe apples in town"] * 23)
    assert_well_formed(tree := tree_of(text), text)
    assert tree.relations.count("nsubj") == 23


def test_an_overlong_sentence_is_cut_at_punctuation():
    text = "the old farmer sells ripe apples, " * 70
    [trees] = analyse([text])
    assert [len(tree.forms) for tree in trees] == [MAX_SENTENCE_TOKENS // 7 * 7, 490 - MAX_SENTENCE_TOKENS // 7 * 7]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text() | st.sampled_from([*FARMER.split(), "\ud800", "-", "'s", "ing", "ies"])).map(" ".join))
def test_any_text_gives_well_formed_trees(text):
    for trees in [*analyse([text]), *islice(alternatives(text), 3)]:
        for tree in trees:
            assert_well_formed(tree, text)


def test_alternatives_start_with_the_best_and_differ():
    text = "Owls hoot. Kids play games in parks."
    found = list(islice(alternatives(text), 6))
    assert found[0] == next(analyse([text]))
    assert len({repr(trees) for trees in found}) == len(found) > 1
    assert {1, 2} <= {second.heads[4] for _, second in found}


def test_the_tree_adapts_to_a_fixed_tag():
    [flying], [liking] = (next(alternatives("time flies like an arrow", {2: tag})) for tag in ("ADP", "VERB"))
    assert (flying.tags[2], flying.relations[2]) == ("ADP", "case")
    assert (liking.tags[2], liking.relations[2], liking.relations[4]) == ("VERB", "root", "obj")


def test_a_fixed_tag_holds_in_every_alternative():
    found = list(islice(alternatives("Owls hoot. They saw her duck.", {6: "VERB"}), 10))
    assert {second.tags[3] for _, second in found} == {"VERB"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: alternatives("owls hoot", {1: "VB"}), "'VB' is not a universal part of speech"),
        (lambda: alternatives("owls hoot", {2: "VERB"}), "no token 2"),
        (lambda: list(analyse("owls hoot")), "in a list"),
        (lambda: list(analyse([None])), "not NoneType"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ParseError, match=message):
        call()


def test_damaged_weights_say_so(tmp_path):
    (path := tmp_path / "weights.safetensors").write_text("not weights")
    with pytest.raises(FileError, match="Reinstall"):
        BiLstm(path)


def test_parsing_needs_no_network_and_no_heavy_library():
    script = """
import sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit(event))
from cupcap.grammar.english import analyse
[[tree]] = analyse(["otters chase fish"])
print(*tree.tags, *{"scipy", "torch", "spacy"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "NOUN VERB NOUN"
