"""A module's probabilities are those of its circuits, and of lambeq's."""

import copy
import pickle

import numpy as np
import pytest

import cupcap
from cupcap import (
    Box,
    CupcapError,
    FileError,
    Gate,
    LimitError,
    Spider,
    TensorError,
    Ty,
    Word,
    double,
    evaluate,
    parse_all,
    remove_cups,
    to_qasm,
)

torch = pytest.importorskip("torch")
CircuitModule = cupcap.CircuitModule

n, s = Ty("n"), Ty("s")
LEXICON = dict.fromkeys(["owls", "mice", "voles"], "n") | {"old": "n @ n.l", "hoot": "n.r @ s", "hunt": "n.r @ s @ n.l"}
LEXICON |= {"that": "n.r @ n @ s.l @ n", "softly": "s.r @ n.r.r @ n.r @ s"}
SENTENCES = parse_all(["owls hoot", "old owls hunt old mice", "owls that hunt mice hoot", "mice hoot softly"], LEXICON)
ANSATZES = {"iqp": "IQP", "sim14": "Sim14", "sim15": "Sim15", "strongly-entangling": "StronglyEntangling"}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def probabilities(amplitudes):
    weights = abs(np.asarray(amplitudes)).ravel() ** 2
    return weights / weights.sum()


def count(circuit, kind):
    return sum(type(box).__name__ == kind for box in circuit.boxes)


@pytest.mark.parametrize("ansatz", ANSATZES)
@pytest.mark.parametrize(("qubits", "layers"), [({"n": 1, "s": 1}, 3), ({"n": 2, "s": 1}, 1)])
def test_lambeq_agrees_and_has_no_fewer_qubits(ansatz, qubits, layers):
    lambeq = pytest.importorskip("lambeq")
    theirs = getattr(lambeq, f"{ANSATZES[ansatz]}Ansatz")({lambeq.backend.Ty(k): v for k, v in qubits.items()}, layers)
    module, sentence = CircuitModule(SENTENCES, qubits, ansatz, layers).double(), SENTENCES[2]
    values = {}
    for word in sentence.boxes:
        angles = [gate.params[0] for gate in module.circuit(word).boxes if gate.params]
        symbols = theirs(cupcap.to_lambeq(word)).free_symbols
        values |= {symbol: angles[int(symbol.name.rpartition("_")[2])] for symbol in symbols}
    smaller = theirs(lambeq.RemoveCupsRewriter()(cupcap.to_lambeq(sentence)))
    expected = theirs(cupcap.to_lambeq(sentence)).lambdify(*values)(*values.values()).eval()
    assert np.allclose(module([sentence]).detach()[0], probabilities(expected))
    assert np.allclose(evaluate(ours := module.circuit(sentence)), expected)
    assert all(count(ours, kind) <= count(smaller, kind) for kind in ("Ket", "Bra"))


def own_ansatz(qubits, layers):
    yield from (("Ry", at) for at in range(qubits))
    yield from ((Gate("Rx", 0.2), at) for at in range(qubits))
    yield from (("CU1", at + 1, at) for at in range(qubits - 1))


@pytest.mark.parametrize(
    ("qubits", "ansatz", "layers"),
    [(1, "sim14", 2), ({"n": 3, "s": 2}, "iqp", 1), ({"n": 1, "s": 0}, "iqp", 0), ({n: 2, s: 1}, own_ansatz, 1)],
)
def test_rows_are_the_probabilities_of_the_circuits(qubits, ansatz, layers):
    first, second = SENTENCES[:2]
    odd = [first @ second >> Spider(s, 2, 1), first >> Box("f", s, n @ s) >> Box("g", s, n @ s).dagger(), first @ first]
    diagrams = [*SENTENCES, *odd, second.conjugate(), 2j * first, Word("owls", n) @ Box("f", n, n).trace()]
    module = CircuitModule(diagrams, qubits, ansatz, layers).double()
    for row, diagram in zip(module(diagrams), diagrams, strict=True):
        assert np.allclose(row.detach(), probabilities(evaluate(circuit := module.circuit(diagram), dims=2)))
        assert to_qasm(circuit).startswith("OPENQASM 3")
    assert torch.allclose(module([remove_cups(second)]), module([second]))


def test_gradients_are_those_of_the_values():
    module = CircuitModule(SENTENCES, 1, "sim14").double()
    table = module.words["shape_3"]
    module(SENTENCES)[:, 0].sum().backward()
    with torch.no_grad():
        before = module(SENTENCES)[:, 0].sum()
        table[1, 1] += 1e-7
        assert np.isclose((module(SENTENCES)[:, 0].sum() - before) / 1e-7, table.grad[1, 1], rtol=1e-4)


def test_wide_words_are_never_state_vectors():
    assert CircuitModule(SENTENCES, {"n": 20, "s": 1})(SENTENCES[:2]).sum(1).allclose(torch.ones(2))


def test_an_unseen_word_has_the_angles_of_its_type():
    module = CircuitModule(SENTENCES, 1)
    angles = [gate.params[0] for gate in module.circuit(Word("voles", n)).boxes if gate.params]
    assert angles == module.types["shape_3"][1].tolist()
    assert module([Word("what", n @ s @ s @ n @ n @ n)]).sum().isclose(torch.tensor(1.0))


