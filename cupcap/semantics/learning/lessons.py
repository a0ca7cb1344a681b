"""What a teacher is asked: the words and short sentences of a corpus. Its answers are kept on disk."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from cupcap.io.files import write_file
from cupcap.semantics.building.corpus import Chunk
from cupcap.semantics.models.encoder import Encoder
from cupcap.semantics.models.quantised import Floats

_SENTENCE = re.compile(r"(?:^|(?<=[a-z][.!?] ))[A-Z][a-z]*,?(?: [A-Za-z0-9'-]+,?){3,13}(?<=[a-z]{2})[.?](?= [A-Z]|$)")
_WORD = re.compile(r"[A-Za-z]+")
_RARE = 30
_ASKED_AT_ONCE = 4096


class Lessons(NamedTuple):
    """A corpus's short sentences, the most instructive first, and how often it has each word, as it is written."""

    sentences: list[str]
    counts: Counter[str]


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


def ask(teacher: Encoder, texts: Sequence[str], work: Path, progress: Callable[[int], None]) -> Floats:
    """Return the teacher's vector for each text. What it has been asked before is read from the folder `work`."""
    answers = []
    for start in range(0, len(texts), _ASKED_AT_ONCE):
        some = texts[start : start + _ASKED_AT_ONCE]
        file = work / f"answers-{blake2b(repr([teacher.name, *some]).encode(), digest_size=8).hexdigest()}.safetensors"
        if not file.exists():
            write_file(file, safetensors.numpy.save({"vectors": teacher(some).astype(np.float16)}))
        answers.append(safetensors.numpy.load_file(file)["vectors"])
        progress(start + len(some))
    return np.concatenate(answers, dtype=np.float32)
