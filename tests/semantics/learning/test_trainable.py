import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, strategies as st

import cupcap
from cupcap import Box, CupcapError, Functor, Ty, Word, evaluate, expand, parse_all, separate
from cupcap.semantics.ansatz import matrix_product, spider_factored
from tests.oracle import n, s

LEXICON = dict.fromkeys(["dogs", "cats", "owls", "eels"], "n") | {
    "chase": "n.r @ s @ n.l",
    "give": "n.r @ s @ n.l @ n.l",
    "sleep": "n.r @ s",
}
SEEN = parse_all(["dogs chase cats", "cats chase dogs", "dogs give cats dogs"] * 3, LEXICON)
DIMS = {"n": 3, "s": 2, "bond": 4}


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    return torch


@given(st.lists(st.sampled_from([n, n.r, s, s.l]), max_size=9), st.integers(3, 5))
def test_an_ansatz_keeps_the_type_and_bounds_the_order(legs, order):
    word = Word("w", Ty.join(legs))
    for functor in (matrix_product(order), spider_factored(order - 1)):
        assert functor(word).cod == word.cod
        assert len(set(functor(word).boxes)) == len(functor(word).boxes)
    assert max(len(box.cod) for box in matrix_product(order)(word).boxes) <= order
    assert max(len(box.cod) for box in spider_factored(order - 1)(word).boxes) < order


@pytest.mark.parametrize(
    ("functor", "subscripts"), [(matrix_product(), "abk,kcd->abcd"), (spider_factored(), "ab,bc,cd->abcd")]
)
def test_an_ansatz_is_its_formula(functor, subscripts):
    split, rng = functor(Word("give", n.r @ s @ n.l @ n.l)), np.random.default_rng(0)
    tensors = {box: rng.normal(size=[DIMS[leg.name] for leg in box.cod]) for box in split.boxes}
    np.testing.assert_allclose(evaluate(split, tensors), np.einsum(subscripts, *tensors.values()))


@pytest.mark.parametrize("ansatz", ["dense", "mps", "spider"])
def test_a_module_learns_word_order_and_saves_it(torch, tmp_path, ansatz):
    module, labels = cupcap.TensorModule(SEEN, DIMS, ansatz), torch.tensor([0, 1, 1] * 3)
    optimiser, batch = torch.optim.Adam(module.parameters(), 0.1), module.prepare(SEEN)
    for _ in range(40):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(module(batch), labels).backward()
        optimiser.step()
    assert module(SEEN).argmax(1).tolist() == labels.tolist()
    np.testing.assert_allclose(module(SEEN)[2].tolist(), evaluate(*module.tensors(SEEN[2])), rtol=1e-4)
    module.save(tmp_path / "weights.safetensors")
    assert torch.equal(cupcap.TensorModule.load(tmp_path / "weights.safetensors")(SEEN), module(SEEN))


def test_unseen_words_fall_back_on_their_type(torch):
    module = cupcap.TensorModule(SEEN, DIMS)
    owls, eels, dogs, new_type = module(
        parse_all([f"{w} chase cats" for w in ("owls", "eels", "dogs")] + ["dogs sleep"], LEXICON)
    )
    assert torch.equal(owls, eels) and not torch.equal(owls, dogs)
    assert new_type.isfinite().all()


def test_a_module_takes_sums_and_follows_its_device_and_type(torch):
    module = cupcap.TensorModule(SEEN, DIMS).double()
    a, b, both = module([SEEN[0], SEEN[1], 2 * SEEN[0] + SEEN[1]])
    assert both.dtype == torch.float64 and torch.allclose(both, 2 * a + b)
    assert module.to("meta")(SEEN * 3).device == torch.device("meta")


@pytest.mark.filterwarnings("ignore:Complex modules")
def test_a_complex_module_conjugates(torch):
    module = cupcap.TensorModule(SEEN, DIMS).to(torch.complex64)
    with torch.no_grad():
        for weights in module.parameters():
            weights += torch.randn_like(weights)
    value, conjugate = module([SEEN[0], SEEN[0].conjugate()])
    assert value.imag.any() and torch.allclose(conjugate, value.conj())


def test_bad_weights_are_explained(torch, tmp_path):
    path = tmp_path / "weights.safetensors"
    cupcap.TensorModule(SEEN, DIMS, Functor()).save(path)
    with pytest.raises(CupcapError, match="Give it as ansatz"):
        cupcap.TensorModule.load(path)
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(CupcapError, match="not a whole file"):
        cupcap.TensorModule.load(path, Functor())


@pytest.mark.parametrize("ansatz", ["dense", "mps"])
def test_weights_travel_with_their_words(torch, ansatz):
    module, other = (cupcap.TensorModule(seen, DIMS, ansatz) for seen in (SEEN, SEEN[1:]))
    stale = other.prepare(SEEN)
    other.load_state_dict(module.state_dict())
    assert torch.equal(other(SEEN), module(SEEN))
    assert torch.equal(pickle.loads(pickle.dumps(module))(module.prepare(SEEN)), module(SEEN))
    with pytest.raises(CupcapError, match="Prepare it again"):
        other(stale)


