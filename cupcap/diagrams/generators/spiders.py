"""Spiders: the plain one, which a wiring dissolves, and those with a colour or a phase, which it keeps.

A colour is an orthonormal basis b₀, b₁, …, and its spider is Σₖ wₖ |bₖ…bₖ⟩⟨bₖ…bₖ|, where w₀ is 1 and every other wₖ is
e^(iπ·phase). "Z" is the standard basis and "X" the Fourier one, so on a wire of size 2 these are PyZX's spiders.

>>> q = Ty("q")
>>> Spider(q, 1, 2, "Z") == Spider(q, 1, 2) != Spider(q, 1, 2, "X")
True
>>> Spider(q, 1, 2, "X", 0.5).dagger() == Spider(q, 2, 1, "X", 1.5)
True
"""

from __future__ import annotations

import cmath
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, ClassVar

from cupcap.diagrams.assembly import Part
from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.generators.bases import basis_of
from cupcap.diagrams.generators.protocol import Generator
from cupcap.diagrams.generators.routing import Routing
from cupcap.diagrams.kinds import KINDS
from cupcap.diagrams.net import Net
from cupcap.diagrams.parameters import Parameter, Values, is_symbolic, parameter, spell_parameter, substituted
from cupcap.diagrams.printing import Speller
from cupcap.diagrams.types import UNIT, Ty, require_types
from cupcap.errors import DiagramError

# Rounding would leave these a little off, and make a real diagram complex.
_EXACT_UNITS = {Fraction(0): 1.0, Fraction(1, 2): 1j, Fraction(1): -1.0, Fraction(3, 2): -1j}


class Spider(Routing):
    """A Frobenius spider, which makes all its legs carry one index. It covers Δ (1, 2), ι (1, 0), μ (2, 1), ζ (0, 1).

    The `phase` is in half turns, as in PyZX. The `colour` names the basis: `"Z"` is that of the plain spider, and `"X"`
    is the Fourier basis. On a compound type there is one spider for each wire.

    >>> print(Spider(Ty("n"), 2, 1).dom)
    n @ n
    >>> print(Spider(Ty("q"), 1, 2, "X", 0.5).conjugate())
    Spider(q, 1, 2, 'X', -0.5)
    """

    kind = "spider"
    defaults: ClassVar[Mapping[str, Any]] = {"type": None, "colour": None, "phase": 0, "conjugate": False}
    outline = "dot"
    _type: Ty
    _colour: str | None
    _phase: Parameter
    _turns: Parameter
    _is_conjugate: bool

    def __new__(cls, type: Ty, n_in: int, n_out: int, colour: str | None = None, phase: Parameter = 0) -> Spider:
        try:
            return _spider(type, n_in, n_out, colour, phase)  # type: ignore[return-value]
        except TypeError:
            require_types("Spider", type)
            _checked(colour, phase)
            raise DiagramError(f"A spider has whole numbers of legs, not {n_in!r} and {n_out!r}.") from None

    @staticmethod
    def between(dom: Ty, cod: Ty, colour: str | None = None, phase: Parameter = 0) -> Generator:
        """Return the spider whose legs are any adjoints of one basic type.

        >>> n = Ty("n")
        >>> print(Spider.between(Ty(), n.r @ n @ n.l))
        Spider.between(Ty(), n.r @ n @ n.l)
        """
        if not (isinstance(dom, Ty) and isinstance(cod, Ty)):
            require_types("Spider.between", dom, cod)
        if colour is None and type(phase) is int and not phase:
            return _plain_between(dom, cod)
        return _node(dom, cod, _base_of(dom, cod), *_checked(colour, phase))

    @property
    def type(self) -> Ty:
        """The basic type of the legs."""
        return self._type

    @property
    def colour(self) -> str | None:
        """The colour as it was given. `None` is the same as `"Z"`."""
        return self._colour

    @property
    def phase(self) -> Parameter:
        """The phase in half turns, as it was given."""
        return self._phase

    @property
    def turns(self) -> Parameter:
        """The phase as `==` sees it: exact, with a float read as it prints, and from 0 up to 2."""
        return self._turns

    @property
    def family(self) -> tuple[Ty, str, bool]:
        """What spiders that fuse have in common: a type, a colour, and whether its basis is conjugated."""
        return self._type, self._colour or "Z", self._is_conjugate

    def attributes(self) -> dict[str, Any]:
        flag = {"conjugate": True} if self._is_conjugate else {}
        return {"type": self._type, "colour": self._colour, "phase": self._phase, **flag}

    @classmethod
    def from_attributes(cls, dom: Ty, cod: Ty, **attributes: Any) -> Diagram:
        given = {**cls.defaults, **attributes}
        base = _base_of(dom, cod) if dom or cod else given["type"]
        if not isinstance(base, Ty) or len(base) != 1 or not isinstance(given["conjugate"], bool):
            raise DiagramError(f"A spider cannot have the attributes {attributes}.")
        if given["type"] is not None and getattr(given["type"], "base", None) != base.base:
            raise DiagramError(f"A spider of type {given['type']} cannot have legs of type {base}.")
        return _node(dom, cod, base.base, *_checked(given["colour"], given["phase"]), given["conjugate"])

    def retyped(self, functor: Callable[[Any], Any]) -> Diagram:
        ins, outs = [leg.z for leg in self._dom], [leg.z for leg in self._cod]
        return _bundled(functor(self._type), ins, outs, self._colour, self._phase, self._is_conjugate)

    def dagger(self) -> Diagram:
        return _node(self._cod, self._dom, self._type, self._colour, -self._phase or 0, self._is_conjugate)

    def conjugated(self, conjugate: Callable[[Diagram], Diagram]) -> Diagram:
        return _node(self._dom, self._cod, self._type, self._colour, -self._phase or 0, not self._is_conjugate)

    def parameters(self) -> Iterable[Any]:
        return (self._phase,)

    def with_values(self, values: Values) -> Diagram:
        return self.replace(phase=substituted(self._phase, values))

    def spell(self, speller: Speller) -> str:
        show, phase = speller.show, -self._phase if self._is_conjugate else self._phase
        options = [repr(self._colour)] if self._colour or phase else []
        options += [spell_parameter(phase) if speller.evaluates else str(phase)] if phase else []
        if len({*self._dom, *self._cod}) > 1:
            text = speller.call("Spider.between", show(self._dom), show(self._cod), *options)
        else:
            leg = (self._dom or self._cod or self._type)[0]
            text = speller.call("Spider", show(leg), str(self.n_in), str(self.n_out), *options)
        return f"{text}.conjugate()" if self._is_conjugate else text


