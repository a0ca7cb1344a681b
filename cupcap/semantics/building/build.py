"""`build`: a corpus in, a model folder out."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, hstack

from cupcap.errors import FileError, WorkerError
from cupcap.io.files import StrPath
from cupcap.io.workers import Workers, hire
from cupcap.semantics.building import skipgram
from cupcap.semantics.building.corpus import corpus_files, read_chunks
from cupcap.semantics.building.counts import Contexts, count_phrases, count_words
from cupcap.semantics.building.phrase_selection import PairCounts, choose_phrases, choose_triples
from cupcap.semantics.building.recipes import Recipe, recipe_named
from cupcap.semantics.building.shards import Shard
from cupcap.semantics.building.slots import fit_slots
from cupcap.semantics.building.tallies import Tally
from cupcap.semantics.building.vocabulary import (
    TinyCorpusError,
    Vocabulary,
    choose_vocabulary,
    count_kinds,
    inflections,
    word_weights,
)
from cupcap.semantics.building.word_vectors import WordVectors, fit_words
from cupcap.semantics.building.work_folder import WorkFolder, is_shard
from cupcap.semantics.composing.holistic import Phrase
from cupcap.semantics.models.folder import as_lines, check_destination, is_model_file, write_folder
from cupcap.semantics.models.guesses import GuessingData
from cupcap.semantics.models.quantised import Arrays, encode
from cupcap.semantics.models.word_data import WordData

MAX_ENTRIES = 60_000_000
"""Past this many distinct pairs of a word and a context, or distinct phrases, the rarest are forgotten."""


class Progress(NamedTuple):
    """How far a stage of a build has come. The total is `None` while it is not known."""

    stage: str
    done: int
    total: int | None


def build(
    corpus: StrPath | Iterable[StrPath],
    output: StrPath,
    recipe: Recipe | str = "default",
    *,
    workers: int = 1,
    scheduler: str | None = None,
    work: StrPath | None = None,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> WordData:
    """Build a model from files or folders of plain text, WikiExtractor's output or CoNLL-U, and open it.

    The work runs in `workers` processes, or on the Dask cluster of `scheduler`. Parsed text is kept beside `output`
    until the model is written, so the same call resumes a build that was cut short. A `work` folder is kept for good.

    >>> from pathlib import Path
    >>> _ = Path("tales.txt").write_text("Old owls hunt mice at night. Young foxes chase rabbits by day. " * 5)
    >>> build("tales.txt", "tales").triples("hunt").counts.tolist()
    [5]
    """
    recipe = recipe if isinstance(recipe, Recipe) else recipe_named(recipe)
    target = Path(output).resolve()
    shards = WorkFolder(target.parent / f"{target.name}.building" if work is None else Path(work))
    files = _inputs([corpus] if isinstance(corpus, str | os.PathLike) else corpus)
    check_destination(output)
    with shards.temporarily() if work is None else nullcontext():
        try:
            with hire(workers, scheduler) as hired:
                stages = _Stages(recipe, shards, hired, progress)
                stages.read(files)
                vocabulary, arrays = stages.learn()
        except WorkerError as error:
            raise WorkerError(f"{error} Run the same build again to resume it.") from error
        except TinyCorpusError:
            shards.is_spent = True
            raise
        sizes = [{"name": file.name, "bytes": _size(file)} for file in files]
        description = {"recipe": asdict(recipe), "corpus": {"tokens": vocabulary.tokens, "files": sizes}}
        write_folder(output, description, arrays)
        shards.is_spent = True
    return GuessingData.open(output)


def _inputs(paths: Iterable[StrPath]) -> list[Path]:
    """List the corpus's files, without those that a build wrote into its folders."""
    named = [*map(Path, paths)]
    files = [file for file in corpus_files(named) if not (is_model_file(file) or is_shard(file)) or file in named]
    if not files:
        raise FileError("The corpus has no files. Give plain text, WikiExtractor's output or CoNLL-U.")
    return files


def _size(file: Path) -> int | None:
    return file.stat().st_size if file.is_file() else None


