"""Finding a pattern in a tidy graph, where each class of legs is one wire or one junction."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from cupcap.errors import LimitError
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.rules.embedding import Embedding, class_at, completed, may_complete
from cupcap.rewrite.rules.patterns import ANY, Need, Pattern, Probe, has_phase
from cupcap.rewrite.stepwise.editable import GONE, EditableGraph, EditableNode
from cupcap.rewrite.stepwise.readback import contents_reader

MAX_TRIES = 2_000_000
TRIES_PER_NODE = 50

# A junction with more legs than this is looked up in a list that is kept, and not searched each time.
_FEW = 8
# After so many tries for each class without a match, the parts that are placed are checked before another is.
_PATIENCE = 20


class Matcher:
    """Searches one graph. Once the graph is edited, what it finds is still right, but it may miss something."""

    def __init__(self, graph: EditableGraph, every_share: bool = True) -> None:
        self.graph = graph
        # How many of the ways to unfuse at one place are wanted.
        self._shares = None if every_share else 1
        self.boxes = [node for node in graph.living() if node.label is not None]
        self._sorted: defaultdict[Hashable, deque[EditableNode]] = defaultdict(deque)
        self._kept: dict[Hashable, deque[Any]] = {}
        self._tries = 0
        self._class_at = partial(class_at, graph)
        self.notice(self.boxes)

    def notice(self, boxes: Iterable[EditableNode]) -> None:
        """Take new boxes into account."""
        for node in boxes:
            self._sorted[node.sort].append(node)

    def everywhere(self, pattern: Pattern) -> Iterator[Embedding]:
        """Yield every match, in the order of the pattern's first box."""
        return self.search(pattern, 0, self._of_sort(pattern.sorts[0]) if pattern.sorts else ())

    def may_match(self, pattern: Pattern, anchor: int, node: EditableNode) -> bool:
        """Whether a `search` at one node is worth starting, by a glance at its neighbour."""
        if anchor not in pattern.neighbours:
            return True
        leg, sort = pattern.neighbours[anchor]
        other = self.graph.owner[self.graph.mate[node.legs[leg]]]
        return other.joins or bool(other.sort == sort)

    def search(self, pattern: Pattern, anchor: int, nodes: Iterable[EditableNode]) -> Iterator[Embedding]:
        """Yield the matches in which the pattern's box number `anchor` is one of `nodes`."""
        if pattern.repeated and any(len(self._of_sort(sort)) < count for sort, count in pattern.repeated):
            return
        parts = pattern.plan(anchor)
        probes = parts[0] if len(parts) == 1 else [probe for part in parts for probe in part]
        roots = {part[0].box: self._roots(pattern, part) for part in parts[1:]}
        if not all(roots.values()):
            return
        covered = set()
        for boxes, classes in self._embed(pattern, probes, {**roots, anchor: nodes}):
            for _ in self._place_bare(pattern, probes, classes) if pattern.bare else (None,):
                if pattern.whole and (cover := (frozenset(boxes), frozenset(classes))) in covered:
                    continue
                for found in islice(completed(self.graph, pattern, boxes, classes), self._shares):
                    self._tries = 0
                    if pattern.whole:
                        covered.add(cover)
                    yield found

    def _embed(
        self, pattern: Pattern, probes: list[Probe], roots: dict[int, Iterable[EditableNode]]
    ) -> Iterator[tuple[list[EditableNode], list[int]]]:
        """Backtrack over the probes. The same two lists are yielded each time, filled in anew."""
        boxes, classes = [GONE] * len(pattern.labels), [0] * len(pattern.types)
        if not probes:
            yield boxes, classes
            return
        used: set[EditableNode] = set()
        choices = [self._fitting(pattern, probes[0], roots[probes[0].box], used, classes)]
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
            probe = probes[len(choices)]
            if not probe.via and self._is_dead_end(pattern, classes, probes, len(choices)):
                continue
            used.add(node)
            nodes = self._on(classes[probe.via[1]], probe) if probe.via else roots[probe.box]
            fitting = self._fitting(pattern, probe, nodes, used, classes)
            choices.append(islice(fitting, 1) if probe.is_copy else fitting)

    def _is_dead_end(self, pattern: Pattern, classes: list[int], probes: list[Probe], count: int) -> bool:
        """Whether so many probes, and then bare classes, lie where no match can have them."""
        if self._tries <= _PATIENCE * len(classes) or not (pattern.convex or pattern.shares_legs):
            return False
        placed = [joined for probe in probes[:count] for _, joined, _, _ in probe.binds]
        placed += pattern.bare[: max(count - len(probes), 0)]
        self._tries += len(placed)
        return not may_complete(self.graph, pattern, classes, placed)

    def _fitting(
        self, pattern: Pattern, probe: Probe, nodes: Iterable[EditableNode], used: set[EditableNode], classes: list[int]
    ) -> Iterator[EditableNode]:
        """Yield a node once for each way in which it fits, with `classes` filled in that way."""
        for node in nodes:
            if node in used:
                continue
            self._try()
            if node.sort != probe.sort or (probe.label is not None and node.label != probe.label):
                continue
            if probe.marks is not None:
                if self._holds_alike(probe, node) and _unfuses_to(pattern, probe.box, node):
                    yield from (node for _ in self._arrange(pattern, probe, node, classes))
            elif self._fits(probe, node.legs, classes) and (probe.holder is None or self._holds_alike(probe, node)):
                yield node

    def _fits(self, probe: Probe, legs: Sequence[int], classes: list[int]) -> bool:
        if probe.via and self._class_at(legs[probe.via[0]]) != classes[probe.via[1]]:
            return False
        for leg, joined, degree, need in probe.binds:
            classes[joined] = found = self._class_at(legs[leg])
            if (degree or need is not ANY) and not self._is_like(found, degree, need):
                return False
        return not probe.checks or all(self._class_at(legs[leg]) == classes[joined] for leg, joined in probe.checks)

    def _arrange(self, pattern: Pattern, probe: Probe, node: EditableNode, classes: list[int]) -> Iterator[None]:
        """Fill in each way to pair off the legs of a node with symmetries. Legs on one class count as one choice."""
        assert probe.marks is not None
        legs = self.graph.legs_in_order(node)
        marks = [leg % 2 for leg in legs] if probe.box in pattern.spider_needs else probe.marks
        spare = Counter(zip(marks, map(self._class_at, legs), strict=True))
        bound = {joined for _, joined, _, _ in probe.binds}
        checks = [*probe.checks, *([probe.via] if probe.via else [])]
        spare.subtract((probe.marks[leg], classes[joined]) for leg, joined in checks if joined not in bound)
        if min(spare.values(), default=0) < 0:
            return
        needs: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for leg, joined, *_ in (*probe.binds, *checks):
            needs[joined][probe.marks[leg]] += 1
        hosts = [*dict.fromkeys(host for _, host in spare)]

        def take(joined: int, degree: int, need: Need) -> Iterator[None]:
            for host in hosts:
                self._try()
                wanted = {(mark, host): count for mark, count in needs[joined].items()}
                if all(spare[key] >= count for key, count in wanted.items()) and self._is_like(host, degree, need):
                    classes[joined] = host
                    spare.subtract(wanted)
                    yield None
                    spare.update(wanted)

        def take_first(joined: int, degree: int, need: Need) -> Iterator[None]:
            for _ in take(joined, degree, need):
                yield None
                spare.update({(mark, classes[joined]): count for mark, count in needs[joined].items()})
                return

        # The copies of a repeated part go last, and each takes the first leg that it fits.
        outlines = [(probe.marks[leg], pattern.outline(joined)) for leg, joined, *_ in probe.binds if pattern.whole]
        copies = [bind for bind, outline in zip(probe.binds, outlines, strict=False) if outlines.count(outline) > 1]
        choices = [partial(take, *bind[1:]) for bind in probe.binds if bind not in copies]
        yield from _in_turn(choices + [partial(take_first, *bind[1:]) for bind in copies])

    def _is_like(self, joined: int, degree: int, need: Need) -> bool:
        """Whether a class has the legs and the phase that one of the pattern's asks for."""
        if joined >= 0:
            return degree in (0, 2) and has_phase(0, need)
        junction = self.graph.nodes[~joined]
        return degree in (0, len(junction.legs)) and has_phase(junction.turns, need)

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

    def _on(self, joined: int, probe: Probe) -> Iterable[EditableNode]:
        """Return the boxes with the probe's sort that have the leg by which it is found on a class."""
        assert probe.via is not None
        mate, owner, sort, leg = self.graph.mate, self.graph.owner, probe.sort, probe.via[0]
        legs = (joined, mate[joined]) if joined >= 0 else self.graph.nodes[~joined].legs

        def scan() -> list[EditableNode]:
            if probe.marks is not None:
                return [node for node in dict.fromkeys([owner[mate[port]] for port in legs]) if node.sort == sort]
            return [node for port in legs if (node := owner[mate[port]]).sort == sort and node.legs[leg] == mate[port]]

        return scan() if len(legs) <= _FEW else self._keep((joined, sort, leg), scan, _is_living)

    def _of_sort(self, sort: Hashable) -> deque[EditableNode]:
        return _trimmed(self._sorted[sort], _is_living)

    def _roots(self, pattern: Pattern, part: list[Probe]) -> deque[EditableNode]:
        """Return the boxes at which one connected part of a pattern matches, whatever the other parts do."""

        def matches(node: EditableNode) -> bool:
            return any(self._embed(pattern, part, {part[0].box: (node,)}))

        if len(part) == 1 and all(need is ANY for *_, need in part[0].binds) and not (part[0].checks or part[0].label):
            return self._of_sort(part[0].sort)
        return self._keep((pattern, part[0].box), lambda: filter(matches, self._of_sort(part[0].sort)), matches)

    def _keep(self, key: Hashable, find: Callable[[], Iterable[Any]], holds: Callable[[Any], bool]) -> deque[Any]:
        if key not in self._kept:
            self._kept[key] = deque(find())
        return _trimmed(self._kept[key], holds)

    def _place_bare(self, pattern: Pattern, probes: list[Probe], classes: list[int]) -> Iterator[None]:
        """Fill in each way to place the bare classes."""

        def take(count: int, bare: int) -> Iterator[None]:
            if self._is_dead_end(pattern, classes, probes, count):
                return
            for host in self._hosts(pattern, bare):
                self._try()
                classes[bare] = host
                yield None

        return _in_turn([partial(take, *each) for each in enumerate(pattern.bare, len(probes))])

    def _hosts(self, pattern: Pattern, bare: int) -> Iterable[int]:
        """Return the classes that a bare class fits. A closed loop, or a spider with one leg, fits only its like."""
        turns, need = pattern.turns[bare], pattern.needs[bare]
        graph, base, wanted = self.graph, pattern.types[bare], len(pattern.ports[bare])

        def fits(joined: int) -> bool:
            if joined >= 0:
                node = graph.owner[joined]
                plain = node is not GONE and not node.joins and self._class_at(joined) == joined
                return plain and wanted == 2 and not turns and graph.types[joined].base is base
            node = graph.nodes[~joined]
            if not node.joins or node.base is not base:
                return False
            if not has_phase(node.turns, need):
                return False
            if wanted >= 2 or (wanted and turns and node.turns):
                return wanted <= len(node.legs)
            return wanted == len(node.legs) and bool(turns or not node.turns)

        def find() -> Iterable[int]:
            return filter(fits, [*range(-1, ~len(graph.nodes), -1), *range(0, len(graph.mate), 2)])

        return filter(fits, self._keep((base, wanted, turns, need), find, fits))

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


def _unfuses_to(pattern: Pattern, box: int, node: EditableNode) -> bool:
    """Whether a coloured spider has the phase and the legs to give up the pattern's. Any other node passes."""
    if box not in pattern.spider_needs:
        return True
    ours, theirs, free = pattern.labels[box], node.label, len(pattern.free.get(box, ()))
    if not has_phase(theirs.turns, pattern.spider_needs[box]):
        return False
    is_lone = free == len(pattern.legs[box]) == 1 and not (ours.turns and theirs.turns)
    if is_lone or pattern.whole or not free:
        return (ours.n_in, ours.n_out) == (theirs.n_in, theirs.n_out) and bool(
            ours.turns or not (is_lone and theirs.turns)
        )
    return len(node.legs) >= len(pattern.legs[box]) - (free == 1)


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
