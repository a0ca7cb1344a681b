"""What a teacher is asked: the words and short sentences of a corpus. Its answers are kept on disk."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from time import time
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from cupcap.errors import FileError
from cupcap.io.files import write_file
from cupcap.semantics.building.corpus import Chunk, read_chunks
from cupcap.semantics.models.encoder import Encoder
from cupcap.semantics.models.folder import as_lines
from cupcap.semantics.models.misspellings import LONG, slips, vowel_changes
from cupcap.semantics.models.quantised import Arrays, Floats
from cupcap.semantics.models.word_data import WordData

_SENTENCE = re.compile(r"(?:^|(?<=[a-z][.!?] ))[A-Z][a-z]*,?(?: [A-Za-z0-9'-]+,?){3,13}(?<=[a-z]{2})[.?](?= [A-Z]|$)")
_WORD = re.compile(r"[A-Za-z]+")
_RARE, _NAME_RARITY, _COMMONER = 30, 6, 100

AT_ONCE = 4096
"""How many texts' results are kept in one file."""


class Lessons(NamedTuple):
    """A corpus's short sentences, the most instructive first, and how often it has each word, as it is written."""

    sentences: list[str]
    counts: Counter[str]


class TermList(NamedTuple):
    """The words that get terms, after a model's lemmas: words that it lacks, and then the places of its verbs."""

    extras: list[str]
    verbs: list[int]

    @staticmethod
    def of(words: WordData, counts: Counter[str], most: int) -> "TermList":
        """Add the commonest words that a model lacks. A name has to be commoner than other words."""
        scores: Counter[str] = Counter()
        for word, count in counts.items():
            scores[word.lower()] += count * (_NAME_RARITY if word.islower() else 1)
        lacking = (word for word, score in scores.most_common() if score > _NAME_RARITY and words.place(word) is None)
        return TermList([*islice(lacking, most)], words.triple_list.keys.tolist())

    def texts(self, words: WordData) -> list[str]:
        """Say each word as the teacher is to hear it."""
        return [*words.lemmas, *self.extras, *(f"to {words.lemmas[place]}" for place in self.verbs)]


def misspelt(words: Sequence[str], counts: Counter[str]) -> Iterator[tuple[int, str]]:
    """Yield the places of those words that are a slip away from a far commoner one, each with that word."""
    for at, word in enumerate(words):
        if len(word) >= LONG and 0 < counts[word] < _RARE:
            meant = max([*slips(word), *vowel_changes(word)], key=counts.__getitem__)
            if counts[meant] >= _COMMONER * counts[word]:
                yield at, meant


def choose_lessons(chunks: Iterable[Chunk]) -> Lessons:
    """Draw sentences of 4 to 14 words without replacement, favouring those with uncommon words and few names."""
    found: dict[str, None] = {}
    counts: Counter[str] = Counter()
    for chunk in chunks:
        text = "\n".join(item if isinstance(item, str) else _spelt(item.forms) for item in chunk)
        counts.update(_WORD.findall(text))
        for paragraph in text.split("\n"):
            found.update(dict.fromkeys(_SENTENCE.findall(paragraph)))

    def interest(sentence: str) -> float:
        words = _WORD.findall(sentence[0].lower() + sentence[1:])
        plain = [max(counts[word], _RARE) ** -0.5 for word in words if word.islower() and counts[word] > 2]
        return float(sum(plain) / len(words) * 0.6 ** (len(words) - len(plain)))

    sentences = [*found]
    luck = np.random.default_rng(0).exponential(size=len(sentences))
    order = np.argsort(-np.array([*map(interest, sentences)]) / luck, kind="stable")
    return Lessons([sentences[at] for at in order], counts)


def _spelt(forms: Sequence[str]) -> str:
    return re.sub(r" (?=[,.?']|n't)", "", " ".join(forms))


def kept(work: Path, name: str, inputs: object, compute: Callable[[], Arrays]) -> Arrays:
    """Return the arrays that some inputs give, from the folder `work` if they have been computed before."""
    file = work / f"{name}-{blake2b(repr(inputs).encode(), digest_size=8).hexdigest()}.safetensors"
    if not file.exists():
        write_file(file, safetensors.numpy.save(compute()))
    try:
        return safetensors.numpy.load_file(file)
    except SafetensorError as error:
        raise FileError(f"{file} is damaged. Delete it, and run the same command again.") from error


def read_lessons(files: Sequence[Path], work: Path) -> Lessons:
    """Choose the lessons of a corpus, unless its files are as they were when they were last read."""

    def compute() -> Arrays:
        sentences, counts = choose_lessons(read_chunks(files))
        return {"sentences": as_lines(sentences), "words": as_lines([*counts]), "counts": np.array([*counts.values()])}

    states = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) if file.is_file() else time() for file in files]
    arrays = kept(work, "lessons", states, compute)
    sentences, words = (arrays[name].tobytes().decode().split("\n")[:-1] for name in ("sentences", "words"))
    return Lessons(sentences, Counter(dict(zip(words, arrays["counts"].tolist(), strict=True))))


def ask(teacher: Encoder, texts: Sequence[str], work: Path, progress: Callable[[int], None]) -> Floats:
    """Return the teacher's vector for each text."""

    def answer(some: Sequence[str]) -> Arrays:
        return {"vectors": teacher(some).astype(np.float16)}

    answers = []
    for start in range(0, len(texts), AT_ONCE):
        some = texts[start : start + AT_ONCE]
        answers.append(kept(work, "answers", [teacher.name, *some], partial(answer, some))["vectors"])
        progress(start + len(some))
    return np.concatenate(answers, dtype=np.float32)
