"""Pregroup types: rows of wires, each an iterated adjoint of a basic type."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from numbers import Integral
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

from cupcap.diagrams.notation import Form, pregroup, read_form
from cupcap.errors import DiagramError, LimitError

MAX_WIRES = 10_000_000
MAX_ADJOINTS = 10_000

# Types up to this width are interned, so that comparing and hashing them goes by identity.
_NARROW = 32
_interned: WeakValueDictionary[tuple[Any, ...], Ty] = WeakValueDictionary()
_interning = Lock()


class Ty:
    """A pregroup type. `Ty("n")` is a basic type, `Ty()` the unit, and `@` puts types side by side.

    Iterating over a type gives its wires, which are types of length one.

    >>> n, s = Ty("n"), Ty("s")
    >>> print((n.r @ s).l)
    s.l @ n
    >>> [(wire.name, wire.z) for wire in n.r @ s @ n.l.l]
    [('n', 1), ('s', 0), ('n', -2)]
    """

    _wires: tuple[Ty, ...]
    _width: int
    _name: str
    _z: int
    _rank: int
    _is_doubled: bool

    def __new__(cls, *names: str) -> Ty:
        for name in names:
            if not isinstance(name, str) or not name.strip():
                raise DiagramError(f'A basic type needs a name, such as Ty("n"), but it was given {name!r}.')
        return _named(names)

    @staticmethod
    def parse(text: str) -> Ty:
        """Read a type such as `n.r @ s @ n.l`, in any notation.

        >>> Ty.parse("nʳ · s · nˡ") == Ty.parse("(n -> s) <- n")
        True
        >>> print(Ty.parse("(n @ s.l).l"))
        s.l.l @ n.l
        """
        return pregroup(parse_form(text))

    @staticmethod
    def bond(rank: int) -> Ty:
        """Return the wire that joins a tensor's factors. It prints as `k3` at rank 3, but is not `Ty("k3")`."""
        if not isinstance(rank, Integral) or rank < 1:
            raise DiagramError(f"A bond's rank is a whole number from 1 up, not {rank!r}.")
        return _wire(f"k{rank}", 0, int(rank), False)

    @staticmethod
    def join(types: Iterable[Ty]) -> Ty:
        """Put any number of types side by side."""
        try:
            return _row(tuple([wire for ty in types for wire in ty.wires]))
        except AttributeError as error:
            if error.name == "wires":
                require_types("Ty.join", error.obj)
            raise

    @property
    def wires(self) -> tuple[Ty, ...]:
        """The wires, from left to right."""
        return self._wires

    @property
    def name(self) -> str:
        """The name of a single wire's basic type."""
        return self._single()._name

    @property
    def z(self) -> int:
        """How many right adjoints a single wire has; left adjoints count as negative."""
        return self._single()._z

    @property
    def rank(self) -> int | None:
        """The rank of a single wire that is a bond, and `None` for any other."""
        return self._single()._rank or None

    @property
    def is_doubled(self) -> bool:
        """Whether a single wire is a thick one, which carries density matrices."""
        return self._single()._is_doubled

    @cached_property
    def doubled(self) -> Ty:
        """This type with every wire thick.

        >>> print(Ty.parse("n.r @ s").doubled)
        double(n).r @ double(s)
        """
        return _row(tuple([_wire(wire._name, wire._z, wire._rank, True) for wire in self.wires]))

    @cached_property
    def undoubled(self) -> Ty:
        """This type with every wire thin."""
        return _row(tuple([_wire(wire._name, wire._z, wire._rank, False) for wire in self.wires]))

    @cached_property
    def base(self) -> Ty:
        """This type without its adjoints."""
        return _row(tuple([_wire(wire._name, 0, wire._rank, wire._is_doubled) for wire in self.wires]))

    @cached_property
    def l(self) -> Ty:  # noqa: E743
        """The left adjoint."""
        return self.adjoint(-1)

    @cached_property
    def r(self) -> Ty:
        """The right adjoint."""
        return self.adjoint(1)

    def adjoint(self, z: int) -> Ty:
        """Take the right adjoint `z` times, or the left one if `z` is negative. Each time reverses the wires."""
        if not isinstance(z, (int, Integral)):
            raise DiagramError(f"An adjoint is taken a whole number of times, not {z!r}.")
        wires = self.wires[:: -1 if z % 2 else 1]
        return _row(tuple([_wire(wire._name, wire._z + int(z), wire._rank, wire._is_doubled) for wire in wires]))

    def _single(self) -> Ty:
        if self._width != 1:
            raise DiagramError(f"Expected a single wire, but {self} has {self._width}.")
        return self

    def __matmul__(self, other: Ty) -> Ty:
        return concat(self, other) if isinstance(other, Ty) else NotImplemented

    def __pow__(self, times: int) -> Ty:
        if not isinstance(times, (int, Integral)) or times < 0:
            raise DiagramError(f"A type repeats a whole number of times, not {times!r}.")
        _check_width(self._width * int(times))
        return _row(self.wires * int(times))

    def __len__(self) -> int:
        return self._width

    def __iter__(self) -> Iterator[Ty]:
        return iter(self.wires)

    def __getitem__(self, index: int | slice) -> Ty:
        return _row(self.wires[index]) if isinstance(index, slice) else self.wires[index]

    def __str__(self) -> str:
        return self._spell(lambda wire: wire._name) or "Ty()"

    def __repr__(self) -> str:
        if self._width > _NARROW:
            return f"Ty.join({list(self.wires)})"
        return self._spell(lambda wire: f"Ty.bond({wire._rank})" if wire._rank else f"Ty({wire._name!r})") or "Ty()"

    def _spell(self, basic: Callable[[Ty], str]) -> str:
        return " @ ".join(
            (f"double({basic(wire)})" if wire._is_doubled else basic(wire)) + ".r" * wire._z + ".l" * -wire._z
            for wire in self.wires
        )

    def __reduce__(self) -> tuple[Any, ...]:
        if self._width == 1:
            return _wire, (self._name, self._z, self._rank, self._is_doubled)
        return _row, (self.wires,)


