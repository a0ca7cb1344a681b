"""The English parser, beside spaCy's small pipeline, `en_core_web_sm`."""

import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import spacy

from benchmarks.harness import Job, Row, measure
from cupcap.grammar.english import alternatives, analyse, sentences, tokenise
from cupcap.io.files import read_lines

FARMER = "The old farmer who owns the orchard sells ripe apples."
PIPELINE = "en_core_web_sm"


def drain(results: Iterable[object]) -> None:
    deque(results, maxlen=0)


def python(script: str) -> Job:
    return partial(subprocess.run, [sys.executable, "-c", script], check=True)


def size(texts: list[str]) -> str:
    return f"{sum(len(tokenise(text)) for text in texts):,} tokens"


def rows(data: Path) -> Iterator[Row]:
    nlp = spacy.load(PIPELINE, exclude=["ner"])
    treebank = read_lines(data / "treebanks/en_ewt-dev.conllu")
    web = [line.removeprefix("# text = ") for _, line in treebank if line.startswith("# text = ")]
    articles = read_lines(data / "wikipedia/general-2.txt.xz")
    paragraphs = list(islice((line for _, line in articles if len(line) > 200), 1000))
    long = ", and ".join(["the old farmer sells ripe apples in town"] * 23)

    for work, texts, tenfold in [
        ("`analyse`, one short sentence", [FARMER], None),
        ("`analyse`, a sentence of 200 words", [long], None),
        ("`analyse`, sentences from the web", web, None),
        ("`analyse`, paragraphs of Wikipedia", paragraphs[:100], lambda: drain(analyse(paragraphs))),
    ]:
        peer = ("spaCy", lambda texts=texts: drain(nlp.pipe(texts)))
        yield measure(work, lambda texts=texts: drain(analyse(texts)), peer, tenfold=tenfold, note=size(texts))
    yield measure(
        "One sentence from a cold start",
        python(f"from cupcap.grammar.english import analyse; list(analyse([{FARMER!r}]))"),
        ("spaCy", python(f"import spacy; spacy.load({PIPELINE!r}, exclude=['ner'])({FARMER!r})")),
    )
    ambiguous = "Kids saw the man in the park with a telescope."
    yield measure(
        "`alternatives`, the first five",
        lambda: drain(islice(alternatives(ambiguous), 5)),
        ("five calls of `analyse`", lambda: [drain(analyse([ambiguous])) for _ in range(5)]),
    )

    splitter = spacy.blank("en")
    splitter.add_pipe("sentencizer")
    text, tenfold_text = "\n\n".join(paragraphs[:100]), "\n\n".join(paragraphs)
    for cut, peer in [(tokenise, ("spaCy's tokenizer", nlp.tokenizer)), (sentences, ("spaCy's sentencizer", splitter))]:
        yield measure(
            f"`{cut.__name__}`",
            partial(cut, text),
            (peer[0], partial(peer[1], text)),
            tenfold=partial(cut, tenfold_text),
            note=size([text]),
        )
