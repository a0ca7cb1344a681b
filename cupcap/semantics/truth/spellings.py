"""One spelling for each word of the facts, however they were typed."""

import re
import unicodedata
from collections.abc import Collection

from cupcap.errors import CupcapError
from cupcap.semantics.truth.inflections import lemmas, own_forms

COPULA = "be"

_BE = re.compile(r"^(?:(?:be|is|are|am|was|were)(?: (?:an?|the))?|isa|is-a)(?= |$)")
_ARTICLE = re.compile(r"^an? ")
_PASSIVE = re.compile(r"be (.+) by")
_DENIAL = re.compile(r"(?:(?:be|do|does|did|has|have|had|will) )?(?:not|never)(?: |$)|\w+n't(?: |$)")
# These say how two things are related only after a copula, which facts often leave out.
_PREDICATIVE = re.compile(r"\w+er than|\w+ed by|next to|in|on|at|near|from|above|below|under|behind|inside")
# Each is the past of one verb, and the present of another.
_VERBS_OF_THEIR_OWN = ("bore", "bound", "fell", "felt", "found", "ground", "lay", "saw", "seed", "smelt", "wound")


def folded(text: str) -> str:
    """Spell a word without what does not tell words apart: case, underscores, and styles of space and apostrophe."""
    return " ".join(unicodedata.normalize("NFC", text).lower().replace("_", " ").replace("’", "'").split())


def as_kind(text: str) -> str:
    """Spell what follows a copula."""
    return _ARTICLE.sub("", _affirmed(folded(text).removesuffix("."), text))


def as_verb(text: str) -> tuple[str, bool]:
    """Spell a verb, with "be" for any form of that, and say whether it is a passive with its "by".

    >>> as_verb("Is a"), as_verb("is_a_friend_of"), as_verb("was owned by")
    (('be', False), ('be friend of', False), ('be owned by', True))
    """
    verb = _affirmed(_BE.sub(COPULA, folded(unicodedata.normalize("NFKC", text)).removesuffix(".")), text)
    if _PREDICATIVE.fullmatch(verb):
        verb = f"{COPULA} {verb}"
    passive = _PASSIVE.fullmatch(verb)
    return verb, bool(passive and (lemmas(passive[1], "VERB:en") or "participle" in own_forms(passive[1])))


def _affirmed(spelling: str, text: str) -> str:
    if _DENIAL.match(spelling):
        raise CupcapError(f'A fact cannot deny, as "{text[:50]}" does. Leave it out: what is not a fact is false.')
    return spelling


def main_spellings(words: Collection[str], role: str) -> dict[str, str]:
    """Choose one among the kinds, or among the verbs, that are forms of one word. It is the lemma, if that is there.

    >>> main_spellings(["liked", "likes", "saw", "see"], "verb")
    {'liked': 'likes', 'likes': 'likes', 'saw': 'saw', 'see': 'see'}
    """
    if role == "kind":
        return {word: next((x for x in lemmas(word, "NOUN:s") if x in words), word) for word in words}
    main = {lemma: word for word in sorted(words) for lemma in lemmas(word, "VERB:s")} | {word: word for word in words}

    def stems(word: str) -> tuple[str, ...]:
        return () if word in _VERBS_OF_THEIR_OWN else lemmas(word, "VERB:s") + lemmas(word, "VERB:ed")

    return {word: next((main[stem] for stem in stems(word) if stem in main), word) for word in words}
