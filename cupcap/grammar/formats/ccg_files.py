"""Reading derivations in CCGbank's AUTO format, and in the Prolog of the Parallel Meaning Bank and of CCG parsers."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import itemgetter

from cupcap.errors import ParseError
from cupcap.grammar.ccg.ccg_trees import CcgTree

Lines = Iterable[tuple[int, str]]

MAX_SKIPPED = 100
"""Numbers that jump further than this are those of an excerpt, and not of sentences that the parser gave up on."""

_AUTO = re.compile(
    r"""\(\s*<T\s+(?P<node>\S+)\s[^<>()]*>
      | \(\s*<L\s+(?P<leaf>\S+)\s+(?P<notes>(?:\S+\s+){3,5}?)\S*?>\s*\)
      | (?P<close>\))
      | \S""",
    re.VERBOSE,
)
_QUOTED = r"'(?:[^'\\]|\\.|'')*+'"
_ESCAPE = re.compile(r"""\\['"\\]|''""")
_CATEGORY = rf"(?:{_QUOTED}|[^\s,][^,]*+|,)"
_PMB = re.compile(
    rf"""t\(\s*(?P<leaf>{_CATEGORY})\s*,\s*(?P<word>{_QUOTED}|\w+)(?P<notes>(?:{_QUOTED}|[^'()])*+)\)(?:\s*,)?
      | lf\(\s*\d+\s*,\s*(?P<place>\d+)\s*,\s*(?P<listed>{_QUOTED})\s*\)(?:\s*,)?
      | (?P<rule>[a-z]\w*+)\((?P<node>(?:\s*+(?![a-z]\w*+\(){_CATEGORY}\s*,){{1,3}})
      | (?P<close>\))(?:\s*,)?
      | \S""",
    re.VERBOSE,
)
_PMB_START = re.compile(r"\s*ccg\(\s*\w+\s*,")
_PMB_NOTE = re.compile(rf"(\w+):\s*({_QUOTED}|\w+)")
_PMB_LEMMA = re.compile(rf"\s*,\s*({_QUOTED}|\w+)\s*(?:,|$)")
# EasyCCG does not escape the apostrophes in a word.
_WORD_FACT = re.compile(r"^\s*w\(\s*\d+\s*,\s*(\d+)\s*,\s*('.+?'|\w+)\s*,\s*('.*?'|\w+)\s*,.*$", re.MULTILINE)
_NUMBER = re.compile(r"\s*(?:ID=|(?:ccg|w)\(\s*)(\d{1,9})(?![\w.])")
_FAILURE = re.compile(r"\(<L NP (NN NN fail N|\S+ \S+ FAILED NP)>\)|ccg\(\s*\w+\s*,\s*t\(np,\s*'FAILED'.*", re.DOTALL)
_NO_LEMMA = ("XX", "*")
_PENN_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"}


def auto_records(lines: Lines) -> Iterator[tuple[int, str]]:
    """Yield each derivation's line, and "" for each sentence that its parser gave up on."""
    return _with_failures(_auto_records(lines))


def pmb_records(lines: Lines) -> Iterator[tuple[int, str]]:
    """Yield each `ccg(...)` term with its words' facts, and "" for each that is missing."""
    return _with_failures(_pmb_records(lines))


def _auto_records(lines: Lines) -> Iterator[tuple[int, str, str]]:
    first, heading = 0, ""
    for number, line in lines:
        if (line := line.strip()).startswith("ID="):
            if heading:
                yield first, heading, ""
            first, heading = number, line
        elif line and not line.startswith("#"):
            yield number, heading, line
            heading = ""
    if heading:
        yield first, heading, ""


def _pmb_records(lines: Lines) -> Iterator[tuple[int, str, str]]:
    first, record = 0, list[str]()
    for number, line in lines:
        if not (line := line.strip()) or line.startswith(("%", "#", ":-", "id(")):
            continue
        is_own_word = record and line.startswith("w(") and _number(line) == _number(record[0])
        if record and not is_own_word and (line.startswith("ccg(") or record[-1].endswith(").")):
            yield first, record[0], "\n".join(record)
            record = []
        first = first if record else number
        record.append(line)
    if record:
        yield first, record[0], "\n".join(record)


def _with_failures(records: Iterator[tuple[int, str, str]]) -> Iterator[tuple[int, str]]:
    """A parser that fails skips a number, or writes only a heading, only the words, or one word in their place."""
    last = 0
    for line, heading, record in records:
        if (number := _number(heading)) is not None:
            # The count starts again where two files were joined.
            skipped = number - 1 - (last if number >= last else 0)
            yield from [(line, "")] * (skipped if skipped <= MAX_SKIPPED else 0)
            last = number
        yield line, "" if record.startswith("w(") or _FAILURE.fullmatch(record) else record


def _number(heading: str) -> int | None:
    return int(match[1]) if (match := _NUMBER.match(heading)) else None


def read_auto(text: str) -> CcgTree:
    r"""Read one derivation in AUTO format.

    >>> read_auto(r"(<T S 1 2> (<L NP NNS NNS owls NP>) (<L S\NP VBP VBP hoot S\NP>) )").words()
    ['owls', 'hoot']
    """
    _require_derivation(text)
    expected = "(<T category head children> or (<L category tag tag word category>)"
    return _nest(_AUTO.finditer(text), _auto_leaf, itemgetter("node"), expected)


def read_pmb(text: str) -> CcgTree:
    r"""Read one derivation in Prolog. Its words are in its leaves, or in facts `w(...)` after it.

    >>> read_pmb(r"ccg(1, ba(s:dcl, t(np, 'owls', [lemma:'owl']), t(s:dcl\np, 'hoot', []))).").words()
    ['owls', 'hoot']
    """
    _require_derivation(text)
    words = {int(place[:9]): (word, lemma) for place, word, lemma in _WORD_FACT.findall(text)}
    start, body = _PMB_START.match(text), _WORD_FACT.sub("", text).rstrip().removesuffix(".").rstrip()
    if not start or not body.endswith(")"):
        raise ParseError('A derivation of the Parallel Meaning Bank starts with "ccg(1," and ends with ").".')
    tokens = _PMB.finditer(body, start.end(), len(body) - 1)
    return _nest(tokens, partial(_pmb_leaf, words), _pmb_category, "rule(category, or t(category, 'word')")


def _require_derivation(text: str) -> None:
    if not text:
        raise ParseError("This sentence has no derivation: the parser that wrote the file failed on it.")


def _nest(
    tokens: Iterator[re.Match[str]],
    leaf: Callable[[re.Match[str]], CcgTree],
    category_of: Callable[[re.Match[str]], str],
    expected: str,
) -> CcgTree:
    roots: list[CcgTree] = []
    unfinished = [("", roots)]
    for token in tokens:
        if token.lastgroup in ("notes", "listed"):
            unfinished[-1][1].append(leaf(token))
        elif token["node"]:
            unfinished.append((category_of(token), []))
        elif token["close"] and len(unfinished) > 1:
            category, children = unfinished.pop()
            if len(children) not in (1, 2):
                raise ParseError(f"A rule has one or two children, but that for {category} has {len(children)}.")
            unfinished[-1][1].append(CcgTree(category, tuple(children)))
        else:
            found = " ".join(token.string[token.start() : token.start() + 40].split())
            raise ParseError(f'Expected {expected}, but found "{found}".')
    if len(unfinished) > 1:
        raise ParseError(f"The derivation stops before the bracket of {unfinished[-1][0]} is closed.")
    if len(roots) != 1:
        raise ParseError(f"Expected one derivation, but found {len(roots) or 'none'}.")
    return roots[0]


def _auto_leaf(token: re.Match[str]) -> CcgTree:
    notes = token["notes"].split()
    # CCGbank has two tags and the word. EasyCCG's extended form has the word, its lemma and three tags.
    word, lemma = (notes[2], None) if len(notes) == 3 else notes[:2]
    return CcgTree(token["leaf"], (), _PENN_BRACKETS.get(word) or word.replace("\\/", "/"), _lemma(lemma))


def _pmb_category(token: re.Match[str]) -> str:
    """The result comes first, except where C&C and EasyCCG name the children's categories before it."""
    categories = re.findall(rf"\s*+({_CATEGORY})\s*,", token["node"])
    return _category(categories[-1 if token["rule"] in ("lex", "tr") or len(categories) == 3 else 0])


def _pmb_leaf(words: dict[int, tuple[str, str]], token: re.Match[str]) -> CcgTree:
    if token["listed"]:
        if (place := int(token["place"][:9])) not in words:
            raise ParseError(f"The derivation has a word {place}, but no fact w(...) after it says which word that is.")
        word, base = map(_unquote, words[place])
        return CcgTree(_category(token["listed"]), (), _PENN_BRACKETS.get(word, word), _lemma(base))
    notes = {name: _unquote(value) for name, value in _PMB_NOTE.findall(token["notes"])}
    start, stop = notes.get("from", ""), notes.get("to", "")
    span = (int(start), int(stop)) if re.fullmatch(r"\d{1,12} \d{1,12}", f"{start} {stop}") else None
    lemma = _unquote(placed[1]) if (placed := _PMB_LEMMA.match(token["notes"])) else notes.get("lemma")
    word = _unquote(token["word"])
    return CcgTree(_category(token["leaf"]), (), _PENN_BRACKETS.get(word, word), _lemma(lemma), span)


def _category(text: str) -> str:
    return "".join(_unquote(text.strip()).split())


def _lemma(text: str | None) -> str | None:
    return None if text in _NO_LEMMA else text


def _unquote(atom: str) -> str:
    return _ESCAPE.sub(lambda found: found[0][1], atom[1:-1]) if atom.startswith("'") else atom
