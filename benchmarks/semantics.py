"""Compositions and models.

The baseline is hand-written float32 NumPy that splits the texts, looks the words up and groups the rows by verb.
Both sides start with their verbs' tensors worked out, except in the row for a fresh model.
"""

import random
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from benchmarks.harness import Row, measure, seconds
from cupcap import Lexicon, Model, Ty, Word, expand, parse, parse_all
from cupcap.grammar.currying import remove_cups
from cupcap.grammar.roles.word_classes import AUXILIARIES
from cupcap.grammar.wirings import rewire
from cupcap.semantics import maps
from cupcap.semantics.composing import default
from cupcap.semantics.models.user_files import UserFiles, read_triples
from cupcap.semantics.models.vector_files import read_vectors

Array = NDArray[np.float32]
SENTENCES, MATRICES = 20_000, 2_000
TRANSITIVE = "n.r @ s @ n.l"


def outer(a: Array, b: Array) -> Array:
    return a[:, :, None] * b[:, None, :]


def transitive_texts(files: UserFiles, triples: Path, count: int, verbs: int = 100) -> tuple[list[str], Lexicon]:
    """Draw sentences over the commonest verbs and the nouns that the triples have."""
    rows = [row for row in read_triples(triples) if all(word in files.words for word in row[:3])]
    names, counts = np.unique([row[1] for row in rows], return_counts=True)
    common = names[np.argsort(-counts)[:verbs]].tolist()
    nouns = sorted({row[0] for row in rows} - set(common))
    rng = random.Random(0)
    texts = [f"{rng.choice(nouns)} {rng.choice(common)} {rng.choice(nouns)}" for _ in range(count)]
    return texts, Lexicon(dict.fromkeys(nouns, "n") | dict.fromkeys(common, TRANSITIVE))


class ByHand:
    """Every composition of transitive sentences, as someone would write it who wanted only speed."""

    def __init__(self, files: UserFiles, verbs: list[str]) -> None:
        self.words, self.vectors = files.words, files.vectors
        self.matrices = {}
        self.sums, self.rank_1 = np.zeros((2, 2, *self.vectors.shape), np.float32)
        for verb in verbs:
            _, subjects, objects, counts = files.triples(verb)
            kept, row = (subjects >= 0) & (objects >= 0), self.words[verb]
            s, o, counts = self.vectors[subjects[kept]], self.vectors[objects[kept]], counts[kept]
            self.matrices[row] = ((counts * s.T) @ o).astype(np.float32)
            self.sums[:, row] = counts @ s, counts @ o
            left, values, right = np.linalg.svd(self.matrices[row])
            self.rank_1[:, row] = values[0] * left[:, 0], right[0]

    def ids(self, texts: list[str]) -> Array:
        words = self.words
        return np.array([words[word] for text in texts for word in text.split()]).reshape(-1, 3).T

    def by_verb(self, clause: Callable[[Array, Array, Array], Array], order: int, texts: list[str]) -> Array:
        subjects, verbs, objects = self.ids(texts)
        result = np.empty((len(texts), *self.vectors.shape[1:] * order), np.float32)
        ranked = np.argsort(verbs)
        for rows in np.split(ranked, np.flatnonzero(np.diff(verbs[ranked])) + 1):
            matrix = self.matrices[verbs[rows[0]]]
            result[rows] = clause(self.vectors[subjects[rows]], matrix, self.vectors[objects[rows]])
        return result

    def halves(self, factors: Array | tuple[Array, Array], texts: list[str]) -> tuple[Array, Array]:
        subjects, verbs, objects = self.ids(texts)
        return self.vectors[subjects] * factors[0][verbs], self.vectors[objects] * factors[1][verbs]

    def folded(self, operation: np.ufunc, texts: list[str]) -> Array:
        first, *others = self.ids(texts)
        result = self.vectors[first]
        for words in others:
            operation(result, self.vectors[words], out=result)
        return result

    def compositions(self) -> dict[str, Callable[[list[str]], Array]]:
        by_verb, halves = self.by_verb, self.halves
        return {
            "copy-subject": partial(by_verb, lambda s, v, o: s * (o @ v.T), 1),
            "copy-object": partial(by_verb, lambda s, v, o: o * (s @ v), 1),
            "frobenius-additive": partial(by_verb, lambda s, v, o: s * (o @ v.T) + o * (s @ v), 1),
            "frobenius-multiplicative": partial(by_verb, lambda s, v, o: s * (o @ v.T) * o * (s @ v), 1),
            "frobenius-separated": lambda texts: np.add(*halves(self.sums, texts)),
            "verb-only": lambda texts: self.vectors[self.ids(texts)[1]],
            "additive": partial(self.folded, np.add),
            "multiplicative": partial(self.folded, np.multiply),
            "relational": partial(by_verb, lambda s, v, o: outer(s, o) * v, 2),
            "frobenius-tensored": partial(by_verb, lambda s, v, o: outer(s * (o @ v.T), o * (s @ v)), 2),
            "rank-1": lambda texts: outer(*halves(self.rank_1, texts)),
            "separable": lambda texts: outer(*halves(self.sums, texts)),
            "kronecker": lambda texts: outer(*halves((self.vectors, self.vectors), texts)),
        }

    def separable_cosines(self, a: list[str], b: list[str]) -> Array:
        left, right = map(cosines, self.halves(self.sums, a), self.halves(self.sums, b))
        return left * right

    def relational_cosines(self, a: list[str], b: list[str]) -> Array:
        def inner(x: Array, y: Array) -> Array:
            s, o = self.vectors[x[0]] * self.vectors[y[0]], self.vectors[x[2]] * self.vectors[y[2]]
            pairs, result = x[1] * len(self.vectors) + y[1], np.empty(len(a))
            ranked = np.argsort(pairs)
            for rows in np.split(ranked, np.flatnonzero(np.diff(pairs[ranked])) + 1):
                both = self.matrices[x[1, rows[0]]] * self.matrices[y[1, rows[0]]]
                result[rows] = np.vecdot(s[rows] @ both, o[rows])
            return result

        x, y = self.ids(a), self.ids(b)
        return inner(x, y) / np.sqrt(inner(x, x) * inner(y, y))


