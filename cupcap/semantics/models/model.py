"""Models: word meanings, and the sentence meanings that a composition makes of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from os import PathLike
from typing import Any

import numpy as np

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box, Word
from cupcap.errors import CupcapError, TensorError
from cupcap.grammar.parsing import Words
from cupcap.grammar.pregroup.lexicon import Lexicon
from cupcap.io.files import StrPath
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.compositions import Choice, canonical, configure
from cupcap.semantics.embedding.binding import Binding
from cupcap.semantics.embedding.running import Faults, embed_all, embed_each
from cupcap.semantics.embedding.similarity import compare
from cupcap.semantics.embedding.sorting import Chunk, Sorter
from cupcap.semantics.embedding.templates import Templates
from cupcap.semantics.embedding.tensor_cache import TensorCache
from cupcap.semantics.models.guesses import GuessingData
from cupcap.semantics.sources import SOURCES, Array, Meanings

Sentence = str | Diagram
Sentences = Sentence | Iterable[Sentence]

# Texts under a lexicon cost a few numbers each, and other sentences a template or a diagram.
_CHUNK_WITH_LEXICON, _CHUNK_OF_STREAM, _CHUNK = 1 << 15, 1 << 13, 1 << 11
# Past these, what was kept of words and compositions is dropped.
_MOST_TENSORS, _MOST_COMPOSITIONS = 1 << 17, 32


class Model:
    """Word vectors and verb tensors, which embed and compare sentences.

    A sentence is a text or a parsed diagram. Texts are English unless a `lexicon` is given. `composition` is as in
    `expand`, and by default the model's own. Adjectives and other modifiers are vectors on spiders. `on_guess` is
    called with each word that the model has no data for, and whose tensor it guesses.

    >>> from pathlib import Path
    >>> _ = Path("vectors.txt").write_text("dogs 1 2\\ncats 2 1\\n")
    >>> _ = Path("triples.tsv").write_text("dogs\\tchase\\tcats\\n")
    >>> model = Model.from_files(vectors="vectors.txt", triples="triples.tsv")
    >>> lexicon = {"dogs": "n", "cats": "n", "chase": "n.r @ s @ n.l"}
    >>> model.embed(["dogs chase cats", "cats chase dogs"], "copy-subject", lexicon).tolist()
    [[5.0, 20.0], [8.0, 8.0]]
    >>> round(model.similarity("dogs chase cats", "cats chase dogs", "copy-subject", lexicon), 3)
    0.857
    """

    def __init__(self, meanings: Meanings) -> None:
        if isinstance(meanings, str | PathLike):
            raise CupcapError("To open a saved model, use Model.load(path).")
        self.meanings = meanings
        self._cache = TensorCache(meanings)
        self._sorters: dict[Composition, Sorter] = {}

    @staticmethod
    def load(path: StrPath | None = None) -> Model:
        """Open a saved model, or the built-in English one."""
        return Model(GuessingData.open(path))

    @staticmethod
    def from_files(vectors: StrPath, triples: StrPath | None = None) -> Model:
        """Make a model of word vectors, as given, and of subject, verb and object triples, with or without counts.

        A verb's matrix is Eq 13: the sum of count · subject ⊗ object over its triples whose two nouns have vectors.
        """
        from cupcap.semantics.models.user_files import UserFiles

        return Model(UserFiles(vectors, triples))

    @property
    def size(self) -> int:
        """The size of the space."""
        return self.meanings.size

    def embed(
        self,
        sentences: Sentences,
        composition: Choice | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
        on_guess: Callable[[str], object] | None = None,
    ) -> Array:
        """Return an array with a row for each sentence. One sentence that is not in a list gives just its row.

        Rows are float32, unless some are too large or too small for that. One error names all the words that the
        model lacks.
        """
        listed = _listed(sentences)
        rows = embed_all(self._chunks(listed, composition, lexicon, pin, on_guess), len(listed), self.size)
        return rows[0] if isinstance(sentences, Sentence) else rows

    def embed_each(
        self,
        sentences: Iterable[Sentence | CupcapError],
        composition: Choice | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
        on_guess: Callable[[str], object] | None = None,
    ) -> Iterator[Array | CupcapError]:
        """Yield each sentence's row, or its error, in flat memory. An item that is already an error is passed on.

        A row is float32, unless it, or another of its batch, is too large or too small for that and so is float64.
        """
        stream = sentences if isinstance(sentences, Iterator) else _listed(sentences)
        chunks = self._chunks(stream, composition, lexicon, pin, on_guess, _CHUNK_OF_STREAM)
        return (outcome for chunk in chunks for outcome in embed_each(chunk))

    def similarity(
        self,
        a: Sentences,
        b: Sentences,
        composition: Choice | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
        on_guess: Callable[[str], object] | None = None,
    ) -> Any:
        """Return the cosine of two sentences, or an array of them for two lists. A zero vector has cosine 0."""
        left, right = _listed(a), _listed(b)
        if len(left) != len(right):
            raise TensorError(
                f"similarity compares two lists pair by pair, but they have {len(left)} and {len(right)} sentences."
            )
        cosines, faults, start = np.empty(len(left)), Faults(len(left)), 0
        sides = (self._chunks(side, composition, lexicon, pin, on_guess) for side in (left, right))
        for first, second in zip(*sides, strict=True):
            if not (faults or first.errors or second.errors):
                cosines[start : start + first.count] = compare(first, second, start)
            faults.note(first.errors, start)
            faults.note(second.errors, start)
            start += first.count
        faults.check()
        return float(cosines[0]) if isinstance(a, Sentence) and isinstance(b, Sentence) else cosines

    def expand(self, diagram: Diagram, composition: Choice | None = None) -> Diagram:
        """Return the diagram whose value is a parsed sentence's row."""
        require_diagrams("expand", diagram)
        return Binding(self._cache).add(self._configured(composition)(diagram, merge=True))

    def tensors(self, expanded: Diagram) -> dict[Box, Array]:
        """Return the tensor of each box of an expanded diagram, ready for `evaluate`."""
        require_diagrams("tensors", expanded)
        (binding := Binding(self._cache)).add(expanded)
        return {box: array.copy() for box, array in binding.tensors.items()}

    def guessed(
        self,
        sentences: Sentences,
        composition: Choice | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
    ) -> list[str]:
        """List the words of some sentences that the model has no data for, and whose tensors it therefore guesses."""
        chunks = self._chunks(_listed(sentences), composition, lexicon, pin, None)
        return [*dict.fromkeys(word for chunk in chunks for word in chunk.guessed())]

    def _configured(self, composition: Choice | None) -> Composition:
        if composition is None or (isinstance(composition, str) and canonical(composition) == "default"):
            composition = self.meanings.default
        chosen = configure(composition, "vectors", cubes=False)
        if chosen.wirings is not None:
            return replace(chosen, wirings=(_expanded, *chosen.wirings))
        return replace(chosen, construct=chosen.construct and _Once(chosen.construct))

    def _sorter(self, composition: Composition) -> Sorter:
        if len(self._cache) > _MOST_TENSORS or len(self._sorters) > _MOST_COMPOSITIONS:
            self._cache, self._sorters = TensorCache(self.meanings), {}
        if composition not in self._sorters:
            self._sorters[composition] = Sorter(Templates(composition, self._cache))
        return self._sorters[composition]

    def _chunks(
        self,
        sentences: Iterable[Any],
        choice: Choice | None,
        words: Words | None,
        pin: Words | None,
        on_guess: Callable[[str], object] | None,
        most: int = _CHUNK_WITH_LEXICON,
    ) -> Iterator[Chunk]:
        """Check the options at once, and sort the sentences lazily."""
        composition, stream = self._configured(choice), iter(sentences)
        lexicon = None if words is None else Lexicon.of(words)
        if lexicon is not None and pin:
            lexicon, pin = lexicon.pinned(pin), None
        size = most if lexicon is not None and self._sorter(composition).templates.apply else _CHUNK

        def sort(chunk: list[Any]) -> Chunk:
            done = Chunk(self._sorter(composition), chunk, lexicon, pin)
            if on_guess is not None:
                for word in done.guessed():
                    on_guess(word)
            return done

        return map(sort, iter(lambda: list(islice(stream, size)), []))

    def __reduce__(self) -> tuple[type[Model], tuple[Meanings]]:
        # Another process, or a copy, gets the data without the caches and their lock.
        return type(self), (self.meanings,)

    def __repr__(self) -> str:
        return f"<Model of size {self.size}>"


def _expanded(word: Word) -> Word | None:
    """The wiring that leaves a word as it is if an earlier expansion made it one of the model's tensors."""
    return word if word.role is not None and word.role in SOURCES else None


@dataclass(frozen=True)
class _Once:
    """A construction that leaves an expanded diagram as it is, in place of reading its tensors as loose words."""

    construct: Callable[[Diagram], Diagram]

    def __call__(self, diagram: Diagram) -> Diagram:
        is_expanded = any(box.role and box.role in SOURCES for box in diagram.boxes)
        return diagram if is_expanded else self.construct(diagram)


def _listed(sentences: Any) -> Sequence[Any]:
    if isinstance(sentences, Sentence):
        return [sentences]
    if isinstance(sentences, bytes) or not isinstance(sentences, Iterable):
        raise CupcapError(f"Sentences are texts or diagrams, alone or in a list, not a {type(sentences).__name__}.")
    return sentences.tolist() if isinstance(sentences, np.ndarray) else list(sentences)
