"""The results of Kartsaklis and Sadrzadeh (2014) and Sadrzadeh (2019), derived from a lexicon and checked in NumPy."""

from math import prod

import numpy as np
import pytest

from cupcap import components, derive, equivalent, evaluate, expand, formula, inner, normalize, parse, separate
from cupcap.backends.entanglement import schmidt, separate_tensors
from cupcap.rewrite.separation.influence import influence
from cupcap.rewrite.separation.inner import comparisons
from tests.formula_reader import read
from tests.oracle import assert_close

LEXICON = {
    **dict.fromkeys(["kids", "games", "shadows", "hide-and-seek", "noun", "subj", "obj"], "n"),
    **dict.fromkeys(["subj₁", "obj₁", "subj₂", "obj₂"], "n"),
    **dict.fromkeys(["happy", "trembling", "adj"], "n @ n.l"),
    **dict.fromkeys(["play", "verb", "verb₁", "verb₂"], "n.r @ s @ n.l"),
}
CLAUSE = parse("subj verb obj", LEXICON)
PAIR = [parse(text, LEXICON) for text in ("subj₁ verb₁ obj₁", "subj₂ verb₂ obj₂")]


def random_tensors(*diagrams, seed=0):
    rng = np.random.default_rng(seed)
    return {box.name: rng.normal(size=(4,) * len(box.cod)) for diagram in diagrams for box in diagram.boxes}


def check(diagram, text, tensors, expected):
    """The formula is the paper's, and the engine and the printed text both have the value worked out by hand."""
    assert formula(diagram, real=True) == text
    assert_close(evaluate(diagram, tensors), expected)
    assert_close(read(text, tensors), expected)


def cosine(a, b):
    return np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


def test_eq_10():
    sentence = parse("happy kids play games", LEXICON)
    t = random_tensors(sentence)
    expected = np.einsum("i,isj,j", t["happy"] @ t["kids"], t["play"], t["games"])
    check(sentence, "(happy × kids)ᵀ × play × games", t, expected)


@pytest.mark.parametrize(
    ("composition", "text", "value"),
    [
        ("relational", "(subj ⊗ obj) ⊙ verb", lambda s, v, o: np.outer(s, o) * v),
        ("copy-subject", "subj ⊙ (verb × obj)", lambda s, v, o: s * (v @ o)),
        ("copy-object", "obj ⊙ (verbᵀ × subj)", lambda s, v, o: o * (v.T @ s)),
        (
            "frobenius-additive",
            "subj ⊙ (verb × obj) + obj ⊙ (verbᵀ × subj)",
            lambda s, v, o: s * (v @ o) + o * (v.T @ s),
        ),
        (
            "frobenius-multiplicative",
            "subj ⊙ obj ⊙ (verb × obj) ⊙ (verbᵀ × subj)",
            lambda s, v, o: s * (v @ o) * o * (v.T @ s),
        ),
        (
            "frobenius-tensored",
            "(subj ⊙ (verb × obj)) ⊗ (obj ⊙ (verbᵀ × subj))",
            lambda s, v, o: np.outer(s * (v @ o), o * (v.T @ s)),
        ),
    ],
)
def test_eqs_15_to_17_and_their_combinations(composition, text, value):
    expanded = expand(CLAUSE, composition)
    t = random_tensors(expanded)
    for diagram in expanded, *(step.diagram for step in derive(expanded)), normalize(expanded):
        check(diagram, text, t, value(t["subj"], t["verb"], t["obj"]))


def test_section_5_collapse():
    split = separate(parse("happy kids play games", LEXICON), ["happy", "play"])
    t = random_tensors(split)
    weight = (t["happy^(r)"] @ t["kids"]) * (t["happy^(l)"] @ t["play^(l)"]) * (t["play^(r)"] @ t["games"])
    check(split, "⟨happy⁽ʳ⁾|kids⟩ ⟨happy⁽ˡ⁾|play⁽ˡ⁾⟩ ⟨play⁽ʳ⁾|games⟩ play⁽ᵐ⁾", t, weight * t["play^(m)"])
    assert [formula(part) for part in components(split) if part.cod] == ["play⁽ᵐ⁾"]
    assert influence(split) == (("play",), ("happy", "kids", "games"))


