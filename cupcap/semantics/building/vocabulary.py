"""Which lemmas get vectors, which are contexts, and which inflected forms lead to them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from cupcap.errors import CupcapError
from cupcap.semantics.building.recipes import Recipe
from cupcap.semantics.building.shards import UNTAGGED, Integers, Shard
from cupcap.semantics.models.folder import as_lines
from cupcap.semantics.models.quantised import Arrays, Floats
from cupcap.semantics.models.word_data import ANY, READINGS, reading_of

MAX_KINDS = 2_000_000
"""Past this many distinct forms, the rarer half is forgotten, so that memory does not grow with the corpus."""

MAX_WORD_LENGTH = 60
PREPOSITIONS = 24
NAME_DISCOUNT = 5
MIN_CONTENT_WORDS = 3

COMMON_CONTENT, COMMON_FUNCTION = 5e-3, 1e-3
"""The share of the corpus at which a word's weight is halved."""

CONTENT_TAGS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV", UNTAGGED})
STOP_WORDS = frozenset(
    """a about after again against all also although am among an and any are as at be because been before being between
    both but by can could did do does during each either for from had has have having he her here hers herself him
    himself his how however i if in into is it its itself just may me might more most much must my neither no nor not of
    off on once only onto or other our out over own s same shall she should since so some such than that the their them
    themselves then there these they this those though through thus to too under until up upon us very was we were what
    when where whether which while who whom whose why will with within without would yet you your""".split()  # noqa: SIM905
)

Kind = tuple[str, str, str]


class TinyCorpusError(CupcapError):
    """A corpus with too little in it to learn from."""

    def __str__(self) -> str:
        return f"The corpus is too small: {self.args[0]}. Give more text, or lower the recipe's min_count."


class Vocabulary(NamedTuple):
    """The lemmas, the most frequent first. Everything else refers to them by their place."""

    lemmas: list[str]
    uses: Integers
    """Two rows: how often each lemma occurs as anything but a verb, and as a verb."""
    names: Integers
    """How often each lemma occurs as a name."""
    contexts: Integers
    """The lemmas that are counted in the window, in the order of the columns."""
    prepositions: Integers
    """The lemmas that label a dependency."""
    tokens: int

    def number(self, shard: Shard) -> Integers:
        """Return each token's lemma, or -1."""
        places = dict(zip(self.lemmas, range(len(self.lemmas)), strict=True))
        return np.array([places.get(lemma, -1) for lemma in shard.lemmas], np.int32)[shard.kinds]


def is_content(lemma: str, tag: str) -> bool:
    """Whether a word has a meaning of its own, rather than a grammatical job."""
    return tag in CONTENT_TAGS and lemma not in STOP_WORDS and lemma[:1].isalpha()


