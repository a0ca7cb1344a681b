"""Models made from files: their rows against the papers' formulas, and their errors."""

import pickle
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from cupcap import CupcapError, Lexicon, Model, Sum, Ty, Word, evaluate, parse
from cupcap.errors import LimitError
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.embedding import running as rows_module, tensor_cache as shelf
from cupcap.semantics.models import model as model_module

NOUNS, VERBS = ["dogs", "cats", "kids", "games", "Paris"], ["chase", "play", "see"]
rng = np.random.default_rng(0)
VECTORS = {word: rng.normal(size=4).round(3) for word in [*NOUNS, *VERBS, "happy", "the", "that", "and", "not"]}
VECTORS |= {"big": np.full(4, 1e3), "small": np.full(4, 1e-3), "nothing": np.zeros(4)}
TRIPLES = [(NOUNS[a], VERBS[b % 3], NOUNS[c], 1 + k) for b, (a, c, k) in enumerate(rng.integers(0, 5, (900, 3)))]
LEXICON = Lexicon(
    dict.fromkeys([*NOUNS, "nothing", "snarfs", "wugs"], "n")
    | dict.fromkeys([*VERBS, "glorp", "haunt"], ("n.r @ s @ n.l", "n.r @ s"))
    | dict.fromkeys(["happy", "the", "big", "small"], "n @ n.l")
    | {"that": "n.r @ n @ s.l @ n", "and": "n.r @ n @ n.l", "not": "n.r @ s @ s.l @ n"}
)


