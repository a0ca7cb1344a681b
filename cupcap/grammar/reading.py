"""Who does what to whom, read off a sentence's wires."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Word
from cupcap.diagrams.types import Ty
from cupcap.grammar.frames import VP, frame_of, guess_pos, is_modifier

NEGATIONS = frozenset({"not", "n't", "n’t", "never", "no", "don't", "doesn't", "didn't", "cannot", "nicht", "pas"})

_PASSIVE_AUXILIARIES = {"am", "is", "are", "was", "were", "be", "been", "being", "get", "gets", "got"}

Link = tuple[int, str, int]


class Reading(NamedTuple):
    """A sentence's words and the relations between them. Numbers are places in `words`."""

    words: list[Word]
    links: list[Link]
    """Each is `(head, relation, dependent)`. See `read` for the relations."""
    verbs: list[int]
    """The verbs and copulas, but not the auxiliaries."""
    roots: list[int]
    """The heads of the diagram's outputs."""


class _Guide(NamedTuple):
    """A frame in the form that the walk along the wires wants."""

    steps: tuple[int | tuple[int, ...], ...]
    """For each output, how far away its word's input is that it passes on: 0 for none, and a pair for two."""
    behind: tuple[tuple[int, str], ...]
    """The inputs to follow that face left, each with its relation."""
    ahead: tuple[tuple[int, str], ...]
    is_verb: bool
    defers: int | None
    """The host leg of a word that modifies a modifier."""


def read(diagram: Diagram) -> Reading:
    """Find the word that heads each argument, and the word that each modifier modifies.

    The relations are `subject`, `object`, `recipient`, `clause`, `complement`, `modifier`, `negation`, `conjunct` and
    `preposition`, whose dependent has an `object` in turn. Subjects and objects are the logical ones: wires are followed
    through modifiers, auxiliaries, relative pronouns and control, passives are undone, and each conjunct gets a link.

    >>> from cupcap import parse
    >>> reading = read(parse("old owls hoot", {"old": "n @ n.l", "owls": "n", "hoot": "n.r @ s"}))
    >>> sorted(reading.links), reading.verbs
    ([(1, 'modifier', 0), (2, 'subject', 1)], [2])
    """
    words, partner, outputs = _legs(diagram)
    guides = [_guide(word.cod, word.role, word.pos or _lexical_pos(words, at)) for at, word in enumerate(words)]
    steps: list[int | tuple[int, ...]] = []
    owner: list[int] = []
    starts, verbs, behind, ahead = [], [], [], []
    for index, (own_steps, left, right, is_verb, _) in enumerate(guides):
        starts.append(start := len(steps))
        steps += own_steps
        owner += [index] * len(own_steps)
        for leg, relation in left:
            behind.append((index, start + leg, relation))
        for leg, relation in right:
            ahead.append((index, start + leg, relation))
        if is_verb:
            verbs.append(index)
    # A loose end leads to this last leg, which no word owns.
    steps.append(())
    links: list[Link] = []
    patience = range(len(steps))
    # In this order the nearer words have already shortened the path, so that a chain of modifiers takes linear time.
    for index, leg, relation in behind + ahead[::-1]:
        at = partner[leg]
        if relation == "degree":
            for _ in patience:
                if at < 0 or (host := guides[owner[at]].defers) is None:
                    break
                at = partner[starts[owner[at]] + host]
            partner[leg] = at
            relation, found = "modifier", [owner[at]] if at >= 0 else []
        else:
            for _ in patience:
                if not (step := steps[at]) or type(step) is not int:
                    break
                at = partner[at + step]
            partner[leg] = at
            is_head = step == 0 or (relation == "conjunct" and at >= 0)
            found = [owner[at]] if is_head else _heads(at, steps, partner, owner)
        if relation == "modifier" or relation == "preposition":
            if words[index].lemma in NEGATIONS:
                relation = "negation"
            for head in found:
                links.append((head, relation, index))
        else:
            for dependent in found:
                links.append((index, relation, dependent))
    roots = [head for leg in outputs for head in _heads(leg, steps, partner, owner)]
    reading = Reading(words, links, verbs, roots)
    return _undo_passives(reading) if words and words[0].pos is None else reading


