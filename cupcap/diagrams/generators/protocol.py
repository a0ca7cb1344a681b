"""What the rest of cupcap asks of a node, whatever its kind."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from operator import is_
from typing import Any, ClassVar, Literal, Self

from cupcap.diagrams.diagram import Diagram
from cupcap.diagrams.kinds import register
from cupcap.diagrams.parameters import Values
from cupcap.diagrams.printing import Speller, Text
from cupcap.diagrams.types import Ty, require_types
from cupcap.errors import DiagramError


class Generator(Diagram):
    """A diagram of one node. A subclass that names a `kind` is a new kind of node.

    These members are all that the rest of cupcap asks of a node. Most new kinds are simplest as a subclass of `Box`,
    which has an answer for everything but `tensor`.
    """

    kind: ClassVar[str]
    """The name under which it is stored."""
    defaults: ClassVar[Mapping[str, Any]] = {}
    """Each attribute that a stored node may have, with its value where it is left out."""
    wires_as: ClassVar[Literal["kept", "joined", "crossed", "multiplied"]] = "kept"
    """What a wiring does with it: keep it, join all its legs, cross its two wires, or multiply by its `value`."""
    outline: ClassVar[str] = "box"
    """The shape in which it is drawn, such as "box", "dot" or "frame"."""
    n_in: int
    n_out: int
    depth = 0
    """How deeply diagrams nest in it. It is 0 just for a node that cannot hold any."""
    expanded_by: str | None = None
    """The composition that made it, if it is a box of an expanded sentence. This is a note, which `==` ignores."""

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            register(cls.kind, cls)

    def __init__(self, dom: Ty, cod: Ty, identity: Hashable = ()) -> None:
        """`identity` tells this node from others of its kind and type."""
        require_types(type(self).__name__, dom, cod)
        if not hasattr(self, "kind"):
            raise DiagramError(f'{type(self).__name__} is of no known kind. Give its class one, as in kind = "gate".')
        self._shape(dom, cod, (self.kind, (dom, cod, identity)))

    def _shape(self, dom: Ty, cod: Ty, key: Hashable) -> None:
        self._dom, self._cod, self.n_in, self.n_out, self._key = dom, cod, dom._width, cod._width, key

    @property
    def label(self) -> str:
        """What it is called in pictures, formulas and errors."""
        return self.kind

    @property
    def inside(self) -> tuple[Diagram, ...]:
        """The diagrams that it holds."""
        return ()

    @property
    def symmetries(self) -> Sequence[Sequence[int]]:
        """Groups of legs, counted as a tensor's axes are, within which the order does not matter."""
        return ()

    def attributes(self) -> dict[str, Any]:
        """Return all that is known of it but its kind and type: text, numbers, types, arrays, and tuples of those."""
        return {name: getattr(self, name) for name in self.defaults}

    @classmethod
    def from_attributes(cls, dom: Ty, cod: Ty, **attributes: Any) -> Diagram:
        """Undo `attributes`."""
        return cls(dom, cod, **{**cls.defaults, **attributes})

    def replace(self, **changes: Any) -> Self:
        """Return a node like this one, with another `dom` or `cod`, or other attributes."""
        fields = {"dom": self._dom, "cod": self._cod, **self.attributes(), **changes}
        return self.from_attributes(**fields)  # type: ignore[return-value]

    def holding(self, inside: Sequence[Diagram]) -> Generator:
        """Return this node with other diagrams inside, or itself if they are the same objects."""
        return self if all(map(is_, inside, self.inside)) else self.replace(inside=tuple(inside))

    def retyped(self, functor: Callable[[Any], Any]) -> Diagram:
        """Return what a functor that has no image for it makes of it. The functor maps types and diagrams."""
        inside = {"inside": tuple(map(functor, self.inside))} if self.depth else {}
        return self.replace(dom=functor(self._dom), cod=functor(self._cod), **inside)

    def reflected(self, dagger: Callable[[Diagram], Diagram]) -> Diagram:
        """Return its dagger, given that of any diagram inside it."""
        raise DiagramError(f'A node of kind "{self.kind}" has no dagger.')

    def conjugated(self, conjugate: Callable[[Diagram], Diagram]) -> Diagram:
        """Return its conjugate, given that of any diagram inside it."""
        raise DiagramError(f'A node of kind "{self.kind}" has no conjugate.')

    def parameters(self) -> Iterable[Any]:
        """Return those of its own values that may be symbolic."""
        return ()

    def with_values(self, values: Values) -> Diagram:
        """Return it with values in the place of the symbols in its `parameters`."""
        raise DiagramError(f'A node of kind "{self.kind}" cannot take values for its symbols.')

    def definition(self) -> Diagram | None:
        """Return an equal diagram of simpler nodes, through which it is evaluated, if it has one."""
        return None

    def tensor(self, shape: tuple[int, ...], *inside: Any) -> Any:
        """Return its own array, if it has one, given the size of each leg and the arrays of its insides."""
        return None

    def spell(self, speller: Speller) -> str:
        """Write it for `repr` or for `str`."""
        if not speller.evaluates:
            return self.label
        fields = [f"{name}={value!r}" for name, value in self.attributes().items()]
        return speller.call(f"{type(self).__name__}.from_attributes", repr(self._dom), repr(self._cod), *fields)

    def written(self, speller: Speller, is_operand: bool = False) -> Text:
        return speller.node(self)
