"""`distil`: a model, a corpus and a sentence encoder in, and out the model with terms for its default composition."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from functools import cache, partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.errors import CupcapError, FileError
from cupcap.grammar.parsing import parse_each
from cupcap.io.files import StrPath
from cupcap.semantics.building.build import Progress
from cupcap.semantics.building.corpus import corpus_files
from cupcap.semantics.composing import default
from cupcap.semantics.learning.lessons import AT_ONCE, TermList, ask, kept, misspelt, read_lessons
from cupcap.semantics.learning.term_training import EPOCHS, train_terms
from cupcap.semantics.models.encoder import Encoder
from cupcap.semantics.models.folder import as_lines, check_destination, write_folder
from cupcap.semantics.models.guesses import GuessingData
from cupcap.semantics.models.quantised import Arrays, Floats, encode, unit
from cupcap.semantics.models.word_data import NOT_VERB, VERB, WordData
from cupcap.semantics.numerals import numerals

TEACHER = "sentence-transformers/paraphrase-mpnet-base-v2"

CORPUS_SHARE = 0.4
"""How long a term's part from the corpus's counts is, beside its part from the teacher."""

VERB_POWER = 0.4
"""The power of their covariance that verbs' directions are multiplied by."""

_HALF_KNOWN = 0.4


def distil(
    corpus: StrPath | Iterable[StrPath],
    output: StrPath,
    model: StrPath | None = None,
    *,
    teacher: str = TEACHER,
    bfloat16: bool = False,
    sentences: int = 122_880,
    words: int = 14_000,
    work: StrPath | None = None,
    progress: Callable[[Progress], None] = lambda progress: None,
) -> WordData:
    """Teach a built model's default composition what a sentence encoder makes of an English corpus, and open it.

    `model` is a folder from `build`, or else the built-in one. `teacher` is a name on Hugging Face, or a folder. It is
    asked about `sentences` short sentences, and about the model's words and up to `words` more. A `work` folder keeps
    the results of each stage, so that the same call resumes. `bfloat16` runs the teacher at that precision, which is
    quicker on processors that have it. This needs the `encoders` extra.

    >>> distil("tales.txt", "taught", model="tales", sentences=1000)  # doctest: +SKIP
    """
    if sentences < 1 or words < 0:
        raise CupcapError(f"Distilling needs at least 1 sentence and 0 more words, not {sentences} and {words}.")
    source, encoder = WordData.open(model), Encoder(teacher, "bfloat16" if bfloat16 else "float32")
    files = corpus_files([corpus] if isinstance(corpus, str | PathLike) else corpus)
    check_destination(output)
    with TemporaryDirectory() if work is None else nullcontext(work) as folder:
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FileError(f"Cannot make the folder {folder}: {error.strerror}.") from error
        progress(Progress("Choosing sentences", 0, None))
        found, counts = read_lessons(files, Path(folder))
        if len(texts := found[:sentences]) < 2:
            raise FileError("The corpus needs English sentences of 4 to 14 words, each with a capital and a full stop.")
        listed = TermList.of(source, counts, words)
        terms = _learn(source, listed, texts, encoder, Path(folder), progress)
    terms, extras = _without_misspellings(source, terms, listed.extras, counts)

    arrays = {name: source.folder[name] for name in source.folder if name.partition(".")[0] != "terms"}
    arrays |= encode("terms", terms, 2 if "vectors.book" in arrays else None)
    arrays["terms.words"] = as_lines(extras)
    description = {key: value for key, value in source.description.items() if key not in ("arrays", "checksums")}
    description["distilled"] = {"teacher": teacher, "sentences": len(texts), "words": len(extras)}
    write_folder(output, description, arrays)
    return GuessingData.open(output)


def _without_misspellings(
    words: WordData, terms: Floats, extras: list[str], counts: Counter[str]
) -> tuple[Floats, list[str]]:
    """Leave the corpus's misspellings to be corrected as any others are. A teacher tells them from rare words."""
    first, wrong = len(words.lemmas), []
    for at, meant in misspelt(extras, counts):
        other = words.term_row(meant, None, False)
        if other is not None and unit(terms[first + at]) @ unit(terms[other]) > _HALF_KNOWN:
            wrong.append(at)
    return np.delete(terms, [first + at for at in wrong], 0), np.delete(extras, wrong).tolist()