def _heads(leg: int, steps: Sequence[int | tuple[int, ...]], partner: list[int], owner: list[int]) -> list[int]:
    """List the words whose meanings reach an output leg, through any number of coordinators."""
    heads, seen, pending = set(), set(), [leg]
    while pending:
        if (at := pending.pop()) not in seen:
            seen.add(at)
            if (step := steps[at]) == 0:
                heads.add(owner[at])
            else:
                pending += [partner[at + offset] for offset in ((step,) if isinstance(step, int) else step)]
    return sorted(heads)


@lru_cache(maxsize=1 << 12)
def _guide(ty: Ty, role: str | None, pos: str) -> _Guide:
    labels, flow, host, modified, is_verb = frame_of(ty, role, pos)
    offsets = [tuple(source - leg for source in sources) for leg, sources in enumerate(flow)]
    follow = [(leg, label.removeprefix("host-")) for leg, label in enumerate(labels) if label not in ("", "host")]
    if "conjunct" in labels:
        sources = next((flow[leg] for leg in range(len(ty) // 3, len(ty)) if len(flow[leg]) == 2), ())
        follow = [(leg, "conjunct") for leg in sources]
    is_degree = modified is not None and is_modifier(modified)
    if host is not None:
        is_preposition = "object" in labels and "clause" not in labels and not is_verb
        follow.append((host, "degree" if is_degree else "preposition" if is_preposition else "modifier"))
    return _Guide(
        tuple(pair if len(pair) > 1 else sum(pair) for pair in offsets),
        tuple((leg, relation) for leg, relation in follow if ty[leg].z > 0),
        tuple((leg, relation) for leg, relation in follow if ty[leg].z <= 0),
        is_verb,
        host if is_degree else None,
    )


def _legs(diagram: Diagram) -> tuple[list[Word], list[int], Sequence[int]]:
    """Return the words, the leg at the other end of each leg's wire or else -1, and the legs that are outputs."""
    require_diagrams("Reading a sentence", diagram)
    net = diagram.net
    words = [node for node in net.nodes if isinstance(node, Word)]
    cups = net.nodes[len(words) :]
    if not net.dom and all([node.kind == "cup" for node in cups]):
        partner = [-1] * (len(net.sources) + len(net.outputs))
        ends = iter(net.sources)
        for left, right in zip(ends, ends, strict=True):
            partner[left], partner[right] = right, left
        return words, partner, net.outputs
    shape, boxes = diagram.wiring.shape, diagram.wiring.boxes
    # A box on a wire, such as a coercion, leaves it the same wire.
    same = {legs[1]: legs[0] for box, legs in zip(boxes, shape.legs, strict=True) if box.n_in == box.n_out == 1}

    def start(wire: int) -> int:
        for _ in same:
            wire = same.get(wire, wire)
        return wire

    wires = [start(wire) for box, legs in zip(boxes, shape.legs, strict=True) if isinstance(box, Word) for wire in legs]
    partner, first = [-1] * len(wires), {}
    for leg, wire in enumerate(wires):
        if (other := first.setdefault(wire, leg)) != leg:
            partner[leg], partner[other] = other, leg
    return words, partner, [first[wire] for wire in map(start, shape.outputs) if wire in first]


def _lexical_pos(words: list[Word], index: int) -> str:
    """Guess a part of speech. Before "to", a word with an auxiliary's type is a verb such as "wants"."""
    word = words[index]
    pos = guess_pos(word)
    if pos == "X" and word.cod == VP @ VP.l and word.lemma not in NEGATIONS:
        return "VERB" if [other.name.lower() for other in words[index + 1 : index + 2]] == ["to"] else pos
    return pos


def _undo_passives(reading: Reading) -> Reading:
    """Find the passives among a lexicon's words, which carry no roles, by their English function words."""
    words, links = reading.words, reading.links
    names = [word.name.lower() for word in words]
    passives = {head for head, relation, at in links if relation == "modifier" and names[at] in _PASSIVE_AUXILIARIES}
    passives = {verb for verb in passives if words[verb].role is None and not names[verb].endswith("ing")}
    if not passives:
        return reading
    agents = {at: head for head, relation, at in links if head in passives and names[at] == "by"}
    by_phrases = {head for head, _, at in links if names[at] == "by"} - passives
    undone = []
    for head, relation, at in links:
        if head in agents and relation == "object":
            head, relation = agents[head], "subject"
        elif head in passives and relation == "subject":
            relation = "object"
        elif head in passives and relation == "object":
            relation = "subject" if at in by_phrases else relation
        undone.append((head, relation, at))
    return reading._replace(links=undone)
