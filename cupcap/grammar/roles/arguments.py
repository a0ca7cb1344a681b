"""What the legs of a word mean.

A leg with an odd number of adjoints is an input, and has a label:

- `subject`, `object`, `recipient`, `clause` or `complement`, if it takes an argument;
- `host`, if it belongs to the phrase that the word modifies, and `host-subject` or `host-object` if that phrase is an
  argument too, as *man* is in "the man eating apples";
- `conjunct`, in a coordinator.

The labels follow from the word's type and part of speech. Where they do not, as in a passive, its role lists them.
"""

from functools import lru_cache
from typing import NamedTuple

from cupcap.diagrams.generators import Word
from cupcap.diagrams.types import Ty
from cupcap.grammar.roles.valency import conjunct, is_clause, is_modifier

N, S = Ty("n"), Ty("s")
VP = N.r @ S
# The "do" of "do kids play", as CCG and many lexicons have it.
_INVERTED_AUXILIARY = S @ VP.l @ N.l

_HOSTS = ("host", "host-subject", "host-object")
_LABELS = {"subject", "object", "recipient", "clause", "complement", "conjunct", *_HOSTS}

# A lexicon gives no parts of speech. These words need one, because they share their types with other kinds of word.
CLOSED_CLASSES = {
    word: pos
    for pos, words in {
        "CCONJ": "and or but nor plus & , ; et ou mais und oder aber e y o ve veya و أو",
        "PART": "'s ’s ' ’",
        "AUX": "am is are was were be been being do does did have has had can could may might must shall should will "
        "would don't doesn't didn't",
    }.items()
    for word in words.split()
}


class Frame(NamedTuple):
    """How a word's legs are used."""

    labels: tuple[str, ...]
    """The label of each input, and an empty one for each output."""
    flow: tuple[tuple[int, ...], ...]
    """For each output, the inputs that it passes on. It has none if it carries the word's own meaning."""
    host: int | None
    """The input that takes the head of the phrase that the word modifies."""
    modified: Ty | None
    """The type of that phrase."""
    is_verb: bool


def frame(word: Word) -> Frame:
    """Say what each leg of a word means.

    >>> frame(Word("chase", Ty.parse("n.r @ s @ n.l"))).labels
    ('subject', '', 'object')
    >>> frame(Word("who", Ty.parse("n.r @ n @ s.l @ n"))).flow
    ((), (0,), (), (0,))
    """
    return frame_of(word.cod, word.role, word.pos or guess_pos(word))


def guess_pos(word: Word) -> str:
    """Return as much of a part of speech as a frame needs, for a word that has none."""
    # With one leg, "being", "can" and "will" are nouns.
    return (word.n_out > 1 and CLOSED_CLASSES.get(word.name.lower())) or _pos_of_type(word.cod)


@lru_cache(maxsize=1 << 12)
def _pos_of_type(ty: Ty) -> str:
    if ty != N.r @ N @ N.l and conjunct(ty):
        return "CCONJ"
    if is_modifier(ty):
        return "X"
    is_command = _gives_sentence(ty) and all(wire.z > -2 for wire in ty)
    return "VERB" if ty[:2] == VP or (is_command and not _host_span(ty)) else "X"


def _gives_sentence(ty: Ty) -> bool:
    return any(wire.z == 0 and is_clause(wire) for wire in ty)


@lru_cache(maxsize=1 << 12)
def frame_of(ty: Ty, role: str | None, pos: str) -> Frame:
    """Return the frame of any word with this type, role and part of speech."""
    labels = _read_role(ty, role) or default_labels(ty, pos)
    if "conjunct" in labels and conjunct(ty):
        return Frame(labels, _coordination(ty), None, None, False)
    # A spare output fills a gap in an argument, as the `n` of "wants" is the subject of "to play".
    order = ("subject",) if pos == "AUX" else ("object", "recipient", "subject")
    fillers = [labels.index(label) for label in order if label in labels]
    passed: dict[int, tuple[int, ...]] = {}
    host = modified = None
    if span := _host_span(ty, [leg for leg, label in enumerate(labels) if label in _HOSTS]):
        half = len(span) // 2
        # Both `x @ x.l` and `x.r @ x` are some `y @ y.l`, but no phrase's type ends in a right adjoint.
        result = span[:half] if ty[span[half - 1]].z <= 0 else span[half:]
        passed = {leg: (mirror,) for leg, mirror in zip(span, span[::-1], strict=True)}
        modified = ty[result.start : result.stop]
        [host] = passed[next((leg for leg in result if ty[leg].z == 0), result[0])]
        fillers += [host] * (modified == N)
    elif own := [leg for leg, wire in enumerate(ty) if wire.z == 0]:
        passed[own[0]] = ()
    flow = tuple(() if label else passed.get(leg, tuple(fillers[:1])) for leg, label in enumerate(labels))
    return Frame(labels, flow, host, modified, _is_verb(ty, labels, pos))


