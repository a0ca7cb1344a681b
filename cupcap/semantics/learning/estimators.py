"""Estimators over texts, for scikit-learn."""

from __future__ import annotations

from typing import Any, Self

import numpy as np

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.types import UNIT
from cupcap.errors import CupcapError, import_extra
from cupcap.io.files import StrPath
from cupcap.semantics.circuits.families import Family
from cupcap.semantics.circuits.sentence_circuits import Qubits
from cupcap.semantics.compositions import Choice
from cupcap.semantics.embedding.sorting import parsed_texts, require_english
from cupcap.semantics.learning.any_text import guessing, rows_of, texts_of
from cupcap.semantics.models.configured import for_model
from cupcap.semantics.models.model import Model
from cupcap.semantics.sources import Array

import_extra("sklearn", "sklearn")

from scipy import sparse  # noqa: E402
from sklearn import preprocessing  # noqa: E402
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin  # noqa: E402
from sklearn.feature_extraction import FeatureHasher  # noqa: E402
from sklearn.feature_extraction.text import TfidfTransformer  # noqa: E402
from sklearn.linear_model import LogisticRegression  # noqa: E402
from sklearn.utils import check_random_state  # noqa: E402
from sklearn.utils.class_weight import compute_sample_weight  # noqa: E402
from sklearn.utils.multiclass import check_classification_targets  # noqa: E402
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d  # noqa: E402

# The lengths of a classifier's features, beside the sentence's vector, whose length is 1.
_SUM_OF_WORDS, _COUNTS = 0.7, 0.5
_PARSED = 2048


class _OverTexts(BaseEstimator):  # type: ignore[misc]
    model: Model | StrPath | None
    composition: Choice | None

    def _opened(self) -> Model:
        for_model(self.composition)
        return guessing(self.model if isinstance(self.model, Model) else Model.load(self.model))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


