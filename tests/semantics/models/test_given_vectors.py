"""Models of vectors in memory, and of encoders."""

import numpy as np
import pytest

from cupcap import CupcapError, Model, Ty, Word, evaluate

VECTORS = dict(zip(["dog", "chase", "cat"], np.random.default_rng(0).normal(size=(3, 40)).round(3), strict=True))
TEXTS = ["the dog chased a cat", "cats chase dogs"]


def test_a_mapping_gives_what_its_file_does(tmp_path):
    (tmp_path / "v.txt").write_text("".join(f"{w} {' '.join(map(str, v))}\n" for w, v in VECTORS.items()))
    (triples := tmp_path / "t.tsv").write_text("dog\tchase\tcat\n")
    models = Model.from_vectors(VECTORS, triples), Model.from_files(tmp_path / "v.txt", triples)
    for composition in (None, "copy-subject"):
        np.testing.assert_allclose(*[model.embed(TEXTS, composition) for model in models], rtol=1e-3, atol=1e-5)


def test_gensims_vectors_give_the_same():
    keyed = pytest.importorskip("gensim.models").KeyedVectors(40)
    keyed.add_vectors([*VECTORS], [*VECTORS.values()])
    np.testing.assert_allclose(*[Model.from_vectors(given).embed(TEXTS) for given in (keyed, VECTORS)], atol=1e-5)


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        ({}, "no vectors"),
        ({"a": [1, 2], "b": [1]}, '"b" has 1 numbers'),
        ({"a": [1, np.nan]}, '"a" holds NaN'),
        ({"a": "12"}, "real numbers"),
        ({"a": [[1], [1, 2]]}, "real numbers"),
        ({1: [1]}, "under 1"),
        ("vectors.txt", "from_files"),
    ],
)
def test_bad_vectors_are_explained(vectors, message):
    with pytest.raises(CupcapError, match=message):
        Model.from_vectors(vectors)


def test_an_encoder_in_a_folder_gives_its_vectors_of_lemmas(tmp_path):
    transformers = pytest.importorskip("transformers")
    (tmp_path / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *VECTORS]))
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    network = transformers.BertModel(transformers.BertConfig(vocab_size=8, **sizes)).eval()
    network.save_pretrained(tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    means = {word: network(**tokenizer(word, return_tensors="pt"))[0][0].mean(0) for word in (*VECTORS, "unknown")}
    vectors = {
        word: means[word] / means[word].norm() - 0.9 * means["unknown"] / means["unknown"].norm() for word in VECTORS
    }
    models = Model.from_encoder(tmp_path), Model.from_vectors(vectors)
    np.testing.assert_allclose(*[model.embed(TEXTS) for model in models], atol=1e-4)
    with pytest.raises(CupcapError, match="Cannot load the encoder"):
        Model.from_encoder(tmp_path / "absent")


def test_fasttext_lacks_no_word():
    models = pytest.importorskip("gensim.models")
    trained = models.FastText([["dog", "chase", "cat"]] * 5, vector_size=8, min_count=1, bucket=100, workers=1)
    np.testing.assert_allclose(Model.from_vectors(trained).embed("doggy", "additive"), trained.wv["doggy"], 1e-6)


def test_function_words_of_one_spelling_keep_their_lemmas_in_an_expansion():
    model, n = Model.from_vectors({"dog": np.arange(1.0, 17)}), Ty("n")
    first, second = (Word("該", n, lemma=lemma, pos="PRON") for lemma in ("此", "它"))
    expanded = model.expand(first @ second)
    np.testing.assert_allclose(evaluate(expanded, model.tensors(expanded)), model.embed(first @ second), atol=1e-6)


def test_what_all_words_share_does_not_hide_their_roles():
    rows = np.random.default_rng(0).normal(size=(1000, 200)) + 4
    model = Model.from_vectors(dict(zip(["dog", "cat", "chase", *map(str, range(997))], rows, strict=True)))
    assert model.similarity("dogs chase cats", "cats chase dogs") < 0.8
    np.testing.assert_allclose(model.embed("dog", "additive"), rows[0], rtol=1e-6)
