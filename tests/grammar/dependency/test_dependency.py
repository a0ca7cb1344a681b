"""Dependency trees to diagrams: the types of each construction, and laws that hold for any tree."""

from itertools import pairwise

import pytest
from hypothesis import given, settings, strategies as st

from cupcap import CupcapError, Diagram, Ty, parse, triples
from cupcap.grammar.dependency.tree_diagrams import from_tree
from cupcap.grammar.dependency.trees import Tree
from cupcap.grammar.reading import read
from tests.grammar.written_trees import tree

n, s = Ty("n"), Ty("s")
VP = n.r @ s
ADJ, TV, AUX, ADV = n @ n.l, VP @ n.l, VP @ VP.l, VP.r @ VP
THAT = n.r @ n @ n.l.l @ s.l


def both(x):
    return x.r @ x @ x.l


# Each word is form/tag/head/relation, with heads counted from 1. Then come the types, and the triples.
CONSTRUCTIONS = {
    "happy/ADJ/2/amod kids/NOUN/3/nsubj play/VERB/0/root games/NOUN/3/obj ./PUNCT/3/punct": (
        [ADJ, n, TV, n],
        ["kids play games"],
    ),
    "otters/NOUN/4/nsubj do/AUX/4/aux not/PART/4/advmod chase/VERB/0/root herons/NOUN/4/obj": (
        [n, AUX, AUX, TV, n],
        ["otters chase herons"],
    ),
    "kids/NOUN/2/nsubj play/VERB/0/root in/ADP/4/case parks/NOUN/2/obl by/ADP/6/case rivers/NOUN/4/nmod": (
        [n, VP, ADV @ n.l, n, both(n), n],
        ["kids play -"],
    ),
    "close/VERB/0/root doors/NOUN/1/obj": ([s @ n.l, n], ["- close doors"]),
    "try/VERB/0/root to/PART/3/mark sleep/VERB/1/xcomp": ([s @ VP.l, AUX, VP], ["- try -", "- sleep -"]),
    "we/PRON/2/nsubj promise/VERB/0/root kids/NOUN/2/iobj to/PART/5/mark play/VERB/2/xcomp": (
        [n, AUX @ n.l, n, AUX, VP],
        ["we promise kids", "we play -"],
    ),
    "we/PRON/2/nsubj tell/VERB/0/root kids/NOUN/2/iobj owls/NOUN/5/nsubj hoot/VERB/2/ccomp": (
        [n, VP @ s.l @ n.l, n, n, VP],
        ["we tell kids", "owls hoot -"],
    ),
    "acorns/NOUN/2/nsubj become/VERB/0/root oaks/NOUN/2/xcomp": ([n, TV, n], ["acorns become oaks"]),
    "we/PRON/2/nsubj hand/VERB/0/root forms/NOUN/2/obj in/ADP/2/compound:prt": ([n, TV, n, ADV], ["we hand in forms"]),
    "forms/NOUN/0/root we/PRON/3/nsubj hand/VERB/1/acl:relcl in/ADP/3/compound:prt": (
        [n, n, n.r @ n.r @ n, (n.r @ n.r @ n).r @ n.r @ n.r @ n],
        ["we hand in forms"],
    ),
    "who/PRON/4/obl:agent was/AUX/4/aux:pass Ada/PROPN/4/nsubj:pass seen/VERB/0/root by/ADP/1/case": (
        [s @ n.l.l @ s.l, s @ s.l, n, TV, ADJ],
        ["who seen Ada"],
    ),
    "dogs/NOUN/2/nsubj growl/VERB/0/root and/CCONJ/4/cc chase/VERB/2/conj cats/NOUN/4/obj": (
        [n, VP, both(VP), TV, n],
        ["dogs growl -", "dogs chase cats"],
    ),
    "do/AUX/3/aux owls/NOUN/3/nsubj hoot/VERB/0/root": ([s @ s.l, n, VP], ["owls hoot -"]),
    "otters/NOUN/4/nsubj are/AUX/4/cop shy/ADJ/4/amod mammals/NOUN/0/root": ([n, TV, ADJ, n], ["otters are mammals"]),
    "owls/NOUN/4/nsubj are/AUX/4/cop in/ADP/4/case barns/NOUN/0/root": ([n, TV, ADJ, n], ["owls are -"]),
    "is/AUX/3/cop Ada/PROPN/3/nsubj well/ADJ/0/root": ([s @ n.l @ n.l, n, n], ["Ada is well"]),
    "there/PRON/2/expl are/VERB/0/root otters/NOUN/2/nsubj": ([n, TV, n], ["otters are -"]),
    "Ada/PROPN/3/nmod:poss 's/PART/1/case dog/NOUN/4/nsubj barks/VERB/0/root": (
        [n, both(n), n, VP],
        ["dog barks -"],
    ),
    "Ada/PROPN/3/nsubj King/PROPN/1/flat wrote/VERB/0/root": ([ADJ, n, VP], ["King wrote -"]),
    "very/ADV/2/advmod old/ADJ/3/amod owls/NOUN/0/root": ([ADJ @ ADJ.l, ADJ, n], []),
    "she/PRON/2/nsubj gave/VERB/0/root him/PRON/2/iobj books/NOUN/2/obj": ([n, TV @ n.l, n, n], ["she gave books"]),
    "we/PRON/2/nsubj say/VERB/0/root that/SCONJ/5/mark owls/NOUN/5/nsubj hoot/VERB/2/ccomp": (
        [n, VP @ s.l, s @ s.l, n, VP],
        ["we say -", "owls hoot -"],
    ),
    "kids/NOUN/2/nsubj want/VERB/0/root to/PART/4/mark play/VERB/2/xcomp": (
        [n, AUX, AUX, VP],
        ["kids want -", "kids play -"],
    ),
    "we/PRON/2/nsubj want/VERB/0/root kids/NOUN/2/obj to/PART/5/mark play/VERB/2/xcomp": (
        [n, AUX @ n.l, n, AUX, VP],
        ["we want kids", "kids play -"],
    ),
    "fish/NOUN/3/nsubj:pass are/AUX/3/aux:pass chased/VERB/0/root by/ADP/5/case otters/NOUN/3/obl:agent": (
        [n, AUX, TV, ADJ, n],
        ["otters chased fish"],
    ),
    "fish/NOUN/3/nsubj:pass are/AUX/3/aux:pass caught/VERB/0/root and/CCONJ/5/cc sold/VERB/3/conj": (
        [n, AUX, VP, both(VP), VP],
        ["- caught fish", "- sold fish"],
    ),
    "kids/NOUN/0/root who/PRON/3/nsubj play/VERB/1/acl:relcl": ([n, n.r @ n @ s.l @ n, VP], ["kids play -"]),
    "games/NOUN/0/root that/PRON/4/obj kids/NOUN/4/nsubj play/VERB/1/acl:relcl": (
        [n, THAT, n, TV],
        ["kids play games"],
    ),
    "games/NOUN/0/root that/PRON/6/obj kids/NOUN/4/nsubj want/VERB/1/acl:relcl to/PART/6/mark play/VERB/4/xcomp": (
        [n, THAT, n, AUX, AUX, TV],
        ["kids want -", "kids play games"],
    ),
    "games/NOUN/0/root that/PRON/4/obj we/PRON/4/nsubj buy/VERB/1/acl:relcl and/CCONJ/6/cc play/VERB/4/conj": (
        [n, THAT, n, TV, both(TV), TV],
        ["we buy games", "we play games"],
    ),
    "men/NOUN/0/root whose/PRON/3/nmod:poss dogs/NOUN/4/nsubj bark/VERB/1/acl:relcl": (
        [n, n.r @ n @ s.l @ n @ n.l, n, VP],
        ["dogs bark -"],
    ),
    "men/NOUN/0/root whose/PRON/3/nmod:poss dogs/NOUN/5/obj we/PRON/5/nsubj feed/VERB/1/acl:relcl": (
        [n, THAT @ n.l, n, n, TV],
        ["we feed dogs"],
    ),
    "parks/NOUN/0/root that/PRON/4/obl kids/NOUN/4/nsubj play/VERB/1/acl:relcl in/ADP/2/case": (
        [n, THAT, n, VP, ADV @ n.l],
        ["kids play -"],
    ),
    "parks/NOUN/0/root that/PRON/4/obj kids/NOUN/4/nsubj play/VERB/1/acl:relcl in/ADP/4/obl": (
        [n, THAT, n, VP, ADV @ n.l],
        ["kids play -"],
    ),
    "parks/NOUN/0/root that/PRON/4/obj kids/NOUN/4/nsubj play/VERB/1/acl:relcl in/ADP/2/case": (
        [n, THAT, n, VP, ADV @ n.l],
        ["kids play -"],
    ),
    "parks/NOUN/0/root where/ADV/4/advmod kids/NOUN/4/nsubj play/VERB/1/acl:relcl": (
        [n, n.r @ n @ s.l, n, VP],
        ["kids play -"],
    ),
    "games/NOUN/0/root kids/NOUN/3/nsubj play/VERB/1/acl:relcl": ([n, n, n.r @ n.r @ n], ["kids play games"]),
    "day/NOUN/0/root kids/NOUN/3/nsubj play/VERB/1/acl:relcl": ([n, n, n.r @ n.r @ n], ["kids play -"]),
    "parks/NOUN/0/root kids/NOUN/3/nsubj play/VERB/1/acl:relcl in/ADP/3/obl": (
        [n, n, n.r @ n.r @ n, (n.r @ n.r @ n).r @ n.r @ n.r @ n],
        ["kids play -"],
    ),
    "she/PRON/2/nsubj told/VERB/0/root him/PRON/2/iobj": ([n, TV, n], ["she told him"]),
    "kids/NOUN/0/root playing/VERB/1/acl games/NOUN/2/obj": ([n, both(n), n], ["kids playing games"]),
    "what/PRON/4/obj do/AUX/4/aux kids/NOUN/4/nsubj play/VERB/0/root": (
        [s @ n.l.l @ s.l, s @ s.l, n, TV],
        ["kids play what"],
    ),
    "owls/NOUN/7/nsubj ,/PUNCT/3/punct cats/NOUN/1/conj ,/PUNCT/6/punct and/CCONJ/6/cc dogs/NOUN/1/conj "
    "hunt/VERB/0/root": ([n, both(n), n, both(n), n, VP], ["owls hunt -", "cats hunt -", "dogs hunt -"]),
    "we/PRON/2/nsubj grow/VERB/0/root and/CCONJ/4/cc sell/VERB/2/conj figs/NOUN/2/obj": (
        [n, TV, both(TV), TV, n],
        ["we grow figs", "we sell figs"],
    ),
    "we/PRON/2/nsubj sit/VERB/0/root and/CCONJ/4/cc eat/VERB/2/conj figs/NOUN/2/obj": (
        [n, VP, both(VP), TV, n],
        ["we sit -", "we eat figs"],
    ),
    "owls/NOUN/3/nsubj:pass get/AUX/3/aux:pass hurt/VERB/0/root and/CCONJ/5/cc die/VERB/3/conj": (
        [n, AUX, VP, both(VP), VP],
        ["- hurt owls", "owls die -"],
    ),
    "owls/NOUN/2/nsubj hoot/VERB/0/root ;/PUNCT/5/punct dogs/NOUN/5/nsubj bark/VERB/2/parataxis": (
        [n, VP, both(s), n, VP],
        ["owls hoot -", "dogs bark -"],
    ),
    "red/ADJ/4/amod or/CCONJ/3/cc green/ADJ/1/conj figs/NOUN/0/root": ([ADJ, both(ADJ), ADJ, n], []),
    "owls/NOUN/2/nsubj hoot/VERB/0/root every/DET/4/det night/NOUN/2/obl:unmarked": (
        [n, VP, ADV @ n.l, n],
        ["owls hoot -"],
    ),
    "kedi/NOUN/3/nsubj süt/NOUN/3/obj içer/VERB/0/root": ([n, n, n.r @ n.r @ s], ["kedi içer süt"]),
    "شرب/VERB/0/root القط/NOUN/1/nsubj الحليب/NOUN/1/obj": ([s @ n.l @ n.l, n, n], ["القط شرب الحليب"]),
    "Milch/NOUN/2/obj trinken/VERB/0/root Katzen/NOUN/2/nsubj": ([n, TV, n], ["Katzen trinken Milch"]),
}


