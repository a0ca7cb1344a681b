"""Finding a pattern in a tidy sheet, where each class of legs is one wire or one junction."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from cupcap.errors import LimitError
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.rules.patterns import Pattern, Probe
from cupcap.rewrite.stepwise.editable import GONE, Node, Sheet
from cupcap.rewrite.stepwise.readback import read_sum

MAX_TRIES = 2_000_000
TRIES_PER_NODE = 50

# A junction with more legs than this is looked up in a list that is kept, and not searched each time.
_FEW = 8


class Embedding(NamedTuple):
    """Where a pattern lies: the number of each box's node, and each class.

    A class of the sheet is the port at which its wire starts, or `~number` for a junction.
    """

    boxes: tuple[int, ...]
    classes: tuple[int, ...]


class Matcher:
    """Searches one sheet. Once the sheet is edited, what it finds is still right, but it may miss something."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.boxes = [node for node in sheet.living() if node.label is not None]
        self._labelled: defaultdict[Hashable, deque[Node]] = defaultdict(deque)
        self._kept: dict[Hashable, deque[Any]] = {}
        self._tries = 0
        self.notice(self.boxes)

    def notice(self, boxes: Iterable[Node]) -> None:
        """Take new boxes into account."""
        for node in boxes:
            self._labelled[node.label].append(node)

    def everywhere(self, pattern: Pattern) -> Iterator[Embedding]:
        """Yield every match, in the order of the pattern's first box."""
        return self.search(pattern, 0, self._with_label(pattern.labels[0]) if pattern.labels else ())

    def search(self, pattern: Pattern, anchor: int, nodes: Iterable[Node]) -> Iterator[Embedding]:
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
        self, pattern: Pattern, probes: list[Probe], roots: dict[int, Iterable[Node]]
    ) -> Iterator[tuple[list[Node], list[int]]]:
        """Backtrack over the probes. The same two lists are yielded each time, filled in anew."""
        boxes, classes = [GONE] * len(pattern.labels), [0] * len(pattern.types)
        if not probes:
            yield boxes, classes
            return
        used: set[Node] = set()
        choices = [iter(roots[probes[0].box])]
        while choices:
            probe = probes[len(choices) - 1]
            for node in choices[-1]:
                if node in used or not self._fits(probe, node, classes):
                    continue
                boxes[probe.box] = node
                if len(choices) == len(probes):
                    yield boxes, classes
                    continue
                used.add(node)
                box, label, via = probes[len(choices)][:3]
                choices.append(iter(self._on(classes[via[1]], label, via[0]) if via else roots[box]))
                break
            else:
                choices.pop()
                if choices:
                    used.remove(boxes[probes[len(choices) - 1].box])

    def _fits(self, probe: Probe, node: Node, classes: list[int]) -> bool:
        self._try()
        if node.label != probe.label:
            return False
        legs = node.legs
        if probe.via and self._class_at(legs[probe.via[0]]) != classes[probe.via[1]]:
            return False
        for leg, joined, degree in probe.binds:
            classes[joined] = found = self._class_at(legs[leg])
            if degree and self._degree(found) != degree:
                return False
        for leg, joined in probe.checks:
            if self._class_at(legs[leg]) != classes[joined]:
                return False
        return probe.sum is None or equivalent(probe.sum, read_sum(node, {}))

    def _try(self) -> None:
        self._tries += 1
        if self._tries > MAX_TRIES and self._tries > MAX_TRIES + TRIES_PER_NODE * len(self.sheet.nodes):
            raise LimitError(
                f"Looking for a rule's left side is past the limit of {MAX_TRIES:,} tries, and {TRIES_PER_NODE} for"
                " each node, without a match. Give it fewer equal boxes."
            )

    def _class_at(self, port: int) -> int:
        other = self.sheet.mate[port]
        node = self.sheet.owner[other]
        return ~node.number if node.joins else other if port % 2 else port

    def _degree(self, joined: int) -> int:
        return 2 if joined >= 0 else len(self.sheet.nodes[~joined].legs)

    def _on(self, joined: int, label: Hashable, leg: int) -> Iterable[Node]:
        """Return the boxes with this label that have this leg on a class."""
        mate, owner = self.sheet.mate, self.sheet.owner
        legs = (joined, mate[joined]) if joined >= 0 else self.sheet.nodes[~joined].legs

        def scan() -> list[Node]:
            return [
                node for port in legs if (node := owner[mate[port]]).label == label and node.legs[leg] == mate[port]
            ]

        return scan() if len(legs) <= _FEW else self._keep((joined, label, leg), scan, _is_living)

    def _with_label(self, label: Hashable) -> deque[Node]:
        return _trimmed(self._labelled[label], _is_living)

    def _roots(self, pattern: Pattern, part: list[Probe]) -> deque[Node]:
        """Return the boxes at which one connected part of a pattern matches, whatever the other parts do."""

        def matches(node: Node) -> bool:
            return any(self._embed(pattern, part, {part[0].box: (node,)}))

        if len(part) == 1 and not any(degree for *_, degree in part[0].binds) and not part[0].checks:
            return self._with_label(part[0].label)
        return self._keep((pattern, part[0].box), lambda: filter(matches, self._with_label(part[0].label)), matches)

    def _keep(self, key: Hashable, find: Callable[[], Iterable[Any]], holds: Callable[[Any], bool]) -> deque[Any]:
        if key not in self._kept:
            self._kept[key] = deque(find())
        return _trimmed(self._kept[key], holds)

    def _place_bare(self, pattern: Pattern, classes: list[int]) -> Iterator[None]:
        """Fill in each way to place the bare classes that leaves enough legs for the pattern's open wires."""
        choices: list[Iterator[int]] = []
        while True:
            if len(choices) < len(pattern.bare):
                choices.append(iter(self._hosts(pattern, pattern.bare[len(choices)])))
            elif self._has_legs_to_share(pattern, classes):
                yield None
            while choices and (found := next(choices[-1], None)) is None:
                choices.pop()
            if not choices:
                return
            self._try()
            assert found is not None
            classes[pattern.bare[len(choices) - 1]] = found

    def _hosts(self, pattern: Pattern, bare: int) -> Iterable[int]:
        """Return the classes that a bare class fits. A closed loop, or a spider with one leg, fits only its like."""
        sheet, base, wanted = self.sheet, pattern.types[bare], len(pattern.ports[bare])

        def fits(joined: int) -> bool:
            if joined >= 0:
                node = sheet.owner[joined]
                plain = node is not GONE and not node.joins and self._class_at(joined) == joined
                return plain and wanted == 2 and sheet.types[joined].base is base
            node = sheet.nodes[~joined]
            return node.joins and node.base is base and (len(node.legs) == wanted or 2 <= wanted < len(node.legs))

        def find() -> Iterable[int]:
            return filter(fits, [*range(-1, ~len(sheet.nodes), -1), *range(0, len(sheet.mate), 2)])

        return filter(fits, self._keep((base, wanted), find, fits))

    def _has_legs_to_share(self, pattern: Pattern, classes: Sequence[int]) -> bool:
        """Whether each open leg of the pattern's spiders has a leg of the diagram to stand for."""
        for host, guests in guests_of(classes).items():
            ports = [len(pattern.ports[guest]) for guest in guests]
            bare = any(not pattern.members[guest] for guest in guests)
            if len(guests) > 1 and bare and min(ports) < 2 and self._degree(host) < 2:
                return False
            spare = self._degree(host) - sum(len(pattern.members[guest]) for guest in guests)
            if max(ports) > 1 and spare < sum(count - 1 for count in ports if count) + (bare or len(guests) == 1):
                return False
        return True

    def near(self, ports: Iterable[int]) -> list[Node]:
        """List some of the boxes on the classes of these ports: all of them, where a class is small."""
        mate, owner = self.sheet.mate, self.sheet.owner
        found: dict[Node, None] = {}
        for node in dict.fromkeys([owner[port] for port in ports]):
            if node.joins:
                found.update((owner[mate[leg]], None) for leg in islice(node.legs, _FEW))
            else:
                found[node] = None
        return [node for node in found if node.label is not None]


def guests_of(classes: Sequence[int]) -> dict[int, list[int]]:
    """Turn an embedding's classes round: list the pattern's classes that lie on each of the sheet's."""
    guests: dict[int, list[int]] = {}
    for guest, host in enumerate(classes):
        guests.setdefault(host, []).append(guest)
    return guests


def _is_living(node: Node) -> bool:
    return node.label is not None


def _trimmed(queue: deque[Any], holds: Callable[[Any], bool]) -> deque[Any]:
    """Drop what has gone stale from the front, where rewriting uses things up."""
    while queue and not holds(queue[0]):
        queue.popleft()
    return queue
