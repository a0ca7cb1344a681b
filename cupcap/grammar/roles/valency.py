"""What each leg of a word is for. Reading, the wirings and the verb models all ask here.

A leg with an odd number of adjoints is an input, and has a label:

- `subject`, `object`, `recipient`, `clause` or `complement`, if it takes an argument;
- `host`, if it belongs to the phrase that the word modifies, and `host-subject` or `host-object` if that phrase is an
  argument too, as *man* is in "the man eating apples";
- `conjunct`, in a coordinator.

The labels follow from the word's type and part of speech. Otherwise, as in a passive, its `arguments` list them.
"""

from functools import lru_cache
from typing import NamedTuple

from cupcap.diagrams.generators import Word
from cupcap.diagrams.types import Ty
from cupcap.grammar.roles.heads import VP, N, S, conjunct, head_leg, host_span, is_clause, is_modifier
from cupcap.grammar.roles.relations import CONTROLLERS
from cupcap.grammar.roles.word_classes import CLOSED_CLASSES, PROMISING, has_lemma

# The "do" of "do kids play", as CCG and many lexicons have it.
_INVERTED_AUXILIARY = S @ VP.l @ N.l

HOSTS = {"subject": "host-subject", "object": "host-object"}
"""The label of a host that is also one of these arguments."""
_HOSTS = ("host", *HOSTS.values())

OWN = -1
"""The group of the legs that a word does not merely pass on."""


class Valency(NamedTuple):
    """How a word's legs are used. Numbers are places in its type."""

    labels: tuple[str, ...]
    """The label of each input, and an empty one for each output."""
    head: int
    """The output that gives the word's result."""
    flow: tuple[tuple[int, ...], ...]
    """For each output, the inputs that it passes on. It has none if it carries the word's own meaning."""
    groups: tuple[int, ...]
    """A number for each leg, shared by those that pass one wire through the word. The head and the rest have `OWN`."""
    host: int | None
    """The input that takes the head of the phrase that the word modifies."""
    modified: Ty | None
    """The type of that phrase."""
    is_verb: bool
    """Whether the word is a verb or a copula, and not an auxiliary or a participle that only modifies."""

    @property
    def inputs(self) -> list[int]:
        """The legs that take something."""
        return [leg for leg, label in enumerate(self.labels) if label]

    @property
    def own_inputs(self) -> list[int]:
        """The inputs that the word does not merely pass on, in the order of the phrases that they take."""
        own = [leg for leg in self.inputs if self.groups[leg] == OWN]
        return sorted(own, key=lambda leg: (leg > self.head, -leg))

    def find(self, *labels: str) -> int | None:
        """Return the first leg with the first of these labels that the word has."""
        return next((self.labels.index(label) for label in labels if label in self.labels), None)


def valency(word: Word) -> Valency:
    """Say what each leg of a word is for.

    >>> valency(Word("chase", Ty.parse("n.r @ s @ n.l"))).labels
    ('subject', '', 'object')
    >>> valency(Word("who", Ty.parse("n.r @ n @ s.l @ n"))).flow
    ((), (0,), (), (0,))
    >>> valency(Word("in", Ty.parse("s.r @ n.r.r @ n.r @ s @ n.l"))).groups
    (-1, 2, 2, -1, -1)
    """
    return valency_of(word.cod, word.arguments, word.pos or guess_pos(word), has_lemma(word, PROMISING, any_case=False))


def is_verb(word: Word) -> bool:
    """Whether a word is a main verb that takes something. A copula is one only if nothing tags it as an auxiliary.

    >>> [is_verb(Word("w", Ty.parse(ty))) for ty in ("n.r @ s @ n.l", "n.r @ s @ s.l", "s.r @ s @ n.l")]
    [True, True, False]
    """
    return word.n_out > 1 and word.pos in (None, "VERB") and (legs := valency(word)).is_verb and any(legs.labels)


