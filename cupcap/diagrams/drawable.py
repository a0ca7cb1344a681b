"""The one way up to `render` from the packages below it, taken only when something is drawn."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cupcap.io.files import StrPath


class Drawable:
    """A diagram, a derivation or a plan, which draws itself and shows itself in Jupyter."""

    def draw(self, path: StrPath | None = None, **options: Any) -> Any:
        """Draw this, in the format that the suffix of `path` names. See `cupcap.draw` for the options."""
        return import_module("cupcap.render.drawing").draw(self, path, **options)

    def _repr_svg_(self) -> Any:
        return import_module("cupcap.render.drawing").notebook_svg(self)