class PlainSpider(Spider):
    """The spider of the standard basis, without a phase: the one that cups and caps are cases of."""

    wires_as = "joined"


class ColouredSpider(Spider):
    """Any other spider. Its inputs are its outputs bent round only where its basis is real."""

    @property
    def label(self) -> str:
        return f"{self.family[1]}({self._phase})" if self._turns else self.family[1]

    @property
    def symmetries(self) -> Sequence[Sequence[int]]:
        legs = range(self.n_in + self.n_out)
        return (legs,) if self.family[1] == "Z" else (legs[: self.n_in], legs[self.n_in :])

    def definition(self) -> Diagram | None:
        """A plain spider, with the phase as a state on one more leg, and a change of basis on each of its own."""
        colour, base = self.family[1], self._type
        if base.is_doubled:
            doubled: Diagram = KINDS["doubled"](self.retyped(lambda ty: ty.undoubled))
            return doubled
        if colour == "Z" and not self._dom and self._cod is base:
            return None
        ins, outs = range(self.n_in), range(self.n_in, self.n_in + self.n_out)
        weights: list[Part] = [(_node(UNIT, base, base, "Z", self._phase), [], ["phase"])] if self._turns else []
        centre = _node(base ** len(weights) @ self._dom, self._cod, base, None, 0)
        if colour == "Z":
            return Diagram.wired(self._dom, ins, [*weights, (centre, ["phase", *ins], outs)], outs)
        change = {wire: basis_of(colour, wire) for wire in {*self._dom, *self._cod}}
        if self._is_conjugate:
            change = {wire: box.conjugate() for wire, box in change.items()}
        back = {wire: box.dagger() for wire, box in change.items()}
        parts: list[Part] = [(back[wire], [leg], [~leg]) for leg, wire in zip(ins, self._dom, strict=True)]
        parts += [*weights, (centre, ["phase"] * len(weights) + [~leg for leg in ins], [~leg for leg in outs])]
        parts += [(change[wire], [~leg], [leg]) for leg, wire in zip(outs, self._cod, strict=True)]
        return Diagram.wired(self._dom, ins, parts, outs)

    def tensor(self, shape: tuple[int, ...], *inside: Any) -> Any:
        """The weights, for the state in the standard basis. Every other spider has a `definition`."""
        import numpy as np

        if self.definition() is not None:
            return None
        weight = _EXACT_UNITS.get(self._turns) or cmath.exp(1j * cmath.pi * float(self._turns))
        return np.array([1, *[weight] * (shape[0] - 1)])