def _is_verb(ty: Ty, labels: tuple[str, ...], pos: str) -> bool:
    if pos not in ("VERB", "AUX") or (pos == "AUX" and ty == _INVERTED_AUXILIARY and "subject" in labels):
        return False
    return "host" not in labels or "subject" in labels or "object" in labels


@lru_cache(maxsize=1 << 12)
def default_labels(ty: Ty, pos: str) -> tuple[str, ...]:
    """Label the legs of a word that has no role."""
    if pos in ("CCONJ", "PUNCT") and conjunct(ty):
        return tuple("conjunct" if wire.z % 2 else "" for wire in ty)
    if pos == "AUX" and ty == _INVERTED_AUXILIARY:
        return "", "clause", "", "subject"
    if pos == "PART" and ty == N.r @ N @ N.l:
        return "object", "", "host"
    is_verb = _gives_sentence(ty) and (pos == "VERB" or (pos == "AUX" and not is_modifier(ty)))
    span = range(0) if is_verb else _host_span(ty) or range(0)
    labels = [
        "" if wire.z % 2 == 0 else "host" if leg in span else "clause" if is_clause(wire) else "complement"
        for leg, wire in enumerate(ty)
    ]
    nouns = [leg for leg, label in enumerate(labels) if label == "complement"]
    before = [leg for leg in nouns if ty[leg].z > 0]
    if before and not span:
        labels[before[-1]] = "subject"
        nouns.remove(before[-1])
    for leg, label in zip(nouns, ("object", "recipient"), strict=False):
        labels[leg] = label
    return tuple(labels)


def _coordination(ty: Ty) -> tuple[tuple[int, ...], ...]:
    """Each wire of `x` joins its two copies in the conjuncts: they flow into it, or it flows into both."""
    third = len(ty) // 3
    flow: list[tuple[int, ...]] = [()] * len(ty)
    for middle in range(third, 2 * third):
        left, right = 2 * third - 1 - middle, 4 * third - 1 - middle
        if ty[middle].z % 2:
            flow[left] = flow[right] = (middle,)
        else:
            flow[middle] = left, right
    return tuple(flow)


def _read_role(ty: Ty, role: str | None) -> tuple[str, ...] | None:
    labels = (role or "").split()[::-1]
    if not _LABELS.issuperset(labels) or len(labels) != sum(wire.z % 2 for wire in ty):
        return None
    return tuple(labels.pop() if wire.z % 2 else "" for wire in ty)


def _host_span(ty: Ty, hosts: list[int] | None = None) -> range | None:
    """Find the legs that make a word a modifier: those around the given inputs, or else the widest such run."""
    # Lexicons often have several types of noun, as in the determiner `np @ n.l`.
    wires = [(is_clause(wire), wire.z) for wire in ty]
    best = None
    for middle in range(1, len(wires)):
        reach, most = 0, min(middle, len(wires) - middle)
        while reach < most and wires[middle - 1 - reach] == (wires[middle + reach][0], wires[middle + reach][1] + 1):
            reach += 1
        if hosts is None:
            if 2 * reach > len(best or ()):
                best = range(middle - reach, middle + reach)
        elif 0 < len(hosts) <= reach and middle - len(hosts) <= hosts[0] and hosts[-1] < middle + len(hosts):
            return range(middle - len(hosts), middle + len(hosts))
    return best
