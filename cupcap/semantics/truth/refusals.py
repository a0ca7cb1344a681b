"""Saying why a text has no reading: which word is unknown, or which construction has no wiring."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import islice

from cupcap.errors import ParseError
from cupcap.semantics.numerals import numerals
from cupcap.semantics.truth import determiners, fragment, nominals, noun_phrases, verb_phrases
from cupcap.semantics.truth.known_words import KnownWords, Wording, WordUse

_UNWIRED = {
    "a pronoun that points to something else": "i you he she it we they me him her us them his its their my your our "
    "this these",
    "a modal verb": "can cannot ca could may might must shall should would ought",
    "a vague quantifier": "many few several much lots enough almost often usually",
    "a comparison": "than as more less fewer least same different half",
    "an exception": "only just except else other others another besides",
    "a clause of reason or time": "because since although though while until before after so",
    "a question for a reason, a place, a time or a manner": "why where when how",
    "a preposition that is no part of a verb in the facts": "in on at to with from for about under over near into of",
    "a number that may be exact or not": "single",
    "an adverb": "very too always again together",
}
_CONSTRUCTIONS = {word: name for name, words in _UNWIRED.items() for word in words.split()}
_GRAMMATICAL = frozenset(
    word
    for table in (
        *(determiners.DETERMINERS, determiners.COMPARISONS, noun_phrases.PRONOUNS, nominals.THINGS),
        *(
            noun_phrases.REFLEXIVES,
            determiners.MULTIPLES,
            verb_phrases.AUXILIARIES,
            fragment.CONDITIONS,
            fragment.VERDICTS,
        ),
        fragment.QUESTION_WORDS,
        noun_phrases.FREE_RELATIVES,
        ["and or but nor either neither never then there those own exist exists among"],
        ["also between non- ones ' , . ? !"],
        determiners.SYNONYMS,
    )
    for phrase in table
    for word in phrase.split()
)
_OBJECT_STARTS = {*determiners.DETERMINERS, *noun_phrases.PRONOUNS, *noun_phrases.REFLEXIVES}
_AUXILIARY = f"(?:{'|'.join(verb_phrases.AUXILIARIES)})"
_ELIDED = re.compile(rf" (so|nor|neither) {_AUXILIARY} | (and|but|or) .+ {_AUXILIARY}( not)?( too| either)?[ .?!]*$")
_MOST_COMPARED = 5_000


def refusal(wording: Wording, known: KnownWords, stop: int) -> ParseError:
    """Explain a parse that got no further than the token `stop`."""
    words, length = wording.words, len(wording.spans)
    columns: list[Sequence[Sequence[WordUse]]] = [
        wording.names,
        wording.kinds,
        wording.intransitives,
        wording.transitives,
    ]
    columns += wording.fronted.values()
    covered = {
        place for column in columns for at, uses in enumerate(column) for u in uses for place in range(at, u.end)
    }
    others = [at for at in range(length) if at not in covered]
    for at in others:
        word = words[at]
        is_number = any(spelling.isdecimal() for spelling in numerals(word))
        if not (word in _GRAMMATICAL or word in _CONSTRUCTIONS or is_number):
            for preposition in sorted(known.prepositions):
                if any(known.read(verb := f"{word} {preposition}").transitives[0]):
                    return ParseError(f'The facts have "{word}" only with a preposition, as in "{verb}".')
            return _unknown(wording.quote(at, at + 1), known)
    start = f'"{wording.text[:200]}" cannot be read'
    if any(word in (".", "?", "!") for at, word in enumerate(words[: length - 1]) if at == stop):
        return ParseError(f"{start}: ask one sentence at a time.")
    if words[0] in verb_phrases.AUXILIARIES and words[1] == "not" and wording.quote(1, 2).lower() == "not":
        return ParseError(f'{start}: the "not" of this negative question is ambiguous. Put it after the subject.')
    if _ELIDED.search(" ".join(words)):
        return ParseError(f"{start}: a verb is left out, and it is not plain what it would say. Spell it out.")
    for at in (at for at in others if at >= stop - 1):
        if words[at : at + 2] in (["each", "other"], ["one", "another"]):
            return ParseError(f'{start}: "{wording.quote(at, at + 2)}" is a reciprocal, which has no wiring.')
        if words[at] in _CONSTRUCTIONS and (at <= stop or words[at] not in _GRAMMATICAL | {"many", "it"}):
            word = wording.quote(at, at + 1)
            return ParseError(f'{start}: "{word}" makes {_CONSTRUCTIONS[words[at]]}, which has no wiring.')
        if words[at] in ("has", "have", "had") and at == stop - 1 and words[stop] in _OBJECT_STARTS:
            return ParseError(f'{start}: no fact has the verb "have".')
        if words[at] in noun_phrases.ANY and at == stop:
            return ParseError(f'{start}: "{wording.quote(at, at + 1)}" could mean "every" or "some" here. Say which.')
    if words[0] in noun_phrases.ANY and not {*words} & {*noun_phrases.RELATIVE_PRONOUNS}:
        return ParseError(f'{start}: "{wording.quote(0, 1)}" could mean "every" or "some" here. Say which.')
    for at in range(min(stop, length)):
        ends = [{use.end for use in column[at]} for column in (wording.intransitives, wording.transitives)]
        if stop in ends[0] - ends[1] and (wording.names[stop] or words[stop] in _OBJECT_STARTS):
            return ParseError(f'{start}: no fact gives "{wording.quote(at, stop)}" an object.')
        if stop in ends[1] - ends[0] and words[stop] in ("", ".", "?", "!"):
            return ParseError(f'{start}: in every fact "{wording.quote(at, stop)}" has an object. Add "something".')
    if stop >= length or (words[stop] in (".", "?", "!") and stop == length - 1):
        return ParseError(f"{start}: it ends before it is a sentence, a question or a phrase for some names.")
    before = f' after "{wording.quote(max(stop - 4, 0), stop)}"' if stop else " at the start"
    return ParseError(f'{start}: no construction with a wiring has "{wording.quote(stop, stop + 1)}"{before}.')


def _unknown(word: str, known: KnownWords) -> ParseError:
    if word.lower() in known.any_case:
        return ParseError(f'"{word}" could be several names, which differ in case. Spell it as the facts do.')
    tables: list[Iterable[str]] = [known.names, *known.tables]
    spellings = [spelling for table in tables for spelling in islice(table, _MOST_COMPARED)]
    guess = "".join(f' Did you mean "{close}"?' for close in get_close_matches(word[:50], spellings, 1, 0.7))
    return ParseError(f'"{word[:50]}" is in no fact, as a name, a noun, an adjective or a verb.{guess}')
