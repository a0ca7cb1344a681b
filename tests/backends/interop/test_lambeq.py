"""Round trips through the real lambeq, and on into its circuits."""

import numpy as np
import pytest
from hypothesis import given, settings

from cupcap import (
    Box,
    CupcapError,
    Frame,
    Model,
    Spider,
    Ty,
    Word,
    compile,
    draw,
    equivalent,
    expand,
    from_lambeq,
    normalize,
    parse,
    separate,
    to_lambeq,
)
from tests.oracle import assert_close, dense_value, diagrams_with_values, tensor_of

lambeq = pytest.importorskip("lambeq")
grammar = lambeq.backend.grammar

n, s = Ty("n"), Ty("s")
N, S = grammar.Ty("n"), grammar.Ty("s")
SENTENCE = parse("happy kids play games", {"happy": "n @ n.l", "kids": "n", "play": "n.r @ s @ n.l", "games": "n"})


def test_a_sentence_is_the_one_that_a_lambeq_user_would_write():
    words = [grammar.Word(*word) for word in [("happy", N @ N.l), ("kids", N), ("play", N.r @ S @ N.l), ("games", N)]]
    cups = [(grammar.Cup, 1, 2), (grammar.Cup, 0, 3), (grammar.Cup, 5, 6)]
    theirs = grammar.Diagram.create_pregroup_diagram(words, cups)
    assert to_lambeq(SENTENCE) == theirs
    assert to_lambeq(normalize(SENTENCE)).is_pregroup
    assert from_lambeq(theirs) == SENTENCE


@settings(max_examples=50)
@given(diagrams_with_values(depth=10))
def test_values_survive_there_and_back(case):
    diagram, value = case
    for ours in (diagram, normalize(diagram)):
        theirs = to_lambeq(ours)
        # Composing the layers again has lambeq check every type.
        rebuilt = grammar.Id(theirs.dom)
        for layer in theirs.layers:
            rebuilt >>= grammar.Id(layer.left) @ layer.box @ layer.right
        assert rebuilt == theirs
        assert_close(dense_value(back := from_lambeq(theirs)), value)
        assert equivalent(back, ours)


@pytest.mark.parametrize("form", [lambda d: d, expand, lambda d: normalize(expand(d))])
def test_ours_go_on_into_a_circuit(form):
    circuit = lambeq.IQPAnsatz({N: 1, S: 1}, n_layers=1)(to_lambeq(form(SENTENCE)))
    assert len(circuit.cod) == 1
    assert {symbol.name.split("_")[0].split("⟨")[0] for symbol in circuit.free_symbols} == {
        box.name for box in SENTENCE.boxes
    }


def test_removing_cups_there_keeps_the_meaning_here():
    assert equivalent(from_lambeq(lambeq.RemoveCupsRewriter()(to_lambeq(SENTENCE))), SENTENCE)


def test_a_rotated_box_is_the_mirror_image():
    mirrored = from_lambeq(grammar.Box("f", N @ S, S @ N).r)
    assert_close(dense_value(mirrored), tensor_of(Box("f", n @ s, s @ n)).conj().transpose(1, 0, 3, 2))


def test_the_readers_diagrams_come_in():
    for reader in (lambeq.cups_reader, lambeq.spiders_reader, lambeq.stairs_reader):
        theirs = reader.sentence2diagram("kids play games")
        assert {"kids", "play", "games"} <= {box.name for box in from_lambeq(theirs).boxes}
        assert to_lambeq(from_lambeq(theirs)) == theirs


def test_roles_keep_boxes_apart_and_come_back():
    pair = Word("open", n @ n.l, role="verb") @ Word("open", n @ n.l)
    assert len(set(to_lambeq(pair).boxes)) == 2
    assert from_lambeq(to_lambeq(pair)) == pair


def test_factors_bonds_and_frames_come_back_equal():
    split = separate(Word("w", n @ s), rank=2) @ Word("x^(l)", Ty("k2")) @ separate(Box("f", n, n, "verb"))
    for diagram in split, Frame("both", n, s, split, SENTENCE, role="verb").dagger():
        assert from_lambeq(to_lambeq(diagram)) == diagram


def test_their_arrays_are_kept():
    two = lambeq.backend.tensor.Dim(2)
    assert from_lambeq(lambeq.backend.tensor.Box("f", two, two, np.arange(4))).data.tolist() == [[0, 1], [2, 3]]


def test_what_either_side_lacks_is_named():
    for ours, message in [
        (SENTENCE + SENTENCE, "no sums"),
        (2 * SENTENCE, "no scalars"),
        ("kids", "Parse the text"),
        (Spider(n, 1, 2, "X"), "a colour or a phase"),
        (Word("w", n, params=[1]).dagger(), "parameters"),
        (Frame("not", n, n, Word("w", n, data=[1, 2])), "data"),
        (Word("w", n).conjugate(), "conjugation"),
        (Word("w⟨x⟩", n), "as another box"),
    ]:
        with pytest.raises(CupcapError, match=message):
            to_lambeq(ours)
    with pytest.raises(CupcapError, match="needs a lambeq diagram"):
        from_lambeq(SENTENCE)


def test_an_unconverted_object_is_named_as_lambeq_s():
    with pytest.raises(CupcapError, match="from_lambeq"):
        Model.load().embed([to_lambeq(SENTENCE)])
    with pytest.raises(CupcapError, match="from_lambeq"):
        draw(to_lambeq(SENTENCE))
    with pytest.raises(CupcapError, match="from lambeq"):
        compile(SENTENCE, {N: 2, S: 2})
