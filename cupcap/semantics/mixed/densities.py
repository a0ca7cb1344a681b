"""A model's density matrices. Each is held as some vectors, whose pure states it is the sum of."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from cupcap.backends.contraction.evaluate import evaluate
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Doubled, Generator, Sum, Word, double
from cupcap.diagrams.traversal import once, postorder
from cupcap.diagrams.types import Ty
from cupcap.errors import CupcapError, TensorError
from cupcap.grammar.parsing import Words, parse
from cupcap.grammar.roles.word_classes import AUXILIARIES, DETERMINERS, NEGATIONS, is_among
from cupcap.semantics.compositions import Choice
from cupcap.semantics.mixed.uses import recorded_uses
from cupcap.semantics.models.model import Model, Sentence
from cupcap.semantics.models.quantised import unit
from cupcap.semantics.sources import Array

Kinds = Mapping[str, Iterable[str]]
"""For each of some words, the words for its kinds, which may have kinds of their own."""

DOUBT = 0.01
"""How much of a density matrix a context's word leaves as it was, so that an unrelated one settles little."""

NEGATIVES = NEGATIONS | {"nobody", "none", "nothing", "neither"}
_EMPTY_CLASSES = frozenset({"AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"})
_EMPTY_WORDS = AUXILIARIES | DETERMINERS | NEGATIVES | {"by", "of"}


def content_words(sentence: Diagram) -> list[Word]:
    """List a sentence's words without those that only carry its grammar, unless it has no others."""
    words = [box for box in sentence.boxes if isinstance(box, Word)]
    return [word for word in words if word.pos not in _EMPTY_CLASSES and not is_among(word, _EMPTY_WORDS)] or words


class Densities:
    """The density matrices of one model, with one way to read texts."""

    def __init__(
        self,
        model: Model | None,
        kinds: Kinds | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
        on_guess: Callable[[str], object] | None = None,
    ) -> None:
        if not isinstance(model, Model | None):
            raise CupcapError(f"Expected a Model, such as Model.load(path), not a {type(model).__name__}.")
        if not isinstance(kinds, Mapping | None):
            raise CupcapError('kinds maps words to their kinds, as in {"pet": ["dog", "cat"]}.')
        self.model, self.lexicon, self.pin, self.on_guess = model or Model.load(), lexicon, pin, on_guess
        self.kinds = {
            _texts([word], "kinds")[0].casefold(): _texts(some, "kinds") for word, some in (kinds or {}).items()
        }
        self._directions: dict[tuple[str, str, str | None], Array] = {}

    def read(self, sentence: Sentence) -> Diagram:
        """Parse a text. A word alone is not given a part of speech, so that all its uses count."""
        if isinstance(sentence, Diagram):
            return sentence
        if isinstance(sentence, str) and sentence.strip().isalnum():
            return Word(sentence.strip(), Ty("n"))
        return parse(sentence, self.lexicon, pin=self.pin)

    def directions(self, words: Iterable[Word]) -> Array:
        """Return the words' vectors, each at length 1."""
        keys = [(word.name, word.lemma, word.pos) for word in words]
        if new := [key for key in dict.fromkeys(keys) if key not in self._directions]:
            plain = [Word(name, Ty("n"), None, lemma, pos) for name, lemma, pos in new]
            rows = self.model.embed(plain, "additive", on_guess=self.on_guess)
            self._directions.update(zip(new, unit(rows.astype(float)), strict=True))
        return np.array([self._directions[key] for key in keys]).reshape(len(keys), self.model.size)

    def expect(self, sentences: Iterable[Diagram]) -> None:
        """Look up some sentences' words in one batch. One that cannot be had is an error only when it is needed."""
        with suppress(CupcapError):
            self.directions(word for sentence in sentences for word in content_words(sentence))

    def _gist(self, words: Iterable[Word]) -> Array:
        return unit(self.directions(words).sum(axis=0))

    def of_kinds(self, word: Word) -> Array | None:
        """Return the direction of each of a word's kinds, and of theirs, if it has any."""
        known = self.kinds.get(word.name.casefold()) or self.kinds.get(word.lemma.casefold())
        if not known:
            return None
        every = postorder(known, lambda kind: self.kinds.get(kind.casefold(), []))
        return np.array([self._gist(content_words(self.read(kind))) for kind in every])

    def of_uses(self, word: Word, uses: Iterable[Sentence] | None = None) -> Array:
        """Return a vector for each use, midway between the word and its company there, and longer if it is common."""
        if uses is None:
            company, counts = recorded_uses(self.model.meanings, word.lemma, word.pos)
        else:
            company = np.array([self._gist(self._beside(word, use)) for use in _texts(uses, "uses")])
            counts = np.ones(len(company))
        if not len(counts):
            return self.directions([word])
        # A use's share goes with the root of its count, so that a stock phrase does not drown the other senses.
        shares = np.sqrt(counts) / np.sqrt(counts).sum()
        return np.asarray(unit(self.directions([word]) + unit(company)) * np.sqrt(shares)[:, None])

    def _beside(self, own: Diagram, sentence: Sentence) -> list[Word]:
        """List the content words of a sentence that a word or a phrase does not have itself."""
        names = frozenset(name.lower() for word in content_words(own) for name in (word.name, word.lemma))
        return [word for word in content_words(self.read(sentence)) if not is_among(word, names)]

    def of_word(self, word: Word, uses: Iterable[Sentence] | None = None) -> Array:
        """Return a word's density matrix: from these uses, or else its kinds, or else the uses that the model has."""
        vectors = self.of_kinds(word) if uses is None else None
        vectors = self.of_uses(word, uses) if vectors is None else vectors
        return _of_trace_1(vectors.T @ vectors, f'"{word.name}"')

    def of_sentence(self, sentence: Diagram, composition: Choice) -> Array:
        """Double an expanded sentence, with a density matrix for each word's vector and a mixture for each sum."""
        # A term on a link is no vector of a word, and would stay pure. So a verb model keeps the papers' wiring.
        expanded = self.model.without_links().expand(sentence, composition)
        tensors = self.model.tensors(expanded)

        @once
        def of_node(node: Generator) -> Diagram:
            pure = node.pure if isinstance(node, Doubled) else None
            if isinstance(pure, Sum):
                return Sum(map(of_diagram, pure.terms), node.dom, node.cod)
            if isinstance(pure, Word) and pure.role is None and pure.n_out == 1 and not pure.sides:
                tensors[mixed := pure.replace(cod=node.cod)] = self.of_word(pure)
                return mixed
            return node

        @once
        def of_diagram(diagram: Diagram) -> Diagram:
            doubled = double(diagram)
            return doubled.with_nodes([*map(of_node, doubled.net.nodes)])

        value = evaluate(of_diagram(expanded), tensors, self.model.size)
        return _of_trace_1(value.reshape(self.model.size ** len(expanded.cod), -1), "This sentence")

    def settled(self, matrix: Array, own: Diagram, context: Sentence) -> Array:
        """Condition ρ on each word σ of a context in turn, as √ρ σ √ρ and some `DOUBT`. That adds no sense to ρ's."""
        for word in self._beside(own, context):
            weights, senses = np.linalg.eigh(matrix)
            root = (senses * np.sqrt(np.where(weights > 1e-12, weights, 0))) @ senses.T
            matrix = _of_trace_1(root @ self.of_word(word) @ root + DOUBT * matrix, "This")
        return matrix


