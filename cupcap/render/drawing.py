"""A scene with its options, and the formats that it can be written in."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import Any

from cupcap.errors import DiagramError, FileError, LimitError
from cupcap.io.collector import uncollected
from cupcap.io.files import StrPath, write_file
from cupcap.render.arranging import captioned, text_line
from cupcap.render.metrics import CELLS, POINTS
from cupcap.render.naming import plain
from cupcap.render.options import Options
from cupcap.render.picture import Picture, collage
from cupcap.render.scenes import Frame, Scene, slides, strip
from cupcap.render.themes import Palette


def _painter(name: str) -> Any:
    return import_module(f"cupcap.render.painters.{name}")


class Drawing:
    """What `draw` returns when it has no path. It shows itself as SVG in Jupyter, and as text anywhere else.

    >>> from cupcap import Id, Ty
    >>> Id(Ty("n")).draw().export(".svg")[:4]
    b'<svg'
    """

    def __init__(self, scene: Scene, options: Options) -> None:
        self._scene, self._options, self._theme = scene, options, options.colours

    def picture(self) -> Picture:
        """Return the geometry in points: wires, shapes and labels."""
        return strip(self._scene, self._options, POINTS)

    @uncollected
    def export(self, suffix: str) -> bytes:
        """Return the content of a file in the format that a suffix, such as `.svg`, names."""
        content = exporter(suffix)(self)
        return content.encode() if isinstance(content, str) else content

    def save(self, path: StrPath) -> None:
        """Write a file, in the format that its suffix names."""
        if not isinstance(path, str | PathLike):
            raise FileError(f'A picture needs a path such as "picture.svg", not {path!r}.')
        write_file(path, self.export(Path(path).suffix or str(path)))

    def paint(self, axes: Any) -> None:
        """Paint on matplotlib axes."""
        if not hasattr(axes, "spines"):
            raise DiagramError(f"ax takes one matplotlib Axes, not a {type(axes).__name__}.")
        _painter("canvas").on_axes(*self._coloured(), axes)

    @uncollected
    def __repr__(self) -> str:
        return str(_painter("text").text(strip(self._scene, self._options, CELLS), self._options.room(CELLS)))

    def _repr_svg_(self) -> str:
        return self.export(".svg").decode()

    def _coloured(self) -> tuple[Picture, Palette]:
        picture = self.picture()
        return picture, Palette(self._theme, picture)

    def _slides(self) -> tuple[list[Frame], list[Picture], Palette]:
        frames = self._scene.frames(self._options, POINTS)
        pictures = slides(frames, self._scene)
        return frames, pictures, Palette(self._theme, *pictures)

    def _page(self) -> str:
        frames, pictures, palette = self._slides()
        shown = [(picture, frame.step, _short_formula(frame)) for picture, frame in zip(pictures, frames, strict=True)]
        return str(_painter("page").page(shown, palette, self._scene.title))

    def _animation(self) -> bytes:
        frames, pictures, palette = self._slides()
        if frames[1:]:
            captions = [text_line("name", plain(frame.rule), POINTS) for frame in frames]
            width = max(caption.width for caption in captions)
            centred = [collage(width, each.height, [(each, (width - each.width) // 2, 0)]) for each in captions]
            pictures = [captioned(picture, caption, POINTS) for picture, caption in zip(pictures, centred, strict=True)]
        return bytes(_painter("canvas").gif(pictures, palette, self._options.dpi))


def deliver(scene: Scene, path: StrPath | None, options: dict[str, Any]) -> Drawing | None:
    """Write a scene to a file or paint it on the axes `ax`. With neither, return its drawing."""
    axes = options.pop("ax", None)
    drawing = Drawing(scene, Options.of(options))
    if axes is not None:
        drawing.paint(axes)
    if path is not None:
        drawing.save(path)
    return drawing if axes is None and path is None else None


def _short_formula(frame: Frame) -> str:
    """A page still steps through diagrams whose formulas are too long to write."""
    from cupcap.backends.formulas.formula import formula

    with suppress(LimitError):
        return "" if frame.diagram is None else formula(frame.diagram)
    return "The formula is too long to show."


FORMATS: dict[str, Callable[[Drawing], str | bytes]] = {
    ".svg": lambda drawing: _painter("svg").svg(*drawing._coloured()),
    ".png": lambda drawing: _painter("canvas").png(*drawing._coloured(), drawing._options.dpi),
    ".pdf": lambda drawing: _painter("canvas").pdf(*drawing._coloured()),
    ".tikz": lambda drawing: _painter("tikz").tikz(*drawing._coloured()),
    ".tex": lambda drawing: _painter("tikz").tex(*drawing._coloured()),
    ".txt": lambda drawing: f"{drawing}\n",
    ".html": Drawing._page,
    ".gif": Drawing._animation,
}


def exporter(suffix: str) -> Callable[[Drawing], str | bytes]:
    """Return what makes the content of a file with this suffix."""
    if suffix.lower() not in FORMATS:
        raise FileError(f'"{suffix}" names no picture format. The suffixes are {", ".join(FORMATS)}.')
    return FORMATS[suffix.lower()]
