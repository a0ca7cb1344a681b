"""Writing a model's word vectors in word2vec's formats."""

from contextlib import nullcontext
from typing import Any

import numpy as np

from cupcap.errors import FileError
from cupcap.io.file_kinds import suffixes
from cupcap.io.files import StrPath, writing
from cupcap.semantics.models.word_data import ANY, WordData

_ROWS = 1024
_OTHER_FORMATS = (".zip", ".tar", ".tgz", ".7z", ".kv", ".npy", ".npz", ".safetensors")


def write_word2vec(store: WordData, path: StrPath) -> None:
    """Write each lemma's vector: in binary if the name has `.bin`, and compressed if it ends in `.gz` or the like.

    >>> from cupcap.semantics.models.word_data import WordData
    >>> write_word2vec(WordData.open(), "english.bin")
    """
    from xopen import xopen

    suffix, compression = suffixes(path)
    if suffix in _OTHER_FORMATS:
        raise FileError(f"Cannot write {path}: name it .txt, .vec or .bin, and add .gz, .bz2, .xz or .zst to compress.")
    packing: Any = compression[1:]
    # Nine digits are enough to read any float32 back exactly.
    line = " ".join(["%.9g"] * store.size).encode()
    with writing(path) as raw, xopen(raw, "wb", threads=0, format=packing) if packing else nullcontext(raw) as file:
        file.write(f"{len(store.lemmas)} {store.size}\n".encode())
        for start in range(0, len(store.lemmas), _ROWS):
            lemmas = store.lemmas[start : start + _ROWS]
            for lemma, vector in zip(lemmas, store.vectors(start + np.arange(len(lemmas)), ANY), strict=True):
                numbers = vector.astype("<f4").tobytes() if suffix == ".bin" else line % tuple(vector.tolist())
                file.write(b"%s %s\n" % (lemma.encode(), numbers))
