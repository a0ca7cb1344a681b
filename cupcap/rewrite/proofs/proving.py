"""Searching for a proof."""

from collections.abc import Callable, Iterable
from itertools import count
from numbers import Real

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.errors import DiagramError, NoProof
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.proofs.checker import fault
from cupcap.rewrite.proofs.convex.convex_space import convex_space
from cupcap.rewrite.proofs.general_space import GeneralSpace
from cupcap.rewrite.proofs.proof import Proof
from cupcap.rewrite.proofs.search import Allowance, Link, Progress, Search, Spent
from cupcap.rewrite.proofs.stated_step import StatedStep
from cupcap.rewrite.rules.rule import Rule, require_rules

MEGABYTES = 500
# The search among port graphs has this many turns to one of the general search, whose turns are far longer.
_QUICK_TURNS = 60


def prove(
    a: Diagram,
    b: Diagram,
    rules: Iterable[Rule] | None = None,
    seconds: float = 10,
    *,
    progress: Callable[[Progress], object] | None = None,
    megabytes: float = MEGABYTES,
) -> Proof:
    """Find a checked `Proof` that `a` equals `b`, using the rules either way, or raise `NoProof`.

    The search stops after so many `seconds`, or when it holds about so many `megabytes` of diagrams. It calls
    `progress` ten times a second, and an error that is raised there cancels it.

    >>> from cupcap import Box, Ty
    >>> f, g = (Box(name, Ty("n"), Ty("n")) for name in "fg")
    >>> print(prove(g >> f, f >> g, [Rule("square", f >> f, g)]))
      g >> f
    = f >> f >> f  by square, backwards
    = f >> g  by square
    """
    require_diagrams("prove", a, b)
    listed = require_rules("prove", rules, True)
    for name, limit in (("seconds", seconds), ("megabytes", megabytes)):
        if not (isinstance(limit, Real) and float(limit) >= 0):
            raise DiagramError(f"prove needs a number of {name} that is not negative, but it was given {limit!r}.")
    if (a.dom, a.cod) != (b.dom, b.cod):
        raise DiagramError(
            f"prove needs diagrams of one type, but it was given {a.dom} → {a.cod} and {b.dom} → {b.cod}."
        )
    if equivalent(a, b):
        return Proof(a) if a == b else Proof(a).then(b)
    allowance = Allowance(seconds, megabytes, progress)
    try:
        search = _meet(a, b, listed, allowance)
        # A proof that is found at the last moment still gets time to be written out and checked.
        allowance.deadline += max(seconds, 1)
        allowance.bytes = megabytes * 1e6
        space, path = search.space, search.path()
        del search
        return _checked(a, b, space.explain(path), allowance)
    except Spent:
        limit_text = f"the limit of {megabytes:,g} MB" if allowance.bytes < 0 else f"{seconds:,g} s"
        reason = f" within {limit_text}, among {allowance.diagrams:,} diagrams. There may still be one."
        raise NoProof(f"No proof was found{reason}", False, allowance.diagrams) from None


def _meet(a: Diagram, b: Diagram, rules: list[Rule], allowance: Allowance) -> Search:
    """Search among port graphs where the diagrams allow it, and give some of the turns to the general search."""
    quick = convex_space(a, b, rules, allowance)
    searches = [Search(quick, allowance)] if quick else []
    running = [search.run() for search in searches]
    needs_both = quick and not (len(quick.ways) == len(rules) and all(rule.convex for rule in rules))
    for turn in count(1):
        if len(searches) == bool(quick) and not (running and not (needs_both and turn == _QUICK_TURNS)):
            searches.append(Search(GeneralSpace(a, b, rules, allowance), allowance))
            running.append(searches[-1].run())
        if not running:
            break
        run = running[0 if turn % _QUICK_TURNS else -1]
        if not next(run, False):
            running.remove(run)
            for search in searches:
                if search.meeting is not None:
                    return search
                if search.space.is_complete and not all(search.queues):
                    raise _nothing_left(True, allowance.diagrams + 2)
    raise _nothing_left(False, allowance.diagrams + 2)


def _nothing_left(exhaustive: bool, diagrams: int) -> NoProof:
    if exhaustive:
        reason = "The search was exhaustive, so these rules do not prove it. Others may."
    else:
        reason = "Every match was tried, but a proof may use a rule in a way that no match does."
    return NoProof(f"No proof was found. {reason}", exhaustive, diagrams)


def _checked(a: Diagram, b: Diagram, links: list[Link], allowance: Allowance) -> Proof:
    steps: list[StatedStep] = []
    for number, (use, diagram) in enumerate(links, 1):
        before, after = steps[-1].diagram if steps else a, b if number == len(links) else diagram
        if problem := fault(before, after, use):
            raise AssertionError(f'The search took a wrong step by "{use.rule.name}": {problem}.')
        steps.append(StatedStep(before, after, use))
        allowance.tick()
    return Proof(a, steps)
