"""Equality under the laws of cups, caps, swaps, spiders, scalars and sums."""

from collections import Counter

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.errors import LimitError
from cupcap.rewrite.isomorphism import Monomial, isomorphic
from cupcap.rewrite.polynomials import Algebra, Polynomial, add_to, agree

# With this many terms or fewer, expanding is quicker than looking for tensors that tell two diagrams apart.
_FEW_TERMS = 32


def equivalent(a: Diagram, b: Diagram) -> bool:
    """Decide whether two diagrams are equal by the laws, and so have the same value for all tensors of all sizes.

    >>> from cupcap import Box, Spider, Swap, Ty
    >>> n = Ty("n")
    >>> f, g, h = (Box(name, n, n) for name in "fgh")
    >>> equivalent(f @ g >> Spider(n, 2, 1), Swap(n, n) >> g @ f >> Spider(n, 2, 1))
    True
    >>> equivalent((f + g) >> h, (g >> h) + (f >> h)), equivalent(f >> g, g >> f)
    (True, False)
    """
    require_diagrams("equivalent", a, b)
    if a.dom != b.dom or a.cod != b.cod:
        return False
    try:
        return a is b or _compare(a, b)
    except OverflowError:
        raise LimitError("The scalars of these diagrams multiply to a number that a float cannot hold.") from None


def _compare(a: Diagram, b: Diagram) -> bool:
    algebra = Algebra()
    (x, one), (y, other) = algebra.read(a), algebra.read(b)
    if not (x or y) or (agree(x, y) and isomorphic(one, other, algebra.budget)):
        return True
    if not algebra.sums:
        return False
    # Brackets add no terms, so opening them once is not search.
    algebra.budget.left += 20 * sum(len(m.types) + len(m.legs) for m in (one, other, *algebra.monomials))
    difference: Polynomial = {}
    for coefficient, monomial in ((x, one), (-y, other)):
        if coefficient:
            add_to(difference, algebra.number(monomial), coefficient)
    if _is_large(algebra, difference):
        from cupcap.rewrite.witness import is_surely_nonzero

        if is_surely_nonzero(algebra, difference):
            return False
    return _expands_to_zero(algebra, difference)


def _is_large(algebra: Algebra, polynomial: Polynomial) -> bool:
    """Whether expanding everything would open many sums or make many terms."""
    costs: dict[int, int] = {}

    def cost(terms: Polynomial) -> int:
        total = 1
        for number in terms:
            product = 1
            for label in algebra.monomials[number].labels:
                product = min(product * costs.get(label, 1), _FEW_TERMS)
            total += product
        return total

    for label, terms in algebra.sums.items():
        costs[label] = cost(terms)
    return cost(polynomial) > _FEW_TERMS


def _expands_to_zero(algebra: Algebra, polynomial: Polynomial) -> bool:
    """Expand sums a few at a time, cancelling like terms on the way. Those that every term has are left till last."""
    hopeful = True
    while polynomial:
        counts = {number: _sums_in(algebra, algebra.monomials[number]) for number in polynomial}
        algebra.budget.spend(sum(len(count) + 1 for count in counts.values()))
        labels = set().union(*counts.values())
        if not labels:
            return False
        uneven = {label for label in labels if len({count[label] for count in counts.values()}) > 1} or labels
        chosen = {label for label in uneven if len(algebra.sums[label]) == 1} or {max(uneven)}
        # Only the terms that have the most of them are expanded, since those may then cancel the rest.
        weights = {number: sum(count[label] for label in chosen & count.keys()) for number, count in counts.items()}
        most = max(weights.values())
        for number in [number for number, weight in weights.items() if weight == most]:
            if factor := polynomial.pop(number, 0):
                monomial = algebra.monomials[number]
                boxes = [box for box, label in enumerate(monomial.labels) if label in chosen]
                if len(algebra.sums[min(chosen)]) > 1:
                    cancelling = _cancelling(algebra, monomial, boxes, polynomial) if hopeful else None
                    hopeful, boxes = bool(cancelling), cancelling or boxes[:1]
                for term, coefficient in algebra.expand(monomial, boxes).items():
                    add_to(polynomial, term, factor * coefficient)
    return True


def _sums_in(algebra: Algebra, monomial: Monomial) -> Counter[int]:
    return Counter(filter(algebra.sums.__contains__, monomial.labels))


def _cancelling(algebra: Algebra, monomial: Monomial, boxes: list[int], rest: Polynomial) -> list[int] | None:
    """Choose, among several occurrences of a sum, one whose expansion meets terms that are already there."""
    if len(boxes) == 1:
        return boxes
    return next(([box] for box in boxes if algebra.expand(monomial, [box]).keys() & rest.keys()), None)
