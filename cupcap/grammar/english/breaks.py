"""Text cut into sentences. Where there is doubt, it stays whole."""

import re

from cupcap.grammar.english.tokens import ABBREVIATIONS, NUMBERED, TITLES, Span

_OPENERS = (
    "The|An?|This|That|These|Those|There|It|Its|He|She|They|We|I|You|His|Her|Their|Our|My|But|However|In|On|At|As|If"
    "|When|While|After|Although|Some|Many|Most|What|Why|How"
)
_BULLET = r"(?:[-*•◦▪‣–]|\(?\d{1,2}[.)]|\(?[a-z]\))[ \t]"
_STOP = re.compile(
    r"[.!?…](?<![.!?…]{2})[.!?…]*+(?:[\"'”’»)\]]| [”’»)\]])*+(?:\[\d+\])*+\s++"
    r"(?=[\"'“‘«(\[]*+(?P<next>\w+))"
    rf"|\n[ \t\r]*+(?:\n\s*+|(?={_BULLET}))|\u2029"
)
_LEADS_ON = re.compile(rf"(?:(?<![\w.])(?:{TITLES}|e\.g|i\.e)|(?:^|[\n:])\s*\d\d?|\s\.)\Z")
_MAY_LEAD_ON = re.compile(rf"(?<![\w.'’°])(?:{ABBREVIATIONS}|[A-Z])\Z")
_NUMBERED = re.compile(rf"(?<![\w'’]){NUMBERED}\Z")
_OPENER = re.compile(rf"(?:{_OPENERS})\b(?!\.)")
_SPEECH = re.compile(r"(?:[A-Z]\w+ ){1,2}(?:said|says|asked|asks|cried|shouted|replied|whispered|exclaimed)[.,]")
_TRIMMED = re.compile(r"[^\s\u200b\u2060\ufeff](?:.*[^\s\u200b\u2060\ufeff])?", re.DOTALL)


def sentences(text: str) -> list[Span]:
    """Return where each sentence starts and ends.

    A sentence ends at a stop before a capital or a number, at a blank line, and before an item of a list.

    >>> text = "Dr. Lee left at 5 p.m. on Friday. Why?"
    >>> [text[start:end] for start, end in sentences(text)]
    ['Dr. Lee left at 5 p.m. on Friday.', 'Why?']
    """
    cased = not text.islower()
    cuts = [stop.end() for stop in _STOP.finditer(text) if _ends_sentence(text, stop, cased)]
    pieces = (_TRIMMED.search(text, start, end) for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True))
    return [piece.span() for piece in pieces if piece]


def _ends_sentence(text: str, stop: re.Match[str], cased: bool) -> bool:
    mark, following = stop[0], stop["next"]
    if following is None or mark.count("\n") > 1:
        return True
    if following[0].islower() and (cased or len(mark.rstrip()) > 1):
        return False
    if mark[0] == "…" or mark.startswith(".."):
        return False
    if mark[0] != ".":
        return len(mark.rstrip().strip("!?")) == 0 or not _SPEECH.match(text, stop.end())
    before = (text, max(stop.start() - 16, 0), stop.start())
    if _LEADS_ON.search(*before) or (following[0].isdigit() and _NUMBERED.search(*before)):
        return False
    return not _MAY_LEAD_ON.search(*before) or bool(_OPENER.match(text, stop.start("next")))
