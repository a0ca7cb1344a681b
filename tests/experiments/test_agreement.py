import numpy as np
import pytest
from scipy.stats import spearmanr

from cupcap import CupcapError, Model, expand, experiment
from cupcap.experiments.rated_tasks import MEANS, SINGLE
from cupcap.experiments.stimuli import diagram_of

VERBS = ("win", "lose", "watch")
HEADER = "subject1 verb1 object1 subject2 verb2 object2 score\n"


def by_hand(world, subject, verb, noun):
    s, v, o, matrix = *(world.vectors[word] for word in (subject, verb, noun)), world.matrix(verb)
    left, values, right = np.linalg.svd(matrix)
    uses = [triple for triple in world.triples if triple[1] == verb]
    sums = [sum(use[3] * world.vectors[use[slot]] for use in uses) for slot in (0, 2)]
    a, b = s * (matrix @ o), o * (matrix.T @ s)
    return {
        "verb-only": v,
        "additive": s + v + o,
        "multiplicative": s * v * o,
        "relational": np.outer(s, o) * matrix,
        "rank-1": np.outer(s, o) * np.outer(left[:, 0], right[0]) * values[0],
        "separable": np.outer(s, o) * np.outer(*sums),
        "copy-subject": a,
        "copy-object": b,
        "frobenius-additive": a + b,
        "frobenius-multiplicative": a * b,
        "frobenius-tensored": np.outer(a, b),
        "default": world.model.embed(diagram_of(((subject, "noun"), (verb, "transitive"), (noun, "noun")))),
    }


def nearness(a, b):
    cosine = np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)
    return {"cosine": round(cosine, 7), "euclidean": -np.linalg.norm(a - b)}


@pytest.fixture
def rated(world):
    rng = np.random.default_rng(2)
    sentences = [tuple(str(rng.choice(words)) for words in (world.nouns, world.verbs, world.nouns)) for _ in range(40)]
    pairs = dict.fromkeys(sorted({tuple(sorted(pair)) for pair in zip(sentences[::2], sentences[1::2], strict=True)}))
    return {pair: rng.integers(1, 8, rng.integers(2, 5)).tolist() for pair in pairs}


@pytest.fixture
def path(write, rated):
    lines = [f"{' '.join(a + b)} {rating}\n" for (a, b), ratings in rated.items() for rating in ratings]
    return write(HEADER + "".join(lines))


def test_table_2s_rows_match_numpy_and_scipy(world, rated, path):
    rows = {(row["statistic"], row["composition"]): row for row in experiment(path, world.model, resamples=0).records()}
    meanings = [[by_hand(world, *side) for side in pair] for pair in rated]
    ratings = list(rated.values())
    assert [name for statistic, name in rows if statistic == MEANS] == list(meanings[0][0])
    for name in meanings[0][0]:
        for measure in "cosine", "euclidean":
            near = [nearness(a[name], b[name])[measure] for a, b in meanings]
            single = spearmanr(np.repeat(near, [*map(len, ratings)]), np.concatenate(ratings)).statistic
            assert rows[SINGLE, name][measure] == pytest.approx(single), (name, measure)
            assert rows[MEANS, name][measure] == pytest.approx(spearmanr(near, [*map(np.mean, ratings)]).statistic)
    others = [(sum(each) - rating) / (len(each) - 1) for each in ratings for rating in each]
    expected = spearmanr(others, np.concatenate(ratings)).statistic
    assert rows[SINGLE, "human agreement"]["cosine"] == pytest.approx(expected)


def test_texts_give_the_rows_and_figures_of_their_roles(world, rated, path, write):
    lines = [f"{' '.join(a)},{' '.join(b)},{rating}\n" for (a, b), ratings in rated.items() for rating in ratings]
    lexicon = dict.fromkeys(world.nouns, "n") | dict.fromkeys(world.verbs, "n.r @ s @ n.l")
    expected = experiment(path, world.model, resamples=5).records()
    assert experiment(write("".join(lines)), world.model, lexicon=lexicon, resamples=5).records() == expected


def test_a_lead_is_taken_on_the_same_resamples(world, path):
    plain = experiment(path, world.model, ["additive", "relational"], resamples=0).records()
    chosen = {"mine": lambda sentence: expand(sentence, "additive"), "relational": "relational"}
    same, other = experiment(path, world.model, chosen, against="additive", resamples=50).records()[:2]
    assert (same["cosine"], same["cosine_low"], same["cosine_high"]) == (0, 0, 0)
    assert other["cosine"] == pytest.approx(plain[1]["cosine"] - plain[0]["cosine"])
    assert other["cosine_low"] < other["cosine"] < other["cosine_high"]


