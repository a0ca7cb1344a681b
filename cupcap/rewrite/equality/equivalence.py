"""Equality under the laws of cups, caps, swaps, spiders, scalars and sums."""

from collections import Counter
from functools import reduce
from operator import and_

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.errors import LimitError
from cupcap.io.collector import uncollected
from cupcap.rewrite.equality.isomorphism import isomorphic
from cupcap.rewrite.equality.monomials import Monomial
from cupcap.rewrite.equality.polynomials import Algebra, Polynomial, add_to, agree
from cupcap.rewrite.equality.regrouping import regrouped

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


@uncollected
def _compare(a: Diagram, b: Diagram) -> bool:
    algebra = Algebra()
    (x, one), (y, other) = algebra.read(a), algebra.read(b)
    if not (x or y) or (agree(x, y) and isomorphic(one, other, algebra.budget)):
        return True
    if not algebra.sums:
        return False
    # Expanding one side to the size of the other is not search.
    algebra.budget.left += 40 * sum(monomial.size for monomial in (one, other, *algebra.monomials))
    difference: Polynomial = {}
    for coefficient, monomial in ((x, one), (-y, other)):
        if coefficient:
            add_to(difference, algebra.number(monomial), coefficient)
    if _is_large(algebra, difference):
        from cupcap.rewrite.equality.witness import is_surely_nonzero

        if is_surely_nonzero(algebra, difference):
            return False
        options = regrouped(algebra, difference), difference
        difference = min(options, key=lambda option: _mismatch(algebra.count_sums(option)))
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
        counts = algebra.count_sums(polynomial)
        if not (most := _uneven(counts) or next(iter(counts.values()))):
            return False
        # Outer sums go first, and only in the terms that have most of them, since those may then cancel the rest.
        depth = max(algebra.depths[label] for label in most)
        for number, count in counts.items():
            due = {
                label for label, times in count.items() if most.get(label) == times and algebra.depths[label] == depth
            }
            if not (due and (factor := polynomial.pop(number, 0))):
                continue
            monomial, brackets = algebra.monomials[number], {label for label in due if len(algebra.sums[label]) == 1}
            chosen = brackets or {max(due)}
            boxes = [box for box, label in enumerate(monomial.labels) if label in chosen]
            if not brackets and len(boxes) > 1:
                cancelling = _cancelling(algebra, monomial, boxes, polynomial) if hopeful else None
                hopeful, boxes = bool(cancelling), cancelling or boxes[:1]
            for term, coefficient in algebra.expand(monomial, boxes).items():
                add_to(polynomial, term, factor * coefficient)
    return True


def _uneven(counts: dict[int, Counter[int]]) -> dict[int, int]:
    """Return the sums that some terms have more of than others, each with the most that any has."""
    tallies = Counter(pair for count in counts.values() for pair in count.items())
    return {label: times for (label, times), terms in sorted(tallies.items()) if terms < len(counts)}


def _mismatch(counts: dict[int, Counter[int]]) -> int:
    """How many occurrences of sums are not shared by all the terms."""
    shared = reduce(and_, counts.values()) if counts else Counter()
    return sum((count - shared).total() for count in counts.values())


def _cancelling(algebra: Algebra, monomial: Monomial, boxes: list[int], rest: Polynomial) -> list[int] | None:
    """Choose, among several occurrences of a sum, one whose expansion meets terms that are already there."""
    return next(([box] for box in boxes if algebra.expand(monomial, [box]).keys() & rest.keys()), None)
