"""The words of which a spelling may be a form.

A guess counts only if the facts have the word that it leads to, so the rules here can be more generous than a
lemmatiser's.
"""

import re
from functools import lru_cache

from cupcap.grammar.english.lemmas import possible_lemmas

VERB_FORMS = {
    "VERB:s": ("singular",),
    "VERB:ed": ("singular", "plural"),
    "VERB:en": ("participle",),
    "VERB:ing": ("gerund",),
}
_PREFIXES = "(?:baby|be|broad|co|down|fore|for|in|inter|mis|off|out|over|par|pre|re|sub|under|un|up|with)-?"
_PREFIXED = re.compile(rf"({_PREFIXES})(\w{{3,}})")
_OWN_PASTS = re.compile(
    rf"({_PREFIXES})?(beat|bet|bid|burst|cast|cost|cut|fit|hit|hurt|knit|let|put|quit|read|rid|set|shed|shut|slit|spit"
    r"|split|spread|thrust|wed|wet)\b.*"
)
_THIRD_PERSON = re.compile(r"\S{2,}[^aisu\s]s( .*)?")
_OWN_PARTICIPLES = re.compile(rf"({_PREFIXES})?(come|run)\b.*")
_OWN_PLURALS = re.compile(
    r"(.* )?(\w*(craft|deer|fish|folk|sheep|species|ese)|bison|buffalo|carp|cattle|cod|elk|grouse|moose|offspring|pike"
    r"|police|quail|salmon|samurai|series|shrimp|squid|staff|swine|trout|tuna)"
)
_PLURAL_ENDINGS = {
    "ae": ["a"],
    "children": ["child"],
    "dice": ["die"],
    "eaux": ["eau"],
    "feet": ["foot"],
    "geese": ["goose"],
    "i": ["us"],
    "ia": ["ium"],
    "ices": ["ex", "ix"],
    "mice": ["mouse"],
    "people": ["person"],
    "ses": ["sis"],
    "ves": ["f", "fe"],
    "xes": ["xis"],
}
_DOUBLING = re.compile("[^aeiou]*[aeiou][bdgklmnprt]")
_AFTER_HEAD = re.compile(r"[- ](?:of|in|at)(?:[- ].*|$)")


@lru_cache(1 << 14)
def lemmas(words: str, tag: str) -> tuple[str, ...]:
    """List what some words may be without the inflection that a tag names, likeliest first.

    >>> lemmas("outran", "VERB:ed"), lemmas("looks after", "VERB:s"), lemmas("sisters-in-law", "NOUN:s")
    (('outrun',), ('look after',), ('sister-in-law',))
    """
    if numbered := re.fullmatch(rf"(.*\d){tag.partition(':')[2].replace('en', 'ed')}", words):
        return (numbered[1],)
    if tag == "NOUN:s":
        return tuple(_singulars(words))
    first, space, rest = words.partition(" ")
    found = [*possible_lemmas(first, tag)]
    if not found and (prefixed := _PREFIXED.fullmatch(first)):
        found = [prefixed[1] + lemma for lemma in possible_lemmas(prefixed[2], tag) if lemma != "be"]
    # "Hoped" is no form of "hop".
    kept = [lemma for lemma in found if not (first in (f"{lemma}ed", f"{lemma}ing") and _DOUBLING.fullmatch(lemma))]
    return tuple(lemma + space + rest for lemma in kept)


def _singulars(words: str) -> list[str]:
    start, space, last = words.rpartition(" ")
    found = [] if last.endswith("ous") else [start + space + lemma for lemma in possible_lemmas(last, "NOUN:s")]
    for plural, endings in _PLURAL_ENDINGS.items():
        found += [words.removesuffix(plural) + ending for ending in endings if last.endswith(plural)]
    if tail := _AFTER_HEAD.search(words):
        found += [head + tail[0] for head in _singulars(words[: tail.start()])]
    return found


def own_forms(verb: str) -> tuple[str, ...]:
    """List the forms that a verb is as the facts spell it. "Hit" is its own past, and "run" its own participle."""
    if _THIRD_PERSON.fullmatch(verb):
        return ("singular",)
    if _OWN_PASTS.fullmatch(verb):
        return "base", "plural", "singular", "participle"
    return ("base", "plural", "participle") if _OWN_PARTICIPLES.fullmatch(verb) else ("base", "plural")


def own_number(noun: str) -> str:
    """Return the number of a noun without an ending, or nothing if it is its own plural."""
    return "" if _OWN_PLURALS.fullmatch(noun) else "singular"
