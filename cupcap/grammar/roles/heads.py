"""What a type says by itself: which leg gives its result, and whether it modifies, coordinates or makes a clause."""

import re
from functools import lru_cache
from itertools import accumulate

from cupcap.diagrams.types import UNIT, Ty

N, S = Ty("n"), Ty("s")
VP = N.r @ S


@lru_cache(maxsize=1 << 12)
def head_leg(ty: Ty) -> int:
    """Find the result: the plain leg that best has right adjoints to its left, and left adjoints to its right.

    >>> head_leg(Ty.parse("s.r @ n.r.r @ n.r @ s @ n.l"))
    3
    """
    if x := conjunct(ty):
        return len(x) + head_leg(x)
    zs = [wire.z for wire in ty]
    misplaced = list(accumulate([(z < 0) - (z > 0) if z % 2 else 0 for z in zs]))
    return min(range(len(zs)), key=lambda leg: (zs[leg] != 0, zs[leg] % 2, misplaced[leg]), default=0)


@lru_cache(maxsize=1 << 12)
def conjunct(ty: Ty) -> Ty:
    """Return `x` if a type is `x.r @ x @ x.l`, and otherwise the unit."""
    x = ty[len(ty) // 3 : 2 * (len(ty) // 3)]
    return x if x.r @ x @ x.l == ty else UNIT


@lru_cache(maxsize=1 << 12)
def is_modifier(ty: Ty) -> bool:
    """Whether a type is `x @ x.l` or `x.r @ x`."""
    half = len(ty) // 2
    return half > 0 and ty[half:] == ty[:half].l


@lru_cache(maxsize=1 << 12)
def is_clause(wire: Ty) -> bool:
    """Whether a wire is `s`, or a variety of it in a finer lexicon.

    >>> [is_clause(Ty(name)) for name in ("s", "s1", "S[dcl]", "q", "sentence", "subject")]
    [True, True, True, True, True, False]
    """
    return bool(re.match(r"(s|q|sent|sentence)(?![a-z])", wire.name, re.IGNORECASE))


def host_span(ty: Ty, hosts: list[int] | None = None) -> range | None:
    """Find the legs that make a word a modifier: those around the given inputs, or else the widest such run."""
    # Lexicons often have several types of noun, as in the determiner `np @ n.l`.
    wires = [(is_clause(wire), wire.z) for wire in ty]
    best = None
    for middle in range(1, len(wires)):
        reach, most = 0, min(middle, len(wires) - middle)
        while reach < most and wires[middle - 1 - reach] == (wires[middle + reach][0], wires[middle + reach][1] + 1):
            reach += 1
        if hosts is None:
            if 2 * reach > len(best or ()):
                best = range(middle - reach, middle + reach)
        elif 0 < len(hosts) <= reach and middle - len(hosts) <= hosts[0] and hosts[-1] < middle + len(hosts):
            return range(middle - len(hosts), middle + len(hosts))
    return best