class _WideTy(Ty):
    """A type too wide to intern. It lists its wires only when asked, so that `@` takes constant time."""

    _halves: tuple[Ty, ...] = ()

    @property
    def wires(self) -> tuple[Ty, ...]:
        if self._halves:
            wires: list[Ty] = []
            pending: list[Ty] = [self]
            while pending:
                ty = pending.pop()
                if isinstance(ty, _WideTy) and (halves := ty._halves):
                    pending += halves[::-1]
                else:
                    wires += ty._wires
            self._wires, self._halves = tuple(wires), ()
        return self._wires

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _WideTy) and self._width == other._width and self.wires == other.wires

    def __hash__(self) -> int:
        return hash(self.wires)


def concat(left: Ty, right: Ty) -> Ty:
    """Return `left @ right`, for callers that know both to be types."""
    if not right._width:
        return left
    if not left._width:
        return right
    width = left._width + right._width
    if width <= _NARROW:
        return _concat_narrow(left, right)
    _check_width(width)
    wide = object.__new__(_WideTy)
    wide._width, wide._halves = width, (left, right)
    return wide


def parse_form(text: str) -> Form:
    """Read a type, and keep its arrows."""
    return read_form(text, Ty)


def require_types(owner: str, *types: object) -> None:
    """Refuse anything that is not a type, in the name of whatever was given it."""
    for ty in types:
        if not isinstance(ty, Ty):
            advice = f" Write Ty.parse({ty!r})." if isinstance(ty, str) else ""
            if peer := peer_of(type(ty)):
                advice = f" That is from {peer}: use cupcap.Ty."
            raise DiagramError(f"{owner} needs a Ty, but it was given {ty!r}.{advice}")


def peer_of(cls: type) -> str | None:
    """Name the library that a class is from, if it is one whose classes are called what ours are."""
    package = cls.__module__.partition(".")[0]
    return package if package in ("discopy", "lambeq") else None


def _check_width(width: int) -> None:
    if width > MAX_WIRES:
        raise LimitError(f"A type of {width:,} wires is past the limit of {MAX_WIRES:,}.")


@lru_cache(maxsize=1 << 14)
def _concat_narrow(left: Ty, right: Ty) -> Ty:
    return _row(left._wires + right._wires)


@lru_cache(maxsize=1 << 10)
def _named(names: tuple[str, ...]) -> Ty:
    for name in names:
        if re.search(r" @ |\.[lr]$", name):
            raise DiagramError(f"{name!r} is not the name of one basic type. Write Ty.parse({name!r}).")
    return _row(tuple([_wire(str(name), 0, 0, False) for name in names]))


@lru_cache(maxsize=1 << 12)
def _wire(name: str, z: int, rank: int, is_doubled: bool) -> Ty:
    if abs(z) > MAX_ADJOINTS:
        raise LimitError(f"{abs(z):,} adjoints on {name} are past the limit of {MAX_ADJOINTS:,}.")
    wire = object.__new__(Ty)
    wire._wires, wire._width = (wire,), 1
    wire._name, wire._z, wire._rank, wire._is_doubled = fields = name, z, rank, is_doubled
    with _interning:
        return _interned.setdefault(fields, wire)


def _row(wires: tuple[Ty, ...]) -> Ty:
    if len(wires) == 1:
        return wires[0]
    return _narrow_row(wires) if len(wires) <= _NARROW else _new_row(_WideTy, wires)


@lru_cache(maxsize=1 << 14)
def _narrow_row(wires: tuple[Ty, ...]) -> Ty:
    with _interning:
        return _interned.setdefault(wires, _new_row(Ty, wires))


def _new_row(cls: type[Ty], wires: tuple[Ty, ...]) -> Ty:
    row = object.__new__(cls)
    row._wires, row._width = wires, len(wires)
    return row


UNIT = Ty()