def test_saving_copying_and_devices(tmp_path):
    module, path = CircuitModule(SENTENCES, {"n": 1, "s": 2}, "Sim15", 2), tmp_path / "angles.safetensors"
    rows = module(SENTENCES)
    module.save(path)
    for other in CircuitModule.load(path), copy.deepcopy(module), pickle.loads(pickle.dumps(module)):
        assert torch.equal(other(SENTENCES), rows)
    with pytest.raises(FileError, match=r"CircuitModule\.load"):
        cupcap.TensorModule.load(path)
    prepared = module.prepare(SENTENCES)
    assert module.to("meta")(SENTENCES).shape == module(prepared).shape == (4, 4)
    (module := CircuitModule(SENTENCES, 1, own_ansatz)).save(path)
    assert torch.equal(CircuitModule.load(path, own_ansatz)(SENTENCES), module(SENTENCES))
    with pytest.raises(FileError, match="Give it as ansatz"):
        CircuitModule.load(path)
    CircuitModule.load(path, own_ansatz).save(path)
    for other in "iqp", lambda qubits, layers: [("Rz", at) for at in range(qubits)]:
        with pytest.raises(TensorError, match="other qubits, layers or ansatz"):
            CircuitModule.load(path, other)


def test_shots_follow_the_probabilities():
    module = CircuitModule(SENTENCES, {"n": 1, "s": 2})
    counts = module.sample(SENTENCES, 10**6, seed=1)
    assert counts.sum(1).tolist() == [10**6] * 4
    assert torch.allclose(counts / 10**6, module(SENTENCES), atol=3e-3)
    assert torch.equal(counts, module.sample(SENTENCES, 10**6, seed=1))


def test_an_impossible_post_selection_names_its_sentence_and_an_unlikely_one_is_fine():
    def turns(qubits, layers):
        yield from [("Rx", 0)] * (qubits == 1)

    module = CircuitModule(SENTENCES[:1], 1, turns)
    with torch.no_grad():
        module.types["shape_1"].fill_(0.5)
        module.words["shape_1"].zero_()
    with pytest.raises(TensorError, match=r'sentence 2 \("owls hoot"\) has probability zero'):
        module([Word("owls", n), SENTENCES[0]])
    long = parse_all(["old " * 150 + "owls hoot"], LEXICON)
    module = CircuitModule(long, 2).double()
    assert np.allclose(module(long).detach()[0].sum(), 1)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((SENTENCES, {"n": 1}), CupcapError, "how many qubits s has"),
        ((SENTENCES, {"n": -1}), CupcapError, "qubits for n"),
        ((SENTENCES, 1, "qaoa"), CupcapError, "no ansatz 'qaoa'"),
        ((SENTENCES, 1, lambda qubits, layers: [("CX", 0, 0)]), CupcapError, "different qubits"),
        ((SENTENCES, {n: 1, n.r: 2, s: 1}), CupcapError, "gives n both 1 and 2"),
        ((SENTENCES, 1, lambda qubits: []), CupcapError, "numbers of qubits and layers"),
        ((SENTENCES, 1, lambda qubits, layers: None), CupcapError, "yielded None"),
        (([double(SENTENCES[0])], 1), CupcapError, "doubled"),
        (([SENTENCES[0] + SENTENCES[1]], 1), CupcapError, "sum"),
        ((["owls hoot"], 1), CupcapError, "Parse the text first"),
        ((SENTENCES[:1], {"n": 1, "s": 45}), LimitError, r'too large.*"owls hoot"'),
    ],
)
def test_refusals(arguments, error, message):
    with pytest.raises(error, match=message):
        CircuitModule(*arguments)(arguments[0])


def test_a_classifier_can_train_circuits():
    pytest.importorskip("sklearn")
    topics = {"food": "cooks soup", "code": "writes software", "sport": "plays tennis"}
    texts = [f"the {who} {what}" for who in ("man", "woman", "student") for what in topics.values()]
    classifier = cupcap.Classifier(ansatz="sim14").fit([*texts, ""], [*topics] * 3 + ["food"])
    classifier = pickle.loads(pickle.dumps(classifier))
    assert classifier.predict([f"the teacher {what}" for what in topics.values()]).tolist() == [*topics]
    assert np.allclose(classifier.predict_proba(["", "glorp", Word("owls", n)]).sum(1), 1)


def test_a_classifier_reads_the_words_of_phrases_and_of_several_sentences():
    pytest.importorskip("sklearn")
    things, labels = ["soup", "software"], ["food", "code"] * 3
    for form in "the {} {}", "It is {}. We want {}.":
        texts = [form.format(quality, thing) for quality in ("new", "good", "cheap") for thing in things]
        classifier = cupcap.Classifier(ansatz="sim14", qubits={"n": 1}).fit(texts, labels)
        assert classifier.score(texts, labels) == 1
        assert not np.allclose(*classifier.predict_proba([form.format("old", thing) for thing in things]))
    with pytest.raises(ValueError, match="2 classes need at least 1"):
        cupcap.Classifier(ansatz="iqp", qubits={"n": 1, "s": 0}).fit(texts, labels)
