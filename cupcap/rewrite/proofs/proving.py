"""Searching for a proof."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from math import inf
from numbers import Real
from time import monotonic
from typing import NamedTuple

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.errors import DiagramError, NoProof
from cupcap.rewrite.equality.equivalence import equivalent
from cupcap.rewrite.proofs.best_first import Allowance, Link, Search, SearchProgress, SearchSpace, Spent
from cupcap.rewrite.proofs.checker import division, fault
from cupcap.rewrite.proofs.convex.convex_space import convex_space
from cupcap.rewrite.proofs.distributed_space import DistributedSpace, has_sum
from cupcap.rewrite.proofs.general_space import GeneralSpace
from cupcap.rewrite.proofs.proof import Proof
from cupcap.rewrite.proofs.stated_step import StatedStep
from cupcap.rewrite.rules.near_misses import warn_of_roles
from cupcap.rewrite.rules.repetition import refuse_each
from cupcap.rewrite.rules.rule import Rule, require_rules

MEGABYTES = 500
# What a checked step holds for each of its nodes, as measured.
_CHECKED_BYTES = 450


class _Entrant(NamedTuple):
    """A search that is yet to start: what a step costs it, in boxes, and when and how seldom its turn comes."""

    space: Callable[[], SearchSpace]
    step_cost: float
    first_turn: float
    stride: int


def prove(
    a: Diagram,
    b: Diagram,
    rules: Iterable[Rule] | None = None,
    seconds: float = 10,
    *,
    progress: Callable[[SearchProgress], object] | None = None,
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
    refuse_each(a, b)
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
    for rule, end in product(listed, (a, b)):
        warn_of_roles(rule.name, rule.lhs, end)
    allowance = Allowance(seconds, megabytes, progress)
    reason = "There may still be one."
    try:
        search = _meet(a, b, listed, allowance)
        reason = "The two ends met, but writing out and checking the steps needs more."
        # A proof that is found at the last moment still gets time to be written out and checked.
        allowance.deadline = max(allowance.deadline, monotonic() + max(seconds / 10, 1))
        allowance.bytes = megabytes * 1e6
        space, path = search.space, search.path()
        del search
        links = space.explain(path)
        allowance.bytes = megabytes * 1e6
        return _checked(a, b, links, allowance)
    except Spent:
        limit_text = f"the limit of {megabytes:,g} MB" if allowance.bytes < 0 else f"{seconds:,g} s"
        message = f"No proof was found within {limit_text}, among {allowance.diagrams:,} diagrams. {reason}"
        raise NoProof(message, False, allowance.diagrams) from None


def _meet(a: Diagram, b: Diagram, rules: list[Rule], allowance: Allowance) -> Search:
    """Let the searches take turns, until one meets or is exhaustive."""
    searches: dict[int, tuple[Search, Iterator[bool]]] = {}
    entrants = [*_entrants(a, b, rules, allowance)]
    turns = {number: entrant.first_turn for number, entrant in enumerate(entrants)}
    while turns:
        number = min(turns, key=turns.__getitem__)
        if number not in searches:
            search = Search(entrants[number].space(), allowance, entrants[number].step_cost)
            searches[number] = search, search.run()
        search, run = searches[number]
        turns[number] += entrants[number].stride
        if next(run, False):
            continue
        if search.meeting is not None:
            return search
        if search.space.is_complete:
            raise _nothing_left(True, allowance.diagrams + 2)
        del turns[number]
    raise _nothing_left(False, allowance.diagrams + 2)


def _entrants(a: Diagram, b: Diagram, rules: list[Rule], allowance: Allowance) -> Iterator[_Entrant]:
    """Port graphs are searched twice over, for long ways through small diagrams and for short ways through large ones.

    The general search has far longer turns. It has fewer the less it can add, and comes last if every rule is convex.
    """
    general = partial(GeneralSpace, a, b, rules, allowance)
    quick = convex_space(a, b, rules, allowance)
    if any(map(has_sum, (a, b, *[side for rule in rules for side in (rule.lhs, rule.rhs)]))):
        yield _Entrant(partial(DistributedSpace, a, b, rules, allowance), 1, 1, 10 if quick else 1)
    if not (quick and quick.readable):
        yield _Entrant(general, 1, 0, 1)
        return
    yield _Entrant(lambda: quick, 0.5, 0, 1)
    yield _Entrant(lambda: quick, 2.5, 200, 1)
    stride = 60 if quick.readable == len(rules) else 10
    yield _Entrant(general, 1, inf if quick.has_all_rules else stride, stride)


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
        allowance.tick(_CHECKED_BYTES * len(after.net.nodes))
    if found := division(proof := Proof(a, steps)):
        raise NoProof(f"No proof was found but one that {found[1]}. There may still be one.", False, allowance.diagrams)
    return proof
