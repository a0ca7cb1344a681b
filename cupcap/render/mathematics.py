"""Mathematics and shaped text in labels, as outlines that matplotlib sets."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath, text_to_path

from cupcap.errors import DiagramError

_ASCENT, _DESCENT = 1.05, 0.5
_LETTERS = {Path.MOVETO: "M", Path.LINETO: "L", Path.CURVE3: "Q", Path.CURVE4: "C", Path.CLOSEPOLY: "Z"}


class Typeset(NamedTuple):
    """Set mathematics, in ems, with y upwards from the baseline."""

    path: Path
    width: float

    @property
    def steps(self) -> list[tuple[str, Any]]:
        """The path as SVG's commands, each with its points."""
        segments = self.path.iter_segments(simplify=False)
        return [(_LETTERS[code], () if code == Path.CLOSEPOLY else at.reshape(-1, 2)) for at, code in segments]


@lru_cache(maxsize=256)
def typeset(source: str) -> Typeset:
    """Set TeX source."""
    font = FontProperties(math_fontfamily="dejavuserif")
    try:
        path = TextPath((0, 0), f"${source}$", size=1, prop=font, usetex=False)
    except (ValueError, RecursionError) as error:
        reason = str(error).strip().splitlines()[-1].partition(": ")[2] or "it is too deeply nested"
        raise DiagramError(f"Cannot set ${source}$ as mathematics: {reason}. Write a plain dollar as \\$.") from None
    if not len(path):
        return Typeset(path, 0)
    bounds = path.get_extents()
    # Tall mathematics shrinks until it fits a line.
    scale = 1 / max(1, bounds.y1 / _ASCENT, -bounds.y0 / _DESCENT)
    return Typeset(Path(np.asarray(path.vertices) * scale, path.codes), float(bounds.x1 * scale) + 0.05)


@lru_cache(maxsize=256)
def outlined(text: str, file: str) -> Typeset:
    """Set text in the font of a file."""
    font, unit = FontProperties(fname=file, size=text_to_path.FONT_SCALE), text_to_path.FONT_SCALE
    vertices, codes = text_to_path.get_text_path(font, text, ismath=False)
    width = text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
    return Typeset(Path(np.reshape(vertices, (-1, 2)) / unit, codes if len(codes) else None), width / unit)
