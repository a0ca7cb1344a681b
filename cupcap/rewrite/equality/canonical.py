"""A key that diagrams share if they are equal by the laws."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators import Generator, Sum
from cupcap.diagrams.hypergraph import Hypergraph
from cupcap.diagrams.traversal import once
from cupcap.errors import LimitError
from cupcap.io.collector import uncollected
from cupcap.rewrite.equality.coefficients import OUT_OF_RANGE, Coefficient, agree, coefficient_of
from cupcap.rewrite.equality.labelling import canonical_code
from cupcap.rewrite.equality.polynomials import Polynomial, add_to
from cupcap.rewrite.equality.refinement import Budget
from cupcap.rewrite.fusion import fuse_spiders
from cupcap.rewrite.node_labels import SYMMETRIC, SpiderLabel, label_of, outline_of

# Labels have no order of their own, so their hashes give one. Unequal labels with one hash keep the order of arrival.
_TIED: dict[Hashable, int] = {}


class CanonicalKey:
    """A wiring in its canonical order, and its scalar. Floats agree up to rounding, so the hash leaves them out."""

    __slots__ = ("_hash", "_scalar", "_wiring")

    def __init__(self, wiring: Hashable, scalar: Coefficient) -> None:
        self._wiring, self._scalar, self._hash = wiring, scalar, hash(wiring)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, CanonicalKey):
            return NotImplemented
        try:
            if self._hash != other._hash or not agree(self._scalar, other._scalar):
                return False
        except OverflowError:
            # A whole number that no float can hold agrees with none.
            return False
        if self._wiring is not other._wiring and self._wiring != other._wiring:
            return False
        # Sharing the wiring means that a diagram which frames repeat is compared once.
        other._wiring = self._wiring
        return True

    def __repr__(self) -> str:
        return f"<canonical key {self._hash & 0xFFFFFFFF:08x}>"


@uncollected  # It pays as it does in `equivalent`.
def canonical(diagram: Diagram) -> Hashable:
    """Return a key that diagrams without sums share just when they are `equivalent`. It holds within one process.

    Diagrams with sums that share a key are equivalent, but their sums are not multiplied out to find more that are.

    >>> from cupcap import Spider, Ty, Word
    >>> n = Ty("n")
    >>> a, b = Word("a", n), Word("b", n)
    >>> len({canonical(d) for d in (a @ b >> Spider(n, 2, 1), b @ a >> Spider(n, 2, 1), a @ b, b @ a)})
    3
    """
    if not isinstance(diagram, Diagram):
        require_diagrams("canonical", diagram)
    budget = Budget()

    @once
    def read_holder(holder: Generator) -> Hashable:
        keys = [_key(inner, read_holder, budget) for inner in holder.inside]
        return outline_of(holder), frozenset(Counter(keys).items()) if isinstance(holder, Sum) else tuple(keys)

    try:
        return _key(diagram, read_holder, budget)
    except OverflowError:
        raise LimitError(OUT_OF_RANGE) from None


def canonical_sum(terms: Iterable[Diagram]) -> Hashable:
    """Return a key for the sum of some diagrams of one type, with like terms collected."""
    numbers: dict[Hashable, int] = {}
    totals: Polynomial = {}
    for key in map(canonical, terms):
        assert isinstance(key, CanonicalKey)
        if key._scalar:
            add_to(totals, numbers.setdefault(key._wiring, len(numbers)), key._scalar)
    return frozenset(CanonicalKey(wiring, totals[number]) for wiring, number in numbers.items() if number in totals)


def _key(diagram: Diagram, read_holder: Callable[[Generator], Hashable], budget: Budget) -> CanonicalKey:
    wiring, scalar = diagram.wiring, coefficient_of(diagram)
    if not scalar:
        return CanonicalKey((diagram.dom, diagram.cod), 0)
    types, boundary, legs, _, _ = wiring.shape
    found = tuple([label_of(box, read_holder) for box in wiring.boxes])
    if SpiderLabel in map(type, found):
        types, boundary, legs, found, _ = fuse_spiders(Hypergraph(types, boundary, legs, found))[0]
    labels = _in_order(found)
    numbers = {label: number for number, label in enumerate(labels)}
    marks = {number: label.marks for number, label in enumerate(labels) if isinstance(label, SYMMETRIC)}
    code = canonical_code(Hypergraph(types, boundary, legs, tuple(map(numbers.__getitem__, found))), marks, budget)
    return CanonicalKey((diagram.dom, diagram.cod, tuple(labels), code), scalar)


def _in_order(labels: Iterable[Hashable]) -> list[Hashable]:
    """List the distinct labels in an order that every diagram agrees on."""
    distinct = set(labels)
    by_hash = {hash(label): label for label in distinct}
    if len(by_hash) == len(distinct):
        return [by_hash[number] for number in sorted(by_hash)]
    counts = Counter(map(hash, distinct))
    ranks = {label: _TIED.setdefault(label, len(_TIED)) for label in distinct if counts[hash(label)] > 1}
    return sorted(distinct, key=lambda label: (hash(label), ranks.get(label, 0)))
