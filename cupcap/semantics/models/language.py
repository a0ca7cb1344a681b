"""Telling a model of another language, for which the built-in parser is of no use."""

from cupcap.io.file_kinds import TEXTS, suffixes
from cupcap.semantics.models.word_data import WordData

_SAMPLE, _ENGLISH_SHARE = 200, 0.7


def is_foreign(store: WordData) -> bool:
    """Whether a model was built from trees alone, and many of its commonest words are not English."""
    files = store.description.get("corpus", {}).get("files", ())
    if not files or any(suffixes(file["name"])[0] not in TEXTS["conllu"].suffixes for file in files):
        return False
    english, common = set(WordData.open().lemmas), [lemma for lemma in store.lemmas[:_SAMPLE] if lemma.isalpha()]
    return sum(lemma.lower() in english for lemma in common) < _ENGLISH_SHARE * len(common)
