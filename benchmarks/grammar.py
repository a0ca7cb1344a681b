"""Types, lexicons, the chart parser, CCG, the input formats and the converters."""

import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from benchmarks.harness import Row, measure
from cupcap import CupcapError, Lexicon, Ty, from_discopy, from_lambeq, parse, parse_all, parses, to_discopy, to_lambeq
from cupcap.grammar.inputs import read_diagrams, read_items
from cupcap.grammar.pregroup.reduction_steps import reduction_steps

WORDS = {
    "happy": "n @ n.l",
    "kids": "n",
    "play": ["n.r @ s @ n.l", "n.r @ s", "n"],
    "games": ["n", "n @ n.l", "n.r @ s"],
    "in": ["n.r @ n @ n.l", "s.r @ n.r.r @ n.r @ s @ n.l"],
    "and": ["n.r @ n @ n.l", "s.r @ s @ s.l", "s.r @ n.r.r @ n.r @ s @ s.l @ n"],
}
SHORT = "happy kids play games"


def rows(data: Path) -> Iterator[Row]:
    yield from _parsing(data)
    yield from _files(data)
    yield from _converters()


def _ambiguous(words: int) -> str:
    return SHORT + " in games and games" * (words // 4 - 1)


def _parsing(data: Path) -> Iterator[Row]:
    from discopy.grammar import pregroup

    def theirs(diagram):
        return [to_discopy(word) for word in diagram.boxes]

    def afresh(text):
        """Parse with a lexicon that has seen no sentence yet."""
        return lambda: parse(text, Lexicon(WORDS))

    lexicon = Lexicon(WORDS)
    for label, text in [("4 words", SHORT), ("20 words", "happy " * 16 + SHORT)]:
        words = theirs(parse(text, lexicon))
        assert from_discopy(pregroup.eager_parse(*words)) == parse(text, lexicon)
        peer = "DisCoPy eager_parse, given the right types", lambda words=words: pregroup.eager_parse(*words)
        tenfold = afresh("happy " * 196 + SHORT) if text != SHORT else None
        yield measure(f"parse {label} with a new lexicon", afresh(text), peer, tenfold=tenfold)

    texts = (data / "first-run/sentences.txt").read_text().splitlines() * 54
    first_run = Lexicon.load(data / "first-run/lexicon.txt")
    types = dict(first_run)
    typed = [theirs(diagram) for diagram in parse_all(texts[:371], first_run)]
    row = measure(
        f"parse_all on {len(texts):,} transitive sentences",
        lambda: parse_all(texts, first_run),
        ("DisCoPy eager_parse, scaled from 371", lambda: [pregroup.eager_parse(*words) for words in typed]),
    )
    yield Row(row.work, row.seconds, row.peer, 54 * row.peer_seconds, peak_bytes=row.peak_bytes)
    yield measure(
        f"Lexicon.look_up on {len(texts):,} sentences",
        lambda: deque(map(first_run.look_up, texts), 0),
        ("str.split and a dict", lambda: deque(([types[word] for word in text.split()] for text in texts), 0)),
    )

    def fail(words):
        with suppress(CupcapError):
            parse(_ambiguous(words) + " in", lexicon)

    unmatched = "no peer parses an ambiguous lexicon"
    hard = _ambiguous(200)
    yield measure("parse 200 ambiguous words", afresh(hard), tenfold=afresh(_ambiguous(2000)), note=unmatched)
    yield measure("explain why 200 ambiguous words fail", lambda: fail(200), tenfold=lambda: fail(2000), note=unmatched)
    yield measure(
        "the first 1,000 readings of 40 ambiguous words",
        lambda: deque(islice(parses(_ambiguous(40), lexicon), 1000), 0),
        tenfold=lambda: deque(islice(parses(_ambiguous(40), lexicon), 10_000), 0),
        note=unmatched,
    )
    sentence = parse(hard, lexicon)
    yield measure("reduction_steps of 200 words", lambda: reduction_steps(sentence))
    # More strings than the cache holds, so that each is read anew.
    types = [f"(n{i % 50} -> s) <- n{i // 50}" for i in range(10_000)]
    yield measure("Ty.parse on 10,000 residuated types", lambda: [Ty.parse(text) for text in types])


def _files(data: Path) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        small, large, lines = (Path(folder, name) for name in ("small.txt", "large.txt", "lines.txt"))
        for path, size in ((small, 10_000), (large, 100_000)):
            path.write_text("".join(f"word{i}: {WORDS['play'][i % 3]}\n" for i in range(size)))
        yield measure("Lexicon.load of 10,000 words", lambda: Lexicon.load(small), tenfold=lambda: Lexicon.load(large))
        lines.write_text(f"{SHORT}\n" * 100_000)
        yield measure(
            "read_items on 100,000 lines",
            lambda: deque(read_items(lines), 0),
            ("stripping the lines of open()", lambda: deque(map(str.strip, lines.open()), 0)),
        )
    for name in ("geometry.auto", "pmb-en.parse.tags"):
        path = data / "ccg" / name
        items = list(read_diagrams(path))
        assert not any(isinstance(item.value, CupcapError) for item in items)
        peer = ("lambeq CCGBankParser", _lambeq_ccg(path)) if path.suffix == ".auto" else None
        yield measure(f"read the {len(items)} derivations of {name}", lambda path=path: list(read_diagrams(path)), peer)


def _lambeq_ccg(path: Path):
    from lambeq import CCGBankParser

    lines = [line for line in path.read_text().splitlines() if line.startswith("(")]
    parser = CCGBankParser(path.parent, verbose="suppress")
    return lambda: parser.sentences2diagrams(lines, suppress_exceptions=True)


def _converters() -> Iterator[Row]:
    for words in (4, 40):
        ours = parse(_ambiguous(words), WORDS)
        for peer, there, back in (("DisCoPy", to_discopy, from_discopy), ("lambeq", to_lambeq, from_lambeq)):
            theirs = there(ours)
            assert back(theirs) == ours
            by_hand = f"building it in {peer} with @ and >>", lambda theirs=theirs: _compose(theirs)
            yield measure(f"{there.__name__} of {words} words", lambda t=there, d=ours: t(d), by_hand)
            yield measure(f"{back.__name__} of {words} words", lambda b=back, d=theirs: b(d), by_hand)


def _compose(diagram):
    whole = diagram.id(diagram.dom)
    for box, offset in zip(diagram.boxes, diagram.offsets, strict=True):
        whole >>= whole.cod[:offset] @ box @ whole.cod[offset + len(box.dom) :]
    return whole