class Embedder(TransformerMixin, _OverTexts):  # type: ignore[misc]
    """A scikit-learn transformer from texts to their rows, at length 1 if `normalize` is set. It learns nothing.

    `model` is a `Model` or its folder, by default the built-in one. Any text has a row, and an empty one has zeros.

    >>> Embedder().fit_transform(["owls hunt mice", "", "glorps frumble"]).shape == (3, Model.load().size)
    True
    """

    def __init__(
        self, model: Model | StrPath | None = None, composition: Choice | None = None, normalize: bool = False
    ) -> None:
        self.model, self.composition, self.normalize = model, composition, normalize

    def fit(self, X: Any, y: Any = None) -> Self:
        """Open the model."""
        self.model_ = self._opened()
        return self

    def transform(self, X: Any) -> Array:
        """Return a row for each text."""
        texts = texts_of(X)
        rows = rows_of(self._model(), texts, texts, self.composition)
        return _unit(rows) if self.normalize else rows

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Name the coordinates."""
        return np.array([f"embedder{at}" for at in range(self._model().size)], object)

    def _model(self) -> Model:
        return getattr(self, "model_", None) or self._opened()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.transformer_tags.preserves_dtype = False, []
        return tags


class Classifier(ClassifierMixin, _OverTexts):  # type: ignore[misc]
    """A scikit-learn classifier of texts: logistic regression on their vectors, their lemmas and their words' types.

    The vectors carry it to words that it has not seen. `C` and `class_weight` are those of `LogisticRegression`.
    With an `ansatz` it trains a `CircuitModule` instead, which has so many `layers`, and `qubits` for a noun.

    >>> texts = ["the chef cooks soup", "a baker bakes bread", "the programmer writes code", "engineers debug software"]
    >>> classifier = Classifier().fit(texts, ["food", "food", "computing", "computing"])
    >>> classifier.predict(["my aunt roasted potatoes", "the programmers compiled the programs"]).tolist()
    ['food', 'computing']
    """

    def __init__(
        self,
        model: Model | StrPath | None = None,
        composition: Choice | None = None,
        C: float = 5.0,
        class_weight: Any = None,
        ansatz: str | Family | None = None,
        qubits: Qubits = 1,
        layers: int = 1,
        random_state: Any = 0,
    ) -> None:
        self.model, self.composition, self.C, self.class_weight = model, composition, C, class_weight
        self.ansatz, self.qubits, self.layers, self.random_state = ansatz, qubits, layers, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from texts and their labels."""
        if y is None:
            raise ValueError("Classifier requires y to be passed, but the target y is None.")
        texts, labels = texts_of(X), column_or_1d(y, warn=True)
        check_consistent_length(texts, labels)
        check_classification_targets(labels)
        if not texts:
            raise ValueError("A classifier needs some texts to learn from, but there are 0 samples.")
        self.circuits_ = None if self.ansatz is None else self._circuits(self.ansatz, texts, labels, sample_weight)
        if self.circuits_ is not None:
            self.classes_ = self.circuits_.classes
            return self
        self.model_ = self._opened()
        vectors, counts = self._described(texts)
        self.seen_ = [np.unique(table.indices) for table in counts]
        self.weighting_ = [TfidfTransformer(sublinear_tf=True).fit(table) for table in self._seen(counts)]
        self.regression_ = LogisticRegression(C=self.C, class_weight=self.class_weight, max_iter=1000)
        self.classes_ = self.regression_.fit(self._joined(vectors, counts), labels, sample_weight).classes_
        return self

    def _circuits(self, ansatz: str | Family, texts: list[Any], labels: Any, sample_weight: Any) -> Any:
        from cupcap.semantics.learning.circuit_fitting import FittedCircuits

        if self.model is not None or self.composition is not None:
            raise ValueError("Circuits learn all their angles, so give an ansatz without a model or a composition.")
        check_consistent_length(labels, sample_weight)
        weights = compute_sample_weight(self.class_weight, labels) * (1 if sample_weight is None else sample_weight)
        seed = check_random_state(self.random_state).randint(2**31)
        return FittedCircuits(texts, labels, weights, ansatz, self.qubits, self.layers, seed)

    def predict(self, X: Any) -> Any:
        """Return the likeliest label of each text."""
        return self._apply("predict", X)

    def predict_proba(self, X: Any) -> Any:
        """Return the probability of each of `classes_`, for each text."""
        return self._apply("predict_proba", X)

    def predict_log_proba(self, X: Any) -> Any:
        """Return the logarithms of those."""
        return self._apply("predict_log_proba", X)

    def decision_function(self, X: Any) -> Any:
        """Return the scores that the probabilities come from."""
        return self._apply("decision_function", X)

    def _apply(self, method: str, X: Any) -> Any:
        check_is_fitted(self, "classes_")
        if not (texts := texts_of(X)):
            return self._apply(method, [""])[:0]
        if self.circuits_ is not None:
            return getattr(self.circuits_, method)(texts)
        return getattr(self.regression_, method)(self._joined(*self._described(texts)))

    def _described(self, texts: list[Any]) -> tuple[Array, list[Any]]:
        """Return the texts' vectors, and tables that count their lemmas and their types. Each is parsed once."""
        if any(isinstance(text, str) for text in texts):
            require_english(self.model_.meanings)
        hasher, vectors, lemmas, types = FeatureHasher(input_type="string", alternate_sign=False), [], [], []
        for start in range(0, len(texts), _PARSED):
            parsed = parsed_texts(some := texts[start : start + _PARSED], None, None)
            composed, added = (rows_of(self.model_, some, parsed, how) for how in (self.composition, "additive"))
            vectors.append(np.hstack([_unit(composed), _SUM_OF_WORDS * _unit(added)]))
            words = [*map(_words, some, parsed)]
            # The first feature of each table is always there, so that neither is ever without columns.
            lemmas.append(hasher.transform([["", *(ascii(word.lemma.lower()) for word in own)] for own in words]))
            types.append(hasher.transform([["", *(f"{word.cod} {word.pos}" for word in own)] for own in words]))
        return np.vstack(vectors), [sparse.vstack(tables, format="csr") for tables in (lemmas, types)]

    def _seen(self, counts: list[Any]) -> list[Any]:
        return [table[:, seen] for table, seen in zip(counts, self.seen_, strict=True)]

    def _joined(self, vectors: Array, counts: list[Any]) -> Any:
        weighted = [
            _COUNTS * own.transform(table) for own, table in zip(self.weighting_, self._seen(counts), strict=True)
        ]
        return sparse.hstack([sparse.csr_array(vectors), *weighted], format="csr")


def _words(text: Any, parsed: Diagram | CupcapError) -> list[Word]:
    if isinstance(parsed, Diagram):
        return [box for box in parsed.boxes if isinstance(box, Word)]
    return [Word(word, UNIT) for word in text.split()]


def _unit(rows: Array) -> Array:
    scaled: Array = preprocessing.normalize(rows.astype(float)).astype(rows.dtype) if len(rows) else rows
    return scaled