def _of_trace_1(matrix: Array, owner: str) -> Array:
    """Scale a positive matrix so that it is a density matrix."""
    if not np.trace(matrix) > 0:
        raise TensorError(f"{owner} has no weight left, and so no density matrix.")
    return np.asarray((matrix + matrix.T) / (2 * np.trace(matrix)), float)


def _texts(some: Iterable[Sentence], name: str) -> list[Any]:
    texts = [some] if isinstance(some, str | Diagram) or not isinstance(some, Iterable) else list(some)
    if not texts or not all(isinstance(text, str if name == "kinds" else str | Diagram) for text in texts):
        raise CupcapError(f"{name} is a list of one text or more, not {some!r}.")
    return texts


def density(
    text: Sentence,
    model: Model | None = None,
    composition: Choice = "additive",
    *,
    uses: Iterable[Sentence] | None = None,
    kinds: Kinds | Iterable[str] | None = None,
    context: Sentence | None = None,
    lexicon: Words | None = None,
    pin: Words | None = None,
    on_guess: Callable[[str], object] | None = None,
) -> Array:
    """Return the density matrix of a word or a sentence in a model, by default the built-in one. Its trace is 1.

    A word's is the mixture of its `kinds`, or of its `uses`, which are sentences, or else of the uses that the model
    has. A sentence's is the double of its `composition`, with such a matrix for each word's vector, and its `kinds` are
    a mapping from words. The words of a `context` then choose among the senses.

    >>> from cupcap import entropy
    >>> entropy(density("bank", context="river")) < entropy(density("bank"))
    True
    """
    if not isinstance(text, str | Diagram):
        raise CupcapError(f"density takes one word or sentence, not a {type(text).__name__}.")
    if uses is not None or not isinstance(kinds, Mapping | None):
        if uses is not None and kinds is not None:
            raise CupcapError("A word's density matrix comes from its uses or from its kinds. Give one of the two.")
        text = Word(text.strip(), Ty("n")) if isinstance(text, str) else text
        if not isinstance(text, Word):
            raise CupcapError(
                'Uses and a list of kinds are one word\'s. A sentence takes kinds={"pet": ["dog", "cat"]}.'
            )
        kinds = None if kinds is None else {text.name: kinds}
    densities = Densities(model, kinds, lexicon, pin, on_guess)
    diagram = densities.read(text)
    found = (
        densities.of_word(diagram, uses) if isinstance(diagram, Word) else densities.of_sentence(diagram, composition)
    )
    return found if context is None else densities.settled(found, diagram, context)