@dataclass(frozen=True)
class _Stages:
    recipe: Recipe
    shards: WorkFolder
    workers: Workers
    progress: Callable[[Progress], None]

    def read(self, files: Sequence[Path]) -> None:
        """Make the shards. The number still to come is estimated from the sizes of the files that are finished."""
        stage, total = "Parsing" if self.recipe.parse else "Reading", None
        sizes = np.cumsum([0, *(_size(file) or 0 for file in files)])

        def on_file(index: int) -> None:
            nonlocal total
            total = round(len(self.shards.files) * sizes[-1] / sizes[index]) if sizes[index] else None

        self.progress(Progress(stage, 0, None))
        for done in self.shards.fill(read_chunks(files, on_file), self.recipe.parse, self.workers):
            self.progress(Progress(stage, done, max(total, len(self.shards.files) + 1) if total else None))
        self.progress(Progress(stage, len(self.shards.files), len(self.shards.files)))

    def learn(self) -> tuple[Vocabulary, Arrays]:
        recipe = self.recipe
        kinds = count_kinds(map(Shard.from_bytes, self._each("Choosing the words", self.shards)))
        vocabulary = choose_vocabulary(kinds, recipe)
        size = len(vocabulary.lemmas)
        arrays: Arrays = {"lemmas": as_lines(vocabulary.lemmas), "weights": word_weights(kinds, vocabulary)}
        arrays |= inflections(kinds, vocabulary.lemmas)
        del kinds
        *counts, phrases = self._count("Counting contexts", partial(count_words, vocabulary=vocabulary, recipe=recipe))
        arrays |= choose_triples(phrases, size, recipe).arrays("triples")
        chosen = choose_phrases(phrases, size, recipe)
        pairs = [PairCounts.of(phrases, kind, size) for kind in (Phrase.SUBJECT_VERB, Phrase.VERB_OBJECT)]
        del phrases
        self.progress(Progress("Fitting the space", 0, 1))
        words = fit_words(Contexts(*counts), vocabulary, recipe)
        self.progress(Progress("Fitting the space", 1, 1))
        del counts
        arrays |= fit_slots(pairs[0], pairs[1], words.nouns, recipe.word_group)
        return vocabulary, arrays | words.arrays | self._phrases(chosen, vocabulary, words)

    def _phrases(self, chosen: PairCounts, vocabulary: Vocabulary, words: WordVectors) -> Arrays:
        """Return the phrases that have contexts, with their holistic vectors and their share of the skip-gram."""
        if not len(chosen.keys):
            return chosen.arrays("phrases")
        space, size = words.space, len(vocabulary.lemmas)
        group = self.recipe.phrase_group
        places = chosen.places(size)
        job = partial(count_phrases, vocabulary=vocabulary, recipe=self.recipe, chosen=np.sort(places))
        counts = [table[np.argsort(np.argsort(places))] for table in self._count("Counting phrases", job)]
        weights = space.weigh(counts)
        seen = np.flatnonzero(np.diff(weights.indptr))
        chosen = chosen.take(seen)
        arrays = chosen.arrays("phrases") | encode("holistic", space.vectors(weights[seen]), group)
        if space.basis is None or not len(seen):
            return arrays
        met = hstack([table[seen][:, block.columns] for table, block in zip(counts, space.blocks, strict=True)], "csr")
        chances = np.concatenate([np.exp(block.log_chances) for block in space.blocks])

        def on_epoch(done: int) -> None:
            self.progress(Progress("Training the skip-gram", done, skipgram.EPOCHS))

        middle = skipgram.train(
            chosen, size, words.nouns, csr_array(met), space.basis, chances / chances.sum(), on_epoch
        )
        return arrays | encode("skipgram", middle, group)

    def _count(self, stage: str, job: Callable[[bytes], Sequence[csr_array]]) -> list[csr_array]:
        tallies: list[Tally] = []
        for tables in self._each(stage, self.workers.map(job, self.shards)):
            tallies = tallies or [Tally(MAX_ENTRIES) for _ in tables]
            for tally, table in zip(tallies, tables, strict=True):
                tally.add(table)
        return [tally.total() for tally in tallies]

    def _each(self, stage: str, results: Iterable[Any]) -> Iterator[Any]:
        for done, result in enumerate(results, 1):
            yield result
            self.progress(Progress(stage, done, len(self.shards.files)))