def guess_pos(word: Word) -> str:
    """Return as much of a part of speech as a valency needs, for a word that has none."""
    # With one leg, "being", "can" and "will" are nouns.
    return (word.n_out > 1 and CLOSED_CLASSES.get(word.name.lower())) or _pos_of_type(word.cod)


@lru_cache(maxsize=1 << 12)
def _pos_of_type(ty: Ty) -> str:
    if ty != N.r @ N @ N.l and conjunct(ty):
        return "CCONJ"
    if is_modifier(ty) or not _gives_clause(ty):
        return "X"
    has_subject = ty[0].z == 1 and not is_clause(ty[0])
    return "VERB" if has_subject or (all(wire.z > -2 for wire in ty) and not host_span(ty)) else "X"


def _gives_clause(ty: Ty) -> bool:
    return any(wire.z == 0 and is_clause(wire) for wire in ty)


@lru_cache(maxsize=1 << 12)
def valency_of(ty: Ty, arguments: tuple[str, ...], pos: str, promises: bool = False) -> Valency:
    """Return the valency of any word with this type, arguments and part of speech, which may be like "promise"."""
    given, head = iter(arguments), head_leg(ty)
    labels = tuple(next(given) if wire.z % 2 else "" for wire in ty) if arguments else default_labels(ty, pos)
    if "conjunct" in labels and conjunct(ty):
        flow = _coordination(ty)
        return Valency(labels, head, flow, _groups(ty, head, flow), None, None, False)
    # A spare output fills a gap in an argument, as the `n` of "wants" is the subject of "to play".
    controllers = ("subject",) if pos == "AUX" or (promises and "subject" in labels) else CONTROLLERS
    fillers = [labels.index(label) for label in controllers if label in labels]
    passed: dict[int, tuple[int, ...]] = {head: ()}
    host = modified = None
    if span := host_span(ty, [leg for leg, label in enumerate(labels) if label in _HOSTS]):
        half = len(span) // 2
        # Both `x @ x.l` and `x.r @ x` are some `y @ y.l`, but no phrase's type ends in a right adjoint.
        result = span[:half] if ty[span[half - 1]].z <= 0 else span[half:]
        passed = {leg: (mirror,) for leg, mirror in zip(span, span[::-1], strict=True)}
        modified = ty[result.start : result.stop]
        head = result[head_leg(modified)]
        [host] = passed[head]
        fillers += [host] * (modified == N)
    flow = tuple(() if label else passed.get(leg, tuple(fillers[:1])) for leg, label in enumerate(labels))
    return Valency(labels, head, flow, _groups(ty, head, flow), host, modified, _is_verb(ty, labels, pos))


def _groups(ty: Ty, head: int, flow: tuple[tuple[int, ...], ...]) -> tuple[int, ...]:
    """A wire passes through a word only between legs of one basic type."""
    groups = [OWN] * len(ty)
    for leg, sources in enumerate(flow):
        if leg != head and sources and all(ty[source].base is ty[leg].base for source in sources):
            for member in (leg, *sources):
                groups[member] = sources[0]
    return tuple(groups)


def _is_verb(ty: Ty, labels: tuple[str, ...], pos: str) -> bool:
    if pos not in ("VERB", "AUX") or (pos == "AUX" and ty == _INVERTED_AUXILIARY and "subject" in labels):
        return False
    return "host" not in labels or "subject" in labels or "object" in labels


@lru_cache(maxsize=1 << 12)
def default_labels(ty: Ty, pos: str) -> tuple[str, ...]:
    """Label the legs of a word that lists no arguments."""
    if pos in ("CCONJ", "PUNCT") and conjunct(ty):
        return tuple("conjunct" if wire.z % 2 else "" for wire in ty)
    if pos == "AUX" and ty == _INVERTED_AUXILIARY:
        return "", "clause", "", "subject"
    if pos == "PART" and ty == N.r @ N @ N.l:
        return "object", "", "host"
    is_verb = _gives_clause(ty) and (pos == "VERB" or (pos == "AUX" and not is_modifier(ty)))
    span = range(0) if is_verb else host_span(ty) or range(0)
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