def test_section_5_sentences_with_one_verb_have_cosine_one_or_minus_one():
    whole = [parse(text, LEXICON) for text in ("happy kids play games", "trembling shadows play hide-and-seek")]
    signs = set()
    for seed in range(10):
        t = random_tensors(*whole, seed=seed)
        assert abs(cosine(*(evaluate(sentence, t) for sentence in whole))) < 0.9999
        found = cosine(*(evaluate(*separate_tensors(sentence, t)[:2]) for sentence in whole))
        assert abs(found) == pytest.approx(1)
        signs.add(np.sign(found))
    assert signs == {1, -1}


@pytest.mark.parametrize(
    ("phrase", "verb", "whole", "text", "direction", "pairs"),
    [
        ("adj noun", "s", "adj × noun", "⟨adj⁽ʳ⁾|noun⟩ adj⁽ˡ⁾", "adj^(l)", [("adj^(r)", "noun")]),
        ("subj verb", "n.r @ s", "subjᵀ × verb", "⟨subj|verb⁽ˡ⁾⟩ verb⁽ʳ⁾", "verb^(r)", [("subj", "verb^(l)")]),
        ("verb obj", "s @ n.l", "verb × obj", "⟨verb⁽ʳ⁾|obj⟩ verb⁽ˡ⁾", "verb^(l)", [("verb^(r)", "obj")]),
        (
            "subj verb obj",
            "n.r @ s @ n.l",
            "subjᵀ × verb × obj",
            "⟨subj|verb⁽ˡ⁾⟩ ⟨verb⁽ʳ⁾|obj⟩ verb⁽ᵐ⁾",
            "verb^(m)",
            [("subj", "verb^(l)"), ("verb^(r)", "obj")],
        ),
    ],
)
def test_table_1(phrase, verb, whole, text, direction, pairs):
    diagram = parse(phrase, LEXICON | {"verb": verb})
    split = separate(diagram)
    t = random_tensors(split)
    assert formula(diagram) == whole
    check(split, text, t, prod(t[a] @ t[b] for a, b in pairs) * t[direction])
    assert influence(split, boxes=True).direction == (direction,)


@pytest.mark.parametrize(
    ("composition", "text", "value", "idle"),
    [
        ("relational", "(subj ⊙ verb⁽ˡ⁾) ⊗ (verb⁽ʳ⁾ ⊙ obj)", lambda s, a, b, o: np.outer(s * a, b * o), ()),
        ("copy-subject", "⟨verb⁽ʳ⁾|obj⟩ (subj ⊙ verb⁽ˡ⁾)", lambda s, a, b, o: (b @ o) * s * a, ("obj",)),
        ("copy-object", "⟨subj|verb⁽ˡ⁾⟩ (verb⁽ʳ⁾ ⊙ obj)", lambda s, a, b, o: (s @ a) * b * o, ("subj",)),
        (
            "frobenius-additive",
            "⟨verb⁽ʳ⁾|obj⟩ (subj ⊙ verb⁽ˡ⁾) + ⟨subj|verb⁽ˡ⁾⟩ (verb⁽ʳ⁾ ⊙ obj)",
            lambda s, a, b, o: (b @ o) * s * a + (s @ a) * b * o,
            (),
        ),
    ],
)
def test_section_8_separable_forms(composition, text, value, idle):
    expanded = expand(CLAUSE, composition)
    split = separate(expanded, "verb")
    t = random_tensors(split)
    expected = value(t["subj"], t["verb^(l)"], t["verb^(r)"], t["obj"])
    check(split, text, t, expected)
    assert_close(evaluate(expanded, t | {"verb": np.outer(t["verb^(l)"], t["verb^(r)"])}), expected)
    assert influence(split).length == idle
    assert equivalent(split, separate(normalize(expanded), "verb"))


