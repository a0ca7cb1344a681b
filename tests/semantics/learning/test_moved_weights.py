"""A module gives one answer, wherever its weights have been and however a sentence's words are bent."""

import pytest
from numpy.testing import assert_allclose

import cupcap
from cupcap import Diagram, curry, evaluate, normalize, parse, remove_cups, rewire, uncurry

torch = pytest.importorskip("torch")

LEXICON = {"Owls": "n", "mice": "n", "old": "n @ n.l", "give": "n.r @ s @ n.l @ n.l", "hunt": "n.r @ s @ n.l"}
SENTENCES = [parse(text, LEXICON) for text in ("old Owls hunt mice", "mice give Owls old mice")]
DIMS = {"n": 3, "s": 2, "bond": 2}
BENDS = [
    remove_cups,
    lambda diagram: Diagram.from_json(remove_cups(diagram).to_json()),
    lambda diagram: normalize(rewire(diagram, [curry])),
    lambda diagram: uncurry(rewire(diagram, [curry])),
]


@pytest.mark.parametrize("ansatz", ["dense", "mps", "spider"])
@pytest.mark.parametrize("bend", BENDS)
def test_a_bent_word_has_the_words_weights(ansatz, bend):
    bent = [*map(bend, SENTENCES)]
    for known in SENTENCES, bent:
        module = cupcap.TensorModule(known, DIMS, ansatz)
        assert torch.allclose(module(bent), module(SENTENCES), atol=1e-5)


def test_a_module_built_on_the_meta_device_takes_weights():
    saved = cupcap.TensorModule(SENTENCES, DIMS)
    with torch.device("meta"):
        module = cupcap.TensorModule(SENTENCES, DIMS)
    module.load_state_dict(saved.state_dict(), assign=True)
    assert torch.equal(module(SENTENCES), saved(SENTENCES))


@pytest.mark.filterwarnings("ignore:Complex modules")
@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float64", "complex64", "complex128"])
def test_weights_of_any_type_are_saved_and_shown(tmp_path, dtype):
    module = cupcap.TensorModule(SENTENCES, DIMS).to(getattr(torch, dtype))
    module.save(tmp_path / "weights")
    assert torch.equal(cupcap.TensorModule.load(tmp_path / "weights")(SENTENCES), module(SENTENCES))
    assert_allclose(evaluate(*module.tensors(SENTENCES[0])), module(SENTENCES)[0].tolist(), atol=0.05)
