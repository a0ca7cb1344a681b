"""Frames: boxes that hold diagrams."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from cupcap.diagrams.diagram import Diagram, require_diagrams
from cupcap.diagrams.generators.boxes import Box
from cupcap.diagrams.generators.sums import check_depth, depth_of
from cupcap.diagrams.parameters import Parameter
from cupcap.diagrams.printing import Speller
from cupcap.diagrams.types import Ty
from cupcap.errors import DiagramError


class Frame(Box):
    """A box that holds diagrams of any types. Its tensor is a function of theirs, which need not be linear.

    So nothing moves across its edge, and its dagger or conjugate is that of the whole, with the same insides.

    >>> from cupcap import Word
    >>> n = Ty("n")
    >>> print(Frame("not", Ty(), n, Word("cats", n) >> Box("big", n, n)))
    not[cats >> big]
    """

    kind = "frame"
    defaults: ClassVar[Mapping[str, Any]] = {**Box.defaults, "inside": ()}
    outline = "frame"
    semiring: ClassVar[Any] = None
    """The semiring in which a subclass's insides are evaluated, if it is not the one around it."""
    depth = 1
    _inside: tuple[Diagram, ...] = ()

    def __init__(
        self, name: str, dom: Ty, cod: Ty, *inside: Diagram, role: str | None = None, params: Iterable[Parameter] = ()
    ) -> None:
        self._set_inside(inside)
        super().__init__(name, dom, cod, role, params)

    def _set_inside(self, inside: Any) -> None:
        if not isinstance(inside, list | tuple):
            raise DiagramError(f"A frame holds diagrams, not {inside!r}.")
        require_diagrams("A frame", *inside)
        self._inside, self.depth = tuple(inside), max(map(depth_of, inside), default=0) + 1
        check_depth(self.depth)

    @property
    def inside(self) -> tuple[Diagram, ...]:
        """The diagrams that it holds."""
        return self._inside

    def _change(self, changes: dict[str, Any]) -> None:
        super()._change(changes)
        if self._data is not None:
            raise DiagramError(f'The frame "{self._name}" cannot have data: its tensor is a function of its insides.')
        if "inside" in changes:
            self._set_inside(changes.pop("inside"))

    def _own_attributes(self) -> dict[str, Any]:
        return {"inside": self._inside}

    def _named(self, speller: Speller) -> str:
        return f"{self.label}[{speller.listing(map(speller, self._inside))}]"

    def _constructed(self, speller: Speller) -> str:
        if self.kind != "frame":
            return super()._constructed(speller)
        start = repr(str(self._stem)), repr(self._dom), repr(self._cod)
        return speller.call("Frame", *start, *map(speller, self._inside), *self._options())
