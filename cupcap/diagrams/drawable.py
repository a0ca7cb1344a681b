"""What can be drawn. The packages below `render` know nothing of it: `cupcap` tells this class where it is."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

if TYPE_CHECKING:
    from cupcap.io.files import StrPath


class Drawable:
    """A diagram, a derivation, a step, a rule or a plan, which draws itself and shows itself in Jupyter."""

    __slots__ = ()

    renderer: ClassVar[Callable[[], Any]]
    """Loads the module that has `draw` and `notebook_svg`."""

    def draw(self, path: StrPath | None = None, **options: Any) -> Any:
        """Draw this, in the format that the suffix of `path` names. See `cupcap.draw` for the options."""
        return Drawable.renderer().draw(self, path, **options)

    def _repr_svg_(self) -> Any:
        return Drawable.renderer().notebook_svg(self)