def spelled(diagram):
    return [" ".join(word or "-" for word in triple) for triple in triples(diagram)]


def swaps(diagram):
    return sum(node.kind == "swap" for node in diagram.net.nodes)


@pytest.mark.parametrize("written", CONSTRUCTIONS)
def test_constructions(written):
    types, expected = CONSTRUCTIONS[written]
    diagram = from_tree(tree(written))
    assert [word.cod for word in diagram.boxes] == types
    assert spelled(diagram) == spelled(Diagram.from_json(diagram.to_json())) == expected
    assert not swaps(diagram)


def test_a_tree_gives_the_diagram_of_a_lexicon_and_keeps_its_notes():
    diagram = from_tree(tree(next(iter(CONSTRUCTIONS))))
    assert diagram == parse("happy kids play games", {"happy": ADJ, "kids": n, "play": TV, "games": n})
    assert [(word.pos, word.span) for word in diagram.boxes[1:3]] == [("NOUN", (6, 10)), ("VERB", (11, 15))]


def test_a_gap_inside_a_clause_crosses_the_adverb():
    diagram = from_tree(
        tree("games/NOUN/0/root that/PRON/4/obj kids/NOUN/4/nsubj play/VERB/1/acl:relcl daily/ADV/4/advmod")
    )
    assert [word.cod for word in diagram.boxes] == [n, THAT, n, TV, ADV]
    assert swaps(diagram)
    assert spelled(diagram) == ["kids play games"]


