"""The other scopes of a proposition. Quantifiers and negations change places within a clause, and never leave it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice, permutations, product

from cupcap.errors import LimitError
from cupcap.semantics.truth.first_order import Connected, Negated, Proposition, Quantified

MAX_SCOPES = 200

Operator = Negated | Quantified


def scopes(proposition: Proposition) -> list[Proposition]:
    """List every order of each clause's quantifiers and negations, starting with the one given."""
    found = [*islice(_scopes(proposition), MAX_SCOPES + 1)]
    if len(found) > MAX_SCOPES:
        raise LimitError(f"This has more than {MAX_SCOPES} orders of scope, which is the limit. Ask for less at once.")
    return found


def _scopes(proposition: Proposition) -> Iterator[Proposition]:
    if isinstance(proposition, Connected):
        yield from (replace(proposition, parts=parts) for parts in product(*map(scopes, proposition.parts)))
        return
    choices: list[list[Operator]] = []
    while isinstance(proposition, Operator):
        if isinstance(proposition, Quantified):
            choices.append([replace(proposition, restrictor=other) for other in scopes(proposition.restrictor)])
        else:
            choices.append([proposition])
        proposition = proposition.body
    cores = scopes(proposition) if choices else [proposition]
    for order, operators, core in product(_orders([first for first, *_ in choices]), product(*choices), cores):
        for at in reversed(order):
            core = replace(operators[at], body=core)
        yield core


def _orders(operators: Sequence[Operator]) -> list[tuple[int, ...]]:
    """List the orders that leave no variable unbound, and differ by more than a swap of two that commute."""
    if len(operators) > 7:
        raise LimitError(f"A clause with {len(operators)} quantifiers and negations has too many orders of scope.")

    def sort(at: int) -> str | int:
        operator = operators[at]
        if isinstance(operator, Negated):
            return "not"
        return operator.quantifier if operator.quantifier in ("some", "every") else at

    def binds(order: tuple[int, ...]) -> bool:
        ordered = [operator for at in order if isinstance(operator := operators[at], Quantified)]
        return not any(b.variable in a.restrictor.free for at, a in enumerate(ordered, 1) for b in ordered[at:])

    # "The" has the same meaning wherever it stands, or else takes the place that the grammar gave it.
    movable = [at for at, operator in enumerate(operators) if getattr(operator, "quantifier", "") != "the"]
    distinct: dict[tuple[frozenset[int], ...], tuple[int, ...]] = {}
    for moved in permutations(movable):
        places = dict(zip(movable, moved, strict=True))
        if binds(order := tuple(places.get(at, at) for at in range(len(operators)))):
            distinct.setdefault(tuple(frozenset(run) for _, run in groupby(order, sort)), order)
    return [*distinct.values()]