def test_pairs_that_a_model_lacks_are_left_out_and_named(world, path, write):
    before = experiment(path, world.model, "additive", resamples=0).records()[0]
    longer = write(path.read_text() + "glorp eat pie owl eat pie 7\n")
    report = experiment(longer, world.model, ["additive", "holistic"], resamples=0)
    after, holistic = report.records()[:2]
    assert (after["cosine"], after["scored"], after["total"]) == (
        before["cosine"],
        before["total"],
        before["total"] + 1,
    )
    assert (holistic["cosine"], holistic["scored"]) == (None, 0)
    assert '"glorp"' in report.text()


def test_guesses_are_counted_by_pair(write):
    path = write("verb1 obj1 verb2 obj2 score\nplay game win war 3\nplay zzqx win war 1\nplay game win game 5\n")
    rows = {row["composition"]: row for row in experiment(path, resamples=0).records()}
    assert list(rows)[:6] == ["verb-only", "holistic", "additive", "multiplicative", "regression", "regression-rank-1"]
    assert [(rows[name]["scored"], rows[name]["guessed"]) for name in ("verb-only", "additive")] == [(3, 0), (3, 1)]


def test_relative_clauses_are_scored_by_mean_average_precision(world, write):
    lines = [
        ("SBJ", "owl", "fox", "hunt", "vole"),
        ("OBJ", "owl", "vole", "fox", "eat"),
        ("OBJ", "pie", "vole", "cook", "bake"),
        ("SBJ", "cook", "owl", "bake", "pie"),
        ("SBJ", "cook", "fox", "eat", "pie"),
    ]
    path = write("".join("{} {}_N: {}_N that {} {}\n".format(*line) for line in lines))
    vectors, rows = world.vectors, experiment(path, world.model, ["additive", "copy-subject"]).records()

    def frobenius(kind, head, a, b):
        return vectors[head] * (world.matrix(a) @ vectors[b] if kind == "SBJ" else vectors[a] @ world.matrix(b))

    for row, compose in zip(rows, [lambda _, *words: sum(map(vectors.get, words)), frobenius], strict=True):
        for measure in "cosine", "euclidean":
            precisions = []
            for term in "owl", "pie", "cook":
                ranked = sorted(lines, key=lambda x: -nearness(vectors[term], compose(x[0], *x[2:]))[measure])
                ranks = [rank for rank, line in enumerate(ranked, 1) if line[1] == term]
                precisions.append(np.mean([found / rank for found, rank in enumerate(ranks, 1)]))
            assert row[measure] == pytest.approx(np.mean(precisions))


@pytest.mark.parametrize("scale", ["e-30", "e30"])
def test_rows_whose_squares_leave_float64_still_compare(write, scale):
    model = Model.from_files(write(f"a 1{scale} 0\nb 2{scale} 1{scale}\nc 1{scale} 2{scale}\n", "scaled.txt"))
    a, b, c = (f"{'big ' * 6}{word}".replace("big", word.upper()) for word in "abc")
    lexicon = dict.fromkeys("abc", "n") | dict.fromkeys("ABC", "n @ n.l")
    path = write(f"{a},{b},3\n{a},{c},1\n{b},{c},2\n")
    assert experiment(path, model, "multiplicative", lexicon=lexicon, resamples=0).records()[0]["cosine"] == 1


def test_distances_that_differ_by_rounding_tie(write):
    rows = [f"{noun} {verb} game play {len(noun) + len(verb)}\n" for noun in ("man", "team", "child") for verb in VERBS]
    path = write("subject verb object landmark input\n" + "".join(rows))
    verb_only, additive = experiment(path, None, ["verb-only", "additive"], resamples=0).records()
    assert additive["euclidean"] == verb_only["euclidean"]


def test_a_stray_repeat_is_no_human_agreement(world, write):
    path = write(HEADER + "".join(f"owl eat pie fox eat {noun} 3\n" for noun in ("pie", "pie", "owl", "vole")))
    assert {row["composition"] for row in experiment(path, world.model, "additive").records()} == {"additive"}


def test_ratings_that_do_not_vary_give_no_figure(world, write):
    path = write(HEADER + "owl eat pie fox eat pie 3\nowl eat pie fox hunt vole 3\n")
    assert experiment(path, world.model, "additive").records()[0]["cosine"] is None


@pytest.mark.parametrize("arguments", [{"compositions": "addtive"}, {"against": "x"}, {"model": "x"}, {"ratings": 3}])
def test_a_wrong_call_is_refused(world, path, arguments):
    with pytest.raises(CupcapError):
        experiment(**{"ratings": path, "model": world.model} | arguments)
