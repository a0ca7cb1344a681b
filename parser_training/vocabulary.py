"""Choose the parser's words, and save a pretrained vector for each."""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import spacy
from safetensors.numpy import save_file
from transformers import AutoTokenizer
from xopen import xopen

from cupcap.grammar.english.features import word
from cupcap.grammar.english.tokens import tokenise
from parser_training import token_rows

WORDS = 50_000
CHARACTERS_PER_FILE = 10_000_000
EVERYDAY_WORDS = "google-bert/bert-base-uncased"
"""A tokenizer made from novels too, whose words an encyclopedia may lack."""


def count_words(train: Path, texts: list[Path]) -> Counter[str]:
    forms = Counter(token.form for sentence in token_rows.read(train) for token in sentence * 10)
    for path in texts:
        with xopen(path, encoding="utf-8") as file:
            for chunk, count in Counter(file.read(CHARACTERS_PER_FILE).split()).items():
                for start, end in tokenise(chunk):
                    forms[chunk[start:end]] += count
    words: Counter[str] = Counter()
    for form, count in forms.items():
        # Names matter less, since their capital says most of what the parser needs.
        words[word(form)] += count if form.islower() or count > 50 else (count + 3) // 4
    return words


def choose(counts: Counter[str], pipeline: str) -> tuple[list[str], np.ndarray]:
    """Take the words that are commonest in our texts, in that order, after one for the unknown."""
    vocab = spacy.load(pipeline, exclude=["tok2vec", "tagger", "parser", "ner", "lemmatizer", "senter"]).vocab
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}
    everyday = sorted(key for key in AutoTokenizer.from_pretrained(EVERYDAY_WORDS).get_vocab() if key.isascii())
    ranked = [key for key, _ in (counts + Counter(dict.fromkeys(everyday, 20))).most_common()]
    found = {key: row for key in ranked if (row := rows.get(key, rows.get(key.title()))) is not None}
    words = [key for key in found if key.isprintable()][: WORDS - 1]
    vectors = vocab.vectors.data[[found[key] for key in words]]
    return ["", *words], np.vstack([np.zeros_like(vectors[:1]), vectors])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", type=Path, required=True, help="CoNLL-U")
    parser.add_argument("--texts", type=Path, nargs="+", required=True, help="plain text")
    parser.add_argument("--pipeline", default="en_core_web_lg", help="a spaCy pipeline with vectors")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    chosen, table = choose(count_words(args.train, args.texts), args.pipeline)
    save_file({"vectors": table, "words": np.frombuffer("\n".join(chosen).encode(), np.uint8)}, args.out)
