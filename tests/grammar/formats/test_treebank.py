"""Reading CoNLL-U, as people save it, and other annotation schemes."""

import csv
import gzip
import io
import unicodedata

import pytest
from hypothesis import given, strategies as st

from cupcap import CupcapError, parse, triples
from cupcap.grammar.dependency.schemes import from_version_1
from cupcap.grammar.dependency.tree_diagrams import from_tree
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.formats import treebank
from cupcap.grammar.formats.spacy_docs import from_spacy
from cupcap.grammar.formats.treebank import conllu_sentences, read_conllu
from tests.grammar.written_trees import tree

OTTERS = """\
# sent_id = 1
# text = Otters don't swim.
1|Otters|otter|NOUN|_|_|4|nsubj|_|_
2-3|don't|_|_|_|_|_|_|_|_
2|do|do|AUX|_|_|4|aux|_|_
3|n't|not|PART|_|_|4|advmod|_|_
4|swim|swim|VERB|_|_|0|root|_|SpaceAfter=No
4.1|swim|swim|VERB|_|_|_|_|4:conj|_
5|.|.|PUNCT|_|_|4|punct|_|_
""".replace("|", "\t")
CAFE = """\
1|Va|aller|VERB|_|_|0|root|_|_
2-3|au|_|_|_|_|_|_|_|_
2|à|à|ADP|_|_|4|case|_|_
3|le|le|DET|_|_|4|det|_|_
4|café|_|NOUN|_|_|1|obl|_|SpaceAfter=No
5|!|!|PUNCT|_|_|1|punct|_|_
""".replace("|", "\t")
CLEAN = f"{OTTERS}\n{CAFE}\n"


def sentences(text):
    return list(conllu_sentences(enumerate(text.split("\n"), 1)))


def reordered(text):
    rows = ("\t".join(line.split("\t")[::-1]) for line in text.split("\n") if not line.startswith("#"))
    return "# global.columns = MISC DEPS DEPREL HEAD FEATS XPOS UPOS LEMMA FORM ID\n" + "\n".join(rows)


def saved(text, **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(line.split("\t") for line in text.splitlines())
    return file.getvalue()


def test_multiword_tokens_empty_nodes_and_spans():
    (first, text, otters), (second, rebuilt, cafe) = sentences(CLEAN)
    assert (first, text, second, rebuilt) == (1, "Otters don't swim.", 11, "Va au café!")
    assert [text[start:end] for start, end in otters.spans] == otters.forms == ["Otters", "do", "n't", "swim", "."]
    assert otters.heads == [3, 3, 3, -1, 3]
    assert [rebuilt[start:end] for start, end in cafe.spans] == ["Va", "au", "au", "café", "!"]
    assert cafe.lemmas == ["aller", "à", "le", "café", "!"]


@pytest.mark.parametrize(
    "variant",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n\n", "\n").rstrip(),
        CLEAN.replace("\t", "  "),
        CLEAN.replace("\t_\n", "\t\n"),
        CLEAN.replace("nsubj", "NSUBJ").replace("NOUN", "noun"),
        "Two sentences\n" + CLEAN,
        "id\tform\tlemma\tupos\txpos\tfeats\thead\tdeprel\tdeps\tmisc\n" + CLEAN,
        unicodedata.normalize("NFD", CLEAN),
        reordered(CLEAN),
        saved(CLEAN, delimiter=","),
        saved(CLEAN, delimiter=";", quoting=csv.QUOTE_ALL),
        saved(CLEAN, delimiter="\t", quoting=csv.QUOTE_ALL),
    ],
    ids=range(15),
)
def test_files_as_people_save_them(tmp_path, variant):
    (path := tmp_path / "trees.conllu.gz").write_bytes(gzip.compress(variant.encode()))
    assert list(read_conllu(path)) == [found for _, _, found in sentences(CLEAN)]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("4\tnsubj", "9\tnsubj", 'Line 3 has the HEAD "9"'),
        ("4\taux", "_\taux", 'Line 5 has the HEAD "_"'),
        ("0\troot", "1\troot", "circle"),
        ("5\t.", "7\t.", 'Line 9 has the ID "7"'),
        ("2-3", "2-9", "ends its sentence"),
        ("\tdo\tdo\tAUX\t_\t_\t4\taux", ",do,do", "Line 5 needs 10 columns"),
        ("3\tn't", "3\t", "Line 6 has no word"),
    ],
)
def test_a_bad_sentence_names_its_line_and_the_rest_go_on(tmp_path, right, wrong, message):
    (path := tmp_path / "bad.conllu").write_text(CLEAN.replace(right, wrong, 1), encoding="utf-8")
    error, cafe = read_conllu(path)
    assert isinstance(error, CupcapError)
    assert message in str(error)
    assert "bad.conllu" in str(error)
    assert cafe.forms[0] == "Va"


