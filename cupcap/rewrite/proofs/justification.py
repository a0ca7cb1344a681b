"""Finding where a rule was used, given only the diagrams before and after. The checker has the last word."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.parameters import is_symbolic
from cupcap.errors import DiagramError, LimitError
from cupcap.rewrite.derivation import Use
from cupcap.rewrite.equality.canonical import canonical
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.proofs.checker import fault
from cupcap.rewrite.rules.occurrences import Match, Rewrite, rewritten, tidy_copy
from cupcap.rewrite.rules.rule import Rule
from cupcap.rewrite.rules.variables import Constraint, solve
from cupcap.rewrite.stepwise.laws import tidy
from cupcap.rewrite.stepwise.readback import read_back

MAX_CANDIDATES = 20_000
MAX_OPTIONS = 10


class Outcome(NamedTuple):
    """A match, and what the rule gives there, yanked and fused."""

    match: Match
    diagram: Diagram


def outcomes(diagram: Diagram, rule: Rule) -> Iterator[Outcome]:
    """Rewrite at each match in turn."""
    for match in rule.search(diagram, tidy_copy(diagram), thorough=True):
        yield Outcome(match, result_at(match))


def result_at(match: Match) -> Diagram:
    """Rewrite at a match, and yank and fuse."""
    top = tidy_copy(match.diagram)
    match.move.play(top.graphs)
    for graph in top.graphs:
        tidy(graph, [])
    return read_back(top)


def use_at(match: Match) -> Use:
    """Return the evidence for rewriting at a match."""
    move, top = match.move, tidy_copy(match.diagram)
    assert isinstance(move.act, Rewrite)
    move._replace(act=replace(move.act, opens=True)).play(top.graphs)
    return Use(match.rule, read_back(top), move.act.case.settled(move.act.found.values), move.act.case.counts)


def find_use(before: Diagram, after: Diagram, rule: Rule) -> Use | None:
    """Look from both ends by turns, since either side of the rule may have far fewer matches, or fix more variables."""
    if (before.dom, before.cod) != (after.dom, after.cod):
        return None
    searches = {False: outcomes(before, rule), True: outcomes(after, rule.reverse())}
    for _ in range(MAX_CANDIDATES):
        for is_back, search in [*searches.items()]:
            if (outcome := next(search, None)) is None:
                # Nothing unfuses in a convex match, so one end's matches are all that there are.
                if rule.convex and not rule.variables and not is_back:
                    return None
                del searches[is_back]
            elif equivalent(outcome.diagram, before if is_back else after):
                return use_at(outcome.match).reverse() if is_back else use_at(outcome.match)
        if not searches:
            return _use_from_both(before, after, rule) or _use_at_scale(before, after, rule)
    raise LimitError(
        f'The rule "{rule.name}" is past the limit of {MAX_CANDIDATES:,} matches in one step, and none of those gave'
        " its result. Prove a lemma about a smaller part of the diagram."
    )


def _use_from_both(before: Diagram, after: Diagram, rule: Rule) -> Use | None:
    """Where each side has a variable that the other lacks, take values from a match at each end."""
    left, right = rule.lhs.free_symbols, rule.rhs.free_symbols
    if left <= right or right <= left:
        return None
    theirs = dict.fromkeys(tuple(match.values.items()) for match, _ in outcomes(after, rule.reverse()))
    for use, values in islice(product((use_at(match) for match, _ in outcomes(before, rule)), theirs), MAX_CANDIDATES):
        joined: Use = use._replace(values=tuple((dict(values) | dict(use.values)).items()))
        if not fault(before, after, joined):
            return joined
    return None


def _use_at_scale(before: Diagram, after: Diagram, rule: Rule) -> Use | None:
    """No match fixes a variable that is only in a side's scalar, so let that be the whole diagram's."""
    for side, diagram in ((rule.lhs, before), (rule.rhs, after)):
        scalar = side.wiring.scalar
        if not (is_symbolic(scalar) and (values := solve([Constraint(scalar, diagram.wiring.scalar)]))):
            continue
        # The other side may have a pole at that value.
        with suppress(DiagramError):
            for match, _ in islice(outcomes(before, rule.instance(dict(values))), MAX_CANDIDATES):
                use = use_at(match)
                use = use._replace(rule=rule, values=tuple((dict(use.values) | dict(values)).items()))
                if not fault(before, after, use):
                    return use
    return None


def options(before: Diagram, rule: Rule) -> list[Diagram]:
    """List some of the distinct diagrams that a rule could give."""
    found: dict[Hashable, Diagram] = {}
    for match in islice(rule.search(before, tidy_copy(before)), 20 * MAX_OPTIONS):
        diagram = rewritten(tidy_copy(before), match.move)
        found.setdefault(canonical(diagram), diagram)
        if len(found) == MAX_OPTIONS:
            break
    return [*found.values()]
