"""The order in which laws and rules are played, until none applies."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from numbers import Integral

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators import MAX_SUM_DEPTH
from cupcap.errors import DiagramError, LimitError
from cupcap.io.collector import uncollected
from cupcap.rewrite.node_labels import label_of, sort_of
from cupcap.rewrite.rules.matching import Matcher
from cupcap.rewrite.rules.near_misses import warn_of_roles
from cupcap.rewrite.rules.occurrences import Case, Rewrite
from cupcap.rewrite.rules.rule import Rule
from cupcap.rewrite.stepwise.editable import EditableGraph, EditableNode
from cupcap.rewrite.stepwise.laws import Move, tidy, untwist

MAX_STEPS = 10_000
STEPS_PER_NODE = 10
# Rules with large right sides stop sooner: they may add this many nodes and wires for each step allowed.
GROWTH_PER_STEP = 50

# For each sort of box, the patterns that have one, and its number there.
_Anchors = defaultdict[Hashable, list[tuple[Case, int]]]


@uncollected  # It saves a third of the time at 10,000 steps.
def simplify(
    diagram: Diagram, rules: list[Rule], fuse: bool, max_steps: int | None
) -> tuple[EditableGraph, list[Move]]:
    """Rewrite a copy of a diagram to the end, and return its top graph with the moves that were played."""
    if max_steps is not None and not (isinstance(max_steps, int | Integral) and max_steps >= 0):
        raise DiagramError(f"max_steps is a whole number of steps, not {max_steps!r}.")
    top = EditableGraph(diagram, [])
    graphs = top.graphs
    moves: list[Move] = []
    for graph in graphs:
        tidy(graph, moves, fuse)
    if rules:
        allowed = MAX_STEPS + STEPS_PER_NODE * sum(len(graph.nodes) for graph in graphs)
        rewriter = _Rewriter(rules, moves, allowed if max_steps is None else max_steps, allowed)
        for graph in graphs.copy():
            rewriter.finish(graph)
        used = set(rewriter.used)
        for rule in rules:
            if rule.name not in used:
                warn_of_roles(rule.name, rule.lhs, diagram)
    untwist(top, moves, fuse)
    return top, moves


def _rotated(rule: Rule) -> tuple[Hashable, int] | None:
    """If a rule only regroups a tree of one box, return that box's sort and its leg towards the root."""
    boxes = rule.lhs.wiring.boxes
    if len(boxes) < 2 or boxes != rule.rhs.wiring.boxes or len(set(boxes)) > 1 or (box := boxes[0]).kind == "spider":
        return None
    is_branching = min(box.n_in, box.n_out) == 1 and box.n_in != box.n_out
    return (sort_of(box, label_of(box)), -1 if box.n_out == 1 else 0) if is_branching else None


def _match_at(matcher: Matcher, anchors: _Anchors, box: EditableNode, first_only: bool) -> Rewrite | None:
    for case, anchor in anchors.get(box.sort, ()):
        if (first_only and anchor) or not matcher.may_match(case.pattern, anchor, box):
            continue
        if found := next(matcher.search(case.pattern, anchor, (box,)), None):
            return Rewrite(case, found)
    return None


class _Rewriter:
    """Goes through the boxes in order, and after each rewrite looks first at the boxes round it."""

    def __init__(self, rules: list[Rule], moves: list[Move], limit: int, allowed: int) -> None:
        self.moves, self.limit, self.room = moves, limit, GROWTH_PER_STEP * max(limit, allowed)
        self.used: list[str] = []
        self.rules = rules
        self.trunks = dict(filter(None, map(_rotated, rules)))

    def finish(self, graph: EditableGraph) -> None:
        """Rewrite until a whole sweep finds nothing. Only such a sweep, of a graph at rest, is sure to miss nothing."""
        swept = -1
        while swept < len(self.used):
            swept = len(self.used)
            matcher, cases = Matcher(graph), [case for rule in self.rules for case in rule.cases(graph)]
            anchors: _Anchors = defaultdict(list)
            for case in cases:
                for anchor, sort in enumerate(case.pattern.sorts[: 1 if case.counts else None]):
                    anchors[sort].append((case, anchor))
            for box in self._in_order(graph, matcher.boxes):
                if box.sort in anchors and (rewrite := _match_at(matcher, anchors, box, first_only=True)):
                    self._follow(matcher, anchors, rewrite)
            for case in cases:
                while not case.pattern.boxes and (found := next(matcher.everywhere(case.pattern), None)):
                    self._follow(matcher, anchors, Rewrite(case, found))

    def _follow(self, matcher: Matcher, anchors: _Anchors, first: Rewrite) -> None:
        """Rewrite, and go on with whatever that makes possible nearby."""
        pending = self._rewrite(matcher, first)
        while pending:
            if rewrite := _match_at(matcher, anchors, pending.pop(), first_only=False):
                pending += self._rewrite(matcher, rewrite)

    def _rewrite(self, matcher: Matcher, rewrite: Rewrite) -> list[EditableNode]:
        graph = matcher.graph
        self._count(rewrite.case.rule, graph)
        nodes, known, ports = len(graph.nodes), len(graph.graphs), len(graph.mate)
        self.moves.append(move := rewrite.move(graph))
        move.play(graph.graphs)
        self.room -= len(graph.nodes) - nodes + (len(graph.mate) - ports) // 2
        disturbed = tidy(graph, self.moves)
        for inner in graph.graphs[known:]:
            self.room -= len(inner.nodes) + len(inner.mate) // 2 + 1
            tidy(inner, self.moves)
            self.finish(inner)
        fresh = [node for node in graph.nodes[nodes:] if node.label is not None]
        matcher.notice(fresh)
        near = matcher.near(disturbed)
        return self._in_order(graph, [*dict.fromkeys(fresh + near if self.trunks else near + fresh)])[::-1]

    def _in_order(self, graph: EditableGraph, boxes: list[EditableNode]) -> list[EditableNode]:
        """Put the outer products of a tree first. From the inside out, reassociating takes quadratically many steps."""
        if not self.trunks:
            return boxes
        order: list[EditableNode] = []
        waiting = set(boxes)
        for box in boxes:
            sort, branch = box.sort, []
            while box in waiting and box.sort == sort:
                waiting.remove(box)
                branch.append(box)
                if sort in self.trunks:
                    box = graph.owner[graph.mate[box.legs[self.trunks[sort]]]]
            order += reversed(branch)
        return order

    def _count(self, rule: Rule, graph: EditableGraph) -> None:
        advice = "If they do end, raise max_steps."
        if len(self.used) >= self.limit:
            problem = f"within the limit of {self.limit:,} steps"
        elif self.room < 0:
            problem = f"and in {len(self.used):,} steps the diagram grew past the limit"
        elif graph.enclosure and graph.enclosure.depth > MAX_SUM_DEPTH:
            problem, advice = (
                f"and in {len(self.used):,} steps sums or frames nested past the limit of {MAX_SUM_DEPTH}",
                "",
            )
        else:
            self.used.append(rule.name)
            return
        busiest = ", ".join(f'"{name}"' for name, _ in Counter([*self.used[-100:], rule.name]).most_common(5))
        raise LimitError(
            f"The rules did not end {problem}. Still at work: {busiest}. Look for a rule that undoes another, or"
            f" whose right side contains its left. {advice}".rstrip()
        )
