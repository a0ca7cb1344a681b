"""Finding a pattern in a tidy graph, where each class of legs is one wire or one junction."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from cupcap.diagrams.parameters import Parameter
from cupcap.errors import LimitError
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.rules.patterns import Pattern, Probe
from cupcap.rewrite.stepwise.editable import GONE, EditableGraph, EditableNode
from cupcap.rewrite.stepwise.readback import contents_reader

MAX_TRIES = 2_000_000
TRIES_PER_NODE = 50

# A junction with more legs than this is looked up in a list that is kept, and not searched each time.
_FEW = 8


class Embedding(NamedTuple):
    """Where a pattern lies: the number of each box's node, and each class.

    A class of the graph is the port at which its wire starts, or `~number` for a junction.
    """

    boxes: tuple[int, ...]
    classes: tuple[int, ...]


class Matcher:
    """Searches one graph. Once the graph is edited, what it finds is still right, but it may miss something."""

    def __init__(self, graph: EditableGraph) -> None:
        self.graph = graph
        self.boxes = [node for node in graph.living() if node.label is not None]
        self._labelled: defaultdict[Hashable, deque[EditableNode]] = defaultdict(deque)
        self._kept: dict[Hashable, deque[Any]] = {}
        self._tries = 0
        self.notice(self.boxes)

    def notice(self, boxes: Iterable[EditableNode]) -> None:
        """Take new boxes into account."""
        for node in boxes:
            self._labelled[node.label].append(node)

    def everywhere(self, pattern: Pattern) -> Iterator[Embedding]:
        """Yield every match, in the order of the pattern's first box."""
        return self.search(pattern, 0, self._with_label(pattern.labels[0]) if pattern.labels else ())

    def search(self, pattern: Pattern, anchor: int, nodes: Iterable[EditableNode]) -> Iterator[Embedding]:
        """Yield the matches in which the pattern's box number `anchor` is one of `nodes`."""
        if pattern.repeated and any(len(self._with_label(label)) < count for label, count in pattern.repeated):
            return
        parts = pattern.plan(anchor)
        probes = parts[0] if len(parts) == 1 else [probe for part in parts for probe in part]
        roots = {part[0].box: self._roots(pattern, part) for part in parts[1:]}
        if not all(roots.values()):
            return
        for boxes, classes in self._embed(pattern, probes, {**roots, anchor: nodes}):
            for _ in self._place_bare(pattern, classes) if pattern.shares_legs else (None,):
                self._tries = 0
                yield Embedding(tuple([node.number for node in boxes]), tuple(classes))

    def _embed(
        self, pattern: Pattern, probes: list[Probe], roots: dict[int, Iterable[EditableNode]]
    ) -> Iterator[tuple[list[EditableNode], list[int]]]:
        """Backtrack over the probes. The same two lists are yielded each time, filled in anew."""
        boxes, classes = [GONE] * len(pattern.labels), [0] * len(pattern.types)
        if not probes:
            yield boxes, classes
            return
        used: set[EditableNode] = set()
        choices = [self._fitting(probes[0], roots[probes[0].box], used, classes)]
        while choices:
            node = next(choices[-1], None)
            if node is None:
                choices.pop()
                if choices:
                    used.remove(boxes[probes[len(choices) - 1].box])
                continue
            boxes[probes[len(choices) - 1].box] = node
            if len(choices) == len(probes):
                yield boxes, classes
                continue
            used.add(node)
            probe = probes[len(choices)]
            nodes = self._on(classes[probe.via[1]], probe) if probe.via else roots[probe.box]
            choices.append(self._fitting(probe, nodes, used, classes))

    def _fitting(
        self, probe: Probe, nodes: Iterable[EditableNode], used: set[EditableNode], classes: list[int]
    ) -> Iterator[EditableNode]:
        """Yield a node once for each way in which it fits, with `classes` filled in that way."""
        for node in nodes:
            if node in used:
                continue
            self._try()
            if node.label != probe.label:
                continue
            if probe.marks is not None:
                if self._holds_alike(probe, node):
                    yield from (node for _ in self._arrange(probe, node, classes))
            elif self._fits(probe, node.legs, classes) and (probe.holder is None or self._holds_alike(probe, node)):
                yield node

    def _fits(self, probe: Probe, legs: Sequence[int], classes: list[int]) -> bool:
        if probe.via and self._class_at(legs[probe.via[0]]) != classes[probe.via[1]]:
            return False
        for leg, joined, degree, turns in probe.binds:
            classes[joined] = found = self._class_at(legs[leg])
            if (degree or turns) and not self._is_like(found, degree, turns):
                return False
        return not probe.checks or all(self._class_at(legs[leg]) == classes[joined] for leg, joined in probe.checks)

    def _arrange(self, probe: Probe, node: EditableNode, classes: list[int]) -> Iterator[None]:
        """Fill in each way to pair off the legs of a node with symmetries. Legs on one class count as one choice."""
        assert probe.marks is not None
        spare = Counter(zip(probe.marks, map(self._class_at, self.graph.legs_in_order(node)), strict=True))
        bound = {joined for _, joined, _, _ in probe.binds}
        checks = [*probe.checks, *([probe.via] if probe.via else [])]
        spare.subtract((probe.marks[leg], classes[joined]) for leg, joined in checks if joined not in bound)
        if min(spare.values(), default=0) < 0:
            return
        needs: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for leg, joined, *_ in (*probe.binds, *checks):
            needs[joined][probe.marks[leg]] += 1
        hosts = [*dict.fromkeys(host for _, host in spare)]

        def take(joined: int, degree: int, turns: Parameter) -> Iterator[None]:
            for host in hosts:
                self._try()
                wanted = {(mark, host): count for mark, count in needs[joined].items()}
                if all(spare[key] >= count for key, count in wanted.items()) and self._is_like(host, degree, turns):
                    classes[joined] = host
                    spare.subtract(wanted)
                    yield None
                    spare.update(wanted)

        yield from _in_turn([partial(take, *bind[1:]) for bind in probe.binds])

    def _is_like(self, joined: int, degree: int, turns: Parameter) -> bool:
        """Whether a class has the legs and the phase that one of the pattern's asks for."""
        if joined >= 0:
            return degree in (0, 2) and not turns
        junction = self.graph.nodes[~joined]
        return degree in (0, len(junction.legs)) and (junction.turns == turns or not (degree or turns))

    @staticmethod
    def _holds_alike(probe: Probe, node: EditableNode) -> bool:
        if probe.holder is None or node.contents is None:
            return True
        return equivalent(probe.holder, contents_reader()(node.contents))

    def _try(self) -> None:
        self._tries += 1
        if self._tries > MAX_TRIES and self._tries > MAX_TRIES + TRIES_PER_NODE * len(self.graph.nodes):
            raise LimitError(
                f"Looking for a rule's left side is past the limit of {MAX_TRIES:,} tries, and {TRIES_PER_NODE} for"
                " each node, without a match. Give it fewer equal boxes."
            )

    def _class_at(self, port: int) -> int:
        other = self.graph.mate[port]
        node = self.graph.owner[other]
        return ~node.number if node.joins else other if port % 2 else port

    def _degree(self, joined: int) -> int:
        return 2 if joined >= 0 else len(self.graph.nodes[~joined].legs)

    def _on(self, joined: int, probe: Probe) -> Iterable[EditableNode]:
        """Return the boxes with the probe's label that have the leg by which it is found on a class."""
        assert probe.via is not None
        mate, owner, label, leg = self.graph.mate, self.graph.owner, probe.label, probe.via[0]
        legs = (joined, mate[joined]) if joined >= 0 else self.graph.nodes[~joined].legs

        def scan() -> list[EditableNode]:
            if probe.marks is not None:
                return [node for node in dict.fromkeys([owner[mate[port]] for port in legs]) if node.label == label]
            return [
                node for port in legs if (node := owner[mate[port]]).label == label and node.legs[leg] == mate[port]
            ]

        return scan() if len(legs) <= _FEW else self._keep((joined, label, leg), scan, _is_living)

    def _with_label(self, label: Hashable) -> deque[EditableNode]:
        return _trimmed(self._labelled[label], _is_living)

    def _roots(self, pattern: Pattern, part: list[Probe]) -> deque[EditableNode]:
        """Return the boxes at which one connected part of a pattern matches, whatever the other parts do."""

        def matches(node: EditableNode) -> bool:
            return any(self._embed(pattern, part, {part[0].box: (node,)}))

        if len(part) == 1 and not any(degree or turns for *_, degree, turns in part[0].binds) and not part[0].checks:
            return self._with_label(part[0].label)
        return self._keep((pattern, part[0].box), lambda: filter(matches, self._with_label(part[0].label)), matches)

    def _keep(self, key: Hashable, find: Callable[[], Iterable[Any]], holds: Callable[[Any], bool]) -> deque[Any]:
        if key not in self._kept:
            self._kept[key] = deque(find())
        return _trimmed(self._kept[key], holds)

    def _place_bare(self, pattern: Pattern, classes: list[int]) -> Iterator[None]:
        """Fill in each way to place the bare classes that leaves enough legs for the pattern's open wires."""

        def take(bare: int) -> Iterator[None]:
            for host in self._hosts(pattern, bare):
                self._try()
                classes[bare] = host
                yield None

        for _ in _in_turn([partial(take, bare) for bare in pattern.bare]):
            if self._has_legs_to_share(pattern, classes):
                yield None

    def _hosts(self, pattern: Pattern, bare: int) -> Iterable[int]:
        """Return the classes that a bare class fits. A closed loop, or a spider with one leg, fits only its like."""
        turns = pattern.turns[bare]
        graph, base, wanted = self.graph, pattern.types[bare], len(pattern.ports[bare])

        def fits(joined: int) -> bool:
            if joined >= 0:
                node = graph.owner[joined]
                plain = node is not GONE and not node.joins and self._class_at(joined) == joined
                return plain and wanted == 2 and not turns and graph.types[joined].base is base
            node = graph.nodes[~joined]
            if not node.joins or node.base is not base:
                return False
            if turns:
                return node.turns == turns and (len(node.legs) == wanted or 0 < wanted < len(node.legs))
            return 2 <= wanted <= len(node.legs) or (len(node.legs) == wanted and not node.turns)

        def find() -> Iterable[int]:
            return filter(fits, [*range(-1, ~len(graph.nodes), -1), *range(0, len(graph.mate), 2)])

        return filter(fits, self._keep((base, wanted, turns), find, fits))

    def _has_legs_to_share(self, pattern: Pattern, classes: Sequence[int]) -> bool:
        """Whether each open leg and each phase of the pattern's spiders has one in the diagram to stand for."""
        for host, guests in guests_of(classes).items():
            if len(guests) > 1 and sum(bool(pattern.turns[guest]) for guest in guests) > 1:
                return False
            ports = [len(pattern.ports[guest]) for guest in guests]
            bare = any(not pattern.members[guest] for guest in guests)
            if len(guests) > 1 and bare and min(ports) < 2 and self._degree(host) < 2:
                return False
            spare = self._degree(host) - sum(len(pattern.members[guest]) for guest in guests)
            if max(ports) > 1 and spare < sum(count - 1 for count in ports if count) + (bare or len(guests) == 1):
                return False
        return True

    def near(self, ports: Iterable[int]) -> list[EditableNode]:
        """List some of the boxes on the classes of these ports: all of them, where a class is small."""
        mate, owner = self.graph.mate, self.graph.owner
        found: dict[EditableNode, None] = {}
        for node in dict.fromkeys([owner[port] for port in ports]):
            if node.joins:
                found.update((owner[mate[leg]], None) for leg in islice(node.legs, _FEW))
            else:
                found[node] = None
        return [node for node in found if node.label is not None]


def guests_of(classes: Sequence[int]) -> dict[int, list[int]]:
    """Turn an embedding's classes round: list the pattern's classes that lie on each of the graph's."""
    guests: dict[int, list[int]] = {}
    for guest, host in enumerate(classes):
        guests.setdefault(host, []).append(guest)
    return guests


def _in_turn(choices: Sequence[Callable[[], Iterator[None]]]) -> Iterator[None]:
    """Backtrack without recursion: yield once for each way to make all the choices, each of which leaves its trace."""
    made: list[Iterator[None]] = []
    while True:
        if len(made) < len(choices):
            made.append(choices[len(made)]())
        else:
            yield None
        while made and next(made[-1], GONE) is GONE:
            made.pop()
        if not made:
            return


def _is_living(node: EditableNode) -> bool:
    return node.label is not None


def _trimmed(queue: deque[Any], holds: Callable[[Any], bool]) -> deque[Any]:
    """Drop what has gone stale from the front, where rewriting uses things up."""
    while queue and not holds(queue[0]):
        queue.popleft()
    return queue
