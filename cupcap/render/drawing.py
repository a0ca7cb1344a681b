"""A `Drawing`, and the formats that it can be written in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from cupcap.errors import DiagramError, FileError, LimitError
from cupcap.io.collector import uncollected
from cupcap.io.files import StrPath, write_file
from cupcap.render.lineup import captioned, text_line
from cupcap.render.metrics import Metrics
from cupcap.render.painters.svg import svg
from cupcap.render.painters.text import text
from cupcap.render.picture import Picture, collage
from cupcap.render.runs import plain
from cupcap.render.scenes import Panel, Scene
from cupcap.render.settings import Options
from cupcap.render.strips import Strip, slides, strip
from cupcap.render.themes import Palette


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
        return self._strip().whole()

    def frames(self) -> list[str]:
        """Return the SVG of each frame by itself, all of one size. Nodes and wires keep their identities."""
        _, pictures, palette = self._slides()
        return [svg(picture, palette) for picture in pictures]

    @uncollected  # It saves a fifth of the time at a thousand boxes.
    def export(self, suffix: str) -> bytes:
        """Return the content of a file in the format that a suffix, such as `.svg`, names."""
        painter = exporter(suffix)
        if self._options.dialect == "tikzit" and suffix.lower() == ".tex":
            raise FileError('TikZiT edits a ".tikz" file, and not a whole document. Change the suffix.')
        content = painter(self)
        return content.encode() if isinstance(content, str) else content

    def save(self, path: StrPath) -> None:
        """Write a file, in the format that its suffix names."""
        if not isinstance(path, str | PathLike):
            raise FileError(f'A picture needs a path such as "picture.svg", not {path!r}.')
        for file, content in self.files(Path(path)).items():
            write_file(file, content)

    def files(self, path: Path) -> dict[Path, bytes]:
        """Return what `save` would write: one file, and for TikZiT its style file too."""
        files = {path: self.export(path.suffix or path.name)}
        if self._options.dialect == "tikzit" and path.suffix.lower() == ".tikz":
            files[path.with_suffix(".tikzstyles")] = self.export(".tikzstyles")
        return files

    def paint(self, axes: Any) -> None:
        """Paint on matplotlib axes."""
        if not hasattr(axes, "spines"):
            raise DiagramError(f"ax takes one matplotlib Axes, not a {type(axes).__name__}.")
        from cupcap.render.painters.canvas import on_axes

        on_axes(*self._coloured(), axes)

    def __repr__(self) -> str:
        cells = self._options.metrics(terminal=True)
        return text(strip(self._scene, self._options, cells).whole(), self._options.room(cells))

    def _repr_svg_(self) -> str:
        return self.export(".svg").decode()

    def _strip(self) -> Strip:
        return strip(self._scene, self._options, self._options.metrics())

    def _palette(self, pictures: Sequence[Picture], metrics: Metrics) -> Palette:
        return Palette(self._theme, *pictures, weight=1 - metrics.smaller / 12)

    def _coloured(self) -> tuple[Picture, Palette]:
        lines = self._strip()
        return (picture := lines.whole()), self._palette([picture], lines.metrics)

    def _pages(self) -> tuple[list[Picture], Palette]:
        lines = self._strip()
        return (pages := lines.pages(self._options.page_height)), self._palette(pages, lines.metrics)

    def _slides(self) -> tuple[list[Panel], list[Picture], Palette]:
        options = replace(self._options, is_playing=True)
        panels = self._scene.panels(options, options.metrics())
        pictures = slides(panels, self._scene, options)
        return panels, pictures, self._palette(pictures, panels[0].metrics)

    def _png(self) -> bytes:
        from cupcap.render.painters.canvas import png

        return png(*self._coloured(), self._options.dpi)

    def _pdf(self) -> bytes:
        from cupcap.render.painters.pdf import pdf

        return pdf(*self._pages())

    def _tikz(self) -> str:
        from cupcap.render.painters.tikz import to_input
        from cupcap.render.painters.tikzit import tikzit

        if self._options.dialect == "tikzit":
            return tikzit(*self._coloured())
        lines = self._strip()
        pieces = lines.pieces(self._options.page_height)
        return to_input(pieces, self._palette(pieces, lines.metrics), lines.gap)

    def _tikz_styles(self) -> str:
        from cupcap.render.painters.tikzit import style_file

        return style_file(*self._coloured())

    def _tex(self) -> str:
        from cupcap.render.painters.tex import document
        from cupcap.render.painters.tikz import tikz

        pages, palette = self._pages()
        return document("".join(f"{tikz(page, palette)}\n" for page in pages))

    def _page(self) -> str:
        from cupcap.render.painters.page import page

        panels, pictures, palette = self._slides()
        steps = [panel.stage.step if panel.stage else "" for panel in panels]
        return page(list(zip(pictures, steps, map(_short_formula, panels), strict=True)), palette, self._scene.title)

    def _animation(self) -> bytes:
        from cupcap.render.painters.canvas import gif

        panels, pictures, palette = self._slides()
        if panels[1:]:
            metrics = panels[0].metrics
            captions = [text_line("name", plain(panel.stage.note), metrics) for panel in panels if panel.stage]
            width = max(caption.width for caption in captions)
            centred = [collage(width, each.height, [(each, (width - each.width) // 2, 0)]) for each in captions]
            pictures = [
                captioned(picture, caption, metrics) for picture, caption in zip(pictures, centred, strict=True)
            ]
        return gif(pictures, palette, self._options.dpi)


def deliver(scene: Scene, path: StrPath | None, options: dict[str, Any]) -> Drawing | None:
    """Write a scene to a file or paint it on the axes `ax`. With neither, return its drawing."""
    axes = options.pop("ax", None)
    drawing = Drawing(scene, Options.of(options))
    if axes is not None:
        drawing.paint(axes)
    if path is not None:
        drawing.save(path)
    return drawing if axes is None and path is None else None


def _short_formula(panel: Panel) -> str:
    """A page still steps through diagrams whose formulas are too long to write."""
    from cupcap.backends.formulas.formula import formula

    with suppress(LimitError):
        return formula(panel.stage.diagram) if panel.stage else ""
    return "The formula is too long to show."


FORMATS: dict[str, Callable[[Drawing], str | bytes]] = {
    ".svg": lambda drawing: svg(*drawing._coloured()),
    ".png": Drawing._png,
    ".pdf": Drawing._pdf,
    ".tikz": Drawing._tikz,
    ".tikzstyles": Drawing._tikz_styles,
    ".tex": Drawing._tex,
    ".txt": lambda drawing: f"{drawing}\n",
    ".html": Drawing._page,
    ".gif": Drawing._animation,
}
"""The painter of each suffix. Add an entry, and every drawing can be saved in that format.

>>> ".svg" in FORMATS
True
"""


def exporter(suffix: str) -> Callable[[Drawing], str | bytes]:
    """Return what makes the content of a file with this suffix."""
    if suffix.lower() not in FORMATS:
        raise FileError(f'"{suffix}" names no picture format. The suffixes are {", ".join(FORMATS)}.')
    return FORMATS[suffix.lower()]
