"""Equality under the laws of cups, caps, swaps, spiders, scalars and sums."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from functools import reduce
from operator import and_
from typing import Literal

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Box, Generator, Word
from cupcap.diagrams.hypergraph import Hypergraph
from cupcap.diagrams.traversal import once, substitute
from cupcap.errors import DiagramError, LimitError
from cupcap.io.collector import uncollected
from cupcap.rewrite.equality.coefficients import OUT_OF_RANGE, agree
from cupcap.rewrite.equality.polynomials import Algebra, Polynomial, add_to
from cupcap.rewrite.equality.regrouping import regrouped
from cupcap.rewrite.node_labels import outline_of

# With this many terms or fewer, expanding is quicker than looking for tensors that tell two diagrams apart.
_FEW_TERMS = 32


@uncollected  # It saves a third of the time at 10,000 boxes on spiders.
def equivalent(a: Diagram, b: Diagram, *, by: Literal["name", "lemma"] = "name") -> bool:
    """Decide whether two diagrams are equal by the laws, and so have the same value for all tensors of all sizes.

    With `by="lemma"`, words are the same if they have one lemma, type and role, as "owl" and "owls" may.

    >>> from cupcap import Box, Spider, Swap, Ty
    >>> n = Ty("n")
    >>> f, g, h = (Box(name, n, n) for name in "fgh")
    >>> equivalent(f @ g >> Spider(n, 2, 1), Swap(n, n) >> g @ f >> Spider(n, 2, 1))
    True
    >>> equivalent((f + g) >> h, (g >> h) + (f >> h)), equivalent(f >> g, g >> f)
    (True, False)
    """
    require_diagrams("equivalent", a, b)
    if by == "lemma":
        a, b = substitute(a, _lemmatised), substitute(b, _lemmatised)
    elif by != "name":
        raise DiagramError(f'equivalent compares words by "name" or by "lemma", not by {by!r}.')
    if a.dom != b.dom or a.cod != b.cod:
        return False
    try:
        return a is b or _Comparison().compare(a, b)
    except OverflowError:
        raise LimitError(OUT_OF_RANGE) from None


def _lemmatised(node: Generator) -> Generator | None:
    if isinstance(node, Box) and isinstance(word := node.undaggered, Word):
        return node.replace(name=word.lemma)
    return None


class _Comparison:
    """One algebra, in which frames have one label if their insides are equivalent."""

    def __init__(self) -> None:
        self.algebra = Algebra(once(self.read_frame))
        # The insides that stand for their like, each with its label: by their types, and then by their monomials.
        self.insides: defaultdict[Hashable, dict[Hashable, list[tuple[Polynomial, object]]]] = defaultdict(dict)

    def compare(self, a: Diagram, b: Diagram) -> bool:
        algebra = self.algebra
        (x, one), (y, other) = algebra.read(a), algebra.read(b)
        if not (x or y) or (agree(x, y) and algebra.are_isomorphic(one, other)):
            return True
        if not algebra.sums:
            return False
        # Expanding one side to the size of the other is not search.
        algebra.budget.left += 40 * sum(monomial.size for monomial in (one, other, *algebra.monomials))
        difference: Polynomial = {}
        for coefficient, monomial in ((x, one), (-y, other)):
            if coefficient:
                add_to(difference, algebra.number(monomial), coefficient)
        return _is_zero(algebra, difference)

    def read_frame(self, frame: Generator) -> Hashable:
        return outline_of(frame), *map(self.read_inside, frame.inside)

    def read_inside(self, diagram: Diagram) -> object:
        """Label a frame's inside. A small one is multiplied out and looked up, and a large one meets all the others."""
        algebra, known = self.algebra, self.insides[diagram.dom, diagram.cod]
        terms = algebra.read_terms([diagram])
        if algebra.cost(terms) > _FEW_TERMS:
            key, rivals = None, [rival for found in known.values() for rival in found]
        else:
            terms = algebra.multiplied_out(terms)
            key = frozenset(terms)
            rivals = known.get(key, []) + known.get(None, [])
        for other, label in rivals:
            difference = terms.copy()
            for number, coefficient in other.items():
                add_to(difference, number, -coefficient)
            if _is_zero(algebra, difference):
                return label
        label = object()
        known.setdefault(key, []).append((terms, label))
        return label


def _is_zero(algebra: Algebra, polynomial: Polynomial) -> bool:
    if algebra.cost(polynomial) > _FEW_TERMS and any(algebra.count_sums(polynomial).values()):
        from cupcap.rewrite.equality.witness import is_surely_nonzero

        if is_surely_nonzero(algebra, polynomial):
            return False
        options = regrouped(algebra, polynomial), polynomial
        polynomial = min(options, key=lambda option: _mismatch(algebra.count_sums(option)))
    return _expands_to_zero(algebra, polynomial)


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


def _cancelling(algebra: Algebra, monomial: Hypergraph, boxes: list[int], rest: Polynomial) -> list[int] | None:
    """Choose, among several occurrences of a sum, one whose expansion meets terms that are already there."""
    return next(([box] for box in boxes if algebra.expand(monomial, [box]).keys() & rest.keys()), None)