def cosines(a: Array, b: Array) -> Array:
    return np.vecdot(a, b) / np.sqrt(np.vecdot(a, a)) / np.sqrt(np.vecdot(b, b))


def check(ours: Array, theirs: Array) -> None:
    assert ours.shape == theirs.shape
    assert np.abs(ours - theirs).max() <= 1e-3 * np.abs(theirs).max()


def with_discopy(hand: ByHand) -> Callable[[str], Array]:
    """Return copy-subject in DisCoPy, by its fastest route.

    Its own spider is built as a cube at each evaluation. Building that cube once, in float32, is six times faster.
    """
    import tensornetwork
    from discopy import tensor

    width = hand.vectors.shape[1]
    unit, size, cube = tensor.Dim(1), tensor.Dim(width), np.zeros((width,) * 3, np.float32)
    np.fill_diagonal(cube, 1)
    wires = size @ size @ tensor.Cup(size, size) >> tensor.Box("spider", size @ size, size, cube)

    def embed(text: str) -> Array:
        s, v, o = hand.ids([text])[:, 0]
        subject, noun = (tensor.Box(name, unit, size, hand.vectors[row]) for name, row in (("s", s), ("o", o)))
        sentence = subject @ tensor.Box("v", unit, size @ size, hand.matrices[v]) @ noun >> wires
        return np.asarray(sentence.eval(contractor=tensornetwork.contractors.auto, dtype=np.float32).array)

    return embed


