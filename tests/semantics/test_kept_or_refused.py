"""Whatever a diagram holds is kept by compositions, models and modules, or refused. Names are read as they are."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import cupcap
from cupcap import (
    COMPOSITIONS,
    Box,
    Composition,
    CupcapError,
    Frame,
    Model,
    Spider,
    Sum,
    Ty,
    Word,
    evaluate,
    expand,
    matrix_product,
    parse,
    separate,
    spider_factored,
)
from tests.oracle import n, s

ODD_NAMES = ["x^(2)", "f′", "\ufffc", "\x000.0\x00"]
VECTORS = {"dogs": [1, 2], "cats": [3, 1], "x": [5, 7], "f": [2, 9], "dogs!": [4, 1], "cats!": [1, 6]}
VECTORS |= {name: [at + 11, 3] for at, name in enumerate(ODD_NAMES[:3])}
LEXICON = dict.fromkeys(["dogs", "cats", *ODD_NAMES], "n") | {"chase": "n.r @ s @ n.l"}
SENTENCE = parse("dogs chase cats", LEXICON)
WIRED = ["copy-subject", "frobenius-additive", "frobenius-multiplicative", "frobenius-separated"]
SPECIAL = {
    "turn": SENTENCE >> Box("turn", s, s, params=[0.5]),
    "flip": SENTENCE >> Box("flip", s, s, data=[[0, 1], [1, 0]]),
    "not": Frame("not", Ty(), s, SENTENCE),
    "Z": SENTENCE >> Spider(s, 1, 1, "Z", 1),
}


@pytest.fixture
def model(tmp_path):
    (tmp_path / "v.txt").write_text("".join(f"{word} {a} {b}\n" for word, (a, b) in VECTORS.items()), "utf-8")
    (tmp_path / "t.tsv").write_text("dogs\tchase\tcats\ncats\tchase\tcats\n")
    return Model.from_files(tmp_path / "v.txt", tmp_path / "t.tsv")


@pytest.mark.parametrize("composition", ["copy-subject", "additive"])
def test_a_name_is_never_taken_apart(model, composition):
    names = ODD_NAMES[:3]
    expected = [VECTORS[name] for name in names]
    assert_allclose(model.embed([Word(name, n) for name in names], composition), expected)
    assert_allclose(model.embed(names, composition, LEXICON), expected)
    for name in ("dogs^(l)", "dogs′", ODD_NAMES[3]):
        with pytest.raises(CupcapError, match="no vector"):
            model.embed(Word(name, n), composition)


def test_a_type_is_a_bond_only_if_it_was_made_one():
    assert expand(Word("w", Ty("k2") @ Ty.bond(2))).cod == n @ Ty.bond(2)


def test_a_factor_is_not_mistaken_for_its_word(model):
    with pytest.raises(CupcapError, match=r'no factor of type .* "chase"'):
        model.embed(separate(SENTENCE, "chase"), "copy-subject")


def test_namesakes_are_primed_and_still_found(model):
    twins = Word("dogs", n, lemma="cats") + Word("dogs", n, lemma="hound")
    expanded = model.expand(twins, "copy-subject")
    assert [box.name for box in expanded.boxes] == ["dogs", "dogs′"]
    assert_allclose(evaluate(expanded, model.tensors(expanded)), [4, 3])
    assert_allclose(model.embed([expanded, twins], "copy-subject"), [[4, 3], [4, 3]])
    with pytest.raises(CupcapError, match="stands for two tensors"):
        model.tensors(twins)


def test_a_construction_may_make_new_names_from_old(model):
    def shout(sentence):
        return Sum([Word(f"{word.name}!", n) for word in sentence.boxes if word.cod == n])

    rows = model.embed(["dogs chase cats", "dogs chase dogs"], Composition(None, shout, lambda word: False), LEXICON)
    assert_allclose(rows, [[5, 7], [8, 2]])


@pytest.mark.parametrize("composition", WIRED)
def test_a_model_keeps_data_and_phases_and_names_what_it_lacks(model, composition):
    row = model.embed(SENTENCE, composition)
    diagrams = [SPECIAL["flip"], SPECIAL["Z"], SENTENCE.conjugate()]
    assert_allclose(model.embed(diagrams, composition), [row[::-1], row * [1, -1], row], rtol=1e-6)
    own = SENTENCE.with_nodes([Word("dogs", n, data=[3, 1]), *SENTENCE.net.nodes[1:]])
    assert_allclose(model.embed(own, composition), model.embed("cats chase cats", composition, LEXICON), rtol=1e-6)
    with pytest.raises(CupcapError, match=r'parameters for "dogs\(2\)"'):
        model.embed(Word("dogs", n, params=[2]), composition)
    with pytest.raises(CupcapError, match='"dogs"'):
        model.embed(Frame("dogs", Ty(), s, SENTENCE), composition)


@pytest.mark.parametrize("composition", WIRED)
def test_expanding_goes_inside_frames_and_keeps_words_that_are_more_than_names(composition):
    assert expand(SPECIAL["not"], composition) == Frame("not", Ty(), n, expand(SENTENCE, composition))
    for more in ({"params": [2]}, {"data": np.ones((2, 2, 2))}):
        assert expand(Word("chase", n.r @ s @ n.l, **more), composition) == Word("chase", n.r @ n @ n.l, **more)
    assert all(box.is_conjugate for box in expand(SENTENCE.conjugate(), composition).boxes)


@pytest.mark.parametrize("composition", [name for name, each in COMPOSITIONS.items() if each.wirings is None])
def test_a_composition_of_names_refuses_anything_more(composition):
    for name, diagram in (SPECIAL | {"dogs": SENTENCE.conjugate()}).items():
        with pytest.raises(CupcapError, match=f'would lose "{name}'):
            expand(diagram, composition)


@pytest.mark.parametrize("ansatz", [matrix_product(), spider_factored()])
def test_an_ansatz_keeps_parameters_data_and_frames(ansatz):
    ty = n.r @ s @ n.l @ n.l
    assert {box.params for box in ansatz(Word("give", ty, params=[2])).boxes} == {(2,)}
    assert ansatz(given := Word("give", ty, data=np.ones((2,) * 4))) == given
    assert ansatz(Frame("not", Ty(), s, Word("give", ty))).inside == (ansatz(Word("give", ty)),)


def test_a_module_keeps_what_it_cannot_train():
    torch = pytest.importorskip("torch")
    turned = SENTENCE >> Box("turn", s, s, params=[0.25])
    module = cupcap.TensorModule([SPECIAL["turn"], turned, SPECIAL["flip"], SPECIAL["Z"]], 2)
    row, flipped, signed, a, b = module([SENTENCE, SPECIAL["flip"], SPECIAL["Z"], SPECIAL["turn"], turned])
    assert torch.allclose(flipped, row.flip(0)) and torch.allclose(signed, row * torch.tensor([1, -1]))
    assert not torch.allclose(a, b)
    assert_allclose(evaluate(*module.tensors(SPECIAL["flip"])), flipped.tolist(), rtol=1e-5)
    with pytest.raises(CupcapError, match='"not"'):
        module([SPECIAL["not"]])
