"""Users' rules: one diagram may be replaced by another, wherever its wiring occurs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product
from typing import TYPE_CHECKING, Any

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.drawable import Drawable
from cupcap.diagrams.generators import Generator, Spider
from cupcap.diagrams.parameters import Values, checked_values
from cupcap.diagrams.traversal import nested
from cupcap.errors import DiagramError, LimitError
from cupcap.io.collector import uncollected
from cupcap.rewrite.rules.matching import Matcher
from cupcap.rewrite.rules.near_misses import warn_of_roles
from cupcap.rewrite.rules.occurrences import Case, Match, Rewrite, rewritten, tidy_copy
from cupcap.rewrite.rules.repetition import Counts, Repetition, has_each
from cupcap.rewrite.rules.satisfaction import have_one_value, samples
from cupcap.rewrite.rules.variables import admits
from cupcap.rewrite.stepwise.editable import EditableGraph

if TYPE_CHECKING:
    from cupcap.io.files import StrPath

MAX_MATCHES = 500_000
MAX_COUNT = 100_000


@dataclass(frozen=True)
class Rule(Drawable):
    """An equation, used from left to right. It is matched up to yanking and fusion, inside sums and frames too.

    SymPy symbols in its parameters and phases are variables. A `convex` rule belongs to a theory without cups, caps or
    spiders: it matches only where no path leaves its left side and comes back.

    >>> from cupcap import Box, Ty
    >>> n = Ty("n")
    >>> f, g, h, k = (Box(name, n, n) for name in "fghk")
    >>> Rule("compose", f >> g, h).apply(f @ n >> n @ k >> g @ n) == h @ k
    True
    """

    name: str
    lhs: Diagram
    rhs: Diagram
    convex: bool = False
    backwards: bool = field(default=False, compare=False)
    """Whether it is the `reverse` of the rule as that was written."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise DiagramError(f"A rule's name is text, not a {type(self.name).__name__}: Rule(name, lhs, rhs).")
        owner, lhs, rhs = f'The rule "{self.name}"', self.lhs, self.rhs
        require_diagrams(owner, lhs, rhs)
        if (lhs.dom, lhs.cod) != (rhs.dom, rhs.cod):
            raise DiagramError(
                f"{owner} needs two sides of one type, but its left side is {lhs.dom} → {lhs.cod} and its right side"
                f" is {rhs.dom} → {rhs.cod}."
            )
        if self.convex and (node := next(filter(is_junction, [*nested(lhs), *nested(rhs)]), None)):
            raise DiagramError(f"{owner} is convex, so it can have no cups, caps or spiders, but it has {node}.")
        is_number = not (lhs.wiring.boxes or lhs.wiring.shape.types) or not lhs.wiring.scalar
        if is_number and not (self.convex or self.backwards):
            raise DiagramError(f"{owner} has only a number on its left side. Give it a box or a wire to look for.")
        _ = self._repetition

    @staticmethod
    def load(path: StrPath) -> list[Rule]:
        """Read the rules in a file, whose format docs/rewriting.md gives."""
        from cupcap.rewrite.rules.rule_files import load_rules

        return load_rules(path, Rule)

    def reverse(self) -> Rule:
        """Return the rule from right to left, under the same name.

        >>> from cupcap import Box, Ty
        >>> f, g = (Box(name, Ty("n"), Ty("n")) for name in "fg")
        >>> print(Rule("square", f >> f, g).reverse().apply(g))
        f >> f
        """
        return self._reverse

    @cached_property
    def _reverse(self) -> Rule:
        reverse = stated(self.name, self.rhs, self.lhs, self.convex, not self.backwards)
        vars(reverse)["_reverse"] = self
        return reverse

    def instance(self, values: Values | None = None, counts: Mapping[str, int] | None = None) -> Rule:
        """Return the rule with values for some variables, and each `Each` written out as often as `counts` says."""
        lhs, rhs = self.lhs, self.rhs
        if counts:
            names = self._repetition.names if self._repetition else []
            is_valid = all(type(count) is int and 0 <= count <= MAX_COUNT for count in counts.values())
            if not (self._repetition and is_valid and counts.keys() == set(names)):
                raise DiagramError(
                    f'The rule "{self.name}" needs a number from 0 to {MAX_COUNT:,} for each count in {names}, but'
                    f" it was given {dict(counts)}."
                )
            lhs, rhs = (self._repetition.side(which, counts) for which in (0, 1))
        if values:
            given = checked_values(values)
            for symbol in self.variables:
                if (value := given.get(symbol, given.get(symbol.name))) is not None and not admits(symbol, value):
                    raise DiagramError(f'{value} is not all that the variable {symbol} of "{self.name}" assumes.')
            lhs, rhs = lhs.subs(given), rhs.subs(given)
        return stated(self.name, lhs, rhs, self.convex, self.backwards) if counts or values else self

    def holds(self, tensors: Any = None, dims: Any = None) -> bool:
        """Whether both sides have one value, up to rounding. The arguments are those of `evaluate`.

        Variables are tried at a few values, and repeated parts from none to three times.

        >>> from cupcap import Box, Id, Ty
        >>> flip = Box("flip", Ty("n"), Ty("n"))
        >>> twice = Rule("twice", flip >> flip, Id(Ty("n")))
        >>> twice.holds({"flip": [[0, 1], [1, 0]]}), twice.holds({"flip": [[0, 1], [1, 1]]})
        (True, False)
        """
        names = self._repetition.names if self._repetition else []
        cases = (
            self.instance(values, dict(zip(names, numbers, strict=True)))
            for numbers in product(range(4), repeat=len(names))
            for values in samples(self.variables)
        )
        return all(have_one_value(case.lhs, case.rhs, tensors, dims) for case in cases)

    @cached_property
    def variables(self) -> list[Any]:
        """The SymPy symbols of both sides."""
        return sorted(self.lhs.free_symbols | self.rhs.free_symbols, key=str)

    @uncollected  # It saves a seventh of the time at 10,000 boxes.
    def matches(self, diagram: Diagram) -> list[Match]:
        """List every place where the left side occurs. Matches may overlap."""
        require_diagrams("Rule.matches", diagram)
        warn_of_roles(self.name, self.lhs, diagram)
        found = list(islice(self.search(diagram, tidy_copy(diagram)), MAX_MATCHES + 1))
        if len(found) > MAX_MATCHES:
            raise LimitError(
                f'The rule "{self.name}" is past the limit of {MAX_MATCHES:,} matches. `apply` and `normalize` need no'
                " list of them."
            )
        return found

    def apply(self, diagram: Diagram, match: Match | None = None) -> Diagram:
        """Rewrite once, at `match` or else at the first, and return the normal form. With no match, nothing changes."""
        require_diagrams("Rule.apply", diagram)
        if match is not None and not (
            isinstance(match, Match) and match.rule == self and (match.diagram is diagram or match.diagram == diagram)
        ):
            raise DiagramError(f'This is no match of "{self.name}" in this diagram. Take one from `matches(diagram)`.')
        top = tidy_copy(match.diagram if match else diagram)
        if not (match := match or next(self.search(diagram, top), None)):
            warn_of_roles(self.name, self.lhs, diagram)
            return diagram
        return rewritten(top, match.move)

    def search(
        self, diagram: Diagram, top: EditableGraph, thorough: bool = False, every_share: bool = True
    ) -> Iterator[Match]:
        """Yield the matches in the `tidy_copy` of a diagram. `Pattern` says what more a `thorough` search finds."""
        for graph in (top, *top.graphs[:-1]):
            matcher = Matcher(graph, every_share)
            for case in self.cases(graph, thorough):
                for found in matcher.everywhere(case.pattern):
                    yield Match(self, diagram, graph, Rewrite(case, found))

    def cases(self, graph: EditableGraph, thorough: bool = False) -> list[Case]:
        """List what to look for in a graph: one pattern, or one for each count of repeated parts that could fit."""
        choices: list[Counts] = [()]
        if self._repetition:
            spiders = [node for node in graph.nodes if node.kind == "spider"]
            ins = [sum(leg % 2 for leg in node.legs) for node in spiders]
            choices = self._repetition.counts_for(
                frozenset((n, len(node.legs) - n) for n, node in zip(ins, spiders, strict=True))
            )
        for counts in choices:
            if (counts, thorough) not in self._cases:
                self._cases[counts, thorough] = Case(self, counts, thorough)
        return [case for counts in choices if (case := self._cases[counts, thorough]).is_useful]

    @cached_property
    def _cases(self) -> dict[tuple[Counts, bool], Case]:
        return {}

    @cached_property
    def _repetition(self) -> Repetition | None:
        repeats = has_each(self.lhs) or has_each(self.rhs)
        return Repetition(f'The rule "{self.name}"', self.lhs, self.rhs) if repeats else None

    @property
    def repeats(self) -> bool:
        """Whether it has an `Each`."""
        return self._repetition is not None

    def __reduce__(self) -> tuple[Any, ...]:
        return stated, (self.name, self.lhs, self.rhs, self.convex, self.backwards)

    def __str__(self) -> str:
        return f"{self.name}: {self.lhs} = {self.rhs}"


def stated(name: str, lhs: Diagram, rhs: Diagram, convex: bool, backwards: bool = False) -> Rule:
    """Return a rule that follows from others, and so may have only a number on its left side."""
    rule = Rule(name, lhs, rhs, convex, backwards=True)
    object.__setattr__(rule, "backwards", backwards)
    return rule


def is_junction(node: Generator) -> bool:
    """Whether a node is a cup, a cap or a spider."""
    return node.wires_as == "joined" or isinstance(node, Spider)


def require_rules(owner: str, rules: Rule | Iterable[Rule] | None, fuse: bool) -> list[Rule]:
    """List the rules, and refuse anything else in the name of whatever was given it."""
    listed = (
        [] if rules is None else [*rules] if isinstance(rules, Iterable) and not isinstance(rules, str) else [rules]
    )
    for rule in listed:
        if not isinstance(rule, Rule):
            raise DiagramError(
                f"{owner} needs a list of rules, but it was given a {type(rule).__name__}. Make one with"
                " Rule(name, lhs, rhs), or read a file with Rule.load(path)."
            )
    if listed and not fuse:
        raise DiagramError("Rules are matched up to fusion, so they cannot be used with fuse=False.")
    return listed
