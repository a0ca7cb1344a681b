"""Mixed states: thick wires carry density matrices, and thin ones beside them carry classical values.

Doubling puts a diagram beside its conjugate. It is a functor, which keeps `>>`, `@` and daggers, but not sums: the sum
of two doubles is a mixture, and the double of a sum a superposition.

>>> from cupcap import Box
>>> n = Ty("n")
>>> f, g = Box("f", n, n), Box("g", n, n)
>>> double(f >> g.dagger()) == double(f) >> double(g).dagger()
True
>>> double(f + g) == double(f) + double(g)
False
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, overload

from cupcap.diagrams.diagram import Diagram, Id, require_diagrams
from cupcap.diagrams.generators.protocol import Generator
from cupcap.diagrams.generators.routing import Routing
from cupcap.diagrams.generators.scalars import Scalar
from cupcap.diagrams.generators.sums import check_depth, depth_of
from cupcap.diagrams.net import Net
from cupcap.diagrams.printing import Speller
from cupcap.diagrams.traversal import once
from cupcap.diagrams.types import UNIT, Ty, require_types
from cupcap.errors import DiagramError


@overload
def double(source: Ty) -> Ty: ...


@overload
def double(source: Diagram) -> Diagram: ...


def double(source: Ty | Diagram) -> Ty | Diagram:
    """Return the mixed-state picture of a diagram, or the thick wires of a type. A state ψ becomes ψψ†.

    It takes the same tensors as the diagram. A thick wire has two axes: on each side of the value every wire has one
    in turn, and then every thick wire has its second.

    >>> from cupcap import Word, evaluate
    >>> evaluate(double(Word("x", Ty("n"))), {"x": [1, 2j]})
    array([[1.+0.j, 0.-2.j],
           [0.+2.j, 4.+0.j]])
    """
    if isinstance(source, Ty):
        return _thickened(source)
    require_diagrams("double", source)
    net = source.net
    nodes = [*map(once(_doubled_node), net.nodes)]
    return Diagram.from_net(Net(_thickened(net.dom), _thickened(net.cod), nodes, net.sources, net.outputs, net.origins))


def _thickened(ty: Ty) -> Ty:
    if ty.undoubled != ty:
        raise DiagramError(
            f"{ty} is doubled already. Double the pure parts, and then compose them with the mixed ones."
        )
    return ty.doubled


def _doubled_node(node: Generator) -> Any:
    if isinstance(node, Scalar):
        return node.squared()
    return node.retyped(_thickened) if isinstance(node, Routing) else Doubled(node)


class Doubled(Generator):
    """A node beside its conjugate, as one node on thick wires. `double` makes these."""

    kind = "doubled"
    defaults: ClassVar[Mapping[str, Any]] = {"inside": ()}

    def __init__(self, pure: Diagram) -> None:
        self.pure, self.depth = pure, depth_of(pure) + 1
        check_depth(self.depth)
        self._shape(_thickened(pure.dom), _thickened(pure.cod), ("doubled", pure))
        # A rule may turn the node inside into several, which are then drawn in a frame.
        self.outline = "doubled" if isinstance(pure, Generator) else "frame"  # type: ignore[misc]

    @property
    def label(self) -> str:
        return self.pure.label if isinstance(self.pure, Generator) else "double"

    @property
    def inside(self) -> tuple[Diagram, ...]:
        return (self.pure,)

    @classmethod
    def from_attributes(cls, dom: Ty, cod: Ty, **attributes: Any) -> Diagram:
        match attributes.get("inside"):
            case [Diagram() as pure]:
                return Doubled(pure)
        raise DiagramError("A doubled node holds one diagram.")

    def retyped(self, functor: Callable[[Any], Any]) -> Diagram:
        image: Diagram = functor(self.pure)
        return double(image)

    def reflected(self, dagger: Callable[[Diagram], Diagram]) -> Diagram:
        return Doubled(dagger(self.pure))

    def conjugated(self, conjugate: Callable[[Diagram], Diagram]) -> Diagram:
        return Doubled(conjugate(self.pure))

    def definition(self) -> Diagram | None:
        return None if self._dom or self._cod else self.pure @ self.pure.conjugate()

    def spell(self, speller: Speller) -> str:
        return speller.call("double", speller(self.pure))


class Decoherence(Routing):
    """A node on one thick wire that makes its two halves agree, and perhaps keeps their value on a thin one."""

    keeps_value: ClassVar[bool]

    def __new__(cls, type: Ty) -> Any:
        require_types(cls.__name__, type)
        diagram: Diagram = Id()
        for wire in type:
            node = cls._between(wire.doubled, wire.undoubled if cls.keeps_value else UNIT)
            diagram = diagram @ node if diagram.dom else node
        return diagram

    @classmethod
    def _between(cls, dom: Ty, cod: Ty) -> Decoherence:
        node = object.__new__(cls)
        node._shape(dom, cod, (cls.kind, (dom, cod)))
        return node

    @property
    def is_dagger(self) -> bool:
        """Whether the thick wire is its output."""
        return not (self._dom and self._dom.is_doubled)

    @property
    def type(self) -> Ty:
        """The wire, without its thickness."""
        return (self._dom or self._cod).undoubled

    @classmethod
    def from_attributes(cls, dom: Ty, cod: Ty, **attributes: Any) -> Diagram:
        node: Diagram = cls(dom or cod)
        return node if node.dom == dom else node.dagger()

    def retyped(self, functor: Callable[[Any], Any]) -> Diagram:
        image: Diagram = self.__class__(functor(self.type))
        return image.dagger() if self.is_dagger else image

    def dagger(self) -> Diagram:
        return self._between(self._cod, self._dom)

    def spell(self, speller: Speller) -> str:
        turned = (".dagger()" if speller.evaluates else "†") if self.is_dagger else ""
        return speller.call(self.__class__.__name__, speller.show(self.type)) + turned


class Discard(Decoherence):
    """The partial trace, from `double(type)` to nothing. Its dagger is the identity matrix, which knows nothing.

    >>> from cupcap import Cap, evaluate
    >>> n = Ty("n")
    >>> evaluate(double(Cap(n, n.l)) >> double(n) @ Discard(n.l), dims=2)
    array([[1., 0.],
           [0., 1.]])
    """

    kind = outline = "discard"
    keeps_value = False


class Measure(Decoherence):
    """From `double(type)` to `type`: a density matrix's diagonal, on a classical wire. Its dagger encodes one.

    >>> from cupcap import Word, evaluate
    >>> evaluate(double(Word("x", Ty("n"))) >> Measure(Ty("n")), {"x": [3, -4]})
    array([ 9, 16])
    """

    kind = outline = "measure"
    keeps_value = True
