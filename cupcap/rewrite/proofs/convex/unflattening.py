"""From a path among flat graphs to single uses of the rules as they were written."""

from collections import defaultdict
from itertools import islice, pairwise

from cupcap.diagrams.types import Ty
from cupcap.rewrite.derivation import Use
from cupcap.rewrite.proofs.best_first import Allowance, Link
from cupcap.rewrite.proofs.convex.list_matching import contexts, joins_of
from cupcap.rewrite.proofs.convex.port_graphs import Code, PortGraph
from cupcap.rewrite.proofs.convex.structure import Structure, Way
from cupcap.rewrite.rules.occurrences import hole

# Short cuts are looked for until codes of this many numbers in all have been written.
_SHORT_CUTS = 100_000
# What a step holds for each node of its context, as measured.
_NODE_BYTES = 450


class Unflattening:
    """Diagrams, joined by steps. Two that flatten alike come to be joined, since both are led to one normal form."""

    def __init__(self, structure: Structure, dom: Ty, allowance: Allowance) -> None:
        self.structure, self.alphabet, self.dom, self.allowance = structure, structure.alphabet, dom, allowance
        self.steps: defaultdict[Code, dict[Code, tuple[Way, PortGraph]]] = defaultdict(dict)
        self._normalised: set[Code] = set()

    def add(self, way: Way, context: PortGraph) -> None:
        """Take a step in, with the steps from both its diagrams to their normal forms."""
        before = context.filled(way.lhs).code()
        self._normalise(self._join(before, way, context))
        self._normalise(before)

    def between(self, a: PortGraph, b: PortGraph, ways: list[Way]) -> list[Link]:
        """Return a short chain of steps from one graph to another."""
        start, end = a.code(), b.code()
        self._normalise(start)
        self._normalise(end)
        path = self._shortest(start, end)
        if len(path) > 2:
            self._add_short_cuts(path, [each for way in ways for each in (way, way.reverse)])
            path = self._shortest(start, end)
        links = []
        for before, after in pairwise(path):
            self.allowance.tick()
            way, context = self.steps[before][after]
            use = Use(way.rule, self.alphabet.write(context, hole(way.rule.lhs.dom, way.rule.lhs.cod)))
            links.append(Link(use, self.alphabet.write(self.alphabet.decode(after, self.dom))))
        return links

    def _join(self, before: Code, way: Way, context: PortGraph) -> Code:
        self.allowance.tick(_NODE_BYTES * len(context.nodes))
        after = context.filled(way.rhs).code()
        self.steps[before].setdefault(after, (way, context))
        self.steps[after].setdefault(before, (way.reverse, context))
        return after

    def _normalise(self, code: Code) -> None:
        """Unfold, drop units and rotate. Rotating the outermost product first takes a step for each box at most."""
        structure = self.structure
        laws = [(way, False) for way in (*structure.definitions.values(), *structure.units)] + structure.rotations
        while code not in self._normalised:
            self._normalised.add(code)
            host = self.alphabet.decode(code, self.dom)
            order = host.in_flow_order()
            found = (
                (way, context)
                for way, is_product in laws
                for context in contexts(way.pattern, host, self.allowance.tick, order[::-1] if is_product else order)
            )
            if step := next(found, None):
                code = self._join(code, *step)

    def _add_short_cuts(self, path: list[Code], ways: list[Way]) -> None:
        """Join each diagram on the way to those one step off, some of which are on the way too, or next to it."""
        each = _SHORT_CUTS // sum(map(len, path))
        ways = sorted([way for way in ways if not way.pattern.loose], key=lambda w: len(w.rhs.nodes) - len(w.lhs.nodes))
        for code in path:
            host = self.alphabet.decode(code, self.dom)
            joins = joins_of(host)
            found = (
                (way, context)
                for way in ways
                if way.pattern.joins <= joins
                for context in contexts(way.pattern, host, self.allowance.tick)
            )
            for step in islice(found, each):
                self._join(code, *step)

    def _shortest(self, start: Code, end: Code) -> list[Code]:
        onward, queue = {end: end}, [end]
        for code in queue:
            fresh = [other for other in self.steps[code] if other not in onward]
            onward.update(dict.fromkeys(fresh, code))
            queue += fresh
        path = [start]
        while path[-1] != end:
            path.append(onward[path[-1]])
        return path