def test_a_sentence_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(treebank, "MAX_SENTENCE_LINES", 6)
    (_, _, error), (_, _, cafe) = sentences(CLEAN)
    assert "limit of 6" in str(error)
    assert isinstance(cafe, Tree)


@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 3), st.text('\t\n #-._=012²ax",;', max_size=3))))
def test_damage_gives_trees_or_errors(edits):
    text = CLEAN
    for at, length, new in edits:
        text = text[:at] + new + text[at + length :]
    for _, _, found in sentences(text):
        assert isinstance(found, CupcapError) or len(from_tree(found).cod) == found.heads.count(-1)


def test_version_1_labels():
    old = "cats/NOUN/5/nsubjpass and/CONJ/1/cc dogs/NOUN/1/conj are/AUX/5/auxpass fed/VERB/0/root figs/NOUN/5/dobj"
    new = "cats/NOUN/5/nsubj:pass and/CCONJ/3/cc dogs/NOUN/1/conj are/AUX/5/aux:pass fed/VERB/0/root figs/NOUN/5/obj"
    assert from_version_1(tree(old)) == from_version_1(tree(new)) == tree(new)


CLEAR_NLP = {
    "fish/NOUN/3/nsubjpass are/AUX/3/auxpass chased/VERB/0/ROOT by/ADP/3/agent otters/NOUN/4/pobj": (
        "fish/NOUN/3/nsubj:pass are/AUX/3/aux:pass chased/VERB/0/root by/ADP/5/case otters/NOUN/3/obl:agent"
    ),
    "owls/NOUN/2/nsubj be/AUX/0/ROOT wise/ADJ/2/acomp": "owls/NOUN/3/nsubj be/AUX/3/cop wise/ADJ/0/root",
    "owls/NOUN/2/nsubj be/AUX/0/ROOT in/ADP/2/prep barns/NOUN/3/pobj": (
        "owls/NOUN/4/nsubj be/AUX/4/cop in/ADP/4/case barns/NOUN/0/root"
    ),
    "there/PRON/2/expl be/VERB/0/ROOT owls/NOUN/2/attr": "there/PRON/2/expl be/VERB/0/root owls/NOUN/2/nsubj",
    "run/VERB/0/ROOT out/ADP/1/prep of/ADP/2/prep barns/NOUN/3/pobj": (
        "run/VERB/0/root out/ADP/4/case of/ADP/4/case barns/NOUN/1/obl"
    ),
    "hide/VERB/0/ROOT because/SCONJ/1/prep of/ADP/2/pcomp rain/NOUN/2/pobj": (
        "hide/VERB/0/root because/SCONJ/4/case of/ADP/2/fixed rain/NOUN/1/obl"
    ),
    "win/VERB/0/ROOT by/ADP/1/prep eating/VERB/2/pcomp figs/NOUN/3/dobj": (
        "win/VERB/0/root by/ADP/3/mark eating/VERB/1/advcl figs/NOUN/3/obj"
    ),
    "owls/NOUN/0/ROOT ,/PUNCT/1/punct cats/NOUN/1/conj and/CCONJ/3/cc dogs/NOUN/3/conj": (
        "owls/NOUN/0/root ,/PUNCT/3/punct cats/NOUN/1/conj and/CCONJ/5/cc dogs/NOUN/1/conj"
    ),
    "it/PRON/2/nsubj froze/VERB/0/ROOT and/CCONJ/2/cc I/PRON/5/nsubj sat/VERB/2/conj and/CCONJ/5/cc ate/VERB/5/conj": (
        "it/PRON/2/nsubj froze/VERB/0/root and/CCONJ/5/cc I/PRON/5/nsubj sat/VERB/2/conj and/CCONJ/7/cc ate/VERB/5/conj"
    ),
    "barn/NN/2/nn owls/NNS/0/root that/WDT/4/nsubj hunt/VBP/2/rcmod in/IN/4/prep barns/NNS/5/pobj": (
        "barn/NOUN/2/compound owls/NOUN/0/root that/PRON/4/nsubj hunt/VERB/2/acl:relcl in/ADP/6/case barns/NOUN/4/obl"
    ),
    "owls/_/3/nsubj can/_/3/aux eat/_/0/root figs/_/3/dobj": (
        "owls/NOUN/3/nsubj can/AUX/3/aux eat/VERB/0/root figs/NOUN/3/obj"
    ),
    "who/PRON/2/attr be/AUX/0/ROOT king/NOUN/2/attr": "who/PRON/3/nsubj be/AUX/3/cop king/NOUN/0/root",
    "owls/NOUN/2/nsubj be/AUX/0/ROOT keen/ADJ/2/acomp to/PART/5/aux hunt/VERB/3/xcomp": (
        "owls/NOUN/3/nsubj be/AUX/3/cop keen/ADJ/0/root to/PART/5/mark hunt/VERB/3/xcomp"
    ),
    "Ada/PROPN/3/poss 's/PART/1/case plan/NOUN/0/ROOT to/PART/5/aux win/VERB/3/acl": (
        "Ada/PROPN/3/nmod:poss 's/PART/1/case plan/NOUN/0/root to/PART/5/mark win/VERB/3/acl"
    ),
}


