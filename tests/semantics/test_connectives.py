import numpy as np
import pytest

from cupcap import COMPOSITIONS, Model, equivalent, evaluate, expand, parse, rewire

JOINTS = ["n.r @ n @ n.l", "s.r @ s @ s.l", "s.r @ n.r.r @ n.r @ s @ s.l @ n"]
LEXICON = {"dogs": "n", "cats": "n", "bark": "n.r @ s", "sleep": "n.r @ s"} | dict.fromkeys(
    ["and", "or", "nor"], JOINTS
)


def three(frame):
    return [parse(frame.format(word), LEXICON) for word in ("and", "or", "nor")]


@pytest.mark.parametrize("frame", ["dogs {} cats sleep", "dogs bark {} cats sleep", "dogs bark {} sleep"])
def test_no_composition_takes_or_or_nor_for_and(frame):
    conjunction, *others = three(frame)
    for other in others:
        assert not equivalent(rewire(conjunction), rewire(other))
        assert not [name for name in COMPOSITIONS if equivalent(expand(conjunction, name), expand(other, name))]


@pytest.mark.parametrize("composition", ["verb-only", "copy-subject", "relational", "frobenius-tensored", "default"])
def test_a_model_keeps_them_apart_in_one_batch(composition):
    model, sentences = Model.load(), three("dogs bark {} sleep")
    conjunction, *others = model.embed(sentences, composition)
    for sentence, other in zip(sentences[1:], others, strict=True):
        assert np.allclose(other, model.embed(sentence, composition), rtol=1e-3)
        assert model.similarity(sentences[0], sentence, composition) < 0.9999 and not np.allclose(other, conjunction)


@pytest.mark.parametrize("composition", ["copy-subject", "frobenius-multiplicative"])
def test_or_between_adverbs_adds_their_clauses(composition):
    texts = [f"dogs chase cats {adverbs}" for adverbs in ("quickly", "slowly", "quickly or slowly")]
    *clauses, either = Model.load().without_links().embed(texts, composition)
    weights, *_ = np.linalg.lstsq(np.transpose(clauses), either)
    assert np.linalg.norm(weights @ clauses - either) < 1e-3 * np.linalg.norm(either)


@pytest.mark.parametrize("composition", ["default", "copy-subject", "frobenius-additive"])
def test_they_differ_at_the_start_of_a_sentence(composition):
    model = Model.load()
    for word in ("Or", "Nor"):
        assert model.similarity("And dogs chase cats.", f"{word} dogs chase cats.", composition) < 0.9999


def test_or_is_union_where_and_is_intersection():
    tensors = {"dogs": [1, 1, 1, 1], "bark": [1, 1, 0, 0], "sleep": [0, 1, 1, 0]}
    found = [evaluate(expand(sentence), tensors, semiring="boolean") for sentence in three("dogs bark {} sleep")[:2]]
    assert [vector.tolist() for vector in found] == [[False, True, False, False], [True, True, True, False]]