def _learn(
    words: WordData,
    listed: TermList,
    texts: list[str],
    teacher: Encoder,
    work: Path,
    progress: Callable[[Progress], None],
) -> Floats:
    """Return the terms of a model's lemmas, and then those of a list."""

    def stage(name: str, total: int) -> Callable[[int], None]:
        return lambda done: progress(Progress(name, done, total))

    words.extra_rows = {word: row for row, word in enumerate(listed.extras, len(words.lemmas))}
    asked = listed.texts(words)
    rows = [*_term_rows(words, asked, texts, work, stage("Parsing", len(texts)))]
    heard = ask(teacher, asked, work, stage("Asking about words", len(asked)))
    answers = ask(teacher, texts, work, stage("Asking about sentences", len(texts)))
    heard, counted, lengths = _features(words, listed, heard)

    def train() -> Arrays:
        known, features = [at for at, own in enumerate(rows) if own], np.hstack([heard, counted])
        sentences = [rows[at] for at in known]
        return {"terms": train_terms(sentences, answers[known], features, lengths, stage("Training", EPOCHS))}

    taught = kept(work, "terms", [teacher.name, asked, texts, words.description["checksums"]["vectors"]], train)[
        "terms"
    ]
    uses = np.bincount([row for own in rows for row in own], minlength=len(taught))
    terms = _blend(taught, counted, uses, words.size)
    first = len(terms) - len(listed.verbs)
    terms[first:] = _as_verbs(terms[first:], uses[first:])
    return terms


def _term_rows(
    words: WordData, listed: list[str], texts: Sequence[str], work: Path, progress: Callable[[int], None]
) -> Iterator[list[int]]:
    """Yield the rows of the terms that the default composition gives each text's words."""

    @cache
    def rows_of(word: Word, lemma: str, pos: str | None) -> list[int]:
        rows = []
        for box in (default.wiring(word) or word).net.nodes:
            if isinstance(box, Word) and box.role in (default.TERM, default.VERB_TERM):
                spellings = [*numerals(box.lemma), box.name]
                found = (words.term_row(each, pos, box.role == default.VERB_TERM) for each in spellings)
                rows += [row for row in found if row is not None][:1]
        return rows

    def parse(some: Sequence[str]) -> Arrays:
        rows: list[int] = []
        ends = []
        for parsed in parse_each(some):
            nodes = parsed.net.nodes if isinstance(parsed, Diagram) else ()
            rows += [row for word in nodes if isinstance(word, Word) for row in rows_of(word, word.lemma, word.pos)]
            ends.append(len(rows))
        return {"rows": np.array(rows, np.int32), "ends": np.array(ends, np.int32)}

    for start in range(0, len(texts), AT_ONCE):
        some = texts[start : start + AT_ONCE]
        arrays = kept(work, "rows", [listed, some], partial(parse, some))
        yield from (own.tolist() for own in np.split(arrays["rows"], arrays["ends"][:-1]))
        progress(start + len(some))


def _features(words: WordData, listed: TermList, heard: Floats) -> tuple[Floats, Floats, Floats]:
    """Return each term's direction by the teacher and by the corpus, and its first length.

    A word with no vector from the corpus gets the one that the teacher's predicts.
    """
    lemmas, verbs = np.arange(len(words.lemmas)), np.array(listed.verbs, np.intp)
    parts = np.split(heard, [len(heard) - len(verbs)])
    heard = unit(np.concatenate([part - part.mean(axis=0) for part in parts if len(part)]))
    counted = unit(words.vectors(lemmas, NOT_VERB))
    known, extra = heard[: len(lemmas)], heard[len(lemmas) : len(lemmas) + len(listed.extras)]
    to_corpus = np.linalg.solve(known.T @ known + np.eye(heard.shape[1], dtype=np.float32), known.T @ counted)
    counted = np.concatenate([counted, unit(extra @ to_corpus), unit(words.vectors(verbs, VERB))])
    weights = words.folder["weights"]
    return heard, counted, np.concatenate([weights, np.ones(len(extra), np.float32), weights[verbs]])


def _blend(taught: Floats, counted: Floats, uses: NDArray[np.intp], size: int) -> Floats:
    """Join each term's two directions in `size` coordinates, at the length that it learnt. The median length is 1."""
    lengths = np.linalg.norm(taught, axis=1, keepdims=True)
    joined = np.hstack([unit(taught), CORPUS_SHARE * counted])
    weights = np.sqrt(1 + uses, dtype=np.float32)
    joined -= weights @ joined / weights.sum()
    basis = np.linalg.eigh((joined.T * weights) @ joined)[1][:, -size:]
    # After a random rotation, any share of the coordinates holds about that share of every word.
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(size, size)))[0]
    terms: Floats = unit(joined @ (basis @ rotation).astype(np.float32)) * (lengths / np.median(lengths))
    return terms


def _as_verbs(terms: Floats, uses: NDArray[np.intp]) -> Floats:
    """Stress what verbs share and even out their lengths, since a teacher heeds a verb's topic more than its action."""
    directions = unit(terms)
    spreads, axes = np.linalg.eigh((directions.T * np.sqrt(1 + uses, dtype=np.float32)) @ directions)
    stressed = unit(directions @ (axes * spreads.clip(min=0) ** VERB_POWER) @ axes.T)
    verbs: Floats = stressed * np.sqrt(np.linalg.norm(terms, axis=1, keepdims=True))
    return verbs