def _checked(colour: Any, phase: Any) -> tuple[str | None, Parameter]:
    if not (colour is None or (isinstance(colour, str) and colour.strip())):
        raise DiagramError(f'A spider\'s colour is a name, such as "Z" or "X", not {colour!r}.')
    phase = parameter(phase, "A spider's phase")
    if isinstance(phase, complex) or (is_symbolic(phase) and phase.is_real is False):
        raise DiagramError(f"A spider's phase is a real number of half turns, not {phase}.")
    return colour, phase


def _reduced(phase: Parameter) -> Parameter:
    if not is_symbolic(phase):
        return Fraction(str(phase) if isinstance(phase, float) else phase) % 2
    constant, rest = phase.as_coeff_Add()
    return rest + _reduced(parameter(constant, "A spider's phase"))


@lru_cache(maxsize=1 << 12, typed=True)
def _node(dom: Ty, cod: Ty, base: Ty, colour: str | None, phase: Parameter, is_conjugate: bool = False) -> Spider:
    turns = _reduced(phase) if phase else 0
    is_plain = not turns and colour in (None, "Z")
    node = object.__new__(PlainSpider if is_plain else ColouredSpider)
    # Conjugation only reorders the vectors of these two bases, and keeps the first where it is.
    node._is_conjugate = is_conjugate and colour not in (None, "Z", "X")
    node._type, node._colour, node._phase, node._turns = base, colour, phase, turns
    node._shape(dom, cod, ("spider", (dom, cod, base) if is_plain else (dom, cod, node.family, turns)))
    return node


@lru_cache(maxsize=1 << 12, typed=True)
def _spider(type: Ty, n_in: int, n_out: int, colour: str | None, phase: Parameter) -> Diagram:
    require_types("Spider", type)
    if n_in < 0 or n_out < 0:
        raise DiagramError(f"A spider cannot have {min(n_in, n_out)} legs.")
    dom, cod = type ** len(range(n_in)), type ** len(range(n_out))
    if len(type) == 1:
        return _node(dom, cod, type.base, *_checked(colour, phase))
    return _bundled(type, [0] * n_in, [0] * n_out, *_checked(colour, phase))


@lru_cache(maxsize=1 << 12)
def _plain_between(dom: Ty, cod: Ty) -> Spider:
    return _node(dom, cod, _base_of(dom, cod), None, 0)


def _base_of(dom: Ty, cod: Ty) -> Ty:
    bases: set[Ty] = {wire.base for wire in {*dom, *cod}}
    if len(bases) != 1:
        raise DiagramError(f"A spider's legs are adjoints of one basic type, but it was given {dom} → {cod}.")
    return bases.pop()


def _bundled(type: Ty, ins: list[int], outs: list[int], *style: Any) -> Diagram:
    """Return a spider on a compound type, with a leg `type.adjoint(z)` for each `z` in `ins` and `outs`."""
    width = len(type)

    def bundle(zs: list[int], strand: int) -> list[int]:
        # An odd adjoint reverses the wires.
        return [leg * width + (width - 1 - strand if z % 2 else strand) for leg, z in enumerate(zs)]

    dom, cod = (Ty.join(type.adjoint(z) for z in zs) for zs in (ins, outs))
    nodes: list[Generator] = []
    sources: list[int] = []
    outputs = [0] * len(cod)
    for strand, wire in enumerate(type):
        entering, leaving = bundle(ins, strand), bundle(outs, strand)
        legs = Ty.join(dom[at] for at in entering), Ty.join(cod[at] for at in leaving)
        nodes.append(_node(*legs, wire.base, *style))
        sources += entering
        for leg, at in enumerate(leaving):
            outputs[at] = len(dom) + strand * len(outs) + leg
    return Diagram.from_net(Net(dom, cod, nodes, sources, outputs))
