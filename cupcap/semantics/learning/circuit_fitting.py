"""Training circuits whose outcomes are classes, for `Classifier`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, import_extra
from cupcap.grammar.english_diagrams import as_sentence
from cupcap.semantics.circuits.families import Family
from cupcap.semantics.circuits.sentence_circuits import Qubits, qubits_by_name
from cupcap.semantics.embedding.sorting import parsed_texts
from cupcap.semantics.learning.circuit_module import CircuitModule

torch = import_extra("torch", "torch")

_S = Ty("s")
_EPOCHS, _RATE, _BATCH = 60, 0.05, 1024
_LEAST = 1e-9


class FittedCircuits:
    """Outcome `k` of the sentence wire is class `k`, and outcomes past the last class are left out."""

    def __init__(
        self, texts: list[Any], labels: Any, weights: Any, ansatz: str | Family, qubits: Qubits, layers: int, seed: int
    ) -> None:
        self.classes, numbers = np.unique(labels, return_inverse=True)
        if len(self.classes) < 2:
            raise ValueError("A classifier needs texts of at least 2 classes, but these have 1 class.")
        diagrams, order = _sentences(texts), np.random.default_rng(seed).permutation(len(texts))
        widths = _widths(diagrams, qubits, len(self.classes))
        with torch.random.fork_rng([]):
            torch.default_generator.manual_seed(seed)
            self.module = CircuitModule(diagrams, widths, ansatz, layers)
        batches = [
            (
                self.module.prepare([diagrams[at] for at in some]),
                torch.tensor(numbers[some]),
                torch.tensor(weights[some]),
            )
            for some in np.array_split(order, -(-len(order) // _BATCH))
        ]
        optimiser = torch.optim.Adam(self.module.parameters(), _RATE)
        with torch.enable_grad():
            for batch, wanted, weight in batches * _EPOCHS:
                optimiser.zero_grad()
                (torch.nn.functional.nll_loss(self._logs(batch), wanted, reduction="none") * weight).mean().backward()
                optimiser.step()

    def _logs(self, batch: Any) -> Any:
        return (self.module(batch)[:, : len(self.classes)].double() + _LEAST).log().log_softmax(1)

    def predict_log_proba(self, texts: list[Any]) -> Any:
        """Return the logarithm of each class's probability, for each text."""
        parts = (_sentences(texts[start : start + _BATCH]) for start in range(0, len(texts), _BATCH))
        with torch.no_grad():
            return np.vstack([self._logs(self.module.prepare(part)).numpy() for part in parts])

    def predict_proba(self, texts: list[Any]) -> Any:
        """Return the probabilities."""
        return np.exp(self.predict_log_proba(texts))

    def predict(self, texts: list[Any]) -> Any:
        """Return the likeliest classes."""
        return self.classes[self.predict_log_proba(texts).argmax(1)]

    def decision_function(self, texts: list[Any]) -> Any:
        """Return the logarithms, or for two classes their difference."""
        logs = self.predict_log_proba(texts)
        return logs[:, 1] - logs[:, 0] if len(self.classes) == 2 else logs


def _widths(diagrams: list[Diagram], qubits: Qubits, classes: int) -> dict[str, int]:
    """One number is for every type but the sentence's, which has as many qubits as the classes need."""
    needed, given = (classes - 1).bit_length(), qubits_by_name(qubits)
    if not isinstance(given, Mapping):
        names = {wire.name for diagram in diagrams for wire in diagram.wiring.shape.types}
        return dict.fromkeys(sorted(names | {"n"}), given) | {"s": needed}
    if given.get("s", needed) < needed:
        raise ValueError(f"qubits gives s {given['s']}, but {classes} classes need at least {needed}.")
    return {"s": needed} | given


def _sentences(texts: list[Any]) -> list[Diagram]:
    """Give each text or diagram one sentence wire. A text without a reading is one word."""
    pairs = zip(texts, parsed_texts(texts, None, None), strict=True)
    return [Word(text, _S) if isinstance(found, CupcapError) else as_sentence(found) for text, found in pairs]
