"""Reading derivations in CCGbank's AUTO format and in the Parallel Meaning Bank's."""

import re
from collections.abc import Callable, Iterable, Iterator

from cupcap.errors import ParseError
from cupcap.grammar.ccg.ccg_trees import CcgTree

Lines = Iterable[tuple[int, str]]

_AUTO = re.compile(
    r"""\(\s*<T\s+(?P<node>\S+)\s[^<>()]*>
      | \(\s*<L\s+(?P<leaf>\S+)\s+(?P<notes>(?:\S+\s+){3,5}?)\S*?>\s*\)
      | (?P<close>\))
      | \S""",
    re.VERBOSE,
)
_QUOTED = r"'(?:[^'\\]|\\.|'')*+'"
_CATEGORY = rf"(?:{_QUOTED}|[^\s,]++|,)"
_PMB = re.compile(
    rf"""t\(\s*(?P<leaf>{_CATEGORY})\s*,\s*(?P<word>{_QUOTED}|\w+)(?P<notes>(?:{_QUOTED}|[^'()])*+)\)(?:\s*,)?
      | [a-z]++\(\s*(?P<node>{_CATEGORY})\s*,(?:\s*(?![a-z]+\(){_CATEGORY}\s*,)?
      | (?P<close>\))(?:\s*,)?
      | \S""",
    re.VERBOSE,
)
_PMB_START = re.compile(r"\s*ccg\(\s*\w+\s*,")
_PMB_NOTE = re.compile(rf"(\w+):\s*({_QUOTED}|\w+)")
_PENN_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"}


def auto_records(lines: Lines) -> Iterator[tuple[int, str]]:
    """Yield each derivation's line. An `ID=` with none after it, which a parser writes when it fails, gives ""."""
    waiting = None
    for number, line in lines:
        if (line := line.strip()).startswith("ID="):
            if waiting is not None:
                yield waiting, ""
            waiting = number
        elif line and not line.startswith("#"):
            waiting = None
            yield number, line
    if waiting is not None:
        yield waiting, ""


def pmb_records(lines: Lines) -> Iterator[tuple[int, str]]:
    """Yield each `ccg(...)` term, with the number of its first line. Prolog's comments and directives are skipped."""
    first, record = 0, list[str]()
    for number, line in lines:
        if not line or line.lstrip().startswith(("%", "#", ":-")):
            continue
        if record and (line.lstrip().startswith("ccg(") or record[-1].endswith(").")):
            yield first, "\n".join(record)
            record = []
        first = first if record else number
        record.append(line)
    if record:
        yield first, "\n".join(record)


def read_auto(text: str) -> CcgTree:
    r"""Read one derivation in AUTO format.

    >>> read_auto(r"(<T S 1 2> (<L NP NNS NNS owls NP>) (<L S\NP VBP VBP hoot S\NP>) )").words()
    ['owls', 'hoot']
    """
    return _nest(
        _AUTO.finditer(text), _auto_leaf, "(<T category head children> or (<L category tag tag word category>)"
    )


def read_pmb(text: str) -> CcgTree:
    r"""Read one derivation in the Parallel Meaning Bank's format.

    >>> read_pmb(r"ccg(1, ba(s:dcl, t(np, 'owls', [lemma:'owl']), t(s:dcl\np, 'hoot', []))).").words()
    ['owls', 'hoot']
    """
    start, body = _PMB_START.match(text), text.rstrip().removesuffix(".").rstrip()
    if not start or not body.endswith(")"):
        raise ParseError('A derivation of the Parallel Meaning Bank starts with "ccg(1," and ends with ").".')
    return _nest(_PMB.finditer(body, start.end(), len(body) - 1), _pmb_leaf, "rule(category, or t(category, 'word')")


def _nest(tokens: Iterator[re.Match[str]], leaf: Callable[[re.Match[str]], CcgTree], expected: str) -> CcgTree:
    roots: list[CcgTree] = []
    unfinished = [("", roots)]
    for token in tokens:
        if token["leaf"]:
            unfinished[-1][1].append(leaf(token))
        elif token["node"]:
            unfinished.append((_unquote(token["node"]), []))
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
    return CcgTree(token["leaf"], (), _PENN_BRACKETS.get(word) or word.replace("\\/", "/"), lemma)


def _pmb_leaf(token: re.Match[str]) -> CcgTree:
    notes = {name: _unquote(value) for name, value in _PMB_NOTE.findall(token["notes"])}
    start, stop = notes.get("from", ""), notes.get("to", "")
    span = (int(start), int(stop)) if re.fullmatch(r"\d{1,12} \d{1,12}", f"{start} {stop}") else None
    return CcgTree(_unquote(token["leaf"]), (), _unquote(token["word"]), notes.get("lemma"), span)


def _unquote(atom: str) -> str:
    return re.sub(r"""\\(['"\\])|'(')""", r"\1\2", atom[1:-1]) if atom.startswith("'") else atom