def test_eq_18_as_printed_has_another_direction():
    printed, exact = expand(CLAUSE, "frobenius-separated"), separate(expand(CLAUSE, "frobenius-additive"), "verb")
    t = random_tensors(printed)
    check(printed, "subj ⊙ verb⁽ˡ⁾ + verb⁽ʳ⁾ ⊙ obj", t, t["subj"] * t["verb^(l)"] + t["verb^(r)"] * t["obj"])
    assert abs(cosine(evaluate(printed, t), evaluate(exact, t))) < 0.99


def test_the_relational_comparison_has_two_factors():
    a, b = (separate(expand(sentence, "relational")) for sentence in PAIR)
    t = random_tensors(a, b)
    left = (t["subj₁"] * t["verb₁^(l)"]) @ (t["subj₂"] * t["verb₂^(l)"])
    right = (t["verb₁^(r)"] * t["obj₁"]) @ (t["verb₂^(r)"] * t["obj₂"])
    texts = "⟨subj₁ ⊙ verb₁⁽ˡ⁾|subj₂ ⊙ verb₂⁽ˡ⁾⟩", "⟨verb₁⁽ʳ⁾ ⊙ obj₁|verb₂⁽ʳ⁾ ⊙ obj₂⟩"
    check(inner(a, b), " ".join(texts), t, left * right)
    (factors,) = comparisons(a, b)
    for factor, text, value in zip(factors, texts, (left, right), strict=True):
        check(factor, text, t, value)


def test_the_additive_comparison_has_four_terms():
    printed = [expand(sentence, "frobenius-separated") for sentence in PAIR]
    exact = [separate(expand(sentence, "frobenius-additive")) for sentence in PAIR]
    t = random_tensors(*printed)
    halves = [
        [
            (f"subj{i} ⊙ verb{i}⁽ˡ⁾", t[f"subj{i}"] * t[f"verb{i}^(l)"], t[f"verb{i}^(r)"] @ t[f"obj{i}"]),
            (f"verb{i}⁽ʳ⁾ ⊙ obj{i}", t[f"verb{i}^(r)"] * t[f"obj{i}"], t[f"subj{i}"] @ t[f"verb{i}^(l)"]),
        ]
        for i in "₁₂"
    ]
    expected = [(f"⟨{x}|{y}⟩", u @ v, [p, q]) for x, u, p in halves[0] for y, v, q in halves[1]]
    for (plain,), weighted, (text, value, weights) in zip(
        comparisons(*printed), comparisons(*exact), expected, strict=True
    ):
        check(plain, text, t, value)
        check(weighted[2], text, t, value)
        assert_close([evaluate(part, t) for part in weighted[:2]], weights)
    assert_close(evaluate(inner(*printed), t), sum(value for _, value, _ in expected))


def test_eq_14_is_separable_and_eq_13_need_not_be():
    subjects, objects = np.random.default_rng(0).normal(size=(2, 20, 4))
    assert schmidt(np.outer(subjects.sum(axis=0), objects.sum(axis=0)))[1:] == (0, 1, 1)
    assert schmidt(subjects.T @ objects).rank == 4


def test_the_contraction_of_2019():
    sentence = parse("men kill cute dogs", {"men": "n", "dogs": "n", "cute": "n ← n", "kill": "(n → s) ← n"})
    t = random_tensors(sentence)
    # That paper puts the sentence's axis of the cube first.
    expected = np.einsum("j,ijl,lk,k", t["men"], t["kill"].swapaxes(0, 1), t["cute"], t["dogs"])
    assert formula(sentence, indices=True) == "[Σⱼₖₗ menⱼ killⱼᵢₖ cuteₖₗ dogsₗ]ᵢ"
    assert_close(read(formula(sentence, indices=True), t), expected)
    check(sentence, "menᵀ × kill × cute × dogs", t, expected)