def built_in_rows(texts: list[str], lexicon: Lexicon) -> Iterator[Row]:
    """Time the compositions that need a built model, beside NumPy on the tensors that the model gives."""
    model, n = Model.load(), Ty("n")
    ids = {word: row for row, word in enumerate(lexicon)}
    verbs = [word for word in lexicon if lexicon[word] != (n,)]

    def spelt() -> Array:
        return np.array([ids[word] for text in texts for word in text.split()]).reshape(-1, 3).T

    def by_cubes(cubes: dict[int, list[Array]]) -> Array:
        subjects, rows_of, objects = spelt()
        result, ranked = np.empty((len(texts), model.size), np.float32), np.argsort(rows_of)
        for rows in np.split(ranked, np.flatnonzero(np.diff(rows_of[ranked])) + 1):
            left, middle, right = cubes[rows_of[rows[0]]]
            result[rows] = ((nouns[subjects[rows]] @ left.T) * (nouns[objects[rows]] @ right.T)) @ middle
        return result

    def by_rank_1() -> Array:
        subjects, rows_of, objects = spelt()
        left, middle, right = factors
        weights = np.vecdot(nouns[subjects], left[rows_of]) * np.vecdot(nouns[objects], right[rows_of])
        return middle[rows_of] * weights[:, None]

    def cubes_of(name: str) -> dict[int, list[Array]]:
        expanded = {verb: model.expand(Word(verb, lexicon[verb][0]), name) for verb in verbs}
        return {ids[verb]: [*model.tensors(diagram).values()] for verb, diagram in expanded.items()}

    def by_default() -> Array:
        subjects, rows_of, objects = spelt()
        result, p, q = (verb_terms[rows_of, row] for row in phrase_rows)
        scale = np.vecdot(slots[rows_of], heads[objects])[:, None]
        mark_scale, link = 1 + maps.SURPRISE * (1 - scale), maps.LINKS["OBJECT"]
        own_p, own_q = (terms[objects, row] * mark_scale for row in phrase_rows[1:])
        result += terms[objects, default.VECTOR] * (link.gain * scale)
        result += link.area[0] * p * own_q + link.area[1] * q * own_p
        p, q = link.marks[0] * p + link.marks[1] * own_p, link.marks[0] * q + link.marks[1] * own_q
        link, (own, own_p, own_q) = maps.LINKS["SUBJECT"], (terms[subjects, row] for row in phrase_rows)
        result += link.gain * own + link.area[0] * p * own_q + link.area[1] * q * own_p
        return result

    def by_phrase() -> Array:
        return phrases[[numbers[tuple(text.split())] for text in texts]]

    def table(role: str | None, ty: Ty = n) -> Array:
        return np.array([model.tensors(word := Word(name, ty, role))[word] for name in lexicon])

    nouns, heads = table(None), table(default.HEAD)
    terms, verb_terms = (table(role, default.k @ n) for role in (default.TERM, default.VERB_TERM))
    slots = table(default.SLOTS["object"], default.k @ n)[:, default.VECTOR]
    phrase_rows = default.VECTOR, default.P, default.Q
    learnt = {name: partial(by_cubes, cubes_of(name)) for name in ("regression", "skipgram")}
    factors = np.zeros((3, *nouns.shape), np.float32)
    for row, cube in cubes_of("regression-rank-1").items():
        factors[:, row] = np.reshape(cube, (3, -1))
    phrases = model.embed(texts, "holistic", lexicon)
    numbers = {tuple(text.split()): row for row, text in enumerate(texts)}
    # The baseline knows nothing of nouns that are spelt like function words, or that negate.
    odd = AUXILIARIES | {word for word in lexicon if default.NOT in model.expand(Word(word, lexicon[word][0])).boxes}
    plain = [odd.isdisjoint(text.split()) for text in texts]
    others = {"regression-rank-1": by_rank_1, "default": by_default, "holistic": by_phrase}
    for name, by_hand in (learnt | others).items():
        check((job := partial(model.embed, texts, name, lexicon))()[plain], by_hand()[plain])
        yield measure(f"`embed` the 20,000, {name}, built-in model", job, ("NumPy by hand", by_hand), 0.5)