def count_kinds(shards: Iterable[Shard]) -> Counter[Kind]:
    """Count each form with its lemma and tag."""
    kinds: dict[Kind, int] = {}
    for shard in shards:
        counts = np.bincount(shard.kinds, minlength=len(shard.forms)).tolist()
        for kind, count in zip(zip(shard.forms, shard.lemmas, shard.tags, strict=True), counts, strict=True):
            kinds[kind] = kinds.get(kind, 0) + count
        if len(kinds) > MAX_KINDS:
            kinds = dict(Counter(kinds).most_common(MAX_KINDS // 2))
    return Counter(kinds)


def choose_vocabulary(kinds: Counter[Kind], recipe: Recipe) -> Vocabulary:
    """Pick the lemmas and the contexts."""
    totals, merits, verbs, names, contents, prepositions = (defaultdict[str, int](int) for _ in range(6))
    for (_, lemma, tag), count in kinds.items():
        totals[lemma] += count
        merits[lemma] += count if tag in ("PROPN", "NUM", "X") or not lemma[:1].isalpha() else count * NAME_DISCOUNT
        if tag == "VERB":
            verbs[lemma] += count
        elif tag == "PROPN":
            names[lemma] += count
        elif tag == "ADP":
            prepositions[lemma] += count
        if is_content(lemma, tag):
            contents[lemma] += count

    if not totals:
        raise TinyCorpusError("it has no words")
    named = list(dict.fromkeys(word.lower() for word in recipe.context_words))
    if absent := [word for word in named if not totals.get(word)]:
        raise CupcapError(f"The corpus never uses the context words {', '.join(absent)}. Give dictionary forms.")
    frequent = {lemma: merit for lemma, merit in merits.items() if totals[lemma] >= recipe.min_count}
    chosen = [*islice(filter(_is_word, _ranked(frequent)), recipe.words), *named]
    lemmas = _ranked({lemma: totals[lemma] for lemma in chosen})
    places = {lemma: place for place, lemma in enumerate(lemmas)}

    def known(counts: dict[str, int]) -> list[str]:
        return _ranked({lemma: count for lemma, count in counts.items() if lemma in places})

    contexts = named or known(contents)[recipe.skip : recipe.skip + recipe.contexts]
    if not named and len(contexts) < min(MIN_CONTENT_WORDS, recipe.contexts):
        raise TinyCorpusError(
            f"{len(known(contents))} of its content words occur {recipe.min_count} times or more, "
            f"and the recipe needs {recipe.skip + MIN_CONTENT_WORDS}"
        )
    return Vocabulary(
        lemmas,
        np.array([[totals[lemma] - verbs[lemma] for lemma in lemmas], [verbs[lemma] for lemma in lemmas]], np.int64),
        np.array([names[lemma] for lemma in lemmas], np.int64),
        np.array([places[lemma] for lemma in contexts], np.int32),
        np.array([places[lemma] for lemma in known(prepositions)[:PREPOSITIONS]], np.int32),
        kinds.total(),
    )


def inflections(kinds: Counter[Kind], lemmas: list[str]) -> Arrays:
    """Return the forms that are not always their own lemma, and each one's usual lemma in each reading."""
    places = {lemma: place for place, lemma in enumerate(lemmas)}
    inflected = {form for form, lemma, _ in kinds if form != lemma and lemma in places and _is_word(form)}
    seen: dict[tuple[str, int], Counter[int]] = defaultdict(Counter)
    for (form, lemma, tag), count in kinds.items():
        if form in inflected and lemma in places:
            for reading in (ANY, reading_of(tag)):
                seen[form, reading][places[lemma]] += count
    usual = {
        form: [(seen[form, reading] or seen[form, ANY]).most_common(1)[0][0] for reading in READINGS]
        for form in sorted(inflected)
    }
    usual = {form: found for form, found in usual.items() if any(lemmas[place] != form for place in found)}
    return {
        "forms": as_lines(list(usual)),
        "forms.lemmas": np.array(list(usual.values()), int).reshape(-1, len(READINGS)),
    }


def word_weights(kinds: Counter[Kind], vocabulary: Vocabulary) -> Floats:
    """Weigh each lemma by its smooth inverse frequency (Arora, Liang and Ma 2017), more mildly if it has content."""
    balance: dict[str, int] = defaultdict(int)
    for (_, lemma, tag), count in kinds.items():
        balance[lemma] += count if is_content(lemma, tag) else -count
    common = np.array([COMMON_CONTENT if balance[lemma] > 0 else COMMON_FUNCTION for lemma in vocabulary.lemmas])
    shares = vocabulary.uses.sum(axis=0) / vocabulary.tokens
    weights: Floats = (common / (common + shares)).astype(np.float32)
    return weights


def _is_word(text: str) -> bool:
    """Whether a text can be a line of a word list, and a field of word2vec's format."""
    return 0 < len(text) <= MAX_WORD_LENGTH and text.isprintable() and " " not in text


def _ranked(counts: dict[str, int]) -> list[str]:
    return sorted(sorted(counts), key=counts.__getitem__, reverse=True)