@pytest.mark.parametrize("ansatz", ["dense", "mps", "spider", "one-size"])
def test_weights_of_version_1_give_the_values_that_they_gave(torch, tmp_path, ansatz):
    """The files hold words, factors of rank 1 and 2, links, a dagger, and names that only look like those."""
    folder = Path(__file__).with_name("weights-version-1")
    lexicon = LEXICON | {"Give": LEXICON["give"]}
    chase, give = parse_all(["dogs chase cats", "dogs Give cats owls"], lexicon)
    diagrams = [chase, give, expand(chase, "rank-1"), expand(chase, "regression-rank-1")]
    diagrams += [separate(chase, "chase"), separate(chase, "chase", rank=2)]
    diagrams += [Word("owls", n) >> Box("F", n, n).dagger(), Word("x^(2)", n), Word("y", Ty("k3"))]
    cupcap.TensorModule.load(folder / f"{ansatz}.safetensors").save(tmp_path / "again.safetensors")
    module = cupcap.TensorModule.load(tmp_path / "again.safetensors")
    values = module(diagrams)
    np.testing.assert_allclose(evaluate(*module.tensors(diagrams[5])), values[5].tolist(), rtol=1e-4)
    for value, stored in zip(values, json.loads((folder / "values.json").read_text())[ansatz], strict=True):
        np.testing.assert_allclose(value.flatten().tolist(), stored, rtol=1e-4)


def test_words_are_looked_up_by_lemma(torch):
    seen, inflected, other = parse_all(["the dog chases the cat", "The dogs chased the cats", "the dog sees the cat"])
    module = cupcap.TensorModule([seen, other], DIMS)
    values = module([seen, inflected, cupcap.remove_cups(inflected), other])
    assert torch.equal(values[0], values[1]) and torch.allclose(values[0], values[2])
    assert not torch.allclose(values[0], values[3])


def test_equal_words_with_two_lemmas_have_two_tensors(torch):
    words = [Word("axes", n, lemma=lemma) for lemma in ("axe", "axis")]
    first, second = cupcap.TensorModule(words, DIMS)(words)
    assert not torch.equal(first, second)


def test_weights_of_version_2_go_by_spelling(torch, tmp_path):
    from safetensors.torch import save_file

    header = {"format": "cupcap-weights", "version": 2, "dims": 1, "ansatz": "dense", "max_order": None}
    header |= {"types": {"shape_1": {"Ty() → n ": 1}}, "words": {"shape_1": {"Ty() → n \ndogs": 1}}}
    header = json.loads(json.dumps(header).replace("Ty()", str(Ty())))
    tables = {"types.shape_1": torch.tensor([[0.0], [1.0]]), "words.shape_1": torch.tensor([[0.0], [2.0]])}
    save_file({"header": torch.tensor([*json.dumps(header).encode()], dtype=torch.uint8), **tables}, tmp_path / "old")
    cupcap.TensorModule.load(tmp_path / "old").save(tmp_path / "again")
    module = cupcap.TensorModule.load(tmp_path / "again")
    assert module([Word("Dogs", n, lemma="dog"), Word("dog", n)]).tolist() == [[3], [1]]


@pytest.mark.parametrize("composition", [None, "copy-subject"])
def test_a_module_starts_from_a_model_and_keeps_unseen_words(torch, tmp_path, composition):
    model = cupcap.Model.load()
    seen = parse_all(["the chef cooks soup", "a programmer writes code in the office", "no dogs sleep"])
    unseen = parse_all(["bakers bake warm bread"])
    module = cupcap.TensorModule.from_model(model, seen, composition)
    expected = model.embed(seen + unseen, composition)
    np.testing.assert_allclose(module(seen + unseen).tolist(), expected, atol=1e-4 * abs(expected).max())
    module(seen).sum().backward()
    torch.optim.Adam(module.parameters(), 1e-3).step()
    assert not np.allclose(module(seen).tolist(), expected[:3], rtol=1e-4, atol=0)
    np.testing.assert_allclose(module(word := parse_all(["bread"])).tolist(), model.embed(word, composition), atol=1e-6)
    module.save(tmp_path / "weights")
    assert torch.equal(cupcap.TensorModule.load(tmp_path / "weights")(seen + unseen), module(seen + unseen))
    (tmp_path / "vectors.txt").write_text("chef 1 2\n")
    with pytest.raises(CupcapError, match="another model"):
        cupcap.TensorModule.load(tmp_path / "weights", model=cupcap.Model.from_files(tmp_path / "vectors.txt"))


@pytest.mark.parametrize("links", [True, False])
def test_the_file_says_whether_the_model_links_words(torch, tmp_path, links):
    model, sentences = cupcap.Model.load(), parse_all(["old owls hunt mice in the park"])
    module = cupcap.TensorModule.from_model(model if links else model.without_links(), sentences, "copy-subject")
    module.save(tmp_path / "weights")
    assert torch.equal(cupcap.TensorModule.load(tmp_path / "weights")(sentences), module(sentences))


def test_an_unseen_word_gives_the_mean_over_the_words_of_its_type(torch):
    lexicon = {"dogs": "n", "cats": "n", "eels": "n", "owls": "n", "sleep": "n.r @ s", "big": "n @ n.l"}
    seen = parse_all(["dogs sleep", "cats sleep", "eels sleep"], lexicon)
    module = cupcap.TensorModule([*seen, *parse_all(["big dogs sleep"], lexicon)], {"n": 2, "s": 2})
    (owls,) = module(parse_all(["owls sleep"], lexicon))
    assert torch.allclose(owls, module(seen).mean(0), atol=1e-6)
