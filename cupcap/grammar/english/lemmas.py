"""Lemmas, from a word and the inflection that its tag names."""

import re
from functools import cache, lru_cache
from pathlib import Path

from cupcap.grammar.english.features import plain
from cupcap.grammar.english.network import network

_SUFFIXES = {"ed": "ed", "en": "ed", "ing": "ing", "er": "e(?:r|st)"}
_PREFIX = re.compile(r"(?:over|under|with|fore|out|mis|pre|up|un|re|co)-?(?=\w{3})")
_CONSONANT = "[b-df-hj-np-tv-z]"
_DOUBLED = re.compile(r"([bdgkmnprtv])\1$|[aeiou].*[^aeiou]ell$|(?:ot|gn|qu|iv|rsh)all$|ck(?<=[aeiou][fnm]ick)$")
_SILENT_E = re.compile(
    rf"^(?:{_CONSONANT}*|s?qu)[aeiouy][b-df-hj-npr-tvz]$|[cuv]$|(?<!s)s$|(?<![zt])z$|(?<![gn])g$|(?:[rh]an|en|[lp]un)g$"
    rf"|[bcdfgkptz]l$|(?:{_CONSONANT}|qu)(?:[aiou][bdk]|[aiu][mr]|[au]t|in|ot|ap|il|ul|ib)$|[iu]at$"
)


@lru_cache(1 << 15)
def lemma(form: str, tag: str) -> str:
    """Return the lemma of a token with one of the tags in `labels.TAGS`. Names keep their capitals.

    >>> lemma("Backs", "VERB:s"), lemma("drew", "VERB:ed"), lemma("glorping", "VERB:ing"), lemma("Paris", "PROPN")
    ('back', 'draw', 'glorp', 'Paris')
    """
    if tag in ("PROPN", "PROPN:s", "PUNCT", "SYM", "X"):
        return form
    key = plain(form).lower()
    irregular = _irregular()
    if (key, tag) in irregular:
        return irregular[key, tag]
    inflection = tag.partition(":")[2]
    if not inflection:
        return key
    candidates = _singulars(key) if inflection == "s" else _stems(key, _SUFFIXES[inflection])
    known = [candidate for candidate in candidates if candidate != key and candidate in network().vocabulary]
    prefix = _PREFIX.match(key) if tag.startswith("VERB") and not known else None
    if prefix and (stem := irregular.get((key[prefix.end() :], tag))) and stem != "be":
        return prefix[0] + stem
    return (known or candidates)[0]


@lru_cache(1 << 14)
def possible_lemmas(word: str, tag: str) -> tuple[str, ...]:
    """List the other words of which one in lower case may be the inflection that a tag names, likeliest first.

    >>> possible_lemmas("hoped", "VERB:ed"), possible_lemmas("mice", "NOUN:s"), possible_lemmas("owl", "NOUN:s")
    (('hope', 'hop'), ('mouse',), ())
    """
    irregular, inflection = _irregular().get((word, tag)), tag.partition(":")[2]
    if word in ("am", "is", "are", "was", "were", "been", "being") or len(word) < 3:
        return ("be",) if irregular == "be" else ()
    found = _singulars(word) if inflection == "s" else _stems(word, _SUFFIXES[inflection])
    if rarer := re.fullmatch(r"(.+)(.)\2(?:ed|ing)" if inflection != "s" else r"(.+)([sz])es", word):
        found = [*found, *([rarer[1] + rarer[2]] if found != [word] else [])]
    if irregular and not (tag == "VERB:s" and not word.endswith("s")):
        found = [irregular] if irregular == word else [irregular, *found]
    return tuple(dict.fromkeys(other for other in found if other != word))


def _singulars(key: str) -> list[str]:
    """List what a word may be without its -s, likeliest first."""
    if key.endswith("men"):
        return [key[:-3] + "man"]
    if not key.endswith("s") or key.endswith("ss") or len(key) < 3 or key[-2].isdigit():
        return [key]
    if key.endswith("ies"):
        return [key[:-3] + "y", key[:-1]]
    if re.search(r"(?:ss|x|zz|[cs]h|o|\w[^aeiou]us|ias)es$", key):
        return [key[:-2], key[:-1]]
    return [key[:-1].rstrip("'") or key]


def _stems(key: str, suffix: str) -> list[str]:
    """List what a word may be without a suffix that may drop an e or double a consonant, likeliest first."""
    inflected = re.fullmatch(rf"(.*[aeiouy].*?|.+i){suffix}", key)
    if not inflected:
        return [key]
    stem = inflected[1]
    if stem.endswith("i") and suffix != "ing":
        return [stem[:-1] + "y", stem + "e", stem]
    if _DOUBLED.search(stem):
        return [stem[:-1], stem]
    if _SILENT_E.search(stem) or (stem.endswith("e") and suffix != "ing"):
        return [stem + "e", stem]
    return [stem, stem + "e"]


@cache
def _irregular() -> dict[tuple[str, str], str]:
    table: dict[tuple[str, str], str] = {}
    for section in Path(__file__).with_name("irregular.txt").read_text(encoding="utf-8").split("\n[")[1:]:
        tags, entries = section.split("]\n")
        for base, *forms in map(str.split, re.split(", |\n", entries.strip())):
            table.update({(form, tag): base for form in forms for tag in tags.split()})
    return table
