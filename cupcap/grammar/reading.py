"""Who does what to whom, read off a sentence's wires."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Generator, Word
from cupcap.diagrams.types import Ty
from cupcap.grammar.roles.heads import VP, N, head_leg, is_modifier
from cupcap.grammar.roles.legs import word_legs
from cupcap.grammar.roles.valency import HOSTS, guess_pos, valency, valency_of
from cupcap.grammar.roles.word_classes import CLOSED_CLASSES, PASSIVE_AUXILIARIES, PROMISING, is_negation

_TELLING_NAMES = {*CLOSED_CLASSES, *PASSIVE_AUXILIARIES, "by", "to"}
_HOSTED = {label: argument for argument, label in HOSTS.items()}

Link = tuple[int, str, int]
_Offset = int | tuple[int, ...]
"""How far from an output the input is that it passes on: 0 for none, and a pair in a coordinator."""


class Reading(NamedTuple):
    """A sentence's words and the relations between them. Numbers are places in `words`."""

    words: list[Word]
    links: list[Link]
    """Each is `(head, relation, dependent)`. See `read` for the relations."""
    verbs: list[int]
    """The verbs and copulas, but not the auxiliaries."""
    roots: list[int]
    """The heads of the diagram's outputs."""


def read(diagram: Diagram) -> Reading:
    """Find the word that heads each argument, and the word that each modifier modifies.

    The relations are `subject`, `object`, `recipient`, `clause`, `complement`, `modifier`, `negation`, `conjunct` and
    `preposition`, whose dependent has an `object` in turn. Subjects and objects are the logical ones: wires are
    followed through modifiers, auxiliaries, relative pronouns and control, passives are undone, and each conjunct
    gets a link. Words inside a sum or a frame are refused.

    >>> from cupcap import parse
    >>> reading = read(parse("old owls hoot", {"old": "n @ n.l", "owls": "n", "hoot": "n.r @ s"}))
    >>> sorted(reading.links), reading.verbs
    ([(1, 'modifier', 0), (2, 'subject', 1)], [2])
    """
    require_diagrams("Reading a sentence", diagram)
    reading = _surface_reading(diagram)
    return _undo_passives(reading) if reading.words and reading.words[0].pos is None else reading


def may_mark_passive(word: Generator) -> bool:
    """Whether a node is a lexicon's word that could make a passive, which no word's `arguments` would show."""
    if not isinstance(word, Word) or word.pos is not None:
        return False
    # An auxiliary modifies its verb, which the "get" of "owls get mice" does not.
    name = word.name.lower()
    return name == "by" or (name in PASSIVE_AUXILIARIES and word.n_out > 1 and valency(word).host is not None)


def with_passives(diagram: Diagram) -> Diagram:
    """Give a lexicon's passive verbs, and the "by" of their agents, the `arguments` that `read` finds for them.

    >>> from cupcap import parse
    >>> lexicon = {"mice": "n", "are": "n.r @ s @ s.l @ n", "hunted": "n.r @ s"}
    >>> with_passives(parse("mice are hunted", lexicon)).boxes[2].arguments
    ('object',)
    """
    nodes = diagram.net.nodes
    if not any(map(may_mark_passive, nodes)) or any(node.depth for node in nodes):
        return diagram
    surface = _surface_reading(diagram)
    changes: dict[int, dict[str, str]] = {}
    for (head, before, _), (_, after, _) in zip(surface.links, _undo_passives(surface).links, strict=True):
        if before != after:
            changes.setdefault(head, {})[before] = after
    places, changed = [at for at, node in enumerate(nodes) if isinstance(node, Word)], [*nodes]
    for head, new in changes.items():
        if (word := surface.words[head]).role is None or word.arguments:
            changed[places[head]] = word.replace(
                role=" ".join(new.get(old, old) for old in valency(word).labels if old)
            )
    return diagram.with_nodes(changed) if changes else diagram


def _surface_reading(diagram: Diagram) -> Reading:
    words, partner, outputs = word_legs(diagram)
    routes = [
        _routes(word.cod, word.arguments, word.pos or _lexical_pos(words, at), word.lemma in PROMISING)
        for at, word in enumerate(words)
    ]
    paths = _Paths(routes, partner)
    links: list[Link] = []
    for index, leg, relation in paths.inputs:
        if relation == "modifier" or relation == "preposition":
            if relation == "modifier" and is_negation(words[index]):
                relation = "negation"
            for head in paths.modified(leg) if routes[index].is_degree else paths.follow(leg, True):
                links.append((head, relation, index))
        else:
            for dependent in paths.follow(leg, relation != "conjunct"):
                links.append((index, relation, dependent))
    verbs = [index for index, own in enumerate(routes) if own.is_verb]
    return Reading(words, links, verbs, [head for leg in outputs for head in paths.heads(leg)])


def reads_name(word: Word) -> bool:
    """Whether `read` may look at a word's name or lemma. Other words with one type, role and tag are all read alike.

    >>> reads_name(Word("and", Ty.parse("n.r @ n @ n.l"))), reads_name(Word("of", Ty.parse("n.r @ n @ n.l")))
    (True, False)
    """
    if is_negation(word) or word.lemma in PROMISING:
        return True
    name = word.name.lower()
    return word.pos is None and (name in _TELLING_NAMES or (word.n_out > 1 and name.endswith("ing")))


class _LegRoutes(NamedTuple):
    """A valency in the form that `_Paths` wants."""

    steps: tuple[_Offset, ...]
    behind: tuple[tuple[int, str], ...]
    """The inputs to follow that face left, each with its relation."""
    ahead: tuple[tuple[int, str], ...]
    is_verb: bool
    is_degree: bool
    """Whether the word modifies a modifier."""


