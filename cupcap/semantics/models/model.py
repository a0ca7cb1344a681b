"""Models: word meanings, and the sentence meanings that a composition makes of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, starmap, tee
from operator import itemgetter
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

import numpy as np

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box
from cupcap.errors import CupcapError, TensorError
from cupcap.grammar.parsing import Words, column_of
from cupcap.grammar.pregroup.lexicon import Lexicon
from cupcap.io.files import StrPath
from cupcap.semantics.composing.expansion import Composition
from cupcap.semantics.compositions import Choice
from cupcap.semantics.embedding.binding import Binding
from cupcap.semantics.embedding.parallel import pair_outcomes, sort_batches
from cupcap.semantics.embedding.running import Faults, embed_all, embed_each
from cupcap.semantics.embedding.similarity import compare
from cupcap.semantics.embedding.sorting import Chunk, Sorter, parsed_texts
from cupcap.semantics.embedding.streams import cut
from cupcap.semantics.embedding.templates import Templates
from cupcap.semantics.embedding.tensor_cache import TensorCache
from cupcap.semantics.models.configured import for_model
from cupcap.semantics.models.guesses import GuessingData
from cupcap.semantics.models.word_data import WordData
from cupcap.semantics.sources import Array, Meanings

if TYPE_CHECKING:
    from cupcap.semantics.comparing.contributions import Contributions
    from cupcap.semantics.comparing.nearest import Hit

Sentence = str | Diagram
Sentences = Sentence | Iterable[Sentence]

# Texts under a lexicon cost a few numbers each, and other sentences a template or a diagram.
_CHUNK_WITH_LEXICON, _CHUNK_OF_STREAM, _CHUNK = 1 << 15, 1 << 13, 1 << 11
# Past this, what was kept of words and compositions is dropped.
_MOST_COMPOSITIONS = 32


class Model:
    """Word vectors and verb tensors, which embed and compare sentences.

    A sentence is a text or a parsed diagram. Texts are English unless a `lexicon` is given. `composition` is as in
    `expand`, and by default the model's own. Under a verb model of the papers, a built model links the other words as
    the default does, and any other puts their vectors on spiders. `on_guess` is called with each word that the model
    has no data for, and whose tensor it guesses.

    A job of more than a few seconds is shared among `workers` processes, unless it uses code of your own.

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

    workers: int | None = None
    """The most processes to share a long job among. By default one for each core. Set it to 1 to start none."""
    scheduler: str | None = None
    """The address of a Dask scheduler, whose workers then do the work in place of this machine's cores."""

    def __init__(self, meanings: Meanings) -> None:
        if isinstance(meanings, str | PathLike):
            raise CupcapError("To open a saved model, use Model.load(path).")
        if not all(hasattr(meanings, member) for member in ("size", "vector", "triples", "guess")):
            raise CupcapError(
                f"A model cannot be made of a {type(meanings).__name__}. Use Model.load, from_files or from_vectors."
            )
        self.meanings = meanings
        self.links = isinstance(meanings, WordData)
        """Whether the papers' verb models join a clause's other words as the default does. A built model's do."""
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

    @staticmethod
    def from_vectors(vectors: Mapping[str, Any] | Any, triples: StrPath | None = None) -> Model:
        """Make a model of a mapping from words to vectors, or of gensim's `KeyedVectors`. `triples` is a file.

        >>> model = Model.from_vectors({"dog": [1, 2, 0, 1], "chase": [0, 1, 1, 0], "cat": [2, 0, 1, 1]})
        >>> model.similarity("dogs chase cats", "cats chase dogs") < 0.95
        True
        """
        from cupcap.semantics.models.given_vectors import subwords_of, table_of
        from cupcap.semantics.models.user_files import UserFiles

        return Model(UserFiles(table_of(vectors), triples, subwords_of(vectors)))

    @staticmethod
    def from_encoder(name: StrPath) -> Model:
        """Make a model of a sentence encoder's vectors for single words, given its name on Hugging Face or its folder.

        It needs the `encoders` extra. A vector is the mean of the last layer over the word's tokens, less what
        the encoder's words have in common.

        >>> Model.from_encoder("sentence-transformers/all-MiniLM-L6-v2").size  # doctest: +SKIP
        384
        """
        from cupcap.semantics.models.encoded_words import EncodedWords

        if not isinstance(name, str | PathLike):
            raise CupcapError(f"An encoder is given by its name or its folder, not as a {type(name).__name__}.")
        return Model(EncodedWords(fspath(name)))

    def without_links(self) -> Model:
        """Return the same model, but with the papers' wiring for every word under their verb models.

        >>> from cupcap import formula, parse
        >>> formula(Model.load().without_links().expand(parse("old owls hunt mice"), "copy-subject"))
        'old ⊙ owls ⊙ (hunt × mice)'
        """
        if not self.links:
            return self
        plain = object.__new__(type(self))
        vars(plain).update(vars(self), links=False)
        return plain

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
        batches = self._chunks([listed], composition, lexicon, pin, on_guess)
        rows = embed_all((chunk for _, (chunk,) in batches), len(listed), self.size)
        return rows[0] if isinstance(sentences, Sentence) else rows

    def embed_each(
        self,
        sentences: Iterable[Sentence | CupcapError],
        composition: Choice | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
        on_guess: Callable[[str], object] | None = None,
        on_pieces: Callable[[int, int], object] | None = None,
    ) -> Iterator[Array | CupcapError]:
        """Yield each sentence's row, or its error, in flat memory. An item that is already an error is passed on.

        A row is float32, unless it, or another of its batch, is too large or too small for that and so is float64.
        If a text is not one sentence or noun phrase, `on_pieces` is called with its index and its number of pieces.
        """
        batches = self._chunks([_stream(sentences)], composition, lexicon, pin, on_guess, on_pieces, _CHUNK_OF_STREAM)
        return chain.from_iterable(starmap(embed_each, map(itemgetter(1), batches)))

    def similarity(
        self,
        a: Sentences,
        b: Sentences,
        composition: Choice | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
        on_guess: Callable[[str], object] | None = None,
    ) -> Any:
        """Return the cosine of two sentences, or an array of them for two lists. A zero vector is an error."""
        left, right = _listed(a), _listed(b)
        if len(left) != len(right):
            raise TensorError(
                f"similarity compares two lists pair by pair, but they have {len(left)} and {len(right)} sentences."
            )
        cosines, faults = np.empty(len(left)), Faults(len(left))
        for start, (first, second) in self._chunks([left, right], composition, lexicon, pin, on_guess):
            if not (faults or first.errors or second.errors):
                cosines[start : start + first.count] = compare(first, second, start)
            faults.note(first.errors, start)
            faults.note(second.errors, start)
        faults.check()
        return float(cosines[0]) if isinstance(a, Sentence) and isinstance(b, Sentence) else cosines

    def similarity_each(
        self,
        a: Iterable[Sentence | CupcapError],
        b: Iterable[Sentence | CupcapError],
        composition: Choice | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
        on_guess: Callable[[str], object] | None = None,
        on_pieces: Callable[[int, int], object] | None = None,
    ) -> Iterator[float | CupcapError]:
        """Yield each pair's cosine, or its error, as `embed_each` yields rows. `on_pieces` counts `a` and `b` in turn.

        >>> same, empty = Model.load().similarity_each(["owls hoot", "owls hoot"], ["Owls hoot", ""])
        >>> round(same, 3), str(empty)
        (1.0, 'The text has no words.')
        """
        streams = [_stream(a), _stream(b)]
        batches = self._chunks(streams, composition, lexicon, pin, on_guess, on_pieces, _CHUNK_OF_STREAM, compares=True)
        return chain.from_iterable(pair_outcomes(first, second, start) for start, (first, second) in batches)

    def contributions(
        self,
        a: Sentence,
        b: Sentence,
        composition: Choice | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
    ) -> Contributions:
        """Say why two sentences are alike: a table of word against word, which adds up to their cosine.

        >>> model, pair = Model.load(), ("the chef slices an onion", "a cook chops garlic")
        >>> abs(model.contributions(*pair).cosine - model.similarity(*pair)) < 1e-5
        True
        """
        from cupcap.semantics.comparing.contributions import Contributions, shares_of

        if not (isinstance(a, Sentence) and isinstance(b, Sentence)):
            raise CupcapError("contributions compares one sentence with one other, each a text or a diagram.")
        # This refuses whatever has no cosine, in the usual words.
        self.similarity(a, b, composition, lexicon, pin)
        parsed: Any = parsed_texts([a, b], None if lexicon is None else Lexicon.of(lexicon), pin)
        expanded = [self.expand(sentence, composition) for sentence in parsed]
        return Contributions.between(*[shares_of(side, self.tensors(side), self.size) for side in expanded])

    def search(
        self,
        query: Sentence,
        sentences: Iterable[Sentence] | Array,
        k: int = 10,
        composition: Choice | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
    ) -> list[Hit]:
        """Return the `k` sentences that are nearest to a query, each with its cosine, the nearest first.

        `sentences` may be a stream of any length, in which blank texts are passed over. Or it may be an array of the
        rows that `embed` gave, and each sentence is then the number of its row.

        >>> texts = ["a man plays the guitar", "the stock market fell", "a dog runs in the park"]
        >>> [sentence for sentence, cosine in Model.load().search("a puppy is running", texts, k=1)]
        ['a dog runs in the park']
        """
        from cupcap.semantics.comparing.nearest import Nearest, with_rows

        if not isinstance(query, Sentence) or isinstance(sentences, Sentence | PathLike):
            raise CupcapError("search takes one query, and then a list of sentences, an open file or an array of rows.")
        nearest = Nearest(self.embed(query, composition, lexicon, pin), k)
        if hasattr(sentences, "shape") and (rows := np.asarray(sentences)).dtype.kind in "fiu":
            nearest.add_array(rows)
        else:
            listed, asked = tee(_stream(sentences))
            nearest.add_each(with_rows(listed, self.embed_each(asked, composition, lexicon, pin)))
        return nearest.hits

    def expand(self, diagram: Diagram, composition: Choice | None = None) -> Diagram:
        """Return the diagram whose value is a parsed sentence's row."""
        require_diagrams("expand", diagram)
        return Binding(self._cache).adder()(for_model(composition, self.links)(diagram, merge=True))

    def tensors(self, expanded: Diagram) -> dict[Box, Array]:
        """Return the tensor of each box of an expanded diagram, ready for `evaluate`."""
        require_diagrams("tensors", expanded)
        (binding := Binding(self._cache)).adder()(expanded)
        if binding.primed:
            raise TensorError(
                f'"{binding.primed[0].name}" stands for two tensors here, by its lemma or part of speech. '
                "Give the diagram that this model's expand returns, which tells them apart."
            )
        return {box: array.copy() for box, array in binding.tensors.items()}

    def guessed(
        self,
        sentences: Sentences,
        composition: Choice | None = None,
        lexicon: Words | None = None,
        pin: Words | None = None,
    ) -> list[str]:
        """List the words of some sentences that the model has no data for, and whose tensors it therefore guesses."""
        batches = self._chunks([_listed(sentences)], composition, lexicon, pin, None)
        return [*dict.fromkeys(word for _, (chunk,) in batches for word in chunk.guessed())]

    def _sorter(self, composition: Composition) -> Sorter:
        if self._cache.is_full or len(self._sorters) > _MOST_COMPOSITIONS:
            self._cache, self._sorters = TensorCache(self.meanings), {}
        if composition not in self._sorters:
            self._sorters[composition] = Sorter(Templates(composition, self._cache))
        return self._sorters[composition]

    def _sort(self, composition: Composition, lexicon: Lexicon | None, pin: Words | None, some: list[Any]) -> Chunk:
        return Chunk(self._sorter(composition), some, lexicon, pin)

    def _chunks(
        self,
        streams: Sequence[Iterable[Any]],
        choice: Choice | None,
        words: Words | None,
        pin: Words | None,
        on_guess: Callable[[str], object] | None,
        on_pieces: Callable[[int, int], object] | None = None,
        most: int = _CHUNK_WITH_LEXICON,
        compares: bool = False,
    ) -> Iterator[tuple[int, list[Chunk]]]:
        """Check the options at once. Then lazily give a chunk of each stream, with the index of its first sentence."""
        composition = for_model(choice, self.links)
        lexicon = None if words is None else Lexicon.of(words)
        if lexicon is not None and pin:
            lexicon, pin = lexicon.pinned(pin), None
        size = most if lexicon is not None and self._sorter(composition).templates.apply else _CHUNK
        batches = sort_batches(
            partial(self._sort, composition, lexicon, pin), cut(streams, size), self.workers, self.scheduler, compares
        )
        return _reported(batches, on_guess, on_pieces)

    def __reduce__(self) -> tuple[type[Model], tuple[Meanings], dict[str, object]]:
        # Another process, or a copy, gets the data without the caches and their lock.
        return type(self), (self.meanings,), {"workers": self.workers, "links": self.links}

    def __sklearn_clone__(self) -> Model:
        # Nothing that is fitted changes a model, so the copies in a grid search share it, and what it has read.
        return self

    def __repr__(self) -> str:
        return f"<Model of size {self.size}>"


def _reported(
    batches: Iterator[list[Chunk]],
    on_guess: Callable[[str], object] | None,
    on_pieces: Callable[[int, int], object] | None,
) -> Iterator[tuple[int, list[Chunk]]]:
    start = 0
    for chunks in batches:
        for side, chunk in enumerate(chunks):
            if on_guess is not None:
                for word in chunk.guessed():
                    on_guess(word)
            if on_pieces is not None:
                for row, count in chunk.pieces.items():
                    on_pieces((start + row) * len(chunks) + side, count)
        yield start, chunks
        start += chunks[0].count
        # A chunk holds its cache of tensors, which the next may be about to replace.
        del chunks, chunk


def _stream(sentences: Any) -> Iterable[Any]:
    return sentences if isinstance(sentences, Iterator) else _listed(sentences)


def _listed(sentences: Any) -> Sequence[Any]:
    if isinstance(sentences, Sentence):
        return [sentences]
    if isinstance(sentences, bytes) or not isinstance(sentences, Iterable):
        raise CupcapError(f"Sentences are texts or diagrams, alone or in a list, not a {type(sentences).__name__}.")
    return column_of(sentences)