def test_roots_stand_side_by_side():
    assert from_tree(tree("owls/NOUN/2/nsubj hoot/VERB/0/root rain/NOUN/0/root")).cod == s @ n


@pytest.mark.parametrize(
    ("lower", "expected"),
    [
        ("want/VERB/0/root to/PART/5/mark eat/VERB/3/xcomp", [("we", "want", None), ("we", "eat", "what")]),
        ("want/VERB/0/root to/PART/5/mark fall/VERB/3/xcomp", [("we", "want", "what"), ("what", "fall", None)]),
        ("think/VERB/0/root owls/NOUN/5/nsubj eat/VERB/3/ccomp", [("we", "think", None), ("owls", "eat", "what")]),
        ("think/VERB/0/root eats/VERB/3/ccomp owls/NOUN/4/obj", [("we", "think", None), ("what", "eats", "owls")]),
        ("tell/VERB/0/root owls/NOUN/5/nsubj eat/VERB/3/ccomp", [("we", "tell", "what"), ("owls", "eat", None)]),
    ],
)
def test_a_fronted_object_goes_to_the_verb_that_lacks_one(lower, expected):
    assert triples(from_tree(tree(f"what/PRON/3/obj we/PRON/3/nsubj {lower}"))) == expected


LABELS = (
    "nsubj nsubj:pass nsubj:outer obj iobj csubj ccomp xcomp obl obl:agent expl advcl advmod aux aux:pass cop mark "
    "nmod nmod:poss appos acl acl:relcl amod det case conj cc fixed flat parataxis punct root dep"
)
RELATIONS = LABELS.split()
TAGS = ["NOUN", "PROPN", "VERB", "AUX", "ADJ", "ADP", "PRON", "CCONJ", "PART", "PUNCT", "?"]
PLAIN_FORMS = ["w", "going", ",", "not", "'s"]


