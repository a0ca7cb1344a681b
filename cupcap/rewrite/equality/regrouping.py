"""Grouping the factors of products alike, so that two products of many sums can meet without being multiplied out."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import islice
from operator import or_

from cupcap.diagrams.hypergraph import Hypergraph
from cupcap.rewrite.equality.factoring import LARGE, Factoring, Scaled, filled
from cupcap.rewrite.equality.monomials import excerpt
from cupcap.rewrite.equality.polynomials import Algebra, Polynomial, add_to

# How many groups of neighbours round one sum are tried, and in how many products at most.
_MOST_GROUPS = _MOST_PRODUCTS = 100


def regrouped(algebra: Algebra, polynomial: Polynomial) -> Polynomial:
    """Standardise each sum. Then, where one product has a sum that another has in factors, multiply those out."""
    factoring = Factoring(algebra)
    polynomial = factoring.substituted(polynomial)
    if not 1 < len(polynomial) <= _MOST_PRODUCTS:
        return polynomial
    counts = algebra.count_sums(polynomial)
    most = reduce(or_, counts.values())
    result: Polynomial = {}
    for number, coefficient in polynomial.items():
        factor, monomial = _Gathering(factoring, algebra.monomials[number], most - counts[number]).result()
        add_to(result, algebra.number(monomial), factor * coefficient)
    return result


class _Gathering:
    """Replaces groups of a product's neighbouring boxes by the `wanted` sums that they multiply out to."""

    def __init__(self, factoring: Factoring, product: Hypergraph, wanted: Counter[int]) -> None:
        self.factoring, self.product, self.wanted = factoring, product, wanted
        contents = {factoring.content([label]) for label in wanted} - {LARGE}
        # Like terms may have been collected, so their count says nothing.
        self.targets = {(content.degree, content.boxes) for content in contents}
        self.degree = max((content.degree for content in contents), default=0)
        self.free, self.open = set(range(len(product.legs))), set(product.boundary)
        self.members: defaultdict[int, list[int]] = defaultdict(list)
        for box, classes in enumerate(product.legs):
            for joined in classes:
                self.members[joined].append(box)
        self.tried: dict[Hypergraph, Scaled] = {}

    def result(self) -> Scaled:
        product, legs = self.product, [*self.product.legs]
        forms: dict[int, Scaled] = {}
        for seed, label in enumerate(product.labels):
            if seed in self.free and label in self.factoring.algebra.sums and (found := self.gather(seed)):
                legs[seed], forms[seed] = found
        kept = sorted([*self.free, *forms])
        outer = excerpt(product._replace(legs=tuple(legs)), kept, product.boundary, product.loops())
        return filled(outer, {at: forms[box] for at, box in enumerate(kept) if box in forms})

    def gather(self, seed: int) -> tuple[tuple[int, ...], Scaled] | None:
        """Take the first group round a sum that gives a wanted one. Return the classes on its edge, and its form."""
        for group, fits in islice(self.groups(seed), _MOST_GROUPS):
            if not fits:
                continue
            inside = Counter(joined for box in group for joined in self.product.legs[box])
            edge = tuple(at for at, count in inside.items() if at in self.open or count < len(self.members[at]))
            if (part := excerpt(self.product, group, edge)) not in self.tried:
                self.tried[part] = self.factoring.standardise({self.factoring.algebra.number(part): 1})
            if found := [label for label in self.tried[part][1].labels if self.wanted[label] > 0]:
                self.wanted.subtract(found)
                self.free.difference_update(group)
                return edge, self.tried[part]
        return None

    def groups(self, seed: int) -> Iterator[tuple[list[int], bool]]:
        """Yield connected groups of free boxes round a seed, smallest first, and whether each has a target's boxes."""
        groups, seen = [[seed]], set()
        for group in groups:
            content = self.factoring.content([self.product.labels[box] for box in group])
            yield group, len(group) > 1 and (content.degree, content.boxes) in self.targets
            if content.degree >= self.degree or len(groups) > _MOST_GROUPS:
                continue
            for joined in {joined for box in group for joined in self.product.legs[box]}:
                for box in islice(self.members[joined], _MOST_GROUPS):
                    if box in self.free and box not in group and (larger := frozenset([*group, box])) not in seen:
                        seen.add(larger)
                        groups.append([*group, box])
