"""Reading arguments and modifiers off the wires, for words with and without a parser's notes."""

import pytest

from cupcap import (
    Box,
    Cup,
    CupcapError,
    Diagram,
    Frame,
    Id,
    Lexicon,
    Ty,
    Word,
    from_tree,
    normalize,
    parse,
    read,
    triples,
)
from tests.grammar.written_trees import tree

n, s = Ty("n"), Ty("s")
VP = n.r @ s
LEXICON = {
    **dict.fromkeys(["kids", "games", "cards", "parks", "otters", "fish", "Ada", "being"], n),
    **dict.fromkeys(["happy", "the"], n @ n.l),
    **dict.fromkeys(["do", "not", "to", "want", "often"], VP @ VP.l),
    **dict.fromkeys(["of", "'s"], n.r @ n @ n.l),
    "are": [VP @ VP.l, VP @ n.l],
    "play": [VP @ n.l, s @ n.l, VP],
    "can": s @ VP.l @ n.l,
    "sleep": VP,
    "chased": [VP, VP @ n.l],
    "chasing": VP @ n.l,
    "give": VP @ n.l @ n.l,
    "say": VP @ s.l,
    "in": VP.r @ VP @ n.l,
    "by": VP.r @ VP @ n.l,
    "who": n.r @ n @ s.l @ n,
    "whose": n.r @ n @ s.l @ n @ n.l,
    "that": n.r @ n @ n.l.l @ s.l,
    "and": [x.r @ x @ x.l for x in (n, VP, s)],
}
SENTENCES = {
    "the happy kids do not often play games in parks": ["kids play games"],
    "can kids play games": ["kids play games"],
    "play games": ["- play games"],
    "games that kids play": ["kids play games"],
    "kids who play games of cards sleep": ["kids play games", "kids sleep -"],
    "kids whose otters sleep": ["otters sleep -"],
    "kids and otters play games": ["kids play games", "otters play games"],
    "kids sleep and play games": ["kids sleep -", "kids play games"],
    "kids want to play games": ["kids want -", "kids play games"],
    "fish are chased by otters": ["otters chased fish"],
    "otters are chasing fish": ["otters chasing fish"],
    "otters are kids": ["otters are kids"],
    "kids give otters fish": ["kids give fish"],
    "kids say otters sleep": ["kids say -", "otters sleep -"],
    "Ada 's kids sleep": ["kids sleep -"],
    "kids play being": ["kids play being"],
    "happy kids": [],
}


@pytest.mark.parametrize("text", SENTENCES)
def test_triples_of_a_lexicon(text):
    diagram = parse(text, LEXICON)
    for same in (diagram, Diagram.from_json(diagram.to_json()), normalize(diagram)):
        assert [" ".join(word or "-" for word in triple) for triple in triples(same)] == SENTENCES[text]


def test_triples_with_finer_basic_types():
    lexicon = Lexicon({"the": "np @ cn.l", "owls": "cn", "eat": "x.r @ s1 @ x.l", "mice": "np"}, order=[("np", "x")])
    assert triples(parse("the owls eat mice", lexicon, target="s1")) == [("owls", "eat", "mice")]


def test_links_name_modifiers_negation_and_prepositions():
    words, links, verbs, roots = read(
        from_tree(
            tree(
                "really/ADV/2/advmod very/ADV/3/advmod old/ADJ/4/amod owls/NOUN/7/nsubj do/AUX/7/aux not/PART/7/advmod "
                "hunt/VERB/0/root in/ADP/9/case barns/NOUN/7/obl or/CCONJ/11/cc woods/NOUN/9/conj"
            )
        )
    )
    assert {f"{words[head].name} {relation} {words[other].name}" for head, relation, other in links} == {
        *("old modifier really", "old modifier very", "owls modifier old", "hunt subject owls", "hunt modifier do"),
        *("hunt negation not", "hunt preposition in", "in object barns", "in object woods"),
        *("or conjunct barns", "or conjunct woods"),
    }
    assert verbs == roots == [6]


def test_diagrams_that_are_no_sentences_have_no_triples():
    circle = Word("very", n @ n.l) >> Cup(n, n.l)
    for diagram in (Id(), Id(n), Box("f", n, n).trace(), circle):
        assert triples(diagram) == []
    with pytest.raises(CupcapError, match="Parse the text first"):
        triples("owls hoot")


def test_words_inside_a_sum_or_a_frame_are_refused():
    sentence = parse("kids sleep", LEXICON)
    for diagram in (sentence + sentence, Frame("not", Ty(), s, sentence)):
        with pytest.raises(CupcapError, match='"kids" is inside a'):
            triples(diagram)
