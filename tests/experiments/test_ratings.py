from contextlib import suppress

import pytest
from hypothesis import given, strategies as st

from cupcap import CupcapError, Ty, triples
from cupcap.experiments.ratings import read_entailments, read_ratings, read_verbs
from cupcap.experiments.stimuli import diagram_of, text_of


def texts(path):
    return {
        found.kind: {(text_of(a), text_of(b)): ratings for (a, b), ratings in found.pairs.items()}
        for found in read_ratings(path)
    }


@pytest.mark.parametrize(
    ("header", "row", "kind", "a", "b"),
    [
        (
            "participant verb subject object landmark input hilo",
            "p1 hunt owl vole eat 4 HIGH",
            *("subject-verb-object", "owl hunt vole", "owl eat vole"),
        ),
        (
            "annotator subject1 verb1 object1 subject2 verb2 object2 score",
            "01 owl hunt vole cook bake pie 4",
            *("subject-verb-object", "owl hunt vole", "cook bake pie"),
        ),
        (
            "sentence_id annotator_id adj_subj subj landmark verb adj_obj obj annotator_score",
            "1 2 old owl eat hunt fat vole 4",
            *("subject-verb-object", "old owl hunt fat vole", "old owl eat fat vole"),
        ),
        ("participant verb noun landmark input", "p1 hoot owl sing 4", "subject-verb", "owl hoot", "owl sing"),
        ("verb1,object1,verb2,object2,rating", "bake,pie,eat,vole,4", "verb-object", "bake pie", "eat vole"),
        ("adj1 noun1 adj2 noun2 score", "old owl fat vole 4", "adjective-noun", "old owl", "fat vole"),
        ("pair_ID\tsentence_A\tsentence_B\trelatedness_score", "1\tA b\tC d\t4", "sentence", "A b", "C d"),
        ("sentence1,sentence2,label", "A b,C d,4", "sentence", "A b", "C d"),
        ("", "4\tA b\tC d", "sentence", "A b", "C d"),
    ],
)
def test_each_layout(write, header, row, kind, a, b):
    assert texts(write(f"{header}\n{row}\n{row.replace('4', '6')}\n")) == {kind: {(a, b): [4, 6]}}


def test_two_word_phrases_come_by_kind_with_the_object_before_the_verb(write):
    path = write(
        "participant type ver s1lemma1 s1lemma2 s2lemma1 s2lemma2 rating\n"
        "p1 verbobjects 2 pie bake vole eat 5\n"
        "p1 adjectivenouns 0 old owl fat vole 2\n"
        "p1 compoundnouns 0 barn owl field vole 3\n"
    )
    assert texts(path) == {
        "verb-object": {("bake pie", "eat vole"): [5]},
        "adjective-noun": {("old owl", "fat vole"): [2]},
        "compound-noun": {("barn owl", "field vole"): [3]},
    }
    assert read_verbs(path) == ["bake", "eat"]


def test_relative_clauses_are_wired_by_their_roles(write):
    (found,) = read_ratings(write("SBJ owl_N: bird_N that hunt_V vole_N \nOBJ pie_N: food_N that cook_N bake_V\n"))
    diagrams = [*map(diagram_of, found.clauses)]
    assert [*map(text_of, found.terms)] == ["owl", "pie"]
    assert [diagram.cod for diagram in diagrams] == [Ty("n")] * 2
    assert [*map(triples, diagrams)] == [[("bird", "hunt", "vole")], [("cook", "bake", "food")]]


def test_a_spreadsheets_file_gives_the_clean_result(write):
    saved = '\ufeffMy study\r\n\r\nSCORE;Sentence 2;Sentence 1\r\n4,5;"cafe\u0301s; bars";owls  hoot \r\n;;\r\n'
    assert texts(write(saved)) == {"sentence": {("owls hoot", "cafés; bars"): [4.5]}}


def test_other_ratings_show_that_a_comma_marks_decimals(write):
    assert texts(write("s1;s2;score\na;b;1,000\na;b;0,440\n")) == {"sentence": {("a", "b"): [1, 0.44]}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("sentence1,sentence2,score\n", "no rows"),
        ("sentence1,sentence2,score\na,b,high\n", 'line 2.*"high" is not a number'),
        ("sentence1,sentence2,score\na,,1\n", 'line 2.*"sentence 2" is empty'),
        ("sentence1,sentence2,mark\na,b,c\n", 'no column "rating"'),
        ("subject1,verb1,object1,subject2,verb2,score\na,b,c,d,e,1\n", 'no column "object 2"'),
        ("subject,verb,object,score\na,b,c,1\n", "does not say what is compared"),
        ("".join(f"{at},a,b\n" for at in range(1, 12)), "count its rows"),
        ("owls hoot\tbirds sing\n", "line 1: expected a header"),
        ("type s1lemma1 s1lemma2 s2lemma1 s2lemma2 rating\nverbs a b c d 1\n", 'line 2.*"verbs"'),
        ("SBJ a_N: b_N that c_V d_N\nIND a_N: b_N that c_V d_N\n", "line 2"),
    ],
)
def test_a_bad_file_names_the_cause(write, text, message):
    with pytest.raises(CupcapError, match=message):
        read_ratings(write(text))


def test_entailment_labels_are_words(write):
    path = write("Hypothesis,Premise,gold_label\nb,a,ENTAILMENT\nd,c,contradiction\n")
    assert read_entailments(path) == [(("a", "b"), True), (("c", "d"), False)]
    with pytest.raises(CupcapError, match='line 2: "0" is no label'):
        read_entailments(write("premise,hypothesis,label\na,b,0\n"))


CELLS = "verb verb1 verb2 subject1 subject2 obj landmark adj1 adj2 noun score label s1 s2 SBJ owl_N: yes 1 2,5 :"


@given(st.lists(st.lists(st.sampled_from([*CELLS.split(), "", '"']), max_size=7), max_size=4), st.sampled_from(" \t,"))
def test_any_table_gives_a_result_or_an_error(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_text("\n".join(map(separator.join, rows)))
    for read in read_ratings, read_entailments, read_verbs:
        with suppress(CupcapError):
            assert read(path)