@pytest.fixture
def model(tmp_path):
    (tmp_path / "v.txt").write_text("".join(f"{word} {' '.join(map(str, v))}\n" for word, v in VECTORS.items()))
    rows = [*TRIPLES, ("dogs", "chase", "unicorns", 9), ("ghosts", "haunt", "cats", 2)]
    (tmp_path / "t.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return Model.from_files(vectors=tmp_path / "v.txt", triples=tmp_path / "t.tsv")


def formulas(text):
    subject, verb, noun = text.split()
    s, v, o = VECTORS[subject], VECTORS[verb], VECTORS[noun]
    uses = [(count, VECTORS[a], VECTORS[b]) for a, name, b, count in TRIPLES if name == verb]
    matrix = sum(count * np.outer(a, b) for count, a, b in uses)
    left, right = sum(count * a for count, a, _ in uses), sum(count * b for count, _, b in uses)
    us, values, vs = np.linalg.svd(matrix)
    first, second = s * (matrix @ o), o * (matrix.T @ s)
    return {
        "verb-only": v,
        "additive": s + v + o,
        "multiplicative": s * v * o,
        "relational": np.outer(s, o) * matrix,
        "rank-1": np.outer(s, o) * values[0] * np.outer(us[:, 0], vs[0]),
        "separable": np.outer(s, o) * np.outer(left, right),
        "kronecker": np.outer(s, o) * np.outer(v, v),
        "copy-subject": first,
        "copy-object": second,
        "frobenius-additive": first + second,
        "frobenius-multiplicative": first * second,
        "frobenius-tensored": np.outer(first, second),
        "frobenius-separated": s * left + right * o,
    }


choose = random.Random(0).choice
TEXTS = [f"{choose(NOUNS)} {choose(VERBS)} {choose(NOUNS)}" for _ in range(24)]
EXPECTED = [formulas(text) for text in TEXTS]
MIXED = ["The happy dogs chase cats.", "dogs that see kids play games", "happy kids", "dogs and cats not play games"]
MIXED += ["happy dogs chase the cats", "the dogs chase happy cats", "dogs that see kids see games"]


def close(actual, expected):
    assert np.shape(actual) == np.shape(expected)
    assert_allclose(actual, expected, atol=1e-5 * np.abs(expected).max())


def cosine(a, b):
    return np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


@pytest.mark.parametrize("name", EXPECTED[0])
def test_rows_and_cosines_are_the_formulas(model, name):
    expected = [row[name] for row in EXPECTED]
    rows = model.embed(TEXTS, name, LEXICON)
    assert rows.dtype == np.float32
    close(rows, expected)
    close(model.embed([parse(text, LEXICON) for text in TEXTS], name), expected)
    close(list(model.embed_each(iter(TEXTS), name, LEXICON)), expected)
    close(model.similarity(TEXTS, TEXTS[::-1], name, LEXICON), [*map(cosine, expected, expected[::-1])])
    assert model.similarity(*TEXTS[:2], name, LEXICON) == pytest.approx(cosine(*expected[:2]), abs=1e-5)


@pytest.mark.parametrize("name", list(EXPECTED[0])[1:])
def test_batches_of_mixed_shapes_agree_with_each_sentence_expanded_alone(model, name):
    texts = MIXED * 2
    expanded = [model.expand(parse(text, LEXICON), name) for text in texts]
    expected = [evaluate(diagram, model.tensors(diagram)) for diagram in expanded]
    for row, wanted in zip(model.embed_each(texts, name, LEXICON), expected, strict=True):
        close(row, wanted)
    kept = [at for at, row in enumerate(expected) if row.shape == expected[0].shape]
    found = model.similarity([texts[at] for at in kept], [texts[at] for at in kept[::-1]], name, LEXICON)
    close(found, [cosine(expected[a], expected[b]) for a, b in zip(kept, kept[::-1], strict=True)])


@pytest.mark.parametrize("name", ["default", "holistic", "regression", "copy-subject"])
def test_the_built_in_model_gives_texts_and_their_diagrams_the_same_rows(name):
    model, texts = Model.load(), [*TEXTS[:6], *MIXED, "dogs chase snarfs"]
    expanded = [model.expand(parse(text, LEXICON), name) for text in texts]
    for row, diagram in zip(model.embed(texts, name, LEXICON), expanded, strict=True):
        close(row, evaluate(diagram, model.tensors(diagram)))


def test_modifiers_are_vectors_and_an_intransitive_verb_is_its_subjects(model):
    subjects = sum(count * VECTORS[subject] for subject, verb, _, count in TRIPLES if verb == "play")
    close(model.embed("the happy kids play", "copy-subject", LEXICON), VECTORS["happy"] * VECTORS["kids"] * subjects)


def test_chunks_and_small_caches_change_nothing(model, monkeypatch):
    texts = TEXTS + MIXED
    expected = model.embed(texts, lexicon=LEXICON)
    monkeypatch.setattr(rows_module, "HELD", 10)
    monkeypatch.setattr(shelf, "CACHED_BYTES", 1)
    monkeypatch.setattr(model_module, "_CHUNK", 7)
    monkeypatch.setattr(shelf, "MOST_TENSORS", 2)
    close(Model(model.meanings).embed([parse(text, LEXICON) for text in texts]), expected)


def test_lookup_goes_by_lemma_and_then_by_case(model):
    n = Ty("n")
    words = [Word("hounds", n, lemma="dogs"), Word("DOGS", n), Word("paris", n), Word("cats", n, lemma="cat")]
    close(model.embed(words, "copy-subject"), [VECTORS[word] for word in ("dogs", "dogs", "Paris", "cats")])
    twins = Word("pets", n, lemma="dogs") + Word("pets", n, lemma="cats")
    close(model.embed(twins, "copy-subject"), VECTORS["dogs"] + VECTORS["cats"])
    close(
        evaluate(expanded := model.expand(twins, "copy-subject"), model.tensors(expanded)),
        VECTORS["dogs"] + VECTORS["cats"],
    )


def test_english_passives_and_pieces(model):
    for name in ("copy-subject", "separable"):
        assert model.similarity("The cats are chased by dogs.", "Dogs chase cats.", name) == pytest.approx(1)
    pieces = parse("dogs chase cats", LEXICON) @ parse("kids", LEXICON)
    close(model.embed(pieces, "copy-subject"), formulas("dogs chase cats")["copy-subject"] * VECTORS["kids"])


def test_a_users_wiring_and_construction_may_read_names(model):
    n = Ty("n")
    swap = Composition((lambda word: Word("cats", n) if word.name == "dogs" else None,))
    close(model.embed(["dogs", "kids"], swap, LEXICON), [VECTORS["cats"], VECTORS["kids"]])

    def short_words(sentence):
        return Sum([Word(word.name, n) for word in sentence.boxes if len(word.name) < 5])

    texts, expected = ["dogs chase cats", "dogs chase games"], [VECTORS["dogs"] + VECTORS["cats"], VECTORS["dogs"]]
    close(model.embed(texts, short_words, LEXICON), expected)

    def all_but_cats(sentence):
        return Sum([Word(word.name, n) for word in sentence.boxes if word.name != "cats"])

    rows = model.embed(texts, Composition(None, all_but_cats, lambda word: word.name == "cats"), LEXICON)
    close(rows, [VECTORS["dogs"] + VECTORS["chase"] + extra for extra in (0, VECTORS["games"])])


def test_one_error_names_all_that_the_model_lacks(model):
    texts = ["dogs glorp cats", "snarfs chase cats", "dogs chase cats", "wugs haunt cats"]
    with pytest.raises(CupcapError, match=r'no triples .* "glorp", "haunt"; no vector for "snarfs", "wugs"'):
        model.embed(texts, "copy-subject", LEXICON)
    with pytest.raises(CupcapError, match=r'"glorp".*"snarfs"'):
        model.similarity(*texts[:2], lexicon=LEXICON)


def test_a_bad_sentence_gives_its_error_and_the_others_their_rows(model):
    texts = [
        "dogs chase cats",
        "dogs zap cats",
        "",
        "cats dogs",
        "snarfs play",
        "a\0b",
        "dogs \0 cats",
        "dogs chase cats",
    ]
    first, *errors, last = model.embed_each(texts, lexicon=LEXICON)
    close(first, last)
    for error, cause in zip(errors, ["zap", "no words", "left over", "snarfs", "lexicon", "lexicon"], strict=True):
        assert isinstance(error, CupcapError)
        assert cause in str(error)
    with pytest.raises(CupcapError, match='Sentence 2: "zap"'):
        model.embed(texts, lexicon=LEXICON)


def test_shapes_and_lengths_that_do_not_match(model):
    with pytest.raises(CupcapError, match=r"Sentence 1 gives shape \(4, 4\) and sentence 2 gives \(4,\)"):
        model.embed(["dogs chase cats", "kids play"], "relational", LEXICON)
    with pytest.raises(CupcapError, match=r"shape \(4, 4\) and the other \(4,\)"):
        model.similarity("dogs chase cats", "kids play", "relational", LEXICON)
    with pytest.raises(CupcapError, match="2 and 3 sentences"):
        model.similarity(TEXTS[:2], TEXTS[:3], lexicon=LEXICON)
    with pytest.raises(CupcapError, match="not a int"):
        model.embed(3)
    with pytest.raises(CupcapError, match="no words"):
        model.embed(" ")
    assert model.embed([]).shape == (0, 4)
    assert model.similarity([], []).shape == (0,)


@pytest.mark.parametrize("name", ["copy-subject", "relational", "separable"])
def test_a_zero_vector_has_no_cosine(model, name):
    pairs = ["dogs chase cats", "nothing chase cats"], ["dogs chase cats"] * 2
    with pytest.raises(CupcapError, match="Pair 2: One of the two vectors is zero"):
        model.similarity(*pairs, name, LEXICON)
    same, refused = model.similarity_each(*pairs, name, LEXICON)
    assert same == pytest.approx(1) and "no cosine" in str(refused)


@pytest.mark.parametrize("name", ["copy-subject", "relational", "separable", "multiplicative"])
@pytest.mark.parametrize(("word", "scale"), [("big", 1e60), ("small", 1e-60)])
def test_long_sentences_neither_overflow_nor_underflow(model, name, word, scale):
    short, long = "dogs chase cats", f"{word} " * 20 + "dogs chase cats"
    rows = model.embed([short, long], name, LEXICON)
    assert_allclose(rows[1] / scale, rows[0], rtol=1e-4)
    assert model.similarity(short, long, name, LEXICON) == pytest.approx(1)
    assert model.similarity(short, f"{word} " * 70 + short, name, LEXICON) == pytest.approx(1)
    good, bad = model.embed_each([short, f"{word} " * 120 + short], name, LEXICON)
    assert good.dtype == np.float32
    assert isinstance(bad, LimitError)


def test_a_value_that_leaves_float32_and_comes_back(model):
    row = model.embed("big " * 20 + "small " * 20 + "dogs", "copy-subject", LEXICON)
    assert row.dtype == np.float32
    close(row, VECTORS["dogs"])


def test_an_expanded_diagram_a_copied_model_and_any_spelling_of_default_give_the_same_row(model):
    sentence = parse("happy dogs chase cats", LEXICON)
    expected = model.embed(sentence)
    close(model.embed(model.expand(sentence)), expected)
    close(pickle.loads(pickle.dumps(model)).embed(sentence, "Default"), expected)
    with pytest.raises(CupcapError, match="rows are real"):
        model.embed(2j * sentence)


@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
def test_eq_13_holds_at_any_scale_and_in_any_letter_case(tmp_path, scale):
    (tmp_path / "v.txt").write_text(f"dogs {scale} {2 * scale}\ncats 3 1\nkids {scale} {scale}\n")
    (tmp_path / "t.tsv").write_text("dogs\tchase\tkids\t2\nKids\tChase\tDogs\t1\ncats\tplay\tcats\t1\n")
    model, matrix = Model.from_files(tmp_path / "v.txt", tmp_path / "t.tsv"), np.array([[3, 4], [5, 6]]) * scale**2
    _, row = model.embed(["cats play cats"] * 4 + ["cats chase cats"], "copy-subject", LEXICON)[-2:]
    close(row, [3, 1] * (matrix @ [3, 1]))


def test_files_that_do_not_belong_together(model, tmp_path):
    (tmp_path / "other.tsv").write_text("chiens\tchassent\tchats\n")
    with pytest.raises(CupcapError, match=r'No subject or object .* "chiens", "chats"'):
        Model.from_files(tmp_path / "v.txt", tmp_path / "other.tsv")
    with pytest.raises(CupcapError, match="paths of files, not a dict"):
        Model.from_files(VECTORS)


def test_results_do_not_alias_the_model(model):
    model.embed("dogs", "copy-subject", LEXICON)[:] = 0
    model.tensors(Word("dogs", Ty("n")))[Word("dogs", Ty("n"))][:] = 0
    close(model.embed("dogs", "copy-subject", LEXICON), VECTORS["dogs"])


def test_guessed_words_are_reported(model):
    model.meanings.guess = lambda box: np.ones((4,) * len(box.cod))
    texts, heard = ["dogs chase cats", "snarfs glorp cats"], []
    model.embed(texts, "copy-subject", LEXICON, on_guess=heard.append)
    assert heard == model.guessed(texts, "copy-subject", LEXICON) == ["snarfs", "glorp"]
    assert model.guessed(texts[:1], "copy-subject", LEXICON) == []


def test_a_word_keeps_its_tensor_as_the_model_meets_many_more(tmp_path):
    words = [f"w{number}" for number in range(200)]
    (tmp_path / "vectors.txt").write_text("".join(f"{word} {number} 1\n" for number, word in enumerate(words)))
    model, boxes = Model.from_files(tmp_path / "vectors.txt"), [Word(word, Ty("n")) for word in words]
    for _ in range(2):
        assert [model.tensors(box)[box].tolist() for box in boxes] == [[number, 1] for number in range(200)]
