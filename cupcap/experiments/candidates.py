"""Two of the 2019 paper's tasks, which choose by cosine: the best paraphrase, and the sense that a word has."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import Word
from cupcap.diagrams.traversal import substitute
from cupcap.errors import CupcapError
from cupcap.experiments.scoring import given_or_built_in
from cupcap.grammar.parsing import Words, parse
from cupcap.semantics.compositions import Choice
from cupcap.semantics.models.model import Model, Sentence


class Candidate(NamedTuple):
    """A sentence, another that it may mean, and their cosine."""

    sentence: Sentence
    candidate: Sentence
    cosine: float


def paraphrase(
    pairs: Iterable[tuple[Sentence, Sentence]],
    model: Model | None = None,
    composition: Choice | None = None,
    *,
    lexicon: Words | None = None,
    pin: Words | None = None,
    on_guess: Callable[[str], object] | None = None,
) -> list[Candidate]:
    """Rank pairs of sentences, with the best paraphrases first.

    >>> pairs = [("owls hunt mice", "banks raise rates"), ("owls hunt mice", "hawks catch rats")]
    >>> paraphrase(pairs)[0].candidate
    'hawks catch rats'
    """
    listed = list(pairs) if isinstance(pairs, Iterable) else [pairs]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in listed):
        raise CupcapError('paraphrase takes a list of pairs, such as [("owls hoot", "birds sing")].')
    firsts, seconds = [a for a, _ in listed], [b for _, b in listed]
    cosines = given_or_built_in(model).similarity(firsts, seconds, composition, lexicon, pin, on_guess)
    return _ranked(map(Candidate, firsts, seconds, cosines.tolist()))


def disambiguate(
    sentence: Sentence,
    word: str,
    senses: Iterable[str],
    model: Model | None = None,
    composition: Choice | None = None,
    *,
    lexicon: Words | None = None,
    pin: Words | None = None,
    on_guess: Callable[[str], object] | None = None,
) -> list[Candidate]:
    """Rank the words that one word of a sentence may mean, with the likeliest first.

    Each takes the word's place in the sentence's own diagram, so that no other parse can sway the choice.

    >>> disambiguate("the woman runs a company", "runs", ["jogs", "manages"])[0].candidate
    'manages'
    """
    senses = [senses] if isinstance(senses, str) else list(senses)
    if not all(isinstance(each, str) and each.strip() for each in (word, *senses)):
        raise CupcapError("The word and each of its senses must be words.")
    diagram = sentence if isinstance(sentence, Diagram) else parse(sentence, lexicon, pin=pin)
    words = [box for box in diagram.boxes if isinstance(box, Word)]
    text = sentence if isinstance(sentence, str) else " ".join(each.name for each in words)
    places = [each for each in words if _folded(each.name) == _folded(word)]
    places = places or [each for each in words if _folded(each.lemma) == _folded(word)]
    if len(places) != 1:
        raise CupcapError(f'"{word}" must be in "{text}" once, but it is there {len(places)} times.')
    others = [_with_sense(diagram, places[0], unicodedata.normalize("NFC", sense.strip())) for sense in senses]
    cosines = given_or_built_in(model).similarity([diagram] * len(others), others, composition, on_guess=on_guess)
    return _ranked(Candidate(text, sense, cosine) for sense, cosine in zip(senses, cosines.tolist(), strict=True))


def _folded(word: str) -> str:
    return unicodedata.normalize("NFC", word.strip()).casefold()


def _ranked(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.cosine)


def _with_sense(diagram: Diagram, word: Word, sense: str) -> Diagram:
    other = word.replace(name=sense, lemma=_lemma_like(word, sense), span=None)
    return substitute(diagram, lambda node: other if node is word else None)


def _lemma_like(word: Word, sense: str) -> str:
    """Undo in a sense the inflection that the word has."""
    if word.pos is None or _folded(word.name) == _folded(word.lemma):
        return sense
    from cupcap.grammar.english.lemmas import lemma

    tags = (f"{word.pos}:{inflection}" for inflection in ("s", "ed", "en", "ing", "er"))
    return next((lemma(sense, tag) for tag in tags if lemma(word.name, tag) == word.lemma), sense)
