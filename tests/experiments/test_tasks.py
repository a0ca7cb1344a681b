import numpy as np
import pytest
from scipy.stats import entropy

from cupcap import CupcapError, Model, disambiguate, entailment, entailment_experiment, paraphrase

UNDEAD = {"zombie": (17, 13, 10), "vampire": (15, 9, 8), "butterfly": (0, 1, 3), "pale": (1, 0, 1), "bare": (1, 0, 0)}
LEXICON = dict.fromkeys(["zombie", "vampire", "butterfly"], "n") | dict.fromkeys(["pale", "bare"], "n @ n.l")


@pytest.fixture
def undead(write):
    """The 2019 paper's vectors over blood, grave and dead."""
    return Model.from_files(write("".join("{} {} {} {}\n".format(word, *row) for word, row in UNDEAD.items()), "v.txt"))


def test_a_zombie_is_nearer_to_a_vampire_than_to_a_butterfly(undead):
    ranked = paraphrase([("zombie", "butterfly"), ("zombie", "vampire")], undead, lexicon=LEXICON)
    assert [each.candidate for each in ranked] == ["vampire", "butterfly"]
    assert [each.cosine for each in ranked] == pytest.approx([452 / np.sqrt(558 * 370), 43 / np.sqrt(558 * 10)])


@pytest.mark.parametrize(
    ("premise", "hypothesis", "inclusion", "clarke"),
    [
        ("butterfly", "vampire", 1, 1),
        ("vampire", "butterfly", 17 / 32, 4 / 32),
        ("vampire", "zombie", 1, 1),
        ("zombie", "vampire", 1, 32 / 40),
    ],
)
def test_entailment_is_directed(undead, premise, hypothesis, inclusion, clarke):
    p, h = (np.array(UNDEAD[word]) / sum(UNDEAD[word]) for word in (premise, hypothesis))
    expected = {"inclusion": inclusion, "clarke": clarke, "divergence": 1 / (1 + entropy(p, 0.99 * h + 0.01 * p))}
    expected["hyponymy"] = 1 - np.sin(np.arccos(min(p @ h / np.linalg.norm(p) / np.linalg.norm(h), 1)))
    assert entailment(premise, hypothesis, undead, lexicon=LEXICON) == pytest.approx(expected, abs=1e-6)


def test_a_modifier_narrows_a_noun(undead):
    assert entailment("pale zombie", "zombie", undead, lexicon=LEXICON)["inclusion"] == 1
    assert entailment("zombie", "pale zombie", undead, lexicon=LEXICON)["inclusion"] == pytest.approx(27 / 40)
    vanishing = "bare butterfly", "zombie", undead
    assert entailment(*vanishing, lexicon=LEXICON) == entailment(*vanishing, "additive", lexicon=LEXICON)


def test_a_reduced_model_is_read_through_its_features():
    assert entailment("an old dog", "a dog", composition="additive")["clarke"] < 1
    assert entailment("old dogs", "dogs")["inclusion"] == entailment("zzqx", "zzqx")["divergence"] == 1
    with pytest.raises(CupcapError, match="--recipe named"):
        entailment("dogs chase cats", "dogs chase mice", composition="copy-subject")


def test_negative_vectors_are_refused(world):
    with pytest.raises(CupcapError, match="no negative"):
        entailment("owl", "fox", world.model, lexicon={"owl": "n", "fox": "n"})


def test_the_threshold_comes_from_the_training_pairs_alone(undead, write):
    train = write("pale zombie,zombie,yes\nzombie,pale zombie,no\nvampire,butterfly,no\n", "train.csv")
    test = write("butterfly,zombie,yes\nvampire,pale vampire,yes\nzombie,butterfly,no\nglorp,zombie,no\n", "test.csv")
    rows = entailment_experiment(train, test, undead, "multiplicative", lexicon=LEXICON).records()
    assert [row["measure"] for row in rows][2:] == ["divergence", "hyponymy", "word overlap", "commoner answer"]
    assert [rows[0][key] for key in ("threshold", "accuracy", "f1", "auc", "scored")] == [1, 0.75, 2 / 3, 1, 3]
    assert [(row["threshold"], row["accuracy"]) for row in rows[4:]] == [(1, 0.5), (None, 0.5)]


def test_a_sense_takes_the_words_place(world):
    lexicon = dict.fromkeys(world.nouns, "n") | dict.fromkeys(world.verbs, "n.r @ s @ n.l")
    ranked = disambiguate("owl eat vole", "Eat", ["bake", "hunt"], world.model, lexicon=lexicon)
    expected = {v: world.model.similarity("owl eat vole", f"owl {v} vole", lexicon=lexicon) for v in ("bake", "hunt")}
    assert {each.candidate: each.cosine for each in ranked} == pytest.approx(expected)
    assert ranked[0].cosine > ranked[1].cosine
    for sentence, times in ("owl eat vole", 0), ("fox eat fox", 2):
        with pytest.raises(CupcapError, match=f"{times} times"):
            disambiguate(sentence, "fox", ["pie"], world.model, lexicon=lexicon)


def test_a_sense_is_inflected_as_the_word_is():
    ranked = disambiguate("The man discovered a sword.", "discovered", ["found", "find"])
    assert ranked[0].cosine == pytest.approx(ranked[1].cosine)


def test_a_product_that_vanishes_is_no_degree_of_entailment(tmp_path):
    (tmp_path / "v.txt").write_text("old 1 0 0\nowls 0 1 1\nbirds 1 1 1\n")
    model, lexicon = Model.from_files(tmp_path / "v.txt"), {"old": "n @ n.l", "owls": "n", "birds": "n"}

    def inclusion(premise, hypothesis, composition=None):
        return entailment(premise, hypothesis, model, composition, lexicon=lexicon)["inclusion"]

    assert inclusion("old owls", "old owls") == inclusion("old owls", "old owls", "multiplicative") == 1
    assert inclusion("old owls", "birds") == inclusion("old owls", "birds", "additive") == 1
    with pytest.raises(CupcapError, match="vanishes"):
        inclusion("old owls", "birds", "multiplicative")