def embedding_rows(files: UserFiles, triples: Path) -> Iterator[Row]:
    many, lexicon = transitive_texts(files, triples, 10 * SENTENCES)
    model, hand = Model(files), ByHand(files, [word for word in lexicon if len(lexicon[word][0]) > 1])
    for name, by_hand in hand.compositions().items():
        check(model.embed(many[:200], name, lexicon), sample := by_hand(many[:200]))
        texts = many[: SENTENCES if sample.ndim == 2 else MATRICES]
        model.embed(texts, name, lexicon)
        tenfold = partial(model.embed, many, name, lexicon) if name == "copy-subject" else None
        job, peer = partial(model.embed, texts, name, lexicon), ("NumPy by hand", partial(by_hand, texts))
        yield measure(f"`embed` {len(texts):,} transitive sentences, {name}", job, peer, 0.5, tenfold)

    texts, others = many[:SENTENCES], many[SENTENCES : 2 * SENTENCES]
    copy_subject = hand.compositions()["copy-subject"]
    check((in_discopy := partial(with_discopy(hand), texts[0]))(), copy_subject(texts[:1])[0])
    ours, theirs = seconds(partial(model.embed, texts, "copy-subject", lexicon)), seconds(in_discopy)
    yield Row("`embed` the 20,000, copy-subject, for each", ours / len(texts), "DisCoPy", theirs, 2000)
    yield from built_in_rows(texts, lexicon)
    yield measure(
        "`embed` the 20,000, copy-subject, on a fresh model",
        lambda: Model(files).embed(texts, "copy-subject", lexicon),
        note="with Eq 13 for 100 verbs",
    )
    yield measure("`embed` one sentence, copy-subject", lambda: model.embed(texts[0], "copy-subject", lexicon))
    yield measure(
        "`embed_each` of the 20,000", lambda: sum(1 for _ in model.embed_each(texts, "copy-subject", lexicon))
    )
    diagrams = parse_all(texts[:5000], lexicon)
    yield measure("`embed` 5,000 parsed diagrams, copy-subject", lambda: model.embed(diagrams, "copy-subject"))
    for name, count, by_hand in (
        ("copy-subject", SENTENCES, lambda a, b: cosines(copy_subject(a), copy_subject(b))),
        ("separable", SENTENCES, hand.separable_cosines),
        ("relational", MATRICES, hand.relational_cosines),
    ):
        pair = texts[:count], others[:count]
        check(model.similarity(*pair, name, lexicon), by_hand(*pair))
        job, peer = partial(model.similarity, *pair, name, lexicon), ("NumPy by hand", partial(by_hand, *pair))
        yield measure(f"`similarity` of {count:,} pairs, {name}", job, peer)


def expansion_rows() -> Iterator[Row]:
    from lambeq import Rewriter

    from cupcap import to_lambeq

    lexicon = {"the": "n @ n.l", "kids": "n", "will": "n.r @ s @ s.l @ n", "play": TRANSITIVE, "games": "n"}
    lexicon |= {"that": "n.r @ n @ s.l @ n", "and": "s.r @ s @ s.l"}
    text = "the kids that play games will play the games"
    short, long, longer = (parse(" and ".join([text] * times), lexicon) for times in (1, 10, 100))
    rewriter = Rewriter(["determiner", "auxiliary", "subject_rel_pronoun", "coordination"])
    for diagram in (short, long):
        peer = "lambeq's Rewriter", partial(rewriter, to_lambeq(diagram))
        yield measure(f"`rewire` {len(diagram.boxes)} words", partial(rewire, diagram), peer)
    for name in ("copy-subject", "relational", "frobenius-multiplicative"):
        yield measure(f"`expand` 9 words, {name}", partial(expand, short, name))
        yield measure(f"`expand` 99 words, {name}", partial(expand, long, name), tenfold=partial(expand, longer, name))
    yield measure("`remove_cups` of 99 words", partial(remove_cups, long), tenfold=partial(remove_cups, longer))


def file_rows(vectors: Path, triples: Path) -> Iterator[Row]:
    from gensim.models import KeyedVectors

    load = KeyedVectors.load_word2vec_format
    theirs = load(vectors)
    check(read_vectors(vectors).table, theirs.vectors)
    yield measure(
        "Read 14,740 × 300 vectors, gzipped text", partial(read_vectors, vectors), ("gensim", partial(load, vectors))
    )
    with TemporaryDirectory() as folder:
        theirs.save_word2vec_format(binary := str(Path(folder, "vectors.bin")), binary=True)
        check(read_vectors(binary).table, theirs.vectors)
        yield measure("The same, binary", partial(read_vectors, binary), ("gensim", partial(load, binary, binary=True)))
    yield measure("`Model.from_files`, with 270,000 triples", partial(Model.from_files, vectors, triples))


def rows(data: Path) -> Iterator[Row]:
    vectors, triples = data / "vectors/en-300.txt.gz", data / "vectors/triples.tsv.gz"
    yield from embedding_rows(UserFiles(vectors, triples), triples)
    yield from expansion_rows()
    yield from file_rows(vectors, triples)
