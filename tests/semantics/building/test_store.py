"""The model folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings, strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from cupcap import CupcapError, Model
from cupcap.semantics.models.export import write_word2vec
from cupcap.semantics.models.quantised import VectorTable, encode
from cupcap.semantics.models.vector_files import read_vectors
from cupcap.semantics.models.word_data import ANY, WordData

VERSION_1 = Path(__file__).with_name("model-version-1")


@pytest.fixture
def copy(tmp_path):
    return Path(shutil.copytree(VERSION_1, tmp_path / "m"))


def read_everything(path):
    store = WordData.open(path)
    return [store.folder[name] for name in store.folder], Model(store).embed("foxes chase hens")


def test_a_folder_of_version_1_opens():
    """Never write this folder again: every later version must read it."""
    model = Model.load(VERSION_1)
    assert (model.size, len(model.meanings.lemmas), model.meanings.place("owls")) == (
        16,
        32,
        model.meanings.place("owl"),
    )
    lexicon = {"owls": "n", "dogs": "n", "cats": "n", "hens": "n", "chase": "n.r @ s @ n.l", "hunt": "n.r @ s @ n.l"}
    expected = {"additive": 0.667, "relational": 0.946, "skipgram": 0.775}
    found = {name: model.similarity("owls hunt hens", "dogs chase cats", name, lexicon) for name in expected}
    assert found == pytest.approx(expected, abs=2e-3)


def test_the_arrays_are_safetensors_and_are_mapped(store):
    arrays = safetensors.numpy.load_file(store.folder.path / store.description["arrays"])
    assert arrays.keys() == store.folder.keys()
    for name, array in arrays.items():
        assert_array_equal(store.folder[name], array)
        assert not store.folder[name].flags.writeable


def test_a_later_version_says_so(copy):
    (copy / "model.json").write_text(json.dumps({"format": "cupcap model", "version": 2}))
    with pytest.raises(CupcapError, match="version 2, from a later cupcap"):
        Model.load(copy)


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"format": "cupcap model", "version": "1"}', "[" * 10**5])
def test_a_damaged_description_says_so(copy, text):
    (copy / "model.json").write_text(text)
    with pytest.raises(CupcapError, match="is damaged"):
        Model.load(copy)


def test_what_is_no_model_says_so(copy):
    for path, message in [(copy / "absent", "no such folder"), (copy.parent, "has no model.json")]:
        with pytest.raises(CupcapError, match=message):
            Model.load(path)
    next(copy.glob("arrays-*")).unlink()
    with pytest.raises(CupcapError, match="is damaged"):
        Model.load(copy)


@settings(max_examples=60)
@given(st.floats(0, 1, exclude_max=True), st.integers(0, 255), st.sampled_from(["arrays-*", "model.json"]))
def test_no_damage_changes_a_result(copy, where, flip, pattern):
    """A flip of 0 cuts the file short."""
    shutil.copytree(VERSION_1, copy, dirs_exist_ok=True)
    file = next(copy.glob(pattern))
    content = bytearray(file.read_bytes())
    at = int(where**3 * len(content))
    content[at] ^= flip
    file.unlink()
    file.write_bytes(content if flip else content[:at])
    try:
        _, row = read_everything(copy)
    except CupcapError as error:
        assert "is damaged" in str(error) or "later cupcap" in str(error)
    else:
        assert_array_equal(row, read_everything(VERSION_1)[1])


@pytest.mark.parametrize(("group", "cosine"), [(None, 0.9999), (2, 0.96), (6, 0.75)])
def test_tables_keep_lengths_and_nearly_directions(group, cosine):
    rng = np.random.default_rng(0)
    vectors = (rng.normal(size=(400, 31)) * rng.uniform(1, 3, 31) * rng.uniform(0.1, 9, (400, 1))).astype("f4")
    vectors[7] = 0
    table = VectorTable(encode("t", vectors, group), "t")
    assert_allclose(np.linalg.norm(table[:], axis=1), np.linalg.norm(vectors, axis=1), rtol=1e-4)
    assert (np.vecdot(table[:], vectors) >= cosine * np.vecdot(vectors, vectors)).all()
    assert_array_equal(table[np.array([3, 5])], [table[3], table[5]])


@pytest.mark.parametrize("name", ["v.txt", "v.vec.gz", "v.bin", "v.bin.xz", "v.txt.zst"])
def test_exported_vectors_read_back_exactly(store, tmp_path, name):
    write_word2vec(store, tmp_path / name)
    words, table = read_vectors(tmp_path / name)
    assert len(words) == len(store.lemmas)
    rows = [words[lemma] for lemma in store.lemmas]
    assert_array_equal(np.float32(table[rows]), store.vectors(np.arange(len(words)), ANY))


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
def test_gensim_reads_exported_vectors(store, tmp_path, name):
    models = pytest.importorskip("gensim.models")
    write_word2vec(store, tmp_path / name)
    vectors = models.KeyedVectors.load_word2vec_format(tmp_path / name, binary=name == "v.bin")
    assert_array_equal(vectors["owl"], store.vector("owl"))
