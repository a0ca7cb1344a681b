"""Text cut into tokens, by the conventions of the English Web Treebank."""

import re
import sys
from functools import lru_cache

Span = tuple[int, int]

TITLES = (
    "Mr|Mrs|Ms|Messrs|Mme|Mlle|Dr|Drs|Prof|Rev|Fr|Hon|Pres|Gov|Sen|Sens|Rep|Reps|Gen|Adm|Col|Maj|Capt|Cmdr|Lt|Sgt|Cpl"
    "|Pvt|Brig|Supt|St|Ste|Mt|Ft|MR|MRS|DR|mr|mrs|dr|vs|v|cf|viz|approx|ca|esp|incl|pp|fl|Attn"
)
"""Abbreviations that lead to another word, and so end no sentence."""

ABBREVIATIONS = (
    "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Sept|Oct|Nov|Dec|Mon|Tue|Tues|Thu|Thur|Thurs|Fri|Jr|Sr|Esq|Inc|Ltd|Co|Corp|Bros"
    r"|Dept|Univ|Ave|Blvd|Rd|Calif|Fla|Conn|Mich|Ariz|Colo|Ph\.D|etc|al|lb|lbs|oz|ft|sq|ed|eds|dept|(?:[A-Za-z]\.){1,7}[A-Za-z]"
)
"""Abbreviations whose full stop may end the sentence too."""

NUMBERED = "(?i:nos?|vols?|figs?|eq|ch|sec|op|ext|tel|[pcbdr])"
"""Words that are abbreviations only before a number."""

COMPOUND_NUMBER = re.compile(
    r"(?i:((?:twen|thir|for|fif|six|seven|eigh|nine)ty)-(?:one|two|three|four|five|six|seven|eight|nine))\b"
)
"""One number, as its digits are, though the treebank would split it. The group is its tens."""

_PREFIXES = "e|non|pre|post|anti|re|mid|co|pro|multi|ex|sub|semi|neo|un|inter|intra|pseudo|quasi|ultra|socio"
_APOSTROPHE = "['’‘ʼ´`]"
_CLITIC = rf"(?i:{_APOSTROPHE}(?:s|re|ve|ll|d|m))(?!\w)"
_NEGATION = rf"(?i:n{_APOSTROPHE}t)(?!\w)"

# The first pattern that matches wins. Those that can fail late are bounded, so that no text takes quadratic time.
_PATTERNS = (
    r"(?i:(?:https?|ftp)://|www\.)[^<>\"“”]{0,2000}[\w/=#]",
    r"\w[\w.+-]{0,63}+@\w(?:[\w.-]{0,250}\w)?",
    r"(?:[\w-]{1,63}+\.){1,4}(?:com|org|net|edu|gov|io|uk|html?|pdf|docx?|xlsx?|txt|jpg|png)\b(?:/[\w/.?=&%-]*[\w/])?",
    rf"[A-Za-z]{{1,7}}?(?={_NEGATION})|{_NEGATION}",
    r"(?i:can(?=not\b)|(?:gon|wan)(?=na\b)|got(?=ta\b)|i(?=ve\b)|(?:that|what|there)(?=s\b)|(?:you|they)(?=re\b))",
    r"(?i:(?:do|does|did|is|are|was|were|has|have|had|could|would|should|ai)(?=nt\b))|[Ii](?=m\b)",
    r"(?i:(?:ca|wo)(?=nt\b))",
    rf"(?<=[\w.)]){_CLITIC}|^(?:{_CLITIC}|{_APOSTROPHE}(?:\d\ds?|em|til)\b)(?!{_APOSTROPHE})",
    rf"(?:{TITLES}|{ABBREVIATIONS})\.(?!\.\.|[a-z])|(?:[A-Za-z]\.){{1,7}}[A-Za-z]\b",
    rf"(?:{NUMBERED}|[A-HJ-Z])\.(?= )",
    r"\d{3}-\d{3}-\d{4}\b|\d{3}-\d{4}\b|\d{4}-\d\d-\d\d\b|\d\d?-\d\d?-\d{2,4}\b",
    r"\d++(?:[.,:/]\d++)*+(?:(?=(?i:[ap]m|[kcm]?m|[km]?g|k|bn|lbs?|ft|mph|hrs?|mins?|[gm]b)\b)|\w*)|(?<![\w.])\.\d+",
    r"[A-Z]{1,3}&[A-Z]{1,3}\b|[A-Z]{1,2}\$|C\+\+|[CF]#|(?i:w/o?|b/c)(?!\w)|^[@#][A-Za-z]\w+",
    COMPOUND_NUMBER.pattern,
    # The treebank would split "hide-and-seek", whose parts would then be read as conjuncts.
    r"[A-Za-z]{1,20}+-(?i:and)-[A-Za-z]{1,20}+\b",
    rf"(?:(?i:{_PREFIXES})-(?=[^\W\d]))?(?:(?!ʼ)[\w\u0300-\u036f\u00ad\u200c\u200d])+"
    rf"(?:(?!{_CLITIC}){_APOSTROPHE}[^\W\d]+)*",
    r"^[:;=]-?[()DP]+$|[.!?]+|''|``|[‘’]{2}|[-=*~+<>]{2,}",
    r"\S\ufe0f?",
)
_TOKEN = re.compile("|".join(_PATTERNS))
# A chunk is a run of characters between spaces. It keeps a space after it where that shows it to be an abbreviation.
_CHUNK = re.compile(
    r"[^\s\u200b\u2060\ufeff]++(?:(?<=\.)(?:(?<=\b[A-Z]\.) (?=\w)|(?<!\w{5}\.) (?=\d)))?",
)


def tokenise(text: str, start: int = 0, end: int = sys.maxsize) -> list[Span]:
    """Return where each token of a text, or of a stretch of it, starts and ends.

    >>> text = "Mr. O'Neill can't pay $4.50."
    >>> [text[start:end] for start, end in tokenise(text)]
    ['Mr.', "O'Neill", 'ca', "n't", 'pay', '$', '4.50', '.']
    """
    spans = []
    for chunk in _CHUNK.finditer(text, start, end):
        at = chunk.start()
        for left, right in _cut(chunk[0]):
            spans.append((at + left, at + right))
    return spans


@lru_cache(1 << 15)
def _cut(chunk: str) -> list[Span]:
    return [token.span() for token in _TOKEN.finditer(chunk)]
