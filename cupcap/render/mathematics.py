"""Mathematics in labels, as outlines that matplotlib's mathtext sets."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath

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