@st.composite
def trees(draw, projective=False, forms=(*PLAIN_FORMS, "who", "whose", "that", "where")):
    rng, size = draw(st.randoms(use_true_random=True)), draw(st.integers(1, 25))
    heads = [-1] * size
    if projective:
        stretches = [(0, size, -1)]
        for start, stop, parent in stretches:
            heads[head := rng.randrange(start, stop)] = parent
            cuts = sorted({start, head, head + 1, stop, *rng.choices(range(start, stop), k=3)})
            stretches += [(a, b, head) for a, b in pairwise(cuts) if a != head]
    else:
        order = rng.sample(range(size), size)
        for at, token in enumerate(order[1:], 1):
            heads[token] = order[rng.randrange(max(0, at - rng.choice([1, 3, size])), at)]
    words = rng.choices(forms, k=size)
    relations = rng.choices(rng.sample(RELATIONS, rng.choice([2, 5, len(RELATIONS)])), k=size)
    return Tree(words, words, rng.choices(TAGS, k=size), heads, relations, [(at, at + 1) for at in range(size)])


def assert_sound(diagram, source):
    """Rebuilding from JSON checks every wire's type."""
    assert Diagram.from_json(diagram.to_json()) == diagram
    assert diagram.cod in (n, s)
    places = [word.span[0] for word in diagram.boxes]
    assert places == sorted(set(places))
    assert all(source.relations[token] == "punct" for token in set(range(len(source.forms))) - set(places))


@settings(max_examples=100)
@given(trees())
def test_any_tree_converts_and_type_checks(source):
    diagram = from_tree(source)
    assert_sound(diagram, source)
    assert triples(diagram) == triples(Diagram.from_json(diagram.to_json()))


@settings(max_examples=100)
@given(trees(projective=True, forms=PLAIN_FORMS))
def test_a_projective_tree_without_gaps_is_a_pregroup_reduction(source):
    diagram = from_tree(source)
    assert_sound(diagram, source)
    assert not swaps(diagram)
    assert all(node.dom[0].r == node.dom[1] for node in diagram.net.nodes if node.kind == "cup")


@pytest.mark.parametrize("relation", ["amod", "advmod", "nmod", "ccomp", "conj", "acl:relcl", "obj"])
@pytest.mark.parametrize("shape", ["leftward", "rightward", "star"])
def test_size_and_depth_are_no_obstacle(relation, shape):
    size = 1200
    heads = {"leftward": range(-1, size - 1), "rightward": [*range(1, size), -1], "star": [-1] + [0] * (size - 1)}
    words = ["w"] * size
    diagram = from_tree(Tree(words, words, ["VERB"] * size, list(heads[shape]), [relation] * size, [(0, 1)] * size))
    assert len(read(diagram).words) == size
    assert max(len(word.cod) for word in diagram.boxes) < 32


@pytest.mark.parametrize(
    ("heads", "message"), [([1, 0], "circle"), ([0, -1], "circle"), ([5, -1], "not one of"), ([-1], "one length")]
)
def test_what_is_no_tree_is_refused(heads, message):
    with pytest.raises(CupcapError, match=message):
        from_tree(tree("owls/NOUN/2/nsubj hoot/VERB/0/root")._replace(heads=heads))