@lru_cache(maxsize=1 << 12)
def _routes(ty: Ty, arguments: tuple[str, ...], pos: str, promises: bool) -> _LegRoutes:
    labels, head, flow, _, host, modified, is_verb = valency_of(ty, arguments, pos, promises)
    offsets = [tuple(source - leg for source in sources) for leg, sources in enumerate(flow)]
    follow = [(leg, _HOSTED.get(label, label)) for leg, label in enumerate(labels) if label not in ("", "host")]
    if "conjunct" in labels:
        follow = [(leg, "conjunct") for leg in next((sources for sources in flow if len(sources) == 2), ())]
    is_degree = modified is not None and (is_modifier(modified) or _is_bare_relative(modified))
    if host is not None:
        is_preposition = "object" in labels and "clause" not in labels and not is_verb
        follow.append((host, "preposition" if is_preposition else "modifier"))
    steps: list[_Offset] = [pair if len(pair) > 1 else sum(pair) for pair in offsets]
    if is_verb and "clause" in labels:
        # Nothing is the subject of "sleep" in "try to sleep".
        steps = [step or (0 if leg == head or labels[leg] else ()) for leg, step in enumerate(steps)]
    return _LegRoutes(
        tuple(steps),
        tuple((leg, relation) for leg, relation in follow if ty[leg].z > 0),
        tuple((leg, relation) for leg, relation in follow if ty[leg].z <= 0),
        is_verb,
        is_degree,
    )


def _is_bare_relative(ty: Ty) -> bool:
    """Whether a type is that of a verb that modifies a noun, as "saw" does in "films we saw today"."""
    return ty[head_leg(ty)] is N and ty[: head_leg(ty)][-1:] is N.r


class _Paths:
    """The ways from input legs, along cups and through the words that pass wires on, to the words that head them.

    Following a path shortens it. `inputs` lists nearer words first, so that a chain of modifiers takes linear time.
    """

    def __init__(self, routes: list[_LegRoutes], partner: list[int]) -> None:
        steps: list[_Offset] = []
        owner: list[int] = []
        behind, ahead = [], []
        self.routes = routes
        for index, (own_steps, left, right, _, _) in enumerate(routes):
            start = len(steps)
            steps += own_steps
            owner += [index] * len(own_steps)
            for leg, relation in left:
                behind.append((index, start + leg, relation))
            for leg, relation in right:
                ahead.append((index, start + leg, relation))
        # A loose end leads to this last leg, which no word owns.
        steps.append(())
        self.steps, self.owner, self.partner, self.inputs = steps, owner, partner, behind + ahead[::-1]
        # A diagram that is no sentence may have a path that goes round for ever.
        self.patience = range(len(steps))

    def follow(self, leg: int, into_conjuncts: bool) -> Sequence[int]:
        """List the words that head an input. A coordination is headed by its conjuncts, or else its coordinator."""
        steps, partner = self.steps, self.partner
        at = partner[leg]
        for _ in self.patience:
            if not (step := steps[at]) or type(step) is not int:
                break
            at = partner[at + step]
        partner[leg] = at
        return (self.owner[at],) if step == 0 or (at >= 0 and not into_conjuncts) else self.heads(at)

    def modified(self, leg: int) -> Sequence[int]:
        """Return the modifier that a word such as "very" modifies, past any others like itself."""
        at = self.partner[leg]
        for _ in self.patience:
            if not isinstance(step := self.steps[at], int) or not self.routes[self.owner[at]].is_degree:
                break
            at = self.partner[at + step]
        self.partner[leg] = at
        return (self.owner[at],) if at >= 0 else ()

    def heads(self, leg: int) -> list[int]:
        """List the words whose meanings reach an output, through any number of coordinators."""
        heads, seen, pending = set(), set(), [leg]
        while pending:
            if (at := pending.pop()) not in seen:
                seen.add(at)
                if (step := self.steps[at]) == 0:
                    heads.add(self.owner[at])
                else:
                    pending += [self.partner[at + offset] for offset in ((step,) if isinstance(step, int) else step)]
        return sorted(heads)


def _lexical_pos(words: list[Word], index: int) -> str:
    """Guess a part of speech. Before "to", a word with an auxiliary's type is a verb such as "wants"."""
    word = words[index]
    pos = guess_pos(word)
    if pos == "X" and word.cod == VP @ VP.l and not is_negation(word):
        return "VERB" if [other.name.lower() for other in words[index + 1 : index + 2]] == ["to"] else pos
    return pos


def _undo_passives(reading: Reading) -> Reading:
    """Find the passives among a lexicon's words, which list no arguments, by their English function words."""
    words, links = reading.words, reading.links
    names = [word.name.lower() for word in words]
    marked = {head for head, relation, at in links if relation == "modifier" and names[at] in PASSIVE_AUXILIARIES}
    passives = {verb for verb in marked if not words[verb].arguments and not names[verb].endswith("ing")}
    # A derivation's passives have their roles already, all but the agent.
    with_subject = {head for head, relation, _ in links if relation == "subject"}
    agentless = passives | {verb for verb in reading.verbs if words[verb].arguments and verb not in with_subject}
    # "by" may be a preposition on the verb, or mark the verb's own argument.
    heads_of_by = {at: head for head, _, at in links if names[at] == "by"}
    agents = set(heads_of_by.values())
    undone = []
    for head, relation, at in links:
        if relation == "object" and heads_of_by.get(head) in agentless:
            head, relation = heads_of_by[head], "subject"
        elif head in passives and relation == "subject":
            relation = "object"
        elif head in agentless and relation in ("object", "complement") and at in agents:
            relation = "subject"
        undone.append((head, relation, at))
    return reading._replace(links=undone)