@pytest.mark.parametrize("written", CLEAR_NLP)
def test_clear_nlp_gives_the_diagram_of_universal_dependencies(written):
    assert from_tree(tree(written)) == from_tree(tree(CLEAR_NLP[written]))


@pytest.mark.parametrize("written", CLEAR_NLP)
def test_a_file_may_have_the_labels_of_clear_nlp(written):
    forms, _, tags, heads, labels, _ = tree(written)
    rows = enumerate(zip(forms, tags, heads, labels, strict=True), 1)
    text = "\n".join(f"{at} {form} {form} {tag} _ _ {head + 1} {label} _ _" for at, (form, tag, head, label) in rows)
    [(_, _, found)] = sentences(text)
    assert triples(from_tree(found)) == triples(from_tree(tree(CLEAR_NLP[written])))


@pytest.mark.parametrize(("label", "message"), [("SBJ", "CoNLL 2008"), ("subj", "Surface"), ("_", '"_" is not a')])
def test_the_labels_of_another_scheme_are_refused(label, message):
    [(_, _, error)] = sentences(f"1 Owls owl NNS _ _ 2 {label} _ _\n2 hoot hoot VBP _ _ 0 ROOT _ _")
    assert message in str(error)
    with pytest.raises(CupcapError, match=message):
        from_tree(tree(f"owls/NOUN/2/{label} hoot/VERB/0/root"))


@pytest.mark.parametrize("written", CLEAR_NLP.values())
def test_a_doc_with_universal_labels_is_its_tree(written):
    spacy = pytest.importorskip("spacy")
    forms, _, tags, heads, labels, _ = given = tree(written)
    heads = [at if head < 0 else head for at, head in enumerate(heads)]
    labels = [label.replace("root", "ROOT") for label in labels]
    assert parse(spacy.tokens.Doc(spacy.vocab.Vocab(), forms, pos=tags, heads=heads, deps=labels)) == from_tree(given)


def test_spacy_docs_and_spans():
    spacy = pytest.importorskip("spacy")
    vocab = spacy.vocab.Vocab()
    doc = spacy.tokens.Doc(
        vocab,
        words=["Owls", "hoot", "\n", "Otters", "chase", "fish"],
        lemmas=["owl", "hoot", "\n", "otter", "chase", "fish"],
        pos=["NOUN", "VERB", "SPACE", "NOUN", "VERB", "NOUN"],
        heads=[1, 1, 1, 4, 4, 4],
        deps=["nsubj", "ROOT", "dep", "nsubj", "ROOT", "dobj"],
    )
    assert triples(parse(doc)) == [("owl", "hoot", None), ("otter", "chase", "fish")]
    assert [doc.text[slice(*word.span)] for word in from_spacy(doc[3:]).boxes] == ["Otters", "chase", "fish"]
    with pytest.raises(CupcapError, match="no dependency parse"):
        from_spacy(spacy.tokens.Doc(vocab, words=["Owls", "hoot"]))
    with pytest.raises(CupcapError, match="TIGER"):
        from_spacy(spacy.tokens.Doc(vocab, words=["Eulen", "rufen"], heads=[1, 1], deps=["sb", "ROOT"]))


def test_a_malformed_sentence_keeps_its_error_when_it_is_converted(tmp_path):
    (tmp_path / "bad.conllu").write_text("1 Hoot hoot VERB _ _ 2 root _ _")
    [error] = read_conllu(tmp_path / "bad.conllu")
    for convert in (from_tree, parse):
        with pytest.raises(CupcapError, match="Line 1 has the HEAD"):
            convert(error)
    with pytest.raises(CupcapError, match="Expected a Tree, not a list"):
        from_tree([error])
